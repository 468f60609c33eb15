"""Places as objects: an empty is a round place or a box, and a curve or a mesh is a path, marks or faces."""

from collections.abc import Sequence

import bpy
from mathutils import Vector

from ...shot.limits import Span
from ...shot.places import Point
from ..stored.ownership import is_baked
from ..utils.units import metres_per_unit

MARK = "vh_place"  # a custom property, so that a duplicate of a place is a place too
_FLOAT32_STEP = 2.0**-23
_ROUND_RADIUS, _BOX_HALVES = 2.0, (2.0, 2.0, 1.0)
_MOST_DRAWN = 10_000
_FIRST_POINTS: dict[str, list[Point]] = {
    "PATH": [(-3, 0, 0), (0, 0, 0), (3, 0, 0)],
    "MARKS": [(-1.5, 0, 0), (-0.5, 0, 0), (0.5, 0, 0), (1.5, 0, 0)],
    "GRID": [],
    "FACES": [(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)],
}
PLACE_SHAPES = [
    ("ROUND", "Round", "The floor within a radius of its centre", "SPHERE", 0),
    ("BOX", "Box", "The floor inside a box", "CUBE", 1),
    ("PATH", "Path", "A strip of floor along a curve, to follow or queue on", "CURVE_DATA", 2),
    ("MARKS", "Marks", "A spot for one person at each vertex of a mesh", "VERTEXSEL", 3),
    ("GRID", "Grid", "Spots for one person each, in columns and rows", "MESH_GRID", 4),
    ("FACES", "Faces", "The floor at a mesh's faces, as thickly as a weight is painted", "FACESEL", 5),
]
SOURCE_TYPES = {"PATH": ("CURVE", "MESH"), "MARKS": ("MESH",), "FACES": ("MESH",)}


def as_typed(value: float) -> float:
    """Return the shortest decimal that float32 could have rounded to this value: 1.1 for 1.10000002."""
    decimals = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next((decimal for decimal in decimals if abs(decimal - value) <= abs(value) * _FLOAT32_STEP), value)


def typed_span(first: float, second: float) -> Span:
    """Return two float32 values as they were typed, the lower first."""
    return as_typed(min(first, second)), as_typed(max(first, second))


def is_place(obj: bpy.types.Object | None) -> bool:
    """Whether the object is marked as a place, and is no part of a bake."""
    return obj is not None and MARK in obj and not is_baked(obj)


def shape_of(place: bpy.types.Object) -> str:
    """Return a place's shape, as an identifier in PLACE_SHAPES. An empty with no source is what it looks like."""
    if place.type == "EMPTY" and place.vh.shape == "PLAIN":
        return "BOX" if place.empty_display_type == "CUBE" else "ROUND"
    return "PATH" if place.type == "CURVE" or place.vh.shape == "PLAIN" else place.vh.shape


def scene_places(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Return the scene's objects that are places."""
    return [obj for obj in scene.objects if is_place(obj)]


def add_place(scene: bpy.types.Scene, name: str, shape: str = "ROUND", along_x: float = 0.0) -> bpy.types.Object:
    """Add and return a place that stands on the 3D cursor, or `along_x` metres from it along the world's X."""
    unit = metres_per_unit(scene)
    if shape in ("ROUND", "BOX"):
        place = _new_place(scene, name, None)
        place.empty_display_type, place.empty_display_size = "CUBE" if shape == "BOX" else "SPHERE", 1 / unit
        place.scale = _BOX_HALVES if shape == "BOX" else (_ROUND_RADIUS,) * 3
    else:
        place = add_drawn_place(scene, name, shape, _FIRST_POINTS[shape])
    # A box reaches a little below the cursor, to hold floor that is not quite level.
    place.location = scene.cursor.location + Vector((along_x, 0, 0.5 if shape == "BOX" else 0)) / unit
    place.lock_rotation = (shape in ("ROUND", "BOX", "GRID"),) * 2 + (False,)
    return place


def add_drawn_place(scene: bpy.types.Scene, name: str, shape: str, points: Sequence[Point]) -> bpy.types.Object:
    """Add and return a place that is a curve or a mesh through (x, y, z) points, in the world and in metres."""
    corners = [Vector(point) / metres_per_unit(scene) for point in points]
    if shape == "PATH":
        data = bpy.data.curves.new(name, "CURVE")
        data.dimensions, spline = "3D", data.splines.new("POLY")
        spline.points.add(len(corners) - 1)
        for point, corner in zip(spline.points, corners):
            point.co = (*corner, 1)
    else:
        data = bpy.data.meshes.new(name)
        data.from_pydata(corners, [], [range(len(corners))] if shape == "FACES" else [])
    place = _new_place(scene, name, data)
    place.vh.shape, place.hide_render, place.display_type, place.show_in_front = shape, True, "WIRE", True
    if shape == "GRID":
        draw_grid(place, metres_per_unit(scene))
    return place


def _new_place(scene: bpy.types.Scene, name: str, data: bpy.types.ID | None) -> bpy.types.Object:
    place = bpy.data.objects.new(name, data)
    place[MARK] = place.show_name = True
    scene.collection.objects.link(place)
    return place


def add_place_from(scene: bpy.types.Scene, name: str, shape: str, source: bpy.types.Object) -> bpy.types.Object:
    """Add and return a place that takes its shape from an object, which is unchanged, so may be linked or shared."""
    place = _new_place(scene, name, None)
    place.vh.shape, place.vh.source, place.parent = shape, source, source
    place.lock_location = place.lock_rotation = place.lock_scale = (True,) * 3
    return place


def draw_grid(place: bpy.types.Object, unit: float) -> None:
    """Refill a grid's mesh with marks a metre apart, so that its scale is their spacing. `unit` is metres per unit."""
    columns, rows = place.vh.columns, place.vh.rows
    if columns * rows > _MOST_DRAWN:  # only its outline
        across, along = [0, columns - 1], [0, rows - 1]
    else:
        across, along = list(range(columns)), list(range(rows))
    points = [((x - (columns - 1) / 2) / unit, (y - (rows - 1) / 2) / unit, 0) for y in along for x in across]
    wide = len(across)
    edges = [(n, n + 1) for n in range(len(points)) if (n + 1) % wide]
    place.data.clear_geometry()
    place.data.from_pydata(points, edges + [(n, n + wide) for n in range(len(points) - wide)], [])


def select_only(obj: bpy.types.Object, layer: bpy.types.ViewLayer) -> None:
    """Make the object active and the only one selected, if the view layer has it."""
    layer.update()
    if obj.name in layer.objects:
        for other in list(layer.objects.selected):
            other.select_set(False, view_layer=layer)
        obj.select_set(True, view_layer=layer)
        layer.objects.active = obj
