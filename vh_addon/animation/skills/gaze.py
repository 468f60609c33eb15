"""Turning the head, with the spine's help and the eyes'."""

import re
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import HEAD_FRACTION, LOOK_AROUND, LOOK_AT, NOD, SHAKE_HEAD, SPINE_FRACTION, TURN_HEAD
from ...behaviour.skill_specs import HAND_OVER, SkillSpec, skill_specs
from ...character.rig import Channels, Rig
from ...character.skeleton import CHEST, HEAD, JOINTS, NECK, Body, Poses, joint_positions
from ...maths.filters import monotone_curve, sample, smooth, smoothstep
from ...maths.rotations import compose, continuous, from_euler, inverse, nlerp, normalise, rotate
from ...shot.clock import STEP
from ...take.records import Gesture
from .context import Order, SkillContext, pose_of
from .pose_editor import PoseEditor

_EYE = re.compile(r"eye(?!.*(lid|brow|lash|target|track|ik))", re.IGNORECASE)
_WIDEST, _STEEPEST, _LOSING, _EYE_RANGE = np.radians([125, 60, 50, 30])
_FOLLOWING, _GLANCING = 0.3, 0.15  # seconds


def _with_head(head: str) -> list[SkillSpec]:
    return [spec for spec in skill_specs().values() if spec.head == head]


def _yaw_and_pitch(offsets: Floats) -> tuple[Floats, Floats]:
    """What passes behind is let go on one side and picked up on the other."""
    left, back, up = offsets.T
    yaw = np.arctan2(left, -back)
    return yaw.clip(-_WIDEST, _WIDEST) * smoothstep((np.pi - abs(yaw)) / _LOSING), -np.arctan2(up, np.hypot(left, back))


def bearings(stage: SkillContext, offsets: Floats) -> tuple[Floats, Floats]:
    """The yaw and pitch of offsets in a body's axes, as smoothly as a limb follows them."""
    yaw, pitch = smooth(np.column_stack(_yaw_and_pitch(offsets)), _FOLLOWING * stage.fps).T
    return yaw, pitch


def _eyes(body: Body, head: Floats, turn: Floats) -> Floats:
    return head + rotate(turn, np.array([0, 0, 0.4 * (body.height - body.joints[HEAD, 2])]))


def _steady_chest(stage: SkillContext) -> Floats:
    """Without the sway of the gait."""
    return normalise(smooth(continuous(stage.poses.rotations[:, CHEST]), 0.35 * stage.fps))


def _facing(stage: SkillContext, yaw: Floats, pitch: Floats, spine: float) -> Poses:
    figure, head = PoseEditor(stage), compose(_steady_chest(stage), from_euler(pitch, 0, yaw))
    figure.curve_spine(np.degrees(0.6 * spine * pitch), 0, np.degrees(spine * yaw))
    figure.aim(NECK, nlerp(figure.rotate(CHEST), head, 0.5))
    figure.aim(HEAD, head)
    return figure.poses


@pose_of(*_with_head("follows"), order=Order.ATTENTION, fade=0.5)
@pose_of(LOOK_AT, order=Order.GAZE)
def look_at(stage: SkillContext) -> Poses:
    chest = _steady_chest(stage)
    yaw, pitch = bearings(stage, rotate(inverse(chest), stage.target - _eyes(stage.body, stage.joints[:, HEAD], chest)))
    return _facing(stage, HEAD_FRACTION * yaw, HEAD_FRACTION * pitch.clip(-_STEEPEST, _STEEPEST), SPINE_FRACTION)


@pose_of(TURN_HEAD, LOOK_AROUND, order=Order.GAZE)
def turn_head(stage: SkillContext) -> Poses:
    once: dict[float, float] = {0: 0, 0.4: 1, 0.6: 1, 1: 0}
    if stage.spec is LOOK_AROUND:
        once = {0: 0, 0.2: 1, 0.32: 1, 0.64: -1, 0.78: -1, 1: 0}
    yaw = np.clip(np.radians(stage.gesture.numbers["angle"]), -_WIDEST, _WIDEST) * monotone_curve(
        once, stage.rounds() % 1
    )
    return _facing(stage, yaw, 0 * yaw, SPINE_FRACTION / 2)


@pose_of(*_with_head("steady"), order=Order.ATTENTION, fade=HAND_OVER)
def attend(stage: SkillContext) -> Poses:
    """One who addresses others stops glancing about."""
    figure = PoseEditor(stage)
    for joint in (NECK, HEAD):
        figure.local[:, joint] = normalise(figure.local[:, joint] * (1, 1, 1, 0.2))
    return figure.poses


@pose_of(NOD, SHAKE_HEAD, order=Order.NOD)
def nod(stage: SkillContext) -> Poses:
    figure, rounds = PoseEditor(stage), stage.rounds()
    ends = smoothstep(4 * rounds) * smoothstep(4 * (stage.gesture.numbers["times"] - rounds))
    bend, _, twist = stage.spec.neck[0]
    for joint in (NECK, HEAD):
        if bend:
            figure.add(joint, bend / 2 * np.sin(np.pi * rounds) ** 2)
        else:
            figure.add(joint, twist=twist / 2 * ends * np.sin(2 * np.pi * rounds))
    return figure.poses


def turn_eyes(
    rig: Rig, scale: float, poses: Poses, gestures: Sequence[Gesture], times: Floats, channels: Channels
) -> None:
    """Turn any eye bones by what the head leaves of a look. They get there before it."""
    eyes = [bone for bone in np.flatnonzero(rig.joints == HEAD) if _EYE.search(rig.bones.names[bone])]
    eyes = [bone for bone in eyes if rig.bones.parents[bone] not in eyes]
    heads = {name: spec.head for name, spec in skill_specs().items()}
    looks = [each for head in ("follows", "looks") for each in gestures if heads.get(each.skill) == head]
    if not (eyes and looks):
        return
    body, head, turned = rig.body.scaled(scale), poses.rotations[:, HEAD], np.zeros((len(times), 2))
    places = _eyes(
        body, joint_positions(body.joints, Poses(poses.pelvis, poses.rotations[:, : len(JOINTS)]))[:, HEAD], head
    )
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
        turned[rows] += weight[:, None] * (wanted.clip(-_EYE_RANGE, _EYE_RANGE) - turned[rows])
    turn, own = from_euler(turned[:, 1], 0, turned[:, 0])[:, None], rig.neutral_rotations[eyes]
    channels.rotations[:, eyes] = continuous(compose(inverse(own), turn, own, channels.rotations[:, eyes]))
