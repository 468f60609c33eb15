"""What the actions of the hands share: walking up to a point, choosing a hand, and timing it."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot.clock import STEP
from .movement import approach, capped, lengths

STILL, UP = np.zeros(2), np.array([0.0, 0, 1])
OUT_OF_REACH = "out of reach"
_LAST_STEP, _THERE, _FACED = 0.3, 0.05, 0.06  # metres, metres and radians
_PATIENCE = 6.0  # seconds without getting nearer


def one_by_one(agents: Ints, serve: Callable[[int], int]) -> Ints:
    """Each has a thing of its own, and few use their hands at once."""
    return np.array([serve(agent) for agent in agents.tolist()], np.int8)


def give_up(crowd: Crowd, agent: int, reason: str) -> int:
    return int(crowd.fail(np.array([agent]), reason)[0])


def keep(memo: Memo, name: str, agent: int, point: Floats) -> None:
    for axis, value in zip("xyz", point):
        memo[f"{name} {axis}"][agent] = value


def kept(memo: Memo, name: str, agent: int) -> Floats:
    return np.array([memo[f"{name} {axis}"][agent] for axis in "xyz"])


def is_facing(crowd: Crowd, agent: int, facing: float) -> bool:
    return bool(np.cos(facing - crowd.heading[agent]) > np.cos(_FACED))


def step_up(crowd: Crowd, agent: int, stand: Floats, facing: float, memo: Memo) -> int:
    """Walk to the stand and turn. Fails if it cannot get there."""
    agents, off = np.array([agent]), stand - crowd.position[agent]
    if not crowd.postures.rise(agents)[0]:
        return RUNNING
    left = float(lengths(off))
    if left < _LAST_STEP and abs(off[2]) < 1:
        crowd.orders.lead(agent, capped(4 * off[None, :2], np.array([0.38]))[0] * (left > _THERE / 2), facing)
    else:
        velocities, (left,) = approach(crowd, agents, stand[None], memo)
        crowd.orders.steer(agents, velocities)
    nearest, since = memo["nearest"], memo["nearest at"]
    if not left >= nearest[agent] - 0.02:
        nearest[agent], since[agent] = left, crowd.time
    # One that a wall holds off a little makes do.
    there = left < _THERE or (left < _LAST_STEP / 2 and crowd.time - since[agent] > 0.6)
    if there and is_facing(crowd, agent, facing):
        return DONE
    return give_up(crowd, agent, OUT_OF_REACH) if np.isinf(left) or crowd.time - since[agent] > _PATIENCE else RUNNING


def free_hands(crowd: Crowd, agent: int, hand: str, first: int = 1) -> list[int]:
    """The sides that `hand` means, or none if they are full."""
    free = [side for side in (first, 1 - first) if crowd.hands.hand(side)[agent] < 0]
    if hand == "either":
        return free[:1]
    wanted = {"left": [0], "right": [1], "both": [0, 1]}[hand]
    return wanted if set(wanted) <= set(free) else []


def reach_seconds(rise: float) -> float:
    """For a hand to get to a point so high above the floor. Bending down takes longer."""
    return round(float(np.interp(rise, (0.1, 0.8), (1.3, 0.8))) / STEP) * STEP
