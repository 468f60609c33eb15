"""Clips that travel, from a shot file to a bake: the body goes as far as the clip, on planted feet, and stays there."""

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake, each_frame, joint_paths, posed_points, skin
from tests.support.instanced import instances
from tests.support.real_scenes import MOST, measure
from tests.support.stories import alone, write

LIBRARY = "AnimationLibrary_Godot_Standard.gltf"
WALL = "v -9 0 9\nv 40 0 9\nv 40 0 -9\nv -9 0 -9\nv 3 0 9\nv 3 0 -9\nv 3 3 -9\nv 3 3 9\nf 1 2 3 4\nf 5 6 7 8\n"


def capture(data, name="walk_veer_left_16_11"):
    return f"characters: {{mannequin: {{clips: {{it: {data / 'motions' / name}.bvh}}}}}}"


def own(data, file, action):
    return f"characters: {{mannequin: {{file: {data / 'characters' / file}, clips: {{it: {action}}}}}}}"


def hips_path(left="l_hip", right="r_hip"):
    return joint_paths(agents()[0], left, right).mean(axis=0)


def excess(data, blend):
    figures = measure(data, blend)
    return {name: figures[name] for name, most in MOST.items() if figures[name] > most}


@pytest.mark.long(but=1)
@pytest.mark.parametrize(
    "do",
    [
        "{together: [go_to: far, [wait: 2, play: it]]}",
        "[wait: 1, play: it]",
        "[wait: 1, {play: it, seconds: 2.3}, go_to: far]",
    ],
)
def test_a_captured_walk_joins_the_gait_on_planted_feet(data, tmp_path, do):
    assert excess(data, bake(write(tmp_path, alone(do, 8, capture(data))))) == {}


@pytest.mark.long
def test_each_build_goes_as_far_as_its_own_legs_take_it(data, tmp_path):
    places = "places: {row: {grid: [6, 1], at: [0, 0, 0], spacing: 9}}"
    groups = "groups: [{name: all, count: 6, spawn: row, do: [wait: 0.5, play: it]}]"
    bake(write(tmp_path, f"fps: 8\nframes: [0, 48]\n{capture(data)}\n{places}\n{groups}"))
    strides = []
    for rig in agents():
        hips, bones = joint_paths(rig, "l_hip", "r_hip").mean(axis=0), rig.data.bones
        leg = rig.scale.z * (bones["l_hip"].head_local.z - bones["l_talocrural"].head_local.z)
        strides.append(np.hypot(*(hips[-1] - hips[0])[:2]) / leg)
    assert np.ptp([rig.scale.z for rig in agents()]) > 0.03
    assert strides == pytest.approx([4.08 / 0.84] * 6, rel=0.02)


@pytest.mark.long
@pytest.mark.parametrize(
    ("file", "action", "thighs", "metres"),
    [
        (LIBRARY, "Roll_RM", ("DEF-thigh.L", "DEF-thigh.R"), 5.1),
        (LIBRARY, "Sword_Attack_RM", ("DEF-thigh.L", "DEF-thigh.R"), 1.5),
        ("Mannequiny.glb", "dash_root.001", ("thigh.l", "thigh.r"), 3.5),
    ],
)
def test_a_games_clip_goes_its_way_and_does_not_snap_back(data, tmp_path, file, action, thighs, metres):
    bake(write(tmp_path, alone("[wait: 1, play: it]", 4, own(data, file, action))))
    hips = hips_path(*thighs)[:, 0]
    assert hips[-1] - hips[0] == pytest.approx(metres, rel=0.03)
    assert hips.max() < hips[-1] + 0.15


