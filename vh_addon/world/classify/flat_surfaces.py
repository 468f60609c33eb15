"""How a flat surface lies in the set: between banks, over a bed, on the floor or in the air above it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ..geometry.vertical_rays import crossings, extent_of, normals_of

# Metres.
_SPACING, _BESIDE, _STOREY = 0.5, 0.1, 4.0
_FLUSH, _STEP, _BANK = 0.025, 0.36, 1.5
_LEAST_BED, _DEEPEST_BED, _HEAD = 0.2, 10.0, 2.2
_ABOVE_A_PLACE = 0.5
_LEAST_ACROSS, _MOST_ACROSS = 3, 64  # soundings


class Land(NamedTuple):
    """All of the set's triangles, and a value for each."""

    corners: Floats
    sheet: Ints  # the one that it is part of, or -1
    foot: Floats  # the height of the lowest point of its object
    is_wide: Flags  # whether its object is too large for furniture
    is_veil: Flags  # whether it may be air


class SheetSetting(NamedTuple):
    is_sunk: bool = False  # below most of what borders it
    is_flush: bool = False  # with a floor, which it carries on
    is_near_floor: bool = False  # one can step onto it
    is_laid: bool = False  # on a floor
    has_bed: bool = False
    hovers: bool = False  # over a floor, lower than a head
    depth: float = 0.0  # from its top to what is under it
    layers: float = 0.0
    spots: int = 0  # of those given, how many stand on it


def is_sheet(corners: Floats, least: float = 0.9) -> bool:
    """Whether (triangles, 3, 3) have next to no sides. `least` is how far the unit normals of the rest rise."""
    normals = np.abs(normals_of(corners))
    areas = np.linalg.norm(normals, axis=1)
    return bool(areas[normals[:, 2] > least * areas].sum() >= 0.98 * areas.sum())


def is_flat_topped(corners: Floats) -> bool:
    """Whether (triangles, 3, 3), in metres, are a sheet, or have a lid and a bottom."""
    plan, heights = np.abs(normals_of(corners)[:, 2]), corners[..., 2].mean(axis=1)
    lid, bottom = (plan[np.abs(heights - end) < 0.05].sum() for end in (heights.max(), heights.min()))
    return bool(min(lid, bottom) >= 0.49 * plan.sum()) or is_sheet(corners)


