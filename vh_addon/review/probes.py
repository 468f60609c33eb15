"""Lines and upright bodies, tried against real triangles. Coordinates are those of the Ground."""

import math

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..jit.intrinsics import scratch
from ..jit.kernel import in_place, inline, inner
from ..world.geometry.clipping import MOST_CORNERS, clip_between, load_triangle
from ..world.geometry.ground import TILE, Ground, surface_under, tile_of
from ..world.navmesh.outline import fraction_along

CLEAR = -1
_CRACK = 0.2  # metres from the middle of a body within which a floor bears it
_SHOULDERS = 0.82  # of the height
_LONGEST_MOVE = 3.0  # metres; one who goes further at once has jumped, and passed through nothing


@inline
def _tile_range(ground: Ground, axis: int, one: float, other: float, margin: float) -> tuple[int, int]:
    side, count = ground.cell * TILE, ground.tiles.shape[1 - axis]
    low, high = (min(one, other) - margin) / side, (max(one, other) + margin) / side
    if not (high >= -count and low < count):
        return 0, 0
    return math.floor(max(low, -count)), math.floor(min(high, count)) + 1


@inline
def _members(ground: Ground, row: int, column: int) -> tuple[int, int]:
    tile = tile_of(ground.tiles, column * TILE, row * TILE)
    return ground.starts[max(tile, 0)], ground.starts[tile + 1]


@inner
def _crossing(corners: Floats, n: int, starts: Floats, ends: Floats, line: int) -> float:
    """How far along a line it passes through a triangle, or infinity."""
    ax, ay, az = corners[n, 0, 0], corners[n, 0, 1], corners[n, 0, 2]
    ux, uy, uz = corners[n, 1, 0] - ax, corners[n, 1, 1] - ay, corners[n, 1, 2] - az
    vx, vy, vz = corners[n, 2, 0] - ax, corners[n, 2, 1] - ay, corners[n, 2, 2] - az
    dx, dy, dz = ends[line, 0] - starts[line, 0], ends[line, 1] - starts[line, 1], ends[line, 2] - starts[line, 2]
    px, py, pz = dy * vz - dz * vy, dz * vx - dx * vz, dx * vy - dy * vx
    volume = ux * px + uy * py + uz * pz
    if volume == 0:
        return math.inf
    sx, sy, sz = starts[line, 0] - ax, starts[line, 1] - ay, starts[line, 2] - az
    qx, qy, qz = sy * uz - sz * uy, sz * ux - sx * uz, sx * uy - sy * ux
    u, v = (sx * px + sy * py + sz * pz) / volume, (dx * qx + dy * qy + dz * qz) / volume
    fraction = (vx * qx + vy * qy + vz * qz) / volume
    return fraction if u >= -1e-7 and v >= -1e-7 and u + v <= 1 + 1e-7 and 0 <= fraction <= 1 else math.inf


@in_place
def cross_lines(ground: Ground, ignored: Flags, starts: Floats, ends: Floats, fractions: Floats, met: Ints) -> None:
    """The first triangle that each line passes through, and how far along. `ignored` is by triangle, or empty."""
    for line in range(len(starts)):
        fractions[line], met[line] = math.inf, CLEAR
        left, right = _tile_range(ground, 0, starts[line, 0], ends[line, 0], 0.0)
        near, far = _tile_range(ground, 1, starts[line, 1], ends[line, 1], 0.0)
        for row in range(near, far):
            for column in range(left, right):
                first, last = _members(ground, row, column)
                for member in range(first, last):
                    n = ground.members[member]
                    fraction = _crossing(ground.corners, n, starts, ends, line)
                    if fraction < fractions[line] and not (len(ignored) and ignored[n]):
                        fractions[line], met[line] = fraction, n


