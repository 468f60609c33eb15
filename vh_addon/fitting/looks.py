"""How people who stand turn their heads: how far, how fast, and for how long they hold a look."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..animation.clips.retarget import Capture
from ..base.arrays import Flags, Floats
from ..character.skeleton import CHEST, HEAD, PELVIS
from ..maths.filters import derivative, smooth
from ..maths.rotations import inverse, rotate

QUANTILES = np.linspace(0.05, 0.95, 10)
_SHORTEST = 3.0  # seconds
_STILL, _UPRIGHT = 0.4, 0.85  # leg lengths a second, and the cosine of the chest's tilt
_MOVING, _LEAST_TURN, _WIDE = np.radians([8, 6, 30])  # a second; and a whole turn
_MIDDLE = 0.507  # of an eased turn's time, in which it goes from a tenth to nine tenths of its way
_FEWEST_TURNS = 20


def stays_put(capture: Capture) -> bool:
    """Whether someone stands or sits on one spot, upright for the most part, for a few seconds or more."""
    if len(capture.hips) < _SHORTEST * capture.rate:
        return False
    speeds = np.hypot(*derivative(smooth(capture.hips[:, :2], 0.5 * capture.rate), 1 / capture.rate).T)
    upright = rotate(capture.rotations[:, CHEST], np.array([0.0, 0, 1]))[:, 2] > _UPRIGHT
    return bool(np.quantile(speeds, 0.95) < _STILL * capture.performer.leg_length and upright.mean() > 0.9)


def runs(flags: Flags) -> Iterator[tuple[int, int]]:
    """Yield the first index of each run of true values, and the one after its last."""
    return map(tuple, np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist())


def facing(capture: Capture, joint: int) -> Floats:
    """Return (samples, 2) radians by which a joint faces to the left of the pelvis and down, from its usual way."""
    ahead = rotate(capture.rotations[:, joint], np.array([0.0, -1, 0]))
    left, back, _ = rotate(inverse(capture.rotations[:, PELVIS]), ahead).T
    angles = smooth(np.column_stack([np.arctan2(left, -back), -np.arcsin(ahead[:, 2].clip(-1, 1))]), capture.rate / 15)
    return np.asarray(angles - np.median(angles, axis=0))


def _turns(yaw: Floats, rate: float) -> list[tuple[int, int, float, float]]:
    """Each turn's first and last sample, its radians and its seconds."""
    speed, found = derivative(yaw, 1 / rate), []
    for first, stop in sorted([*runs(speed > _MOVING), *runs(speed < -_MOVING)]):
        if (done := np.abs(yaw[first:stop] - yaw[first]))[-1] > _LEAST_TURN:
            early, late = np.interp(done[-1] * np.array([0.1, 0.9]), done, np.arange(len(done)) / rate)
            found.append((first, stop - 1, done[-1], (late - early) / _MIDDLE))
    return found


def fit_looks(captures: Sequence[Capture]) -> dict[str, Floats] | None:
    """Fit the head's turns. Widths and dwells are quantiles, in radians and seconds."""
    turns, holds, wide = [], [], [np.empty((0, 2))]
    for capture in filter(stays_put, captures):
        head, chest = facing(capture, HEAD), facing(capture, CHEST)
        own = _turns(head[:, 0], capture.rate)
        turns += [turn[2:] for turn in own]
        for (_, first, *_), (last, *_) in pairwise(own):
            if last - first > 0.3 * capture.rate:  # any shorter, and it shakes its head
                holds.append(((last - first) / capture.rate, *head[first:last].mean(axis=0)))
        wide.append(np.column_stack([head[:, 0], chest[:, 0]]))
    head_yaws, chest_yaws = np.concatenate(wide).T
    if len(holds) < _FEWEST_TURNS or not (far := np.abs(head_yaws) > _WIDE).any():
        return None
    (sizes, seconds), (dwells, yaws, pitches) = np.transpose(turns), np.transpose(holds)
    return {
        "turn_seconds": np.polyfit(sizes, seconds, 1)[::-1],  # for any turn, and for each radian
        "dwells": np.quantile(dwells, QUANTILES),
        "widths": np.quantile(np.abs(yaws), QUANTILES),
        "pitches": np.quantile(pitches, QUANTILES),
        "chest_share": np.array([np.mean(chest_yaws[far] / head_yaws[far])]),  # of a wide look
    }
