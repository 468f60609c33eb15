"""The boxes and posts that a shot makes, as objects to move, scale and key. A bake makes its own in their place."""

import math

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ...shot.things import Thing
from ...shotfile.writing import Document, given_only, without_point
from ..stored.source_visibility import BOX_MARK
from ..utils.animated import all_curves
from ..utils.units import metres_per_unit
from .transforms import is_tilted, metres, sides, yaw_of

_POST_SIDES = 32
_BOX, _POST, _BALL = range(3)
_CORNERS = {_BOX: 8, _POST: 2 * _POST_SIDES, _BALL: 2 + _POST_SIDES * (_POST_SIDES // 2 - 1)}


def plain_solid(thing: Thing, scaling: Matrix) -> bmesh.types.BMesh:
    """Return a new BMesh of the thing's ball, post or cube, of size 1 before the 4×4 `scaling`, standing on z = 0."""
    solid, matrix = bmesh.new(), scaling @ Matrix.Translation((0, 0, 0.5))
    if thing.ball:
        bmesh.ops.create_uvsphere(solid, u_segments=_POST_SIDES, v_segments=_POST_SIDES // 2, radius=0.5, matrix=matrix)
    elif thing.round:
        bmesh.ops.create_cone(
            solid, cap_ends=True, segments=_POST_SIDES, radius1=0.5, radius2=0.5, depth=1, matrix=matrix
        )
    else:
        bmesh.ops.create_cube(solid, size=1, matrix=matrix)
    return solid


def add_box(scene: bpy.types.Scene, thing: Thing) -> bpy.types.Object:
    """Add and return a thing's object. Its origin is the middle of its underside, and its scale its size in metres."""
    unit, mesh = metres_per_unit(scene), bpy.data.meshes.new(thing.name)
    solid = plain_solid(thing, Matrix.Scale(1 / unit, 4))
    solid.to_mesh(mesh)
    solid.free()
    box = bpy.data.objects.new(thing.name, mesh)
    box[BOX_MARK], box.scale, box.color = _BALL if thing.ball else int(thing.round), thing.size, (*thing.colour, 1)
    box.lock_rotation = True, True, False
    if not thing.show:
        box.hide_render, box.display_type = True, "WIRE"
    scene.collection.objects.link(box)
    is_keyed = len(thing.keys) > 1 or thing.keys[0].frame != 0
    for key in reversed(thing.keys):
        box.location = [value / unit for value in key.at]
        if key.turn is not None:
            box.rotation_euler.z = math.radians(key.turn)
        if is_keyed:
            box.keyframe_insert("location", frame=key.frame)
        if is_keyed and key.turn is not None:
            box.keyframe_insert("rotation_euler", index=2, frame=key.frame)
    for point in (point for curve in all_curves(box) for point in curve.keyframe_points):
        point.interpolation = "LINEAR"
    return box


def is_plain_box(obj: bpy.types.Object, unit: float) -> bool:
    """Whether a shot file could make the object: a box not remodelled, parented or eased. `unit` is metres per unit."""
    if BOX_MARK not in obj or obj.type != "MESH" or obj.parent or obj.constraints or obj.modifiers:
        return False
    if len(obj.data.vertices) != _CORNERS.get(obj[BOX_MARK]) or is_tilted(obj.matrix_basis):
        return False
    points = np.array([vertex.co for vertex in obj.data.vertices]) * unit
    if not np.allclose([points.min(axis=0), points.max(axis=0)], [(-0.5, -0.5, 0), (0.5, 0.5, 1)], atol=1e-4):
        return False
    if (animation := obj.animation_data) and (animation.drivers or animation.nla_tracks):
        return False
    return all(map(_is_plain_curve, all_curves(obj)))


def _is_plain_curve(curve: bpy.types.FCurve) -> bool:
    is_placement = curve.data_path == "location" or (curve.data_path, curve.array_index) == ("rotation_euler", 2)
    is_straight = all(point.interpolation == "LINEAR" for point in curve.keyframe_points)
    return is_placement and is_straight and not (curve.modifiers or curve.mute) and curve.extrapolation == "CONSTANT"


def box_document(box: bpy.types.Object, faces_travel: bool, unit: float) -> Document:
    """Return the shot-file keys of a plain box, in metres, degrees and frames. `unit` is metres per scene unit."""
    matrix, colour = box.matrix_basis, metres((min(part, 1) for part in box.color[:3]), 1)
    curves = {(curve.data_path, curve.array_index): curve for curve in all_curves(box)}
    yaw_curve, yaw = curves.get(("rotation_euler", 2)), yaw_of(box, matrix)
    yaw_frames = {point.co.x for point in yaw_curve.keyframe_points} if yaw_curve else set()
    location_curves = [curves.get(("location", axis)) for axis in range(3)]
    keys = {}
    for frame in sorted({point.co.x for curve in curves.values() for point in curve.keyframe_points}):
        at = [curve.evaluate(frame) if curve else fixed for curve, fixed in zip(location_curves, box.location)]
        yaws = [math.degrees(yaw_curve.evaluate(frame))] if yaw_curve and frame in yaw_frames else []
        keys[metres([frame], 1)[0]] = metres(at, unit) + [without_point(round(each, 4)) for each in yaws]
    document = {
        "size": sides(matrix, 1),
        "round": box[BOX_MARK] == _POST or None,
        "ball": box[BOX_MARK] == _BALL or None,
        "at": None if keys else metres(matrix.translation, unit),
        "keys": keys,
        "turn": None if yaw_curve or (faces_travel and not yaw) else yaw,
        "colour": None if tuple(colour) == Thing.colour else colour,
    }
    return given_only(document)
