"""One capture, as it was saved, made fit to match: on one body and clock, travelling, flat-footed and looping."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.joint_limits import within_limits
from ...character.skeleton import (
    ANKLE,
    BALL,
    JOINTS,
    PELVIS,
    TRUNK,
    WRIST,
    Body,
    Poses,
    joint_positions,
    to_local,
    to_world,
)
from ...maths.filters import derivative, sample, smooth
from ...maths.rotations import X, Z, compose, continuous, from_axis_angle, normalise, rotate, shortest_arc, yaw_of
from ...shot.joints import USUAL_LIMITS
from ..clips.contacts import trace_foot
from ..clips.retarget import AnimationClip, Capture, for_body
from ..clips.root_motion import from_root
from ..limbs import UP

RATE = 30  # frames a second
_SHORTEST = 0.3  # seconds
_TOE_BEND = math.radians(30)
_PINNED = 0.002  # metres within which a pelvis that was kept at the origin stays
_TREADING = 0.25  # m/s of the ground under a cycle on the spot
_LONGEST_CYCLE = 6.0  # seconds
_POP, _POP_TURN = 0.13, 0.7  # metres and radians by which a joint may leave its course in one frame
_LIMITED = [joint for joint in JOINTS[:TRUNK] if joint in USUAL_LIMITS]
_MIRRORED = [JOINTS.index({"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]) for name in JOINTS]


class RootedFrames(NamedTuple):
    """Frames at RATE, from their own root track."""

    pelvis: Floats  # (frames, 3); z is from the floor
    rotations: Floats
    moves: Floats  # (frames, 3): how far the root goes to its left and back, and turns, by the next frame
    contacts: Flags  # (frames, 2)
    climbs: Floats  # the floor's rise, in m/s
    pops: Flags

    def cut(self, rows: slice) -> "RootedFrames":
        return RootedFrames._make(part[rows] for part in self)

    def mirrored(self) -> "RootedFrames":
        return self._replace(
            pelvis=self.pelvis * (-1, 1, 1),
            rotations=self.rotations[:, _MIRRORED] * (1, 1, -1, -1),
            moves=self.moves * (-1, 1, -1),
            contacts=self.contacts[:, ::-1],
        )


class Prepared(NamedTuple):
    clip: AnimationClip  # a cycle is repeated, so that its middle has a past and a future
    cycle: slice | None  # that middle


def prepare(capture: Capture, body: Body) -> Prepared | None:
    """Return a capture on `body` at RATE and with its travel, or None if it is too short or holds no numbers."""
    seconds = (len(capture.hips) - 1) / capture.rate
    if seconds < _SHORTEST or not (np.isfinite(capture.hips).all() and np.isfinite(capture.rotations).all()):
        return None
    clip = for_body(capture, body)
    poses = Poses(clip.poses.pelvis, continuous(clip.poses.rotations))
    lacking = _lacking_to_loop(body, poses, capture.rate) if seconds < _LONGEST_CYCLE else None
    cycle, rows = None, np.arange(0, len(poses.pelvis) - 1 + 1e-6, capture.rate / RATE)
    if lacking is not None:
        period = len(poses.pelvis) - 1 + lacking
        frames, before = round(period / capture.rate * RATE), math.ceil(2 * capture.rate / period)
        poses = _repeated(poses, lacking, 2 * before + 1)
        cycle = slice(before * frames, (before + 1) * frames)
        rows = np.arange((2 * before + 1.0) * frames) * period / frames
    blur = 0.8 * capture.rate / RATE if capture.rate > 1.5 * RATE else 0  # or a camera's jitter would alias
    pelvis, rotations = (sample(smooth(part, blur) if blur else part, rows) for part in poses)
    rotations[:, WRIST] = smooth(rotations[:, WRIST], 1)  # the noisiest joints
    poses = _travelling(body, Poses(pelvis, normalise(rotations)))
    return Prepared(replace(clip, rate=RATE, body=body, poses=poses, extras=rotations[:, :0]), cycle)


def _lacking_to_loop(body: Body, poses: Poses, rate: float) -> int | None:
    """By how many samples a take that was made to loop stops short of its first pose."""
    shapes = (joint_positions(body.joints, poses) - poses.pelvis[:, None]).reshape(len(poses.pelvis), -1)
    step = (shapes[1] - shapes[0] + shapes[-1] - shapes[-2]) / 2
    gaps = [np.linalg.norm(shapes[-1] + lacking * step - shapes[0]) for lacking in range(2)]
    is_steady = np.linalg.norm(shapes[1] - shapes[0] - step) < 0.6 * np.linalg.norm(step) + 0.03 / rate
    return int(np.argmin(gaps)) if is_steady and min(gaps) < 0.6 * np.linalg.norm(step) * rate / RATE + 0.005 else None


def _repeated(poses: Poses, lacking: int, times: int) -> Poses:
    pelvis, rotations = poses
    if lacking:
        onward = (pelvis[1] - pelvis[0] + pelvis[-1] - pelvis[-2]) / 2
        pelvis, rotations = np.vstack([pelvis, pelvis[-1] + onward]), continuous(np.vstack([rotations, rotations[:1]]))
    phases, travel = np.linspace(-0.5, 0.5, len(pelvis)), pelvis[-1] - pelvis[0]
    pelvis = pelvis - np.outer(phases, travel * UP)
    rotations = rotations - np.multiply.outer(phases, rotations[-1] - rotations[0])
    laps = [pelvis[:-1] + lap * travel * (1, 1, 0) for lap in range(times + 1)]
    return Poses(np.concatenate(laps), np.tile(rotations[:-1], (times + 1, 1, 1)))


def _travelling(body: Body, poses: Poses) -> Poses:
    """Give back the travel of a cycle on the spot or a treadmill, and the sway of a pelvis kept at the origin."""
    ankles, pelvis = joint_positions(body.joints, poses)[:, ANKLE], poses.pelvis.copy()
    if np.ptp(pelvis[:, 2]) < _PINNED / 10:
        pelvis[:, 2] -= smooth(ankles[..., 2].min(axis=1), 1)
    heights, velocities = ankles[..., 2], derivative(ankles[..., :2], 1 / RATE)
    lower = heights <= heights.min(axis=1, keepdims=True) + 0.005
    ground = np.median(velocities[lower & (heights <= np.percentile(heights, 30))], axis=0)
    own = np.hypot(*(pelvis[-1] - pelvis[0])[:2]) * RATE / len(pelvis)
    if np.hypot(*ground) > _TREADING + 2 * own:
        along = velocities @ normalise(ground)  # a foot also skims the floor on its way forward
        ground = np.median(velocities[(along > 0) & (heights <= np.percentile(heights[along > 0], 50))], axis=0)
        pelvis[:, :2] -= np.outer(np.arange(len(pelvis)) / RATE, ground)
    elif np.ptp(pelvis[:, :2], axis=0).max() < _PINNED:
        pelvis[:, :2] -= smooth(ankles[..., :2].mean(axis=1), 2)
    return Poses(pelvis, poses.rotations)


def _sole_normals(clip: AnimationClip) -> list[Floats]:
    """For each foot, up in its own axes on the frames when it must be flat: low, and neither moving nor turning."""
    ankles, feet = joint_positions(clip.body.joints, clip.poses)[:, ANKLE], clip.poses.rotations[:, ANKLE]
    speeds = np.linalg.norm(derivative(ankles, 1 / RATE), axis=2)
    turning = 2 * np.linalg.norm(derivative(feet, 1 / RATE), axis=2)
    flat = (speeds < 0.15) & (turning < 0.7) & (ankles[..., 2] < ankles[:, ::-1, 2] + 0.02)
    flat &= (clip.poses.pelvis[:, 2, None] - ankles[..., 2]) > 0.85 * clip.body.leg_length
    return [rotate(feet[flat[:, side], side] * (1, -1, -1, -1), UP) for side in range(2)]


def flat_footed(clips: Sequence[AnimationClip]) -> list[AnimationClip]:
    """Return one performer's clips with the soles level when they stand. A skeleton alone does not show that."""
    normals, flattened = [_sole_normals(clip) for clip in clips], []
    usual = []
    for side in range(2):
        known = [np.median(own[side], axis=0) for own in normals if len(own[side]) >= 5]
        usual.append(np.median(known, axis=0) if known else None)
    for clip, own in zip(clips, normals):
        rotations = clip.poses.rotations.copy()
        facing = np.column_stack([clip.poses.pelvis[:, :2], yaw_of(rotations[:, PELVIS])])
        for side, (ankle, ball) in enumerate(zip(ANKLE, BALL)):
            normal = np.median(own[side], axis=0) if len(own[side]) >= 10 else usual[side]
            if normal is None:  # runs alone: then it is flattest at its lowest
                low = joint_positions(clip.body.joints, clip.poses)[:, ankle, 2].argmin()
                normal = rotate(rotations[low, ankle] * (1, -1, -1, -1), UP)
            rotations[:, ankle] = compose(rotations[:, ankle], shortest_arc(UP, normal))
            # Recorded toes are noise, or missing.
            pitch = trace_foot(clip.body, from_root(Poses(clip.poses.pelvis, rotations), facing), side, True).pitch
            rotations[:, ball] = compose(rotations[:, ankle], from_axis_angle(X, -np.clip(pitch, 0, _TOE_BEND)))
        flattened.append(replace(clip, poses=Poses(clip.poses.pelvis, rotations), own=True))
    return flattened


