"""Walls and drops as line segments, listed by tile, and each cell's distance from them."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import inline, kernel
from .floors import Floors, grid_position
from .ground import TILE
from .outline import share_along

WALL_RANGE = 1.25  # metres; further walls are not seen
CLEARANCE_UNIT = WALL_RANGE / 250
_SAME_LEVEL = 1.0


class Walls(NamedTuple):
    ends: Floats  # (walls, 6)
    starts: Ints  # tile → its range of `members`
    members: Ints  # the walls within WALL_RANGE of the tile
    clearance: Ints  # cell → the distance from its centre to a wall, in CLEARANCE_UNITs; 0 if it is not walkable


def index_walls(floors: Floors, ends: Floats) -> Walls:
    starts = np.zeros(len(floors.places) + 1, np.int64)
    _visit_tiles(floors, ends, starts[1:], np.empty(0, np.int32))
    starts = np.cumsum(starts)
    walls = Walls(ends, starts, np.empty(starts[-1], np.int32), np.zeros(len(floors.heights), np.uint8))
    _visit_tiles(floors, ends, starts.copy(), walls.members)
    _measure_clearance(floors, walls)
    return walls


@kernel
def _visit_tiles(floors: Floors, ends: Floats, cursors: Ints, members: Ints) -> None:
    """Advance the cursor of each tile near each wall, and store the wall there unless `members` is empty."""
    side = floors.cell * TILE
    rows, columns = floors.tiles.shape
    for wall in range(len(ends)):
        ax, ay, bx, by = ends[wall, 0], ends[wall, 1], ends[wall, 3], ends[wall, 4]
        near, far = int((min(ay, by) - WALL_RANGE) / side), int((max(ay, by) + WALL_RANGE) / side)
        left, right = int((min(ax, bx) - WALL_RANGE) / side), int((max(ax, bx) + WALL_RANGE) / side)
        for row in range(max(near, 0), min(far + 1, rows)):
            for column in range(max(left, 0), min(right + 1, columns)):
                x, y, tile = (column + 0.5) * side, (row + 0.5) * side, floors.tiles[row, column]
                share = share_along(x, y, ax, ay, bx, by)
                distance = math.hypot(ax + share * (bx - ax) - x, ay + share * (by - ay) - y)
                if tile >= 0 and distance < WALL_RANGE + 0.71 * side:
                    if len(members):
                        members[cursors[tile]] = wall
                    cursors[tile] += 1


@inline
def walls_near(floors: Floors, walls: Walls, cell: int) -> tuple[int, int]:
    """A range of `walls.members`."""
    tile = floors.stacks[cell] // (TILE * TILE)
    return walls.starts[tile], walls.starts[tile + 1]


@inline
def away_from(walls: Walls, member: int, x: float, y: float, height: float) -> tuple[float, float, float]:
    """The distance from a wall and the unit direction away from it. A wall on another level is infinitely far."""
    ends, wall = walls.ends, walls.members[member]
    ax, ay, bx, by = ends[wall, 0], ends[wall, 1], ends[wall, 3], ends[wall, 4]
    share = share_along(x, y, ax, ay, bx, by)
    if abs(ends[wall, 2] + share * (ends[wall, 5] - ends[wall, 2]) - height) > _SAME_LEVEL:
        return math.inf, 0.0, 0.0
    away_x, away_y = x - ax - share * (bx - ax), y - ay - share * (by - ay)
    distance = math.sqrt(away_x * away_x + away_y * away_y) + 1e-9
    return distance, away_x / distance, away_y / distance


@kernel
def _measure_clearance(floors: Floors, walls: Walls) -> None:
    links = floors.links
    for cell in range(len(links)):
        if max(links[cell, 0], links[cell, 1], links[cell, 2], links[cell, 3]) < 0:
            continue
        column, row = grid_position(floors, cell)
        x, y, nearest = (column + 0.5) * floors.cell, (row + 0.5) * floors.cell, WALL_RANGE
        first, last = walls_near(floors, walls, cell)
        for member in range(first, last):
            nearest = min(nearest, away_from(walls, member, x, y, floors.heights[cell])[0])
        walls.clearance[cell] = round(nearest / CLEARANCE_UNIT)
