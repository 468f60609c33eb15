"""Skills that a shot brings: key poses, and clips on a part of the body."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import PERFORM, PLAY
from ...character.skeleton import CHEST, COLLAR, HEAD, JOINTS, NECK, PELVIS, WAIST, WRIST, Poses, to_local
from ...maths.filters import monotone_curve, sample, smooth, smoothstep
from ...maths.rotations import continuous, normalise, rotate
from ...shot.joints import HIPS, ROOT, Angles, KeyPoses
from ...shot.model import Clip
from ...take import records
from .context import LayerOrder, SkillContext, pose_of
from .manner import Manner
from .pose_editor import PoseEditor, vectors

_JOINTS_OF = {
    "spine": range(WAIST, CHEST + 1),
    records.HEAD: range(NECK, HEAD + 1),
    records.LEFT_ARM: range(COLLAR[0], WRIST[0] + 1),
    records.RIGHT_ARM: range(COLLAR[1], WRIST[1] + 1),
}
_LEAD = 0.1  # seconds by which one may be ahead of a key pose, or behind it
_SEAM = 0.15  # seconds each way, over which the end of a round is joined to the start of the next


def _seamless(context: SkillContext, values: Floats, rounds: Floats, seconds: float, times: float) -> Floats:
    seam = np.clip(np.round(rounds), 1, max(times - 1, 1))
    near = smoothstep(2.0 - abs(rounds - seam) * seconds / _SEAM) * (times > 1)
    return values + near.reshape(-1, *(1,) * (values.ndim - 1)) * (smooth(values, 1.5 * _SEAM * context.fps) - values)


def _curve(context: SkillContext, keys: tuple[tuple[float, Angles], ...], seconds: float) -> Floats:
    """(frames, 3). A joint is held before its first key and after its last."""
    rounds, numbers = context.rounds(), context.gesture.numbers
    at = (rounds - np.minimum(np.floor(rounds), numbers["times"] - 1)) * seconds
    # Everyone strikes the very poses, and begins and ends on time. Between, some lead a little and some lag.
    manner = Manner(context)
    early = 0.7 * manner.signed("lead") + 0.3 * manner.wander("lead", rounds)
    at = at + early * min(_LEAD / numbers["cycle"], 0.05) * seconds * np.sin(np.pi * at / seconds) ** 2
    held = {0.0: keys[0][1], **dict(keys), seconds: keys[-1][1]}
    axes = [monotone_curve({time: held[time][axis] for time in sorted(held)}, at) for axis in range(3)]
    return _seamless(context, np.column_stack(axes), rounds, numbers["cycle"], numbers["times"])


@pose_of(PERFORM, order=LayerOrder.KEY_POSES)
def perform(context: SkillContext) -> Poses:
    editor, poses = PoseEditor(context), context.gesture.detail
    assert isinstance(poses, KeyPoses)
    weight = smoothstep(context.since / PERFORM.hand_over) * context.ending
    curves = {joint: _curve(context, keys, poses.seconds) for joint, keys in poses.curves}
    if ROOT in curves or HIPS in curves:
        root, hips = (weight[:, None] * curves.pop(name, np.zeros(3)) for name in (ROOT, HIPS))
        editor.add(PELVIS, *root.T)
        editor.pelvis += rotate(context.facing, vectors(*hips.T)) * context.body.hip_height / 0.92
        editor.pelvis[:, 2] -= editor.overstretch()
        editor.plant()
    for joint, angles in curves.items():
        bend, side, twist = angles.T
        editor.set(JOINTS.index(joint), bend, side, twist, weight)
    return editor.poses


@pose_of(PLAY)
def play(context: SkillContext) -> Poses:
    if not isinstance(context.gesture.detail, Clip):
        return context.poses
    editor, clip = PoseEditor(context), context.in_place_clips[context.gesture.detail]
    times = np.inf if clip.loops else max(np.ceil(context.lasts / clip.seconds - 0.1), 1)
    rounds = np.minimum(context.since / clip.seconds, times - 1e-6)
    rotations = continuous(to_local(normalise(sample(clip.rotations, rounds % 1 * (len(clip.rotations) - 1)))))
    rotations = rotations if clip.loops else normalise(_seamless(context, rotations, rounds, clip.seconds, times))
    joints = [joint for part in context.gesture.parts for joint in _JOINTS_OF[part]]
    carried = np.flatnonzero(np.isin(context.asset.rig.joints[context.asset.extras], joints)) + len(JOINTS)
    joints += carried[carried < rotations.shape[1]].tolist()
    editor.local[:, joints] = rotations[:, joints]
    return editor.poses
