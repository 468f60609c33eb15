"""Opening and closing a door by its knob."""

import math
from functools import partial

import numpy as np

from ...base.arrays import Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot.clock import STEP
from ...shot.operations import Who
from ...take.holds import ARM_PARTS, CLOSING, TURN_KNOB
from ..parameters import Target, Word
from ..registry import action
from .approaches import OUT_OF_REACH, free_hands, give_up, one_by_one, reach_seconds, step_up
from .movement import capped, lengths

_DOOR = Target("The door; of a kind, the nearest", or_place=False)
_HAND = Word("Which hand", choices=("either", "right", "left"), default="either")
_FORWARDS, _BACKWARDS = 0.55, 0.4  # m/s, the mean pace of walking with a door
_LAG = 0.22  # metres behind its place at which one stops moving the door
_PATIENCE = 4.0


def _begin(crowd: Crowd, agent: int, target: Who, hand: str, memo: Memo) -> str | None:
    doors = [mover for mover in (crowd.members(target.name) - crowd.count).tolist() if mover in crowd.objects.doors]
    if not doors:
        return "not a door"
    mover = min(doors, key=lambda door: np.linalg.norm(crowd.position[crowd.count + door] - crowd.position[agent]))
    # Walls decide which face it can come to; with none, it takes the nearer.
    faces = crowd.doors.faces(agent, mover)
    shut = [crowd.doors.station(agent, mover, face, 0)[0] for face in faces]
    metres = [crowd.floor.metres_to(np.array([agent]), stand)[0] for stand in shut]
    face, door = faces[int(metres[1] < metres[0] - 0.5)], crowd.objects.doors[mover]
    if not (sides := free_hands(crowd, agent, hand, first=int((face < 0) == (face * door.swing <= 0)))):
        return "hands full"
    memo["mover"][agent], memo["face"][agent], memo["side"][agent] = mover, face, sides[0]
    return None


def _work(crowd: Crowd, agent: int, target: Who, hand: str, goal: int, memo: Memo) -> int:
    if np.isnan(memo["mover"][agent]) and (reason := _begin(crowd, agent, target, hand, memo)):
        return give_up(crowd, agent, reason)
    mover, face, side = (int(memo[name][agent]) for name in ("mover", "face", "side"))
    openness, (worked, working) = float(crowd.objects.openness[mover]), crowd.doors.users()
    if worked[agent] != mover:
        if openness == goal:
            return DONE
        if mover in worked or mover in working:  # someone else is at it
            return RUNNING
    working[agent] = mover
    station = partial(crowd.doors.station, agent, mover, face)
    (stand, heading), knob = station(openness), crowd.doors.knob(mover, face)
    if np.isnan(memo["out"][agent]):
        if not crowd.reach.in_reach(agent, stand, knob, slack=0.1):
            return give_up(crowd, agent, OUT_OF_REACH)
        if (status := step_up(crowd, agent, stand, heading, memo)) != DONE:
            return status
        memo["out"][agent], memo["moved at"][agent] = reach_seconds(knob[2] - stand[2]), crowd.time
        way = np.array([station(fraction)[0] for fraction in np.linspace(0, 1, 9)])
        pushes = (face * crowd.objects.doors[mover].swing < 0) and goal == 1
        seconds = lengths(np.diff(way, axis=0)).sum() / (_FORWARDS if pushes else _BACKWARDS)
        memo["rate"][agent] = math.copysign(STEP / max(seconds, crowd.objects.doors[mover].seconds), goal - 0.5)
    out, ended = memo["out"][agent], memo["ended"]
    lasts = np.nan_to_num(ended[agent], nan=np.inf) + CLOSING
    (since,) = crowd.gestures.perform(
        np.array([agent]), TURN_KNOB, (ARM_PARTS[side],), memo, lasts=lasts, target=knob, out=out
    )
    off, rate = (stand - crowd.position[agent])[:2], 0.0
    if since >= out + CLOSING and np.isnan(ended[agent]):
        if openness == goal:
            ended[agent] = since + 0.1
        elif lengths(off) < _LAG:
            rate, memo["moved at"][agent] = memo["rate"][agent], crowd.time
        elif crowd.time - memo["moved at"][agent] > _PATIENCE:
            return give_up(crowd, agent, OUT_OF_REACH)
    crowd.doors.swing(agent, rate)
    onward = station(float(np.clip(openness + rate, 0, 1)))[0]
    velocity = (onward - stand)[:2] / STEP + 3 * off * (rate != 0 or lengths(off) > _LAG / 2)
    ahead = station(float(np.clip(openness + 5 * rate, 0, 1)))[1]
    crowd.orders.lead(agent, capped(velocity[None], np.ones(1))[0], ahead)
    return DONE if since >= lasts + 0.5 * out else RUNNING


@action(target=_DOOR, hand=_HAND)
def open_(crowd: Crowd, agents: Ints, target: Who, hand: str, memo: Memo) -> Ints:
    """Walk up to a door, take its knob, and push or pull it open. Fails with `out of reach` or `hands full`."""
    return one_by_one(agents, lambda agent: _work(crowd, agent, target, hand, 1, memo))


@action(target=_DOOR, hand=_HAND)
def close(crowd: Crowd, agents: Ints, target: Who, hand: str, memo: Memo) -> Ints:
    """Shut a door by its knob, from the side that one is on. Fails with `out of reach` or `hands full`."""
    return one_by_one(agents, lambda agent: _work(crowd, agent, target, hand, 0, memo))
