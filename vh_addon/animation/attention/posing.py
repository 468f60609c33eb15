"""The head and shoulders, turned to what an agent attends to as far as nothing else has them."""

from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.stances import FALL, JUMP, SIT_DOWN, SITTING
from ...behaviour.skill_specs import HAND_OVER, skill_specs
from ...character.joint_limits import Ranges, within_limits
from ...character.skeleton import CHEST, HEAD, JOINTS, PARENTS, TRUNK, WAIST, Poses, to_local, to_world
from ...maths.filters import clamp, running_max, smooth, smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, from_euler, inverse, nlerp, rotate
from ...shot.joints import Limit, limits_with
from ...take import records
from ...take.attention import ROW, TICK, TICK_STEPS
from ...take.holds import ARM_PARTS, HAND_SKILLS, holds_of
from ..context import PoseContext
from ..head_turning import with_head_turned
from ..idles.claims import idle_claims
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED, STEEPNESS
from ..model.parameters import parameters
from .following import (
    AIMED,
    AT,
    CHEST_YAW,
    COLUMNS,
    EASE,
    FACING,
    GAZE_PITCH,
    GAZE_YAW,
    HEAD_PITCH,
    HEAD_ROLL,
    HEAD_YAW,
    KIND,
    NEW,
    TIME,
    WALKING,
    Manner,
    follow,
)  # fmt: skip

_SPEEDS, _EASES = (0.15, 0.7, 1.9, 3.2, 6.0), (1, WALKING, WALKING, 0.2, 0)  # m/s, and how freely one looks about
_EYES = 0.93  # of the height
_NECK = np.radians(72)  # the furthest that the head is turned on the chest
_UPRIGHT = (0.55, 0.8)  # cosines of the chest's tilt, below which one is lying or bent double
_CAPTURED = 0.6  # of its own glances is left where a recording plays, which has some
_SPINE = list(range(WAIST, HEAD + 1))
_BELOW = [PARENTS[joint] for joint in _SPINE]

_EYE_ANGLES: WeakKeyDictionary[PoseContext, Floats] = WeakKeyDictionary()


def eye_angles(context: PoseContext) -> Floats:
    """Return the (frames, 2) yaw and pitch that `with_attention` has left to the eyes, in radians."""
    return _EYE_ANGLES.get(context, np.zeros((len(context.times), 2)))


def with_attention(context: PoseContext, poses: Poses, captured: Floats) -> Poses:
    """Return the poses with the head and shoulders turned to what the agent attends to.

    The take must be from `with_turns`. `captured` is 1 on the frames on which a library's capture plays.
    """
    take, rotations, fps = context.take, poses.rotations, context.fps
    if not take.shot.groups[take.groups[context.agent]].attention:
        return poses
    head_free, trunk_free = _freedom(context, rotations[:, CHEST])
    if not np.count_nonzero(head_free):
        return poses
    looks = _looks(context)
    # A look takes the place of what the gait does slowly with the head, such as leading a turn, but not of its sway.
    noses = rotate(rotations[:, [HEAD, CHEST]], np.array([0.0, -1, 0]))
    own = (np.arctan2(noses[..., 0], -noses[..., 1]) - context.path[:, YAW, None] + np.pi) % (2 * np.pi) - np.pi
    change = looks[:, HEAD_YAW] - looks[:, AIMED] * smooth(own[:, 0], 0.5 * fps)
    weight = head_free * (1 - (1 - _CAPTURED) * captured * (1 - looks[:, AIMED]))
    spine = np.zeros((len(weight), 2))
    spine[:, 1] = weight * trunk_free * looks[:, CHEST_YAW]
    on_chest = own[:, 0] - own[:, 1] - spine[:, 1]
    change = weight * clamp(change, np.minimum(-_NECK - on_chest, 0), np.maximum(_NECK - on_chest, 0))
    nod = from_euler(weight * looks[:, HEAD_PITCH], weight * looks[:, HEAD_ROLL])
    turned = with_head_turned(context.body, poses, compose(from_axis_angle(Z, change), rotations[:, HEAD], nod), spine)
    gaze = looks[:, GAZE_YAW : GAZE_PITCH + 1] - looks[:, HEAD_YAW : HEAD_PITCH + 1]
    _EYE_ANGLES[context] = head_free[:, None] * gaze
    return _within_limits(context, turned, head_free)


