"""A character looks in the bake as it does in its own file, posed alike."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from tests.support.bakes import agents, bake
from tests.support.blender.staging import new_scene, shot_of
from tests.support.dressed import (
    BONES,
    LEGS,
    add_bones,
    baked_gaps,
    bind,
    boxes,
    curves,
    drive,
    gaps_from_source,
    node_modifier,
    on_bone,
    person,
    shape_key,
    shown_parts,
    write_shot,
)
from tests.support.instanced import instances
from tests.support.little_rig import add_object
from tests.support.rigify_human import bring_in, make_rigify_human
from tests.support.shots import vh
from vh_addon.blender.bake.clearing import clear_bake
from vh_addon.blender.characters.loader import LoadedCharacters
from vh_addon.blender.files.importing import all_blocks
from vh_addon.blender.stored.ownership import NewBlocks
from vh_addon.blender.utils.attachments import rendered_objects
from vh_addon.blender.utils.mesh_arrays import points_of
from vh_addon.shot.model import Character, Group
from vh_addon.shot.places import Disc

CAST = Character("person", armature="Rig")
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


def second_rig(name, kind, space, bones=BONES):
    rig = bpy.data.objects["Rig"]
    other = add_object(name, rig.data.copy())
    bpy.context.view_layer.update()
    for bone in bones:
        copy = other.pose.bones[bone].constraints.new(kind)
        copy.target, copy.subtarget, copy.target_space, copy.owner_space = rig, bone, space, space
    return other


def on_rig(obj, rig):
    obj.parent = obj.modifiers["Armature"].object = rig
    return obj


def reading_the_body(name, kind, space="RELATIVE"):
    """An object that nothing holds, a node of its modifier, and the body's geometry there."""
    obj = boxes(name, ["hips"])
    obj.parent = None
    node = node_modifier(obj, kind)
    info = node.id_data.nodes.new("GeometryNodeObjectInfo")
    info.transform_space, info.inputs[0].default_value = space, bpy.data.objects["Body"]
    return obj, node, info.outputs["Geometry"]


def followers(rig, body):
    on_rig(boxes("Trousers", LEGS, 0.012, skinned=True), second_rig("CoatRig", "COPY_TRANSFORMS", "WORLD"))
    on_rig(boxes("Shirt", ["spine", "arm.L"], 0.01, skinned=True), second_rig("ShirtRig", "COPY_TRANSFORMS", "LOCAL"))
    for name, space in (("Suit", "RELATIVE"), ("Lining", "ORIGINAL")):
        _, node, geometry = reading_the_body(name, "GeometryNodeSubdivideMesh", space)
        node.id_data.links.new(geometry, node.inputs[0])
    belt, node, geometry = reading_the_body("Belt", "GeometryNodeSetPosition")
    tree = node.id_data
    sample, place, index = (
        tree.nodes.new(f"GeometryNode{kind}") for kind in ("SampleIndex", "InputPosition", "InputIndex")
    )
    sample.data_type = "FLOAT_VECTOR"
    given = tree.interface.new_socket("Body", socket_type="NodeSocketObject")
    geometry.node.inputs[0].default_value = None
    if hasattr(belt.modifiers[0], "properties"):  # Blender 5.2
        getattr(belt.modifiers[0].properties.inputs, given.identifier).value = body
    else:
        belt.modifiers[0][given.identifier] = body
    tree.links.new(tree.nodes["Group Input"].outputs["Body"], geometry.node.inputs[0])
    for output, socket in zip((geometry, place.outputs[0], index.outputs[0]), sample.inputs):
        tree.links.new(output, socket)
    tree.links.new(sample.outputs[0], node.inputs["Position"])
    return {"Body", "Trousers", "Shirt", "Suit", "Lining", "Belt"}


PART_MAKERS = [hair, particles, clothes, hangers, correctives, scaled_bones, followers]


def displace(rig):
    """Far from the origin, turned, and in centimetres."""
    base = add_object("Base")
    for obj in bpy.data.objects:
        if obj != base and not obj.parent and not obj.constraints:
            obj.parent = base
    base.location, base.rotation_euler, base.scale = (300, -200, 50), (0, 0, 2), (100, 100, 100)
    bpy.context.scene.unit_settings.scale_length = 0.01


@pytest.mark.parametrize("add_parts", PART_MAKERS)
def test_each_agent_matches_the_source_in_its_own_pose(tmp_path, add_parts):
    names = add_parts(*person())
    gaps = baked_gaps(tmp_path, character="file: person.blend, height: [1.1, 1.4]")
    assert gaps == pytest.approx(dict.fromkeys(names, 0), abs=5e-4)


