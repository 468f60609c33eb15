"""A stride as one vector of numbers, aligned by phase, so that strides can be averaged and compared.

All are of the average mannequin, whatever body made them or will play them.
"""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import COLLAR, ELBOW, HEAD, SHOULDER, TRUNK, WRIST
from ..locomotion.cycles import ASIDE, FOOT_COLUMNS, KNEE_YAW, ROLL, SAMPLES, YAW

HIP_HEIGHT, LEG_LENGTH, HEIGHT = 0.92, 0.84, 1.75  # of that body, in metres
HARMONICS = 4
WAVES = 1 + 2 * HARMONICS  # the mean, and then a cosine and a sine for each harmonic of the stride
OFFSET = TRUNK  # after the joints' angles: the pelvis's offset from the neutral pose, in metres
LOG_SECONDS, DUTY, LEAD, WIDTH, TOE_OUT = range(5)  # as in a Cycle's timing, but that the last two are outwards
_TRUNK_END = WAVES * (TRUNK + 1) * 3
_FEET_END = _TRUNK_END + SAMPLES * 2 * FOOT_COLUMNS
SIZE = _FEET_END + 2 * 5

_ARMS = np.array([COLLAR, SHOULDER, ELBOW, WRIST]).T
_OTHER_SIDE = [*range(HEAD + 1), *_ARMS[1], *_ARMS[0], OFFSET]
_REFLECTED = np.array([*[(1, -1, -1)] * TRUNK, (-1, 1, 1)])
_A_STEP_LATER = (-1.0) ** ((np.arange(WAVES) + 1) // 2)
_REFLECTED_FOOT = np.where(np.isin(np.arange(FOOT_COLUMNS), [ASIDE, YAW, ROLL, KNEE_YAW]), -1, 1)


class GaitParts(NamedTuple):
    """Views of one vector, or of (…, SIZE) many."""

    trunk: Floats  # (…, WAVES, TRUNK + 1, 3): see `trunk_angles.py`
    feet: Floats  # (…, SAMPLES, 2, FOOT_COLUMNS), as in a Cycle
    timing: Floats  # (…, 2, 5)


def parts_of(vectors: Floats) -> GaitParts:
    """Return views through which (…, SIZE) vectors can be read and changed."""
    many = vectors.shape[:-1]
    return GaitParts(
        vectors[..., :_TRUNK_END].reshape(*many, WAVES, TRUNK + 1, 3),
        vectors[..., _TRUNK_END:_FEET_END].reshape(*many, SAMPLES, 2, FOOT_COLUMNS),
        vectors[..., _FEET_END:].reshape(*many, 2, 5),
    )


def waves_at(phases: Floats) -> Floats:
    """Return the (samples, WAVES) value of each wave at the trunk's phases, which run to 2."""
    waves, turn = np.ones((WAVES, len(phases))), np.exp(1j * np.pi * phases)
    harmonic = turn
    for row in range(1, WAVES, 2):
        waves[row], waves[row + 1], harmonic = harmonic.real, harmonic.imag, harmonic * turn
    return waves.T


def mirrored_pose(poses: Floats) -> Floats:
    """Return (…, TRUNK + 1, 3) angles and offsets with left and right exchanged."""
    return np.asarray(poses[..., _OTHER_SIDE, :] * _REFLECTED)


def mirrored(vectors: Floats) -> Floats:
    """Return (…, SIZE) strides with left and right exchanged."""
    result = np.empty(vectors.shape)
    old, new = parts_of(vectors), parts_of(result)
    new.trunk[:] = mirrored_pose(old.trunk) * _A_STEP_LATER[:, None, None]
    new.feet[:] = old.feet[..., ::-1, :] * _REFLECTED_FOOT
    new.timing[:] = old.timing[..., ::-1, :]
    return result


def _importance() -> Floats:
    weights = np.empty(SIZE)
    trunk, feet, timing = parts_of(weights)
    trunk[:] = 1
    trunk[:, WRIST], trunk[:, COLLAR], trunk[:, OFFSET] = 0.4, 0.7, (3, 4, 8)
    trunk[1:] *= np.sqrt(0.5)
    feet[:] = np.array([1, 0.3, 3, 5, 3, 0.5, 0.4, 0.5]) / np.sqrt(SAMPLES)
    timing[:] = 1, 2.5, 1, 2, 0.5
    return weights


IMPORTANCE = _importance()  # about how many radians of the joints, RMS over the stride, a unit of each number is worth