def is_hull(corners: Floats) -> bool:
    """Whether (triangles, 3, 3) are convex and have no opening in their sides, unlike a room."""
    normals = normals_of(corners)
    areas = np.linalg.norm(normals, axis=1)
    if np.abs(normals[:, :2].sum(axis=0)).max() > 1e-4 * areas.sum():
        return False
    some, points = np.flatnonzero(areas > 1e-9), corners[:: len(corners) // 2000 + 1].reshape(-1, 3)
    some = some[:: len(some) // 200 + 1]
    beyond = np.einsum("npj,nj->np", points - corners[some, :1], normals[some] / areas[some, None])
    dent = np.minimum(beyond.max(axis=1), -beyond.min(axis=1)).max(initial=0)
    return bool(dent < 0.01 * np.ptp(points, axis=0).max())


def survey(sheets: Sequence[Floats], land: Land, spots: Floats) -> list[SheetSetting]:
    """Find how each sheet of (triangles, 3, 3) lies, in metres in Blender's axes. `spots` is (n, 3), in places."""
    rest, lies = land.corners[land.sheet < 0], [SheetSetting()] * len(sheets)
    reach = extent_of(rest if len(rest) else land.corners)
    lows, highs = (end(end(*land.corners[:, :2, 2].T), land.corners[:, 2, 2]) for end in (np.minimum, np.maximum))
    levels = np.array([(sheet[..., 2].min(), sheet[..., 2].max()) for sheet in sheets])
    storeys = levels[:, 1] // _STOREY
    for storey in np.unique(storeys):
        numbers = np.flatnonzero(storeys == storey).tolist()
        is_near = (highs >= levels[numbers].min() - _DEEPEST_BED) & (lows <= levels[numbers].max() + _BANK)
        found = _sound({number: sheets[number] for number in numbers}, land, np.flatnonzero(is_near), reach, spots)
        for number, lie in zip(numbers, found):
            lies[number] = lie
    return lies


def _sound(sheets: dict[int, Floats], land: Land, faces: Ints, reach: Floats, spots: Floats) -> Iterator[SheetSetting]:
    sizes = [extent_of(sheet) for sheet in sheets.values()]
    grids = [_grid(bounds, reach) for bounds in sizes]
    near = [spots[((spots[:, :2] >= low) & (spots[:, :2] <= high)).all(axis=1)] for low, high in sizes]
    points = [np.concatenate([grid.reshape(-1, 2), own[:, :2]]) for grid, own in zip(grids, near)]
    firsts = np.cumsum([0, *map(len, points)])
    met, heights, hit = crossings(land.corners[faces], np.concatenate(points))
    order, faces = met.argsort(), faces[hit]
    runs = np.split(order, np.searchsorted(met[order], firsts[1:-1]))
    for (number, sheet), run, first, own, grid, on in zip(sheets.items(), runs, firsts, points, grids, near):
        rows = run[land.sheet[faces[run]] != number]
        yield _lie(sheet, own, grid.shape[:2], on, _Soundings(met[rows] - first, heights[rows], faces[rows]), land)


class _Soundings(NamedTuple):
    met: Ints
    heights: Floats
    faces: Ints

    def highest(self, count: int, chosen: Flags) -> Floats:
        found = np.full(count, -np.inf)
        np.maximum.at(found, self.met[chosen], self.heights[chosen])
        return found


def _grid(bounds: Floats, reach: Floats) -> Floats:
    """(rows, columns, 2), with a border. A sea is sounded only where the rest of the set is."""
    low, high = np.maximum(bounds[0], reach[0] - 2), np.minimum(bounds[1], reach[1] + 2)
    size = np.maximum(high - low, _BESIDE)
    counts = np.ceil(size / _SPACING).clip(_LEAST_ACROSS, _MOST_ACROSS)
    # Off the middle of each cell, so as not to meet both triangles of a square.
    inner = ((np.arange(counts[n]) + (0.47, 0.54)[n]) * size[n] / counts[n] for n in range(2))
    x, y = (start + np.array([-_BESIDE, *own, end + _BESIDE]) for start, own, end in zip(low, inner, size))
    return np.stack(np.meshgrid(x, y), axis=-1)


def _lie(
    sheet: Floats, points: Floats, shape: tuple[int, ...], spots: Floats, found: _Soundings, land: Land
) -> SheetSetting:
    count, cells = len(points), len(points) - len(spots)
    own, own_heights, _ = crossings(sheet, points)
    levels = np.full(count, -np.inf)
    np.maximum.at(levels, own, own_heights)
    is_on = np.isfinite(levels)
    if not is_on[:cells].any():
        return SheetSetting()
    levels[~is_on] = np.median(levels[is_on])
    rises, is_firm = found.heights - levels[found.met], ~land.is_veil[found.faces]
    is_low = is_firm & (rises <= _BANK)
    # A sheet may run on under its banks. What merely stands on it is no bank.
    is_rooted = land.foot[found.faces] < levels[found.met] - 2 * _FLUSH
    is_bank = is_low & (rises > 1e-3) & (is_rooted | (land.is_wide[found.faces] & (rises > _FLUSH)))
    is_covered = is_on & np.isfinite(found.highest(count, is_bank))
    is_open = (is_on & ~is_covered)[:cells]
    if not is_open.any():
        return SheetSetting()
    padded = np.pad(is_open.reshape(shape), 1)
    is_border = (padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]).ravel() & ~is_open
    tops = found.highest(count, is_low) - levels
    border = np.flatnonzero(is_border & np.isfinite(tops[:cells]))
    is_higher = is_covered[border] | (tops[border] > _FLUSH)
    depths = (levels - found.highest(count, rises <= 1e-3))[:cells][is_open]
    sounded = depths[np.isfinite(depths)]
    ceilings = np.concatenate([np.full(cells, -np.inf), spots[:, 2] + _ABOVE_A_PLACE])
    under_spots = found.highest(count, is_firm & (found.heights <= ceilings[found.met]))
    return SheetSetting(
        is_sunk=bool(is_higher.sum() > max(0.6 * len(border), 0.2 * is_border.sum())),
        is_flush=bool((~is_higher & (tops[border] >= -_FLUSH)).sum() > 0.05 * is_border.sum()),
        is_near_floor=bool((np.abs(tops[border]) <= _STEP).any()),
        is_laid=bool((depths <= 2 * _FLUSH).mean() > 0.8),
        has_bed=bool(((depths > _LEAST_BED) & (depths < _DEEPEST_BED)).mean() > 0.3),
        hovers=bool(len(sounded) > 0.3 * len(depths) and _FLUSH < np.median(sounded) < _HEAD),
        depth=float(np.median(sounded)) if len(sounded) else 0.0,
        layers=len(own) / is_on.sum(),
        spots=int((is_on & (levels <= ceilings) & (levels >= under_spots)).sum()),
    )
