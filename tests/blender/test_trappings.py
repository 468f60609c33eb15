"""A character looks in the bake as it does in its own file, posed alike."""

import bpy
import pytest
from mathutils import Matrix

from tests.dressed import (
    BONES,
    LEGS,
    add_bones,
    baked_gaps,
    bind,
    boxes,
    curves,
    drive,
    node_modifier,
    on_bone,
    person,
    shape_key,
)
from tests.little_rig import add_object

KNEE = ("ROTATION_DIFF", {"bone_target": "thigh.L"}, {"bone_target": "shin.L"})


def reading(bone, kind="ROT_X", space="LOCAL_SPACE"):
    return "TRANSFORMS", {"bone_target": bone, "transform_type": kind, "transform_space": space}


def prop(path, **more):
    return "SINGLE_PROP", {**more, "data_path": path}


def hair(rig, body):
    curves("Hair", body)
    on_bone(curves("Plume"), "head")
    curves("Tassel").parent = on_bone(boxes("Hat", ["head"], 0.02), "head")
    beard = on_bone(curves("Beard"), "neck")
    shift = node_modifier(beard, "GeometryNodeSetPosition")
    info = shift.id_data.nodes.new("GeometryNodeObjectInfo")
    info.transform_space, info.inputs[0].default_value = "RELATIVE", on_bone(add_object("Pull"), "hand.L")
    shift.id_data.links.new(info.outputs["Location"], shift.inputs["Offset"])
    return {"Body", "Hair", "Plume", "Hat", "Tassel", "Beard"}


def particles(rig, body):
    scalp = boxes("Scalp", ["head"], 0.01, skinned=True)
    for obj, children in ((body, "SIMPLE"), (scalp, "INTERPOLATED")):
        settings = obj.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
        settings.type, settings.count, settings.hair_length = "HAIR", 12, 0.2
        settings.child_type, settings.child_percent, settings.child_radius = children, 2, 0.03
        settings.clump_factor, settings.roughness_2 = 0.3, 0.02
    bpy.context.view_layer.objects.active = scalp
    bpy.context.view_layer.update()
    bpy.ops.particle.particle_edit_toggle()
    bpy.context.view_layer.update()
    bpy.context.scene.tool_settings.particle_edit.select_mode = "TIP"
    bpy.ops.particle.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0.1, 0, -0.1))
    bpy.ops.particle.particle_edit_toggle()
    assert scalp.particle_systems[0].is_edited
    return {"Body", "Scalp"}


def clothes(rig, body):
    trousers = boxes("Trousers", LEGS, 0.012)
    trousers.parent = None
    bind(trousers, "SURFACE_DEFORM", body)
    cage = boxes("Cage", ["forearm.R"], 0.08, skinned=True)
    cage.hide_render = True
    bind(boxes("Sleeve", ["forearm.R"], 0.01), "MESH_DEFORM", cage)
    lattice = add_object("Lattice", bpy.data.lattices.new("Lattice"), rig)
    lattice.location, lattice.scale = (0, 0, 1.5), (0.5, 0.5, 0.5)
    for bone, points in (("spine", range(4)), ("arm.L", range(4, 8))):
        lattice.vertex_groups.new(name=bone).add(points, 1, "REPLACE")
    lattice.modifiers.new("Armature", "ARMATURE").object = rig
    boxes("Scarf", ["neck"], 0.02).modifiers.new("Lattice", "LATTICE").object = lattice
    wrap = boxes("Patch", ["shin.R"], 0.03, skinned=True).modifiers.new("Wrap", "SHRINKWRAP")
    wrap.target, wrap.offset, wrap.wrap_method = body, 0.005, "NEAREST_VERTEX"
    hook = boxes("Strap", ["spine"], 0.01, skinned=False).modifiers.new("Hook", "HOOK")
    hook.object, hook.subtarget = rig, "hand.L"
    hook.vertex_indices_set([0, 1, 2])
    hook.matrix_inverse = Matrix.Translation((0, 0.1, 0)) @ rig.data.bones["hand.L"].matrix_local.inverted()
    return {"Body", "Trousers", "Sleeve", "Scarf", "Patch", "Strap"}


def hangers(rig, body):
    button = boxes("Button", ["hips"])
    button.parent, button.parent_type, button.parent_vertices = body, "VERTEX_3", (32, 33, 34)
    boxes("Thread", ["neck"]).parent = button
    body.vertex_groups.new(name="chest").add([9, 13], 1, "REPLACE")
    for name, target, bone in (("Watch", rig, "hand.R"), ("Badge", body, "chest")):
        obj = boxes(name, ["hand.R"], 0.01)
        obj.parent = None
        constraint = obj.constraints.new("CHILD_OF")
        constraint.target, constraint.subtarget = target, bone
    boxes("Charm", ["hand.R"]).modifiers.new("Fine", "SUBSURF")
    bpy.data.objects["Charm"].parent = bpy.data.objects["Watch"]
    aim = on_bone(boxes("Aerial", ["head"]), "head").constraints.new("DAMPED_TRACK")
    aim.target, aim.subtarget, aim.head_tail = rig, "shin.L", 0.5
    pad = boxes("Pad", ["shin.L"], 0.02).constraints.new("ARMATURE")
    for bone in ("thigh.L", "shin.L"):
        target = pad.targets.new()
        target.target, target.subtarget = rig, bone
    for name, kind in (("Coat", "CORRECTIVE_SMOOTH"), ("Vest", "SUBSURF"), ("Shell", "SOLIDIFY")):
        obj = boxes(name, ["thigh.L"], 0.02, skinned=True)
        obj.vertex_groups.new(name="shin.L").add([0, 2, 4], 3, "REPLACE")
        obj.modifiers.new(kind, kind)
    return {"Body", "Button", "Thread", "Watch", "Badge", "Charm", "Aerial", "Pad", "Coat", "Vest", "Shell"}


