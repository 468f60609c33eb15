"""The floor nearest to a point."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inner, kernel
from .floors import Floors, stack_range
from .walls import Walls

SAME_LEVEL = 1.0
_LEVEL_WORTH = 0.35  # floor on the point's level is taken over floor off it that is this much nearer


@inner
def roomy_cell_near(
    floors: Floors, walls: Walls, x: float, y: float, z: float, reach: float, clearance: int, level_worth: float
) -> int:
    """Do as `cell_near`, with at least `clearance` CLEARANCE_UNITs. Another level adds `level_worth` metres."""
    size = floors.cell
    column, row = math.floor(x / size), math.floor(y / size)
    best, least = -1, math.inf
    for ring in range(int(reach / size) + 2):
        if (ring - 0.5) * size > least:
            break
        for down in range(-ring, ring + 1):
            for across in range(-ring, ring + 1, 1 if abs(down) == ring else 2 * ring):
                first, last = stack_range(floors, column + across, row + down)
                for cell in range(first, last):
                    off_x, off_y = (column + across + 0.5) * size - x, (row + down + 0.5) * size - y
                    apart, rise = math.hypot(off_x, off_y) if ring else 0.0, abs(floors.heights[cell] - z)
                    score = apart + 1e-3 * rise + (level_worth if rise > SAME_LEVEL else 0.0)
                    if walls.clearance[cell] >= clearance and apart <= reach and score < least:
                        best, least = cell, score
    return best


@inner
def cell_near(floors: Floors, walls: Walls, x: float, y: float, z: float, reach: float) -> int:
    """Find the walkable cell nearest a point from the world's origin, by level and within `reach` metres, or -1."""
    return roomy_cell_near(floors, walls, x, y, z, reach, 1, _LEVEL_WORTH)


@kernel
def cells_near(floors: Floors, walls: Walls, points: Floats, reach: float) -> Ints:
    """Do as `cell_near` for each of (n, 3) points, in metres from the world's origin."""
    cells = np.empty(len(points), np.int64)
    for point in range(len(points)):
        cells[point] = cell_near(floors, walls, points[point, 0], points[point, 1], points[point, 2], reach)
    return cells
