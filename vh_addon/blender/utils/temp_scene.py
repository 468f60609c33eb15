"""A scene of throwaway doubles, which can be posed and evaluated without touching the objects they stand for."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...base.arrays import Floats
from .references import Twins, copy_object, dependencies_of, redirect, tied_blocks

SIMULATIONS = ("CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "COLLISION", "DYNAMIC_PAINT", "FLUID")


class TempScene:
    def __init__(self, scene: bpy.types.Scene, unit: float) -> None:
        self.scene = scene
        self.doubles: dict[bpy.types.Object, bpy.types.Object] = {}  # by original
        self.to_remove: list[bpy.types.ID] = [scene]
        self._twins: Twins = {}
        self.to_metres = np.diag([unit, unit, unit, 1])

    def add(self, objects: Iterable[bpy.types.Object]) -> None:
        """Add `doubles` of the objects and all that they depend on. Doubles keep their drivers, but play no action."""
        waiting = list(objects)
        while waiting:
            obj = waiting.pop()
            if obj not in self.doubles:
                self.doubles[obj] = self._double(obj)
                waiting += dependencies_of(obj, bpy.data.objects)
        for double in self.doubles.values():
            redirect(double, self._twins)

    def go_to(self, frame: float) -> bpy.types.Depsgraph:
        """Go to a frame, which may be fractional, and return the evaluated graph.

        Unlike ViewLayer.update, it writes no animated values back, so no clip marks the next.
        """
        self.scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))
        return self.scene.view_layers[0].depsgraph

    def matrix(self, evaluated: bpy.types.Object) -> Floats:
        """Return the (4, 4) matrix from the object's own space to the world, in metres."""
        return self.to_metres @ np.array(evaluated.matrix_world, np.float64)

    def freeze(self, obj: bpy.types.Object, graph: bpy.types.Depsgraph) -> tuple[bpy.types.Mesh, Floats]:
        """Return an object's mesh after shape keys and modifiers, in its own space, and its (4, 4) `matrix`."""
        evaluated = self.doubles[obj].evaluated_get(graph)
        mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=graph)
        self.to_remove.append(mesh)
        for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
            if slot.link == "OBJECT":
                mesh.materials[index] = slot.material
        return mesh, self.matrix(evaluated)

    def copy(self, block: bpy.types.ID) -> Any:
        """Return a copy that is removed with the scene."""
        self.to_remove.append(copy := block.copy())
        return copy

    def _double(self, obj: bpy.types.Object) -> bpy.types.Object:
        posable = [obj.data] if obj.type == "ARMATURE" or getattr(obj.data, "shape_keys", None) else []
        double = copy_object(obj, dict.fromkeys([*posable, *tied_blocks(obj)]), self.copy, self._twins)
        inner = double.data if obj.type == "ARMATURE" else getattr(double.data, "shape_keys", None)
        for animation in filter(None, (double.animation_data, inner and inner.animation_data)):
            animation.use_tweak_mode = animation.use_nla = False
            animation.action = None
            animation.action_influence, animation.action_blend_type = 1, "REPLACE"
            animation.action_extrapolation = "HOLD"
        show_as_rendered(double)
        if obj.type == "ARMATURE":
            double.data.pose_position = "REST"
            for bone in double.pose.bones if double.pose else ():
                bone.custom_shape = None
        double.hide_viewport = False
        self.scene.collection.objects.link(double)
        return double


def show_as_rendered(obj: bpy.types.Object) -> None:
    """Turn on in the viewport just those of its modifiers that render and do not simulate."""
    for modifier in obj.modifiers:
        modifier.show_viewport = modifier.show_render and modifier.type not in SIMULATIONS


@contextmanager
def open_temp_scene(unit: float) -> Iterator[TempScene]:
    """Make a temp scene, and remove it afterwards with all in its `to_remove`. `unit` is metres per unit of its own."""
    temp = TempScene(bpy.data.scenes.new("Character workshop"), unit)
    try:
        yield temp
    finally:
        bpy.data.batch_remove(temp.to_remove)


@contextmanager
def temporary(block: bpy.types.ID) -> Iterator[Any]:
    """Remove a new block from the file afterwards, whatever happens."""
    try:
        yield block
    finally:
        bpy.data.batch_remove([block])
