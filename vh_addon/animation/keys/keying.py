"""From a value on every frame to the keys that a bake writes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.rig import Bones
from ...character.skeleton import ANKLE, BALL, WRIST
from ...take.holds import uses_hands
from ...take.model import Take
from ..cast.assets import CharacterAsset, Humanoid, height_of
from ..cast.casting import AgentCasting
from ..performance import Performance
from .key_reduction import NUMBERS, ROTATION, TRANSLATION, Nodes, choose_keys, gather_keys

PLANTED = 5e-6  # metres by which a foot, or a hand that holds something, may stray
_STILL = 1e-6
_LEAST_REACH = 0.1  # of the body's height: so an eye or a finger keeps its direction too
_PAWS = 0.2  # of a creature's height: a bone that rests this low may bear it
_SMOOTH_FPS = 30  # above this, the same error would make a sharper jolt at each key


class Keys(NamedTuple):
    """Curve by curve. What stays at rest has no curve, and what holds still has one key."""

    start: tuple[Floats, Floats]  # the object's location and Euler angles on the first frame
    channels: tuple[tuple[int, bool, int], ...]  # bone, whether it is a rotation, and axis. Bone -1 is the object
    ends: list[int]  # of each curve's rows of `points`
    points: Floats  # (keys, 2): frame and value, as float32


def key_agent(
    take: Take, agent: int, casting: AgentCasting, performance: Performance, metres_per_unit: float = 1.0
) -> Keys:
    """Choose keys between which straight lines keep the skin within the shot's tolerance of the performance."""
    shot, scale, numbers = take.shot, casting.style.scale, _numbers(performance)
    least, most = numbers.min(axis=1), numbers.max(axis=1)
    changes, kept = most - least > _STILL, np.zeros(numbers.shape, bool)
    slots = np.flatnonzero(changes)
    if tolerance := shot.output.tolerance * min(_SMOOTH_FPS / shot.frame_rate, 1) ** 2 / scale:
        handy = uses_hands(take.gestures.get(agent, ()))
        nodes, pinned, levers, shared = _nodes_of(casting.variant.asset, handy)
        allowed, unit = np.where(pinned, min(PLANTED / scale, tolerance), tolerance), metres_per_unit / scale
        levers = np.where((slots >= TRANSLATION) & (slots < NUMBERS), unit, levers[slots])
        nodes = nodes._replace(allowed=allowed, unit=unit)
        kept[slots] = choose_keys(nodes, numbers, slots, levers, shared[slots], tolerance)
    else:
        kept[slots] = True
    curves = _wanted(least, most)
    ends, points = np.empty(len(curves), np.int64), np.empty((np.count_nonzero(kept) + len(curves), 2), np.float32)
    gather_keys(numbers, kept, curves, not tolerance, ends, points)
    points = points[: ends[-1]]
    points[:, 0] += shot.frame_range.start
    owners, columns = np.divmod(curves, NUMBERS)
    channels = tuple(zip((owners - 1).tolist(), (columns < TRANSLATION).tolist(), (columns % TRANSLATION).tolist()))
    return Keys((numbers[TRANSLATION:NUMBERS, 0].copy(), numbers[:3, 0].copy()), channels, ends.tolist(), points)


def _numbers(performance: Performance) -> Floats:
    """Every node's numbers, as (nodes × 7, frames)."""
    rotations, translations = performance.channels
    numbers = np.zeros((rotations.shape[1] + 1, NUMBERS, len(rotations)), np.float32)
    numbers[0, ROTATION : ROTATION + 3], numbers[0, TRANSLATION:] = performance.eulers.T, performance.locations.T
    numbers[1:, :TRANSLATION], numbers[1:, TRANSLATION:] = rotations.transpose(1, 2, 0), translations.transpose(1, 2, 0)
    return numbers.reshape(-1, len(rotations))


def _wanted(least: Floats, most: Floats) -> Ints:
    """The numbers that get a curve, with each node's translation before its rotation. A bone's axes go together."""
    away = np.maximum(-least, most).reshape(-1, NUMBERS)
    wanted = np.empty(away.shape, bool)
    wanted[:, :3] = (away[:, TRANSLATION:] > 10 * _STILL).any(axis=1, keepdims=True)
    wanted[:, 3:] = (away[:, ROTATION + 1 : TRANSLATION] > _STILL).any(axis=1, keepdims=True)
    tilts = away[0, :2].any()
    wanted[0] = True, True, True, tilts, tilts, True, False
    nodes, places = wanted.nonzero()
    return nodes * NUMBERS + (places + TRANSLATION) % NUMBERS


def levers_of(bones: Bones, reaches: Floats) -> Floats:
    """How far from each bone's head the skin that it moves can get, with the limbs below it straight."""
    levers = reaches.copy()
    for bone in np.flatnonzero(bones.parents >= 0)[::-1]:
        parent = bones.parents[bone]
        levers[parent] = max(levers[parent], levers[bone] + np.linalg.norm(bones.heads[bone] - bones.heads[parent]))
    return levers


@lru_cache(maxsize=64)
def _nodes_of(asset: CharacterAsset, handy: bool) -> tuple[Nodes, Flags, Floats, Flags]:
    """Its nodes, and which of them are pinned; and for each of their numbers, its lever and whether it bears a pin."""
    bones, height = asset.bones, height_of(asset)
    if isinstance(asset, Humanoid):
        pinned = np.isin(asset.rig.joints, [*ANKLE, *BALL, *(WRIST if handy else ())])
        pinned[[hand.bone for hand in asset.hands if handy]] = True
        pinned[[bone for hand in asset.hands for bone in hand.bones]] = False
    else:
        pinned = bones.heads[:, 2] < _PAWS * height
    bearing = np.zeros(len(pinned), bool)
    bearing[[above for bone in np.flatnonzero(pinned) for above in bones.lineage(bone)]] = True
    reaches = np.maximum(asset.reaches, _LEAST_REACH * height)
    spans, levers = levers_of(bones, reaches), np.ones((len(pinned) + 1, NUMBERS))
    levers[0, :TRANSLATION], levers[1:, :TRANSLATION] = height, 2 * spans[:, None]
    rest_rotations, rest_offsets = (np.concatenate([part[:, :1], part], axis=1) for part in bones.local_rest)
    parents = np.append(-1, bones.parents + 1).astype(np.int64)
    nodes = Nodes(parents, rest_rotations, rest_offsets, np.append(0.0, reaches), np.empty(0), 1.0)
    return nodes, np.append(False, pinned), levers.ravel(), np.append(True, bearing).repeat(NUMBERS)
