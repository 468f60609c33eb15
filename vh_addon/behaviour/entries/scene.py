"""Conditions on the scene: its timeline, its animated properties, its user and its traffic."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...shot import operations, places
from ...shot.clock import STEP
from ...shot.things import OBJECTS
from ..parameters import Number, Place, Target, Word
from ..registry import condition
from ..word_parameters import Observer
from .conditions import compared
from .movement import angles_of, lengths


@condition(name=Word("The marker"), before=Word("A later marker, at which it stops holding", default=None))
def marker(crowd: Crowd, agents: Ints, name: str, before: str | None) -> Flags:
    """The timeline has reached this marker."""
    start, end = (crowd.marker(each) if each else np.inf for each in (name, before))
    return np.full(len(agents), start <= crowd.frame + 1e-6 < end)


@condition(
    path=Word("A custom property's name, or a data path such as location.z"),
    of=Word("The object, material or light that has it", default="scene"),
    above=Number("It is more than this", default=None),
    below=Number("It is less than this", default=None),
    equals=Number("It is this", default=None),
)
def property_(
    crowd: Crowd, agents: Ints, path: str, of: str, above: Floats | None, below: Floats | None, equals: Floats | None
) -> Flags:
    """An animated property, such as a keyed traffic light's, passes all the tests that are given. With none, it is
    on, or not 0."""
    return compared(np.full(len(agents), crowd.animated(of, path)), above, below, equals)


@condition(
    by=Observer("Who looks; the user, if left out. Of a group, the nearest", or_place=False, default=None),
    view=Number("The width of its gaze, from side to side", unit="°", least=1, most=360, default=40),
    within=Number("How far it looks", unit="m", least=0, most=1000, default=30),
)
def looked_at(crowd: Crowd, agents: Ints, by: operations.Who, view: Floats, within: Floats) -> Floats:
    """The user faces one, as seen from above, and nothing stands between. The degree is 1 in the middle of its
    gaze, and a half at the edge."""
    seen = crowd.locate(agents, by)
    away = crowd.position[agents] - seen.position
    off = np.abs((angles_of(away) - seen.heading + np.pi) % (2 * np.pi) - np.pi)
    degrees = np.clip(1 - off / np.radians(view), 0, 1) * (seen.known & (lengths(away) <= within))
    if len(rows := np.flatnonzero(degrees)):
        degrees[rows] *= crowd.senses.in_line_of_sight(agents[rows], crowd.members(by.name))
    return np.asarray(degrees)


@condition(
    place=Place("The place, such as a crossing"),
    of=Target("An object, a kind or a group; all objects, if left out", or_place=False, default=None),
    seconds=Number("How far ahead to look", unit="s", least=0, most=60, default=5),
    margin=Number("How near to the place an object may not come", unit="m", least=0, most=5, default=0),
)
def clear(
    crowd: Crowd, agents: Ints, place: places.Place, of: operations.Who | None, seconds: Floats, margin: Floats
) -> Flags:
    """None of them is in the place, or will pass through it within so long. Where objects will go is known; other
    people are taken to keep going straight."""
    name, longest = of.name if of else OBJECTS, float(seconds.max())
    gaps = crowd.forecast.least_gaps(place, name, longest)
    people, when = crowd.forecast.first_entries(place, name, longest)
    soonest, second = np.append(when, [np.inf, np.inf])[:2]
    others = np.where(np.isin(agents, people[:1]), second, soonest)
    steps = np.minimum(np.round(seconds / STEP).astype(int), len(gaps) - 1)
    return np.asarray((gaps[steps] > margin) & (others > seconds))
