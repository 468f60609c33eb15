"""Ways that are closed, by an object at rest or by ground that is forbidden."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.model import FloorLimits
from ..geometry.movers import RestingObstacle
from .floors import Floors, cells_within, centres
from .regions import Regions, number_islands

_SLACK = 0.08  # more than a body can be from its cell's centre, so one that touches an object is not on a covered cell
_THINNEST = 1.5  # cells; this seals at any angle


def cover_growth(floors: Floors, radius: float) -> float:
    """Return the metres beyond its shape to which an object at rest closes the floor to a body."""
    return max(radius - max(_SLACK, 0.75 * floors.cell), 0)


def cells_under(floors: Floors, limits: FloorLimits, origin: Floats, rest: RestingObstacle, growth: float) -> Ints:
    """Return the cells on an object's level that lie within `growth` metres of it."""
    centre, (cos, sin, is_round) = rest.shape[:2] - origin[:2], rest.shape[4:]
    half = np.maximum(rest.shape[2:4], _THINNEST / 2 * floors.cell - growth)
    reach = np.hypot(*half) + growth
    cells = cells_within(floors, centre - reach, centre + reach)
    x, y, z = (centres(floors, cells) - [*centre, -origin[2]]).T
    if is_round:
        outside = np.hypot(x, y) - half[0]
    else:
        outside = np.hypot(*np.maximum(np.abs([x * cos + y * sin, y * cos - x * sin]) - half[:, None], 0))
    return np.asarray(cells[(outside <= growth) & (rest.top > z + limits.step) & (rest.bottom < z + limits.headroom)])


def restrict(plain: Regions, label_costs: tuple[float, ...], shut: list[Ints]) -> Regions:
    """Give regions their costs, and close the ways into forbidden ground and the `shut` sets, but not those out."""
    costs = np.array([*label_costs, 1.0])[plain.labels] if label_costs else plain.costs.copy()
    forbidden = np.flatnonzero(np.isinf(costs))
    closed = [regions for regions in (forbidden, *shut) if len(regions)]
    if not closed and (costs == 1).all():
        return plain
    beyond, behind = plain.beyond.copy(), plain.beyond.copy()
    owners = np.repeat(np.arange(len(costs)), np.diff(plain.starts[::4]))
    for regions in closed:
        costs[regions] = np.inf
    near = np.flatnonzero(np.isinf(costs[owners]) | np.isinf(costs[plain.beyond]))
    here, there = owners[near], plain.beyond[near]
    for regions in closed:
        within = np.zeros(len(costs), np.bool_)
        within[regions] = True
        beyond[near[within[there] & ~within[here]]] = -1
        behind[near[within[here] & ~within[there]]] = -1
    islands = number_islands(plain.starts, np.minimum(beyond, behind)) if closed else plain.islands
    cheapest = float(costs.min()) if np.isfinite(costs).any() else 1.0
    return plain._replace(beyond=beyond, behind=behind, islands=islands, costs=costs, cheapest=cheapest, plain=False)
