"""Unit quaternions (w, x, y, z) in the last axis of arrays that broadcast."""

import math
from functools import reduce

import numpy as np

from ..base.arrays import Floats, for_kernel
from ..jit.kernel import kernel
from .rotation_kernels import dot, nlerped, product, put_rotation, put_vector, rotated, rotation_at, vector_at

IDENTITY = np.array([1.0, 0, 0, 0])
X, Y, Z = range(3)
_CONJUGATE = np.array([1.0, -1, -1, -1])


def from_axis_angle(axis: int, radians: Floats | float) -> Floats:
    """Return (…, 4) quaternions that rotate by (…) radians about the axis X, Y or Z."""
    half = np.asarray(radians) / 2
    rotations = np.zeros((*half.shape, 4))
    rotations[..., 0], rotations[..., 1 + axis] = np.cos(half), np.sin(half)
    return rotations


def from_axes_angles(axes: Floats, radians: Floats) -> Floats:
    """Return (n, 4) quaternions that rotate by (n,) radians about (n, 3) unit axes."""
    return np.column_stack([np.cos(radians / 2), axes * np.sin(radians / 2)[:, None]])


@kernel
def _from_angles(radians: Floats, out: Floats) -> None:
    for row in range(len(out)):
        pitch, roll, yaw = radians[row, 0] / 2, radians[row, 1] / 2, radians[row, 2] / 2
        a, b, c, d = math.cos(pitch), math.sin(pitch), math.cos(roll), math.sin(roll)
        put_rotation(out, row, 0, product((math.cos(yaw), 0.0, 0.0, math.sin(yaw)), (a * c, b * c, a * d, b * d)))


def from_euler(pitch: Floats | float = 0, roll: Floats | float = 0, yaw: Floats | float = 0) -> Floats:
    """Return (…, 4) quaternions that roll about Y, then pitch about X, then yaw about Z, by radians.

    For a body that faces -Y, pitch tips it forward, and roll and yaw to its left.
    """
    shape = np.broadcast(pitch, roll, yaw).shape
    radians, out = np.empty((*shape, 3)), np.empty((*shape, 4))
    radians[..., 0], radians[..., 1], radians[..., 2] = pitch, roll, yaw
    _from_angles(radians.reshape(-1, 3), out.reshape(-1, 1, 4))
    return out


@kernel
def _apply(rotations: Floats, others: Floats, out: Floats) -> None:
    """Rotate quaternions or vectors. Arrays have three axes; either of the first two may be 1 long, to broadcast."""
    for row in range(out.shape[0]):
        i, k = min(row, rotations.shape[0] - 1), min(row, others.shape[0] - 1)
        for column in range(out.shape[1]):
            rotation = rotation_at(rotations, i, min(column, rotations.shape[1] - 1))
            n = min(column, others.shape[1] - 1)
            if out.shape[2] == 4:
                put_rotation(out, row, column, product(rotation, rotation_at(others, k, n)))
            else:
                put_vector(out, row, column, rotated(rotation, vector_at(others, k, n)))


def _with_three_axes(array: Floats, shape: tuple[int, ...]) -> Floats:
    if len(shape) > 2:
        array = np.broadcast_to(array, (*shape, array.shape[-1])).reshape(-1, shape[-1], array.shape[-1])
    array = for_kernel(array)
    return array if array.ndim == 3 else array.reshape(1, -1, array.shape[-1])


def rotate(rotations: Floats, others: Floats) -> Floats:
    """Return (…, 3) vectors, or (…, 4) quaternions, rotated by (…, 4) quaternions. They broadcast."""
    shape = rotations.shape[:-1]
    if shape != others.shape[:-1]:
        shape = np.broadcast(rotations[..., 0], others[..., 0]).shape
    out = np.empty((*shape, others.shape[-1]))
    if out.size:
        flat = out.reshape(-1, shape[-1] if shape else 1, out.shape[-1])
        _apply(_with_three_axes(rotations, shape), _with_three_axes(others, shape), flat)
    return out


def compose(*rotations: Floats) -> Floats:
    """Multiply (…, 4) quaternions, which broadcast: the last is applied first."""
    return reduce(rotate, rotations)


def inverse(rotations: Floats) -> Floats:
    """Return the (…, 4) unit quaternions that undo these."""
    return rotations * _CONJUGATE


