"""A way round forbidden ground, and round what stands in a noted agent's path for longer than going round takes."""

import numpy as np

from ...shot.places import Line
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.projection import line_of
from .hazards import Hazards
from .noted_path import NotedPath
from .redrawing import lengths, redrawn

_EARLY = 2.5  # metres before and after what is in the way, at which it leaves its path and comes back
_MARGIN = 0.7  # metres from its corners, which rounding will cut
_LEAST_WAIT = 1.5  # seconds


def gone_round(hazards: Hazards, path: NotedPath, done: int, speed: float) -> tuple[NotedPath, slice] | None:
    """Route round the first such thing from step `done` on, and also return the steps of the detour."""
    world, met, forbidden = hazards.world, hazards.met(path)[: len(path.present)], hazards.trespasses(path)
    blocked = forbidden[: len(met)] | (met >= 0)
    walked, visits = lengths(path.poses), np.cumsum(np.diff(path.present, prepend=False))
    for first, after in np.flatnonzero(np.diff(blocked, prepend=False, append=False)).reshape(-1, 2).tolist():
        wait = np.inf if forbidden[first:after].any() else hazards.stays(int(met[first]), first)
        if first < done or wait < _LEAST_WAIT:
            continue
        ways = hazards.ways(first)
        cells = cells_near(world.floors, world.walls, np.ascontiguousarray(path.poses[:, :3]), 0.0)
        regions = np.where(cells >= 0, ways.of_cell[cells], -1)
        closed = (regions >= 0) & np.isinf(ways.costs[regions])
        usable = np.flatnonzero((regions >= 0) & ~closed & (visits == visits[first]))
        before, beyond = usable[(usable >= done) & (usable < first)], usable[usable >= after]
        if not (len(before) and len(beyond) and closed[first:after].any()):
            continue
        leaves = int(before[np.abs(walked[before] - walked[first] + _EARLY).argmin()])
        rejoins = int(beyond[np.abs(walked[beyond] - walked[after - 1] - _EARLY).argmin()])
        if ways.islands[regions[leaves]] != ways.islands[regions[rejoins]]:
            continue
        start, end = ((int(regions[step]), path.poses[step]) for step in (leaves, rejoins))
        route = world.route(hazards.radius, start, end, _MARGIN, ways).points
        if len(route) > 1 and lengths(route)[-1] - (walked[rejoins] - walked[leaves]) < wait * speed:
            low = np.full(len(route), path.poses[[leaves, rejoins], 2].min())
            points = np.column_stack([route, np.append(path.poses[leaves, 2], low[1:])]) + world.origin
            line = Line("a way round", tuple(map(tuple, points.tolist())))
            return redrawn(hazards, path, line, line_of(world, line).points, (leaves, rejoins), speed)
    return None
