"""The edges of the floors, traced into straight walls.

Each traced point is moved onto the real triangle that blocks the way. So a door keeps its true width and a
slanted wall is one straight line, whatever the cell size.
"""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inline, inner, kernel
from ..geometry.clipping import MOST_CORNERS, clip_between, load_triangle
from ..geometry.ground import Ground, tile_of
from .floors import SIDE_X, SIDE_Y, Floors, grid_position

_WALL_TOLERANCE = 0.015
_HEIGHT_TOLERANCE = 0.3
_LONGEST_RUN = 512  # points simplified at once; the work is quadratic at worst
_PATCH = 256  # cells; walls are cut at a lattice this wide, so that their shape owes nothing to what is far away


@inline
def fraction_along(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """Return how far from a to b, 0 to 1, the point nearest (x, y) lies."""
    length = (bx - ax) ** 2 + (by - ay) ** 2
    return min(max(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / (length + 1e-12), 0.0), 1.0)


@inner
def _edge_point(
    ground: Ground, floors: Floors, cell: int, side: int, step: float, headroom: float, one: Floats, two: Floats
) -> tuple[float, float, float]:
    """(x, y, tolerance) for the end of a cell's blocked side."""
    size, height = floors.cell, floors.heights[cell]
    column, row = grid_position(floors, cell)
    end_x = (column + 0.5 + 0.5 * (SIDE_X[side] + SIDE_X[(side + 1) % 4])) * size
    end_y = (row + 0.5 + 0.5 * (SIDE_Y[side] + SIDE_Y[(side + 1) % 4])) * size
    # With nothing in the way this is a drop, and the floor may end anywhere in the cell.
    best, x, y, tolerance = math.inf, (column + 0.5) * size, (row + 0.5) * size, 0.9 * size
    column, row = column + SIDE_X[side], row + SIDE_Y[side]
    tile = tile_of(ground.tiles, column, row)
    if tile < 0:
        return x, y, tolerance
    for member in range(ground.starts[tile], ground.starts[tile + 1]):
        load_triangle(ground.corners, ground.members[member], one)
        count = clip_between(one, 3, 2, height + step, height + headroom, two)
        count = clip_between(two, count, 0, column * size, (column + 1) * size, one)
        count = clip_between(one, count, 1, row * size, (row + 1) * size, two)
        for corner in range(count):
            ax, ay, bx, by = two[corner, 0], two[corner, 1], two[(corner + 1) % count, 0], two[(corner + 1) % count, 1]
            fraction = fraction_along(end_x, end_y, ax, ay, bx, by)
            near_x, near_y = ax + fraction * (bx - ax), ay + fraction * (by - ay)
            distance = (near_x - end_x) ** 2 + (near_y - end_y) ** 2
            if distance < best:
                best, x, y, tolerance = distance, near_x, near_y, _WALL_TOLERANCE
    return x, y, tolerance


@inner
def _simplify(points: Floats, first: int, last: int, kept: Flags) -> None:
    """Mark the points between two kept ones that a line cannot skip (Douglas and Peucker)."""
    start = first
    while start < last:
        end = start + 1
        while not kept[end]:
            end += 1
        ax, ay, bx, by = points[start, 0], points[start, 1], points[end, 0], points[end, 1]
        worst, furthest = -1, 0.0
        for point in range(start + 1, end):
            fraction = fraction_along(points[point, 0], points[point, 1], ax, ay, bx, by)
            off = math.hypot(ax + fraction * (bx - ax) - points[point, 0], ay + fraction * (by - ay) - points[point, 1])
            height = points[start, 2] + fraction * (points[end, 2] - points[start, 2])
            if (off > points[point, 3] or abs(height - points[point, 2]) > _HEIGHT_TOLERANCE) and off >= furthest:
                worst, furthest = point, off
        if worst < 0:
            start = end
        else:
            kept[worst] = True


@inner
def _patch_of(floors: Floors, cell: int) -> int:
    column, row = grid_position(floors, cell)
    return ((row + _PATCH // 2) // _PATCH << 32) + (column + _PATCH // 2) // _PATCH


@inner
def _next_side(links: Ints, cell: int, side: int) -> tuple[int, int]:
    """The blocked side that follows one, round the edge of the floor."""
    side = (side + 1) % 4
    while links[cell, side] >= 0:
        cell, side = links[cell, side], (side + 3) % 4
    return cell, side


@inner
def _first_side(floors: Floors, start: int, start_side: int) -> tuple[int, int]:
    """Where an edge first passes into another patch, or else where it starts."""
    cell, side = _next_side(floors.links, start, start_side)
    while (cell != start or side != start_side) and _patch_of(floors, cell) == _patch_of(floors, start):
        cell, side = _next_side(floors.links, cell, side)
    return cell, side


@kernel
def trace_walls(ground: Ground, floors: Floors, step: float, headroom: float) -> Floats:
    """Trace the floors' edges into (walls, 6): the x, y and floor height of both ends, from the world's origin."""
    links = floors.links
    pending = np.zeros(len(links), np.uint8)  # a bit for each blocked side that is yet to be traced
    edges = 0
    for cell in range(len(links)):
        if max(links[cell, 0], links[cell, 1], links[cell, 2], links[cell, 3]) >= 0:
            for side in range(4):
                if links[cell, side] < 0:
                    pending[cell] |= 1 << side
                    edges += 1
    points, kept = np.empty((edges + 1, 4)), np.empty(edges + 1, np.bool_)
    walls, found = np.empty((edges, 6), np.float32), 0
    one, two = np.empty((MOST_CORNERS, 3)), np.empty((MOST_CORNERS, 3))
    for start in range(len(links)):
        for start_side in range(4):
            if not pending[start] & 1 << start_side:
                continue
            cell, side = _first_side(floors, start, start_side)
            count, run, patch, is_cut = 0, 0, _patch_of(floors, cell), False
            while pending[cell] & 1 << side:
                pending[cell] ^= 1 << side
                x, y, tolerance = _edge_point(ground, floors, cell, side, step, headroom, one, two)
                points[count, 0], points[count, 1] = x, y
                points[count, 2], points[count, 3] = floors.heights[cell], tolerance
                if _patch_of(floors, cell) != patch:
                    run, patch, is_cut = 0, _patch_of(floors, cell), True
                kept[count] = run % _LONGEST_RUN == 0
                count, run = count + 1, run + 1
                cell, side = _next_side(links, cell, side)
            for part in range(4):
                points[count, part] = points[0, part]
            kept[count] = kept[count if is_cut else count // 2] = True
            _simplify(points, 0, count, kept)
            before = 0
            for point in range(1, count + 1):
                if kept[point]:
                    for axis in range(3):
                        walls[found, axis], walls[found, 3 + axis] = points[before, axis], points[point, axis]
                    found, before = found + 1, point
    return walls[:found].copy()
