"""Where running machines and graphs report, and what makes a Trace of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..take.trace import STEP_BITS, Trace, TracedTransition
from .memory import Memory


class Activity(NamedTuple):
    """A state or situation that the watched agent is in."""

    name: str
    phase: str
    origin: str


class ConditionValues(NamedTuple):
    """How one of the watched agent's transitions was judged."""

    link: TracedTransition
    degrees: tuple[float, ...]
    holds: bool
    open: bool  # whether it could be taken, were it to hold


class Tracer:
    def __init__(self, memory: Memory) -> None:
        self.names, self.links = [""], list[TracedTransition]()
        self.beat = memory.column("beat", 0, np.int32)  # steps of thought; unlike time, a veto takes one back
        self.state = memory.column("traced state", 0, np.int32)  # the innermost, as an index into `names`
        self._committed = self.state.copy()
        self._pending: list[tuple[Ints, int, Floats]] = []
        self._changes, self._changed_to = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        self._fired, self._degrees = [np.empty((0, 3), np.int32)], [np.empty(0, np.float32)]
        # For one agent, what is worked out anyway is also kept, so watching changes nothing.
        self.watched: int | None = None
        self.activities: list[Activity] = []
        self.readings: dict[int, ConditionValues] = {}

    def add_name(self, name: str) -> int:
        """Return a number for a state's full name."""
        self.names.append(name)
        return len(self.names) - 1

    def add_link(self, link: TracedTransition) -> int:
        """Return a number for a transition."""
        self.links.append(link)
        return len(self.links) - 1

    def begin(self, agents: Ints) -> None:
        """Start a step of thought, in no state."""
        if len(self.names) > 1:
            self.beat[agents] += 1
            self.state[agents] = 0

    def fire(self, agents: Ints, link: int, degrees: Sequence[Floats] = ()) -> None:
        """Note that they take a transition, with an (agents,) array of degrees, 0 to 1, for each part of its test."""
        table = np.array(degrees, np.float32).T if degrees else np.empty((len(agents), 0), np.float32)
        self._pending.append((agents, link, table))

    def row_of_watched(self, agents: Ints) -> int | None:
        """Return the watched agent's row among these sorted agents, if it is there."""
        if self.watched is None:
            return None
        row = int(np.searchsorted(agents, self.watched))
        return row if row < len(agents) and agents[row] == self.watched else None

    def read(self, row: int, link: int, degrees: Sequence[Floats], holds: Flags, open_: Flags) -> None:
        """Keep how a transition was judged for the watched agent, who is in this row."""
        values = tuple(float(degree[row]) for degree in degrees)
        self.readings[link] = ConditionValues(self.links[link], values, bool(holds[row]), bool(open_[row]))

    def commit(self, step: int, vetoes: Ints) -> None:
        """Record the changes of state, and the transitions of those not vetoed. `step` is from the first frame."""
        if len(self.names) == 1:
            return
        if len(changed := np.flatnonzero(self.state != self._committed)):
            self._committed[changed] = self.state[changed]
            self._changes.append(changed << STEP_BITS | max(step, 0))
            self._changed_to.append(self.state[changed])
        pending, self._pending = self._pending, []
        if vetoes.any():
            pending = [(some[vetoes[some] == 0], link, degrees[vetoes[some] == 0]) for some, link, degrees in pending]
        if pending:
            agents = np.concatenate([some for some, _, _ in pending])
            links = np.repeat([link for _, link, _ in pending], [len(some) for some, _, _ in pending])
            self._fired.append(np.column_stack([np.full(len(agents), step), agents, links]).astype(np.int32))
            self._degrees.append(np.concatenate([degrees.ravel() for _, _, degrees in pending]))

    def trace(self) -> Trace:
        """Return all that has been recorded."""
        changes = np.concatenate(self._changes)
        order = np.argsort(changes, kind="stable")
        return Trace(
            tuple(self.names),
            tuple(self.links),
            changes[order],
            np.concatenate(self._changed_to)[order],
            np.concatenate(self._fired),
            np.concatenate(self._degrees),
        )
