"""The layered height field: cells to stand on, each linked to the neighbours that one can step to."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inline, inner, kernel
from ..geometry.ground import TILE, tile_of, tiles_within

# The four sides of a cell, anticlockwise from +x.
SIDE_X = (1, 0, -1, 0)
SIDE_Y = (0, 1, 0, -1)
_WIDEST_BEVEL = 0.3


class Floors(NamedTuple):
    cell: float
    tiles: Ints  # as in Ground
    places: Ints  # tile → (row, column), counted from the origin
    starts: Ints  # stack (a tile's column of cells) → its range of cells
    stacks: Ints  # cell → stack
    heights: Floats  # cell → the highest point of the floor in it
    links: Ints  # (cells, 4): the neighbour on each side, or -1


@inline
def stack_range(floors: Floors, column: int, row: int) -> tuple[int, int]:
    """Return the range of cells, from the lowest up, at a (column, row) counted from the world's origin."""
    tile = tile_of(floors.tiles, column, row)
    if tile < 0:
        return 0, 0
    stack = (tile * TILE + row % TILE) * TILE + column % TILE
    return floors.starts[stack], floors.starts[stack + 1]


@inline
def grid_position(floors: Floors, cell: int) -> tuple[int, int]:
    """Return a cell's (column, row), counted from the origin."""
    stack = floors.stacks[cell]
    tile = stack // (TILE * TILE)
    return floors.places[tile, 1] * TILE + stack % TILE, floors.places[tile, 0] * TILE + stack // TILE % TILE


def centres(floors: Floors, cells: Ints) -> Floats:
    """Return the middle of each cell: (cells, 3) metres from the world's origin."""
    stacks, points = floors.stacks[cells], np.empty((len(cells), 3))
    rows = stacks // TILE  # numpy divides by a constant many times as fast as it takes a remainder
    tiles = rows // TILE
    corners = floors.places.take(tiles, axis=0)
    points[:, 0] = (corners[:, 1] * TILE + (stacks - rows * TILE) + 0.5) * floors.cell
    points[:, 1] = (corners[:, 0] * TILE + (rows - tiles * TILE) + 0.5) * floors.cell
    points[:, 2] = floors.heights[cells]
    return points


def cells_within(floors: Floors, low: Floats, high: Floats) -> Ints:
    """Return the cells, in order, of all tiles that touch a rectangle, in (x, y) metres from the world's origin."""
    tiles = tiles_within(floors.tiles, floors.cell, low, high)
    tiles = tiles[tiles >= 0].astype(np.int64)
    first, last = floors.starts[tiles * TILE * TILE], floors.starts[(tiles + 1) * TILE * TILE]
    ends = np.cumsum(last - first)
    return np.repeat(last - ends, last - first) + np.arange(ends[-1] if len(ends) else 0)


@kernel
def link_cells(floors: Floors, ceilings: Floats, level: Flags, rise: float, step: float, headroom: float) -> None:
    """Fill `floors.links`. Neighbours link if they differ by at most `rise` metres and share `headroom` metres."""
    heights, links = floors.heights, floors.links
    for cell in range(len(heights)):
        column, row = grid_position(floors, cell)
        for side in range(2):
            first, last = stack_range(floors, column + SIDE_X[side], row + SIDE_Y[side])
            for other in range(first, last):
                room = min(ceilings[cell], ceilings[other]) - max(heights[cell], heights[other])
                if abs(heights[cell] - heights[other]) <= rise and room >= headroom:
                    links[cell, side], links[other, side + 2] = other, cell
    walkable = level.copy()
    for cell in range(len(heights)):
        if not level[cell]:
            walkable[cell] = _is_bevel(floors, level, cell, 0, step) or _is_bevel(floors, level, cell, 1, step)
    for cell in range(len(heights)):
        for side in range(4):
            if links[cell, side] >= 0 and not (walkable[cell] and walkable[links[cell, side]]):
                links[cell, side] = -1


@inner
def _is_bevel(floors: Floors, level: Flags, cell: int, side: int, step: float) -> bool:
    """Whether a steep cell is only the slanted face of a kerb, which one steps over."""
    ahead = behind = cell
    for _ in range(round(_WIDEST_BEVEL / floors.cell) + 1):
        if not level[ahead]:
            ahead = floors.links[ahead, side]
        elif not level[behind]:
            behind = floors.links[behind, side + 2]
        if ahead < 0 or behind < 0:
            return False
    return level[ahead] and level[behind] and abs(floors.heights[ahead] - floors.heights[behind]) <= step


@inner
def sweep(floors: Floors, cell: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """Return the cell that a straight walk from `cell` reaches, or -1 if blocked. x, y are from the world's origin."""
    column, row = grid_position(floors, cell)
    size = floors.cell
    to_column, to_row = math.floor(to_x / size), math.floor(to_y / size)
    while cell >= 0 and (column != to_column or row != to_row):
        next_x = ((column + (to_column > column)) * size - x) / (to_x - x)
        next_y = ((row + (to_row > row)) * size - y) / (to_y - y)
        if row == to_row or (column != to_column and next_x < next_y):
            side = 0 if to_column > column else 2
        else:
            side = 1 if to_row > row else 3
        cell, column, row = floors.links[cell, side], column + SIDE_X[side], row + SIDE_Y[side]
    return cell


@kernel
def flood(floors: Floors, seeds: Ints, allowed: Ints, rise: float) -> tuple[Ints, Ints]:
    """Spread from each seed cell in turn over links that rise by at most `rise` metres, within the sorted `allowed`.

    Returns, for each of `allowed`, the number of the seed that reached it and how many links away it is, or -1.
    """
    owners, distances = np.full(len(allowed), -1, np.int32), np.full(len(allowed), -1, np.int32)
    queue = np.empty(len(allowed), np.int64)
    for number in range(len(seeds)):
        queue[0] = find_sorted(allowed, 0, len(allowed), seeds[number])
        if queue[0] < 0 or owners[queue[0]] >= 0:
            continue
        owners[queue[0]], distances[queue[0]] = number, 0
        head, tail = 0, 1
        while head < tail:
            cell = allowed[queue[head]]
            for side in range(4):
                other = floors.links[cell, side]
                if other < 0 or abs(floors.heights[other] - floors.heights[cell]) > rise:
                    continue
                index = queue[head] + other - cell  # right, unless cells between the two are left out
                if not (0 <= index < len(allowed) and allowed[index] == other):
                    index = find_sorted(allowed, 0, len(allowed), other)
                if index >= 0 and owners[index] < 0:
                    owners[index], distances[index], queue[tail] = number, distances[queue[head]] + 1, index
                    tail += 1
            head += 1
    return owners, distances


@inner
def find_sorted(values: Ints, first: int, last: int, value: int) -> int:
    """Return where `value` is in the sorted `values[first:last]`, or -1."""
    while first < last:
        middle = (first + last) // 2
        if values[middle] == value:
            return middle
        if values[middle] < value:
            first = middle + 1
        else:
            last = middle
    return -1
