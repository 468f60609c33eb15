"""Every step that a body takes along its whole path: which foot, when, and where it lands."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inner, kernel
from ...shot.clock import STEP
from ...world.geometry.ground import Ground
from .cycles import DUTY, FOOTPRINT_X, FOOTPRINT_Y, FOOTPRINT_YAW, LEAD, SECONDS
from .foot_placement import YAW, X, Y, Z, set_down

# Columns of a root trajectory, `root`, whose rows are a STEP apart. The first four are those of a footprint.
SPEED, STEEPNESS = 4, 5

_WORTH_A_STEP = 0.085  # of the hip's height
_WORTH_A_TURN = 0.3  # radians
_TURN_PER_STEP = 0.75
_SPLAY, _PIGEON = 1.15, 0.2  # how far a foot may turn out from the other, and in
_MOST_LAG = 0.5  # radians by which a foot may land behind the body's turn, at 1 m/s
_RISE_PER_STEP = 0.19
_BRACING = 0.05  # s²/m: about half of what a pendulum would need
_QUICKEST_STEP = 0.33  # seconds, unless the gait itself is quicker
_SHORT_HIP = 0.8  # metres; legs shorter than this step quicker still to climb
_WAIT = 0.05
_LUNGE, _PAST_USUAL = 0.6, 1.1  # how far a foot may trail: of the hip's height, or of what it does in a steady gait
_SOONER = 0.01  # seconds
_FOOT_ROOM = 0.02  # metres between two feet that pass
_WIDEST_BOW = 0.25  # of the hip's height


class Stepper(NamedTuple):
    hip_height: float
    outlines: Floats  # of both soles
    speeds: Floats
    level_timing: Floats  # (speeds, 2, 6), as in a Cycle
    steep_timing: Floats
    timing: Floats  # scratch: the mix of those two for the step in hand
    first_foot: int
    wander: Floats  # (steps, 2), round and round: the part by which each is longer, and its metres to the left


class Footsteps(NamedTuple):
    """In order of landing. The first two are where the feet start. Times count from the trajectory's first row."""

    feet: Ints
    starts: Floats  # when the step's part of the rhythm begins
    lifts: Floats
    lands: Floats
    footprints: Floats  # (steps, 6)
    bows: Floats  # (steps, 2): how far the middle of the swing is from the straight line to the footprint


@inner
def _along(root: Floats, column: int, time: float) -> float:
    at = min(max(time / STEP, 0), len(root) - 1.001)
    return root[int(at), column] + (at % 1) * (root[int(at) + 1, column] - root[int(at), column])


@inner
def _timing(stepper: Stepper, speed: float, foot: int, column: int) -> float:
    cycle = 0
    while cycle < len(stepper.speeds) - 2 and stepper.speeds[cycle + 1] < speed:
        cycle += 1
    weight = min((speed - stepper.speeds[cycle]) / (stepper.speeds[cycle + 1] - stepper.speeds[cycle]), 1)
    return stepper.timing[cycle, foot, column] * (1 - weight) + stepper.timing[cycle + 1, foot, column] * weight


@inner
def _cycle_seconds(stepper: Stepper, speed: float) -> float:
    return _timing(stepper, speed, 0, SECONDS) + _timing(stepper, speed, 1, SECONDS)


@inner
def _suit_terrain(stepper: Stepper, steepness: float) -> None:
    for index in np.ndindex(stepper.timing.shape):
        level = stepper.level_timing[index]
        stepper.timing[index] = level + steepness * (stepper.steep_timing[index] - level)


@inner
def _under_body(root: Floats, stepper: Stepper, foot: int, time: float, out: Floats) -> None:
    """Where a foot belongs at a time, before the ground and the other foot have their say."""
    speed, yaw = _along(root, SPEED, time), _along(root, YAW, time)
    left, back = _timing(stepper, speed, foot, FOOTPRINT_X), _timing(stepper, speed, foot, FOOTPRINT_Y)
    out[X] = _along(root, X, time) + left * math.cos(yaw) - back * math.sin(yaw)
    out[Y] = _along(root, Y, time) + left * math.sin(yaw) + back * math.cos(yaw)
    out[Z], out[YAW] = _along(root, Z, time), yaw + _timing(stepper, speed, foot, FOOTPRINT_YAW)


