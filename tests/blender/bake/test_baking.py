import json
import math

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake, each_frame, skin, sole_paths
from tests.support.real_scenes import JOURNEYS, measure, write_journey
from tests.support.sets import crossings, floor, stairs, turned, wall, write_obj
from tests.support.shots import python, read_paths, vh, write_shot

FENCE = wall((0, -3), (0, 3))


def add_mesh(name, triangles):
    mesh, points = bpy.data.meshes.new(name), triangles.reshape(-1, 3)
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 3).tolist())
    bpy.context.scene.collection.objects.link(obj := bpy.data.objects.new(name, mesh))
    return obj


def move_to_collection(obj):
    collection = bpy.data.collections.new("Fences")
    obj.users_collection[0].objects.unlink(obj)
    collection.objects.link(obj)
    return collection


def by_modifier():
    array = add_mesh("Fence", wall((0, -3), (0, -2))).modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 6, (0, 1, 0)


def by_instance():
    holder = bpy.data.objects.new("Fence", None)
    holder.instance_type, holder.location = "COLLECTION", (-5, 0, 0)
    holder.instance_collection = move_to_collection(add_mesh("Source", wall((5, -3), (5, 3))))
    bpy.context.scene.collection.objects.link(holder)


def by_negative_scale():
    fence = add_mesh("Fence", wall((-1, 0), (1, 0), top=-1))
    fence.scale, fence.rotation_euler.z = (-3, 0.5, -3), math.pi / 2


def hidden_by_eye():
    add_mesh("Fence", FENCE).hide_set(True)


def in_a_hidden_collection():
    collection = move_to_collection(add_mesh("Fence", FENCE))
    bpy.context.scene.collection.children.link(collection)
    collection.hide_viewport = True


def not_rendered():
    add_mesh("Fence", FENCE).hide_render = True


def shot_past(add_fence, folder, unit=1.0):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.unit_settings.scale_length = unit
    add_mesh("Floor", floor() / unit)
    add_fence()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "set.blend"))
    return write_shot(folder, (-3, 1, 0, 0), (3, 1, 0, 0), group={"speed": 1.4, "height": 1.8}, scene="set.blend")


def walk_past(add_fence, folder):
    assert vh("simulate", shot_past(add_fence, folder), "--trajectories", folder / "paths.csv") == 0
    return read_paths(folder / "paths.csv")


@pytest.fixture(scope="module")
def round_the_fence(tmp_path_factory):
    walked = walk_past(lambda: add_mesh("Fence", FENCE), tmp_path_factory.mktemp("plain"))
    assert crossings(walked, FENCE) == 0 and walked[-1, 0] == pytest.approx((3, 1, 0), abs=0.1)
    return walked


@pytest.mark.parametrize("way", [by_modifier, by_instance, by_negative_scale, hidden_by_eye, in_a_hidden_collection])
def test_a_fence_is_a_fence_however_it_was_made(tmp_path, round_the_fence, way):
    assert walk_past(way, tmp_path) == pytest.approx(round_the_fence, abs=0.02)


def test_what_does_not_render_is_not_in_the_way(tmp_path):
    assert walk_past(not_rendered, tmp_path)[..., 1] == pytest.approx(1, abs=0.1)


def test_a_scene_in_centimetres_gets_the_same_walk_at_its_own_scale(tmp_path, round_the_fence):
    bake(shot_past(lambda: add_mesh("Fence", FENCE * 100), tmp_path, 0.01), "--trajectories", tmp_path / "paths.csv")
    assert read_paths(tmp_path / "paths.csv") == pytest.approx(round_the_fence, abs=0.02)
    bpy.context.scene.frame_set(250)
    points = skin(agents()[0])
    assert (points[:, 2].min(), points[:, 2].max()) == pytest.approx((0, 180), abs=3)
    assert np.median(points[:, :2], axis=0) == pytest.approx((300, 100), abs=20)


