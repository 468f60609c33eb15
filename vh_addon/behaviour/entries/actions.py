"""Going, waiting, appearing and telling."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot import operations, places
from ...shot.things import PEOPLE
from ..parameters import Event, Number, Place, Places, Switch, Target, Variable, Word
from ..partition import rows_by_value
from ..registry import action
from ..statuses import done_where, every
from .movement import angles_of, frame_to_arrive

Choices = tuple[tuple[places.Place, float], ...]

_THROUGH = Switch("Be done on entering, without slowing down or taking a spot", default=False)
_VARIABLE = Variable("The agent's own, or one of `group_data`", gives=True)
_TRACKED = 0.15  # radians


def _travel(
    crowd: Crowd, agents: Ints, choices: Choices, chosen: Ints, through: bool, fractions: Floats, memo: Memo,
    arrive_on: Floats | None = None,
) -> Ints:  # fmt: skip
    statuses = every(agents, RUNNING)
    for number, rows in rows_by_value(chosen):
        place = choices[number][0]
        due = None if arrive_on is None else crowd.timing.due(place, arrive_on[rows], memo)
        statuses[rows] = crowd.routes.go_to(agents[rows], place, through, fractions[number], due)
    return statuses


@action(
    place=Places("Where to go. Of several, each agent draws one by weight"),
    through=_THROUGH,
    arrive_on=frame_to_arrive("to enter it"),
)
def go_to(crowd: Crowd, agents: Ints, place: Choices, through: bool, arrive_on: Floats | None, memo: Memo) -> Ints:
    """Walk to a place and take a free spot in it, waiting at shut doors. On a mark with a `facing`, turn that way.
    Fails with `no route`."""
    if len(place) == 1:
        due = None if arrive_on is None else crowd.timing.due(place[0][0], arrive_on, memo)
        return crowd.routes.go_to(agents, place[0][0], through, due=due)
    weights, choice = np.array([weight for _, weight in place]), memo["choice"]
    if len(new := agents[np.isnan(choice[agents])]):
        choice[new] = np.searchsorted(np.cumsum(weights), memo.draw(new) * weights.sum(), "right")
    return _travel(crowd, agents, place, choice[agents].astype(int), through, weights / weights.sum(), memo, arrive_on)


@action(among=Places("The goals. A weight is added to its goal's score"), through=_THROUGH)
def decide(crowd: Crowd, agents: Ints, among: Choices, through: bool, memo: Memo) -> Ints:
    """Let the group's strategies score the goals, and go to the best. They review the choice on arrival.
    A group that lists none has `nearest`, and `least_crowded` at a half."""
    choice = memo["choice"]
    new = agents[np.isnan(choice[agents])]
    for group in np.unique(crowd.groups[new]).tolist():
        # A few at a time, so that those who choose later see what the others chose.
        some = new[crowd.groups[new] == group]
        for batch in np.array_split(some, min(len(some), 32)):
            scores = np.array([weight + 1e-6 * memo.draw(batch) for _, weight in among])
            for strategy in crowd.strategies[group]:
                scores += [strategy.score(batch, place) for place, _ in among]
            choice[batch] = np.nan_to_num(scores, nan=-np.inf).argmax(axis=0)
            choice[batch] = np.nan_to_num(choice[crowd.leaders[batch]], nan=choice[batch])
            _travel(crowd, batch, among, choice[batch].astype(int), through, np.ones(len(among)), memo)
    chosen = choice[agents].astype(int)
    statuses = _travel(crowd, agents, among, chosen, through, np.ones(len(among)), memo)
    there = statuses == DONE
    for group, number in sorted(set(zip(crowd.groups[agents[there]].tolist(), chosen[there].tolist()))):
        some = agents[there & (crowd.groups[agents] == group) & (chosen == number)]
        for strategy in crowd.strategies[group]:
            strategy.review(some, among[number][0])
    return statuses


@action(seconds=Number("How long; for ever, if left out", unit="s", least=0, default=None))
def wait(crowd: Crowd, agents: Ints, seconds: Floats | None, memo: Memo) -> Ints:
    """Stand still."""
    return every(agents, RUNNING) if seconds is None else done_where(memo.elapsed(agents) >= seconds)


@action(place=Place("The place"))
def stay_in(crowd: Crowd, agents: Ints, place: places.Place) -> Ints:
    """Once in the place, neither walk nor be jostled out of it. Run it beside other operations; it never ends."""
    crowd.orders.fence(agents, place, True)
    return every(agents, RUNNING)


@action(target=Target("What to face; of a group, the nearest"))
def face(crowd: Crowd, agents: Ints, target: operations.Target) -> Ints:
    """Turn on the spot towards the target. Done when facing it."""
    seen = crowd.locate(agents, target)
    crowd.orders.facing[agents[seen.known]] = angles_of(seen.position - crowd.position[agents])[seen.known]
    # One who keeps up with a moving target never stops turning.
    off = np.cos(crowd.orders.facing[agents] - crowd.heading[agents])
    tracking = seen.velocity.any(axis=1) & (off > np.cos(_TRACKED))
    return done_where(crowd.postures.have_turned(agents, crowd.orders.facing[agents]) | tracking)


@action(to=Number("The speed", unit="m/s", least=0.1, most=8), instant=True)
def set_speed(crowd: Crowd, agents: Ints, to: Floats) -> Ints:
    """Change one's usual speed, from now on."""
    crowd.orders.usual_speed[agents] = crowd.orders.speed[agents] = to
    return every(agents, DONE)


