"""The loose pieces that meshes are made of: blades, leaves, bars and bricks, however they were merged or exported."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ..geometry.vertical_rays import normals_of

_TRIANGLES_AT_ONCE = 500_000
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_SHEET = 10  # rim² over area. It is 4π or more for anything flat, and 2π for a dome


class LooseParts(NamedTuple):
    """A row for each, mesh by mesh, in its mesh's own space."""

    mesh: Ints
    first: Ints  # triangle, of its mesh
    triangles: Ints
    middle: Floats  # (n, 3), of its bounds
    size: Floats  # (n, 3)
    centre: Floats  # (n, 3), of its surface
    area: Floats
    sides: Floats  # (n, 3): its area as seen along each axis, counting every layer
    normal: Floats  # (n, 3): the mean, whose length is 1 if the piece is flat
    rim: Floats  # the length of its open edges
    is_sheet: Flags


def find_pieces(meshes: Sequence[tuple[Floats, Ints]]) -> tuple[LooseParts, list[Ints]]:
    """Of (points, triangles) pairs, none of them empty. Also, for each mesh, the piece that each triangle is in."""
    counts = np.array([len(triangles) for _, triangles in meshes], np.int64)
    batches = np.split(np.arange(len(meshes)), np.flatnonzero(np.diff(counts.cumsum() // _TRIANGLES_AT_ONCE)) + 1)
    tables: list[LooseParts] = []
    of_triangles: list[Ints] = []
    for batch in batches:
        table, of_triangle = _find([meshes[number] for number in batch], counts[batch])
        of_triangles += np.split(of_triangle + sum(len(each.mesh) for each in tables), counts[batch].cumsum()[:-1])
        tables.append(table._replace(mesh=table.mesh + batch[0]))
    return LooseParts(*map(np.concatenate, zip(*tables))), of_triangles


def _find(meshes: list[tuple[Floats, Ints]], counts: Ints) -> tuple[LooseParts, Ints]:
    sizes = np.array([len(points) for points, _ in meshes], np.int64)
    points = np.concatenate([points for points, _ in meshes], dtype=np.float32) + np.float32(0)  # -0 becomes 0
    triangles = np.concatenate([own for _, own in meshes]) + np.repeat(sizes.cumsum() - sizes, counts)[:, None]
    roots, open_edges = _connect(_weld(points, np.repeat(np.arange(len(meshes)), sizes))[triangles])
    is_root = roots == np.arange(len(roots))
    firsts, of_triangle = np.flatnonzero(is_root), (is_root.cumsum() - 1)[roots]

    def total(values: Floats) -> Floats:
        return np.column_stack([np.bincount(of_triangle, column, len(firsts)) for column in values.T])

    corners = points[triangles]
    a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
    normals = normals_of(corners)
    areas = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    area = np.maximum(np.bincount(of_triangle, areas), 1e-30)
    order, members = of_triangle.argsort(kind="stable"), np.bincount(of_triangle)
    low, high = (end.reduceat(end(end(a, b), c)[order], members.cumsum() - members) for end in (np.minimum, np.maximum))
    owners, sides = np.divmod(open_edges, 3)
    lengths = np.linalg.norm(corners[owners, sides] - corners[owners, sides - 1], axis=1)
    rim = np.bincount(of_triangle[owners], lengths, len(firsts))
    mesh = np.searchsorted(counts.cumsum(), firsts, "right")
    pieces = LooseParts(
        mesh,
        firsts - (counts.cumsum() - counts)[mesh],
        members,
        (low + high) / 2,
        high - low,
        total((a + b + c) * areas[:, None]) / (3 * area[:, None]),
        area,
        total(np.abs(normals)),
        total(normals) / area[:, None],
        rim.astype(np.float64),
        rim**2 >= _SHEET * area,
    )
    return pieces, of_triangle


def _weld(points: Floats, meshes: Ints) -> Ints:
    """One number for all of a mesh's points that are in one place, as glTF and STL give each face its own."""
    keys = meshes.astype(np.uint64)
    for bits, mixer in zip(points.view(np.uint32).T, _MIXERS):
        keys = (keys + (bits.astype(np.uint64) << np.uint64(24))) * mixer
        keys ^= keys >> np.uint64(31)
    return np.asarray(np.unique(keys, return_inverse=True)[1], np.int64)


def _connect(triangles: Ints) -> tuple[Ints, Ints]:
    """The first triangle that each is joined to by edges, and the edges of one triangle alone, as 3 × it + a side.

    Blades that share only their root are apart.
    """
    before = np.roll(triangles, 1, axis=1)
    edges = (np.minimum(triangles, before) * (triangles.max() + 1) + np.maximum(triangles, before)).ravel()
    order = edges.argsort()
    is_shared = np.diff(edges[order]) == 0
    one, other = order[:-1][is_shared] // 3, order[1:][is_shared] // 3
    roots = np.arange(len(triangles), dtype=np.int64)
    while len(one):
        np.minimum.at(roots, np.maximum(one, other), np.minimum(one, other))
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        one, other = roots[one], roots[other]
        one, other = one[apart := one != other], other[apart]
    return roots, order[~(np.append(is_shared, False) | np.append(False, is_shared))]
