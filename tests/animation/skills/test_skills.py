"""Any mix of skills, posed at 60 frames a second, where a pop of 2 cm is an acceleration of 72 m/s²."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.plays import Play
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.context import PoseContext
from vh_addon.animation.locomotion.gait import LEAD_IN, pose_gait, root_trajectory
from vh_addon.animation.skills import lay_over
from vh_addon.character.joint_limits import angles_of, rotation_of
from vh_addon.character.mannequin.builds import BUILDS
from vh_addon.character.skeleton import ANKLE, CHEST, HEAD, HIP, JOINTS, KNEE, WRIST, joint_positions, to_local
from vh_addon.maths.filters import sample
from vh_addon.maths.rotations import compose, inverse, rotate
from vh_addon.shot.clock import STEP
from vh_addon.shot.joints import limits_with

FPS = 60
PERSON = mannequin(BUILDS[0])
MOST_JOLT, MOST_SPIN = 120, 16  # m/s² of any joint, and degrees in a frame
SKILLS = [
    *("wave", "{wave: left, times: 1}", "{wave: both, times: 1}", "{clap: 2}", "{cheer: 1}", "{talk: 2}", "nod"),
    *("shake_head", "look_around", "{turn_head: right, angle: 180}", "{look_at: side}", "{look_at: behind}"),
    *("{point: side}", "{point: behind, hand: left}", "{perform: wrench, times: 2}", "jump", "kick", "{kick: left}"),
    *("sit_down", "{sit_down: , height: 0}", "fall", "stand_up", "{stand: 0.3}", "{walk: 3}", "{run: 4}", "turn_left"),
    "{turn_right: 200}",
]


class Posed:
    def __init__(self, do, seconds=7, joints="{}", more=""):
        self.play = Play(
            f"""
            characters: {{mannequin: {{joints: {joints}}}}}
            skills: {{wrench: {{0: {{l_elbow: 0, vc4: 0}}, 0.7: {{l_elbow: -50, vc4: 80}}, 1.4: {{l_elbow: 20}}}}}}
            places:
              mark: {{points: [[0, 0, 0]], facing: 0}}
              side: {{at: [2, 2, 0]}}
              behind: {{at: [-3, -0.3, 0]}}
            groups: [{{name: one, count: 1, spawn: mark, speed: 1.3, do: {do}, {more}}}]
            """,
            seconds,
        )
        take = replace(self.play.take, shot=replace(self.play.take.shot, fps=FPS, frames=(0, seconds * FPS)))
        (role,) = cast(take, {take.shot.characters[0]: [CharacterVariant(PERSON, None)]})
        times, track = np.arange(seconds * FPS + 1) / FPS, root_trajectory(take.positions[:, 0], take.headings[:, 0])
        self.gait = pose_gait(
            take.world.ground, PERSON.rig.body, PERSON.blend_space.gaits(), role.style, track, len(times), FPS
        )
        stay = PoseContext(take, 0, role, PERSON, track, sample(track, (LEAD_IN + times) / STEP), times)
        self.poses = lay_over(stay, self.gait, None)
        self.limits, self.local = limits_with(role.character.joints), to_local(self.poses.rotations)
        self.joints, self.walked = (
            joint_positions(PERSON.rig.body.joints, poses) + take.world.origin for poses in (self.poses, self.gait)
        )

    def angles(self, name):
        return angles_of(JOINTS.index(name), self.local[:, JOINTS.index(name)])

    def excess(self, name):
        """Degrees past the limit, on each frame."""
        joint, limit = JOINTS.index(name), self.limits[name]
        middle = rotation_of(joint, np.array([*limit.axis, 0.0]))
        turns = compose(inverse(middle), self.local[:, joint])
        (low, high), angles = np.transpose([limit.bend, limit.side, limit.twist]), angles_of(joint, turns)
        off_axis = np.degrees(np.arccos(rotate(turns, np.array([0.0, 0, 1]))[:, 2].clip(-1, 1)))
        return np.maximum(np.maximum(low - angles, angles - high).max(axis=1), off_axis - (limit.cone or 180))

    def jolt(self):
        return np.linalg.norm(np.diff(self.joints - self.walked, 2, axis=0), axis=-1) * FPS**2

    def spin(self):
        return np.degrees(2 * np.arccos(np.abs((self.local[1:] * self.local[:-1]).sum(axis=-1)).clip(0, 1)))


def cut_short(skill, seconds):
    return f"{{do: {skill}, for: {seconds / 10}}}" if seconds else skill


_OPERATION = st.builds(cut_short, st.sampled_from(SKILLS), st.integers(0, 15))
_STRANDS = st.lists(st.lists(_OPERATION, min_size=1, max_size=3), min_size=2, max_size=4)
_STIFF = "{elbow: {bend: [0, 70]}, shoulder: {cone: 60, axis: [10, 10]}, vc4: {twist: [-10, 10]}}"


@pytest.mark.long
@settings(max_examples=20, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(_STRANDS, st.sampled_from(["{}", _STIFF]))
def test_no_mix_of_skills_breaks_a_limit_or_pops(strands, joints):
    do = ", ".join(f"[{', '.join(strand)}]" for strand in strands)
    posed = Posed(f"{{together: [{do}]}}", joints=joints, more="controllers: [joint_limits]" * (joints != "{}"))
    assert {name: excess for name in posed.limits if (excess := posed.excess(name).max()) > 0.01} == {}
    assert posed.jolt().max() < MOST_JOLT
    assert posed.spin().max() < MOST_SPIN


def test_a_wave_takes_one_arm_from_the_walk_and_hands_it_back():
    posed = Posed("{together: [{walk: 12}, [{wait: , until: {steps: 2}}, wave]]}")
    tips = posed.joints[:, WRIST[1]] + rotate(posed.poses.rotations[:, WRIST[1]], np.array([0, 0, -0.16]))
    inwards, _, up = rotate(inverse(posed.poses.rotations[:, CHEST]), tips - posed.joints[:, CHEST]).T
    assert ((up[1:-1] > 0.05) & (inwards[1:-1] > inwards[:-2]) & (inwards[1:-1] >= inwards[2:])).sum() == 3
    assert np.abs(posed.joints - posed.walked)[:, ANKLE].max() < 1e-6
    assert np.abs(posed.joints - posed.walked)[np.r_[:FPS, 5 * FPS : 7 * FPS]].max() < 1e-6


@pytest.mark.parametrize("do", ["{walk: 3}", "{walk: 8}", "{walk: 8, cycle: 0.45}", "{run: 10}"])
def test_the_feet_take_the_steps_asked_for_give_or_take_one(do):
    apart = np.abs(np.diff(Posed(do).joints[:, ANKLE, 0])[:, 0]) > 0.25
    assert abs((np.diff(apart.astype(int)) > 0).sum() - int(do.split()[1].strip(",}"))) <= 1


def test_looking_and_pointing_find_the_target():
    posed, at = Posed("{together: [{look_at: side}, {point: side, hand: left}]}", 3), 100
    arm = posed.joints[at, WRIST[0]] - posed.joints[at, WRIST[0] - 2]
    wanted = (2, 2, 1.3) - posed.joints[at, WRIST[0] - 2]
    assert arm @ wanted / np.linalg.norm(arm) / np.linalg.norm(wanted) > np.cos(np.radians(3))
    x, y, _ = rotate(posed.poses.rotations[at, HEAD], np.array([0.0, -1, 0]))
    assert 30 < np.degrees(np.arctan2(y, x)) < 42  # of 45; the eyes do the rest
    assert posed.angles("vt10")[at, 2] > 2


def test_one_with_no_skill_keeps_the_gait():
    plain = Posed("{go_to: side}", 3)
    assert plain.poses is plain.gait


def test_one_who_is_too_short_for_a_seat_hops_onto_it_and_down_again():
    posed = Posed("[{sit_down: , height: 0.95}, {wait: 1}, stand_up]")
    hips, knees, ankles = (posed.joints[round(2.6 * FPS), joint].mean(axis=0) for joint in (HIP, KNEE, ANKLE))
    assert (hips[0], hips[2]) == pytest.approx((-0.39, 1.04), abs=0.04)
    assert abs(knees[2] - hips[2]) < 0.1 and abs(ankles[0] - knees[0]) < 0.1 and ankles[2] > 0.4
    assert posed.joints[-1] == pytest.approx(posed.walked[-1], abs=1e-3)
