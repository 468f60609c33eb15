"""Who steers for a target to which there is no way. Such steering has no opinion, so the agent just stands."""

import numpy as np

from ..arrays import Flags, Ints
from .memory import Memory
from .orders import Orders
from .state import STEP

_NEVER = 3.0  # seconds; a target may be out of reach for less as it passes behind something


class DeadEnds:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def _columns(self) -> tuple[Ints, Ints]:
        return self._memory.column("no way since", -1, np.int32), self._memory.column("no way until", -1, np.int32)

    def note(self, agents: Ints, no_way: Flags, step: int) -> None:
        since, until = self._columns()
        since[agents] = np.where(no_way, np.where(since[agents] < 0, step, since[agents]), -1)
        until[agents] = step

    def stopped(self, orders: Orders) -> list[tuple[int, int]]:
        """The (agent, step) from which each has found no way, of those that end with nothing else to move them."""
        since, until = self._columns()
        agents = np.flatnonzero(
            (since >= 0) & (until - since >= _NEVER / STEP) & (orders.goal < 0) & (orders.fastest == 0)
        )
        return list(zip(agents.tolist(), since[agents].tolist()))
