"""Where a motion takes the body, and when its feet are on the ground."""

import math

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.skeleton import CHEST, PELVIS, Body, Poses
from ...maths.filters import derivative, smooth
from ...maths.rotations import Z, compose, from_axis_angle, rotate
from .contacts import trace_foot

_STILL, _FASTER = 0.33, 0.2  # legs a second at which a foot may move and be down, and more for each that the body does
_LOW = 0.045  # of the leg's length, above the floor
_NO_STEP = 0.05  # of the leg's length: a foot that goes no further has only rocked


def spans_of(flags: Flags) -> Ints:
    """Return the (n, 2) start and stop of each unbroken run of true flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _smooth_onward(values: Floats, half: float) -> Floats:
    """Smoothing that keeps the speed at both ends."""
    spare = math.ceil(half)
    return smooth(np.pad(values, ((spare, spare), (0, 0)), "reflect", reflect_type="odd"), half)[spare:-spare]


def root_track(poses: Poses, rate: float) -> Floats:
    """Return the (samples, 3) x, y and unwrapped yaw of the body, less the sway of its steps."""
    # Hips and shoulders swing against each other.
    left = rotate(poses.rotations[:, [PELVIS, CHEST]], np.array([1.0, 0, 0]))
    left = 2 * left[:, 0] + left[:, 1]
    yaws = np.unwrap(np.arctan2(left[:, 1], left[:, 0]))[:, None]
    return np.hstack([_smooth_onward(poses.pelvis[:, :2], 0.35 * rate), _smooth_onward(yaws, 0.45 * rate)])


def from_root(poses: Poses, root: Floats) -> Poses:
    """Return the poses from the (samples, 3) x, y and yaw of a root track, so that they face -Y on the spot."""
    undo = from_axis_angle(Z, -root[:, 2])
    return Poses(rotate(undo, poses.pelvis - root * (1, 1, 0)), compose(undo[:, None], poses.rotations))


def ball_prints(body: Body, side: int, base: Floats, yaws: Floats) -> Floats:
    """Return the (samples, 3) ground under the ball of a foot, on which it pivots, from that under its ankle."""
    return base + rotate(from_axis_angle(Z, yaws), np.array([0, body.soles[side].outline[2, 0, 1], 0]))


def ground_contacts(body: Body, poses: Poses, root: Floats, rate: float, own: bool) -> tuple[Flags, Floats]:
    """Return whether each foot is down, as (samples, 2), and the floor's height, which drifts in many recordings.

    Unless the motion is the body's `own`, how its feet lie flat is guessed.
    """
    local, turn, leg = from_root(poses, root), from_axis_angle(Z, root[:, 2]), body.leg_length
    traces = [trace_foot(body, local, side, own) for side in range(2)]
    balls = np.stack([ball_prints(body, side, foot.base, foot.yaw) for side, foot in enumerate(traces)], axis=1)
    balls = rotate(turn[:, None], balls) + (root * (1, 1, 0))[:, None]
    speeds = np.linalg.norm(derivative(balls[..., :2], 1 / rate), axis=2)
    limit = _STILL * leg + _FASTER * np.linalg.norm(derivative(root[:, :2], 1 / rate), axis=1)
    still, heights = speeds < limit[:, None], balls[..., 2]
    lowest = heights.min(axis=1)
    known = np.flatnonzero((still & (heights < lowest[:, None] + 0.01 * leg)).any(axis=1))
    if not len(known):
        return np.zeros(still.shape, np.bool_), np.full(len(lowest), lowest.min())
    floor = smooth(np.interp(np.arange(len(lowest)), known, lowest[known]), 0.3 * rate)
    down = still & (heights < floor[:, None] + _LOW * leg)
    for side in range(2):
        for start, stop in spans_of(~down[:, side]).tolist():
            way = balls[max(start - 1, 0) : stop + 1, side]
            down[start:stop, side] = np.linalg.norm(way - way[0], axis=1).max() < _NO_STEP * leg
        for start, stop in spans_of(down[:, side]).tolist():
            down[start:stop, side] = stop - start > 0.04 * rate and (
                stop - start > 0.12 * rate or not down[start:stop, 1 - side].all() or start == 0 or stop == len(down)
            )
    return down, floor
