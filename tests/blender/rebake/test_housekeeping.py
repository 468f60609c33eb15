"""Ordinary work in Blender between two bakes: copying, sorting, linking and appending."""

import bpy
import pytest

from tests.support.bakes import agents, keys_of
from tests.support.blender.staging import add_box, new_scene
from tests.support.snapshots import open_file

vh = bpy.ops.vh


def bake_crowd(scene, count=3):
    scene.frame_end = 8
    vh.add_crowd(count=count)
    vh.bake()
    return agents()


def bake_again(scene):
    scene.vh.seed += 1
    vh.bake()


def add_collection(scene, name, objects):
    scene.collection.children.link(collection := bpy.data.collections.new(name))
    for obj in objects:
        collection.objects.link(obj)
    return collection


def test_copies_of_a_rig_s_action_and_mesh_are_the_animator_s(scene):
    rig = bake_crowd(scene)[0]
    fix, coat = rig.animation_data.action.copy(), rig.children[0].copy()
    fix.name, coat.name = "A fix", "A coat"
    strip = rig.animation_data.nla_tracks.new().strips.new("mine", 1, fix)
    bpy.data.collections["Crowd"].objects.link(coat)
    scene.vh.groups[0].name = "Folk"
    bake_again(scene)
    assert strip.action.name == "A fix" and rig.animation_data.action.name == "Folk 000"
    assert sorted(obj.name for obj in rig.children) == ["A coat", "Folk 000 body"]


@pytest.mark.parametrize("then", [bake_again, lambda _scene: vh.clear()], ids=["bake", "clear"])
def test_a_baked_action_that_was_renamed_stays_in_the_file(scene, then):
    rig = bake_crowd(scene)[0]
    rig.animation_data.action.name = "Approved"
    then(scene)
    assert [(action.name, action.users) for action in bpy.data.actions if action.use_fake_user] == [("Approved", 1)]


def test_meshes_keep_their_place_when_their_agents_are_keyed_again(scene):
    first, second, _ = bake_crowd(scene)
    holdout = add_collection(scene, "Holdout", [first, *first.children])
    (lighting := bpy.data.scenes.new("Lighting")).collection.objects.link(second.children[0])
    badge = add_box("Badge", (0.1, 0.1, 0.1), parent=first.children[0])
    badge.matrix_parent_inverse.translation.z = 1.5
    badge.constraints.new("TRACK_TO").target = badge.modifiers.new("Fit", "SHRINKWRAP").target = second.children[0]
    old = first.children[0].session_uid
    bake_again(scene)
    assert first.children[0].session_uid == old and set(holdout.objects) == {first, *first.children}
    assert lighting.objects[:] == [badge.constraints[0].target] == [badge.modifiers[0].target] == [*second.children]
    assert badge.parent == first.children[0] and badge.matrix_parent_inverse.translation.z == 1.5


@pytest.mark.parametrize("how", ["link", "append"])
def test_another_shot_s_crowd_is_left_alone_and_not_depended_on(scene, tmp_path, how):
    bake_crowd(scene, 4)
    bpy.data.collections["Crowd"].name = "Background"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "background.blend"))
    scene = new_scene()
    with bpy.data.libraries.load(str(tmp_path / "background.blend"), link=how == "link") as (_, taken):
        taken.collections = ["Background"]
    scene.collection.children.link(background := taken.collections[0])
    uids = {each.session_uid for each in (background, *background.objects)}

    def guests():
        return {key: value for key, value in open_file().items() if key[2] in uids}

    before = guests()
    bake_crowd(scene)
    own = bpy.data.collections["Crowd"].objects
    assert len(own) == 6 and not any(obj.data.library for obj in own)
    scene.vh.groups[0].name = "Folk"
    bake_again(scene)
    for obj in scene.objects:
        obj.select_set(obj.session_uid in uids)
    with pytest.raises(RuntimeError, match="No agent is chosen"):
        vh.note_remove()
    vh.clear()
    assert guests() == before and len(before) == 9 and scene.collection.children[:] == [background]


def test_clear_removes_rigs_that_were_moved_out(scene):
    rig = bake_crowd(scene)[0]
    add_collection(scene, "Front", [rig, *rig.children])
    for obj in (rig, *rig.children):
        bpy.data.collections["Crowd"].objects.unlink(obj)
    vh.clear()
    assert not agents() and not bpy.data.collections["Front"].objects


def test_rigs_whose_collection_was_deleted_are_not_doubled(scene):
    rigs = bake_crowd(scene)
    add_collection(scene, "Loose", bpy.data.collections["Crowd"].objects)
    bpy.data.collections.remove(bpy.data.collections["Crowd"])
    bake_again(scene)
    assert agents() == rigs and len(bpy.data.collections["Loose"].objects) == 6


def test_renaming_a_group_in_a_full_copy_leaves_the_original_s_lock(scene):
    before = list(map(keys_of, rigs := bake_crowd(scene)))
    vh.lock(group=True)
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.context.scene.vh.groups[0].name = "Other"
    bpy.context.window.scene = scene
    bake_again(scene)
    assert list(map(keys_of, rigs)) == before


def test_a_full_copy_bakes_the_take_that_was_in_use(scene):
    before = list(map(keys_of, bake_crowd(scene)))
    vh.keep_take(name="One")
    vh.use_take(take="One")
    bpy.ops.scene.new(type="FULL_COPY")
    bpy.context.scene.vh.seed += 1
    vh.bake(everyone=True)
    assert list(map(keys_of, agents())) == before
