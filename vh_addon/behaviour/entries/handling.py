"""Reaching for things, picking them up and putting them down."""

from typing import Any

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot import operations
from ...shot.clock import STEP
from ...shot.operations import Who
from ...take.holds import ARM_PARTS, CLOSING, PICK_UP, PUT_DOWN, REACH
from ..parameters import Number, Target, Word
from ..registry import action, condition
from .approaches import OUT_OF_REACH, STILL, UP, free_hands, give_up, keep, kept, one_by_one, reach_seconds, step_up
from .movement import angles_of, lengths, pointing

_HANDS = ("either", "right", "left", "both")
_HANDY = 1.0  # metres above the floor
_ONE_HAND, _ONE_HAND_BALL, _TWO_HANDS = 0.11, 0.15, 0.7  # the widest things that they hold
_ASIDE = 0.2  # radians by which one turns, to have the thing before the shoulder
_PUT_BACK = 1.0  # metres
_SPOTS = 0.06 * np.array([(x, y) for x in range(-8, 9) for y in range(-8, 9)])


def _onto(crowd: Crowd, mover: int, points: Floats, inset: float = 0.0) -> Floats:
    """The nearest level points within its outline."""
    at, yaw, size = crowd.objects.box(mover)
    own, half = (points[..., :2] - at[:2]) @ (1, 1j) * np.exp(-1j * yaw), np.maximum(size[:2] / 2 - inset, 0)
    if crowd.objects.round[mover]:
        own = own * np.minimum(half.min() / (np.abs(own) + 1e-9), 1)
    else:
        own = np.clip(own.real, -half[0], half[0]) + 1j * np.clip(own.imag, -half[1], half[1])
    own = own * np.exp(1j * yaw)
    return np.asarray(at[:2] + np.stack([own.real, own.imag], axis=-1))


def _go_to(crowd: Crowd, agent: int, point: Floats, sides: list[int], memo: Memo, mover: int, period: float = 0) -> int:
    """Done once it stands with the point in reach, and from then on."""
    if not np.isnan(memo["facing"][agent]):
        crowd.orders.lead(agent, STILL, memo["facing"][agent])
        return DONE
    if not np.linalg.norm(kept(memo, "planned for", agent) - point) < 0.15:
        if (stand := crowd.reach.find_stand(agent, point, mover, period)) is None:
            return give_up(crowd, agent, OUT_OF_REACH)
        keep(memo, "stand", agent, stand)
        keep(memo, "planned for", agent, point)
        memo["nearest"][agent] = np.nan
    stand = kept(memo, "stand", agent)
    facing = float(angles_of(point - stand)) + _ASIDE * sum(2 * side - 1 for side in sides)
    if (status := step_up(crowd, agent, stand, facing, memo)) == DONE:
        memo["facing"][agent], memo["out"][agent] = facing, reach_seconds(point[2] - stand[2])
    return status


def _perform(
    crowd: Crowd, agent: int, skill: str, sides: list[int], memo: Memo, stay: float, target: Floats, **numbers: Any
) -> tuple[float, int]:
    """The seconds since the hand got there, and the status, which is done when it is nearly back."""
    out, parts = memo["out"][agent], tuple(ARM_PARTS[side] for side in sides)
    (since,) = crowd.gestures.perform(
        np.array([agent]), skill, parts, memo, lasts=out + stay, target=target, out=out, **numbers
    )
    return since - out, DONE if since >= 1.8 * out + stay else RUNNING


def _sides(memo: Memo, agent: int) -> list[int]:
    return [side for side in range(2) if memo[f"side {side}"][agent] == 1]


def _choose(memo: Memo, agent: int, sides: list[int]) -> None:
    for side in sides:
        memo[f"side {side}"][agent] = 1


@action(
    target=Target("What to touch; of a group or kind, the nearest"),
    hand=Word("Which hand", choices=_HANDS, default="either"),
    seconds=Number("How long the hand stays there", unit="s", least=0, default=0.5),
)
def reach(crowd: Crowd, agents: Ints, target: operations.Target, hand: str, seconds: Floats, memo: Memo) -> Ints:
    """Walk up to something and touch it, bending if need be. Fails with `out of reach` or `hands full`."""
    stays = dict(zip(agents.tolist(), seconds.tolist()))

    def serve(agent: int) -> int:
        if not _sides(memo, agent):
            _choose(memo, agent, free_hands(crowd, agent, hand))
            if not _sides(memo, agent):
                return give_up(crowd, agent, "hands full")
            if isinstance(target, Who):
                memo["body"][agent] = crowd.locate(np.array([agent]), target).body[0]
                keep(memo, "from", agent, crowd.position[agent])
        body = memo["body"][agent]
        if body < 0:
            return give_up(crowd, agent, OUT_OF_REACH)
        if isinstance(target, Who):
            point = _touched(crowd, int(body), kept(memo, "from", agent))
        else:
            point = crowd.places.point(target)
        mover = int(np.nan_to_num(body)) - crowd.count
        if (status := _go_to(crowd, agent, point, _sides(memo, agent), memo, mover)) != DONE:
            return status
        return _perform(crowd, agent, REACH, _sides(memo, agent), memo, stays[agent], point)[1]

    return one_by_one(agents, serve)


