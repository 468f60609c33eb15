"""Paths that start with `//` still lead to their files when the .blend is saved to another folder."""

import shutil

import bpy
import pytest

import vh_addon
from tests.support.bakes import agents
from tests.support.shots import vh
from tests.support.snapshots import open_file

STROLL = "version: 1\nparameters: {pause: 1}\nstates: {still: {do: {wait: $pause}}}\n"
SKILLS = "# ours\n[ //moves.yaml, {nod: {0: {skullbase: 0}, 1: {skullbase: 9}}}, '//moves é.yaml' ]  # both"


@pytest.fixture
def project(scene, tmp_path):
    """Saved, with a path in the sidebar, in a node and in the text of skills."""
    (folder := tmp_path / "project").mkdir()
    (folder / "stroll.yaml").write_text(STROLL)
    for name, skill in (("moves", "stoop"), ("moves é", "lean")):
        (folder / f"{name}.yaml").write_text(f"version: 1\nskills: {{{skill}: {{0: {{vl5: 0}}, 1: {{vl5: 9}}}}}}\n")
    scene.frame_end = 4
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.vh.add_crowd(count=2)
    group = scene.vh.groups[0]
    group.behaviour, group.file = "FILE", "//stroll.yaml"
    tree = bpy.data.node_groups.new("Spare", "VH_behaviour")
    node, tree.use_fake_user = tree.nodes.new("VH_ND_behaviour"), True
    node.name, node.source, node.file = "Stroll", "FILE", "//stroll.yaml"
    scene.vh.skills = bpy.data.texts.new("Skills")
    scene.vh.skills.from_string(SKILLS)
    bpy.ops.wm.save_mainfile()
    return folder


def paths():
    settings = bpy.context.scene.vh
    return settings.groups[0].file, bpy.data.node_groups["Spare"].nodes["Stroll"].file, settings.skills.as_string()


def paths_through(way):
    skills = SKILLS.replace("//moves.yaml", f'"//{way}moves.yaml"').replace(
        "'//moves é.yaml'", f'"//{way}moves é.yaml"'
    )
    return f"//{way}stroll.yaml", f"//{way}stroll.yaml", skills


def test_save_as_remaps_them_and_changes_nothing_else(project, tmp_path):
    character = bpy.context.scene.vh.characters.add()
    character.file, character.found_bones = "//rigs\\offline.glb", "Hips"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "moved.blend"))
    assert paths() == paths_through("project/")
    bpy.ops.wm.revert_mainfile()
    settings = bpy.context.scene.vh
    assert paths() == paths_through("project/") and settings.groups[0].arguments.keys() == ["pause"]
    assert (settings.characters[0].file, settings.characters[0].found_bones) == ("//project/rigs/offline.glb", "Hips")


def test_a_copy_or_a_failed_save_leaves_the_open_file_alone(project, tmp_path):
    before = open_file(), paths()
    with pytest.raises(RuntimeError, match="Cannot open file"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "no such folder" / "shot.blend"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "copy.blend"), copy=True)
    assert (open_file(), paths()) == before
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "copy.blend"))
    assert paths() == paths_through("project/")


def test_a_file_that_was_copied_along_is_used_but_not_another_of_its_name(project, tmp_path):
    packed = shutil.copytree(project, tmp_path / "packed")
    (packed / "stroll.yaml").write_text(STROLL.replace("pause: 1", "pause: 2"))
    bpy.ops.wm.save_as_mainfile(filepath=str(packed / "shot.blend"))
    assert paths() == ("//../project/stroll.yaml", "//../project/stroll.yaml", SKILLS)


@pytest.mark.parametrize("is_enabled", [True, False])
def test_a_bake_in_another_folder_bakes_again(project, is_enabled):
    if not is_enabled:
        vh_addon.unregister()
    assert vh("bake", project / "shot.blend", "-o", project / "out" / "first.blend") == 0
    assert vh("bake", project / "out" / "first.blend", "-o", project / "out" / "more" / "second.blend") == 0
    vh_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(project / "out" / "more" / "second.blend"))
    assert paths() == paths_through("../../") and len(agents()) == 2
