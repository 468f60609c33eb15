"""A four-bone character with a hat, and ways to key it and to see where its skin goes."""

import bpy
import numpy as np

BONES = {
    "hips": (None, (0, 0, 1), (0, 0, 1.3)),
    "head": ("hips", (0, 0, 1.3), (0, 0.05, 1.7)),
    "leg": ("hips", (0.1, 0, 1), (0.1, -0.02, 0.1)),
    "leg_end": ("leg", (0.1, -0.02, 0.1), (0.1, -0.1, 0.1)),
    "handle": (None, (0.1, -0.02, 0.1), (0.1, 0.2, 0.1)),
}


def add_object(name, data=None, parent=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.parent = parent
    return obj


def add_mesh(name, corners, parent=None):
    """A small tetrahedron at each corner."""
    mesh = bpy.data.meshes.new(name)
    points = [np.add(corner, step) for corner in corners for step in np.vstack([np.zeros(3), np.eye(3) * 0.1])]
    faces = [np.add(f, 4 * n) for n in range(len(corners)) for f in ((0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3))]
    mesh.from_pydata(points, [], [face.tolist() for face in faces])
    mesh.uv_layers.new()
    return add_object(name, mesh, parent)


def little_rig():
    """In a new file: the empty `Base` holds `Rig`, with `Body` skinned and `Hat` on an empty on its head."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = add_object("Rig", bpy.data.armatures.new("Rig"), add_object("Base"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll = head, tail, 0.4
        bone.parent, bone.use_deform = rig.data.edit_bones.get(parent or ""), name in ("hips", "head", "leg")
    bpy.ops.object.mode_set(mode="OBJECT")
    body = add_mesh("Body", [(0, 0, 1.1), (0, 0, 1.5), (0.1, 0, 0.2)], rig)
    for n, name in enumerate(("hips", "head", "leg")):
        body.vertex_groups.new(name=name).add(range(4 * n, 4 * n + 4), 1, "REPLACE")
    body.vertex_groups["hips"].add([4, 8], 0.5, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    body.data.materials.append(bpy.data.materials.new("Red"))
    peg = add_object("Peg", parent=rig)
    peg.parent_type, peg.parent_bone, peg.location, peg.rotation_euler = "BONE", "head", (0, 0.1, 0), (0.3, 0, 0)
    peg.matrix_parent_inverse[0][3] = 0.05
    add_mesh("Hat", [(0, 0, 0)], peg).scale = (2, 2, 2)
    return rig


def add_action(rig, name, keys):
    """`keys` maps (bone or None, property) to {frame: value}. The action is left playing."""
    rig.animation_data_create().action = None
    for (bone, path), values in keys.items():
        owner = rig.pose.bones[bone] if bone else rig
        for frame, value in values.items():
            setattr(owner, path, value)
            owner.keyframe_insert(path, frame=frame)
    action = rig.animation_data.action
    action.name, action.use_fake_user = name, True
    return action


def skin_points(objects):
    graph = bpy.context.evaluated_depsgraph_get()
    posed = [obj.evaluated_get(graph) for obj in objects]
    return np.array([obj.matrix_world @ vertex.co for obj in posed for vertex in obj.data.vertices])
