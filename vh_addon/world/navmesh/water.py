"""Floor that lies under water is no floor."""

import numpy as np

from ...base.arrays import Flags, Floats
from ..geometry.ground import drop_to_surface
from ..geometry.soup import Water
from .face_values import cells_in_tiles, sort_faces
from .floors import Floors, centres

_REACH = 1e5  # metres; deeper than any sea
_CELLS_AT_ONCE = 1_000_000


def find_drowned(floors: Floors, ceilings: Floats, waters: tuple[Water, ...], origin: Floats) -> Flags:
    """Flag the cells with too deep a water between them and their ceiling, so a tunnel under a river stays dry."""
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
