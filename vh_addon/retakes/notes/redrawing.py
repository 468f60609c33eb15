"""A line in place of part of an agent's path: one that a note draws, or a detour."""

from itertools import pairwise

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...crowd.agent_arrays import SPEEDING_UP, TURNING
from ...shot.clock import STEP
from ...shot.places import Line
from ...world.model import World
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.projection import distances_along, line_of
from .hazards import Hazards
from .noted_path import NotedPath, rate_limited, smoothed

JOINS = 1.5  # metres from the old path within which an end of the line joins it
_SPACING = 0.05
_ROUNDING = 14  # stations on each side, over which corners are rounded
_MARGIN = 0.3
_CORNERING = 1.2  # rad/s
_LEAD = 1.0  # metres of the old path kept on each side, so that the joins are rounded too
_EARLY = 2.5  # metres before and after what is in the way, at which a detour leaves the path and comes back
_DETOUR_MARGIN = 0.7  # metres from its corners, which rounding will cut
_LEAST_WAIT = 1.5  # seconds


def joins(path: NotedPath, drawn: Floats, within: float) -> tuple[int | None, int | None]:
    """Find the steps on which the path comes to the line's start, and then to its end, if it does."""
    there = np.flatnonzero(path.present)
    leaves = _nearest(path, there, drawn[0], within)
    return leaves, _nearest(path, there[there > (there[0] if leaves is None else leaves)], drawn[-1], within)


def redrawn(
    hazards: Hazards, path: NotedPath, line: Line, drawn: Floats, ends: tuple[int | None, int | None], speed: float
) -> tuple[NotedPath, slice]:
    """Put a line in a path, and also return the steps on it. It starts or stops at an end that does not join."""
    there, (leaves, rejoins) = np.flatnonzero(path.present), ends
    walked = np.append(0, np.cumsum(np.hypot(*path.velocities[:-1].T) * STEP))
    first, last = int(there[0]), len(walked) - 1
    stops = [drawn[::4], drawn[-1:]]
    if leaves is not None:
        first = max(int(np.searchsorted(walked, walked[leaves] - _LEAD, "right")) - 1, first)
        stops = [path.poses[_between(first, leaves), :3], drawn[4::4], drawn[-1:]]
    if rejoins is not None:
        last = min(int(np.searchsorted(walked, min(walked[rejoins] + _LEAD, walked[-1]))), int(there[-1]))
        last = max(last, rejoins)
        stops[-1] = path.poses[_between(rejoins, last), :3]
    points = _round_walls(hazards.world, np.concatenate(stops), hazards.radius, line)
    entering, leaving = np.hypot(*path.velocities[[first, max(last - 1, 0)]].T) * (1, rejoins is not None)
    heading = None if leaves is None else float(path.poses[first, 3])
    poses = _walk(points, speed, entering, leaving, heading)
    # Its gestures keep their order. With no end to rejoin at, they keep their times too.
    if rejoins is None:  # it stands at the end, or leaves if it was to leave
        last = min(first + len(poses), last)
        rest = path.clock[last:]
        after = NotedPath(np.repeat(poses[-1:], len(rest), 0), np.repeat(path.present[-1:], len(rest)), rest)
    else:
        after = path.at(np.arange(last + 1, len(walked) + 1, dtype=float))
        gap = after.poses[0, 3] - poses[-1, 3]
        after.poses[:, 3] -= round(gap / np.pi / 2) * 2 * np.pi
        poses[:, 3] += (after.poses[0, 3] - poses[-1, 3]) * np.linspace(1 - len(poses) / 12, 1, len(poses)).clip(0)
    clock = np.linspace(path.clock[first], path.clock[last], len(poses))
    middle = NotedPath(poses, np.ones(len(poses), np.bool_), clock)
    whole = NotedPath(*(np.concatenate([old[:first], *new]) for old, *new in zip(path, middle, after)))
    return whole, slice(first, first + len(poses))


