"""From a Take to everyone and everything that can be looked at, and what each is doing, as kernels read it."""

import math
from collections.abc import Iterator

import numpy as np

from ...base.arrays import Ints, read_only
from ...base.rng import keys_of
from ...behaviour.entries.skills import CHEER, CLAP, TALK, WAVE
from ...behaviour.entries.stances import FALL, SIT_DOWN
from ...behaviour.skill_specs import skill_specs
from ...crowd.perception.objects import poses_of
from ...crowd.spawn.parties import parties
from ...shot.things import USER
from ...take.attention import TICK, TICK_STEPS
from ...take.model import Take
from ...take.records import BODY
from ...world.model import opaque_ground
from .senses import (
    BUSY,
    CHEERS,
    DOWN,
    FALLS,
    LINE,
    PERFORMS,
    SEATED,
    SHOUTS,
    STARTLED,
    STEADY,
    TOLD,
    WAVES,
    Cast,
    Script,
)

_EYES = 0.93  # of a person's height
_FALLING, _STARTLED = 3.0, 1.6  # seconds for which each draws the eye
_DOINGS = {WAVE.name: WAVES, CHEER.name: CHEERS, CLAP.name: CHEERS, FALL.name: DOWN}
_SCRIPTED, _MEETINGS = {"talk", "say", "describe"}, {"meet", "shake_hands"}
_ALARMS = ("event:", "hears:")  # conditions, as a trace words them


def cast_of(take: Take) -> Cast:
    count, groups = len(take.groups), take.shot.groups
    keys, leaders, seeds = np.zeros(count, np.uint64), np.arange(count), take.filled("seeds")
    for number, group in enumerate(groups):
        members = np.flatnonzero(take.groups == number)
        for seed in set(seeds[members].tolist()):
            own = members[seeds[members] == seed]
            keys[own] = keys_of(seed, group.seed_name, take.numbers[own])
            if group.party[1] > 1:
                leaders[own] = members[np.searchsorted(take.numbers[members], parties(group, seed)[take.numbers[own]])]
    entries = [{call.entry for call in group.calls} for group in groups]
    amounts = np.array([group.attention for group in groups], np.float64)[take.groups]
    chats = np.array([each.isdisjoint(_SCRIPTED) for each in entries])[take.groups] & (amounts > 0)
    meets = np.array([not each.isdisjoint(_MEETINGS) for each in entries])[take.groups]
    leaders[np.bincount(leaders, minlength=count)[leaders] < 2] = -1
    return Cast(keys.view(np.int64), amounts, _EYES * take.usual_heights, take.shows, leaders, chats, meets)


def script_of(take: Take) -> Script:
    world, ticks = take.world, len(take.positions[::TICK_STEPS])
    tracks = [take.moved.get(number, mover.track) for number, mover in enumerate(world.movers)]
    shown = np.array([each.thing.show and not each.thing.trigger and each.thing.kind != USER for each in world.movers])
    doors, solid = [bool(each.thing.door) for each in world.movers], [track.solid for track in tracks]
    return Script(
        read_only(take.positions, np.float32), read_only(take.headings, np.float32), read_only(take.present, np.bool_),
        spans_of(take), poses_of(tracks, np.arange(ticks) * TICK, world.origin),
        np.logical_and(shown, np.logical_not(doors)), np.flatnonzero(np.logical_and(shown, solid)),
        opaque_ground(world),
    )  # fmt: skip


def spans_of(take: Take) -> Ints:
    spans = np.reshape([*_doings(take), *_alarms(take)], (-1, 5))
    spans[:, 1:3] = np.ceil(spans[:, 1:3].clip(0, len(take.positions) * TICK) / TICK - 1e-6)
    return spans.astype(np.int64)


def _doings(take: Take) -> Iterator[tuple[float, ...]]:
    specs = skill_specs()
    for agent, gestures in take.gestures.items():
        for skill, parts, start, end, *_ in gestures:
            if skill in (TALK.name, SIT_DOWN.name):
                yield agent, start, end, TOLD if skill == TALK.name else SEATED, 0
            elif skill in specs or parts != (BODY,):  # else it only walks or turns
                steady = STEADY if skill in specs and specs[skill].head == "steady" else 0
                yield agent, start, end, BUSY | steady | _DOINGS.get(skill, 0), 0
            if skill == FALL.name:
                yield agent, start + TICK, min(start + _FALLING, end), FALLS, 0
    for agent, plays in take.plays.items():
        yield from ((agent, each.start, each.end, BUSY | PERFORMS, 0) for each in plays)
    for agent, lines in take.utterances.items():
        yield from ((agent, each.start, each.end, LINE, 0) for each in lines)
    for agent, noises in take.noises.items():  # a short one still rings in the ears
        yield from ((agent, start, max(end, start + 1), SHOUTS, math.ceil(carries)) for carries, start, end in noises)


def _alarms(take: Take) -> Iterator[tuple[float, ...]]:
    """Whoever breaks off what it is doing for an event or a sound looks round for the cause."""
    links = take.trace.links
    alarms = [link.kind == "interrupt" and any(part.text.startswith(_ALARMS) for part in link.parts) for link in links]
    if any(alarms):
        for step, agent, _ in take.trace.fired[np.array(alarms)[take.trace.fired[:, 2]]].tolist():
            start = step * TICK / TICK_STEPS
            yield agent, start, start + _STARTLED, STARTLED, 0
