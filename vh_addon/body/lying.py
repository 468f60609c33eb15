"""A body that is off its feet: one that kneels, crawls, sits on the ground or lies on it."""

import numpy as np

from ..arrays import Floats
from .curves import blur, cover, ease
from .planting import sole_points
from .rotations import arc, compose, rotate, unit
from .skeleton import (
    ANKLE,
    BALL,
    CHEST,
    ELBOW,
    HEAD,
    HIP,
    JOINTS,
    KNEE,
    PELVIS,
    RIBS,
    SHOULDER,
    WAIST,
    WRIST,
    Body,
    Poses,
    joint_positions,
)

# The flesh round joints, in shares of a human's height.
_TRUNK = {PELVIS: 0.055, WAIST: 0.055, RIBS: 0.06, CHEST: 0.055, **dict.fromkeys(HIP.tolist(), 0.05)}
_TRUNK |= dict.fromkeys(SHOULDER.tolist(), 0.033)
_KNEE, _ELBOW, _WRIST, _FINGERS, _HAND = 0.033, 0.024, 0.018, 0.008, 0.1
_FLIGHT = 0.35  # seconds each way; a body that stays clear of the ground for longer is not flying, but badly fitted
_UP = np.array([0.0, 0, 1])


def off_feet(hips: Floats, knees: Floats, ankles: Floats, leg: float) -> Floats:
    """From 0 while the feet bear the body to 1 where they cannot. Each array holds (samples, 2) heights."""
    floor = ankles.min(axis=1)
    low, kneeling = (hips.mean(axis=1) - floor) / leg, (knees.min(axis=1) - floor) / leg
    return np.maximum(ease((0.36 - low) / 0.14), ease((0.14 - kneeling) / 0.1))


def is_prone(body: Body, poses: Poses) -> bool:
    """Whether it is off its feet, with its trunk nearer level than upright, for most of the time."""
    joints = joint_positions(body.joints, poses)
    down = off_feet(joints[:, HIP, 2], joints[:, KNEE, 2], joints[:, ANKLE, 2], body.leg_length)
    trunk = unit(joints[:, SHOULDER].mean(axis=1) - joints[:, HIP].mean(axis=1))
    return bool(((down > 0.5) & (trunk[:, 2] < 0.4)).mean() > 0.7)


def flesh(body: Body, poses: Poses) -> tuple[Floats, Floats]:
    """Balls that stand for the trunk, the head and then the knees: (samples, n, 3) centres, and (n,) radii."""
    joints = joint_positions(body.joints, Poses(poses.pelvis, poses.turns[:, : len(JOINTS)]))
    skull = (body.height - body.joints[HEAD, 2]) / 2
    head = joints[:, HEAD] + rotate(poses.turns[:, HEAD], 0.8 * skull * _UP)
    radii = np.array([*(body.height * share for share in _TRUNK.values()), skull, *[_KNEE * body.height] * 2])
    return np.concatenate([joints[:, list(_TRUNK)], head[:, None], joints[:, KNEE]], axis=1), radii


def clearance(body: Body, poses: Poses) -> Floats:
    """The height of whatever would bear the body. Knees, hands and feet do only while they are under it."""
    centres, radii = flesh(body, poses)
    joints = joint_positions(body.joints, poses)
    bottoms, heights = centres[..., 2] - radii, joints[..., 2]
    arm = body.joints[SHOULDER[0], 2] - body.joints[WRIST[0], 2]
    hands = np.minimum(heights[:, WRIST] - _WRIST * body.height, heights[:, ELBOW] - _ELBOW * body.height)
    soles = [sole_points(body.soles[side], poses.turns[:, ANKLE[side]], poses.turns[:, BALL[side]]) for side in (0, 1)]
    tucked = np.linalg.norm((joints[:, ANKLE] - joints[:, HIP])[..., :2], axis=2) / body.leg_length
    props = [
        (bottoms[:, -2:], ease(((heights[:, HIP] - bottoms[:, -2:]) / body.leg_length - 0.3) / 0.2)),
        (hands, ease(((heights[:, SHOULDER] - hands) / arm - 0.3) / 0.2)),
        (heights[:, ANKLE] + np.array(soles)[..., 2].min(axis=2).T, ease((0.5 - tucked) / 0.2)),
    ]
    lowest = bottoms[:, :-2].min(axis=1)
    for bottom, propping in props:
        lowest = lowest + (propping * np.minimum(bottom - lowest[:, None], 0)).min(axis=1)
    return np.asarray(lowest)


def bedded(body: Body, poses: Poses, down: Floats, rate: float) -> Poses:
    """Another skeleton's motion, on this body's own thickness: neither in the ground at z = 0, nor hovering over it."""
    gap = clearance(body, poses)
    hovering = down * np.clip(-cover(-np.where(down < 0.5, gap.max(), gap), _FLIGHT * rate), 0, None)
    pelvis = poses.pelvis + np.outer(cover(np.maximum(-gap, 0), 0.05 * rate) - hovering, _UP)
    return Poses(pelvis, _with_arms_clear(body, pelvis, poses.turns))


def _with_arms_clear(body: Body, pelvis: Floats, turns: Floats) -> Floats:
    """Each part of an arm, from the shoulder on, is raised until its far end is out of the ground."""
    turns = turns.copy()
    for arm in zip(SHOULDER.tolist(), ELBOW.tolist(), WRIST.tolist()):
        for number, (joint, radius) in enumerate(zip(arm, (_ELBOW, _WRIST, _FINGERS))):
            length = body.joints[joint, 2] - body.joints[joint + 1, 2] if number < 2 else _HAND * body.height
            spare = joint_positions(body.joints, Poses(pelvis, turns))[:, joint, 2] - radius * body.height
            way = rotate(turns[:, joint], -_UP)
            rise = np.clip(-spare / length, way[:, 2], 1)
            level = np.sqrt((1 - rise**2) / np.maximum(1 - way[:, 2] ** 2, 1e-6))
            lift = arc(way, np.column_stack([way[:, :2] * level[:, None], rise]))
            turns[:, joint] = compose(lift, turns[:, joint])
    return turns


def tilt_of(centres: Floats, heights: Floats, fps: float) -> Floats:
    """The turn that lays a body on the plane through the ground's `heights` under its (frames, n, 3) centres."""
    across = centres[..., :2] - centres[..., :2].mean(axis=1, keepdims=True)
    spread = across.swapaxes(1, 2) @ across + 1e-3 * np.eye(2)
    slopes = np.linalg.solve(spread, across.swapaxes(1, 2) @ heights[..., None])[..., 0]
    return arc(_UP, np.insert(-blur(slopes.clip(-1, 1), 0.2 * fps), 2, 1, axis=1))
