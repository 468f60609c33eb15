"""The user's characters, from a shot file to a baked crowd."""

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake, each_frame, joint_paths, skin
from tests.support.likeness import MOST_DEGREES, limb_error
from tests.support.real_scenes import MOST_FOR_CHARACTERS as MOST
from tests.support.real_scenes import measure
from tests.support.rigify_human import bring_in, make_rigify_human
from tests.support.scrambling import scramble
from tests.support.sets import floor, quad, stairs, write_obj
from tests.support.shots import vh, write_shot
from vh_addon.animation.cast.assets import make_humanoid
from vh_addon.animation.clips.retarget import retarget
from vh_addon.blender.characters.models import open_model
from vh_addon.character.mapping import fit_character
from vh_addon.shot.model import Character, Clip


def shot_of(folder, character, seconds=4, start=(-2, 0, 0, 0), end=(9, 0, 0, 0), speed=1.2, **keys):
    timing = {"frames": [1, 24 * seconds]} | keys
    return write_shot(
        folder, start, end, group={"character": "extra", "speed": speed}, characters={"extra": character}, **timing
    )


@pytest.mark.long(but=1)
@pytest.mark.parametrize(
    ("name", "walk"),
    [
        ("CesiumMan.glb", "Anim_0"),
        ("Mannequiny_posed_rest.glb", "walk_02_01.bvh"),
        ("RobotExpressive.glb", None),
        ("cryptovoxels.vrm", "walk_02_01.bvh"),
    ],
)
def test_real_characters_climb_stairs_on_planted_feet(data, tmp_path, name, walk):
    write_obj(tmp_path / "set.obj", floor(), stairs(count=6))
    character = {"file": str(data / "characters" / name), "height": 1.8}
    if walk:
        character["clips"] = {"walk": str(data / "motions" / walk) if walk.endswith(".bvh") else walk}
    blend = bake(shot_of(tmp_path, character, seconds=8, end=(3.5, 0, 1.02, 0), scene="set.obj"))
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    assert agents()[0].location.z == pytest.approx(1.02, abs=0.01)
    figures = measure(data, blend)
    assert {name: figures[name] for name in MOST if figures[name] > MOST[name]} == {}


def test_a_new_texture_beside_a_character_s_file_reaches_an_earlier_bake(data, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(data / "characters" / "CesiumMan.glb"))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "man.gltf"), export_format="GLTF_SEPARATE")
    shot = shot_of(tmp_path, {"file": "man.gltf"}, frames=[1, 4])
    bake(shot)
    bake(shot, "--update")
    assert [image.size[:] for image in bpy.data.images] == [(1024, 1024)]
    texture = bpy.data.images.new("New", 8, 8)
    texture.file_format = "JPEG"
    texture.save(filepath=str(next(tmp_path.glob("*.jpg"))))
    bake(shot, "--update")
    assert [image.size[:] for image in bpy.data.images] == [(8, 8)]


@pytest.mark.parametrize("edit", ["paint", "shading"])
def test_an_edit_to_a_scene_character_s_looks_reaches_the_crowd(data, scene, edit):
    bpy.ops.import_scene.gltf(filepath=str(data / "characters" / "CesiumMan.glb"))
    mesh = next(obj.data for obj in scene.objects if obj.find_armature())
    mesh.color_attributes.new("Dirt", "FLOAT_COLOR", "POINT")
    scene.frame_end = 4
    bpy.ops.vh.add_crowd(count=1)
    bpy.context.view_layer.objects.active = rig = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    rig.select_set(True)
    bpy.ops.vh.add_character()
    bpy.ops.vh.bake()
    if edit == "paint":
        mesh.color_attributes["Dirt"].data[0].color = (1, 0, 0, 1)
    else:
        mesh.shade_flat()
    bpy.ops.vh.bake()
    worn = agents()[0].children[0].data
    assert worn.color_attributes["Dirt"].data[0].color[:] == mesh.color_attributes["Dirt"].data[0].color[:]
    assert worn.polygons[0].use_smooth == (edit == "paint")


