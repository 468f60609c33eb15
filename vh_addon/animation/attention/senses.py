"""For kernels: one tick of the shot, who is near whom, and who can see whom."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...crowd.avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, THERE
from ...crowd.perception.spatial_queries import object_hides, set_hides
from ...jit.kernel import inline, inner
from ...take.attention import TICK, TICK_STEPS
from ...world.geometry.ground import Ground

# What an agent is doing, as bits.
SEATED, DOWN, FALLS, WAVES, CHEERS, PERFORMS, SHOUTS, RUNS, BUSY, STEADY, TOLD, LINE, STARTLED, MOVES = (
    1 << bit for bit in range(14)
)
STRIKING = FALLS | WAVES | CHEERS | PERFORMS | SHOUTS | RUNS | MOVES
NEAR, FAR = 5.0, 18.0  # metres within which people, and events, are noticed; and the sides of their grids' cells
STILL, _RUNNING, _MOVING = 0.35, 2.4, 0.6  # m/s
_SAME_STOREY = 1.5
_SEATED_EYES, _FALLEN_EYES = 0.73, 0.3  # of their height when standing


class Cast(NamedTuple):
    """What is so of each agent throughout."""

    keys: Ints  # of its random numbers
    amounts: Floats  # its group's `attention`
    eyes: Floats  # their height when it stands
    shows: Flags
    parties: Ints  # its party's first member, or -1 if it has no companions
    chats: Flags  # whether it may speak unbidden: not if its group has lines, or is told when to talk
    meets: Flags


class Script(NamedTuple):
    """What happens, on every tick."""

    positions: Floats  # (steps, agents, 3), as in the Take
    headings: Floats
    present: Flags
    spans: Ints  # rows of agent, first tick, the tick after the last, what it does, and the metres that this carries
    poses: Floats  # (ticks, movers, 8), as `poses_of` gives them
    sights: Flags  # which movers are worth a look when they move
    screens: Ints  # and those that hide what is behind them
    ground: Ground


class Buckets(NamedTuple):
    """Bodies in square cells, which are hashed into a table, so that the size of the set does not matter."""

    side: float
    firsts: Ints  # slot → a body, or -1
    nexts: Ints  # body → another in its slot, or -1


class Instant(NamedTuple):
    """Bodies are the agents, and then the movers."""

    places: Floats  # (bodies, 3): the floor under each
    faces: Floats  # the height above that of what one looks at
    velocities: Floats  # (bodies, 2)
    speeds: Floats
    headings: Floats
    shown: Flags
    doings: Ints
    carries: Floats  # how far a shout does
    people: Buckets
    events: Buckets  # of those who do something STRIKING
    found: Ints  # where `near` lists what it finds


def new_instant(bodies: int) -> Instant:
    slots = 1 << (2 * bodies + 64).bit_length()
    people, events = (Buckets(side, np.empty(slots, np.int64), np.empty(bodies, np.int64)) for side in (NEAR, FAR))
    faces, speeds, headings, carries = np.zeros((4, bodies))
    return Instant(
        np.zeros((bodies, 3)), faces, np.zeros((bodies, 2)), speeds, headings, np.zeros(bodies, np.bool_),
        np.zeros(bodies, np.int64), carries, people, events, np.empty(bodies, np.int64),
    )  # fmt: skip


@inline
def _slot(grid: Buckets, column: int, row: int) -> int:
    """The nine cells round one always have nine slots."""
    return (column * 37 + row * 1021) & (len(grid.firsts) - 1)


@inline
def _add(grid: Buckets, body: int, x: float, y: float) -> None:
    slot = _slot(grid, math.floor(x / grid.side), math.floor(y / grid.side))
    grid.nexts[body], grid.firsts[slot] = grid.firsts[slot], body


@inner
def move_to(now: Instant, script: Script, cast: Cast, tick: int) -> None:
    """Fill in a tick. It reads a step ahead at most, so a longer shot begins as a shorter one."""
    agents, step = len(cast.keys), tick * TICK_STEPS
    for slot in range(len(now.people.firsts)):
        now.people.firsts[slot] = now.events.firsts[slot] = -1
    for body in range(len(now.doings)):
        now.doings[body] = 0
    for span in range(len(script.spans)):
        if script.spans[span, 1] <= tick < script.spans[span, 2]:
            now.doings[script.spans[span, 0]] |= script.spans[span, 3]
            if script.spans[span, 3] & SHOUTS:
                now.carries[script.spans[span, 0]] = script.spans[span, 4]
    for body in range(len(now.doings)):
        mover, doing, was_shown = body - agents, now.doings[body], now.shown[body]
        if mover < 0:
            now.shown[body] = script.present[step, body] and cast.shows[body]
            x, y, z = script.positions[step, body, 0], script.positions[step, body, 1], script.positions[step, body, 2]
            upright = _FALLEN_EYES if doing & DOWN else _SEATED_EYES if doing & SEATED else 1.0
            now.faces[body], now.headings[body] = upright * cast.eyes[body], script.headings[step, body]
        else:
            now.shown[body] = script.sights[mover] and script.poses[tick, mover, THERE] > 0
            x, y, z = script.poses[tick, mover, 0], script.poses[tick, mover, 1], script.poses[tick, mover, 2]
            now.faces[body] = 0.6 * script.poses[tick, mover, HEIGHT]
        if not now.shown[body]:
            continue
        along_x, along_y = (x - now.places[body, 0]) / TICK, (y - now.places[body, 1]) / TICK
        if not was_shown:  # it may be walking already
            along_x = along_y = 0.0
            if mover < 0 and step + 1 < len(script.present) and script.present[step + 1, body]:
                along_x = (script.positions[step + 1, body, 0] - x) * TICK_STEPS / TICK
                along_y = (script.positions[step + 1, body, 1] - y) * TICK_STEPS / TICK
        now.places[body, 0], now.places[body, 1], now.places[body, 2] = x, y, z
        now.velocities[body, 0], now.velocities[body, 1] = along_x, along_y
        now.speeds[body] = math.sqrt(along_x * along_x + along_y * along_y)
        if now.speeds[body] > (_RUNNING if mover < 0 else _MOVING):
            now.doings[body] |= RUNS if mover < 0 else MOVES
        if mover < 0:
            _add(now.people, body, x, y)
        if now.doings[body] & STRIKING:
            _add(now.events, body, x, y)


@inner
def near(now: Instant, grid: Buckets, agent: int, reach: float) -> int:
    """List in `now.found` the grid's other bodies on the agent's storey within `reach`, and return how many."""
    x, y, z, count = now.places[agent, 0], now.places[agent, 1], now.places[agent, 2], 0
    for column in range(math.floor((x - reach) / grid.side), math.floor((x + reach) / grid.side) + 1):
        for row in range(math.floor((y - reach) / grid.side), math.floor((y + reach) / grid.side) + 1):
            other = grid.firsts[_slot(grid, column, row)]
            while other >= 0:
                dx, dy = now.places[other, 0] - x, now.places[other, 1] - y
                if dx * dx + dy * dy < reach * reach and other != agent and count < len(now.found):
                    now.found[count] = other
                    count += abs(now.places[other, 2] - z) < _SAME_STOREY
                other = grid.nexts[other]
    return count


@inline
def apart(now: Instant, one: int, other: int) -> float:
    dx, dy = now.places[other, 0] - now.places[one, 0], now.places[other, 1] - now.places[one, 1]
    return math.sqrt(dx * dx + dy * dy) + 1e-9


@inline
def ahead(now: Instant, agent: int, x: float, y: float) -> float:
    """Return the cosine of the angle between the agent's heading and a point."""
    dx, dy, heading = x - now.places[agent, 0], y - now.places[agent, 1], now.headings[agent]
    return (dx * math.cos(heading) + dy * math.sin(heading)) / (math.sqrt(dx * dx + dy * dy) + 1e-9)


