"""Telling grass, crops, flowers and fallen leaves from railings, chair legs and hedges.

Thinness alone cannot, so each piece is judged with those round it. Plants grow from the ground, carry nothing and
spread over an area; what is built stands in a line or holds something up; and a hedge is leaves with few stems.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Flags, Floats, Ints
from ..geometry.vertical_rays import crossings

# Metres. A piece's width is that of a strip, or the girth of a rod.
_HAIR, _STALK, _BLADE, _NAMED_STALK = 0.022, 0.065, 0.1, 0.15
_CONE, _LONGEST_CONE = 0.26, 1.1  # of a low-poly blade
_LITTER, _TUFT, _CROP, _REED = 0.35, 0.8, 1.5, 2.6  # heights
_BUD, _BUD_AREA, _LEAF, _LEAF_AREA, _LONG_LEAF, _CARD = 0.35, 0.05, 0.7, 0.15, 1.2, 2.2
_CROWN = 0.15  # how far a head or an ear stands above the stems
_LEVEL, _PAVING = 0.002, 0.1  # the height of a level sheet, and how far above the floor it may lie as litter
_CELL = 0.5  # a piece's neighbourhood is the 3 × 3 cells round it
_FEW, _SOME, _MANY = 3, 8, 14  # pieces in a neighbourhood
_LEAVES_TO_A_STEM = 25
_OPEN_LEAVES, _MOTES = 0.8, 0.15  # m² over each m² of floor


class Sprigs(NamedTuple):
    """Pieces where they stand, in metres."""

    at: Floats  # (n, 3): the middle
    height: Floats
    length: Floats
    width: Floats
    area: Floats
    facing: NDArray[np.complex64]  # twice its yaw, so that crossed ones cancel; 0 unless it is flat
    is_sheet: Flags
    is_simple: Flags
    is_card: Flags
    tapers: Flags
    hint: Ints
    model: Ints
    family: Ints
    is_sown: Flags
    weight: Floats  # how many pieces it stands for


class _Patches:
    """Sums and greatest values over each piece's neighbourhood, among those of its own kind."""

    def __init__(self, at: Floats, weights: Floats, kinds: Ints | None = None) -> None:
        columns, rows = ((at[:, :2] - at[:, :2].min(axis=0)) // _CELL).astype(np.int64).T + 1
        depth = int(rows.max()) + 2
        keys = ((0 if kinds is None else kinds * (int(columns.max()) + 2)) + columns) * depth + rows
        cells, self.cell = np.unique(keys, return_inverse=True)
        wanted = cells + np.add.outer((-depth, 0, depth), (-1, 0, 1)).reshape(-1, 1)
        found = np.searchsorted(cells, wanted).clip(0, len(cells) - 1)
        self._round, self._weights = np.where(cells[found] == wanted, found, len(cells)), weights

    def total(self, values: NDArray[Any], reach: int = 1) -> Floats:
        """With a `reach` of 0, over its own cell alone. With 2, nearer cells count for more."""
        sums = np.bincount(self.cell, values * self._weights)
        for _ in range(reach):
            sums = np.append(sums, 0)[self._round].sum(axis=0)
        return np.asarray(sums[self.cell])

    def greatest(self, values: Floats, reach: int = 1) -> Floats:
        most = np.full(self._round.shape[1] + 1, -np.inf)
        np.maximum.at(most, self.cell, values)
        return np.asarray((most[self._round].max(axis=0) if reach else most)[self.cell])


def _are_stems(sprigs: Sprigs) -> Flags:
    widest = np.where(sprigs.hint > 0, _NAMED_STALK, np.where(sprigs.tapers, _BLADE, _STALK))
    is_slender = (sprigs.height >= 0.4 * sprigs.length) & (sprigs.width <= widest) & (sprigs.length <= _REED)
    return np.asarray(is_slender | _are_cones(sprigs))


def _are_cones(sprigs: Sprigs) -> Flags:
    """The blades of low-poly grass. A traffic cone is stouter, and a stake is longer."""
    most = np.where(sprigs.hint > 0, 1.5, 1)
    is_small = (sprigs.width <= most * _CONE) & (sprigs.length <= most * _LONGEST_CONE)
    is_pointed = sprigs.tapers & (sprigs.height >= 0.75 * sprigs.length) & (sprigs.width <= 0.7 * sprigs.length)
    return np.asarray(is_small & is_pointed & sprigs.is_simple & ~sprigs.is_sheet)


def _are_blades(sprigs: Sprigs) -> Flags:
    """Of stems, those that nobody builds with. A thick cone may be a stake."""
    return np.asarray(sprigs.tapers & (sprigs.is_sheet | (sprigs.width <= _HAIR)))


def _are_panels(sprigs: Sprigs) -> Flags:
    is_thin = sprigs.is_card | (sprigs.is_sheet & sprigs.is_simple)
    return is_thin & (sprigs.height >= 0.2 * sprigs.length) & (sprigs.length <= _CARD)


def _are_leaves(sprigs: Sprigs) -> Flags:
    """Or petals, heads and ears."""
    is_broad = (sprigs.length <= _LEAF) & (sprigs.area <= np.where(sprigs.is_card, 2, 1) * _LEAF_AREA)
    is_long = (sprigs.length <= _LONG_LEAF) & (sprigs.width <= _STALK)
    is_bud = (sprigs.length <= _BUD) & (sprigs.area <= _BUD_AREA)
    return np.asarray(is_bud | ((sprigs.is_sheet | sprigs.is_card) & (is_broad | is_long)))


def are_slight(sprigs: Sprigs) -> Flags:
    """Whether each could be part of a plant, by its own shape."""
    return (sprigs.hint >= 0) & (sprigs.area > 1e-9) & (_are_stems(sprigs) | _are_panels(sprigs) | _are_leaves(sprigs))


def find_plants(sprigs: Sprigs, ground: Floats) -> tuple[Flags, Flags, Floats]:
    """Whether people walk through each, whether it then has no floor, and the height of its top above its roots."""
    patches, slight = _Patches(sprigs.at, sprigs.weight), are_slight(sprigs)
    bottom, top = sprigs.at[:, 2] - sprigs.height / 2, sprigs.at[:, 2] + sprigs.height / 2
    met, heights, _ = crossings(ground, sprigs.at)
    floor, is_under = np.full(len(top), -np.inf), heights <= sprigs.at[met, 2] + 0.05
    np.maximum.at(floor, met[is_under], heights[is_under])
    is_loaded = np.bincount(met[~is_under & (np.abs(heights - top[met]) < 0.05)], minlength=len(top)) > 0

    # A lawn may be its blades alone. Then the lowest of them tell where the ground would be.
    roots, stems = np.maximum(0.1, 0.25 * sprigs.height), slight & _are_stems(sprigs)
    panels = slight & _are_panels(sprigs)
    is_stranded = np.isinf(floor) | (sprigs.is_sown & (stems | panels) & (bottom - floor > roots))
    lowest = -patches.greatest(-bottom, 0)
    is_stranded &= np.isinf(floor) | ((lowest - floor > _LITTER) & (patches.greatest(top) - lowest <= _CROP))
    base = np.where(is_stranded, lowest, floor)
    rise, is_rooted = top - base, bottom - base <= roots

    is_free = is_rooted & (~is_loaded | _are_blades(sprigs))
    is_free &= ~_are_bars(sprigs, patches, stems & is_rooted, slight & ~is_rooted & (rise > _TUFT), rise)
    soft = _soft_stems(sprigs, patches, stems & is_free, rise)
    soft |= _soft_panels(sprigs, patches, panels & is_free & (sprigs.is_card | ~stems), rise)
    is_pebble = ~sprigs.is_sheet & ~sprigs.is_card & (bottom - base < 0.03)
    leaves = slight & ~soft & ~is_pebble & (_are_leaves(sprigs) | (stems & ~is_rooted & (sprigs.width <= _HAIR)))
    if leaves.any():
        soft |= _crowns(sprigs, patches, leaves, soft, rise) | _litter(sprigs, patches, leaves, rise, is_stranded)
        soft |= _motes(sprigs, patches, leaves & ~soft & sprigs.is_sown & (rise > _LITTER), rise)
    return soft, soft & is_stranded, rise


def _are_bars(sprigs: Sprigs, patches: _Patches, stems: Flags, heads: Flags, rise: Floats) -> Flags:
    """Tall rods that are cut to one height, or stand plumb in a band, as those of a cage do however many rows deep."""
    rods = stems & (sprigs.hint <= 0) & ~sprigs.is_card & (rise > np.where(sprigs.tapers, _LONGEST_CONE, _TUFT))
    rods &= (sprigs.width > _HAIR) | ~(sprigs.is_sheet | sprigs.tapers)
    rods &= ~_are_blades(sprigs)
    if not rods.any():
        return rods
    count = np.maximum(patches.total(rods), 1e-9)
    mean = patches.total(rods * rise) / count
    is_even = (count >= _FEW) & (patches.total(rods * rise**2) / count - mean**2 < (0.01 * mean) ** 2)
    is_plumb = patches.total(rods & (sprigs.height >= 0.998 * sprigs.length)) >= 0.95 * count
    is_bare = patches.total(heads) < 0.5 * count
    # A crop may be as even and as plumb; but it is sown over a field, or has ears on fine stalks.
    is_stout = sprigs.width > 2 * _HAIR
    is_band = _in_line(sprigs, patches, rods, rise, _SOME, band=True) & (is_plumb | is_even) & (is_bare | is_stout)
    return _carried(sprigs, rods, rods & (is_band | (is_even & is_bare & is_stout & ~sprigs.is_sown)))


def _soft_stems(sprigs: Sprigs, patches: _Patches, stems: Flags, rise: Floats) -> Flags:
    blades = stems & _are_blades(sprigs)
    soft = _carried(sprigs, blades, blades & (patches.total(blades) >= _FEW))
    is_fine = sprigs.width <= _HAIR
    for kind, least in ((stems & ~blades & is_fine, _FEW), (stems & ~blades & ~is_fine, _SOME)):
        kind = kind & ~_in_line(sprigs, patches, kind, rise, 6)
        soft |= _carried(sprigs, kind, kind & (patches.total(kind) >= np.where(rise > _CROP, _MANY, least)))
    is_strewn = np.bincount(sprigs.model, stems * sprigs.weight)[sprigs.model] >= 2 * _MANY
    lone = stems & (rise <= _CROP) & ((sprigs.hint > 0) | (is_strewn & is_fine))
    cones = stems & is_strewn & ~is_fine & _are_cones(sprigs) & (rise <= _TUFT)
    soft |= _carried(sprigs, cones, cones & ~_in_line(sprigs, patches, cones, rise, 5))
    return soft | (lone & ~_in_line(sprigs, patches, lone, rise, _FEW))


def _soft_panels(sprigs: Sprigs, patches: _Patches, panels: Flags, rise: Floats) -> Flags:
    panels = panels & (rise <= _CROP)
    if not panels.any():
        return panels

    def are_crossed(reach: int) -> Flags:
        facing = np.hypot(*(patches.total(part * panels, reach) for part in (sprigs.facing.real, sprigs.facing.imag)))
        return facing < 0.6 * patches.total(panels, reach)

    near = patches.total(panels)
    is_star = panels & are_crossed(0) & (patches.total(panels, 0) >= 2) & (sprigs.is_card | (near >= _SOME))
    is_tuft = is_star & (rise <= _TUFT)
    is_field = np.where(sprigs.is_card, near >= 5, (near >= _MANY) & are_crossed(1))
    free = panels & ~_in_line(sprigs, patches, panels, rise, _FEW)
    soft = _carried(sprigs, free, free & (is_star | is_field | (sprigs.hint > 0)))
    # A few tall tufts may be in line by chance.
    return soft | _carried(sprigs, is_star & sprigs.is_card, sprigs.is_card & (is_tuft | (soft & is_star)))


def _carried(sprigs: Sprigs, among: Flags, soft: Flags) -> Flags:
    """Where most of a model's pieces of one kind are soft, so are the strays at the edge."""
    votes = np.bincount(sprigs.model, among * np.where(soft, 1, -2))
    return soft | (among & (votes[sprigs.model] > 0))


def _in_line(sprigs: Sprigs, patches: _Patches, among: Flags, rise: Floats, least: int, band: bool = False) -> Flags:
    """Whether each is one of a row, such as a railing's bars, or of a `band` of a few rows. Corners and ends count."""
    if not among.any():
        return among
    count = np.maximum(patches.total(among), 1e-9)
    x, y = (sprigs.at[:, :2] - sprigs.at[among, :2].mean(axis=0)).T

    def mean(values: Floats) -> Floats:
        return patches.total(values * among) / count

    mean_x, mean_y, mean_rise = mean(x), mean(y), mean(rise)
    xx, yy, xy = mean(x * x) - mean_x**2, mean(y * y) - mean_y**2, mean(x * y) - mean_x * mean_y
    lean = np.hypot((xx - yy) / 2, xy)
    along, across = (xx + yy) / 2 + lean, (xx + yy) / 2 - lean
    is_even = mean(rise**2) - mean_rise**2 < (0.02 * mean_rise) ** 2
    widest, fraction = (0.55, 0.7) if band else (np.where(is_even, 0.2, 0.06), 0.15)
    is_row = among & (count >= least) & (along > 0.01) & (across < widest**2 * along)
    return among & (patches.total(is_row, 2) > fraction * patches.total(among, 2))


def _crowns(sprigs: Sprigs, patches: _Patches, leaves: Flags, stems: Flags, rise: Floats) -> Flags:
    """What soft stems carry. A hedge among them is too thick, and has too few stems of its own."""
    if not stems.any():
        return stems
    high, own = leaves & (rise > _LITTER), _Patches(sprigs.at, sprigs.weight, sprigs.family)
    is_open = patches.total(sprigs.area * high, 0) < _OPEN_LEAVES * _CELL**2
    is_brickwork = ~sprigs.is_sheet & (patches.total(sprigs.area * leaves) >= 3 * _OPEN_LEAVES * _CELL**2)
    is_open &= ~is_brickwork
    is_borne = _LEAVES_TO_A_STEM * own.total(stems) >= np.maximum(own.total(high), 1)
    reached = rise <= patches.greatest(np.where(stems, rise, -np.inf)) + _CROWN
    own_reached = rise <= own.greatest(np.where(stems, rise, -np.inf)) + _CROWN
    top = sprigs.at[:, 2] + sprigs.height / 2  # a head may hang over the edge of its stem's floor
    below = own.greatest(np.where(stems, top, -np.inf)) - top
    reached |= (below >= -_CROWN) & (below <= _TUFT)
    is_paving = (sprigs.height < _LEVEL) & (rise <= _PAVING)
    return leaves & ~is_paving & ((reached & is_open) | (own_reached & is_borne))


def _litter(sprigs: Sprigs, patches: _Patches, leaves: Flags, rise: Floats, is_stranded: Flags) -> Flags:
    """Fallen leaves and low plants. Level sheets that are the floor itself, or that tile it, stay."""
    is_level = sprigs.height < _LEVEL
    highest = np.where(is_level, _PAVING, np.where(sprigs.hint > 0, _TUFT, _LITTER))
    low = leaves & (sprigs.is_sheet | sprigs.is_card) & (rise <= highest)
    low &= ~(is_stranded & (is_level | ~sprigs.is_sown))
    count = np.maximum(patches.total(low), 1e-9)
    is_even = patches.total(low * rise**2) / count - (patches.total(low * rise) / count) ** 2 < 1e-6
    is_paving = is_level & is_even & (patches.total(low * sprigs.area, 0) > 0.5 * _CELL**2)
    low &= ~_carried(sprigs, low & is_level, low & is_paving)
    return _carried(sprigs, low, low & ((count >= _SOME) | (sprigs.hint > 0)))


def _motes(sprigs: Sprigs, patches: _Patches, loose: Flags, rise: Floats) -> Flags:
    """Rain, snow and falling leaves: instances that hang thinly in the air, and not in a line as a chain's links do."""
    own = _Patches(sprigs.at, sprigs.weight, sprigs.family)
    is_thin = own.total(sprigs.area * loose) < _MOTES * 9 * _CELL**2
    is_thin &= own.greatest(np.where(loose, rise, 0)) > _REED  # or it may be a straggly bush
    loose = loose & ~_in_line(sprigs, patches, loose, rise, _FEW)
    votes = np.bincount(sprigs.model, loose * sprigs.weight * np.where(is_thin, 1, -4))
    return loose & (votes[sprigs.model] >= 2 * _MANY)
