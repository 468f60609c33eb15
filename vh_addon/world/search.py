"""Shortest ways over regions: A* towards one walker, or a flow field for everyone.

Both search outwards from the goal. A region inherits its neighbour's waypoint while that stays in sight (Lazy
Theta*), so distances are those of straight lines, not of steps along the axes.
"""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import inner, kernel
from .regions import Regions, sight

EVERYWHERE = -1
_LONGEST_SIGHT = 200  # cells; checking longer lines costs more than it gains


class Field(NamedTuple):
    points: Floats  # (regions, 2): the spot that stands for each region
    towards: Ints  # region → a region nearer the goal, in sight or adjacent; itself at the goal; -1 if not reached
    distances: Floats  # region → metres to the goal


@inner
def _push(keys: Floats, items: Ints, size: int, key: float, item: int) -> None:
    while size and keys[(size - 1) // 2] > key:
        keys[size], items[size] = keys[(size - 1) // 2], items[(size - 1) // 2]
        size = (size - 1) // 2
    keys[size], items[size] = key, item


@inner
def _pop(keys: Floats, items: Ints, size: int) -> int:
    """Take the least item from a heap that then holds `size`."""
    least, hole = items[0], 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1
        child += child + 1 < size and keys[child + 1] < keys[child]
        if keys[child] >= keys[size]:
            break
        keys[hole], items[hole], hole = keys[child], items[child], child
    keys[hole], items[hole] = keys[size], items[size]
    return least


@inner
def _apart(points: Floats, one: int, other: int) -> float:
    return math.sqrt((points[one, 0] - points[other, 0]) ** 2 + (points[one, 1] - points[other, 1]) ** 2)


@kernel
def search(regions: Regions, cell: float, goals: Ints, goal_points: Floats, walker: int) -> Field:
    """Search from the `goals` regions until the region `walker` is reached, or EVERYWHERE."""
    count, bounds = len(regions.bounds), regions.bounds
    points, towards, distances = np.empty((count, 2)), np.full(count, -1, np.int32), np.full(count, math.inf)
    for region in range(count):
        points[region, 0] = (bounds[region, 0] + bounds[region, 2]) / 2
        points[region, 1] = (bounds[region, 1] + bounds[region, 3]) / 2
    closed = np.zeros(count, np.bool_)
    keys, items, size = (
        np.empty(len(regions.beyond) + len(goals)),
        np.empty(len(regions.beyond) + len(goals), np.int32),
        0,
    )
    for goal in range(len(goals)):
        region = goals[goal]
        points[region, 0], points[region, 1] = goal_points[goal, 0], goal_points[goal, 1]
        towards[region], distances[region] = region, 0.0
        _push(keys, items, size, 0.0, region)
        size += 1
    while size:
        size -= 1
        region = _pop(keys, items, size)
        if closed[region]:
            continue
        closed[region] = True
        portals = range(regions.starts[region * 4], regions.starts[region * 4 + 4])
        x, y, ahead = points[region, 0], points[region, 1], towards[region]
        too_far = _apart(points, region, ahead) > _LONGEST_SIGHT * cell
        if too_far or sight(regions, region, x, y, points[ahead, 0], points[ahead, 1]) != ahead:
            distances[region] = math.inf
            for portal in portals:
                other = regions.beyond[portal]
                if closed[other] and distances[other] + _apart(points, region, other) < distances[region]:
                    ahead, distances[region] = other, distances[other] + _apart(points, region, other)
            towards[region] = ahead
        if region == walker:
            break
        for portal in portals:
            other = regions.beyond[portal]
            distance = distances[ahead] + _apart(points, ahead, other)
            if not closed[other] and distance < distances[other]:
                towards[other], distances[other] = ahead, distance
                _push(keys, items, size, distance + (_apart(points, other, walker) if walker >= 0 else 0.0), other)
                size += 1
    return Field(points, towards, distances)