@pytest.mark.long(but=1)
@pytest.mark.parametrize("add_parts", PART_MAKERS)
def test_so_does_one_that_stands_anywhere_in_a_set_of_centimetres(tmp_path, add_parts):
    rig, body = person()
    names = add_parts(rig, body)
    displace(rig)
    bpy.ops.mesh.primitive_plane_add(size=4000)
    gaps = baked_gaps(tmp_path, character="armature: Rig, height: [1.9, 2.2]", top="scene: person.blend")
    assert gaps == pytest.approx(dict.fromkeys(names, 0), abs=5e-4)


def test_what_only_reacts_to_a_character_is_not_worn(tmp_path):
    person()
    on_rig(boxes("Partner", LEGS, skinned=True), second_rig("Holder", "COPY_LOCATION", "WORLD", ["hand.L"]))
    on_rig(boxes("Mimic", LEGS, skinned=True), second_rig("Aside", "COPY_ROTATION", "LOCAL")).parent.location.x = 2
    lawn, node, geometry = reading_the_body("Lawn", "GeometryNodeSetPosition")
    lawn.scale, near = (40, 40, 0.1), node.id_data.nodes.new("GeometryNodeProximity")
    node.id_data.links.new(geometry, near.inputs[0])
    node.id_data.links.new(near.outputs["Distance"], node.inputs["Offset"])
    bake(write_shot(tmp_path))
    assert set(shown_parts(agents()[0])) == {"Body"}


def test_a_rig_that_only_poses_the_skinned_one_is_not_taken_for_the_character(tmp_path):
    rig, body = person()
    on_rig(body, second_rig("Deform", "COPY_TRANSFORMS", "WORLD"))
    add_bones(rig, {"dial": ((0, 0, 0), (0, 0, 0.2), None)})
    bake(write_shot(tmp_path))
    assert [[each.type for each in obj.modifiers] for obj in agents()[0].children] == [["ARMATURE"]]


def tinted(obj, kind, **settings):
    obj.data.materials.append(material := bpy.data.materials.new(obj.name))
    material.use_nodes = True
    node = material.node_tree.nodes.new(kind)
    for name, value in settings.items():
        setattr(node, name, value)
    material.node_tree.links.new(node.outputs["Color"], material.node_tree.nodes["Principled BSDF"].inputs[0])
    return obj


def with_looks():
    """A green body, a blue bag and a red cap, each by its object's or its mesh's own values. Returns the character."""
    _, body = person()
    tinted(body, "ShaderNodeObjectInfo").color = (0, 1, 0, 1)
    body.pass_index, body.visible_shadow, body.cycles.use_motion_blur = 4, False, False
    boxes("Proxy", ["neck"], skinned=True).visible_camera = False
    reader = {"attribute_type": "OBJECT", "attribute_name": "tint"}
    tinted(boxes("Cap", ["head"], 0.02, skinned=True), "ShaderNodeAttribute", **reader).data["tint"] = (1.0, 0.0, 0.0)
    bag = tinted(boxes("Bag", ["hips"]), "ShaderNodeAttribute", **reader)
    bag.parent, bag["tint"], bag.is_holdout = None, (0.0, 0.0, 1.0), True
    return "file: person.blend, props: [{object: Bag, bone: hand.L}]"


def test_parts_and_props_keep_their_objects_look(tmp_path, capfd):
    shot = write_shot(tmp_path, with_looks())
    blend = bake(shot)
    shown_parts(agents()[0])["Body"].color = (1, 1, 0, 1)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    shot.write_text(shot.read_text().replace("[12, 5, 0]", "[-5, 5, 0]"))
    assert vh("bake", shot, "-o", blend, "--update") == 0
    said = "".join(capfd.readouterr())
    assert "Character" not in said and "edited" not in said
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    for agent, color in zip(agents(), [(1, 1, 0, 1), (0, 1, 0, 1)]):
        body, proxy, cap, bag = map(shown_parts(agent).get, ("Body", "Proxy", "Cap", "Bag"))
        assert (body.color[:], body.pass_index, body.visible_shadow) == (color, 4, False)
        assert not body.cycles.use_motion_blur and not proxy.visible_camera and bag.is_holdout
        assert (list(cap["tint"]), list(bag["tint"])) == ([1, 0, 0], [0, 0, 1])


