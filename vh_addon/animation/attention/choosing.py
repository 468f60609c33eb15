"""Each agent's looks, one after another: events first, then whoever speaks, those who pass, and its own glances."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, Ints
from ...jit.kernel import in_place, inline, inner
from ...take.attention import COMPANION, EVENT, LISTENS, PASSER, SPEAKER, SPOT, TICK, WAY
from .chance import ALWAYS, between, chance, quantile
from .noticing import URGENT, find_companion, find_event, find_passer, find_speaker, widest
from .senses import (
    LINE,
    STARTLED,
    STEADY,
    STILL,
    TOLD,
    Cast,
    Instant,
    Script,
    ahead,
    apart,
    faces,
    is_clear,
    move_to,
    sees,
)
from .turn_taking import Floor, speaks, take_turns

LOOK, IS_NEW, PART, POINT = range(4)  # columns of what is chosen
HEAD_SHARE = 0.75  # of a glance, on average; the eyes make the rest
_KINDS, _MEMORY = 7, 4  # of event, and how many bodies one has just looked at
_WALKING_LEAST, _WALKING_MOST, _WIDE_LEAST, _WIDE_MOST = np.radians([4.2, 9, 14, 27]).tolist()  # of the head
_LEFT_BEHIND, _ABREAST, _TURNED = math.cos(math.radians(50)), math.cos(math.radians(33)), math.radians(22)
_LONGEST_ON_FOOT = 2.6  # seconds of a glance
_TOO_CLOSE = 1.4  # metres at which strangers look away
(_CURIOUS, _SLOW, _ALERT, _SIDED, _REACTS, _DWELL, _NEXT, _SIDE, _WIDTH, _IS_WIDE, _PITCH, _REST) = range(16, 28)


class Glances(NamedTuple):
    """Quantiles for the head of one who stands, in seconds and radians."""

    dwells: Floats
    widths: Floats
    pitches: Floats


# One watcher. Times are seconds.
MIND = np.dtype(
    [
        *((name, np.int64) for name in ("look", "target", "kind", "heard", "count")),
        *((name, np.float64) for name in ("began", "until", "rested", "heading", "side")),
        ("point", np.float64, 3),
        ("seen", np.int64, _MEMORY),
    ]
)
Mind = np.void


def new_minds(count: int) -> NDArray[Any]:
    minds = np.zeros(count, MIND)
    minds["target"] = minds["heard"] = minds["seen"] = -1
    return minds


@inline
def _turn_to(mind: Mind, look: int, target: int, time: float, seconds: float) -> None:
    mind["look"], mind["target"], mind["began"], mind["until"] = look, target, time, time + seconds


@inner
def _glance(
    now: Instant, script: Script, tick: int, agent: int, mind: Mind, yaw: float, pitch: float, seconds: float
) -> None:
    """Look at a spot that way, or the other way if a wall is much nearer on that side."""
    best, heading = 0.0, now.headings[agent]
    for side in (1.0, -1.0):
        x, y, rise, free = math.cos(heading + side * yaw), math.sin(heading + side * yaw), -math.tan(pitch), 16.0
        while free > 1 and not is_clear(now, script, tick, agent, free * x, free * y, 0.0, -1):
            free /= 2
        if free > 2 * best:
            best, mind["side"] = free, math.copysign(1.0, side * yaw)
            mind["point"][0], mind["point"][1] = now.places[agent, 0] + free * x, now.places[agent, 1] + free * y
            mind["point"][2] = now.places[agent, 2] + now.faces[agent] + free * rise
        if best >= 8:
            break
    mind["heading"] = heading
    _turn_to(mind, SPOT, -1, tick * TICK, seconds)


@inner
def _look_about(
    now: Instant, script: Script, cast: Cast, glances: Glances, tick: int, agent: int, mind: Mind, curiosity: float
) -> None:
    key, time = cast.keys[agent], tick * TICK
    slowness, draw = between(0.8, 1.3, key, ALWAYS, _SLOW), chance(key, tick, _NEXT)
    side = 1.0 if chance(key, tick, _SIDE) < between(0.25, 0.75, key, ALWAYS, _SIDED) else -1.0
    pitch, size = quantile(glances.pitches, chance(key, tick, _PITCH)) / HEAD_SHARE, math.sqrt(curiosity) / HEAD_SHARE
    if now.doings[agent] & STARTLED:
        yaw = (-mind["side"] or side) * between(0.5, 1.2, key, tick, _WIDTH)
        _glance(now, script, tick, agent, mind, yaw, -0.05, between(0.6, 1.0, key, tick, _DWELL))
    elif now.doings[agent] & STEADY or draw > 2 * cast.amounts[agent]:
        _turn_to(mind, WAY, -1, time, 1.0 if now.doings[agent] & STEADY else 3.0)
    elif now.speeds[agent] < STILL:
        yaw = side * size * quantile(glances.widths, 0.1 + 0.87 * chance(key, tick, _WIDTH))
        yaw *= 0.5 if now.doings[agent] & (TOLD | LINE) else 1.0  # one who speaks to nobody addresses what is ahead
        seconds = 0.7 + slowness * quantile(glances.dwells, chance(key, tick, _DWELL))
        _glance(now, script, tick, agent, mind, yaw, pitch, min(seconds, 4.5 if abs(yaw) > 0.8 else math.inf))
    elif mind["look"] != WAY and draw < 0.75:
        _turn_to(mind, WAY, -1, time, slowness * between(0.9, 2.4, key, tick, _DWELL) / math.sqrt(curiosity))
    else:
        is_wide = chance(key, tick, _IS_WIDE) < 0.06 * curiosity
        least, most = (_WIDE_LEAST, _WIDE_MOST) if is_wide else (_WALKING_LEAST, _WALKING_MOST)
        yaw = side * size * between(least, most, key, tick, _WIDTH)
        yaw *= 0.55 if cast.parties[agent] >= 0 else 1.0  # companions have each other to look at
        _glance(now, script, tick, agent, mind, yaw, 0.6 * pitch, slowness * between(0.9, 2.0, key, tick, _DWELL))


@inner
def _has_lost(now: Instant, script: Script, tick: int, agent: int, mind: Mind) -> bool:
    """Whether what it looks at is out of sight, behind it, or so near that it would be staring."""
    look, target = mind["look"], mind["target"]
    if look == WAY:
        return False
    if now.doings[agent] & STEADY and look in (SPOT, PASSER):
        return True
    if look == SPOT:
        is_behind = ahead(now, agent, mind["point"][0], mind["point"][1]) < _LEFT_BEHIND
        is_idle = mind["until"] > tick * TICK + _LONGEST_ON_FOOT  # it began before the walk did
        on_foot = now.speeds[agent] > STILL and not now.doings[agent] & STARTLED
        return bool(abs(now.headings[agent] - mind["heading"]) > _TURNED or (on_foot and (is_behind or is_idle)))
    if look == PASSER:
        is_abreast = now.speeds[agent] > STILL and faces(now, agent, target) < _ABREAST
        if is_abreast or apart(now, agent, target) < _TOO_CLOSE:
            return True
    can_spare = now.speeds[agent] < STILL or tick * TICK < mind["began"] + 1.3
    over_the_shoulder = look == EVENT and mind["kind"] < URGENT and can_spare
    in_view = over_the_shoulder or faces(now, agent, target) > widest(now, agent)
    return not (in_view and sees(now, script, tick, agent, target))


@inner
def _is_drawn(
    now: Instant, script: Script, cast: Cast, tick: int, agent: int, mind: Mind, curiosity: float, is_talking: bool
) -> bool:
    """Turn to an event or to someone who passes, and return whether it did."""
    key, time, look = cast.keys[agent], tick * TICK, mind["look"]
    if chance(key, tick, _REACTS) > between(0.35, 0.85, key, ALWAYS, _ALERT):  # which gives each its reaction time
        return False
    is_free = time >= mind["rested"] and look <= SPOT and not now.doings[agent] & STEADY
    kinds = _KINDS if is_free else mind["kind"] if look == EVENT else URGENT + (time >= mind["rested"])
    target, kind, seconds = find_event(now, script, cast, tick, agent, curiosity, mind["seen"], kinds)
    look, stays = EVENT, (1.3 if now.speeds[agent] < STILL else 0.8) * between(0.8, 1.3, key, ALWAYS, _SLOW)
    is_taken = is_talking or (cast.parties[agent] >= 0 and chance(key, tick // 25, _IS_WIDE + 16) < 0.5)
    if target < 0 and is_free and not is_taken and time > mind["began"] + 0.5:
        look, target, seconds = PASSER, find_passer(now, script, cast, tick, agent, curiosity, mind["seen"]), 1.4
    if target < 0:
        return False
    _turn_to(mind, look, target, time, seconds * stays * between(0.7, 1.3, key, tick, _DWELL))
    mind["kind"], mind["rested"] = kind, mind["until"] + between(1.0, 4.5, key, tick, _REST) / curiosity
    mind["seen"][mind["count"] % _MEMORY] = target
    mind["count"] += 1
    return True


@inner
def _choose(
    now: Instant, script: Script, cast: Cast, floor: Floor, glances: Glances, tick: int, agent: int, mind: Mind,
    speaker: int,
) -> bool:  # fmt: skip
    """Return whether it begins a new look."""
    key, time, look, last = cast.keys[agent], tick * TICK, mind["look"], mind["target"]
    curiosity = cast.amounts[agent] * between(0.65, 1.35, key, ALWAYS, _CURIOUS)
    speaking, walks = speaks(floor, agent, tick), now.speeds[agent] > STILL
    if (tick + key) % 15 == 0:  # it forgets, so that someone who waves again later is looked at again
        mind["seen"][mind["count"] % _MEMORY] = -1
        mind["count"] += 1
    if _is_drawn(now, script, cast, tick, agent, mind, curiosity, speaking or speaker >= 0):
        return True
    is_over = time >= mind["until"] or _has_lost(now, script, tick, agent, mind)
    is_over |= look == WAY and now.doings[agent] & STARTLED > 0 and time > mind["began"] + 0.3
    heard = agent if speaking else speaker
    is_news = heard != mind["heard"] and heard >= 0 and look != EVENT and chance(key, tick, _REST) < 0.6
    if not (is_over or is_news):
        return False
    mind["heard"], draw, length = heard, chance(key, tick, _NEXT + 16), between(0.6, 1.4, key, tick, _DWELL)
    was_away = is_news or look not in (SPEAKER, COMPANION)
    # Those who walk must watch their way. Of those who stand, listeners look more than speakers do.
    if speaker >= 0 and not speaking:
        likely = 0.45 * was_away if walks else 0.95 if was_away else 0.4
        if draw < likely and faces(now, agent, speaker) > widest(now, agent):
            _turn_to(mind, SPEAKER, speaker, time, length * (1.1 if walks else 3.2))
            return True
    elif draw < ((0.45 if walks else 0.85) if speaking else 0.12 * curiosity) and (was_away or not walks):
        other = find_companion(now, script, cast, floor, tick, agent, last)
        if other >= 0 and (other != last or was_away):
            _turn_to(mind, COMPANION, other, time, length * (1.1 if walks else 2.1))
            return True
    if heard >= 0 and not walks and look in (SPEAKER, COMPANION):  # away, but not far: aside, and mostly down
        aside = math.atan2(mind["point"][1] - now.places[agent, 1], mind["point"][0] - now.places[agent, 0])
        yaw = 0.5 * math.sin(aside - now.headings[agent]) + between(-0.45, 0.45, key, tick, _WIDTH)
        _glance(now, script, tick, agent, mind, yaw, between(-0.1, 0.35, key, tick, _PITCH), 1.2 * length)
    else:
        _look_about(now, script, cast, glances, tick, agent, mind, curiosity)
        if heard >= 0:
            mind["until"] = min(mind["until"], time + 2 * length)
    return True


@in_place
def choose_looks(
    script: Script, cast: Cast, glances: Glances, now: Instant, floor: Floor, watchers: Ints, minds: NDArray[Any],
    settled: Ints, parts: Ints, kept: Ints, out: Ints,
) -> None:  # fmt: skip
    """Fill in `out`, (watchers, ticks, 6). `parts` is (settled, ticks), or -1 beyond what those agents have kept."""
    for tick in range(out.shape[1]):
        move_to(now, script, cast, tick)
        for row in range(len(settled)):
            kept[settled[row]] = parts[row, tick]
        take_turns(now, script, cast, floor, tick, kept)
        any_speak = False
        for agent in range(len(kept)):
            any_speak |= speaks(floor, agent, tick)
        for row in range(len(watchers)):
            agent, mind = watchers[row], minds[row]
            if not now.shown[agent]:
                _turn_to(mind, WAY, -1, tick * TICK, 0.0)
                continue
            speaker = find_speaker(now, script, cast, floor, tick, agent) if any_speak else -1
            if cast.amounts[agent] and _choose(now, script, cast, floor, glances, tick, agent, mind, speaker):
                out[row, tick, IS_NEW] = 1
                if tick == 0:  # or everyone's first look would end at about the same time
                    mind["until"] *= chance(cast.keys[agent], tick, _REST + 16)
            out[row, tick, LOOK] = mind["look"]
            out[row, tick, PART] = floor.ranks[agent] if speaks(floor, agent, tick) else LISTENS * (speaker >= 0)
            for axis in range(3 if mind["look"] != WAY else 0):
                target = mind["target"]
                if target >= 0:
                    mind["point"][axis] = now.places[target, axis] + (now.faces[target] if axis == 2 else 0)
                offset = mind["point"][axis] - now.places[agent, axis] - (cast.eyes[agent] if axis == 2 else 0)
                out[row, tick, POINT + axis] = min(max(round(100 * offset), -32000), 32000)