@inner
def _urge(stepper: Stepper, now: Floats, wanted: Floats) -> float:
    """Above 1, a foot should move from `now` to `wanted`."""
    far = math.hypot(wanted[X] - now[X], wanted[Y] - now[Y]) / (_WORTH_A_STEP * stepper.hip_height)
    return max(far, abs(wanted[YAW] - now[YAW]) / _WORTH_A_TURN)


@inner
def _step_seconds(root: Floats, stepper: Stepper, foot: int, time: float) -> tuple[float, float]:
    """How long a step that starts now takes, and its speed. Turning, climbing and side-stepping shorten it."""
    speed = 0.0
    for ahead in range(4):
        speed = max(speed, _along(root, SPEED, time + 0.1 + 0.15 * ahead))
    usual = _timing(stepper, speed, foot, SECONDS)
    start, end = time - 0.25 * usual, time + 1.75 * usual
    yaw, midway = _along(root, YAW, time + 0.5 * usual), _along(root, YAW, (start + end) / 2)
    aside = (_along(root, X, end) - _along(root, X, start)) * math.cos(yaw)
    aside += (_along(root, Y, end) - _along(root, Y, start)) * math.sin(yaw)
    climbing = abs(_along(root, Z, end) - _along(root, Z, start)) / min(_RISE_PER_STEP, 0.4 * stepper.hip_height)
    turn = abs(_along(root, YAW, end) - midway) + abs(midway - _along(root, YAW, start))
    haste = max(
        turn / _TURN_PER_STEP,
        2 + 0.5 * turn + 0.5 * abs(_along(root, SPEED, end) - _along(root, SPEED, start)),
        abs(aside) / (0.17 * stepper.hip_height),
    )
    scrambling = _QUICKEST_STEP * math.sqrt(min(stepper.hip_height / _SHORT_HIP, 1))
    seconds = min(max(2 * usual / haste, _QUICKEST_STEP), max(2 * usual / max(climbing, 2), scrambling))
    return min(seconds, usual), speed


@inner
def _is_left_behind(root: Floats, stepper: Stepper, foot: int, spot: Floats, time: float) -> bool:
    """Whether a foot that is still down would pull the body into a lunge."""
    speed = _along(root, SPEED, time)
    fraction = _timing(stepper, speed, foot, DUTY) - _timing(stepper, speed, foot, LEAD) / 2
    back = speed * _cycle_seconds(stepper, speed) * fraction + _timing(stepper, speed, foot, FOOTPRINT_Y)
    usual = math.hypot(back, _timing(stepper, speed, foot, FOOTPRINT_X))
    furthest = max(_LUNGE * stepper.hip_height, _PAST_USUAL * usual)
    return math.hypot(spot[X] - _along(root, X, time), spot[Y] - _along(root, Y, time)) > furthest


@inner
def _catch_up(
    root: Floats, stepper: Stepper, foot: int, speed: float, other: Floats, time: float, seconds: float
) -> float:
    """Shorten a step while the body would get too far to the side of the foot that bears it, or too far ahead."""
    for _ in range(10):  # by little for a trailing foot, or one short step would call for the next
        lifts = time + 1.2 * seconds
        yaw, x, y = _along(root, YAW, lifts), _along(root, X, lifts), _along(root, Y, lifts)
        aside = (other[X] - x) * math.cos(yaw) + (other[Y] - y) * math.sin(yaw)
        swerves = abs(aside) > 0.2 * stepper.hip_height + abs(stepper.timing[0, 0, FOOTPRINT_X])
        pair = _cycle_seconds(stepper, speed) * seconds / _timing(stepper, speed, foot, SECONDS)
        down = _timing(stepper, speed, 1 - foot, DUTY) * pair
        # A running foot need not wait for this one to land, and simply lifts sooner.
        trails = down > seconds and _is_left_behind(root, stepper, 1 - foot, other, time + down)
        if seconds <= _QUICKEST_STEP or not (swerves or trails):
            break
        seconds *= 0.85 if swerves else 0.96
    return seconds


