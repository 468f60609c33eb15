"""The animator's work on bones, sizes and instances' nodes, through further bakes and Clear."""

import errno
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

import vh_addon
from tests.blender.rebake.test_edits_last import bake, has_key, move_key, spared
from tests.support import dressed
from tests.support.bakes import agents, joint_paths
from tests.support.blender.staging import add_box, new_scene
from tests.support.little_rig import add_object
from tests.support.paths import FIRST_VERSIONS
from tests.support.snapshots import open_file
from vh_addon.blender.bake import baking
from vh_addon.blender.bake.clearing import clear_bake
from vh_addon.blender.utils.animated import all_curves

vh = bpy.ops.vh


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    vh_addon.register()
    folder = tmp_path_factory.mktemp("rigs")
    rig, _ = dressed.person()
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["head"].roll = np.pi / 2  # so that its axes are not the mannequin's
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "person.blend"))
    scene = new_scene()
    scene.frame_end = 20
    vh.add_group(name="Folk")
    scene.vh.groups[0].count = 2
    vh.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "baked.blend"))
    yield folder
    vh_addon.unregister()


@pytest.fixture
def scene(folder):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "baked.blend"))
    return bpy.context.scene


def recast(folder):
    vh.add_character(source="FILE", filepath=str(folder / "person.blend"))


def reopen(tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))


def hang(name, rig, bone):
    obj = add_object(name, None, rig)
    obj.parent_type, obj.parent_bone = "BONE", bone
    return obj


def in_rig(obj, rig):
    bpy.context.scene.frame_set(10)
    return rig.matrix_world.inverted() @ obj.matrix_world


def add_prop_bone(rig):
    rig.data = rig.data.copy()
    wrist = rig.data.bones["r_radiocarpal"].head_local.copy()
    dressed.add_bones(rig, {"Prop": (wrist, wrist + Vector((0, -0.3, 0)), "r_radiocarpal")})
    rig.pose.bones["Prop"].constraints.new("LIMIT_SCALE").name = "Mine"
    rig.pose.bones["Prop"].location.y = 0.125
    return hang("Sword", rig, "Prop")


def test_work_on_a_bone_goes_to_the_same_joint_of_another_character(scene, folder, tmp_path):
    rig = agents()[0]
    head, hat, lens = rig.pose.bones["skullbase"], hang("Hat", rig, "skullbase"), add_object("Lens")
    head["nod"], head.custom_shape, head.scale = 0.5, lens, (1.25,) * 3
    head.constraints.new("LIMIT_DISTANCE").influence = 0
    head.constraints[0].target, head.constraints[0].subtarget = rig, "l_elbow"
    aim = lens.constraints.new("COPY_LOCATION")
    aim.target, aim.subtarget = rig, "skullbase"
    driver = lens.driver_add("empty_display_size").driver
    driver.type, source = "SUM", driver.variables.new().targets[0]
    source.id, source.data_path = rig, 'pose.bones["skullbase"]["nod"]'
    before = in_rig(hat, rig)
    recast(folder)
    assert "Check each" not in (message := bake()) and "edited" not in message
    reopen(tmp_path)
    rig, hat, lens = agents()[0], bpy.data.objects["Hat"], bpy.data.objects["Lens"]
    head, after = rig.pose.bones["head"], in_rig(hat, rig)
    assert (head["nod"], head.custom_shape, hat.parent_bone) == (0.5, lens, "head")
    assert head.scale[:] == pytest.approx((1.25,) * 3)
    assert [(each.target, each.subtarget) for each in head.constraints] == [(rig, "forearm.L")]
    assert 0.15 < after.translation.z - head.head.z < 0.35 and (after.translation - head.head).xy.length < 0.1
    assert after.to_quaternion().rotation_difference(before.to_quaternion()).angle < 0.3
    assert (in_rig(lens, rig).translation - head.head).length < 1e-4 and lens.empty_display_size == 0.5
    assert sum(obj.type == "ARMATURE" for obj in bpy.data.objects) == 2


@pytest.mark.parametrize("blend", ["COMBINE", "REPLACE"])
def test_a_layer_nods_another_character_s_head_the_same_way(scene, folder, blend):
    rig, other = agents()
    animation, head = rig.animation_data, rig.pose.bones["skullbase"]
    animation.nla_tracks.new().strips.new("Walk", 1, animation.action)
    animation.action, animation.action_blend_type = None, blend
    axis = head.bone.matrix_local.to_3x3().inverted() @ Vector((1, 0, 0))
    for frame, angle in ((1, 0), (10, 1)):
        head.rotation_quaternion = Quaternion(axis, angle)
        head.keyframe_insert("rotation_quaternion", frame=frame)
    other.animation_data.nla_tracks.new().strips.new("Nod", 1, animation.action)

    def way(name):
        scene.frame_set(10)
        return rig.pose.bones[name].matrix_channel.to_3x3() @ Vector((0, 0, 1))

    before = way("skullbase")
    recast(folder)
    bake()
    assert before.y < -0.7 and way("head").angle(before) < 0.25
    assert all(each.path_resolve(curve.data_path) for each in agents() for curve in all_curves(each))


