"""The skeleton of a clip, mapped and stood upright, even where its rest pose is no pose at all.

Many files lay every bone along one axis at rest, or give each joint axes of its own. The motion then shows how the
skeleton stands: the line of the trunk, and the axis of each elbow and knee, are measured in each bone's own axes.
"""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...character.joint_limits import angles_of
from ...character.mapping import Fitted, fit_character
from ...character.mapping.assign import assign
from ...character.mapping.tree import Tree
from ...character.rig import Bones, Placement, Recording
from ...character.skeleton import ANKLE, CHEST, COLLAR, ELBOW, HEAD, HIP, JOINTS, KNEE, PARENTS, PELVIS, SHOULDER, TRUNK
from ...maths.filters import smoothstep
from ...maths.forward_kinematics import local_to_model
from ...maths.rotations import compose, from_up_and_left, inverse, normalise, rotate, shortest_arc
from ..limbs import ARM_JOINTS, FOOT_JOINTS, LEFT, LEG_JOINTS, UP
from .bend_distribution import degrees_past_limits, local_rotation, with_true_hinges
from .loops import without_lead_in
from .retarget import joint_rotations
from .up_axis import AXES, canonical_points, up_axis

_MOST_SAMPLES = 240
_STRAINED = 30.0  # degrees; nobody holds a joint this far past its limit for half of a clip
_FOREARM_TWIST = 120.0
_JUDGED = (*range(PELVIS + 1, HEAD + 1), *ARM_JOINTS.flat, *HIP, *KNEE, *ANKLE)


