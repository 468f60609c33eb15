"""How often a person of usual height steps, so that behaviours can count steps before any foot is placed."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.clock import STEP
from ...shot.model import Shot
from ..agent_state import AgentState

_STEP_LENGTH, _GROWTH = 0.589, 0.54  # metres at 1 m/s, and the power of the speed by which it grows
_SLOWEST_STEP = 0.64  # seconds
_RUNNING_STEP, _QUICKENING = 0.41, 1 / 60  # seconds, less so many for each m/s
_STANDING, _RUNNING = 0.15, 2.2  # m/s


class Cadence:
    def __init__(self, shot: Shot, state: AgentState) -> None:
        self._state = state
        self._steps = np.zeros(state.count)
        self._counts = any(shot.calls_of(entry) for entry in ("steps", "walk", "run"))

    def steps(self, agents: Ints) -> Floats:
        """Return a running count of each one's footsteps. Only its differences have a meaning."""
        self._counts = True
        return self._steps[agents]

    def walking_speed(self, step_seconds: Floats) -> Floats:
        """Return the m/s of walks whose footsteps each take so many seconds."""
        return np.clip((_STEP_LENGTH / step_seconds) ** (1 / (1 - _GROWTH)), 0.4, 2.0)

    def running_speed(self, step_seconds: Floats) -> Floats:
        """Return the m/s of runs whose footsteps each take so many seconds."""
        return np.clip((_RUNNING_STEP - step_seconds) / _QUICKENING, 2.6, 8.0)

    def record_step(self) -> None:
        """Count the footsteps of a step that has passed the controllers."""
        if self._counts:
            speeds = np.hypot(*self._state.proposed.velocity.T)
            walking = np.maximum(speeds ** (1 - _GROWTH) / _STEP_LENGTH, 1 / _SLOWEST_STEP)
            running = 1 / np.maximum(_RUNNING_STEP - _QUICKENING * speeds, 0.24)
            self._steps += STEP * np.where(speeds < _STANDING, 0, np.where(speeds < _RUNNING, walking, running))
