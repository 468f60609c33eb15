"""Feet beside blocks, and where stairs begin."""

import numpy as np
import pytest

from tests.support.sets import block, floor, soup_of, stairs
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.locomotion.gait import GaitStyle, pose_gait, root_trajectory
from vh_addon.base.progress import finish
from vh_addon.character.mannequin import BUILDS
from vh_addon.character.skeleton import ANKLE, BALL, joint_positions
from vh_addon.shot.clock import STEP
from vh_addon.shot.model import Shot
from vh_addon.world.build import build_world
from vh_addon.world.geometry.ground import drop_to_surface

FPS, RISE, RUN = 24, 0.17, 0.3


def world_of(*parts):
    return finish(build_world(soup_of(floor(-8, -8, 8, 8), *parts), Shot(())))


def joints_along(world, points, heading, variation=0.0):
    """For (steps, 3) points near the ground."""
    asset, points = mannequin(BUILDS[0]), points - world.origin
    drop_to_surface(world.ground, 0.3, points)
    track, frames = root_trajectory(points, np.full(len(points), heading)), int((len(points) * STEP - 1) * FPS)
    poses = pose_gait(
        world.ground, asset.rig.body, asset.blend_space.gaits(), GaitStyle(variation=variation), track, frames, FPS
    )
    return joint_positions(asset.rig.body.joints, poses) + world.origin


def line(start, end, speed):
    return np.linspace(start, end, int(np.linalg.norm(np.subtract(end, start)) / speed / STEP))


@pytest.mark.parametrize("top", [0.5, 0.9])
def test_one_who_sidles_along_a_block_keeps_both_feet_off_it(top):
    world = world_of(block(-3, 0, 3, 1, top))
    for variation in (0, 0.5):
        joints = joints_along(world, line((-2.5, -0.2, 0), (2.5, -0.2, 0), 0.6), np.radians(50), variation)
        assert joints[:, ANKLE, 2].max() < 0.3
        assert joints[:, BALL, 1].max() < -0.03


def test_even_in_a_hurry_few_skip_a_tread_at_the_top_of_the_stairs():
    world, skipped = world_of(stairs(6, RISE, RUN)), 0
    for start in np.linspace(4, 5.2, 25):
        points = np.concatenate([line((start, 0, 0), (5 * RUN, 0, 0), 1.5), line((5 * RUN, 0, 0), (-2, 0, 0), 1)[1:]])
        points[:, 2] = RISE * np.clip(np.ceil(points[:, 0] / RUN), 0, 6)
        balls = joints_along(world, points, np.pi)[:, BALL]
        resting = np.linalg.norm(np.diff(balls, axis=0), axis=2) < 0.002
        skipped += set(np.round(balls[1:][resting][:, 2] / RISE).tolist()) != set(range(7))
    assert skipped <= 5


def test_a_foot_that_clips_the_corner_of_a_step_is_not_snatched_up():
    world, jolts = world_of(block(0, 0, 3, 3, 0.3)), []
    for start in np.linspace(0, 1, 20):
        points = line((-2 - start, 1.85 + start, 0), (2, -2.15, 0), 0.9)
        joints = joints_along(world, points, np.radians(-45))
        jolts.append(np.abs(np.diff(joints[:, ANKLE, 2], 2, axis=0)).max() * FPS**2)
    assert max(jolts) < 60