def test_work_on_a_bone_that_the_new_body_lacks_is_kept_and_named(scene, folder):
    rig = agents()[0]
    rig.pose.bones["l_eyeball_joint"].constraints.new("LIMIT_ROTATION")
    monocle = hang("Monocle", rig, "l_eyeball_joint")
    recast(folder)
    message = bake()
    assert "'Folk 000' ('l_eyeball_joint')" in message and "'Folk 000' ('Monocle')" in message
    assert bpy.data.collections["Folk 000 edited"].objects[0].pose.bones["l_eyeball_joint"].constraints
    assert (
        monocle.parent_bone == "head" and (in_rig(monocle, rig).translation - rig.pose.bones["head"].head).length < 0.25
    )


def test_an_added_bone_stays_through_other_builds_and_characters(scene, folder):
    rig = agents()[0]
    sword, bodies = add_prop_bone(rig), {rig.data.name}
    for step in range(4):
        scene.vh.seed += 1
        if step == 3:
            recast(folder)
        assert "edited" not in bake()
        bodies.add(rig.data.name)
        prop, end = rig.pose.bones["Prop"], in_rig(sword, rig).translation
        assert prop.parent.name == ("hand.R" if step == 3 else "r_radiocarpal")
        assert prop.constraints.keys() == ["Mine"] and prop.location.y == pytest.approx(0.125, abs=0.02)
        assert (end - prop.parent.head).length == pytest.approx(0.425, abs=0.06)
        assert "Prop" not in agents()[1].pose.bones
    assert len(bodies) > 2


def test_a_failure_puts_the_bones_back(scene, folder, monkeypatch):
    rig = agents()[0]
    add_prop_bone(rig)
    hang("Hat", rig, "skullbase")
    rig.pose.bones["skullbase"].constraints.new("COPY_ROTATION").target = rig
    recast(folder)
    before = open_file()

    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(baking, "hide_sources", fail)
    with pytest.raises(RuntimeError, match="No space"):
        vh.bake()
    assert open_file() == before and rig.pose.bones["skullbase"].constraints[0].target == rig


def test_size_tilt_parent_and_unkeyed_poses_stay(scene):
    rig, plain = agents()[0], bake(everyone=True) and agents()[0].scale.x
    keyed = {curve.data_path for curve in all_curves(rig)}
    idle = next(bone for bone in rig.pose.bones if bone.path_from_id("location") not in keyed)
    rig.scale *= 1.2
    rig.rotation_euler.x, rig.delta_location.x, idle.location.z, rig.parent = 0.125, 0.25, 0.5, add_object("Cart")
    bpy.data.objects["Goal"].location.y += 2
    assert "(2 keyed again" in (message := bake()) and "edited" not in message
    assert rig.scale[:] == pytest.approx([1.2 * plain] * 3) and rig.parent.name == "Cart"
    assert (rig.rotation_euler.x, rig.delta_location.x, idle.location.z) == (0.125, 0.25, 0.5)
    scene.vh.seed += 1
    bake()
    scaled = rig.scale.x
    vh.clear()
    bake()
    assert scaled == pytest.approx(1.2 * agents()[0].scale.x)


def test_a_body_s_own_placement_goes_to_another_character_s(scene, folder):
    body = agents()[0].children[0]
    body.scale, body.location.z = (1.25, 1, 1), 0.5
    recast(folder)
    assert "edited" not in bake()
    body, other = (rig.children[0] for rig in agents())
    assert (*body.scale, body.location.z, *other.scale) == pytest.approx((1.25, 1, 1, 0.5, 1, 1, 1))


def test_a_bone_that_was_renamed_goes_on_moving(scene):
    rig = agents()[0]
    rig.data.bones["l_knee"].name = "Knee"
    bpy.data.objects["Goal"].location.y += 2
    scene.vh.groups[0].count = 8
    bake()
    for each in agents():
        assert all(each.path_resolve(curve.data_path) is not None for curve in all_curves(each))
        assert set(each.children[0].vertex_groups.keys()) <= set(each.data.bones.keys())
    assert "Knee" in rig.pose.bones and np.ptp(joint_paths(rig, "l_talocrural")[0, :, 2]) > 0.02


def instance_places():
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    found = bpy.context.evaluated_depsgraph_get().object_instances
    return np.array(sorted(each.matrix_world.translation[:] for each in found if each.is_instance))


def player():
    return next(obj for obj in bpy.context.scene.objects if "vh_instances" in obj)


