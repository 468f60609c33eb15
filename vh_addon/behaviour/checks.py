"""Mistakes in the shape of a machine or graph. Each comes with the name of the state or situation that has it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from ..shot import operations as written
from ..shot.operations import Graph, Machine, Operation, State
from .registry import entries


def machine_mistakes(machine: Machine, sound: bool, misread: Collection[str]) -> Iterator[tuple[str, str]]:
    """`sound`: all links were understood. `misread`: states with mistakes, whose stand-ins prove nothing."""
    targets = {state.name: [each.to for each in state.transitions] for state in machine.states}
    reached = _reached([machine.start, *(each.to for each in machine.from_any)], targets)
    understood = [state for state in machine.states if state.name not in misread]
    for state in machine.states:
        if sound and state.name not in reached:
            remedy = f"Add a transition with `to: {state.name}`, or remove the state."
            yield state.name, f"state '{state.name}' cannot be reached from '{machine.start}'. {remedy}"
    for state in understood:
        if reason := _stuck(state):
            yield state.name, f"state '{state.name}' {reason}"
    instant = {
        state.name: [
            each.to
            for each in (*state.transitions, *(each for each in machine.from_any if each.to != state.name))
            if each.when is None and each.once == "done" and _is_instant(each.do)
        ]
        for state in understood
        if all(map(_is_instant, (state.enter, state.do, state.exit)))
    }
    while loop := _loop(instant):
        remedy = "Give one of its states a `wait`, or one of its transitions a `when`."
        yield loop[0], f"the loop {' → '.join(loop)} takes no time. {remedy}"
        instant = {name: others for name, others in instant.items() if name not in loop}


def graph_mistakes(graph: Graph) -> Iterator[tuple[str, str]]:
    successors = {each.name: each.next or () for each in graph.situations}
    starts = [each for each in graph.situations if each.start]
    # A start that always holds hides those after it.
    last = next((n for n, each in enumerate(starts) if each.when is None and not graph.strongest), len(starts))
    reached = _reached([each.name for each in starts[: last + 1]], successors)
    for each in graph.situations:
        if each.name not in reached and each.start:
            cause = f"'{starts[last].name}' comes before it and always holds"
            remedy = f"Move it up, or give '{starts[last].name}' a `when`."
            yield each.name, f"situation '{each.name}' cannot be reached: {cause}. {remedy}"
        elif each.name not in reached:
            yield each.name, f"situation '{each.name}' cannot be reached. List it in a `next`, or add `start: true`."


def _reached(starts: Iterable[str], targets: Mapping[str, Iterable[str]]) -> set[str]:
    reached, waiting = set(), list(starts)
    while waiting:
        if (name := waiting.pop()) not in reached:
            reached.add(name)
            waiting += targets.get(name, ())
    return reached


def _loop(targets: Mapping[str, Iterable[str]]) -> list[str]:
    try:
        TopologicalSorter(targets).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def _stuck(state: State) -> str | None:
    """Why a transition of this state can never fire, if that is plain."""
    patient = [each for each in state.transitions if not each.interrupt and each.once != "failed"]
    if patient and isinstance(state.do, Machine) and not any(inner.end for inner in state.do.states):
        return (
            f"goes to '{patient[0].to}' only from an end state of the machine inside it, which has none. "
            "Give that an end state, or give the transition a `when` and `interrupt: true`."
        )
    on_done = [each for each in patient if each.once == "done"]
    if on_done and _is_endless(state.do):
        return f"goes to '{on_done[0].to}' once it is done, but it never is. Add a `when`, or end its `do` with `for`."
    return None


def _is_endless(operation: Operation) -> bool:
    match operation:
        case written.Call(entry="wait"):
            return dict(operation.arguments).get("seconds") is None
        case written.Repeat():
            return operation.times is None
        case written.Compound(form="do" | "together"):
            return any(map(_is_endless, operation.parts))
    return False


def _is_instant(operation: Operation) -> bool:
    """Whether it is sure to be done on the step that starts it."""
    match operation:
        case written.Call(entry="wait"):
            return dict(operation.arguments).get("seconds") == (0, 0)
        case written.Call():
            return (entry := entries("operation").get(operation.entry)) is not None and entry.instant
        case written.Compound(form="do" | "together" | "choose"):
            return all(map(_is_instant, operation.parts))
        case written.Compound():
            return any(map(_is_instant, operation.parts))
        case written.Branch():
            return _is_instant(operation.then) and _is_instant(operation.otherwise)
        case written.Attempt() | written.Until() | written.Paced() | written.Weighted():
            return _is_instant(operation.body)
        case written.Machine():
            return all(
                all(map(_is_instant, (state.enter, state.do, state.exit, *(each.do for each in state.transitions))))
                and (state.end or any(each.when is None and each.once == "done" for each in state.transitions))
                for state in operation.states
            )
    return False
