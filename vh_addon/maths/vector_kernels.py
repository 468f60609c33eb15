"""Products of single vectors, as tuples, and changing one rotation of a pose, for kernels."""

import math

from ..base.arrays import Floats
from ..jit.kernel import inline
from .rotation_kernels import Quaternion, Vector, normalised, product, put_rotation, rotation_at


@inline
def scalar_product(a: Vector, b: Vector) -> float:
    """Return the dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    """Return the cross product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def arc_between(start: Vector, end: Vector) -> Quaternion:
    """Return the least rotation from one direction to another. They may have any lengths."""
    x, y, z = cross(start, end)
    lengths = math.sqrt(scalar_product(start, start) * scalar_product(end, end))
    return normalised((lengths + scalar_product(start, end), x, y, z))


@inline
def inverted(rotation: Quaternion) -> Quaternion:
    """Return the rotation that undoes this one."""
    return rotation[0], -rotation[1], -rotation[2], -rotation[3]


@inline
def add_rotation(rotations: Floats, row: int, column: int, change: Quaternion) -> None:
    """Follow one quaternion of a (rows, columns, 4) array with another."""
    put_rotation(rotations, row, column, product(change, rotation_at(rotations, row, column)))