@inline
def faces(now: Instant, agent: int, other: int) -> float:
    return ahead(now, agent, now.places[other, 0], now.places[other, 1])


@inner
def is_clear(now: Instant, script: Script, tick: int, agent: int, dx: float, dy: float, dz: float, but: int) -> bool:
    """Whether nothing of the set, and no mover `but` one, is in the way of a look from the agent's eyes."""
    x, y, z = now.places[agent, 0], now.places[agent, 1], now.places[agent, 2] + now.faces[agent]
    for mover in script.screens:
        if mover != but and object_hides(script.poses[tick:], mover, x, y, z, dx, dy, dz):
            return False
    return not set_hides(script.ground, x, y, z, dx, dy, dz)


@inner
def sees(now: Instant, script: Script, tick: int, agent: int, other: int) -> bool:
    """Whether a body renders, is on the agent's storey, and is not hidden from it."""
    rise, mover = now.places[other, 2] - now.places[agent, 2], other - script.present.shape[1]
    if not now.shown[other] or abs(rise) >= _SAME_STOREY:
        return False
    share = 1.0
    if mover >= 0:  # its own surface may be part of the set
        bulk = max(script.poses[tick, mover, HALF_LENGTH], script.poses[tick, mover, HALF_WIDTH])
        share = max(1 - bulk / apart(now, agent, other), 0.01)
    dx, dy = now.places[other, 0] - now.places[agent, 0], now.places[other, 1] - now.places[agent, 1]
    dz = rise + now.faces[other] - now.faces[agent]
    return is_clear(now, script, tick, agent, share * dx, share * dy, share * dz, mover)
