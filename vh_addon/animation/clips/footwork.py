"""What a played clip does with its legs: whether it needs them, and when the feet of one that travels are down."""

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import HIP, Body, Poses, joint_positions
from ...maths.filters import running_max, smooth, smoothstep
from ...maths.rotations import Z, from_axis_angle, nlerp, yaw_of
from ..layers.foot_lock import posed_sole
from ..limbs import FOOT_JOINTS
from .travel import as_complex, eased, size_of

# In legs' lengths, or those a second.
_KICK, _CROUCH = 0.15, 0.25  # a foot's rise, and the hips' fall
_STEPPING, _BOUNCING, _SWAYING = 0.35, 0.15, 0.5  # mean speeds of the busier foot, and of the hips: up, and any way
_PLANTED, _SWINGING = 0.35, 0.5  # a foot that is faster than the first is lifting, and with the second added is up
_SLIPPING = 0.8  # at which the slower foot may yet be down, in a capture on other legs
_CLEARANCE = 0.075
_STANCE = 0.07  # seconds each way for which a foot must be still, to show where the floor is


def takes_whole_body(body: Body, poses: Poses, feet: Floats, down: Floats, rate: float) -> bool:
    """Whether a clip that stays in place tumbles, kicks, crouches, jumps, steps or dances. Arrays are as it holds."""
    hips, leg = joint_positions(body.joints, poses)[:, HIP].mean(axis=1), body.leg_length
    if down.max() > 0.5 or feet[..., 2].max() > _KICK * leg or hips[:, 2].min() < body.hip_height - _CROUCH * leg:
        return True
    if len(hips) < 2:
        return False
    moves, strides = (np.diff(points, axis=0) * rate / size_of(body) for points in (hips, feet))
    speeds = np.linalg.norm(strides, axis=2).max(axis=1), abs(moves[:, 2]), np.linalg.norm(moves, axis=1)
    return any(each.mean() > most for each, most in zip(speeds, (_STEPPING, _BOUNCING, _SWAYING)))


def swings(body: Body, root: Floats, rotations: Floats, feet: Floats, rate: float) -> Floats:
    """Return (samples, 2): 0 while some of a sole keeps its place on the ground, up to 1 where all of it moves on.

    `rotations` and `feet` are in the axes of the (samples, 3) `root`.
    """
    places, axes = as_complex(root), np.exp(1j * root[:, 2])
    slowest = []
    for side in range(2):
        sole = as_complex(feet[:, side, None] + posed_sole(body, side, rotations))
        paths = np.column_stack([eased(places + axes * point, 0.02 * rate) for point in sole.T])
        slowest.append(abs(np.gradient(paths, axis=0)).min(axis=1) - 0.15 * abs(np.gradient(places)))
    speeds = np.column_stack(slowest) * rate / body.leg_length
    speeds -= speeds.min(axis=1, keepdims=True).clip(0, _SLIPPING)  # something must bear the weight
    return smoothstep((speeds - _PLANTED) / _SWINGING)


def floor_under(body: Body, feet: Floats, swinging: Floats, rate: float) -> Floats:
    """Return the (samples,) height of the floor that a capture walked on, which may slope or be stairs."""
    rising = abs(np.gradient(smooth(feet[..., 2], 0.03 * rate), axis=0)) * rate > _PLANTED * body.leg_length
    is_down = running_max(np.maximum(swinging, rising), _STANCE * rate) < 0.5
    samples, lower = np.arange(len(feet)), feet[..., 2].argmin(axis=1)
    if not len(known := np.flatnonzero(is_down[samples, lower])):
        return np.zeros(len(feet))
    return smooth(np.interp(samples, known, feet[known, lower[known], 2]), 0.25 * rate)


def with_less_roll(rotations: Floats, shortness: float, down: Floats) -> Floats:
    """Return a clip's rotations for feet far longer than its own, which are `shortness` of them and must tip less."""
    rotations, level = rotations.copy(), (1 - min(1.15 * shortness, 1)) * (1 - down)
    for joints in FOOT_JOINTS:
        flat = from_axis_angle(Z, yaw_of(rotations[:, joints[:1]]))
        rotations[:, joints] = nlerp(rotations[:, joints], flat, level[:, None])
    return rotations


def lifted(body: Body, heights: Floats, swinging: Floats) -> Floats:
    """Return the soles' (samples, 2) heights with each clear of the ground while it swings, as it would else skate."""
    return np.maximum(heights, _CLEARANCE * size_of(body) * swinging)
