"""People among objects: keeping out of their way, and never being inside one.

An object's future is known, so people judge a gap by where it will really be.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.intrinsics import scratch
from ...jit.kernel import in_place, inner, kernel
from ...maths.half_planes import solve
from ...shot.clock import FORESIGHT, STEP
from ..agent_arrays import ABSENT, SOLID, Journeys, Motion, Traits
from .constraints import TOUCH
from .contact_table import BLOCK, PASS, ContactTable
from .orca import HURRY, MOST_DUTIES, HardHalfPlanes

X, Y, Z, YAW, HALF_LENGTH, HALF_WIDTH, HEIGHT, THERE = range(8)
_STRIDE = 4  # steps between the moments that are looked at
_MOST_LANES = 4
_CREEPING = 0.3  # m/s; a slower object is walked round like a wall
_LEAD = 0.8  # seconds by which one wants to be out of a lane early
_DASH = 3.0  # m/s
_YIELDING = 0.2  # the fraction of its headway below which one stops
KNEE, _HEAD = 0.25, 1.8


class MovingObstacles(NamedTuple):
    poses: Floats  # (steps from now, movers, 8)
    round: Flags
    active: Flags
    resting: Flags  # routes already lead round these


@inner
def outside(poses: Floats, step: int, mover: int, round: bool, x: float, y: float) -> tuple[float, float, float]:
    """How far a point is outside an object, negative within, and the direction out."""
    cos, sin = math.cos(poses[step, mover, YAW]), math.sin(poses[step, mover, YAW])
    x, y = x - poses[step, mover, X], y - poses[step, mover, Y] + 1e-9
    if round:
        apart = math.hypot(x, y)
        return apart - max(poses[step, mover, HALF_LENGTH], poses[step, mover, HALF_WIDTH]), x / apart, y / apart
    along, across = x * cos + y * sin, y * cos - x * sin
    end, side = abs(along) - poses[step, mover, HALF_LENGTH], abs(across) - poses[step, mover, HALF_WIDTH]
    if end > 0 and side > 0:
        apart = math.hypot(end, side)
        out_along, out_across = end / apart, side / apart
    else:
        apart, out_along, out_across = max(end, side), 1.0 * (end > side), 1.0 * (end <= side)
    out_along, out_across = math.copysign(out_along, along), math.copysign(out_across, across)
    return apart, out_along * cos - out_across * sin, out_along * sin + out_across * cos


@inner
def on_level(poses: Floats, step: int, mover: int, z: float, slack: float) -> bool:
    """Whether an object is there, and in the way of one whose floor is at `z`, give or take `slack` metres."""
    bottom = poses[step, mover, Z]
    return (
        poses[step, mover, THERE] > 0
        and z + KNEE - slack < bottom + poses[step, mover, HEIGHT]
        and (bottom < z + _HEAD + slack)
    )


@inner
def _extent(poses: Floats, step: int, mover: int, round: bool, x: float, y: float) -> float:
    """How far the object reaches from its centre along a unit direction."""
    length, width = poses[step, mover, HALF_LENGTH], poses[step, mover, HALF_WIDTH]
    cos, sin = math.cos(poses[step, mover, YAW]), math.sin(poses[step, mover, YAW])
    return max(length, width) if round else length * abs(x * cos + y * sin) + width * abs(y * cos - x * sin)


@inner
def _lane(
    poses: Floats, mover: int, round: bool, radius: float, motion: Motion, wanted: Floats, agent: int, out: Floats
) -> bool:
    """Whether the object will draw level. `out` gets its left, the speeds needed to be clear to its left and to its
    right by then, and the agent's distance to the left of it, in widths of the lane."""
    x, y, found = motion.position[agent, 0], motion.position[agent, 1], False
    for step in range(0, FORESIGHT - _STRIDE, _STRIDE):
        move_x = poses[step + _STRIDE, mover, X] - poses[step, mover, X]
        move_y = poses[step + _STRIDE, mover, Y] - poses[step, mover, Y]
        move, when = math.hypot(move_x, move_y), step * STEP
        if move < _CREEPING * _STRIDE * STEP or move > 12:  # further is a cut, as when a looped car starts again
            continue
        ahead_x, ahead_y = move_x / move, move_y / move
        off_x, off_y = x - poses[step, mover, X], y - poses[step, mover, Y]
        margin = radius + min(0.2 + 0.4 * move, 0.6)
        along, across = off_x * ahead_x + off_y * ahead_y, off_y * ahead_x - off_x * ahead_y
        meant = when * (wanted[agent, 0] * ahead_x + wanted[agent, 1] * ahead_y)
        going = when * (motion.velocity[agent, 0] * ahead_x + motion.velocity[agent, 1] * ahead_y)
        length = _extent(poses, step, mover, round, ahead_x, ahead_y)
        if along + min(meant, going) > length + margin + move or along + max(meant, going) < -length - radius:
            continue
        width = _extent(poses, step, mover, round, -ahead_y, ahead_x) + margin
        if abs(across) > width + 2 * when + 1 or not on_level(
            poses, step, mover, motion.position[agent, 2], 0.3 * abs(across)
        ):
            continue
        if not found:
            out[0], out[1], out[2], out[3], out[4] = -ahead_y, ahead_x, -math.inf, -math.inf, across / width
            found = True
        for side in range(2):
            lacking = width - (1 - 2 * side) * across
            out[2 + side] = max(out[2 + side], lacking / max(when - (_LEAD if lacking > 0 else -0.3), 0.3))
    return found