@pytest.mark.long
def test_a_runner_rolls_with_the_whole_body(data, tmp_path):
    text = alone("{together: [go_to: far, [wait: 3, play: it]]}", 6, own(data, LIBRARY, "Roll_RM"))
    bake(write(tmp_path, text.replace("speed: 1.3", "speed: 4")))
    head, *feet = joint_paths(agents()[0], "DEF-head", "DEF-foot.L", "DEF-foot.R")
    assert (np.min(feet, axis=0)[:, 2] - head[:, 2]).max() > 0.4
    assert head[-1, 2] > 1.3 and np.diff(head[90:, 0]).min() * 20 > 3


@pytest.mark.long
def test_what_a_cartoon_carries_stays_out_of_the_floor_before_and_after_a_borrowed_roll(data, tmp_path):
    roll = f"{{file: {data / 'characters' / LIBRARY}, action: Roll_RM}}"
    bake(write(tmp_path, alone("[wait: 1, play: it]", 4, own(data, "KayKit_Rogue.glb", roll))))
    (bow,) = (part for part in agents()[0].children_recursive if part.name.endswith("2H_Crossbow"))
    lowest = np.array([posed_points(bow)[:, 2].min() for _ in each_frame()])
    assert min(lowest[:26].min(), lowest[32:].min()) > -0.02  # between these it is upside down


@pytest.mark.long
def test_a_roll_keeps_its_skin_out_of_a_wall(data, tmp_path):
    (tmp_path / "wall.obj").write_text(WALL)
    bake(write(tmp_path, alone("[wait: 1, play: it]", 4, f"scene: wall.obj\n{own(data, LIBRARY, 'Roll_RM')}")))
    rig = agents()[0]
    assert 2.6 < max(skin(rig)[:, 0].max() for _ in each_frame()) < 3


def test_an_instance_travels_on_the_clips_legs(data, tmp_path):
    text = alone("[wait: 0.5, play: it]", 5, f"{capture(data, 'kick_ball_10_03')}\noutput: {{mode: instances}}")
    bake(write(tmp_path, text))
    places, tops = [], []
    for _ in each_frame():
        (piece,) = instances()[0]
        places.append(piece["place"])
        tops.append(piece["points"][:, 2].max())
    assert np.hypot(*(places[-1] - places[0])[:2]) == pytest.approx(2.89, rel=0.08)
    assert min(tops[30:45]) < 0.87 * tops[0]  # it crouches as it runs up, which takes the legs


@pytest.mark.long
def test_a_creatures_own_clip_carries_it(data, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(data / "characters" / "Fox.glb"))
    rig = next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    rig.animation_data.action = pounce = next(each for each in bpy.data.actions if each.name.startswith("Run")).copy()
    rig.animation_data.action_slot, pounce.name, pounce.use_fake_user = pounce.slots[0], "Pounce", True
    root = next(bone for bone in rig.pose.bones if not bone.parent)
    ahead = (rig.matrix_world @ root.bone.matrix_local).inverted().to_3x3() @ type(root.location)((0, -1, 0))
    for frame in range(28):
        root.location = ahead * 316 * frame / 27  # four times its height
        root.keyframe_insert("location", frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "fox.blend"), copy=True)
    fox = "characters: {mannequin: {file: fox.blend, height: 0.6, clips: {walk: Walk, it: Pounce}}}"
    bake(write(tmp_path, alone("[wait: 0.5, play: it]", 3, fox)))
    (hips,) = joint_paths(agents()[0], "b_Hip_01")
    assert hips[-1, :2] - hips[0, :2] == pytest.approx((2.4, 0), abs=0.07)
    assert np.diff(hips[:, 0]).min() > -0.03


@pytest.mark.long
def test_a_shot_that_ends_during_a_clip_is_the_start_of_a_longer_one(data, tmp_path):
    feet = []
    for seconds in (3, 5):
        bake(write(tmp_path, alone("[wait: 0.5, play: it]", seconds, capture(data))))
        feet.append(joint_paths(agents()[0], "l_talocrural", "r_talocrural")[:, :61])
    assert feet[0] == pytest.approx(feet[1], abs=0.003)
