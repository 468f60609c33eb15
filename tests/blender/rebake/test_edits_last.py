"""The animator's keys, modifiers, materials and other edits, through further bakes."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

import vh_addon
from tests.blender.rebake.test_retakes import SHOT, Job
from tests.support import dressed
from tests.support.bakes import agents, joint_paths, keys_of
from tests.support.blender.staging import add_box, key, new_scene
from tests.support.little_rig import add_object
from tests.support.paths import FIRST_VERSIONS
from tests.support.snapshots import open_file
from vh_addon.base.progress import finish
from vh_addon.blender.bake.speech import baked_subtitles
from vh_addon.blender.ui.operators.baking import bake_steps
from vh_addon.blender.utils.animated import all_curves, curves_in

vh, LAST = bpy.ops.vh, 30
ELBOW = 'pose.bones["l_elbow"].rotation_quaternion'


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    vh_addon.register()
    scene = new_scene()
    scene.frame_end = LAST
    vh.add_group(name="Folk")
    scene.vh.groups[0].count = 3
    vh.bake()
    path = tmp_path_factory.mktemp("edits") / "baked.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    yield path
    vh_addon.unregister()


@pytest.fixture
def scene(baked):
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    return bpy.context.scene


def bake(**options):
    return finish(bake_steps(**options))[1]


def curve_of(action, path=ELBOW, index=1):
    return next(each for each in curves_in(action) if (each.data_path, each.array_index) == (path, index))


def move_key(action, path=ELBOW, index=1):
    """Returns the key as it then is."""
    point = curve_of(action, path, index).keyframe_points[1]
    point.co.y += 0.25
    return tuple(point.co)


def has_key(action, key, path=ELBOW, index=1):
    return key in [tuple(point.co) for point in curve_of(action, path, index).keyframe_points]


def dress_up(body):
    body.modifiers.new("Smooth", "SUBSURF").levels = 0
    body.modifiers.new("Thick", "SOLIDIFY").thickness = 0.125
    body.modifiers.move(len(body.modifiers) - 1, 0)
    body.material_slots[0].material = bpy.data.materials.new("Red")
    body.name, body["asset"], body.visible_shadow = "Lead", 7, False


def assert_dressed_up(body):
    assert body.modifiers.keys() == ["Thick", "Armature", "Smooth"]
    assert (body.modifiers[0].thickness, body.modifiers[2].levels) == (0.125, 0)
    assert body.material_slots[0].material.name == "Red"
    assert (body.name, body["asset"], body.visible_shadow) == ("Lead", 7, False)


def spared():
    return {action.name: action for action in bpy.data.actions if action.use_fake_user}


def add_camera(scene, away):
    scene.camera = scene.camera or add_object("Lens", bpy.data.cameras.new("Lens"))
    scene.camera.location, scene.camera.rotation_euler = (1, -away, 1), (np.pi / 2, 0, 0)
    scene.camera.data.clip_end = 2000


CHANGES = {
    "a far cube": lambda _scene: add_box("Cube", at=(60, 0, 0)),
    "a far cube on the other side": lambda _scene: add_box("Cube", at=(-60, -60, 3)),
    "a wall that is not in the way": lambda _scene: add_box("Wall", (6, 0.2, 3), (0, 12, 0)),
    "a frame fewer": lambda scene: setattr(scene, "frame_end", LAST - 1),
    "a far camera": lambda scene: add_camera(scene, 900),
    "a lock and a frame fewer": lambda scene: (vh.lock(agent=0), setattr(scene, "frame_end", LAST - 1)),
}


@pytest.mark.parametrize("change", CHANGES)
def test_one_whose_motion_has_not_changed_is_not_keyed_again(scene, change):
    rig = agents()[0]
    move_key(rig.animation_data.action)
    dress_up(rig.children[0])
    before, blocks = list(map(keys_of, agents())), set(open_file())
    CHANGES[change](scene)
    assert "(0 keyed again, 3 kept)" in bake()
    assert list(map(keys_of, agents())) == before and not spared()
    assert not {kind for kind, _, _ in blocks - set(open_file())} & {"OBJECT", "MESH", "ACTION"}
    assert_dressed_up(rig.children[0])


@pytest.mark.parametrize("more", [1, 25])
def test_further_frames_are_keyed_after_the_keys_that_were_edited(scene, more):
    edited, layered, plain = agents()
    key, animation = move_key(edited.animation_data.action), layered.animation_data
    curve_of(edited.animation_data.action).keyframe_points[0].interpolation = "BEZIER"
    curve_of(edited.animation_data.action).update()
    animation.nla_tracks.new().strips.new("Walk", 1, animation.action)
    animation.action = None
    before = [joint_paths(rig, "l_radiocarpal", "r_talocrural") for rig in agents()]
    scene.frame_end += more
    assert "(0 keyed again, 3 kept)" in bake() and not spared()
    assert has_key(edited.animation_data.action, key)
    assert curve_of(edited.animation_data.action).keyframe_points[0].interpolation == "BEZIER"
    longer = np.array([joint_paths(rig, "l_radiocarpal", "r_talocrural") for rig in agents()])
    np.testing.assert_allclose(longer[:, :, :LAST], before, atol=1e-6)
    add_box("Cube", at=(60, 0, 0))
    assert "(0 keyed again, 3 kept)" in bake()
    bake(everyone=True)
    fresh = np.array([joint_paths(rig, "l_radiocarpal", "r_talocrural") for rig in agents()])
    np.testing.assert_allclose(longer[:, :, LAST:], fresh[:, :, LAST:], atol=0.005)
    assert list(spared()) == [f"{edited.name} edited"] and plain.animation_data.action.name == plain.name


@pytest.mark.parametrize("seed", [0, 1])
def test_a_strip_that_showed_its_action_to_the_end_goes_on_doing_so(scene, seed):
    scene.vh.groups[0].count = 5
    bake()
    strips = []
    for animation in (rig.animation_data for rig in agents()):
        strips.append(animation.nla_tracks.new().strips.new("Walk", 1, animation.action))
        animation.action = None
    slipped, slowed, late, cut, followed = strips
    slipped.frame_start_ui, slowed.scale, late.action_frame_start, cut.action_frame_end = 4, 2, 11, 20
    wave = bpy.data.actions.new("Wave")
    wave.use_frame_range, wave.frame_start, wave.frame_end = True, 1, 11
    strips.append(followed.id_data.animation_data.nla_tracks[0].strips.new("Wave", 40, wave))
    scene.frame_end, scene.vh.seed = 60, scene.vh.seed + seed
    assert f"({5 * seed} keyed again" in bake()
    times = [(each.frame_start, each.frame_end, each.action_frame_start, each.action_frame_end) for each in strips]
    assert times == [(4, 63, 1, 60), (1, 119, 1, 60), (1, 50, 11, 60), (1, 20, 1, 20), (1, 40, 1, 40), (40, 50, 1, 11)]


def test_a_slipped_strip_follows_a_new_first_frame(scene):
    animation = agents()[0].animation_data
    strip, animation.action = animation.nla_tracks.new().strips.new("Walk", 4, animation.action), None
    for scene.frame_start, scene.frame_end in ((101, 120), (11, 40)):
        bake()
        assert (strip.frame_start, strip.frame_end) == (scene.frame_start + 3, scene.frame_end + 3)
        assert (strip.action_frame_start, strip.action_frame_end) == (scene.frame_start, scene.frame_end)


@pytest.mark.parametrize("is_noted", [True, False])
def test_a_hero_is_named_until_its_keys_suit_the_frame_rate(scene, is_noted):
    vh.note_hero(agent=1)
    assert "fps" not in bake()
    if not is_noted:  # as by the first release
        del agents()[1]["vh_hero_timing"]
    scene.render.fps = 48
    for _ in range(2):
        assert "Folk 1 keeps its keys, which are timed for 24 fps, so at 48 fps it moves at 200%" in bake()
    animation = agents()[1].animation_data
    animation.nla_tracks.new().strips.new("Walk", 1, animation.action).scale, animation.action = 2, None
    assert "fps" not in bake()
    scene.render.fps = 24
    assert "Scale its keys in time by 0.5," in bake()


def test_a_camera_that_comes_near_adds_the_lids_and_keeps_the_edits(scene):
    add_camera(scene, 900)
    scene.frame_end = 100
    bake(everyone=True)
    action = agents()[0].animation_data.action
    key, count = move_key(action), len(list(curves_in(action)))
    add_camera(scene, 4)
    assert "(0 keyed again, 3 kept)" in bake() and has_key(action, key)
    assert any("eyelid" in curve.data_path for curve in list(curves_in(action))[count:])


def test_a_step_under_the_feet_is_a_change_of_motion(scene):
    bpy.data.objects["Floor"].location.z = 0.02
    assert "(3 keyed again, 0 kept)" in bake()
    assert [rig.matrix_world.translation.z for rig in agents()] == pytest.approx([0.02] * 3)


EDITS = {
    "moved": lambda curve: setattr(curve.keyframe_points[1].co, "y", 0.5),
    "added": lambda curve: curve.keyframe_points.insert(2.5, 0.5),
    "deleted": lambda curve: curve.keyframe_points.remove(curve.keyframe_points[1]),
    "handle": lambda curve: setattr(curve.keyframe_points[1], "handle_left_type", "FREE"),
    "interpolation": lambda curve: setattr(curve.keyframe_points[1], "interpolation", "CONSTANT"),
    "noise": lambda curve: curve.modifiers.new("NOISE"),
}


def test_each_kind_of_edit_stays_in_the_file_when_the_motion_changes(scene, tmp_path):
    scene.vh.groups[0].count = len(EDITS) + 1
    bake()
    for rig, edit in zip(agents(), EDITS.values()):
        edit(curve_of(rig.animation_data.action))
    before = {f"{rig.name} edited": keys_of(rig)[0] for rig in agents()[:-1]}
    dress_up(agents()[0].children[0])
    scene.vh.seed += 1
    message = bake()
    assert "(7 keyed again, 0 kept)" in message and all(f"'{name}'" in message for name in before)
    assert_dressed_up(agents()[0].children[0])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))
    assert spared().keys() == before.keys() and curve_of(spared()["Folk 005 edited"]).modifiers
    holder = agents()[-1]
    for name, keys in before.items():
        holder.animation_data.action = spared()[name]
        holder.animation_data.action_slot = spared()[name].slots[0]
        assert keys_of(holder)[0] == keys


@pytest.mark.parametrize("how", ["note", "count", "instances", "clear"])
def test_edited_keys_stay_when_their_agent_goes(scene, how):
    key = move_key(agents()[2].animation_data.action)
    if how == "clear":
        vh.clear()
    else:
        agents()[2].children[0].modifiers.new("Smooth", "SUBSURF")
        if how == "note":
            vh.note_remove(agent=2)
        scene.vh.groups[0].count = 2 if how == "count" else 3
        scene.vh.groups[0].output = "INSTANCES" if how == "instances" else "SHOT"
        assert "as the actions 'Folk 002 edited'" in bake()
        kept = bpy.data.collections["Folk 002 edited"]
        assert kept.use_fake_user and "Smooth" in kept.objects["Folk 002 body edited"].modifiers
    assert list(spared()) == ["Folk 002 edited"] and has_key(spared()["Folk 002 edited"], key)
    assert "Folk 002" not in bpy.data.objects


def test_a_mesh_and_a_material_that_were_edited_in_place(scene):
    body, other = (rig.children[0] for rig in agents()[:2])
    body.data = body.data.copy()
    body.data.vertices[0].co.z = 3
    body.vertex_groups.new(name="Pinned").add(
        [each.index for each in body.data.vertices if each.co.z < 1], 0.5, "REPLACE"
    )
    body.shape_key_add(name="Basis")
    body.shape_key_add(name="Belly").data[7].co.x += 0.25
    top = other.material_slots[2].material
    top.node_tree.nodes["Principled BSDF"].inputs["Metallic"].default_value = 1
    scene.vh.groups[0].speed_min = scene.vh.groups[0].speed_max = 0.7
    assert "(3 keyed again, 0 kept)" in (message := bake()) and "edited" not in message
    assert body.data.vertices[0].co.z == 3
    told = ""
    for scene.vh.seed in range(1, 4):  # other builds and colours
        told += bake()
    assert body.vertex_groups["Pinned"].weight(min(body.data.vertices, key=lambda each: each.co.z).index) == 0.5
    assert "Belly" in body.data.shape_keys.key_blocks
    assert other.material_slots[2].material == top
    kept = [mesh for mesh in bpy.data.meshes if mesh.use_fake_user and mesh.vertices[0].co.z == 3]
    assert len(kept) == 1 and f"'{kept[0].name}'" in told


def test_a_copy_of_a_material_is_not_given_to_others(scene):
    slot = agents()[0].children[0].material_slots[2]
    slot.material = slot.material.copy()
    slot.material.name = "A red top"
    scene.vh.groups[0].count = 12
    bake()
    assert slot.material.users == 1


def test_a_duplicated_rig_is_the_animator_s(scene):
    rig = agents()[1]
    for obj in scene.objects:
        obj.select_set(obj in (rig, *rig.children))
    bpy.ops.object.duplicate()
    twin = bpy.data.objects["Folk 001.001"]
    keys = keys_of(twin)
    scene.vh.seed += 1
    assert "(3 keyed again, 0 kept)" in bake() and "(0 keyed again, 3 kept)" in bake()
    assert agents()[1] == rig and len(agents()) == 3 and keys_of(rig) != keys
    vh.clear()
    assert keys_of(twin) == keys and {twin, *twin.children} < set(scene.objects)


TALK = """
version: 1
frames: [1, 40]
output: {poses: 8}
places: {a: {at: [0, 0, 0], radius: 0}, b: {at: [0, 3, 0], radius: 0}, far: {at: [9, 0, 0], radius: 4}}
objects: {crate: {size: [1, 1, 1], at: [-4, 0, 0]}}
groups:
  - {name: host, count: 1, spawn: a, start: 0.2, do: [{say: Hello there, voice: nobody}]}
  - {name: rest, count: 1, spawn: b, goal: far, output: instances}
