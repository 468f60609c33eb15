"""Finding the part of a recording that is motion, and making a stretch of it loop."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...character.rig import Recording
from ...maths.filters import sample

_LONGEST_LEAD_IN = 12  # samples


def without_lead_in(recording: Recording) -> Recording:
    """Return the recording without opening reference poses and empty frames, which end in an impossible jump."""
    jumps = np.linalg.norm(np.diff(recording.heads, axis=0), axis=2).max(axis=1)
    early = min(_LONGEST_LEAD_IN, len(jumps) // 4)
    if not early:
        return recording
    size = np.ptp(recording.heads[-1], axis=0).max()
    sudden = np.flatnonzero(jumps[:early] > max(4 * np.percentile(jumps[early:], 95), 0.05 * size))
    first = sudden[-1] + 1 if len(sudden) else 0
    return replace(recording, rotations=recording.rotations[first:], heads=recording.heads[first:])


def best_loop(shapes: Floats, rate: float) -> tuple[int, int]:
    """Find the first and last of (samples, …) shapes, `rate` a second, that loop best and keep most of the clip."""
    flat = shapes.reshape(len(shapes), -1)
    # A clip that was made to loop may stop a frame short of its first pose.
    if np.linalg.norm(flat[-1] - flat[0]) <= np.linalg.norm(np.diff(flat, axis=0), axis=1).max() * max(rate / 20, 1.5):
        return 0, len(flat) - 1
    features = np.hstack([flat, 0.1 * rate * np.gradient(flat, axis=0)])
    starts = np.unique(np.linspace(0, 0.3 * (len(flat) - 1), 60).astype(int))
    ends = len(flat) - 1 - starts
    gaps = np.linalg.norm(features[starts, None] - features[ends], axis=2)
    start, end = np.unravel_index(gaps.argmin(), gaps.shape)
    return int(starts[start]), int(ends[end])


def closed(values: Floats, first: float, last: float, samples: int) -> Floats:
    """Return rows `first` to `last` as a (samples, …) loop, with the gap between its ends spread over its length."""
    phases = np.linspace(0, 1, samples)
    loop = sample(values, first + phases * (last - first))
    return loop - np.multiply.outer(phases - 0.5, loop[-1] - loop[0])


def around(loop: Floats, phases: Floats) -> Floats:
    """Sample a closed (samples, …) loop, whose last row is its first, at `phases`: 0 to 1 is once round."""
    return sample(loop, phases % 1 * (len(loop) - 1))


def softened(loop: Floats, half: float) -> Floats:
    """A closed loop averaged over `half` of its length each way, which rounds off the corners between keys."""
    offsets = np.linspace(-1, 1, 9)[1:-1]
    weights = 1 + np.cos(np.pi * offsets)
    phases = np.linspace(0, 1, len(loop))
    return np.tensordot(weights / weights.sum(), around(loop, phases + half * offsets[:, None]), 1)
