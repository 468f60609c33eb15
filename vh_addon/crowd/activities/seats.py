"""What there is to sit on: the height of a seat behind someone, and the places on an object."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.model import Shot
from ...shot.operations import Who
from ...shot.places import Marks
from ...world.geometry.ground import drop_to_surface, tiles_within
from ...world.geometry.soup import points_of
from ...world.model import World
from ...world.navmesh.floors import centres
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.projection import FloorMarks
from ..agent_state import AgentState
from ..avoidance.moving_obstacles import HALF_LENGTH, HALF_WIDTH, HEIGHT, THERE, YAW, Z
from ..navigation.nav_query import NavQuery
from ..navigation.sites import Sites
from ..perception.bodies import BodyQuery
from ..perception.objects import Objects
from .seat_edges import Edges, are_open, find_edges, places_along, stretches

_LOWEST, _HIGHEST = 0.15, 0.85  # metres above the feet
_HIPS = (0.34, 0.3, 0.38, 0.42, 0.26)  # metres behind the feet, the likeliest first; a slatted seat has gaps
_ASIDE = (0.0, 0.045)  # metres, for slats that run from front to back
_WIDTH = 0.6  # metres of seat for each
_USUAL, _ALIKE = 0.45, 0.15  # metres: a seat's height, and how far those of one object differ. The rest is table or arm
_APART = 1.2  # metres from a seat with a backrest, within which an edge with none is only its side
_HEAD_ROOM = 1.5  # metres above the floor; what is higher is a roof
_MARGIN = (0.05, 0.05, 0.15)  # metres round an object's bounds that hold its parts and cushions


@dataclass(eq=False)
class Seats:
    _shot: Shot
    _world: World
    _state: AgentState
    _sites: Sites
    _bodies: BodyQuery
    _objects: Objects
    _nav: NavQuery

    def __post_init__(self) -> None:
        self._laid_out: dict[tuple[type, str], FloorMarks] = {}
        self.why_none: dict[str, str] = {}  # by the name of an object or a kind

    def spots(self, among: Marks | Who, agent: int) -> FloorMarks:
        """Return where to stand to sit at marks or on objects, from the world's origin. The first to ask fixes it."""
        if (key := (type(among), among.name)) not in self._laid_out:
            if isinstance(among, Who):
                self._laid_out[key], self.why_none[among.name] = self._on(among, agent)
            else:
                self._laid_out[key] = self._at(among, agent)
        return self._laid_out[key]

    def started_on(self, group: int) -> Marks | None:
        """Return the marks that a group starts on, if the shot has anyone sit on them or occupy them."""
        shot, marks = self._shot, self._shot.groups[group].spawn
        calls = *shot.calls_of("sit_down"), *shot.calls_of("occupy")
        sought = {part for call in calls for _, part in call.arguments}
        return marks if isinstance(marks, Marks) and marks in sought else None

    def heights(self, agents: Ints) -> Floats:
        """Return the metres to the top of what is just behind each, to the centimetre. NaN for nothing."""
        heights, feet = np.full(len(agents), np.nan), self._state.position[agents]
        drop_to_surface(self._world.ground, _LOWEST, feet)
        headings = self._state.heading[agents]
        backwards = -np.column_stack([np.cos(headings), np.sin(headings), np.zeros(len(agents))])
        sideways = np.cross(backwards, (0, 0, 1))
        for aside, behind in product(_ASIDE, _HIPS):
            if len(rows := np.flatnonzero(np.isnan(heights))):
                heights[rows] = self._tops(feet[rows] + behind * backwards[rows] + aside * sideways[rows])
        return heights.round(2)

    def _tops(self, points: Floats) -> Floats:
        """How far above each point the highest surface is, from `_LOWEST` to `_HIGHEST`, or NaN."""
        middle, reach = (_HIGHEST + _LOWEST) / 2, (_HIGHEST - _LOWEST) / 2
        middle += 1.234e-5  # a probe that does not move has found nothing, so it must not start at a seat's height
        probes = np.add(points, (0, 0, middle))
        start = probes[:, 2].copy()
        drop_to_surface(self._world.ground, reach, probes)
        tops = np.where(probes[:, 2] == start, np.nan, probes[:, 2] - points[:, 2])
        poses = self._objects.poses[self._state.step]
        for mover, each in enumerate(self._world.movers):
            rise = poses[mover, Z] + poses[mover, HEIGHT] - points[:, 2]
            if each.track.solid and not each.thing.trigger and poses[mover, THERE]:
                rows = np.flatnonzero((rise >= _LOWEST) & (rise <= _HIGHEST))
                outside = self._objects.sides(mover, points[rows])[:, 0]
                tops[rows[outside < 0]] = np.fmax(tops, rise)[rows[outside < 0]]
        return tops

    def _at(self, marks: Marks, agent: int) -> FloorMarks:
        """A mark that was moved to where a body has room goes back towards its seat, as far as one can stand."""
        spots = self._sites.marks(marks)
        back = (points_of(marks, self._world.scenery) - self._world.origin - spots.points)[:, :2]
        points, rows = spots.points.copy(), np.flatnonzero(back.any(axis=1))
        if len(rows):
            points[rows] = self._nav.clip(np.full(len(rows), agent), points[rows], back[rows])
        return spots._replace(points=points)

    def _on(self, target: Who, agent: int) -> tuple[FloorMarks, str]:
        """Where to stand to sit on these objects as they are now, and why not on the first that has no seat.

        Of two good sides, it is the one nearer `agent`.
        """
        movers = self._bodies.members(target.name) - self._state.count
        found = [
            _Furniture(self._world, self._state, self._objects, self._nav, mover, agent).seats()
            for mover in movers[movers >= 0].tolist()
        ]
        none = FloorMarks(np.empty((0, 3)), np.empty(0, np.int64), np.empty(0))
        spots = FloorMarks(*map(np.concatenate, zip(none, *(each for each in found if isinstance(each, FloorMarks)))))
        return spots, next((each for each in found if isinstance(each, str)), f"No object of '{target.name}' is there")


