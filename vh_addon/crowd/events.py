"""Events and variables. What an agent sends or shares takes effect with the commit, unless it is vetoed."""

from collections.abc import Iterable

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.rng import draw, lerp_span
from ..shot.model import Shot
from .agent_state import AgentState
from .memory import Memory


class EventQueue:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._inboxes: dict[str, Flags] = {}
        self._sent: list[tuple[str, Ints, Ints | None]] = []
        self.raised: set[str] = set()  # on the last step, by anyone

    def inbox(self, event: str) -> Flags:
        """Whether the event waits for each agent."""
        if event not in self._inboxes:
            self._inboxes[event] = self._memory.column(f"event {event}", False, np.bool_)
        return self._inboxes[event]

    def waiting(self, agent: int) -> tuple[str, ...]:
        """Return the events that wait for an agent, sorted."""
        return tuple(sorted(event for event, inbox in self._inboxes.items() if inbox[agent]))

    def clear(self, agents: Ints, events: Iterable[str] | None = None) -> None:
        """Forget these events, or all, for the agents."""
        for event in self._inboxes if events is None else events:
            self.inbox(event)[agents] = False

    def send(self, event: str, recipients: Ints, senders: Ints | None = None) -> None:
        """Send an event, which arrives if any of `senders` commits its step. With none, it comes from the world."""
        self._sent.append((event, recipients, senders))

    def send_each(self, event: str, recipients: Ints, senders: Ints) -> None:
        """Send an event to each recipient from a sender of its own."""
        self._sent.append((event, np.stack([recipients, senders]), senders))

    def deliver(self, vetoed: Flags) -> None:
        """Put this step's events into the inboxes, but for those that the vetoed sent."""
        self.raised = set()
        for event, recipients, senders in self._sent:
            if senders is None or not vetoed[senders].all():
                self.inbox(event)[recipients[0, ~vetoed[recipients[1]]] if recipients.ndim == 2 else recipients] = True
                self.raised.add(event)
        self._sent = []


class Variables:
    """Each agent's `data`, and its group's `group_data`."""

    def __init__(self, shot: Shot, state: AgentState) -> None:
        self._state = state
        self._shared: dict[str, Floats] = {}  # by group; NaN for a group that does not share this variable
        self._changes: list[tuple[str, Ints, Floats, bool]] = []
        for number, group in enumerate(shot.groups):
            for name, span in group.data:
                values = lerp_span(span, draw(shot.seed, group.seed_name, f"data {name}", np.arange(group.count)))
                self._own(name)[state.groups == number] = values
            for name, span in group.group_data:
                shared = self._shared.setdefault(name, np.full(len(shot.groups), np.nan))
                shared[number] = lerp_span(span, draw(shot.seed, group.seed_name, f"data {name}", np.zeros(1, int)))[0]

    def _own(self, name: str) -> Floats:
        return self._state.memory.column(f"${name}", 0.0)

    def names(self) -> list[str]:
        """Return the names of all that have been given or used, sorted."""
        return sorted({*self._shared, *(name[1:] for name in self._state.memory.names() if name.startswith("$"))})

    def get(self, name: str, agents: Ints) -> Floats:
        """Return a variable's value for each: its group's if that shares one, and else its own."""
        own = self._own(name)[agents]
        if name not in self._shared:
            return own
        shared = self._shared[name][self._state.groups[agents]]
        return np.where(np.isnan(shared), own, shared)

    def set(self, name: str, agents: Ints, values: Floats | float, adding: bool = False) -> None:
        """Set a variable, or add to it. A group's changes with the commit."""
        values = np.broadcast_to(values, agents.shape)
        if name in self._shared:
            sharing = ~np.isnan(self._shared[name][self._state.groups[agents]])
            self._changes.append((name, agents[sharing], values[sharing], adding))
            agents, values = agents[~sharing], values[~sharing]
        self._own(name)[agents] = values + (self._own(name)[agents] if adding else 0)

    def commit(self, vetoed: Flags) -> None:
        """Make this step's changes to groups' variables, but for those of the vetoed."""
        for name, agents, values, adding in self._changes:
            groups, values = self._state.groups[agents[~vetoed[agents]]], values[~vetoed[agents]]
            if adding:
                np.add.at(self._shared[name], groups, values)
            else:
                each, first = np.unique(groups, return_index=True)  # of rivals, the lowest id wins
                self._shared[name][each] = values[first]
        self._changes = []
