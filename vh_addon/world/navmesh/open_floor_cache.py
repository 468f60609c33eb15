"""Floor that is level or far from walls, in two small tables. On a large set, to read a cell is to wait for memory."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Ints
from ...jit.intrinsics import prefetch
from ...jit.kernel import inline
from ..geometry.ground import TILE, tile_of
from .floors import Floors

STRIDE = 0.9  # metres
_CLOSE, _UNEVEN = 1, 2
_RUN_BITS = 6


class OpenFloor(NamedTuple):
    kinds: Ints  # for each run of cell numbers: _CLOSE if any is near a wall, _UNEVEN if within a STRIDE of a rise
    firsts: Ints  # (rows, columns): the first cell of a tile that is open and has one storey, or -1


def find_open_floor(floors: Floors, walled: Flags, uneven: Flags, clearance: Ints) -> OpenFloor:
    """`walled` and `uneven` say which tiles have a wall in range, and which a link between two heights."""
    starts, places = floors.starts[:: TILE * TILE], tuple((floors.places + np.array(floors.tiles.shape) // 2).T)
    filled, whole = np.diff(starts) > 0, np.zeros(len(walled), np.bool_)
    whole[filled] = np.minimum.reduceat(clearance, starts[:-1][filled]) > 0
    whole &= ~walled & (np.diff(starts) == TILE * TILE)
    firsts, rough = np.full(floors.tiles.shape, -1, np.int32), np.zeros(floors.tiles.shape, np.bool_)
    firsts[places], rough[places] = np.where(whole, starts[:-1], -1), uneven
    for axis in (0, 1) * math.ceil(STRIDE / (floors.cell * TILE)):
        rough |= np.roll(rough, 1, axis) | np.roll(rough, -1, axis)

    kinds = np.zeros((len(clearance) >> _RUN_BITS) + 1, np.uint8)
    for kind, chosen in ((_CLOSE, ~whole), (_UNEVEN, rough[places])):
        tiles = np.flatnonzero(filled & chosen)
        begun = np.bincount(starts[tiles] >> _RUN_BITS, minlength=len(kinds) + 1)
        ended = np.bincount((starts[tiles + 1] - 1 >> _RUN_BITS) + 1, minlength=len(kinds) + 1)
        kinds[np.cumsum(begun - ended)[:-1] > 0] |= kind
    return OpenFloor(kinds, firsts)


def are_level(open_floor: OpenFloor, cells: Ints) -> Flags:
    """Do as `is_level` for an array of cells."""
    return open_floor.kinds[cells >> _RUN_BITS] & _UNEVEN == 0


@inline
def is_level(open_floor: OpenFloor, cell: int) -> bool:
    """Whether a walk of a STRIDE from the cell is known to keep to its height."""
    return not open_floor.kinds[np.uint64(cell >> _RUN_BITS)] & _UNEVEN


@inline
def is_open(open_floor: OpenFloor, cell: int) -> bool:
    """Whether the cell is known to have no wall in range."""
    return not open_floor.kinds[np.uint64(cell >> _RUN_BITS)] & _CLOSE


@inline
def prefetch_kind(open_floor: OpenFloor, cell: int) -> None:
    prefetch(open_floor.kinds, cell >> _RUN_BITS)


@inline
def open_cell_at(floors: Floors, open_floor: OpenFloor, x: float, y: float) -> int:
    """The cell at a point in the open, or -1. A walk of up to a STRIDE from one such cell to another meets no wall."""
    column, row = math.floor(x / floors.cell), math.floor(y / floors.cell)
    first = tile_of(open_floor.firsts, column, row)
    return first + row % TILE * TILE + column % TILE if first >= 0 else -1
