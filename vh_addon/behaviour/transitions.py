"""Transitions as they run, and the choice among those of one state."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..shot.operations import Transition
from .binding import BoundCondition, Quantity
from .context import Context
from .wait_analysis import ENDS, Outlook
from .wording import parts_in_words

if TYPE_CHECKING:
    from .runtime import Node

# An agent's phase in a machine. HELD is never stored: it is DOING, while a machine inside is not at an end state.
# ABANDONING is leaving the machines in a transition's actions, which were cut short.
FRESH, ENTERING, DOING, HELD, IS_DONE, HAS_FAILED, UNWINDING, EXITING, CROSSING, ABANDONING, OVER = range(11)
PHASES = 11


class Edge:
    def __init__(self, context: Context, written: Transition, path: str, target: int, actions: "Node | None") -> None:
        self.written, self.target, self.actions = written, target, actions
        self.parts = parts_in_words(written.when)
        self._test = BoundCondition(context, written.when, f"{path}?") if written.when else None
        self.weight = Quantity(context, written.weight, f"{path}*") if written.weight else None
        self.taken = np.zeros(context.state.count, np.bool_)  # ever

    def start(self, agents: Ints) -> None:
        for part in (self._test, self.weight):
            if part:
                part.start(agents)

    def degrees(self, agents: Ints) -> list[Floats]:
        return self._test.degrees(agents) if self._test else []

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        return outlook.of_wait(self._test, agents, self.taken) if self._test else np.full(len(agents), ENDS)


class Option(NamedTuple):
    """An edge, as a way out of one state."""

    edge: Edge
    number: int  # among the machine's edges
    link: int  # in the trace
    from_any: bool
    open_in: Flags  # by phase


def open_phases(transition: Transition, from_any: bool) -> Flags:
    phases = [DOING, IS_DONE, HAS_FAILED]
    if transition.once:
        phases = [IS_DONE if transition.once == "done" else HAS_FAILED]
    elif transition.interrupt:
        phases += [ENTERING, HELD, *((UNWINDING, EXITING, CROSSING, ABANDONING) if from_any else ())]
    return np.isin(np.arange(PHASES), phases)


def rank(option: Option) -> tuple[float, bool, bool]:
    """Options are tried in this order, and else as written."""
    return -option.edge.written.priority, not option.edge.written.interrupt, option.from_any


def choose(context: Context, agents: Ints, options: Sequence[Option], ready: Flags, path: str) -> Ints:
    """For each agent, the first option that is ready. If that has a weight, it draws lots with its like.

    `ready` is (options, agents), and each agent has one.
    """
    chosen = ready.argmax(axis=0)
    weighted = [number for number, option in enumerate(options) if option.edge.weight]
    for priority in {options[number].edge.written.priority for number in weighted}:
        rivals = np.array([number for number in weighted if options[number].edge.written.priority == priority])
        rows = (chosen == rivals[:, None]).any(axis=0).nonzero()[0]
        if len(rows):
            weights = [weight(agents[rows]) for number in rivals if (weight := options[number].edge.weight)]
            ends = np.cumsum(weights * ready[rivals][:, rows], axis=0)
            chosen[rows] = rivals[(ends <= ends[-1] * context.memory.draw(agents[rows], path)).sum(axis=0)]
    return chosen
