"""Reading the people of a baked file back from Blender."""

import bpy
import numpy as np

from tests.support.shots import vh
from vh_addon.blender.utils.animated import all_curves


def bake(shot, *more):
    """Bake a shot file with `vh`, and open the result."""
    blend = shot.with_name("baked.blend")
    assert vh("bake", shot, "-o", blend, *more) == 0
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    return blend


def agents():
    return sorted((obj for obj in bpy.context.scene.objects if "vh_agent" in obj), key=lambda obj: obj["vh_agent"])


def each_frame():
    scene = bpy.context.scene
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        yield frame


def joint_paths(armature, *names):
    """(joints, frames, 3), in the world."""
    bones = [armature.pose.bones[name] for name in names]
    return np.array([[armature.matrix_world @ bone.head for bone in bones] for _ in each_frame()]).swapaxes(0, 1)


def skin(armature):
    """The posed vertices, in the world."""
    return posed_points(armature.children[0])


def posed_points(obj):
    body = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points, matrix = np.empty((len(body.data.vertices), 3), np.float32), np.array(body.matrix_world)
    body.data.vertices.foreach_get("co", points.ravel())
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def sole_paths(armature):
    """For the left foot and the right: (frames, points, 3) of the vertices that touch the ground at rest."""
    rest = np.array([vertex.co for vertex in armature.children[0].data.vertices])
    low = rest[:, 2] < rest[:, 2].min() + 0.01
    points = np.array([skin(armature) for _ in each_frame()])
    return [points[:, low & (side * rest[:, 0] > 0)] for side in (1, -1)]


def keys_of(armature):
    """Its every key, its size, and what it wears."""
    keys = {}
    for curve in all_curves(armature):
        points = np.empty(2 * len(curve.keyframe_points), np.float32)
        curve.keyframe_points.foreach_get("co", points)
        keys[curve.data_path, curve.array_index] = points.tobytes()
    worn = [slot.material.name for obj in armature.children for slot in obj.material_slots]
    return keys, tuple(armature.scale), worn
