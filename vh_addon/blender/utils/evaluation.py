"""Making Blender evaluate what is to be read, and putting the scene back afterwards."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np

from ...base.arrays import Flags, Floats
from ...shot.limits import LIMITS
from .animated import curves_of

SHAPES = ("MESH", "CURVE", "SURFACE", "FONT", "META", "CURVES", "POINTCLOUD")
TRANSFORM_CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
FARTHEST = 10 * LIMITS["coordinate"][1]  # from the origin


def rendering_objects() -> set[bpy.types.Object]:
    """Return the objects of the open view layer that render, or are keyed to at some time."""
    layers = _layers(bpy.context.view_layer.layer_collection, rendered_only=True)
    objects = {obj for layer in layers for obj in layer.collection.objects}
    return {obj for obj in objects if not obj.hide_render or has_keyed_visibility(obj)}


def has_keyed_visibility(obj: bpy.types.Object) -> bool:
    """Whether keys or a driver turn its rendering on and off."""
    return any(not curve.mute for curve in curves_of(obj, "hide_render"))


def _layers(layer: bpy.types.LayerCollection, rendered_only: bool) -> Iterator[bpy.types.LayerCollection]:
    if not (rendered_only and layer.collection.hide_render):
        if not layer.exclude:
            yield layer
        for child in layer.children:
            yield from _layers(child, rendered_only)


@contextmanager
def switched(owners: Iterable[Any], name: str, value: bool | str) -> Iterator[None]:
    """Give one setting of all the owners a value for a while."""
    changed = [(owner, before) for owner in owners if (before := getattr(owner, name)) != value]
    try:
        for owner, _ in changed:
            setattr(owner, name, value)
        yield
    finally:
        for owner, before in changed:
            setattr(owner, name, before)


@contextmanager
def shown(objects: set[bpy.types.Object]) -> Iterator[None]:
    """Show the objects for a while, as Blender does not evaluate what is hidden, and a hidden wall is still a wall."""
    view_layer, top = bpy.context.view_layer, bpy.context.scene.collection
    layers = list(_layers(view_layer.layer_collection, rendered_only=False))
    holders = [layer for layer in layers if not objects.isdisjoint(layer.collection.all_objects)]
    keys = [curve for obj in objects for curve in curves_of(obj, "hide_viewport")]
    with ExitStack() as undo:
        for obj in objects.difference(*(layer.collection.objects for layer in holders)):
            top.objects.link(obj)
            undo.callback(top.objects.unlink, obj)
        undo.enter_context(switched(keys, "mute", True))
        everything = [*holders, *(layer.collection for layer in holders), *objects]
        undo.enter_context(switched(everything, "hide_viewport", False))
        for obj in [obj for obj in view_layer.objects if obj in objects and obj.hide_get()]:
            obj.hide_set(False)
            undo.callback(obj.hide_set, True)
        yield


@contextmanager
def frame_kept(scene: bpy.types.Scene) -> Iterator[None]:
    """Put the scene's frame and camera back afterwards."""
    frame, subframe, camera = scene.frame_current, scene.frame_subframe, scene.camera
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)
        if scene.camera != camera:  # a marker switched it
            scene.camera = camera


def go_to(scene: bpy.types.Scene, frame: float) -> bpy.types.Depsgraph:
    """Set the open scene's frame, which may be fractional, and return its evaluated graph."""
    scene.frame_set(math.floor(frame), subframe=frame % 1)
    return bpy.context.evaluated_depsgraph_get()


def mesh_instances(
    graph: bpy.types.Depsgraph, sources: Collection[bpy.types.Object], left_out: Collection[bpy.types.Object] = ()
) -> Iterator[tuple[bpy.types.Object, bpy.types.DepsgraphObjectInstance]]:
    """Yield (source, instance) for each mesh that a source puts in the scene. An instance lasts only until the next."""
    for instance in graph.object_instances:
        source = (instance.parent if instance.is_instance else instance.object).original
        is_mesh = source in sources and instance.object.type == "MESH" and instance.show_self
        if is_mesh and not (left_out and instance.object.original in left_out):
            yield source, instance


def matrix_of(placed: Any, unit: float) -> Floats:
    """Return an evaluated object's or instance's (4, 4) matrix to the world, in metres. `unit` is metres per unit."""
    matrix = np.array([row[:] for row in placed.matrix_world])  # numpy is slow to read a Matrix itself
    matrix[:3] *= unit
    return matrix


def is_in_range(coordinates: Floats) -> Flags:
    """Whether each coordinate, in an array of any shape, is neither NaN nor so large as to overflow later sums."""
    return np.abs(coordinates) <= FARTHEST


def transform(matrix: Floats, points: Floats) -> Floats:
    """Return (…, n, 3) points transformed by (…, 4, 4) matrices, translation included. Leading axes broadcast."""
    with np.errstate(invalid="ignore"):
        return points @ matrix[..., :3, :3].swapaxes(-1, -2) + matrix[..., None, :3, 3]


@contextmanager
def working_in(scene: bpy.types.Scene) -> Iterator[None]:
    """Make the scene current for a while, in the window too: importers take the active object from there."""
    window = bpy.context.window or next(iter(bpy.context.window_manager.windows), None)
    if window is None:
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            yield
        return
    before = window.scene, window.view_layer
    with bpy.context.temp_override(window=window):
        window.scene = scene
        try:
            yield
        finally:
            window.scene, window.view_layer = before
