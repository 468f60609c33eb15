"""Walls and drops as line segments, listed by tile, and each cell's distance from them."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.intrinsics import prefetch
from ...jit.kernel import in_place, inline
from ..geometry.ground import TILE, tile_of
from .floors import Floors, grid_position, sweep
from .open_floor_cache import STRIDE, OpenFloor, find_open_floor, is_level, is_open, open_cell_at, prefetch_kind
from .outline import fraction_along

WALL_RANGE = 1.25  # metres; further walls are not seen
CLEARANCE_UNIT = WALL_RANGE / 250
SIDEWAYS = 0.9  # of its radius: the room that a body needs from a wall, with its shoulders turned
_SAME_LEVEL, _TWO_STAIRS, _LEAST_UNDERFOOT = 1.0, 0.4, 0.25


class Walls(NamedTuple):
    ends: Floats  # (walls, 6)
    starts: Ints  # tile → its range of `members`
    members: Ints  # the walls within WALL_RANGE of the tile
    clearance: Ints  # cell → the distance from its centre to a wall, in CLEARANCE_UNITs; 0 if it is not walkable
    open_floor: OpenFloor
    overhead: float  # a wall whose floor is this much higher than one's own is passed under
    underfoot: float  # and one whose floor is this much lower is passed over, as inside a hollow stair


def index_walls(floors: Floors, ends: Floats, headroom: float) -> Walls:
    """Return the Walls, listed by tile and with each cell's clearance, for a body that needs `headroom` metres.

    `ends` is (walls, 6): the x, y and floor height of both ends, in metres from the world's origin.
    """
    # By position, as the order in which they were traced follows from floor that may be far away.
    ends = ends[np.lexsort(ends.T)]
    starts = np.zeros(len(floors.places) + 1, np.int64)
    _visit_tiles(floors, ends, starts[1:], np.empty(0, np.int32))
    starts = np.cumsum(starts)
    unknown = OpenFloor(np.empty(0, np.uint8), np.empty((0, 0), np.int32))
    members, clearance = np.empty(starts[-1], np.int32), np.zeros(len(floors.heights), np.uint8)
    underfoot = float(np.clip(headroom - _TWO_STAIRS, _LEAST_UNDERFOOT, _SAME_LEVEL))
    walls = Walls(ends, starts, members, clearance, unknown, min(float(headroom), _SAME_LEVEL), underfoot)
    _visit_tiles(floors, ends, starts.copy(), walls.members)
    uneven = np.zeros(len(floors.places), np.bool_)
    _survey(floors, walls, uneven)
    return walls._replace(open_floor=find_open_floor(floors, np.diff(starts) > 0, uneven, walls.clearance))


@in_place
def _visit_tiles(floors: Floors, ends: Floats, cursors: Ints, members: Ints) -> None:
    """Advance the cursor of each tile near each wall, and store the wall there unless `members` is empty."""
    side = floors.cell * TILE
    for wall in range(len(ends)):
        ax, ay, bx, by = ends[wall, 0], ends[wall, 1], ends[wall, 3], ends[wall, 4]
        near, far = math.floor((min(ay, by) - WALL_RANGE) / side), math.floor((max(ay, by) + WALL_RANGE) / side)
        left, right = math.floor((min(ax, bx) - WALL_RANGE) / side), math.floor((max(ax, bx) + WALL_RANGE) / side)
        for row in range(near, far + 1):
            for column in range(left, right + 1):
                x, y, tile = (column + 0.5) * side, (row + 0.5) * side, tile_of(floors.tiles, column * TILE, row * TILE)
                fraction = fraction_along(x, y, ax, ay, bx, by)
                distance = math.hypot(ax + fraction * (bx - ax) - x, ay + fraction * (by - ay) - y)
                if tile >= 0 and distance < WALL_RANGE + 0.71 * side:
                    if len(members):
                        members[cursors[tile]] = wall
                    cursors[tile] += 1


@inline
def walls_near(floors: Floors, walls: Walls, cell: int, reach: float) -> tuple[int, int]:
    """Return a range of `walls.members` that holds all those within `reach` metres of any point in the cell."""
    if is_open(walls.open_floor, cell) or walls.clearance[cell] * CLEARANCE_UNIT > reach + floors.cell:
        return 0, 0
    return _walls_of_tile(floors, walls, cell)


@inline
def _walls_of_tile(floors: Floors, walls: Walls, cell: int) -> tuple[int, int]:
    tile = floors.stacks[cell] // (TILE * TILE)
    return walls.starts[tile], walls.starts[tile + 1]


@inline
def prefetch_walls(walls: Walls, later: int, sooner: int) -> None:
    """Ask for what `walls_near` will read, in two stages. A cell comes first as `later`, and then as `sooner`."""
    prefetch_kind(walls.open_floor, later)
    prefetch(walls.clearance, sooner * (not is_open(walls.open_floor, sooner)))


@inline
def prefetch_stride(floors: Floors, walls: Walls, cell: int, x: float, y: float) -> None:
    """Ask for what a `stride` from here will read, and for the height that it leads to."""
    per_tile, unless_open = 1 / (floors.cell * TILE), cell * (not is_open(walls.open_floor, cell))
    rows, columns = walls.open_floor.firsts.shape
    prefetch(walls.open_floor.firsts, (int(y * per_tile + rows // 2), int(x * per_tile + columns // 2)))
    prefetch(floors.heights, cell * (not is_level(walls.open_floor, cell)))
    prefetch(floors.links, unless_open)
    prefetch(floors.stacks, unless_open)


@inline
def stride(floors: Floors, walls: Walls, cell: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """Do as `sweep`; but a short walk in the open need not follow the links."""
    open_floor = walls.open_floor
    if is_open(open_floor, cell) and (to_x - x) ** 2 + (to_y - y) ** 2 < (STRIDE + 0.01) ** 2:
        end = open_cell_at(floors, open_floor, to_x, to_y)
        if end >= 0 and open_cell_at(floors, open_floor, x, y) == cell:
            return end
    return sweep(floors, cell, x, y, to_x, to_y)


@inline
def away_from(walls: Walls, member: int, x: float, y: float, height: float) -> tuple[float, float, float]:
    """Return the metres from a wall to a point from the world's origin, and the unit x and y away from the wall.

    `member` is an index into `walls.members`. A wall on another level than the floor at `height` is infinitely far.
    """
    ends, wall = walls.ends, walls.members[member]
    ax, ay, bx, by = ends[wall, 0], ends[wall, 1], ends[wall, 3], ends[wall, 4]
    fraction = fraction_along(x, y, ax, ay, bx, by)
    rise = ends[wall, 2] + fraction * (ends[wall, 5] - ends[wall, 2]) - height
    if rise > walls.overhead or rise < -walls.underfoot:
        return math.inf, 0.0, 0.0
    away_x, away_y = x - ax - fraction * (bx - ax), y - ay - fraction * (by - ay)
    distance = math.sqrt(away_x * away_x + away_y * away_y) + 1e-9
    return distance, away_x / distance, away_y / distance


@in_place
def _survey(floors: Floors, walls: Walls, uneven: Flags) -> None:
    """Measure each cell's clearance, and mark the tiles with a link between two heights."""
    links = floors.links
    for cell in range(len(links)):
        if max(links[cell, 0], links[cell, 1], links[cell, 2], links[cell, 3]) < 0:
            continue
        for side in range(4):
            if links[cell, side] >= 0 and floors.heights[links[cell, side]] != floors.heights[cell]:
                uneven[floors.stacks[cell] // (TILE * TILE)] = True
        column, row = grid_position(floors, cell)
        x, y, nearest = (column + 0.5) * floors.cell, (row + 0.5) * floors.cell, WALL_RANGE
        first, last = _walls_of_tile(floors, walls, cell)
        for member in range(first, last):
            nearest = min(nearest, away_from(walls, member, x, y, floors.heights[cell])[0])
        walls.clearance[cell] = round(nearest / CLEARANCE_UNIT)
