"""Cutting agents out of a take, and putting them into another of the same shot."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import Flags, Ints
from ..base.names import fold
from ..shot.clock import STEP
from ..take.fields import Array, ByAgent, ByRecord, BySpan, ByStep, Spans
from ..take.model import Paths, Take, declared
from ..take.records import Gesture
from .trace_splicing import splice_traces, trace_of

Timed = Any  # a record of a field that goes by span


def ids_of(take: Take) -> Ints:
    """Return each agent's id in the shot, for a take that may hold only some of them."""
    return np.cumsum([0, *(group.count for group in take.shot.groups)])[take.groups] + take.numbers


def whole_paths(take: Take) -> Paths:
    """Copy the paths from the start of the pre-roll: (steps, agents), in metres from the world's origin and radians."""
    parts = [each for each in (take.pre_roll, take) if each]
    return Paths(*(np.concatenate([getattr(each, name) for each in parts]) for name in Paths._fields))


def with_paths(take: Take, paths: Paths) -> Take:
    """Return the take with these paths, which are as `whole_paths` gives them."""
    early = take.shot.pre_roll_steps
    positions, headings, present = paths.at(slice(early, None))
    pre_roll = paths.at(slice(early)) if early else None
    return replace(take, positions=positions, headings=headings, present=present, pre_roll=pre_roll)


def at_steps(take: Take, steps: Ints | slice) -> Take:
    """Return the take with only these rows of each field that goes by step."""
    return replace(take, **{name: values[steps] for name, values in take.values(ByStep).items()})


def subset(take: Take, agents: Ints) -> Take:
    """Return a take of these agents alone, numbered in this order."""
    rows = dict(zip(agents.tolist(), range(len(agents))))
    cut = {name: np.take(values, agents, axis=1) for name, values in take.values(ByStep).items()}
    cut |= {name: values[agents] for name, values in take.values(ByAgent).items()}
    for name, by_agent in (take.values(BySpan) | take.values(ByRecord)).items():
        cut[name] = {rows[agent]: value for agent, value in by_agent.items() if agent in rows}
    return replace(
        take,
        pre_roll=Paths._make(np.take(each, agents, axis=1) for each in take.pre_roll) if take.pre_roll else None,
        characters=[take.characters[agent] for agent in rows] if take.characters else (),
        incidents=tuple(each._replace(agent=rows[each.agent]) for each in take.incidents if each.agent in rows),
        trace=trace_of(take.trace, agents),
        unnoted=None,
        **cut,
    )


def splice(base: Take, other: Take, agents: Ints, until: Ints | None = None) -> Take:
    """Return `base` with `agents` replaced by all of `other`'s, in order, up to `until` steps from the first frame."""
    steps = len(base.positions)
    until = np.full(len(agents), steps) if until is None else until
    ids, ends = agents.tolist(), np.where(until >= steps, np.inf, until)
    limits = dict(zip(ids, ends.tolist()))
    new: dict[str, Any] = {name: base.filled(name).copy() for name in base.values(Array) | other.values(Array)}
    for name in new.keys() & declared(ByAgent):
        new[name][agents] = other.filled(name)
    for step in np.unique(until).tolist():
        rows = np.flatnonzero(until == step)
        for name in new.keys() & declared(ByStep):
            new[name][:step, agents[rows]] = other.filled(name)[:step, rows]
    for name, each in declared(ByRecord).items():
        kept = {agent: one for agent, one in getattr(base, name).items() if each.lasting or agent not in limits}
        new[name] = kept | {ids[row]: one for row, one in getattr(other, name).items()}
    new |= {name: _spliced(getattr(base, name), getattr(other, name), limits) for name in declared(BySpan)}
    if base.pre_roll and other.pre_roll:
        new["pre_roll"] = Paths._make(each.copy() for each in base.pre_roll)
        for own, given in zip(new["pre_roll"], other.pre_roll):
            own[:, agents] = given
    later = np.maximum(base.arrival_steps[agents], ends)
    new["arrival_steps"][agents] = np.where(other.arrival_steps < ends, other.arrival_steps, later)
    if "seeds" in new and (new["seeds"] == base.shot.seed).all():
        new["seeds"] = None
    incidents = [each for each in base.incidents if each.step >= limits.get(each.agent, -np.inf)]
    incidents += [each._replace(agent=ids[each.agent]) for each in other.incidents if each.step < ends[each.agent]]
    trace = splice_traces(base.trace, other.trace, agents, ends, len(base.groups))
    handled = {mover for row, each in other.gestures.items() if np.isinf(ends[row]) for mover in movers_handled(each)}
    moved = {**base.moved, **{mover: track for mover, track in other.moved.items() if mover in handled}}
    return replace(base, incidents=tuple(incidents), trace=trace, moved=moved, **new)


