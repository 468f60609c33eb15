"""The avoidance's two solvers against brute force."""

import math

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vh_addon.crowd.agent_arrays import SOLID
from vh_addon.crowd.avoidance.neighbours import (
    MOST_BLOCKS,
    MOST_NEIGHBOURS,
    NEIGHBOUR_RANGE,
    find_nearest,
    new_grid,
    sort_into_grid,
)
from vh_addon.jit.simd import LANES
from vh_addon.maths.half_planes import least_violation, solve

TOP = 1.5
_AXIS = np.linspace(-TOP, TOP, 201)
_SQUARE = np.stack(np.meshgrid(_AXIS, _AXIS), axis=-1).reshape(-1, 2)
VELOCITIES = _SQUARE[np.linalg.norm(_SQUARE, axis=1) <= TOP]
# Round angles, so that parallel and opposed planes are common.
PLANES = st.lists(
    st.tuples(st.integers(0, 23).map(lambda turn: math.radians(15 * turn)), st.floats(-2, 1)), max_size=10
)


@numba.njit
def choose(planes, wish_x, wish_y):
    count = planes.shape[1]
    x, y, met = solve(planes, count, TOP, wish_x, wish_y, False)
    if met < count:
        x, y = least_violation(planes, 0, met, count, TOP, x, y, np.empty_like(planes))
    return x, y


@settings(max_examples=300)
@given(PLANES, st.floats(-2, 2), st.floats(-2, 2))
def test_the_velocity_is_the_nearest_allowed_or_else_the_least_harmful(edges, wish_x, wish_y):
    planes = np.array([(math.cos(turn), math.sin(turn), least) for turn, least in edges]).reshape(-1, 3).T.copy()

    def harm(velocities):
        return (planes[2] - velocities @ planes[:2]).max(axis=-1, initial=0)

    chosen, harms = np.array(choose(planes, wish_x, wish_y)), harm(VELOCITIES)
    assert np.linalg.norm(chosen) <= TOP + 1e-6
    assert harm(chosen) <= harms.min() + 1e-5
    allowed = VELOCITIES[(planes[2] - VELOCITIES @ planes[:2] < -1e-5).all(axis=1)]
    nearest = np.linalg.norm(allowed - (wish_x, wish_y), axis=1).min(initial=math.inf)
    assert math.dist(chosen, (wish_x, wish_y)) <= nearest + 1e-5


@numba.njit
def neighbours_of(grid, slot, guess, slots, keys, out):
    return find_nearest(grid, slot, guess, slots, keys, out)[0]


@settings(max_examples=100)
@given(st.integers(0, 1000), st.integers(1, 150), st.sampled_from([2, 10, 40]), st.floats(0.08, 4), st.integers(0, 500))
def test_the_nearest_neighbours_are_those_that_brute_force_finds(seed, count, side, guess, far):
    random = np.random.default_rng(seed)
    points = random.uniform(0, side, (count, 3)).astype(np.float32)
    points[:, 2] = 3 * random.integers(0, 2, count)
    points[::2, 0] += far  # a second crowd, which the grid wraps onto the first
    grid, out = new_grid(count), np.empty(MOST_NEIGHBOURS, np.uint32)
    assert sort_into_grid(points, np.full(count, SOLID, np.uint8), grid) == count
    slots, keys = np.empty(MOST_BLOCKS, np.uint32), np.empty(LANES, np.int32)
    for slot, agent in enumerate(grid.agents):
        apart = np.linalg.norm(points[:, :2] - points[agent, :2], axis=1)
        apart[(points[:, 2] != points[agent, 2]) | (np.arange(count) == agent)] = math.inf
        found = grid.agents[out[: neighbours_of(grid, slot, guess, slots, keys, out)]]
        assert len(set(found)) == len(found)
        assert apart[found] == pytest.approx(np.sort(apart[apart < NEIGHBOUR_RANGE])[:MOST_NEIGHBOURS], abs=2e-3)
