"""How far points are from a mesh, whatever its topology and the way its faces point."""

import numpy as np

from ..base.arrays import Floats


def _dots(ones: Floats, others: Floats) -> Floats:
    return np.asarray(np.einsum("...i,...i", ones, others))


class MeshDistance:
    def __init__(self, triangles: Floats) -> None:
        """Prepare (n, 3, 3) triangles, of which there is at least one."""
        self._corners, self._middles = triangles, triangles.mean(axis=1)
        self._radii = np.linalg.norm(triangles - self._middles[:, None], axis=2).max(axis=1)
        self._edges = np.roll(triangles, -1, axis=1) - triangles
        normals = np.cross(self._edges[:, 0], self._edges[:, 1])
        self._normals = normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)
        self._inwards = np.cross(self._normals[:, None], self._edges)

    def distances(self, points: Floats) -> Floats:
        """Return the unsigned distance from each of (…, 3) points to the nearest triangle, in the same space."""
        flat, middles = points.reshape(-1, 3), self._middles
        apart = np.sqrt(np.abs(_dots(flat, flat)[:, None] - 2 * flat @ middles.T + _dots(middles, middles)))
        # Only a triangle whose bounding sphere is as near as the nearest middle can be the nearest.
        rows, near = np.nonzero(apart - self._radii <= apart.min(axis=1, keepdims=True) + 1e-9)
        offs, edges = flat[rows, None] - self._corners[near], self._edges[near]
        beside = offs - edges * np.clip(_dots(offs, edges) / (_dots(edges, edges) + 1e-30), 0, 1)[..., None]
        over = (_dots(offs, self._inwards[near]) > 0).all(axis=1)
        to_plane = np.abs(_dots(offs[:, 0], self._normals[near]))
        each = np.where(over, to_plane, np.sqrt(_dots(beside, beside).min(axis=1)))
        return np.minimum.reduceat(each, np.searchsorted(rows, np.arange(len(flat)))).reshape(points.shape[:-1])


def ball(radius: float, rings: int = 8) -> Floats:
    """Return (n, 3, 3) triangles of a sphere round the origin."""
    down, around = np.meshgrid(np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1))
    grid = radius * np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])
