"""Single turns (w, x, y, z) and vectors, as tuples, for kernels. `rotations.py` has the same for whole arrays."""

import math

from ..base.arrays import Floats
from ..jit.kernel import inline

Turn = tuple[float, float, float, float]
Vector = tuple[float, float, float]


@inline
def turn_at(turns: Floats, row: int, column: int) -> Turn:
    return turns[row, column, 0], turns[row, column, 1], turns[row, column, 2], turns[row, column, 3]


@inline
def vector_at(vectors: Floats, row: int, column: int) -> Vector:
    return vectors[row, column, 0], vectors[row, column, 1], vectors[row, column, 2]


@inline
def put_turn(turns: Floats, row: int, column: int, turn: Turn) -> None:
    turns[row, column, 0], turns[row, column, 1], turns[row, column, 2], turns[row, column, 3] = turn


@inline
def put_vector(vectors: Floats, row: int, column: int, vector: Vector) -> None:
    vectors[row, column, 0], vectors[row, column, 1], vectors[row, column, 2] = vector


@inline
def product(last: Turn, first: Turn) -> Turn:
    (w, x, y, z), (a, b, c, d) = last, first
    return (
        w * a - x * b - y * c - z * d,
        w * b + x * a + y * d - z * c,
        w * c - x * d + y * a + z * b,
        w * d + x * c - y * b + z * a,
    )


@inline
def turned(turn: Turn, vector: Vector) -> Vector:
    (w, x, y, z), (b, c, d) = turn, vector
    cross_x, cross_y, cross_z = 2 * (y * d - z * c), 2 * (z * b - x * d), 2 * (x * c - y * b)
    return (
        b + w * cross_x + y * cross_z - z * cross_y,
        c + w * cross_y + z * cross_x - x * cross_z,
        d + w * cross_z + x * cross_y - y * cross_x,
    )


@inline
def agreement(one: Turn, other: Turn) -> float:
    return one[0] * other[0] + one[1] * other[1] + one[2] * other[2] + one[3] * other[3]


@inline
def normalised(turn: Turn) -> Turn:
    scale = 1 / math.sqrt(agreement(turn, turn) + 1e-30)
    return turn[0] * scale, turn[1] * scale, turn[2] * scale, turn[3] * scale


@inline
def blended(one: Turn, other: Turn, share: float) -> Turn:
    """From `one` at 0 to `other` at 1, the short way."""
    (w, x, y, z), (a, b, c, d) = one, other
    keep, take = 1 - share, -share if agreement(one, other) < 0 else share
    return normalised((w * keep + a * take, x * keep + b * take, y * keep + c * take, z * keep + d * take))


@inline
def apart(one: Vector, other: Vector) -> float:
    x, y, z = one[0] - other[0], one[1] - other[1], one[2] - other[2]
    return math.sqrt(x * x + y * y + z * z)
