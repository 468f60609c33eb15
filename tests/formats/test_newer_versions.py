"""A file from a newer release is refused in so many words, and left as it is."""

import json
import zipfile

import bpy
import pytest

from tests.support.shots import vh
from tests.support.snapshots import files_in, open_file
from vh_addon.blender.stored.takes import replace_baked_take


def assert_refused(capfd, folder, named, *command):
    before = files_in(folder)
    capfd.readouterr()
    assert vh(*command) == 2, command
    first = capfd.readouterr().err.splitlines()[0]
    assert named in first and "Upgrade Virtual Humans" in first and files_in(folder) == before


def edit(path, old, new):
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


@pytest.mark.parametrize("name", ["shot.yaml", "behaviour.yaml", "skills.yaml"])
def test_yaml(story, capfd, name):
    edit(story / name, "version: 1", "novelty: true\nversion: 2")
    assert_refused(capfd, story, name, "bake", story / "shot.yaml", "-o", story / "baked.blend")


def test_trajectories(story, capfd):
    edit(story / "trajectories.csv", ",1\n", ",2\n")
    edit(story / "trajectories.csv", "frame,", "tick,")
    (story / "replay.yaml").write_text("version: 1\ngroups: [{name: again, replay: trajectories.csv}]")
    assert_refused(capfd, story, "trajectories.csv", "simulate", story / "replay.yaml")


def newer_take(story):
    with zipfile.ZipFile(path := story / "newer.vhtake", "w") as file:
        file.writestr("take.json", json.dumps({"format": "virtual-humans-take", "version": 2}))
    return path


def test_a_take(scene, story, capfd):
    path, before = newer_take(story), open_file()
    assert_refused(capfd, story, path.name, "simulate", story / "shot.yaml", "--take", path.name)
    with pytest.raises(RuntimeError, match="Upgrade Virtual Humans"):
        bpy.ops.vh.import_take(filepath=str(path))
    assert open_file() == before


def set_on_crowd(key, value):
    bpy.data.collections["Crowd"][key] = value


IN_A_BLEND = {
    "settings": lambda _: setattr(bpy.context.scene.vh, "version", 2),
    "nodes": lambda _: setattr(bpy.data.node_groups["Behaviour"], "version", 2),
    "bake": lambda _: set_on_crowd("vh_bake", 2),
    "report": lambda _: set_on_crowd("vh_report", '{"version": 2}'),
    "take": lambda story: replace_baked_take(bpy.context.scene, newer_take(story).read_bytes()),
}


@pytest.mark.parametrize("part", IN_A_BLEND)
def test_each_part_of_a_blend(scene, story, capfd, part):
    bpy.ops.wm.open_mainfile(filepath=str(story / "baked.blend"))
    IN_A_BLEND[part](story)
    bpy.ops.wm.save_as_mainfile(filepath=str(newer := story / "newer.blend"))
    before = open_file()
    for operator in (bpy.ops.vh.bake, *([bpy.ops.vh.clear] if part in ("settings", "bake", "report") else [])):
        with pytest.raises(RuntimeError, match="Upgrade Virtual Humans"):
            operator()
    assert open_file() == before
    assert_refused(capfd, story, "", "bake", newer, "-o", story / "baked.blend")
    if part not in ("settings", "nodes"):  # a shot file does not use those
        assert_refused(capfd, story, "", "bake", story / "shot.yaml", "-o", newer, "--update")
    if part == "bake":
        assert_refused(capfd, story, "newer.blend", "export", newer, "-o", story / "crowd.usdc")
