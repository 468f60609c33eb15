"""Add Crowd, and the operators behind the panels' buttons."""

import math

import bpy
import pytest

import vh_addon
from tests.support.blender.staging import add_box, add_faces, key
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.blender.shot.reading import read_chosen_set, read_scene_shot
from vh_addon.pipeline.stages import make_take
from vh_addon.review.report import make_report
from vh_addon.shot.places import Box, Disc, Line, Marks, Surface


@pytest.fixture
def group(scene):
    bpy.ops.vh.add_group()
    scene.frame_end, scene.vh.groups[0].count = 12, 2
    return scene.vh.groups[0]


def plane(scene, half, at=(0, 0, 0), tilt=0):
    floor = scene.objects["Floor"]
    floor.scale, floor.location, floor.rotation_euler.x = (half / 15,) * 3, at, math.radians(tilt)


def slab(scene):
    bpy.data.objects.remove(scene.objects["Floor"])
    add_box("Slab", (20, 12, 5), (0, 0, -5))


def room(scene):
    add_box("Ceiling", (30, 30, 0.2), (0, 0, 3))
    add_faces("Wall", [(2, -15, 0), (2, 15, 0), (2, 15, 3), (2, -15, 3)], [(0, 1, 2, 3)])
    add_box("Cube", (2, 2, 2), (-4, 0, -1))


