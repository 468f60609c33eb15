"""Blender runs no timers without a window, so these call the preview's own."""

import os
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Vector

import vh_addon
from tests.support.blender.staging import add_box, key, new_scene
from vh_addon.blender.modal_jobs import ModalJob
from vh_addon.blender.nodes import highlights
from vh_addon.blender.nodes.documents import document_to_tree
from vh_addon.blender.ui.operators import baking
from vh_addon.blender.ui.operators.previewing import agent_along, choose
from vh_addon.blender.viewport.live import LIVE


@pytest.fixture
def scene():
    vh_addon.register()
    scene = new_scene()
    scene.frame_end = 48
    bpy.ops.vh.add_group()
    scene.vh.groups[0].count = 3
    assert bpy.ops.vh.preview() == {"FINISHED"}
    yield scene
    vh_addon.unregister()


def settle():
    bpy.context.view_layer.update()
    for _ in range(10_000):
        LIVE.tick()
        if not (LIVE.progress or LIVE.debugger.progress):
            return LIVE.session_of(bpy.context.scene)
    raise AssertionError("the preview never comes to rest")


def take():
    return settle().picture.take


def test_the_preview_is_what_a_bake_gives_and_adds_no_data(scene):
    before = set(bpy.data.user_map())
    previewed = take()
    assert set(bpy.data.user_map()) == before
    bpy.ops.vh.bake()
    scene.frame_set(40)
    rigs = sorted((obj for obj in scene.objects if "vh_agent" in obj), key=lambda obj: obj["vh_agent"])
    assert np.allclose([rig.location for rig in rigs], previewed.at(40).position, atol=0.01)
    assert take() is previewed


def test_moving_a_goal_or_changing_a_setting_keeps_the_world(scene):
    first = take()
    scene.vh.groups[0].goal.location = (0, 9, 0)
    bpy.context.view_layer.update()
    assert not LIVE.session_of(scene).set.touched
    second = take()
    assert second.world is first.world and (second.at(48).position[:, 1] > second.at(1).position[:, 1] + 1).all()
    scene.vh.groups[0].count = 5
    assert len(take().groups) == 5 and take().world is first.world


def test_playing_selecting_and_overlays_simulate_nothing(scene):
    first = take()
    scene.frame_set(20)
    scene.objects["Floor"].select_set(True)
    scene.vh_preview.routes, scene.vh_preview.colour = True, "GROUP"
    bpy.context.view_layer.update()
    assert not LIVE.session_of(scene).set.touched
    assert take() is first and scene.frame_current == 20


def test_editing_the_set_builds_another_world(scene):
    worlds = [take().world]
    wall = add_box("Wall", (0.3, 4, 2), (3, 0, 0))
    worlds.append(take().world)
    wall.location.y = 1
    worlds.append(take().world)
    wall.hide_render = True
    worlds.append(take().world)
    walls = [len(world.walls.ends) for world in worlds]
    assert len({id(world) for world in worlds}) == 4 and walls[0] == walls[3] < walls[1]


def test_the_set_is_not_read_in_edit_mode(scene):
    first = take()
    bpy.context.view_layer.objects.active = scene.objects["Floor"]
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.context.view_layer.update()
    LIVE.tick()
    assert LIVE.progress.waiting
    bpy.ops.object.mode_set(mode="OBJECT")
    assert take() is first


def test_a_move_that_is_not_keyed_yet_survives(scene):
    cart = add_box("Cart")
    key(cart, "location", {1: (0, 9, 0), 48: (5, 9, 0)})
    scene.frame_set(10)
    cart.location.y = 12
    assert [mover.thing.name for mover in take().world.movers] == ["Cart"]
    assert cart.location.y == 12


def test_mistakes_are_shown_until_they_are_mended(scene):
    group = scene.vh.groups[0]
    for owner, name, wrong, message in ((group, "count", 500, "too small"), (group, "spawn", None, "has no spawn")):
        right = getattr(owner, name)
        setattr(owner, name, wrong)
        assert message in settle().mistakes[0] and settle().picture is None
        setattr(owner, name, right)
        assert not settle().mistakes and settle().picture
    floor = scene.objects["Floor"]
    floor.hide_render = True
    assert "Add a floor" in settle().mistakes[0]
    floor.hide_render = False
    assert not settle().mistakes


def test_it_survives_undo_loading_and_other_scenes(scene, tmp_path):
    bpy.ops.ed.undo_push(message="three")
    scene.vh.groups[0].count = 4
    bpy.ops.ed.undo_push(message="four")
    assert len(take().groups) == 4
    bpy.ops.ed.undo()
    assert len(take().groups) == 3
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    new_scene()
    assert settle() is None
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert len(take().groups) == 3
    first, bpy.context.window.scene = bpy.context.scene, bpy.data.scenes.new("Other")
    assert settle() is None and LIVE.session_of(first) is None
    bpy.context.window.scene = first
    assert len(take().groups) == 3


