"""The sidebar's Leave Out and Set, and their way through a shot file."""

import bpy
import pytest

from tests.support.blender.staging import add_box
from tests.support.shots import read_paths, vh
from vh_addon.blender.scene.place_objects import select_only


@pytest.fixture
def wall(scene):
    """It is in the collection Dressing, and cuts the floor in two between the crowd's places."""
    scene.frame_end = 120
    bpy.ops.vh.add_group()
    group = scene.vh.groups[0]
    group.count, group.spawn.location, group.goal.location = 2, (-2.5, 0, 0), (2.5, 0, 0)
    wall, dressing = add_box("Wall", (0.2, 30, 3)), bpy.data.collections.new("Dressing")
    scene.collection.children.link(dressing)
    scene.collection.objects.unlink(wall)
    dressing.objects.link(wall)
    with pytest.raises(RuntimeError, match="no route"):
        bpy.ops.vh.check()
    return wall


def crosses(shot):
    assert vh("simulate", shot, "--trajectories", shot.with_suffix(".csv")) == 0
    return (read_paths(shot.with_suffix(".csv"))[-1, :, 0] > 0).all()


def by_selection(wall):
    select_only(wall, bpy.context.view_layer)
    bpy.ops.vh.leave_out()


def by_active_collection(_wall):
    layer = bpy.context.view_layer
    bpy.ops.object.select_all(action="DESELECT")
    layer.active_layer_collection = layer.layer_collection.children["Dressing"]
    bpy.ops.vh.leave_out()


def by_choosing_the_set(_wall):
    bpy.context.scene.vh.set_collection = ground = bpy.data.collections.new("Ground")
    bpy.context.scene.collection.children.link(ground)
    ground.objects.link(bpy.data.objects["Floor"])


@pytest.mark.parametrize("leave_out", [by_selection, by_active_collection, by_choosing_the_set])
def test_people_pass_through_it_also_after_an_export_and_an_import(wall, tmp_path, leave_out):
    leave_out(wall)
    wall.name = "Curtain"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    bpy.ops.vh.export_shot(filepath=str(tmp_path / "shot.yaml"))
    assert crosses(tmp_path / "set.blend") and crosses(tmp_path / "shot.yaml")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.vh.import_shot(filepath=str(tmp_path / "shot.yaml"))
    assert bpy.ops.vh.check() == {"FINISHED"} and not bpy.data.objects["Curtain"].hide_render


def test_an_entry_is_listed_once_and_can_be_taken_back(wall):
    for _ in range(2):
        bpy.ops.vh.leave_out(name="Wall")
    assert bpy.ops.vh.check() == {"FINISHED"}
    bpy.ops.vh.remove_item(path="vh.left_out", index=0)
    with pytest.raises(RuntimeError, match="no route"):
        bpy.ops.vh.check()
    with pytest.raises(RuntimeError, match="Did you mean 'Wall'"):
        bpy.ops.vh.leave_out(name="Wal")
