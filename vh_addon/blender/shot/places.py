"""A place's object becomes its entry in `places`."""

import math

import bpy
from mathutils import Matrix

from ...base.errors import InputError
from ...shot.limits import LIMITS
from ...shot.places import Box, Disc, Line, Marks, Surface
from ...shotfile.writing import Document, given_only, without_point
from ..props.settings import plain_keys
from ..props.transforms import is_tilted, metres, sides, world_matrix, yaw_of
from ..scene.place_objects import SOURCE_TYPES, as_typed, shape_of

_MOST_LISTED = 500  # points; a larger shape is read with the set
_MODELS = {"ROUND": Disc, "BOX": Box, "PATH": Line, "MARKS": Marks, "GRID": Marks, "FACES": Surface}


def place_document(place: bpy.types.Object, scene: bpy.types.Scene, unit: float) -> Document:
    """Return a place's keys, in metres. Raises an error that says what is wrong with it, as the end of a sentence."""
    document = _geometry(place, scene, unit) | plain_keys(place.vh, _MODELS[shape_of(place)])
    return document | {"loop": True} if "path" in document and place.data.splines[0].use_cyclic_u else document


def _geometry(place: bpy.types.Object, scene: bpy.types.Scene, unit: float) -> Document:
    shape, matrix = shape_of(place), world_matrix(place)
    at, farthest = metres(matrix.translation, unit), LIMITS["coordinate"][1]
    if not all(abs(value) <= farthest for value in at):
        raise InputError(f"is more than {farthest:,.0f} m from the origin. Move it onto the set.")
    if shape in ("ROUND", "BOX", "GRID") and is_tilted(matrix):
        raise InputError("is tilted. Clear its X and Y rotation; a place turns only about Z.")
    if shape in ("ROUND", "BOX"):
        return _solid(place, matrix, at, unit)
    if shape == "GRID":
        return _grid(place, matrix, at) | _facing(place, matrix, unit)
    source = place.vh.source or place
    if source.name not in scene.objects or source.type not in SOURCE_TYPES[shape]:
        raise InputError(f"has no {' or '.join(SOURCE_TYPES[shape]).lower()} to take its shape from. Choose a Source.")
    if shape == "FACES":
        return {"faces": source.name}
    points = _own_points(place, shape, matrix, unit)
    if shape == "MARKS":
        return ({"points": points} if points else {"vertices": source.name}) | _facing(place, matrix, unit)
    if points and len({(x, y) for x, y, _ in points}) < 2:
        raise InputError("has no length, seen from above. Move its points apart.")
    return {"path": points} if points else {"curve": source.name}


def _solid(empty: bpy.types.Object, matrix: Matrix, at: list[float], unit: float) -> Document:
    halves, widest = sides(matrix, empty.empty_display_size * unit), LIMITS["place radius"][1]
    if not all(half <= widest for half in halves):
        raise InputError(f"reaches more than {widest:,.0f} m from its centre. Scale it down.")
    if shape_of(empty) == "BOX":
        corners = [[without_point(round(mid + way * half, 6)) for mid, half in zip(at, halves)] for way in (-1, 1)]
        return given_only({"box": corners, "turn": yaw_of(empty, matrix) or None})
    if not math.isclose(halves[0], halves[1], rel_tol=1e-3, abs_tol=1e-4):
        raise InputError("is round, but scaled unevenly. Give it the same X and Y scale, or use a box.")
    return {"at": at, "radius": halves[0]}


def _grid(place: bpy.types.Object, matrix: Matrix, at: list[float]) -> Document:
    spacing, (least, most) = sides(matrix, 1)[:2], LIMITS["spacing"]
    if not all(least <= step <= most for step in spacing):
        raise InputError(f"has its marks too close or too far apart. Scale it to between {least} and {most}.")
    grid = {"grid": [place.vh.columns, place.vh.rows], "at": at, "spacing": spacing}
    return given_only(grid | {"turn": yaw_of(place, matrix) or None})


def _facing(place: bpy.types.Object, matrix: Matrix, unit: float) -> Document:
    settings = place.vh
    if settings.facing == "ANGLE":
        angle = as_typed(settings.angle) + yaw_of(place, matrix)
        return {"facing": without_point(round(angle if abs(angle) <= 360 else angle % 360, 4))}
    if settings.facing == "OBJECT" and not settings.focus:
        raise InputError("has no object for people to face. Choose one, or another Facing.")
    return {"facing": metres(world_matrix(settings.focus).translation, unit)} if settings.facing == "OBJECT" else {}


def _own_points(place: bpy.types.Object, shape: str, matrix: Matrix, unit: float) -> list[list[float]]:
    """Return the points of a plain shape, so that moving it needs no new reading of the set; or else none."""
    if place.vh.source or place.modifiers or place.animation_data or place.data.shape_keys or not place.hide_render:
        return []
    if shape == "MARKS":
        points = place.data.vertices
    elif place.type == "CURVE" and [spline.type for spline in place.data.splines] == ["POLY"]:
        points = place.data.splines[0].points
    else:
        return []
    return [metres(matrix @ point.co.xyz, unit) for point in points] if len(points) <= _MOST_LISTED else []
