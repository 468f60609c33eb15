"""An object's transform as the numbers that someone would have typed."""

import math
from collections.abc import Iterable

import bpy
from mathutils import Matrix

from ...shot.limits import LIMITS
from ...shotfile.writing import without_point
from ..scene.place_objects import as_typed


def world_matrix(obj: bpy.types.Object) -> Matrix:
    """Return an object's 4×4 world matrix in scene units, as `matrix_world` is stale if it is hidden or just moved."""
    if obj.constraints or (obj.parent and obj.parent_type != "OBJECT"):
        return obj.matrix_world
    return world_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis


def metres(values: Iterable[float], unit: float, digits: int = 6) -> list[float]:
    """Return lengths in metres, rounded as they would be typed. `unit` is metres per unit of `values`."""
    return [without_point(round(as_typed(value * unit), digits)) for value in values]


def sides(matrix: Matrix, unit: float) -> list[float]:
    """Return the lengths of a matrix's three axes in metres, to five decimals. `unit` is metres per unit of theirs."""
    return metres((axis.length for axis in matrix.to_3x3().col), unit, 5)


def is_tilted(matrix: Matrix) -> bool:
    """Whether a matrix's X or Y axis is not level."""
    return any(abs(axis.normalized().z) > 1e-3 for axis in matrix.to_3x3().col[:2])


def yaw_of(obj: bpy.types.Object, matrix: Matrix) -> float:
    """Return the yaw of `matrix`, the object's, in degrees anticlockwise about Z from +X to its X axis.

    Where the object's own Z rotation is the whole of it, that is given as typed, so 270 does not become -90.
    """
    seen, written = math.degrees(math.atan2(matrix[1][0], matrix[0][0])), math.degrees(obj.rotation_euler.z)
    agrees = abs(math.remainder(seen - written, 360)) < 1e-3 and abs(written) <= LIMITS["turn"][1] + 1e-3
    return without_point(round(written if agrees else seen, 4))
