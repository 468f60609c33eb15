"""Gives each agent that needs one a route: to its goal, and then to its spot there."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import double, kernel
from ..shot.places import Place
from ..world.areas import depths
from ..world.costs import best_sight
from ..world.floors import Floors, centres, find_sorted
from ..world.regions import Regions, clamp_into, region_near
from ..world.routes import goal_region, trace_route
from ..world.search import EVERYWHERE, Field, search
from ..world.walls import Walls
from .goals import Goal, entering, entrances_of, make_goal
from .state import ARRIVED, ARRIVING, IDLE, MOST_WAYPOINTS, STEERING, WAITING, WALKING, Journeys, Motion, Traits
from .wayfinding import MOST_FOR_A_STAR

if TYPE_CHECKING:
    from .crowd import Crowd

_MOST_AIMS = 30  # points that people aim at, in a goal where nobody stays
_RUN_OUT = 1.0


class Targets(NamedTuple):
    """Points that a route may end on, sorted by region."""

    regions: Ints  # each region once
    starts: Ints  # its range of `points`
    points: Floats


class Planner:
    def __init__(self, crowd: "Crowd") -> None:
        self._crowd, self._world, self._traits, self._journeys = crowd, crowd.world, crowd.traits, crowd.journeys
        self._goals: list[Goal] = []
        self._numbers: dict[tuple[str, bool], int] = {}
        self._passing = np.zeros(1, np.bool_)  # by goal; the last stands for none
        self._entrances = entrances_of([])
        self._ways: dict[tuple[int, int, bool], tuple[Targets, Field | None]] = {}
        self.arrival_steps = np.full(crowd.count, np.inf)
        given = [self.goal(group.goal) if group.goal and group.count else -1 for group in crowd.shot.groups]
        crowd.orders.goal[:] = np.array(given)[crowd.groups]

    def goal(self, place: Place, passing: bool = False, share: float = 1.0) -> int:
        """The number of a goal to stay at or to pass through. About `share` of those who may go there will."""
        if (place.name, passing) not in self._numbers:
            shot = self._crowd.shot
            bound = [g for g in shot.groups if g.count and (g.goal == place or (g.do and place in g.places))]
            count = sum(
                g.count if g.goal or share == 1 else min(round(1.3 * share * g.count) + 5, g.count) for g in bound
            )
            radii = [group.radius for group in bound or shot.groups]
            agents = np.flatnonzero(np.array([group in bound for group in shot.groups])[self._crowd.groups])
            closed = partial(self._crowd.ways.lasting_closures, agents)
            count = min(count, _MOST_AIMS) if passing else count
            self._goals.append(make_goal(self._world, place, radii, count, shot.seed, closed))
            self._numbers[place.name, passing] = len(self._goals) - 1
            self._passing = np.insert(self._passing, -1, passing)
            self._entrances = entrances_of(self._goals)
        return self._numbers[place.name, passing]

    def goals_at(self, place: Place) -> list[int]:
        return [number for (name, _), number in self._numbers.items() if name == place.name]

    def reopen(self, accesses: list[int]) -> None:
        """Plan again for those whose ways have opened or closed."""
        self._ways = {key: way for key, way in self._ways.items() if key[1] not in accesses or key[2]}
        for access in accesses:
            agents = self._crowd.ways.accesses[access].agents
            self._journeys.lost[agents] = np.isin(self._journeys.state[agents], (WALKING, ARRIVING))

    def take_orders(self, thinking: Ints, new: Ints) -> None:
        """Start and end journeys as this step's orders say, and find routes for all who need one."""
        crowd, journeys, traits = self._crowd, self._journeys, self._traits
        if len(thinking) or len(new):
            goal = np.where(crowd.present, crowd.orders.goal, -1)
            # One who has arrived keeps its spot for as long as it does not set off again.
            stays = (goal < 0) & (journeys.state == ARRIVED) & (crowd.orders.fastest == 0) & crowd.present
            changed = np.flatnonzero((goal != traits.goal) & ~stays)
            traits.goal[changed], journeys.lost[changed] = goal[changed], goal[changed] >= 0
            journeys.state[changed], journeys.spot[changed] = np.where(goal[changed] >= 0, WALKING, IDLE), -1
            for column in (journeys.stalled, journeys.length, journeys.barred, journeys.waiting, journeys.stranded):
                column[changed] = 0
        lost = np.flatnonzero(journeys.lost)
        if len(lost):
            self._find_routes(lost)

    def settle(self) -> None:
        """After a commit: those who have entered their goal arrive, and claim a spot."""
        crowd, journeys, traits, motion = self._crowd, self._journeys, self._traits, self._crowd.motion
        entered = entering(self._entrances, traits, motion, journeys)
        self.arrival_steps[entered] = np.minimum(self.arrival_steps[entered], crowd.step)
        for number in np.unique(traits.goal[entered]).tolist():
            agents, goal = entered[traits.goal[entered] == number], self._goals[number]
            if not self._passing[number]:
                bound = traits.goal == number
                goal.free[:] = True
                goal.free[journeys.spot[bound & (journeys.spot >= 0)]] = False
                coming = (bound & (journeys.state == WALKING)) | ((crowd.orders.goal == number) & ~crowd.present)
                goal.expected = np.count_nonzero(coming)
                for agent in agents.tolist():
                    journeys.spot[agent] = self._claim(goal, agent)
            journeys.state[agents] = np.where(journeys.spot[agents] >= 0, ARRIVING, ARRIVED)
        journeys.lost[entered] = journeys.spot[entered] >= 0
        journeys.run_out[entered] = journeys.stalled[entered] = journeys.waiting[entered] = 0

    def _claim(self, goal: Goal, agent: int) -> int:
        motion, leaders = self._crowd.motion, self._crowd.leaders
        mates = np.arange(leaders[agent], np.searchsorted(leaders, leaders[agent], "right"))
        spots = self._journeys.spot[mates[self._traits.goal[mates] == self._traits.goal[agent]]]
        heading, usable = float(motion.heading[agent]), self._crowd.ways.may_stand(agent, goal.spot_cells)
        return goal.claim(motion.cell[agent], motion.position[agent], heading, spots[spots >= 0], usable)

    def states(self) -> Ints:
        """What each is doing, for the Take."""
        states = np.where(self._journeys.waiting | self._journeys.stranded, WAITING, self._journeys.state)
        return np.where((states == IDLE) & (self._crowd.orders.fastest > 0), STEERING, states)

    def _find_routes(self, lost: Ints) -> None:
        journeys, traits, ways = self._journeys, self._traits, self._crowd.ways
        walking = lost[journeys.state[lost] == WALKING]
        for number, kind in sorted(set(zip(traits.goal[walking].tolist(), ways.of_agent[walking].tolist()))):
            agents = walking[(traits.goal[walking] == number) & (ways.of_agent[walking] == kind)]
            access = ways.accesses[kind]
            self._plan(agents, access.now, *self._way(number, kind, False))
            barred = agents[journeys.length[agents] == 0] if access.shut else agents[:0]
            if len(barred):
                self._plan(barred, access.at_best, *self._way(number, kind, True))
            journeys.barred[agents], journeys.stranded[agents] = False, journeys.length[agents] == 0
            journeys.barred[barred] = True
            roomy = self._passing[number] or np.count_nonzero(self._goals[number].free) > 1
            journeys.run_out[agents] = _RUN_OUT * roomy * (1 + 9 * self._passing[number])
        for agent in lost[journeys.state[lost] == ARRIVING]:
            goal, spot = self._goals[traits.goal[agent]], journeys.spot[agent]
            regions = ways.accesses[ways.of_agent[agent]].now
            self._plan(np.array([agent]), regions, _targets(regions, goal.spot_cells[[spot]], goal.spots[[spot]]), None)
            journeys.barred[agent] = False
            if journeys.length[agent] == 0:
                journeys.state[agent] = ARRIVED
        journeys.lost[lost] = False

    def _way(self, number: int, kind: int, at_best: bool) -> tuple[Targets, Field | None]:
        access, floors = self._crowd.ways.accesses[kind], self._world.floors
        regions = access.at_best if at_best else access.now
        if (number, kind, at_best) not in self._ways:
            goal = self._goals[number]
            cells, points = goal.spot_cells[goal.inside], goal.spots[goal.inside]
            # A corner of the place with no spot in it may be the only part that someone can reach.
            fitting = goal.area.cells[regions.of_cell[goal.area.cells] >= 0]
            served = regions.islands[regions.of_cell[cells][regions.of_cell[cells] >= 0]]
            others = fitting[~np.isin(regions.islands[regions.of_cell[fitting]], served)]
            others = others[depths(goal.area.shape, centres(floors, others)) > 0]
            targets = _targets(
                regions, np.concatenate([cells, others]), np.concatenate([points, centres(floors, others)])
            )
            self._ways[number, kind, at_best] = targets, None
        targets, field = self._ways[number, kind, at_best]
        if field is None and np.count_nonzero(self._traits.goal == number) > MOST_FOR_A_STAR:
            field = search(regions, floors.cell, *_seeds(targets), EVERYWHERE)
            self._ways[number, kind, at_best] = targets, field
        return targets, field

    def _plan(self, agents: Ints, regions: Regions, targets: Targets, field: Field | None) -> None:
        world = self._world
        common = (world.floors, world.walls, regions, targets, self._traits, self._crowd.motion, self._journeys)
        if field is not None:
            _follow_field(agents, field, *common)
        else:
            _search_each(agents, _seeds(targets)[1], *common)


