"""The evaluated meshes of a scene, as a soup of triangles in metres."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..shot.model import Shot
from ..world.soup import MOST_TRIANGLES, Soup, join
from .ownership import is_baked
from .understudies import scene_props


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def frame_rate(scene: bpy.types.Scene) -> float:
    return round(scene.render.fps / scene.render.fps_base, 5)


def read_set(
    scene: bpy.types.Scene, collection: bpy.types.Collection | None, frame: int, shot: Shot | None = None
) -> Soup:
    """All that is in the collection or, without one, all that renders. Characters, props and bakes are left out."""
    layers = list(_layers(bpy.context.view_layer.layer_collection, rendered_only=collection is None))
    if collection:
        candidates = set(collection.all_objects)
    else:
        candidates = {obj for layer in layers for obj in layer.collection.objects if not obj.hide_render}
    members = {obj for obj in candidates if not is_baked(obj) and not _is_character(obj)}
    members -= scene_props(scene, shot) if shot else set()
    with _shown(members, layers), _on_frame(scene, frame):
        return join(_triangles(members, metres_per_unit(scene)))


def _layers(layer: bpy.types.LayerCollection, rendered_only: bool) -> Iterator[bpy.types.LayerCollection]:
    if not (rendered_only and layer.collection.hide_render):
        if not layer.exclude:
            yield layer
        for child in layer.children:
            yield from _layers(child, rendered_only)


def _is_character(obj: bpy.types.Object) -> bool:
    if any(modifier.type == "ARMATURE" and modifier.object for modifier in obj.modifiers):
        return True
    return obj.parent is not None and (obj.parent.type == "ARMATURE" or _is_character(obj.parent))


@contextmanager
def _shown(members: set[bpy.types.Object], layers: list[bpy.types.LayerCollection]) -> Iterator[None]:
    """Blender does not evaluate what is hidden in the viewport, but a hidden wall is still a wall."""
    holders = [layer for layer in layers if not members.isdisjoint(layer.collection.all_objects)]
    hidden: list[Any] = [
        thing for thing in (*holders, *(layer.collection for layer in holders), *members) if thing.hide_viewport
    ]
    for thing in hidden:
        thing.hide_viewport = False
    closed = [obj for obj in bpy.context.view_layer.objects if obj in members and obj.hide_get()]
    try:
        for obj in closed:
            obj.hide_set(False)
        yield
    finally:
        for obj in closed:
            obj.hide_set(True)
        for thing in hidden:
            thing.hide_viewport = True


@contextmanager
def _on_frame(scene: bpy.types.Scene, frame: int) -> Iterator[None]:
    before = scene.frame_current, scene.frame_subframe
    scene.frame_set(frame)
    try:
        yield
    finally:
        scene.frame_set(before[0], subframe=before[1])


def _triangles(members: set[bpy.types.Object], scale: float) -> Iterator[tuple[str, Floats]]:
    total = 0
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        obj = instance.object
        source = (instance.parent if instance.is_instance else obj).original
        if obj.type != "MESH" or source not in members or not instance.show_self:
            continue
        mesh = obj.data
        total += len(mesh.loop_triangles)
        if total > MOST_TRIANGLES:
            raise InputError(
                f"Object '{source.name}' takes the set past the limit of {MOST_TRIANGLES:,} triangles. "
                "Use a lighter stand-in for it, or leave it out of the set."
            )
        points, corners = (
            np.empty((len(mesh.vertices), 3), np.float32),
            np.empty((len(mesh.loop_triangles), 3), np.int32),
        )
        mesh.vertices.foreach_get("co", points.ravel())
        mesh.loop_triangles.foreach_get("vertices", corners.ravel())
        matrix = np.array(instance.matrix_world, np.float64) * scale
        with np.errstate(invalid="ignore"):
            placed = points @ matrix[:3, :3].T + matrix[:3, 3]
        yield source.name, placed[corners]