def _looks(context: PoseContext) -> Floats:
    """(frames, COLUMNS), as `follow` gives them."""
    take, agent, path, times = context.take, context.agent, context.path, context.times
    stored, eyes = np.frombuffer(take.attentions[agent].rows, ROW), (0, 0, _EYES * context.body.height)
    rows = np.empty((len(stored), AT + 3))
    rows[:, TIME], rows[:, KIND], rows[:, NEW] = stored["tick"] * TICK, stored["look"], stored["is_new"]
    rows[1:, NEW] += stored["look"][1:] != stored["look"][:-1]
    steps = np.minimum(stored["tick"] * TICK_STEPS, len(take.positions) - 1)
    rows[:, AT:] = take.positions[steps, agent] + stored["point"] / 100 + eyes
    frames = np.empty((len(times), EASE + 1))
    frames[:, :FACING], frames[:, FACING] = path[:, :3] + eyes, path[:, YAW] - np.pi / 2
    ease = np.interp(path[:, SPEED], _SPEEDS, _EASES) * (1 - 0.6 * path[:, STEEPNESS])
    frames[:, EASE] = smooth(ease, 0.4 * context.fps)
    for gesture in context.gestures:
        if gesture.skill == SIT_DOWN.name:
            frames[:, 2] -= 0.27 * eyes[2] * _during(times, gesture.start + SITTING[0], gesture.end, SITTING[0])
    model, talk, out = parameters("looks"), parameters("talk"), np.zeros((len(times), COLUMNS))
    key = int(context.variation("looks") * 2**53)
    manner = Manner(key, model["turn_seconds"], float(model["chest_share"][0]), talk["nod_seconds"], talk["nod_depths"])
    follow(rows, times, float(context.fps), frames, manner, out)
    return out


def _during(times: Floats, start: float, end: float, fade: float) -> Floats:
    return smoothstep((np.minimum(times - start, end - times) + fade) / fade)


def _claims(context: PoseContext) -> Iterator[tuple[float, float, float, float]]:
    """Spans of seconds, each with how much of the head and of the trunk is not free in it."""
    specs = skill_specs()
    for skill, parts, start, end, *_ in context.gestures:
        spec = specs.get(skill)
        if skill == SIT_DOWN.name:
            yield from ((start + HAND_OVER, start + SITTING[0], 0.7, 1), (end + HAND_OVER, end + SITTING[1], 0.7, 1))
        elif skill in (FALL.name, JUMP.name, *HAND_SKILLS):
            yield start + 0.2, end + (spec.hand_over if spec else HAND_OVER), 1, 1
        elif records.HEAD in parts or (spec and spec.head in ("follows", "looks")):
            yield start + HAND_OVER, end, 1, 1
        elif not {"spine", records.LEGS, *ARM_PARTS}.isdisjoint(parts):
            yield start + 0.2, end, 0, 1
    yield from ((play.start + 0.2, play.end, 1, 1) for play in context.plays)
    yield from ((hold.start, hold.end, 0, 1) for hold in holds_of(context.gestures))


def _freedom(context: PoseContext, chest: Floats) -> tuple[Floats, Floats]:
    """How free the head and the trunk are on each frame, from 0 to 1."""
    times, head, trunk = context.times, np.ones(len(chest)), np.ones(len(chest))
    if context.gestures or context.plays:
        upright = 1 - 2 * (chest[:, 1] ** 2 + chest[:, 2] ** 2)
        head -= running_max(smoothstep((upright - _UPRIGHT[1]) / (_UPRIGHT[0] - _UPRIGHT[1])), 0.4 * context.fps)
        for start, end, of_head, of_trunk in _claims(context):
            rows = slice(*np.searchsorted(times, (start - HAND_OVER, end + 1)))
            weight = smoothstep((times[rows] - start) / HAND_OVER + 1) * smoothstep(1 + (end - times[rows]) / 0.8)
            head[rows] *= 1 - of_head * weight
            trunk[rows] *= 1 - of_trunk * weight
    if idles := idle_claims(context):
        head, trunk = head * (1 - idles.head), trunk * (1 - 0.5 * idles.trunk)
    return np.where(head > 1e-9, head, 0), trunk


@lru_cache(maxsize=64)
def _limits(own: tuple[tuple[str, Limit], ...]) -> tuple[dict[str, Limit], Ranges]:
    limits = limits_with(own)
    return {JOINTS[joint]: limits[JOINTS[joint]] for joint in _SPINE}, Ranges(_SPINE, limits)


def _within_limits(context: PoseContext, turned: Poses, free: Floats) -> Poses:
    """What attention has not touched is left as the gait or the clip has it."""
    own = context.casting.character.joints
    (limits, ranges), rotations = _limits(own), turned.rotations
    if not own:  # which may limit an arm, and that moves a little when the chest turns
        local = compose(ranges.middles * (1, -1, -1, -1), inverse(rotations[:, _BELOW]), rotations[:, _SPINE])
        if ranges.excess(local.swapaxes(0, 1)).max() <= 0:
            return turned
    local = to_local(rotations)
    arms = {name: limit for name, limit in own if JOINTS.index(name) < TRUNK}
    held = within_limits(local, limits | arms, context.fps)
    return Poses(turned.pelvis, to_world(nlerp(local, held, running_max(np.sign(free), 0.2 * context.fps)[:, None])))
