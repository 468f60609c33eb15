"""Triangles become solid spans in each column of cells; the top of a span, with head room above it, is a cell.

Normals are ignored and every triangle fills each column that it touches, so flipped faces, walls without
thickness and cracks between boards all behave.
"""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...jit.kernel import inner, kernel
from ..geometry.clipping import MOST_CORNERS, clip_between, extent, load_triangle
from ..geometry.ground import TILE, Ground

_MOST_STOREYS = 256
_BOTTOM, _TOP, _LEVEL_TOP = 0, 1, 2


@inner
def _add_span(spans: Floats, counts: Ints, column: int, bottom: float, top: float, level: bool, gap: float) -> None:
    """Insert into the column's sorted spans, merging with those less than `gap` away."""
    count = counts[column]
    level_top = top if level else -math.inf
    first = 0
    while first < count and spans[column, first, _TOP] + gap <= bottom:
        first += 1
    last = first
    while last < count and spans[column, last, _BOTTOM] - gap < top:
        bottom, top = min(bottom, spans[column, last, _BOTTOM]), max(top, spans[column, last, _TOP])
        level_top = max(level_top, spans[column, last, _LEVEL_TOP])
        last += 1
    growth = first + 1 - last
    if count + growth > _MOST_STOREYS:
        return
    for moved in range(count - last):
        span = count - 1 - moved if growth > 0 else last + moved
        for part in range(3):
            spans[column, span + growth, part] = spans[column, span, part]
    spans[column, first, _BOTTOM], spans[column, first, _TOP], spans[column, first, _LEVEL_TOP] = bottom, top, level_top
    counts[column] = count + growth


@kernel
def rasterise(
    ground: Ground, level: Flags, places: Ints, first: int, last: int, step: float, headroom: float
) -> tuple[Ints, Floats]:
    """Rasterise tiles `first` to `last`, at `places`. Returns (tiles, TILE²) counts of cells, and the (cells, 3).

    A cell is a row of (height, ceiling, 1 if it is level enough to stand on).
    """
    size = ground.cell
    triangle, strip, piece = np.empty((MOST_CORNERS, 3)), np.empty((MOST_CORNERS, 3)), np.empty((MOST_CORNERS, 3))
    spans = np.empty((TILE * TILE, _MOST_STOREYS, 3))
    counts = np.zeros((last - first, TILE * TILE), np.int32)
    cells = np.empty(((last - first + _MOST_STOREYS) * TILE * TILE, 3), np.float32)
    found = 0
    for tile in range(first, last):
        left, near = places[tile, 1] * TILE, places[tile, 0] * TILE
        filled = counts[tile - first]
        for member in range(ground.starts[tile], ground.starts[tile + 1]):
            number = ground.members[member]
            load_triangle(ground.corners, number, triangle)
            low, high = extent(triangle, 3, 1)
            lowest, highest = extent(triangle, 3, 2)
            for row in range(max(math.floor(low / size), near), min(math.floor(high / size) + 1, near + TILE)):
                count = clip_between(triangle, 3, 1, row * size, (row + 1) * size, strip)
                if count == 0:
                    continue
                start, end = extent(strip, count, 0)
                for column in range(max(math.floor(start / size), left), min(math.floor(end / size) + 1, left + TILE)):
                    bottom, top = lowest, highest
                    if highest - lowest > 1e-4:
                        corners = clip_between(strip, count, 0, column * size, (column + 1) * size, piece)
                        if corners == 0:
                            continue
                        bottom, top = extent(piece, corners, 2)
                    _add_span(spans, filled, (row - near) * TILE + column - left, bottom, top, level[number], headroom)
        if found + _MOST_STOREYS * TILE * TILE > len(cells):
            cells = np.concatenate((cells, cells))
        for column in range(TILE * TILE):
            for span in range(filled[column]):
                top = spans[column, span, _TOP]
                cells[found, 0] = top
                cells[found, 1] = spans[column, span + 1, _BOTTOM] if span + 1 < filled[column] else math.inf
                cells[found, 2] = top - spans[column, span, _LEVEL_TOP] <= step
                found += 1
    return counts, cells[:found]
