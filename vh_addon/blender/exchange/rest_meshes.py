"""A mesh whose modifiers do more than skin it, as a plain skin with morph targets."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.interpolate import poly_3d_calc

from ...base.arrays import Floats
from ...formats.scene_data import Geometry, Weights, gather_weights
from ..utils.attachments import deformers_of
from ..utils.evaluation import matrix_of, switched
from ..utils.mesh_arrays import points_of
from ..utils.temp_scene import TempScene, open_temp_scene, show_as_rendered
from .choosing import last_skinning
from .surfaces import live_keys, moved, read_surface, read_weights


def is_modified(obj: bpy.types.Object) -> bool:
    """Whether its own mesh, keys and weights are not the whole of it."""
    skins, keys = last_skinning(obj), obj.data.shape_keys
    is_masked = keys and any(block.vertex_group for block in keys.key_blocks)
    return bool(not skins or is_masked or any(each.show_render and each not in skins for each in obj.modifiers))


def resting_surface(obj: bpy.types.Object, rig: bpy.types.Object, skinned: Sequence[bpy.types.Object]) -> Geometry:
    """Read it at rest in the rig's space. One with no weights takes those of the nearest of `skinned`."""
    with open_temp_scene(1.0) as temp, switched([rig.data], "pose_position", "REST"):
        surface = _surface(temp, obj, rig)
        if last_skinning(obj):
            return surface
        holders = [holder for holder, _ in deformers_of(obj) if last_skinning(holder)]
        skins = [_surface(temp, each, rig) for each in holders or filter(last_skinning, skinned)]
        return replace(surface, weights=_nearest_weights(surface.points, skins))


def _surface(temp: TempScene, obj: bpy.types.Object, rig: bpy.types.Object) -> Geometry:
    copy = temp.copy(obj)
    copy.animation_data_clear()
    copy.hide_viewport = False
    show_as_rendered(copy)
    blocks = []
    if obj.data.shape_keys:
        copy.data = temp.copy(obj.data)
        copy.data.shape_keys.animation_data_clear()
        blocks = [copy.data.shape_keys.key_blocks[number] for number in live_keys(obj.data)]
    for block in blocks:
        block.slider_min, block.slider_max, block.value = 0, 1, 0
    temp.scene.collection.objects.link(copy)
    graph = temp.go_to(bpy.context.scene.frame_current)
    evaluated = copy.evaluated_get(graph)
    place = np.linalg.pinv(matrix_of(rig.evaluated_get(graph), 1)) @ matrix_of(evaluated, 1)
    weights = read_weights(copy, evaluated.data, rig.data)
    surface, shapes = read_surface(evaluated.data, len(obj.material_slots)), {}
    for block in blocks:
        block.value = 1
        graph.update()
        points, block.value = points_of(copy.evaluated_get(graph).data), 0
        shapes[block.name] = points - surface.points if points.shape == surface.points.shape else 0 * surface.points
    return moved(replace(surface, weights=weights, shapes=shapes), place)


def _nearest_weights(points: Floats, skins: Sequence[Geometry]) -> Weights:
    rows, least = dict[int, list[tuple[int, int, float]]](), np.full(len(points), np.inf)
    for skin in (each for each in skins if len(each.triangles)):
        assert skin.weights
        triangles = skin.corners[skin.triangles]
        tree = BVHTree.FromPolygons(skin.points.tolist(), triangles.tolist())
        for number, point in enumerate(points.tolist()):
            spot, _, face, gap = tree.find_nearest(point)
            if spot is not None and gap < least[number]:
                corners, least[number] = triangles[face], gap
                parts = poly_3d_calc([Vector(each) for each in skin.points[corners]], spot)
                amounts = skin.weights.amounts[corners] * np.array(parts)[:, None]
                totals = np.bincount(skin.weights.bones[corners].ravel(), amounts.ravel())
                rows[number] = [(number, bone, totals[bone]) for bone in totals.nonzero()[0]]
    numbers, bones, amounts = np.array([row for own in rows.values() for row in own]).reshape(-1, 3).T
    return gather_weights(len(points), numbers.astype(int), bones.astype(int), amounts)
