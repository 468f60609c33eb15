"""A sidebar bake or retake that fails or is cancelled leaves the open file as it was."""

import errno

import bpy
import pytest

from tests.support.bakes import agents
from tests.support.blender.staging import add_box, key
from tests.support.snapshots import open_file
from vh_addon.blender.bake import baking, rig_baking
from vh_addon.blender.rebake import bake_collections, handover
from vh_addon.blender.shot_files import shot_import
from vh_addon.blender.ui.operators.baking import bake_steps
from vh_addon.blender.ui.operators.keeping_takes import VH_OT_use_take
from vh_addon.blender.ui.operators.locks import VH_OT_retake
from vh_addon.shot.notes import Member

vh = bpy.ops.vh


@pytest.fixture
def worked_on(scene):
    """A bake with an animator's work on it, and changes since that touch each kind of agent."""
    scene.frame_end = 16
    vh.add_group(name="People")
    vh.add_object(kind="BOX")
    scene.vh.things[0].object.location = (9, 9, 0)
    scene.vh.groups[0].count = 7
    vh.note_hero(agent=5)
    vh.bake()
    vh.keep_take(name="First")
    vh.keep_take(name="Second")
    layered, own_action, _unchanged, _to_be_hero, _, _, leaving = rigs = agents()
    for rig in (layered, own_action, leaving):
        animation = rig.animation_data
        if rig != own_action:
            animation.nla_tracks.new().strips.new("Crowd", 1, animation.action)
        animation.action = None
        key(rig, "delta_location", {1: (0, 0, 0), 9: (0, 0, 0.1)})
    own_action.pose.bones[3].location.x = 0.02
    hat = add_box("Hat", (0.2, 0.2, 0.2), (0, 0, 0.1), parent=leaving)
    hat.parent_type, hat.parent_bone = "BONE", "skullbase"
    note = add_box("Note", at=(-9, -9, 0))
    bpy.data.collections["Crowd"].objects.link(note)
    scene.collection.objects.unlink(note)
    for obj in (layered, *layered.children):
        scene.collection.objects.link(obj)
        bpy.data.collections["Crowd"].objects.unlink(obj)

    vh.delete_note(index=0)
    vh.note_hero(agent=3)
    for agent in (0, 1):
        vh.note_retime(agent=agent, delay=3)
    vh.note_remove(agent=6)
    scene.frame_end = 18
    scene.frame_set(7)
    for obj in scene.objects:
        obj.select_set(obj == rigs[4])
    bpy.context.view_layer.objects.active = rigs[4]
    return scene


class Choice:
    def members(self, _context):
        return [Member("People", 4)]

    def text(self, _scene):
        return bpy.data.texts["First"]


WORK = {
    "bake": bake_steps,
    "retake": lambda: VH_OT_retake.steps(Choice()),
    "use_take": lambda: VH_OT_use_take.steps(Choice()),
}


def cancel_everywhere(work):
    """As Esc does, after one step, and then after more and more, until the work ends first."""
    before, stages = open_file(), set()
    for count in range(1, 1000):
        steps = WORK[work]()
        progress = [next(steps, None) for _ in range(count)][-1]
        if progress is None:
            break
        steps.close()
        stages.add(progress.stage)
        assert open_file() == before, progress
    assert open_file() != before
    return stages


def test_cancelling_a_retake(worked_on):
    before, steps = open_file(), WORK["retake"]()
    assert any(progress.stage == "Posing and keying" for progress in steps)
    steps.close()
    assert open_file() == before


@pytest.mark.long
@pytest.mark.parametrize("work", WORK)
def test_cancelling_at_every_step(worked_on, work):
    assert {"Reading the set", "Reading characters", "Posing and keying"} <= cancel_everywhere(work)


# From the first data that a bake makes, through each part of swapping it in, to the last call before it is final.
STAGES = [
    (baking, "keep_with_bake"),
    (rig_baking, "store_measures"),
    (baking, "make_report"),
    (baking, "keep_subtitle_edits"),
    (handover, "swap_action"),
    (baking, "claim"),
    (baking, "retire"),
    (baking, "hand_over"),
    (baking, "release_bake"),
    (baking, "hide_sources"),
    (bake_collections.BakeCollections, "take_in"),
]


def fail_after(patch, module, name, error):
    real = getattr(module, name)

    def failing(*arguments):
        real(*arguments)
        raise error

    patch.setattr(module, name, failing)


@pytest.mark.parametrize(
    ("operator", "stages"),
    [("bake", STAGES[-1:]), *(pytest.param(name, STAGES, marks=pytest.mark.long) for name in ("bake", "retake"))],
)
def test_a_failure_at_any_stage(worked_on, monkeypatch, operator, stages):
    before = open_file()
    for module, name in stages:
        with monkeypatch.context() as patch:
            fail_after(patch, module, name, OSError(errno.ENOSPC, "No space left on device"))
            with pytest.raises(RuntimeError, match=r"^Error: No space left on device. Check the disk"):
                getattr(vh, operator)()
        assert open_file() == before, name
    getattr(vh, operator)()
    assert [rig["vh_agent"] for rig in agents()] == [0, 1, 2, 3, 4, 5]
    assert bpy.data.objects["Hat"].parent is None and "Note" in worked_on.objects


def test_a_first_bake_that_meets_a_fault_leaves_nothing(scene, monkeypatch):
    scene.frame_end = 4
    vh.add_crowd(count=2)
    vh.note_hero(agent=0)
    before = open_file()
    fail_after(monkeypatch, baking, "hide_sources", ZeroDivisionError())
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        vh.bake()
    assert open_file() == before


@pytest.mark.parametrize("into", ["its own set", pytest.param("a new scene", marks=pytest.mark.long)])
def test_an_import_that_meets_a_fault(scene, monkeypatch, tmp_path, into):
    scene.frame_end = 4
    vh.add_crowd(count=1)
    vh.bake()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    vh.export_shot(filepath=str(tmp_path / "shot.yaml"))
    if into == "a new scene":
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "other.blend"))
    scene.vh.seed = 5
    before = open_file()
    fail_after(monkeypatch, shot_import, "import_notes", ZeroDivisionError())
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        vh.import_shot(filepath=str(tmp_path / "shot.yaml"))
    assert open_file() == before
