"""For kernels: who or what draws an agent's eye on one tick. Each search returns a body, or -1."""

import math

from ...base.arrays import Ints
from ...jit.kernel import inline, inner
from ...take.attention import TALKS
from .chance import ALWAYS, chance
from .senses import (
    CHEERS,
    FALLS,
    FAR,
    MOVES,
    NEAR,
    PERFORMS,
    RUNS,
    SHOUTS,
    STILL,
    STRIKING,
    WAVES,
    Cast,
    Instant,
    Script,
    apart,
    faces,
    near,
    sees,
)  # fmt: skip
from .turn_taking import EARSHOT, Floor, are_company, speaks

_IN_VIEW, _ON_THE_WAY, _IN_FRONT, _BESIDE = (math.cos(math.radians(angle)) for angle in (115, 24, 65, 100))
# The strongest first: what it does, the metres from which that is noticed, by what share of people, and the seconds
# for which they look.
_EVENTS = (
    (FALLS, 14.0, 0.97, 4.0),
    (SHOUTS, FAR, 0.95, 2.4),
    (WAVES, 14.0, 0.8, 2.0),
    (CHEERS, 12.0, 0.65, 1.8),
    (RUNS, 9.0, 0.65, 1.6),
    (MOVES, 14.0, 0.55, 1.8),
    (PERFORMS, 6.0, 0.3, 1.8),
)
URGENT = 2  # so many of them break into any other look, and are heard from behind
_PASSES_WITHIN, _NEAREST, _SOON = 2.2, 1.9, 3.0  # metres, metres and seconds
_INTEREST, _WHOM = range(8, 10)


@inline
def widest(now: Instant, agent: int) -> float:
    """Return the cosine of the widest look that it will make. One who waves or cheers keeps to what is ahead."""
    return _ON_THE_WAY if now.doings[agent] & (WAVES | CHEERS) else _IN_VIEW


@inline
def _interest(cast: Cast, agent: int, other: int) -> float:
    """The same whenever these two meet, so that one who is passed over stays so."""
    theirs = cast.keys[other] >> 1 if other < len(cast.keys) else other - len(cast.keys)
    return chance(cast.keys[agent] ^ theirs, ALWAYS, _INTEREST)


@inline
def _is_among(body: int, seen: Ints) -> bool:
    found = False
    for each in seen:
        found |= each == body
    return found


@inner
def find_event(
    now: Instant, script: Script, cast: Cast, tick: int, agent: int, curiosity: float, seen: Ints, kinds: int
) -> tuple[int, int, float]:
    """Return the most striking of the first `kinds` of event but those `seen`, its kind, and for how long to look."""
    best, best_kind, seconds, least = -1, 0, 0.0, math.inf
    for index in range(near(now, now.events, agent, FAR)):
        other = now.found[index]
        doing, distance = now.doings[other] & ~(now.doings[agent] & STRIKING & ~WAVES), apart(now, agent, other)
        for kind in range(kinds):
            what, reach, share, length = _EVENTS[kind]
            reach = min(reach, now.carries[other] + EARSHOT) if what == SHOUTS else reach
            cost = kind * FAR + distance
            if doing & what and distance < reach and cost < least:
                noticed = kind < URGENT or faces(now, agent, other) > max(widest(now, agent), _BESIDE)
                noticed &= _interest(cast, agent, other) < 1 - (1 - share) ** (curiosity * (1.4 - distance / reach))
                if noticed and not _is_among(other, seen) and sees(now, script, tick, agent, other):
                    best, best_kind, seconds, least = other, kind, length, cost
    return best, best_kind, seconds


@inner
def find_passer(now: Instant, script: Script, cast: Cast, tick: int, agent: int, curiosity: float, seen: Ints) -> int:
    """Return the nearest stranger who is about to pass close."""
    best, least = -1, math.inf
    for index in range(near(now, now.people, agent, NEAR)):
        other = now.found[index]
        x, y = now.places[other, 0] - now.places[agent, 0], now.places[other, 1] - now.places[agent, 1]
        along_x = now.velocities[other, 0] - now.velocities[agent, 0]
        along_y = now.velocities[other, 1] - now.velocities[agent, 1]
        pace, distance = math.sqrt(along_x * along_x + along_y * along_y), apart(now, agent, other)
        if pace < 0.7 or not _NEAREST < distance < least or not 0 < -(x * along_x + y * along_y) < _SOON * pace * pace:
            continue
        is_close = abs(x * along_y - y * along_x) < _PASSES_WITHIN * pace
        in_view = faces(now, agent, other) > (_ON_THE_WAY if now.speeds[agent] > STILL else _BESIDE)
        is_new = _interest(cast, agent, other) < 0.65 * curiosity and not _is_among(other, seen)
        if is_close and in_view and is_new and sees(now, script, tick, agent, other):
            best, least = other, distance
    return best


@inner
def find_speaker(now: Instant, script: Script, cast: Cast, floor: Floor, tick: int, agent: int) -> int:
    """Return the one of its company who began to speak last; or else, if it stands, a speaker in front of it."""
    best, most = -1, -math.inf
    for index in range(near(now, now.people, agent, NEAR)):
        other = now.found[index]
        if not speaks(floor, other, tick):
            continue
        claim = -math.inf
        if apart(now, agent, other) < EARSHOT and are_company(now, cast, floor, agent, other):
            claim = floor.began[other] + 1e6 * floor.ranks[other]
        elif floor.ranks[other] >= TALKS and now.speeds[agent] < STILL and faces(now, agent, other) > _BESIDE:
            claim = -apart(now, agent, other)
        if claim > most and sees(now, script, tick, agent, other):
            best, most = other, claim
    return best


@inner
def find_companion(now: Instant, script: Script, cast: Cast, floor: Floor, tick: int, agent: int, last: int) -> int:
    """Return one of its company, or else of its audience, at random; and not the `last` again if there are others."""
    best, most, addresses = -1, -math.inf, floor.ranks[agent] >= TALKS and speaks(floor, agent, tick)
    for index in range(near(now, now.people, agent, NEAR if addresses else EARSHOT)):
        other = now.found[index]
        is_company = apart(now, agent, other) < EARSHOT and are_company(now, cast, floor, agent, other)
        if is_company or (addresses and now.speeds[other] < STILL and faces(now, agent, other) > _IN_FRONT):
            claim = 2 * is_company - (other == last) + chance(cast.keys[agent] ^ (cast.keys[other] >> 1), tick, _WHOM)
            if claim > most and faces(now, agent, other) > widest(now, agent) and sees(now, script, tick, agent, other):
                best, most = other, claim
    return best
