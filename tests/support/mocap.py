"""Sagittal leg angles over one gait cycle, to compare a walk with motion capture."""

from itertools import pairwise

import numpy as np


def leg_angles(hip, knee, ankle, ball):
    """(frames, 3) hip, knee and ankle flexion in degrees, from joint positions. The foot's bone is taken as it is."""
    forward = hip[-1] - hip[0]
    forward = forward * (1, 1, 0) / np.hypot(*forward[:2])
    thigh, shin, foot = (
        np.degrees(np.arctan2((low - high) @ forward, (high - low)[:, 2]))
        for high, low in ((hip, knee), (knee, ankle), (ankle, ball))
    )
    return np.column_stack([thigh, thigh - shin, foot - shin - 90]), (ankle - hip) @ forward


def mean_cycle(hip, knee, ankle, ball):
    """(100, 3): the mean of all whole cycles, each from one furthest reach of the foot to the next."""
    angles, reach = leg_angles(hip, knee, ankle, ball)
    ahead = np.flatnonzero(reach > 0.6 * reach.max())
    runs = np.split(ahead, np.flatnonzero(np.diff(ahead) > 1) + 1)
    peaks = [run[reach[run].argmax()] for run in runs if run[0] > 0 and run[-1] < len(reach) - 1]
    cycles = [
        [np.interp(np.linspace(start, end, 100), np.arange(len(angles)), column) for column in angles.T]
        for start, end in pairwise(peaks)
    ]
    return np.mean(cycles, axis=0).T
