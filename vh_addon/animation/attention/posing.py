"""The head and shoulders, turned to what an agent attends to as far as nothing else has them."""

from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from ...base.arrays import Floats, for_kernel
from ...behaviour.entries.stances import FALL, JUMP, SIT_DOWN, SITTING
from ...behaviour.skill_specs import HAND_OVER, skill_specs
from ...character.joint_limits import within_limits
from ...character.skeleton import CHEST, HEAD, JOINTS, TRUNK, WAIST, Poses, to_local, to_world
from ...maths.filters import clamp, running_max, sample, smooth, smoothstep
from ...maths.rotations import nlerp
from ...shot.clock import STEP
from ...shot.joints import Limit, limits_with
from ...take import records
from ...take.attention import TICK, TICK_STEPS
from ...take.holds import ARM_PARTS, HAND_SKILLS, holds_of
from ..context import PoseContext
from ..head_turning import with_head_turned
from ..idles.claims import idle_claims
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED, STEEPNESS
from ..locomotion.gait import LEAD_IN
from ..model.parameters import parameters
from .aiming import aim_head, stays_within, yaws_from_way
from .following import (
    AT,
    COLUMNS,
    EASE,
    FACING,
    GAZE_PITCH,
    GAZE_YAW,
    HEAD_PITCH,
    HEAD_YAW,
    KIND,
    NEW,
    TIME,
    WALKING,
    Looker,
    follow,
)  # fmt: skip

_SPEEDS, _EASES = (0.15, 0.7, 1.9, 3.2, 6.0), (1, WALKING, WALKING, 0.2, 0)  # m/s, and how freely one looks about
_HURRYING = (1.5, 1.8)  # m/s
_EYES = 0.93  # of the height
_EYE_PITCH = np.radians(15)  # any further, and the whites show, as the lids do not follow
_UPRIGHT = (0.55, 0.8)  # cosines of the chest's tilt, below which one is lying or bent double

_EYE_ANGLES: WeakKeyDictionary[PoseContext, Floats] = WeakKeyDictionary()


def eye_angles(context: PoseContext) -> Floats:
    """Return the (frames, 2) yaw and pitch that `with_attention` has left to the eyes, in radians."""
    return _EYE_ANGLES.get(context, np.zeros((len(context.times), 2)))


def with_attention(context: PoseContext, poses: Poses, captured: Floats, felled: Floats) -> Poses:
    """Return the poses with the head and shoulders turned to what the agent attends to.

    The take must be from `with_turns`. `captured` is 1 on the frames on which a library's capture plays, and
    `felled` on those on which a clip has left the body lying, however a slope or a great head props it up.
    """
    take, rotations, count = context.take, for_kernel(poses.rotations), len(context.times)
    if not take.shot.groups[take.groups[context.agent]].attention:
        return poses
    if not np.count_nonzero(free := _freedom(context, rotations[:, CHEST]) * (1 - felled)):
        return poses
    looks, own, heads, spine = _looks(context), np.empty((2, count)), np.empty((count, 1, 4)), np.zeros((count, 2))
    yaws_from_way(rotations, context.path[:, YAW].copy(), own)
    aim_head(rotations, looks, own, _without_shakes(context, own[0]), free, for_kernel(captured), heads, spine)
    gaze = looks[:, GAZE_YAW : GAZE_PITCH + 1] - looks[:, HEAD_YAW : HEAD_PITCH + 1]
    gaze[:, 1] = clamp(gaze[:, 1], -_EYE_PITCH, _EYE_PITCH)
    _EYE_ANGLES[context] = free[0, :, None] * gaze
    # A cape or a low back would swing into a slope that the gait has just cleared.
    hemmed = [] if context.asset.extremes is None else sorted(set(context.asset.extremes.hem_joints.tolist()) - {HEAD})
    turned = with_head_turned(context.body, poses, heads[:, 0], spine * (not hemmed))
    turned.rotations[:, hemmed] = rotations[:, hemmed]
    return _within_limits(context, turned, rotations)


def _without_shakes(context: PoseContext, yaws: Floats) -> Floats:
    """One shakes one's head wherever one is looking, so a look must not undo that."""
    for gesture in context.gestures:
        if records.NODDING in gesture.parts:
            held = np.interp(gesture.start, context.times, yaws)
            yaws = yaws + _during(context.times, gesture.start, gesture.end, HAND_OVER) * (held - yaws)
    return yaws


