"""Two people who meet, and what they do together.

The first to be told is the host. It claims the other, and leads it too unless that one is told as well.
"""

from collections.abc import Callable

import numpy as np

from ...base.arrays import Floats, Ints
from ...crowd.crowd import Crowd
from ...crowd.memo import Memo
from ...crowd.statuses import DONE, RUNNING
from ...shot.clock import STEP
from ...shot.operations import Who
from ...take.holds import ARM_PARTS, HANDSHAKE
from ..parameters import Number, Switch, Target
from ..registry import action
from .approaches import OUT_OF_REACH, STILL, UP, free_hands, give_up, is_facing, one_by_one
from .movement import angles_of, lengths, pointing, stopping_speed

Together = Callable[[int, int], float | str]  # for host and guest: the seconds that are left, or why they cannot

_WHOM = Target("Whom; of a group, the nearest who is free", or_place=False)
_NOTICED, _LAST_STEP, _NEAR_ENOUGH = 3.0, 0.3, 0.06  # metres
_PATIENCE = 8.0  # seconds for which two who are near may fail to get together
_OUT, _SHAKE = 0.7, 0.4  # seconds


def _partner(crowd: Crowd, agent: int, target: Who, mutual: bool, memo: Memo) -> int:
    """-1 while nobody is free."""
    (partnered, partners), seeking = crowd.lease("partner"), crowd.lease("seeking")[0]
    if (claimed := int(max(partnered[agent], partners[agent]))) >= 0:
        is_mine = memo["other"][agent] == claimed or not crowd.column("meeting ends", np.inf)[agent] <= crowd.time
        return claimed if is_mine and crowd.is_one_of(target.name)[claimed] and crowd.present[claimed] else -1
    people = crowd.members(target.name)
    people = people[(people < crowd.count) & (people != agent)]
    people = people[(partnered[people] < 0) & (partners[people] < 0) & ((seeking[people] >= 0) | (not mutual))]
    if not len(people):
        return -1
    other = int(people[np.linalg.norm(crowd.position[people] - crowd.position[agent], axis=1).argmin()])
    memo["host"][agent], memo["met"][agent], memo["near since"][agent] = 1, np.nan, np.nan
    crowd.column("meeting ends", np.inf)[[agent, other]] = np.inf
    return other


def _come_up(crowd: Crowd, agent: int, other: int, distance: float, both: bool, memo: Memo) -> float:
    """Returns the metres that they are too far apart."""
    agents, off = np.array([agent]), crowd.position[other] - crowd.position[agent]
    gap, facing = float(np.linalg.norm(off)) - distance, float(angles_of(off))
    if gap < _LAST_STEP:
        speed = np.clip(3 * gap, -0.3, 0.45) * (abs(gap) > _NEAR_ENOUGH / 2) / (1 + both)
        crowd.orders.lead(agent, speed * pointing(np.array(facing)), facing)
        return gap
    directions, (left,) = crowd.towards(agents, crowd.position[other], memo)
    if np.isfinite(left):
        fleeing = directions[0] @ crowd.velocity[other] > 0.3
        speed = min(crowd.speed(agents)[0] * (1.35 if fleeing else 1), stopping_speed((left - distance) / (1 + both)))
        crowd.orders.steer(agents, directions * speed)
    return float(left) - distance


