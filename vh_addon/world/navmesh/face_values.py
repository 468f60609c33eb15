"""Carries values from a mesh's faces to the cells that lie at them."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import kernel
from ..geometry.ground import TILE, Ground, sort_into_tiles, tile_of
from .floors import Floors


def sort_faces(floors: Floors, corners: Floats) -> Ground:
    """Sort (triangles, 3, 3), from the world's origin, into the floors' tiles."""
    return sort_into_tiles(np.ascontiguousarray(corners, np.float64), floors.cell, floors.tiles)


def cells_in_tiles(floors: Floors, faces: Ground) -> Ints:
    """Return the cells of all tiles that the faces touch."""
    return np.flatnonzero(np.repeat(np.diff(faces.starts) > 0, np.diff(floors.starts[:: TILE * TILE])))


@kernel
def sample_faces(faces: Ground, values: Floats, points: Floats, reach: float) -> Floats:
    """Return for each point the highest of (triangles, 3) `values` within `reach` straight above or below, or -1."""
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