@action(variable=_VARIABLE, to=Number("The value", default=1), instant=True)
def set_(crowd: Crowd, agents: Ints, variable: str, to: Floats) -> Ints:
    """Set a variable. A group's variable changes on the next step."""
    crowd.set(variable, agents, to)
    return every(agents, DONE)


@action(variable=_VARIABLE, by=Number("The amount", default=1), instant=True)
def increase(crowd: Crowd, agents: Ints, variable: str, by: Floats) -> Ints:
    """Add to a variable, which starts at 0."""
    crowd.set(variable, agents, by, adding=True)
    return every(agents, DONE)


@action(
    event=Event("Its name", gives=True),
    to=Target("Who gets it; everyone, if left out", or_place=False, default=None),
    within=Number("How far it carries; any distance, if left out", unit="m", least=0, default=None),
    nearest=Switch("Only the nearest of them gets it", default=False),
    instant=True,
)
def send(
    crowd: Crowd, agents: Ints, event: str, to: operations.Who | None, within: Floats | None, nearest: bool
) -> Ints:
    """Raise an event for others. It arrives on the next step, and waits until it is acted on."""
    among = to.name if to else PEOPLE
    if within is None and not nearest:
        everyone = np.flatnonzero(crowd.is_one_of(among)[: crowd.count] & crowd.present)
        crowd.events.send(event, everyone if len(agents) > 1 else everyone[everyone != agents[0]], agents)
    else:
        ranges = np.full(len(agents), 1e9) if within is None else within
        most = 1 if nearest else max(int(crowd.count_near(agents, among, ranges).max()), 1)
        others = crowd.neighbours(agents, among, ranges, most)
        rows, columns = np.nonzero((others >= 0) & (others < crowd.count))
        crowd.events.send_each(event, others[rows, columns], agents[rows])
    return every(agents, DONE)


@action(
    seconds=Number("How long", unit="s", least=0.25, default=1),
    carries=Number("How far beyond a listener's hearing it is heard", unit="m", least=0, most=1000, default=15),
)
def shout(crowd: Crowd, agents: Ints, seconds: Floats, carries: Floats, memo: Memo) -> Ints:
    """Make a noise that others can hear, through walls too."""
    over = memo.elapsed(agents) >= seconds
    crowd.senses.shout(agents[~over], carries[~over])
    crowd.speech.sound(agents[~over], carries[~over])
    return done_where(over)


@action(instant=True)
def leave(crowd: Crowd, agents: Ints, memo: Memo) -> Ints:
    """Vanish from the shot. With the direction `out_of_view`, first walk on until the camera does not see it."""
    return done_where(crowd.leave(agents, memo))


@action(place=Place("Where; where one left, if left out", default=None))
def appear(crowd: Crowd, agents: Ints, place: places.Place | None, memo: Memo) -> Ints:
    """Come back after `leave`, as soon as there is room."""
    if len(away := agents[~crowd.present[agents]]):
        crowd.appear(away, place, memo.draw(away))
    return done_where(crowd.present[agents])


@action(reason=Word("For `failed` and the report", default="gave up"))
def fail(crowd: Crowd, agents: Ints, reason: str) -> Ints:
    """Fail, which ends all operations round it up to the nearest `try`."""
    return crowd.fail(agents, reason)