def rerouted(hazards: Hazards, path: NotedPath, done: int, speed: float) -> tuple[NotedPath, slice] | None:
    """Route round forbidden ground, or round what stands in the path for longer than going round takes.

    Only the first such thing from step `done` on is gone round. Also return the steps of the detour.
    """
    world, met, forbidden = hazards.world, hazards.met(path)[: len(path.present)], hazards.trespasses(path)
    blocked = forbidden[: len(met)] | (met >= 0)
    walked, visits = distances_along(path.poses), np.cumsum(np.diff(path.present, prepend=False))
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
        route = world.route(hazards.radius, start, end, _DETOUR_MARGIN, ways).points
        if len(route) > 1 and distances_along(route)[-1] - (walked[rejoins] - walked[leaves]) < wait * speed:
            low = np.full(len(route), path.poses[[leaves, rejoins], 2].min())
            points = np.column_stack([route, np.append(path.poses[leaves, 2], low[1:])]) + world.origin
            line = Line("a way round", tuple(map(tuple, points.tolist())))
            return redrawn(hazards, path, line, line_of(world, line).points, (leaves, rejoins), speed)
    return None


def _between(first: int, last: int) -> Ints:
    """Enough steps to keep a bend in the old path."""
    return np.rint(np.linspace(first, last, 6)).astype(int)


def _nearest(path: NotedPath, steps: Ints, point: Floats, within: float) -> int | None:
    apart = np.linalg.norm((path.poses[steps, :3] - point) * (1, 1, 0.7), axis=1)
    return int(steps[apart.argmin()]) if len(steps) and apart.min() < within else None


def _round_walls(world: World, stops: Floats, radius: float, line: Line) -> Floats:
    """Evenly spaced points through those of the stops that one can stand on, with routes between."""
    regions = world.regions(radius)
    cells = cells_near(world.floors, world.walls, stops, 0.0)
    usable = np.flatnonzero((cells >= 0) & (regions.of_cell[cells] >= 0))
    islands = regions.islands[regions.of_cell[cells[usable]]]
    usable = usable[islands == np.bincount(islands).argmax()] if len(usable) else usable
    corners = [stops[usable[:1]]]
    for one, other in pairwise(usable):
        start, end = ((int(regions.of_cell[cells[stop]]), stops[stop]) for stop in (one, other))
        route = world.route(radius, start, end, _MARGIN).points[1:]
        along = distances_along(np.concatenate([stops[one, None, :2], route]))[1:]
        heights = np.interp(along, (0, along.max(initial=1e-9)), stops[[one, other], 2])
        corners.append(np.column_stack([route, heights]))
    # An end may be squeezed against a wall, as a simulated path is at times, and still be kept.
    keeps_ends = len(usable) and (np.linalg.norm(stops[usable[[0, -1]]] - stops[[0, -1]], axis=1) < JOINS).all()
    points = np.concatenate([stops[:1], *corners, stops[-1:]] if keeps_ends else corners)
    along = distances_along(points)
    if len(points) < 2 or along[-1] < 4 * _SPACING:
        raise InputError(f"{line.origin}: there is no room to walk along '{line.name}'. Draw it on open floor.")
    stations = np.linspace(0, along[-1], int(along[-1] / _SPACING) + 1)
    return smoothed(np.column_stack([np.interp(stations, along, axis) for axis in points.T]), _ROUNDING)


def _walk(points: Floats, speed: float, first: float, last: float, heading: float | None) -> Floats:
    """A pose for each step, from one speed to another, and slower where it must turn."""
    along = distances_along(points)
    ways = np.unwrap(np.arctan2(*np.gradient(points[:, :2], axis=0).T[::-1]))
    ways += 0 if heading is None else round((heading - ways[0]) / np.pi / 2) * 2 * np.pi
    bends = np.abs(np.gradient(ways)) / np.maximum(np.gradient(along), 1e-6)
    squares = np.minimum(speed, _CORNERING / (bends + 1e-6)).clip(0.25) ** 2
    squares[0], squares[-1] = first**2, last**2
    speeds = np.sqrt(rate_limited(squares, 1.5 * SPEEDING_UP * along).clip(0))
    off = 0.0 if heading is None else heading - ways[0]
    turning = abs(off) / TURNING * 1.5 + 0.4
    spans = np.maximum(2 * np.diff(along) / (speeds[1:] + speeds[:-1] + 1e-6), abs(np.diff(ways)) / TURNING)
    times = np.append(0, np.cumsum(spans)) + (turning - 0.4) * (first < 0.3)
    steps = np.linspace(0, times[-1], round(times[-1] / STEP) + 1)
    poses = np.column_stack([np.interp(steps, times, axis) for axis in (*points.T, ways)])
    poses[:, 3] += off * np.cos(np.pi / 2 * (steps / turning).clip(0, 1)) ** 2
    return poses
