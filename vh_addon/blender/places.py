"""Places as empties: a sphere is a Disc, and a cube is a Box."""

import math

import bpy
from mathutils import Matrix, Vector

from ..errors import InputError
from ..shot.model import LIMITS, Span
from ..shot.places import Box, Disc, Place
from .set_reader import metres_per_unit

MARK = "vh_place"  # a custom property, so that a duplicate of a place is a place too
_FLOAT32_STEP = 2.0**-23
_ROUND_RADIUS, _BOX_HALVES = 2.0, (2.0, 2.0, 1.0)


def typed(value: float) -> float:
    """The shortest decimal that float32 could have rounded to this value: 1.1 for 1.10000002."""
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((decimal for decimal in decimals if abs(decimal - value) <= abs(value) * _FLOAT32_STEP), value)


def typed_span(first: float, second: float) -> Span:
    return typed(min(first, second)), typed(max(first, second))


def is_place(obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.type == "EMPTY" and MARK in obj


def is_box(empty: bpy.types.Object) -> bool:
    return empty.empty_display_type == "CUBE"


def scene_places(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [obj for obj in scene.objects if is_place(obj)]


def add_place(scene: bpy.types.Scene, name: str, box: bool = False, along_x: float = 0.0) -> bpy.types.Object:
    """A new place, standing on the 3D cursor or `along_x` metres from it."""
    unit, empty = metres_per_unit(scene), bpy.data.objects.new(name, None)
    empty[MARK] = True
    empty.empty_display_type, empty.empty_display_size = "CUBE" if box else "SPHERE", 1 / unit
    empty.scale = _BOX_HALVES if box else (_ROUND_RADIUS,) * 3
    # A box reaches a little below the cursor, to hold floor that is not quite level.
    empty.location = scene.cursor.location + Vector((along_x, 0, 0.5 if box else 0)) / unit
    empty.lock_rotation = True, True, False
    empty.show_name = True
    scene.collection.objects.link(empty)
    return empty


def select_only(empty: bpy.types.Object, layer: bpy.types.ViewLayer) -> None:
    layer.update()
    if empty.name in layer.objects:
        for obj in list(layer.objects.selected):
            obj.select_set(False, view_layer=layer)
        empty.select_set(True, view_layer=layer)
        layer.objects.active = empty


def read_place(empty: bpy.types.Object, unit: float, origin: str) -> Place:
    matrix = _world_matrix(empty)
    x, y, z = (round(typed(value * unit), 6) for value in matrix.translation)
    wide, deep, high = (round(typed(axis.length * empty.empty_display_size * unit), 5) for axis in matrix.to_3x3().col)
    farthest, widest = LIMITS["coordinate"][1], LIMITS["place radius"][1]
    if not all(abs(value) <= farthest for value in (x, y, z)):
        cause = f"is more than {farthest:,.0f} m from the origin. Move it onto the set."
    elif not all(half <= widest for half in (wide, deep, high)):
        cause = f"reaches more than {widest:,.0f} m from its centre. Scale it down."
    elif any(abs(axis.normalized().z) > 1e-3 for axis in matrix.to_3x3().col[:2]):
        cause = "is tilted. Clear its X and Y rotation; a place turns only about Z."
    elif is_box(empty):
        low = round(x - wide, 6), round(y - deep, 6), round(z - high, 6)
        top = round(x + wide, 6), round(y + deep, 6), round(z + high, 6)
        return Box(empty.name, low, top, _turn(empty, matrix), origin)
    elif not math.isclose(wide, deep, rel_tol=1e-3, abs_tol=1e-4):
        cause = "is round, but scaled unevenly. Give it the same X and Y scale, or use a box."
    else:
        return Disc(empty.name, (x, y, z), wide, origin)
    raise InputError(f"{origin}: place '{empty.name}' {cause}")


def _world_matrix(obj: bpy.types.Object) -> Matrix:
    """`matrix_world` is stale on an object that is hidden or has only just been moved."""
    if obj.constraints or (obj.parent and obj.parent_type != "OBJECT"):
        return obj.matrix_world
    return _world_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis


def _turn(empty: bpy.types.Object, matrix: Matrix) -> float:
    """Degrees about Z: as typed where that is the whole of it, so 270 does not become -90."""
    seen, written = math.degrees(math.atan2(matrix[1][0], matrix[0][0])), math.degrees(empty.rotation_euler.z)
    agrees = abs(math.remainder(seen - written, 360)) < 1e-3 and abs(written) <= LIMITS["turn"][1] + 1e-3
    return round(written if agrees else seen, 4)