@dataclass(eq=False)
class _Furniture:
    """One object. Edges are in its own axes, with the world's heights."""

    _world: World
    _state: AgentState
    _objects: Objects
    _nav: NavQuery
    _mover: int
    _agent: int

    def __post_init__(self) -> None:
        self._pose = pose = self._objects.poses[self._state.step, self._mover].astype(float)
        self._middle, self._spin = complex(*pose[:2]), np.exp(1j * pose[YAW])
        self._half, self._track = complex(*pose[[HALF_LENGTH, HALF_WIDTH]]), self._world.movers[self._mover].track
        self._radius = float(self._state.traits.radius[self._agent])

    def seats(self) -> FloorMarks | str:
        """Return where to stand to sit on it, or the reason why it has no seat."""
        name, corners = self._track.name, self._box() if self._track.solid else self._triangles()
        if not len(corners):
            return f"'{name}' is no solid part of the set, so its shape is not known. Give marks in front of it"
        rows = self._rows(corners)
        if not rows:
            return f"'{name}' has no level part {_LOWEST} to {_HIGHEST} m above the floor with room to sit on"
        taken, backed = rows[0].at(np.empty(0, np.int64)), np.empty(0, complex)
        for row in rows:
            # A chair that is blocked in front keeps its place, so that nobody sits on it sideways.
            if row.backs.any():
                backed = np.append(backed, row.hips)
            else:
                row = row.at(self._spots(row)[1] & (abs(row.hips[:, None] - backed) > _APART).all(axis=1))
            for number in range(len(row.points)):
                if self._has_room(place := row.at(np.array([number])), taken):
                    taken = Edges(*map(np.concatenate, zip(taken, place)))
        spots, free = self._spots(taken)
        return spots.at(free) if free.any() else f"'{name}' {self._hindrance(rows[0])}"

    def _box(self) -> Floats:
        """The top of a box or a post."""
        is_round, half = self._objects.round[self._mover], self._half
        outline = np.exp(1j * np.arange(64) * np.pi / 32) if is_round else np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
        fan = np.column_stack([0 * outline, outline, np.roll(outline, -1)])
        top = np.full(fan.shape, self._pose[Z] + self._pose[HEIGHT])
        return np.stack([fan.real * half.real, fan.imag * half.imag, top], axis=-1)

    def _triangles(self) -> Floats:
        """Return the triangles of the set's objects that lie wholly within its bounds, as its children do."""
        world, half = self._world, self._half
        reach = np.array([half.real, half.imag, self._pose[HEIGHT] / 2])
        middle = np.array([0, 0, self._pose[Z] + reach[2]])

        def within(points: Floats) -> Flags:
            return np.asarray((abs(self._own(points) - middle) <= reach + _MARGIN).all(axis=-1))

        firsts = np.flatnonzero(np.diff(world.owners, prepend=-1))
        ends, parts = np.append(firsts[1:], len(world.owners)), [np.empty((0, 3, 3))]
        for number in np.flatnonzero(within(world.ground.corners[firsts, 0])).tolist():
            corners = world.ground.corners[firsts[number] : ends[number]]
            if within(corners).all() or world.names[world.owners[firsts[number]]] == self._track.name:
                parts.append(self._own(corners))
        return np.concatenate(parts)

    def _own(self, points: Floats) -> Floats:
        level = (points[..., 0] + 1j * points[..., 1] - self._middle) / self._spin
        return np.stack([level.real, level.imag, points[..., 2]], axis=-1)

    def _in_world(self, points: Floats, heights: Floats) -> Floats:
        level = self._middle + points * self._spin
        return np.column_stack([level.real, level.imag, heights])

    @cached_property
    def _ceiling(self) -> float:
        world, half = self._world, self._half
        around = (half + 0.5 + 0.5j) * np.array([1, -1])
        around = self._in_world(np.append(around, around.conj()), np.full(4, self._pose[Z]))
        cells = cells_near(world.floors, world.walls, around, 1.0)
        floor = np.median(centres(world.floors, cells[cells >= 0])[:, 2]) if (cells >= 0).any() else self._pose[Z]
        return float(floor) + _HEAD_ROOM

    @cached_property
    def _nearby(self) -> Ints:
        """The set's triangles, its own among them."""
        ground, reach = self._world.ground, abs(self._half) + 2 * self._radius + 0.3
        tiles = tiles_within(ground.tiles, ground.cell, self._pose[:2] - reach, self._pose[:2] + reach)
        members = (ground.members[ground.starts[tile] : ground.starts[tile + 1]] for tile in tiles[tiles >= 0])
        return np.unique(np.concatenate([np.empty(0, np.int32), *members]))

    def _rows(self, corners: Floats) -> list[Edges]:
        """The places along each edge at the height of its seats, the best edge first."""
        # A hall has hundreds of one chair. Adding 0 makes -0.0 and 0.0 alike.
        corners, half, ceiling = corners.round(4) + 0.0, complex(np.round(self._half, 4)), round(self._ceiling, 2)
        key = "seat edges", hashlib.sha256(corners.tobytes()).digest(), half, ceiling
        edges, pitch = self._world.remembered(key, lambda: find_edges(corners, half, ceiling))
        rises = edges.heights - self._feet(edges)[:, 2]
        fit = (rises > _LOWEST - 0.005) & (rises < _HIGHEST + 0.005)
        if not fit.any():
            return []
        likely = rises[fit & (edges.backs > 0)] if edges.backs[fit].any() else rises[fit]
        edges = edges.at(fit & (abs(rises - likely[abs(likely - _USUAL).argmin()]) < _ALIKE))
        start = complex(*self._own(self._state.position[self._agent])[:2])
        ranked = []
        for stretch, along in stretches(edges, pitch, start):
            row = places_along(stretch, along, _WIDTH)
            # Of sides that are much alike in length, the nearest is taken.
            length = float(np.ptp(along)) + 0.3
            nearness = 0.13 * ((start - row.points.mean()) / row.outwards.mean()).real / (abs(start) + 1e-6)
            back = round(float(np.median(stretch.backs)), 1)
            ranked.append(((back, len(row.points), np.log(length) + np.clip(nearness, -0.2, 0.2)), row))
        return [row for _, row in sorted(ranked, key=lambda each: each[0], reverse=True)]

    def _feet(self, places: Edges) -> Floats:
        """Where one stands to sit down, on whatever is below the seat there."""
        feet = self._in_world(places.points + places.outwards * (self._radius + 0.04), places.heights - 1.1)
        drop_to_surface(self._world.ground, 1.0, feet)
        return feet

    def _spots(self, places: Edges) -> tuple[FloorMarks, Flags]:
        """Return where to stand for these places, and which of them one can walk to and sit back from."""
        world, feet = self._world, self._feet(places)
        cells = cells_near(world.floors, world.walls, feet, 0.3)
        floor = centres(world.floors, np.maximum(cells, 0))
        free = (cells >= 0) & (np.abs(floor - feet).max(axis=1) <= world.floors.cell)
        feet[free, 2] = floor[free, 2]
        if len(feet):
            free &= self._nav.may_open(np.full(len(feet), self._agent), feet)
        if free.any():
            around = self._own(world.ground.corners[self._nearby])
            free &= are_open(places, around, self._half, self._ceiling, self._radius)
        return FloorMarks(feet, cells, np.angle(places.outwards * self._spin)), free

    def _has_room(self, place: Edges, taken: Edges) -> bool:
        side_by_side = (taken.outwards / place.outwards).real > 0.7
        room = np.where(side_by_side, min(2 * self._radius + 0.02, _WIDTH - 0.02), _WIDTH)
        feet, others = (each.points + each.outwards * self._radius for each in (place, taken))
        return bool((np.minimum(abs(taken.hips - place.hips), abs(others - feet)) >= room).all())

    def _hindrance(self, row: Edges) -> str:
        """What keeps one from the middle of a row."""
        world, place = self._world, row.at(np.array([len(row.points) // 2]))
        feet, corners = self._feet(place)[0], world.ground.corners[self._nearby]
        low, high = corners.min(axis=1), corners.max(axis=1)
        gaps = np.linalg.norm(np.maximum(np.maximum(low - feet, feet - high), 0)[:, :2], axis=1)
        near = (gaps < self._radius + world.floors.cell) & (low[:, 2] < feet[2] + _HEAD_ROOM)
        near &= high[:, 2] > feet[2] + _LOWEST
        owners = world.owners[self._nearby[near]][np.argsort(gaps[near], kind="stable")]
        names = [world.names[owner] for owner in owners]
        room = f"{2 * self._radius + world.floors.cell + 0.04:.1f} m"
        if other := next((name for name in names if name != self._track.name), None):
            return f"has '{other}' in the way: one needs {room} of clear floor in front of a seat. Move them apart"
        why = self._nav.why_not(self._agent, feet)
        return f"has no {room} of clear floor in front of its seat that one can walk to. {why}"
