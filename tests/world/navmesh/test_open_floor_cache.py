"""The shortcuts over open floor give what the cells and walls themselves would."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.sets import block, floor, pillar, quad, soup_of, stairs, wall
from vh_addon.base.progress import finish
from vh_addon.shot.model import FloorLimits, Shot
from vh_addon.world.build import build_world
from vh_addon.world.navmesh.floors import centres, sweep
from vh_addon.world.navmesh.open_floor_cache import STRIDE, are_level
from vh_addon.world.navmesh.walls import stride

BRIDGE, RAMP = floor(-12, 6, 12, 11, 3), quad((-14, -14, 0), (-4, -14, 2), (-4, -7, 2), (-14, -7, 0))
SET = floor(), pillar(-6, 0, 1), wall((5, -13), (9, -5)), stairs(), block(-2, -6, 2, -4, 0.1), BRIDGE, RAMP


@pytest.fixture(scope="module", params=[0.05, 0.2])
def world(request):
    return finish(build_world(soup_of(*SET), Shot((), floors=FloorLimits(cell=request.param))))


@numba.njit(error_model="numpy", _nrt=False)
def walk_both_ways(floors, walls, cells, lines, ends):
    for row in range(len(cells)):
        x, y, to_x, to_y = lines[row, 0], lines[row, 1], lines[row, 2], lines[row, 3]
        ends[0, row] = sweep(floors, cells[row], x, y, to_x, to_y)
        ends[1, row] = stride(floors, walls, cells[row], x, y, to_x, to_y)


@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_a_stride_ends_where_a_sweep_does_and_level_floor_is_level(world, seed):
    random, floors = np.random.default_rng(seed), world.floors
    cells = random.integers(0, len(floors.heights), 20_000)
    starts = centres(floors, cells)[:, :2] + random.uniform(-0.49, 0.49, (len(cells), 2)) * floors.cell
    moves, ends = random.uniform(-1, 1, starts.shape), np.empty((2, len(cells)), np.int64)
    walk_both_ways(floors, world.walls, cells, np.hstack([starts, starts + moves]), ends)
    assert np.array_equal(*ends) and 0 < np.mean(ends < 0) < 0.5
    level = are_level(world.walls.open_floor, cells) & (ends[0] >= 0) & (np.hypot(*moves.T) <= STRIDE)
    assert level.any() and np.array_equal(floors.heights[cells[level]], floors.heights[ends[0, level]])
    assert (world.walls.open_floor.firsts >= 0).any()
