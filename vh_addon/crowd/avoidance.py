"""Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha): each of two takes part of the swerve."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import double, inline, kernel, single
from ..workers import Workers
from ..world.floors import Floors
from ..world.walls import Walls, away_from, walls_near
from .contact_table import PUSHED, Table
from .half_planes import least_harm, solve
from .lanes import LANES
from .neighbours import MOST_CANDIDATES, MOST_NEIGHBOURS, NEIGHBOUR_RANGE, Grid, find_nearest, sort_into_grid
from .state import ABSENT, SOLID, STEP, Journeys, Motion, Traits

HORIZON = 2.0  # seconds ahead for which a velocity must be clear of others
HURRY = 1.15  # how much faster than usual one will go to get out of the way
_WALL_HORIZON = 0.4
_MOST_WALLS = 12
_INTENT = np.float32(0.25)  # how much of where one wants to go shows, so that others give way to one who is held up
_STANDING_SHARE = np.float32(0.3)  # walkers do most of the avoiding
MOST_DUTIES = 7
_SHOULDERING = 0.45  # m/s at which one presses on into those who still have not
_NOT_WORTH_A_STEP = 0.08  # m/s
_X, _Y, _VX, _VY, _INSISTING_X, _INSISTING_Y, _RADIUS, _SHARE = range(8)


class Neighbourhoods(NamedTuple):
    agents: Ints  # (agents, MOST_NEIGHBOURS), nearest first
    counts: Ints
    guesses: Floats  # for `find_nearest`


class Duties(NamedTuple):
    """Half-planes that come before all courtesy to people, such as keeping out of a car's way. Empty if none."""

    planes: Floats  # (agents, MOST_DUTIES, 3), as in `half_planes`
    counts: Ints


def new_duties(count: int) -> Duties:
    return Duties(np.zeros((count, MOST_DUTIES, 3)), np.zeros(count, np.uint8))


def new_neighbourhoods(count: int) -> Neighbourhoods:
    guesses = np.full(count, NEIGHBOUR_RANGE / 2, np.float32)
    return Neighbourhoods(np.zeros((count, MOST_NEIGHBOURS), np.uint32), np.zeros(count, np.uint8), guesses)


def avoid(
    workers: Workers, floors: Floors, walls: Walls, traits: Traits, motion: Motion, journeys: Journeys, table: Table,
    duties: Duties, near: Neighbourhoods, out: Floats,
) -> None:  # fmt: skip
    """Write to `out` the velocities nearest to those wanted that lead into nobody and no wall, and update `near`."""
    wanted, stalled = journeys.wanted, journeys.stalled
    grid, shown = _publish(motion, wanted, stalled, traits, near.counts, out)
    workers.split(
        _avoid, len(shown), grid, shown, floors, walls, motion, traits, wanted, stalled, table, duties, near, out
    )


@kernel
def _publish(
    motion: Motion, wanted: Floats, stalled: Floats, traits: Traits, counts: Ints, out: Floats
) -> tuple[Grid, Floats]:
    """What others can see of each agent that is present, in the grid's order."""
    velocity, there, count = motion.velocity, np.empty(len(wanted), np.uint32), 0
    position = np.empty_like(motion.position)
    for agent in range(len(wanted)):
        if traits.presence[agent] == ABSENT:
            counts[agent] = out[agent, 0] = out[agent, 1] = 0
            continue
        there[count], position[count, 0], position[count, 1] = (
            agent,
            motion.position[agent, 0],
            motion.position[agent, 1],
        )
        position[count, 2] = motion.position[agent, 2] if traits.presence[agent] == SOLID else np.nan  # on no level
        count += 1
    grid = sort_into_grid(position[:count])
    shown = np.empty((count, 8), np.float32)
    for slot in range(count):
        agent = grid.agents[slot] = there[grid.agents[slot]]
        shown[slot, _X], shown[slot, _Y] = grid.x[slot], grid.y[slot]
        shown[slot, _RADIUS] = traits.radius[agent] + traits.space[agent]
        insistence = _INTENT + min(max(stalled[agent] - 0.5, 0) / traits.patience[agent], 1)
        for axis in range(2):
            lacking = wanted[agent, axis] - velocity[agent, axis]
            shown[slot, _VX + axis] = velocity[agent, axis] + _INTENT * lacking
            shown[slot, _INSISTING_X + axis] = velocity[agent, axis] + insistence * lacking
        shown[slot, _SHARE] = _STANDING_SHARE if wanted[agent, 0] == 0 and wanted[agent, 1] == 0 else 1
    return grid, shown


@inline
def _agent_planes(lanes: Floats, own_x: float, own_y: float) -> None:
    """Turn neighbours into half-planes, in place, all lanes at once.

    `lanes` holds six rows of LANES: offset x, y, relative velocity x, y, joint radius and own share of the swerve.
    """
    for lane in range(LANES):
        x, y, vx, vy = lanes[lane], lanes[LANES + lane], lanes[2 * LANES + lane], lanes[3 * LANES + lane]
        radius, share = lanes[4 * LANES + lane], lanes[5 * LANES + lane]
        apart = x * x + y * y + single(1e-9)
        touching = apart < radius * radius
        rate = single(0.25 / STEP) if touching else single(1 / HORIZON)
        # Velocities that collide form a cone, cut off by a disc. Find the nearest way out: over the disc or a side.
        out_x, out_y = vx - x * rate, vy - y * rate
        out_squared, towards = out_x * out_x + out_y * out_y + single(1e-12), out_x * x + out_y * y
        over_disc = touching | ((towards < 0) & (towards * towards > radius * radius * out_squared))
        out_length = np.sqrt(out_squared)
        tangent = np.sqrt(max(apart - radius * radius, single(0)))
        tangent = tangent if x * out_y - y * out_x > 0 else -tangent
        scale = single(1) / (out_length if over_disc else apart)
        normal_x = scale * (out_x if over_disc else -x * radius - y * tangent)
        normal_y = scale * (out_y if over_disc else x * tangent - y * radius)
        depth = radius * rate - out_length if over_disc else -normal_x * vx - normal_y * vy
        lanes[lane], lanes[LANES + lane] = normal_x, normal_y
        lanes[2 * LANES + lane] = normal_x * single(own_x) + normal_y * single(own_y) + share * depth


