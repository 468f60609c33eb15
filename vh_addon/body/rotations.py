"""Unit quaternions (w, x, y, z) in the last axis of arrays that broadcast."""

import numpy as np

from ..arrays import Floats
from ..kernel import kernel

IDENTITY = np.array([1.0, 0, 0, 0])
X, Y, Z = range(3)


def about(axis: int, radians: Floats | float) -> Floats:
    half = np.asarray(radians) / 2
    turns = np.zeros((*half.shape, 4))
    turns[..., 0], turns[..., 1 + axis] = np.cos(half), np.sin(half)
    return turns


def angles(pitch: Floats | float = 0, roll: Floats | float = 0, yaw: Floats | float = 0) -> Floats:
    """For a body that faces -Y: positive pitch tips it forward, roll to its left, and yaw turns it to its left."""
    return compose(about(Z, yaw), about(X, pitch), about(Y, roll))


@kernel
def _multiply(a: Floats, b: Floats) -> Floats:
    out = np.empty_like(a)
    for n in range(len(a)):
        out[n, 0] = a[n, 0] * b[n, 0] - a[n, 1] * b[n, 1] - a[n, 2] * b[n, 2] - a[n, 3] * b[n, 3]
        out[n, 1] = a[n, 0] * b[n, 1] + a[n, 1] * b[n, 0] + a[n, 2] * b[n, 3] - a[n, 3] * b[n, 2]
        out[n, 2] = a[n, 0] * b[n, 2] - a[n, 1] * b[n, 3] + a[n, 2] * b[n, 0] + a[n, 3] * b[n, 1]
        out[n, 3] = a[n, 0] * b[n, 3] + a[n, 1] * b[n, 2] - a[n, 2] * b[n, 1] + a[n, 3] * b[n, 0]
    return out


def compose(first: Floats, *others: Floats) -> Floats:
    """The product: the last turn is applied first."""
    for other in others:
        pair = np.empty((2, *np.broadcast_shapes(first.shape, other.shape)))
        pair[0], pair[1] = first, other
        first = _multiply(pair[0].reshape(-1, 4), pair[1].reshape(-1, 4)).reshape(pair.shape[1:])
    return first


def inverse(turns: Floats) -> Floats:
    return turns * [1, -1, -1, -1]


def rotate(turns: Floats, vectors: Floats) -> Floats:
    pure = np.zeros((*vectors.shape[:-1], 4))
    pure[..., 1:] = vectors
    return compose(turns, pure, inverse(turns))[..., 1:]


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-30)[..., None]


def mix(one: Floats, other: Floats, share: Floats | float) -> Floats:
    """From `one` at 0 to `other` at 1, the short way. `share` has no last axis."""
    side = np.where(np.einsum("...i,...i", one, other) < 0, -1, 1)
    return unit(one * np.expand_dims(1 - share, -1) + other * np.expand_dims(share * side, -1))


def arc(start: Floats, end: Floats) -> Floats:
    """The least turn that takes one direction to another."""
    start, end = np.broadcast_arrays(unit(start), unit(end))
    cosine = np.einsum("...i,...i", start, end)[..., None]
    axis = np.where(cosine > 1e-9 - 1, np.cross(start, end), np.cross(start, [0.6, 0.48, 0.64]))
    return unit(np.concatenate([1 + cosine, axis], axis=-1))


def continuous(turns: Floats) -> Floats:
    """The same turns with no change of sign along the first axis, starting from a positive w."""
    agreement = np.concatenate([turns[:1, ..., 0], np.einsum("...i,...i", turns[1:], turns[:-1])])
    return turns * np.cumprod(np.where(agreement < 0, -1.0, 1.0), axis=0)[..., None]


def from_matrices(matrices: Floats) -> Floats:
    """The nearest turns to (..., 3, 3) matrices, whose scale is ignored."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(unit(np.swapaxes(matrices, -1, -2)), (-1, -2), (0, 1))
    rows = np.moveaxis(
        np.array(
            [
                [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
                [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
                [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
                [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
            ]
        ),
        (0, 1),
        (-2, -1),
    )
    # Every row is a multiple of the answer; the largest is the most exact.
    best = np.diagonal(rows, axis1=-2, axis2=-1).argmax(axis=-1)
    return unit(np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :])


def to_matrices(turns: Floats) -> Floats:
    return np.swapaxes(rotate(turns[..., None, :], np.eye(3)), -1, -2)


def frame(up: Floats, left: Floats) -> Floats:
    """The turn that takes +Z to `up`, and +X as near to `left` as it can."""
    up = unit(up)
    back = unit(np.cross(up, left))
    return from_matrices(np.stack(np.broadcast_arrays(np.cross(back, up), back, up), axis=-1))
