"""The set's real triangles, sorted into tiles. Only tiles with something to stand on exist.

Coordinates are metres from the world's origin, which is in the middle of the table of tiles however far that reaches.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.intrinsics import scratch
from ...jit.kernel import in_place, inline, inner
from .clipping import MOST_CORNERS, clip_between, extent, load_triangle

TILE = 8  # cells along a tile's side


class Ground(NamedTuple):
    cell: float
    tiles: Ints  # (rows, columns): the tile's number, or -1; read it with `tile_of`
    starts: Ints  # tile → its range of `members`
    members: Ints  # triangles
    corners: Floats  # (triangles, 3, 3)


@in_place
def _visit_tiles(corners: Floats, chosen: Flags, side: float, tiles: Ints, cursors: Ints, members: Ints) -> None:
    """For each tile that a chosen triangle touches: mark it if `cursors` is empty, else advance its cursor.

    Unless `members` is empty, the triangle is stored at the cursor.
    """
    triangle, strip = scratch((MOST_CORNERS, 3), np.float64), scratch((MOST_CORNERS, 3), np.float64)
    rows, columns = tiles.shape[0] // 2, tiles.shape[1] // 2
    for number in range(len(corners)):
        if not chosen[number]:
            continue
        load_triangle(corners, number, triangle)
        near, far = extent(triangle, 3, 1)
        for row in range(max(math.floor(near / side), -rows), min(math.floor(far / side) + 1, rows)):
            count = clip_between(triangle, 3, 1, row * side, (row + 1) * side, strip)
            if count == 0:
                continue
            left, right = extent(strip, count, 0)
            for column in range(max(math.floor(left / side), -columns), min(math.floor(right / side) + 1, columns)):
                tile = tiles[rows + row, columns + column]
                if len(cursors) == 0:
                    tiles[rows + row, columns + column] = 0
                elif tile >= 0:
                    if len(members):
                        members[cursors[tile]] = number
                    cursors[tile] += 1


def table_shape(cell: float, bounds: Floats) -> tuple[int, int]:
    """The rows and columns of a table of tiles that covers a rectangle."""
    columns, rows = 2 * (np.abs(bounds).max(axis=0) // (cell * TILE) + 1)
    return int(rows), int(columns)


def tiles_within(tiles: Ints, cell: float, low: Floats, high: Floats) -> Ints:
    """Return a view of the part of the table that touches a rectangle, in (x, y) metres from the world's origin."""
    ends = np.array([low, high]) // (cell * TILE) + [[0], [1]] + np.array(tiles.shape[::-1]) // 2
    (left, near), (right, far) = np.maximum(ends, 0).astype(int)
    return tiles[near:far, left:right]


def find_tiles(corners: Floats, level: Flags, cell: float, high: Floats, low: Floats | None = None) -> Ints:
    """Number the tiles with a `level` one of (triangles, 3, 3), from (x, y) metres `low`, or 0, to `high`; else -1."""
    bounds = np.array([(0, 0) if low is None else low, high])
    tiles = np.full(table_shape(cell, bounds), -1, np.int32)
    _visit_tiles(corners, level, cell * TILE, tiles, np.empty(0, np.int64), np.empty(0, np.int32))
    window = tiles_within(tiles, cell, *bounds)
    used = window == 0
    tiles[:] = -1
    window[used] = np.arange(np.count_nonzero(used))
    return tiles


def sort_into_tiles(corners: Floats, cell: float, tiles: Ints) -> Ground:
    """List each of (triangles, 3, 3) in all the `tiles` that it touches. `cell` is in metres."""
    everything = np.ones(len(corners), np.bool_)
    starts = np.zeros(tiles.max() + 2, np.int64)
    _visit_tiles(corners, everything, cell * TILE, tiles, starts[1:], np.empty(0, np.int32))
    starts = np.cumsum(starts)
    members = np.empty(starts[-1], np.int32)
    _visit_tiles(corners, everything, cell * TILE, tiles, starts.copy(), members)
    return Ground(cell, tiles, starts, members, corners)


@inline
def tile_of(tiles: Ints, column: int, row: int) -> int:
    """Return the tile that holds the cells at (column, row), counted from the world's origin, or -1."""
    down, across = row // TILE + tiles.shape[0] // 2, column // TILE + tiles.shape[1] // 2
    if 0 <= down < tiles.shape[0] and 0 <= across < tiles.shape[1]:
        return tiles[down, across]
    return -1


@inner
def surface_under(ground: Ground, x: float, y: float, top: float) -> tuple[float, float, float]:
    """Return the highest z below `top` at (x, y) from the world's origin, or -inf, and its rise along x and y."""
    best, rise_x, rise_y = -math.inf, 0.0, 0.0
    tile = tile_of(ground.tiles, math.floor(x / ground.cell), math.floor(y / ground.cell))
    if tile < 0:
        return best, rise_x, rise_y
    corners = ground.corners
    for member in range(ground.starts[tile], ground.starts[tile + 1]):
        n = ground.members[member]
        ax, ay = corners[n, 0, 0], corners[n, 0, 1]
        ux, uy, vx, vy = corners[n, 1, 0] - ax, corners[n, 1, 1] - ay, corners[n, 2, 0] - ax, corners[n, 2, 1] - ay
        area = ux * vy - uy * vx
        if abs(area) < 1e-10:
            continue
        u, v = ((x - ax) * vy - (y - ay) * vx) / area, (ux * (y - ay) - uy * (x - ax)) / area
        if u < -1e-7 or v < -1e-7 or u + v > 1 + 1e-7:
            continue
        uz, vz = corners[n, 1, 2] - corners[n, 0, 2], corners[n, 2, 2] - corners[n, 0, 2]
        height = corners[n, 0, 2] + u * uz + v * vz
        if best < height <= top:
            best, rise_x, rise_y = height, (uz * vy - vz * uy) / area, (vz * ux - uz * vx) / area
    return best, rise_x, rise_y


@in_place
def drop_to_surface(ground: Ground, reach: float, points: Floats) -> None:
    """Move (n, 3) points from the world's origin, in place, to the real surface if it is within `reach` metres."""
    for point in range(len(points)):
        height = surface_under(ground, points[point, 0], points[point, 1], points[point, 2] + reach)[0]
        if height > points[point, 2] - reach:
            points[point, 2] = height