def _touched(crowd: Crowd, body: int, start: Floats) -> Floats:
    """The handiest point of a body, for one who comes from `start`."""
    if body < crowd.count:
        back = pointing(angles_of(start - crowd.position[body]))
        return np.asarray(crowd.position[body] + (*0.15 * back, 1.25))
    at, _, size = crowd.objects.box(body - crowd.count)
    if crowd.objects.things[body - crowd.count].ball:
        return np.asarray(at + size[2] * UP)
    height = np.clip(start[2] + 1.1 * _HANDY, at[2] + min(size[2] / 2, 0.1), at[2] + size[2])
    return np.append(_onto(crowd, body - crowd.count, start), height)


@action(
    target=Target("The object; of a kind, the nearest that nobody has", or_place=False),
    hand=Word("Which hand. `either` uses both for a wide thing", choices=_HANDS, default="either"),
)
def pick_up(crowd: Crowd, agents: Ints, target: Who, hand: str, memo: Memo) -> Ints:
    """Walk up to an object, grasp it, and carry it from then on. Fails with `out of reach`, `hands full`, `too big`
    or `nothing to pick up`."""
    wanted, wanting = crowd.lease("prop")

    def serve(agent: int) -> int:
        if np.isnan(memo["mover"][agent]):
            if _holding(crowd, np.array([agent]), target)[0] and not len(_loose(crowd, target, wanted, wanting)):
                return DONE
            if reason := _choose_prop(crowd, agent, _loose(crowd, target, wanted, wanting), hand, memo):
                return give_up(crowd, agent, reason)
        mover, sides = int(memo["mover"][agent]), _sides(memo, agent)
        wanting[agent], (at, yaw, size) = mover, crowd.objects.box(mover)
        floor = np.nan_to_num(memo["stand z"][agent], nan=crowd.position[agent, 2])
        grip = float(np.clip(floor + _HANDY - at[2], min(size[2] / 2, 0.15), max(size[2] / 2, size[2] - 0.08)))
        period = 0 if crowd.objects.round[mover] else np.pi if size[:2].max() > 1.5 * size[:2].min() else np.pi / 2
        period = np.pi / 2 if period and len(sides) == 2 else period
        if (status := _go_to(crowd, agent, at + grip * UP, sides, memo, mover, period)) != DONE:
            return status
        since, status = _perform(crowd, agent, PICK_UP, sides, memo, CLOSING, at, mover=mover, turn=yaw, grip=grip)
        for side in sides if since >= CLOSING - STEP and crowd.hands.hand(sides[0])[agent] < 0 else ():
            crowd.hands.hand(side)[agent] = mover
            for column, value in zip(crowd.hands.spot(side), (*at, yaw - memo["facing"][agent])):
                column[agent] = value
            crowd.column(f"grip {side}", 0.0)[agent] = grip
        return status

    return one_by_one(agents, serve)


def _loose(crowd: Crowd, target: Who, *claims: Ints) -> Ints:
    movers = crowd.members(target.name) - crowd.count
    free = np.setdiff1d(movers[movers >= 0], np.concatenate([crowd.hands.held(), *claims]))
    things = [crowd.objects.things[mover] for mover in free]
    return free[[not (thing.door or thing.fixed or thing.trigger) for thing in things]]


def _choose_prop(crowd: Crowd, agent: int, movers: Ints, hand: str, memo: Memo) -> str | None:
    if not len(movers):
        return "nothing to pick up"
    mover = int(movers[np.linalg.norm(crowd.position[crowd.count + movers] - crowd.position[agent], axis=1).argmin()])
    size = crowd.objects.box(mover)[2]
    if size[:2].min() > _TWO_HANDS or size.max() > 3:
        return "too big"
    is_wide = size[:2].min() > (_ONE_HAND_BALL if crowd.objects.things[mover].ball else _ONE_HAND)
    _choose(memo, agent, free_hands(crowd, agent, "both" if hand == "either" and is_wide else hand))
    memo["mover"][agent] = mover
    return None if _sides(memo, agent) else "hands full"


