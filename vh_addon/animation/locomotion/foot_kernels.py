"""A foot at each single moment, as kernels. `feet.py` runs them in turn, and smooths what they give."""

import math
from typing import NamedTuple, Self

import numpy as np

from ...base.arrays import Floats, Ints
from ...character.sole import Sole, rolled
from ...jit.kernel import inline, inner, kernel
from ...maths.rotation_kernels import (
    Quaternion,
    Vector,
    distance,
    nlerped,
    normalised,
    product,
    put_rotation,
    put_vector,
    rotated,
    rotation_at,
)
from . import cycles, foot_placement

MOST_HEEL_RISE = math.radians(32)
TRIED = 0.3  # radians of pitch, over which its effect on the ankle is measured
_HIGHEST_HEEL = math.radians(65)
_TOES_FIRST = math.radians(17)  # how a foot lands on the stair below
_SPRING_SECONDS = 0.035  # for a running foot to rise clear of the ground

# Columns of a foot's steps, after those of their footprints. The last row is a step on the spot that never comes.
LIFTS, LANDS = 6, 7
STAIRS = 8  # from -1 to 1: whether it goes down a stair or a kerb, or up
RUNS_INTO, RUNS_ON = 9, 10  # 1 if the body is running as the other foot lands before it, and as it lands
BOW_X, BOW_Y = 11, 12


class FootSamples(NamedTuple):
    """One foot's state at each sample."""

    last: Ints  # the step that the foot last landed from
    swing: Floats  # the fraction of its swing; 0 on the ground
    phase: Floats
    spring: Floats  # a running foot's least height: 1 as its swing starts and ends, and 2 in between
    base: Floats  # (samples, 1, 3): the footprint, or the way from one to the next
    plane: Floats  # (samples, 1, 4): the tilt and yaw of that
    yaw: Floats
    pitch: Floats
    rise: Floats  # of the heel, beyond that pitch, for the leg to reach

    @classmethod
    def blank(cls, count: int) -> Self:
        swing, phase, spring, yaw, pitch, rise = np.empty((6, count))
        base, plane = np.empty((count, 1, 3)), np.empty((count, 1, 4))
        return cls(np.empty(count, np.int64), swing, phase, spring, base, plane, yaw, pitch, rise)


class FootPoses(NamedTuple):
    ankle: Floats  # (1, samples, 3)
    rotations: Floats  # (2, samples, 4): the foot's, and the toes'
    underside: Floats  # (samples, 8, 3): the sole's outline


@inner
def _ease(fraction: float) -> float:
    fraction = min(max(fraction, 0.0), 1.0)
    return fraction * fraction * (3 - 2 * fraction)


@kernel
def time_steps(steps: Floats, times: Floats, samples: FootSamples) -> None:
    """Fill in `last`, `swing`, `phase` and `spring`.

    In a long stand the foot settles, waits flat, then peels off. A running one rises before it travels, and stops
    before it comes down. Both happen within its stance, where they cost the swing no time and the leg no reach.
    """
    last, final = 0, len(steps) - 2
    for at in range(len(times)):
        time = times[at]
        while last < final and steps[last + 1, LANDS] <= time:
            last += 1
        following, landed, lifts = min(last + 1, final), steps[last, LANDS], steps[last + 1, LIFTS]
        lands, usual, flat = steps[following, LANDS], min(lifts - landed, 1.0), 0.35
        swing = max(time - lifts, 0.0) / abs(lands - lifts)
        stance = min((time - landed) / usual, flat) + max(1 - flat - max(lifts - time, 0.0) / usual, 0.0)
        samples.last[at], samples.swing[at], samples.phase[at] = last, swing, stance + min(swing, 1 - 1e-9)

        lifts, leaving = steps[following, LIFTS], steps[last + 1, RUNS_INTO]
        seconds = 2 * min(_SPRING_SECONDS, 0.25 * abs(lifts - landed))
        aloft = leaving + _ease(swing) * (steps[following, RUNS_ON] - leaving)
        settling = steps[last, RUNS_ON] * _ease(0.5 + (landed - time) / seconds)
        samples.spring[at] = 2 * (settling + aloft * _ease(0.5 + min(time - lifts, lands - time) / seconds))


@inline
def _between(steps: Floats, last: int, column: int, weight: float) -> float:
    return steps[last, column] + weight * (steps[last + 1, column] - steps[last, column])


@inner
def _tilt(rise_x: float, rise_y: float) -> Quaternion:
    return normalised((1 + math.sqrt(1 + rise_x * rise_x + rise_y * rise_y), rise_y, -rise_x, 0.0))


@inner
def _ankle(sole: Sole, curves: Floats, samples: FootSamples, at: int, pitch: float) -> tuple[Vector, float]:
    """Where it is with the foot at this pitch, and the pitch of the toes."""
    wanted = curves[at, cycles.TOE_PITCH] + min(pitch - curves[at, cycles.PITCH], 0.0)
    toes = min(max(wanted, 0.0), pitch) if sole.bends else pitch
    back, up = rolled(sole, pitch, toes)
    x, y, z = rotated(rotation_at(samples.plane, at, 0), (curves[at, cycles.ASIDE], back, up))
    base = samples.base
    return (base[at, 0, 0] + x, base[at, 0, 1] + y, base[at, 0, 2] + z + curves[at, cycles.LIFT]), toes


