"""Skills that a shot brings: key poses, and clips on a part of the body."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import PERFORM, PLAY
from ...character.skeleton import (
    ANKLE,
    CHEST,
    COLLAR,
    HEAD,
    HIP,
    JOINTS,
    NECK,
    PELVIS,
    TRUNK,
    WAIST,
    WRIST,
    Poses,
    to_local,
)
from ...maths.filters import monotone_curve, sample, smooth, smoothstep
from ...maths.rotations import continuous, normalise, rotate
from ...shot.joints import HIPS, ROOT, Angles, KeyPoses
from ...shot.model import Clip
from ...take import records
from ..locomotion.legs import hip_positions
from .context import Order, SkillContext, pose_of
from .pose_editor import PoseEditor, vectors

_JOINTS_OF = {
    "spine": range(WAIST, CHEST + 1),
    records.HEAD: range(NECK, HEAD + 1),
    records.LEFT_ARM: range(COLLAR[0], WRIST[0] + 1),
    records.RIGHT_ARM: range(COLLAR[1], WRIST[1] + 1),
}
_SEAM = 0.15  # seconds each way, over which the end of a round is joined to the start of the next


def _seamless(stage: SkillContext, values: Floats, rounds: Floats, seconds: float, times: float) -> Floats:
    seam = np.clip(np.round(rounds), 1, max(times - 1, 1))
    near = smoothstep(2.0 - abs(rounds - seam) * seconds / _SEAM) * (times > 1)
    return values + near.reshape(-1, *(1,) * (values.ndim - 1)) * (smooth(values, 1.5 * _SEAM * stage.fps) - values)


def _curve(stage: SkillContext, keys: tuple[tuple[float, Angles], ...], seconds: float) -> Floats:
    """(frames, 3). A joint is held before its first key and after its last."""
    rounds, numbers = stage.rounds(), stage.gesture.numbers
    at = (rounds - np.minimum(np.floor(rounds), numbers["times"] - 1)) * seconds
    held = {0.0: keys[0][1], **dict(keys), seconds: keys[-1][1]}
    values = np.column_stack(
        [monotone_curve({time: held[time][axis] for time in sorted(held)}, at) for axis in range(3)]
    )
    return _seamless(stage, values, rounds, numbers["cycle"], numbers["times"])


@pose_of(PERFORM, order=Order.KEY_POSES)
def perform(stage: SkillContext) -> Poses:
    figure, poses = PoseEditor(stage), stage.gesture.detail
    assert isinstance(poses, KeyPoses)
    weight = smoothstep(stage.since / PERFORM.hand_over) * stage.ending
    curves = {joint: _curve(stage, keys, poses.seconds) for joint, keys in poses.curves}
    if ROOT in curves or HIPS in curves:
        root, hips = (weight[:, None] * curves.pop(name, np.zeros(3)) for name in (ROOT, HIPS))
        figure.add(PELVIS, *root.T)
        figure.pelvis += rotate(stage.facing, vectors(*hips.T)) * stage.body.hip_height / 0.92
        figure.pelvis[:, 2] -= _overstretch(stage, figure)
        figure.plant()
    for joint, angles in curves.items():
        bend, side, twist = angles.T
        figure.set(JOINTS.index(joint), bend, side, twist, weight)
    return figure.poses


def _overstretch(stage: SkillContext, figure: PoseEditor) -> Floats:
    """How far the hips must sink for both feet to stay down."""
    ankles = stage.joints[:, ANKLE]
    away = hip_positions(stage.body, figure.pelvis, figure.rotate(PELVIS)).swapaxes(0, 1) - ankles
    longest = np.linalg.norm(stage.joints[:, HIP] - ankles, axis=-1)
    upright = np.sqrt(np.maximum(longest**2 - away[..., 0] ** 2 - away[..., 1] ** 2, 0.1 * longest**2))
    return np.asarray(np.maximum(away[..., 2] - upright, 0).max(axis=1))


@pose_of(PLAY)
def play(stage: SkillContext) -> Poses:
    if not isinstance(stage.gesture.detail, Clip):
        return stage.poses
    figure, act = PoseEditor(stage), stage.in_place_clips[stage.gesture.detail]
    times = np.inf if act.loops else max(np.ceil(stage.lasts / act.seconds - 0.1), 1)
    rounds = np.minimum(stage.since / act.seconds, times - 1e-6)
    turns = continuous(to_local(normalise(sample(act.rotations, rounds % 1 * (len(act.rotations) - 1)))))
    turns = turns if act.loops else normalise(_seamless(stage, turns, rounds, act.seconds, times))
    joints = [joint for part in stage.gesture.parts for joint in _JOINTS_OF[part] if joint < TRUNK]
    carried = np.flatnonzero(np.isin(stage.asset.rig.joints[stage.asset.extras], joints)) + len(JOINTS)
    joints += carried[carried < turns.shape[1]].tolist()
    figure.local[:, joints] = turns[:, joints]
    return figure.poses
