"""Cutting agents out of a take, and putting them into another of the same shot."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Flags, Ints
from ..base.names import fold
from ..shot.clock import STEP
from ..take.model import Paths, Take
from ..take.records import Expression, Gesture, Play, Utterance
from ..world.geometry.scenery import ObjectTrack
from .trace_splicing import splice_traces, trace_of

Spell = TypeVar("Spell", Gesture, Play, Utterance, Expression)
Value = TypeVar("Value")

SPELLS = ("gestures", "plays", "utterances", "expressions")


def ids_of(take: Take) -> Ints:
    """In its shot, of a take that may hold only some of the agents."""
    return np.cumsum([0, *(group.count for group in take.shot.groups)])[take.groups] + take.numbers


def whole_paths(take: Take) -> Paths:
    """From the start of the pre-roll, in arrays of their own."""
    parts = [each for each in (take.pre_roll, take) if each]
    return Paths(*(np.concatenate([getattr(each, name) for each in parts]) for name in Paths._fields))


def with_paths(take: Take, paths: Paths) -> Take:
    early = take.shot.pre_roll_steps
    positions, headings, present = paths.at(slice(early, None))
    pre_roll = paths.at(slice(early)) if early else None
    return replace(take, positions=positions, headings=headings, present=present, pre_roll=pre_roll)


def subset(take: Take, agents: Ints) -> Take:
    rows = dict(zip(agents.tolist(), range(len(agents))))

    def renumbered(by_agent: Mapping[int, Value]) -> dict[int, Value]:
        return {rows[agent]: value for agent, value in by_agent.items() if agent in rows}

    def columns(values: NDArray[Any]) -> NDArray[Any]:
        return np.take(values, agents, axis=1)

    by_agent = *SPELLS, "castings", "squeezes", "noted"
    maps: dict[str, Any] = {name: renumbered(getattr(take, name)) for name in by_agent}
    return replace(
        take,
        groups=take.groups[agents],
        numbers=take.numbers[agents],
        positions=columns(take.positions),
        headings=columns(take.headings),
        states=columns(take.states),
        present=columns(take.present),
        pre_roll=Paths(*map(columns, take.pre_roll)) if take.pre_roll else None,
        moods=None if take.moods is None else columns(take.moods),
        arrival_steps=take.arrival_steps[agents],
        seeds=None if take.seeds is None else take.seeds[agents],
        characters=[take.characters[agent] for agent in rows] if take.characters else (),
        incidents=tuple(each._replace(agent=rows[each.agent]) for each in take.incidents if each.agent in rows),
        trace=trace_of(take.trace, agents),
        unnoted=None,
        **maps,
    )


def splice(base: Take, other: Take, agents: Ints, until: Ints | None = None) -> Take:
    """`base`, in which these agents are those of `other`: throughout, or before their step in `until`."""
    steps, early = len(base.positions), base.shot.pre_roll_steps
    until = np.full(len(agents), steps) if until is None else until
    paths, theirs, states = whole_paths(base), whole_paths(other), np.array(base.states)
    moods = None if base.moods is None and other.moods is None else _moods(base).copy()
    for step in np.unique(until).tolist():
        rows = np.flatnonzero(until == step)
        for own, given in zip(paths, theirs):
            own[: early + step, agents[rows]] = given[: early + step, rows]
        states[:step, agents[rows]] = other.states[:step, rows]
        if moods is not None:
            moods[:step, agents[rows]] = _moods(other)[:step, rows]
    ids, ends = agents.tolist(), np.where(until >= steps, np.inf, until)
    limits = dict(zip(ids, ends.tolist()))
    arrivals, seeds = base.arrival_steps.copy(), base.all_seeds.copy()
    arrivals[agents] = np.where(other.arrival_steps < ends, other.arrival_steps, np.maximum(arrivals[agents], ends))
    seeds[agents] = other.all_seeds
    incidents = [each for each in base.incidents if each.step >= limits.get(each.agent, -np.inf)]
    incidents += [each._replace(agent=ids[each.agent]) for each in other.incidents if each.step < ends[each.agent]]
    spells: dict[str, Any] = {name: _spliced(getattr(base, name), getattr(other, name), limits) for name in SPELLS}
    return replace(
        with_paths(base, paths),
        states=states,
        moods=moods,
        arrival_steps=arrivals,
        incidents=tuple(incidents),
        trace=splice_traces(base.trace, other.trace, agents, ends, len(base.groups)),
        seeds=None if (seeds == base.shot.seed).all() else seeds,
        castings={**base.castings, **{ids[row]: casting for row, casting in other.castings.items()}},
        squeezes={**base.squeezes, **{ids[row]: squeeze for row, squeeze in other.squeezes.items()}},
        noted={agent: each for agent, each in base.noted.items() if agent not in limits}
        | {ids[row]: each for row, each in other.noted.items()},
        moved={**base.moved, **_handled(other, np.isinf(ends))},
        **spells,
    )


def without_notes(take: Take, chosen: Flags | None = None) -> Take:
    """With those agents, or all, as they were simulated."""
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
    """Each one's sensors among the movers."""
    things, found = [mover.thing for mover in take.world.movers], dict[int, Flags]()
    for number, door in enumerate(thing.door for thing in things):
        if door:
            sensors = [t.name == door.opens_for or (t.trigger and fold(t.name) == door.opens_on) for t in things]
            found |= {number: np.array(sensors)} if any(sensors) else {}
    return found


