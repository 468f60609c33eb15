import math
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import vh_addon
from vh_addon import cli
from vh_addon.blender.shot.reading import read_blend_shot
from vh_addon.shotfile.readers.shot import read_shot

SHOT = """
version: 1
scene: set.blend
frames: [1, 24]
fps: 24
seed: 5
floors: {step: 0.3, cell: 0.12}
places:
  gate: {at: [-3.3, 0.1, 0], radius: 1.7}
  hall: {box: [[2.1, -1.2, -0.4], [4.7, 2.6, 1.8]], turn: 200.5}
groups:
  - {name: visitors, count: 4, spawn: gate, goal: hall, speed: [0.9, 1.3], radius: 0.21, height: [1.55, 1.8]}
"""


def scene_in_units(unit):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.unit_settings.scale_length, scene.frame_end = unit, 24
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.object.data.vertices.foreach_set(
        "co", [value / unit for y in (-10, 10) for x in (-10, 10) for value in (x, y, 0)]
    )
    return scene


@pytest.fixture
def group(scene):
    bpy.ops.vh.add_group()
    scene.frame_end, scene.vh.groups[0].count = 24, 3
    return scene.vh.groups[0]


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def contents():
    kinds = ("objects", "collections", "actions", "armatures", "meshes", "materials", "scenes")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}


def agents():
    return [obj for obj in bpy.context.scene.objects if "vh_agent" in obj]


@pytest.mark.parametrize("unit", [1.0, 0.01, 0.3048])
def test_panel_and_yaml_give_the_same_shot_and_trajectories(scene, tmp_path, unit):
    settings = scene_in_units(unit).vh
    bpy.ops.vh.add_place(name="gate")
    gate = bpy.context.object
    gate.location, gate.scale = (-3.3 / unit, 0.1 / unit, 0), (1.7, 1.7, 1.7)
    bpy.ops.vh.add_place(name="hall", shape="BOX")
    hall = bpy.context.object
    hall.location, hall.scale = (3.4 / unit, 0.7 / unit, 0.7 / unit), (1.3, 1.9, 1.1)
    hall.rotation_euler.z, hall.hide_viewport = math.radians(200.5), True
    bpy.ops.vh.add_group(name="visitors")
    group = settings.groups[0]
    group.count, group.speed_min, group.speed_max, group.radius = 4, 0.9, 1.3, 0.21
    group.use_height, group.height_min, group.height_max = True, 1.55, 1.8
    settings.seed, settings.step, settings.use_cell, settings.cell = 5, 0.3, True, 0.12
    blend, yaml = save(tmp_path / "set.blend"), tmp_path / "shot.yaml"
    yaml.write_text(SHOT)
    vh_addon.unregister()

    assert read_blend_shot(blend) == read_shot(yaml)
    for shot in (blend, yaml):
        assert cli.main(["simulate", str(shot), "--trajectories", f"{shot}.csv"]) == 0
    assert Path(f"{blend}.csv").read_text() == Path(f"{yaml}.csv").read_text()


def test_new_groups_bake_at_once(scene):
    bpy.ops.vh.add_group()
    bpy.ops.vh.add_group()
    assert bpy.ops.vh.check() == bpy.ops.vh.bake() == {"FINISHED"}
    assert [agent["vh_group"] for agent in agents()] == ["Group"] * 10 + ["Group 2"] * 10


def test_a_second_bake_replaces_the_first_and_clear_removes_it(group):
    before = contents()
    bpy.ops.vh.bake()
    first = contents()
    bpy.ops.vh.bake()
    assert contents() == first
    assert bpy.data.orphans_purge(do_recursive=True) == 0
    bpy.ops.vh.clear()
    assert contents() == before
    assert not bpy.ops.vh.clear.poll()


def test_a_bake_leaves_the_users_state_alone(scene, group):
    def state():
        render, context = scene.render, bpy.context
        timing = scene.frame_current, scene.frame_start, scene.frame_end, render.fps
        return timing, render.engine, context.scene, context.mode, context.object, context.selected_objects

    scene.frame_set(7)
    before = state()
    bpy.ops.vh.bake()
    assert state() == before


def test_a_failed_bake_keeps_the_last(group):
    bpy.ops.vh.bake()
    before = contents()
    group.count = 500
    for operator in (bpy.ops.vh.check, bpy.ops.vh.bake):
        with pytest.raises(RuntimeError, match="'Start' is too small"):
            operator()
    assert contents() == before


def test_the_set_up_survives_renaming_saving_and_reloading(group, tmp_path):
    group.spawn.name = "Door"
    bpy.ops.vh.bake()
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "shot.blend")))
    settings = bpy.context.scene.vh
    assert settings.is_property_set("version")
    assert (settings.version, settings.groups[0].spawn.name) == (1, "Door")
    bpy.ops.vh.bake()
    assert len(agents()) == len(bpy.data.actions) == 3


def test_only_the_chosen_collection_is_the_set(scene, group):
    scene.vh.set_collection = chosen = bpy.data.collections.new("Stage")
    scene.collection.children.link(chosen)
    with pytest.raises(RuntimeError, match="'Stage' holds no mesh"):
        bpy.ops.vh.check()
    chosen.objects.link(scene.objects["Floor"])
    assert bpy.ops.vh.check() == {"FINISHED"}


def test_every_mistake_is_reported_at_once(scene, group):
    group.spawn.scale.x = 5
    group.goal.rotation_euler.x = 0.5
    bpy.ops.vh.add_group()
    scene.vh.groups[1].name, scene.vh.groups[1].spawn = "GROUP", None
    with pytest.raises(RuntimeError, match=r"(?s)unevenly.*tilted.*has no spawn.*two groups"):
        bpy.ops.vh.bake()


def test_removing_places_and_groups(scene, group):
    scene.collection.objects.unlink(group.goal)
    scene.vh.active_place = scene.objects.find("Start")
    bpy.ops.vh.remove_place()
    with pytest.raises(RuntimeError, match=r"(?s)has no spawn.*'Goal', was deleted"):
        bpy.ops.vh.check()
    bpy.ops.vh.remove_group()
    assert not scene.vh.groups
    assert not bpy.ops.vh.remove_group.poll()


def test_files_with_no_set_up_or_a_newer_one_are_refused(scene, tmp_path, capfd):
    bare = save(tmp_path / "bare.blend")
    scene.vh.version = 99
    with pytest.raises(RuntimeError, match="Upgrade"):
        bpy.ops.vh.add_group()
    newer = save(tmp_path / "newer.blend")
    for path, message in ((bare, "no crowd is set up"), (newer, "format 99")):
        capfd.readouterr()
        assert cli.main(["check", str(path)]) == 2
        assert message in capfd.readouterr().err


def test_registering_is_light_repeatable_and_leaves_nothing():
    script = """
import os, sys, bpy, vh_addon
def ours():
    return [name for name in dir(bpy.types) if name.startswith("VH_")], dir(bpy.ops.vh), hasattr(bpy.types.Scene, "vh")
for _ in range(2):
    vh_addon.register(), vh_addon.register()
    assert all(ours()) and "numba" not in sys.modules
    vh_addon.unregister(), vh_addon.unregister()
    assert not any(ours()), ours()
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(vh_addon.__file__).parents[1], timeout=120)
