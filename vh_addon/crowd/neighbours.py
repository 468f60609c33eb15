"""Agents sorted into a grid, and each one's nearest neighbours."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..kernel import inline, kernel
from .lanes import LANES, count_smaller, lowest_bit, within

MOST_NEIGHBOURS = 10
NEIGHBOUR_RANGE = 4.0
_SAME_LEVEL = np.float32(1.5)
_SQUARE = 2.0
_SLOT_BITS = 10
MOST_CANDIDATES = 1 << _SLOT_BITS
_KEY_SCALE = np.float32(65536)


class Grid(NamedTuple):
    """Agents in the order of their squares, row by row, so that neighbours are near in memory too.

    The grid wraps round, so crowds that are far apart cost nothing for the space between them.
    """

    left: float
    near: float
    columns: int
    rows: int
    starts: Ints  # square → its range of slots
    agents: Ints  # slot → agent
    x: Floats
    y: Floats
    z: Floats


@kernel
def sort_into_grid(position: Floats) -> Grid:
    count = len(position)
    left = near = math.inf
    right = far = -math.inf
    for agent in range(count):
        left, right = min(left, position[agent, 0]), max(right, position[agent, 0])
        near, far = min(near, position[agent, 1]), max(far, position[agent, 1])
    left, near = left - NEIGHBOUR_RANGE - _SQUARE, near - NEIGHBOUR_RANGE - _SQUARE
    columns, rows = 16, 16
    while columns * rows < 8 * count:
        spare_columns = columns * _SQUARE / (right + NEIGHBOUR_RANGE - left)
        spare_rows = rows * _SQUARE / (far + NEIGHBOUR_RANGE - near)
        if min(spare_columns, spare_rows) > 1:
            break
        columns, rows = (2 * columns, rows) if spare_columns < spare_rows else (columns, 2 * rows)
    starts, squares = np.zeros(columns * rows + 2, np.uint32), np.empty(count, np.uint32)
    for agent in range(count):
        column, row = int((position[agent, 0] - left) / _SQUARE), int((position[agent, 1] - near) / _SQUARE)
        squares[agent] = (row & rows - 1) * columns + (column & columns - 1)
        starts[squares[agent] + 2] += 1
    for square in range(1, len(starts)):
        starts[square] += starts[square - 1]
    agents = np.empty(count, np.uint32)
    x, y, z = np.zeros(count + LANES, np.float32), np.zeros(count + LANES, np.float32), np.empty(count, np.float32)
    for agent in range(count):
        slot = starts[squares[agent] + 1]
        starts[squares[agent] + 1] += 1
        agents[slot], x[slot], y[slot], z[slot] = agent, position[agent, 0], position[agent, 1], position[agent, 2]
    return Grid(left, near, columns, rows, starts, agents, x, y, z)


@inline
def _gather(grid: Grid, slot: int, reach: float, slots: Ints, keys: Ints) -> int:
    """List the others on this level within `reach`. A key holds the squared distance, then the place in the list."""
    x, y, z, limit = grid.x[slot], grid.y[slot], grid.z[slot], np.float32(reach * reach)
    first_column, last_column = int((x - reach - grid.left) / _SQUARE), int((x + reach - grid.left) / _SQUARE)
    start, end = first_column & grid.columns - 1, (last_column & grid.columns - 1) + 1
    wraps, found = end <= start, 0
    for row in range(int((y - reach - grid.near) / _SQUARE), int((y + reach - grid.near) / _SQUARE) + 1):
        base = (row & grid.rows - 1) * grid.columns
        for part in range(1 + wraps):
            low, high = (0, end) if part else (start, grid.columns if wraps else end)
            block, stop = np.int64(grid.starts[np.uint64(base + low)]), np.int64(grid.starts[np.uint64(base + high)])
            while block < stop and found < MOST_CANDIDATES - 2 * LANES:
                bits = within(grid.x, grid.y, block, x, y, limit) & (1 << min(int(stop - block), LANES)) - 1
                while bits:
                    other = np.uint64(block + lowest_bit(bits))
                    across, along = grid.x[other] - x, grid.y[other] - y
                    slots[np.uint64(found)] = other
                    keys[np.uint64(found)] = (
                        np.int32((across * across + along * along) * _KEY_SCALE) << _SLOT_BITS | found
                    )
                    found += (abs(grid.z[other] - z) < _SAME_LEVEL) & (other != np.uint64(slot))
                    bits &= bits - 1
                block += LANES
    return found


@inline
def find_nearest(grid: Grid, slot: int, guess: float, slots: Ints, keys: Ints, out: Ints) -> tuple[int, float]:
    """Write the nearest neighbours' slots to `out`, nearest first. Returns how many, and a `guess` for next time.

    `guess` is a range that probably holds enough of them; it affects only the speed. `slots` and `keys` are scratch.
    """
    reach = guess
    while True:
        found = _gather(grid, slot, reach, slots, keys)
        if found >= MOST_NEIGHBOURS or reach >= NEIGHBOUR_RANGE:
            break
        reach = min(reach * 1.3, NEIGHBOUR_RANGE)
    for spare in range(LANES):
        keys[np.uint64(found + spare)] = 0x7FFFFFFF
    # Counting the smaller keys ranks each one without the mispredicted branches of a sort.
    furthest = 0
    for candidate in range(found):
        rank = count_smaller(keys, 0, keys[candidate])
        for block in range(LANES, found, LANES):
            rank += count_smaller(keys, block, keys[candidate])
        out[np.uint64(min(rank, MOST_NEIGHBOURS))] = slots[candidate]
        furthest = max(furthest, keys[candidate] * (rank < MOST_NEIGHBOURS))
    if found < MOST_NEIGHBOURS:
        return found, NEIGHBOUR_RANGE
    return MOST_NEIGHBOURS, min(math.sqrt((furthest >> _SLOT_BITS) / _KEY_SCALE) + 0.08, NEIGHBOUR_RANGE)
