"""From a searched field to a walker's route: pulled taut, cut short by line of sight, and offset from the corners."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inner, kernel
from ..navmesh.floors import Floors
from ..navmesh.regions import INSET, Regions, clamp_into, cross, sight
from ..navmesh.walls import Walls
from .corner_offset import offset_corners
from .cost_refinement import refine_corners
from .costs import even_sight
from .search import FlowField

_SHORTCUT_PASSES = 4


class Route(NamedTuple):
    points: Floats  # (waypoints, 2), from the start to the end; none if there is no way
    regions: Ints


@inner
def _append(corridor: Ints, count: int, region: int) -> int:
    if count > 1 and corridor[count - 2] == region:
        return count - 1
    if corridor[count - 1] == region or count == len(corridor):
        return count
    corridor[count] = region
    return count + 1


@inner
def _append_line(regions: Regions, corridor: Ints, count: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """Add the regions on a clear line that starts in the corridor's last."""
    region = corridor[count - 1]
    while True:
        following = cross(regions, region, x, y, to_x, to_y)
        if following == region:
            return count
        count, region = _append(corridor, count, following), following


@inner
def _gate(regions: Regions, region: int, following: int) -> tuple[float, float, float, float]:
    """The left and right posts of the portal between two regions, just inside the second."""
    for side in range(4):
        for portal in range(regions.starts[region * 4 + side], regions.starts[region * 4 + side + 1]):
            if regions.beyond[portal] == following:
                line = regions.bounds[region, side] + (INSET if side < 2 else -INSET)
                low, high = regions.spans[portal, 0] + 2 * INSET, regions.spans[portal, 1] - 2 * INSET
                left, right = (high, low) if side == 0 or side == 3 else (low, high)
                return (left, line, right, line) if side % 2 else (line, left, line, right)
    return math.nan, math.nan, math.nan, math.nan


@inner
def _pull_taut(regions: Regions, corridor: Ints, count: int, end_x: float, end_y: float, out: Floats, at: Ints) -> int:
    """The shortest line from `out[0]` through the corridor (the funnel method). `at` gets each corner's index in it."""
    corners, at[0] = 1, 0
    while True:
        x, y = out[corners - 1, 0], out[corners - 1, 1]
        left_x = left_y = right_x = right_y = 0.0
        left = right = at[corners - 1]
        bend, bend_x, bend_y = -1, 0.0, 0.0
        for index in range(at[corners - 1] + 1, count + 1):
            lx, ly, rx, ry = end_x, end_y, end_x, end_y
            if index < count:
                lx, ly, rx, ry = _gate(regions, corridor[index - 1], corridor[index])
            lx, ly, rx, ry = lx - x, ly - y, rx - x, ry - y
            if left_x * ry - left_y * rx > 0 and right_x * ry - right_y * rx >= 0:
                bend, bend_x, bend_y = left, left_x, left_y
                break
            if right_x * ly - right_y * lx < 0 and left_x * ly - left_y * lx <= 0:
                bend, bend_x, bend_y = right, right_x, right_y
                break
            if right_x * ry - right_y * rx >= 0:
                right, right_x, right_y = index, rx, ry
            if left_x * ly - left_y * lx <= 0:
                left, left_x, left_y = index, lx, ly
        if bend < 0:
            out[corners, 0], out[corners, 1], at[corners] = end_x, end_y, count - 1
            return corners + 1
        out[corners, 0], out[corners, 1], at[corners] = x + bend_x, y + bend_y, bend
        corners += 1


@inner
def _cut_short(regions: Regions, corridor: Ints, points: Floats, at: Ints, corners: int, out: Ints) -> tuple[int, bool]:
    """Write a corridor that skips each corner whose successor is in sight. Returns its length, and if any was."""
    out[0], count, corner, changed = corridor[0], 1, 0, False
    while corner < corners - 1:
        x, y, reached = points[corner, 0], points[corner, 1], corner + 1
        for further in range(corner + 2, corners):
            seen = even_sight(regions, corridor[at[corner]], x, y, points[further, 0], points[further, 1])
            if seen == corridor[at[further]]:
                reached = further
            elif further > reached + 2:
                break
        if reached > corner + 1:
            count, changed = _append_line(regions, out, count, x, y, points[reached, 0], points[reached, 1]), True
        else:
            for index in range(at[corner] + 1, at[reached] + 1):
                count = _append(out, count, corridor[index])
        corner = reached
    return count, changed


