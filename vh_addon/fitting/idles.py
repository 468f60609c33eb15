"""How people who wait hold their trunks, and how often and how fast they move their weight, hands and feet.

A carriage is 11 numbers: the hips' way left and back from the feet, in leg lengths, and then radians of pitch, roll and
yaw of the pelvis, the chest and the head, each from the way that the feet face.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..animation.clips.retarget import Capture, for_body
from ..base.arrays import Floats
from ..character.skeleton import ANKLE, CHEST, HEAD, HIP, KNEE, PELVIS, WRIST, joint_positions
from ..maths.filters import derivative, sample, smooth
from ..maths.rotations import Z, compose, from_axis_angle, inverse, normalise, rotate, yaw_of

_RATE = 12
_SHORTEST, _ENOUGH = 5, 60  # seconds: of one recording, and of all
_MODES = 4
_MIRROR = np.array([-1, 1, *(1, -1, -1) * 3])
_LEVERS = np.array([1, 1, *(0.2,) * 3, *(0.35,) * 3, *(0.1,) * 3])  # leg lengths that the skin moves for each unit
_ROLL, _HEAD_YAW = 3, 10
# In leg lengths, and leg lengths a second: the least way that counts as a move, and the speed of one under way.
_SHIFT, _STEP, _ADJUSTMENT, _REACH = (0.04, 0.02), (0.05, 0.1), (0.05, 0.07), 0.25


class _Wait(NamedTuple):
    seated: bool
    carriage: Floats  # (samples, 11)
    wrists: Floats  # (samples, 2, 3), from the hips and in their axes
    stance: Floats  # (samples, 3), from the right ankle to the left


def fit_idles(captures: Sequence[Capture]) -> dict[str, Floats] | None:
    """Fit the life of those who wait to the captures in which someone stays in one place with hands mostly at rest."""
    waits = [wait for capture in captures if (wait := _wait_in(capture))]
    standing = [wait for wait in waits if not wait.seated]
    jointed = [wait for wait in standing if np.ptp(wait.carriage[:, _ROLL]) > 1e-3]  # a tracker may fix the hips
    seconds = sum(len(wait.carriage) for wait in standing) / _RATE
    shifts = np.concatenate([_moves(wait.carriage[:, :1], *_SHIFT) for wait in standing] or [np.empty((0, 3))])
    shifting = [wait.carriage for wait in jointed if len(_moves(wait.carriage[:, :1], *_SHIFT))]
    if seconds < _ENOUGH or len(shifts) < 4 or not shifting:
        return None
    hands = [[_moves(wait.wrists[:, side], *_ADJUSTMENT) for side in range(2)] for wait in standing]
    reaches = np.concatenate([moves for pair in hands for moves in pair])
    occasions = np.concatenate([_occasions(np.concatenate(pair)) for pair in hands])
    if len(reaches) < 8:
        return None

    slope = np.median([np.polyfit(carriage[:, 0], carriage, 1)[0] for carriage in shifting], axis=0) * (_MIRROR < 0)
    rest = [wait.carriage - np.outer(wait.carriage[:, 0], slope) for wait in jointed]
    sway, sway_seconds = _modes(rest)
    sitting = [wait.carriage * (np.arange(11) > 4) for wait in waits if wait.seated]
    seated_sway, seated_seconds = _modes(sitting or [each * (np.arange(11) > 4) for each in rest])
    steps = sum(len(_occasions(_moves(wait.stance, *_STEP))) for wait in standing)
    counts = [len(shifts), steps, (occasions < _REACH).sum(), (occasions >= _REACH).sum()]
    return {
        "weight": slope * np.median(shifts[:, 2]) / 2,  # the carriage with the weight on the left leg
        "weight_seconds": np.percentile(shifts[:, 1], (25, 75)),
        "sway": sway,
        "sway_seconds": sway_seconds,
        "seated_sway": seated_sway,
        "seated_sway_seconds": seated_seconds,
        # From one to the next: shifts of weight, steps, and a hand's small and large moves.
        "intervals": seconds / np.maximum(counts, 1),
        # A hand takes the second number of seconds, and the first for each root of the leg lengths that it goes.
        "reach_seconds": np.polyfit(np.sqrt(reaches[:, 2]), reaches[:, 1], 1),
    }


def _wait_in(capture: Capture) -> _Wait | None:
    if len(capture.hips) < _SHORTEST * capture.rate:
        return None
    body, at = capture.performer, np.arange(0, len(capture.hips) - 1, capture.rate / _RATE)
    poses = for_body(capture, body).poses
    joints = sample(smooth(joint_positions(body.joints, poses), 0.1 * capture.rate), at) / body.leg_length
    rotations = normalise(sample(smooth(poses.rotations, 0.1 * capture.rate), at))
    hips, feet = joints[:, HIP].mean(axis=1), joints[:, ANKLE].mean(axis=1)
    wrists = rotate(inverse(from_axis_angle(Z, yaw_of(rotations[:, :1]))), joints[:, WRIST] - hips[:, None])
    is_upright = np.percentile((hips - feet)[:, 2], 10) > 0.93
    is_seated = np.percentile(np.abs(hips[:, 2] - joints[:, KNEE, 2].mean(axis=1)), 90) < 0.2
    stays = np.percentile(_speeds(smooth(hips, _RATE / 2)), 75) < 0.25
    rests = np.median(_speeds(wrists).max(axis=1)) < 0.2
    is_up = np.median(joints[:, HEAD, 2] - hips[:, 2]) > 0.5
    if not (stays and rests and is_up and (is_upright or is_seated)):
        return None
    left = rotate(rotations[:, ANKLE], np.array([1.0, 0, 0])).sum(axis=1)
    undo = from_axis_angle(Z, -np.arctan2(left[:, 1], left[:, 0]))
    turns = compose(undo[:, None], rotations[:, [PELVIS, CHEST, HEAD]])
    up = rotate(compose(from_axis_angle(Z, -yaw_of(turns)), turns), np.array([0.0, 0, 1]))
    angles = np.stack([np.arctan2(-up[..., 1], up[..., 2]), np.arcsin(up[..., 0]), yaw_of(turns)], axis=-1)
    carriage = np.column_stack([rotate(undo, hips - feet)[:, :2], angles.reshape(-1, 9)])
    carriage[:, _HEAD_YAW] = 0  # where the head looks is no part of this
    return _Wait(bool(is_seated), carriage, wrists, joints[:, ANKLE[0]] - joints[:, ANKLE[1]])


def _speeds(points: Floats) -> Floats:
    return np.asarray(np.linalg.norm(derivative(points, 1 / _RATE), axis=-1))


def _moves(points: Floats, least: float, speed: float) -> Floats:
    """Rows of start and length in seconds, and the furthest way gone, for each spell of motion."""
    edges = np.flatnonzero(np.diff(_speeds(points) > speed, prepend=False, append=False)).reshape(-1, 2)
    ways = [np.linalg.norm(points[first:stop] - points[first], axis=1) for first, stop in edges]
    moves = [(first / _RATE, (way.argmax() + 1) / _RATE, way.max()) for (first, _), way in zip(edges, ways)]
    return np.reshape([move for move in moves if move[2] > least], (-1, 3))


def _occasions(moves: Floats) -> Floats:
    """The longest way of each cluster of moves, such as both hands' together, or one's there and back."""
    moves = moves[moves[:, 0].argsort()]
    firsts = np.flatnonzero(np.diff(moves[:, 0], prepend=-np.inf) > 2)
    return np.maximum.reduceat(moves[:, 2], firsts) if len(moves) else moves[:, 2]


def _modes(carriages: list[Floats]) -> tuple[Floats, Floats]:
    """The principal components, each one standard deviation long, and the seconds in which each forgets its past."""
    centred = [carriage - np.median(carriage, axis=0) for carriage in carriages]
    pooled = np.concatenate(centred)
    most = np.percentile(np.abs(pooled), 95, axis=0)  # a rare stoop is no sway
    centred = [np.clip(carriage, -most, most) * _LEVERS for carriage in centred]
    pooled = np.concatenate([*centred, *(carriage * _MIRROR for carriage in centred)])
    variances, axes = np.linalg.eigh(pooled.T @ pooled / len(pooled))
    axes = axes[:, ::-1].T[:_MODES]
    axes = axes * np.sign(axes[np.arange(_MODES), np.abs(axes).argmax(axis=1)])[:, None]
    scores = [carriage @ axes.T for carriage in centred]
    lags = np.array([sum((each[lag:] * each[: len(each) - lag]).sum(axis=0) for each in scores) for lag in range(48)])
    seconds = (np.minimum.accumulate(lags) > lags[0] / np.e).sum(axis=0) / _RATE
    return np.sqrt(np.maximum(variances[::-1][:_MODES, None], 0)) * axes / _LEVERS, np.maximum(seconds, 0.5)
