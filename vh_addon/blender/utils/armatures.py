"""Making a Blender armature from plain bones."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Matrix

from ...character.rig import Bones
from ...maths.rotations import to_matrices


@contextmanager
def editing(rig: bpy.types.Object) -> Iterator[None]:
    """Bones can only be changed in edit mode, which is entered in a scene of its own to leave the user's alone."""
    scene = bpy.data.scenes.new("Armature workshop")
    try:
        scene.collection.objects.link(rig)
        layer = scene.view_layers[0]
        layer.objects.active = rig
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=rig, object=rig):
            bpy.ops.object.mode_set(mode="EDIT")
            yield
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.batch_remove([scene])


def fill_armature(armature: bpy.types.Armature, bones: Bones) -> None:
    holder = bpy.data.objects.new("Armature workshop", armature)
    try:
        with editing(holder):
            made = []
            for name, parent, head, turn, length in zip(
                bones.names, bones.parents, bones.heads, to_matrices(bones.rotations), bones.lengths
            ):
                bone = armature.edit_bones.new(name)
                bone.tail = (0, max(length, 0.005), 0)
                bone.matrix = Matrix(np.vstack([np.column_stack([turn, head]), (0, 0, 0, 1)]).tolist())
                made.append(bone)
                bone.parent = made[parent] if parent >= 0 else None
    finally:
        bpy.data.batch_remove([holder])
    armature.display_type = "STICK"


def copy_bending(armature: bpy.types.Armature, source: bpy.types.Armature) -> None:
    """Make bendy bones bend as the source's do. Ours are never connected, so each is told its neighbours outright."""
    for bone in armature.bones:
        model = source.bones[bone.name]
        if model.bbone_segments == 1:
            continue
        for name in ("segments", "easein", "easeout", "mapping_mode"):
            setattr(bone, f"bbone_{name}", getattr(model, f"bbone_{name}"))
        following = next((child for child in model.children if child.use_connect), None)
        for end, neighbour in (("start", model.parent if model.use_connect else None), ("end", following)):
            kind, handle = getattr(model, f"bbone_handle_type_{end}"), getattr(model, f"bbone_custom_handle_{end}")
            if kind == "AUTO" or not (handle and handle.name in armature.bones):
                kind, handle = "ABSOLUTE", neighbour
            setattr(bone, f"bbone_handle_type_{end}", kind)
            setattr(bone, f"bbone_custom_handle_{end}", handle and armature.bones.get(handle.name))
