"""The report that a bake leaves in the file, and the list that shows it."""

import json

import bpy
import pytest

import vh_addon
from tests.support.shots import vh
from vh_addon.blender.ui.panels.report import VH_PT_report, report_rows

SHOT = """
version: 1
frames: [1, 40]
places: {a: {at: [0, 0, 0], radius: 0}, b: {at: [5, 2, 0], radius: 0}}
groups:
  - {name: calm, count: 1, spawn: a}
  - {name: quitter, count: 1, spawn: b, do: [{wait: 1}, {fail: tired}]}
"""


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "shot.yaml").write_text(SHOT)
    assert vh("bake", folder / "shot.yaml", "-o", folder / "out.blend", "--report", folder / "report.json") == 0
    return folder / "out.blend", json.loads((folder / "report.json").read_text())


@pytest.fixture
def report(baked):
    vh_addon.register()
    bpy.ops.wm.open_mainfile(filepath=str(baked[0]))
    yield baked[1]
    vh_addon.unregister()


def test_a_headless_bake_stores_its_report(report):
    assert json.loads(bpy.data.collections["Crowd"]["vh_report"]) == report | {"seconds": {}}
    assert report["version"] == 1 and report["feet"]["slide_cm_s"] < 0.5
    assert VH_PT_report.poll(bpy.context)
    assert [(row.kind, row.name) for row in report_rows(bpy.context).rows] == [("failed", "quitter 000")]


def test_choosing_a_row_goes_to_its_agent_and_frame(report):
    report_rows(bpy.context).active = 0
    assert bpy.context.scene.frame_current == report["problems"][0]["frame"] == 25
    objects, armature = bpy.context.view_layer.objects, bpy.data.objects["quitter 000"]
    assert objects.active == armature and set(objects.selected) == {armature, *armature.children}
    view = next(area for area in bpy.context.screen.areas if area.type == "VIEW_3D").spaces.active.region_3d
    assert view.view_location[:] == pytest.approx((5, 2, 0.9), abs=0.1) and view.view_distance < 6


def test_the_operator_refuses_a_problem_that_is_not_there_and_outlives_a_deleted_agent(report):
    with pytest.raises(RuntimeError, match="the last bake lists 1"):
        bpy.ops.vh.show_problem(index=1)
    bpy.data.objects.remove(bpy.data.objects["quitter 000"])
    assert bpy.ops.vh.show_problem(index=0) == {"FINISHED"} and bpy.context.scene.frame_current == 25


@pytest.mark.parametrize("stored", ['{"version": 2}', '{"version": 1}', "[1", 7])
def test_a_report_that_cannot_be_read_lists_nothing(report, stored):
    bpy.data.collections["Crowd"]["vh_report"] = stored
    assert not report_rows(bpy.context).rows


def test_the_report_goes_with_the_bake(report):
    bpy.ops.vh.clear()
    assert not VH_PT_report.poll(bpy.context) and not report_rows(bpy.context).rows


def test_agents_that_a_new_bake_keeps_keep_their_measures(baked, tmp_path):
    blend = tmp_path / "out.blend"
    bpy.ops.wm.open_mainfile(filepath=str(baked[0]))
    armature = bpy.data.objects["calm 000"]
    stored = json.loads(armature["vh_measures"])
    stored["measures"]["faults"] = [{"kind": "sink", "part": "left foot", "frames": [3, 4, 5], "size": 9.0}]
    armature["vh_measures"] = json.dumps(stored)
    bpy.ops.wm.save_as_mainfile(filepath=str(blend))
    assert vh("bake", baked[0].with_name("shot.yaml"), "-o", blend, "--update", "--report", tmp_path / "r.json") == 0
    again = json.loads((tmp_path / "r.json").read_text())
    assert again["counts"] == {"failed": 1, "sink": 1} and again["feet"] == baked[1]["feet"]
