"""Fitting how the trunk answers starts, stops and turns.

The response is a regression of the trunk, averaged over a step, on what the path does a little before and after. What
is left, and depends on which foot goes first or comes down last, is averaged round those moments.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..animation.cast.assets import mannequin_rig
from ..animation.clips.retarget import Capture, for_body
from ..animation.clips.strides import headings
from ..animation.locomotion.transitions import AFTER_STOP, BEFORE_START, CURVE_RATE, LEFTWARD, path_signals
from ..animation.model.gait_examples import pose_angles
from ..animation.model.gait_vector import OFFSET, mirrored_pose
from ..base.arrays import Floats
from ..character.skeleton import ANKLE, HIP, SHOULDER, WRIST, Poses, joint_positions
from ..maths.filters import derivative, sample, smooth
from ..maths.rotations import X, Z, compose, continuous, from_axis_angle, normalise, rotate

_STEP = 0.55  # seconds
_RIDGE = 0.15  # of each signal's variance
_FEWEST = 3  # takes, starts and stops
_STILL, _TOP_SPEED = 0.2, 2.2  # m/s


class _Track:
    """A capture on the average mannequin, CURVE_RATE times a second."""

    def __init__(self, capture: Capture) -> None:
        body = mannequin_rig("average")[1].body
        whole = for_body(capture, body).poses
        at = np.arange(0, len(whole.pelvis) - 1, capture.rate / CURVE_RATE)
        self.poses = Poses(sample(whole.pelvis, at), normalise(sample(continuous(whole.rotations), at)))
        self.joints = joint_positions(body.joints, self.poses)
        self.path, self.yaw = _steady(self.poses.pelvis), _steady(headings(self.poses))
        velocity = rotate(from_axis_angle(Z, -self.yaw), derivative(self.path, 1 / CURVE_RATE))
        self.speed = np.hypot(velocity[:, 0], velocity[:, 1])
        hips = self.joints[:, HIP, 2].mean(axis=1) - self.joints[:, ANKLE, 2].min(axis=1)
        hands = self.joints[:, SHOULDER, 2] - self.joints[:, WRIST, 2]
        is_upright = hips.min() > 0.8 * body.leg_length and np.ptp(self.poses.pelvis[:, 2]) < 0.13
        walks = self.speed.max() < _TOP_SPEED and velocity[:, 1].max() < 2 * _STILL
        moves = self.speed.max() > 3 * _STILL or abs(self.yaw[-1] - self.yaw[0]) > 0.8
        self.is_plain = bool(is_upright and walks and moves and hands.min() > 0.3)
        self.veering = np.arctan2(-velocity[:, 0], -velocity[:, 1])  # radians from its way to where its hips face

    def angles(self, yaw: Floats) -> Floats:
        """(samples, TRUNK + 1, 3), from this heading. The offset is the pelvis's height alone."""
        angles = pose_angles(compose(from_axis_angle(Z, -yaw)[:, None], self.poses.rotations))
        return np.concatenate([angles, (self.poses.pelvis * (0, 0, 1))[:, None]], axis=1)


def _steady(values: Floats) -> Floats:
    spare = round(CURVE_RATE)
    padded = np.pad(values, [(spare, spare)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    return smooth(padded, _STEP * CURVE_RATE)[spare:-spare]


def fit_transitions(captures: Sequence[Capture]) -> dict[str, Floats] | None:
    """Return the response and the two curves, or None without several starts and stops of a walk."""
    tracks = [_Track(capture) for capture in captures if len(capture.hips) > 1.2 * capture.rate]
    tracks = [track for track in tracks if track.is_plain]
    starts, stops = ([curve for track in tracks for curve in _curves(track, way)] for way in (1, -1))
    if min(len(tracks), len(starts), len(stops)) < _FEWEST:
        return None
    return {"response": _response(tracks), "start": np.mean(starts, axis=0), "stop": np.mean(stops, axis=0)}


def _lead_of_the_hips(tracks: list[_Track]) -> float:
    """Seconds by which they turn before the way that one goes does, which is what a simulated heading follows."""
    turning = np.concatenate([derivative(each.yaw, 1 / CURVE_RATE) * (each.speed > 2 * _STILL) for each in tracks])
    return float(turning @ np.concatenate([track.veering for track in tracks]) / (turning @ turning + 1e-6))


def _response(tracks: list[_Track]) -> Floats:
    signals, answers, lead = [], [], _lead_of_the_hips(tracks)
    for track in tracks:
        yaw = sample(track.yaw, np.arange(len(track.yaw)) - lead * CURVE_RATE)
        own, angles = path_signals(track.path, yaw, CURVE_RATE), _steady(track.angles(yaw))
        # Each take has its own symmetrical posture, and the walk's tables already hold what speed does.
        known = np.column_stack([np.ones(len(own)), track.speed])
        even = (angles + mirrored_pose(angles)) / 2
        answers.append(angles - (known @ np.linalg.pinv(known) @ even.reshape(len(own), -1)).reshape(even.shape))
        signals.append(own - known @ np.linalg.pinv(known) @ own * ~LEFTWARD)
    inputs, outputs = np.concatenate(signals), np.concatenate(answers)
    inputs = np.concatenate([inputs, inputs * np.where(LEFTWARD, -1, 1)])
    normal = inputs.T @ inputs
    pulls = inputs.T @ np.concatenate([outputs, mirrored_pose(outputs)]).reshape(len(inputs), -1)
    return np.linalg.solve(normal + _RIDGE * np.diag(normal.diagonal() + 1e-6), pulls).reshape(-1, OFFSET + 1, 3)


def _curves(track: _Track, way: int) -> Iterator[Floats]:
    """The one-sided part of a start (1) or a stop (-1), as if it were the left foot's. A stop is a start backwards."""
    standing, moving = (round(seconds * CURVE_RATE) for seconds in (BEFORE_START if way > 0 else AFTER_STOP))
    ankles = track.joints[::way, ANKLE]
    speeds = np.linalg.norm(derivative(ankles, 1 / CURVE_RATE), axis=2)
    first = int((speeds.max(axis=1) > 2 * _STILL).argmax())
    rows = np.arange(first - standing, first + moving + 1).clip(0, len(ankles) - 1)
    yaw = track.yaw[::way][rows]
    if first < standing / 2 or track.speed[::way][0] > _STILL or np.ptp(yaw) > 0.35 or track.speed.max() < 3 * _STILL:
        return
    angles = track.angles(np.full(len(ankles), yaw[0]))[::way][rows]
    angles[:, OFFSET, X] = rotate(from_axis_angle(Z, -yaw[0]), track.poses.pelvis[::way][rows])[:, X]
    one_sided = (angles - angles[0] - mirrored_pose(angles - angles[0])) / 2
    yield one_sided if speeds[first].argmax() == 0 else -one_sided
