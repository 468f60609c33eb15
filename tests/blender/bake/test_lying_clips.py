"""Clips that leave the feet: they play as in their source, on the real ground, and the body stays down."""

import json

import bpy
import numpy as np
import pytest

from tests.support import made_clips
from tests.support.bakes import agents, bake, each_frame, joint_paths, posed_points, skin
from tests.support.instanced import instances
from tests.support.made_clips import NAMES, add_armature, key_clip, write_bvh
from tests.support.sets import floor, stairs, turned, write_obj
from tests.support.stories import SPEED, X, Y, alone, refusal, simulate, write
from vh_addon.maths.rotations import rotate

FALLS = "characters: {mannequin: {clips: {fall: fall.bvh, up: up.bvh}}}"


@pytest.fixture
def folder(tmp_path):
    write_bvh(tmp_path / "fall.bvh", made_clips.fall())
    write_bvh(tmp_path / "up.bvh", made_clips.get_up())
    return tmp_path


def head_path(folder, text):
    bake(write(folder, text), "--strict")
    return joint_paths(agents()[0], "skullbase")[0]


def test_a_characters_own_fall_ends_as_in_its_source(tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    pelvis, turns = clip = made_clips.fall()
    key_clip(add_armature("Man"), "Die", clip)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "man.blend"), copy=True)
    bake(
        write(tmp_path, alone("{play: die}", 4, "characters: {mannequin: {file: man.blend, clips: {die: Die}}}")),
        "--strict",
    )
    head = joint_paths(agents()[0], "head")[0]
    _, back, up = pelvis[-1] + rotate(turns[-1, 0], made_clips.HEADS[NAMES.index("head")] - made_clips.HEADS[0])
    assert head[0] == pytest.approx([0, 0, 1.6], abs=0.02)
    assert head[40:] == pytest.approx(np.tile([-back, 0, up], (41, 1)), abs=0.02)


@pytest.mark.long(but=1)
@pytest.mark.parametrize(
    ("name", "height"), [("crawl", 0.58), ("lie", 0.12), ("swim", 0.45), ("sit_on_the_floor", 0.75)]
)
def test_a_clip_that_is_down_throughout_rests_on_the_ground(tmp_path, name, height):
    write_bvh(tmp_path / "clip.bvh", getattr(made_clips, name)())
    head = head_path(tmp_path, alone("{play: it, loop: true}", 2, "characters: {mannequin: {clips: {it: clip.bvh}}}"))
    assert np.median(head[:, 2]) == pytest.approx(height, abs=0.13)
    assert abs(skin(agents()[0])[:, 2].min()) < 0.06


def test_one_who_has_fallen_stays_down_until_told_to_get_up(folder):
    heights = head_path(folder, alone("[{play: fall}, {wait: 2}, {play: up}]", 7, FALLS))[:, 2]
    assert heights[35:85].max() < 0.25 and heights[[0, -1]].min() > 1.35


def test_one_who_has_fallen_gets_up_before_walking(folder):
    head = head_path(folder, alone("[{play: fall}, {wait: 1}, {go_to: far}]", 6, FALLS))
    travelled = np.array([agents()[0].location.x for frame in range(121) if not bpy.context.scene.frame_set(frame)])
    assert head[35:58, 2].max() < 0.25
    assert travelled[-1] > 1 and head[travelled > 0.03, 2].min() > 1.3


def test_a_fallen_body_lies_along_a_slope(folder):
    (folder / "slope.obj").write_text("v -20 5 20\nv 40 -10 20\nv 40 -10 -20\nv -20 5 -20\nf 1 2 3 4\n")
    x, _, z = head_path(folder, alone("{play: fall}", 3, f"scene: slope.obj\n{FALLS}"))[-1]
    assert x < -1.1 and 0.05 < z + x / 4 < 0.25
    points = skin(agents()[0])
    assert abs((points[:, 2] + points[:, 0] / 4).min()) < 0.07


def test_an_instance_falls_and_stays_down(folder):
    bake(write(folder, alone("{play: fall}", 4, f"{FALLS}\noutput: {{mode: instances}}")))
    tops = []
    for frame in (0, 40, 80):
        bpy.context.scene.frame_set(frame)
        tops.append(max(piece["points"][:, 2].max() for piece in instances()[0]))
    assert tops[0] > 1.5 and max(tops[1:]) < 0.45


def test_a_crowd_does_not_push_the_fallen_about(folder):
    places = "west: {at: [-6, 0, 0], radius: 1.5}, east: {at: [7, 0, 0], radius: 2}"
    crowd = "  - {name: crowd, count: 12, spawn: west, goal: east}\n"
    (folder / "lane.obj").write_text("v -9 0 .7\nv 40 0 .7\nv 40 0 -.7\nv -9 0 -.7\nf 1 2 3 4\n")
    paths = simulate(folder, alone("{play: fall}", 12, f"scene: lane.obj\n{FALLS}", places) + crowd)
    assert np.ptp(paths[0][:, [X, Y]], axis=0).max() == paths[0][:, SPEED].max() == 0
    assert max(path[-1, X] for path in paths.values()) > 3