def _meet(crowd: Crowd, agent: int, target: Who, distance: float, mutual: bool, together: Together, memo: Memo) -> int:
    ends, (sought, seeking) = crowd.column("meeting ends", np.inf), crowd.lease("seeking")
    began = crowd.time - memo.elapsed(np.array([agent]))[0]
    if began + STEP / 2 < ends[agent] <= crowd.time + 1e-6 and memo["other"][agent] >= 0:
        return DONE
    seeking[agent] = 1
    if (other := _partner(crowd, agent, target, mutual, memo)) < 0:
        anyone = crowd.is_one_of(target.name)[: crowd.count].copy()
        anyone[agent] = False
        return RUNNING if (anyone & (crowd.present | mutual)).any() else give_up(crowd, agent, "nobody to meet")
    memo["other"][agent], both = other, bool(sought[other] >= 0)
    gap = _come_up(crowd, agent, other, distance, both, memo) if np.isnan(memo["met"][agent]) else 0.0
    if np.isinf(gap):
        return give_up(crowd, agent, OUT_OF_REACH)
    if memo["host"][agent] != 1:
        return RUNNING
    crowd.lease("partner")[1][[agent, other]] = other, agent
    facing = float(angles_of(crowd.position[other] - crowd.position[agent]))
    if gap < _NOTICED:
        memo["near since"][agent] = np.fmin(memo["near since"][agent], crowd.time)
        if not both or memo["met"][agent] == 1:
            crowd.orders.lead(other, STILL, facing + np.pi)
    if np.isnan(memo["met"][agent]):
        if not crowd.postures.rise(np.array([agent, other] if gap < _NOTICED else [agent])).all():
            memo["near since"][agent] = np.nan
            return RUNNING
        faced = is_facing(crowd, agent, facing) and is_facing(crowd, other, facing + np.pi)
        if not (faced and abs(gap) < _NEAR_ENOUGH and lengths(crowd.velocity[[agent, other]]).max() < 0.2):
            waited = crowd.time - memo["near since"][agent]
            return give_up(crowd, agent, OUT_OF_REACH) if waited > _PATIENCE else RUNNING
        memo["met"][agent] = 1
    crowd.orders.lead(agent, STILL, facing)
    if isinstance(left := together(agent, other), str):
        return give_up(crowd, agent, left)
    if left < STEP:
        ends[[agent, other]] = crowd.time + STEP
    return RUNNING


@action(
    target=_WHOM,
    distance=Number("How far apart they stand", unit="m", least=0.5, most=5, default=1),
    mutual=Switch("Wait until the other is told to meet too", default=False),
)
def meet(crowd: Crowd, agents: Ints, target: Who, distance: Floats, mutual: bool, memo: Memo) -> Ints:
    """Walk up to someone, who stops, and face each other. If both are told to, it ends for both on the same step, so
    the skills or clips that follow it are paired. Fails with `out of reach` or `nobody to meet`."""
    apart = dict(zip(agents.tolist(), distance.tolist()))
    return one_by_one(agents, lambda agent: _meet(crowd, agent, target, apart[agent], mutual, lambda *_: 0.0, memo))


@action(target=_WHOM, times=Number("How many shakes", least=1, most=20, default=3))
def shake_hands(crowd: Crowd, agents: Ints, target: Who, times: Floats, memo: Memo) -> Ints:
    """Meet someone and shake hands, whether one or both are told to. Fails as `meet` does, or with `hands full`."""
    shakes = dict(zip(agents.tolist(), np.round(times).tolist()))

    def together(host: int, guest: int) -> float | str:
        pair = np.array([host, guest])
        free = [side for side in (1, 0) if all(free_hands(crowd, each, ("left", "right")[side]) for each in pair)]
        if not free:
            return "hands full"
        parts, lasts = (ARM_PARTS[free[0]],), _OUT + _SHAKE * (shakes[host] + 1.5)
        if np.isnan(memo["began"][host]):
            if not crowd.gestures.are_free(pair, parts).all():  # they must begin on the same step
                return lasts
            memo["began"][host] = crowd.time
            crowd.gestures.restart(pair, HANDSHAKE, parts, memo)
        height = 0.35 * (crowd.reach.stature(host) + crowd.reach.stature(guest))
        middle = crowd.position[pair].mean(axis=0) + height * UP
        across = angles_of(crowd.position[pair[::-1]] - crowd.position[pair])
        since = crowd.gestures.perform(
            pair, HANDSHAKE, parts, memo, lasts=lasts, target=middle, out=_OUT, times=shakes[host], cycle=_SHAKE,
            toward=across,
        )  # fmt: skip
        return float(lasts + 0.6 * _OUT - since[0])

    return one_by_one(
        agents, lambda agent: _meet(crowd, agent, target, 0.5 * crowd.reach.stature(agent), False, together, memo)
    )