def _targets(regions: Regions, cells: Ints, points: Floats) -> Targets:
    owners = regions.of_cell[cells]
    order = np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :]
    each, starts = np.unique(owners[order], return_index=True)
    bounds = regions.bounds[owners[order]]
    return Targets(
        each, np.append(starts, len(order)), np.clip(points[order, :2], bounds[:, 2:] + 0.01, bounds[:, :2] - 0.01)
    )


def _seeds(targets: Targets) -> tuple[Ints, Floats]:
    return targets.regions, targets.points[targets.starts[:-1]]


@kernel
def _follow_field(
    agents: Ints, field: Field, floors: Floors, walls: Walls, regions: Regions, targets: Targets, traits: Traits,
    motion: Motion, journeys: Journeys,
) -> None:  # fmt: skip
    for agent in agents:
        region = region_near(floors, walls, regions, motion.cell[agent])
        end = goal_region(field, region)
        journeys.length[agent], journeys.current[agent], journeys.nearest[agent] = 0, 0, np.inf
        if end < 0:
            continue
        index = find_sorted(targets.regions, 0, len(targets.regions), end)
        point = targets.starts[index] + int(traits.luck[agent] * (targets.starts[index + 1] - targets.starts[index]))
        start = (double(motion.position[agent, 0]), double(motion.position[agent, 1]))
        finish = (targets.points[point, 0], targets.points[point, 1])
        route = trace_route(
            floors, walls, regions, field, region, start, finish, traits.margin[agent], traits.lane[agent]
        )
        journeys.length[agent] = len(route.regions) - 1
        for waypoint in range(min(journeys.length[agent], MOST_WAYPOINTS)):
            journeys.waypoints[agent, waypoint, 0] = route.points[waypoint + 1, 0]
            journeys.waypoints[agent, waypoint, 1] = route.points[waypoint + 1, 1]
            journeys.regions[agent, waypoint] = route.regions[waypoint + 1]


@kernel
def _search_each(
    agents: Ints, seeds: Floats, floors: Floors, walls: Walls, regions: Regions, targets: Targets, traits: Traits,
    motion: Motion, journeys: Journeys,
) -> None:  # fmt: skip
    for index in range(len(agents)):
        agent = agents[index]
        region = region_near(floors, walls, regions, motion.cell[agent])
        if region < 0 or len(seeds) == 0:
            journeys.length[agent] = 0
            continue
        x, y = clamp_into(regions, region, motion.position[agent, 0], motion.position[agent, 1])
        if len(seeds) == 1 and best_sight(regions, region, x, y, seeds[0, 0], seeds[0, 1]) == targets.regions[0]:
            journeys.length[agent], journeys.current[agent], journeys.nearest[agent] = 1, 0, np.inf
            journeys.waypoints[agent, 0, 0], journeys.waypoints[agent, 0, 1] = seeds[0, 0], seeds[0, 1]
            journeys.regions[agent, 0] = targets.regions[0]
        else:
            field = search(regions, floors.cell, targets.regions, seeds, region)
            _follow_field(agents[index : index + 1], field, floors, walls, regions, targets, traits, motion, journeys)