def normalise(vectors: Floats) -> Floats:
    """Return vectors or quaternions at unit length. Zeros stay zeros."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors) + 1e-30)[..., None]


@kernel
def _mix(ones: Floats, others: Floats, weights: Floats, out: Floats) -> None:
    """Arrays broadcast as for `_apply`."""
    for row in range(out.shape[0]):
        i, j, k = min(row, ones.shape[0] - 1), min(row, others.shape[0] - 1), min(row, weights.shape[0] - 1)
        for column in range(out.shape[1]):
            one = rotation_at(ones, i, min(column, ones.shape[1] - 1))
            other = rotation_at(others, j, min(column, others.shape[1] - 1))
            put_rotation(out, row, column, nlerped(one, other, weights[k, min(column, weights.shape[1] - 1), 0]))


def nlerp(one: Floats, other: Floats, weight: Floats | float) -> Floats:
    """Blend (…, 4) quaternions from `one` at 0 to `other` at 1, the short way. `weight` has no last axis."""
    shape = np.broadcast(one[..., 0], other[..., 0], weight).shape
    out = np.empty((*shape, 4))
    if out.size:
        one, other, weights = (_with_three_axes(part, shape) for part in (one, other, np.asarray(weight)[..., None]))
        _mix(one, other, weights, out.reshape(-1, shape[-1] if shape else 1, 4))
    return out


def yaw_of(rotations: Floats) -> Floats:
    """Return the radians about Z by which each (…, 4) quaternion turns +X, a body's left, which no pitch moves."""
    left = rotate(rotations, np.array([1.0, 0, 0]))
    return np.arctan2(left[..., 1], left[..., 0])


def shortest_arc(start: Floats, end: Floats) -> Floats:
    """Return (…, 4) quaternions of the least rotation from one (…, 3) direction, of any length, to another."""
    start, end = np.broadcast_arrays(normalise(start), normalise(end))
    cosine = np.einsum("...i,...i", start, end)[..., None]
    axis = np.where(cosine > 1e-9 - 1, np.cross(start, end), np.cross(start, [0.6, 0.48, 0.64]))
    return normalise(np.concatenate([1 + cosine, axis], axis=-1))


@kernel
def match_signs(rotations: Floats) -> None:
    """Flip (rows, columns, 4) quaternions, in place, so that each column is `continuous`."""
    for row in range(len(rotations)):
        for column in range(rotations.shape[1]):
            w, x, y, z = rotation = rotation_at(rotations, row, column)
            if (dot(rotation, rotation_at(rotations, row - 1, column)) if row else w) < 0:
                put_rotation(rotations, row, column, (-w, -x, -y, -z))


def continuous(rotations: Floats) -> Floats:
    """Return a copy of (n, …, 4) quaternions with no change of sign along the first axis, from a positive w."""
    out = np.array(rotations, np.float64, order="C")
    if out.size:
        match_signs(out.reshape(len(out), -1, 4))
    return out


def from_matrices(matrices: Floats) -> Floats:
    """Return the nearest (…, 4) quaternions to (…, 3, 3) matrices, whose scale is ignored."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(normalise(np.swapaxes(matrices, -1, -2)), (-1, -2), (0, 1))
    table = [
        [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
        [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
        [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
        [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
    ]
    rows = np.moveaxis(np.array(table), (0, 1), (-2, -1))
    # Every row is a multiple of the answer; the largest is the most exact.
    best = np.diagonal(rows, axis1=-2, axis2=-1).argmax(axis=-1)
    return normalise(np.take_along_axis(rows, best[..., None, None], axis=-2)[..., 0, :])


def to_matrices(rotations: Floats) -> Floats:
    """Return (…, 4) quaternions as (…, 3, 3) matrices that act on columns."""
    return np.swapaxes(rotate(rotations[..., None, :], np.eye(3)), -1, -2)


def from_up_and_left(up: Floats, left: Floats) -> Floats:
    """Return (…, 4) quaternions that take +Z to (…, 3) `up`, and +X as near to `left` as they can."""
    up = normalise(up)
    back = normalise(np.cross(up, left))
    return from_matrices(np.stack(np.broadcast_arrays(np.cross(back, up), back, up), axis=-1))
