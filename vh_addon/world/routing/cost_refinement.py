"""Moves a route's corners to where it costs least, as light bends where it enters glass."""

import math

from ...base.arrays import Floats, Ints
from ...jit.kernel import inner
from ..navmesh.regions import Regions, clamp_into, sight
from .costs import cost_of, line_cost

_LONGEST_MOVE, _SIZES = 1.6, 7  # metres, and how many times that is halved
_TRIES = 4  # moves of one size in each direction
_DIRECTIONS = 8
_WORTH_A_CORNER = 0.03  # metres saved
_GAIN = 0.02  # of a move's length; less is not worth having


@inner
def _stretch_cost(regions: Regions, points: Floats, owners: Ints, first: int, last: int, stride: int) -> float:
    total = 0.0
    for corner in range(first, last, stride):
        after = corner + stride
        x, y = points[corner, 0], points[corner, 1]
        reached, cost = line_cost(regions, owners[corner], x, y, points[after, 0], points[after, 1])
        if reached != owners[after]:
            return math.inf
        total += cost
    return total


@inner
def _drop_corners(regions: Regions, points: Floats, owners: Ints, count: int) -> int:
    """Remove the corners that save next to nothing. Returns how many points are left."""
    corner = 1
    while corner < count - 1:
        bent = _stretch_cost(regions, points, owners, corner - 1, corner + 1, 1)
        straight = _stretch_cost(regions, points, owners, corner - 1, corner + 1, 2)
        cost = min(cost_of(regions, owners[corner - 1]), cost_of(regions, owners[corner + 1]))
        if straight == math.inf or straight > bent + _WORTH_A_CORNER * min(cost, cost_of(regions, owners[corner])):
            corner += 1
            continue
        count -= 1
        for later in range(corner, count):
            points[later, 0], points[later, 1] = points[later + 1, 0], points[later + 1, 1]
            owners[later] = owners[later + 1]
        corner = max(corner - 1, 1)
    return count


@inner
def _shift(regions: Regions, points: Floats, owners: Ints, first: int, last: int, length: float) -> bool:
    """Move two corners together (or one, given twice) in each direction that lowers the cost. Returns if any did."""
    least, moved = _stretch_cost(regions, points, owners, first - 1, last + 1, 1), False
    for direction in range(_DIRECTIONS):
        angle = math.tau * direction / _DIRECTIONS
        one = points[first, 0], points[first, 1], owners[first]
        other = points[last, 0], points[last, 1], owners[last]
        clear = True
        for corner in range(first, last + 1):
            x, y = points[corner, 0], points[corner, 1]
            to_x, to_y = x + length * math.cos(angle), y + length * math.sin(angle)
            owners[corner] = sight(regions, owners[corner], x, y, to_x, to_y)
            clear = clear and owners[corner] >= 0
            if clear:
                points[corner, 0], points[corner, 1] = clamp_into(regions, owners[corner], to_x, to_y)
        cost = _stretch_cost(regions, points, owners, first - 1, last + 1, 1) if clear else math.inf
        if cost < least - _GAIN * length * regions.cheapest:
            least, moved = cost, True
        else:
            points[first, 0], points[first, 1], owners[first] = one
            points[last, 0], points[last, 1], owners[last] = other
    return moved


@inner
def refine_corners(regions: Regions, points: Floats, owners: Ints, count: int) -> int:
    """Improve the first `count` of `points`, which lie in the regions `owners`. Returns how many are left."""
    for size in range(_SIZES):
        count = _drop_corners(regions, points, owners, count)
        for corner in range(1, count - 1):
            # The two ends of a crossing of dear ground can only move together.
            for last in range(corner, min(corner + 2, count - 1)):
                for _ in range(_TRIES):
                    if not _shift(regions, points, owners, corner, last, _LONGEST_MOVE / 2**size):
                        break
    return _drop_corners(regions, points, owners, count)
