"""Gives each agent that needs one a route: to its goal, and then to its spot there."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import double, in_place, kernel
from ...jit.workers import Workers
from ...shot.model import Shot
from ...shot.places import Place
from ...take.records import ARRIVED, ARRIVING, IDLE, STEERING, WAITING, WALKING
from ...world.headroom import world_for_shortest
from ...world.model import World
from ...world.navmesh.floors import Floors, centres, find_sorted
from ...world.navmesh.regions import Regions, clamp_into, region_near
from ...world.navmesh.walls import Walls
from ...world.places.areas import depths
from ...world.routing.costs import best_sight
from ...world.routing.routes import goal_region, trace_route
from ...world.routing.search import EVERYWHERE, FlowField, search
from ..agent_arrays import MOST_WAYPOINTS
from ..agent_state import AgentState
from .goal_edges import fractions_following, with_edge
from .goals import Goal, entrances_of, make_goal, mark_entering
from .nav_kernels import MOST_FOR_A_STAR, footholds
from .nav_query import NavQuery
from .set_bounds import check_routes, keep_floor_ahead

_MOST_AIMS = 30  # points that people aim at, in a goal where nobody stays
_RUN_OUT = 1.0
_HELD_UP, _IN_THE_WAY = 0.5, 1.0  # seconds, and metres


class Targets(NamedTuple):
    """Points that a route may end on, sorted by region."""

    regions: Ints  # each region once
    starts: Ints  # its range of `points`
    points: Floats


class Walkers(NamedTuple):
    """Only what planning reads of `Motion` and `Traits`, as each array adds to the time to compile."""

    position: Floats
    cell: Ints
    variation: Floats
    margin: Floats
    lane: Floats


class Plans(NamedTuple):
    """What planning writes of `Journeys`."""

    waypoints: Floats
    regions: Ints
    length: Ints


class Planner:
    def __init__(self, shot: Shot, world: World, state: AgentState, nav: NavQuery, workers: Workers) -> None:
        self._shot = shot
        self._world = world
        self._state = state
        self._nav = nav
        self._workers = workers
        self._traits, self._journeys = state.traits, state.journeys
        self._goals: list[Goal] = []
        self._numbers: dict[tuple[str, bool], int] = {}
        self._passing = np.zeros(1, np.bool_)  # by goal; the last stands for none
        self._entrances = entrances_of([])
        self._fields: dict[tuple[int, int, bool], tuple[Targets, FlowField | None]] = {}
        self.arrival_steps = np.full(state.count, np.inf)
        given = [self.goal(group.goal) if group.goal and group.count else -1 for group in shot.groups]
        state.orders.goal[:] = np.array(given)[state.groups]

    def goal(self, place: Place, passing: bool = False, fraction: float = 1.0) -> int:
        """Return the number of a goal to stay at or pass through. About `fraction` of those who may go will."""
        if (place.name, passing) not in self._numbers:
            shot = self._shot
            bound = [g for g in shot.groups if g.count and (g.goal == place or (g.do and place in g.places))]
            count = sum(
                g.count if g.goal or fraction == 1 else min(round(1.3 * fraction * g.count) + 5, g.count) for g in bound
            )
            radii = [group.radius for group in bound or shot.groups]
            agents = np.flatnonzero(self._state.by_group(lambda group: group in bound))
            closed = partial(self._nav.lasting_closures, agents)
            count = min(count, _MOST_AIMS) if passing else count
            world = world_for_shortest(self._world, shot, bound)
            self._goals.append(make_goal(world, place, radii, count, shot.seed, closed))
            self._numbers[place.name, passing] = len(self._goals) - 1
            self._passing = np.insert(self._passing, -1, passing)
            self._entrances = entrances_of(self._goals)
        return self._numbers[place.name, passing]

    def goals_at(self, place: Place) -> list[int]:
        """Return the numbers of the goals that have been made of a place."""
        return [number for (name, _), number in self._numbers.items() if name == place.name]

    def reopen(self, accesses: list[int]) -> None:
        """Plan again for those whose ways have opened or closed."""
        self._fields = {key: field for key, field in self._fields.items() if key[1] not in accesses or key[2]}
        for access in accesses:
            agents = self._nav.accesses[access].agents
            self._journeys.lost[agents] = np.isin(self._journeys.state[agents], (WALKING, ARRIVING))

    def take_orders(self, thinking: Ints, new: Ints) -> None:
        """Start and end journeys as this step's orders say, and find routes for all who need one."""
        state, journeys, traits = self._state, self._journeys, self._traits
        if len(thinking) or len(new):
            present = state.present
            changed = ((state.orders.goal != traits.goal) | ~present).nonzero()[0]
            if len(changed):
                self._change_goals(changed, present[changed])
        if len(lost := journeys.lost.nonzero()[0]):
            self._find_routes(lost)

    def _change_goals(self, agents: Ints, present: Flags) -> None:
        orders, journeys, traits = self._state.orders, self._journeys, self._traits
        goal = np.where(present, orders.goal[agents], -1)
        # One who has arrived keeps its spot for as long as it does not set off again.
        stays = (goal < 0) & (journeys.state[agents] == ARRIVED) & (orders.fastest[agents] == 0) & present
        changes = (goal != traits.goal[agents]) & ~stays
        agents, goal = agents[changes], goal[changes]
        traits.goal[agents], journeys.lost[agents] = goal, goal >= 0
        journeys.state[agents], journeys.spot[agents] = np.where(goal >= 0, WALKING, IDLE), -1
        for column in (journeys.stalled, journeys.length, journeys.barred, journeys.waiting, journeys.stranded):
            column[agents] = 0

    def plan_ahead(self, agents: Ints, number: int) -> None:
        """Give these the routes that they would take to a goal once nothing is shut, without setting them off."""
        nav = self._nav
        for kind in np.unique(nav.of_agent[agents]).tolist():
            some, access = agents[nav.of_agent[agents] == kind], nav.accesses[kind]
            self._plan(some, access.world, access.at_best, *self._field(number, kind, True, len(some)))

    def settle(self) -> None:
        """Have those who have entered their goal arrive and claim a spot, after a commit."""
        state, journeys, traits, motion = self._state, self._journeys, self._traits, self._state.motion
        keep_floor_ahead(self._shot, self._world, state)
        entering, walkers = np.empty(state.count, np.bool_), (traits.goal, journeys.state, motion.position, motion.cell)
        self._workers.split(mark_entering, state.count, self._entrances, *walkers, entering, least=10_000)
        if not len(entered := entering.nonzero()[0]):
            return
        self.arrival_steps[entered] = np.minimum(self.arrival_steps[entered], state.step)
        for number in np.unique(traits.goal[entered]).tolist():
            agents, goal = entered[traits.goal[entered] == number], self._goals[number]
            if not self._passing[number]:
                bound = traits.goal == number
                goal.free[:] = True
                goal.free[journeys.spot[bound & (journeys.spot >= 0)]] = False
                coming = (bound & (journeys.state == WALKING)) | ((state.orders.goal == number) & ~state.present)
                goal.expected = np.count_nonzero(coming)
                fractions = fractions_following(goal.area, journeys, np.flatnonzero(coming), motion.position[agents])
                for agent, fraction in zip(agents.tolist(), fractions.tolist()):
                    journeys.spot[agent] = self._claim(goal, agent, fraction)
            journeys.state[agents] = np.where(journeys.spot[agents] >= 0, ARRIVING, ARRIVED)
        journeys.lost[entered] = journeys.spot[entered] >= 0
        journeys.run_out[entered] = journeys.stalled[entered] = journeys.waiting[entered] = 0

    def move_along(self) -> None:
        """Swap the spot of one who was held up against an object with that of whoever stands in its way."""
        state = self._state
        journeys, goals, judged = state.journeys, state.traits.goal, state.memory.column("spot given up", -1)
        standing = (journeys.state == ARRIVED) & (journeys.spot >= 0)
        for agent in np.flatnonzero(standing & (journeys.stalled > _HELD_UP) & (journeys.spot != judged)).tolist():
            judged[agent] = journeys.spot[agent]
            if not self._nav.lasting_closures(np.array([agent]), state.motion.cell[[agent]])[0]:
                continue
            here, others = state.position[agent, :2], state.near.agents[agent, : state.near.counts[agent]]
            offsets = state.position[others, :2] - here
            ahead = offsets @ (journeys.waypoints[agent, journeys.current[agent]] - here) > 0
            blocking = standing[others] & (goals[others] == goals[agent]) & ahead & (np.hypot(*offsets.T) < _IN_THE_WAY)
            if blocking.any():
                pair = [agent, int(others[blocking.argmax()])]
                judged[pair] = journeys.spot[pair] = journeys.spot[pair[::-1]]
                journeys.state[pair], journeys.stalled[pair], journeys.lost[pair] = ARRIVING, 0, True
                standing[pair] = False

    def _claim(self, goal: Goal, agent: int, fraction: float) -> int:
        motion, leaders = self._state.motion, self._state.leaders
        mates = np.arange(leaders[agent], np.searchsorted(leaders, leaders[agent], "right"))
        spots = self._journeys.spot[mates[self._traits.goal[mates] == self._traits.goal[agent]]]
        heading, usable = float(motion.heading[agent]), partial(self._nav.may_stand, agent)
        return goal.claim(motion.cell[agent], motion.position[agent], heading, spots[spots >= 0], usable, fraction)

    def states(self) -> Ints:
        """Return what every agent is doing, as an index into STATE_NAMES, for the Take."""
        states = self._journeys.state.copy()
        states[(states == IDLE) & (self._state.orders.fastest > 0)] = STEERING
        states[self._journeys.waiting | self._journeys.stranded] = WAITING
        return states

    def _find_routes(self, lost: Ints) -> None:
        journeys, traits, nav = self._journeys, self._traits, self._nav
        walking = lost[journeys.state[lost] == WALKING]
        for number, kind in sorted(set(zip(traits.goal[walking].tolist(), nav.of_agent[walking].tolist()))):
            agents = walking[(traits.goal[walking] == number) & (nav.of_agent[walking] == kind)]
            access = nav.accesses[kind]
            self._plan(agents, access.world, access.now, *self._field(number, kind, False))
            barred = agents[journeys.length[agents] == 0] if access.shut else agents[:0]
            if len(barred):
                self._plan(barred, access.world, access.at_best, *self._field(number, kind, True))
            journeys.barred[agents], journeys.stranded[agents] = False, journeys.length[agents] == 0
            journeys.barred[barred] = True
            roomy = self._passing[number] or np.count_nonzero(self._goals[number].free) > 1
            journeys.run_out[agents] = _RUN_OUT * roomy * (1 + 9 * self._passing[number])
        for agent in lost[journeys.state[lost] == ARRIVING]:
            goal, spot = self._goals[traits.goal[agent]], journeys.spot[agent]
            access = nav.accesses[nav.of_agent[agent]]
            targets = _targets(access.now, goal.spot_cells[[spot]], goal.spots[[spot]])
            self._plan(np.array([agent]), access.world, access.now, targets, None)
            journeys.barred[agent] = False
            if journeys.length[agent] == 0:
                journeys.state[agent] = ARRIVED
        journeys.lost[lost] = False

    def _field(self, number: int, kind: int, at_best: bool, more: int = 0) -> tuple[Targets, FlowField | None]:
        access = self._nav.accesses[kind]
        floors, regions = access.world.floors, access.at_best if at_best else access.now
        if (number, kind, at_best) not in self._fields:
            goal = self._goals[number]
            cells, points = with_edge(floors, regions, goal.area, goal.spot_cells[goal.inside], goal.spots[goal.inside])
            # A corner of the place with no spot in it may be the only part that someone can reach.
            fitting = goal.area.cells[regions.of_cell[goal.area.cells] >= 0]
            served = regions.islands[regions.of_cell[cells][regions.of_cell[cells] >= 0]]
            others = fitting[~np.isin(regions.islands[regions.of_cell[fitting]], served)]
            others = others[depths(goal.area.shape, centres(floors, others)) > 0]
            cells, points = np.concatenate([cells, others]), np.concatenate([points, centres(floors, others)])
            self._fields[number, kind, at_best] = _targets(regions, cells, points), None
        targets, field = self._fields[number, kind, at_best]
        if field is None and np.count_nonzero(self._traits.goal == number) + more > MOST_FOR_A_STAR:
            field = search(regions, floors.cell, *_seeds(targets), EVERYWHERE)
            self._fields[number, kind, at_best] = targets, field
        return targets, field

    def _plan(self, agents: Ints, world: World, regions: Regions, targets: Targets, field: FlowField | None) -> None:
        floors, walls, traits, journeys = world.floors, world.walls, self._traits, self._journeys
        motion = self._state.motion
        walkers = Walkers(motion.position, motion.cell, traits.variation, traits.margin, traits.lane)
        plans = Plans(journeys.waypoints, journeys.regions, journeys.length)
        common = floors, walls, regions, targets, walkers, plans
        journeys.current[agents], journeys.nearest[agents] = 0, np.inf
        if field is not None:
            if world.is_open_ended:
                starts, _ = footholds(floors, walls, regions, motion.cell[agents], self._state.position[agents])
                check_routes(world, regions, field, starts, targets.regions)
            self._workers.split(_follow_field, len(agents), agents, field, *common, least=100)
            return
        for row, agent in enumerate(agents.tolist()):
            if (region := _plan_if_in_sight(agent, *common)) >= 0:
                field = search(regions, floors.cell, *_seeds(targets), region)
                check_routes(world, regions, field, np.array([region]), targets.regions)
                _follow_field(row, row + 1, agents, field, *common)


