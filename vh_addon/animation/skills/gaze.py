"""Turning the head, with the spine's help."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import HEAD_FRACTION, LOOK_AROUND, LOOK_AT, NOD, SHAKE_HEAD, SPINE_FRACTION, TURN_HEAD
from ...behaviour.skill_specs import HAND_OVER, SkillSpec, skill_specs
from ...character.skeleton import CHEST, HEAD, NECK, Body, Poses
from ...maths.filters import monotone_curve, smooth, smoothstep
from ...maths.rotations import compose, continuous, from_euler, inverse, normalise, rotate
from ..head_turning import with_head_turned
from .context import LayerOrder, SkillContext, pose_of
from .manner import Manner
from .pose_editor import PoseEditor

_WIDEST, _STEEPEST, _LOSING = np.radians([125, 60, 50])
_FOLLOWING = 0.3  # seconds


def _with_head(head: str) -> list[SkillSpec]:
    return [spec for spec in skill_specs().values() if spec.head == head]


def yaw_and_pitch(offsets: Floats) -> tuple[Floats, Floats]:
    """Return the radians of offsets in a body's axes. What passes behind is let go, and picked up on the other side."""
    left, back, up = offsets.T
    yaw = np.arctan2(left, -back)
    return yaw.clip(-_WIDEST, _WIDEST) * smoothstep((np.pi - abs(yaw)) / _LOSING), -np.arctan2(up, np.hypot(left, back))


def bearings(context: SkillContext, offsets: Floats) -> tuple[Floats, Floats]:
    """Return the yaw and pitch of offsets in a body's axes, as smoothly as a limb follows them."""
    yaw, pitch = smooth(np.column_stack(yaw_and_pitch(offsets)), _FOLLOWING * context.fps).T
    return yaw, pitch


def eyes_of(body: Body, head: Floats, rotation: Floats) -> Floats:
    """Return where the eyes are, for the head joint's place and rotation."""
    return head + rotate(rotation, np.array([0, 0, 0.4 * (body.height - body.joints[HEAD, 2])]))


def _steady_chest(context: SkillContext) -> Floats:
    """The chest's rotation, without the sway of the gait."""
    return normalise(smooth(continuous(context.poses.rotations[:, CHEST]), 0.35 * context.fps))


def _facing(context: SkillContext, yaw: Floats, pitch: Floats, spine: float) -> Poses:
    head = compose(_steady_chest(context), from_euler(pitch, 0, yaw))
    return with_head_turned(context.body, context.poses, head, spine * np.column_stack([0.6 * pitch, yaw]))


@pose_of(*_with_head("follows"), order=LayerOrder.ATTENTION, fade=0.5)
@pose_of(LOOK_AT, order=LayerOrder.GAZE)
def look_at(context: SkillContext) -> Poses:
    chest = _steady_chest(context)
    eyes = eyes_of(context.body, context.joints[:, HEAD], chest)
    yaw, pitch = bearings(context, rotate(inverse(chest), context.target - eyes))
    return _facing(context, HEAD_FRACTION * yaw, HEAD_FRACTION * pitch.clip(-_STEEPEST, _STEEPEST), SPINE_FRACTION)


@pose_of(TURN_HEAD, LOOK_AROUND, order=LayerOrder.GAZE)
def turn_head(context: SkillContext) -> Poses:
    once: dict[float, float] = {0: 0, 0.4: 1, 0.6: 1, 1: 0}
    if context.spec is LOOK_AROUND:
        once = {0: 0, 0.2: 1, 0.32: 1, 0.64: -1, 0.78: -1, 1: 0}
    widest = np.clip(np.radians(context.gesture.numbers["angle"]), -_WIDEST, _WIDEST)
    yaw = widest * monotone_curve(once, context.rounds() % 1)
    return _facing(context, yaw, 0 * yaw, SPINE_FRACTION / 2)


@pose_of(*_with_head("steady"), order=LayerOrder.ATTENTION, fade=HAND_OVER)
def attend(context: SkillContext) -> Poses:
    """One who addresses others stops glancing about."""
    editor = PoseEditor(context)
    for joint in (NECK, HEAD):
        editor.local[:, joint] = normalise(editor.local[:, joint] * (1, 1, 1, 0.2))
    return editor.poses


@pose_of(NOD, SHAKE_HEAD, order=LayerOrder.NOD)
def nod(context: SkillContext) -> Poses:
    editor, manner = PoseEditor(context), Manner(context)
    rounds = manner.beats()
    ends = smoothstep(4 * rounds) * smoothstep(4 * (context.gesture.numbers["times"] - rounds))
    size = np.minimum(manner.between("size", 0.65, 1) * manner.sizes(rounds), 1)  # the spec's is the most
    bend, _, twist = context.spec.neck[0]
    for joint in (NECK, HEAD):
        if bend:
            editor.add(joint, size * bend / 2 * np.sin(np.pi * rounds) ** 2)
        else:
            editor.add(joint, twist=size * twist / 2 * ends * np.sin(2 * np.pi * rounds))
    return editor.poses
