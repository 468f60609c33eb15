"""The record of behaviour: each agent's states, and why each transition fired. It holds changes only."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints

STEP_BITS = 32  # of a key in `Trace.changes`


class ConditionPart(NamedTuple):
    """A part of a condition. The whole comes first, and then its parts, depth first."""

    text: str
    depth: int
    origin: str


@dataclass(frozen=True)
class TracedTransition:
    """A transition as written, the start of a machine, or a way into or out of a situation."""

    kind: str  # "start", "transition", "interrupt" or "situation"
    source: str  # the full name; "" before the start, and where no situation held
    target: str
    origin: str
    parts: tuple[ConditionPart, ...] = ()
    once: str | None = None
    from_any: bool = False
    number: int = 0  # its place in its `transitions` or `from_any`


class Firing(NamedTuple):
    step: int
    link: TracedTransition
    degrees: tuple[float, ...]  # of each of the link's parts


@dataclass(frozen=True)
class Trace:
    names: tuple[str, ...]  # of states and situations, in full; the first is "", for none
    links: tuple[TracedTransition, ...]
    changes: Ints  # sorted keys, agent << STEP_BITS | step; those of the pre-roll have step 0
    changed_to: Ints  # for each, an index into `names`
    fired: Ints  # (firings, 3): step, agent and link, in the order in which they happened
    degrees: Floats  # of the parts of each firing's link, end to end

    def states_at(self, step: int, agents: Ints) -> Ints:
        """Return each agent's innermost state as a step from the first frame ended, as an index into `names`."""
        if not len(self.changes):
            return np.zeros(len(agents), np.int32)
        last = np.searchsorted(self.changes, agents.astype(np.int64) << STEP_BITS | step, "right") - 1
        return np.where((last >= 0) & (self.changes[last] >> STEP_BITS == agents), self.changed_to[last], 0)

    def firings(self, agent: int) -> list[Firing]:
        """List the transitions that an agent took, in order."""
        sizes = np.array([len(link.parts) for link in self.links], np.int64)[self.fired[:, 2]]
        ends, found = np.cumsum(sizes), []
        for row in np.flatnonzero(self.fired[:, 1] == agent).tolist():
            degrees = self.degrees[ends[row] - sizes[row] : ends[row]].tolist()
            found.append(Firing(int(self.fired[row, 0]), self.links[self.fired[row, 2]], tuple(degrees)))
        return found