def test_a_changed_look_reaches_all_but_what_the_animator_changed(tmp_path, capfd):
    shot = write_shot(tmp_path, with_looks())
    blend = bake(shot)
    parts = shown_parts(agents()[0])
    parts["Body"].visible_shadow, parts["Bag"]["tint"] = True, (1.0, 1.0, 0.0)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    character = with_looks()
    bpy.data.objects["Body"].color, bpy.data.objects["Bag"]["tint"] = (1, 0, 1, 1), (0.0, 1.0, 1.0)
    bpy.data.objects["Proxy"].visible_camera = True
    assert vh("bake", write_shot(tmp_path, character), "-o", blend, "--update") == 0
    assert "edited" not in "".join(capfd.readouterr())
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    for agent, shadow, tint in zip(agents(), (True, False), ([1, 1, 0], [0, 1, 1])):
        body, proxy, bag = map(shown_parts(agent).get, ("Body", "Proxy", "Bag"))
        assert (body.color[:], body.visible_shadow, list(bag["tint"])) == ((1, 0, 1, 1), shadow, tint)
        assert proxy.visible_camera


def test_instances_keep_those_colours_and_the_rest_is_named(tmp_path, capfd):
    bake(write_shot(tmp_path, with_looks(), top="output: {mode: instances}"))
    said = capfd.readouterr().err
    assert "instances lack 'Proxy'" in said and "'Bag' loses its own Holdout" in said and "'Cap'" not in said
    shaders = [bpy.data.materials[each["materials"][0]].node_tree.nodes["Principled BSDF"] for each in instances()[0]]
    colors = [shader.inputs[0].links[0].from_socket.default_value[:3] for shader in shaders]
    assert sorted(colors) == [(0, 0, 1), (0, 1, 0), (1, 0, 0)]


def test_correctives_read_each_agents_own_knee_and_idle_keys_are_dropped(tmp_path):
    correctives(*person())
    bake(write_shot(tmp_path))
    bpy.context.scene.frame_set(17)
    graph, values = bpy.context.evaluated_depsgraph_get(), []
    for agent in agents():
        keys, bones = shown_parts(agent)["Body"].data.shape_keys.evaluated_get(graph).key_blocks, agent.pose.bones
        bend = bones["thigh.L"].matrix.to_quaternion().rotation_difference(bones["shin.L"].matrix.to_quaternion())
        assert keys["KneeFix.L"].value == pytest.approx(min(bend.angle, 1), abs=1e-4)
        assert keys["still"].value == pytest.approx(0.7) and "unused" not in keys
        values.append(keys["KneeFix.L"].value)
    assert abs(values[0] - values[1]) > 0.01


def test_what_freezing_does_not_change_stays_one_shared_mesh(tmp_path):
    rig, body = person()
    body.modifiers.new("Triangles", "TRIANGULATE")
    rig["bulk"] = 0.5
    drive(shape_key(body, "Bulk"), "value", "a", a=prop('["bulk"]'))
    on_bone(boxes("Hat", ["head"]), "head").modifiers.new("Mirror", "MIRROR").mirror_object = on_bone(
        add_object("Middle"), "head"
    )
    bake(write_shot(tmp_path))
    first, second = (sorted(agent.children, key=lambda obj: obj.name) for agent in agents())
    assert [obj.data for obj in first] == [obj.data for obj in second] and len(first) == 2
    assert [[each.type for each in obj.modifiers] for obj in first] == [["ARMATURE"]] * 2
    assert max(gaps_from_source(tmp_path / "person.blend").values()) < 5e-4


def test_hair_that_no_bone_moves_rides_the_head_and_goes_with_its_variant(tmp_path):
    _, body = person()
    curves("Loose").parent = body
    curves("Tassel").parent = on_bone(boxes("Hat", ["head"]), "head")
    boxes("Cap", ["head"], skinned=True)
    shot = write_shot(tmp_path, "file: person.blend, meshes: [Hat, Cap]")
    shot.write_text(shot.read_text().replace("count: 2", "count: 6").replace("radius: 1", "radius: 2"))
    bake(shot)
    assert {tuple(sorted(shown_parts(agent))) for agent in agents()} == {
        ("Body", "Hat", "Loose", "Tassel"),
        ("Body", "Cap", "Loose"),
    }
    loose = shown_parts(agents()[0])["Loose"]
    assert (loose.parent_bone, loose.material_slots[0].material.name) == ("head", "Blond")


def test_helpers_never_render_and_hair_appears_with_its_agent(tmp_path):
    rig, body = person()
    names = clothes(rig, body) | hair(rig, body)
    bake(write_shot(tmp_path, group="start: 0.3"))
    for frame, shown in ((1, set()), (20, names)):
        bpy.context.scene.frame_set(frame)
        assert [set(shown_parts(agent)) for agent in agents()] == [shown] * 2


