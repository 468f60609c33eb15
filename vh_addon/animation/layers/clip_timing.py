"""When each played clip shows, how strongly, and at which of its samples."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...base.arrays import Floats
from ...maths.filters import running_max, smoothstep
from ...shot.clock import STEP
from ...shot.model import Clip
from ...take.records import HEAD, NODDING, TALKING, Gesture, Play

_FADE, _QUICKEST_FADE = 0.5, 0.25  # seconds
_JOINED = 0.3  # seconds; after a shorter pause, one clip fades straight into the next
_BRAKING = 0.1  # seconds in which a clip that does not loop comes to rest
RISING = 1.0  # seconds in which one who is down gets up
_FEET_FIRST = 0.1  # seconds for which it then stands, before it moves
_STIRRING = 0.05  # m/s
_LYING_STILL = frozenset({HEAD, NODDING, TALKING})
_STILL = 0.25  # m/s; any faster, and the legs are left to walk


class Timed(Protocol):
    @property
    def seconds(self) -> float: ...

    @property
    def loops(self) -> bool: ...

    @property
    def ends_down(self) -> bool: ...


class Layer(NamedTuple):
    clip: Clip
    frames: slice
    progress: Floats  # how far through the clip, 0 to 1
    weights: Floats  # over the layers before it


def standing_times(times: Floats, speeds: Floats, gestures: Sequence[Gesture]) -> Floats:
    """Return the sorted seconds at which a body must stand, to move or use its limbs. `speeds` are m/s at `times`."""
    skills = [each.start for each in gestures if not _LYING_STILL.issuperset(each.parts)]
    return np.sort(np.append(times[speeds > _STIRRING], skills))


def lay_out(
    plays: Sequence[Play], clips: Mapping[Clip, Timed], times: Floats, stirs: Floats
) -> tuple[list[Layer], Floats]:
    """Return the layers in order, and their (frames,) weight over the gait. `times` and `stirs` are in seconds.

    A clip that ends down is held until the next one, or until the body gets up for the next of its `stirs`.
    """
    layers, whole, rounds, until = [], np.zeros(len(times)), list(_rounds(plays, clips)), -np.inf
    for number, (clip, start, end) in enumerate(rounds):
        timed, fade = clips[clip], min(max(0.4 * (end - start), _QUICKEST_FADE), _FADE)
        following = rounds[number + 1].start if number + 1 < len(rounds) else np.inf
        follows, until, out = start - until < _JOINED, end, fade
        if timed.ends_down:
            stir = min(stirs[stirs >= end], default=np.inf)
            out = min(max(stir - end, fade), RISING)
            until = max(end, min(stir - out / 2 - _FEET_FIRST, following))
        leads = following < until + _JOINED
        frames = slice(*np.searchsorted(times, (start if start else -np.inf, until + _JOINED + max(out, _FADE))))
        since = times[frames] - start
        rising = smoothstep(since / fade) if start else np.ones(len(since))
        falling = 1 if leads else smoothstep((until - times[frames]) / out + 0.5)
        so_far = whole[frames] + (1 - whole[frames]) * rising if follows else rising
        whole[frames] = so_far * falling if follows else np.maximum(whole[frames], so_far * falling)
        if timed.ends_down or not timed.loops:
            stop = end - start if timed.loops else timed.seconds
            late = np.clip(since - stop + _BRAKING, 0, 2 * _BRAKING)
            since = np.minimum(since, stop + _BRAKING) - late**2 / (4 * _BRAKING)
        progress = since / timed.seconds % 1 if timed.loops else since / timed.seconds
        layers.append(Layer(clip, frames, progress, rising if follows else np.ones(len(since))))
    return layers, whole


def _rounds(plays: Sequence[Play], clips: Mapping[Clip, Timed]) -> Iterator[Play]:
    """A clip that loops runs on through its repeats. Any other starts again, with a fade."""
    joined: list[Play] = []
    for play in plays:
        timed = clips[play.clip]
        if joined and timed.loops and joined[-1].clip == play.clip and play.start - joined[-1].end < 1.5 * STEP:
            joined[-1] = joined[-1]._replace(end=play.end)
        else:
            joined.append(play)
    for clip, start, end in joined:
        seconds = clips[clip].seconds
        count = 1 if clips[clip].loops or seconds < _QUICKEST_FADE else max(round((end - start) / seconds + 0.4), 1)
        for number in range(count):
            yield Play(clip, start + number * seconds, start + (number + 1) * seconds if number + 1 < count else end)


def stillness(speeds: Floats, fps: float) -> Floats:
    """Return 1 where the whole body is free to play, and 0 where it walks, for each frame's speed in m/s."""
    return np.clip(1 - running_max((speeds > _STILL).astype(float), 0.25 * fps), 0, 1)


def is_closed(shapes: Floats, rate: float) -> bool:
    """Whether (samples, …) shapes, at `rate` samples a second, end as they start, give or take a frame."""
    flat = shapes.reshape(len(shapes), -1)
    usual = np.percentile(np.linalg.norm(np.diff(flat, axis=0), axis=1), 90) * max(rate / 20, 1.5)
    return bool(np.linalg.norm(flat[-1] - flat[0]) <= usual + 1e-6)
