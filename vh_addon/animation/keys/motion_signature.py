"""A few numbers for each frame of a motion, which tell whether another is the same as far as both go.

A hash cannot: it changes with the last bit, and with one frame more.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ...base.arrays import Floats

if TYPE_CHECKING:  # they bring in numba
    from ...character.rig import Recording
    from ..performance import Performance

_MIXES = 2
_SAME = 2e-3  # metres; or about a fifth of a degree, of any one joint
# Smoothing looks past the last frame, so a longer shot ends a little otherwise.
_LAST_SECONDS, _SAME_AT_THE_END = 0.5, 0.1


@lru_cache(maxsize=64)
def _weights(count: int) -> Floats:
    """From 0.5 to 1.5 either way. The same in every release, unlike random numbers."""
    waves = np.sin(np.square(np.arange(1.0, count * _MIXES + 1))).reshape(count, _MIXES)
    return waves + np.copysign(0.5, waves)


def mixed(values: Floats) -> Floats:
    """Reduce (frames, …) values to (frames, 2) weighted sums."""
    rows = values.reshape(len(values), -1)
    return rows @ _weights(rows.shape[1])


def motion_signature(places: Floats, *channels: Floats) -> Floats:
    """Return (frames, 5) numbers that stand for a motion: (frames, 3) `places` in metres, and `mixed` channels."""
    return np.column_stack([places, sum(map(mixed, channels))])


def performance_signature(performance: "Performance", metres_per_unit: float) -> Floats:
    """Return the (frames, 5) signature of one agent's motion."""
    return motion_signature(performance.locations * metres_per_unit, performance.eulers, *performance.channels)


def clip_signature(recording: "Recording") -> list[float]:
    """Return a few numbers that change with a clip as it is read, whatever is made of it afterwards."""
    sums = (mixed(np.abs(each).reshape(1, -1))[0] for each in (recording.rotations, recording.heads))
    return [len(recording.heads) / recording.rate, *np.concatenate([*sums]).round(5).tolist()]


def signatures_agree(one: Floats, other: Floats, fps: float) -> bool:
    """Whether two signatures, which start on the same frame, are of one motion."""
    frames = min(len(one), len(other))
    allowed = np.full((frames, 1), _SAME)
    if len(one) != len(other):
        allowed[-round(_LAST_SECONDS * fps + 1) :] = _SAME_AT_THE_END
    return one.shape[1:] == other.shape[1:] and bool((np.abs(one[:frames] - other[:frames]) <= allowed).all())
