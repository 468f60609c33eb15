"""Reading instances back from Blender, by the attributes that docs/formats.md describes."""

import bpy
import numpy as np

from tests.support.bakes import posed_points
from vh_addon.blender.utils.mesh_arrays import points_of


def players():
    return [obj for obj in bpy.context.scene.objects if "vh_instances" in obj]


def instances():
    """By agent, on the current frame: for each piece, its attributes, `points` in the world, and `materials`."""
    graph, found = bpy.context.evaluated_depsgraph_get(), {}
    for obj in players():
        geometry = obj.evaluated_get(graph).evaluated_geometry()
        cloud, references = geometry.instances_pointcloud(), geometry.instance_references()
        for row in range(len(cloud.points) if cloud else 0):
            own = {each.name: _value(each.data[row]) for each in cloud.attributes}
            matrix, mesh = (
                np.array(obj.matrix_world) @ own["instance_transform"],
                references[own[".reference_index"]].mesh,
            )
            own |= {"place": matrix[:3, 3], "points": points_of(mesh) @ matrix[:3, :3].T + matrix[:3, 3]}
            own["materials"] = [material.name for material in mesh.materials]
            found.setdefault(int(own["vh_agent"]), []).append(own)
    return found


def _value(item):
    value = next(getattr(item, name) for name in ("value", "vector", "color") if hasattr(item, name))
    return value if isinstance(value, int | float) else np.array(value)


def rig_pieces(armature):
    """The posed vertices of each of its meshes, in the world."""
    return map(posed_points, armature.children)
