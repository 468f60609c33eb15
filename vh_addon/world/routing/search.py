"""Shortest ways over regions: A* towards one walker, or a flow field for everyone.

Both search outwards from the goal. A region inherits its neighbour's waypoint while that stays in sight (Lazy
Theta*), so distances are those of straight lines, not of steps along the axes. Where costs differ, a line in
sight need not be the cheapest, so each is priced before it is taken.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inner, kernel
from ..navmesh.regions import Regions, sight
from .costs import cost_of, line_cost

EVERYWHERE = -1
_LONGEST_SIGHT = 200  # cells; checking longer lines costs more than it gains


class FlowField(NamedTuple):
    points: Floats  # (regions, 2): the spot that stands for each region
    towards: Ints  # region → a region nearer the goal, in sight or adjacent; itself at the goal; -1 if not reached
    distances: Floats  # region → metres to the goal, each times its cost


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


@inner
def _step_cost(regions: Regions, points: Floats, region: int, other: int, side: int, portal: int) -> float:
    """From one region's point to its neighbour's, through about the best spot in the portal between them."""
    across, line = side % 2, regions.bounds[region, side]
    near, far = abs(points[region, across] - line) + 1e-6, abs(points[other, across] - line) + 1e-6
    start, end = points[region, 1 - across], points[other, 1 - across]
    here, there = cost_of(regions, region), cost_of(regions, other)
    along = (start * here / near + end * there / far) / (here / near + there / far)
    along = min(max(along, regions.spans[portal, 0]), regions.spans[portal, 1])
    return here * math.hypot(near, along - start) + there * math.hypot(far, along - end)


@inner
def _offer_ways(
    regions: Regions, field: FlowField, closed: Flags, region: int, walker: int, furthest: float, keys: Floats,
    items: Ints, size: int,
) -> int:  # fmt: skip
    """Offer each neighbour the cheaper way: through `region`, or straight to its waypoint. Returns the heap's size."""
    points, towards, distances = field
    ahead = towards[region]
    for side in range(4):
        for portal in range(regions.starts[region * 4 + side], regions.starts[region * 4 + side + 1]):
            other = regions.behind[portal]
            if other < 0 or closed[other]:
                continue
            way, distance = region, distances[region] + _step_cost(regions, points, region, other, side, portal)
            if towards[other] != ahead and _apart(points, other, ahead) <= furthest:
                x, y = points[other, 0], points[other, 1]
                reached, cost = line_cost(regions, other, x, y, points[ahead, 0], points[ahead, 1])
                if reached == ahead and distances[ahead] + cost <= distance + 1e-6:
                    way, distance = ahead, distances[ahead] + cost
            if distance < distances[other]:
                towards[other], distances[other] = way, distance
                left = regions.cheapest * _apart(points, other, walker) if walker >= 0 else 0.0
                _push(keys, items, size, distance + left, other)
                size += 1
    return size


@kernel
def search(regions: Regions, cell: float, goals: Ints, goal_points: Floats, walker: int) -> FlowField:
    """Return the flow field to the `goals` regions, searched until the region `walker` is reached, or EVERYWHERE.

    `goal_points` is (goals, 2), from the world's origin, and `cell` is the size of a cell, all in metres.
    """
    count, bounds = len(regions.bounds), regions.bounds
    points, towards, distances = np.empty((count, 2)), np.full(count, -1, np.int32), np.full(count, math.inf)
    for region in range(count):
        points[region, 0] = (bounds[region, 0] + bounds[region, 2]) / 2
        points[region, 1] = (bounds[region, 1] + bounds[region, 3]) / 2
    field, closed = FlowField(points, towards, distances), np.zeros(count, np.bool_)
    keys, items = np.empty(len(regions.beyond) + len(goals)), np.empty(len(regions.beyond) + len(goals), np.int32)
    size = 0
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
        if not regions.plain:
            if region == walker:
                break
            size = _offer_ways(regions, field, closed, region, walker, _LONGEST_SIGHT * cell, keys, items, size)
            continue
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
    return field