@pytest.mark.long
@pytest.mark.parametrize("borrowed", [False, True])
def test_a_published_death(data, tmp_path, borrowed):
    file = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    man = f"{{clips: {{die: '{file}#Death01'}}}}" if borrowed else f"{{file: {file}, clips: {{die: Death01}}}}"
    bake(write(tmp_path, alone("{play: die}", 4, f"characters: {{mannequin: {man}}}")), "--strict")
    head = joint_paths(agents()[0], "skullbase" if borrowed else "DEF-head")[0]
    assert head[0, 2] > 1.35 and head[-1, 0] < -0.8
    assert head[48:, 2] == pytest.approx(0.15, abs=0.04)


@pytest.mark.long(but=1)
@pytest.mark.parametrize("clip", ["KayKit_Rogue.glb#Death_A", "KayKit_Rogue.glb#Death_B", "RobotExpressive.glb#Death"])
def test_a_cartoons_death_lies_on_the_ground(data, tmp_path, clip):
    man = f"{{clips: {{die: '{data / 'characters' / clip}'}}}}"
    strict = ["--strict"] * clip.startswith("KayKit")  # the robot bends its neck further than a person can
    bake(write(tmp_path, alone("{play: die}", 4, f"characters: {{mannequin: {man}}}")), *strict)
    assert joint_paths(agents()[0], "humanoid_root", "skullbase")[:, -1, 2] == pytest.approx(0.14, abs=0.06)
    assert abs(skin(agents()[0])[:, 2].min()) < 0.06


@pytest.mark.long(but=1)
@pytest.mark.parametrize("borrowed", [False, True])
def test_a_swimmers_hand_is_not_flung_about(data, tmp_path, borrowed):
    file = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    man = (
        f"{{clips: {{it: '{file}#Swim_Fwd_Loop'}}}}" if borrowed else f"{{file: {file}, clips: {{it: Swim_Fwd_Loop}}}}"
    )
    bake(write(tmp_path, alone("{play: it, loop: true}", 3, f"characters: {{mannequin: {man}}}")))
    rig, tips = agents()[0], []
    hand = rig.pose.bones["l_radiocarpal" if borrowed else "DEF-hand.L"]
    for frame in range(1, 60):
        bpy.context.scene.frame_set(frame)
        tips.append(rig.matrix_world @ (hand.head + 0.18 * hand.y_axis))
    assert np.linalg.norm(np.diff(tips, 2, axis=0), axis=1).max() < 0.2
    assert min(tip.z for tip in tips) > -0.03


@pytest.mark.parametrize(("role", "name"), [("idle", "lie"), ("walk", "crawl")])
def test_a_clip_that_is_off_its_feet_cannot_be_a_gait(tmp_path, capsys, role, name):
    write_bvh(tmp_path / "clip.bvh", getattr(made_clips, name)())
    said = refusal(tmp_path, capsys, alone("wait", 1, f"characters: {{mannequin: {{clips: {{{role}: clip.bvh}}}}}}"))
    assert f"'clip' lies, crawls or swims, so it cannot be the {role}" in said and "play: rest" in said


@pytest.mark.long(but=1)
@pytest.mark.parametrize("clip", [None, "Death01", "Roll_RM"])
def test_a_great_head_and_a_thick_trunk_stay_out_of_the_floor(data, tmp_path, clip):
    source = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    clips = f", clips: {{it: '{source}#{clip}'}}" if clip else ""
    robot = f"characters: {{mannequin: {{file: {data / 'characters' / 'RobotExpressive.glb'}, height: 1.8{clips}}}}}"
    bake(write(tmp_path, alone("{play: it}" if clip else "fall", 3, robot)), *["--strict"] * (clip != "Roll_RM"))
    watched = ("Head", "Torso") if clip == "Roll_RM" else ("",)  # nothing lifts long hands in a tumble
    parts = [
        obj for obj in agents()[0].children_recursive if obj.type == "MESH" and any(n in obj.name for n in watched)
    ]
    lowest = np.array([[posed_points(obj)[:, 2].min() for obj in parts] for _ in each_frame()])
    assert -0.04 < lowest.min() < 0.01


@pytest.mark.long
def test_a_cartoon_does_not_lie_balanced_on_its_head_or_its_cape(data, tmp_path):
    source = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    rogue = f"{{file: {data / 'characters' / 'KayKit_Rogue.glb'}, clips: {{it: '{source}#Death01'}}}}"
    bake(write(tmp_path, alone("{play: it}", 4, f"characters: {{mannequin: {rogue}}}")), "--strict")
    hips, head = joint_paths(agents()[0], "hips", "head")[:, -1, 2]
    assert 0.3 < hips < min(0.5, head)


@pytest.mark.long(but=1)
@pytest.mark.parametrize("file", ["RobotExpressive.glb", "Mannequiny.glb"])
def test_one_who_dies_on_stairs_neither_looks_about_nor_is_said_to_sit(data, tmp_path, file):
    write_obj(tmp_path / "stairs.obj", floor(), turned(stairs(9, 0.18, 0.25), 180) - (0.4, 0, 0))
    source = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    man = f"{{file: {data / 'characters' / file}, height: 1.8, clips: {{it: '{source}#Death01'}}}}"
    shot = alone("{play: it}", 12, f"scene: stairs.obj\ncharacters: {{mannequin: {man}}}").replace("[30,", "[3,")
    bake(write(tmp_path, shot), "--report", tmp_path / "report.json")
    assert "seat" not in {each["kind"] for each in json.loads((tmp_path / "report.json").read_text())["problems"]}
    poses = np.array([[bone.matrix.copy() for bone in agents()[0].pose.bones] for _ in each_frame()])
    assert np.ptp(poses[70:], axis=0).max() < 0.01