def movers_handled(gestures: Sequence[Gesture]) -> set[int]:
    return {int(gesture.numbers["mover"]) for gesture in gestures if "mover" in gesture.numbers}


def without_lost_loads(take: Take, before: Take) -> Take:
    """What was moved only by the hands of agents who have gone since `before` stays where it was."""
    then, now = (set[int]().union(*map(movers_handled, each.gestures.values())) for each in (before, take))
    return replace(take, moved={mover: track for mover, track in take.moved.items() if mover not in then - now})


def _handled(take: Take, whole: Flags) -> dict[int, ObjectTrack]:
    movers = {mover for agent, each in take.gestures.items() if whole[agent] for mover in movers_handled(each)}
    return {mover: track for mover, track in take.moved.items() if mover in movers}


def _moods(take: Take) -> NDArray[Any]:
    return np.broadcast_to(np.float16(0), take.states.shape) if take.moods is None else take.moods


def _spliced(
    base: Mapping[int, Sequence[Spell]], other: Mapping[int, Sequence[Spell]], limits: Mapping[int, float]
) -> dict[int, Sequence[Spell]]:
    found = dict(base)
    for row, (agent, step) in enumerate(limits.items()):
        if spells := _joined(other.get(row, ()), found.pop(agent, ()), step * STEP):
            found[agent] = spells
    return found


def _joined(before: Sequence[Spell], after: Sequence[Spell], cut: float) -> list[Spell]:
    """What is under way at the cut goes on if both have it. Else the one ends there, and the other starts."""
    shared = {_kind(each) for each in before if each.start < cut < each.end}
    shared &= {_kind(each) for each in after if each.start < cut < each.end}
    early = [each._replace(end=min(each.end, cut)) for each in before if each.start < cut and _kind(each) not in shared]
    late = [each if _kind(each) in shared else _from(each, cut) for each in after if each.end > cut]
    return sorted(early + late, key=lambda each: each.start)


def _kind(spell: Spell) -> tuple[object, ...]:
    return spell[0], round(spell.start / STEP), getattr(spell, "parts", ())


def _from(spell: Spell, time: float) -> Spell:
    if spell.start >= time:
        return spell
    if isinstance(spell, Gesture) and spell.target is not None:
        skipped = min(round((time - spell.start) / STEP), len(spell.target) - 1)
        return spell._replace(start=time, target=spell.target[skipped:])
    return spell._replace(start=time)