def ring(scene):
    bpy.data.objects.remove(scene.objects["Floor"])
    corners = [(x * reach, y * reach, 0) for reach in (20, 26) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    add_faces("Ring", corners, [(n, n + 4, (n + 1) % 4 + 4, (n + 1) % 4) for n in range(4)])


def centimetres(scene):
    scene.unit_settings.scale_length = 0.01
    plane(scene, 800)


FLOORS = {
    "default plane": lambda scene: plane(scene, 1),
    "far and high": lambda scene: plane(scene, 5, (300, -800, 40)),
    "wide": lambda scene: plane(scene, 60),
    "sloping": lambda scene: plane(scene, 8, tilt=12),
    "slab": slab,
    "room": room,
    "ring": ring,
    "centimetres": centimetres,
}


@pytest.mark.parametrize("floor", FLOORS)
def test_add_crowd_works_on_any_floor(scene, floor):
    FLOORS[floor](scene)
    scene.frame_end = 500
    bpy.ops.vh.add_crowd()
    shot = read_scene_shot(scene)
    report = make_report(finish(make_take(shot, read_chosen_set(shot), {})), {})
    assert report["arrived"] == report["agents"] > 0
    assert not report["problems"]


def test_add_crowd_needs_a_floor(scene):
    bpy.data.objects.remove(scene.objects["Floor"])
    with pytest.raises(RuntimeError, match="Add a plane"):
        bpy.ops.vh.add_crowd()
    assert not scene.objects and not scene.vh.groups


@pytest.mark.parametrize(
    ("shape", "kind"),
    [("ROUND", Disc), ("BOX", Box), ("PATH", Line), ("MARKS", Marks), ("GRID", Marks), ("FACES", Surface)],
)
def test_each_new_place_can_be_a_spawn(scene, group, shape, kind):
    bpy.ops.vh.add_place(shape=shape)
    group.spawn = bpy.context.object
    group.spawn.location.y, group.spawn.scale = 5, (1.5,) * 3
    assert isinstance(read_scene_shot(scene).groups[0].spawn, kind)
    assert bpy.ops.vh.check() == {"FINISHED"}


def test_a_place_can_take_its_shape_from_an_object(scene, group):
    bpy.context.view_layer.objects.active = scene.objects["Floor"]
    bpy.ops.vh.add_place(shape="FACES", from_active=True)
    group.spawn = bpy.context.object
    assert read_scene_shot(scene).groups[0].spawn == Surface("Place", "Floor")
    with pytest.raises(RuntimeError, match="Select a mesh"):
        bpy.ops.vh.add_place(shape="MARKS", from_active=True)


def test_a_faulty_place_matters_only_once_it_is_used(scene, group):
    bpy.ops.vh.add_place(shape="GRID")
    bpy.context.object.scale.x = 0.01
    read_scene_shot(scene)
    group.exit = bpy.context.object
    with pytest.raises(InputError, match="place 'Place' has its marks too close"):
        read_scene_shot(scene)


def test_a_new_door_bakes_in_place_of_its_box(scene, group):
    scene.cursor.location.y = 6
    bpy.ops.vh.add_object(kind="DOOR")
    shot, box = read_scene_shot(scene), scene.objects["Door"]
    assert [(thing.name, thing.object, thing.trigger) for thing in shot.things] == [
        ("Trigger", None, True),
        ("Door", None, False),
    ]
    assert read_chosen_set(shot).names == ("Floor",)
    bpy.ops.vh.bake()
    assert (box.hide_render, box.display_type) == (True, "WIRE")
    assert read_scene_shot(scene) == shot
    bpy.ops.vh.clear()
    assert (box.hide_render, box.display_type) == (False, "TEXTURED")
    assert scene.objects["Trigger"].hide_render


def test_a_box_that_a_shot_file_could_not_make_is_a_scene_object(scene, group):
    bpy.ops.vh.add_object(kind="BOX")
    key(bpy.context.object, "scale", {1: (1, 1, 1), 10: (2, 1, 1)})
    assert read_scene_shot(scene).things[0].object == "Box"


def test_editing_lists(scene, group):
    for entry in ("mood", "keep_out"):
        bpy.ops.vh.add_call(role="CONTROLLER", entry=entry)
    bpy.ops.vh.move_item(path="vh.groups[0].controllers", index=1, direction="UP")
    bpy.ops.vh.add_item(path="vh.labels")
    bpy.ops.vh.add_item(path="vh.groups[0].costs")
    with pytest.raises(InputError, match=r"(?s)Keep Out has no Place.*'Label' covers nothing"):
        read_scene_shot(scene)
    cover = scene.vh.labels[0].covers[0]
    cover.by, cover.place, group.controllers[0].arguments["place"].object = "PLACE", group.goal, group.goal
    usual = group.controllers[1].arguments["usual"]
    usual.low = 0.3
    read = read_scene_shot(scene).groups[0]
    assert [call.entry for call in read.controllers] == ["keep_out", "mood"]
    assert (read.costs, read.controllers[1].arguments[0]) == ((("Label", 1),), ("usual", (0.3, 0.3)))
    bpy.ops.vh.toggle_argument(path=usual.path_from_id())
    bpy.ops.vh.remove_item(path="vh.groups[0].controllers", index=0)
    assert read_scene_shot(scene).groups[0].controllers[0].arguments[0] == ("usual", (0, 0))
    for path in ("objects", "vh.groups", "vh.groups[7].costs"):
        with pytest.raises(RuntimeError, match="not a list that this can edit"):
            bpy.ops.vh.add_item(path=path)


def test_a_preset_becomes_a_tree_with_the_same_meaning_and_arguments(scene, group):
    group.behaviour, group.preset = "PRESET", "stroll"
    group.arguments["area"].object = group.goal
    before = read_scene_shot(scene)
    bpy.ops.vh.new_group_behaviour()
    assert group.behaviour == "NODES"
    assert read_scene_shot(scene) == before


def test_a_new_tree_works_and_gains_fields_for_new_parameters(scene, group):
    bpy.ops.vh.new_group_behaviour()
    assert read_scene_shot(scene).groups[0].do
    group.tree.add_parameter("pause")
    with pytest.raises(InputError, match="the behaviour of group 'Group' has no Pause"):
        read_scene_shot(scene)
    bpy.ops.vh.refresh_arguments()
    read_scene_shot(scene)


def test_setting_up_can_be_undone(scene):
    bpy.ops.ed.undo_push()
    bpy.ops.vh.add_crowd("EXEC_DEFAULT", True)
    bpy.ops.vh.add_object("EXEC_DEFAULT", True, kind="DOOR")
    bpy.ops.ed.undo()
    assert (len(bpy.context.scene.vh.groups), len(bpy.context.scene.vh.things)) == (1, 0)
    bpy.ops.ed.undo()
    assert (len(bpy.context.scene.vh.groups), bpy.data.objects.keys()) == (0, ["Floor"])


def test_disabling_leaves_no_menu_entry_or_property(scene):
    vh_addon.unregister()
    for menu in (bpy.types.TOPBAR_MT_file_import, bpy.types.TOPBAR_MT_file_export, bpy.types.VIEW3D_MT_add):
        assert not [draw for draw in menu._dyn_ui_initialize() if draw.__module__.startswith("vh_addon")]
    assert not hasattr(bpy.types.Object, "vh")