@action(
    target=Target(
        "A place, or an object to put it on. If left out: where it was, if that is near, else the floor", default=None
    ),
    hand=Word("Which hand's thing", choices=_HANDS, default="either"),
)
def put_down(crowd: Crowd, agents: Ints, target: operations.Target | None, hand: str, memo: Memo) -> Ints:
    """Set down what one carries, upright and clear of other things. Fails with `out of reach` or `empty-handed`."""
    hands = [crowd.hands.hand(side) for side in range(2)]

    def serve(agent: int) -> int:
        if np.isnan(memo["mover"][agent]):
            full = [side for side in {"left": [0], "right": [1]}.get(hand, [1, 0]) if hands[side][agent] >= 0]
            if not full:
                return give_up(crowd, agent, "empty-handed")
            memo["mover"][agent] = mover = hands[full[0]][agent]
            _choose(memo, agent, [side for side in range(2) if hands[side][agent] == mover])
            if (found := _resting_place(crowd, agent, full[0], target)) is None:
                return give_up(crowd, agent, OUT_OF_REACH)
            keep(memo, "at", agent, found)
        mover, sides, at = int(memo["mover"][agent]), _sides(memo, agent), kept(memo, "at", agent)
        for column, value in zip(_aims(crowd), at):
            column[agent] = value
        crowd.lease("setting down")[1][agent] = mover
        grip = crowd.column(f"grip {sides[0]}", 0.0)[agent]
        if (status := _go_to(crowd, agent, at + grip * UP, sides, memo, mover)) != DONE:
            return status
        yaw = crowd.hands.spot(sides[0])[3][agent] + memo["facing"][agent]
        since, status = _perform(crowd, agent, PUT_DOWN, sides, memo, CLOSING, at, mover=mover, turn=yaw)
        for side in sides if since >= 0 and hands[sides[0]][agent] >= 0 else ():
            hands[side][agent] = -1
            for column, value in zip(crowd.hands.spot(side), (*at, yaw)):
                column[agent] = value
        return status

    return one_by_one(agents, serve)


def _aims(crowd: Crowd) -> list[Floats]:
    return [crowd.column(f"setting down {axis}", np.nan) for axis in "xyz"]


def _resting_place(crowd: Crowd, agent: int, side: int, target: operations.Target | None) -> Floats | None:
    here, mover, under = crowd.position[agent], int(crowd.hands.hand(side)[agent]), -1
    radius = float(lengths(crowd.objects.box(mover)[2])) / 2
    if isinstance(target, Who):
        others = np.setdiff1d(crowd.members(target.name) - crowd.count, crowd.hands.held())
        if not len(others := others[others >= 0]):
            return None
        under = int(others[np.linalg.norm(crowd.position[crowd.count + others] - here, axis=1).argmin()])
        at, _, size = crowd.objects.box(under)
        level = _onto(crowd, under, _onto(crowd, under, here, radius + 0.08) + _SPOTS, radius + 0.08)
        middle = np.append(level[len(level) // 2], at[2] + size[2])
    else:
        middle = crowd.places.point(target) if target else np.array(crowd.hands.spot(side))[:3, agent]
        if not target:
            if np.linalg.norm((middle - here) * (1, 1, 0.3)) < _PUT_BACK:
                return middle
            ahead = (0.4 + radius / 2) * pointing(crowd.heading[agent] - _ASIDE * (2 * side - 1))
            middle = crowd.floor.clip(np.array([agent]), here[None], ahead[None])[0]
        level = middle[:2] + _SPOTS
    spots = np.column_stack([level, np.full(len(level), middle[2])])
    if under < 0:
        crowd.floor.drop(spots, 0.15)
    elif not crowd.objects.solid[under]:  # it is in the set, where its real top is known
        crowd.floor.drop(spots, 0.6)
    costs = np.linalg.norm((spots - middle) * (1, 1, 5), axis=1)
    taken = {other: crowd.position[crowd.count + other] for other in range(len(crowd.objects.things))}
    aims = np.column_stack(_aims(crowd))
    for setting in crowd.lease("setting down"):
        taken |= {int(setting[who]): aims[who] for who in np.flatnonzero(setting >= 0)}
    for other, at in taken.items():
        if other not in (mover, under) and abs(at[2] - middle[2]) < 0.1 and not crowd.objects.things[other].trigger:
            other_radius = np.minimum(lengths(crowd.objects.box(other)[2]) / 2, 0.4)
            costs += 9 * (lengths(spots - at) < radius + other_radius + 0.04)
    return np.asarray(spots[costs.argmin()])


def _holding(crowd: Crowd, agents: Ints, target: Who | None) -> Flags:
    movers = np.array([crowd.hands.hand(side)[agents] for side in range(2)])
    return np.asarray(((movers >= 0) & (crowd.is_one_of(target.name)[crowd.count + movers] if target else True)).any(0))


@condition(target=Target("The object or kind; anything, if left out", or_place=False, default=None))
def holding(crowd: Crowd, agents: Ints, target: Who | None) -> Flags:
    """It has picked something up, and not put it down."""
    return _holding(crowd, agents, target)
