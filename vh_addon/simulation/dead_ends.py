"""Who ends the shot with no way to where it was sent. One who waits at a door that may yet open has a way."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..behaviour.entries.wait_forecasts import may_be_raised
from ..behaviour.wait_analysis import Outlook
from ..shot.clock import STEP
from ..shot.operations import Call, Who
from ..take.model import Incident
from ..world.geometry.movers import Rest

if TYPE_CHECKING:
    from ..crowd.crowd import Crowd

_NEVER = 3.0  # seconds; a target may be out of reach for less as it passes behind something
_AT_A_DOOR = 10.0  # seconds; a keyed one may open just after the shot


def dead_ends(crowd: "Crowd", outlook: Outlook) -> Iterator[Incident]:
    shut = frozenset().union(*(access.shut for access in crowd.ways.accesses))
    lasting = frozenset(rest for rest in shut if not _may_clear(crowd, outlook, crowd.world.rests[rest]))
    yield from _steering_in_vain(crowd, lasting)
    if lasting:
        yield from _shut_out(crowd, lasting, lasting == shut)


def _steering_in_vain(crowd: "Crowd", lasting: frozenset[int]) -> Iterator[Incident]:
    holdups = crowd.holdups
    since = np.maximum(holdups.lost_since, holdups.still_since * (holdups.strayed < holdups.lost_until))
    seconds = (holdups.lost_until - since) * STEP
    if len(agents := np.flatnonzero((holdups.lost_since >= 0) & (seconds >= _NEVER) & crowd.present)):
        aims = holdups.lost_aims[agents]
        lost = ~crowd.ways.may_open(agents, aims) | (
            (seconds[agents] >= _AT_A_DOOR) & _barred(crowd, agents, aims, lasting)
        )
        for agent, aim in zip(agents[lost].tolist(), aims[lost]):
            yield Incident("unreachable", agent, int(since[agent]), crowd.ways.why_not(agent, aim))


def _shut_out(crowd: "Crowd", lasting: frozenset[int], is_all: bool) -> Iterator[Incident]:
    journeys, since = crowd.journeys, crowd.holdups.still_since
    waiting = journeys.barred & journeys.waiting & crowd.present & ((crowd.step - since) * STEP >= _AT_A_DOOR)
    for place in crowd.shot.places if waiting.any() else ():
        if len(agents := np.flatnonzero(waiting & np.isin(crowd.traits.goal, crowd.planner.goals_at(place)))):
            aims = np.tile(crowd.sites.centre(place), (len(agents), 1))
            for agent in (agents if is_all else agents[_barred(crowd, agents, aims, lasting)]).tolist():
                yield Incident("unreachable", agent, int(since[agent]), crowd.ways.why_not(agent, place))


def _barred(crowd: "Crowd", agents: Ints, aims: Floats, lasting: frozenset[int]) -> Flags:
    return crowd.ways.may_open(agents, aims) & ~crowd.ways.may_open(agents, aims, lasting)


def _may_clear(crowd: "Crowd", outlook: Outlook, rest: Rest) -> bool:
    thing = crowd.world.movers[rest.mover].thing

    def moves_it(call: Call) -> bool:
        target = dict(call.arguments).get("target") if call.entry in ("open", "pick_up") else None
        return isinstance(target, Who) and bool(crowd.is_one_of(target.name)[crowd.count + rest.mover])

    if outlook.who_may(moves_it).any():
        return True
    if thing.door:
        return bool(thing.door.opens_on and may_be_raised(crowd, outlook, thing.door.opens_on))
    # A barrier that has gone and come back is taken to do so again.
    returns = sum(each.mover == rest.mover for each in crowd.world.rests) > 2
    keyed_later = any(key.frame > crowd.frame for key in thing.keys[1:])
    return returns or keyed_later or rest.end < np.inf or crowd.objects.is_worked(rest.mover)
