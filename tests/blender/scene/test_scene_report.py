"""What the report says of people against a Blender scene, from `vh simulate` and from bakes."""

import json
import math

import bpy
import pytest

from tests.support.blender.staging import add_box, key, new_scene
from tests.support.shots import vh

STAND = """
version: 1
scene: set.blend
frames: [1, 48]
places: {a: {points: [[3, 0, 1]], facing: 0}}
groups: [{name: a, count: 1, spawn: a, height: 1.8DO}]
"""


def problems(folder, text=STAND, command="simulate", *more, do=""):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set.blend"), copy=True)
    (folder / "shot.yaml").write_text(text.replace("DO", do and f", do: {do}"))
    assert vh(command, folder / "shot.yaml", "--report", folder / "report.json", *more) == 0
    return json.loads((folder / "report.json").read_text())["problems"]


def deck(size=(8, 4, 0.1)):
    new_scene()
    return add_box("Deck", size, (0, 0, 0.9))


@pytest.mark.parametrize(
    ("path", "values", "size", "first"),
    [
        ("location", {10: (0, 0, 0.9), 48: (-6, 0, 1.2)}, (8, 4, 0.1), 11),
        ("location", {10: (0, 0, 0.9), 48: (0, 0, 4)}, (8, 4, 0.1), 11),
        ("location", {10: (0, 0, 0.9), 48: (0, 0, 0.52)}, (8, 4, 0.1), 16),
        ("rotation_euler", {10: (0, 0, 0), 48: (0, 0, math.pi / 4)}, (20, 20, 0.1), 11),
        ("hide_render", {1: False, 30: True}, (8, 4, 0.1), 30),
    ],
    ids=["deck", "lift", "sinking", "vast turntable", "vanishing"],
)
def test_a_floor_that_moves_without_its_passenger_is_named(tmp_path, path, values, size, first):
    key(deck(size), path, values)
    (problem,) = problems(tmp_path)
    assert problem["kind"] == "adrift" and "'Deck'" in problem["message"]
    assert abs(problem["frames"][0] - first) <= 1 and problem["frames"][1] >= 47


def test_a_floor_that_a_shape_key_lifts_is_named(tmp_path):
    lift = deck()
    _, raised = lift.shape_key_add(), lift.shape_key_add()
    for point in raised.data:
        point.co.z += 2
    key(raised, "value", {10: 0, 48: 1})
    (problem,) = problems(tmp_path)
    assert problem["kind"] == "adrift" and "'Deck'" in problem["message"] and abs(problem["frames"][0] - 11) <= 1


def test_a_floor_that_appears_round_the_ankles_is_named(tmp_path):
    deck()
    key(add_box("Stage", (3, 3, 0.2), (3, 0, 1)), "hide_render", {1: True, 20: False})
    (problem,) = problems(tmp_path)
    assert problem["kind"] == "adrift" and "'Stage'" in problem["message"] and abs(problem["frames"][0] - 20) <= 1


def test_a_floor_that_moves_with_nobody_on_it_or_under_another_is_no_problem(tmp_path):
    deck()
    key(add_box("Lift", (2, 2, 0.1)), "location", {1: (3, 3.3, 0.9), 48: (3, 3.3, 4)})
    key(add_box("Belt", (9, 4, 0.1)), "location", {1: (0, 0, 0.88), 48: (2, 0, 0.88)})
    assert problems(tmp_path) == []


def test_a_wall_that_is_fixed_in_the_set_but_moves_through_someone_is_a_hit(tmp_path):
    deck()
    key(add_box("Gate", (0.02, 3, 3)), "location", {1: (0, 0, 1), 48: (6, 0, 1)})
    (problem,) = problems(tmp_path, STAND + "objects: {Gate: {fixed: true}}")
    assert problem["kind"] == "hit" and "'Gate'" in problem["message"] and abs(problem["frame"] - 24) <= 1


@pytest.mark.parametrize(
    "more", ["leave_out: Chair", "objects: {Chair: {}}", ""], ids=["left out", "named", "rolled in"]
)
@pytest.mark.parametrize(("x", "kinds"), [(2.45, []), (1.5, ["seat"])])
def test_a_chair_that_is_no_part_of_the_set_is_a_seat_all_the_same(tmp_path, more, x, kinds):
    deck()
    chair = add_box("Chair", (0.4, 0.5, 0.45), (x, 0, 1))
    add_box("Back", (0.05, 0.5, 1.2), (-0.2, 0, 0), chair)
    if not more:
        key(chair, "location", {1: (x - 1, 0, 1), 10: (x, 0, 1)})
    assert [problem["kind"] for problem in problems(tmp_path, STAND + more, do="sit_down")] == kinds


BOW = "skills: {bow: {0: {humanoid_root: 0}, 0.8: {humanoid_root: 60}, 2: {humanoid_root: 60}}}\n"


@pytest.mark.parametrize("mode", ["actions", "instances"])
def test_a_bake_finds_a_bow_into_a_wall_that_was_added_since_the_last(tmp_path, mode):
    text, bake = f"{STAND}{BOW}output: {{mode: {mode}}}", ("bake", "-o", tmp_path / "out.blend")
    deck()
    assert problems(tmp_path, text, *bake, do="{perform: bow}") == []
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    add_box("Shelf", (0.4, 2, 1), (3.6, 0, 2.1))
    bpy.ops.wm.save_mainfile()
    assert vh(bake[0], tmp_path / "shot.yaml", *bake[1:], "--update", "--report", tmp_path / "report.json") == 0
    (problem,) = json.loads((tmp_path / "report.json").read_text())["problems"]
    assert problem["kind"] == "wall" and "trunk or head in 'Shelf'" in problem["message"]