@pytest.mark.parametrize("direction", [1, -1], ids=["up", "down"])
def test_soles_land_on_the_treads_of_turned_stairs(tmp_path, direction):
    write_obj(tmp_path / "stairs.obj", floor(), turned(stairs(), 30))
    spawn, goal = [(*turned(end, 30), 0) for end in [(-2, 0, 0), (5.5, 0, 2.04)]][::direction]
    bake(write_shot(tmp_path, spawn, goal, scene="stairs.obj", frames=[1, 400]))
    treads_used, supported = set(), False
    for sole in sole_paths(agents()[0]):
        treads = np.clip(turned(sole, -30)[..., 0] // 0.28 + 1, 0, 12)
        gaps = sole[..., 2] - 0.17 * treads
        assert gaps.min() > -0.02
        touching = gaps < 0.01
        still = np.linalg.norm(np.gradient(sole, axis=0), axis=2) * 24 < 0.02
        planted = (touching & still).mean(axis=1) > 0.3
        treads_used |= set(treads[planted][touching[planted]])
        supported |= gaps.min(axis=1) < 0.02
    assert treads_used == set(range(13))
    assert supported.mean() >= 0.97


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    """Four people who double back round a wall, through the heading where angles wrap."""
    folder = tmp_path_factory.mktemp("baked")
    write_obj(folder / "set.obj", floor(), wall((-1, 0), (15, 0)))
    shot = write_shot(folder, (1, 2, 0, 1.5), (2, -2, 0, 1.5), count=4, scene="set.obj", frames=[11, 190])
    return bake(shot, "--trajectories", folder / "paths.csv")


def test_each_agent_is_a_skinned_armature_that_follows_its_trajectory(baked):
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    assert [(agent["vh_agent"], agent["vh_group"]) for agent in agents()] == [(n, "people") for n in range(4)]
    assert len({agent.animation_data.action for agent in agents()}) == len(bpy.data.actions) == 4
    centres = np.array([[np.median(skin(agent), axis=0) for agent in agents()] for _ in each_frame()])
    assert centres[..., :2] == pytest.approx(read_paths(baked.with_name("paths.csv"))[..., :2], abs=0.2)


def test_quaternions_are_continuous_and_nothing_jumps_between_frames(baked):
    def played():
        bones = [bone for agent in agents() for bone in agent.pose.bones]
        return np.array([[bone.rotation_quaternion[:] for bone in bones] for _ in each_frame()])

    # Between thinned keys Blender blends each number by itself, and then normalises.
    shot = baked.with_name("shot.yaml")
    (unthinned := shot.with_name("unthinned.yaml")).write_text(shot.read_text() + "output: {tolerance: 0}")
    assert vh("bake", unthinned, "-o", unthinned.with_suffix(".blend")) == 0
    assert np.linalg.norm(played(), axis=2) == pytest.approx(1, abs=1e-4)
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    turns = played()
    turns /= np.linalg.norm(turns, axis=2, keepdims=True)
    assert 0.9 < (turns[1:] * turns[:-1]).sum(axis=2).min() < 0.999
    halves = []
    for half in range(22, 380):
        bpy.context.scene.frame_set(half // 2, subframe=half % 2 / 2)
        halves.append(skin(agents()[0]))
    assert np.abs(np.diff(halves, 2, axis=0))[::2].max() / 2 < 0.02


PLAY = """
import sys, bpy, numpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
poses = []
for frame in sys.argv[3:]:
    bpy.context.scene.frame_set(int(frame))
    agent = next(obj for obj in bpy.context.scene.objects if obj.get("vh_agent") == 0)
    body = agent.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    poses.append([body.matrix_world @ vertex.co for vertex in body.data.vertices])
numpy.save(sys.argv[2], poses)
assert "vh_addon" not in sys.modules
"""


def test_the_bake_plays_in_any_order_without_the_add_on(baked, tmp_path):
    frames = [150, 11, 190, 72, 71, 150, 30]
    python(PLAY, baked, tmp_path / "poses.npy", *frames)
    bpy.ops.wm.open_mainfile(filepath=str(baked))
    in_order = {frame: skin(agents()[0]) for frame in each_frame()}
    assert np.abs(np.load(tmp_path / "poses.npy") - [in_order[frame] for frame in frames]).max() < 1e-4
    assert np.abs(in_order[72] - in_order[11]).max() > 1


@pytest.mark.long
@pytest.mark.parametrize("scene", JOURNEYS)
def test_fifty_cross_a_real_scene(data, tmp_path, scene):
    shot = write_journey(data, scene, tmp_path, 50)
    for seed in range(4):
        assert vh("simulate", shot, "--seed", seed, "--report", tmp_path / "report.json") == 0
        assert json.loads((tmp_path / "report.json").read_text())["arrived"] >= 49


@pytest.mark.long(but=1)
@pytest.mark.parametrize("scene", JOURNEYS)
def test_a_bake_on_a_real_scene_keeps_its_feet_planted(data, tmp_path, scene):
    figures = measure(data, bake(write_journey(data, scene, tmp_path, 6, seconds=20)))
    assert figures["agents"] == 6 and figures["travel_m"] > 12
    assert {name: figures[name] for name, most in JOURNEYS[scene].most.items() if figures[name] > most} == {}