@pytest.mark.long
def test_renamed_and_rolled_bones_give_the_same_walk(data, tmp_path):
    source, skins, names = data / "characters" / "RobotExpressive.glb", [], []
    for file in (source, scramble(source, tmp_path / "scrambled.gltf")):
        bake(shot_of(tmp_path, {"file": str(file), "height": 1.8, "clips": {"walk": "Walking"}}, seconds=3))
        bpy.context.scene.frame_set(60)
        skins.append(skin(agents()[0]))
        names.append(set(agents()[0].data.bones.keys()))
    assert not names[0] & names[1]
    assert skins[1] == pytest.approx(skins[0], abs=0.005)


@pytest.mark.long
@pytest.mark.parametrize(("name", "walk"), [("KayKit_Rogue.glb", "Walking_A"), ("RobotExpressive.glb", None)])
def test_a_cape_and_wide_shins_stay_out_of_a_hillside(data, tmp_path, name, walk):
    write_obj(tmp_path / "set.obj", quad((-5, -4, -3.9), (15, -4, 0.1), (15, 4, 4.9), (-5, 4, 0.9)))
    character = {"file": str(data / "characters" / name), "height": 1.8, "clips": {"walk": walk} if walk else {}}
    blend = bake(shot_of(tmp_path, character, seconds=6, start=(-2, 0, -0.9, 0), end=(9, 0, 1.3, 0), scene="set.obj"))
    figures = measure(data, blend)
    assert figures["travel_m"] > 3
    assert {name: figures[name] for name in MOST if figures[name] > MOST[name]} == {}


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "role", "action"),
    [
        ("KayKit_Rogue.glb", "walk", "Walking_A"),
        ("RobotExpressive.glb", "walk", "Walking"),
        ("Mannequiny_posed_rest.glb", "run", "run"),
    ],
)
def test_a_clip_whose_feet_skate_keeps_its_poses(data, name, role, action):
    with open_model(Character(name, data / "characters" / name)) as model:
        recording = model.record(action)
    fitted = fit_character(model.bones, model.skin, {}, 1.8, name)
    person = make_humanoid(fitted, model.skin, [(Clip(role), recording)], ())
    assert limb_error(person, retarget(recording, fitted, person.rig.body, person.extras)) < MOST_DEGREES


@pytest.mark.parametrize("fps", [23.976, 60])
def test_a_clip_keeps_its_cadence_in_any_scene(data, tmp_path, fps):
    character = {"height": 1.75, "clips": {"walk": str(data / "motions" / "walk_02_01.bvh")}}
    bake(shot_of(tmp_path, character, fps=fps, frames=[1001, 1001 + round(7 * fps)]))
    scene = bpy.context.scene
    assert (scene.frame_start, scene.render.fps / scene.render.fps_base) == (1001, pytest.approx(fps))
    left, right = joint_paths(agents()[0], "l_talocrural", "r_talocrural")[:, round(2 * fps) :, 0]
    passes = np.flatnonzero(np.diff(np.sign(left - right)) > 0)
    assert np.diff(passes).mean() / fps == pytest.approx(1.1, rel=0.07)


@pytest.fixture(scope="module")
def rigify(tmp_path_factory):
    return make_rigify_human(tmp_path_factory.mktemp("rigify") / "human.blend")