@pytest.mark.long
@pytest.mark.parametrize(
    ("clip", "behind", "kinds"),
    [
        ("Death01", None, []),
        ("Death01", (0.1, 3, 2), ["wall"]),
        ("Sitting_Idle_Loop", None, ["seat"]),
        ("Sitting_Idle_Loop", (0.5, 1, 0.45), []),
        ("Crouch_Idle_Loop", None, []),
        ("Fixing_Kneeling", None, []),
    ],
)
def test_a_downloaded_characters_clips_are_judged_against_the_set(tmp_path, data, clip, behind, kinds):
    deck()
    if behind:
        add_box("Behind", behind, (2.5, 0, 1))
    file = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    text = STAND.replace("DO", ", character: manDO").replace("48", "72")
    text += f"characters: {{man: {{file: '{file}', clips: {{act: {clip}}}}}}}"
    found = problems(tmp_path, text, "bake", "-o", tmp_path / "out.blend", do="{repeat: {play: act}}")
    assert sorted({problem["kind"] for problem in found} & {"wall", "seat", "air"}) == kinds


def baked_kinds(folder, character, do="", more=""):
    text = STAND.replace("DO", ", character: oneDO").replace("48", "120") + f"characters: {{one: {character}}}\n{more}"
    found = problems(folder, text, "bake", "-o", folder / "out.blend", do=do)
    return sorted({problem["kind"] for problem in found} & {"wall", "hit", "seat", "air"})


@pytest.mark.long(but=1)
@pytest.mark.parametrize("mode", ["actions", "instances"])
@pytest.mark.parametrize(("x", "kinds"), [(3, []), (1, ["seat"])])
def test_a_seated_idle_needs_a_seat(tmp_path, data, x, kinds, mode):
    deck()
    add_box("Bench", (0.5, 1, 0.42), (x, 0, 1))
    man = f"{{file: '{data}/characters/AnimationLibrary_Godot_Standard.gltf', clips: {{idle: Sitting_Idle_Loop}}}}"
    assert baked_kinds(tmp_path, man, more=f"leave_out: Bench\noutput: {{mode: {mode}}}") == kinds


@pytest.mark.long
@pytest.mark.parametrize(("top", "kinds"), [(0.42, []), (2, ["wall"])])
def test_a_replay_that_idles_seated_may_be_within_its_seat(tmp_path, data, top, kinds):
    deck()
    add_box("Block", (0.4, 1, top), (3, 0, 1))
    (tmp_path / "t.csv").write_text("id,time,x,y,z\n1,0,3,0,1\n1,3,3,0,1\n")
    file = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    text = STAND.split("places")[0] + "groups: [{name: a, replay: t.csv, character: man}]\n"
    text += f"characters: {{man: {{file: '{file}', clips: {{idle: Sitting_Idle_Loop}}}}}}"
    found = problems(tmp_path, text, "bake", "-o", tmp_path / "out.blend")
    assert sorted({problem["kind"] for problem in found} & {"wall", "hit"}) == kinds
    assert bool(found) == bool(kinds)


@pytest.mark.long
@pytest.mark.parametrize(("trouble", "kinds"), [("edge", ["air"]), ("gate", ["hit"])])
def test_one_whom_a_clip_leaves_lying_needs_floor_and_room_from_then_on(tmp_path, data, trouble, kinds):
    new_scene()
    add_box("Deck", (0.8 if trouble == "edge" else 8, 8, 0.1), (3, 0, 0.9))
    if trouble == "gate":
        key(add_box("Gate", (0.05, 1, 2)), "location", {90: (2.2, 3, 1), 110: (2.2, 0, 1)})
    man = f"{{file: '{data}/characters/AnimationLibrary_Godot_Standard.gltf', clips: {{act: Death01}}}}"
    assert baked_kinds(tmp_path, man, "{play: act}") == kinds


@pytest.mark.long(but=1)
@pytest.mark.parametrize(("wall", "end", "kinds"), [(0.8, 4, ["wall"]), (1.7, 4, []), (None, 0.26, ["air"])])
def test_a_creature_is_as_long_as_it_looks(tmp_path, data, wall, end, kinds):
    new_scene().objects["Floor"].location.z = -3
    add_box("Deck", (8, 4, 0.1), (end - 1, 0, 0.9))
    if wall:
        add_box("Wall", (0.1, 3, 3), (3 + wall, 0, 1))
    assert baked_kinds(tmp_path, f"{{file: '{data}/characters/Fox.glb', clips: auto}}") == kinds


@pytest.mark.long
@pytest.mark.parametrize(("ceiling", "kinds"), [(1.84, ["wall"]), (2, [])])
def test_a_cartoon_that_jumps_needs_room_for_its_whole_head(tmp_path, data, ceiling, kinds):
    deck()
    add_box("Ceiling", (8, 4, 0.1), (0, 0, 1 + ceiling))
    rogue = f"{{file: '{data}/characters/KayKit_Rogue.glb', clips: {{act: Jump_Full_Short}}}}"
    assert baked_kinds(tmp_path, rogue, "{play: act}") == kinds


@pytest.mark.parametrize("top", [2, 1])
def test_a_door_of_the_scene_that_shuts_on_a_sitter_is_a_hit(tmp_path, top):
    deck()
    key(add_box("Door", (0.05, 1, top)), "location", {20: (2.6, 1.5, 1), 40: (2.6, 0, 1)})
    (problem,) = problems(tmp_path, do="{start_seated: , height: 0}")
    assert problem["kind"] == "hit" and "'Door'" in problem["message"]
