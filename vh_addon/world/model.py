"""The World: where one can walk, and what it costs."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..shot.model import FloorLimits
from .geometry.ground import Ground
from .geometry.movers import Mover, RestingObstacle
from .geometry.scenery import Scenery
from .geometry.soup import Water
from .navmesh.closures import cells_under, cover_growth, restrict
from .navmesh.floors import Floors
from .navmesh.regions import Regions, merge_regions
from .navmesh.walls import CLEARANCE_UNIT, SIDEWAYS, Walls
from .routing.routes import Route, trace_route
from .routing.search import search

_MOST_REMEMBERED = 16
_MOST_FINDINGS = 64

Found = TypeVar("Found")
Location = tuple[int, Floats]  # a region, and a point in it


def _recall(known: dict[Hashable, Found], most: int, key: Hashable, find: Callable[[], Found]) -> Found:
    """Look up a key, and forget the one that was used longest ago."""
    found = known[key] = known.pop(key) if key in known else find()
    if len(known) > most:
        del known[next(iter(known))]
    return found


class Outgrown(Exception):
    """The shot needs floor beyond the window. `WorldCache.run` reads more of the set, and starts the work again."""

    def __init__(self, bounds: Floats) -> None:
        self.bounds = bounds  # [[x, y], [x, y]], in Blender's axes


@dataclass(frozen=True)
class World:
    """Where one can walk, as the shortest body in the shot finds it. `under` gives it for the others."""

    origin: Floats  # (3,): what to add to a point here to get Blender's coordinates
    limits: FloorLimits
    ground: Ground
    floors: Floors
    walls: Walls
    window: Floats  # [[x, y], [x, y]]: floor beyond it was left out; infinite on each side where there is none
    scenery: Scenery
    movers: tuple[Mover, ...]
    rests: tuple[RestingObstacle, ...]
    labels: Ints  # cell → its index in the shot's `ground`, or -1
    owners: Ints  # triangle of `ground` → its index in `names`
    names: tuple[str, ...]  # of the set's objects
    waters: tuple[Water, ...]
    digest: str  # of the set's triangles
    may_grow: bool  # whether to raise `Outgrown`
    taller: tuple["World", ...] = ()  # by head room, rising; they have the same cells, and their own links and walls
    _regions: dict[float, Regions] = field(default_factory=dict, init=False)
    _covered: dict[float, list[Ints]] = field(default_factory=dict, init=False)
    _passable: dict[Hashable, Regions] = field(default_factory=dict, init=False)
    _findings: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def under(self, headroom: float) -> "World":
        """Return this World as it is for a body that needs so many metres of head room."""
        return next((view for view in reversed(self.taller) if view.limits.headroom <= headroom), self)

    @cached_property
    def is_open_ended(self) -> bool:
        """Whether there is more floor, and it can be had."""
        return self.may_grow and bool(np.isfinite(self.window).any())

    def covers(self, points: Floats, margin: float) -> bool:
        """Whether all the floor within `margin` metres of (n, 2 or 3) points from `origin` has been read."""
        if not len(points):
            return True
        (left, near), (right, far) = self.window.tolist()
        x, y = points[:, 0], points[:, 1]
        is_within_x = x.min() - margin >= left and x.max() + margin <= right
        return bool(is_within_x and y.min() - margin >= near and y.max() + margin <= far)

    def require(self, points: Floats, margin: float, more: float = 0.0) -> None:
        """Raise `Outgrown` unless the floor within `margin` metres of (n, 2 or 3) points from `origin` is read.

        It then asks for `more` metres beyond that. A World that cannot grow never raises.
        """
        if not self.is_open_ended or self.covers(points, margin):
            return
        if not self.covers(points := points[np.isfinite(points[:, :2]).all(axis=1)], margin):
            ends = np.array([points[:, :2].min(axis=0) - margin - more, points[:, :2].max(axis=0) + margin + more])
            raise Outgrown(ends + self.origin[:2])

    def remembered(self, key: Hashable, find: Callable[[], Found]) -> Found:
        """Cache what follows from this World and the key alone, as a preview asks again and again. Never change it."""
        return _recall(self._findings, _MOST_FINDINGS, key, find)

    def fits(self, radius: float, cells: Ints) -> Flags:
        """Whether a body of this radius, in metres, has room on each cell."""
        return self.walls.clearance[cells] >= round(radius / CLEARANCE_UNIT)

    def regions(self, radius: float) -> Regions:
        """Return the regions for a body of `radius` metres, with every way open and all ground at a cost of 1."""
        if radius not in self._regions:
            growth, narrow = cover_growth(self.floors, radius), SIDEWAYS * radius
            covers = [cells_under(self.floors, self.limits, self.origin, rest, growth) for rest in self.rests]
            covers = [cells[self.fits(narrow, cells)] for cells in covers]
            regions = self._regions[radius] = merge_regions(self.floors, self.walls, narrow, self.labels, covers)
            self._covered[radius] = [np.unique(regions.of_cell[cells]) for cells in covers]
        return self._regions[radius]

    def covered(self, radius: float, rest: int) -> Ints:
        """Return the regions, sorted, that one of `rests` closes to a body of this radius in metres."""
        self.regions(radius)
        return self._covered[radius][rest]

    def passable(self, radius: float, costs: tuple[float, ...], shut: frozenset[int]) -> Regions:
        """Return the regions for a body of `radius` metres with these `costs` of labels, and these rests `shut`."""

        def find() -> Regions:
            return restrict(self.regions(radius), costs, [self.covered(radius, rest) for rest in shut])

        return _recall(self._passable, _MOST_REMEMBERED, (radius, costs, shut), find)

    def route(
        self, radius: float, start: Location, end: Location, margin: float, regions: Regions | None = None
    ) -> Route:
        """Find a route by A* between two locations from `origin`, up to `margin` metres wide of its corners.

        `regions` are from `passable`; without them, every way is open.
        """
        regions, size = regions or self.regions(radius), self.floors.cell
        ends = np.array([start[1][:2], end[1][:2]], np.float64)
        found = search(regions, size, np.array([end[0]], np.int32), ends[1:], int(start[0]))
        first, last = map(tuple, ends)
        return trace_route(self.floors, self.walls, regions, found, int(start[0]), first, last, float(margin), 1.0)


def opaque_ground(world: World) -> Ground:
    """Return the set's triangles, less those that can be seen through."""
    ground, see_through = world.ground, world.scenery.see_through
    if see_through is None:
        return ground

    def find() -> Ground:
        kept = ~see_through[ground.members]
        before = np.append(0, kept.cumsum()).astype(ground.starts.dtype)
        return ground._replace(starts=before[ground.starts], members=ground.members[kept])

    return world.remembered("opaque ground", find)
