"""Played clips over a humanoid's gait. One of the upper body has the legs too, but only while they stand."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, HIP, JOINTS, KNEE, PELVIS, SHOULDER, TRUNK, WAIST, Body, Poses, joint_positions
from ...character.skin_extremes import SkinExtremes
from ...maths.filters import running_max, sample, smooth, smoothstep
from ...maths.rotations import IDENTITY, Z, compose, from_axis_angle, inverse, nlerp, rotate, yaw_of
from ...shot.clock import STEP
from ...shot.model import Clip
from ...take.records import TRAVELLING
from ...world.geometry.ground import Ground
from ..clips.in_place import InPlaceClip
from ..context import PoseContext
from ..limbs import FOOT_JOINTS, UP
from ..locomotion.arm_clearance import clear_arms, steady_extras
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED
from ..locomotion.gait import LEAD_IN
from .clip_legs import LegWeights, ground_under, with_feet_planted
from .clip_on_path import foot_weights, unsmoothed, with_clean_stops
from .clip_timing import Layer, lay_out, share_of, stillness, with_legs
from .ground_poses import body_spheres, tilt_of, tilt_onto

_AHEAD, _TUMBLING = 1.5, 0.2  # seconds
_RUNNING = 2.8  # m/s
_LIVELY = 80.0  # m/s² at which what is carried may swing
_LEAST_RATE = 13  # frames a second; below this, whipping cannot be judged
_PROBES = 0.15 * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 0)])


def layer_clips(context: PoseContext, gait: Poses, stirs: Floats, seated: Floats) -> Poses:
    """Return `gait` with played clips laid over it.

    `stirs` is from `standing_times`. `seated` is 1 where a skill sits or lays it down, and has its legs.
    """
    times, fps = context.times, context.fps
    if not any(play.use and play.start - _AHEAD < times[-1] < play.end + _AHEAD for play in context.plays):
        return _with_clips(context, gait, stirs, seated)
    # Footwork is planned from what is to come, so it is posed on past the last frame.
    later = np.append(times, times[-1] + np.arange(1, math.ceil(_AHEAD * fps)) / fps)
    path = sample(context.trajectory, (LEAD_IN + later - times[0]) / STEP)
    rows = np.arange(len(later)).clip(max=len(times) - 1)
    gait = Poses(gait.pelvis[rows] + (path - path[rows])[:, :3], gait.rotations[rows])
    poses = _with_clips(replace(context, times=later, path=path), gait, stirs, seated[rows])
    return Poses(poses.pelvis[: len(times)], poses.rotations[: len(times)])


def _with_clips(context: PoseContext, gait: Poses, stirs: Floats, seated: Floats) -> Poses:
    clips, scale = context.casting.variant.in_place_clips, context.casting.style.scale
    layers, weight = lay_out(context.plays, clips, context.times, stirs)
    if not weight.any():
        return gait
    ground, body, path, fps, extremes = context.ground, context.body, context.path, context.fps, context.asset.extremes
    gait, frames, count = with_clean_stops(gait, layers, path, context.times), len(path), len(JOINTS)
    stands, facing = stillness(path[:, SPEED], fps), from_axis_angle(Z, path[:, YAW])
    still = np.maximum(stands, with_legs(layers, frames)) * (1 - seated)
    pelvis, rotations, feet, down = _layered(layers, clips, gait, context.times, path[:, SPEED] / scale)
    if down.any():  # a clip that lies or tumbles cannot do so from the waist up
        upright = compose(inverse(rotations[:, :1]), rotations[:, :TRUNK])
        rotations[:, :TRUNK] = nlerp(rotations[:, :TRUNK], upright, ((1 - still) * running_max(down, fps))[:, None])
    legs = weight * still

    # On the move, the trunk turns with the path, however the clip's hips were turned.
    squared = compose(from_axis_angle(Z, -yaw_of(rotations[:, PELVIS]))[:, None], rotations[:, :TRUNK])
    rotations[:, :TRUNK] = nlerp(squared, rotations[:, :TRUNK], still[:, None])
    rotations[:, :count] = compose(facing[:, None], rotations[:, :count])
    weights = np.repeat(weight[:, None], rotations.shape[1], axis=1)
    weights[:, PELVIS], weights[:, WAIST], weights[:, TRUNK:count] = legs, (legs + weight) / 2, legs[:, None]
    extremes = extremes.scaled(scale) if extremes else None
    if not legs.any():
        mixed = nlerp(gait.rotations, rotations, weights)
        return _with_props_clear(ground, body, extremes, Poses(gait.pelvis, mixed), weight, fps)

    level = path[:, :3] * (1, 1, 0)
    feet = level[:, None] + rotate(facing[:, None], feet * scale)
    shares = _leg_weights(context, layers, gait, feet, legs, np.minimum(still, stands), down)
    weights[:, FOOT_JOINTS] = shares.feet[..., None]
    spots = np.concatenate([feet[..., :2], np.repeat(path[:, None, 2:3], 2, axis=1)], axis=-1)
    floors = ground_under(ground, spots[:, :, None] + _PROBES, path[:, 2])
    for side in range(2):
        joints, tilt = FOOT_JOINTS[side], _tilt(floors[:, side], fps)
        rotations[:, joints] = compose(tilt[:, None], rotations[:, joints])
    floor = smooth(floors[..., -1].mean(axis=1), 0.3 * fps)
    pelvis = level + rotate(facing, pelvis * scale) + np.outer(floor, UP)
    if down.any():
        tips = np.maximum(down, shares.pivots * running_max(down, 0.25 * fps))  # a dive leaves its feet in an instant
        pelvis, rotations[:, :count] = _laid_down(ground, body, Poses(pelvis, rotations[:, :count]), floor, tips, fps)
    mixed = nlerp(gait.rotations, rotations, weights)
    if down.any():
        mixed = nlerp(mixed, _mixed_about_pelvis(gait.rotations, rotations, weights), still[:, None])
    blended = Poses(gait.pelvis + legs[:, None] * (pelvis - gait.pelvis), mixed)
    planted = with_feet_planted(ground, body, gait, blended, feet, path[:, 2], shares, fps)
    # One who lies down lays its props down too. One who rolls carries them, into the tumble and out of it.
    rolls = share_of(layers, frames, lambda play: clips[play.clip].travel and not clips[play.clip].ends_down)
    grounded = np.maximum(running_max(down * (1 - rolls), fps), running_max(down, _TUMBLING * fps))
    return _with_props_clear(ground, body, extremes, planted, weight * (1 - grounded), fps)


def _leg_weights(
    context: PoseContext, layers: list[Layer], gait: Poses, feet: Floats, legs: Floats, stands: Floats, down: Floats
) -> LegWeights:
    """`feet` are the clips', in the world. One that was made to travel has its own footwork, even on the spot."""
    body, clips, frames = context.body, context.casting.variant.in_place_clips, len(legs)
    striding = share_of(layers, frames, lambda play: clips[play.clip].travel)
    whole, footing = np.maximum(with_legs(layers, frames), striding), np.repeat(legs[:, None], 2, axis=1)
    if (moving := np.maximum(striding, whole * (1 - stands))).any():
        gaps = np.linalg.norm((joint_positions(body.joints, gait)[:, ANKLE] - feet)[..., :2], axis=2)
        footing = foot_weights(legs, moving, gaps / body.leg_length, down, context.fps)
    walks = smoothstep(_RUNNING - context.path[:, SPEED] / np.sqrt(context.casting.style.scale))
    return LegWeights(legs, footing, stands, whole * legs, walks, striding, down * legs)


