"""Agents sorted into a grid, and each one's nearest neighbours."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.intrinsics import scratch
from ...jit.kernel import in_place, inline, single
from ...jit.simd import LANES, NO_KEY, TAG_BITS, keep_nearest
from ..agent_arrays import ABSENT, SOLID

MOST_NEIGHBOURS = 10
NEIGHBOUR_RANGE = 4.0
MOST_BLOCKS = (1 << TAG_BITS) // LANES
_SAME_LEVEL = 1.5
_WIDTH, _DEPTH = 1.0, 2.5  # of a square; then those within reach in one row of squares mostly fit in LANES
_SPARE = NEIGHBOUR_RANGE + 1
_LEAST_SIDE = 16


class ProximityGrid(NamedTuple):
    """Agents in the order of their squares, row by row, so that neighbours are near in memory too.

    The grid wraps round, so crowds that are far apart cost nothing for the space between them.
    """

    size: Ints  # columns and rows, each a power of two
    starts: Ints  # square → its range of slots
    slots: Ints  # agent → slot, if it is present
    agents: Ints  # slot → agent
    x: Floats  # by slot
    y: Floats
    z: Floats


def new_grid(count: int) -> ProximityGrid:
    squares = max(16 * count, _LEAST_SIDE**2) + 2
    starts, slots, agents = (np.zeros(length, np.uint32) for length in (squares, count, count))
    return ProximityGrid(np.zeros(2, np.int64), starts, slots, agents, *np.zeros((3, count + LANES), np.float32))


@inline
def _square(x: float, y: float) -> tuple[int, int]:
    return math.floor(x * (1 / _WIDTH)), math.floor(y * (1 / _DEPTH))


@in_place
def sort_into_grid(position: Floats, presence: Ints, grid: ProximityGrid) -> int:
    """Returns the number of slots."""
    ends, starts, slots = scratch((4,), np.float32), grid.starts, grid.slots
    ends[0] = ends[1] = math.inf
    ends[2] = ends[3] = -math.inf
    for agent in range(0, len(position), 1 + len(position) // 2000):  # a few who are missed only wrap round
        for axis in range(2 if presence[agent] != ABSENT else 0):
            ends[axis] = min(ends[axis], position[agent, axis])
            ends[2 + axis] = max(ends[2 + axis], position[agent, axis])
    columns = rows = _LEAST_SIDE
    while 2 * columns * rows <= len(starts) - 2:
        spare_columns = columns * _WIDTH / (max(ends[2] - ends[0], 0) + _SPARE)
        spare_rows = rows * _DEPTH / (max(ends[3] - ends[1], 0) + _SPARE)
        if min(spare_columns, spare_rows) > 1:
            break
        columns, rows = (2 * columns, rows) if spare_columns < spare_rows else (columns, 2 * rows)
    grid.size[0], grid.size[1] = columns, rows
    for square in range(columns * rows + 2):
        starts[square] = 0
    for agent in range(len(position)):
        if presence[agent] != ABSENT:
            column, row = _square(position[agent, 0], position[agent, 1])
            slots[agent] = (row & rows - 1) * columns + (column & columns - 1)
            starts[np.uint64(slots[agent] + 2)] += 1
    count = 0
    for square in range(columns * rows + 2):
        count += starts[square]
        starts[square] = count
    for agent in range(len(position)):
        if presence[agent] != ABSENT:
            cursor = np.uint64(slots[agent] + 1)
            slot = slots[agent] = starts[cursor]
            starts[cursor] += 1
            grid.agents[slot], grid.x[slot], grid.y[slot] = agent, position[agent, 0], position[agent, 1]
            grid.z[slot] = position[agent, 2] if presence[agent] == SOLID else single(math.nan)  # on no level
    return count


@inline
def _gather(grid: ProximityGrid, slot: int, reach: float, blocks: Ints, keys: Ints) -> int:
    """Count the others on this level within `reach`, and keep the nearest. A key's tag leads to one of `blocks`."""
    x, y, columns, rows = grid.x[np.uint64(slot)], grid.y[np.uint64(slot)], grid.size[0], grid.size[1]
    limits = single(reach * reach), single(_SAME_LEVEL**2)
    (first_column, first_row), (last_column, last_row) = _square(x - reach, y - reach), _square(x + reach, y + reach)
    start, end = first_column & columns - 1, (last_column & columns - 1) + 1
    wraps, found, used = end <= start, 0, 0
    for lane in range(LANES):
        keys[lane] = NO_KEY
    for row in range(first_row, last_row + 1):
        base = (row & rows - 1) * columns
        for part in range(1 + wraps):
            low, high = (0, end) if part else (start, columns if wraps else end)
            block, stop = np.int64(grid.starts[np.uint64(base + low)]), np.int64(grid.starts[np.uint64(base + high)])
            while used < MOST_BLOCKS:
                more = keep_nearest(keys, used * LANES, grid.x, grid.y, grid.z, block, stop - block, slot, limits)
                blocks[np.uint64(used)] = block
                found, used, block = found + more, used + (more > 0), block + LANES
                if block >= stop:
                    break
    return found


@inline
def find_nearest(
    grid: ProximityGrid, slot: int, guess: float, blocks: Ints, keys: Ints, out: Ints
) -> tuple[int, float]:
    """Write the nearest neighbours' slots to `out`, nearest first. Returns how many, and a `guess` for next time.

    `guess` is a range that probably holds enough of them; it affects only the speed. `blocks` and `keys` are scratch.
    """
    reach = guess
    while True:
        found = _gather(grid, slot, reach, blocks, keys)
        if found >= MOST_NEIGHBOURS or reach >= NEIGHBOUR_RANGE:
            break
        reach = min(reach * 1.3, NEIGHBOUR_RANGE)
    for rank in range(MOST_NEIGHBOURS):
        tag = keys[rank] & (1 << TAG_BITS) - 1
        out[rank] = blocks[np.uint64(tag // LANES)] + tag % LANES if rank < found else slot
    if found < MOST_NEIGHBOURS:
        return found, NEIGHBOUR_RANGE
    furthest = out[MOST_NEIGHBOURS - 1]
    across, along = grid.x[furthest] - grid.x[np.uint64(slot)], grid.y[furthest] - grid.y[np.uint64(slot)]
    return MOST_NEIGHBOURS, min(math.sqrt(across * across + along * along) + 0.15, NEIGHBOUR_RANGE)
