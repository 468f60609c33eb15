"""Judging by where they lie the surfaces that no name or material settles: water, mist and shells of grass."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....base.arrays import Flags, Floats, Ints
from ....world.classify.flat_surfaces import Land, SheetSetting, is_flat_topped, is_hull, is_sheet, survey
from ....world.geometry.vertical_rays import crossings, highest_at
from .clues import Clue
from .solids import PlacedFaces, Solids
from .substances import Substance, plan_area

_WATER, _UNSURE = 4.0, 3.0  # points
_SUNK, _BED, _PANE = 2.0, 1.0, -2.0
_LEAST_TILE, _LEAST_WATER, _LEAST_MIST = 0.5, 2.0, 8.0  # m²
_TOUCH = np.array([0.05, 0.05, 0.12])  # metres between the tiles or the layers of one thing
_THICKEST_PANE, _WIDE, _TALLEST_SHELLS = 0.12, 3.0, 1.0  # metres
_HILLSIDE = 0.6  # the least that its unit normal rises
_STACK = 2.5  # layers
_ROOT_GAP, _MOST_ROOTS = 0.4, 250_000


@dataclass
class _Suspect:
    clue: Clue
    members: list[tuple[int, Flags]]  # each a part's number, and some of its triangles
    pieces: list[Floats]

    @cached_property
    def corners(self) -> Floats:
        return np.concatenate(self.pieces)

    @cached_property
    def area(self) -> float:
        return plan_area(self.corners)


def settle_suspects(solids: Solids, spots: Floats) -> list[str]:
    """Take what is not solid out of the parts, and return the names of the floors that may still be water."""
    if not (suspects := list(_gather(solids.parts))):
        return []
    gone: dict[int, Flags] = {}
    unsure: list[str] = []
    lies = survey([each.corners for each in suspects], _land(solids.parts, suspects), spots)
    for suspect, lie in zip(suspects, lies):
        points = _water_points(suspect, lie, len(spots))
        is_shells = _is_shells(suspect, lie)
        if not (points >= _WATER or is_shells or _is_mist(suspect, lie, spots)):
            if points >= _UNSURE and lie.is_near_floor:
                unsure += [solids.parts[number].source.name for number, _ in suspect.members]
            continue
        for number, chosen in suspect.members:
            part = solids.parts[number]
            if is_shells:
                chosen = chosen if lie.hovers else chosen & _are_above(part.corners, suspect.corners)
                solids.plants[part.source] = max(solids.plants.get(part.source, 0), lie.depth)
                solids.roots += _roots(part.corners[chosen], part.labels[chosen])
            else:
                substance = Substance.NAMED_WATER if points >= _WATER else Substance.HAZE
                solids.others.append(part.only(chosen)._replace(substance=substance, unsound=0))
            gone[number] = gone.get(number, False) | chosen
    kept = ((part, gone.get(number)) for number, part in enumerate(solids.parts))
    solids.parts = [part if own is None else part.only(~own) for part, own in kept if own is None or not own.all()]
    return unsure


def _water_points(suspect: _Suspect, lie: SheetSetting, spots: int) -> float:
    clue, corners = suspect.clue, suspect.corners
    is_stood_on = lie.spots > 0 and 2 * lie.spots >= spots and (clue.is_opaque or not lie.is_sunk)
    if clue.wet <= 0 or (is_stood_on and not clue.names_water) or not all(map(is_flat_topped, suspect.pieces)):
        return 0
    thickness = 0 if is_sheet(corners) else float(np.ptp(corners[..., 2]))
    if thickness and not (lie.is_sunk or lie.is_flush) and lie.depth < thickness + 0.05:
        return 0  # a block that stands on the floor
    is_pane = 0 < thickness <= _THICKEST_PANE and lie.has_bed
    has_bed = lie.has_bed and (lie.is_sunk or clue.names_water or not clue.is_opaque)  # or it is an upper storey
    points = clue.wet + _SUNK * (lie.is_sunk and not lie.is_laid) + _BED * has_bed + _PANE * is_pane
    return min(points, _UNSURE) if is_stood_on or (clue.is_opaque and lie.is_laid) else points


def _is_shells(suspect: _Suspect, lie: SheetSetting) -> bool:
    """Whether it is grass that is drawn as cut-out layers over the ground."""
    clue = suspect.clue
    is_stack = clue.is_cut and lie.layers >= _STACK and (clue.is_grass or not clue.is_wispy or not lie.hovers)
    is_low = lie.depth <= _TALLEST_SHELLS or not lie.hovers
    return (is_stack or (clue.is_grass and lie.hovers)) and is_low and is_sheet(suspect.corners, _HILLSIDE)


def _is_mist(suspect: _Suspect, lie: SheetSetting, spots: Floats) -> bool:
    """Whether it is a sheet that hovers and leads nowhere, a box round the people, or a bank too wide for glass."""
    clue, corners = suspect.clue, suspect.corners
    if not (clue.is_sheer or clue.is_wispy) or suspect.area < _LEAST_MIST:
        return False
    if is_sheet(corners, _HILLSIDE):
        return lie.hovers and not lie.is_flush
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    width, height = (high - low)[:2].min(), (high - low)[2]
    if width < _WIDE or not all(map(is_hull, suspect.pieces)):
        return False
    holds_people = ((spots + np.array([0, 0, 0.2]) > low) & (spots + np.array([0, 0, 0.2]) < high)).all(axis=1).any()
    is_bank = (clue.is_faint or clue.is_wispy) and _THICKEST_PANE < height <= width / 2 and not lie.is_flush
    return bool(holds_people or is_bank)


def _roots(corners: Floats, labels: Ints) -> list[tuple[Floats, Ints]]:
    """Return points all over the shells that have a label, which the floor under them takes."""
    corners, labels = corners[labels >= 0], labels[labels >= 0]
    if not len(corners):
        return []
    low, high = corners.min(axis=(0, 1))[:2], corners.max(axis=(0, 1))[:2]
    gap = max(_ROOT_GAP, float(np.prod(high - low) / _MOST_ROOTS) ** 0.5)
    points = np.stack(np.meshgrid(*map(np.arange, low + gap / 2, high, (gap, gap))), axis=-1).reshape(-1, 2)
    met, heights, faces = crossings(corners, points)
    return [(np.column_stack([points[met], heights]), labels[faces])]


def _are_above(corners: Floats, others: Floats) -> Flags:
    middles = corners.mean(axis=1)
    return np.isfinite(highest_at(others, middles, middles[:, 2] - 1e-3))


def _may_be_air(clue: Clue) -> bool:
    return clue.is_sheer or clue.is_cut


def _gather(parts: list[PlacedFaces]) -> Iterator[_Suspect]:
    """Tiles and layers that are alike, and touch, are judged as one."""
    alike = defaultdict(list)
    for number, part in enumerate(parts):
        for clue, chosen in part.suspects:
            chosen = chosen if clue.is_grass else chosen & (part.labels < 0)  # a label says that it is floor
            corners = part.corners[chosen]
            if plan_area(corners) < _LEAST_TILE:
                continue
            is_wide = np.ptp(corners[..., :2], axis=(0, 1)).min() >= _WIDE
            is_airy = _may_be_air(clue) and (is_sheet(corners, _HILLSIDE) or (is_wide and is_hull(corners)))
            if is_airy or (clue.wet > 0 and is_flat_topped(corners)):
                alike[clue].append(((number, chosen), corners))
    for clue, found in alike.items():
        low, high = (np.array([end(corners, axis=(0, 1)) for _, corners in found]) for end in (np.min, np.max))
        reach, is_left = _TOUCH if _may_be_air(clue) else _TOUCH * (1, 1, 0.1), np.ones(len(found), np.bool_)
        while is_left.any():
            rows = [int(is_left.argmax())]
            is_left[rows] = False
            for row in rows:  # which grows
                touching = is_left & ((low <= high[row] + reach) & (high >= low[row] - reach)).all(axis=1)
                rows += np.flatnonzero(touching).tolist()
                is_left &= ~touching
            suspect = _Suspect(clue, [found[row][0] for row in rows], [found[row][1] for row in rows])
            if suspect.area >= _LEAST_WATER:
                yield suspect


def _land(parts: list[PlacedFaces], suspects: list[_Suspect]) -> Land:
    counts = np.array([len(part.corners) for part in parts])
    corners, firsts = np.concatenate([part.corners for part in parts]), counts.cumsum() - counts
    sheet, is_veil = np.full(len(corners), -1, np.int32), np.zeros(len(corners), np.bool_)
    for index, suspect in enumerate(suspects):
        for number, chosen in suspect.members:
            rows = firsts[number] + np.flatnonzero(chosen)
            sheet[rows], is_veil[rows] = index, _may_be_air(suspect.clue)
    points, firsts, counts = corners.reshape(-1, 3), 3 * firsts[counts > 0], counts[counts > 0]
    low, high = np.minimum.reduceat(points, firsts), np.maximum.reduceat(points, firsts)
    is_wide = (high - low)[:, :2].min(axis=1) >= _WIDE
    return Land(corners, sheet, np.repeat(low[:, 2], counts), np.repeat(is_wide, counts), is_veil)
