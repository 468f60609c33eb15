"""Every release opens the files in v1/. They are never made again: a new version gets a folder of its own."""

import json
from pathlib import Path

import bpy
import numpy as np
import yaml

from tests.blender.shot_files.test_shot_files import comparable
from tests.formats.surface import pinned
from tests.support.bakes import agents, each_frame
from tests.support.instanced import instances
from tests.support.shots import read_paths, read_rows, vh
from vh_addon.base.progress import finish
from vh_addon.blender.bake.speech import baked_subtitles
from vh_addon.blender.shot.reading import read_blend_shot
from vh_addon.blender.stored.report import read_report, stored_measures
from vh_addon.blender.ui.panels.report import report_rows
from vh_addon.pipeline.stages import make_take
from vh_addon.retakes.files.archive import HEADER, Archive
from vh_addon.retakes.files.loading import load_take
from vh_addon.retakes.files.saving import take_bytes
from vh_addon.retakes.retaking import EarlierTakes
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.shotfile.trajectory_file import read_table
from vh_addon.world.geometry.soup import flat_ground

GROUPS = ["porter", "host", "=1+1"]


def losses(then, now, where=""):
    """What `now` lacks of `then`, or has otherwise. It may have more keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [loss for key in then for loss in losses(then[key], now.get(key, ...), f"{where}.{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [loss for pair in zip(then, now) for loss in losses(*pair, where)]
    return [] if then == now else [(where, then, now)]


def paths_of(value, where=""):
    if isinstance(value, dict):
        return {path for key, each in value.items() for path in (f"{where}.{key}", *paths_of(each, f"{where}.{key}"))}
    return {path for each in value for path in paths_of(each, where)} if isinstance(value, list) else set()


def document(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def test_every_key_of_a_shot_and_every_setting_of_a_blend(scene, every_key):
    from_file = read_shot(every_key / "every_key.yaml")
    assert comparable(read_blend_shot(every_key / "settings.blend")) == comparable(from_file)
    bpy.ops.vh.export_shot(filepath=str(every_key / "today.yaml"))
    assert losses(document(every_key / "exported.yaml"), document(every_key / "today.yaml")) == []


def test_a_behaviour_and_skills_as_files_and_as_nodes_and_text(scene, story):
    assert read_blend_shot(story / "baked.blend").groups == read_shot(story / "shot.yaml").groups
    kinds = {node.bl_idname for tree in bpy.data.node_groups if tree.bl_idname == "VH_behaviour" for node in tree.nodes}
    assert len(kinds) == 11 and {f"stored {kind}" for kind in kinds} <= pinned()
    bpy.ops.vh.export_behaviour(filepath=str(story / "today.yaml"), tree="Behaviour")
    (story / "today.yaml").replace(story / "behaviour.yaml")
    assert read_blend_shot(story / "baked.blend").groups == read_shot(story / "shot.yaml").groups


def test_trajectories(story):
    table, rows = read_table(story / "trajectories.csv"), read_rows(story / "trajectories.csv")
    assert table.is_ours and [body.group for body in table.bodies.values()] == GROUPS
    for name, body in table.bodies.items():
        own = [[float(row[key]) for key in ("frame", "x", "y", "z", "heading")] for row in rows if row["id"] == name]
        assert body.rows.tolist() == own


def test_all_of_a_take_is_read(story):
    shot, then = read_shot(story / "shot.yaml"), Archive("then", story / "take.vhtake")
    world = finish(make_take(shot, flat_ground(shot.places), {}, earlier=EarlierTakes(last=then))).world
    now = Archive("now", take_bytes(load_take(then, shot, world)))
    for name, array in then.header["arrays"].items():
        pair = [archive.array(name, float, *array["shape"]) for archive in (now, then)]
        np.testing.assert_array_equal(*pair, err_msg=name)
    assert all(then.document("agents.json")[key] for key in ("gestures", "utterances", "castings", "squeezes", "noted"))
    for name in (HEADER, "agents.json", "unnoted/agents.json"):
        kept = {key: each for key, each in then.document(name).items() if key not in ("version", "release", "arrays")}
        assert losses(kept, now.document(name)) == []


def test_a_take_gives_its_trajectories_and_report_again(story):
    table, report = story / "today.csv", story / "today.json"
    assert (
        vh("simulate", story / "shot.yaml", "--take", "take.vhtake", "--trajectories", table, "--report", report) == 0
    )
    np.testing.assert_allclose(read_paths(table), read_paths(story / "trajectories.csv"), atol=1e-3)
    then, now = read_rows(story / "trajectories.csv"), read_rows(table)
    assert list(now[0])[: len(then[0])] == list(then[0])
    assert [(row["group"], row["state"]) for row in now] == [(row["group"], row["state"]) for row in then]
    then, now = (json.loads(path.read_text()) for path in (story / "report.json", report))
    assert losses({key: then[key] for key in ("agents", "arrived", "counts")}, now) == []


def test_a_report_and_an_explanation_keep_their_keys(story, capfd):
    then, report = (story / "report.json").read_text(), story / "today.json"
    assert read_report(then) == json.loads(then)
    assert vh("bake", story / "shot.yaml", "-o", story / "today.blend", "--report", report) == 0
    assert paths_of(json.loads(then)) <= paths_of(json.loads(report.read_text()))
    assert vh("explain", story / "shot.yaml", "--agent", 1, "--frame", 60, "--json") == 0
    assert paths_of(json.loads((story / "explanation.json").read_text())) <= paths_of(
        json.loads(capfd.readouterr().out)
    )


def baked_paths():
    """(frames, agents, 2), of the rigs and then the instances."""
    return np.array(
        [
            [*(rig.matrix_world.translation[:2] for rig in agents()), instances()[2][0]["place"][:2]]
            for _ in each_frame()
        ]
    )


def test_a_bake_plays_and_can_be_built_on_and_cleared(scene, story):
    bpy.ops.wm.open_mainfile(filepath=str(story / "baked.blend"))
    rigs, paths = agents(), read_paths(story / "trajectories.csv")[..., :2]
    assert [rig["vh_group"] for rig in rigs] == GROUPS[:2] and all(map(stored_measures, rigs))
    np.testing.assert_allclose(baked_paths(), paths, atol=0.03)
    assert [(row.kind, row.name) for row in report_rows(bpy.context).rows] == [("failed", "=1+1 000")]
    assert [words for _, _, words in baked_subtitles(bpy.context.scene)] == ["Héllo."]

    bpy.context.scene.vh.groups[0].speed_max = 3
    bpy.ops.vh.use_take(take="Approved")
    assert agents() == rigs
    np.testing.assert_allclose(baked_paths(), paths, atol=0.03)
    bpy.ops.vh.clear()
    assert not [obj for obj in bpy.data.objects if "vh_bake" in obj]
    assert set(bpy.data.actions) == set(bpy.data.collections["Old keys"]["actions"])  # they may have been edited


def test_a_take_whose_states_were_numbered_wrongly_gets_them_back(tmp_path):
    """Its groups have states of the same names, and one has a note."""
    shot, kept, fresh = Path(__file__).parent / "v1" / "noted" / "shot.yaml", tmp_path / "a.csv", tmp_path / "b.csv"
    assert vh("simulate", shot, "--take", shot.with_name("noted.vhtake"), "--trajectories", kept) == 0
    assert vh("simulate", shot, "--trajectories", fresh) == 0
    states = [[row["state"] for row in read_rows(each)] for each in (kept, fresh)]
    assert states[0] == states[1] and states[0][-2:] == ["glad", "glad"]