def _looks(context: PoseContext) -> Floats:
    """(frames, COLUMNS), as `follow` gives them."""
    take, agent, path, times = context.take, context.agent, context.path, context.times
    stored, eyes = take.attentions[agent].table, (0, 0, _EYES * context.body.height)
    rows = np.empty((len(stored), AT + 3))
    rows[:, TIME], rows[:, KIND], rows[:, NEW] = stored["tick"] * TICK, stored["look"], stored["is_new"]
    rows[1:, NEW] += stored["look"][1:] != stored["look"][:-1]
    steps = np.minimum(stored["tick"] * TICK_STEPS, len(take.positions) - 1)
    rows[:, AT:] = take.positions[steps, agent] + stored["point"] / 100 + eyes
    frames = np.empty((len(times), EASE + 1))
    frames[:, :FACING], frames[:, FACING] = path[:, :3] + eyes, path[:, YAW] - np.pi / 2
    ease = np.interp(context.trajectory[:, SPEED], _SPEEDS, _EASES) * (1 - 0.6 * context.trajectory[:, STEEPNESS])
    frames[:, EASE] = sample(smooth(ease, 0.4 / STEP), (LEAD_IN + times - times[0]) / STEP)
    for gesture in context.gestures:
        if gesture.skill == SIT_DOWN.name:
            frames[:, 2] -= 0.27 * eyes[2] * _during(times, gesture.start + SITTING[0], gesture.end, SITTING[0])
    model, talk, out = parameters("looks"), parameters("talk"), np.zeros((len(times), COLUMNS))
    key = int(context.variation("looks") * 2**53)
    looker = Looker(key, model["turn_seconds"], float(model["chest_share"][0]), talk["nod_seconds"], talk["nod_depths"])
    follow(rows, times, float(context.fps), frames, looker, out)
    return out


def _during(times: Floats, start: float, end: float, fade: float) -> Floats:
    return smoothstep((np.minimum(times - start, end - times) + fade) / fade)


def _claims(context: PoseContext) -> Iterator[tuple[float, float, float, float]]:
    """Spans of seconds, each with how much of the head and of the trunk is not free in it."""
    specs = skill_specs()
    for skill, parts, start, end, *_ in context.gestures:
        spec = specs.get(skill)
        if skill == SIT_DOWN.name:
            yield start, end, 0, 0.4  # or a hand would leave its knee
            yield from ((start + HAND_OVER, start + SITTING[0], 0.7, 1), (end + HAND_OVER, end + SITTING[1], 0.7, 1))
        elif skill in (FALL.name, JUMP.name, *HAND_SKILLS):
            yield start + 0.2, end + (spec.hand_over if spec else HAND_OVER), 1, 1
        elif records.HEAD in parts or (spec and spec.head in ("follows", "looks")):
            yield start + HAND_OVER, end, 1, 1
        elif not {"spine", records.LEGS, *ARM_PARTS}.isdisjoint(parts):
            yield start + 0.2, end, 0, 1
    yield from ((play.start - 0.1, play.end, 1, 1) for play in context.plays)
    yield from ((hold.start, hold.end, 0, 1) for hold in holds_of(context.gestures))


def _freedom(context: PoseContext, chest: Floats) -> Floats:
    """How free the head and the trunk are, (2, frames) from 0 to 1."""
    times, (head, trunk) = context.times, (free := np.ones((2, len(chest))))
    if context.gestures or context.plays:
        upright = 1 - 2 * (chest[:, 1] ** 2 + chest[:, 2] ** 2)
        head -= smoothstep((upright - _UPRIGHT[1]) / (_UPRIGHT[0] - _UPRIGHT[1]))
        for start, end, of_head, of_trunk in _claims(context):
            rows = slice(*np.searchsorted(times, (start - HAND_OVER, end + 1)))
            weight = smoothstep((times[rows] - start) / HAND_OVER + 1) * smoothstep(1 + (end - times[rows]) / 0.8)
            head[rows] *= 1 - of_head * weight
            trunk[rows] *= 1 - of_trunk * weight
    if context.path[:, SPEED].max() > _HURRYING[0]:  # pumping arms would be jerked by a chest that turned under them
        trunk *= 1 - smooth(np.interp(context.path[:, SPEED], _HURRYING, (0, 1)), 0.4 * context.fps)
    if idles := idle_claims(context):
        free *= 1 - idles.head, 1 - 0.5 * idles.trunk
    return free * (head > 1e-9)


@lru_cache(maxsize=64)
def _limits(own: tuple[tuple[str, Limit], ...]) -> tuple[dict[str, Limit], Floats | None]:
    """The limits that a look may reach, and what `stays_within` takes, if they are the usual ones."""
    spine = {name: limit for name, limit in limits_with(own).items() if WAIST <= JOINTS.index(name) <= HEAD}
    if trunk := {name: limit for name, limit in own if JOINTS.index(name) < TRUNK}:  # an arm moves a little too
        return spine | trunk, None
    least = [(np.abs([each.bend, each.side]).min(), np.abs(each.twist).min()) for each in spine.values()]
    return spine, np.sin(np.radians(least) / 2)


def _within_limits(context: PoseContext, turned: Poses, before: Floats) -> Poses:
    """What attention has not touched is left as the gait or the clip has it."""
    limits, sines = _limits(context.casting.character.joints)
    if sines is not None and stays_within(turned.rotations, sines):
        return turned
    local = to_local(turned.rotations)
    held = within_limits(local, limits, context.fps)
    changed = np.abs(np.einsum("fjq,fjq->fj", local, to_local(before))) < 1 - 1e-9
    return Poses(turned.pelvis, to_world(nlerp(local, held, running_max(changed.astype(float), 0.2 * context.fps))))
