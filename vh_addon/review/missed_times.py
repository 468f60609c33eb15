"""Those whom a note has kept from arriving on their frame."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Floats
from ..behaviour.entries.paths import NEAR_THE_END
from ..crowd.direction.shortfalls import EARLY, LATE, UNMET
from ..crowd.direction.timed_arrivals import is_due, slack_of
from ..crowd.navigation.sites import Sites
from ..retakes.splicing import ids_of
from ..shot.clock import STEP
from ..shot.places import Line, Place
from ..take.model import Incident, Take
from .findings import who


def missed_by_notes(take: Take) -> Iterator[Incident]:
    """A behaviour may never come to a timed call, so only a time that the simulation kept, or missed, counts."""
    if not (simulated := take.unnoted):
        return
    shot, sites, slack = take.shot, Sites(take.shot, take.world), slack_of(take.shot)
    tardy = {each.agent for each in simulated.incidents if each.kind in (LATE, EARLY)}
    for row, agent in enumerate(ids_of(simulated).tolist()):
        for call in shot.groups[take.groups[agent]].timed_calls if take.present[:, agent].any() else ():
            given = dict(call.arguments)
            if not isinstance(span := given["arrive_on"], tuple) or span[1] > shot.frame_range[-1]:
                continue
            for place in [given["path"]] if "path" in given else dict(given["place"]):
                before, after = _entrances(simulated, row, sites, place), _entrances(take, agent, sites, place)
                was_due = (np.abs(before - before.clip(*span)) <= slack + 1).any() or (row in tardy and len(before))
                if was_due and not (np.abs(after - after.clip(*span)) <= slack).any():
                    yield _missed(take, agent, place, span, after)


def _entrances(take: Take, agent: int, sites: Sites, place: Place) -> Floats:
    """The frames on which it enters the place, or comes to an end of the line."""
    steps = np.flatnonzero(take.present[:, agent])
    points, inside = take.positions[steps, agent], np.zeros(len(take.present), np.bool_)
    if isinstance(place, Line):
        ends = sites.course(place).points[[0, -1]]
        inside[steps] = (np.linalg.norm(points[:, None] - ends, axis=2) < NEAR_THE_END).any(axis=1)
    else:
        inside[steps] = sites.covers(place, points)
    return take.shot.frame_range.start + (np.flatnonzero(inside[1:] & ~inside[:-1]) + 1) * STEP * take.shot.frame_rate


def _missed(take: Take, agent: int, place: Place, span: tuple[float, float], entrances: Floats) -> Incident:
    first, last = span
    start, step = f"{is_due(who(take, agent), place, first, last)}, but with its note", take.step_of(int(last))
    if not len(entrances):
        return Incident(UNMET, agent, max(step, 0), f"{start} it does not get there. Change the note, or `arrive_on`.")
    there = round(entrances[np.abs(entrances - entrances.clip(first, last)).argmin()])
    sentence = f"{start} it is there on frame {there}. Change the note, or ask for that frame."
    return Incident(LATE if there > last else EARLY, agent, max(step, 0), sentence)
