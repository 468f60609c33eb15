"""Unit quaternions (w, x, y, z) in the last axis of arrays that broadcast."""

from functools import reduce

import numpy as np

from ..arrays import Floats
from ..kernel import kernel

IDENTITY = np.array([1.0, 0, 0, 0])
X, Y, Z = range(3)
_CONJUGATE = np.array([1.0, -1, -1, -1])


def about(axis: int, radians: Floats | float) -> Floats:
    half = np.asarray(radians) / 2
    turns = np.zeros((*half.shape, 4))
    turns[..., 0], turns[..., 1 + axis] = np.cos(half), np.sin(half)
    return turns


def angles(pitch: Floats | float = 0, roll: Floats | float = 0, yaw: Floats | float = 0) -> Floats:
    """For a body that faces -Y: positive pitch tips it forward, roll to its left, and yaw turns it to its left."""
    return compose(about(Z, yaw), about(X, pitch), about(Y, roll))


@kernel
def _apply(turns: Floats, others: Floats, out: Floats) -> None:
    """Turn quaternions, or vectors. Arrays have three axes, and either of the first two may be 1 long, to broadcast."""
    for row in range(out.shape[0]):
        i, k = min(row, turns.shape[0] - 1), min(row, others.shape[0] - 1)
        for column in range(out.shape[1]):
            j, n = min(column, turns.shape[1] - 1), min(column, others.shape[1] - 1)
            w, x, y, z = turns[i, j, 0], turns[i, j, 1], turns[i, j, 2], turns[i, j, 3]
            if out.shape[2] == 4:
                a, b, c, d = others[k, n, 0], others[k, n, 1], others[k, n, 2], others[k, n, 3]
                out[row, column, 0], out[row, column, 1] = w * a - x * b - y * c - z * d, w * b + x * a + y * d - z * c
                out[row, column, 2], out[row, column, 3] = w * c - x * d + y * a + z * b, w * d + x * c - y * b + z * a
            else:
                b, c, d = others[k, n, 0], others[k, n, 1], others[k, n, 2]
                cross_x, cross_y, cross_z = 2 * (y * d - z * c), 2 * (z * b - x * d), 2 * (x * c - y * b)
                out[row, column, 0] = b + w * cross_x + y * cross_z - z * cross_y
                out[row, column, 1] = c + w * cross_y + z * cross_x - x * cross_z
                out[row, column, 2] = d + w * cross_z + x * cross_y - y * cross_x


def _with_three_axes(array: Floats, shape: tuple[int, ...]) -> Floats:
    if len(shape) > 2:
        array = np.broadcast_to(array, (*shape, array.shape[-1])).reshape(-1, shape[-1], array.shape[-1])
    array = np.ascontiguousarray(array, np.float64)
    return (array if array.flags.writeable else array.copy()).reshape((1,) * (3 - array.ndim) + array.shape)


def rotate(turns: Floats, others: Floats) -> Floats:
    """Turn vectors, or other turns."""
    shape = np.broadcast(turns[..., 0], others[..., 0]).shape
    out = np.empty((*shape, others.shape[-1]))
    if out.size:
        flat = out.reshape(-1, shape[-1] if shape else 1, out.shape[-1])
        _apply(_with_three_axes(turns, shape), _with_three_axes(others, shape), flat)
    return out


def compose(*turns: Floats) -> Floats:
    """The product: the last turn is applied first."""
    return reduce(rotate, turns)


def inverse(turns: Floats) -> Floats:
    return turns * _CONJUGATE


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
