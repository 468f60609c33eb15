"""The mean person's stance, walks and runs, as cycles for one body.

People of any size move alike at the same Froude number. Past the speeds that were recorded, published figures bound
the steps, and a slow walk fades into marking time.
"""

import math
from functools import cache

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, SHOULDER, SIDES, TRUNK, WRIST, Body
from ...maths.filters import smoothstep
from ...maths.rotations import X, Y, Z
from ..locomotion import cycles
from ..locomotion.cycles import PHASES, Cycle, IdleCycle
from .gait_space import gait_spaces
from .gait_vector import (
    DUTY,
    HEIGHT,
    HIP_HEIGHT,
    LEAD,
    LEG_LENGTH,
    LOG_SECONDS,
    OFFSET,
    SIZE,
    TOE_OUT,
    WIDTH,
    parts_of,
    waves_at,
)
from .trunk_angles import trunk_rotations

# For a person of 1.75 m, in m/s.
TOP_WALK = 2.1
_WALKS = (0, 0.3, 0.6, 0.9, 1.2, 1.6, TOP_WALK)
_RUNS = (2.3, 3, 4, 6, 9)
_ARM_SPREAD, _HIP_X = math.radians(5), 0.09  # of the model's body
_TOE_OUT, _TUCK = np.radians([(6, 4), (9, 17)])  # of the feet and the upper arms, walking and running
_PRONATION = 0.2  # radians
_LONGEST_STEP, _SLOWEST_STEP, _QUICKEST_STEP = 0.86, 0.66, 0.24  # of the hip's height; seconds
_WIDER = 0.014  # metres by which shoes set each foot further out than markers show


def model_cycles(body: Body) -> list[Cycle]:
    """Return a body's walks and runs, in order of speed."""
    size = math.sqrt(body.height / HEIGHT)
    return [_walk(body, speed * size) for speed in _WALKS] + [_run(body, speed * size) for speed in _RUNS]


def model_stance(body: Body) -> IdleCycle:
    """Return standing at ease and still: the walk's carriage, with the feet a little apart."""
    walk = _walk(body, 0)
    angles = parts_of(gait_spaces()[0].at(0) + usual_posture(False)).trunk[[0, 0]]
    xs = SIDES * max(1.15 * np.abs(body.joints[ANKLE, X]).mean(), abs(walk.timing[0, cycles.FOOTPRINT_X]))
    footprints = np.column_stack([xs, body.joints[ANKLE, Y] + 0.01 * body.height, SIDES * math.radians(9)])
    return IdleCycle(1.0, footprints, np.tile((0, 0, -0.003 * body.leg_length), (2, 1)), _rotations(body, angles))


def model_speed(body: Body, speed: float) -> float:
    """Return the speed of the model's body that is like this one's."""
    return speed * math.sqrt(HIP_HEIGHT / body.hip_height)


def foot_scales(body: Body) -> Floats:
    """Return what each column of the model's foot tables is multiplied by, for a body."""
    scales = np.ones(cycles.FOOT_COLUMNS)
    scales[[cycles.PITCH, cycles.TOE_PITCH]] = 1 / np.clip(3.2 * body.foot_length / body.leg_length, 1, 3)
    scales[[cycles.LIFT, cycles.ASIDE]] = body.leg_length / LEG_LENGTH
    return scales


def narrowest(body: Body) -> float:
    """Return the metres from the middle within which no footprint lies, for the feet to have room."""
    inner = max(-(sole.outline[..., 0] * side).min() for sole, side in zip(body.soles, SIDES))
    return float(inner) + 0.003 * body.height


@cache
def _waves() -> Floats:
    return waves_at(PHASES)


@cache
def usual_posture(runs: bool) -> Floats:
    """Return what the mean stride lacks, as skeletons disagree on it. It is from studies of gait."""
    posture = np.zeros(SIZE)
    trunk, _, timing = parts_of(posture)
    trunk[0, SHOULDER, Z], trunk[0, WRIST, Z] = -SIDES * _TUCK[int(runs)], -SIDES * _PRONATION
    timing[:, TOE_OUT], timing[:, WIDTH] = _TOE_OUT[int(runs)], _WIDER
    return posture


