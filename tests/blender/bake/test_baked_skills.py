"""Skills, from a shot file to a bake."""

import bpy
import numpy as np
import pytest

from tests.support.bakes import agents, bake, joint_paths, skin
from tests.support.real_scenes import measure
from tests.support.stories import alone, write


@pytest.mark.long
def test_feet_stay_planted_through_standing_skills(data, tmp_path):
    do = "{together: [[kick, jump, sit_down, stand_up], [wave, clap, cheer, talk], [look_around, nod]]}"
    figures = measure(data, bake(write(tmp_path, alone(do, 9))))
    assert figures["slide_cm_s"] <= 1
    assert figures["sink_p99_cm"] <= 2
    assert figures["jolt_max_m_s2"] <= 100


@pytest.mark.parametrize("gait", ["usual", "old"])
def test_one_who_falls_lies_on_the_slope(tmp_path, gait):
    (tmp_path / "slope.obj").write_text("v -20 -8 20\nv 40 7 20\nv 40 13 -20\nv -20 -2 -20\nf 1 2 3 4\n")
    bake(write(tmp_path, alone(f"fall, gait: {gait}", 3, "scene: slope.obj")))
    bpy.context.scene.frame_set(60)
    x, y, z = skin(agents()[0]).T
    above = z - 0.25 * x - 0.15 * y
    assert -0.04 < above.min() < above.max() < 0.45
    assert above[x < x.min() + 0.3].min() < 0.05


def test_a_clip_on_one_arm(data, tmp_path):
    clips = f"characters: {{mannequin: {{clips: {{hello: {data / 'motions' / 'wave_hello_141_16.bvh'}}}}}}}"
    paths = []
    for do in ("{play: hello, part: right_arm}", "wait"):
        bake(write(tmp_path, alone(f"{do}, idles: none, attention: 0", 3, clips)))
        paths.append(joint_paths(agents()[0], "r_radiocarpal", "l_radiocarpal", "skullbase", "l_knee"))
    moved = np.linalg.norm(paths[0] - paths[1], axis=-1).max(axis=1)
    assert moved[0] > 0.3
    assert moved[1:].max() < 0.003


def test_the_eyes_finish_the_look(tmp_path):
    bake(write(tmp_path, alone("[wait: 0.5, look_at: sign]", 2, places="sign: {at: [3, 3, 0]}")))
    bpy.context.scene.frame_set(40)
    eye = agents()[0].pose.bones["l_eyeball_joint"]
    x, y, _ = -(agents()[0].matrix_world @ eye.matrix @ eye.bone.matrix_local.inverted()).col[1].xyz
    assert 43 < np.degrees(np.arctan2(y, x)) < 47