def motion_of(clip: AnimationClip) -> RootedFrames:
    """Return a prepared, flat-footed clip from its own root."""
    root, (pelvis, rotations) = clip.root, from_root(clip.poses, clip.root)
    steps = np.diff(root, axis=0)
    moves = rotate(from_axis_angle(Z, -root[:-1, 2]), steps)  # which leaves the turn, in the place of z, alone
    pelvis[:, 2] -= clip.floor
    climbs = derivative(smooth(clip.floor, 0.6 * RATE), 1 / RATE)
    moves = np.vstack([moves, moves[-1]])
    pops = _pops(clip, np.hypot(moves[:, 0], moves[:, 1]) * RATE)
    local = within_limits(to_local(rotations), {joint: USUAL_LIMITS[joint] for joint in _LIMITED}, RATE)
    return RootedFrames(pelvis, continuous(to_world(local)), moves, clip.contacts, climbs, pops)


def _pops(clip: AnimationClip, speeds: Floats) -> Flags:
    """Where markers were swapped or lost."""
    jumps = np.linalg.norm(np.diff(joint_positions(clip.body.joints, clip.poses), 2, axis=0), axis=2).max(axis=1)
    turns = 2 * np.linalg.norm(np.diff(continuous(clip.poses.rotations), 2, axis=0), axis=2).max(axis=1)
    popped = np.maximum(jumps / _POP, turns / _POP_TURN) > 0.6 + 0.25 * np.minimum(speeds[1:-1], 6)
    return np.convolve(np.pad(popped, 1), np.ones(3), "same") > 0
