"""A scene of throwaway doubles, which can be posed and evaluated without touching the objects they stand for."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ..arrays import Floats

_SIMULATIONS = ("CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "COLLISION")


class Stage:
    def __init__(self, scene: bpy.types.Scene, unit: float) -> None:
        self.scene = scene
        self.doubles: dict[bpy.types.Object, bpy.types.Object] = {}  # by original
        self.scrap: list[bpy.types.ID] = [scene]
        self._to_metres = np.diag([unit, unit, unit, 1])

    def add(self, objects: Iterable[bpy.types.Object]) -> None:
        """Double these and all that they depend on. Doubles keep their drivers, but play no action."""
        waiting = list(objects)
        while waiting:
            obj = waiting.pop()
            if obj not in self.doubles:
                self.doubles[obj] = self._double(obj)
                waiting += [getattr(owner, name) for owner, name in _links(obj)]
        for double in self.doubles.values():
            for owner, name in _links(double):
                if target := self.doubles.get(getattr(owner, name)):
                    _relink(owner, name, target)

    def go_to(self, frame: float) -> bpy.types.Depsgraph:
        """Unlike ViewLayer.update, this never writes animated values back, so no clip leaves a trace on the next."""
        self.scene.frame_set(math.floor(frame), subframe=frame - math.floor(frame))
        return self.scene.view_layers[0].depsgraph

    def matrix(self, evaluated: bpy.types.Object) -> Floats:
        """From the object's own space to the world, in metres."""
        return self._to_metres @ np.array(evaluated.matrix_world, np.float64)

    def freeze(self, obj: bpy.types.Object, graph: bpy.types.Depsgraph) -> tuple[bpy.types.Mesh, Floats]:
        """A mesh with the results of the object's shape keys and modifiers, and its matrix."""
        evaluated = self.doubles[obj].evaluated_get(graph)
        mesh = bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=graph)
        self.scrap.append(mesh)
        for index, slot in enumerate(obj.material_slots[: len(mesh.materials)]):
            if slot.link == "OBJECT":
                mesh.materials[index] = slot.material
        return mesh, self.matrix(evaluated)

    def copy(self, block: bpy.types.ID) -> Any:
        copy = block.copy()
        self.scrap.append(copy)
        return copy

    def _double(self, obj: bpy.types.Object) -> bpy.types.Object:
        double = self.copy(obj)
        if obj.type == "ARMATURE" or getattr(obj.data, "shape_keys", None):
            double.data = self.copy(obj.data)
        for animation in _animations(double):
            animation.use_tweak_mode = animation.use_nla = False
            animation.action = None
            animation.action_influence, animation.action_blend_type = 1, "REPLACE"
            animation.action_extrapolation = "HOLD"
        for modifier in double.modifiers:
            modifier.show_viewport = modifier.show_render and modifier.type not in _SIMULATIONS
        if obj.type == "ARMATURE":
            double.data.pose_position = "REST"
            for bone in double.pose.bones if double.pose else ():
                bone.custom_shape = None
        double.hide_viewport = False
        self.scene.collection.objects.link(double)
        return double


@contextmanager
def open_stage(unit: float) -> Iterator[Stage]:
    stage = Stage(bpy.data.scenes.new("Character workshop"), unit)
    try:
        yield stage
    finally:
        bpy.data.batch_remove(stage.scrap)


def _animations(obj: bpy.types.Object) -> list[bpy.types.AnimData]:
    owners = (obj, obj.data if obj.type == "ARMATURE" else getattr(obj.data, "shape_keys", None))
    return [owner.animation_data for owner in owners if owner and owner.animation_data]


def _links(obj: bpy.types.Object) -> list[tuple[Any, str]]:
    """Each place where the object names another, as (owner, property)."""
    constraints = [*obj.constraints, *(c for bone in (obj.pose.bones if obj.pose else ()) for c in bone.constraints)]
    owners = [*obj.modifiers, *constraints, *(target for c in constraints for target in getattr(c, "targets", ()))]
    names = ("object", "target", "pole_target", "space_object", "mirror_object", "offset_object")
    links = [(obj, "parent"), *((owner, name) for owner in owners for name in names)]
    for animation in _animations(obj):
        variables = [variable for curve in animation.drivers for variable in curve.driver.variables]
        links += [(target, "id") for variable in variables for target in variable.targets]
    return [(owner, name) for owner, name in links if isinstance(getattr(owner, name, None), bpy.types.Object)]


def _relink(owner: Any, name: str, target: bpy.types.Object) -> None:
    if name == "parent":  # setting a parent resets how the child hangs from it
        kind, bone, inverse = owner.parent_type, owner.parent_bone, owner.matrix_parent_inverse.copy()
        owner.parent = target
        owner.parent_type, owner.parent_bone, owner.matrix_parent_inverse = kind, bone, inverse
    else:
        setattr(owner, name, target)
