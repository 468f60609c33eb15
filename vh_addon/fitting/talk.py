"""Where speakers put their hands and in what rhythm, and how listeners nod.

Motion alone does not tell a gesture from scratching one's head or holding a phone, so the takes are found by name.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..animation.clips.retarget import Capture
from ..base.arrays import Floats
from ..character.joint_limits import angles_of
from ..character.skeleton import CHEST, ELBOW, HEAD, SHOULDER, SIDES, WRIST, Poses, joint_positions, to_local
from ..maths.filters import derivative, smooth
from ..maths.rotations import inverse, rotate
from .looks import QUANTILES, facing, runs, stays_put

_TALKS = re.compile(r"talk|convers|present|speak|speech|explain|chat|argu|gestur", re.IGNORECASE)
_LISTENS = re.compile(r"listen(?!.*deny)|nod|agree", re.IGNORECASE)
_RAISED, _FAR_OUT = -0.78, 0.55  # arm lengths above the shoulder, and out from it, beyond which a hand points
_LIVELY, _STROKE = 0.03, 0.15  # arm lengths a second: a hand that holds something is stiller than the first
_FEWEST = 8


def _hand(capture: Capture, side: int) -> Floats:
    """(samples, 6): the wrist's arm lengths ahead of the shoulder, out and up; and its bend, side and twist."""
    joints = joint_positions(capture.performer.joints, Poses(capture.hips, capture.rotations))
    shoulder, elbow, wrist = (joints[:, joint[side]] for joint in (SHOULDER, ELBOW, WRIST))
    length = np.linalg.norm(elbow[0] - shoulder[0]) + np.linalg.norm(wrist[0] - elbow[0])
    left, back, up = rotate(inverse(capture.rotations[:, CHEST]), wrist - shoulder).T / length
    local = to_local(capture.rotations)
    angles = angles_of(WRIST[side], local[:, WRIST[side]])
    angles[:, 2] += angles_of(ELBOW[side], local[:, ELBOW[side]])[:, 2]
    return smooth(np.column_stack([-back, SIDES[side] * left, up, np.radians(angles)]), capture.rate / 20)


def _peaks(values: Floats, least: float) -> Floats:
    return np.flatnonzero((values[1:-1] > np.maximum(values[:-2], least)) & (values[1:-1] >= values[2:])) + 1.0


def _nods(captures: Sequence[Capture]) -> Floats:
    """Rows of seconds and radians, for each nod that another follows."""
    found = []
    for capture in captures:
        pitch = facing(capture, HEAD)[:, 1]
        peaks = _peaks(pitch - smooth(pitch, 0.5 * capture.rate), np.radians(0.5)).astype(int)
        found += [((b - a) / capture.rate, np.ptp(pitch[a:b])) for a, b in pairwise(peaks) if b - a < capture.rate]
    return np.reshape(found, (-1, 2))


def fit_talk(captures: Sequence[Capture]) -> dict[str, Floats] | None:
    """Fit the gesture space, as a mean and a factor of its covariance, and its rhythm, as quantiles of seconds."""
    places, beats, phrases, strokes = [], [], [], list[float]()
    for capture in (each for each in captures if _TALKS.search(each.name) and stays_put(each)):
        for side in range(2):
            hand, rate = _hand(capture, side), capture.rate
            speed = np.linalg.norm(derivative(hand[:, :3], 1 / rate), axis=1)
            for first, stop in runs((hand[:, 2] > _RAISED) & (hand[:, 0] > 0.1) & (hand[:, 1] < _FAR_OUT)):
                if stop - first > 0.8 * rate and np.median(speed[first:stop]) > _LIVELY:
                    own = hand[first:stop]
                    places.append(own[:: max(round(rate / 10), 1)])
                    beats.append(own - smooth(own, 0.45 * rate))
                    phrases.append((stop - first) / rate)
                    strokes += (np.diff(_peaks(-derivative(own[:, 2], 1 / rate), _STROKE)) / rate).tolist()
    nods = _nods([each for each in captures if _LISTENS.search(each.name) and stays_put(each)])
    if min(len(phrases), len(strokes), len(nods)) < _FEWEST:
        return None
    place, beat = np.concatenate(places), np.concatenate(beats)
    return {
        "hand": place.mean(axis=0),
        "hand_spread": np.linalg.cholesky(np.cov(place.T) + 1e-6 * np.eye(6)),
        "beat_spread": np.linalg.cholesky(np.cov(beat.T) + 1e-6 * np.eye(6)),
        "phrase_seconds": np.quantile(phrases, QUANTILES),
        "stroke_seconds": np.quantile(strokes, QUANTILES),
        "nod_seconds": np.quantile(nods[:, 0], QUANTILES),
        "nod_depths": np.quantile(nods[:, 1], QUANTILES),
    }
