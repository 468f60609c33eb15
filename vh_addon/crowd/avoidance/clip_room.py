"""How much of a travelling clip's way is free. It is tried ahead of time, with the whole outline of the body.

So a roll towards a wall is a shorter roll, and no sudden stop. Points on the ground are complex numbers.
"""

import cmath
import math
from typing import NamedTuple

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import in_place, inline, inner
from ...shot.clock import STEP
from ...world.navmesh.floors import Floors, sweep
from ...world.navmesh.walls import SIDEWAYS, WALL_RANGE, Walls, away_from, walls_near
from ..agent_arrays import SOLID, Motion, Traits
from .contact_table import PASS, PUSHES, ContactTable
from .moving_obstacles import HALF_LENGTH, HALF_WIDTH, MovingObstacles, X, Y, on_level, outside
from .orca import Neighbourhoods

FREE, WALL, PERSON, OBJECT = range(4)  # what is in the way
_LEAST_AHEAD, _MOST_AHEAD = 0.4, 2.5  # seconds; between them, it looks as far as the clip cannot be broken off
_GLANCING, _EDGING = 0.25, 0.4  # a wall turns it aside by this much of its move, and these m/s
_BRUSH = 0.03  # metres that an outline may overlap
_OWN_ROOM = 0.08  # metres beyond its radius within which a limb is taken to keep clear, as a walker's does
_FORESEEN = 0.5  # seconds for which others are taken to keep their velocities
_SAME_LEVEL = 1.2
_HALVINGS = 5
_VEER, _VEERS = 0.08, 6  # before it slows, it tries going aside by multiples of this much of its way


class Ways(NamedTuple):
    """Every RootMotion of the shot, end to end."""

    firsts: Ints  # way → its range of the samples
    seconds: Floats
    places: Floats  # complex
    turns: Floats
    outline: Floats
    steady: Flags


class Travellers(NamedTuple):
    """Those whom clips carry on this step. From `moves` on, the arrays are filled in."""

    agents: Ints
    ways: Ints
    sizes: Floats
    elapsed: Floats  # seconds into the play
    lasts: Floats
    paces: Floats  # the most of the clip's travel that each may have, 0 to 1
    moves: Floats  # complex
    asked: Floats  # complex: the move at full pace
    turns: Floats
    causes: Ints
    fits: Flags  # whether there is room at any pace
    steady: Flags  # whether it can be broken off now
    plain: Flags  # and as far as was looked ahead


class Hindrances(NamedTuple):
    floors: Floors
    walls: Walls
    labels: Ints
    forbidden: Flags  # as for `keep_out_of_walls`
    obstacles: MovingObstacles
    table: ContactTable


@inner
def _look_up(ways: Ways, way: int, fraction: float) -> tuple[complex, float, int]:
    first, last = ways.firsts[way], ways.firsts[way + 1] - 1
    at = first + fraction * (last - first)
    row = min(int(at), last - 1)
    place = ways.places[row] + (at - row) * (ways.places[row + 1] - ways.places[row])
    return place, ways.turns[row] + (at - row) * (ways.turns[row + 1] - ways.turns[row]), int(at + 0.5)


@inner
def _advance(ways: Ways, way: int, since: float, until: float) -> tuple[complex, float, int]:
    """The move, in the root's axes as it sets out, the turn, and the sample that it comes to."""
    since, until = since / ways.seconds[way], until / ways.seconds[way]
    move, turn, row, done = 0j, 0.0, 0, math.floor(since)
    for passed in range(done, max(math.ceil(until - 1e-6), done + 1)):
        start, yaw, _ = _look_up(ways, way, max(since - passed, 0.0))
        end, end_yaw, row = _look_up(ways, way, min(until - passed, 1.0))
        move, turn = move + (end - start) * cmath.rect(1.0, turn - yaw), turn + end_yaw - yaw
    return move, turn, row


@inner
def _next_time(time: float, lasts: float) -> float:
    """The last step takes in what is left of a clip, whose length is no whole number of steps."""
    return max(lasts, time) if time + 1.5 * STEP >= lasts else time + STEP


@inline
def _out_of_walls(floors: Floors, walls: Walls, cell: int, point: complex, radius: float, deepest: complex) -> complex:
    """The shift that takes a disc out of the wall that it is deepest in, unless `deepest` is longer."""
    near, far = walls_near(floors, walls, cell, radius)
    for member in range(near, far):
        distance, away_x, away_y = away_from(walls, member, point.real, point.imag, floors.heights[cell])
        if radius - distance > abs(deepest):
            deepest = (radius - distance) * complex(away_x, away_y)
    return deepest


@inline
def _meets(
    around: Hindrances, traits: Traits, motion: Motion, near: Neighbourhoods, agent: int, step: int, foreseen: float,
    point: complex, z: float, radius: float, towards: complex,
) -> int:  # fmt: skip
    """Whether a disc is inside a person or an object that the clip takes it `towards`, so many steps from now."""
    responses, group, obstacles = around.table.responses, traits.group[agent], around.obstacles
    for rank in range(near.counts[agent] if traits.presence[agent] == SOLID else 0):
        other = near.agents[agent, rank]
        x = motion.position[other, 0] + foreseen * motion.velocity[other, 0] - point.real
        y = motion.position[other, 1] + foreseen * motion.velocity[other, 1] - point.imag
        if x * x + y * y > (radius + traits.radius[other]) ** 2 or x * towards.real + y * towards.imag <= 0:
            continue
        is_solid = traits.presence[other] == SOLID and responses[group, traits.group[other]] != PASS
        if is_solid and abs(motion.position[other, 2] - z) < _SAME_LEVEL:
            return PERSON
    poses, then = obstacles.poses, min(step, len(obstacles.poses) - 1)
    for mover in range(poses.shape[1]):
        reach = poses[then, mover, HALF_LENGTH] + poses[then, mover, HALF_WIDTH] + radius
        response = responses[group, len(responses) + mover]
        if abs(point - complex(poses[then, mover, X], poses[then, mover, Y])) > reach or response in (PASS, PUSHES):
            continue
        apart, out_x, out_y = outside(poses, then, mover, obstacles.round[mover], point.real, point.imag)
        is_met = apart < 0 or (apart < radius and out_x * towards.real + out_y * towards.imag < 0)
        if is_met and on_level(poses, then, mover, z, 0.0):
            return OBJECT
    return FREE


