"""Runs along set courses, measured from the skin as measure_bake.py does, but without a bake."""

from functools import cache

import numpy as np

from tests.support.sets import quad
from vh_addon.animation.cast.assets import mannequin_rig
from vh_addon.animation.locomotion.gait import pose_gait, root_trajectory
from vh_addon.character.skeleton import JOINTS, Poses, joint_positions
from vh_addon.crowd.agent_arrays import SPEEDING_UP, SWERVING, TURNING
from vh_addon.maths.rotations import compose, inverse, rotate
from vh_addon.shot.clock import STEP
from vh_addon.world.geometry.ground import drop_to_surface, find_tiles, sort_into_tiles

SECONDS, TOUCH = 14, 0.02
COURSES = ("straight", "turning", "stopping")
_SIDE, _CELL = 100, 0.25


@cache
def land(hilly):
    """Level, or with slopes of up to one in five."""
    ticks = np.arange(0, _SIDE + 1, 1 if hilly else _SIDE)
    x, y = np.meshgrid(ticks, ticks, indexing="ij")
    points = np.stack([x, y, hilly * (0.7 * np.sin(x / 4) + 0.6 * np.sin(y / 5))], axis=-1)
    rims = np.stack([points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]], axis=2).reshape(-1, 4, 3)
    corners = np.concatenate([quad(*rim) for rim in rims])
    tiles = find_tiles(corners, np.ones(len(corners), bool), _CELL, np.array([_SIDE, _SIDE]))
    return sort_into_tiles(corners, _CELL, tiles)


def heights(ground, points):
    dropped = points.reshape(-1, 3).copy()
    drop_to_surface(ground, 5.0, dropped)
    return dropped[:, 2].reshape(points.shape[:-1])


def course(ground, name, speed):
    """A track that speeds up, turns and brakes as hard as the simulation may."""
    times = np.arange(0, SECONDS + 2, STEP)
    speeds = np.minimum(SPEEDING_UP * times, speed)
    if name == "stopping":
        speeds = np.minimum(speeds, np.maximum(SWERVING * (6 - times), SPEEDING_UP * (times - 6.5)).clip(0))
        speeds = np.minimum(speeds, (SWERVING * (13 - times)).clip(0))
    turning = (name == "turning") * np.minimum(SWERVING / speed, TURNING) * np.clip(2 * np.sin(1.3 * times), -1, 1)
    headings = np.cumsum(turning) * STEP
    moves = (speeds * STEP)[:, None] * np.column_stack([np.cos(headings), np.sin(headings), 0 * times])
    positions = np.cumsum(moves, axis=0) + np.array([8, 30, 0])
    positions[:, 2] = heights(ground, positions)
    return root_trajectory(positions, headings)


def run(person, ground, track, manner, fps):
    gaits = person.blend_space.gaits(tuple(person.blend_space.entries))
    poses = pose_gait(ground, person.rig.body, gaits, manner, track, SECONDS * fps, fps, person.extremes)
    return Poses(poses.pelvis, poses.rotations[:, : len(JOINTS)])


def soles(poses, scale):
    """(frames, points, 3): the lowest skin of the average mannequin."""
    figure, rig = mannequin_rig("average")
    low, turns = figure.vertices[:, 2] < 0.035, poses.rotations[:, rig.joints]
    heads = joint_positions(rig.body.joints * scale, poses)[:, rig.joints] + rotate(turns, rig.offsets * scale)
    turns = compose(turns, rig.neutral_rotations, inverse(rig.bones.rotations))
    return sum(
        figure.weights[low, bone, None]
        * (heads[:, bone, None] + rotate(turns[:, bone, None], (figure.vertices[low] - rig.bones.heads[bone]) * scale))
        for bone in np.flatnonzero(figure.weights[low].any(axis=0))
    )


def slides_and_lows(ground, points, fps):
    """The speed of the stillest point in contact wherever there is one, and each frame's least clearance."""
    gaps = points[..., 2] - heights(ground, points)
    speeds = np.linalg.norm(np.diff(points[..., :2], axis=0), axis=2) * fps
    stillest = np.where(np.maximum(gaps[1:], gaps[:-1]) < TOUCH, speeds, np.inf).min(axis=1)
    return stillest[np.isfinite(stillest)], gaps.min(axis=1)
