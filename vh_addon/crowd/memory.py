"""All that behaviours keep from step to step, in one place so that a veto can take it back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..base.arrays import Flags, Floats, Ints

if TYPE_CHECKING:
    from .crowd import Crowd

Column = NDArray[Any]


class Memory:
    def __init__(self, count: int) -> None:
        self._count, self._prefixes = count, 0
        self._columns: dict[str, tuple[Column, float]] = {}
        self._saved: dict[str, Column] = {}
        self._saved_for: Ints = np.empty(0, np.int64)

    def column(self, name: str, fill: float, dtype: DTypeLike = np.float64) -> Column:
        """An array with a value for each agent, made on first use."""
        if name not in self._columns:
            self._columns[name] = np.full(self._count, fill, dtype), fill
        return self._columns[name][0]

    def prefix(self, stem: str) -> str:
        """A start for names that no other behaviour has. Random draws ignore what comes before its bar."""
        self._prefixes += 1
        return f"{self._prefixes}|{stem}"

    def names(self) -> list[str]:
        return list(self._columns)

    def adopt(self, name: str, column: Column) -> None:
        self._columns[name] = column, 0

    def save(self, agents: Ints) -> None:
        self._saved_for = agents
        self._saved = {name: column[agents] for name, (column, _) in self._columns.items()} if len(agents) else {}

    def restore(self, chosen: Flags) -> None:
        rows = chosen[self._saved_for]
        for name, (column, fill) in self._columns.items():
            column[self._saved_for[rows]] = self._saved[name][rows] if name in self._saved else fill


class Memo:
    """What one use of an entry keeps for each agent. `memo[name]` is an array over all agents, NaN at each start."""

    def __init__(self, crowd: "Crowd", path: str, written: Mapping[str, Any] | None = None) -> None:
        self._crowd, self._path, self.written = crowd, path, written or {}  # the arguments, before any is drawn
        self._columns: dict[str, Floats] = {}
        self._started = crowd.memory.column(f"{path}@", 0.0)

    def __getitem__(self, name: str) -> Floats:
        if name not in self._columns:
            self._columns[name] = self._crowd.memory.column(f"{self._path}.{name}", np.nan)
        return self._columns[name]

    def lasting(self, name: str) -> Floats:
        """An array that is NaN at first, and is kept from one start to the next."""
        return self._crowd.memory.column(f"{self._path}!{name}", np.nan)

    def start(self, agents: Ints) -> None:
        self._started[agents] = self._crowd.time
        for column in self._columns.values():
            column[agents] = np.nan

    def elapsed(self, agents: Ints) -> Floats:
        """Seconds since each started."""
        return self._crowd.time - self._started[agents] + 1e-9

    def draw(self, agents: Ints) -> Floats:
        """A new random number in [0, 1) for each."""
        return self._crowd.draw(agents, self._path)
