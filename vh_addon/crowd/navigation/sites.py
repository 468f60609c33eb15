"""The shot's places as the step loop uses them, each worked out once."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...shot.model import Shot
from ...shot.places import Disc, Line, Marks, Place
from ...world.model import World
from ...world.navmesh.floors import centres
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.areas import Area, depths
from ...world.places.projection import FloorMarks, FloorPath, line_of, marks_of
from ..spawn.spawning import spawn
from .goals import goal_area


class Sites:
    """The shot's places on the floor. Points are metres from the world's origin."""

    def __init__(self, shot: Shot, world: World) -> None:
        self._world, self._radius = world, min(group.radius for group in shot.groups)
        self._areas: dict[str, Area] = {}
        self._centres: dict[str, Floats] = {}
        self._courses: dict[str, FloorPath] = {}
        self._marks: dict[str, FloorMarks] = {}

    def area(self, place: Place) -> Area:
        """Return a place's shape and cells."""
        if place.name not in self._areas:
            self._areas[place.name] = goal_area(self._world, place, self._radius)
        return self._areas[place.name]

    def holds(self, place: Place, cells: Ints, points: Floats) -> Flags:
        """Whether the place holds each of (n, 2 or 3) points from the world's origin, whose cells are known."""
        area = self.area(place)
        index = np.minimum(np.searchsorted(area.cells, cells), len(area.cells) - 1)
        return (area.cells[index] == cells) & (depths(area.shape, points) >= 0)

    def covers(self, place: Place, points: Floats) -> Flags:
        """Whether the place holds each of the (n, 3) points, in metres from the world's origin."""
        world = self._world
        return self.holds(place, cells_near(world.floors, world.walls, np.array(points, np.float64), 0.3), points)

    def floor(self, place: Place) -> Ints:
        """Return a place's cells that a body fits on, sorted."""
        cells = self.area(place).cells
        return cells[self._world.regions(self._radius).of_cell[cells] >= 0]

    def centre(self, place: Place) -> Floats:
        """Return the point of a place's floor that is nearest to its middle: (3,) metres from the world's origin."""
        if place.name not in self._centres:
            area = self.area(place)
            points = centres(self._world.floors, self.floor(place))
            point = points[np.hypot(*(points[:, :2] - area.shape[:2]).T).argmin()]
            point[:2] += np.clip(area.shape[:2] - point[:2], -self._world.floors.cell / 2, self._world.floors.cell / 2)
            self._centres[place.name] = point
        return self._centres[place.name]

    def point(self, place: Place) -> Floats:
        """Return a disc's middle or a first mark, even in the air, or else `centre`: (3,) from the world's origin."""
        if isinstance(place, Disc):
            return np.subtract(place.at, self._world.origin)
        if isinstance(place, Marks) and place.points:
            return np.subtract(place.points[0], self._world.origin)
        return self.centre(place)

    def course(self, place: Line) -> FloorPath:
        """Return a path as it lies on the floor, in metres from the world's origin."""
        if place.name not in self._courses:
            self._courses[place.name] = line_of(self._world, place)
        return self._courses[place.name]

    def marks(self, place: Marks) -> FloorMarks:
        """Return the marks as they lie on the floor, in metres from the world's origin."""
        if place.name not in self._marks:
            self._marks[place.name] = marks_of(self._world, place, self._radius)
        return self._marks[place.name]

    def along(self, place: Line, metres: Floats) -> tuple[Floats, Floats]:
        """Return (n, 3) points from the world's origin so far along a path, or its ends, and (n, 2) unit directions."""
        course = self.course(place)
        whole = course.lengths[-1]

        def at(distances: Floats) -> Floats:
            distances = distances % whole if course.loop else distances
            return np.column_stack([np.interp(distances, course.lengths, axis) for axis in course.points.T])

        middle = metres if course.loop else np.clip(metres, 0, whole)
        ahead = (at(middle + 0.6) - at(middle - 0.6))[:, :2]
        return at(metres), ahead / (np.hypot(*ahead.T)[:, None] + 1e-9)

    def project(self, place: Line, points: Floats, near: Floats | None = None) -> Floats:
        """Return the metres along a path that are nearest to each of (n, 3) points from the world's origin.

        With `near`, in metres along it, it looks only within a metre of those, so as to cut no crossing.
        """
        course = self.course(place)
        if near is None:
            every = max(len(course.points) // 400, 1)
            parts = np.array_split(points, len(points) // 2000 + 1)
            index = [np.linalg.norm(part[:, None] - course.points[::every], axis=2).argmin(axis=1) for part in parts]
            near = course.lengths[::every][np.concatenate(index)]
        position, ahead = self.along(place, near)
        base = near if course.loop else np.clip(near, 0, course.lengths[-1])
        return base + np.clip(((points - position)[:, :2] * ahead).sum(axis=1), -1, 1)


def check_places(shot: Shot, world: World) -> None:
    """Raise one error for all groups that cannot start, and all places of their behaviours that hold no floor."""
    sites, mistakes = Sites(shot, world), list[str]()
    checks: list[Callable[[], object]] = [partial(spawn, shot, world)]
    for group in shot.groups:
        heeded = [place for place in group.places if group.count and place not in (group.spawn, group.goal)]
        for place in heeded:
            checks.append(partial(sites.marks, place) if isinstance(place, Marks) else partial(sites.area, place))
    for check in checks:
        try:
            check()
        except InputError as error:
            mistakes += error.mistakes
    if mistakes:
        raise InputError(*dict.fromkeys(mistakes))
