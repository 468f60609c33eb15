"""Kernels that keep steering to the floor: how far one can walk, which way is clear, and where to run."""

import math

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.kernel import inner, kernel
from ...world.navmesh.floors import Floors
from ...world.navmesh.outline import fraction_along
from ...world.navmesh.regions import Regions, cell_in, clamp_into, cross, region_near, sight
from ...world.navmesh.walls import Walls
from ...world.routing.costs import line_cost
from ...world.routing.routes import trace_route
from ...world.routing.search import FlowField

MOST_FOR_A_STAR = 3  # more walkers than this share a flow field
_FAN = math.radians(15)
_LEG = 5.0  # metres; one who flees looks two such legs ahead
_WAYS_OUT = 20
_BERTH = 3.0  # how wide of a threat one wants to pass
_AT_CORNER = 0.6


@inner
def _reach(regions: Regions, region: int, x: float, y: float, angle: float, most: float) -> tuple[float, int]:
    """How far a straight walk gets, up to `most`, and the region where it ends."""
    cos, sin = math.cos(angle), math.sin(angle)
    while True:
        following = cross(regions, region, x, y, x + most * cos, y + most * sin)
        if following == region:
            return most, region
        if following < 0:
            along_x = (regions.bounds[region, 0 if cos > 0 else 2] - x) / cos if abs(cos) > 1e-9 else math.inf
            along_y = (regions.bounds[region, 1 if sin > 0 else 3] - y) / sin if abs(sin) > 1e-9 else math.inf
            return max(min(along_x, along_y) - 0.01, 0.0), region
        region = following


@kernel
def footholds(floors: Floors, walls: Walls, regions: Regions, cells: Ints, points: Floats) -> tuple[Ints, Floats]:
    """For each point: its region or -1, and the point moved into that region."""
    found, within = np.full(len(cells), -1, np.int32), points[:, :2].copy()
    for row in range(len(cells)):
        if cells[row] >= 0:
            found[row] = region_near(floors, walls, regions, cells[row])
        if found[row] >= 0:
            within[row, 0], within[row, 1] = clamp_into(regions, found[row], points[row, 0], points[row, 1])
    return found, within


@kernel
def walk_straight(floors: Floors, regions: Regions, starts: Ints, points: Floats, ends: Floats) -> tuple[Floats, Ints]:
    """Where a straight walk towards each end stops, as (x, y, z), and its region. z is NaN with no start."""
    reached, found = np.full((len(starts), 3), np.nan), starts.copy()
    for row in range(len(starts)):
        x, y = points[row, 0], points[row, 1]
        if starts[row] >= 0:
            angle, most = math.atan2(ends[row, 1] - y, ends[row, 0] - x), math.hypot(ends[row, 0] - x, ends[row, 1] - y)
            far, found[row] = _reach(regions, starts[row], x, y, angle, most)
            x, y = clamp_into(regions, found[row], x + far * math.cos(angle), y + far * math.sin(angle))
            reached[row, 2] = floors.heights[cell_in(floors, regions, found[row], x, y)]
        reached[row, 0], reached[row, 1] = x, y
    return reached, found


@kernel
def nearest_open(regions: Regions, starts: Ints, points: Floats, goals: Ints, ends: Floats) -> Floats:
    """Move each goal and end that is on closed ground to its edge, on the walker's side. Returns how far each moved."""
    gaps, seen = np.zeros(len(starts)), np.full(len(regions.costs), -1, np.int32)
    waiting = np.empty(len(regions.costs), np.int32)
    for row in range(len(starts)):
        if starts[row] < 0 or goals[row] < 0 or regions.costs[goals[row]] < math.inf:
            continue
        island = regions.islands[starts[row]]
        x, y, to_x, to_y = points[row, 0], points[row, 1], ends[row, 0], ends[row, 1]
        if island == regions.islands[goals[row]]:
            continue
        waiting[0], seen[goals[row]], first, last, best = goals[row], row, 0, 1, math.inf
        while first < last:
            region, first = waiting[first], first + 1
            near_x, near_y = clamp_into(regions, region, to_x, to_y)
            gap = math.hypot(near_x - to_x, near_y - to_y)
            if regions.costs[region] < math.inf:
                score = gap + 0.5 * (math.hypot(near_x - x, near_y - y) - math.hypot(to_x - x, to_y - y))
                if score < best and regions.islands[region] == island:
                    best, gaps[row], goals[row], ends[row, 0], ends[row, 1] = score, gap, region, near_x, near_y
            elif 0.5 * gap < best:  # no score is less than half its gap
                for other in regions.beyond[regions.starts[4 * region] : regions.starts[4 * region + 4]]:
                    if other >= 0 and seen[other] != row:
                        waiting[last], seen[other], last = other, row, last + 1
    return gaps


@kernel
def straight_costs(regions: Regions, starts: Ints, points: Floats, ends: Floats) -> Floats:
    """What a straight walk to each end costs: infinite if it is blocked, or has no start."""
    costs = np.full(len(starts), np.inf)
    for row in range(len(starts)):
        if starts[row] >= 0:
            costs[row] = line_cost(regions, starts[row], points[row, 0], points[row, 1], ends[row, 0], ends[row, 1])[1]
    return costs