@kernel
def lay_path(
    steps: Floats,
    times: Floats,
    curves: Floats,
    on_stairs: Floats,
    sole: Sole,
    hips: Floats,
    leg: float,
    samples: FootSamples,
) -> None:
    """Fill in the rest of the samples, for a leg of that length."""
    for at in range(len(times)):
        last, swing, progress = samples.last[at], samples.swing[at], curves[at, cycles.PROGRESS]
        climb, descent, eased = max(steps[last + 1, STAIRS], 0.0), max(-steps[last + 1, STAIRS], 0.0), _ease(swing)
        level = progress * (1 - climb - descent)
        onward = level + climb * _ease((swing - 0.08) / 0.92) + descent * _ease(swing / 0.92)
        upward = level + climb * _ease(swing / 0.7) + descent * _ease((swing - 0.25) / 0.75)
        for axis in range(3):
            samples.base[at, 0, axis] = _between(steps, last, axis, upward if axis == foot_placement.Z else onward)
        for axis in range(2):
            samples.base[at, 0, axis] += 4 * onward * (1 - onward) * steps[last + 1, BOW_X + axis]
        yaw = samples.yaw[at] = _between(steps, last, foot_placement.YAW, eased)
        cos, sin = math.cos(yaw / 2), math.sin(yaw / 2)
        before = _tilt(steps[last, foot_placement.RISE_X], steps[last, foot_placement.RISE_Y])
        after = _tilt(steps[last + 1, foot_placement.RISE_X], steps[last + 1, foot_placement.RISE_Y])
        put_rotation(samples.plane, at, 0, product(nlerped(before, after, eased), (cos, 0.0, 0.0, sin)))

        pitch = curves[at, cycles.PITCH]
        pitch *= 1 - (min(2 * on_stairs[at], 1.0) if pitch < 0 else 0.3 * on_stairs[at])
        settling = max(-steps[last, STAIRS], 0.0) * (1 - _ease((times[at] - steps[last, LANDS]) / 0.2))
        pitch += (descent * _ease(swing / 0.7) + settling) * max(_TOES_FIRST - pitch, 0.0)
        samples.pitch[at], samples.rise[at] = pitch, 0.0

        # A trailing leg that falls short rises on its toes before it pulls the pelvis down.
        hip, ankle = (hips[at, 0], hips[at, 1], hips[at, 2]), _ankle(sole, curves, samples, at, pitch)[0]
        far = distance(hip, ankle)
        if pitch >= 0 and far > leg:
            gain = max(far - distance(hip, _ankle(sole, curves, samples, at, pitch + TRIED)[0]), 0.01) / TRIED
            behind = (hip[0] - ankle[0]) * 2 * sin * cos - (hip[1] - ankle[1]) * (cos * cos - sin * sin)
            rise = min((far - leg) / gain, max(_HIGHEST_HEEL - pitch, 0.0), MOST_HEEL_RISE)
            samples.rise[at] = rise * _ease(behind / (0.15 * leg)) * (1 - _ease(swing / 0.4))


@kernel
def pose_foot(sole: Sole, curves: Floats, samples: FootSamples, pitches: Floats, out: FootPoses) -> None:
    for at in range(len(pitches)):
        ankle, toes = _ankle(sole, curves, samples, at, pitches[at])
        free, roll, yaw = rotation_at(samples.plane, at, 0), curves[at, cycles.ROLL] / 2, curves[at, cycles.YAW] / 2
        if roll or yaw:
            a, b, c, d = math.cos(yaw), math.sin(yaw), math.cos(roll), math.sin(roll)
            free = product(free, (a * c, -b * d, a * d, b * c))
        foot = product(free, (math.cos(pitches[at] / 2), math.sin(pitches[at] / 2), 0.0, 0.0))
        toe = product(free, (math.cos(toes / 2), math.sin(toes / 2), 0.0, 0.0))
        put_rotation(out.rotations, 0, at, foot)
        put_rotation(out.rotations, 1, at, toe)
        put_vector(out.ankle, 0, at, ankle)
        ball = rotated(foot, (0.0, sole.ball[0], sole.ball[1] - sole.ankle))
        for point in range(8):
            across, along = sole.outline[point // 2, point % 2, 0], sole.outline[point // 2, point % 2, 1]
            if along < sole.ball[0]:
                x, y, z = rotated(toe, (across, along - sole.ball[0], -sole.ball[1]))
                x, y, z = x + ball[0], y + ball[1], z + ball[2]
            else:
                x, y, z = rotated(foot, (across, along, -sole.ankle))
            put_vector(out.underside, at, point, (ankle[0] + x, ankle[1] + y, ankle[2] + z))
