"""Operations as they run. A node serves all agents that are at it in one call.

Orders last for one step, and a running operation gives them again on each. So one that is cut short leaves nothing
to undo. Only machines are told, as they have exits to run.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ..base.arrays import Ints
from ..crowd.statuses import DONE, FAILED, RUNNING
from ..shot import operations as written
from .binding import Bound, BoundCondition, Quantity
from .context import Context
from .exits import Exiting
from .graphs import RunningGraph
from .machines import RunningMachine
from .partition import rows_by_value
from .statuses import done_where, every
from .wait_analysis import ENDS, GOES_ON, Outlook, either


class Node(Protocol):
    """`agents` is sorted and never empty. One that is done or has failed is not ticked until it is started again."""

    def start(self, agents: Ints) -> None:
        """Begin the operation afresh for these agents."""

    def tick(self, agents: Ints) -> Ints:
        """Run one step for these agents, and return RUNNING, DONE or FAILED for each."""

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        """After the last step: note the calls that may yet run, and say whether it can end."""


def build(context: Context, operation: written.Operation, path: str) -> Node:
    """Return the node that runs an operation. `path` names its memory, and keys its random draws."""
    machines = context.machines
    before = len(machines)
    node = _node(context, operation, path)
    cuts_short = isinstance(node, _Until | _Parallel | RunningGraph)
    return Exiting(context, operation, node, machines[before:], path) if cuts_short and len(machines) > before else node


def _node(context: Context, operation: written.Operation, path: str) -> Node:
    match operation:
        case written.Call():
            return _Leaf(context, operation, path)
        case written.Compound(form="do"):
            return _OneAtATime(context, operation.parts, path, [DONE] * len(operation.parts))
        case written.Compound(form="choose"):
            return _Choice(context, operation, path)
        case written.Compound():
            return _Parallel(context, operation, path)
        case written.Repeat():
            return _Repeat(context, operation, path)
        case written.Branch():
            return _Branch(context, operation, path)
        case written.Attempt():
            return _OneAtATime(context, (operation.body, operation.otherwise), path, [FAILED])
        case written.Until():
            return _Until(context, operation, path)
        case written.Paced():
            return _Paced(context, operation.body, path, operation.speed, (0.1, 8))
        case written.Weighted():
            return _Weighted(context, operation.body, path, operation.weight, (0, np.inf))
        case written.Machine():
            return RunningMachine(context, operation, path, build)
        case written.Graph():
            return RunningGraph(context, operation, path, build)


class _Leaf:
    def __init__(self, context: Context, call: written.Call, path: str) -> None:
        self._context, self._bound = context, Bound(context, "operation", call, path)
        self._is_endless = False  # as is steering that never says who is done

    def start(self, agents: Ints) -> None:
        self._context.state.operation_began[agents] = self._context.state.step
        self._bound.start(agents)

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        return outlook.of_call(self._bound, agents, GOES_ON if self._is_endless else ENDS)

    def tick(self, agents: Ints) -> Ints:
        stopped = self._context.verdicts.take_stops(agents)
        if stopped is None:
            return self._run(agents)
        statuses = every(agents, FAILED)
        if not stopped.all():
            statuses[~stopped] = self._run(agents[~stopped])
        return statuses

    def _run(self, agents: Ints) -> Ints:
        bound = self._bound
        result = bound(agents)
        if bound.entry.category == "action":
            return bound.answer(result, agents.shape).astype(np.int8)
        self._is_endless = not (isinstance(result, tuple) and np.ndim(result[0]) == 2)
        velocities, done = (result, False) if self._is_endless else result
        if self._is_endless:
            self._context.crowd.routes.excuse(agents)
        velocities, done = bound.answer(velocities, (len(agents), 2)), bound.answer(done, agents.shape) > 0
        heard = np.isfinite(velocities).all(axis=1) & ~done
        self._context.state.orders.steer(agents[heard], velocities[heard])
        return done_where(done)


class _OneAtATime:
    """Each agent is at one of the parts. One hands over to the next, within the step, on its status in `moves_on`."""

    def __init__(
        self, context: Context, parts: tuple[written.Operation, ...], path: str, moves_on: Sequence[int] = ()
    ) -> None:
        self._moves_on = dict(enumerate(moves_on))
        self._parts = [build(context, part, f"{path}/{number}") for number, part in enumerate(parts)]
        self._written, self._at = parts, context.memory.column(f"{path}#", 0, np.int32)

    def start(self, agents: Ints) -> None:
        self._enter(agents, 0)

    def _enter(self, agents: Ints, number: int) -> None:
        self._at[agents] = number
        if len(agents) and number < len(self._parts):
            self._parts[number].start(agents)

    def tick(self, agents: Ints) -> Ints:
        statuses, at = every(agents, DONE), self._at[agents]
        for number in range(at.min(), len(self._parts)):
            rows = np.flatnonzero(at == number)
            if len(rows):
                statuses[rows] = result = self._parts[number].tick(agents[rows])
                if (status := self._moves_on.get(number)) is not None:
                    moving = rows[result == status]
                    at[moving] = number + 1
                    self._enter(agents[moving], number + 1)
        return statuses

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        outlooks = np.full(len(agents), ENDS)
        for number, rows in rows_by_value(self._at[agents]):
            if number < len(self._parts):
                status, was_followed = self._moves_on.get(number), outlook.is_followed
                outlook.is_followed |= status == DONE and number + 1 < len(self._parts)
                own = self._parts[number].foresee(agents[rows], outlook)
                outlook.is_followed = was_followed
                if status == FAILED:
                    own[own == GOES_ON] = ENDS
                for later in self._written[number + 1 :] if status is not None else ():
                    outlook.may_run(later, agents[rows[own == ENDS]])
                outlooks[rows] = own
        return outlooks


class _Branch(_OneAtATime):
    def __init__(self, context: Context, branch: written.Branch, path: str) -> None:
        super().__init__(context, (branch.then, branch.otherwise), path)
        self._test = BoundCondition(context, branch.when, f"{path}?")

    def start(self, agents: Ints) -> None:
        self._test.start(agents)
        holds = self._test(agents)
        self._test.use_up(agents[holds])
        self._enter(agents[holds], 0)
        self._enter(agents[~holds], 1)


class _Choice(_OneAtATime):
    def __init__(self, context: Context, choice: written.Compound, path: str) -> None:
        parts = [
            part if isinstance(part, written.Weighted) else written.Weighted(part, (1, 1)) for part in choice.parts
        ]
        super().__init__(context, tuple(part.body for part in parts), path)
        self._weights = [Quantity(context, part.weight, f"{path}*{number}") for number, part in enumerate(parts)]
        self._context, self._path = context, path

    def start(self, agents: Ints) -> None:
        for weight in self._weights:
            weight.start(agents)
        ends = np.cumsum([np.zeros(len(agents)), *(weight(agents) for weight in self._weights)], axis=0)
        chosen = np.count_nonzero(ends[1:] <= ends[-1] * self._context.memory.draw(agents, self._path), axis=0)
        for number in np.unique(chosen).tolist():
            self._enter(agents[chosen == number], number)


class _Parallel:
    """`together` ends with its last part, and the others with their first. Any failure fails the whole."""

    def __init__(self, context: Context, compound: written.Compound, path: str) -> None:
        self._orders, self._form, self._written = context.state.orders, compound.form, compound
        self._parts = [build(context, part, f"{path}/{number}") for number, part in enumerate(compound.parts)]
        self._running = [context.memory.column(f"{path}#{n}", False, np.bool_) for n in range(len(self._parts))]

    def start(self, agents: Ints) -> None:
        for part, running in zip(self._parts, self._running):
            running[agents] = True
            part.start(agents)

    def tick(self, agents: Ints) -> Ints:
        orders = self._orders
        weights, voices = orders.weight[agents], orders.voices[agents]
        left, ended = np.zeros(len(agents), np.bool_), every(agents, RUNNING)
        for part, running in zip(self._parts, self._running):
            rows = np.flatnonzero(running[agents] & (ended == RUNNING))
            if not len(rows):
                continue
            result = part.tick(agents[rows])
            running[agents[rows]] = result == RUNNING
            left[rows] |= result == RUNNING
            ended[rows] = np.where(result == FAILED, FAILED, RUNNING) if self._form == "together" else result
            if self._form == "priority":
                orders.weight[agents[orders.voices[agents] > voices]] = 0
        orders.weight[agents] = weights
        ended[(ended == RUNNING) & ~left] = DONE
        return ended

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        parts = [np.full(len(agents), ENDS) for _ in range(len(self._parts) or 1)]
        for part, running, outlooks in zip(self._parts, self._running, parts):
            if len(rows := np.flatnonzero(running[agents])):
                outlooks[rows] = part.foresee(agents[rows], outlook)
        if self._form == "together":
            return np.max(parts, axis=0)
        outlook.may_run(self._written, agents[(outlooks := either(parts)) == ENDS])
        return outlooks


class _Repeat:
    def __init__(self, context: Context, repeat: written.Repeat, path: str) -> None:
        self._body = build(context, repeat.body, f"{path}/0")
        self._times = Quantity(context, repeat.times or (np.inf, np.inf), f"{path}*")
        self._left = context.memory.column(f"{path}#", 0.0)
        self._context, self._written = context, repeat
        self._began = context.memory.column(f"{path}@", 0.0)

    def start(self, agents: Ints) -> None:
        self._times.start(agents)
        self._left[agents] = np.round(self._times(agents))
        self._again(agents)

    def _again(self, agents: Ints) -> None:
        agents = agents[self._left[agents] > 0]
        if len(agents):
            self._began[agents] = self._context.state.time
            self._body.start(agents)

    def tick(self, agents: Ints) -> Ints:
        statuses, rows = every(agents, RUNNING), np.flatnonzero(self._left[agents] > 0)
        while len(rows):
            result = self._body.tick(agents[rows])
            statuses[rows[result == FAILED]] = FAILED
            rows = rows[result == DONE]
            # The next round starts on this step, so a walk does not falter, unless this round took no time.
            took_time = self._began[agents[rows]] < self._context.state.time
            self._left[agents[rows]] -= 1
            self._again(agents[rows])
            rows = rows[took_time & (self._left[agents[rows]] > 0)]
        statuses[self._left[agents] <= 0] = DONE
        return statuses

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        outlooks = self._body.foresee(agents, outlook)
        outlook.may_run(self._written, agents[outlooks == ENDS])
        return outlooks if self._written.times else np.maximum(outlooks, GOES_ON)


class _Until:
    def __init__(self, context: Context, until: written.Until, path: str) -> None:
        self._body, self._test = (
            build(context, until.body, f"{path}/0"),
            BoundCondition(context, until.when, f"{path}?"),
        )
        self._written, self._passed = until, np.zeros(context.state.count, np.bool_)

    def start(self, agents: Ints) -> None:
        self._test.start(agents)
        self._body.start(agents)

    def tick(self, agents: Ints) -> Ints:
        over = self._test(agents)
        self._test.use_up(passing := agents[over])
        self._passed[passing], statuses = True, done_where(over)
        if not over.all():
            statuses[~over] = self._body.tick(agents[~over])
        return statuses

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        test = outlook.of_wait(self._test, agents, self._passed)
        outlook.may_run(self._written, agents[test == ENDS])
        return either([self._body.foresee(agents, outlook), test])


class _Modified:
    """An operation that runs with an amount of its own, such as a speed."""

    def __init__(
        self, context: Context, body: written.Operation, path: str, amount: written.Amount, limits: tuple[float, float]
    ) -> None:
        self._orders = context.state.orders
        self._body = build(context, body, f"{path}/0")
        self._amount = Quantity(context, amount, f"{path}*", limits)

    def start(self, agents: Ints) -> None:
        self._amount.start(agents)
        self._body.start(agents)

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        return self._body.foresee(agents, outlook)


class _Paced(_Modified):
    def tick(self, agents: Ints) -> Ints:
        orders = self._orders
        before, voices = orders.speed[agents], orders.voices[agents]
        orders.speed[agents] = self._amount(agents)
        statuses = self._body.tick(agents)
        silent = orders.voices[agents] == voices  # as is an evader who has seen nobody
        orders.speed[agents[silent]] = before[silent]
        return statuses


class _Weighted(_Modified):
    def tick(self, agents: Ints) -> Ints:
        before = self._orders.weight[agents]
        self._orders.weight[agents] = before * self._amount(agents)
        statuses = self._body.tick(agents)
        self._orders.weight[agents] = before
        return statuses