@inline
def _wall_planes(
    floors: Floors, walls: Walls, cell: int, x: float, y: float, z: float, radius: float, top: float, planes: Floats
) -> int:
    count = 0
    first, last = walls_near(floors, walls, cell)
    for member in range(first, last):
        distance, away_x, away_y = away_from(walls, member, x, y, z)
        allowed = max(distance - radius, 0) / _WALL_HORIZON
        if allowed < top and count < _MOST_WALLS:
            planes[0, count], planes[1, count], planes[2, count] = away_x, away_y, -allowed
            count += 1
    return count


@kernel
def _avoid(
    first: int, last: int, grid: Grid, shown: Floats, floors: Floors, walls: Walls, motion: Motion, traits: Traits,
    wanted: Floats, stalled: Floats, table: Table, duties: Duties, near: Neighbourhoods, out: Floats,
) -> None:  # fmt: skip
    slots, keys = np.empty(MOST_CANDIDATES, np.uint32), np.empty(MOST_CANDIDATES, np.int32)
    nearest = np.empty(MOST_NEIGHBOURS + 1, np.uint32)
    lanes = np.ones(6 * LANES, np.float32)
    most = _MOST_WALLS + MOST_DUTIES + MOST_NEIGHBOURS
    planes, spare = np.empty((3, most)), np.empty((3, most))
    for slot in range(first, last):
        agent = grid.agents[slot]
        count, near.guesses[agent] = find_nearest(grid, slot, near.guesses[agent], slots, keys, nearest)
        near.counts[agent] = count
        x, y, vx, vy = shown[slot, _X], shown[slot, _Y], shown[slot, _VX], shown[slot, _VY]
        radius, share, top = shown[slot, _RADIUS], shown[slot, _SHARE], traits.speed[agent] * HURRY
        seen = _INSISTING_X if share == _STANDING_SHARE else _VX
        for lane in range(count):
            other = nearest[lane]
            near.agents[agent, lane] = grid.agents[other]
            lanes[lane], lanes[LANES + lane] = shown[other, _X] - x, shown[other, _Y] - y
            lanes[2 * LANES + lane], lanes[3 * LANES + lane] = vx - shown[other, seen], vy - shown[other, seen + 1]
            lanes[4 * LANES + lane] = radius + shown[other, _RADIUS]
            lanes[5 * LANES + lane] = share / (share + shown[other, _SHARE])
        for lane in range(count, LANES):  # left to themselves, idle lanes decay into slow denormal numbers
            lanes[lane] = lanes[LANES + lane] = lanes[2 * LANES + lane] = 1
        group, patience = traits.group[agent], traits.patience[agent]
        for lane in range(0 if table.plain else count):
            if table.responses[group, traits.group[near.agents[agent, lane]]] == PUSHED:
                lanes[5 * LANES + lane] = 1
        _agent_planes(lanes, vx, vy)
        for lane in range(0 if table.plain else count):
            if not table.avoids[group, traits.group[near.agents[agent, lane]]]:
                lanes[2 * LANES + lane] = -100
        if stalled[agent] > patience and share != _STANDING_SHARE:
            # Bystanders who are hemmed in cannot step aside, but they do pass on a push.
            for lane in range(count):
                if shown[nearest[lane], _SHARE] == _STANDING_SHARE:
                    lanes[2 * LANES + lane] -= _SHOULDERING * min(stalled[agent] - patience, 1)
        firm = _wall_planes(
            floors, walls, motion.cell[agent], x, y, motion.position[agent, 2], traits.radius[agent], top, planes
        )
        for duty in range(duties.counts[agent] if len(duties.counts) else 0):
            for part in range(3):
                planes[part, firm] = duties.planes[agent, duty, part]
            firm += 1
        wish_x, wish_y, blocked = double(wanted[agent, 0]), double(wanted[agent, 1]), 0.0
        for lane in range(count):
            normal_x, normal_y, least = lanes[lane], lanes[LANES + lane], lanes[2 * LANES + lane]
            planes[0, firm + lane], planes[1, firm + lane], planes[2, firm + lane] = normal_x, normal_y, least
            blocked = max(blocked, least - normal_x * wish_x - normal_y * wish_y)
        # Everyone who is blocked leans right, which breaks the ties of a head-on meeting.
        lean = min(0.8 * blocked / top, 0.4)
        wish_x, wish_y = wish_x + lean * wish_y, wish_y - lean * wish_x
        new_x, new_y, met = solve(planes, firm + count, top, wish_x, wish_y, False)
        if met < firm + count:
            new_x, new_y = least_harm(planes, firm, met, firm + count, top, new_x, new_y, spare)
        if (
            share == _STANDING_SHARE
            and blocked < _NOT_WORTH_A_STEP
            and (not len(duties.counts) or abs(new_x) + abs(new_y) < 0.15)
        ):
            new_x = new_y = 0.0
        out[agent, 0], out[agent, 1] = new_x, new_y
