"""Where a costume's vertices are in each pose, skinned by Blender as a rig's would be."""

from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ..arrays import Floats
from ..body.rig import Channels
from .mesh_arrays import column
from .outfits import Garment
from .stages import open_stage

_FINEST = np.float32(2.0**-14)  # metres; rounding to it lets the file compress


def posed_points(
    armature: bpy.types.Armature, bones: Sequence[str], garments: Collection[Garment], channels: Channels
) -> dict[bpy.types.Mesh, Floats]:
    """(poses × vertices, 3) for each of the garments' meshes."""
    with open_stage(1.0) as stage:
        rig, skins = bpy.data.objects.new("Poser", armature), {}
        for mesh, keeps_volume in {garment.mesh: garment.keeps_volume for garment in garments}.items():
            skins[mesh] = bpy.data.objects.new("Skin", mesh)
            modifier = skins[mesh].modifiers.new("Armature", "ARMATURE")
            modifier.object, modifier.use_deform_preserve_volume = rig, keeps_volume
        for obj in (rig, *skins.values()):
            stage.scrap.append(obj)
            stage.scene.collection.objects.link(obj)
        graph = stage.go_to(1)
        order = [bones.index(bone.name) for bone in rig.pose.bones]
        points: dict[bpy.types.Mesh, list[Floats]] = {mesh: [] for mesh in skins}
        for turns, moves in zip(*(part[:, order].astype(np.float32) for part in channels)):
            rig.pose.bones.foreach_set("rotation_quaternion", turns.ravel())
            rig.pose.bones.foreach_set("location", moves.ravel())
            rig.update_tag(refresh={"DATA"})
            graph.update()
            for mesh, skin in skins.items():
                positions = skin.evaluated_get(graph).data.attributes["position"].data
                points[mesh].append(column(positions, "vector", np.float32, 3))
    return {mesh: np.round(np.concatenate(poses) / _FINEST) * _FINEST for mesh, poses in points.items()}
