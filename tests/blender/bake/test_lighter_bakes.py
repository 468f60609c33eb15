"""Thinned keys and dropped detail, as Blender plays them."""

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake, skin
from tests.support.sets import floor, stairs, write_obj
from tests.support.stories import write


def curves(armature):
    return armature.animation_data.action.layers[0].strips[0].channelbags[0].fcurves


def keys(armature):
    return [(curve.data_path, *key.co) for curve in curves(armature) for key in curve.keyframe_points]


def skins():
    """On every frame, and between frames."""
    scene = bpy.context.scene
    for moment in np.arange(scene.frame_start, scene.frame_end, 0.5):
        scene.frame_set(int(moment), subframe=moment % 1)
        yield skin(agents()[0])


@pytest.mark.parametrize("away", [0, 5000])
def test_thinning_moves_the_skin_little_and_the_soles_not_at_all(tmp_path, away):
    write_obj(tmp_path / "set.obj", *(np.add(part, (away, 0, 0)) for part in (floor(), stairs(count=4))))
    text = f"""scene: set.obj
frames: [1, 150]
places: {{foot: {{at: [{away - 1}, 0, 0]}}, top: {{at: [{away + 2}, 0, 0.68]}}}}
groups: [{{name: climber, count: 1, spawn: foot, goal: top}}]
"""
    bake(write(tmp_path, text + "output: {tolerance: 0}"))
    every, true = len(keys(agents()[0])), np.array(list(skins()))
    bake(write(tmp_path, text))
    strays = np.linalg.norm(np.array(list(skins())) - true, axis=2)
    soles = np.array([vertex.co.z < 0.01 for vertex in agents()[0].children[0].data.vertices])
    assert true[-1, :, 2].min() > 0.6 and len(keys(agents()[0])) < 0.55 * every
    assert 0.001 < strays.max() < 0.005 and strays[:, soles].max() < 2e-5


def test_only_those_who_are_large_in_the_picture_have_faces(tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.mesh.primitive_plane_add(size=200)
    bpy.ops.object.camera_add(location=(0, -5, 1), rotation=(np.pi / 2, 0, 0))
    bpy.context.scene.camera = bpy.context.object
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    text = """scene: set.blend
frames: [1, 60]
fps: 10
places: {near: {at: [0, 0, 0]}, far: {at: [0, 80, 0]}, behind: {at: [0, -9, 0]}}
groups:
  - {name: near, count: 1, spawn: near, do: [{express: joy}]}
  - {name: far, count: 1, spawn: far, do: [{express: joy}]}
  - {name: behind, count: 1, spawn: behind, do: [{express: joy}]}
"""

    def faces():
        blinking = [any("eyelid" in curve.data_path for curve in curves(each)) for each in agents()]
        assert blinking == [bool(each.children[0].data.shape_keys) for each in agents()]
        return blinking

    bake(write(tmp_path, text))
    near = keys(agents()[0])
    assert faces() == [True, False, False]
    bake(write(tmp_path, text + "output: {detail: 0}"))
    assert faces() == [True, True, True] and keys(agents()[0]) == near
