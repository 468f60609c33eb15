"""Turning, speeding up, carrying on, and going to labelled ground."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot.clock import STEP
from ..parameters import Label, Number
from ..registry import action
from ..statuses import done_where, every
from ..word_parameters import NumberOrTerm
from .movement import stopping_speed

_ACCELERATIONS = {"zero": 0.0, "small": 0.1, "normal": 0.3, "high": 0.6, "very_high": 1.2, "brake": -1.5}
_USUAL_TURNING = 60.0  # degrees a second
_ENTERING = 0.4  # m/s, the least at which one steps onto a location
_SECONDS = Number("How long to keep it up, in place of `for`; left out, one step", unit="s", least=0, default=None)


@action(
    by=NumberOrTerm(
        "How far to the left", unit="°", least=-3600, most=3600, terms={"left": 90, "right": -90, "around": 180}
    ),
    rate=Number("Turn that way at this rate, in place of that far", unit="°/s", least=0, most=140, default=None),
    seconds=Number("Turn for this long, in place of that far", unit="s", least=0, default=None),
)
def turn(crowd: Crowd, agents: Ints, by: Floats, rate: Floats | None, seconds: Floats | None, memo: Memo) -> Ints:
    """Turn at 60° a second, on the spot or at the speed that one has. With a `rate` and no `seconds` it acts on one
    step and is done, to be repeated, held by a situation, or carried on by `go_on_performing`."""
    left = np.full(len(agents), STEP) if rate is not None else np.abs(by) / _USUAL_TURNING
    left = left if seconds is None else seconds
    left = left - memo.elapsed(agents)
    rates = np.radians(np.sign(by) * (_USUAL_TURNING if rate is None else rate))
    crowd.cruising.keep(agents)
    crowd.cruising.go_on(agents, "acceleration")
    crowd.cruising.turn(agents, rates * np.clip(left / STEP, 0, 1))
    return done_where(left <= STEP)


@action(
    by=NumberOrTerm(
        "How hard; below 0 slows down", unit="m/s²", least=-3.5, most=1.6, terms=_ACCELERATIONS, default=0.3
    ),
    to=Number("Keep it up until this speed, and go no further", unit="m/s", least=0, most=8, default=None),
    seconds=_SECONDS,
)
def accelerate(crowd: Crowd, agents: Ints, by: Floats, to: Floats | None, seconds: Floats | None, memo: Memo) -> Ints:
    """Change speed: straight on, or along the route of an operation beside it. The change goes on through a `turn` or
    `go_on_performing` that follows. Words stand for 0, 0.1, 0.3, 0.6, 1.2 and -1.5 m/s²."""
    speeds = crowd.cruising.keep(agents)
    rates = by if to is None else np.copysign(by, to - speeds)
    crowd.cruising.accelerate(agents, rates, np.where(by > 0, 8.0, 0.0) if to is None else to)
    if seconds is not None:
        return done_where(memo.elapsed(agents) >= seconds)
    return every(agents, DONE) if to is None else done_where(np.abs(to - speeds) <= np.abs(by) * STEP)


@action(seconds=Number("How long; for ever, if left out", unit="s", least=0, default=None))
def go_on_performing(crowd: Crowd, agents: Ints, seconds: Floats | None, memo: Memo) -> Ints:
    """Carry on as on the last step: playing the same clip, and walking to the same place or else keeping one's speed,
    turning and acceleration."""
    over = memo.elapsed(agents) >= (np.inf if seconds is None else seconds)
    agents = agents[~over]
    crowd.clips.go_on(agents)
    crowd.routes.go_on(agents)
    free = agents[~crowd.routes.has_goal(agents)]
    crowd.cruising.keep(free)
    crowd.cruising.go_on(free, "turning", "acceleration")
    return done_where(over)


def _go_to_patch(crowd: Crowd, agents: Ints, label: str, barring: Ints, memo: Memo) -> Ints:
    under = crowd.labels.under(agents, label)
    there = (under >= 0) & (under != barring)
    _last_patches(crowd, label)[agents[there]] = under[there]
    statuses, aim = done_where(there), [memo[axis] for axis in "xyz"]
    if len(new := np.flatnonzero(~there & np.isnan(aim[0][agents]))):
        for column, values in zip(aim, crowd.labels.nearest(agents[new], label, barring[new]).T):
            column[agents[new]] = values
    lost = ~there & np.isnan(aim[0][agents])
    statuses[lost] = crowd.fail(agents[lost], "no route")
    if len(going := agents[statuses == RUNNING]):
        directions, metres = crowd.towards(going, np.column_stack([column[going] for column in aim]), memo)
        aim[0][going[np.isinf(metres)]] = np.nan  # the way has closed, so choose again
        speeds = np.minimum(crowd.speed(going), np.maximum(stopping_speed(np.minimum(metres, 1e6)), _ENTERING))
        crowd.orders.steer(going, directions * speeds[:, None])
    return statuses


def _last_patches(crowd: Crowd, label: str) -> Ints:
    return crowd.column(f"location {label}", -1, np.int64)


@action(label=Label("The label"))
def go_to_location(crowd: Crowd, agents: Ints, label: str, memo: Memo) -> Ints:
    """Walk to the nearest ground with this label, such as a waiting line. Done on stepping onto it. Fails with
    `no route`."""
    return _go_to_patch(crowd, agents, label, np.full(len(agents), -1), memo)


@action(label=Label("The label"))
def go_to_next_location(crowd: Crowd, agents: Ints, label: str, memo: Memo) -> Ints:
    """Walk to the nearest other patch of ground with this label, such as the waiting line across the road: not the
    one that one starts on or, off the label, last went to. Fails with `no route`."""
    last, begun = _last_patches(crowd, label), memo["begun"]
    new = agents[np.isnan(begun[agents])]
    under, begun[new] = crowd.labels.under(new, label), 1
    last[new[under >= 0]] = under[under >= 0]
    return _go_to_patch(crowd, agents, label, last[agents], memo)
