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
_SPEEDS = (0, 0.3, 0.6, 0.9, 1.2, 1.6, TOP_WALK, 2.3, 3, 4, 6, 9)
_ARM_SPREAD, _HIP_X = math.radians(5), 0.09  # of the model's body
_TOE_OUT, _TUCK = np.radians([(6, 4), (9, 17)])  # of the feet and the upper arms, walking and running
_PRONATION = 0.2  # radians
_SLOWEST_STEP, _MARKING_STEP, _QUICKEST_STEP = 0.72, 0.5, 0.24  # seconds
_LONGEST_STEP = 0.9  # of the hip's height
LONGEST_CONTACT = 1.02  # of the hip's height: how far a runner goes on one foot
_SPARE = 0.009  # of the height: room for some to step narrower than the mean, even in wide shoes
_WIDER = 0.014  # metres by which shoes set each foot further out than markers show


def model_cycles(body: Body) -> list[Cycle]:
    """Return a body's walks and runs, in order of speed."""
    size = math.sqrt(body.height / HEIGHT)
    return [_cycle(body, speed * size, speed > TOP_WALK) for speed in _SPEEDS]


def model_stance(body: Body) -> IdleCycle:
    """Return standing at ease and still: the walk's carriage, with the feet a little apart."""
    walk = _cycle(body, 0, runs=False)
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


def narrowest(body: Body, runs: Floats | float) -> Floats:
    """Return how near the middle a footprint may lie, in metres. A foot swings out round the other, or above it."""
    inner = max(-(sole.outline[..., 0] * side).min() for sole, side in zip(body.soles, SIDES))
    return np.asarray((inner - 0.002 * body.height) * (1 - 0.6 * runs))


@cache
def usual_posture(runs: bool) -> Floats:
    """Return what the mean stride lacks, as skeletons disagree on it. It is from studies of gait."""
    posture = np.zeros(SIZE)
    trunk, _, timing = parts_of(posture)
    trunk[0, SHOULDER, Z], trunk[0, WRIST, Z] = -SIDES * _TUCK[int(runs)], -SIDES * _PRONATION
    timing[:, TOE_OUT], timing[:, WIDTH] = _TOE_OUT[int(runs)], _WIDER
    return posture


def _rotations(body: Body, angles: Floats, runs: bool = False) -> Floats:
    angles, wider = angles[:, :TRUNK].copy(), body.arm_spread - _ARM_SPREAD
    angles[:, SHOULDER, Y] -= SIDES * wider
    if runs:  # bent arms pass the belly, which is wider than the hips
        angles[:, SHOULDER, 1:] += np.outer(SIDES, (-1.5, 3.5)) * np.clip(wider, 0, 0.07)
    return trunk_rotations(angles)


def _cycle(body: Body, speed: float, runs: bool) -> Cycle:
    like = model_speed(body, speed)
    trunk, feet, timing = parts_of(mean_stride(like, runs) + usual_posture(runs))
    tables, (log_seconds, duty, lead, width, toe_out) = np.tensordot(waves_at(PHASES), trunk, 1), timing[0]
    seconds = math.exp(log_seconds) / model_speed(body, 1)
    duty -= 0 if runs else 0.05 * body.stubbiness * min(like, 1)
    x = max(
        width / _HIP_X * np.abs(body.joints[ANKLE, X]).mean(),
        float(narrowest(body, runs)) + _SPARE * body.height * (not runs),
    )
    columns = np.broadcast_arrays(seconds, duty, lead, SIDES * x, body.joints[ANKLE, Y], SIDES * toe_out)
    pelvis = tables[:, OFFSET] * body.leg_length / LEG_LENGTH
    return Cycle(speed, np.stack(columns, axis=1), feet * foot_scales(body), pelvis, _rotations(body, tables, runs))


def mean_stride(speed: float, runs: bool) -> Floats:
    """Return the mean person's stride at any m/s of the model's body, less its `usual_posture`."""
    space = gait_spaces()[runs]
    stride, recorded = space.at(speed), float(np.clip(speed, space.speeds[0], space.speeds[2]))
    _, feet, timing = parts_of(stride)
    power, seconds = parts_of(space.by_speed).timing[0, LOG_SECONDS], math.exp(timing[0, LOG_SECONDS])
    if runs:
        seconds = max(seconds * (speed / recorded) ** power, _QUICKEST_STEP)
        timing[:, [DUTY, LEAD]] *= min(LONGEST_CONTACT * HIP_HEIGHT / (2 * seconds * speed) / timing[0, DUTY], 1)
        pitches = feet[..., : cycles.TOE_PITCH + 1]
        pitches -= np.minimum(pitches, 0) * np.clip((speed - 3.5) / 2.5, 0, 1)  # a sprinter lands flat
    else:
        _slow_down(stride, min(speed / recorded, 1) ** 0.7)
        longest = min(_SLOWEST_STEP, _LONGEST_STEP * HIP_HEIGHT / speed) if speed else _MARKING_STEP
        seconds = min(seconds * (max(speed, 1e-3) / recorded) ** power, longest)
    timing[:, LOG_SECONDS] = math.log(seconds)
    return stride


def _slow_down(stride: Floats, step: float) -> None:
    """Fade, in place, from the shortest step that was recorded, at 1, to marking time at 0."""
    (trunk, feet, timing), swing = parts_of(stride), np.clip(PHASES - 1, 0, 1)[:, None]
    sway = trunk[1:3, OFFSET, X] * (2.6 - 1.6 * step)  # slow steps must carry the weight across
    trunk[1:] *= 0.1 + 0.9 * step
    trunk[:, OFFSET, Z] *= step
    trunk[0, OFFSET, Z] -= 0.003 * (1 - step)
    trunk[1:3, OFFSET, X] = sway
    feet[:] *= np.where(np.isin(np.arange(cycles.FOOT_COLUMNS), [cycles.PROGRESS, cycles.LIFT]), 1, 0.2 + 0.8 * step**2)
    feet[..., cycles.PROGRESS] += (1 - step) * (smoothstep(swing) - feet[..., cycles.PROGRESS])
    feet[..., cycles.LIFT] += (1 - step) * (0.036 * np.sin(np.pi * swing) ** 1.2 - feet[..., cycles.LIFT])
    timing[:, [DUTY, LEAD, WIDTH]] += (1 - step) * ((0.69, 0.6, _HIP_X - _WIDER) - timing[:, [DUTY, LEAD, WIDTH]])
