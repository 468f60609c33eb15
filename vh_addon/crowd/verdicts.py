"""Vetoes, stops and failures, and their reasons."""

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.names import fold
from ..shot.places import Place
from .memory import Memory


class Verdicts:
    def __init__(self, count: int, memory: Memory) -> None:
        self.reasons = [""]  # the arrays below hold indices into this
        self.vetoes, self.stops = np.zeros(count, np.int32), np.zeros(count, np.int32)  # on this step
        self.last_vetoes = np.zeros(count, np.int32)
        self.failures = memory.column("failure", 0, np.int32)  # the latest
        self.aims: dict[int, tuple[str, Place | Floats | str]] = {}  # each one's last reason, and its aim or cause
        self._pending: Ints | None = None

    def number(self, reason: str) -> int:
        if fold(reason) not in self.reasons:
            self.reasons.append(fold(reason))
        return self.reasons.index(fold(reason))

    def take_stops(self, agents: Ints) -> Flags | None:
        """Which of them had their operation stopped on the last step, if any. Each stop fails one operation."""
        if self._pending is None:
            return None
        stopped = self._pending[agents] > 0
        self.failures[agents[stopped]] = self._pending[agents[stopped]]
        self._pending[agents] = 0
        return stopped

    def turn_over(self) -> None:
        self._pending = self.stops.copy() if np.count_nonzero(self.stops) else None
        self.last_vetoes[:] = self.vetoes
        self.vetoes[:] = self.stops[:] = 0
