from dataclasses import replace

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, each_frame, joint_paths
from tests.support.blender.staging import add_box, key, new_scene, shot_of, tracks_of
from tests.support.sets import walker
from vh_addon.base.progress import finish
from vh_addon.blender.bake.baking import bake_take
from vh_addon.blender.bake.clearing import clear_bake
from vh_addon.blender.render.framing import add_camera
from vh_addon.blender.scene.set_reader import read_set
from vh_addon.pipeline.stages import make_take
from vh_addon.shot.things import Door, Key, Thing


@pytest.fixture(autouse=True)
def scene():
    scene = new_scene()
    scene.frame_end = 121
    return scene


def simulated(scene, **more):
    shot = shot_of(frames=(1, 121), **more)
    return finish(make_take(shot, read_set(scene, None, 1, shot), {}))


def present_on(take, *stays):
    """For each agent, its (first, stop) steps."""
    present = np.zeros_like(take.present)
    for agent, spans in enumerate(stays):
        for first, stop in spans:
            present[first:stop, agent] = True
    return replace(take, present=present, positions=np.where(present[..., None], take.positions, np.float32(np.nan)))


def bake(scene, take):
    finish(bake_take(scene, take, {}))


def census():
    return [len(kind) for kind in (bpy.data.objects, bpy.data.actions, bpy.data.meshes, bpy.data.materials)]


def test_the_absent_and_the_unshown_are_hidden_and_nobody_else_is_keyed(scene, tmp_path):
    groups = tuple(walker((-5, y), (5, y), show=y != 6) for y in (0, 2, 4, 6))
    take = present_on(simulated(scene, groups=groups), [(0, 999)], [(20, 40), (70, 999)], [], [(0, 999)])
    empty = census()
    bake(scene, take)
    once = census()
    bake(scene, take)
    assert census() == once
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "baked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "baked.blend"))
    bodies = [agent.children[0] for agent in agents()]
    hidden = np.array([[(body.hide_render, body.hide_viewport) for body in bodies] for _ in each_frame()])
    for agent, show in enumerate((True, True, True, False)):
        assert (~(take.presence(agent) & show) == hidden[:, agent].T).all()
    assert bodies[0].animation_data is None and agents()[3].animation_data is None
    clear_bake(bpy.context.scene)
    assert census() == empty


def test_people_enter_and_leave_in_mid_stride_on_a_slope(scene):
    bpy.data.objects["Floor"].rotation_euler.y = -0.15
    take = simulated(scene, groups=(walker((-5, 0, -0.75), (9, 0, 1.35)),))
    whole, visits = take.path(0)[0], present_on(take, [(25, 45), (60, 90)])
    shift = np.where(np.arange(len(take.present))[:, None, None] < 50, 0, (0, 5, 0))
    bake(scene, replace(visits, positions=visits.positions + shift.astype(np.float32)))
    scene.frame_set(1)
    (agent,) = agents()
    hips, *ankles = joint_paths(agent, "humanoid_root", "l_talocrural", "r_talocrural")
    shown = visits.presence(0)
    both = shown[1:] & shown[:-1]
    assert np.diff(hips[:, 0])[both] * 24 == pytest.approx(1.25, abs=0.3)
    assert np.ptp((hips - whole)[shown, 2]) < 0.1 and hips[shown, 1].round().tolist() == [0] * 24 + [5] * 36
    feet = np.diff(np.array(ankles)[..., 0], axis=1) * 24
    for edge in (slice(30, 36), slice(47, 53), slice(72, 78), slice(101, 107)):
        assert feet[:, edge].max() > 1.5 and np.abs(feet[:, edge]).min() < 0.2


def test_made_things_are_keyed_and_never_read_as_the_set(scene):
    cart = Thing("cart", size=(2, 1, 1), keys=(Key(1, (0, 0, 0)), Key(49, (0, 4, 0))), colour=(0, 1, 0))
    pad = Thing("pad", round=True, keys=(Key(1, (3, 3, 0)),), show=False)
    bake(scene, simulated(scene, things=(cart, pad)))
    scene.frame_set(25)
    cart, pad = scene.objects["cart"], scene.objects["pad"]
    assert tuple(cart.location) == pytest.approx((0, 2, 0)) and cart.rotation_euler.z == pytest.approx(np.pi / 2)
    assert tuple(cart.dimensions) == pytest.approx((2, 1, 1)) and cart.active_material.diffuse_color[1] == 1
    assert not cart.hide_render and pad.hide_render and pad.display_type == "WIRE"
    soup = read_set(scene, None, 1, shot_of())
    assert soup.names == ("Floor",) and not soup.scenery.tracks


def test_a_moved_object_is_doubled_until_the_bake_is_cleared(scene):
    door = add_box("Door", (2, 0.1, 2), (1, 3, 0))
    knob, ghost = add_box("Knob", (0.1, 0.1, 0.1), (0.8, 0, 1), door), add_box("Ghost", at=(5, 5, 0))
    key(ghost, "hide_render", {1: False, 60: True})
    things, before = (Thing("door", "door", door=Door()), Thing("ghost", "Ghost", show=False)), census()
    for _ in range(2):
        take = simulated(scene, things=things)
        track = take.world.movers[0].track
        assert track.sizes[0] == pytest.approx((2, 0.1, 2)) and track.solid
        assert tracks_of(take.world)["Ghost"].present[[0, -1]].tolist() == [True, False]
        share = np.minimum(track.times, 1)
        opened = replace(track, centres=track.centres + np.outer(share, (0, 2, 0)), yaws=share * np.pi / 2)
        bake(scene, replace(take, moved={0: opened}))
        double = scene.objects["Knob double"]
        for frame, at in ((1, (1.8, 3, 1)), (40, (1, 5.8, 1))):
            scene.frame_set(frame)
            assert tuple(double.matrix_world.translation) == pytest.approx(at, abs=1e-4)
            assert door.hide_render and knob.hide_render and ghost.hide_render and not double.hide_render
    clear_bake(scene)
    assert census() == before and not (door.hide_render or knob.hide_render or ghost.hide_render)
    scene.frame_set(70)
    assert ghost.hide_render


def test_framing_ignores_the_hidden(scene):
    groups = walker((-12, -12), (-10, -12)), walker((10, 12), (12, 12))
    bake(scene, present_on(simulated(scene, groups=groups), [(0, 999)], [(80, 999)]))
    add_camera(scene, agents(), [20], 16 / 9)
    assert (scene.camera.location - agents()[0].location).length < 10
