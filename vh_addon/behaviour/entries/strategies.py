"""Strategy controllers. They set up each agent's data, and `decide` adds up their scores for each goal."""

from typing import Any

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...shot import operations, places
from ..parameters import Number, Place, Switch, Target, Variable
from ..registry import strategy

_WEIGHT = Number("How much it counts", default=1)


@strategy(weight=_WEIGHT)
def nearest(crowd: Crowd, agents: Ints, goal: places.Place, weight: Floats) -> Floats:
    """A goal loses a point for each 10 m of the way to it."""
    return -weight * np.minimum(crowd.floor.metres_to(agents, crowd.places.centre(goal)), 1e6) / 10


@strategy(weight=_WEIGHT)
def least_crowded(crowd: Crowd, agents: Ints, goal: places.Place, weight: Floats) -> Floats:
    """A goal loses a point for each 10 people who are in it or on their way."""
    everyone = np.flatnonzero(crowd.present)
    return -weight * np.count_nonzero(crowd.routes.is_bound_for(everyone, goal) | crowd.inside(everyone, goal)) / 10


@strategy(
    threat=Target("What to keep away from"),
    weight=_WEIGHT,
    sensed=Switch("Know the threat only by sight, hearing and memory", default=True),
)
def safety(
    crowd: Crowd, agents: Ints, goal: places.Place, threat: operations.Target, weight: Floats, sensed: bool
) -> Floats:
    """A goal gains a point for each 10 m between it and the threat."""
    seen = crowd.locate(agents, threat, sensed)
    return weight * seen.known * np.linalg.norm(seen.position - crowd.places.centre(goal), axis=1) / 10


@strategy(weight=_WEIGHT)
def whim(crowd: Crowd, agents: Ints, goal: places.Place, weight: Floats, memo: Memo) -> Floats:
    """A goal gains up to a point at random."""
    return weight * memo.draw(agents)


def _feel_need(crowd: Crowd, agents: Ints, variable: str, start: Floats, memo: Memo, **_: Any) -> None:
    crowd.set(variable, agents, start)
    memo["counted"][agents] = crowd.time


def _meet_need(
    crowd: Crowd, agents: Ints, goal: places.Place, variable: str, met_at: places.Place, memo: Memo, **_: Any
) -> None:
    if goal == met_at:
        crowd.set(variable, agents, 0)
        memo["counted"][agents] = crowd.time


@strategy(
    set_up=_feel_need,
    review=_meet_need,
    variable=Variable("The need", gives=True),
    met_at=Place("The goal that meets it"),
    start=Number("How strong it is at first", default=0),
    grows=Number("How fast it grows", unit="/s", default=0.02),
    weight=_WEIGHT,
)
def need(
    crowd: Crowd, agents: Ints, goal: places.Place, variable: str, met_at: places.Place, start: Floats, grows: Floats,
    weight: Floats, memo: Memo,
) -> Floats:  # fmt: skip
    """The goal that meets a need gains its strength. It is updated at each decision, and falls to 0 there."""
    crowd.set(variable, agents, grows * (crowd.time - memo["counted"][agents]), adding=True)
    memo["counted"][agents] = crowd.time
    return weight * crowd.get(variable, agents) * (goal == met_at)