@inner
def _choose_sides(
    lanes: Floats, count: int, speed: float, motion: Motion, wanted: Floats, agent: int, planes: Floats
) -> int:
    """A bit for each lane, set to keep to its right. They are chosen together, so nobody stops between two cars."""
    wish_x, wish_y, best, chosen = wanted[agent, 0], wanted[agent, 1], math.inf, 0
    for sides in range(1 << count):
        cost = 0.0
        for lane in range(count):
            sign = 1 - 2 * (sides >> lane & 1)
            need = lanes[lane, 2 + (sides >> lane & 1)]
            planes[0, lane], planes[1, lane], planes[2, lane] = sign * lanes[lane, 0], sign * lanes[lane, 1], need
            going = planes[0, lane] * motion.velocity[agent, 0] + planes[1, lane] * motion.velocity[agent, 1]
            # Nobody steps into a lane unless their present pace takes them well across.
            cost += 100 * (sign * lanes[lane, 4] < -1 and need > 0.85 * going)
            cost += (0.5 * max(need - going, 0) + max(need - speed, 0)) * (abs(lanes[lane, 4]) <= 1)
        x, y, met = solve(planes, count, 4 * _DASH, wish_x, wish_y, False)
        cost += math.hypot(x - wish_x, y - wish_y) * 0.5 + 30 * (count - met) + 3 * max(math.hypot(x, y) - _DASH, 0)
        if cost < best:
            best, chosen = cost, sides
    return chosen


@in_place
def heed_objects(
    first: int, last: int, obstacles: MovingObstacles, swept: Floats, table: ContactTable, traits: Traits,
    motion: Motion, journeys: Journeys, duties: HardHalfPlanes,
) -> None:  # fmt: skip
    """Fill `duties` with the half-planes that keep each agent clear of objects, and turn `journeys.wanted` to obey.

    `swept` holds rows of (left, near, right, far), beyond which an object is no concern.
    """
    poses, groups, wanted = obstacles.poses, len(table.avoids), journeys.wanted
    lanes, planes = scratch((_MOST_LANES + 1, 5), np.float64), scratch((3, MOST_DUTIES), np.float64)
    for agent in range(first, last):
        duties.counts[agent] = 0
        x, y, z = motion.position[agent, 0], motion.position[agent, 1], motion.position[agent, 2]
        radius, count, beside = traits.radius[agent], 0, 0
        for mover in range(len(swept) if traits.presence[agent] != ABSENT else 0):
            if not (swept[mover, 0] < x < swept[mover, 2] and swept[mover, 1] < y < swept[mover, 3]):
                continue
            if not table.avoids[traits.group[agent], groups + mover]:
                continue
            if _lane(poses, mover, obstacles.round[mover], radius, motion, wanted, agent, lanes[count]):
                for lane in range(count, 0, -1):  # the most pressing are kept
                    if min(lanes[lane, 2], lanes[lane, 3]) > min(lanes[lane - 1, 2], lanes[lane - 1, 3]):
                        for part in range(5):
                            lanes[lane, part], lanes[lane - 1, part] = lanes[lane - 1, part], lanes[lane, part]
                count = min(count + 1, _MOST_LANES)
            apart, out_x, out_y = outside(poses, 0, mover, obstacles.round[mover], x, y)
            gap = apart - radius - 0.05
            if gap > 1.2 or beside == MOST_DUTIES - _MOST_LANES or not on_level(poses, 0, mover, z, 0.0):
                continue
            coming = (apart - outside(poses, 1, mover, obstacles.round[mover], x, y)[0]) / STEP
            if coming < 2 * _CREEPING:
                least = min(coming - gap / 0.5, 0.5)
                duties.planes[agent, beside, 0], duties.planes[agent, beside, 1] = out_x, out_y
                duties.planes[agent, beside, 2], beside = least, beside + 1
                lacking = least - wanted[agent, 0] * out_x - wanted[agent, 1] * out_y
                if lacking > 0 and not obstacles.resting[mover]:  # what it cannot go forward, it goes round
                    round_it = math.copysign(lacking, wanted[agent, 1] * out_x - wanted[agent, 0] * out_y + 0.05)
                    wanted[agent, 0] = wanted[agent, 0] - round_it * out_y
                    wanted[agent, 1] = wanted[agent, 1] + round_it * out_x
        if count == 0:
            duties.counts[agent] = beside
            continue
        sides = _choose_sides(lanes, count, traits.speed[agent], motion, wanted, agent, planes)
        top = HURRY * traits.speed[agent]
        for lane in range(count):
            sign, need = 1 - 2 * (sides >> lane & 1), min(lanes[lane, 2 + (sides >> lane & 1)], _DASH)
            planes[0, lane], planes[1, lane], planes[2, lane] = sign * lanes[lane, 0], sign * lanes[lane, 1], need
            top = max(top, 1.05 * need)
            for part in range(3):
                duties.planes[agent, beside + lane, part] = planes[part, lane]
        duties.counts[agent], traits.speed[agent] = beside + count, top / HURRY
        wish_x, wish_y = wanted[agent, 0], wanted[agent, 1]
        wanted[agent, 0], wanted[agent, 1], _ = solve(planes, count, top, wish_x, wish_y, False)
        if wanted[agent, 0] * wish_x + wanted[agent, 1] * wish_y < _YIELDING * (wish_x * wish_x + wish_y * wish_y):
            # It waits for a gap, and does not creep along the lane's edge meanwhile.
            journeys.waiting[agent], journeys.stalled[agent] = not journeys.barred[agent] or journeys.waiting[agent], 0
            wanted[agent, 0], wanted[agent, 1], _ = solve(planes, count, top, 0.0, 0.0, False)


