"""Direction, measured on the bake."""

import bpy
import numpy as np

from tests.support.bakes import agents, bake, each_frame, sole_paths
from tests.support.blender.staging import add_box, key, new_scene, read, tracks_of
from tests.support.stories import write
from vh_addon.base.files import presets_folder
from vh_addon.base.progress import finish
from vh_addon.blender.headless import open_shot_set
from vh_addon.pipeline.stages import make_take
from vh_addon.shotfile.readers.shot import read_shot


def test_a_pre_roll_opens_in_mid_stride_with_what_was_picked_up_in_hand(tmp_path):
    text = """
    fps: 20
    frames: [1, 16]
    pre_roll: 7
    objects: {ball: {size: [0.08, 0.08, 0.08], ball: true, at: [1, 0, 0.9]}}
    places: {mark: {points: [[0, 0, 0]], facing: 0}, far: {at: [0, 20, 0]}}
    groups: [{name: one, count: 1, spawn: mark, speed: 1.3, do: [pick_up: ball, go_to: far]}]
    """
    bake(write(tmp_path, text))
    (agent,), ball = agents(), next(obj for obj in bpy.context.scene.objects if obj.get("vh_thing") == "ball")
    wrist = agent.pose.bones["r_radiocarpal"]
    assert max((agent.matrix_world @ wrist.head - ball.matrix_world.translation).length for _ in each_frame()) < 0.2
    feet = np.array(sole_paths(agent))
    moves = np.linalg.norm(np.diff(feet[..., :2], axis=1), axis=3)
    assert moves.min(axis=(0, 2)).max() < 0.002  # on every frame, some part of a sole stays put
    assert moves[:, :4].mean(axis=2).max() > 0.1  # and the other foot is in full swing
    assert feet[..., 2].min() > -0.005


def test_what_is_carried_goes_on_the_same_frame_as_its_carrier(tmp_path):
    text = """
    fps: 30
    frames: [1, 30]
    pre_roll: 5
    objects: {ball: {size: [0.08, 0.08, 0.08], ball: true, at: [1, 0, 0.9]}}
    places: {mark: {points: [[0, 0, 0]], facing: 0}}
    groups: [{name: one, count: 1, spawn: mark, do: [pick_up: ball, {wait: , until: {frame: 20}}, leave]}]
    """
    bake(write(tmp_path, text))
    hidden = [(bpy.data.objects["ball"].hide_render, agents()[0].children[0].hide_render) for _ in each_frame()]
    assert set(hidden) == {(False, False), (True, True)}


def test_the_scene_is_played_from_the_start_of_the_pre_roll():
    new_scene()
    key(add_box("Cart", (1, 1, 1)), "location", {-47: (-4, 0, 0), 49: (4, 0, 0)})
    track = tracks_of(read(pre_roll=1.0))["Cart"]
    assert np.allclose(np.interp((-1, 0, 1), track.times, track.centres[:, 0]), (-2, 0, 2), atol=1e-3)


def test_the_armies_meet_on_frame_140_and_pair_off():
    """On a front of 8 files, as all 50 take long."""
    demo = presets_folder() / "demos" / "battle.yaml"
    text = demo.read_text().replace("count: 500", "count: 80").replace("columns: 50", "columns: 8")
    text = text.replace("[1, 340]", "[1, 380]")  # enough blows for the number of falls to be more than luck
    take = finish(make_take(*open_shot_set(read_shot(demo, text.replace("[10, 50]", "[10, 8]"))), {}, 1))

    def gaps(frame):
        points = take.at(frame).position[:, :2] @ (1, 1j)
        return points[80:] - points[:80, None]

    swords_cross = next(frame for frame in range(100, 200) if np.sort(abs(gaps(frame)).min(axis=1))[4] < 2)
    assert abs(swords_cross - 140) <= 2 and not take.incidents
    last = take.shot.frame_range[-1]
    doing = {
        agent: {g.skill for g in own if g.start < take.shot.seconds < g.end} for agent, own in take.gestures.items()
    }
    fighting = [agent for agent in range(80) if "perform" in doing.get(agent, ())]
    ahead = gaps(last)[fighting] * np.exp(-1j * np.radians(take.at(last).heading[fighting, None]))
    assert len(fighting) > 20 and (abs(ahead - 1.2) < 0.8).any(axis=1).mean() > 0.9
    assert 8 < sum("fall" in skills for skills in doing.values()) < 80
