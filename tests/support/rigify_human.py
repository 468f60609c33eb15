"""A generated Rigify human with a skinned body, a hat on its head control and an action named Step."""

import os
import subprocess
import sys


def make_rigify_human(path):
    """Save it as a .blend: the objects `rig`, `Body` and `Hat`, in the collection `Human`."""
    subprocess.run([sys.executable, __file__, str(path)], check=True, capture_output=True, timeout=240)
    return path


def bring_in(path, how):
    """Put the saved human in a new, empty scene: "local", "linked" or as an "override"."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    with bpy.data.libraries.load(str(path), link=how != "local") as (_, taken):
        taken.collections = ["Human"]
    (human,) = taken.collections
    scene.collection.children.link(human)  # Blender 5 overrides only what a scene uses
    if how == "override":
        human.override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
        scene.collection.children.unlink(human)
    assert bool(scene.objects["rig"].override_library) == (how == "override")


def _body(bpy, rig):
    """A tube round each deforming bone. Weights blend at the joints, as a real skin's do."""
    import numpy as np

    skipped = ("pelvis", "breast")
    head = rig.data.bones["DEF-spine.006"]
    bones = [
        bone
        for bone in rig.data.bones
        if bone.use_deform
        and not any(word in bone.name for word in skipped)
        and (bone == head or bone.head_local.z < head.head_local.z - 0.02 or "spine" in bone.name)
    ]
    points, faces, weights = [], [], []
    for bone in bones:
        radius = 0.1 if "spine" in bone.name else min(0.05, bone.length / 4)
        radius = 0.05 if bone.name in ("DEF-spine.004", "DEF-spine.005") else radius
        first, matrix = len(points), np.array(bone.matrix_local)
        for ring, along in enumerate(np.linspace(0, 1, 4)):
            for side in range(8):
                angle = side * np.pi / 4
                point = matrix @ (radius * np.cos(angle), along * bone.length, radius * np.sin(angle), 1)
                points.append((point[0], point[1], max(point[2], 0)))
                shared = ring == 0 and bone.use_connect and bone.parent in bones
                weights.append({bone.name: 0.6, bone.parent.name: 0.4} if shared else {bone.name: 1})
                if ring:
                    here, beside = first + 8 * ring + side, first + 8 * ring + (side + 1) % 8
                    faces.append((here - 8, here, beside, beside - 8))
        faces += [tuple(range(first, first + 8)), tuple(range(first + 31, first + 23, -1))]
    body = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
    body.data.from_pydata(points, [], faces)
    groups = {bone.name: body.vertex_groups.new(name=bone.name) for bone in bones}
    for vertex, shares in enumerate(weights):
        for name, share in shares.items():
            groups[name].add([vertex], share, "REPLACE")
    body.parent = body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


def _key_step(rig):
    moves = {"torso": (0, -0.1, -0.12), "foot_ik.L": (0, -0.3, 0.15), "hand_ik.R": (0.15, 0.1, 0.15)}
    turns = {"head": (0.97, 0.1, 0.2, 0), "chest": (0.99, 0.1, 0, 0.1)}
    for path, values in (("location", moves), ("rotation_quaternion", turns)):
        for name, value in values.items():
            bone = rig.pose.bones[name]
            bone.keyframe_insert(path, frame=1)
            setattr(bone, path, value)
            bone.keyframe_insert(path, frame=13)
    rig.animation_data.action.name = "Step"


def _generate(path):
    import bpy  # isort: skip (it makes addon_utils importable)
    import addon_utils

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_human_metarig_add()
    bpy.ops.pose.rigify_generate()
    rig, scene = bpy.data.objects["rig"], bpy.context.scene
    bpy.ops.mesh.primitive_cone_add(vertices=8, radius1=0.15, depth=0.15)
    hat = bpy.context.object
    hat.name, hat.parent, hat.parent_type, hat.parent_bone = "Hat", rig, "BONE", "head"
    human = bpy.data.collections.new("Human")
    scene.collection.children.link(human)
    for obj in (rig, _body(bpy, rig), hat):
        for collection in obj.users_collection:
            collection.objects.unlink(obj)
        human.objects.link(obj)
    _key_step(rig)
    scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=True)


if __name__ == "__main__":
    _generate(sys.argv[1])
    os._exit(0)  # with Rigify enabled, Blender 4.5 hangs on a normal exit
