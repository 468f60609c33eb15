"""Single rotations (w, x, y, z) and vectors, as tuples, for kernels. `rotations.py` has the same for whole arrays."""

import math

from ..base.arrays import Floats
from ..jit.kernel import inline

Quaternion = tuple[float, float, float, float]
Vector = tuple[float, float, float]


@inline
def rotation_at(rotations: Floats, row: int, column: int) -> Quaternion:
    """Read one quaternion of a (rows, columns, 4) array."""
    return rotations[row, column, 0], rotations[row, column, 1], rotations[row, column, 2], rotations[row, column, 3]


@inline
def vector_at(vectors: Floats, row: int, column: int) -> Vector:
    """Read one vector of a (rows, columns, 3) array."""
    return vectors[row, column, 0], vectors[row, column, 1], vectors[row, column, 2]


@inline
def put_rotation(out: Floats, row: int, column: int, rotation: Quaternion) -> None:
    """Write one quaternion of a (rows, columns, 4) array."""
    out[row, column, 0], out[row, column, 1], out[row, column, 2], out[row, column, 3] = rotation


@inline
def put_vector(vectors: Floats, row: int, column: int, vector: Vector) -> None:
    """Write one vector of a (rows, columns, 3) array."""
    vectors[row, column, 0], vectors[row, column, 1], vectors[row, column, 2] = vector


@inline
def product(last: Quaternion, first: Quaternion) -> Quaternion:
    """Return the rotation that applies `first`, and then `last`."""
    (w, x, y, z), (a, b, c, d) = last, first
    return (
        w * a - x * b - y * c - z * d,
        w * b + x * a + y * d - z * c,
        w * c - x * d + y * a + z * b,
        w * d + x * c - y * b + z * a,
    )


@inline
def rotated(rotation: Quaternion, vector: Vector) -> Vector:
    """Return the vector, rotated."""
    (w, x, y, z), (b, c, d) = rotation, vector
    cross_x, cross_y, cross_z = 2 * (y * d - z * c), 2 * (z * b - x * d), 2 * (x * c - y * b)
    return (
        b + w * cross_x + y * cross_z - z * cross_y,
        c + w * cross_y + z * cross_x - x * cross_z,
        d + w * cross_z + x * cross_y - y * cross_x,
    )


@inline
def transformed(rotation: Quaternion, translation: Vector, point: Vector) -> Vector:
    """Return the point, rotated and then translated."""
    x, y, z = rotated(rotation, point)
    return translation[0] + x, translation[1] + y, translation[2] + z


@inline
def dot(one: Quaternion, other: Quaternion) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2] + one[3] * other[3]


@inline
def normalised(rotation: Quaternion) -> Quaternion:
    """Return the quaternion at unit length."""
    scale = 1 / math.sqrt(dot(rotation, rotation) + 1e-30)
    return rotation[0] * scale, rotation[1] * scale, rotation[2] * scale, rotation[3] * scale


@inline
def nlerped(one: Quaternion, other: Quaternion, weight: float) -> Quaternion:
    """Blend from `one` at 0 to `other` at 1, the short way."""
    (w, x, y, z), (a, b, c, d) = one, other
    keep, take = 1 - weight, -weight if dot(one, other) < 0 else weight
    return normalised((w * keep + a * take, x * keep + b * take, y * keep + c * take, z * keep + d * take))


@inline
def distance(one: Vector, other: Vector) -> float:
    """Return the distance between two points."""
    x, y, z = one[0] - other[0], one[1] - other[1], one[2] - other[2]
    return math.sqrt(x * x + y * y + z * z)