def _rotations(body: Body, angles: Floats) -> Floats:
    angles = angles[:, :TRUNK].copy()
    angles[:, SHOULDER, Y] -= SIDES * (body.arm_spread - _ARM_SPREAD)
    return trunk_rotations(angles)


def _cycle(body: Body, speed: float, vector: Floats, seconds: float, runs: bool) -> Cycle:
    trunk, feet, timing = parts_of(vector + usual_posture(runs))
    tables, (_, duty, lead, width, toe_out) = np.tensordot(_waves(), trunk, 1), timing[0]
    x = max(width / _HIP_X * np.abs(body.joints[ANKLE, X]).mean(), narrowest(body) + 0.004 * body.height)
    columns = seconds, duty, lead, SIDES * x, body.joints[ANKLE, Y], SIDES * toe_out
    pelvis = tables[:, OFFSET] * body.leg_length / LEG_LENGTH
    rotations = _rotations(body, tables)
    return Cycle(speed, np.stack(np.broadcast_arrays(*columns), axis=1), feet * foot_scales(body), pelvis, rotations)


def _seconds(body: Body, speed: float, runs: bool) -> float:
    """A step's, which goes on as a power of the speed past those that were recorded."""
    space = gait_spaces()[runs]
    mean, by_speed = (parts_of(vector).timing[0, LOG_SECONDS] for vector in (space.mean, space.by_speed))
    return float(np.exp(mean) * (model_speed(body, speed) / space.speeds[1]) ** by_speed / model_speed(body, 1))


def _walk(body: Body, speed: float) -> Cycle:
    space, like, quickness = gait_spaces()[0], model_speed(body, speed), model_speed(body, 1)
    seconds = 0.5 / quickness
    if speed:
        seconds = min(_seconds(body, speed, False), _SLOWEST_STEP / quickness, _LONGEST_STEP * body.hip_height / speed)
    vector = space.at(like)
    trunk, feet, timing = parts_of(vector)
    step = min(like / space.speeds[0], 1) ** 0.7  # as a part of the shortest that was recorded
    sway = trunk[1:3, OFFSET, X] * (2.6 - 1.6 * step)  # slow steps must carry the weight across
    trunk[1:] *= 0.1 + 0.9 * step
    trunk[:, OFFSET, Z] *= step
    trunk[0, OFFSET, Z] -= 0.003 * (1 - step)
    trunk[1:3, OFFSET, X] = sway
    feet[:] *= np.where(np.isin(np.arange(cycles.FOOT_COLUMNS), [cycles.PROGRESS, cycles.LIFT]), 1, 0.2 + 0.8 * step**2)
    feet[..., cycles.PROGRESS] += (1 - step) * (smoothstep(PHASES - 1)[:, None] - feet[..., cycles.PROGRESS])
    feet[..., cycles.LIFT] += (1 - step) * (_marking_time()[:, None] - feet[..., cycles.LIFT])
    timing[:, [DUTY, LEAD, WIDTH]] += (1 - step) * ((0.69, 0.6, _HIP_X - _WIDER) - timing[:, [DUTY, LEAD, WIDTH]])
    timing[:, DUTY] -= 0.05 * body.stubbiness * min(like, 1)
    return _cycle(body, speed, vector, seconds, runs=False)


def _marking_time() -> Floats:
    return 0.036 * np.sin(np.pi * np.clip(PHASES - 1, 0, 1)) ** 1.2


def _run(body: Body, speed: float) -> Cycle:
    like = model_speed(body, speed)
    seconds = max(_seconds(body, speed, True), _QUICKEST_STEP / model_speed(body, 1))
    vector = gait_spaces()[1].at(like)
    _, feet, timing = parts_of(vector)
    pitches = feet[..., : cycles.TOE_PITCH + 1]
    pitches -= np.minimum(pitches, 0) * np.clip((like - 1) / 5, 0, 1)  # a sprinter lands flat
    # A foot can stay down for only so much ground.
    longest = body.hip_height * (0.76 + 0.2 * np.clip((like - 2.1) / 2.7, 0, 1))
    timing[:, [DUTY, LEAD]] *= min(longest / (2 * seconds * speed) / timing[0, DUTY], 1)
    return _cycle(body, speed, vector, seconds, runs=True)