@inner
def _straighten(
    regions: Regions, corridor: Ints, count: int, end_x: float, end_y: float, points: Floats, owners: Ints, at: Ints,
    spare: Ints,
) -> int:  # fmt: skip
    """The shortest line from `points[0]` along a corridor of one cost. Returns its number of points."""
    corners = _pull_taut(regions, corridor, count, end_x, end_y, points, at)
    for _ in range(_SHORTCUT_PASSES):
        count, changed = _cut_short(regions, corridor, points, at, corners, spare)
        if not changed:
            break
        corridor, spare = spare, corridor
        corners = _pull_taut(regions, corridor, count, end_x, end_y, points, at)
    for corner in range(corners):
        owners[corner] = corridor[at[corner]]
    return corners


@inner
def _follow(regions: Regions, field: FlowField, region: int, corridor: Ints) -> int:
    """Write the regions that the field leads through, and return their number."""
    corridor[0], count, points = region, 1, field.points
    while field.towards[region] != region:
        ahead = field.towards[region]
        x, y, to_x, to_y = points[region, 0], points[region, 1], points[ahead, 0], points[ahead, 1]
        # The line to a neighbour may clip dearer ground.
        by_portal = not regions.plain and not math.isnan(_gate(regions, region, ahead)[0])
        if not by_portal and sight(regions, region, x, y, to_x, to_y) == ahead:
            count = _append_line(regions, corridor, count, x, y, to_x, to_y)
        else:
            count = _append(corridor, count, ahead)
        region = ahead
    return count


@inner
def _length(field: FlowField, region: int) -> float:
    length, points = 0.0, field.points
    while field.towards[region] != region:
        ahead = field.towards[region]
        length += math.hypot(points[ahead, 0] - points[region, 0], points[ahead, 1] - points[region, 1])
        region = ahead
    return length


@inner
def goal_region(field: FlowField, region: int) -> int:
    """Return the region that the field leads to from another, or -1."""
    while region >= 0 and field.towards[region] != region:
        region = field.towards[region]
    return region


@kernel
def trace_route(
    floors: Floors,
    walls: Walls,
    regions: Regions,
    field: FlowField,
    region: int,
    start: tuple[float, float],
    end: tuple[float, float],
    margin: float,
    fraction: float,
) -> Route:
    """Trace the route from (x, y) `start` in `region` to `end`, which lies in the region that the field leads to.

    Points are from the world's origin. It swings wide of corners by a `fraction` of the room, up to `margin` metres.
    """
    if region < 0 or field.towards[region] < 0:
        return Route(np.empty((0, 2)), np.empty(0, np.int32))
    room = int(4 * _length(field, region) / floors.cell) + 512  # a line enters at most 1.5 regions per cell
    corridor, run, spare = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    points, owners, at = np.empty((2 * room, 2)), np.empty(2 * room, np.int32), np.empty(room + 2, np.int64)
    count = _follow(regions, field, region, corridor)
    (x, y), corners, length = start, 0, 0
    for index in range(count):  # in runs of one cost
        region = run[length] = corridor[index]
        length += 1
        if index + 1 < count and regions.costs[corridor[index + 1]] == regions.costs[region]:
            continue
        points[corners, 0], points[corners, 1] = clamp_into(regions, run[0], x, y)
        x, y = end
        if index + 1 < count:
            left_x, left_y, right_x, right_y = _gate(regions, region, corridor[index + 1])
            x, y = (left_x + right_x) / 2, (left_y + right_y) / 2
        end_x, end_y = clamp_into(regions, region, x, y)
        corners += _straighten(regions, run, length, end_x, end_y, points[corners:], owners[corners:], at, spare)
        length = 0
    if not regions.plain:
        corners = refine_corners(regions, points, owners, corners)
    offset = Route(points[:corners].copy(), owners[:corners].copy())
    offset_corners(floors, walls, regions, points, owners, margin, fraction, offset.points, offset.regions)
    return offset
