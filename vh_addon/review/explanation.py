"""What one agent was doing on a frame, and why, as plain data.

A Take holds why transitions fired. The values of those that did not are far too many to keep for everyone, so the shot
is simulated again while one agent is watched. That gives the same crowd, as watching asks nothing more of it.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..base.errors import InputError
from ..base.progress import Progress, Steps
from ..crowd.tracer import ConditionValues
from ..shot.clock import STEP
from ..shot.model import Shot
from ..simulation.loop import StepLoop, step_count
from ..take.model import steps_at
from ..take.records import STATE_NAMES
from ..take.trace import Trace, TracedTransition
from ..world.model import World

FORMAT_VERSION = 1  # of an explanation as JSON
_RECENT = 5  # transitions that are printed


@dataclass(frozen=True)
class ActiveState:
    name: str
    phase: str
    origin: str


@dataclass(frozen=True)
class Value:
    condition: str
    degree: float
    depth: int  # 0 for the whole condition, 1 for its parts, and so on
    origin: str


@dataclass(frozen=True)
class Way:
    """A transition or situation, as it was judged on one frame."""

    frame: int
    kind: str
    source: str
    target: str
    origin: str
    once: str | None
    from_any: bool
    number: int
    values: tuple[Value, ...]
    verdict: str  # "fired", "does not hold", "must wait" or "holds"


@dataclass(frozen=True)
class Explanation:
    agent: int
    group: str
    frame: int
    present: bool
    state: str  # as in the trajectories
    veto: str | None  # why a controller took this step's decisions back
    active: tuple[ActiveState, ...]  # outermost first
    ways: tuple[Way, ...]
    variables: dict[str, float]
    events: tuple[str, ...]  # that wait in its buffer
    transitions: tuple[Way, ...]  # all up to this frame


def check_question(shot: Shot, agent: int, frame: int) -> None:
    """Raise an InputError unless the shot has this agent and this frame."""
    count, frames, mistakes = shot.agent_count, shot.frame_range, []
    if not 0 <= agent < count:
        mistakes.append(f"{shot.origin}: there is no agent {agent}. Give an id from 0 to {count - 1}.")
    if frame not in frames:
        mistakes.append(f"{shot.origin}: there is no frame {frame}. Give one from {frames[0]} to {frames[-1]}.")
    if mistakes:
        raise InputError(*mistakes)


def explain(shot: Shot, world: World, agent: int, frame: int, threads: int | None = None) -> Steps[Explanation]:
    """Simulate as far as a frame, and return what the agent was doing on it, and why."""
    return (yield from explain_frames(shot, world, agent, [frame], threads))[frame]


def explain_frames(
    shot: Shot, world: World, agent: int, frames: Sequence[int], threads: int | None = None
) -> Steps[dict[int, Explanation]]:
    """Explain many frames for the price of one simulation, as far as the last of them."""
    for frame in (min(frames), max(frames)):
        check_question(shot, agent, frame)
    steps = {frame: int(steps_at(shot, np.array(frame))) + shot.pre_roll_steps for frame in frames}
    loop = StepLoop(shot, world, step_count(shot), threads)
    tracer, seen, last = loop.tracer, {}, max(steps.values())
    tracer.watched, one, wanted = agent, np.array([agent]), set(steps.values())
    at_once = loop.steps_per_slice
    for first in range(0, last + 1, at_once):
        yield Progress("Simulating", first / (last + 1))
        with loop.workers:
            for step in range(first, min(first + at_once, last + 1)):
                tracer.activities, tracer.readings = [], {}
                events = loop.events.waiting(agent)
                loop.decide()
                loop.propose()
                loop.check()
                if step in wanted:
                    active = sorted({each.name: each for each in tracer.activities}.values())
                    seen[step] = (
                        bool(loop.state.present[agent]),
                        tracer.names[tracer.state[agent]] or STATE_NAMES[loop.planner.states()[agent]],
                        loop.verdicts.reasons[loop.verdicts.vetoes[agent]] or None,
                        tuple(ActiveState(*each) for each in active),
                        list(tracer.readings.values()),
                        {name: float(loop.variables.get(name, one)[0]) for name in loop.variables.names()},
                        events,
                    )
                loop.commit()
    trace, group, found = tracer.trace(), shot.groups[loop.state.groups[agent]].name, {}
    firings, history = trace.firings(agent), transitions_of(shot, trace, agent)
    when = [firing.step + shot.pre_roll_steps for firing in firings]
    for frame, step in steps.items():
        present, state, veto, states, readings, variables, events = seen[step]
        fired = [firing.link for firing in firings[bisect_right(when, step - 1) : bisect_right(when, step)]]
        ways = tuple(_way(frame, each.link, each.degrees, _verdict(each, fired)) for each in readings)
        past = history[: bisect_right(when, step)]
        found[frame] = Explanation(agent, group, frame, present, state, veto, states, ways, variables, events, past)
    return found


def transitions_of(shot: Shot, trace: Trace, agent: int) -> tuple[Way, ...]:
    """Return an agent's transitions from a trace, each with the first frame to show it, even past the last."""
    first, rate = shot.frame_range.start, shot.frame_rate
    return tuple(
        _way(first + math.ceil(step * STEP * rate - 1e-6), link, degrees, "fired")
        for step, link, degrees in trace.firings(agent)
    )


def _verdict(reading: ConditionValues, fired: list[TracedTransition]) -> str:
    if any(link is reading.link for link in fired):
        return "fired"
    return "does not hold" if not reading.holds else "holds" if reading.open else "must wait"


def _way(frame: int, link: TracedTransition, degrees: Sequence[float], verdict: str) -> Way:
    values = tuple(Value(part.text, round(x, 4), part.depth, part.origin) for part, x in zip(link.parts, degrees))
    return Way(
        frame, link.kind, link.source, link.target, link.origin, link.once, link.from_any, link.number, values, verdict
    )


def as_lines(answer: Explanation) -> Iterator[str]:
    """Yield an explanation as lines for the terminal."""
    absent = "" if answer.present else " (not in the shot)"
    yield f"Agent {answer.agent} of '{answer.group}' on frame {answer.frame}: {answer.state}{absent}"
    if answer.veto:
        yield f"A controller vetoed this step ({answer.veto}), so what it decided was taken back."
    yield "Active:" if answer.active else "No state machine or situation graph is running."
    for state in answer.active:
        yield f"  {state.name}: {state.phase}  ({state.origin})"
    if answer.ways:
        yield "Conditions:"
    for way in answer.ways:
        yield f"  {way.target if way.kind == 'situation' else _title(way)}: {way.verdict}  ({way.origin})"
        yield from _value_lines(way)
    if answer.variables:
        yield f"Variables: {', '.join(f'{name} = {value:g}' for name, value in answer.variables.items())}"
    if answer.events:
        yield f"Events waiting: {', '.join(answer.events)}"
    if count := len(answer.transitions):
        yield "Transitions:" if count <= _RECENT else f"Transitions (the last {_RECENT} of {count}):"
    for way in answer.transitions[-_RECENT:]:
        yield f"  frame {way.frame}: {_title(way)}  ({way.origin})"
        yield from _value_lines(way)


def _title(way: Way) -> str:
    notes = [f"once {way.once}" if way.once else "", "interrupt" if way.kind == "interrupt" else ""]
    source = way.source or ("start" if way.kind == "start" else "none")
    return ", ".join(filter(None, [f"{source} -> {way.target or 'none'}", *notes]))


def _value_lines(way: Way) -> Iterator[str]:
    for value in way.values:
        yield f"    {value.degree:.2f}  {'  ' * value.depth}{value.condition}"
