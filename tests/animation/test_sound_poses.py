"""Faults of posing and casting that crowds met by chance, each brought about on purpose."""

from dataclasses import replace

import numpy as np
import pytest

from tests.animation.locomotion.test_awkward_ground import world_of
from tests.support.plays import Play, at
from tests.support.sets import floor, quad, spot, stairs, take_of, walker
from vh_addon.animation.cast.assets import mannequin, with_jointed_hands
from vh_addon.animation.cast.casting import AgentCasting, CharacterVariant, cast
from vh_addon.animation.cast.lookalikes import IN_STEP, dephase_lookalikes
from vh_addon.animation.clips.bend_distribution import degrees_past_limits
from vh_addon.animation.layers.ankle_roll import roll_feet_into_range, roll_weights
from vh_addon.animation.layers.foot_lock import sole_points
from vh_addon.animation.locomotion.gait import GaitStyle
from vh_addon.animation.performance import pose_agent
from vh_addon.character.skeleton import ANKLE, BALL, HIP, JOINTS, KNEE, PELVIS, Poses, joint_positions
from vh_addon.maths.rotations import IDENTITY, from_euler
from vh_addon.review.lookalikes import lookalikes
from vh_addon.review.measuring import measure_agent
from vh_addon.shot.model import MANNEQUIN, Group


def faults(take, person=None, **manner):
    role = AgentCasting(MANNEQUIN, CharacterVariant(person or mannequin("average"), None), (), GaitStyle(**manner))
    return measure_agent(take, 0, role, pose_agent(take, 0, role))["faults"]


@pytest.mark.parametrize("lean", [{"roll": 1.0}, {"roll": -1.0}, {"pitch": 1.15}])
@pytest.mark.parametrize("slope", [0, 0.14, -0.14])
def test_a_level_foot_under_a_slanting_shin_rolls_on_the_ground(lean, slope):
    body = mannequin("average").rig.body
    turns = np.tile(IDENTITY, (2, len(JOINTS), 1))
    turns[1, HIP[0]], turns[1, KNEE[0]] = from_euler(**lean | {"pitch": lean.get("pitch", 0) - 0.5}), from_euler(**lean)
    before = Poses(np.tile(body.joints[PELVIS], (2, 1)), turns)
    world = world_of(quad(*((x, y, slope * x) for x, y in ((-4, -4), (4, -4), (4, 4), (-4, 4)))))
    ankles = joint_positions(body.joints, before)[:, ANKLE[0]]
    before = Poses(before.pelvis - ankles + (0, 0, 0.1) - world.origin, turns)
    after = roll_feet_into_range(world.ground, body, 1, before, np.ones(2), ())

    def lowest(poses):
        sole = sole_points(body.soles[0], poses.rotations[:, ANKLE[0]], poses.rotations[:, BALL[0]])
        return ((joint_positions(body.joints, poses)[:, ANKLE[0], None] + sole) @ (-slope, 0, 1)).min(axis=1)

    assert (
        degrees_past_limits(before.rotations, ANKLE[0])[1] > 10 > 5 > degrees_past_limits(after.rotations, ANKLE[0])[1]
    )
    rise = lowest(after) - lowest(before)
    assert rise.min() > -0.005 and rise.max() < (0.02 if slope else 0.005)  # downhill, the leg may be too short
    assert np.array_equal(after.rotations[0], turns[0])


def test_a_runner_has_no_leisure_to_roll_a_foot():
    path = np.outer(np.cumsum(np.repeat([1.4, 4], 48)) / 24, (1, 0, 0))
    assert roll_weights(path, 24)[[20, 70]].tolist() == [1, 0]


@pytest.mark.long(but=1)
@pytest.mark.parametrize("seed", range(4))
def test_feet_go_round_the_open_side_of_stairs(seed):
    random = np.random.default_rng(seed)
    for _ in range(8):
        beside = (random.uniform(0.3, 3.5), random.choice([-1, 1]) * random.uniform(2.2, 4), 0)
        group = walker(beside, (random.uniform(4, 8), random.uniform(-1, 1), 2.04), random.uniform(1, 1.6))
        assert faults(take_of([floor(-4, -6, 10, 6), stairs()], [group], 6), variation=random.random()) == []


@pytest.mark.parametrize(("scale", "missed"), [(1, []), (0.55, [("reach", "right hand")])])
def test_an_arm_that_is_too_short_is_reported(scale, missed):
    take = Play(
        f"places: {{here: {at(0, 0)}, bell: {{at: [1.5, 0, 1.7]}}}}\n"
        "groups: [{name: one, count: 1, spawn: here, do: {reach: bell, hand: right}}]",
        6,
    ).take
    found = faults(take, with_jointed_hands(mannequin("average"), "average"), scale=scale)
    assert [(fault["kind"], fault["part"]) for fault in found] == missed


def test_a_packed_crowd_has_no_twins():
    take = take_of([floor(-20, -20, 20, 20)], [Group("all", 2500, spot(0, 0, 0, 15), radius=0.15)], 3.5)
    take = replace(take, headings=np.zeros_like(take.headings))
    roles = cast(take, {MANNEQUIN: [CharacterVariant(mannequin("average"), None)]})
    assert len(lookalikes(take, roles, {}).agents) == 0


def test_only_the_later_of_two_doubles_changes():
    starts = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (9, 0, 0), (0, -1, 0)], float)
    phases = np.full(5, 0.3)
    dephase_lookalikes(starts, np.array([0, 0, 1, 0, 0]), np.array([1, 1, 1, 1, 1.1]), phases)
    assert phases[[0, 2, 3, 4]].tolist() == [0.3] * 4 and abs(phases[1] - 0.3) > IN_STEP