def test_a_click_picks_a_figure_unless_a_wall_hides_it(scene):
    above, down = Vector(take().at(1).position[1]) + Vector((0, 0, 10)), Vector((0, 0, -1))
    assert agent_along(bpy.context, above, down, through_walls=False) == 1
    add_box("Roof", (8, 8, 0.2), (0, 0, 4))
    assert agent_along(bpy.context, above, down, through_walls=False) is None
    assert agent_along(bpy.context, above, down, through_walls=True) == 1


def test_a_baked_agent_is_explained_without_the_preview(scene):
    bpy.ops.vh.bake()
    scene.vh_preview.show, scene.vh_preview.debug = False, True
    body = next(obj for obj in scene.objects if obj.parent and obj.parent.get("vh_agent") == 2)
    body.select_set(True)
    bpy.context.view_layer.objects.active = body
    settle()
    assert (LIVE.debugger.explanation_on(30).agent, LIVE.debugger.explanation_on(30).state) == (2, "walking")
    choose(bpy.context, 0)
    settle()
    assert LIVE.debugger.explanation_on(30).agent == 0
    bpy.ops.vh.drop_agent()
    settle()
    assert LIVE.debugger.explanation_on(30) is None


@pytest.fixture
def tree(scene):
    states = {"idle": {"do": "wait", "transitions": {"to": "roam", "when": {"after": 1}}}, "roam": {"do": "wander"}}
    group = scene.vh.groups[0]
    group.goal, group.tree = None, document_to_tree({"states": states}, "Roaming")
    choose(bpy.context, 1)
    settle()
    return group.tree


def lit():
    settle()
    return sorted(mark.text for mark in highlights.marks.values())


def test_the_debugger_lights_nodes_and_jumps_to_transitions_without_simulating(scene, tree):
    transitions, explained = bpy.context.window_manager.vh_transitions, LIVE.debugger.explanation_on(5)
    assert [(row.frame, row.name) for row in transitions.rows] == [(1, "Start in idle"), (25, "idle → roam")]
    scene.frame_set(5)
    assert lit() == ["0.00", "does not hold", "doing"] and transitions.active == 0
    transitions.active = 1
    assert scene.frame_current == 25 and {"1.00", "fired"} <= set(lit())
    assert LIVE.debugger.explanation_on(5) is explained
    scene.vh_preview.debug = False
    assert not lit() and not transitions.rows


def test_editing_a_node_simulates_again_on_the_same_world(tree):
    first = take()
    next(node for node in tree.nodes if getattr(node, "title", "") == "roam").title = "stray"
    assert take().world is first.world and take().state_names(40) == ["stray"] * 3
    assert LIVE.debugger.explanation_on(40).state == "stray"


@pytest.mark.parametrize("steps", [baking.bake_steps, baking.check_steps])
def test_cancelling_at_any_step_changes_nothing(scene, steps):
    before = set(bpy.data.user_map())
    count = sum(1 for _ in steps())
    if bpy.ops.vh.clear.poll():
        bpy.ops.vh.clear()
    for taken in range(1, count + 1):
        ModalJob.current = run = ModalJob(bpy.context, steps())
        for _ in range(taken):
            next(run.steps)
        assert not bpy.ops.vh.preview.poll()
        ModalJob.abandon()
        assert set(bpy.data.user_map()) == before


DISABLING = """
import os, bpy, vh_addon
from vh_addon.blender.viewport import live

def handlers():
    lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    return [handler for each in lists if isinstance(each, list) for handler in each]

def keys():
    keymaps = bpy.context.window_manager.keyconfigs.addon.keymaps
    return [item for keymap in keymaps for item in keymap.keymap_items if item.idname.lower().startswith("vh")]

def classes(kind=bpy.types.bpy_struct):
    ours = [kind] if kind.__module__.startswith("vh_addon") and kind.is_registered else []
    return ours + [each for child in type.__subclasses__(kind) for each in classes(child)]

before = handlers()
vh_addon.register()
assert keys() and classes() and handlers() != before and bpy.app.timers.is_registered(live._tick)
bpy.context.scene.vh_preview.show = True
live.LIVE.tick(), live.LIVE.tick()
assert live.LIVE.progress.waiting
assert os.waitpid(-1, os.WNOHANG) == (0, 0)  # a child, still at work
vh_addon.unregister()
assert handlers() == before and not keys() and not classes() and not bpy.app.timers.is_registered(live._tick)
assert not hasattr(bpy.types.Scene, "vh_preview") and not hasattr(bpy.types.WindowManager, "vh_transitions")
try:
    os.waitpid(-1, os.WNOHANG)
except ChildProcessError:
    os._exit(0)
os._exit(1)
"""


def test_disabling_during_the_first_compile_leaves_nothing_behind(tmp_path):
    environment, root = os.environ | {"VH_CACHE_DIR": str(tmp_path)}, Path(vh_addon.__file__).parents[1]
    subprocess.run([sys.executable, "-c", DISABLING], check=True, cwd=root, env=environment, timeout=300)