@pytest.mark.long
@pytest.mark.parametrize("override", [False, True])
def test_a_rigify_human_in_the_scene_walks_and_stops_rendering(rigify, tmp_path, override):
    bring_in(rigify, "override" if override else "local")
    bpy.ops.mesh.primitive_plane_add(size=30)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))

    bake(shot_of(tmp_path, {"armature": "rig", "height": 1.8}, scene="set.blend"))
    (agent,) = agents()
    assert all(bone.name.startswith("DEF-") for bone in agent.data.bones)
    hip, knee, ankle = joint_paths(agent, "DEF-thigh.L", "DEF-shin.L", "DEF-foot.L")
    assert (np.cross(knee - hip, ankle - knee)[:, 1] > 0).all()  # the knee bends forward, along +x
    assert ankle[-1, 0] > 1
    points = np.array([skin(agent) for _ in each_frame()])
    moves = np.where(points[1:, :, 2] < 0.02, np.linalg.norm(np.diff(points[..., :2], axis=0), axis=2), np.inf)
    assert moves.min(axis=1).mean() * 24 * 100 < MOST["slide_cm_s"]
    rendering = {obj.name for obj in bpy.context.scene.objects if obj.type == "MESH" and not obj.hide_render}
    assert not rendering & {"Body", "Hat"}
    assert rendering >= {child.name for child in agent.children}


def test_a_fox_follows_a_ramp_on_its_own_clips(data, tmp_path):
    write_obj(tmp_path / "set.obj", quad((-5, -5, -1), (15, -5, 3), (15, 5, 3), (-5, 5, -1)))
    character = {"file": str(data / "characters" / "Fox.glb"), "height": 0.8, "clips": "auto"}
    bake(shot_of(tmp_path, character, start=(-2, 0, -0.4, 0), end=(12, 0, 2.4, 0), speed=0.8, scene="set.obj"))
    (fox,) = agents()
    head, tail, paw = joint_paths(fox, "b_Head_05", "b_Tail01_012", "b_LeftHand_011")
    assert (head[:, 0] > tail[:, 0]).all()
    assert [fox.rotation_euler.x for _ in each_frame()] == pytest.approx([-np.arctan(0.2)] * len(head), abs=0.01)
    assert np.percentile(np.abs(np.diff(paw[36:, 0])) * 24, 25) < 0.25  # a paw that is down keeps pace with the ground


@pytest.mark.parametrize(
    ("character", "message"),
    [({"height": 0.8}, "is not humanoid, so it needs a walk or run clip"), ({"clips": "auto"}, "Give it a height")],
)
def test_a_fox_that_cannot_be_used_says_why(data, tmp_path, capfd, character, message):
    shot = shot_of(tmp_path, {"file": str(data / "characters" / "Fox.glb"), **character})
    assert vh("check", shot) == 2
    assert message in capfd.readouterr().err


@pytest.mark.parametrize(("height", "radius", "advice"), [(0.4, 0.22, ""), (1.6, 0.22, "0.6"), (1.6, 0.5, "")])
def test_a_body_far_larger_than_its_radius_is_named(data, tmp_path, capfd, height, radius, advice):
    fox = {"file": str(data / "characters" / "Fox.glb"), "height": height, "clips": "auto"}
    group = {"character": "fox", "radius": radius}
    assert vh("check", write_shot(tmp_path, (0, 0, 0, 1), (9, 0, 0, 1), group=group, characters={"fox": fox})) == 0
    assert capfd.readouterr().err.partition("`radius: ")[2][:3] == advice


def test_giants_take_up_room_to_match(tmp_path):
    bake(write_shot(tmp_path, (0, 0, 0, 2), (4, 0, 0, 0.5), 6, {"height": 4.4}, frames=[1, 150]))
    bpy.context.scene.frame_set(150)
    assert min((a.location - b.location).length for a in agents() for b in agents() if a != b) > 0.75


def test_inspect_prints_the_mapping_and_the_speed(data, capfd):
    assert vh("inspect", data / "motions" / "walk_brisk_07_12.bvh") == 0
    printed = " ".join(capfd.readouterr().out.split())
    assert "l_knee LeftLeg" in printed
    assert "lead-in of 2 skipped" in printed
    assert float(printed.split("speed ")[1].split()[0]) == pytest.approx(1.9, rel=0.1)