def _laid_down(ground: Ground, body: Body, poses: Poses, floor: Floats, down: Floats, fps: float) -> Poses:
    """A body that the clip lays on a level `floor`, tipped and lifted to lie on the real ground."""
    centres, radii = body_spheres(body, poses)
    middle = centres.mean(axis=1) * (1, 1, 0) + np.outer(floor, UP)
    around = np.concatenate([centres, middle[:, None] + 2 * _PROBES], axis=1)
    heights = ground_under(ground, around, floor, body.height / 2)
    tilt = nlerp(IDENTITY, tilt_of(around, heights, fps), down)
    level = (centres[..., 2] - radii).min(axis=1) - floor
    centres = middle[:, None] + rotate(tilt[:, None], centres - middle[:, None])
    real = (centres[..., 2] - radii - ground_under(ground, centres, floor, body.height / 2)).min(axis=1)
    lift = smooth((level - real) * down, 0.12 * fps)
    pelvis = middle + rotate(tilt, poses.pelvis - middle) + np.outer(lift, UP)
    rotations = poses.rotations.copy()
    carried = [*range(TRUNK), *HIP, *KNEE]  # the feet have a tilt of their own
    rotations[:, carried] = compose(tilt[:, None], rotations[:, carried])
    return Poses(pelvis, rotations)


