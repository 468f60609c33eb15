"""Our paths follow Blender's own habits: they are relative, and its External Data menu sees them."""

import shutil

import bpy
import pytest

import vh_addon
from tests.support.bakes import agents, bake
from tests.support.blender.staging import new_scene
from tests.support.shots import vh, write_shot


@pytest.fixture(scope="module")
def person(tmp_path_factory):
    shot = write_shot(tmp_path_factory.mktemp("person"), (0, 0, 0, 0), None, frames=[1, 1])
    assert vh("export", bake(shot), "-o", shot.with_name("man.glb"), "--no-set") == 0
    return shot.with_name("man.glb")


@pytest.fixture
def project(person, scene, tmp_path):
    (folder := tmp_path / "project" / "cast").mkdir(parents=True)
    shutil.copy(person, folder)
    (folder / "idle.yaml").write_text("version: 1\ndo: {wait: 1}\n")
    scene.frame_end = 2
    bpy.ops.vh.add_crowd(count=1)
    return folder.parent


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))


def add_files(project, **more):
    bpy.ops.vh.add_character(filepath=str(project / "cast" / "man.glb"), **more)
    group = bpy.context.scene.vh.groups[0]
    group.behaviour, group.file = "FILE", str(project / "cast" / "idle.yaml")


def paths(scene=None):
    settings = (scene or bpy.context.scene).vh
    return settings.characters[0].file, settings.groups[0].file


def under(folder):
    return f"{folder}/man.glb", f"{folder}/idle.yaml"


def test_a_character_added_by_file_moves_with_the_project(project, tmp_path):
    save(project / "shot.blend")
    bpy.ops.vh.add_character(filepath=str(project / "cast" / "man.glb"))
    assert paths()[0] == "//cast/man.glb"
    bpy.ops.wm.save_mainfile()
    moved = project.rename(tmp_path / "moved")
    assert vh("check", moved / "shot.blend") == 0


def test_the_first_save_makes_paths_relative(project):
    add_files(project)
    save(project / "shot.blend")
    assert paths() == under("//cast")


def test_relative_paths_can_be_declined_and_changed_both_ways(project):
    save(project / "shot.blend")
    add_files(project, relative_path=False)
    assert paths() == under(project / "cast")
    bpy.ops.file.make_paths_relative()
    assert paths() == under("//cast")
    bpy.ops.file.make_paths_absolute()
    assert paths() == under(project / "cast")


@pytest.mark.parametrize("is_enabled", [True, False])
def test_find_missing_files_mends_them(project, tmp_path, is_enabled):
    add_files(project)
    save(project / "shot.blend")
    (project / "cast").rename(tmp_path / "library")
    if not is_enabled:
        vh_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    bpy.ops.file.find_missing_files(directory=str(tmp_path))
    if is_enabled:
        assert paths() == under("//../library")
    bpy.ops.wm.save_mainfile()
    assert vh("bake", project / "shot.blend", "-o", tmp_path / "crowd.blend") == 0
    assert len(agents()) == 1


def test_save_as_without_the_add_on_remaps_them(project, tmp_path):
    add_files(project)
    save(project / "shot.blend")
    vh_addon.unregister()
    save(tmp_path / "elsewhere.blend")
    vh_addon.register()
    bpy.ops.wm.revert_mainfile()
    assert paths() == under("//project/cast")


def test_an_appended_scene_still_finds_its_files(project, tmp_path):
    add_files(project)
    save(project / "shot.blend")
    new_scene()
    save(tmp_path / "other.blend")
    with bpy.data.libraries.load(str(project / "shot.blend")) as (offered, taken):
        taken.scenes = offered.scenes
    bpy.ops.wm.save_mainfile()
    assert paths(taken.scenes[0]) == under("//project/cast")


def test_a_removed_character_is_no_longer_looked_for(project):
    add_files(project)
    bpy.ops.vh.remove_character()
    save(project / "shot.blend")
    assert bpy.utils.blend_paths() == ["//cast/idle.yaml"]
