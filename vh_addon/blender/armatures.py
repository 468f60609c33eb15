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
