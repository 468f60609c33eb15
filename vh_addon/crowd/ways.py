"""The floor as each agent may use it now, and how steering finds its way over it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..world.closures import cells_under
from ..world.locating import cells_near
from ..world.regions import Regions
from ..world.search import EVERYWHERE, search
from .wayfinding import (
    MOST_FOR_A_STAR,
    footholds,
    nearest_open,
    next_corners,
    straight_costs,
    turn_clear,
    walk_straight,
    ways_out,
)

if TYPE_CHECKING:
    from ..behaviour.binding import Memo
    from .crowd import Crowd

_FLOOR_SEARCH = 4.0
_REPLANNING = 0.5  # seconds
_SLACK = 0.03
_SHORT_OF_EDGE, _SLOWING = 0.2, 0.8  # metres
_BERTH = 0.25  # metres between one who stands and an object
_AT_HAND = 2.5  # metres; what is this near is walked at over any ground, so that paths and ranks hold


@dataclass
class Access:
    """Where agents of one radius, one set of costs and the same obstacles may walk."""

    radius: float
    costs: tuple[float, ...]
    heeds: tuple[bool, ...]  # for each mover
    agents: Ints
    shut: frozenset[int]  # the rests that close its routes
    now: Regions
    at_best: Regions  # with every door open
    gates: Flags  # region → whether one must wait before it: anything shut, or a door that opens on approach


class Ways:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, shot, world = crowd, crowd.shot, crowd.world
        keys = [
            (float(group.radius), shot.costs_for(group), tuple(crowd.table.avoids[number, len(shot.groups) :].tolist()))
            for number, group in enumerate(shot.groups)
        ]
        each = list(dict.fromkeys(key for key, group in zip(keys, shot.groups) if group.count))
        self.of_agent = np.array([each.index(key) if key in each else -1 for key in keys])[crowd.groups]
        self.accesses = []
        for number, (radius, costs, heeds) in enumerate(each):
            regions = world.passable(radius, costs, frozenset())
            agents, gates = np.flatnonzero(self.of_agent == number), np.zeros(len(regions.bounds), np.bool_)
            self.accesses.append(Access(radius, costs, heeds, agents, frozenset(), regions, regions, gates))
        self._standing: tuple[frozenset[int], frozenset[int]] = frozenset(), frozenset()

    def update(self, shut: frozenset[int], automatic: frozenset[int]) -> list[int]:
        """Close the routes through these rests. Returns the accesses whose routes changed."""
        if (shut, automatic) == self._standing:
            return []
        self._standing, world, changed = (shut, automatic), self._crowd.world, []
        for number, access in enumerate(self.accesses):
            heeded = {rest for rest in shut | automatic if access.heeds[world.rests[rest].mover]}
            access.gates[:] = False
            for rest in heeded:
                access.gates[world.covered(access.radius, rest)] = True
            if shut & heeded != access.shut:
                access.shut = shut & heeded
                access.now = world.passable(access.radius, access.costs, access.shut)
                changed.append(number)
        return changed

    def _split(self, agents: Ints) -> Iterator[tuple[Access, Ints]]:
        kinds = self.of_agent[agents]
        for kind in np.unique(kinds).tolist() if len(self.accesses) > 1 else [0]:
            yield self.accesses[kind], np.flatnonzero(kinds == kind)

    def _under(self, regions: Regions, agents: Ints) -> tuple[Ints, Floats]:
        world, motion = self._crowd.world, self._crowd.motion
        return footholds(world.floors, world.walls, regions, motion.cell[agents], self._crowd.position[agents])

    def _nearest(self, regions: Regions, points: Floats) -> tuple[Ints, Floats]:
        world, points = self._crowd.world, np.ascontiguousarray(points, np.float64)
        cells = cells_near(world.floors, world.walls, points, _FLOOR_SEARCH).astype(np.int32)
        return footholds(world.floors, world.walls, regions, cells, points)

    def may_stand(self, agent: int, cells: Ints) -> Flags:
        """Which cells are neither forbidden to the agent nor under an object that rests there now."""
        regions = self.accesses[self.of_agent[agent]].now
        owners = regions.of_cell[cells]
        return np.asarray((owners < 0) | np.isfinite(regions.costs[owners]))

    def are_closed(self, agents: Ints, targets: Floats) -> Flags:
        """Whether each (n, 3) target is on forbidden ground, or under an object that rests there now."""
        closed = np.zeros(len(agents), np.bool_)
        for access, rows in self._split(agents):
            if not access.now.plain:
                goals = self._nearest(access.now, targets[rows])[0]
                closed[rows] = (goals >= 0) & np.isinf(access.now.costs[goals])
        return closed

    def may_open(self, agents: Ints, targets: Floats) -> Flags:
        """Whether a way leads to each (n, 3) target once nothing is shut."""
        joined = np.empty(len(agents), np.bool_)
        for access, rows in self._split(agents):
            regions = access.at_best
            starts, goals = self._under(regions, agents[rows])[0], self._nearest(regions, targets[rows])[0]
            joined[rows] = (starts >= 0) & (goals >= 0) & (regions.islands[starts] == regions.islands[goals])
        return joined

    def lasting_closures(self, agents: Ints, cells: Ints) -> Flags:
        """Which cells are forbidden to any of the agents, or too near an object that stays to the end of the shot."""
        world, closed = self._crowd.world, np.zeros(len(cells), np.bool_)
        for kind in np.unique(self.of_agent[agents]).tolist():
            access = self.accesses[kind]
            closed |= np.isinf([*access.costs, 1.0])[world.labels[cells]]
            for rest in world.rests:
                if access.heeds[rest.mover] and rest.end >= self._crowd.shot.seconds > rest.start:
                    under = cells_under(world.floors, world.limits, world.origin, rest, access.radius + _BERTH)
                    closed |= np.isin(cells, under)
        return closed

    def clip(self, agents: Ints, anchors: Floats, offsets: Floats) -> Floats:
        """Each (n, 3) anchor moved by its (n, 2) offset, as far as its agent could walk in a straight line."""
        clipped = np.array(anchors, np.float64)
        for access, rows in self._split(agents):
            starts, points = self._nearest(access.now, anchors[rows])
            ends = anchors[rows, :2] + offsets[rows]
            reached, _ = walk_straight(self._crowd.world.floors, access.now, starts, points, ends)
            clipped[rows[starts >= 0]] = reached[starts >= 0]
        return clipped

    def clear(self, agents: Ints, angles: Floats, room: Floats) -> Floats:
        """The nearest angles at which the agents have `room` metres to walk."""
        turned, headings = np.empty(len(agents)), self._crowd.heading
        for access, rows in self._split(agents):
            start = self._under(access.now, agents[rows])
            turned[rows] = turn_clear(access.now, *start, angles[rows], headings[agents[rows]], room[rows])
        return turned

    def escape(self, agents: Ints, threats: Floats, before: Floats) -> Floats:
        """The angles at which to run from (n, 4) threats. `before` holds the last ones, or NaN."""
        angles = np.empty(len(agents))
        for access, rows in self._split(agents):
            angles[rows] = ways_out(access.now, *self._under(access.now, agents[rows]), threats[rows], before[rows])
        return angles

    def towards(self, agents: Ints, targets: Floats, memo: "Memo", exactly: bool = False) -> tuple[Floats, Floats]:
        """Unit directions that lead round walls to (n, 3) targets, and the metres left: infinite with no way.

        Unless `exactly`, a target in a resting object or on forbidden ground leads to its edge, where they shrink to 0.
        """
        aims, beyond, gaps = np.empty((len(agents), 2)), np.zeros(len(agents)), np.zeros(len(agents))
        for access, rows in self._split(agents):
            regions = access.now
            start, goal = self._under(regions, agents[rows]), self._nearest(regions, targets[rows])
            if not (exactly or regions.plain):
                gaps[rows] = nearest_open(regions, *start, *goal)
            aims[rows], beyond[rows] = self._aims(regions, agents[rows], *start, *goal, memo)
        ahead = aims - self._crowd.position[agents, :2]
        ahead[np.isinf(beyond)] = 0
        apart = np.hypot(*ahead.T)
        directions = ahead / (apart[:, None] + 1e-9)
        if gaps.any():
            directions[gaps > 0] *= np.clip((apart + beyond - _SHORT_OF_EDGE) / _SLOWING, 0, 1)[gaps > 0, None]
        return directions, apart + beyond + gaps

    def metres_to(self, agents: Ints, target: Floats) -> Floats:
        """The length of the way to one point, as things stand."""
        metres = np.empty(len(agents))
        for access, rows in self._split(agents):
            starts, points = self._under(access.now, agents[rows])
            goal = self._nearest(access.now, np.tile(target, (len(rows), 1)))
            corners = self._corners(access.now, starts, points, *goal)
            metres[rows] = np.hypot(*(corners[:, :2] - points).T) + corners[:, 2]
        return metres

    def _aims(
        self, regions: Regions, agents: Ints, starts: Ints, points: Floats, goals: Ints, ends: Floats, memo: "Memo"
    ) -> tuple[Floats, Floats]:
        floors, time = self._crowd.world.floors, self._crowd.time
        reached, through = walk_straight(floors, regions, starts, points, ends)
        hidden = (through != goals) | (np.hypot(*(reached[:, :2] - ends).T) > _SLACK) | (goals < 0)
        dear = np.zeros(len(agents), np.bool_)
        if not regions.plain:
            apart, costs = np.hypot(*(ends - points).T), straight_costs(regions, starts, points, ends)
            dear = ~hidden & (apart > _AT_HAND) & (costs > apart * regions.cheapest + _SLACK)
            dear &= regions.islands[starts] == regions.islands[goals]  # forbidden ground is left in a straight line
            hidden |= dear
        corner_x, corner_y, beyond, due = (memo[f"way {name}"] for name in ("x", "y", "beyond", "due"))
        due[agents[~hidden]] = np.nan
        if not hidden.any():
            return ends, np.zeros(len(agents))
        at_corner = np.hypot(corner_x[agents] - points[:, 0], corner_y[agents] - points[:, 1]) < 0.5
        stale = np.flatnonzero(hidden & (~(due[agents] > time) | at_corner))
        found = self._corners(regions, starts[stale], points[stale], goals[stale], ends[stale])
        corner_x[agents[stale]], corner_y[agents[stale]], beyond[agents[stale]] = found.T
        due[agents[stale]] = time + _REPLANNING
        hidden &= ~(dear & (beyond[agents] == 0))  # straight is cheapest after all
        ends[hidden] = np.column_stack([corner_x[agents], corner_y[agents]])[hidden]
        return ends, np.where(hidden, beyond[agents], 0)

    def _corners(self, regions: Regions, starts: Ints, points: Floats, goals: Ints, ends: Floats) -> Floats:
        world, corners = self._crowd.world, np.full((len(starts), 3), np.inf)
        joined = (starts >= 0) & (goals >= 0) & (regions.islands[starts] == regions.islands[goals])
        for goal in np.unique(goals[joined]).tolist():
            bound = np.flatnonzero(joined & (goals == goal))
            for rows in [bound] if len(bound) > MOST_FOR_A_STAR else bound[:, None]:
                walker = EVERYWHERE if len(rows) > 1 else int(starts[rows[0]])
                field = search(regions, world.floors.cell, goals[rows[:1]], ends[rows[:1]], walker)
                corners[rows] = next_corners(
                    world.floors, world.walls, regions, field, starts[rows], points[rows], ends[rows]
                )
        return corners
