"""Where a costume's vertices are in each pose, skinned by Blender as a rig's would be."""

from collections.abc import Collection, Sequence

import bpy
import numpy as np

from ...base.arrays import Floats
from ...character.rig import Channels
from ..characters.shared_meshes import SharedMesh
from ..stored.ownership import Made
from ..utils.evaluation import matrix_of, transform
from ..utils.mesh_arrays import column
from ..utils.temp_scene import TempScene, open_temp_scene, show_as_rendered

_FINEST = np.float32(2.0**-14)  # metres; rounding to it lets the file compress


def posed_points(
    armature: bpy.types.Armature, bones: Sequence[str], garments: Collection[SharedMesh], channels: Channels
) -> dict[bpy.types.Mesh, Floats]:
    """(poses × vertices, 3) for each of the garments' meshes."""
    with open_temp_scene(1.0) as stage:
        rig, skins = bpy.data.objects.new("Poser", armature), {}
        for mesh, keeps_volume in {garment.mesh: garment.keeps_volume for garment in garments}.items():
            skins[mesh] = bpy.data.objects.new("Skin", mesh)
            modifier = skins[mesh].modifiers.new("Armature", "ARMATURE")
            modifier.object, modifier.use_deform_preserve_volume = rig, keeps_volume
        for obj in (rig, *skins.values()):
            stage.scrap.append(obj)
            stage.scene.collection.objects.link(obj)
        parts = _live_parts(stage, rig, garments)
        graph = stage.go_to(1)
        order = [bones.index(bone.name) for bone in rig.pose.bones]
        points: dict[bpy.types.Mesh, list[Floats]] = {mesh: [] for mesh in skins}
        for turns, moves in zip(*(part[:, order].astype(np.float32) for part in channels)):
            rig.pose.bones.foreach_set("rotation_quaternion", turns.ravel())
            rig.pose.bones.foreach_set("location", moves.ravel())
            rig.update_tag(refresh={"DATA"})
            graph.update()
            for mesh, skin in skins.items():
                posed = _points(parts.get(mesh, skin).evaluated_get(graph))
                # A part whose modifiers change its number of points with the pose has only its frozen likeness.
                points[mesh].append(posed if len(posed) == len(mesh.vertices) else _points(skin.evaluated_get(graph)))
    return {mesh: np.round(np.concatenate(poses) / _FINEST) * _FINEST for mesh, poses in points.items()}


def _live_parts(
    stage: TempScene, rig: bpy.types.Object, garments: Collection[SharedMesh]
) -> dict[bpy.types.Mesh, bpy.types.Object]:
    """By their frozen meshes. They go with the stage."""
    made, meshes = Made(), {garment.name: garment.mesh for garment in garments if garment.live_parts}
    if not (trappings := next((garment.live_parts for garment in garments if garment.live_parts), None)):
        return {}
    parts = trappings.wear(meshes, rig, "Poser", stage.scene.collection, 1, made)
    stage.scrap += made.since(0)
    for part in parts.values():
        show_as_rendered(part)
    return {meshes[name]: part for name, part in parts.items()}


def _points(evaluated: bpy.types.Object) -> Floats:
    mesh = evaluated.data if evaluated.type == "MESH" else evaluated.to_mesh()
    points = column(mesh.attributes["position"].data, "vector", np.float32, 3)
    return transform(matrix_of(evaluated, 1).astype(np.float32), points) if evaluated.parent else points
