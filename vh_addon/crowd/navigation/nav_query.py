"""The floor as each agent may use it now, and how steering finds its way over it."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...shot.model import Shot
from ...shot.places import Place
from ...world.diagnosis.blockers import what_blocks, what_is_ahead
from ...world.geometry.ground import drop_to_surface
from ...world.headroom import casts_differ, headrooms_of
from ...world.model import World
from ...world.navmesh.closures import cells_under
from ...world.navmesh.floors import Floors, cells_within, centres
from ...world.navmesh.nearest_floor import cells_near
from ...world.navmesh.regions import Regions
from ...world.navmesh.walls import Walls
from ...world.routing.search import EVERYWHERE, search
from ..agent_state import AgentState
from ..avoidance.contact_table import ContactTable
from ..memo import Memo
from ..spawn.character_choice import choose_characters
from . import nav_kernels
from .set_bounds import check_routes
from .sites import Sites
from .stuck_detection import StuckDetector

_FLOOR_SEARCH, _BEYOND_A_TARGET = 4.0, 40.0
_REPLANNING = 0.5  # seconds
_SLACK = 0.03
_SHORT_OF_EDGE, _SLOWING = 0.2, 0.8  # metres
_BERTH = 0.25  # metres between one who stands and an object
_AT_HAND = 2.5  # metres; what is this near is walked at over any ground, so that paths and ranks hold


@dataclass
class Access:
    """Where agents of one radius and head room, one set of costs and the same obstacles may walk."""

    world: World  # as it is under that head room
    radius: float
    costs: tuple[float, ...]
    heeds: tuple[bool, ...]  # for each mover
    agents: Ints
    shut: frozenset[int]  # the rests that close its routes
    now: Regions
    at_best: Regions  # with every door open
    gates: Flags  # region → whether one must wait before it: anything shut, or a door that opens on approach


def _worlds_of(shot: Shot, world: World, state: AgentState) -> tuple[list[World], Ints]:
    """The world as the people's heights make it, and which of those is each agent's."""
    cast = choose_characters(shot, state.motion.position) if casts_differ(shot, world) else []
    ends = np.cumsum([group.count for group in shot.groups]).tolist()
    needs = [headrooms_of(shot, group, cast[end - group.count : end]) for group, end in zip(shot.groups, ends)]
    rooms, numbers = np.unique(np.concatenate(needs), return_inverse=True)
    views = [world.under(room) for room in rooms.tolist()]
    _, firsts, kinds = np.unique([view.limits.headroom for view in views], return_index=True, return_inverse=True)
    return [views[first] for first in firsts], kinds[numbers]


@dataclass(eq=False)
class NavQuery:
    _shot: Shot
    _world: World
    _state: AgentState
    _table: ContactTable
    _sites: Sites
    _stuck: StuckDetector

    def __post_init__(self) -> None:
        shot = self._shot
        heeded = self._table.avoids[:, len(shot.groups) :].tolist()
        keys = [(float(group.radius), shot.costs_for(group), tuple(row)) for group, row in zip(shot.groups, heeded)]
        worlds, seen_as = _worlds_of(shot, self._world, self._state)
        alike = np.array([keys.index(key) for key in keys])[self._state.groups]
        _, firsts, self.of_agent = np.unique(alike * len(worlds) + seen_as, return_index=True, return_inverse=True)
        self.accesses = []
        for number, first in enumerate(firsts.tolist()):
            own, (radius, costs, heeds) = worlds[seen_as[first]], keys[alike[first]]
            regions = own.passable(radius, costs, frozenset())
            agents, gates = np.flatnonzero(self.of_agent == number), np.zeros(len(regions.bounds), np.bool_)
            self.accesses.append(Access(own, radius, costs, heeds, agents, frozenset(), regions, regions, gates))
        # Floors and walls, after whose they are. That is empty if they are everyone's.
        self.views: list[tuple[Flags, Floors, Walls]] = [
            (seen_as == number if len(worlds) > 1 else np.empty(0, np.bool_), own.floors, own.walls)
            for number, own in enumerate(worlds)
        ]
        self._standing: tuple[frozenset[int], frozenset[int]] = frozenset(), frozenset()
        self._blockers: dict[Hashable, str] = {}

    def update(self, shut: frozenset[int], automatic: frozenset[int]) -> list[int]:
        """Close the routes through these rests. Returns the accesses whose routes changed."""
        if (shut, automatic) == self._standing:
            return []
        self._standing, world, changed = (shut, automatic), self._world, []
        for number, access in enumerate(self.accesses):
            heeded = {rest for rest in shut | automatic if access.heeds[world.rests[rest].mover]}
            access.gates[:] = False
            for rest in heeded:
                access.gates[access.world.covered(access.radius, rest)] = True
            if shut & heeded != access.shut:
                access.shut = shut & heeded
                access.now = access.world.passable(access.radius, access.costs, access.shut)
                changed.append(number)
        return changed

    def _split(self, agents: Ints) -> Iterator[tuple[Access, Ints]]:
        kinds = self.of_agent[agents]
        for kind in np.unique(kinds).tolist() if len(self.accesses) > 1 else [0]:
            yield self.accesses[kind], np.flatnonzero(kinds == kind)

    def _under(self, world: World, regions: Regions, agents: Ints) -> tuple[Ints, Floats]:
        cells, points = self._state.motion.cell[agents], self._state.position[agents]
        return nav_kernels.footholds(world.floors, world.walls, regions, cells, points)

    def _nearest(self, world: World, regions: Regions, points: Floats) -> tuple[Ints, Floats]:
        points = np.ascontiguousarray(points, np.float64)
        world.require(points, _FLOOR_SEARCH, more=_BEYOND_A_TARGET)
        cells = cells_near(world.floors, world.walls, points, _FLOOR_SEARCH).astype(np.int32)
        return nav_kernels.footholds(world.floors, world.walls, regions, cells, points)

    def may_stand(self, agent: int, cells: Ints) -> Flags:
        """Whether the agent may stand on each cell: not forbidden, too low, or under an object at rest."""
        access = self.accesses[self.of_agent[agent]]
        owners = access.now.of_cell[cells]
        return np.where(owners < 0, ~self._are_too_low(access, cells), np.isfinite(access.now.costs[owners]))

    def _are_too_low(self, access: Access, cells: Ints) -> Flags:
        own, shortest = access.world.walls.clearance[cells], self._world.walls.clearance[cells]
        return np.asarray((own < shortest) & ~access.world.fits(access.radius, cells))

    def are_closed(self, agents: Ints, targets: Floats) -> Flags:
        """Whether each (n, 3) target, from the world's origin, is on forbidden ground or under a resting object."""
        closed = np.zeros(len(agents), np.bool_)
        for access, rows in self._split(agents):
            if not access.now.plain:
                goals = self._nearest(access.world, access.now, targets[rows])[0]
                closed[rows] = (goals >= 0) & np.isinf(access.now.costs[goals])
        return closed

    def may_open(self, agents: Ints, targets: Floats, shut: frozenset[int] = frozenset()) -> Flags:
        """Whether a way leads to each (n, 3) target, from the world's origin, once only the rests `shut` are shut."""
        joined = np.empty(len(agents), np.bool_)
        for access, rows in self._split(agents):
            world = access.world
            regions = world.passable(access.radius, access.costs, access.shut & shut) if shut else access.at_best
            starts = self._under(world, regions, agents[rows])[0]
            goals = self._nearest(world, regions, targets[rows])[0]
            joined[rows] = (starts >= 0) & (goals >= 0) & (regions.islands[starts] == regions.islands[goals])
        return joined

    def why_not(self, agent: int, target: Place | Floats) -> str:
        """Say in sentences what keeps the agent from a place, or a (3,) point from the world's origin, or return ""."""
        state, kind = self._state, int(self.of_agent[agent])
        access = self.accesses[kind]
        world, regions = access.world, access.now
        (start,), here = self._under(world, regions, np.array([agent]))
        if isinstance(target, Place):
            goals = self._sites.area(target).cells
        else:
            (end,), there = self._nearest(world, regions, np.array([target]))
            goals = self._cells_at(world, regions, end, there[0])
        islands = tuple(np.unique(regions.islands[regions.of_cell[goals]]).tolist())
        key = kind, access.shut, int(regions.islands[start]), islands
        if key not in self._blockers:
            ground, starts = list(zip(self._shot.ground, access.costs)), self._cells_at(world, regions, start, here[0])
            told = (what_blocks(world, access.radius, cell, goals, ground, access.shut) for cell in starts.tolist())
            self._blockers[key] = next(told, "")
        if self._blockers[key] or isinstance(target, Place):
            return self._blockers[key]
        return what_is_ahead(world, access.radius, state.position[agent], np.array(target, np.float64))

    def _cells_at(self, world: World, regions: Regions, region: int, point: Floats) -> Ints:
        """The one of a region that holds a point, or none for no region."""
        cells = cells_within(world.floors, point, point)
        cells = cells[(regions.of_cell[cells] == region) & (region >= 0)]
        return np.asarray(cells[np.argsort(np.hypot(*(centres(world.floors, cells)[:, :2] - point).T))[:1]])

    def lasting_closures(self, agents: Ints, cells: Ints) -> Flags:
        """Whether each cell is forbidden to any of them or too low, or by an object that stays to the end."""
        world, closed = self._world, np.zeros(len(cells), np.bool_)
        for kind in np.unique(self.of_agent[agents]).tolist():
            access = self.accesses[kind]
            closed |= np.isinf([*access.costs, 1.0])[world.labels[cells]]
            if access.world is not world:
                closed |= self._are_too_low(access, cells)
            for rest in world.rests:
                if access.heeds[rest.mover] and rest.end >= self._shot.seconds > rest.start:
                    under = cells_under(world.floors, access.world.limits, world.origin, rest, access.radius + _BERTH)
                    closed |= np.isin(cells, under)
        return closed

    def clip(self, agents: Ints, anchors: Floats, offsets: Floats) -> Floats:
        """Return (n, 3) anchors, from the world's origin, moved by (n, 2) metres as far as each could walk straight."""
        clipped = np.array(anchors, np.float64)
        for access, rows in self._split(agents):
            starts, points = self._nearest(access.world, access.now, anchors[rows])
            ends = anchors[rows, :2] + offsets[rows]
            access.world.require(ends, _FLOOR_SEARCH, more=_BEYOND_A_TARGET)
            reached, _ = nav_kernels.walk_straight(access.world.floors, access.now, starts, points, ends)
            clipped[rows[starts >= 0]] = reached[starts >= 0]
        return clipped

    def drop(self, points: Floats, reach: float) -> None:
        """Move (n, 3) points from the world's origin, in place, to the real surface if it is within `reach` metres."""
        drop_to_surface(self._world.ground, reach, points)

    def clear(self, agents: Ints, angles: Floats, room: Floats) -> Floats:
        """Return the yaws nearest to `angles`, in radians, along which the agents have `room` metres to walk."""
        turned, headings = np.empty(len(agents)), self._state.heading
        for access, rows in self._split(agents):
            start = self._under(access.world, access.now, agents[rows])
            turned[rows] = nav_kernels.turn_clear(access.now, *start, angles[rows], headings[agents[rows]], room[rows])
        return turned

    def escape(self, agents: Ints, threats: Floats, before: Floats) -> Floats:
        """Return the yaws, in radians, at which to run from threats. `before` holds the last ones, or NaN.

        `threats` is (n, 4): x and y now, and x and y soon, in metres from the world's origin.
        """
        angles = np.empty(len(agents))
        for access, rows in self._split(agents):
            start = self._under(access.world, access.now, agents[rows])
            angles[rows] = nav_kernels.ways_out(access.now, *start, threats[rows], before[rows])
        return angles

    def towards(self, agents: Ints, points: Floats, memo: Memo, exactly: bool = False) -> tuple[Floats, Floats]:
        """Return (n, 2) unit ways round walls to (n, 3) points from the world's origin, and the metres left, or inf.

        Unless `exactly`, a target in a resting object or on forbidden ground leads to its edge, where they shrink to 0.
        """
        points = np.broadcast_to(points, (len(agents), 3))
        aims, beyond, gaps = np.empty((len(agents), 2)), np.zeros(len(agents)), np.zeros(len(agents))
        for access, rows in self._split(agents):
            world, regions = access.world, access.now
            start, goal = self._under(world, regions, agents[rows]), self._nearest(world, regions, points[rows])
            if not (exactly or regions.plain):
                gaps[rows] = nav_kernels.nearest_open(regions, *start, *goal)
            aims[rows], beyond[rows] = self._aims(access, agents[rows], *start, *goal, memo)
        ahead = aims - self._state.position[agents, :2]
        ahead[np.isinf(beyond)] = 0
        apart = np.hypot(*ahead.T)
        directions = ahead / (apart[:, None] + 1e-9)
        if gaps.any():
            directions[gaps > 0] *= np.clip((apart + beyond - _SHORT_OF_EDGE) / _SLOWING, 0, 1)[gaps > 0, None]
        distances = apart + beyond + gaps
        self._stuck.record_ways(agents, points, distances)
        return directions, distances

    def metres_to(self, agents: Ints, target: Floats) -> Floats:
        """Return the metres of each one's way now to one (3,) point from the world's origin; infinite with none."""
        metres = np.empty(len(agents))
        for access, rows in self._split(agents):
            starts, points = self._under(access.world, access.now, agents[rows])
            goal = self._nearest(access.world, access.now, np.tile(target, (len(rows), 1)))
            corners = self._corners(access, starts, points, *goal)
            metres[rows] = np.hypot(*(corners[:, :2] - points).T) + corners[:, 2]
        return metres

    def _aims(
        self, access: Access, agents: Ints, starts: Ints, points: Floats, goals: Ints, ends: Floats, memo: Memo
    ) -> tuple[Floats, Floats]:
        floors, regions, time = access.world.floors, access.now, self._state.time
        reached, through = nav_kernels.walk_straight(floors, regions, starts, points, ends)
        hidden = (through != goals) | (np.hypot(*(reached[:, :2] - ends).T) > _SLACK) | (goals < 0)
        dear = np.zeros(len(agents), np.bool_)
        if not regions.plain:
            apart, costs = np.hypot(*(ends - points).T), nav_kernels.straight_costs(regions, starts, points, ends)
            dear = ~hidden & (apart > _AT_HAND) & (costs > apart * regions.cheapest + _SLACK)
            dear &= regions.islands[starts] == regions.islands[goals]  # forbidden ground is left in a straight line
            hidden |= dear
        corner_x, corner_y, beyond, due = (memo[f"way {name}"] for name in ("x", "y", "beyond", "due"))
        due[agents[~hidden]] = np.nan
        if not hidden.any():
            return ends, np.zeros(len(agents))
        at_corner = np.hypot(corner_x[agents] - points[:, 0], corner_y[agents] - points[:, 1]) < 0.5
        stale = np.flatnonzero(hidden & (~(due[agents] > time) | at_corner))
        found = self._corners(access, starts[stale], points[stale], goals[stale], ends[stale])
        corner_x[agents[stale]], corner_y[agents[stale]], beyond[agents[stale]] = found.T
        due[agents[stale]] = time + _REPLANNING
        hidden &= ~(dear & (beyond[agents] == 0))  # straight is cheapest after all
        ends[hidden] = np.column_stack([corner_x[agents], corner_y[agents]])[hidden]
        return ends, np.where(hidden, beyond[agents], 0)

    def _corners(self, access: Access, starts: Ints, points: Floats, goals: Ints, ends: Floats) -> Floats:
        world, regions, corners = access.world, access.now, np.full((len(starts), 3), np.inf)
        joined = (starts >= 0) & (goals >= 0) & (regions.islands[starts] == regions.islands[goals])
        for goal in np.unique(goals[~joined]) if world.is_open_ended else ():
            check_routes(world, regions, None, starts[~joined & (goals == goal)], goal[None])
        for goal in np.unique(goals[joined]).tolist():
            bound = np.flatnonzero(joined & (goals == goal))
            for rows in [bound] if len(bound) > nav_kernels.MOST_FOR_A_STAR else bound[:, None]:
                walker = EVERYWHERE if len(rows) > 1 else int(starts[rows[0]])
                field = search(regions, world.floors.cell, goals[rows[:1]], ends[rows[:1]], walker)
                check_routes(world, regions, field, starts[rows], goals[rows[:1]])
                corners[rows] = nav_kernels.next_corners(
                    world.floors, world.walls, regions, field, starts[rows], points[rows], ends[rows]
                )
        return corners
