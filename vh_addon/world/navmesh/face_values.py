"""Carries values from a mesh's faces to the cells that lie at them, and finds the cells under water."""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import kernel
from ..geometry.ground import TILE, Ground, drop_to_surface, sort_into_tiles, tile_of
from ..geometry.soup import Water
from .floors import Floors, centres

_REACH = 1e5  # metres; deeper than any sea
_CELLS_AT_ONCE = 1_000_000


def sort_faces(floors: Floors, corners: Floats) -> Ground:
    """Sort (triangles, 3, 3), from the world's origin, into the floors' tiles."""
    return sort_into_tiles(np.ascontiguousarray(corners, np.float64), floors.cell, floors.tiles)


def cells_in_tiles(floors: Floors, faces: Ground) -> Ints:
    """Return the cells of all tiles that the faces touch."""
    return np.flatnonzero(np.repeat(np.diff(faces.starts) > 0, np.diff(floors.starts[:: TILE * TILE])))


@kernel
def sample_faces(faces: Ground, values: Floats, points: Floats, reach: float) -> Floats:
    """Return for (n, 3) points the highest of (triangles, 3) `values` within `reach` metres above or below, or -1."""
    found, corners = np.full(len(points), -1.0), faces.corners
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        tile = tile_of(faces.tiles, math.floor(x / faces.cell), math.floor(y / faces.cell))
        for member in range(faces.starts[tile], faces.starts[tile + 1]):
            n = faces.members[member]
            ax, ay = corners[n, 0, 0], corners[n, 0, 1]
            ux, uy, vx, vy = corners[n, 1, 0] - ax, corners[n, 1, 1] - ay, corners[n, 2, 0] - ax, corners[n, 2, 1] - ay
            area = ux * vy - uy * vx
            u, v = ((x - ax) * vy - (y - ay) * vx) / area, (ux * (y - ay) - uy * (x - ax)) / area
            if abs(area) < 1e-10 or u < -1e-7 or v < -1e-7 or u + v > 1 + 1e-7:
                continue
            height = (1 - u - v) * corners[n, 0, 2] + u * corners[n, 1, 2] + v * corners[n, 2, 2]
            if abs(height - points[point, 2]) <= reach:
                found[point] = max(found[point], (1 - u - v) * values[n, 0] + u * values[n, 1] + v * values[n, 2])
    return found


def find_drowned(floors: Floors, ceilings: Floats, waters: tuple[Water, ...], origin: Floats) -> Flags:
    """Flag the cells with too deep a water below their ceiling, so a tunnel stays dry. `ceilings` are from `origin`."""
    drowned = np.zeros(len(floors.heights), np.bool_)
    for wade in {water.wade for water in waters}:
        corners = np.concatenate([water.corners for water in waters if water.wade == wade]) - origin
        surface, top = sort_faces(floors, corners), corners[..., 2].max()
        candidates = cells_in_tiles(floors, surface)
        candidates = candidates[floors.heights[candidates] < top - wade]
        for first in range(0, len(candidates), _CELLS_AT_ONCE):
            cells = candidates[first : first + _CELLS_AT_ONCE]
            points = centres(floors, cells)
            # This finds the highest surface below the ceiling, and leaves a point that has none far below the floor.
            points[:, 2] = np.minimum(ceilings[cells].astype(np.float64), top) + 1e-3 - _REACH
            drop_to_surface(surface, _REACH, points)
            drowned[cells] |= points[:, 2] > floors.heights[cells] + wade
    return drowned