@inner
def _is_within(polygon: Floats, count: int, ax: float, ay: float, bx: float, by: float, radius: float) -> bool:
    """Whether, seen from above, a convex polygon comes within `radius` of the line from a to b."""
    lefts, rights, before = 0, 0, count - 1
    for corner in range(count):
        px, py, qx, qy = polygon[before, 0], polygon[before, 1], polygon[corner, 0], polygon[corner, 1]
        before = corner
        side_a, side_b = (qx - px) * (ay - py) - (qy - py) * (ax - px), (qx - px) * (by - py) - (qy - py) * (bx - px)
        side_p, side_q = (bx - ax) * (py - ay) - (by - ay) * (px - ax), (bx - ax) * (qy - ay) - (by - ay) * (qx - ax)
        if side_a * side_b < 0 and side_p * side_q < 0:
            return True
        lefts, rights = lefts + (side_a > 1e-9), rights + (side_a < -1e-9)
        if min(_apart(qx, qy, ax, ay, bx, by), _apart(ax, ay, px, py, qx, qy), _apart(bx, by, px, py, qx, qy)) < radius:
            return True
    return min(lefts, rights) == 0 and max(lefts, rights) >= 3


@inner
def _apart(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    fraction = fraction_along(x, y, ax, ay, bx, by)
    return math.sqrt((ax + fraction * (bx - ax) - x) ** 2 + (ay + fraction * (by - ay) - y) ** 2)


@inner
def _touched(
    ground: Ground, ignored: Flags, ax: float, ay: float, bx: float, by: float, radius: float, low: float, high: float
) -> int:
    """A triangle that an upright cylinder touches on its way from a to b."""
    triangle, slab = scratch((MOST_CORNERS, 3), np.float64), scratch((MOST_CORNERS, 3), np.float64)
    corners, (left, right) = ground.corners, _tile_range(ground, 0, ax, bx, radius)
    near, far = _tile_range(ground, 1, ay, by, radius)
    for row in range(near, far if low < high else near):
        for column in range(left, right):
            first, last = _members(ground, row, column)
            for member in range(first, last):
                n = ground.members[member]
                if (
                    _is_beyond(corners, n, 2, low, high)
                    or _is_beyond(corners, n, 0, min(ax, bx) - radius, max(ax, bx) + radius)
                    or _is_beyond(corners, n, 1, min(ay, by) - radius, max(ay, by) + radius)
                    or (len(ignored) and ignored[n])
                ):
                    continue
                load_triangle(corners, n, triangle)
                if _is_within(slab, clip_between(triangle, 3, 2, low, high, slab), ax, ay, bx, by, radius):
                    return n
    return CLEAR


@inline
def _is_beyond(corners: Floats, n: int, axis: int, low: float, high: float) -> bool:
    a, b, c = corners[n, 0, axis], corners[n, 1, axis], corners[n, 2, axis]
    return max(a, b, c) < low or min(a, b, c) > high


@inline
def _highest(ground: Ground, tops: Floats, ax: float, ay: float, bx: float, by: float, radius: float) -> float:
    """Nothing near the line is higher. `tops` is by tile, and NaN until that has been looked at."""
    highest, corners, (left, right) = -math.inf, ground.corners, _tile_range(ground, 0, ax, bx, radius)
    near, far = _tile_range(ground, 1, ay, by, radius)
    for row in range(near, far):
        for column in range(left, right):
            tile = tile_of(ground.tiles, column * TILE, row * TILE)
            if tile < 0:
                continue
            if math.isnan(tops[tile]):
                tops[tile] = -math.inf
                for member in range(ground.starts[tile], ground.starts[tile + 1]):
                    n = ground.members[member]
                    tops[tile] = max(tops[tile], corners[n, 0, 2], corners[n, 1, 2], corners[n, 2, 2])
            highest = max(highest, tops[tile])
    return highest


@in_place
def sweep_bodies(
    ground: Ground, ignored: Flags, tops: Floats, points: Floats, present: Flags, heights: Floats, cores: Floats,
    step: float, reach: float, met: Ints, afloat: Flags,
) -> None:  # fmt: skip
    """Take bodies from each row of (moments, agents, 3) `points` to the next, and say what they are in or on.

    A body is a cylinder with a radius of `cores`, from `step` above its point up to `heights` above the real floor,
    which is within `reach` of the point. `met` gets twice the triangle that it touches, plus 1 if only its head does.
    """
    for moment in range(len(met)):
        for agent in range(len(heights)):
            met[moment, agent], afloat[moment, agent] = CLEAR, False
            if not present[moment, agent]:
                continue
            x, y, z = points[moment, agent, 0], points[moment, agent, 1], points[moment, agent, 2]
            after = moment + present[moment + 1, agent]
            to_x, to_y, to_z = points[after, agent, 0], points[after, agent, 1], points[after, agent, 2]
            if not abs(to_x - x) + abs(to_y - y) + abs(to_z - z) < _LONGEST_MOVE:
                to_x, to_y, to_z = x, y, z
            is_still = moment > 0 and present[moment - 1, agent] and to_x == x and to_y == y and to_z == z
            for axis in range(3 * is_still):
                is_still = is_still and points[moment - 1, agent, axis] == points[moment, agent, axis]
            if is_still:
                met[moment, agent], afloat[moment, agent] = met[moment - 1, agent], afloat[moment - 1, agent]
                continue
            if surface_under(ground, x, y, z + reach)[0] <= z - reach:
                afloat[moment, agent] = _touched(ground, ignored[:0], x, y, x, y, _CRACK, z - reach, z + reach) == CLEAR
            core, low = cores[agent], max(z, to_z) + step
            if _highest(ground, tops, x, y, to_x, to_y, core) <= low:
                continue
            if _touched(ground, ignored, x, y, to_x, to_y, core, low, max(z, to_z) + heights[agent]) == CLEAR:
                continue
            floor = min(_floor(ground, x, y, z, reach), _floor(ground, to_x, to_y, to_z, reach))
            shoulders = max(floor + _SHOULDERS * heights[agent], low)
            body = _touched(ground, ignored, x, y, to_x, to_y, core, low, shoulders)
            head = _touched(ground, ignored, x, y, to_x, to_y, core, shoulders, floor + heights[agent])
            met[moment, agent] = 2 * body if body != CLEAR else 2 * head + 1 if head != CLEAR else CLEAR


@inner
def _floor(ground: Ground, x: float, y: float, z: float, reach: float) -> float:
    height = surface_under(ground, x, y, z + reach)[0]
    return height if height > z - reach else z


@in_place
def enter_boxes(
    boxes: Floats, round: Flags, solid: Flags, groups: Ints, points: Floats, present: Flags, lows: Floats,
    highs: Floats, cores: Floats, met: Ints,
) -> None:  # fmt: skip
    """`met` gets the upright box or post that each body is in, on each of some moments.

    `boxes` is (moments, boxes, 8): the underside's middle, the yaw, half the length and width, the height, and 1 if it
    is there. `solid` is (groups, boxes). A body is a cylinder from `lows` to `highs` above its point.
    """
    for moment in range(len(met)):
        for agent in range(len(groups)):
            met[moment, agent] = CLEAR
        for box in range(len(round)):
            if not boxes[moment, box, 7] > 0:
                continue
            middle_x, middle_y, bottom = boxes[moment, box, 0], boxes[moment, box, 1], boxes[moment, box, 2]
            cos, sin = math.cos(boxes[moment, box, 3]), math.sin(boxes[moment, box, 3])
            length, width, top = boxes[moment, box, 4], boxes[moment, box, 5], bottom + boxes[moment, box, 6]
            for agent in range(len(groups)):
                x, y = points[moment, agent, 0] - middle_x, points[moment, agent, 1] - middle_y
                if x * x + y * y > (length + width + cores[agent]) ** 2:
                    continue
                z = points[moment, agent, 2]
                if z + lows[agent] > top or z + highs[agent] < bottom:
                    continue
                if round[box]:  # it is drawn round a ball, or round swinging limbs, so its rim is mostly air
                    inside = x * x + y * y < max(length, width, cores[agent]) ** 2
                else:
                    end, side = max(abs(x * cos + y * sin) - length, 0), max(abs(y * cos - x * sin) - width, 0)
                    inside = end * end + side * side <= cores[agent] ** 2
                if inside and present[moment, agent] and solid[groups[agent], box]:
                    met[moment, agent] = box
