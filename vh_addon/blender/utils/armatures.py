"""Making a Blender armature from plain bones."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Matrix

from ...character.rig import Bones
from ...maths.rotations import to_matrices
from .temp_scene import temporary


@contextmanager
def editing(rig: bpy.types.Object) -> Iterator[None]:
    """Hold a rig in edit mode, where its bones can be changed, in a scene of its own to leave the user's alone."""
    with temporary(bpy.data.scenes.new("Armature workshop")) as scene:
        scene.collection.objects.link(rig)
        layer = scene.view_layers[0]
        layer.objects.active = rig
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=rig, object=rig):
            bpy.ops.object.mode_set(mode="EDIT")
            yield
            bpy.ops.object.mode_set(mode="OBJECT")


def fill_armature(armature: bpy.types.Armature, bones: Bones) -> None:
    """Add bones at rest to an empty armature. Their heads, rotations and lengths are in the armature's own space."""
    with temporary(bpy.data.objects.new("Armature workshop", armature)) as holder, editing(holder):
        made = [armature.edit_bones.new(name) for name in bones.names]
        axes = to_matrices(bones.rotations)
        for bone, parent, head, own_axes, length in zip(made, bones.parents, bones.heads, axes, bones.lengths):
            bone.tail = (0, max(length, 0.005), 0)
            bone.matrix = Matrix(np.vstack([np.column_stack([own_axes, head]), (0, 0, 0, 1)]).tolist())
            bone.parent = made[parent] if parent >= 0 else None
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


def build_pose(block: bpy.types.ID) -> None:
    """Give a rig that was never evaluated a pose, as Blender crashes on taking an action from one that has none."""
    if isinstance(block, bpy.types.Object) and block.type == "ARMATURE" and block.pose is None:
        block.data = block.data
