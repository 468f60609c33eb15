"""A drawn line in place of part of an agent's path."""

from itertools import pairwise

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...crowd.state import SPEEDING_UP, TURNING
from ...shot.clock import STEP
from ...shot.places import Line
from ...world.model import World
from ...world.navmesh.nearest_floor import cells_near
from .hazards import Hazards
from .noted_path import NotedPath, rate_limited, smoothed

JOINS = 1.5  # metres from the old path within which an end of the line joins it
_SPACING = 0.05
_ROUNDING = 14  # stations on each side, over which corners are rounded
_MARGIN = 0.3
_CORNERING = 1.2  # rad/s
_LEAD = 1.0  # metres of the old path kept on each side, so that the joins are rounded too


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
        stops[-1] = path.poses[_between(rejoins, max(last, rejoins)), :3]
        last = max(last, rejoins)
    points = _round_walls(hazards.world, np.concatenate(stops), hazards.radius, line)
    entering, leaving = np.hypot(*path.velocities[[first, max(last - 1, 0)]].T) * (1, rejoins is not None)
    heading = None if leaves is None else float(path.poses[first, 3])
    poses = _walk(points, speed, entering, leaving, heading)
    after = path.at(np.arange(last + 1, len(walked) + 1, dtype=float))
    if rejoins is None:  # it stands at the end, or leaves if it was to leave
        after = NotedPath(poses[-1:], path.present[-1:], path.clock[-1:])
    else:
        gap = after.poses[0, 3] - poses[-1, 3]
        after.poses[:, 3] -= round(gap / np.pi / 2) * 2 * np.pi
        poses[:, 3] += (after.poses[0, 3] - poses[-1, 3]) * np.linspace(1 - len(poses) / 12, 1, len(poses)).clip(0)
    # Its gestures keep their order. With no end to rejoin at, they keep their times too.
    end = path.clock[last if rejoins is not None else min(first + len(poses), last)]
    middle = NotedPath(poses, np.ones(len(poses), np.bool_), np.linspace(path.clock[first], end, len(poses)))
    if rejoins is None:
        rest = path.clock[min(first + len(poses), last) :]
        after = NotedPath(np.repeat(after.poses, len(rest), 0), np.repeat(after.present, len(rest)), rest)
    whole = NotedPath(*(np.concatenate([old[:first], *new]) for old, *new in zip(path, middle, after)))
    return whole, slice(first, first + len(poses))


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
        along = lengths(np.concatenate([stops[one, None, :2], route]))[1:]
        heights = np.interp(along, (0, along.max(initial=1e-9)), stops[[one, other], 2])
        corners.append(np.column_stack([route, heights]))
    points = np.concatenate([stops[:1], *corners, stops[-1:]] if _are_ends_near(stops, usable) else corners)
    along = lengths(points)
    if len(points) < 2 or along[-1] < 4 * _SPACING:
        raise InputError(f"{line.origin}: there is no room to walk along '{line.name}'. Draw it on open floor.")
    stations = np.linspace(0, along[-1], int(along[-1] / _SPACING) + 1)
    return smoothed(np.column_stack([np.interp(stations, along, axis) for axis in points.T]), _ROUNDING)


def _are_ends_near(stops: Floats, usable: Ints) -> bool:
    """An end may be squeezed against a wall, as a simulated path is at times, and still be kept."""
    return bool(len(usable)) and bool((np.linalg.norm(stops[usable[[0, -1]]] - stops[[0, -1]], axis=1) < JOINS).all())


def lengths(points: Floats) -> Floats:
    return np.append(0, np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T)))


def _walk(points: Floats, speed: float, first: float, last: float, heading: float | None) -> Floats:
    """A pose for each step, from one speed to another, and slower where it must turn."""
    along = lengths(points)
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
