"""The floor that a body of one radius can use, merged into rectangles joined by portals.

Searching these is hundreds of times less work than searching cells.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inline, inner, kernel
from ..geometry.ground import TILE
from .floors import Floors, grid_position, stack_range
from .walls import CLEARANCE_UNIT, Walls

_BLOCK = 32  # cells; no region crosses this lattice
_FINE_BLOCK = TILE  # where labels meet, as a region's centre must stand for all of it when costs are compared
_WARY_PACES = 8
INSET = 0.002  # points are kept this far inside a region, so that each lies in exactly one


class Regions(NamedTuple):
    of_cell: Ints  # cell → region, or -1 where the body does not fit
    bounds: Floats  # (regions, 4): right, far, left, near, in the order of a cell's sides
    starts: Ints  # region * 4 + side → its range of portals
    beyond: Ints  # portal → the region that it leads to, or -1 if that way is closed
    spans: Floats  # (portals, 2): where it starts and ends along the side
    islands: Ints  # region → a number shared by all regions that connect both ways
    behind: Ints  # portal → the region from which one can come through it, or -1
    costs: Floats  # region → how many metres of plain floor a metre of it is worth; infinite if it is closed
    labels: Ints  # region → its index in the shot's `ground`, or -1
    cheapest: float  # the least of `costs`
    plain: bool  # whether all costs are 1


def merge_regions(floors: Floors, walls: Walls, radius: float, labels: Ints, covers: list[Ints]) -> Regions:
    """Merge the cells that fit `radius` metres into rectangles. None holds two `labels`, or lies partly in a cover."""
    of_cell = np.where(walls.clearance >= round(radius / CLEARANCE_UNIT), np.int32(-2), np.int32(-1))
    blocks = np.full(len(floors.places), _BLOCK)
    if labels.strides[0]:  # else it is one value, broadcast
        of_cell -= (of_cell == -2) * (labels + np.int16(1))
        blocks[_where_labels_meet(floors, labels)] = _FINE_BLOCK
    unused = -3 - np.iinfo(np.int8).max - 1
    for cells in covers:
        kinds, numbers = np.unique(of_cell[cells], return_inverse=True)
        of_cell[cells], unused = unused - numbers, unused - len(kinds)
    rectangles = _grow_rectangles(floors, of_cell, blocks)
    bounds, starts, beyond, spans = _find_portals(floors, of_cell, rectangles)
    islands, costs = number_islands(starts, beyond), np.ones(len(bounds))
    return Regions(of_cell, bounds, starts, beyond, spans, islands, beyond, costs, labels[rectangles[:, 0]], 1.0, True)


def _where_labels_meet(floors: Floors, labels: Ints) -> Flags:
    """Which tiles are in a block with an edge between labels."""
    edge = np.zeros(len(labels), np.bool_)
    for beside in floors.links.T:
        edge |= (beside >= 0) & (labels[beside] != labels)
    block_of = floors.places // (_BLOCK // TILE) @ [1 << 32, 1]
    return np.isin(block_of, block_of[floors.stacks[edge] // (TILE * TILE)])


@kernel
def _grow_rectangles(floors: Floors, of_cell: Ints, blocks: Ints) -> Ints:
    """Merge free cells of one kind (a number below -1) into regions. Returns rows of (first cell, width, depth)."""
    links = floors.links
    rectangles, found = np.empty((1024, 3), np.int32), 0
    line = np.empty(_BLOCK, np.int32)
    for start in range(len(of_cell)):
        kind = of_cell[start]
        if kind >= -1:
            continue
        block = blocks[floors.stacks[start] // (TILE * TILE)]
        column, row = grid_position(floors, start)
        width, cell = 0, start
        while width < block - column % block and cell >= 0 and of_cell[cell] == kind:
            line[width], width, cell = cell, width + 1, links[cell, 0]
        depth, whole = 0, True
        while whole:
            depth += 1
            whole = depth < block - row % block
            for along in range(width):
                of_cell[line[along]] = found
                cell = line[along] = links[line[along], 1]
                whole = whole and cell >= 0 and of_cell[cell] == kind
                whole = whole and (along == 0 or links[cell, 2] == line[along - 1])
        if found == len(rectangles):
            rectangles = np.concatenate((rectangles, rectangles))
        rectangles[found, 0], rectangles[found, 1], rectangles[found, 2] = start, width, depth
        found += 1
    return rectangles[:found]


@kernel
def _find_portals(floors: Floors, of_cell: Ints, rectangles: Ints) -> tuple[Floats, Ints, Ints, Floats]:
    links, size = floors.links, floors.cell
    bounds, starts = np.empty((len(rectangles), 4)), np.zeros(len(rectangles) * 4 + 1, np.int64)
    most = 0
    for region in range(len(rectangles)):
        most += 2 * (rectangles[region, 1] + rectangles[region, 2])
    beyond, spans, found = np.empty(most, np.int32), np.empty((most, 2)), 0
    for region in range(len(rectangles)):
        width, depth = rectangles[region, 1], rectangles[region, 2]
        column, row = grid_position(floors, rectangles[region, 0])
        bounds[region, 0], bounds[region, 1] = (column + width) * size, (row + depth) * size
        bounds[region, 2], bounds[region, 3] = column * size, row * size
        for side in range(4):
            cell = rectangles[region, 0]
            for _ in range(width - 1 if side == 0 else depth - 1 if side == 1 else 0):
                cell = links[cell, side]
            offset, length = (column, width) if side % 2 else (row, depth)
            before = -1
            for along in range(offset, offset + length):
                other = of_cell[links[cell, side]] if links[cell, side] >= 0 else -1
                if other >= 0:
                    if other != before:
                        beyond[found], spans[found, 0] = other, along * size
                        found += 1
                    spans[found - 1, 1] = (along + 1) * size
                before, cell = other, links[cell, 1 - side % 2]
            starts[region * 4 + side + 1] = found
    return bounds, starts, beyond[:found].copy(), spans[:found].copy()


@kernel
def number_islands(starts: Ints, beyond: Ints) -> Ints:
    islands, stack = np.full(len(starts) // 4, -1, np.int32), np.empty(len(starts) // 4, np.int32)
    for seed in range(len(islands)):
        if islands[seed] >= 0:
            continue
        islands[seed], stack[0], pending = seed, seed, 1
        while pending:
            pending -= 1
            region = stack[pending]
            for portal in range(starts[region * 4], starts[region * 4 + 4]):
                if beyond[portal] >= 0 and islands[beyond[portal]] < 0:
                    islands[beyond[portal]], stack[pending] = seed, beyond[portal]
                    pending += 1
    return islands


@inline
def clamp_into(regions: Regions, region: int, x: float, y: float) -> tuple[float, float]:
    """Return the point just inside a region that is nearest to (x, y), in metres from the world's origin."""
    bounds = regions.bounds
    return (
        min(max(x, bounds[region, 2] + INSET), bounds[region, 0] - INSET),
        min(max(y, bounds[region, 3] + INSET), bounds[region, 1] - INSET),
    )


