"""Goals, and the spots where people stand once there.

Whoever enters takes the deepest spot that will be needed, so latecomers never have to push through.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import in_place, kernel
from ...shot.places import Box, Disc, Line, Marks, Place
from ...take.records import WALKING
from ...world.model import World
from ...world.navmesh.floors import centres, find_sorted, flood
from ...world.navmesh.walls import CLEARANCE_UNIT
from ...world.places.areas import Area, cells_around, depth_in, depths, find_area
from ...world.places.point_sampling import pick_apart, scatter
from ...world.places.projection import cells_along, line_of, marks_of, spots_along

LEAST_RADIUS = 0.25  # of a goal; nobody lands on an exact point
_INSET = 0.25
_GAPS = (0.65, 0.45, 0.3, 0.18)  # between bodies, from a roomy goal to a full one
_PACKED_GAP = 0.12
_LEAD = 0.8  # a walker needs about this far to stop
_RINGS = 12
_MOST_COMPARED = 2000  # spots; in a larger goal, each arrival chooses from an even sample
_NOBODY = np.empty((0, 4))


def goal_area(world: World, place: Place, radius: float) -> Area:
    """Return the floor of a place as a goal for bodies of this radius, in metres."""
    return find_area(world, place, radius, LEAST_RADIUS)


@dataclass
class Goal:
    area: Area
    patches: Ints  # for each of the area's cells: which connected piece of floor it is on
    spots: Floats  # (spots, 3)
    spot_cells: Ints
    spot_patches: Ints
    inside: Flags  # spots beyond the place take those that it cannot hold
    free: Flags
    expected: int  # agents yet to arrive

    def claim(
        self, cell: int, position: Floats, heading: float, mates: Ints, usable: Callable[[Ints], Flags], fraction: float
    ) -> int:
        """A spot on a `usable` cell for an agent that has just entered, or -1.

        It is beside any of its `mates`, or else leaves room for the `fraction` of those expected who enter there too.
        """
        patch = self.patches[np.searchsorted(self.area.cells, np.int64(cell))]
        for stride in (1 if len(mates) else len(self.spots) // _MOST_COMPARED + 1, 1):
            first = self.expected % stride
            choices = first + stride * np.flatnonzero(self.free[first::stride])
            choices = choices[(self.spot_patches[choices] == patch) & usable(self.spot_cells[choices])]
            if len(choices):
                break
        rank, self.expected = min(math.ceil(fraction * self.expected / stride), len(choices)) - 1, self.expected - 1
        if rank < 0:
            return -1
        spots = self.spots.take(choices, axis=0)
        if len(mates):
            ranks, rank = np.linalg.norm(spots - self.spots[mates].mean(axis=0), axis=1), 0
        else:
            ranks = _rank_spots(spots, self.inside[choices], float(position[0]), float(position[1]), heading)
        spot = choices[np.argpartition(ranks, rank)[rank]]
        self.free[spot] = False
        return int(spot)


@kernel
def _rank_spots(spots: Floats, inside: Flags, x: float, y: float, heading: float) -> Floats:
    """Low for spots inside the place and straight ahead; high for those behind, in the way of others."""
    ranks = np.empty(len(spots))
    ahead_x, ahead_y = math.cos(heading), math.sin(heading)
    for spot in range(len(spots)):
        along = (spots[spot, 0] - x) * ahead_x + (spots[spot, 1] - y) * ahead_y - _LEAD
        across = (spots[spot, 1] - y) * ahead_x - (spots[spot, 0] - x) * ahead_y
        ranks[spot] = math.sqrt(along * along + 1.5 * across * across) + (
            0 if inside[spot] else 1e4 - 9 * min(along, 0)
        )
    return ranks


def make_goal(
    world: World, place: Place, radii: list[float], count: int, seed: int, closed: Callable[[Ints], Flags]
) -> Goal:
    """Lay out spots for so many. Cells that are `closed` to standing get some only if the goal has no others."""
    area, radius = goal_area(world, place, min(radii)), max(radii)
    fits = world.regions(min(radii)).of_cell
    if isinstance(place, Marks):
        points, cells, _ = marks_of(world, place, min(radii))
    else:
        fitting = area.cells[fits[area.cells] >= 0]
        usable = fitting[~closed(fitting)]
        cells, points = _candidates(world, area, usable if len(usable) else fitting, radius, count, seed)
        picked = _pick_spots(area, points, radius, count)
        cells, points = cells[picked], points[picked]

    lacking = max(count - np.count_nonzero(~closed(cells)), 0)
    margin = 2 + 4 * radius * math.sqrt(lacking)
    world.require(area.shape[:2] + area.shape[2:4] * [[-1], [1]], margin, more=margin)
    around = np.union1d(area.cells, cells_around(world, area.shape, margin))
    patches, _ = flood(world.floors, area.cells, around, math.inf)
    inside = np.ones(len(cells), np.bool_)
    if lacking:
        spare = around[(patches >= 0) & (fits[around] >= 0) & ~closed(around)]
        if isinstance(place, Disc | Box):
            spare = spare[np.argsort(-depths(area.shape, centres(world.floors, spare)), kind="stable")]
        else:
            spare = _outwards_from(world, points, cells, spare, margin)
        more_cells, more = _overflow(world, spare, points, radius, lacking)
        cells, points = np.concatenate([cells, more_cells]), np.concatenate([points, more])
        inside = np.arange(len(cells)) < len(inside)
    area_patches, spot_patches = (patches[np.searchsorted(around, some)] for some in (area.cells, cells))
    return Goal(area, area_patches, points, cells, spot_patches, inside, np.ones(len(cells), np.bool_), count)


def _candidates(world: World, area: Area, fitting: Ints, radius: float, count: int, seed: int) -> tuple[Ints, Floats]:
    """Cells and points that are good to stand on, in the order in which to try them."""
    place = area.place
    if isinstance(place, Line) and place.width < 4 * radius:
        along = spots_along(world, line_of(world, place), world.floors.cell / 2)
        along = along.at(np.isin(along.cells, fitting))
        if len(along.cells):
            return along.cells, along.points
    cells, points = scatter(world, fitting, radius, count, seed, place.seed_name)
    if not isinstance(place, Disc | Box):
        return cells, points
    depth = depths(area.shape, points)
    room = world.walls.clearance[cells] * CLEARANCE_UNIT
    deep = depth >= min(_INSET, depth.max() - 1e-9)
    good = deep & (room >= min(radius + 0.1, room[deep].max()))
    if np.count_nonzero(good) < 30 * count:
        good = depth >= min(0.1, depth.max() - 1e-9)
    if area.shape[2:4].max() <= 2 * LEAST_RADIUS:  # a mark to hit rather than room to stand in
        good = depth == depth.max()
        points[good, :2] += np.clip(area.shape[:2] - points[good, :2], -world.floors.cell, world.floors.cell)
    return cells[good], points[good]


def _pick_spots(area: Area, points: Floats, radius: float, count: int) -> Ints:
    for gap in _GAPS:
        picked = pick_apart(points, np.array([2 * radius + gap]), len(points), _NOBODY, radius)
        if len(picked) >= count:
            return picked
    order = np.argsort(-depths(area.shape, points), kind="stable")
    return order[pick_apart(points[order], np.array([2 * radius + _PACKED_GAP]), len(points), _NOBODY, radius)]


def _outwards_from(world: World, spots: Floats, spot_cells: Ints, cells: Ints, margin: float) -> Ints:
    """Those of `cells` within `margin` of the spots, the nearest first."""
    rings = np.full(len(cells), math.inf)
    for reach in np.geomspace(margin, 2 * LEAST_RADIUS, _RINGS):
        rings[np.isin(cells, cells_along(world, spots, spots, spot_cells, reach))] = reach
    return cells[np.argsort(rings, kind="stable")[: np.count_nonzero(rings < math.inf)]]


def _overflow(world: World, cells: Ints, spots: Floats, radius: float, lacking: int) -> tuple[Ints, Floats]:
    """Spots round a full place: three times enough, as those on the side where people come from stay empty."""
    points, taken = centres(world.floors, cells), np.insert(spots, 3, radius, axis=1)
    picked = pick_apart(points, np.array([2 * radius + _GAPS[2]]), 3 * lacking + 4, taken, radius)
    return cells[picked], points[picked]


class Entrances(NamedTuple):
    """All goals' areas, in the form that a kernel reads."""

    shapes: Floats
    starts: Ints
    cells: Ints


def entrances_of(goals: list[Goal]) -> Entrances:
    cells = [np.empty(0, np.int64), *(goal.area.cells for goal in goals)]
    shapes = np.array([goal.area.shape for goal in goals]).reshape(-1, 7)
    return Entrances(shapes, np.cumsum([len(some) for some in cells], dtype=np.int64), np.concatenate(cells))


@in_place
def mark_entering(
    first: int, last: int, entrances: Entrances, goals: Ints, states: Ints, position: Floats, cells: Ints, out: Flags
) -> None:
    """Which agents are in their goal for the first time."""
    for agent in range(first, last):
        goal = goals[agent]
        out[agent] = (
            states[agent] == WALKING
            and depth_in(entrances.shapes, goal, position[agent, 0], position[agent, 1]) >= 0
            and find_sorted(entrances.cells, entrances.starts[goal], entrances.starts[goal + 1], cells[agent]) >= 0
        )
