"""Straight probes out from the edge of an island of floor, which find the next island and what lies between."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inner, kernel
from ..geometry.clipping import MOST_CORNERS, clip_between, extent
from ..geometry.ground import Ground, tile_of
from ..navmesh.floors import SIDE_X, SIDE_Y, Floors, stack_range
from ..navmesh.regions import Regions, cell_in
from ..navmesh.walls import CLEARANCE_UNIT, Walls

MOST_SOLIDS = 3
# A probe's row. From SOLIDS on come pairs: an object that it meets or -1, and how far above the floor that begins.
ISLAND, X, Y, Z, YAW, LENGTH, JUMP, GRADE, GAP, ROOM, SOLIDS = range(11)
_COLUMNS = SOLIDS + 2 * MOST_SOLIDS
_LONGEST, _LONGEST_ASLANT = 80.0, 3.0  # metres
_FOLLOWED, _SAME_LEVEL = 0.7, 1.2  # metres up or down from one cell to the next, and to the floor that it ends on
_HALF_WIDTH = 0.05
_STEEPEST = 4.0  # rise over run; anything steeper is a wall
_LEAST_SLOPE = 3  # cells; fewer make a step


@inner
def _meet(
    ground: Ground, owners: Ints, x: float, y: float, yaw: float, length: float, floor: float, bottom: float,
    top: float, found: Floats, one: Floats, two: Floats,
) -> None:  # fmt: skip
    """Add to the pairs in `found` what stands between two heights above `floor` on a short line from (x, y)."""
    cos, sin, before = math.cos(yaw), math.sin(yaw), -1
    for end in range(2):
        column, row = (x + end * length * cos) / ground.cell, (y + end * length * sin) / ground.cell
        tile = tile_of(ground.tiles, math.floor(column), math.floor(row))
        if tile < 0 or tile == before:
            continue
        before = tile
        for member in range(ground.starts[tile], ground.starts[tile + 1]):
            number = ground.members[member]
            for corner in range(3):
                off_x, off_y = ground.corners[number, corner, 0] - x, ground.corners[number, corner, 1] - y
                one[corner, 0], one[corner, 1] = off_x * cos + off_y * sin, off_y * cos - off_x * sin
                one[corner, 2] = ground.corners[number, corner, 2] - floor
            count = clip_between(one, 3, 1, -_HALF_WIDTH, _HALF_WIDTH, two)
            count = clip_between(two, count, 0, 0.0, length, one)
            count = clip_between(one, count, 2, bottom, top, two)
            for pair in range(0, 2 * MOST_SOLIDS if count else 0, 2):
                if found[pair] < 0 or found[pair] == owners[number]:
                    found[pair], found[pair + 1] = owners[number], min(found[pair + 1], extent(two, count, 2)[0])
                    break


@inner
def _nearest_level(floors: Floors, x: float, y: float, z: float, slack: float) -> int:
    first, last = stack_range(floors, math.floor(x / floors.cell), math.floor(y / floors.cell))
    nearest, least = -1, _SAME_LEVEL + slack
    for cell in range(first, last):
        if abs(floors.heights[cell] - z) <= least:
            nearest, least = cell, abs(floors.heights[cell] - z)
    return nearest


@inner
def _march(
    floors: Floors, regions: Regions, x: float, y: float, z: float, yaw: float, most: int, cells: Ints, levels: Floats
) -> int:
    """The paces to the next cell that a body fits on, or 0. Each leaves its cell or -1, and the height followed."""
    levels[0], slack = z, 0.0
    for pace in range(1, most):
        far = pace * floors.cell
        at_x, at_y = x + far * math.cos(yaw), y + far * math.sin(yaw)
        if tile_of(floors.tiles, math.floor(at_x / floors.cell), math.floor(at_y / floors.cell)) < 0:
            slack += _STEEPEST * floors.cell  # a steep slope has no tiles, so it is not known how far it has led
        cell = cells[pace] = _nearest_level(floors, at_x, at_y, z, slack)
        fits = cell >= 0 and regions.of_cell[cell] >= 0
        if fits or (cell >= 0 and abs(floors.heights[cell] - z) <= _FOLLOWED + slack):
            z, slack = floors.heights[cell], 0.0
        else:
            cells[pace] = -1
        levels[pace] = z
        if fits:
            return pace
    return 0


@inner
def _survey(floors: Floors, walls: Walls, paces: int, cells: Ints, levels: Floats, steepest: float, row: Floats) -> int:
    """Fill in the largest jump, the steepest grade, the gap and the least room. Returns the pace where it is worst."""
    run, at_jump, at_grade, at_gap, at_room = 0, 0, 0, 0, 1
    row[JUMP], row[GRADE], row[GAP], row[ROOM] = 0.0, 0.0, 0.0, math.inf
    for pace in range(1, paces + 1):
        rise = levels[pace] - levels[pace - 1]
        run = run + 1 if abs(rise) > steepest * floors.cell else 0
        if run >= _LEAST_SLOPE:  # the first and the last of a run may be only partly on the slope
            row[GRADE] = max(row[GRADE], abs(levels[pace - 1] - levels[pace - 2]) / floors.cell)
            at_grade = at_grade or pace - 1
        if abs(rise) > abs(row[JUMP]) + 0.01:
            row[JUMP], at_jump = rise, pace
        if cells[pace] < 0:
            row[GAP], at_gap = row[GAP] + floors.cell, at_gap or pace
        elif walls.clearance[cells[pace]] * CLEARANCE_UNIT < row[ROOM]:
            row[ROOM], at_room = walls.clearance[cells[pace]] * CLEARANCE_UNIT, pace
    return at_gap or at_grade or (at_jump if abs(row[JUMP]) > floors.cell else at_room)


@kernel
def cast_probes(
    ground: Ground, owners: Ints, floors: Floors, walls: Walls, regions: Regions, island: Ints, step: float,
    headroom: float, steepest: float,
) -> Floats:  # fmt: skip
    """Probe outwards from the regions `island`, and return a row, ISLAND to SOLIDS, for each that ends on another.

    Lengths are metres, points are from the world's origin, YAW is in radians, and `steepest` is rise over run.
    """
    size, rows, found = floors.cell, np.empty((256, _COLUMNS)), 0
    cells, levels = np.empty(int(_LONGEST / size), np.int64), np.empty(int(_LONGEST / size))
    one, two = np.empty((MOST_CORNERS, 3)), np.empty((MOST_CORNERS, 3))
    for region in island:
        for side in range(4):
            across = regions.bounds[region, side] - 0.5 * size * (SIDE_X[side] + SIDE_Y[side])
            low, high = regions.bounds[region, 3 - side % 2], regions.bounds[region, 1 - side % 2]
            for each in range(3 * round((high - low) / size)):
                along, slant = low + (each // 3 + 0.5) * size, each % 3 - 1
                x, y = (along, across) if side % 2 else (across, along)
                cell = cell_in(floors, regions, region, x, y)
                if floors.links[cell, side] >= 0 and regions.of_cell[floors.links[cell, side]] >= 0:
                    continue
                yaw, most = (2 * side + slant) * math.pi / 4, int((_LONGEST_ASLANT if slant else _LONGEST) / size)
                paces = _march(floors, regions, x, y, floors.heights[cell], yaw, most, cells, levels)
                if not paces or regions.islands[regions.of_cell[cells[paces]]] == regions.islands[region]:
                    continue
                if found == len(rows):
                    rows = np.concatenate((rows, rows))
                row, found = rows[found], found + 1
                worst, met = _survey(floors, walls, paces, cells, levels, steepest, row), 0
                for pair in range(SOLIDS, _COLUMNS, 2):
                    row[pair], row[pair + 1] = -1, math.inf
                cos, sin = size * math.cos(yaw), size * math.sin(yaw)
                for pace in range(paces):
                    floor = max(levels[max(pace - 1, 0)], levels[pace], levels[pace + 1], levels[min(pace + 2, paces)])
                    at_x, at_y = x + pace * cos, y + pace * sin
                    _meet(ground, owners, at_x, at_y, yaw, size, floor, step, headroom - 1e-4, row[SOLIDS:], one, two)
                    met = met or (pace + 1 if row[SOLIDS] >= 0 else 0)
                worst = met or worst
                row[ISLAND], row[YAW], row[LENGTH] = regions.islands[regions.of_cell[cells[paces]]], yaw, paces * size
                row[X], row[Y], row[Z] = x + (worst - 0.5) * cos, y + (worst - 0.5) * sin, levels[worst - 1]
    return rows[:found]


@kernel
def solids_along(
    ground: Ground, owners: Ints, start: Floats, yaw: float, length: float, bottom: float, top: float
) -> Floats:
    """What first stands on a level line, between two heights above it: the metres to that, then pairs as in a probe."""
    found = np.full(1 + 2 * MOST_SOLIDS, math.inf)
    for pair in range(MOST_SOLIDS):
        found[1 + 2 * pair] = -1
    one, two, size = np.empty((MOST_CORNERS, 3)), np.empty((MOST_CORNERS, 3)), ground.cell
    for pace in range(math.ceil(length / size)):
        x, y = start[0] + pace * size * math.cos(yaw), start[1] + pace * size * math.sin(yaw)
        _meet(ground, owners, x, y, yaw, size, start[2], bottom, top, found[1:], one, two)
        if found[1] >= 0:
            found[0] = (pace + 0.5) * size
            break
    return found