"""


def test_faces_visibility_subtitles_things_and_instances(tmp_path, capfd):
    job = Job(tmp_path)
    job.bake(text=TALK)
    body, crate = bpy.data.objects["host 000 body"], bpy.data.objects["crate"]
    face = next(curve for curve in all_curves(body.data.shape_keys) if len(curve.keyframe_points) > 2)
    smile = move_key(body.data.shape_keys.animation_data.action, path := face.data_path, 0)
    curve_of(body.animation_data.action, "hide_render", 0).keyframe_points[1].co.x = 9
    text = bpy.data.texts["Subtitles.srt"]
    text.from_string(text.as_string().replace("Hello there", "Bonjour"))
    crate.modifiers.new("Round", "BEVEL").width = 0.25
    crate.data.materials[0].diffuse_color = (1, 0, 0, 1)
    player = next(obj for obj in bpy.data.objects if "vh_instances" in obj)
    player.modifiers.new("Lighter", "DECIMATE")
    shoes = next(each for each in bpy.data.materials if each.name.startswith("Instances") and "shoes" in each.name)
    shoes.metallic, name = 1, shoes.name
    job.save()

    def assert_dressed():
        crate, (player,) = bpy.data.objects["crate"], [obj for obj in bpy.data.objects if "vh_instances" in obj]
        assert crate.modifiers["Round"].width == 0.25 and crate.active_material.diffuse_color[:] == (1, 0, 0, 1)
        assert player.modifiers.keys() == ["Instances", "Lighter"]
        assert [bpy.data.materials[name].metallic, bpy.data.materials[name].use_fake_user] == [1, False]
        assert [words for _, _, words in baked_subtitles(bpy.context.scene)] == ["Bonjour"]

    job.bake("", "--update", text=TALK.replace("[1, 40]", "[1, 44]"))
    body = bpy.data.objects["host 000 body"]
    assert has_key(body.data.shape_keys.animation_data.action, smile, path, 0) and not spared()
    assert has_key(body.animation_data.action, (9, 0), "hide_render", 0)
    assert_dressed()
    start = baked_subtitles(bpy.context.scene)[0].start
    capfd.readouterr()
    job.bake("", "--update", text=TALK.replace("start: 0.2", "start: 0.7").replace("-4, 0, 0", "-5, 0, 0"))
    assert sorted(spared()) == ["host 000 body visibility edited", "host 000 face edited"]
    assert "'host 000 face edited'" in capfd.readouterr().err and bpy.data.objects["crate"].location.x == -5
    assert baked_subtitles(bpy.context.scene)[0].start == pytest.approx(start + 12, abs=0.1)
    assert_dressed()


def test_work_passes_to_the_body_of_another_character(tmp_path):
    dressed.person()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "person.blend"))
    job = Job(tmp_path)
    job.bake()
    dress_up(body := bpy.data.objects["out 000 body"])
    body.modifiers["Smooth"].driver_add("render_levels").driver.expression = "1"
    add_box("Badge", (0.1, 0.1, 0.1), parent=body)
    job.save()
    job.bake(
        "notes: [{agent: out 0, character: giant}]", "--update", text=SHOT.replace("height: 2.4", "file: person.blend")
    )
    body = bpy.data.objects["Lead"]
    assert body.parent == agents()[0] == body.modifiers["Armature"].object and len(body.data.vertices) < 200
    assert_dressed_up(body)
    assert bpy.data.objects["Badge"].parent == body
    assert body.animation_data.drivers[0].data_path == 'modifiers["Smooth"].render_levels'


def test_hair_stays_on_its_own_body_with_the_animator_s_changes(tmp_path):
    dressed.person()
    dressed.curves("Hair", bpy.data.objects["Body"])
    bpy.data.objects["Body"].modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "person.blend"))
    job, text = Job(tmp_path), SHOT.replace("height: 2.4", "file: person.blend, height: [1.5, 2]")
    text = text.replace("count: 3", "count: 1, character: giant")

    def fur_length():
        return bpy.data.objects["out 000 Body"].particle_systems[0].settings.hair_length / agents()[0].scale.x

    job.bake(text=text)
    length, scale = fur_length(), agents()[0].scale.x
    bpy.data.objects["out 000 Hair"].modifiers[0].show_viewport = False
    job.save()
    job.bake("seed: 4", "--update", text=text)
    hair = bpy.data.objects["out 000 Hair"]
    assert hair.data.surface.parent == hair.parent == agents()[0] and not hair.modifiers[0].show_viewport
    assert agents()[0].scale.x != scale and fur_length() == pytest.approx(length)


@pytest.fixture
def first_release(baked, tmp_path):
    story = Path(shutil.copytree(FIRST_VERSIONS / "story", tmp_path / "story"))
    bpy.ops.wm.open_mainfile(filepath=str(story / "baked.blend"))
    return bpy.context.scene


def test_a_bake_of_the_first_release_loses_no_edit(first_release):
    porter, host = agents()
    key = move_key(porter.animation_data.action)
    dress_up(porter.children[0])
    before = list(map(keys_of, agents()))
    first_release.vh.lock.others = True  # or else this release would simulate it anew
    assert "(0 keyed again, 2 kept)" in bake() and list(map(keys_of, agents())) == before
    vh.clear_locks()
    first_release.vh.seed += 1
    assert "(2 keyed again, 0 kept)" in (message := bake()) and "'porter 000 edited'" in message
    assert list(spared()) == ["porter 000 edited"] and has_key(spared()["porter 000 edited"], key)
    assert_dressed_up(bpy.data.objects["Lead"])
    assert host.animation_data.action.name == "host 000"


def test_a_later_end_changes_nobody_who_sees_a_car_coming(scene):
    scene.frame_end, group = 48, scene.vh.groups[0]
    group.spawn.location, group.goal.location = (0, -7, 0), (0, 9, 0)
    key(add_box("Car", (4, 2, 1.5)), "location", {1: (-50, 0, 0), 241: (50, 0, 0)})
    vh.bake()
    scene.frame_end = 72
    assert "(0 keyed again, 3 kept)" in finish(bake_steps())[1]


def test_an_agent_that_hangs_from_another_is_still_its_own(scene):
    first, second, _ = agents()
    second.parent = first
    scene.vh.seed += 1
    assert "edited" not in bake() and second.parent == first and len(agents()) == 3
