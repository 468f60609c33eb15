"""Optimal reciprocal collision avoidance (van den Berg, Guy, Lin and Manocha): each of two takes part of the swerve."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.intrinsics import prefetch, scratch
from ...jit.kernel import double, in_place, inline, single
from ...jit.simd import LANES, SPREAD, spread_rows
from ...jit.workers import Workers
from ...maths.half_planes import least_violation, solve
from ...shot.clock import STEP
from ...world.navmesh.floors import Floors
from ...world.navmesh.walls import SIDEWAYS, Walls, away_from, prefetch_walls, walls_near
from ..agent_arrays import ABSENT, AHEAD, Journeys, Motion, Traits
from .contact_table import PUSHED, ContactTable
from .neighbours import (
    MOST_BLOCKS,
    MOST_NEIGHBOURS,
    NEIGHBOUR_RANGE,
    ProximityGrid,
    find_nearest,
    new_grid,
    sort_into_grid,
)

HORIZON = 2.0  # seconds ahead for which a velocity must be clear of others
HURRY = 1.15  # how much faster than usual one will go to get out of the way
_WALL_HORIZON = 0.2
_GIVE = 0.15  # of its radius: what a body gives up by turning sideways, once it has been held up for a second
_MOST_WALLS = 12
_INTENT = np.float32(0.25)  # how much of where one wants to go shows, so that others give way to one who is held up
_STANDING_WEIGHT = np.float32(0.3)  # walkers do most of the avoiding
_CARRIED_WEIGHT = np.float32(0.01)
MOST_DUTIES = 7
_SHOULDERING = 0.45  # m/s at which one presses on into those who still have not
_NOT_WORTH_A_STEP = 0.08  # m/s
_NEARLY = 0.2  # metres between bodies that swerves and shoves could close in a step

# All that avoiding needs of one agent, and all that it finds, each in one line of the processor's cache.
_X, _Y, _VX, _VY, _INSISTING_X, _INSISTING_Y, _RADIUS, _WEIGHT = range(8)  # what others see
_Z, _WISH_X, _WISH_Y, _TOP, _BODY, _OVERDUE, _GUESS, _CONTENT = range(8, 16)
_CHOSEN_X, _CHOSEN_Y, _NEXT_GUESS, _COUNT, _CLOSE, _FIRST_NEIGHBOUR = range(6)  # agents' numbers are exact in a float32
_LINE = 16
_PATCHES = 256  # along each axis; a patch is NEIGHBOUR_RANGE across
_ASLEEP = -1  # in place of a count


class Neighbourhoods(NamedTuple):
    """Each agent's nearest others, as avoidance last found them."""

    agents: Ints  # (agents, MOST_NEIGHBOURS), nearest first
    counts: Ints
    close: Ints  # how many of them could be touching by the end of the step


class Workspace(NamedTuple):
    """Rows are in no order of place, so in a large crowd each array would cost each agent a wait for memory."""

    guesses: Floats  # by agent, for `find_nearest`
    before: Floats  # by agent: what others saw on the last step, and its height
    resting: Flags  # by agent: whether it wanted to stand on the last step, and could
    stirred: Ints  # by patch of ground, wrapping round: the last step on which what is seen there changed
    cells: Ints  # by slot of the grid, as are the rest
    shown: Floats
    found: Floats


class HardHalfPlanes(NamedTuple):
    """Half-planes that come before all courtesy to people, such as keeping out of a car's way. Empty if none."""

    planes: Floats  # (agents, MOST_DUTIES, 3), as in `half_planes`
    counts: Ints


def new_duties(count: int) -> HardHalfPlanes:
    """Return room for the duties of so many agents."""
    return HardHalfPlanes(np.zeros((count, MOST_DUTIES, 3)), np.zeros(count, np.uint8))


def new_neighbourhoods(count: int) -> Neighbourhoods:
    """Return empty neighbourhoods for so many agents."""
    return Neighbourhoods(np.zeros((count, MOST_NEIGHBOURS), np.uint32), *np.zeros((2, count), np.uint8))


