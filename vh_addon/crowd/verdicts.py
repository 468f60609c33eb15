"""Vetoes, stops and failures, and their reasons."""

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.names import fold
from ..shot.places import Place
from .agent_state import AgentState
from .navigation.stuck_detection import StuckDetector
from .statuses import FAILED

_FOR_GOOD = ("no route", "blocked", "no seat")  # failures that trying again from the same spot does not cure


class Verdicts:
    def __init__(self, state: AgentState, stuck: StuckDetector) -> None:
        self._state = state
        self._stuck = stuck
        self.reasons = [""]  # the arrays below hold indices into this
        self.vetoes, self.stops = np.zeros((2, state.count), np.int32)  # on this step
        self._last_vetoes = np.zeros(state.count, np.int32)
        self.failures = state.memory.column("failure", 0, np.int32)  # the latest
        self.aims: dict[int, tuple[str, Place | Floats | str]] = {}  # each one's last reason, and its aim or cause
        self._pending: Ints | None = None

    def _number(self, reason: str) -> int:
        if fold(reason) not in self.reasons:
            self.reasons.append(fold(reason))
        return self.reasons.index(fold(reason))

    def fail(self, agents: Ints, reason: str, aims: Place | Floats | str | None = None) -> Ints:
        """Record why these agents failed, and return FAILED for each.

        `aims` is the place, or (agents, 3) points, that they found no way to, or else the cause in words.
        """
        self.failures[agents] = self._number(reason)
        if len(agents) and reason in _FOR_GOOD:
            self._stuck.record_failure(agents)
        if aims is not None:
            for row, agent in enumerate(agents.tolist()):
                self.aims[agent] = reason, aims[row] if isinstance(aims, np.ndarray) else aims
        return np.full(len(agents), FAILED, np.int8)

    def veto(self, agents: Ints, reason: str) -> None:
        """Refuse their step, and take back all that they decided on it."""
        self.vetoes[agents] = self._number(reason)
        self._state.hold(agents)

    def stop(self, agents: Ints, reason: str) -> None:
        """Refuse their step, and fail their operation on the next."""
        self.stops[agents] = self._number(reason)
        self._state.hold(agents)

    def has_failed(self, agents: Ints, reason: str | None = None) -> Flags:
        """Whether each one's latest failure or stop had this reason, or any."""
        return self.failures[agents] == self._number(reason) if reason else self.failures[agents] > 0

    def was_vetoed(self, agents: Ints, reason: str | None = None) -> Flags:
        """Whether each one's last step was vetoed for this reason, or any."""
        return self._last_vetoes[agents] == self._number(reason) if reason else self._last_vetoes[agents] > 0

    def take_stops(self, agents: Ints) -> Flags | None:
        """Return who had its operation stopped on the last step, if anyone did. Each stop fails one operation."""
        if self._pending is None:
            return None
        stopped = self._pending[agents] > 0
        self.failures[agents[stopped]] = self._pending[agents[stopped]]
        self._pending[agents] = 0
        return stopped

    def turn_over(self) -> None:
        """End the step: its vetoes and stops become the last step's."""
        self._pending = self.stops.copy() if np.count_nonzero(self.stops) else None
        self._last_vetoes[:] = self.vetoes
        self.vetoes[:] = self.stops[:] = 0