@inner
def _try(
    ways: Ways, who: Travellers, index: int, around: Hindrances, traits: Traits, motion: Motion,
    near: Neighbourhoods, pace: float, veer: float,
) -> tuple[int, complex]:  # fmt: skip
    """What is in the way at a pace, with `veer` of each move added to the left; and else the first step's move."""
    floors, walls, agent, way = around.floors, around.walls, who.agents[index], who.ways[index]
    here, yaw = complex(motion.position[agent, 0], motion.position[agent, 1]), motion.heading[agent] + math.pi / 2
    cell, size, body, time = int(motion.cell[agent]), who.sizes[index], traits.radius[agent], who.elapsed[index]
    first, forbidden = 0j, around.forbidden[traits.group[agent]]
    for step in range(1, round(_MOST_AHEAD / STEP)):
        later = _next_time(time, who.lasts[index])
        asked, turn, row = _advance(ways, way, time, later)
        asked, time = asked * cmath.rect(size, yaw), later
        yaw, there = yaw + turn, here + complex(pace, veer) * asked
        reached = sweep(floors, cell, here.real, here.imag, there.real, there.imag)
        if reached < 0:
            return WALL, 0j
        if len(forbidden) > 1 and forbidden[around.labels[reached]] and not forbidden[around.labels[cell]]:
            return WALL, 0j
        who.plain[index] &= ways.steady[row]
        z, foreseen, axes = floors.heights[reached], min(step * STEP, _FORESEEN) * (pace > 0), cmath.rect(size, yaw)
        cause = _meets(around, traits, motion, near, agent, step, foreseen, there, z, body, asked)
        if cause != FREE:
            return cause, 0j
        shift = _out_of_walls(floors, walls, reached, there, SIDEWAYS * body, 0j)
        for disc in range(ways.outline.shape[1]):
            offset = complex(ways.outline[row, disc, 0], ways.outline[row, disc, 1]) * axes
            point, radius = there + offset, ways.outline[row, disc, 2] * size
            if abs(offset) + radius < body + _OWN_ROOM:
                continue
            cause = _meets(around, traits, motion, near, agent, step, foreseen, point, z, radius - _BRUSH, asked)
            if cause != FREE:
                return cause, 0j
            members = walls_near(floors, walls, reached, abs(offset) + radius)
            if members[1] > members[0] or abs(offset) + radius > WALL_RANGE - floors.cell:
                under = sweep(floors, reached, there.real, there.imag, point.real, point.imag)
                if under < 0:
                    return WALL, 0j
                shift = _out_of_walls(floors, walls, under, point, radius, shift)
        most = _GLANCING * pace * abs(asked) + _EDGING * STEP
        # What lies ahead is to shorten the way, and not to hold the body back while its legs go on.
        if abs(shift) > most + _BRUSH or (pace > 0 and (shift * asked.conjugate()).real < -0.8 * _BRUSH * abs(asked)):
            return WALL, 0j
        there += shift * min(most / (abs(shift) + 1e-9), 1.0)
        cell = sweep(floors, cell, here.real, here.imag, there.real, there.imag) if shift else reached
        if cell < 0:
            return WALL, 0j
        first, here = there - here if step == 1 else first, there
        if time >= who.lasts[index] or (step * STEP >= _LEAST_AHEAD and ways.steady[row]):
            break
    return FREE, first


@in_place
def find_room(
    chosen: Flags, ways: Ways, who: Travellers, around: Hindrances, traits: Traits, motion: Motion,
    near: Neighbourhoods,
) -> None:  # fmt: skip
    """Give each traveller the greatest pace at which its way is free, and its move and turn on this step.

    `chosen` says whose floors and walls these are; it is empty if they are everyone's.
    """
    for index in range(len(who.agents)):
        agent, time = who.agents[index], who.elapsed[index]
        if len(chosen) and not chosen[agent]:
            continue
        asked, who.turns[index], row = _advance(ways, who.ways[index], time, _next_time(time, who.lasts[index]))
        who.asked[index] = asked * cmath.rect(who.sizes[index], motion.heading[agent] + math.pi / 2)
        who.steady[index], who.plain[index], who.fits[index], who.moves[index] = ways.steady[row], True, False, 0j
        who.causes[index], low, high = FREE, 0.0, who.paces[index]
        for trial in range(_HALVINGS + 2):
            pace = high if trial == 0 else (low + high) / 2 if trial <= _HALVINGS else 0.0
            if who.fits[index] and (pace == 0 or low == high):
                break
            cause, move = _try(ways, who, index, around, traits, motion, near, pace, 0.0)
            for veer in range(2, 2 + _VEERS if trial == 0 and cause != FREE else 0):
                aside = _VEER * (veer // 2) * (2 * (veer % 2) - 1)
                other, move = _try(ways, who, index, around, traits, motion, near, pace, aside)
                if other == FREE:
                    cause = FREE
                    break
            if cause == FREE:
                low, who.moves[index], who.fits[index] = pace, move, True
            else:
                high, who.causes[index] = pace, cause
        who.paces[index] = low
