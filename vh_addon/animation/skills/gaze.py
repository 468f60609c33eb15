"""Turning the head, with the spine's help and the eyes'."""

import re
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import HEAD_FRACTION, LOOK_AROUND, LOOK_AT, NOD, SHAKE_HEAD, SPINE_FRACTION, TURN_HEAD
from ...behaviour.skill_specs import HAND_OVER, SkillSpec, skill_specs
from ...character.rig import Channels, Rig
from ...character.skeleton import CHEST, HEAD, NECK, Body, Poses, joint_positions
from ...maths.filters import monotone_curve, sample, smooth, smoothstep
from ...maths.rotations import compose, continuous, from_euler, inverse, nlerp, normalise, rotate
from ...shot.clock import STEP
from ...take.records import Gesture
from .context import LayerOrder, SkillContext, pose_of
from .pose_editor import PoseEditor

_EYE = re.compile(r"eye(?!.*(lid|brow|lash|target|track|ik))", re.IGNORECASE)
_WIDEST, _STEEPEST, _LOSING, _EYE_RANGE = np.radians([125, 60, 50, 30])
_FOLLOWING, _GLANCING = 0.3, 0.15  # seconds


def _with_head(head: str) -> list[SkillSpec]:
    return [spec for spec in skill_specs().values() if spec.head == head]


def _yaw_and_pitch(offsets: Floats) -> tuple[Floats, Floats]:
    """In radians. What passes behind is let go on one side and picked up on the other."""
    left, back, up = offsets.T
    yaw = np.arctan2(left, -back)
    return yaw.clip(-_WIDEST, _WIDEST) * smoothstep((np.pi - abs(yaw)) / _LOSING), -np.arctan2(up, np.hypot(left, back))


def bearings(context: SkillContext, offsets: Floats) -> tuple[Floats, Floats]:
    """Return the yaw and pitch of offsets in a body's axes, as smoothly as a limb follows them."""
    yaw, pitch = smooth(np.column_stack(_yaw_and_pitch(offsets)), _FOLLOWING * context.fps).T
    return yaw, pitch


def _eyes(body: Body, head: Floats, rotation: Floats) -> Floats:
    return head + rotate(rotation, np.array([0, 0, 0.4 * (body.height - body.joints[HEAD, 2])]))


def _steady_chest(context: SkillContext) -> Floats:
    """The chest's rotation, without the sway of the gait."""
    return normalise(smooth(continuous(context.poses.rotations[:, CHEST]), 0.35 * context.fps))


def _facing(context: SkillContext, yaw: Floats, pitch: Floats, spine: float) -> Poses:
    editor, head = PoseEditor(context), compose(_steady_chest(context), from_euler(pitch, 0, yaw))
    editor.curve_spine(np.degrees(0.6 * spine * pitch), 0, np.degrees(spine * yaw))
    editor.aim(NECK, nlerp(editor.rotation(CHEST), head, 0.5))
    editor.aim(HEAD, head)
    return editor.poses


@pose_of(*_with_head("follows"), order=LayerOrder.ATTENTION, fade=0.5)
@pose_of(LOOK_AT, order=LayerOrder.GAZE)
def look_at(context: SkillContext) -> Poses:
    chest = _steady_chest(context)
    eyes = _eyes(context.body, context.joints[:, HEAD], chest)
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
    editor, rounds = PoseEditor(context), context.rounds()
    ends = smoothstep(4 * rounds) * smoothstep(4 * (context.gesture.numbers["times"] - rounds))
    bend, _, twist = context.spec.neck[0]
    for joint in (NECK, HEAD):
        if bend:
            editor.add(joint, bend / 2 * np.sin(np.pi * rounds) ** 2)
        else:
            editor.add(joint, twist=twist / 2 * ends * np.sin(2 * np.pi * rounds))
    return editor.poses


def turn_eyes(
    rig: Rig, scale: float, poses: Poses, gestures: Sequence[Gesture], times: Floats, channels: Channels
) -> None:
    """Turn any eye bones in `channels`, in place, by what the head leaves of a look. They get there before it.

    `poses` are for the body at `scale`, from the world's origin, at `times` seconds into the shot.
    """
    eyes = [bone for bone in np.flatnonzero(rig.joints == HEAD) if _EYE.search(rig.bones.names[bone])]
    eyes = [bone for bone in eyes if rig.bones.parents[bone] not in eyes]
    heads = {name: spec.head for name, spec in skill_specs().items()}
    looks = [each for head in ("follows", "looks") for each in gestures if heads.get(each.skill) == head]
    if not (eyes and looks):
        return
    body, head, angles = rig.body.scaled(scale), poses.rotations[:, HEAD], np.zeros((len(times), 2))
    places = _eyes(body, joint_positions(body.joints, poses)[:, HEAD], head)
    for gesture in looks:
        rows = slice(*np.searchsorted(times, (gesture.start, gesture.end + _GLANCING)))
        since = times[rows] - gesture.start
        if gesture.target is None:
            ahead = rotate(compose(inverse(poses.rotations[rows, CHEST]), head[rows]), np.array([0.0, -1, 0]))
            wanted = 0.3 * np.column_stack(_yaw_and_pitch(ahead))
        else:
            points = sample(np.concatenate([gesture.target, gesture.target[-1:]]), since / STEP)
            wanted = np.column_stack(_yaw_and_pitch(rotate(inverse(head[rows]), points - places[rows])))
        weight = smoothstep(since / _GLANCING) * smoothstep(1 + (gesture.end - times[rows]) / _GLANCING)
        angles[rows] += weight[:, None] * (wanted.clip(-_EYE_RANGE, _EYE_RANGE) - angles[rows])
    rotation, own = from_euler(angles[:, 1], 0, angles[:, 0])[:, None], rig.neutral_rotations[eyes]
    channels.rotations[:, eyes] = continuous(compose(inverse(own), rotation, own, channels.rotations[:, eyes]))