@inline
def cross(regions: Regions, region: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """Return the next region on a line between points from the world's origin: `region` at its end, -1 if blocked."""
    bounds = regions.bounds
    side_x, side_y = (0 if to_x > x else 2), (1 if to_y > y else 3)
    leaves_x = (bounds[region, side_x] - x) / (to_x - x) if to_x != x else math.inf
    leaves_y = (bounds[region, side_y] - y) / (to_y - y) if to_y != y else math.inf
    if min(leaves_x, leaves_y) >= 1:
        return region
    side, along = (side_x, y + leaves_x * (to_y - y)) if leaves_x < leaves_y else (side_y, x + leaves_y * (to_x - x))
    for portal in range(regions.starts[region * 4 + side], regions.starts[region * 4 + side + 1]):
        if regions.spans[portal, 0] - 1e-9 <= along <= regions.spans[portal, 1] + 1e-9:
            return regions.beyond[portal]
    return -1


@inner
def sight(regions: Regions, region: int, x: float, y: float, to_x: float, to_y: float) -> int:
    """Return the region in which a straight walk between points from the world's origin ends, or -1 at a wall."""
    while True:
        following = cross(regions, region, x, y, to_x, to_y)
        if following < 0 or following == region:
            return following
        region = following


@inner
def region_near(floors: Floors, walls: Walls, regions: Regions, cell: int) -> int:
    """Return the region of a cell or, for one squeezed against a wall, the first that lies away from the wall."""
    for pace in range(32):
        if regions.of_cell[cell] >= 0:
            break
        roomiest = cell
        for side in range(4):
            beside = floors.links[cell, side]
            for other in (beside, floors.links[beside, (side + 1) % 4]):
                if beside >= 0 and other >= 0 and walls.clearance[other] > walls.clearance[roomiest]:
                    # Landing in a shut door would let one out on its far side.
                    region = regions.of_cell[other]
                    if pace >= _WARY_PACES or region < 0 or regions.costs[region] < math.inf:
                        roomiest = other
        cell = roomiest
    return regions.of_cell[cell]


@inner
def cell_in(floors: Floors, regions: Regions, region: int, x: float, y: float) -> int:
    """Return a region's cell at (x, y), in metres from the world's origin, or -1."""
    first, last = stack_range(floors, math.floor(x / floors.cell), math.floor(y / floors.cell))
    for cell in range(first, last):
        if regions.of_cell[cell] == region:
            return cell
    return -1
