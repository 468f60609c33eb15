"""Making a Blender armature from plain bones."""

import bpy
import numpy as np
from mathutils import Matrix

from ..body.rig import Bones
from ..body.rotations import to_matrices


def fill_armature(armature: bpy.types.Armature, bones: Bones) -> None:
    """Bones can only be added in edit mode, which is entered in a scene of its own to leave the user's alone."""
    scene, holder = bpy.data.scenes.new("Armature workshop"), bpy.data.objects.new("Armature workshop", armature)
    try:
        scene.collection.objects.link(holder)
        layer = scene.view_layers[0]
        layer.objects.active = holder
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=holder, object=holder):
            bpy.ops.object.mode_set(mode="EDIT")
            made = []
            for name, parent, head, turn, length in zip(
                bones.names, bones.parents, bones.heads, to_matrices(bones.turns), bones.lengths
            ):
                bone = armature.edit_bones.new(name)
                bone.tail = (0, max(length, 0.005), 0)
                bone.matrix = Matrix(np.vstack([np.column_stack([turn, head]), (0, 0, 0, 1)]).tolist())
                made.append(bone)
                bone.parent = made[parent] if parent >= 0 else None
            bpy.ops.object.mode_set(mode="OBJECT")
    finally:
        bpy.data.batch_remove([holder, scene])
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