def lift(tree):
    node, output = tree.nodes.new("GeometryNodeTransform"), next(n for n in tree.nodes if n.type == "GROUP_OUTPUT")
    node.name, node.inputs["Translation"].default_value = "Mine", (0, 0, 5)
    tree.links.new(output.inputs[0].links[0].from_socket, node.inputs[0])
    tree.links.new(node.outputs[0], output.inputs[0])


@pytest.mark.parametrize("depth", ["outer", "inner"])
def test_nodes_that_were_added_to_instances_go_on_playing(scene, tmp_path, depth):
    scene.vh.output_mode, scene.vh.groups[0].count = "INSTANCES", 1
    bake()
    tree = player().modifiers["Instances"].node_group
    lift(tree if depth == "outer" else tree.nodes["Group"].node_tree)
    before, count = instance_places(), len(bpy.data.node_groups)
    add_box("Cube", at=(60, 0, 0))
    assert "edited" not in bake()
    np.testing.assert_allclose(instance_places(), before, atol=1e-3)
    reopen(tmp_path)
    bpy.context.scene.frame_end = 70
    assert "edited" not in bake() and len(bpy.data.node_groups) == count
    assert instance_places()[0, 2] == pytest.approx(5, abs=0.1) and instance_places()[0, 0] > before[0, 0] + 1
    assert "the collections 'Instances" in " ".join(clear())
    reopen(tmp_path)
    assert sum("Mine" in each.nodes for each in bpy.data.node_groups) == 1


def clear():
    told = []
    clear_bake(bpy.context.scene, told.append)
    return told


def leftovers():
    data = bpy.data
    kinds = (data.actions, data.armatures, data.materials, data.node_groups, data.collections, data.meshes)
    return [block.name for kind in kinds for block in kind if "vh_bake" in block or block.use_fake_user]


WORK = {
    "material": lambda rig: setattr(rig.children[0].material_slots[0], "material", bpy.data.materials.new("Mine")),
    "modifier": lambda rig: rig.children[0].modifiers.new("Smooth", "SUBSURF"),
    "scale": lambda rig: setattr(rig, "scale", (2, 2, 2)),
    "body's scale": lambda rig: setattr(rig.children[0], "scale", (2, 2, 2)),
    "property": lambda rig: rig.pose.bones[0].__setitem__("mine", 1),
    "bone": add_prop_bone,
}


@pytest.mark.parametrize("work", WORK)
def test_clear_keeps_an_agent_that_was_worked_on(scene, tmp_path, work):
    WORK[work](agents()[1])
    (told,) = clear()
    reopen(tmp_path)
    assert "the collections 'Folk 001 edited':" in told and not agents()
    assert sorted(bpy.data.collections["Folk 001 edited"].objects.keys()) == ["Folk 001 body edited", "Folk 001 edited"]
    assert ("Mine" in bpy.data.materials) == (work == "material")


def test_clear_leaves_nothing_of_a_crowd_that_was_only_played(scene):
    scene.frame_set(12)
    assert not clear() and not leftovers()


@pytest.fixture
def first_release(folder, tmp_path):
    story = Path(shutil.copytree(FIRST_VERSIONS / "story", tmp_path / "story"))
    bpy.ops.wm.open_mainfile(filepath=str(story / "baked.blend"))
    return bpy.context.scene


@pytest.mark.parametrize("has_groups", [True, False])
def test_clear_finds_the_edits_in_a_bake_of_the_first_release(first_release, has_groups):
    key = move_key(agents()[0].animation_data.action)
    if not has_groups:  # as in a bake from a shot file
        first_release.vh.groups.clear()
    told, unjudged = clear()
    assert "'porter 000 edited'" in told and has_key(spared()["porter 000 edited"], key) and "'Old keys'" in unjudged
    assert leftovers() == ["porter 000 edited", "Behaviour", "Old keys"]


def test_clear_keeps_a_bake_of_the_first_release_that_it_cannot_make_again(first_release, tmp_path):
    key = move_key(agents()[0].animation_data.action)
    bpy.data.texts.remove(bpy.data.collections["Crowd"]["vh_take"])
    (told,) = clear()
    reopen(tmp_path)
    assert "the collection 'Crowd kept'" in told and not agents()
    assert has_key(bpy.data.collections["Crowd kept"].objects["porter 000 kept"].animation_data.action, key)


def test_a_rig_of_the_first_release_keeps_its_size_and_its_added_bone(first_release):
    rig = agents()[1]
    add_prop_bone(rig)
    rig.scale *= 1.5
    first_release.vh.seed += 1
    assert "edited" not in bake()
    assert rig.scale.x == pytest.approx(1.5 * rig["vh_scale"]) and rig.pose.bones["Prop"].constraints
