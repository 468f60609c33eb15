"""A state machine as it runs: on each step its agents sense, decide, and then act. docs/behaviours.md has the rules."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..crowd.statuses import DONE, FAILED, RUNNING
from ..crowd.tracer import Activity
from ..shot.operations import NOTHING, Machine, Operation, State, Transition
from ..take.trace import TracedTransition
from .context import Context
from .exits import stop_all, wind_down_all
from .partition import rows_by_value
from .statuses import done_where, every
from .transitions import (
    ABANDONING,
    CROSSING,
    DOING,
    ENTERING,
    EXITING,
    FRESH,
    HAS_FAILED,
    HELD,
    IS_DONE,
    OVER,
    PHASES,
    UNWINDING,
    Edge,
    Option,
    choose,
    open_phases,
    rank,
)
from .wait_analysis import ENDS, GOES_ON, RESTS, Outlook, either

if TYPE_CHECKING:
    from .runtime import Node

Build = Callable[[Context, Operation, str], "Node"]

# Why an agent leaves a state. The machine's edges are numbered on from these.
_FINISHING, _FAILING, _STOPPED, _FIRST_EDGE = range(4)
_PHASE_NAMES = {ENTERING: "entering", IS_DONE: "done", HAS_FAILED: "failed", CROSSING: "in transition"}
_PHASE_NAMES |= {DOING: "doing", UNWINDING: "exiting", EXITING: "exiting", ABANDONING: "exiting", OVER: "ended"}


@dataclass
class _State:
    written: State
    name: int  # in the trace
    path: str
    enter: "Node | None"
    do: "Node | None"
    exit: "Node | None"
    inner: list["RunningMachine"]
    edges: list[Edge]
    options: list[Option]
    start_link: int
    catches: bool  # it has a transition for failure
    left_on: Ints  # the tick on which each agent last left it; of no meaning after that tick


class RunningMachine:
    def __init__(self, context: Context, machine: Machine, path: str, build: Build) -> None:
        self._context, self._tracer, self._build, self._history = context, context.tracer, build, machine.history
        self._numbers = {state.name: number for number, state in enumerate(machine.states)}
        self._written, self._first, self._ticks = machine, self._numbers[machine.start], 0
        self._has_ended = False  # for anyone, on this tick
        self._edges: list[Edge] = []
        self._in_edges: list[RunningMachine] = []
        self._context.machines.append(self)
        self._from_any = self._add_edges(machine.from_any, f"{path}/any")
        self._states = [self._built(state, f"{path}/{state.name!r}") for state in machine.states]
        self._names = np.array([state.name for state in self._states], np.int32)
        self._ends = np.array([state.end for state in machine.states])
        self._deciding = np.array([_deciding_phases(state) for state in self._states]).ravel()
        column = context.memory.column
        # These index tables, which numpy does quickest with its own type of integer.
        self._state, self._phase = column(f"{path}#", 0, np.intp), column(f"{path}#phase", OVER, np.intp)
        self._why = column(f"{path}#why", _FINISHING, np.int32)
        self._bound_for = column(f"{path}#next", self._first, np.int32)  # the state that it is in, or on its way to
        self._shown = column(f"{path}#shown", 0, np.int32)  # the innermost state when `do` ended

    def _node(self, operation: Operation, path: str) -> "Node | None":
        return None if operation == NOTHING else self._build(self._context, operation, path)

    def _add_edges(self, transitions: tuple[Transition, ...], path: str) -> dict[int, Edge]:
        added = {}
        for number, each in enumerate(transitions):
            with self._context.inside(self._context.outer, self._in_edges):
                actions = self._node(each.do, f"{path}>{number}/do")
            edge = Edge(self._context, each, f"{path}>{number}", self._numbers[each.to], actions)
            added[_FIRST_EDGE + len(self._edges)] = edge
            self._edges.append(edge)
        return added

    def _built(self, state: State, path: str) -> _State:
        context, tracer = self._context, self._tracer
        inner: list[RunningMachine] = []
        name = context.full_name(state.name)
        with context.inside(name, inner):
            enter, do = self._node(state.enter, f"{path}/enter"), self._node(state.do, f"{path}/do")
        with context.inside(name, []):
            exit_, own = self._node(state.exit, f"{path}/exit"), self._add_edges(state.transitions, path)
        options = []
        for from_any, edges in ((False, own), (True, self._from_any)):
            for place, (number, edge) in enumerate(edges.items()):
                written = edge.written
                kind, target = "interrupt" if written.interrupt else "transition", context.full_name(written.to)
                link = TracedTransition(kind, name, target, written.origin, edge.parts, written.once, from_any, place)
                options.append(Option(edge, number, tracer.add_link(link), from_any, open_phases(written, from_any)))
        catches = any(
            option.edge.written.once == "failed" and not (option.from_any and option.edge.written.to == state.name)
            for option in options
        )
        return _State(
            state, tracer.add_name(name), path, enter, do, exit_, inner, list(own.values()), sorted(options, key=rank),
            tracer.add_link(TracedTransition("start", "", name, state.origin)), catches,
            np.zeros(self._context.state.count, np.int32),
        )  # fmt: skip

    def start(self, agents: Ints) -> None:
        if not self._history:
            self._bound_for[agents] = self._first
        self._state[agents], self._phase[agents] = self._bound_for[agents], FRESH
        for edge in self._from_any.values():
            edge.start(agents)

    def tick(self, agents: Ints) -> Ints:
        states, phases = self._begin_tick(agents), self._phase.take(agents)
        # A watched agent's transitions are shown even where none could fire.
        deciding = self._deciding.take(states * PHASES + phases) if self._tracer.watched is None else phases != FRESH
        self._decide(agents if deciding.all() else agents[deciding.nonzero()[0]])
        self._act(agents)
        return self._statuses(agents)

    def _statuses(self, agents: Ints) -> Ints:
        if not self._has_ended:
            return every(agents, RUNNING)
        statuses = done_where(self._phase.take(agents) == OVER)
        if len(over := statuses.nonzero()[0]):
            statuses[over[self._why[agents[over]] == _FAILING]] = FAILED
        return statuses

    def _begin_tick(self, agents: Ints) -> Ints:
        self._ticks, self._has_ended = self._ticks + 1, False
        states = self._state.take(agents)
        self._tracer.state[agents] = self._names.take(states)
        return states

    def foresee(self, agents: Ints, outlook: Outlook) -> Ints:
        """One who can leave its state at all may come to any other."""
        outlooks = np.full(len(agents), ENDS)
        for code, rows in rows_by_value(self._state[agents] * PHASES + self._phase[agents]):
            (number, phase), some = divmod(code, PHASES), agents[rows]
            state = self._states[number]
            if node := {ENTERING: state.enter, DOING: state.do, EXITING: state.exit}.get(phase):
                ways = [node.foresee(some, outlook)]
            else:
                ways = [np.full(len(some), RESTS if phase in (IS_DONE, HAS_FAILED) else ENDS)]
            for option in state.options:
                if option.open_in[phase] and not (option.from_any and option.edge.target == number):
                    ways.append(option.edge.foresee(some, outlook))
            outlooks[rows] = np.where(state.catches & (ways[0] == GOES_ON), ENDS, either(ways))
        outlook.may_run(self._written, agents[outlooks == ENDS])
        return outlooks if self._ends.any() else np.maximum(outlooks, GOES_ON)

    # For the operations round this one.

    def is_live(self, agents: Ints) -> Flags:
        phases = self._phase.take(agents)
        return np.logical_and(phases != FRESH, phases != OVER)

    def holds_back(self, agents: Ints) -> Flags:
        """Whether each is still on its way to an end state, here or further in."""
        states, phases = self._state.take(agents), self._phase.take(agents)
        busy = ~self._ends.take(states) | (phases != DOING)
        for number, state in enumerate(self._states):
            if state.inner and state.written.end and len(rows := (~busy & (states == number)).nonzero()[0]):
                busy[rows] = _held(state, agents[rows])
        return busy & self.is_live(agents)

    def stop(self, agents: Ints, for_good: bool) -> Flags:
        """Begin to leave the present state, and say who was in one. History is kept unless it is `for_good`."""
        if not len(agents := agents[live := self.is_live(agents)]):
            return live
        self._abandon(agents[self._phase[agents] == CROSSING])
        for number, rows in rows_by_value(self._state[agents]):
            self._leave(self._states[number], agents[rows], _STOPPED, for_good)
        if for_good:
            self._bound_for[agents] = self._first
        return live

    def wind_down(self, agents: Ints) -> Ints:
        """Go on with the exit actions after `stop`."""
        statuses = every(agents, DONE)
        if (live := self.is_live(agents)).any():
            self._begin_tick(agents[live])
            self._act(agents[live])
            statuses[live] = self._statuses(agents[live])
        return statuses

    # Deciding.

    def _decide(self, agents: Ints) -> None:
        if not len(agents):
            return
        shared = {number: edge.degrees(agents) for number, edge in self._from_any.items()}
        for number, rows in rows_by_value(self._state.take(agents)):
            if (state := self._states[number]).options:
                some = agents[rows]
                degrees = [
                    [part[rows] for part in shared[option.number]] if option.from_any else option.edge.degrees(some)
                    for option in state.options
                ]
                self._decide_in(state, some, degrees)

    def _decide_in(self, state: _State, agents: Ints, degrees: list[list[Floats]]) -> None:
        watched = self._tracer.row_of_watched(agents)
        if all(degrees) and watched is None:
            # On most steps few conditions hold, and only those agents need a closer look.
            if not len(some := (reduce(np.maximum, [parts[0] for parts in degrees]) >= 0.5).nonzero()[0]):
                return
            agents, degrees = agents[some], [[part[some] for part in parts] for parts in degrees]
        phases = self._phase.take(agents)
        if state.inner and any(option.open_in[DOING] > option.open_in[HELD] for option in state.options):
            phases[(phases == DOING) & _held(state, agents)] = HELD
        ready, kept = np.empty((len(degrees), len(agents)), np.bool_), np.zeros(len(agents), np.bool_)
        for number, (option, parts) in enumerate(zip(state.options, degrees)):
            holds, open_ = parts[0] >= 0.5 if parts else np.True_, option.open_in.take(phases)
            if option.from_any:
                # It does not restart its own target, and while it holds there it keeps off those ranked below it.
                there = self._bound_for[agents] == option.edge.target
                open_ &= ~(there | kept)
                if option.edge.written.once is None:
                    kept |= there & holds
            if option.edge.weight:
                open_ &= option.edge.weight(agents) > 0
            ready[number] = holds & open_ if parts else open_
            if watched is not None:
                self._tracer.read(watched, option.link, parts, np.broadcast_to(holds, agents.shape), open_)
        if not len(moving := (ready[0] if len(ready) == 1 else ready.any(axis=0)).nonzero()[0]):
            return
        if len(ready) == 1:
            self._fire(state, state.options[0], agents[moving], [part[moving] for part in degrees[0]])
            return
        chosen = choose(self._context, agents[moving], state.options, ready[:, moving], state.path)
        for number, rows in rows_by_value(chosen):
            firing = moving[rows]
            self._fire(state, state.options[number], agents[firing], [part[firing] for part in degrees[number]])

    def _fire(self, state: _State, option: Option, agents: Ints, degrees: list[Floats]) -> None:
        self._tracer.fire(agents, option.link, degrees)
        self._context.crowd.events.clear(agents)
        option.edge.taken[agents] = True
        state.left_on[agents], self._bound_for[agents] = self._ticks, option.edge.target
        if option.from_any:
            option.edge.start(agents)
            if len(crossing := agents[self._phase[agents] >= CROSSING]):
                self._why[crossing] = option.number
                self._abandon(crossing)
                agents = np.setdiff1d(agents, crossing)
        if state.inner or state.exit:
            self._leave(state, agents, option.number, not option.edge.written.interrupt)
        elif len(agents):
            self._why[agents] = option.number
            self._cross(option.number, agents)

    # Acting. Each phase's method returns those who have moved on to another.

    def _act(self, agents: Ints) -> None:
        pending = agents
        while len(pending):
            moved = [
                self._advance(self._states[code // PHASES], code % PHASES, pending.take(rows))
                for code, rows in rows_by_value(self._state.take(pending) * PHASES + self._phase.take(pending))
            ]
            pending = np.concatenate(moved)
            pending.sort()
        if (row := self._tracer.row_of_watched(agents)) is not None:
            state, phase = self._states[self._state[agents[row]]], _PHASE_NAMES[int(self._phase[agents[row]])]
            self._tracer.activities.append(Activity(self._tracer.names[state.name], phase, state.written.origin))

    def _advance(self, state: _State, phase: int, agents: Ints) -> Ints:
        if phase == FRESH:
            self._tracer.fire(agents, state.start_link)
            self._enter(int(self._state[agents[0]]), agents)
            return agents
        if phase == ENTERING:
            done, failed = _run(state.enter, agents)
            self._begin_doing(state, done)
            self._end_doing(state, failed, HAS_FAILED)
        elif phase == DOING:
            done, failed = _run(state.do, agents)
            if not len(done) + len(failed):
                return done
            self._end_doing(state, done, IS_DONE)
            self._end_doing(state, failed, HAS_FAILED)
        elif phase in (IS_DONE, HAS_FAILED):
            return self._rest(state, phase, agents)
        elif phase == UNWINDING:
            return self._unwind(state, agents)
        elif phase == EXITING:
            done, failed = _run(state.exit, agents)
            self._finish(failed, _FAILING)
            self._go_on_leaving(done)
        elif phase == CROSSING:
            return self._go_on_crossing(agents)
        elif phase == ABANDONING:
            done, failed = self._wound_down(self._in_edges, agents), agents[:0]
            self._go_on_leaving(done)
        else:
            return agents[:0]
        return np.concatenate([done, failed])

    def _enter(self, number: int, agents: Ints) -> None:
        state = self._states[number]
        self._state[agents], self._tracer.state[agents] = number, state.name
        for edge in state.edges:
            edge.start(agents)
        if state.enter:
            self._phase[agents] = ENTERING
            state.enter.start(agents)
        else:
            self._begin_doing(state, agents)

    def _begin_doing(self, state: _State, agents: Ints) -> None:
        self._phase[agents] = DOING
        if state.do and len(agents):
            state.do.start(agents)

    def _end_doing(self, state: _State, agents: Ints, phase: int) -> None:
        if len(agents):
            self._phase[agents], self._shown[agents] = phase, self._tracer.state[agents]
            # Deciding again at once keeps a walk from faltering. A state is left once a step, so loops end.
            if state.options and len(agents := agents[state.left_on[agents] != self._ticks]):
                self._decide_in(state, agents, [option.edge.degrees(agents) for option in state.options])

    def _rest(self, state: _State, phase: int, agents: Ints) -> Ints:
        self._tracer.state[agents] = self._shown[agents]
        if state.written.end if phase == IS_DONE else not state.catches:
            why = _FINISHING if phase == IS_DONE else _FAILING
            if state.inner or state.exit:
                self._leave(state, agents, why, for_good=True)
                return agents
            self._finish(agents, why)
        return agents[:0]

    def _leave(self, state: _State, agents: Ints, why: int, for_good: bool) -> None:
        self._why[agents] = why
        if len(agents := agents[self._phase[agents] < UNWINDING]):
            self._phase[agents] = UNWINDING
            stop_all(state.inner, agents, for_good)
            if not state.inner:
                self._unwind(state, agents)

    def _unwind(self, state: _State, agents: Ints) -> Ints:
        if state.inner:
            agents = self._wound_down(state.inner, agents)
        self._phase[agents] = EXITING
        if state.exit and len(agents):
            self._tracer.state[agents] = state.name
            state.exit.start(agents)
        return agents

    def _abandon(self, agents: Ints) -> None:
        self._phase[agents] = ABANDONING
        stop_all(self._in_edges, agents)

    def _wound_down(self, machines: list["RunningMachine"], agents: Ints) -> Ints:
        busy, failed = wind_down_all(machines, agents)
        self._why[agents[failed]] = _FAILING
        return agents[~busy]

    def _go_on_leaving(self, agents: Ints) -> None:
        for why, rows in rows_by_value(self._why[agents]):
            self._cross(why, agents[rows])

    def _cross(self, why: int, agents: Ints) -> None:
        if why < _FIRST_EDGE:
            self._finish(agents, why)
        elif actions := self._edges[why - _FIRST_EDGE].actions:
            self._phase[agents], self._tracer.state[agents] = CROSSING, self._names[self._state[agents]]
            actions.start(agents)
        else:
            self._enter(self._edges[why - _FIRST_EDGE].target, agents)

    def _go_on_crossing(self, agents: Ints) -> Ints:
        arrived = []
        for why, rows in rows_by_value(self._why[agents]):
            edge = self._edges[why - _FIRST_EDGE]
            done, failed = _run(edge.actions, agents[rows])
            self._finish(failed, _FAILING)
            if len(done):
                self._enter(edge.target, done)
            arrived.append(done)
        return np.concatenate(arrived)

    def _finish(self, agents: Ints, why: int) -> None:
        if not len(agents):
            return
        self._phase[agents], self._why[agents], self._has_ended = OVER, why, True
        if why != _STOPPED:
            self._bound_for[agents] = self._first


def _deciding_phases(state: _State) -> Flags:
    """Conditions are read on every step, as those over time must not miss one. The rest wait for their phase."""
    if any(option.edge.parts for option in state.options):
        return np.arange(PHASES) != FRESH
    return np.logical_or.reduce([np.zeros(PHASES, np.bool_), *(option.open_in for option in state.options)])


def _held(state: _State, agents: Ints) -> Flags:
    return np.logical_or.reduce([machine.holds_back(agents) for machine in state.inner])


def _run(node: "Node | None", agents: Ints) -> tuple[Ints, Ints]:
    """Tick it, and give those who are done and those who have failed."""
    if node is None:
        return agents, agents[:0]
    statuses = node.tick(agents)
    if not len(ended := (statuses != RUNNING).nonzero()[0]):
        return agents[:0], agents[:0]
    agents, statuses = agents[ended], statuses[ended]
    return agents[statuses == DONE], agents[statuses == FAILED]
