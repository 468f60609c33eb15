"""Shots for motion matching, and measures of what it bakes that know nothing of how it chose."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.skins import skin_of_performance
from tests.support.plays import shot_of
from tests.support.sets import floor, soup_of
from vh_addon.animation.cast.assets import mannequin
from vh_addon.animation.cast.casting import CharacterVariant, cast
from vh_addon.animation.clips.retarget import for_body
from vh_addon.animation.context import PoseContext
from vh_addon.animation.locomotion.gait import LEAD_IN, root_trajectory
from vh_addon.animation.matching.database import database_of, reference_body
from vh_addon.animation.matching.matcher import match
from vh_addon.animation.performance import pose_agent
from vh_addon.animation.sources import modelled
from vh_addon.base.progress import finish
from vh_addon.character.skeleton import ANKLE, ELBOW, HIP, JOINTS, KNEE, SHOULDER, WRIST, Poses, joint_positions
from vh_addon.character.skin_extremes import ground_heights
from vh_addon.maths.filters import sample
from vh_addon.maths.forward_kinematics import local_to_model
from vh_addon.maths.rotations import Z, compose, from_axis_angle, normalise, rotate
from vh_addon.pipeline.stages import make_take
from vh_addon.shot.clock import STEP

# Turns of 45°, 90° and 180° on the move and from rest, with three stops.
COURSE = """
places:
  a: {{at: [-12, -12, 0], radius: 0.3}}
  b: {{at: [-6, -12, 0], radius: 0.5}}
  c: {{at: [-2, -8, 0], radius: 0.5}}
  d: {{at: [-6, -4, 0], radius: 0.3}}
  e: {{at: [-2, 0, 0], radius: 0.5}}
  f: {{at: [-6, -4, 0], radius: 0.3}}
  g: {{at: [-1, 1, 0], radius: 0.3}}
groups:
  - name: walker
    count: 1
    spawn: a
    speed: {speed}
    do:
      - {{wait: 2}}
      - {{go_to: b, through: true}}
      - {{go_to: c, through: true}}
      - {{go_to: d}}
      - {{wait: 3}}
      - {{go_to: e, through: true}}
      - {{go_to: f}}
      - {{wait: 3}}
      - {{go_to: g}}
      - wait
"""
_LIMBS = np.concatenate([np.stack(pair) for pair in zip((SHOULDER, ELBOW, HIP, KNEE), (ELBOW, WRIST, KNEE, ANKLE))], 1)
_TOUCH = 0.02


def simulated(text, seconds, *parts, seed=0, fps=24):
    shot = replace(shot_of(text, seconds, seed), fps=fps, frames=(0, round(seconds * fps)))
    return finish(make_take(shot, soup_of(*parts or [floor()]), {}, None))


def course(speed, seed=0, fps=24):
    return simulated(COURSE.format(speed=speed), 14 + 36 / speed, seed=seed, fps=fps)


def castings_with(take, captures, build="average"):
    variant = CharacterVariant(replace(mannequin(build), captures=tuple(captures)), (1.62, 1.86))
    return cast(take, defaultdict(lambda: (variant,)))


def context_of(take, agent, casting):
    """For an agent who is there throughout."""
    trajectory = root_trajectory(take.positions[:, agent], take.headings[:, agent])
    times = np.arange(len(take.shot.frame_range)) / take.shot.frame_rate
    path = sample(trajectory, (LEAD_IN + times) / STEP)
    return PoseContext(take, agent, casting, casting.variant.asset, trajectory, path, times)


def matched(take, agent, casting):
    context = context_of(take, agent, casting)
    square = np.zeros(len(context.times))
    return match(context, database_of(context.asset.captures), partial(modelled, context), square)


def takes_played(captures, frames):
    """The stretch of the database that each of its frames is in. Those of the built-in model are left out."""
    stretches = database_of(captures).stretches
    ends = [stretch.rows.stop for stretch in stretches]
    return [stretches[number] for number in np.searchsorted(ends, frames[frames >= 0], "right")]


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def likeness(take, casting, recorded):
    """The captures' share, and each baked frame's degrees from the nearest recorded one and from the one played."""
    captures = casting.variant.asset.captures
    found, database = matched(take, 0, casting), database_of(captures)
    limbs = limb_directions(baked_joints(pose_agent(take, 0, casting), casting))
    frames = found.frames[found.frames >= 0]
    played = Poses(database.pelvis[frames], database.rotations[frames].astype(float))
    played = limb_directions(joint_positions(reference_body().joints, played))
    return found.captured, degrees_from_nearest(limbs, recorded), degrees_between(limbs[found.frames >= 0], played)


def baked_joints(performance, casting):
    """A mannequin's (frames, JOINTS, 3), as Blender would play its keys."""
    bones = casting.variant.asset.bones
    rests, offsets = bones.local_rest
    rotations, translations = performance.channels
    heads = local_to_model(bones.parents, compose(rests, rotations), offsets + rotate(rests, translations))[1]
    heads = casting.style.scale * heads[:, [bones.names.index(joint) for joint in JOINTS]]
    facing = from_axis_angle(Z, performance.eulers[:, 2].astype(float))
    return rotate(facing[:, None], heads) + performance.locations[:, None]


