"""Instances, judged against the same agents baked as rigs."""

from dataclasses import replace
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents
from tests.support.instanced import instances, players, rig_pieces
from tests.support.sets import quad, write_obj
from vh_addon.app.loading import load_for_simulating
from vh_addon.base.errors import InputError
from vh_addon.base.progress import finish
from vh_addon.blender.bake.baking import bake_take
from vh_addon.blender.bake.clearing import clear_bake
from vh_addon.blender.render.framing import add_camera
from vh_addon.blender.scene.set_reader import read_set
from vh_addon.instances import costs
from vh_addon.pipeline.stages import make_take
from vh_addon.shotfile.readers.shot import read_shot

PEOPLE = """
version: 1
frames: [11, 130]
skills:
  bow: {0: {humanoid_root: 0}, 1: {humanoid_root: 35}, 2: {humanoid_root: 0}}
places:
  path: {at: [100, 0, 0], radius: 0}
  end: {at: [120, 0, 0]}
  track: {at: [100, 3, 0], radius: 0}
  out: {at: [109, 3, 0]}
  stage: {grid: [4, 1], at: [104, 8, 0], spacing: 3, facing: 30}
groups:
  - {name: walker, count: 1, spawn: path, goal: end}
  - {name: runner, count: 1, spawn: track, exit: out, speed: 3.4, start: 1}
  - {name: fan, count: 1, spawn: stage, idles: none, attention: 0,
     do: [start_seated, {clap: , cycle: 0.33}, {cheer: , times: 1}, stand_up]}
  - {name: clown, count: 1, spawn: stage, idles: none, attention: 0,
     do: [{together: [jump, wave]}, fall]}
  - {name: host, count: 1, spawn: stage, idles: none, attention: 0,
     do: [{point: end, seconds: 1.5}, {perform: bow}]}
  - {name: unseen, count: 1, spawn: stage, show: false}
"""
WALKER, RUNNER, FAN, CLOWN, HOST = range(5)


def simulated(folder, text):
    (path := folder / "shot.yaml").write_text(text)
    return finish(make_take(*load_for_simulating(read_shot(path), path, baking=True), {}))


def bake(take, **output):
    shot = replace(take.shot, output=replace(take.shot.output, **output))
    finish(bake_take(bpy.context.scene, replace(take, shot=shot), {}))


def on_frames(frames, read):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        found.append(read())
    return found


def both_ways(take, frames):
    bake(take, mode="actions")
    rigs = on_frames(frames, lambda: [list(rig_pieces(rig)) for rig in agents()])
    worn = [[[slot.material for slot in obj.material_slots] for obj in rig.children] for rig in agents()]
    colours = [[material.diffuse_color[:] for material in pieces[0]] for pieces in worn]
    names = [sorted([material.name for material in piece] for piece in pieces) for pieces in worn]
    bake(take, mode="instances")
    return SimpleNamespace(take=take, rigs=rigs, colours=colours, names=names, played=on_frames(frames, instances))


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    take = simulated(tmp_path_factory.mktemp("people"), PEOPLE)
    baked = both_ways(take, take.shot.frame_range)
    baked.between = on_frames((69.75, 70, 70.25, 71), instances)
    return baked


@pytest.mark.parametrize("agent", [FAN, CLOWN, HOST])
def test_skills_look_as_they_do_on_a_rig(people, agent):
    rig = np.array([frame[agent][0] for frame in people.rigs])
    played = np.array([frame[agent][0]["points"] for frame in people.played])
    assert np.linalg.norm(np.ptp(rig, axis=0), axis=1).max() > 0.6
    apart = np.linalg.norm(rig - played, axis=2)
    assert apart.mean() < 0.04 and np.percentile(apart.max(axis=1), 90) < 0.2


def test_a_walker_keeps_up_with_its_rig_and_its_feet_with_the_ground(people):
    rig = np.array([frame[WALKER][0] for frame in people.rigs])[30:]
    played = np.array([frame[WALKER][0]["points"] for frame in people.played])[30:]
    assert np.linalg.norm(rig.mean(axis=1) - played.mean(axis=1), axis=1).max() < 0.08
    down = (played[1:, :, 2] < 0.01) & (played[:-1, :, 2] < 0.01)
    slides = np.diff(played[..., 0], axis=0)[down] * 24
    assert down.any(axis=1).mean() > 0.9 and abs(slides.mean()) < 0.08 and np.ptp(played[:, 0, 0]) > 4


def test_the_absent_and_the_hidden_have_no_instance(people):
    there = people.take.presence(RUNNER)
    assert not there[0] and there.any() and not there[-1]
    assert [RUNNER in frame for frame in people.played] == there.tolist()
    assert set().union(*people.played) == set(range(5))


def test_between_frames_it_moves_on_with_the_same_pose_and_id(people):
    before, now, after, next_ = (frame[RUNNER][0] for frame in people.between)
    assert before["vh_pose"] == now["vh_pose"] == after["vh_pose"] != next_["vh_pose"]
    assert np.allclose(after["place"], 0.75 * now["place"] + 0.25 * next_["place"], atol=1e-4)
    assert before["place"][0] < now["place"][0] - 0.02
    assert all(own["id"] == agent for frame in people.played for agent, (own,) in frame.items())


def test_each_has_the_colours_of_its_rig(people):
    for agent, (own,) in people.played[0].items():
        tints = [own[f"vh_colour_{part}"] for part in ("skin", "top", "trousers", "shoes", "hair")]
        assert np.allclose(tints, people.colours[agent][:5])


