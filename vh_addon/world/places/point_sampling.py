"""Points spread over floor, none too near another."""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.rng import draw
from ...jit.kernel import kernel
from ..model import World
from ..navmesh.floors import centres
from ..navmesh.walls import CLEARANCE_UNIT

_STOREY = 1.5
_MOST_CANDIDATES = 300_000
_CANDIDATES_PER_POINT = 60


def scatter(
    world: World, cells: Ints, radius: float, wanted: int, seed: int, name: str, weights: Floats | None = None
) -> tuple[Ints, Floats]:
    """Draw cells in a random order, and (n, 3) points in them, from the world's origin, that fit `radius` metres.

    Cells with higher `weights` tend to come first.
    """
    floors = world.floors
    # Keyed by position rather than by the cell's number, which any edit to the set would change.
    points = centres(floors, cells)
    keys = np.round((points + world.origin) / floors.cell).astype(np.int64) @ [1, 1 << 24, 1 << 48]
    draws = draw(seed, name, "order", keys)
    ranks = draws if weights is None else -np.log1p(-draws) / weights
    most = min(max(_MOST_CANDIDATES, _CANDIDATES_PER_POINT * wanted), len(ranks))
    order = np.argpartition(ranks, most - 1)[:most] if most < len(ranks) else np.arange(most)
    order = order[np.argsort(ranks[order])]
    cells, keys, points = cells[order], keys[order], points.take(order, axis=0)
    play = np.clip(1.4 * (world.walls.clearance[cells] * CLEARANCE_UNIT - radius), 0, 0.9 * floors.cell)
    for axis in range(2):
        points[:, axis] += (draw(seed, name, f"offset {axis}", keys) - 0.5) * play
    return cells, points


def clear_of(points: Floats, radius: float, taken: Floats) -> Flags:
    """Flag the (n, 3) points where a body of `radius` metres is clear of `taken`: rows of (x, y, z, radius)."""
    clear, grown = np.zeros(len(points), np.bool_), np.add(taken, [0, 0, 0, radius])
    clear[pick_apart(np.ascontiguousarray(points), np.zeros(1), len(points), grown, 0.0)] = True
    return clear


@kernel
def pick_apart(points: Floats, spacings: Floats, wanted: int, taken: Floats, radius: float) -> Ints:
    """Pick the rows of up to `wanted` of the (n, 3) points, in passes at each of the falling `spacings`, in metres.

    The first picks do not depend on `wanted`. `taken` holds rows of (x, y, z, radius) of others, to keep clear of.
    """
    side = max(spacings[0], 2.0 + 1e-6)  # no two radii add up to more
    buckets = 4 * (wanted + len(taken)) + 61
    heads, following = np.full(buckets, -1, np.int32), np.empty(len(taken) + wanted, np.int32)
    placed, picked, count = np.empty((len(taken) + wanted, 4)), np.empty(wanted, np.int64), 0
    for entry in range(len(taken) + len(spacings) * len(points)):
        if count == len(taken) + wanted:
            break
        known = entry < len(taken)
        source, row = (taken, entry) if known else (points, (entry - len(taken)) % len(points))
        x, y, z = source[row, 0], source[row, 1], source[row, 2]
        bucket = math.floor(x / side) + 7919 * math.floor(y / side)
        clear = True
        for beside in range(0 if known else 9):
            other = heads[(bucket + beside % 3 - 1 + 7919 * (beside // 3 - 1)) % buckets]
            while clear and other >= 0:
                least = max(spacings[(entry - len(taken)) // len(points)], radius + placed[other, 3])
                apart = (placed[other, 0] - x) ** 2 + (placed[other, 1] - y) ** 2
                clear = apart >= least * least or abs(placed[other, 2] - z) > _STOREY
                other = following[other]
        if clear:
            placed[count, 0], placed[count, 1], placed[count, 2] = x, y, z
            placed[count, 3] = taken[row, 3] if known else radius
            if placed[count, 3] > 0:
                following[count], heads[bucket % buckets] = heads[bucket % buckets], count
            if not known:
                picked[count - len(taken)] = row
            count += 1
    return picked[: count - len(taken)]
