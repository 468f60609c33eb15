"""All that behaviours keep from step to step, in one place so that a veto can take it back."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..base.arrays import Flags, Ints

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