def test_instances_wear_bound_clothes_and_correctives_and_their_lack_of_hair_is_named(tmp_path, capfd):
    _, body = person()
    bind(boxes("Trousers", LEGS, 0.012), "SURFACE_DEFORM", body)
    drive(shape_key(body, "Fix"), "value", "0.5 + a / 1000", a=KNEE)
    curves("Hair", body)
    bake(write_shot(tmp_path, top="output: {mode: instances}"))
    assert "instances lack the hair or instanced parts of 'Hair'" in capfd.readouterr().err
    bpy.context.scene.frame_set(17)
    for pieces in instances().values():
        trousers, skin = sorted((piece["points"] for piece in pieces), key=len)
        legs = skin.reshape(-1, 8, 3)[[list(BONES).index(bone) for bone in LEGS]]
        assert trousers.reshape(-1, 8, 3).mean(axis=1) == pytest.approx(legs.mean(axis=1), abs=0.02)
        assert np.linalg.norm(skin[2] - skin[0]) == pytest.approx(0.26 + 0.05, abs=2e-3)


def test_what_cannot_be_kept_is_named_by_check_inspect_and_bake(tmp_path, capfd):
    rig, body = person()
    boxes("Skirt", ["hips"], 0.05, skinned=True).modifiers.new("Cloth", "CLOTH")
    on_bone(add_object("Torch", bpy.data.lights.new("Torch", "SPOT")), "hand.R")
    marker = tmp_path / "ran"
    drive(shape_key(body, "Scripted"), "value", f"a + len(open({marker.as_posix()!r}, 'w').name)", a=KNEE)
    add_bones(rig, {"kneecap": ((0.1, -0.01, 0.5), (0.1, -0.08, 0.5), "thigh.L")}, deform=True)
    body.vertex_groups.new(name="kneecap").add([0], 0.1, "REPLACE")
    copy = rig.pose.bones["kneecap"].constraints.new("COPY_ROTATION")
    copy.target, copy.subtarget, copy.influence = rig, "shin.L", 0.5
    shot = write_shot(tmp_path)
    for command in (
        ("check", shot),
        ("inspect", tmp_path / "person.blend"),
        ("bake", shot, "-o", tmp_path / "o.blend"),
    ):
        assert vh(*command) == 0
        said = "".join(capfd.readouterr())
        for words in (
            "'Skirt' loses its cloth",
            "'Torch' is a light",
            "'Body' has a driver that runs Python",
            "'kneecap'",
        ):
            assert words in said, command
    assert not marker.exists()


def test_a_character_that_is_kept_whole_raises_no_notice(tmp_path, capfd):
    rig, body = person()
    hair(rig, body), clothes(rig, body), particles(rig, body)
    assert vh("check", write_shot(tmp_path)) == 0
    assert "Character" not in "".join(capfd.readouterr())


def test_a_pattern_in_generated_coordinates_keeps_its_objects_own_space(tmp_path):
    rig, body = person()
    rig.rotation_euler.z = 1
    body.data.materials.append(material := bpy.data.materials.new("Checks"))
    material.use_nodes = True
    nodes = material.node_tree.nodes
    material.node_tree.links.new(nodes.new("ShaderNodeTexChecker").outputs[0], nodes["Principled BSDF"].inputs[0])
    modelled = points_of(body.data)
    bake(write_shot(tmp_path, "file: person.blend, height: 1.2"))
    assert (points_of(shown_parts(agents()[0])["Body"].data) == modelled).all()


@pytest.mark.long(but=1)
@pytest.mark.parametrize("add_parts", [correctives, hair, clothes, particles, hangers, scaled_bones, followers])
def test_baking_again_keeps_or_renews_them_and_clearing_leaves_nothing(tmp_path, add_parts):
    names = add_parts(*person())
    shot = write_shot(tmp_path)
    blend = bake(shot)
    count, prints = len(all_blocks()), [agent["vh_print"] for agent in agents()]
    assert vh("bake", shot, "-o", blend, "--update") == 0
    assert [agent["vh_print"] for agent in agents()] == prints
    shot.write_text(shot.read_text().replace("[12, 5, 0]", "[-5, 5, 0]"))
    assert vh("bake", shot, "-o", blend, "--update") == 0
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    assert len(all_blocks()) == count
    assert gaps_from_source(tmp_path / "person.blend") == pytest.approx(dict.fromkeys(names, 0), abs=5e-4)
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    clear_bake(bpy.context.scene)
    assert [block for block in all_blocks() if "vh_bake" in block] == []