@in_place
def keep_out_of_objects(
    first: int,
    last: int,
    obstacles: MovingObstacles,
    table: ContactTable,
    traits: Traits,
    motion: Motion,
    proposed: Motion,
) -> None:
    """Move `proposed.position` of agents `first` to `last` out of the objects, as they will be after this step."""
    poses, groups, position = obstacles.poses, len(table.avoids), proposed.position
    for agent in range(first, last):
        for mover in range(len(obstacles.round) if traits.presence[agent] == SOLID else 0):
            x, y, radius = position[agent, 0], position[agent, 1], traits.radius[agent]
            reach = poses[1, mover, HALF_LENGTH] + poses[1, mover, HALF_WIDTH] + radius
            response = table.responses[traits.group[agent], groups + mover]
            if abs(x - poses[1, mover, X]) > reach or abs(y - poses[1, mover, Y]) > reach or response == PASS:
                continue
            apart, out_x, out_y = outside(poses, 1, mover, obstacles.round[mover], x, y)
            if apart >= radius or not on_level(poses, 1, mover, motion.position[agent, 2], 0.0):
                continue
            if response == BLOCK:
                x, y = motion.position[agent, 0], motion.position[agent, 1]
                apart, out_x, out_y = outside(poses, 1, mover, obstacles.round[mover], x, y)
                proposed.velocity[agent, 0] = proposed.velocity[agent, 1] = 0
            depth = max(radius - apart, 0)
            position[agent, 0], position[agent, 1] = x + depth * out_x, y + depth * out_y


@kernel
def touching_objects(obstacles: MovingObstacles, traits: Traits, position: Floats) -> Ints:
    """Find the (n, 2) pairs of agent and mover that touch. `position` is (agents, 3), from the world's origin."""
    poses, pairs, found = obstacles.poses, np.empty((16, 2), np.int64), 0
    for agent in range(len(position)):
        x, y, radius = position[agent, 0], position[agent, 1], traits.radius[agent] + TOUCH
        for mover in range(len(obstacles.round) if traits.presence[agent] == SOLID else 0):
            reach = poses[0, mover, HALF_LENGTH] + poses[0, mover, HALF_WIDTH] + radius
            is_far = abs(x - poses[0, mover, X]) > reach or abs(y - poses[0, mover, Y]) > reach
            if is_far or not obstacles.active[mover]:
                continue
            level = on_level(poses, 0, mover, position[agent, 2], KNEE + 0.1)  # a mat is touched too
            if level and outside(poses, 0, mover, obstacles.round[mover], x, y)[0] < radius:
                if found == len(pairs):
                    pairs = np.concatenate((pairs, pairs))
                pairs[found, 0], pairs[found, 1], found = agent, mover, found + 1
    return pairs[:found]


@kernel
def distances_out(obstacles: MovingObstacles, movers: Ints, points: Floats) -> Floats:
    """Return (n, 3) rows of metres outside each mover, and the unit way out, for points from the world's origin."""
    found = np.empty((len(movers), 3))
    for row in range(len(movers)):
        mover = movers[row]
        found[row, 0], found[row, 1], found[row, 2] = outside(
            obstacles.poses, 0, mover, obstacles.round[mover], points[row, 0], points[row, 1]
        )
    return found
