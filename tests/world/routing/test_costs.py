import heapq
import math
from dataclasses import replace

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sets import block, floor, soup_of, turned, wall
from vh_addon.base.progress import finish
from vh_addon.shot.model import Shot
from vh_addon.shot.places import Box, GroundLabel
from vh_addon.shot.things import Key, Thing
from vh_addon.world.build import build_world
from vh_addon.world.navmesh.floors import centres
from vh_addon.world.navmesh.nearest_floor import cells_near
from vh_addon.world.routing.costs import best_sight
from vh_addon.world.routing.routes import trace_route
from vh_addon.world.routing.search import EVERYWHERE, search

RADIUS = 0.22
OPEN = frozenset()


@numba.njit
def looks(regions, region, x, y, to_x, to_y):
    return best_sight(regions, region, x, y, to_x, to_y)


def patch(left, near, right, far, cost, turn=0):
    return GroundLabel("patch", places=(Box("box", (left, near, 0), (right, far, 1), turn),), cost=cost)


def parked(x, y, size, turn=0, z=0):
    return Thing(f"at {x} {y} {z}", size=size, keys=(Key(1, (x, y, z), turn),))


def world_of(parts, ground=(), things=(), labels=None):
    soup = soup_of(*parts)
    soup = replace(soup, labels=np.array(labels)[soup.owners]) if labels else soup
    return finish(build_world(soup, Shot((), ground=tuple(ground), things=tuple(things))))


def priced(parts, *ground):
    world = world_of(parts, ground)
    return world, world.passable(RADIUS, tuple(label.cost for label in ground), OPEN)


def cells_at(world, *points):
    points = np.array([(*point, 0)[:3] for point in points], float)
    return cells_near(world.floors, world.walls, points - world.origin, 0.5)


def route(world, regions, start, end, margin=0.0, share=1.0, shared=False):
    first, last = regions.of_cell[cells_at(world, start, end)].tolist()
    ends = np.array([start, end], float) - world.origin[:2]
    field = search(regions, world.floors.cell, np.array([last], np.int32), ends[1:], EVERYWHERE if shared else first)
    found = trace_route(world.floors, world.walls, regions, field, first, *map(tuple, ends), margin, share)
    return found.points + world.origin[:2]


def metres_by_cost(world, regions, points):
    along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
    stations = (np.arange(4000) + 0.5) * along[-1] / 4000
    cells = cells_at(world, *np.column_stack([np.interp(stations, along, axis) for axis in points.T]))
    costs, counts = np.unique(regions.costs[regions.of_cell[cells]], return_counts=True)
    return dict(zip(costs.tolist(), counts * along[-1] / 4000))


def dijkstra(world, regions, start, end):
    """The least cost over cells and their eight neighbours."""
    (first, last), links = cells_at(world, start, end).tolist(), world.floors.links.tolist()
    costs = np.where(regions.of_cell >= 0, regions.costs[regions.of_cell], math.inf).tolist()
    heap, done = [(0.0, first)], set()
    while heap:
        total, cell = heapq.heappop(heap)
        if cell == last:
            return total * world.floors.cell
        if cell in done:
            continue
        done.add(cell)
        for side, beside in enumerate(links[cell]):
            if beside >= 0 and costs[beside] < math.inf:
                for other, length in ((beside, 1), (links[beside][(side + 1) % 4], math.sqrt(2))):
                    if other >= 0 and other not in done and costs[other] < math.inf:
                        heapq.heappush(heap, (total + length * (costs[cell] + costs[other]) / 2, other))
    return math.inf


def test_a_cell_takes_the_last_label_of_the_surface_that_one_stands_on():
    parts = [floor(), floor(0, 0, 4, 4, 0.001), floor(-4, 0, -1, 4), floor(5, 0, 8, 4, 3), block(0, -6, 4, -2, 0.15)]
    ground = [patch(-9, -9, -7, -7, 1), GroundLabel("road"), GroundLabel("paint"), patch(3, 3, 6, 6, 1)]
    world = world_of(parts, ground, labels=[1, 2, 2, -1, -1])
    points = [(-8, -8), (1, 1), (-2, 2), (7, 1, 3), (7, 1), (2, -4, 0.15), (3.5, 3.5)]
    assert world.labels[cells_at(world, *points)].tolist() == [1, 2, 2, -1, 1, -1, 3]


def test_regions_hold_one_label_and_lie_wholly_in_or_out_of_each_rest():
    world = world_of([floor()], [patch(-3, -2, 4, 1, 2, 25)], [parked(0, 0, (4, 2, 1), 70), parked(1, 1, (3, 1, 1))])
    regions = world.regions(RADIUS)
    cells = np.flatnonzero(regions.of_cell >= 0)
    assert (regions.labels[regions.of_cell[cells]] == world.labels[cells]).all()
    assert (regions.costs == 1).all()
    points = (centres(world.floors, cells) + world.origin)[:, :2]
    outside = np.hypot(*np.maximum(np.abs(points - 1) - [1.5, 0.5], 0).T)
    assert (np.isin(regions.of_cell[cells], world.covered(RADIUS, 1)) == (outside <= RADIUS - 0.08)).all()


def test_a_rest_covers_only_its_own_level():
    world = world_of([floor()], things=[parked(0, 0, (2, 2, 0.2)), parked(5, 0, (2, 2, 1), z=2.5)])
    assert [len(world.covered(RADIUS, rest)) for rest in range(2)] == [0, 0]
    assert world.passable(RADIUS, (), frozenset({0, 1})) is world.regions(RADIUS)


