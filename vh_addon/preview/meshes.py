"""Coloured triangles and lines, in the types that a graphics card takes."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints

_LIGHT = np.array([0.35, 0.25, 0.9])
_AMBIENT = 0.42


class DrawnMesh(NamedTuple):
    points: Floats  # (n, 3)
    colours: Floats  # (n, 4), as displayed, with opacity
    triangles: Ints | None = None  # (m, 3); None: each two points are a line


def lines(ends: Floats, colours: Floats) -> DrawnMesh:
    """Make lines from (lines, 2, 3) ends, and a colour for each line or one for all."""
    spread = np.broadcast_to(np.reshape(colours, (-1, 1, 4)), (len(ends), 2, 4))
    return DrawnMesh(_packed(ends, 3), _packed(spread, 4))


def copies(points: Floats, colours: Floats, triangles: Ints) -> DrawnMesh:
    """Make one mesh of (copies, n, 3) points, colours that broadcast to them, and the triangles of one copy."""
    count, each, _ = points.shape
    firsts = np.arange(count, dtype=np.int32)[:, None] * np.int32(each)
    indices = (firsts + triangles.astype(np.int32).ravel()).reshape(-1, 3)
    return DrawnMesh(_packed(points, 3), _packed(np.broadcast_to(colours, (count, each, 4)), 4), indices)


def placed(shapes: Floats, positions: Floats, yaws: Floats, scales: Floats | float = 1) -> Floats:
    """Return (copies, n, 3) shapes, scaled, turned by `yaws` in radians, and moved."""
    matrices = np.zeros((len(yaws), 3, 3), np.float32)
    matrices[:, 0, 0] = matrices[:, 1, 1] = np.cos(yaws) * scales
    matrices[:, 0, 1], matrices[:, 2, 2] = np.sin(yaws) * scales, scales
    matrices[:, 1, 0] = -matrices[:, 0, 1]
    points = shapes.astype(np.float32, copy=False) @ matrices
    for axis in range(3):  # numpy is slow along an axis as short as 3
        points[..., axis] += positions[:, axis, None].astype(np.float32)
    return points


def shading(normals: Floats) -> Floats:
    """(n, 4) factors for a colour, as if lit from above and ahead."""
    lit = (normals @ _LIGHT / np.linalg.norm(normals, axis=1) + 1) / 2
    brightness = _AMBIENT + (1.1 - _AMBIENT) * lit
    return np.column_stack([brightness, brightness, brightness, np.ones(len(lit))]).astype(np.float32)


def _packed(values: Floats, width: int) -> Floats:
    return np.ascontiguousarray(values, np.float32).reshape(-1, width)