@inner
def _keep_clear(stepper: Stepper, foot: int, speed: float, other: Floats, out: Floats) -> None:
    """Keep a footprint from crossing, treading on or twisting too far from the other foot."""
    side = 1 - 2 * foot
    untwisted = other[YAW] + side * min(max(side * (out[YAW] - other[YAW]), -_PIGEON), _SPLAY)
    # Feet that fell ever further behind a long, tight turn would be kept apart along the wrong line, out of reach.
    lag = _MOST_LAG / min(speed + 1e-3, 1)
    out[YAW] += min(max(untwisted - out[YAW], -lag), lag)
    yaw = (out[YAW] + other[YAW]) / 2
    cos, sin = side * math.cos(yaw), side * math.sin(yaw)
    width = stepper.outlines[foot, 0, 1, 0] - stepper.outlines[foot, 0, 0, 0]
    apart = abs((out[Y] - other[Y]) * cos - (out[X] - other[X]) * sin) / stepper.hip_height
    least = (width + _FOOT_ROOM) * min(max(2.5 - 4 * apart, 0), 1) + 0.07 * max(side * (out[YAW] - other[YAW]) - 0.4, 0)
    lacking = least - (out[X] - other[X]) * cos - (out[Y] - other[Y]) * sin
    if lacking > 0 and apart < 1:
        out[X], out[Y] = out[X] + lacking * cos, out[Y] + lacking * sin


@inner
def _bow(stepper: Stepper, foot: int, speed: float, start: Floats, other: Floats, end: Floats) -> tuple[float, float]:
    """In a turn the straight way between footprints leads through the other leg, so the foot swings round it."""
    splay = _timing(stepper, speed, 0, FOOTPRINT_YAW) + _timing(stepper, speed, 1, FOOTPRINT_YAW)
    yaw = (start[YAW] + 2 * other[YAW] + end[YAW]) / 4 - splay / 2
    cos, sin = (1 - 2 * foot) * math.cos(yaw), (1 - 2 * foot) * math.sin(yaw)
    from_x, from_y, x, y = start[X] - other[X], start[Y] - other[Y], end[X] - start[X], end[Y] - start[Y]
    onward = y * cos - x * sin
    if abs(onward) < _WORTH_A_STEP * stepper.hip_height:
        return 0.0, 0.0
    passing = min(max((from_x * sin - from_y * cos) / onward, 0), 1)
    width = stepper.outlines[foot, 0, 1, 0] - stepper.outlines[foot, 0, 0, 0]
    usual = _timing(stepper, speed, 0, FOOTPRINT_X) - _timing(stepper, speed, 1, FOOTPRINT_X)
    lacking = min(usual, width + _FOOT_ROOM) - (from_x + passing * x) * cos - (from_y + passing * y) * sin
    arch = 4 * passing * (1 - passing)
    size = min(max(lacking, 0) * arch / max(arch, 0.6) ** 2, _WIDEST_BOW * stepper.hip_height)
    return size * cos, size * sin