@pytest.mark.parametrize("change", ["groom", "setting", "expression"])
def test_a_change_to_a_character_in_the_scene_changes_its_print(change):
    def read():
        made = NewBlocks()
        (found,) = LoadedCharacters(
            shot_of(groups=(Group("a", 1, Disc("here", (0, 0, 0)), cast=((CAST, 1),)),)), made
        ).hashes.values()
        made.discard()
        return found

    _, body = person()
    strands, driver = curves("Hair", body), drive(shape_key(body, "Fix"), "value", "a", a=KNEE)
    smooth = body.modifiers.new("Smooth", "CORRECTIVE_SMOOTH")
    before = read()
    smooth.show_expanded, bpy.data.objects["Rig"].pose.bones["shin.L"].rotation_quaternion = False, (0.9, 0.4, 0, 0)
    assert read() == before
    if change == "groom":
        strands.data.points[2].position.z += 0.1
    elif change == "setting":
        smooth.factor = 0.9
    else:
        driver.expression = "a / 2"
    assert read() != before


@pytest.mark.parametrize("how", ["objects", "collection", "instance"])
def test_a_source_that_is_linked_from_a_library_stops_rendering_until_cleared(tmp_path, how):
    def rendered():
        return {obj.name for obj in rendered_objects(bpy.context.scene.collection) if not obj.hide_render}

    _, body = person()
    curves("Hair", body)
    add_object("Stool", bpy.data.meshes.new("Stool"))
    cast = bpy.data.collections.new("Cast")
    for obj in bpy.data.objects:
        cast.objects.link(obj)
    bpy.context.scene.collection.children.link(cast)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"), copy=True)
    scene = new_scene()
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, taken):
        taken.collections = ["Cast"]
    (cast,) = taken.collections
    if how == "collection":
        scene.collection.children.link(cast)
    elif how == "instance":
        instance = add_object("Cast")
        instance.instance_type, instance.instance_collection = "COLLECTION", cast
    for obj in cast.objects if how == "objects" else ():
        scene.collection.objects.link(obj)
    before = rendered()
    bake(write_shot(tmp_path, "armature: Rig", top="scene: person.blend"))
    assert before - rendered() == ({"Cast"} if how == "instance" else {"Body", "Hair"})
    assert set(shown_parts(agents()[0])) == {"Body", "Hair"}
    clear_bake(bpy.context.scene)
    assert rendered() == before


@pytest.mark.long
@pytest.mark.parametrize("how", ["local", "override"])
def test_correctives_on_a_rigify_rig_read_bones_that_its_light_copy_drops(tmp_path, how):
    bring_in(make_rigify_human(tmp_path / "human.blend"), "local")
    rig, body = bpy.data.objects["rig"], bpy.data.objects["Body"]
    for name in ("ORG-shin.L", "shin_fk.L", "DEF-shin.L"):
        kind, target = reading(name)
        drive(shape_key(body, name), "value", "abs(a) / 2", a=(kind, target | {"id": rig}))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "fixed.blend"), copy=True)
    bring_in(tmp_path / "fixed.blend", how)
    bpy.ops.mesh.primitive_plane_add(size=40)
    bake(write_shot(tmp_path, "armature: rig", top="scene: person.blend"))
    bpy.context.scene.frame_set(17)
    for agent in agents():
        keys = shown_parts(agent)["Body"].data.shape_keys.evaluated_get(bpy.context.evaluated_depsgraph_get())
        bend = abs(agent.pose.bones["DEF-shin.L"].matrix_basis.to_euler().x)
        assert bend > 0.02
        assert [key.value for key in keys.key_blocks[-3:]] == pytest.approx([bend / 2] * 3, abs=5e-3)
        assert max(len(obj.data.bones) for obj in agent.children if obj.pose) < 20


def test_a_keyed_colour_and_clothes_that_follow_only_the_control_rig_are_named(tmp_path, capfd):
    rig, body = person()
    control, coat = second_rig("Control", "COPY_TRANSFORMS", "WORLD"), second_rig("CoatRig", "COPY_TRANSFORMS", "WORLD")
    on_rig(boxes("Trousers", LEGS, 0.012, skinned=True), coat)
    for bone in control.pose.bones:
        bone.constraints.remove(bone.constraints[0])
        coat.pose.bones[bone.name].constraints[0].target = control
        copy = rig.pose.bones[bone.name].constraints.new("COPY_TRANSFORMS")
        copy.target, copy.subtarget = control, bone.name
    for frame, body.color in ((1, (1, 0, 0, 1)), (9, (0, 1, 0, 1))):
        body.keyframe_insert("color", frame=frame)
    assert vh("check", write_shot(tmp_path, "file: person.blend, armature: Rig")) == 0
    said = capfd.readouterr().err
    assert "'Trousers' follows another armature" in said and "'Body' has keys on color" in said
