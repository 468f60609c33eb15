"""Events and shared variables. What an agent sends or shares takes effect with the commit, unless it is vetoed."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from .memory import Memory


class EventQueue:
    def __init__(self, memory: Memory, groups: Ints) -> None:
        self._memory, self._groups = memory, groups
        self._inboxes: dict[str, Flags] = {}
        self._letters: list[tuple[str, Ints, Ints | None]] = []
        self._changes: list[tuple[str, Ints, Floats, bool]] = []
        self.raised: set[str] = set()  # on the last step, by anyone
        self.shared: dict[str, Floats] = {}  # by group; NaN for a group that does not share this variable

    def inbox(self, event: str) -> Flags:
        if event not in self._inboxes:
            self._inboxes[event] = self._memory.column(f"event {event}", False, np.bool_)
        return self._inboxes[event]

    def waiting(self, agent: int) -> tuple[str, ...]:
        return tuple(sorted(event for event, inbox in self._inboxes.items() if inbox[agent]))

    def clear(self, agents: Ints, events: Iterable[str] | None = None) -> None:
        for event in self._inboxes if events is None else events:
            self.inbox(event)[agents] = False

    def send(self, event: str, recipients: Ints, senders: Ints | None = None) -> None:
        """It arrives if any of `senders` commits its step. With none, it comes from the world."""
        self._letters.append((event, recipients, senders))

    def send_each(self, event: str, recipients: Ints, senders: Ints) -> None:
        """Each recipient has a sender of its own."""
        self._letters.append((event, np.stack([recipients, senders]), senders))

    def share(self, name: str, agents: Ints, values: Floats, adding: bool) -> None:
        self._changes.append((name, agents, values, adding))

    def deliver(self, vetoed: Flags) -> None:
        self.raised = set()
        for event, recipients, senders in self._letters:
            if senders is None or not vetoed[senders].all():
                self.inbox(event)[recipients[0, ~vetoed[recipients[1]]] if recipients.ndim == 2 else recipients] = True
                self.raised.add(event)
        for name, agents, values, adding in self._changes:
            groups, values = self._groups[agents[~vetoed[agents]]], values[~vetoed[agents]]
            if adding:
                np.add.at(self.shared[name], groups, values)
            else:
                each, first = np.unique(groups, return_index=True)  # of rivals, the lowest id wins
                self.shared[name][each] = values[first]
        self._letters, self._changes = [], []
