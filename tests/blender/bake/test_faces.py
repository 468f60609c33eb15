"""Expressions and blinks in a bake, on the mannequin and on users' characters."""

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake, each_frame, skin
from tests.support.little_rig import add_action, little_rig
from tests.support.stories import write

PLACES = "fps: 10\nframes: [0, 60]\nplaces: {yard: {at: [0, 0, 0], radius: 6}}\n"


def values(obj, *names):
    keys = obj.data.shape_keys.key_blocks
    return np.array([[keys[name].value for name in names] for _ in each_frame()]).T


def test_a_silent_crowd_shares_meshes_and_blinks_and_an_actor_has_its_own_face(tmp_path):
    do = "[{express: joy, amount: 0.6}, {express: anger, seconds: 1}]"
    groups = f"groups: [{{name: star, count: 1, spawn: yard, do: {do}}}, {{name: extras, count: 9, spawn: yard}}]"
    bake(write(tmp_path, PLACES + groups))
    star, *extras = agents()
    meshes = {extra.children[0].data for extra in extras}
    assert len(meshes) <= 6 and not any(mesh.shape_keys for mesh in meshes)
    joy, anger = values(star.children[0], "joy", "anger")
    assert joy[[0, 10, 25]] == pytest.approx([0, 0.6, 0]) and anger[[10, 25, 40]] == pytest.approx([0, 1, 0])
    assert all(slot.material for slot in star.children[0].material_slots)

    def drop(extra):
        bones = extra.pose.bones
        return np.degrees(bones["r_eyelid_joint"].vector.angle(bones["r_eyeball_joint"].vector))

    shut = np.array([[drop(extra) for extra in extras] for _ in each_frame()]) > 50
    assert shut.any(axis=0).all() and shut.mean() < 0.06 and shut.sum(axis=1).max() <= 3


def test_arkit_keys_are_driven_through_modifiers_and_despite_drivers(tmp_path):
    rig = little_rig()
    add_action(rig, "Walk", {("leg", "location"): {1: (0, 0, 0), 10: (0, 0, 0.3), 20: (0, 0, 0)}})
    body = bpy.data.objects["Body"]
    body.shape_key_add(name="Basis")
    for vertex, name in enumerate(("jawOpen", "mouthSmileLeft", "eyeBlinkLeft", "Belly"), 4):
        key = body.shape_key_add(name=name, from_mix=False)
        key.data[vertex].co.z, key.value = key.data[vertex].co.z + 0.05, 0
    body.data.shape_keys.key_blocks["jawOpen"].driver_add("value").driver.expression = "0"
    body.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    text = """characters: {toy: {file: set.blend, clips: {walk: Walk}}}
groups:
  - {name: star, count: 1, spawn: yard, character: toy, do: [{express: joy}, {wait: 1}, {say: Ah far}]}
  - {name: extras, count: 12, spawn: yard, character: toy}
"""
    bake(write(tmp_path, PLACES + text))
    star, *extras = agents()
    smile, jaw, blink = values(star.children[0], "mouthSmileLeft", "jawOpen", "eyeBlinkLeft")
    assert smile[10] == pytest.approx(0.9) and jaw[27] == 0 and jaw[30:].max() > 0.4 and blink.max() == 1
    keys = star.children[0].data.shape_keys.key_blocks
    moves = np.array([a.co - b.co for a, b in zip(keys["jawOpen"].data, keys["Basis"].data)])
    assert moves[moves.any(axis=1)] == pytest.approx(np.array([[0, 0, 0.05]] * 2), abs=1e-4)
    assert 1 < len({extra.children[0].data for extra in extras}) <= 5
    assert values(extras[0].children[0], "eyeBlinkLeft").max() == 1 and np.isfinite(skin(star)).all()


def test_a_real_characters_keys_are_found_and_those_it_lacks_are_named(tmp_path, data, capsys):
    cast = f"characters: {{robot: {{file: '{data}/characters/RobotExpressive.glb', height: 1.7}}}}\n"
    group = "{name: bot, count: 1, spawn: yard, character: robot, do: [{express: anger}, {express: joy}]}"
    bake(write(tmp_path, f"{PLACES}{cast}groups: [{group}]"))
    (head,) = (obj for obj in agents()[0].children if obj.data.shape_keys)
    assert values(head, "Angry")[0, [10, 30]] == pytest.approx([1, 0])
    assert "no shape keys for joy" in capsys.readouterr().err
