"""A character's `motion` and `gait`, from the shot or the sidebar to the bake."""

import json
import shutil

import bpy
import pytest

import vh_addon
from tests.support.bakes import agents, bake, joint_paths
from tests.support.blender.staging import new_scene
from tests.support.made_clips import fall, get_up, walk, write_bvh
from tests.support.real_scenes import MOST_FOR_CHARACTERS, measure
from tests.support.sets import floor, stairs, write_obj
from tests.support.shots import vh, write_shot
from vh_addon.batch.records import input_hash
from vh_addon.blender.characters.loader import load_and_discard, time_clips
from vh_addon.blender.shot.reading import read_scene_shot
from vh_addon.formats.captures import cache
from vh_addon.retakes.files.archive import Archive
from vh_addon.shotfile.readers.shot import read_shot


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project" / "captures").mkdir(parents=True)
    write_bvh(folder / "Stroll_01.bvh", walk())
    write_bvh(folder / "Topple_02.bvh", fall())
    return folder.parent


@pytest.fixture
def sidebar():
    vh_addon.register()
    new_scene()
    bpy.ops.vh.add_crowd(count=1)
    yield bpy.context.scene
    vh_addon.unregister()


def shot_in(project, motion="captures/", frames=2, **group):
    characters = {"mannequin": {"motion": motion}}
    return write_shot(project, (0, 0, 0, 0), None, group=group, characters=characters, frames=[1, frames])


def test_every_build_has_the_library_and_the_gaits_capture(project):
    shot = read_shot(shot_in(project, gait="captures/Stroll_01.bvh"))
    (variants,) = load_and_discard(shot, posing=True).variants.values()
    assert len(variants) == 6 and len({id(variant.asset.captures) for variant in variants}) == 1
    assert [capture.name for capture in variants[0].asset.captures] == ["Stroll_01", "Topple_02"]
    assert {variant.asset.gait_captures[shot.groups[0].gait.clip].name for variant in variants} == {"Stroll_01"}


def test_a_changed_library_changes_the_characters_hash_and_a_moved_one_does_not(project, tmp_path):
    def hashed(folder):
        return list(load_and_discard(read_shot(shot_in(folder)), posing=True).hashes.values())

    first = hashed(project)
    assert hashed(shutil.copytree(project, tmp_path / "copy")) == first
    write_bvh(project / "captures/Stroll_01.bvh", walk(elbows=40))
    assert hashed(project) != first


@pytest.mark.parametrize("group", [{"do": {"play": "topple_02"}}, {"script": "They perform Topple_02."}])
@pytest.mark.long(but=1)
def test_a_take_is_played_by_name(project, group):
    bake(shot_in(project, frames=46, **group))
    heights = joint_paths(agents()[0], "skullbase")[0, :, 2]
    assert heights[0] > 1.3 and heights[-1] < 0.5


def test_simulating_reads_only_the_take_that_is_played(project, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_folder", lambda module: tmp_path / "cache")
    timed = time_clips(read_shot(shot_in(project, do={"play": "Topple_02"})))
    assert [(each[1].file.name, round(each[2])) for each in timed.clip_seconds] == [("Topple_02.bvh", 2)]
    assert len(list((tmp_path / "cache").iterdir())) == 1


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"do": {"play": "Toppel_02"}}, "Did you mean 'Topple_02'?"),
        ({"do": {"play": "rise"}}, "could be any of a/rise, b/rise"),
        ({"do": {"play": "cut"}}, "cut.bvh is skipped: line 1: the file is cut off"),
        ({"motion": "capture"}, "'capture' was not found"),
        ({"motion": ["captures", "shot.yaml"]}, "this is not motion capture"),
        ({"gait": "captures/Topple_02.bvh"}, "walk"),
        ({"gait": "captures/cut.bvh"}, "the file is cut off"),
    ],
)
def test_check_names_a_mistake_and_its_line(project, capfd, keys, message):
    (project / "captures/cut.bvh").write_text("HIERARCHY")
    for name in "ab":
        (project / "captures" / name).mkdir()
        write_bvh(project / "captures" / name / "rise.bvh", get_up())
    assert vh("check", shot_in(project, **keys)) == 2
    assert any("shot.yaml:" in line and message in line for line in capfd.readouterr().err.splitlines())


def test_check_and_bake_name_what_is_skipped(project, capfd):
    (project / "captures/cut.bvh").write_text("HIERARCHY")
    for command in (["check"], ["bake", "-o", project / "out.blend"]):
        assert vh(*command, shot_in(project)) == 0
        assert capfd.readouterr().err.count("cut.bvh is skipped") == 1


def test_check_says_when_a_library_or_a_gait_would_not_show(project, data, capfd):
    assert vh("check", shot_in(project, "captures/Topple_02.bvh", gait="old")) == 0
    assert "no take of its `motion` stands, walks or runs" in capfd.readouterr().err
    assert vh("check", shot_in(project, str(data / "motions/walk_02_01.bvh"), gait="old")) == 0
    assert "`gait` shapes only what the library lacks" in capfd.readouterr().err