def correctives(rig, body):
    along_shin = BONES["shin.L"][:2]
    add_bones(rig, {"rest": (*along_shin, "thigh.L"), "half": (*along_shin, "thigh.L"), "dial": (*along_shin, None)})
    half = rig.pose.bones["half"].constraints.new("COPY_ROTATION")
    half.target, half.subtarget, half.influence = rig, "shin.L", 0.5
    rig.pose.bones["shin.R"].rotation_mode = "ZXY"
    rig["strength"], rig.data["bulk"], rig.pose.bones["dial"]["amount"], rig["bend"] = 0.7, 0.3, 0.4, 0.0
    drive(rig, '["bend"]', "a", a=KNEE)
    ends = [{"id": on_bone(add_object(bone), bone)} for bone in ("foot.L", "foot.R")]
    drivers = {
        "KneeFix.L": ("a", {"a": KNEE}),
        "local": ("abs(a)", {"a": reading("thigh.R")}),
        "channel": ("abs(a)", {"a": reading("shin.R", space="TRANSFORM_SPACE")}),
        "euler": ("abs(a)", {"a": prop('pose.bones["shin.R"].rotation_euler[0]')}),
        "quaternion": ("abs(a) * 2", {"a": prop('pose.bones["thigh.L"].rotation_quaternion[1]')}),
        "world": ("abs(a) / 4", {"a": reading("arm.L", "ROT_Y", "WORLD_SPACE")}),
        "distance": ("a / 3", {"a": ("LOC_DIFF", {"bone_target": "hand.L"}, {"bone_target": "foot.R"})}),
        "empties": ("a / 3", {"a": ("LOC_DIFF", *ends)}),
        "dropped": ("a", {"a": ("ROTATION_DIFF", {"bone_target": "rest"}, {"bone_target": "shin.L"})}),
        "reader": ("abs(a)", {"a": reading("half")}),
        "custom": ("a * b + c * d", {
            "a": KNEE, "b": prop('["strength"]'), "c": prop('pose.bones["dial"]["amount"]'),
            "d": prop('["bulk"]', id_type="ARMATURE", id=rig.data),
        }),
        "relayed": ("a", {"a": prop('["bend"]')}),
        "still": ("a", {"a": prop('["strength"]')}),
    }  # fmt: skip
    for vertex, (name, (expression, variables)) in enumerate(drivers.items()):
        drive(shape_key(body, name, vertex), "value", expression, **variables)
    shape_key(body, "unused")
    follower = shape_key(boxes("Trousers", LEGS, 0.012, skinned=True), "KneeFix.L")
    drive(follower, "value", "a", a=prop('key_blocks["KneeFix.L"].value', id_type="KEY", id=body.data.shape_keys))
    drive(boxes("Sock", ["shin.L"], 0.02, skinned=True).modifiers.new("Swell", "DISPLACE"), "strength", "a / 9", a=KNEE)
    return {"Body", "Trousers", "Sock"}


def scaled_bones(rig, body):
    rig.pose.bones["head"].scale = (1.5, 1.5, 1.5)
    rig.pose.bones["hand.R"].scale = (2, 1, 1.3)
    add_bones(rig, {"size": ((0, 0, 0), (0, 0, 0.2), None)})
    rig.pose.bones["size"].scale = (1.2, 1.2, 1.2)
    copy = rig.pose.bones["arm.L"].constraints.new("COPY_SCALE")
    copy.target, copy.subtarget, copy.target_space, copy.owner_space = rig, "size", "LOCAL", "LOCAL"
    on_bone(boxes("Hat", ["head"], 0.02), "head")
    boxes("Glove", ["hand.L", "hand.R"], 0.01, skinned=True)
    curves("Hair", body)
    on_bone(curves("Plume"), "head")
    return {"Body", "Hat", "Glove", "Hair", "Plume"}


COSTUMES = [hair, clothes, hangers, correctives, scaled_bones]


def displace(rig):
    """Far from the origin, turned, and in centimetres."""
    base = add_object("Base")
    for obj in bpy.data.objects:
        if obj != base and not obj.parent and not obj.constraints:
            obj.parent = base
    base.location, base.rotation_euler, base.scale = (300, -200, 50), (0, 0, 2), (100, 100, 100)
    bpy.context.scene.unit_settings.scale_length = 0.01


@pytest.mark.parametrize("costume", COSTUMES)
def test_each_agent_matches_the_source_in_its_own_pose(tmp_path, costume):
    names = costume(*person())
    gaps = baked_gaps(tmp_path, character="file: person.blend, height: [1.1, 1.4]")
    assert gaps == pytest.approx(dict.fromkeys(names, 0), abs=5e-4)


@pytest.mark.long(but=1)
@pytest.mark.parametrize("costume", COSTUMES)
def test_so_does_one_that_stands_anywhere_in_a_set_of_centimetres(tmp_path, costume):
    rig, body = person()
    names = costume(rig, body)
    displace(rig)
    bpy.ops.mesh.primitive_plane_add(size=4000)
    gaps = baked_gaps(tmp_path, character="armature: Rig, height: [1.9, 2.2]", top="scene: person.blend")
    assert gaps == pytest.approx(dict.fromkeys(names, 0), abs=5e-4)