@kernel
def plan_footsteps(ground: Ground, root: Floats, stepper: Stepper) -> Footsteps:
    most = len(root) + 4
    starts, lifts, lands = np.zeros(most), np.zeros(most), np.zeros(most)
    steps = Footsteps(np.zeros(most, np.int64), starts, lifts, lands, np.zeros((most, 6)), np.zeros((most, 2)))
    aims, wanted, points = np.zeros((2, 4)), np.zeros(4), np.empty(8)  # `aims`: the footprints before setting down
    latest, hip = np.arange(2), stepper.hip_height
    for foot in range(2):
        _under_body(root, stepper, foot, 0.0, aims[foot])
        _under_body(root, stepper, foot, 0.0, steps.footprints[foot])
        facing = (math.sin(root[0, YAW]), -math.cos(root[0, YAW]))
        set_down(ground, stepper.outlines[foot], facing, 0.16, 1.0, aims[foot], points, steps.footprints[foot])
        steps.feet[foot], steps.starts[foot], steps.lifts[foot], steps.lands[foot] = foot, -2, -2, -1
    count, time, foot, stepping, flew = 2, 0.0, stepper.first_foot, False, False
    while time < len(root) * STEP and count < most:
        _suit_terrain(stepper, _along(root, STEEPNESS, time + 0.4))
        seconds, speed = _step_seconds(root, stepper, foot, time)
        if not stepping:
            # Set off only as the body does, with the foot on the side that it moves or turns to.
            _under_body(root, stepper, foot, time + 0.72 * seconds, wanted)
            urge, yaw = _urge(stepper, aims[foot], wanted), _along(root, YAW, time)
            leftward = (wanted[X] - aims[foot, X]) * math.cos(yaw) + (wanted[Y] - aims[foot, Y]) * math.sin(yaw)
            leftward = leftward / hip + 0.3 * (_along(root, YAW, time + seconds) - yaw)
            _under_body(root, stepper, 1 - foot, time + 0.72 * seconds, wanted)
            other_urge = _urge(stepper, aims[1 - foot], wanted)
            if max(urge, other_urge) < 1:
                time += _WAIT
                continue
            if other_urge > urge + 0.5 or (other_urge > urge - 0.5 and leftward * (1 - 2 * foot) < -0.04):
                foot = 1 - foot
        freedom = min(speed, 1) * (1 - _along(root, STEEPNESS, time + 0.4))
        longer, aside = freedom * stepper.wander[count % len(stepper.wander)]
        if stepping:
            seconds *= 1 + longer
            seconds = _catch_up(root, stepper, foot, speed, steps.footprints[latest[1 - foot]], time, seconds)
        pair = _cycle_seconds(stepper, speed) * seconds / _timing(stepper, speed, foot, SECONDS)
        land = time + seconds
        over = land + _timing(stepper, speed, foot, LEAD) * pair / 2
        _under_body(root, stepper, foot, over, wanted)
        for axis in range(2):  # one speeds up from a foot set behind, and brakes or turns against one set out
            change = _along(root, axis, land + 0.3) - 2 * _along(root, axis, land) + _along(root, axis, land - 0.3)
            wanted[axis] -= min(_BRACING * speed, _BRACING) * hip * min(max(change / 0.3**2, -1.3), 1.3)
        wanted[X], wanted[Y] = wanted[X] + aside * math.cos(wanted[YAW]), wanted[Y] + aside * math.sin(wanted[YAW])
        out, other = steps.footprints[count], steps.footprints[latest[1 - foot]]
        _keep_clear(stepper, foot, speed, other, wanted)
        if stepping and speed < 0.15 and _urge(stepper, aims[foot], wanted) < 0.7:
            stepping, time = False, time + _WAIT
            continue
        for part in range(4):
            out[part] = aims[foot, part] = wanted[part]
        travel_x = _along(root, X, over + 0.1) - _along(root, X, over - 0.1) + 0.02 * math.sin(out[YAW])
        travel_y = _along(root, Y, over + 0.1) - _along(root, Y, over - 0.1) - 0.02 * math.cos(out[YAW])
        length = math.hypot(travel_x, travel_y) + 1e-9
        comfortable = _RISE_PER_STEP + 0.03 + 0.1 * max(speed - 1, 0)
        travel = (travel_x / length, travel_y / length)
        shift = set_down(ground, stepper.outlines[foot], travel, 0.18, comfortable, other, points, out)
        # A step that is moved to fit a tread is timed to match, so the rhythm settles on the stairs' own.
        if speed > 0.3:
            land += min(max(0.8 * shift / speed, -0.22 * seconds), 0.3 * seconds)
        swing = (1 - _timing(stepper, speed, foot, DUTY)) * pair
        # One who brakes hard out of a run may not leave a foot a running stride behind.
        may_fly, flew = swing > seconds or flew, swing > seconds
        earliest = steps.lands[latest[foot]] + 0.15 * pair
        if not (stepping and may_fly):
            earliest = max(earliest, time + 0.08 * seconds)
        lift = land - swing
        previous = steps.footprints[latest[foot]]
        while lift > earliest and _is_left_behind(root, stepper, foot, previous, lift):
            lift -= _SOONER
        lift = max(lift, earliest)
        steps.feet[count], steps.starts[count], steps.lifts[count], steps.lands[count] = foot, time, lift, land
        steps.bows[count, X], steps.bows[count, Y] = _bow(stepper, foot, speed, previous, other, out)
        latest[foot], count = count, count + 1
        time, foot, stepping = land, 1 - foot, True
    return Footsteps(
        steps.feet[:count], starts[:count], lifts[:count], lands[:count], steps.footprints[:count], steps.bows[:count]
    )
