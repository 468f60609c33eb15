"""What the open scene plays, and comparing that with a bake."""

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from tests.support.shots import vh

FIRST, FRAMES = 101, 12
GROUP = '=1+1 "a" <é&> \\;'
MILLIMETRE = 1e-3


def export(baked, path, *more):
    """Leaves an empty scene to import it into."""
    assert vh("export", baked.blend, "-o", path, *more) == 0
    bpy.ops.wm.read_homefile(use_empty=True)
    return path


def points(obj, unit=1.0):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    matrix = np.array(obj.matrix_world, float) * unit
    return np.array([vertex.co for vertex in mesh.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]


def played(first, unit=1.0):
    """By agent: joints and whether it shows on each frame, and its skin on the last."""
    scene, agents = bpy.context.scene, {}
    rigs = [obj for obj in scene.objects if obj.type == "ARMATURE"]
    for frame in range(first, first + FRAMES):
        scene.frame_set(frame)
        for rig in rigs:
            agent = agents.setdefault(rig.get("vh_agent"), {"joints": {}, "shown": [], "group": rig.get("vh_group")})
            matrix = np.array(rig.matrix_world, float) * unit
            agent["shown"].append(abs(matrix[2, :3]).max() > 1e-4 and not any(c.hide_render for c in rig.children))
            for bone in rig.pose.bones:
                agent["joints"].setdefault(bone.name, []).append(matrix[:3] @ [*bone.head, 1])
    for rig in rigs:
        if rig.children:
            agents[rig.get("vh_agent")]["skin"] = points(rig.children[0], unit)
    return agents


def all_points():
    """Of every mesh that renders on this frame, but for the bones' shape that the glTF importer adds."""
    shapes = {bone.custom_shape for obj in bpy.data.objects if obj.pose for bone in obj.pose.bones}
    meshes = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj not in shapes]
    return np.vstack([points(obj) for obj in meshes if not obj.hide_render])


def joint_gap(found, wanted, renamed=False):
    """Where the format has `renamed` them, a joint is compared with the one whose whole path is nearest."""
    assert len(found["joints"]) >= len(wanted["joints"])
    gaps = []
    for name, path in wanted["joints"].items():
        paths = list(found["joints"].values()) if renamed else [found["joints"][name]]
        gaps.append(np.linalg.norm(np.subtract(paths, path), axis=2)[:, wanted["shown"]].max(axis=1).min())
    return max(gaps)


def skin_gap(found, wanted):
    """Formats split and reorder vertices, so each of the bake's is compared with the nearest."""
    tree = KDTree(len(found))
    for number, point in enumerate(np.subtract(found, wanted[0])):
        tree.insert(point, number)
    tree.balance()
    return max(tree.find(point)[2] for point in np.subtract(wanted, wanted[0]))


def assert_as_baked(found, baked):
    found = {int(agent): each for agent, each in found.items()}
    assert found.keys() == baked.agents.keys()
    for agent, wanted in baked.agents.items():
        gaps = joint_gap(found[agent], wanted), skin_gap(found[agent]["skin"], wanted["skin"])
        print(f"agent {agent}: joints {gaps[0] * 1000:.3f} mm, skin {gaps[1] * 1000:.3f} mm")
        assert max(gaps) < MILLIMETRE
        assert found[agent]["shown"] == wanted["shown"]
        assert found[agent]["group"] == GROUP
