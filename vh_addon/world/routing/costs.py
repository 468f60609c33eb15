"""What it costs to walk a straight line, in metres of plain floor."""

import math

from ...jit.kernel import inline, inner
from ..navmesh.regions import Regions, cross

_ESCAPE = 2000.0  # the cost of closed ground to someone who is on it; dearer than any label, so they get off it first


@inline
def cost_of(regions: Regions, region: int) -> float:
    return min(regions.costs[region], _ESCAPE)


@inner
def line_cost(regions: Regions, region: int, x: float, y: float, to_x: float, to_y: float) -> tuple[int, float]:
    """Return the region in which a walk as in `sight` ends, and its metres times their costs; (-1, inf) if blocked."""
    bounds, done, total = regions.bounds, 0.0, 0.0
    while True:
        following = cross(regions, region, x, y, to_x, to_y)
        if following < 0:
            return -1, math.inf
        if following == region:
            return region, (total + (1 - done) * cost_of(regions, region)) * math.hypot(to_x - x, to_y - y)
        if regions.costs[following] != regions.costs[region]:
            leaves_x = (bounds[region, 0 if to_x > x else 2] - x) / (to_x - x) if to_x != x else math.inf
            leaves_y = (bounds[region, 1 if to_y > y else 3] - y) / (to_y - y) if to_y != y else math.inf
            total += (min(leaves_x, leaves_y) - done) * cost_of(regions, region)
            done = min(leaves_x, leaves_y)
        region = following


@inner
def even_sight(regions: Regions, region: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """As `sight`, but also -1 if the cost changes on the way."""
    while True:
        following = cross(regions, region, x, y, to_x, to_y)
        if following < 0 or following == region:
            return following
        if not regions.plain and regions.costs[following] != regions.costs[region]:
            return -1
        region = following


@inline
def best_sight(regions: Regions, region: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """Do as `sight`, but return -1 too unless no route could cost less than the straight walk."""
    return even_sight(regions, region, x, y, to_x, to_y) if regions.costs[region] <= regions.cheapest else -1
