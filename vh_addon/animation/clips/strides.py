"""Finding the strides in a motion, and lifting one out as a straight loop on the spot."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, PELVIS, Body, Poses, joint_positions
from ...maths.filters import smooth
from ...maths.rotations import Z, compose, from_axis_angle, normalise, rotate, yaw_of
from .loops import best_loop, closed, softened
from .retarget import AnimationClip

LOOP_SAMPLES = 97
_TURNING = np.radians(12)  # a second; a stride that turns faster is used in curves
_STEPPING = 0.12  # of the leg's length, by which the feet must pass each other


@dataclass(frozen=True, eq=False)
class Stride:
    """Two steps, with the mean travel and turning taken out. The last sample repeats the first."""

    first: float  # where in the motion it lies, in seconds
    seconds: float
    travel: Floats  # (2,): the pelvis's velocity, which is nothing in a clip that stays in place
    turning: float  # rad/s, to the left
    poses: Poses
    extras: Floats


def headings(poses: Poses) -> Floats:
    """Return the pelvis's unwrapped yaw on each sample."""
    return np.unwrap(yaw_of(poses.rotations[:, PELVIS]))


def shapes(body: Body, poses: Poses, yaws: Floats) -> Floats:
    """Joints' positions from the pelvis, facing -Y."""
    return rotate(from_axis_angle(Z, -yaws)[:, None], joint_positions(body.joints, poses) - poses.pelvis[:, None])


def _passes(body: Body, shape: Floats) -> list[float] | None:
    """The samples, with fractions, at which the left foot overtakes the right; None if the feet hardly part."""
    lead = shape[:, ANKLE[1], 1] - shape[:, ANKLE[0], 1]
    lead -= (lead.max() + lead.min()) / 2
    if lead.max() < _STEPPING * body.leg_length:
        return None
    clear = np.flatnonzero(np.abs(lead) > max(0.25 * lead.max(), 0.5 * _STEPPING * body.leg_length))
    passes = []
    for behind, ahead in pairwise(clear):
        if lead[behind] < 0 < lead[ahead]:
            before = behind + np.flatnonzero(lead[behind:ahead] < 0)[-1]
            passes.append(before + lead[before] / (lead[before] - lead[before + 1]))
    return passes


def _steady_shapes(body: Body, motion: AnimationClip) -> Floats:
    return shapes(body, motion.poses, smooth(headings(motion.poses), 0.4 * motion.rate))


def _strides(body: Body, motion: AnimationClip, passes: list[float] | None) -> list[Stride]:
    if passes is None:
        return []
    whole = [best_loop(shapes(body, motion.poses, headings(motion.poses)), motion.rate)] if len(passes) < 2 else []
    return [extract_loop(motion, first, last, LOOP_SAMPLES) for first, last in [*whole, *pairwise(passes)]]


def every_stride(body: Body, motion: AnimationClip) -> list[Stride]:
    """Return each stride in turn. A clip of a single cycle has one."""
    return _strides(body, motion, _passes(body, _steady_shapes(body, motion)))


def find_strides(body: Body, motion: AnimationClip) -> list[Stride]:
    """Find the best straight stride, then the sharpest to each side if it turns; none if the feet never pass."""
    shape = _steady_shapes(body, motion)
    passes = _passes(body, shape)
    strides = _strides(body, motion, passes)
    if passes is None or len(passes) < 2:
        return strides

    spans = np.column_stack([passes[:-1], passes[1:]])
    ends, usual = np.round(spans).astype(int), np.median(np.diff(passes))
    travel = np.array([stride.travel for stride in strides])
    faults = np.linalg.norm(shape[ends[:, 0]] - shape[ends[:, 1]], axis=2).mean(axis=1) * 10 / body.leg_length
    faults += np.abs(np.diff(motion.poses.pelvis[ends, 2])[:, 0]) * 3 / body.leg_length
    faults += np.abs(np.log(np.diff(passes) / usual)) + 2 * (np.abs(travel[:, 0]) + np.maximum(travel[:, 1], 0))
    turning = np.array([stride.turning for stride in strides])
    best = int((faults + 3 * np.abs(turning)).argmin())
    sound = np.where(faults < faults[best] + 1.5, turning, 0)
    curved = [int((side * sound).argmax()) for side in (1, -1) if (side * sound).max() > _TURNING]
    return [strides[best], *(strides[number] for number in curved)]


def extract_loop(motion: AnimationClip, first: float, last: float, samples: int) -> Stride:
    seconds, pelvis, count = max(last - first, 1) / motion.rate, motion.poses.pelvis, len(motion.poses.pelvis)
    facing = np.interp(np.linspace(first, last, samples), np.arange(count), headings(motion.poses))
    yaw_change = facing[-1] - facing[0]
    yaws = facing.mean() + yaw_change * ((np.arange(count) - first) / max(last - first, 1) - 0.5)
    steps = rotate(from_axis_angle(Z, -(yaws[1:] + yaws[:-1]) / 2), np.diff(pelvis, axis=0))
    straightened = pelvis[0] + np.concatenate([np.zeros((1, 3)), np.cumsum(steps, axis=0)])
    travel = np.array([np.diff(np.interp([first, last], np.arange(count), axis))[0] for axis in straightened.T[:2]])

    def looped(values: Floats) -> Floats:
        return softened(closed(values, first, last, samples), 0.024 / seconds)

    path = looped(straightened)
    path[:, :2] -= path[:-1, :2].mean(axis=0)
    rotations = normalise(looped(compose(from_axis_angle(Z, -yaws)[:, None], motion.poses.rotations)))
    poses = Poses(path, rotations * np.sign(rotations[..., :1].mean(axis=0)))
    extras = normalise(looped(motion.extras))
    return Stride(first / motion.rate, seconds, travel / seconds, yaw_change / seconds, poses, extras)