def _targets(regions: Regions, cells: Ints, points: Floats) -> Targets:
    owners = regions.of_cell[cells]
    order = np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :]
    each, starts = np.unique(owners[order], return_index=True)
    bounds = regions.bounds[owners[order]]
    inside = np.clip(points[order, :2], bounds[:, 2:] + 0.01, bounds[:, :2] - 0.01)
    return Targets(each, np.append(starts, len(order)), inside)


def _seeds(targets: Targets) -> tuple[Ints, Floats]:
    return targets.regions, targets.points[targets.starts[:-1]]


@kernel
def _follow_field(
    first: int, last: int, agents: Ints, field: FlowField, floors: Floors, walls: Walls, regions: Regions,
    targets: Targets, walkers: Walkers, plans: Plans,
) -> None:  # fmt: skip
    for index in range(first, last):
        agent = agents[index]
        region = region_near(floors, walls, regions, walkers.cell[agent])
        end = goal_region(field, region)
        plans.length[agent] = 0
        if end < 0:
            continue
        index = find_sorted(targets.regions, 0, len(targets.regions), end)
        point = targets.starts[index] + int(
            walkers.variation[agent] * (targets.starts[index + 1] - targets.starts[index])
        )
        start = (double(walkers.position[agent, 0]), double(walkers.position[agent, 1]))
        finish = (targets.points[point, 0], targets.points[point, 1])
        route = trace_route(
            floors, walls, regions, field, region, start, finish, walkers.margin[agent], walkers.lane[agent]
        )
        plans.length[agent] = len(route.regions) - 1
        for waypoint in range(min(plans.length[agent], MOST_WAYPOINTS)):
            plans.waypoints[agent, waypoint, 0] = route.points[waypoint + 1, 0]
            plans.waypoints[agent, waypoint, 1] = route.points[waypoint + 1, 1]
            plans.regions[agent, waypoint] = route.regions[waypoint + 1]


@in_place
def _plan_if_in_sight(
    agent: int, floors: Floors, walls: Walls, regions: Regions, targets: Targets, walkers: Walkers, plans: Plans
) -> int:
    """Returns the agent's region if a search is needed, or else -1."""
    region, plans.length[agent] = region_near(floors, walls, regions, walkers.cell[agent]), 0
    if region < 0 or len(targets.regions) == 0:
        return -1
    x, y = clamp_into(regions, region, walkers.position[agent, 0], walkers.position[agent, 1])
    to_x, to_y = targets.points[0, 0], targets.points[0, 1]
    if len(targets.regions) > 1 or best_sight(regions, region, x, y, to_x, to_y) != targets.regions[0]:
        return region
    plans.waypoints[agent, 0, 0], plans.waypoints[agent, 0, 1] = to_x, to_y
    plans.length[agent], plans.regions[agent, 0] = 1, targets.regions[0]
    return -1
