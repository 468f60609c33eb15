"""A new name for a group or a place changes nobody."""

import bpy
import pytest

from tests.support.bakes import agents, keys_of
from tests.support.shots import read_paths, vh, write_shot


@pytest.fixture
def crowd(scene):
    scene.frame_end = 200
    bpy.ops.vh.add_crowd(count=3)
    return scene.vh.groups[0]


def simulated(shot):
    assert vh("simulate", shot, "--trajectories", shot.with_suffix(".csv")) == 0
    return read_paths(shot.with_suffix(".csv")).tolist()


def saved(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def test_a_baked_crowd_keeps_its_keys_and_looks(crowd):
    bpy.ops.vh.bake()
    before = [keys_of(agent) for agent in agents()]
    crowd.name, crowd.goal.name, crowd.spawn.name = "Visitors", "Hall", "Gate"
    bpy.ops.vh.bake(everyone=True)
    assert [keys_of(agent) for agent in agents()] == before
    assert [agent.name for agent in agents()] == [f"Visitors 00{number}" for number in range(3)]


def test_a_saved_shot_and_its_export_keep_their_paths(crowd, tmp_path):
    before = simulated(saved(tmp_path / "shot.blend"))
    crowd = bpy.context.scene.vh.groups[0]
    crowd.name, crowd.goal.name = "Visitors", "Hall"
    saved(tmp_path / "shot.blend")
    bpy.ops.vh.export_shot(filepath=str(tmp_path / "exported.yaml"))
    assert simulated(tmp_path / "shot.blend") == before == simulated(tmp_path / "exported.yaml")


def test_a_new_group_with_the_old_name_is_other_people(crowd):
    bpy.context.scene.frame_end = 2
    bpy.ops.vh.bake()
    crowd.name = "Visitors"
    bpy.ops.vh.add_group(name="Crowd")
    bpy.context.scene.vh.groups[1].count = 3
    bpy.ops.vh.bake()
    assert len({tuple(agent.scale) for agent in agents()}) == 6


def test_places_that_an_import_has_to_number_give_the_same_crowd(scene, tmp_path):
    shot = write_shot(tmp_path, (-2, 0, 0, 1), (2, 0, 0, 2), 3, frames=[1, 160])
    for _ in range(2):
        bpy.ops.vh.import_shot(filepath=str(shot))
    assert bpy.context.scene.vh.groups[0].goal.name == "goal.001"
    assert simulated(saved(tmp_path / "twice.blend")) == simulated(shot)


def test_two_groups_cannot_be_seeded_alike(tmp_path, capfd):
    (shot := tmp_path / "shot.yaml").write_text(
        "version: 1\nplaces: {a: {at: [0, 0, 0]}}\n"
        "groups: [{name: old, count: 1, spawn: a}, {name: new, seeded_as: old, count: 1, spawn: a}]"
    )
    assert vh("check", shot) == 2
    assert "groups 'old' and 'new' are both seeded as 'old'" in capfd.readouterr().err
