import math

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.bakes import agents, bake, joint_paths, sole_paths
from tests.support.mocap import mean_cycle
from tests.support.sets import floor, soup_of
from tests.support.shots import write_shot
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.locomotion.gait import GaitStyle, pose_gait, root_trajectory
from vh_addon.animation.locomotion.legs import bend_leg
from vh_addon.base.progress import finish
from vh_addon.character.mannequin import BUILDS
from vh_addon.character.skeleton import ANKLE, BALL, HIP, KNEE, PELVIS, joint_positions
from vh_addon.crowd.agent_arrays import TURNING
from vh_addon.maths.rotations import rotate
from vh_addon.shot.clock import STEP
from vh_addon.shot.model import Shot
from vh_addon.world.build import build_world

LEG = ("hip", "knee", "talocrural", "metatarsophalangeal")
FPS = 30


def test_a_gait_that_is_fitted_to_a_capture_is_within_ten_degrees_of_it(data, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_anim.bvh(filepath=str(data / "motions" / "walk_02_01.bvh"))
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 2, 344  # the first frame is a reference pose
    captured = [
        mean_cycle(*joint_paths(bpy.context.object, *(side + bone for bone in ("UpLeg", "Leg", "Foot", "ToeBase"))))
        for side in ("Left", "Right")
    ]
    group = {"speed": 1.18, "gait": str(data / "motions" / "walk_02_01.bvh")}
    bake(write_shot(tmp_path, (0, 0, 0, 0), (20, 0, 0, 0), group=group, frames=[1, 420], fps=60))
    bpy.context.scene.frame_start = 150  # up to speed
    for side, wanted in zip("lr", captured):
        joints = joint_paths(agents()[0], *(f"{side}_{joint}" for joint in LEG))
        assert (joints[0, -1, 0] - joints[0, 0, 0]) / 4.5 == pytest.approx(1.18, abs=0.03)
        errors = np.sqrt(np.mean((mean_cycle(*joints) - wanted) ** 2, axis=0))
        assert errors.max() < 10, f"hip, knee and ankle: {errors}"


@given(st.integers(0, 1), st.floats(0.3, 1.3), st.floats(-1.2, 1.2), st.floats(-4, 4), st.floats(-7, 7))
def test_the_ankle_reaches_its_target_or_points_at_it_with_the_knee_forward(side, stretch, tilt, bearing, yaw):
    body, hip = mannequin(BUILDS[0]).rig.body, np.array([[3.0, -2.0, 1.0]])
    line = np.array([math.sin(tilt) * math.cos(bearing), math.sin(tilt) * math.sin(bearing), -math.cos(tilt)])
    turns = bend_leg(body, side, hip, hip + line * stretch * body.leg_length, np.array([yaw]))
    bones = np.diff(body.joints[[HIP[side], KNEE[side], ANKLE[side]]], axis=0)
    thigh, shin = (rotate(turn, bone)[0] for turn, bone in zip(turns, bones))
    assert thigh + shin == pytest.approx(line * min(stretch, 1) * body.leg_length, abs=1e-3)
    assert (thigh - (thigh @ line) * line) @ (math.sin(yaw), -math.cos(yaw), 0) > 0


def act_out(shift, turn, seconds):
    """The joints of one who faces +X, waits a second, moves and turns evenly for `seconds`, and waits again."""
    world, asset = finish(build_world(soup_of(floor(-5, -5, 5, 5)), Shot(()))), mannequin(BUILDS[0])
    share = np.clip((np.arange(0, seconds + 6, STEP) - 1) / seconds, 0, 1)
    track = root_trajectory(np.outer(share, shift) - world.origin, share * turn)
    poses = pose_gait(
        world.ground, asset.rig.body, asset.blend_space.gaits(), GaitStyle(), track, (seconds + 4) * FPS, FPS
    )
    return joint_positions(asset.rig.body.joints, poses) + world.origin


def assert_steps(joints, least):
    """Feet take turns to lift, one always stays put, and they never pass through each other."""
    balls = joints[:, BALL]
    speeds = np.linalg.norm(np.diff(balls, axis=0), axis=2) * FPS
    assert speeds.min(axis=1).max() < 0.05
    lifted = balls[..., 2] > balls[0, :, 2] + 0.01
    assert np.count_nonzero(lifted[1:] & ~lifted[:-1], axis=0).min() >= least
    assert not lifted.all(axis=1).any() and not lifted[-1].any()
    assert np.linalg.norm(np.diff(joints[:, ANKLE], axis=1), axis=2).min() > 0.08


@pytest.mark.parametrize("turn", [math.pi, -math.pi])
def test_turning_on_the_spot_takes_steps(turn):
    joints = act_out((0, 0, 0), turn, 2)
    assert_steps(joints, least=2)
    toes = (joints[-1, BALL] - joints[-1, ANKLE]).sum(axis=0)
    assert abs(math.degrees(math.atan2(toes[1], -toes[0]))) < 20
    assert np.linalg.norm(joints[:, 0, :2], axis=1).max() < 0.15


@pytest.mark.parametrize("side", [1, -1])
def test_side_stepping_never_crosses_the_feet(side):
    joints = act_out((0, side * 1.4, 0), 0, 4)
    assert_steps(joints, least=3)
    assert (joints[:, ANKLE[0], 1] - joints[:, ANKLE[1], 1]).min() > 0.08
    assert joints[-1, ANKLE, 1].mean() == pytest.approx(side * 1.4, abs=0.1)


@pytest.fixture(scope="module")
def darting():
    """(walks, frames, joints, 3), of some who speed out of a tight turn and stop short."""
    world, asset = finish(build_world(soup_of(floor()), Shot(()))), mannequin(BUILDS[0])
    random, times, walks = np.random.default_rng(0), np.arange(0, 8, STEP), []
    for _ in range(60):
        turns, turning, burst = random.uniform(2, 3), random.uniform(0.6, 1), random.uniform(0, 0.3)
        heading = random.choice([-1, 1]) * TURNING * np.clip(times - turns, 0, turning)
        knots = np.cumsum([0, turns, 0.1, 0.7, burst, 0.4])
        speed = np.interp(times, knots, [0.6, 0.6, 0.4, 1.5, 1.5, 0])
        moves = STEP * speed[:, None] * np.column_stack([np.cos(heading), np.sin(heading), 0 * heading])
        track = root_trajectory(moves.cumsum(axis=0) - world.origin, heading)
        poses = pose_gait(world.ground, asset.rig.body, asset.blend_space.gaits(), GaitStyle(), track, 6 * FPS, FPS)
        walks.append(joint_positions(asset.rig.body.joints, poses) + world.origin)
    return np.array(walks)


def test_a_foot_that_is_left_behind_in_a_turn_pulls_nobody_into_a_lunge(darting):
    assert darting[:, :, PELVIS, 2].min() > mannequin(BUILDS[0]).rig.body.joints[PELVIS, 2] - 0.12


def test_a_foot_swings_round_the_other_leg_in_a_turn(darting):
    bones = [np.linspace(darting[:, :, top], darting[:, :, end], 6) for top, end in ((KNEE, ANKLE), (ANKLE, BALL))]
    left, right = np.moveaxis(np.concatenate(bones), 3, 0)
    assert np.linalg.norm(left[:, None] - right, axis=-1).min() > 0.07


def test_people_who_stand_shift_their_weight_on_planted_feet(tmp_path):
    bake(write_shot(tmp_path, (0, 0, 0, 3), None, count=2, group={"idles": "hanging, weight"}, frames=[1, 150], fps=10))
    for agent in agents():
        pelvis = joint_paths(agent, "humanoid_root")[0]
        assert 0.02 < np.linalg.norm(np.ptp(pelvis, axis=0)) < 0.2
        assert max(np.ptp(sole, axis=0).max() for sole in sole_paths(agent)) < 0.005


@pytest.mark.long
def test_neighbours_of_one_height_and_speed_are_out_of_step(tmp_path):
    twins = {"speed": 1.3, "height": 1.75}
    bake(write_shot(tmp_path, (0, 0, 0, 4), (40, 0, 0, 4), count=10, group=twins, frames=[1, 96]))
    bpy.context.scene.frame_start = 48
    strides = [np.subtract(*joint_paths(agent, "l_talocrural", "r_talocrural"))[:, 0] for agent in agents()]
    assert np.ptp(strides, axis=1).min() > 0.8
    assert np.corrcoef(strides)[np.triu_indices(10, 1)].mean() < 0.3  # 1 for a march, 0 for chance


@pytest.mark.parametrize(("speed", "flies"), [(0.6, False), (1.5, False), (3.5, True)])
def test_only_a_run_leaves_the_ground_and_arms_swing_against_the_legs(tmp_path, speed, flies):
    bake(write_shot(tmp_path, (0, 0, 0, 0), (40, 0, 0, 0), group={"speed": speed}, frames=[1, 180], fps=FPS))
    bpy.context.scene.frame_start = 100
    lowest = np.concatenate(sole_paths(agents()[0]), axis=1)[..., 2].min(axis=1)
    assert (lowest.max() > 0.02) == flies and lowest.min() == pytest.approx(0, abs=0.01)
    ahead = joint_paths(agents()[0], "l_knee", "r_knee", "l_elbow", "r_elbow")[..., 0]
    assert np.corrcoef(ahead[0] - ahead[1], ahead[2] - ahead[3])[0, 1] < -0.7
