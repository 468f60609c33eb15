"""Grasps, carried props and doors, measured on the bake."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from tests.support.bakes import agents, bake, each_frame
from tests.support.blender.staging import add_box, new_scene
from tests.support.real_scenes import measure
from tests.support.stories import alone, write

PROPS = {
    "ball": "size: [0.08, 0.08, 0.08], ball: true",
    "rod": "size: [0.04, 0.04, 0.3], round: true",
    "box": "size: [0.06, 0.14, 0.05]",
}
DIGITS = ("thumb", "index", "middle", "ring", "pinky")
TIPS = {"mannequin": [f"r_{digit}3" for digit in DIGITS]}
TIPS["man"] = ["DEF-thumb.03.R", *(f"DEF-f_{digit}.03.R" for digit in DIGITS[1:])]
HANDS = {"mannequin": "r_radiocarpal", "man": "DEF-hand.R"}


def cast(request, character):
    if character == "mannequin":
        return ""
    file = request.getfixturevalue("data") / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    return f"characters: {{mannequin: {{file: {file}}}}}"


def thing(name):
    return next(obj for obj in bpy.context.scene.objects if obj.get("vh_thing") == name)


def tip_gaps(armature, tips, prop):
    """From the skin of each last link to the prop's mesh, and the deepest that any of it lies inside."""
    graph = bpy.context.evaluated_depsgraph_get()
    tree, undo, gaps, depths = BVHTree.FromObject(prop, graph), prop.matrix_world.inverted(), [], []
    body = next(child for child in armature.children if tips[0] in child.vertex_groups)
    posed = body.evaluated_get(graph).data.vertices
    for group in (body.vertex_groups[tip].index for tip in tips):
        own = [v.index for v in body.data.vertices if any(g.group == group and g.weight > 0.6 for g in v.groups)]
        found = [(point, *tree.find_nearest(point)) for point in (undo @ body.matrix_world @ posed[n].co for n in own)]
        gaps.append(min(distance for *_, distance in found))
        depths += [(nearest - point).dot(normal) for point, nearest, normal, *_ in found]
    return max(gaps), max(depths)


@pytest.mark.long(but=1)
@pytest.mark.parametrize("character", TIPS)
def test_a_ball_a_rod_and_a_box_are_grasped_carried_and_put_down(request, tmp_path, character):
    text = f"fps: 20\nframes: [0, 190]\n{cast(request, character)}\nobjects:\n"
    for row, (name, height) in enumerate(zip(PROPS, (0, 0.9, 0.75))):
        text += f"  {name}: {{{PROPS[name]}, at: [1, {3 * row}, {height}]}}\n"
        text += f"  {name} table: {{size: [0.6, 1, 0.75], at: [-1.5, {3 * row}, 0]}}\n"
    text += "groups:\n"
    for row, name in enumerate([*PROPS, "idler"]):
        do = f"[pick_up: {name}, put_down: {name} table]" if name in PROPS else "wait"
        text += f"  - {{name: with {name}, count: 1, spawn: at{row}, speed: 1.2, do: {do}}}\n"
    text += "places:\n" + "".join(f"  at{row}: {{points: [[0, {3 * row}, 0]], facing: 0}}\n" for row in range(4))
    bake(write(tmp_path, text))
    pairs = list(zip(agents(), map(thing, PROPS)))
    paths, held = np.array(
        [
            [
                (
                    prop.matrix_world.copy(),
                    (agent.matrix_world @ agent.pose.bones[HANDS[character]].matrix).inverted() @ prop.matrix_world,
                )
                for agent, prop in pairs
            ]
            for _ in each_frame()
        ]
    ).transpose(2, 1, 0, 3, 4)
    for (agent, prop), path, in_hand in zip(pairs, paths, held):
        carried = np.flatnonzero((path[:, 0, 3] < 0.9) & (path[:, 0, 3] > -1))
        assert np.ptp(in_hand[carried], axis=0).max() < 1e-3
        assert np.linalg.norm(np.diff(path[:, :3, 3], axis=0), axis=1).max() < 0.13
        assert (path[-1, 2, 3], path[-1, 2, 2]) == pytest.approx((0.75, 1), abs=1e-4)
        bpy.context.scene.frame_set(int(np.median(carried)))
        gap, depth = tip_gaps(agent, TIPS[character], prop)
        assert max(gap, depth) < 0.005
    if character == "mannequin":
        assert ["r_index1" in agent.data.bones for agent in agents()] == [True, True, True, False]


def test_feet_stay_planted_through_a_squat_and_a_stretch(data, tmp_path):
    objects = f"objects: {{ball: {{{PROPS['ball']}, at: [0.43, -0.08, 0]}}}}"
    do = "[pick_up: ball, put_down, reach: high]"
    assert (
        measure(data, bake(write(tmp_path, alone(do, 9, objects, "high: {at: [0.43, -0.08, 1.7]}"))))["slide_cm_s"] <= 1
    )


@pytest.mark.long(but=1)
@pytest.mark.parametrize(("character", "swing"), [("mannequin", 90), ("man", -90)])
def test_the_hand_keeps_to_the_knob_of_a_door_in_the_scene(request, tmp_path, character, swing):
    new_scene()
    for side in (-1, 1):
        add_box("Wall", (0.1, 4, 2.5), (2, 2.5 * side, 0))
    door = add_box("Door", (0.04, 0.94, 2), (2, 0.47, 0))
    for vertex in door.data.vertices:
        vertex.co.y -= 0.47
    add_box("Brass", (0.04, 0.04, 0.04), (-0.085, -0.85, 1.03), door)
    add_box("Cup", (0.06, 0.06, 0.11), (0.6, -0.5, 0.9))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    more = f"scene: set.blend\nobjects: {{cup: Cup, door: {{door: {{swing: {swing}, knob: brass}}}}}}\n"
    text = alone("[{pick_up: cup, hand: left}, open: door]", 12, more + cast(request, character))
    bake(write(tmp_path, text.replace("[30, 0, 0]", "[5, 0, 0]")))
    armature, knob, cup = agents()[0], bpy.data.objects["Brass double"], bpy.data.objects["Cup double"]
    hand = armature.pose.bones[HANDS[character]]
    turns, gaps, spans = [], [], []
    for _ in each_frame():
        middle = knob.matrix_world @ Vector((0, 0, 0.02))
        turns.append(thing("door").rotation_euler.z)
        gaps.append(
            min((armature.matrix_world @ bone.head - middle).length for bone in hand.children_recursive) - 0.027
        )
        spans.append((armature.matrix_world @ hand.head - middle).length)
    turning = np.flatnonzero(np.abs(np.diff(turns)) > 1e-5)
    assert np.degrees(turns[-1] - turns[0]) == pytest.approx(swing, abs=0.1)
    assert np.array(gaps)[turning].max() < 0.02
    assert np.ptp(np.array(spans)[turning]) < 0.005
    assert 0.25 < (cup.matrix_world.translation - armature.location).xy.length < 0.5
