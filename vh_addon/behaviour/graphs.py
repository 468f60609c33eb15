"""A situation graph as it runs: each step finds the most specialised situation that holds, and reacts to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..crowd.statuses import DONE, FAILED, RUNNING
from ..crowd.tracer import Activity
from ..shot.operations import NOTHING, Graph, Operation, Situation, parts_of
from ..take.trace import ConditionPart, TracedTransition
from .binding import BoundCondition
from .context import Context
from .exits import stop_all, wind_down_all
from .machines import Build, RunningMachine
from .partition import rows_by_value
from .statuses import every
from .wait_analysis import ENDS, GOES_ON, Outlook
from .wording import parts_in_words

_NONE = -1


class _Reaction:
    """It is applied for as long as its situation lasts: one that has ended starts again on the next step."""

    def __init__(self, context: Context, operation: Operation, path: str, build: Build) -> None:
        before = len(context.machines)
        self._node, self._beat = build(context, operation, path), context.tracer.beat
        self.machines = context.machines[before:]
        self._goes_on = context.memory.column(f"{path}#beat goes on", -1, np.int32)  # the beat on which it would

    def reset(self, agents: Ints) -> None:
        self._goes_on[agents] = -1

    def tick(self, agents: Ints) -> Ints:
        if len(new := agents[self._goes_on[agents] != self._beat[agents]]):
            self._node.start(new)
        statuses = self._node.tick(agents)
        self._goes_on[agents] = np.where(statuses == RUNNING, self._beat[agents] + 1, -1)
        return statuses


@dataclass
class _Situation:
    written: Situation
    name: int  # in the trace
    test: BoundCondition | None
    parts: tuple[ConditionPart, ...]
    do: _Reaction | None
    always: _Reaction | None
    specialised: "RunningGraph | None"


class RunningGraph:
    def __init__(
        self, context: Context, graph: Graph, path: str, build: Build, above: Sequence[RunningMachine] = ()
    ) -> None:
        """`above` holds the machines in the reaction that these situations take the place of."""
        self._context, self._tracer, self._strongest = context, context.tracer, graph.strongest
        self._written = graph
        before = len(context.machines)
        self._situations = [self._built(each, f"{path}/{each.name!r}", build) for each in graph.situations]
        self._machines = [*above, *context.machines[before:]]
        self._exiting = context.memory.column(f"{path}#exiting", False, np.bool_)  # from those that a change cut short
        self._at = context.memory.column(f"{path}#", _NONE, np.int32)
        self._reacted = context.memory.column(f"{path}#reacted", False, np.bool_)  # its `do` has been done once
        self._starts = [number for number, each in enumerate(graph.situations) if each.start]
        self._numbers = {each.name: number for number, each in enumerate(graph.situations)}
        self._links: dict[tuple[int, int], int] = {}

    def _built(self, situation: Situation, path: str, build: Build) -> _Situation:
        context, tracer = self._context, self._tracer
        name = context.full_name(situation.name)
        with context.inside(name, context.machines):
            do, always = (
                None if operation == NOTHING else _Reaction(context, operation, f"{path}/{key}", build)
                for key, operation in (("do", situation.do), ("always", situation.always))
            )
            above = do.machines if do else ()
            inner = RunningGraph(context, situation.specialised, path, build, above) if situation.specialised else None
        test = BoundCondition(context, situation.when, f"{path}?") if situation.when else None
        return _Situation(situation, tracer.add_name(name), test, parts_in_words(situation.when), do, always, inner)

    def start(self, agents: Ints) -> None:
        self._at[agents], self._reacted[agents], self._exiting[agents] = _NONE, False, False
        for situation in self._situations:
            if situation.test:
                situation.test.start(agents)

    def tick(self, agents: Ints) -> Ints:
        self._traverse(agents)
        statuses, numbers = every(agents, RUNNING), self._at[agents] + 1
        if self._machines and len(exiting := self._exiting[agents].nonzero()[0]):
            busy, failed = wind_down_all(self._machines, agents[exiting])
            self._exiting[agents[exiting]] = busy
            numbers[exiting[busy | failed]], statuses[exiting[failed]] = 0, FAILED
        for number, rows in rows_by_value(numbers):
            if number:
                statuses[rows] = self._react(self._situations[number - 1], agents[rows])
        return statuses

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        """Any situation may yet come."""
        outlook.may_run(self._written, agents)
        has_end = any(isinstance(part, Situation) and part.end for part in parts_of(self._written))
        return np.full(len(agents), ENDS if has_end else GOES_ON)

    def _traverse(self, agents: Ints) -> None:
        # All predicates are read on every step, as those over time must not miss one.
        parts = [each.test.degrees(agents) if each.test else [] for each in self._situations]
        degrees = np.array([each[0] if each else np.ones(len(agents), np.float32) for each in parts])
        holds = degrees >= np.array([[each.written.at_least] for each in self._situations], np.float32)
        for code, rows in rows_by_value(2 * (self._at[agents] + 1) + self._reacted[agents]):
            source, some = code // 2 - 1, agents[rows]
            predicted, chosen = self._predicted(source, bool(code % 2)), np.full(len(rows), _NONE)
            for candidates in (predicted, self._starts):
                if candidates and len(lost := (chosen == _NONE).nonzero()[0]):
                    among = np.ix_(candidates, rows[lost])
                    scores = holds[among] * degrees[among] if self._strongest else holds[among]
                    chosen[lost] = np.where(scores.any(axis=0), np.array(candidates)[scores.argmax(axis=0)], _NONE)
            if (row := self._tracer.row_of_watched(some)) is not None:
                self._show(rows[row], source, {*predicted, *self._starts}, parts, holds)
            for number, moving in rows_by_value(chosen + 1):
                if (target := number - 1) != source:
                    why = [part[rows[moving]] for part in parts[source if target == _NONE else target]]
                    self._move(some[moving], source, target, why)

    def _predicted(self, source: int, reacted: bool) -> list[int]:
        """The situations to try, in order, before falling back on the starts."""
        if source == _NONE:
            return []
        successors = self._situations[source].written.next
        numbers = self._starts if successors is None else [self._numbers[name] for name in successors]
        if source in numbers:
            return numbers
        return [*numbers, source] if reacted else [source, *numbers]

    def _move(self, agents: Ints, source: int, target: int, degrees: list[Floats]) -> None:
        self._tracer.fire(agents, self._link(source, target), degrees)
        self._at[agents], self._reacted[agents] = target, False
        self._exiting[agents] |= stop_all(self._machines, agents)
        for number, situation in enumerate(self._situations):
            if number == target:
                for reaction in filter(None, (situation.do, situation.always)):
                    reaction.reset(agents)
                if situation.specialised:
                    situation.specialised.start(agents)
            elif situation.test:
                situation.test.start(agents)
        if source != _NONE and (test := self._situations[source].test):
            entered = self._situations[target].test if target != _NONE else None
            self._context.crowd.events.clear(agents, set(test.events) - set(entered.events if entered else ()))

    def _react(self, situation: _Situation, agents: Ints) -> Ints:
        tracer = self._tracer
        tracer.state[agents] = situation.name
        statuses, innermost = every(agents, RUNNING), np.ones(len(agents), np.bool_)
        failed = situation.always.tick(agents) == FAILED if situation.always else ~innermost
        if situation.specialised:
            statuses = situation.specialised.tick(agents)
            innermost = (situation.specialised._at[agents] == _NONE) & ~situation.specialised._exiting[agents]
            failed |= statuses == FAILED
        if len(rows := innermost.nonzero()[0]):
            result = situation.do.tick(agents[rows]) if situation.do else every(rows, DONE)
            done = agents[rows[result == DONE]]
            self._reacted[done] = True
            if situation.test and situation.do:
                situation.test.use_up(done)
            statuses[rows] = result if situation.written.end else np.where(result == FAILED, FAILED, RUNNING)
        if (row := tracer.row_of_watched(agents)) is not None:
            phase = "reacting" if innermost[row] else "specialised"
            tracer.activities.append(Activity(tracer.names[situation.name], phase, situation.written.origin))
        statuses[failed] = FAILED
        return statuses

    def _link(self, source: int, target: int) -> int:
        if (source, target) not in self._links:
            known = self._tracer.names
            names = ("" if each == _NONE else known[self._situations[each].name] for each in (source, target))
            cause = self._situations[source if target == _NONE else target]
            link = TracedTransition("situation", next(names), next(names), cause.written.origin, cause.parts)
            self._links[source, target] = self._tracer.add_link(link)
        return self._links[source, target]

    def _show(self, row: int, source: int, tried: set[int], parts: list[list[Floats]], holds: Flags) -> None:
        for number in range(len(self._situations)):
            open_ = np.full(holds.shape[1], number in tried)
            self._tracer.read(row, self._link(source, number), parts[number], holds[number], open_)