def _with_props_clear(
    ground: Ground, body: Body, extremes: SkinExtremes | None, poses: Poses, weight: Floats, fps: float
) -> Poses:
    """With what the hands carry kept out of the ground. Bare hands may touch it, as the clip says."""
    if not extremes or not extremes.armed_hands(body).any() or fps < _LEAST_RATE:
        return poses
    rotations, calm = poses.rotations.copy(), np.full(len(weight), _LIVELY)
    shoulders = joint_positions(body.joints, poses)[:, SHOULDER]
    clear_arms(ground, body, extremes, shoulders, rotations[:, :TRUNK], calm, fps)
    steady_extras(extremes, rotations[:, len(JOINTS) :], calm, fps)
    return Poses(poses.pelvis, nlerp(poses.rotations, rotations, running_max(weight, 0.2 * fps)[:, None]))


def _layered(
    layers: list[Layer], clips: Mapping[Clip, InPlaceClip], gait: Poses, times: Floats, speeds: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The clips' pelvis, rotations, feet and `down`, in the body's axes. Extra bones that they lack keep the gait's."""
    frames = len(gait.pelvis)
    pelvis, rotations, feet = np.zeros((frames, 3)), gait.rotations.copy(), np.zeros((frames, 2, 3))
    down = np.zeros(frames)
    for play, rows, progress, weights in layers:
        played = clips[play.clip]
        at, own = progress * (len(played.pelvis) - 1), gait.rotations[rows].copy()
        own[:, : played.rotations.shape[1]] = sample(played.rotations, at)
        points = np.concatenate([sample(played.pelvis, at)[:, None], sample(played.feet, at)], axis=1)
        if play.use == TRAVELLING and played.travel and len(at):
            shift, turn = unsmoothed(play, played.travel, played.seconds, times[rows], float(times[0]), speeds[rows])
            twist = from_axis_angle(Z, turn)[:, None]
            points = rotate(twist, points) + np.column_stack([shift.real, shift.imag, 0 * turn])[:, None]
            own[:, : len(JOINTS)] = compose(twist, own[:, : len(JOINTS)])
        tumbles = played.down.any() or down[rows].any()
        rotations[rows] = (_mixed_about_pelvis if tumbles else nlerp)(rotations[rows], own, weights[:, None])
        pelvis[rows] += weights[:, None] * (points[:, 0] - pelvis[rows])
        feet[rows] += weights[:, None, None] * (points[:, 1:] - feet[rows])
        down[rows] += weights * (sample(played.down, at) - down[rows])
    return pelvis, rotations, feet, down


def _mixed_about_pelvis(one: Floats, other: Floats, weights: Floats) -> Floats:
    """Between lying and standing the whole body turns so far that each joint by itself might go another way round."""
    count, mixed = len(JOINTS), nlerp(one, other, weights)
    one, other = (compose(inverse(rotations[:, :1]), rotations[:, :count]) for rotations in (one, other))
    mixed[:, :count] = compose(mixed[:, :1], nlerp(one, other, weights[:, :count]))
    return mixed


def _tilt(heights: Floats, fps: float) -> Floats:
    """The rotation that lays a foot on a slope, from the heights at `_PROBES`. A stair's edge is no slope."""
    ahead, behind = heights[:, [0, 2]] - heights[:, 4:], heights[:, 4:] - heights[:, [1, 3]]
    slopes = np.where(abs(ahead) < abs(behind), ahead, behind) * (ahead * behind > 0) / _PROBES[0, 0]
    return tilt_onto(slopes, 0.15 * fps)