def fit_recording(recording: Recording, origin: str) -> tuple[Recording, Fitted]:
    """Map and fit a recording's skeleton, and return the recording that goes with that fit.

    The rest pose is believed unless it is no humanoid's, or would leave the clip's joints out of their sockets.
    """
    moving = without_lead_in(recording)
    every = slice(None, None, 1 + len(moving.heads) // _MOST_SAMPLES)
    moving = replace(moving, rotations=moving.rotations[every], heads=moving.heads[every])
    try:
        fitted = _fit_at_rest(recording, origin)
    except InputError:
        if found := _from_motion(recording, moving, origin):
            return found[:2]
        raise
    strain = _strain(moving, fitted)
    is_suspect = strain > _STRAINED or not _is_symmetrical(fitted)
    if is_suspect and (found := _from_motion(recording, moving, origin)) and found[2] < max(strain / 2, 0):
        return found[:2]
    return recording, fitted


def _fit_at_rest(recording: Recording, origin: str) -> Fitted:
    """Where the bones alone show no humanoid, as with feet that hang from the root, the skin may."""
    try:
        return fit_character(recording.bones, None, {}, None, origin)
    except InputError:
        if recording.skin is None:
            raise
    return fit_character(recording.bones, recording.skin, {}, None, origin)


def corrections_for(bones: Bones, mapped: Ints) -> dict[str, str]:
    """Return the bones' names, by joint, that give exactly this mapping."""
    return {joint: bones.names[bone] if bone >= 0 else "" for joint, bone in zip(JOINTS, mapped)}


def _is_symmetrical(fitted: Fitted) -> bool:
    """A rest pose that is not was taken from some moment of a motion, as in an FBX file with no bind pose."""
    left, right = fitted.rig.bones.heads[fitted.mapped[np.array([ELBOW, KNEE, ANKLE]).T]]
    return bool(np.abs(left * (-1, 1, 1) - right).max() < 0.1 * fitted.rig.body.leg_length)


def _strain(moving: Recording, fitted: Fitted) -> float:
    rotations = with_true_hinges(joint_rotations(fitted.placement.recording(moving), fitted), [*ELBOW, *KNEE])
    strains = [degrees_past_limits(rotations, joint) for joint in _JUDGED]
    for arm in ARM_JOINTS[:, 1:].tolist():  # elbow and wrist share one twist, and a fist hides which way a palm faces
        twists = (angles_of(joint, local_rotation(rotations, joint))[:, 2] for joint in arm)
        strains.append(np.abs(sum(twists)) - _FOREARM_TWIST)
    return float(np.median(strains, axis=1).max())


def _from_motion(recording: Recording, moving: Recording, origin: str) -> tuple[Recording, Fitted, float] | None:
    """The recording on a skeleton that stands, with Z up; its fit; and its strain."""
    if (mapped := _mapping(moving, origin)) is None:
        return None
    points = canonical_points(moving.heads, mapped)
    bones = _standing(moving, mapped, points)
    fitted = fit_character(bones, None, corrections_for(bones, mapped), None, origin)
    above = (fitted.rig.joints < TRUNK)[:, None]  # the fit would take a leaning pelvis for a pose, and straighten it
    neutral = np.where(above, bones.rotations, fitted.rig.neutral_rotations)
    fitted = replace(fitted, rig=replace(fitted.rig, neutral_rotations=neutral))
    upright = Placement(shortest_arc(AXES[up_axis(points, None, recording.in_blender)], UP), 1.0, np.zeros(3))
    return replace(upright.recording(recording), bones=bones), fitted, _strain(moving, fitted)


def _mapping(moving: Recording, origin: str) -> Ints | None:
    """The bone of each joint, from the mean of the most outstretched poses or, failing that, from single ones."""
    if not moving.bones.names:
        return None
    spread = np.linalg.norm(moving.heads - moving.heads.mean(axis=1, keepdims=True), axis=2).mean(axis=1)
    order = np.argsort(-spread.round(9), kind="stable")
    tries = [np.flatnonzero(spread >= 0.9 * spread.max()), *order[:: 1 + len(order) // 4, None]]
    for samples, stands in (*((each, True) for each in tries), (tries[0], False)):
        try:
            return assign(Tree(_mean_pose(moving, samples), None), {}, origin, stands)[0]
        except InputError:
            continue
    return None


def _mean_local(moving: Recording, bone: int, anchor: int, weights: Floats) -> tuple[Floats, Floats]:
    """A bone's mean rotation and head in the axes of another."""
    undo = inverse(moving.rotations[:, anchor])
    head = weights @ rotate(undo, moving.heads[:, bone] - moving.heads[:, anchor])
    local = compose(undo, moving.rotations[:, bone])
    return np.linalg.eigh((local.T * weights) @ local)[1][:, -1], head


def _mean_pose(moving: Recording, samples: Ints) -> Bones:
    rotations, heads = moving.rotations[samples[0]].copy(), moving.heads[samples[0]].copy()
    weights = np.bincount(samples, minlength=len(moving.heads)) / len(samples)
    for bone, parent in enumerate(moving.bones.parents.tolist()):
        if parent >= 0:
            rotations[bone], heads[bone] = _mean_local(moving, bone, parent, weights)
    rotations, heads = local_to_model(moving.bones.parents, rotations[None], heads)
    return replace(moving.bones, rotations=rotations[0], heads=heads[0])


def _standing(moving: Recording, mapped: Ints, points: Floats) -> Bones:
    """The bones in the neutral pose, facing -Y."""
    reach = np.linalg.norm(points[:, SHOULDER].mean(axis=1, keepdims=True) - points[:, ANKLE], axis=2).max(axis=1)
    weights = np.exp((reach / reach.max() - 1) / 0.1)  # the straighter the body, the more that a sample counts
    weights /= weights.sum()
    neutral, bones = _neutral_rotations(moving, mapped, points, weights), moving.bones
    rotations, heads = np.empty(bones.rotations.shape), np.zeros(bones.heads.shape)
    root = int(mapped[PELVIS])
    rotations[root] = neutral[root]
    anchors = {
        int(bone): int(next(mapped[above] for above in _lineage(joint) if mapped[above] >= 0))
        for joint, bone in enumerate(mapped)
        if bone >= 0 and joint != PELVIS
    }
    for bone in range(len(rotations)):
        if bone not in neutral:
            anchors[bone] = next((above for above in bones.lineage(bone) if above in neutral), root)
    for bone, anchor in anchors.items():
        rotation, head = _mean_local(moving, bone, anchor, weights)
        heads[bone] = heads[anchor] + rotate(rotations[anchor], head)
        rotations[bone] = neutral.get(bone, compose(rotations[anchor], rotation))
    return replace(bones, rotations=rotations, heads=heads)


def _lineage(joint: int) -> list[int]:
    return [PARENTS[joint], *_lineage(PARENTS[joint])] if joint != PELVIS else []


def _neutral_rotations(moving: Recording, mapped: Ints, points: Floats, weights: Floats) -> dict[int, Floats]:
    """Each mapped bone's, found from where up and left lie, on average, in the bone's own axes."""
    neutral: dict[int, Floats] = {}

    def settle(joint: int, up: Floats, left: Floats) -> Floats:
        """Returns how the joint is rotated on each sample."""
        if (bone := int(mapped[joint])) < 0:
            return from_up_and_left(up, left)
        undo = inverse(moving.rotations[:, bone])
        own = from_up_and_left(weights @ rotate(undo, up), weights @ rotate(undo, left))
        neutral[bone] = inverse(own)
        return compose(moving.rotations[:, bone], own)

    trunk = normalise(points[:, SHOULDER].mean(axis=1) - points[:, HIP].mean(axis=1))
    hips, shoulders = (normalise(points[:, pair[0]] - points[:, pair[1]]) for pair in (HIP, SHOULDER))
    for joint in (*range(HEAD + 1), *COLLAR):
        settle(joint, trunk, hips + (shoulders - hips) * min(joint / CHEST, 1))
    limbs = [(arm, shoulders, -1) for arm in ARM_JOINTS]
    limbs += [(leg, hips, 1) for leg in np.hstack([LEG_JOINTS, FOOT_JOINTS])]
    for (top, middle, *ends), left, way in limbs:
        end = points[:, ends[0]] if mapped[ends[0]] >= 0 else _far_end(moving, int(mapped[middle]))
        upper, lower = normalise(points[:, top] - points[:, middle]), normalise(points[:, middle] - end)
        # A limb that hardly bends is taken to have swung by the shortest way from hanging.
        bent = smoothstep((np.degrees(np.arccos(np.einsum("fi,fi->f", upper, lower).clip(-1, 1))) - 15) / 30)
        hinge = way * bent[:, None] * np.cross(upper, lower) + 0.03 * rotate(shortest_arc(trunk, upper), left)
        settle(top, upper, hinge)
        rotation = settle(middle, lower, hinge)
        for joint in ends:
            rotation = settle(joint, rotate(rotation, UP), rotate(rotation, LEFT))
    return neutral


def _far_end(moving: Recording, bone: int) -> Floats:
    return moving.heads[:, bone] + rotate(moving.rotations[:, bone], np.array([0, moving.bones.lengths[bone], 0]))
