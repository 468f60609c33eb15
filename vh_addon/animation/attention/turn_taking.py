"""Who speaks when. There are no fixed circles: one begins only if none of those whom it talks with is speaking.

A line comes before being told to talk, and that before chatting, so turns never move what the shot has timed.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inline, inner
from ...take.attention import CHATS, SAYS, SILENT, TALKS, TICK
from .chance import ALWAYS, between, chance
from .senses import BUSY, DOWN, LINE, RUNS, STARTLED, STILL, TOLD, Cast, Instant, Script, apart, faces, near, sees

EARSHOT, _FACE_TO_FACE = 3.0, 2.2  # metres
_FACING, _ABREAST = math.cos(math.radians(30)), math.cos(math.radians(115))  # nobody chats with a back
# Seconds. A gap below 0 is an overlap.
_TURN, _LONGEST, _GAP, _OVERLAP, _GOING_ON = 3.4, 11.0, (-0.45, 0.7), 0.45, (1.0, 1.8)
_LULL, _LULLS_STANDING, _LULLS_WALKING = (4.0, 14.0), 0.2, 0.3  # and the share of turns that one follows
_TALKATIVE, _BEGINS, _LENGTH, _SPREAD, _LULLS, _LULL_LENGTH, _PAUSE, _UNDER_WAY = range(8)


class Floor(NamedTuple):
    """For each agent. Times are seconds."""

    ranks: Ints  # the part that it would take, on this tick
    began: Floats  # its last turn
    until: Floats
    ready: Floats  # for its next


def new_floor(agents: int) -> Floor:
    return Floor(np.zeros(agents, np.int64), *np.zeros((3, agents)))


@inline
def speaks(floor: Floor, agent: int, tick: int) -> bool:
    return bool(floor.until[agent] > tick * TICK + 1e-6)


@inner
def are_company(now: Instant, cast: Cast, floor: Floor, one: int, other: int) -> bool:
    """Whether two who are within earshot would talk with each other."""
    if cast.parties[one] >= 0 and cast.parties[one] == cast.parties[other]:
        unbidden = max(floor.ranks[one], floor.ranks[other]) <= CHATS
        return not unbidden or min(faces(now, one, other), faces(now, other, one)) > _ABREAST
    if min(floor.ranks[one], floor.ranks[other]) >= TALKS:
        return bool(min(cast.parties[one], cast.parties[other]) < 0)
    if not (cast.meets[one] or cast.meets[other]) or max(now.speeds[one], now.speeds[other]) > STILL:
        return False
    return apart(now, one, other) < _FACE_TO_FACE and min(faces(now, one, other), faces(now, other, one)) > _FACING


@inner
def _rivals(now: Instant, script: Script, cast: Cast, floor: Floor, tick: int, agent: int) -> int:
    """List in `now.found` its company who might speak too, and return how many."""
    kept = 0
    for index in range(near(now, now.people, agent, EARSHOT)):
        other = now.found[index]
        if floor.ranks[other] and are_company(now, cast, floor, agent, other) and sees(now, script, tick, agent, other):
            now.found[kept] = other
            kept += 1
    return kept


@inner
def _begin(now: Instant, cast: Cast, floor: Floor, tick: int, agent: int, rivals: int) -> None:
    key, time, lull = cast.keys[agent], tick * TICK, 0.0
    spread = chance(key, tick, _LENGTH) + chance(key, tick, _SPREAD) - 1
    length = min(_TURN * between(0.7, 1.35, key, ALWAYS, _TALKATIVE) * math.exp(1.3 * spread), _LONGEST)
    if floor.ranks[agent] == CHATS:
        lulls = (_LULLS_WALKING if now.speeds[agent] > STILL else _LULLS_STANDING) / cast.amounts[agent]
        if chance(key, tick, _LULLS) < lulls + 0.2 * (tick == 0):
            lull = between(_LULL[0], _LULL[1], key, tick, _LULL_LENGTH) / min(cast.amounts[agent], 1)
        if tick == 0:  # the shot opens on talk that is under way, or on a lull
            length = 0.0 if lull else length * chance(key, tick, _UNDER_WAY)
            lull *= chance(key, tick, _UNDER_WAY)
    floor.began[agent], floor.until[agent] = time, time + length
    floor.ready[agent] = time + length + lull + between(_GOING_ON[0], _GOING_ON[1], key, tick, _PAUSE)
    for other in now.found[:rivals]:
        eager = 0.3 * chance(cast.keys[other], ALWAYS, _TALKATIVE)
        floor.ready[other] = time + length + lull + between(_GAP[0], _GAP[1] - eager, cast.keys[other], tick, _PAUSE)


@inner
def take_turns(now: Instant, script: Script, cast: Cast, floor: Floor, tick: int, kept: Ints) -> None:
    """Bring the floor up to this tick. `kept` is the part of each whose turns are settled already, and else -1."""
    time = tick * TICK
    for agent in range(len(floor.ranks)):
        doing, rank = now.doings[agent], SILENT
        if doing & (LINE | TOLD):
            rank = SAYS if doing & LINE else TALKS
        elif cast.chats[agent] and not doing & (BUSY | DOWN | RUNS | STARTLED):
            rank = CHATS
        floor.ranks[agent] = rank = rank if now.shown[agent] else SILENT
        if rank == SILENT:  # nobody chats in a short pause between other things
            floor.until[agent] = min(floor.until[agent], time)
            floor.ready[agent] = time + 1.5 * cast.chats[agent]
        elif rank == SAYS:
            floor.until[agent] = time + TICK
    for agent in range(len(floor.ranks)):
        rank, speaking, insists = floor.ranks[agent], speaks(floor, agent, tick), kept[agent] >= CHATS
        if rank in (SILENT, SAYS) or not (speaking or insists or time >= floor.ready[agent]):
            continue
        rivals, peers, gives_way = _rivals(now, script, cast, floor, tick, agent), 0, False
        for other in now.found[:rivals]:
            peers += floor.ranks[other] == rank
            is_first = not speaking or (floor.began[other], other) < (floor.began[agent], agent) or kept[other] >= CHATS
            clash = min(floor.until[other], floor.until[agent] if speaking else math.inf) > time + _OVERLAP
            gives_way |= floor.ranks[other] > rank or (clash and is_first)
        opens = tick == 0 and rank == CHATS
        if gives_way and not insists:
            floor.until[agent] = min(floor.until[agent], time)
        elif not peers:
            floor.until[agent] = time + TICK if rank == TALKS else min(floor.until[agent], time)
        elif not speaking and (insists or opens or chance(cast.keys[agent], tick, _BEGINS) < 0.7):
            _begin(now, cast, floor, tick, agent, rivals)
        if 0 <= kept[agent] < CHATS and speaks(floor, agent, tick):
            floor.until[agent] = time
            for other in now.found[:rivals]:
                floor.ready[other] = min(floor.ready[other], time + TICK)