@pytest.mark.long(but=1)
@pytest.mark.parametrize("facing", [200, 0, 90])
def test_one_who_falls_lies_on_the_slope(tmp_path, facing):
    write_obj(tmp_path / "hill.obj", quad((-9, -9, -2.7), (9, -9, 2.7), (9, 9, 2.7), (-9, 9, -2.7)))
    places = f"places: {{spot: {{points: [[0, 0, 0]], facing: {facing}}}}}"
    group = "groups: [{name: g, count: 1, spawn: spot, do: [fall, wait]}]"
    bake(simulated(tmp_path, f"version: 1\nscene: hill.obj\nframes: [1, 48]\n{places}\n{group}"), mode="instances")
    standing, lying = (frame[0][0]["points"] for frame in on_frames((1, 48), instances))
    assert np.ptp(standing[:, 0]) < 0.7
    above = lying[:, 2] - 0.3 * lying[:, 0]
    assert abs(above.min()) < 0.05 and above.max() < 0.5  # its knees are up


def test_what_a_character_holds_is_kept_out_of_the_floor(data, tmp_path):
    rogue = f"characters: {{rogue: {{file: {data}/characters/KayKit_Rogue.glb, height: 1.8}}}}"
    places = "places: {here: {at: [0, 0, 0]}, far: {at: [20, 0, 0]}}"
    group = "groups: [{name: g, count: 1, spawn: here, goal: far, character: rogue}]"
    bake(simulated(tmp_path, f"version: 1\nframes: [1, 72]\n{rogue}\n{places}\n{group}"), mode="instances")
    lowest = [piece["points"][:, 2].min() for frame in on_frames(range(40, 72, 4), instances) for piece in frame[0]]
    assert min(lowest) > -0.05


def test_characters_and_creatures_wear_and_play_what_their_rigs_do(data, tmp_path):
    folder = data / "characters"
    take = simulated(
        tmp_path,
        f"""
        version: 1
        frames: [1, 48]
        characters:
          man: {{file: {folder}/RiggedFigure.glb, height: 1.8, clips: {{hello: {data}/motions/wave_hello_141_16.bvh}}}}
          fox:
            file: {folder}/Fox.glb
            height: [0.5, 0.7]
            clips: {{walk: Walk, sniff: Survey}}
            materials: [[fox_material, Ground]]
            props: [{{file: {folder}/RiggedFigure.glb, bone: b_Hip_01, chance: 0.5}}]
        places: {{here: {{at: [0, 0, 0]}}, den: {{grid: [1, 6], at: [0, 9, 0], spacing: 2}}, far: {{at: [20, 9, 0]}}}}
        groups:
          - {{name: man, count: 1, spawn: here, character: man, do: {{play: hello}}}}
          - {{name: foxes, count: 5, spawn: den, character: fox, goal: far, speed: 0.6}}
          - {{name: cub, count: 1, spawn: den, character: fox, do: {{play: sniff}}}}
        """,
    )
    baked = both_ways(take, (20, 31, 44))
    assert len({str(names) for names in baked.names[1:]}) > 2
    assert [sorted(own["materials"] for own in baked.played[0][agent]) for agent in range(7)] == baked.names
    for rigs, played in zip(baked.rigs, baked.played):
        for agent, pieces in enumerate(rigs):
            assert len(played[agent]) == len(pieces) and len({own["id"] for own in played[agent]}) == len(pieces)
            for own in played[agent]:
                alike = [piece for piece in pieces if len(piece) == len(own["points"])]
                assert min(np.linalg.norm(piece - own["points"], axis=1).mean() for piece in alike) < 0.05


def test_promoting_framing_reading_the_set_and_clearing(tmp_path, monkeypatch):
    text = "version: 1\nframes: [1, 3]\nplaces: {a: {at: [40, 0, 0]}}\ngroups: [{name: b, count: 3, spawn: a}]"
    take, scene = simulated(tmp_path, text), bpy.context.scene
    kinds = ("objects", "meshes", "materials", "node_groups", "collections", "armatures", "scenes")
    before, triangles = [len(getattr(bpy.data, kind)) for kind in kinds], len(read_set(scene, None, 1).corners)
    bake(take, mode="instances", promote=(1,))
    assert [rig["vh_agent"] for rig in agents()] == [1] and set(instances()) == {0, 2}
    bake(take, mode="instances")
    assert not agents() and set(instances()) == {0, 1, 2}
    assert len(read_set(scene, None, 1).corners) == triangles

    add_camera(scene, [], [1], 16 / 9)
    bpy.context.view_layer.update()
    seen = (take.at(1).position - scene.camera.location) @ np.array(scene.camera.matrix_world)[:3, :3]
    assert (np.abs(seen[:, :2]).max(axis=1) < -0.45 * seen[:, 2]).all() and seen[:, 2].min() > -30
    bpy.data.objects.remove(scene.camera)

    standing = players()
    monkeypatch.setattr(costs, "machine_memory", lambda: 0.8e9)
    with pytest.raises(InputError, match=r"3 instances × 3 frames need about .* Lower the output's `poses`"):
        bake(take, mode="instances", poses=2000)
    assert players() == standing
    assert clear_bake(scene) == 3 and [len(getattr(bpy.data, kind)) for kind in kinds] == before