def limb_directions(joints):
    """(frames, 8, 3): the upper and lower arms and legs, in the heading of the hips."""
    left = joints[:, HIP[0]] - joints[:, HIP[1]]
    undo = from_axis_angle(Z, -np.arctan2(left[:, 1], left[:, 0]))
    return rotate(undo[:, None], normalise(joints[:, _LIMBS[1]] - joints[:, _LIMBS[0]]))


def recorded_limbs(captures: Sequence, mirrored=True):
    """Those of every frame of the captures, at 30 a second or a little more."""
    body = mannequin("average").rig.body
    joints = [
        joint_positions(body.joints, for_body(each, body).poses)[:: max(int(each.rate / 30), 1)] for each in captures
    ]
    limbs = limb_directions(np.concatenate(joints)).astype(np.float32)
    swapped = limbs[:, [1, 0, 3, 2, 5, 4, 7, 6]] * np.float32([-1, 1, 1])
    return np.concatenate([limbs, swapped]) if mirrored else limbs


def degrees_from_nearest(limbs, recorded):
    """For each frame, the RMS angle between its limbs and those of the most similar recorded frame."""
    flat = recorded.reshape(len(recorded), -1).T
    parts = np.array_split(limbs.reshape(len(limbs), -1).astype(np.float32), 1 + len(limbs) // 256)
    nearest = recorded[np.concatenate([(part @ flat).argmax(axis=1) for part in parts])]
    return degrees_between(limbs, nearest)


def degrees_between(limbs, others):
    return np.sqrt(np.mean(np.degrees(np.arccos((limbs * others).sum(axis=2).clip(-1, 1))) ** 2, axis=1))


class Footing(NamedTuple):
    """For each frame, as measure_bake.py defines them. A slide is NaN where nothing touches the ground."""

    slides: np.ndarray  # cm/s
    lows: np.ndarray  # cm of the lowest point above the ground
    jolts: np.ndarray  # m/s²


def footing(take, performance, casting, build="average"):
    fps, frames = take.shot.frame_rate, np.arange(len(performance.locations))
    skin = skin_of_performance(performance, casting, frames, build) - take.world.origin
    soles = skin[:, (skin[..., 2] < skin[..., 2].min(axis=1, keepdims=True) + 0.035).any(axis=0)]
    gaps = soles[..., 2] - ground_heights(take.world.ground, soles - (0, 0, 0.7), 1.0)
    speeds = np.linalg.norm(np.diff(soles[..., :2], axis=0), axis=2) * fps
    slides = np.where(np.maximum(gaps[1:], gaps[:-1]) < _TOUCH, speeds, np.inf).min(axis=1)
    jolts = np.linalg.norm(np.diff(skin, 2, axis=0), axis=2).max(axis=1) * fps**2
    return Footing(100 * np.where(np.isfinite(slides), slides, np.nan), 100 * gaps.min(axis=1), jolts)