def new_lines(count: int, width: int = _LINE) -> Floats:
    """Rows of float32 that do not straddle lines of the cache."""
    room = np.zeros(count * width + _LINE, np.float32)
    return room[-room.ctypes.data // room.itemsize % _LINE :][: count * width].reshape(count, width)


class Avoidance:
    def __init__(
        self, count: int, workers: Workers, views: Sequence[tuple[Flags, Floors, Walls]], table: ContactTable
    ) -> None:
        """`views` are as in `NavQuery`."""
        self._split, self._views, self._table, self._grid = workers.split, views, table, new_grid(count)
        self._step = 0
        self._work = Workspace(
            guesses=np.full(count, NEIGHBOUR_RANGE / 2, np.float32),
            before=np.zeros((count, _Z + 1), np.float32),
            resting=np.zeros(count, np.bool_),
            stirred=np.zeros(_PATCHES**2, np.int32),
            cells=np.zeros(count, np.int32),
            shown=new_lines(count),
            found=new_lines(count),
        )

    def avoid(
        self,
        traits: Traits,
        carried: Flags,
        motion: Motion,
        journeys: Journeys,
        duties: HardHalfPlanes,
        near: Neighbourhoods,
        out: Floats,
    ) -> None:
        """Write to `out` the (agents, 2) m/s nearest to those wanted that meet nobody and no wall, and fill `near`.

        Those who are `carried` by a clip will not swerve, so others do all of it.
        """
        split, grid, work = self._split, self._grid, self._work
        step = self._step = self._step + 1
        slots = sort_into_grid(motion.position, traits.presence, grid)
        split(_publish, len(out), step, motion, journeys.wanted, journeys.stalled, traits, carried, grid.slots, work)
        for view in self._views:
            split(_avoid, slots, step, grid, work, *view, self._table, traits.group, duties, least=400)
        split(_collect, len(out), traits.presence, grid.slots, work, near, out)


@inline
def _patch(x: float, y: float) -> int:
    return math.floor(x / NEIGHBOUR_RANGE) + _PATCHES * math.floor(y / NEIGHBOUR_RANGE)


@inline
def _stir(stirred: Ints, step: int, x: float, y: float) -> None:
    patch = _patch(x, y) & _PATCHES**2 - 1
    if stirred[patch] != step:  # threads can only agree here, but writing makes them wait for each other
        stirred[patch] = step


@inline
def _is_calm(stirred: Ints, step: int, x: float, y: float) -> bool:
    middle, calm = _patch(x, y), True
    for row in range(-1, 2):
        for column in range(-1, 2):
            calm &= stirred[middle + _PATCHES * row + column & _PATCHES**2 - 1] != step
    return calm


@in_place
def _publish(
    first: int, last: int, step: int, motion: Motion, wanted: Floats, stalled: Floats, traits: Traits, carried: Flags,
    slots: Ints, work: Workspace,
) -> None:  # fmt: skip
    velocity, position, shown, before = motion.velocity, motion.position, work.shown, work.before
    for agent in range(max(first, 0), last):
        prefetch(shown, slots[min(agent + AHEAD, last - 1)])
        if traits.presence[agent] == ABSENT:
            if before[agent, _RADIUS]:
                _stir(work.stirred, step, before[agent, _X], before[agent, _Y])
            before[agent, _RADIUS] = 0
            continue
        slot = slots[agent]
        shown[slot, _X], shown[slot, _Y], shown[slot, _Z] = position[agent, 0], position[agent, 1], position[agent, 2]
        shown[slot, _RADIUS] = traits.radius[agent] * (1 - _GIVE * min(stalled[agent], 1)) + traits.space[agent]
        insistence = _INTENT + min(max(stalled[agent] - 0.5, 0) / traits.patience[agent], 1)
        for axis in range(2):
            lacking = wanted[agent, axis] - velocity[agent, axis]
            shown[slot, _VX + axis] = velocity[agent, axis] + _INTENT * lacking
            shown[slot, _INSISTING_X + axis] = velocity[agent, axis] + insistence * lacking
            shown[slot, _WISH_X + axis] = wanted[agent, axis]
        shown[slot, _WEIGHT] = _STANDING_WEIGHT if wanted[agent, 0] == 0 and wanted[agent, 1] == 0 else 1
        if carried[agent]:
            shown[slot, _WEIGHT] = _CARRIED_WEIGHT
            for axis in range(2):
                shown[slot, _VX + axis] = shown[slot, _INSISTING_X + axis] = wanted[agent, axis]
        shown[slot, _TOP], shown[slot, _BODY] = traits.speed[agent] * HURRY, traits.radius[agent]
        shown[slot, _OVERDUE], shown[slot, _GUESS] = stalled[agent] - traits.patience[agent], work.guesses[agent]
        work.cells[slot] = motion.cell[agent]
        changed = False
        for part in range(_Z + 1):
            changed |= before[agent, part] != shown[slot, part]
        if changed:
            _stir(work.stirred, step, before[agent, _X], before[agent, _Y])
            _stir(work.stirred, step, shown[slot, _X], shown[slot, _Y])
            for part in range(_Z + 1):
                before[agent, part] = shown[slot, part]
        shown[slot, _CONTENT] = not changed and work.resting[agent]


@in_place
def _collect(
    first: int, last: int, presence: Ints, slots: Ints, work: Workspace, near: Neighbourhoods, out: Floats
) -> None:
    found = work.found
    for agent in range(max(first, 0), last):
        prefetch(found, slots[min(agent + AHEAD, last - 1)])
        if presence[agent] == ABSENT:
            near.counts[agent] = near.close[agent] = out[agent, 0] = out[agent, 1] = 0
            continue
        slot = slots[agent]
        out[agent, 0], out[agent, 1] = found[slot, _CHOSEN_X], found[slot, _CHOSEN_Y]
        if found[slot, _COUNT] == _ASLEEP:
            continue
        work.resting[agent] = work.before[agent, _WEIGHT] == _STANDING_WEIGHT and out[agent, 0] == out[agent, 1] == 0
        work.guesses[agent], near.counts[agent] = found[slot, _NEXT_GUESS], found[slot, _COUNT]
        near.close[agent] = found[slot, _CLOSE]
        for rank in range(MOST_NEIGHBOURS):
            near.agents[agent, rank] = np.int32(found[slot, _FIRST_NEIGHBOUR + rank])


@inline
def _count_close(lanes: Floats, count: int) -> int:
    close = np.int32(0)
    for lane in range(LANES):
        x, y, vx, vy = lanes[lane], lanes[LANES + lane], lanes[2 * LANES + lane], lanes[3 * LANES + lane]
        reach = lanes[4 * LANES + lane] + single(_NEARLY) + single(STEP) * (abs(vx) + abs(vy))
        close = max(close, np.int32(lane + 1 if (x * x + y * y < reach * reach) & (lane < count) else 0))
    return int(close)


@inline
def _agent_planes(lanes: Floats, own_x: float, own_y: float) -> None:
    """Turn neighbours into half-planes, in place, all lanes at once.

    `lanes` holds six rows of LANES: offset x, y, relative velocity x, y, joint radius and own weight of the swerve.
    """
    for lane in range(LANES):
        x, y, vx, vy = lanes[lane], lanes[LANES + lane], lanes[2 * LANES + lane], lanes[3 * LANES + lane]
        radius, weight = lanes[4 * LANES + lane], lanes[5 * LANES + lane]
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
        lanes[2 * LANES + lane] = normal_x * single(own_x) + normal_y * single(own_y) + weight * depth


@inline
def _wall_planes(
    floors: Floors, walls: Walls, cell: int, x: float, y: float, z: float, radius: float, top: float, planes: Floats
) -> int:
    count = 0
    first, last = walls_near(floors, walls, cell, radius + top * _WALL_HORIZON)
    for member in range(first, last):
        distance, away_x, away_y = away_from(walls, member, x, y, z)
        allowed = max(distance - SIDEWAYS * radius, 0) / _WALL_HORIZON
        if allowed < top and count < _MOST_WALLS:
            planes[0, count], planes[1, count], planes[2, count] = away_x, away_y, -allowed
            count += 1
    return count


@in_place
def _avoid(
    first: int, last: int, step: int, grid: ProximityGrid, work: Workspace, chosen: Flags, floors: Floors, walls: Walls,
    table: ContactTable, groups: Ints, duties: HardHalfPlanes,
) -> None:  # fmt: skip
    blocks, keys = scratch((MOST_BLOCKS,), np.uint32), scratch((LANES,), np.int32)
    nearest, lanes = scratch((MOST_NEIGHBOURS,), np.uint32), scratch((SPREAD * LANES,), np.float32)
    most = _MOST_WALLS + MOST_DUTIES + MOST_NEIGHBOURS
    planes, spare = scratch((3, most), np.float64), scratch((3, most), np.float64)
    shown, found = work.shown, work.found
    for slot in range(max(first, 0), last):
        prefetch_walls(walls, work.cells[min(slot + 2, last - 1)], work.cells[min(slot + 1, last - 1)])
        agent = grid.agents[slot]
        if len(chosen) and not chosen[agent]:
            continue
        x, y, vx, vy = shown[slot, _X], shown[slot, _Y], shown[slot, _VX], shown[slot, _VY]
        own_duties = duties.counts[agent] if len(duties.counts) else 0
        if shown[slot, _CONTENT] and not own_duties and _is_calm(work.stirred, step, x, y):
            # Nothing in range has changed, so neither would the answer.
            found[slot, _CHOSEN_X], found[slot, _CHOSEN_Y], found[slot, _COUNT] = 0, 0, _ASLEEP
            continue
        count, found[slot, _NEXT_GUESS] = find_nearest(grid, slot, shown[slot, _GUESS], blocks, keys, nearest)
        found[slot, _COUNT] = count
        radius, weight, top = shown[slot, _RADIUS], shown[slot, _WEIGHT], double(shown[slot, _TOP])
        for lane in range(MOST_NEIGHBOURS):
            found[slot, _FIRST_NEIGHBOUR + lane] = np.int32(grid.agents[nearest[lane]])
        spread_rows(shown, nearest, MOST_NEIGHBOURS, lanes)
        standing = weight == _STANDING_WEIGHT
        for lane in range(2 * LANES if standing else 0):
            lanes[_VX * LANES + lane] = lanes[_INSISTING_X * LANES + lane]
        for lane in range(LANES):
            other_vx, other_vy = lanes[_VX * LANES + lane], lanes[_VY * LANES + lane]
            lanes[lane], lanes[LANES + lane] = lanes[_X * LANES + lane] - x, lanes[_Y * LANES + lane] - y
            lanes[2 * LANES + lane], lanes[3 * LANES + lane] = vx - other_vx, vy - other_vy
            lanes[4 * LANES + lane] = radius + lanes[_RADIUS * LANES + lane]
            lanes[5 * LANES + lane] = weight / (weight + lanes[_WEIGHT * LANES + lane])
        for lane in range(0 if table.plain else count):
            if table.responses[groups[agent], groups[grid.agents[nearest[lane]]]] == PUSHED:
                lanes[5 * LANES + lane] = 1
        found[slot, _CLOSE] = _count_close(lanes, count)
        _agent_planes(lanes, vx, vy)
        for lane in range(0 if table.plain else count):
            if not table.avoids[groups[agent], groups[grid.agents[nearest[lane]]]]:
                lanes[2 * LANES + lane] = -100
        if shown[slot, _OVERDUE] > 0 and not standing:
            # Bystanders who are hemmed in cannot step aside, but they do pass on a push.
            for lane in range(count):
                if shown[nearest[lane], _WEIGHT] == _STANDING_WEIGHT:
                    lanes[2 * LANES + lane] -= _SHOULDERING * min(shown[slot, _OVERDUE], 1)
        firm = _wall_planes(floors, walls, work.cells[slot], x, y, shown[slot, _Z], shown[slot, _BODY], top, planes)
        for duty in range(own_duties):
            for part in range(3):
                planes[part, firm] = duties.planes[agent, duty, part]
            firm += 1
        wish_x, wish_y, blocked = double(shown[slot, _WISH_X]), double(shown[slot, _WISH_Y]), 0.0
        for lane in range(count):
            normal_x, normal_y, least = lanes[lane], lanes[LANES + lane], lanes[2 * LANES + lane]
            planes[0, firm + lane], planes[1, firm + lane], planes[2, firm + lane] = normal_x, normal_y, least
            blocked = max(blocked, least - normal_x * wish_x - normal_y * wish_y)
        # Everyone who is blocked leans right, which breaks the ties of a head-on meeting.
        lean = min(0.8 * blocked / top, 0.4)
        wish_x, wish_y = wish_x + lean * wish_y, wish_y - lean * wish_x
        new_x, new_y, met = solve(planes, firm + count, top, wish_x, wish_y, False)
        if met < firm + count:
            new_x, new_y = least_violation(planes, firm, met, firm + count, top, new_x, new_y, spare)
        if standing and blocked < _NOT_WORTH_A_STEP and (not len(duties.counts) or abs(new_x) + abs(new_y) < 0.15):
            new_x = new_y = 0.0
        found[slot, _CHOSEN_X], found[slot, _CHOSEN_Y] = new_x, new_y