@pytest.mark.parametrize("turn", [0, 30, 45])
@pytest.mark.parametrize("radius", [0.1, RADIUS])
def test_a_shut_door_seals_a_room_but_lets_out_whoever_is_in_it(turn, radius):
    room = turned(wall((0, 0.6), (0, 4), (-6, 4), (-6, -4), (0, -4), (0, -0.6)), turn)
    world = world_of([floor(), room], things=[parked(0, 0, (0.01, 1.2, 2), turn)])
    inside, outside = turned([(-3, 1, 0), (3, 1, 0)], turn)[:, :2]
    shut = world.passable(radius, (), frozenset({0}))
    assert len(route(world, world.passable(radius, (), OPEN), inside, outside))
    assert not len(route(world, shut, inside, outside))
    assert not len(route(world, shut, outside, (0, 0)))
    assert len(route(world, shut, (0, 0), outside))
    assert len(set(shut.islands[shut.of_cell[cells_at(world, inside, outside)]])) == 2
    assert shut is world.passable(radius, (), frozenset({0}))


def test_forbidden_ground_is_left_by_the_shortest_way_and_never_entered():
    world, regions = priced([floor()], patch(-5, -5, 5, 5, math.inf))
    assert math.inf not in metres_by_cost(world, regions, route(world, regions, (-9, 0), (9, 1)))
    assert metres_by_cost(world, regions, route(world, regions, (-4, 0), (9, 1)))[math.inf] == pytest.approx(1, abs=0.2)
    assert not len(route(world, regions, (-9, 0), (0, 0)))


@pytest.mark.parametrize(("cost", "crossed"), [(1.2, 2), (50, 0), (1000, 0)])
def test_dear_ground_is_crossed_only_where_that_is_cheaper(cost, crossed):
    world, regions = priced([floor()], patch(-1, -8, 1, 8, cost))
    points = route(world, regions, (-6, 0), (6, 0))
    assert metres_by_cost(world, regions, points).get(cost, 0) == pytest.approx(crossed, abs=0.1)
    assert len(points) == (2 if crossed else 4)


def test_cheap_ground_is_worth_a_detour():
    world, regions = priced([floor()], patch(-12, 3, 12, 4, 0.1))
    assert metres_by_cost(world, regions, route(world, regions, (-10, 0), (10, 0)))[0.1] > 18


def test_a_route_over_ground_of_one_cost_is_straight():
    world, regions = priced([floor()], patch(-16, -16, 16, 16, 3), patch(-4, -3, 2, 5, 3, 20))
    assert len(route(world, regions, (-10, -7), (9, 4))) == 2


@pytest.mark.parametrize(("cost", "y", "straight"), [(5, 0, False), (5, 9, True), (0.5, 9, False)])
def test_a_straight_walk_needs_no_search_only_over_the_cheapest_ground(cost, y, straight):
    world, regions = priced([floor()], patch(-1, -8, 1, 8, cost))
    first, last = regions.of_cell[cells_at(world, (-6, y), (6, y))]
    ends = np.array([(-6, y), (6, y)]) - world.origin[:2]
    assert looks(regions, first, *ends.ravel()) == (last if straight else -1)


def crossing_spread(world, regions, start, end):
    """Where walkers with different shares cross x = 0."""
    routes = [route(world, regions, start, end, 1.5, share, shared=True) for share in np.linspace(0.1, 1, 8)]
    assert all(
        metres_by_cost(world, regions, points)[1] > 0.99 * np.hypot(*np.diff(points.T)).sum() for points in routes
    )
    return np.ptp([np.interp(0, *points.T) for points in routes])


@pytest.mark.parametrize("cost", [8, math.inf])
def test_a_crowd_fans_out_round_dear_ground_and_across_a_crosswalk(cost):
    assert crossing_spread(*priced([floor()], patch(-2, -15, 2, 3, cost)), (-9, -6), (9, -6)) > 0.8
    street = priced([floor()], patch(-3, -15, 3, 15, cost), patch(-3, 2, 3, 5, 1))
    assert crossing_spread(*street, (-9, -6), (9, -6)) > 0.8
    assert crossing_spread(*street, (-9, -6), (9, 13)) > 0.8


def test_a_crowd_fans_out_round_a_parked_car():
    world = world_of([floor()], things=[parked(0, -4, (2, 10, 1.5))])
    assert crossing_spread(world, world.passable(RADIUS, (), frozenset({0})), (-9, -2), (9, -2)) > 0.8


def random_case(seed):
    random = np.random.default_rng(seed)
    ground = []
    for _ in range(4):
        centre, half = random.uniform(-4, 4, 2), random.uniform(0.3, [5, 1.5])
        cost, turn = (
            random.choice([0.1, 0.5, 1.5, 3, 10, 1000, math.inf]),
            random.choice([0, 90, random.uniform(0, 180)]),
        )
        ground.append(patch(*(centre - half), *(centre + half), float(cost), turn))
    world, regions = priced([floor(-7, -7, 7, 7), wall(*random.uniform(-4, 4, (2, 2)))], *ground)
    return world, regions, (-6.2, random.uniform(-6, 6)), (6.2, random.uniform(-6, 6))


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.booleans())
def test_a_route_costs_about_as_little_as_the_best_over_cells(seed, shared):
    world, regions, start, end = random_case(seed)
    if np.isinf(regions.costs[regions.of_cell[cells_at(world, start)]]):
        return
    points, best = route(world, regions, start, end, shared=shared), dijkstra(world, regions, start, end)
    assert bool(len(points)) == (best < math.inf)
    if len(points):
        assert points[[0, -1]] == pytest.approx(np.array([start, end]), abs=0.01)
        assert (
            sum(cost * metres for cost, metres in metres_by_cost(world, regions, points).items()) <= 1.15 * best + 0.5
        )
