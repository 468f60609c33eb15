import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support.grid_maps import MARGIN, RADIUS, grid_world, length, locate, read_map, read_scenarios


def route_between(world, start, end):
    return world.route(RADIUS, locate(world, *start), locate(world, *end), MARGIN)


def cells_touched(world, route, reach):
    """The map's (rows, columns) within `reach` of the route, along either axis."""
    points = route.points + world.origin[:2]
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    x, y = (np.interp(np.arange(0, along[-1] + 0.05, 0.05), along, column)[:, None] for column in points.T)
    return np.floor(y + np.array([0, 0, reach, -reach])).astype(int), np.floor(
        x + np.array([reach, -reach, 0, 0])
    ).astype(int)


def connected(free, start):
    reached = np.zeros_like(free)
    reached[start[1], start[0]] = True
    for _ in range(free.size):
        around = np.pad(reached, 1)
        reached |= free & (around[2:, 1:-1] | around[:-2, 1:-1] | around[1:-1, 2:] | around[1:-1, :-2])
    return reached


@pytest.mark.parametrize(("name", "count"), [("lak304d", 773), ("Berlin_0_256", 930), ("64room_000", 2030)])
def test_every_scenario_is_solved_within_the_optimal_grid_length(data, name, count):
    path = data / "maps" / f"{name}.map"
    free, scenarios = read_map(path), read_scenarios(path)
    world = grid_world(free)
    routes = [route_between(world, row[:2], row[2:4]) for row in scenarios]
    assert len(routes) == count
    ends = np.array([route.points[[0, -1]] + world.origin[:2] for route in routes])
    assert ends.reshape(-1, 4) == pytest.approx(scenarios[:, :4] + 0.5, abs=0.15)
    assert np.mean([length(route) for route in routes]) <= scenarios[:, 4].mean()
    assert all(free[cells_touched(world, route, 0.05)].all() for route in routes[::10])


@settings(max_examples=60)
@given(arrays(bool, (7, 7), elements=st.sampled_from([True, True, False]), fill=st.nothing()), st.data())
def test_a_route_exists_exactly_when_cells_connect_and_keeps_off_the_walls(free, choices):
    assume(free.any())
    world, cells = grid_world(free), np.argwhere(free)[:, ::-1].tolist()
    start = choices.draw(st.sampled_from(cells))
    reached = connected(free, start)
    for x, y in cells:
        route = route_between(world, start, (x, y))
        assert bool(len(route.points)) == reached[y, x]
        if reached[y, x]:
            assert route.points[[0, -1]] + world.origin[:2] == pytest.approx(np.add([start, (x, y)], 0.5), abs=0.01)
            assert free[cells_touched(world, route, RADIUS - 0.1)].all()


def test_a_route_in_the_open_is_one_straight_line():
    route = route_between(grid_world(np.ones((30, 30), bool)), (1, 2), (28, 17))
    assert length(route) == pytest.approx(np.hypot(27, 15), abs=0.01)


def test_a_route_keeps_clear_of_a_corner_where_there_is_room():
    free = np.ones((12, 12), bool)
    free[:8, 5:7] = False
    world = grid_world(free)
    route = route_between(world, (1, 1), (10, 1))
    assert free[cells_touched(world, route, 0.35)].all()
    assert length(route) == pytest.approx(2 * np.hypot(3.5, 6.5) + 2 + 0.75, abs=0.75)
