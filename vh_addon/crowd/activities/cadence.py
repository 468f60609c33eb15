"""How often a person of usual height steps, so that behaviours can count steps before any foot is placed."""

import numpy as np

from ...base.arrays import Floats

_STEP_LENGTH, _GROWTH = 0.589, 0.54  # metres at 1 m/s, and the power of the speed by which it grows
_SLOWEST_STEP = 0.64  # seconds
_RUNNING_STEP, _QUICKENING = 0.41, 1 / 60  # seconds, less so many for each m/s
_STANDING, _RUNNING = 0.15, 2.2  # m/s


def steps_a_second(speeds: Floats) -> Floats:
    walking = np.maximum(speeds ** (1 - _GROWTH) / _STEP_LENGTH, 1 / _SLOWEST_STEP)
    running = 1 / np.maximum(_RUNNING_STEP - _QUICKENING * speeds, 0.24)
    return np.where(speeds < _STANDING, 0, np.where(speeds < _RUNNING, walking, running))


def walking_speed(step_seconds: Floats) -> Floats:
    return np.clip((_STEP_LENGTH / step_seconds) ** (1 / (1 - _GROWTH)), 0.4, 2.0)


def running_speed(step_seconds: Floats) -> Floats:
    return np.clip((_RUNNING_STEP - step_seconds) / _QUICKENING, 2.6, 8.0)
