"""All that behaviours keep from step to step, in one place so that a veto can take it back."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..base.arrays import Flags, Floats, Ints
from ..base.rng import draw_keyed

Column = NDArray[Any]


class Memory:
    def __init__(self, keys: Ints) -> None:
        """`keys` seed each agent's random draws."""
        self._keys = keys
        self._prefixes = 0
        self._leases: dict[str, tuple[Ints, Ints]] = {}
        self._columns: dict[str, tuple[Column, float]] = {}
        self._saved: dict[str, Column] = {}
        self._saved_for: Ints = np.empty(0, np.int64)

    def column(self, name: str, fill: float, dtype: DTypeLike = np.float64) -> Column:
        """Return the array of this name, with a value for each agent. It is made on first use."""
        if name not in self._columns:
            self._columns[name] = np.full(len(self._keys), fill, dtype), fill
        return self._columns[name][0]

    def shared_column(self, name: str, fill: float, dtype: DTypeLike = np.float64) -> Column:
        """Return the array that entries share under this name. No name reaches one of the systems' own."""
        return self.column(f"entries {name}", fill, dtype)

    def draw(self, agents: Ints, purpose: str) -> Floats:
        """Return the next number in [0, 1) of each agent's own series. A party's members have the same series."""
        counts = self.column(f"draws {purpose}", 0, np.uint32)
        counts[agents] = drawn = counts[agents] + 1
        return draw_keyed(self._keys[agents], purpose.split("|", 1)[-1], drawn)

    def lease(self, name: str) -> tuple[Ints, Ints]:
        """Return what each agent held on the last step, and the array to hold something in on this. -1 is nothing."""
        if name not in self._leases:
            self._leases[name] = np.full(len(self._keys), -1), self.column(f"lease {name}", -1, np.int64)
        return self._leases[name]

    def expire_leases(self) -> None:
        """Begin a step, on which whatever is still wanted must be held again."""
        for held, holding in self._leases.values():
            held[:], holding[:] = holding, -1

    def prefix(self, stem: str) -> str:
        """Return a start for names that no other behaviour has. Random draws ignore what comes before its bar."""
        self._prefixes += 1
        return f"{self._prefixes}|{stem}"

    def names(self) -> list[str]:
        return list(self._columns)

    def adopt(self, name: str, column: Column) -> None:
        self._columns[name] = column, 0

    def save(self, agents: Ints) -> None:
        """Copy all that these agents keep, for `restore`."""
        self._saved_for = agents
        self._saved = {name: column[agents] for name, (column, _) in self._columns.items()} if len(agents) else {}

    def restore(self, chosen: Flags) -> None:
        """Put back what was saved for the chosen agents."""
        rows = chosen[self._saved_for]
        for name, (column, fill) in self._columns.items():
            column[self._saved_for[rows]] = self._saved[name][rows] if name in self._saved else fill
