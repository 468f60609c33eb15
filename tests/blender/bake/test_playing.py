"""Played clips and replayed people, from a shot file to a bake."""

import numpy as np
import pytest

from tests.support.bakes import agents, bake, joint_paths
from tests.support.real_scenes import MOST_FOR_CHARACTERS, measure
from tests.support.shots import vh
from tests.support.stories import alone, moment, write


def waver(data):
    return f"characters: {{mannequin: {{clips: {{wave: {data / 'motions' / 'wave_hello_141_16.bvh'}}}}}}}"


def excess(data, blend):
    figures = measure(data, blend)
    return {name: figures[name] for name, most in MOST_FOR_CHARACTERS.items() if figures[name] > most}


@pytest.mark.parametrize(("keys", "seconds"), [("", 2.5), ("times: 2", 4.95), ("seconds: 1", 1), ("loop: true", None)])
def test_how_long_a_clip_plays(data, tmp_path, keys, seconds):
    assert moment(tmp_path, "{after: 99}", f"{{play: wave, {keys}}}", more=waver(data)) == seconds


def test_a_wave_standing_and_then_walking(data, tmp_path):
    do = "[{wait: 1}, {play: wave}, {wait: 1}, {together: [{go_to: far}, [{wait: 1}, {play: wave}]]}]"
    blend = bake(write(tmp_path, alone(do, more=waver(data))))
    *hands, head = joint_paths(agents()[0], "l_radiocarpal", "r_radiocarpal", "skullbase")[..., 2]
    raised = np.max(hands, axis=0) > head - 0.25
    assert [raised[a:b].any() for a, b in ((0, 20), (20, 70), (80, 110), (110, 160), (170, 200))] == [0, 1, 0, 1, 0]
    assert excess(data, blend) == {}


@pytest.mark.parametrize("posture", ["{sit_down: {height: 0.45}}", "fall"])
def test_one_who_sits_or_lies_waves_from_the_waist_up(data, tmp_path, posture):
    bake(write(tmp_path, alone(f"[{posture}, {{wait: 1}}, {{play: wave}}]", 7, waver(data))))
    joints = joint_paths(agents()[0], "l_radiocarpal", "r_radiocarpal", "humanoid_root", "l_talocrural", "r_talocrural")
    before, hands = 45, joints[:2]
    assert np.linalg.norm(hands[:, before:] - hands[:, before, None], axis=2).max() > 0.5
    assert hands[:, -1] == pytest.approx(hands[:, before], abs=0.04) and hands[..., 2].min() > 0
    assert np.ptp(joints[2:, before:], axis=1).max() < 0.02


def test_a_clip_whose_skeleton_is_known_only_by_its_skin(data, tmp_path):
    clips = f"characters: {{mannequin: {{clips: {{wave: '{data / 'characters' / 'RobotExpressive.glb'}#Wave'}}}}}}"
    bake(write(tmp_path, alone("{play: wave}", 2, clips)), "--strict")
    left, right, head = joint_paths(agents()[0], "l_radiocarpal", "r_radiocarpal", "skullbase")[..., 2]
    assert head.min() > 1.35 and left.max() < 1.1 < 1.4 < right.max()


@pytest.mark.long
def test_a_mixed_cast_simulates_as_it_bakes(data, tmp_path):
    shot = write(
        tmp_path,
        f"""
        frames: [1, 170]
        characters:
          man:
            file: {data / "characters" / "AnimationLibrary_Godot_Standard.gltf"}
            clips: {{chat: [Idle_Talking_Loop, {{action: Interact, weight: 2}}]}}
          mannequin: {{clips: {{chat: {data / "motions" / "wave_hello_141_16.bvh"}}}}}
        places: {{here: {{at: [0, 0, 0], radius: 3}}, there: {{at: [9, 0, 0], radius: 3}}}}
        groups:
          - {{name: all, count: 4, character: [man, mannequin], spawn: here, do: [wait: 1, play: chat, go_to: there]}}
        """,
    )
    assert vh("simulate", shot, "--trajectories", tmp_path / "simulated.csv") == 0
    blend = bake(shot, "--trajectories", tmp_path / "baked.csv")
    assert (tmp_path / "simulated.csv").read_text() == (tmp_path / "baked.csv").read_text()
    assert excess(data, blend) == {}


def test_a_creature_plays_its_own_clip(data, tmp_path):
    fox = f"{{file: {data / 'characters' / 'Fox.glb'}, height: 0.6, clips: {{walk: Walk, look: Survey}}}}"
    bake(write(tmp_path, alone("[{wait: 1}, {play: look}]", 6, f"characters: {{mannequin: {fox}}}")))
    moves = np.linalg.norm(np.diff(joint_paths(agents()[0], "b_Head_05")[0], axis=0), axis=1)
    assert moves[:19].max() < 1e-4 < 0.003 < moves.max() < 0.06
    assert moves[100:].max() < 1e-4


def test_replayed_people_walk_on_planted_feet(data, tmp_path):
    replay = f"{{file: {data / 'trajectories' / 'traj_UNI_CORR_500_01.txt'}, only: [1, 2, 3], first: 90}}"
    assert excess(data, bake(write(tmp_path, f"frames: [1, 150]\ngroups: [{{name: tracked, replay: {replay}}}]"))) == {}


@pytest.mark.long
def test_sitting_down_and_getting_up_on_a_slope(data, tmp_path):
    (tmp_path / "slope.obj").write_text("v -20 -4 20\nv 40 8 20\nv 40 8 -20\nv -20 -4 -20\nf 1 2 3 4\n")
    library = data / "characters" / "AnimationLibrary_Godot_Standard.gltf"
    man = f"{{file: {library}, clips: {{down: Sitting_Enter, sit: Sitting_Idle_Loop, up: Sitting_Exit}}}}"
    do = "[wait: 0.5, play: down, {play: sit, times: 2}, play: up]"
    blend = bake(write(tmp_path, alone(do, 7, f"scene: slope.obj\ncharacters: {{mannequin: {man}}}")))
    hips = joint_paths(agents()[0], "DEF-hips")[0, :, 2]
    assert hips[40:100].max() < 0.65 < 0.85 < hips[[0, -1]].min()
    assert excess(data, blend) == {}
