"""Gives each agent that needs one a route: to its goal, and then to its spot there."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import double, kernel
from ..world.areas import depths
from ..world.build import World
from ..world.floors import Floors, centres, find_sorted
from ..world.regions import Regions, clamp_into, region_near, sight
from ..world.routes import goal_region, trace_route
from ..world.search import EVERYWHERE, Field, search
from ..world.walls import Walls
from .goals import Goal, entering, entrances_of
from .state import ARRIVED, ARRIVING, MOST_WAYPOINTS, WALKING, Journeys, Motion, Traits

_MOST_FOR_A_STAR = 3  # more walkers than this share a flow field
_RUN_OUT = 1.0


class Targets(NamedTuple):
    """Points that a route may end on, sorted by region."""

    regions: Ints  # each region once
    starts: Ints  # its range of `points`
    points: Floats


class Planner:
    def __init__(self, world: World, goals: list[Goal], traits: Traits, journeys: Journeys) -> None:
        self._world, self._goals, self._traits, self._journeys = world, goals, traits, journeys
        self._entrances = entrances_of(goals)
        self._spots = np.full(len(traits.goal), -1)
        self._ways: dict[tuple[int, float], tuple[Targets, Field | None]] = {}

    def update(self, motion: Motion) -> None:
        journeys, traits = self._journeys, self._traits
        for agent in entering(self._entrances, traits, motion, journeys):
            goal = self._goals[traits.goal[agent]]
            spot = self._spots[agent] = goal.claim(
                motion.cell[agent], motion.position[agent], float(motion.heading[agent])
            )
            journeys.state[agent] = ARRIVING if spot >= 0 else ARRIVED
            journeys.lost[agent], journeys.run_out[agent], journeys.stalled[agent] = spot >= 0, 0, 0
        lost = np.flatnonzero(journeys.lost)
        walking = lost[journeys.state[lost] == WALKING]
        for number, radius in sorted(set(zip(traits.goal[walking].tolist(), traits.radius[walking].tolist()))):
            agents = walking[(traits.goal[walking] == number) & (traits.radius[walking] == radius)]
            self._plan(agents, radius, *self._way(number, radius), motion)
            journeys.run_out[agents] = _RUN_OUT if np.count_nonzero(self._goals[number].free) > 1 else 0
        for agent in lost[journeys.state[lost] == ARRIVING]:
            goal, spot, radius = self._goals[traits.goal[agent]], self._spots[agent], float(traits.radius[agent])
            targets = _targets(self._world.regions(radius), goal.spot_cells[[spot]], goal.spots[[spot]])
            self._plan(np.array([agent]), radius, targets, None, motion)
            if journeys.length[agent] == 0:
                journeys.state[agent] = ARRIVED
        journeys.lost[lost] = False

    def _way(self, number: int, radius: float) -> tuple[Targets, Field | None]:
        if (number, radius) not in self._ways:
            goal, regions, floors = self._goals[number], self._world.regions(radius), self._world.floors
            cells, points = goal.spot_cells[goal.inside], goal.spots[goal.inside]
            # A corner of the place with no spot in it may be the only part that someone can reach.
            fitting = goal.area.cells[regions.of_cell[goal.area.cells] >= 0]
            served = regions.islands[regions.of_cell[cells][regions.of_cell[cells] >= 0]]
            others = fitting[~np.isin(regions.islands[regions.of_cell[fitting]], served)]
            others = others[depths(goal.area.shape, centres(floors, others)) > 0]
            targets = _targets(
                regions, np.concatenate([cells, others]), np.concatenate([points, centres(floors, others)])
            )
            shared = np.count_nonzero(self._traits.goal == number) > _MOST_FOR_A_STAR
            field = search(regions, floors.cell, *_seeds(targets), EVERYWHERE) if shared else None
            self._ways[number, radius] = targets, field
        return self._ways[number, radius]

    def _plan(self, agents: Ints, radius: float, targets: Targets, field: Field | None, motion: Motion) -> None:
        floors, walls, regions = self._world.floors, self._world.walls, self._world.regions(radius)
        common = (floors, walls, regions, targets, self._traits, motion, self._journeys)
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
        if len(seeds) == 1 and sight(regions, region, x, y, seeds[0, 0], seeds[0, 1]) == targets.regions[0]:
            journeys.length[agent], journeys.current[agent], journeys.nearest[agent] = 1, 0, np.inf
            journeys.waypoints[agent, 0, 0], journeys.waypoints[agent, 0, 1] = seeds[0, 0], seeds[0, 1]
            journeys.regions[agent, 0] = targets.regions[0]
        else:
            field = search(regions, floors.cell, targets.regions, seeds, region)
            _follow_field(agents[index : index + 1], field, floors, walls, regions, targets, traits, motion, journeys)
