"""The large demos, at their full size."""

import json
import shutil

import bpy
import pytest

from tests.blender.rebake.test_retakes import Job, changed, stock
from tests.support.shots import vh
from vh_addon.base.files import presets_folder

pytestmark = pytest.mark.long
DEMOS = presets_folder() / "demos"
# These are baked, and must have no problems, in tests of their own.
TESTED_APART = {"concourse", "nancy", "plaza", "stadium"}


@pytest.mark.parametrize("name", sorted({shot.stem for shot in DEMOS.glob("*.yaml")} - TESTED_APART))
def test_every_demo_bakes_without_problems(name, tmp_path):
    assert vh("bake", DEMOS / f"{name}.yaml", "-o", tmp_path / "demo.blend", "--strict") == 0
    (tmp_path / "demo.blend").unlink()  # the largest is 330 MB


def test_notes_and_retakes_on_the_concourse_leave_the_others_key_for_key(tmp_path):
    shutil.copy(DEMOS / "concourse.blend", tmp_path)
    job, text = Job(tmp_path), (DEMOS / "concourse.yaml").read_text()

    def overlaps():
        problems = json.loads(job.report.read_text())["problems"]
        return {(problem["agent"], problem["frame"]) for problem in problems if problem["kind"] == "overlap"}

    first, before = job.bake("", "--strict", text=text), stock()
    assert len(first) == 300
    removal = "notes: [{agent: departing 7, remove: true}]"
    assert changed(first, job.bake(removal, text=text)) == ["departing 007"]
    assert changed(first, job.bake("", "--update", text=text)) == []
    again = job.bake("retake: westbound", "--update", "--seed", 9, text=text)
    assert {name.split()[0] for name in changed(first, again)} == {"westbound"}
    assert not overlaps() and stock() == before
    for kind in (bpy.data.armatures, bpy.data.meshes, bpy.data.materials, bpy.data.actions):
        assert all(block.users for block in kind)


def test_the_stadium_has_rigs_and_instances_in_a_small_file(tmp_path):
    assert vh("bake", DEMOS / "stadium.yaml", "-o", tmp_path / "stadium.blend", "--strict") == 0
    assert (tmp_path / "stadium.blend").stat().st_size < 300e6
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "stadium.blend"))
    rigs = sum("vh_agent" in obj for obj in bpy.context.scene.objects)
    instances = sum(each.is_instance for each in bpy.context.evaluated_depsgraph_get().object_instances)
    assert rigs == 40 and instances >= 20_000 - rigs