def without_notes(take: Take, chosen: Flags | None = None) -> Take:
    """Return the take with the chosen agents, or all, as they were simulated."""
    if take.unnoted is None:
        return take
    ids = ids_of(take)
    agents = np.searchsorted(ids, ids_of(take.unnoted))
    undone = np.ones(len(agents), np.bool_) if chosen is None else chosen[agents]
    restored = splice(take, subset(take.unnoted, np.flatnonzero(undone)), agents[undone]) if undone.any() else take
    left = None if undone.all() else subset(take.unnoted, np.flatnonzero(~undone))
    doors = automatic_doors(take)  # as they were before they opened for noted agents
    moved = {mover: track for mover, track in restored.moved.items() if mover not in doors}
    moved |= {mover: track for mover, track in take.unnoted.moved.items() if mover in doors}
    return replace(restored, unnoted=left, castings=take.castings, moved=moved)


def automatic_doors(take: Take) -> dict[int, Flags]:
    """Find each automatic door among the movers, with a flag for each mover that is its sensor."""
    things, found = [mover.thing for mover in take.world.movers], dict[int, Flags]()
    for number, door in enumerate(thing.door for thing in things):
        if door:
            sensors = [t.name == door.opens_for or (t.trigger and fold(t.name) == door.opens_on) for t in things]
            found |= {number: np.array(sensors)} if any(sensors) else {}
    return found


def movers_handled(gestures: Sequence[Gesture]) -> set[int]:
    return {int(gesture.numbers["mover"]) for gesture in gestures if "mover" in gesture.numbers}


def without_lost_loads(take: Take, before: Take) -> Take:
    """Leave where it was whatever was moved only by the hands of agents who have gone since `before`."""
    then, now = (set[int]().union(*map(movers_handled, each.gestures.values())) for each in (before, take))
    return replace(take, moved={mover: track for mover, track in take.moved.items() if mover not in then - now})


def _spliced(base: Spans[Timed], other: Spans[Timed], limits: Mapping[int, float]) -> Spans[Timed]:
    found = dict(base)
    for row, (agent, step) in enumerate(limits.items()):
        if records := _joined(other.get(row, ()), found.pop(agent, ()), step * STEP):
            found[agent] = records
    return found


def _joined(before: Sequence[Timed], after: Sequence[Timed], cut: float) -> list[Timed]:
    """What is under way at the cut goes on if both have it. Else the one ends there, and the other starts."""
    shared = {_kind(each) for each in before if each.start < cut < each.end}
    shared &= {_kind(each) for each in after if each.start < cut < each.end}
    early = [each._replace(end=min(each.end, cut)) for each in before if each.start < cut and _kind(each) not in shared]
    late = [each if _kind(each) in shared else _from(each, cut) for each in after if each.end > cut]
    return sorted(early + late, key=lambda each: each.start)


def _kind(record: Timed) -> tuple[object, ...]:
    return record[0], round(record.start / STEP), getattr(record, "parts", ())


def _from(record: Timed, time: float) -> Timed:
    if record.start >= time:
        return record
    if isinstance(record, Gesture) and record.target is not None:
        skipped = min(round((time - record.start) / STEP), len(record.target) - 1)
        return record._replace(start=time, target=record.target[skipped:])
    return record._replace(start=time)
