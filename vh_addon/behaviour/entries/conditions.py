"""What an agent can ask about itself and its surroundings."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot import operations, places
from ...shot.things import PEOPLE
from ..parameters import Event, Label, Number, Place, Target, Variable, Word
from ..registry import condition
from .movement import angles_of

_BODY = Target("Whom or what; of a group, anyone", or_place=False)
_REASON = Word("The reason; any, if left out", default=None)
_SIDES = ("ahead", "left", "behind", "right")


@condition(
    target=Target("What to measure to: a place's middle, an object's side, or the nearest of a group"),
    within=Number("The distance", unit="m", least=0, default=2),
)
def near(crowd: Crowd, agents: Ints, target: operations.Target, within: Floats) -> Flags:
    """The target is this close, whether or not it is perceived."""
    return crowd.distance(agents, crowd.locate(agents, target)) <= within


@condition(place=Place("The place"))
def inside(crowd: Crowd, agents: Ints, place: places.Place) -> Flags:
    """One stands in the place."""
    return crowd.inside(agents, place)


@condition(label=Label("The label"))
def on(crowd: Crowd, agents: Ints, label: str) -> Flags:
    """One stands on ground with this label."""
    return crowd.labels.is_on(agents, label)


@condition(target=Target("What to look for"), side=Word("The quarter round one", choices=_SIDES, default="ahead"))
def bearing(crowd: Crowd, agents: Ints, target: operations.Target, side: str) -> Flags:
    """The target is on this side of one."""
    seen = crowd.locate(agents, target)
    off = angles_of(seen.position - crowd.position[agents]) - crowd.heading[agents]
    return seen.known & (np.round(off / (np.pi / 2)) % 4 == _SIDES.index(side))


@condition(
    centre=Target("What it goes round, or spreads from"),
    way=Word("Its way, seen from above", choices=("clockwise", "anticlockwise", "outwards"), default="clockwise"),
    every=Number("Seconds from one wave to the next; round the centre, a lap", unit="s", least=1, default=30),
    start=Number("Where a lap starts, anticlockwise from +X", unit="°", least=-360, most=360, default=0),
    pace=Number("How fast it spreads outwards", unit="m/s", least=0.01, default=12),
    lasts=Number("How long it holds for each person", unit="s", least=0.05, default=0.5),
)
def wave_passes(
    crowd: Crowd, agents: Ints, centre: operations.Target, way: str, every: Floats, start: Floats, pace: Floats,
    lasts: Floats,
) -> Flags:  # fmt: skip
    """A wave that travels through the crowd has just reached one. The first sets off as the shot begins."""
    seen = crowd.locate(agents, centre)
    away = crowd.position[agents] - seen.position
    laps = (np.degrees(angles_of(away)) - start) / (-360 if way == "clockwise" else 360)
    laps = laps.round(5) % 1  # or one who is on the starting line could be rounded to its far side
    since = crowd.time + 1e-9 - (np.hypot(away[:, 0], away[:, 1]) / pace if way == "outwards" else laps * every)
    return seen.known & (since >= 0) & (since % every < lasts)


@condition(
    count=Number("How many others", least=0, default=6),
    within=Number("The distance", unit="m", least=0, most=100, default=2),
    among=Target("Who counts; everyone, if left out", or_place=False, default=None),
)
def crowded(crowd: Crowd, agents: Ints, count: Floats, within: Floats, among: operations.Who | None) -> Flags:
    """At least so many others are this close."""
    return crowd.count_near(agents, among.name if among else PEOPLE, within) >= count


@condition(target=_BODY)
def sees(crowd: Crowd, agents: Ints, target: operations.Who) -> Flags:
    """The target is in range and in view, and neither the set nor an object hides it."""
    return crowd.senses.sees(agents, target.name)


@condition(target=_BODY)
def hears(crowd: Crowd, agents: Ints, target: operations.Who) -> Flags:
    """The target moves within hearing, or its shout carries this far."""
    return crowd.senses.hears(agents, target.name)


@condition(target=_BODY)
def remembers(crowd: Crowd, agents: Ints, target: operations.Who) -> Flags:
    """The target is seen or heard, or was within the span of one's memory."""
    return crowd.locate(agents, target, sensed=True).known


@condition(target=_BODY)
def touches(crowd: Crowd, agents: Ints, target: operations.Who) -> Flags:
    """One is in contact with the target."""
    return crowd.contacts.touches(agents, target.name)


@condition(seconds=Number("How long", unit="s", least=0))
def after(crowd: Crowd, agents: Ints, seconds: Floats, memo: Memo) -> Flags:
    """So long has passed since the operation or state began."""
    return memo.elapsed(agents) >= seconds


@condition(
    first=Number("The first frame on which it holds", default=None),
    last=Number("The last frame on which it holds", default=None),
)
def frame(crowd: Crowd, agents: Ints, first: Floats | None, last: Floats | None) -> Flags:
    """The shot is between these frames."""
    now = np.full(len(agents), np.floor(crowd.frame + 1e-6))
    return (now >= (-np.inf if first is None else first)) & (now <= (np.inf if last is None else last))


@condition(name=Event("The event"))
def event(crowd: Crowd, agents: Ints, name: str) -> Flags:
    """This event has come, and has not been acted on yet."""
    return crowd.events.inbox(name)[agents]


@condition(
    name=Variable("The variable"),
    above=Number("It is more than this", default=None),
    below=Number("It is less than this", default=None),
    equals=Number("It is this", default=None),
)
def variable(
    crowd: Crowd, agents: Ints, name: str, above: Floats | None, below: Floats | None, equals: Floats | None
) -> Flags:
    """A variable passes all the tests that are given. With none, it is not 0."""
    return compared(crowd.get(name, agents), above, below, equals)


def compared(values: Floats, above: Floats | None, below: Floats | None, equals: Floats | None) -> Flags:
    if above is None and below is None and equals is None:
        return values != 0
    holds = (values > (-np.inf if above is None else above)) & (values < (np.inf if below is None else below))
    return holds if equals is None else holds & np.isclose(values, equals)


@condition(share=Number("How likely", least=0, most=1))
def chance(crowd: Crowd, agents: Ints, share: Floats, memo: Memo) -> Flags:
    """Luck, drawn once each time that the operation or state begins."""
    drawn = memo["drawn"]
    if len(new := agents[np.isnan(drawn[agents])]):
        drawn[new] = memo.draw(new)
    return drawn[agents] < share


@condition(reason=_REASON)
def vetoed(crowd: Crowd, agents: Ints, reason: str | None) -> Flags:
    """A controller vetoed one's last step."""
    return crowd.was_vetoed(agents, reason)


@condition(reason=_REASON)
def failed(crowd: Crowd, agents: Ints, reason: str | None) -> Flags:
    """One's latest failure, or stop by a controller, had this reason."""
    return crowd.has_failed(agents, reason)
