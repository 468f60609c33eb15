"""Finding the pieces of a set that are slight enough to be plants, over all the places where each mesh stands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ..geometry.vertical_rays import expand_ranges, normals_of
from .loose_parts import LooseParts, find_pieces
from .plants import Sprigs, are_slight, find_plants

_PROBES = 8  # placings of a mesh that are tried for slight pieces
_MOST_SPRIGS, _LEAST_EACH = 500_000, 4  # past the first, a few pieces of each placing stand for the rest
_AT_ONCE = 200_000
_STEEPEST = 0.3  # the least that the unit normal of a bank with plants on it rises


class InstancedMesh(NamedTuple):
    """A mesh, and each placing of it."""

    points: Floats
    triangles: Ints
    is_card: Flags  # for each triangle: whether a picture cuts out its shape
    hints: Ints  # for each triangle: 1 if it is named as a plant, -1 if it is surely solid, or else 0
    matrices: Floats  # (placings, 4, 4), to the world in metres
    families: Ints  # for each placing: the same for those that belong together
    is_sown: Flags  # for each placing: whether it is an instance, or a modifier's work


class Verdict(NamedTuple):
    columns: Ints  # for each triangle, into the next
    is_soft: Flags  # (placings, columns): whether people walk through it. The last column is False
    is_stranded: Flags  # for each placing: whether it grows where there is no floor
    tallest: float  # metres, of what is soft

    def soft_counts(self) -> Ints:
        """Count the triangles that people walk through, for each placing."""
        return np.asarray(self.is_soft @ np.bincount(self.columns, minlength=self.is_soft.shape[1]))


class Scatter:
    def __init__(self, models: Sequence[InstancedMesh]) -> None:
        self._models = models
        self._judged = [number for number, model in enumerate(models) if (model.hints >= 0).any()]
        self.slight: dict[int, Flags] = {}  # by model, where any is: the triangles that may be soft
        if not self._judged:
            return
        judged = [models[number] for number in self._judged]
        pieces, self._of_triangles = find_pieces([(model.points, model.triangles) for model in judged])
        counts = np.array([len(model.triangles) for model in judged], np.int64)
        firsts = (counts.cumsum() - counts)[pieces.mesh] + pieces.first
        self._pieces, self._is_card = pieces, np.concatenate([model.is_card for model in judged])[firsts]
        self._hints = np.concatenate([model.hints for model in judged])[firsts]
        self._matrices = np.concatenate([model.matrices for model in judged])
        self._families = np.concatenate([model.families for model in judged])
        self._is_sown = np.concatenate([model.is_sown for model in judged])
        self._placings = np.array([len(model.matrices) for model in judged], np.int64)
        self._starts = self._placings.cumsum() - self._placings

        probes = np.minimum(self._placings, _PROBES)[pieces.mesh]
        piece, probe = expand_ranges(np.zeros_like(probes), probes)
        mesh = pieces.mesh[piece]
        placing = self._starts[mesh] + probe * self._placings[mesh] // probes[piece]
        fits = np.concatenate([are_slight(sprigs) for sprigs in self._sprigs(piece, placing, np.ones(len(piece)))])
        is_slight = np.bincount(piece[fits], minlength=len(probes)) > 0
        self._slight = np.flatnonzero(is_slight)
        for mesh in np.unique(pieces.mesh[self._slight]).tolist():
            self.slight[self._judged[mesh]] = is_slight[self._of_triangles[mesh]]

    def judge(self) -> dict[int, Verdict]:
        """Find what people walk through, by mesh. All that is not `slight` is copied, so it must be known to fit."""
        if not self.slight:
            return {}
        pieces = self._pieces
        # In order of length, so that a piece which stands for others is like them.
        lengths = np.linalg.norm(pieces.size[self._slight], axis=1)
        slight = self._slight[np.lexsort((lengths, pieces.mesh[self._slight]))]
        meshes, firsts, counts = np.unique(pieces.mesh[slight], return_index=True, return_counts=True)
        placings = self._placings[meshes]
        fraction = min(1, _MOST_SPRIGS / max((counts * placings)[placings > 1].sum(), 1))
        kept = np.where(placings > 1, np.minimum(np.maximum(counts * fraction, _LEAST_EACH), counts), counts)
        kept = kept.astype(np.int64)
        own, row = expand_ranges(np.zeros_like(kept), kept * placings)
        placing, column = np.divmod(row, kept[own])
        piece = slight[firsts[own] + column * (counts[own] - 1) // np.maximum(kept[own] - 1, 1)]
        parts = self._sprigs(piece, self._starts[meshes[own]] + placing, (counts / kept)[own])
        sprigs = Sprigs(*map(np.concatenate, zip(*parts)))
        is_soft, is_stranded, heights = find_plants(sprigs, self._ground(sprigs.at))

        verdicts, ends, of_piece = {}, (kept * placings).cumsum(), np.zeros(len(pieces.mesh), np.int64)
        for each in np.unique(own[is_soft]).tolist():
            number, rows = self._judged[meshes[each]], slice(ends[each] - kept[each] * placings[each], ends[each])
            of_piece[slight[firsts[each] :][: counts[each]]] = np.linspace(0, kept[each] - 1, counts[each]).round()
            verdicts[number] = Verdict(
                np.where(self.slight[number], of_piece[self._of_triangles[meshes[each]]], kept[each]),
                np.pad(is_soft[rows].reshape(-1, kept[each]), ((0, 0), (0, 1))),
                is_stranded[rows].reshape(-1, kept[each]).any(axis=1),
                float(heights[rows][is_soft[rows]].max()),
            )
        return verdicts

    def _sprigs(self, pieces: Ints, placings: Ints, weights: Floats) -> Iterator[Sprigs]:
        for first in range(0, len(pieces), _AT_ONCE):
            rows = slice(first, first + _AT_ONCE)
            yield self._measure(pieces[rows], placings[rows], weights[rows])

    def _measure(self, chosen: Ints, placings: Ints, weights: Floats) -> Sprigs:
        pieces, matrices = LooseParts._make(column[chosen] for column in self._pieces), self._matrices[placings]
        linear = matrices[:, :3, :3]
        scales = np.sqrt(np.einsum("nij,nij->nj", linear, linear))
        growth = np.roll(scales, 1, axis=1) * np.roll(scales, 2, axis=1)  # of an area that faces along each axis
        length = np.maximum(_lengths(pieces.size * scales), 1e-9)
        area = pieces.area * _lengths(pieces.sides * growth) / np.maximum(_lengths(pieces.sides), 1e-30)
        rim = pieces.rim * length / np.maximum(_lengths(pieces.size), 1e-30)
        at = np.einsum("nij,nj->ni", linear, pieces.middle) + matrices[:, :3, 3]
        height = np.einsum("nj,nj->n", np.abs(linear[:, 2]), pieces.size)
        is_bottom_heavy = np.einsum("nj,nj->n", linear[:, 2], pieces.middle - pieces.centre) > 0.06 * height
        normal = np.einsum("nij,nj->ni", linear[:, :2], pieces.normal / np.maximum(scales, 1e-30))
        is_flat = _lengths(pieces.normal) > 0.9
        return Sprigs(
            at=at,
            height=height,
            length=length,
            width=area / np.maximum(length, rim / 2),
            area=area,
            facing=is_flat * np.exp(2j * np.arctan2(normal[:, 1], normal[:, 0])).astype(np.complex64),
            is_sheet=pieces.is_sheet,
            is_simple=pieces.triangles <= 64,
            is_card=self._is_card[chosen] & (pieces.is_sheet | (pieces.triangles <= 4)),  # or a doubled face
            tapers=is_bottom_heavy,
            hint=self._hints[chosen],
            model=pieces.mesh,
            family=self._families[placings],
            is_sown=self._is_sown[placings],
            weight=weights,
        )

    def _ground(self, points: Floats) -> Floats:
        """The triangles near the points that are neither slight nor upright."""
        low, high, found = points[:, :2].min(axis=0), points[:, :2].max(axis=0), [np.empty((0, 3, 3))]
        for number, model in enumerate(self._models):
            triangles = model.triangles[~self.slight[number]] if number in self.slight else model.triangles
            some = _AT_ONCE // (len(triangles) + 1) + 1
            for first in range(0, len(model.matrices) if len(triangles) else 0, some):
                matrices = model.matrices[first : first + some]
                corners = (model.points @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3])[:, triangles]
                corners = corners.reshape(-1, 3, 3)
                a, b, c = corners[:, 0, :2], corners[:, 1, :2], corners[:, 2, :2]
                near = (np.minimum(np.minimum(a, b), c) <= high) & (np.maximum(np.maximum(a, b), c) >= low)
                found.append(corners[near[:, 0] & near[:, 1]])
        corners = np.concatenate(found)
        normals = normals_of(corners)
        return np.asarray(corners[np.abs(normals[:, 2]) > _STEEPEST * _lengths(normals)])


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))