@pytest.mark.long
@pytest.mark.parametrize("library", ["accad", "rocketbox"])
def test_arms_that_are_lifted_off_the_floor_do_not_jolt_where_stairs_take_over(data, tmp_path, library):
    robot = {"file": str(data / "characters/RobotExpressive.glb"), "motion": str(data / "capture" / library)}
    shot = {
        "version": 1,
        "scene": str(write_obj(tmp_path / "stairs.obj", floor(), stairs())),
        "frames": [1, 300],
        "characters": {"mannequin": {**robot, "height": 1.8, "clips": {}}},
        "places": {"foot": {"at": [-4, 0, 0], "radius": 1.5}, "top": {"at": [7, 0, 2.04], "radius": 1.2}},
        "groups": [{"name": "walkers", "count": 2, "spawn": "foot", "goal": "top"}],
    }
    (tmp_path / "shot.yaml").write_text(json.dumps(shot))
    assert measure(data, bake(tmp_path / "shot.yaml"))["jolt_max_m_s2"] < MOST_FOR_CHARACTERS["jolt_max_m_s2"]


def test_a_creature_cannot_have_a_library(project, data, capfd):
    fox = {"file": str(data / "characters/Fox.glb"), "height": 0.5, "clips": {"walk": "Walk"}, "motion": "captures"}
    assert (
        vh("check", write_shot(project, (0, 0, 0, 0), None, group={"character": "fox"}, characters={"fox": fox})) == 2
    )
    assert "is not humanoid, so it cannot move as recorded people do. Remove its `motion`" in capfd.readouterr().err


def test_a_take_goes_stale_only_when_what_it_plays_changes(project, tmp_path):
    def is_stale(folder, motion):
        shot = shot_in(folder, motion, do={"play": "Topple_02"}, idles="none")
        assert vh("simulate", shot, "--take", "kept", "--report", folder / "r.json") == 0
        return "stale" in {problem["kind"] for problem in json.loads((folder / "r.json").read_text())["problems"]}

    shot = shot_in(project, str(project / "captures"), do={"play": "Topple_02"})
    assert vh("simulate", shot, "--save-take", "kept") == 0
    assert str(tmp_path) not in Archive("kept", project / "shot.takes/kept.vhtake").header["shot"]["text"]
    moved = project.rename(tmp_path / "moved")
    write_bvh(moved / "captures/Stroll_01.bvh", walk(elbows=40))
    write_bvh(moved / "more.bvh", get_up())
    assert not is_stale(moved, ["captures", "more.bvh"])
    write_bvh(moved / "captures/Topple_02.bvh", tuple(part[:40] for part in fall()))
    assert is_stale(moved, "captures")


def test_a_take_goes_stale_when_what_it_plays_travels_otherwise(project):
    shot, (pelvis, turns) = shot_in(project, do={"play": "Stroll_01"}), walk()
    assert vh("simulate", shot, "--save-take", "kept") == 0
    write_bvh(project / "captures/Stroll_01.bvh", (pelvis * (1, 1.3, 1), turns))
    assert vh("simulate", shot, "--take", "kept", "--report", project / "r.json") == 0
    assert "a clip's travel" in (project / "r.json").read_text()


def test_a_batch_counts_a_folder_by_the_captures_in_it(project):
    before = input_hash(project / "captures")
    (project / "captures/notes.txt").touch()
    assert input_hash(project / "captures") == before
    (project / "captures/new.fbx").touch()
    assert input_hash(project / "captures") != before


def test_the_sidebars_library_moves_with_the_project(project, sidebar, tmp_path):
    bpy.ops.vh.add_character(source="MANNEQUIN")
    bpy.ops.vh.add_entry(kind="MOTION")
    sidebar.vh.characters[0].motion[0].file = f"{project}/captures/"
    bpy.ops.wm.save_as_mainfile(filepath=str(project / "shot.blend"))
    assert sidebar.vh.characters[0].motion[0].file.rstrip("/") == "//captures"
    bpy.ops.vh.export_shot(filepath=str(project / "exported.yaml"))
    moved = project.rename(tmp_path / "moved")
    assert read_shot(moved / "exported.yaml").characters[0].motion == (moved.resolve() / "captures",)
    assert vh("check", moved / "shot.blend") == 0


def test_in_the_sidebar_a_gait_sets_the_speed_until_one_is_chosen(sidebar):
    group = sidebar.vh.groups[0]

    def read():
        return read_scene_shot(sidebar).groups[0].speed_follows_gait, read_scene_shot(sidebar).groups[0].speed

    assert read() == (False, (1.1, 1.5))
    group.gait.kind = "OLD"
    assert read() == (True, (1.1, 1.5))
    group.speed_max = 2
    assert read() == (False, (1.1, 2))
    group.sets_speed = False
    assert read() == (True, (1.1, 1.5))
    group.sets_speed = True
    assert read() == (False, (1.1, 1.5))
