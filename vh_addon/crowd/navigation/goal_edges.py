"""Entering a wide box all along its edge.

From far off, a spot only a little nearer than its neighbours is everyone's nearest, and the crowd would funnel to it.
So routes end on a line inside it that is equally deep everywhere.
"""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.places import Box
from ...world.navmesh.floors import Floors, centres
from ...world.navmesh.regions import Regions
from ...world.places.areas import Area, depths
from ..agent_arrays import MOST_WAYPOINTS, Journeys

_WIDE = 6.0  # metres along a side; a smaller box lies in too few regions to matter
_DEPTH = 0.75
_SAME_ENTRANCE = 2.5  # metres
_MOST_PAIRS = 50_000


def _is_wide(area: Area) -> bool:
    return isinstance(area.place, Box) and 2 * area.shape[2:4].max() > _WIDE


def with_edge(floors: Floors, regions: Regions, area: Area, cells: Ints, points: Floats) -> tuple[Ints, Floats]:
    """Return a goal's spots, with a wide box's outer ones replaced by a row. A region's middlemost comes first."""
    if not _is_wide(area):
        return cells, points
    depth = min(_DEPTH, area.shape[2:4].min() - floors.cell)
    middles, sizes = (regions.bounds[:, :2] + regions.bounds[:, 2:]) / 2, regions.bounds[:, :2] - regions.bounds[:, 2:]
    outer = np.isfinite(regions.costs) & (depths(area.shape, middles) < depth + sizes.sum(axis=1))
    edge = area.cells[np.append(outer, False)[regions.of_cell[area.cells]]]
    beyond = depths(area.shape, centres(floors, edge)) - depth
    edge = edge[(beyond >= 0) & (beyond <= floors.cell)]
    if not len(edge):
        return cells, points
    off_middle = np.linalg.norm(centres(floors, edge)[:, :2] - middles[regions.of_cell[edge]], axis=1)
    edge = edge[np.argsort(off_middle, kind="stable")]
    kept = (depths(area.shape, points) >= depth) & ~np.isin(regions.of_cell[cells], regions.of_cell[edge])
    return np.concatenate([edge, cells[kept]]), np.concatenate([centres(floors, edge), points[kept]])


def fractions_following(area: Area, journeys: Journeys, coming: Ints, entries: Floats) -> Floats:
    """For each of the `entries`: the fraction of those still `coming` who will enter there too, and so need room."""
    if not _is_wide(area):
        return np.ones(len(entries))
    coming = coming[(journeys.length[coming] > 0) & (journeys.length[coming] <= MOST_WAYPOINTS)]
    asked = coming[:: len(coming) * len(entries) // _MOST_PAIRS + 1]
    apart = np.linalg.norm(journeys.waypoints[asked, journeys.length[asked] - 1] - entries[:, None, :2], axis=2)
    return ((apart < _SAME_ENTRANCE).sum(axis=1) + 1) / (len(asked) + 1)
