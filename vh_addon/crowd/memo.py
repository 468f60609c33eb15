"""What one use of an entry keeps for each agent."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.arrays import Floats, Ints

if TYPE_CHECKING:  # it needs numba, and `vh check` reads this module
    from .agent_state import AgentState


class Memo:
    """`memo[name]` is an array over all agents, NaN at each start."""

    def __init__(self, state: "AgentState", path: str, written: Mapping[str, Any]) -> None:
        self._state = state
        self._path = path
        self.written = written  # the arguments, before any is drawn
        self._columns: dict[str, Floats] = {}
        self._started = state.memory.column(f"{path}@", 0.0)

    def __getitem__(self, name: str) -> Floats:
        if name not in self._columns:
            self._columns[name] = self._state.memory.column(f"{self._path}.{name}", np.nan)
        return self._columns[name]

    def lasting(self, name: str) -> Floats:
        """Return an array with a number for every agent, which is NaN at first and is kept from start to start."""
        return self._state.memory.column(f"{self._path}!{name}", np.nan)

    def start(self, agents: Ints) -> None:
        """Forget what they kept, and note the time."""
        self._started[agents] = self._state.time
        for column in self._columns.values():
            column[agents] = np.nan

    def elapsed(self, agents: Ints) -> Floats:
        """Return the seconds since each started."""
        return self._state.time - self._started[agents] + 1e-9

    def draw(self, agents: Ints) -> Floats:
        """Return a new seeded number in [0, 1) for each."""
        return self._state.memory.draw(agents, self._path)
