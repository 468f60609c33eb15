"""What is watched on a character: points of its soles and its joints, and how far each joint turns."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..animation.cast.assets import CharacterAsset, Humanoid
from ..animation.locomotion.creature import Creature
from ..base.arrays import Floats, Ints
from ..character.joint_limits import Ranges
from ..character.kinematics import BonePoints, Chain, Hinges
from ..character.skeleton import HEAD, HIP, JOINTS, PARENTS, WRIST
from ..maths.rotations import compose, inverse, rotate
from ..shot.joints import Limit, limits_with

# From a joint to a point off its bone's axis, so that a twist moves it too. In fractions of the body's height.
_OUTRIGGERS = {HEAD: (0, -0.06, 0.05), **{int(wrist): (0, -0.03, -0.07) for wrist in WRIST}}
_MOST_CREATURE_BONES = 48
NO_HINGES = Hinges(np.empty((0, 2), np.int64), np.empty((0, 2, 4)))


@dataclass(frozen=True, eq=False)
class Markers:
    chain: Chain
    pins: BonePoints  # those of the soles, and then one for each of `parts`
    feet: dict[str, slice]  # of the soles' pins, by name
    parts: list[str]
    joints: list[str]  # the canonical joints that have a bone, as their parents do
    hinges: Hinges  # for each of those, its rotation from the middle of its range
    ranges: Ranges


@lru_cache(maxsize=64)
def markers_of(asset: CharacterAsset, own_limits: tuple[tuple[str, Limit], ...]) -> Markers:
    return _of_humanoid(asset, limits_with(own_limits)) if isinstance(asset, Humanoid) else _of_creature(asset)


def _of_humanoid(humanoid: Humanoid, limits: dict[str, Limit]) -> Markers:
    rig, body = humanoid.rig, humanoid.rig.body
    # Of the bones that a joint carries, the nearest to it is the one that was mapped.
    carried = np.setdiff1d(np.flatnonzero(rig.joints >= 0), humanoid.extras)
    carried = carried[np.argsort(np.linalg.norm(rig.offsets[carried], axis=1).round(5), kind="stable")]
    bone_of = {int(rig.joints[bone]): int(bone) for bone in carried[::-1]}
    chain, marked = Chain(rig.bones, list(bone_of.values())), sorted(bone_of)

    joints: Ints = np.append(body.tread_joints, marked)
    outriggers = body.height * np.array([_OUTRIGGERS.get(joint, (0, 0, 0)) for joint in marked])
    offsets: Floats = np.vstack([body.treads - body.joints[body.tread_joints], outriggers])
    bones = np.array([bone_of[joint] for joint in joints.tolist()])
    pins = BonePoints(chain.rows[bones], rotate(inverse(rig.neutral_rotations[bones]), offsets - rig.offsets[bones]))
    left = int((body.tread_joints < HIP[1]).sum())
    feet = {"left foot": slice(left), "right foot": slice(left, None)}

    limited = [joint for joint in marked if PARENTS[joint] in bone_of]
    pairs = np.array([(bone_of[PARENTS[joint]], bone_of[joint]) for joint in limited], int).reshape(-1, 2)
    ranges, (above, own) = Ranges(limited, limits), rig.neutral_rotations[pairs.T]
    hinges = Hinges(chain.rows[pairs], np.stack([compose(inverse(ranges.middles), above), inverse(own)], axis=1))
    parts, names = ([JOINTS[joint] for joint in some] for some in (marked, limited))
    return Markers(chain, pins, feet, parts, names, hinges, ranges)


def _of_creature(creature: Creature) -> Markers:
    """Nothing says which of its feet is which, so all count as one; and it has no limits."""
    bones, (points, carriers) = creature.bones, creature.soles
    marked = np.arange(len(bones.names))[:: 1 + len(bones.names) // _MOST_CREATURE_BONES]
    pinned = np.append(carriers, marked)
    chain, offsets = Chain(bones, pinned.tolist()), np.vstack([points, bones.heads[marked]]) - bones.heads[pinned]
    pins = BonePoints(chain.rows[pinned], rotate(inverse(bones.rotations[pinned]), offsets))
    feet, parts = {"feet": slice(None)} if len(points) else {}, [bones.names[bone] for bone in marked]
    return Markers(chain, pins, feet, parts, [], NO_HINGES, Ranges([], {}))