@kernel
def turn_clear(
    regions: Regions, starts: Ints, points: Floats, angles: Floats, headings: Floats, room: Floats
) -> Floats:
    """The nearest of each angle along which `room` metres are clear, or else the clearest."""
    turned = angles.copy()
    for row in range(len(starts)):
        # Keeping to the side that one has begun to turn to stops dithering before a wall.
        side, best = (1 if math.sin(headings[row] - angles[row]) > 0.02 else -1), -1.0
        for attempt in range(24 if starts[row] >= 0 else 0):
            angle = angles[row] + side * _FAN * ((attempt + 1) // 2) * (1 if attempt % 2 else -1)
            if attempt and attempt % 2 == 0 and attempt <= 4:
                angle = angles[row] + side * _FAN * (attempt // 2 - 0.5)
            far = _reach(regions, starts[row], points[row, 0], points[row, 1], angle, room[row])[0]
            if far > best + 0.05:
                best, turned[row] = far, angle
            if far >= room[row]:
                turned[row] = angle
                break
    return turned


@inner
def _clear_of(threats: Floats, row: int, x: float, y: float) -> float:
    from_x, from_y, to_x, to_y = threats[row, 0], threats[row, 1], threats[row, 2], threats[row, 3]
    fraction = fraction_along(x, y, from_x, from_y, to_x + 1e-6, to_y)
    return math.hypot(from_x + fraction * (to_x - from_x) - x, from_y + fraction * (to_y - from_y) - y)


@kernel
def ways_out(regions: Regions, starts: Ints, points: Floats, threats: Floats, before: Floats) -> Floats:
    """The angle to run at: that which two legs on leaves one furthest from the threat, with room still to run.

    A threat is the line from where it is to where it will be: a row of (x, y, x, y).
    """
    angles = np.empty(len(starts))
    for row in range(len(starts)):
        x, y, threat_x, threat_y = points[row, 0], points[row, 1], threats[row, 0], threats[row, 1]
        away, apart = math.atan2(y - threat_y, x - threat_x), math.hypot(x - threat_x, y - threat_y)
        best, angles[row] = -math.inf, away
        for way in range(_WAYS_OUT if starts[row] >= 0 else 0):
            angle = away + math.tau * way / _WAYS_OUT
            far, region = _reach(regions, starts[row], x, y, angle, _LEG)
            bend_x, bend_y = clamp_into(regions, region, x + far * math.cos(angle), y + far * math.sin(angle))
            closing = min(max(-apart * math.cos(angle - away), 0), far)
            closest = math.hypot(x + closing * math.cos(angle) - threat_x, y + closing * math.sin(angle) - threat_y)
            onward = -math.inf
            for bend in range(-3, 4):
                yaw = angle + 0.5 * bend
                further = _reach(regions, region, bend_x, bend_y, yaw, _LEG)[0]
                end_x, end_y = bend_x + further * math.cos(yaw), bend_y + further * math.sin(yaw)
                onward = max(onward, _clear_of(threats, row, end_x, end_y) + 0.5 * further)
            score = onward + 0.5 * _clear_of(threats, row, bend_x, bend_y) + 0.5 * far
            stride = min(far, 1.5)  # the nearer the threat, the more the next second counts
            soon = _clear_of(threats, row, x + stride * math.cos(angle), y + stride * math.sin(angle))
            score += soon * (1 + 6 / (apart + 0.5))
            score -= 3 * max(min(apart, _BERTH) - closest, 0) + 5 * max(2.5 - far, 0)
            score += 0.8 * math.cos(angle - before[row]) if math.isfinite(before[row]) else 0.0
            if score > best:
                best, angles[row] = score, angle
    return angles


@kernel
def next_corners(
    floors: Floors, walls: Walls, regions: Regions, field: FlowField, starts: Ints, points: Floats, ends: Floats
) -> Floats:
    """Rows of (x, y, metres on from there) of the corner to walk at. The last is infinite where there is no way."""
    corners = np.full((len(starts), 3), np.inf)
    for row in range(len(starts)):
        x, y = points[row, 0], points[row, 1]
        route = trace_route(floors, walls, regions, field, starts[row], (x, y), (ends[row, 0], ends[row, 1]), 0.5, 0.8)
        path, corner = route.points, 1
        if len(path) < 2:
            continue
        while corner < len(path) - 1 and math.hypot(path[corner, 0] - x, path[corner, 1] - y) < _AT_CORNER:
            if sight(regions, starts[row], x, y, path[corner + 1, 0], path[corner + 1, 1]) < 0:
                break
            corner += 1
        corners[row, 0], corners[row, 1], corners[row, 2] = path[corner, 0], path[corner, 1], 0.0
        for leg in range(corner, len(path) - 1):
            corners[row, 2] += math.hypot(path[leg + 1, 0] - path[leg, 0], path[leg + 1, 1] - path[leg, 1])
    return corners
