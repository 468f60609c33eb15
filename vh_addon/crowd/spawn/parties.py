"""People who walk together, and start side by side."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.rng import draw
from ...shot.model import Group
from ...world.model import World
from ...world.navmesh.nearest_floor import cells_near
from ...world.places.areas import Area, depths
from ...world.places.point_sampling import clear_of, pick_apart

_SHOULDER_TO_SHOULDER = 0.6
_GAPS = (3.0, 2.0, 1.2, 0.7, 0.2)  # between parties, from a roomy place to a full one
_NOBODY = np.empty((0, 4))


def parties(group: Group, seed: int) -> Ints:
    """Return, for each member of a group, the number of its party's first member."""
    (least, most), members = group.party, np.arange(group.count)
    sizes = least + (draw(seed, group.seed_name, "party", members) * (most - least + 1)).astype(np.int64)
    firsts = np.cumsum(sizes) - sizes
    return np.asarray(firsts[np.searchsorted(firsts, members, "right") - 1])


def party_spacing(group: Group) -> float:
    return max(_SHOULDER_TO_SHOULDER, 2 * group.radius + 0.1)


def place_rows(
    world: World, area: Area, usable: Ints, middles: Floats, headings: Floats, group: Group, seed: int, taken: Floats
) -> tuple[Floats, Ints] | None:
    """Each party in a row across the heading of one of `middles`, on `usable` cells. None if they do not all fit."""
    firsts, sizes = np.unique(parties(group, seed), return_counts=True)
    points, cells = np.empty((group.count, 3)), np.empty(group.count, np.int64)
    across = np.column_stack([-np.sin(headings), np.cos(headings), np.zeros(len(headings))]) * party_spacing(group)
    for size in np.unique(sizes)[::-1].tolist():
        members = firsts[sizes == size, None] + np.arange(size)
        # The points between members are tried too, so that no wall parts them.
        rows = middles[:, None] + across[:, None] * (np.arange(2 * size - 1) - size + 1)[:, None] / 2
        flat = rows.reshape(-1, 3)
        under = cells_near(world.floors, world.walls, flat, 0.0)
        flat[:, 2] = world.floors.heights[under]
        whole = (np.isin(under, usable) & (depths(area.shape, flat) >= 0)).reshape(len(rows), -1).all(axis=1)
        rows, under = rows[whole, ::2], under.reshape(len(rows), -1)[whole, ::2]
        picked = _pick_rows(rows, len(members), group, taken)
        if len(picked) < (1 if group.rate else len(members)):
            return None
        picked = np.resize(picked, len(members))
        points[members], cells[members] = rows[picked], under[picked]
        if not group.rate:
            taken = _with(taken, rows[picked], group.radius)
    return points, cells


def _with(taken: Floats, rows: Floats, radius: float) -> Floats:
    return np.concatenate([taken, np.insert(rows.reshape(-1, 3), 3, radius, axis=1)])


def _pick_rows(rows: Floats, wanted: int, group: Group, taken: Floats) -> Ints:
    """Far apart while there is room, then wherever one fits."""
    size, middles = rows.shape[1], rows.mean(axis=1)
    spacings = (size - 1) * party_spacing(group) + 2 * group.radius + np.array(_GAPS)
    picked, free, roomy = np.empty(0, np.int64), np.arange(len(rows)), True
    while len(picked) < wanted and len(free):
        free = free[clear_of(rows[free].reshape(-1, 3), group.radius, taken).reshape(-1, size).all(axis=1)]
        others = taken if roomy else _NOBODY
        more = free[pick_apart(middles[free], spacings, wanted - len(picked), others, group.radius)]
        picked, taken, roomy = np.append(picked, more), _with(taken, rows[more], group.radius), False
    return picked


def winding_order(points: Floats) -> Ints:
    """To and fro in bands, so that people with neighbouring numbers stand near each other."""
    bands = np.floor(points[:, 1] / (2 * _SHOULDER_TO_SHOULDER))
    return np.asarray(np.lexsort([np.where(bands % 2, -points[:, 0], points[:, 0]), bands]))
