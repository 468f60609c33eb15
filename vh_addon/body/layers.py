"""When each played clip shows, how strongly, and at which of its samples."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ..arrays import Floats
from ..crowd.playing import Play
from ..crowd.state import STEP
from ..shot.model import Clip
from .curves import cover, ease

_FADE, _QUICKEST_FADE = 0.5, 0.25  # seconds
_JOINED = 0.3  # seconds; after a shorter pause, one clip fades straight into the next
_BRAKING = 0.1  # seconds in which a clip that does not loop comes to rest
_STILL = 0.25  # m/s; any faster, and the legs are left to walk


class Timed(Protocol):
    @property
    def seconds(self) -> float: ...

    @property
    def loops(self) -> bool: ...


class Layer(NamedTuple):
    clip: Clip
    frames: slice
    shares: Floats  # how far through the clip, 0 to 1
    weights: Floats  # over the layers before it


def lay_out(plays: Sequence[Play], acts: Mapping[Clip, Timed], times: Floats) -> tuple[list[Layer], Floats]:
    """The layers in order, and their weight on each frame over the gait."""
    layers, whole, rounds = [], np.zeros(len(times)), list(_rounds(plays, acts))
    for number, (clip, start, end) in enumerate(rounds):
        act, fade = acts[clip], min(max(0.4 * (end - start), _QUICKEST_FADE), _FADE)
        follows = number > 0 and start - rounds[number - 1].end < _JOINED
        leads = number + 1 < len(rounds) and rounds[number + 1].start - end < _JOINED
        frames = slice(*np.searchsorted(times, (start if start else -np.inf, end + _JOINED + _FADE)))
        since = times[frames] - start
        rising = ease(since / fade) if start else np.ones(len(since))
        falling = 1 if leads else ease((end - times[frames]) / fade + 0.5)
        so_far = whole[frames] + (1 - whole[frames]) * rising if follows else rising
        whole[frames] = so_far * falling if follows else np.maximum(whole[frames], so_far * falling)
        if act.loops:
            shares = since / act.seconds % 1
        else:
            late = np.clip(since - act.seconds + _BRAKING, 0, 2 * _BRAKING)
            shares = (np.minimum(since, act.seconds + _BRAKING) - late**2 / (4 * _BRAKING)) / act.seconds
        layers.append(Layer(clip, frames, shares, rising if follows else np.ones(len(since))))
    return layers, whole


def _rounds(plays: Sequence[Play], acts: Mapping[Clip, Timed]) -> Iterator[Play]:
    """A clip that loops runs on through its repeats. Any other starts again, with a fade."""
    joined: list[Play] = []
    for play in plays:
        act = acts[play.clip]
        if joined and act.loops and joined[-1].clip == play.clip and play.start - joined[-1].end < 1.5 * STEP:
            joined[-1] = joined[-1]._replace(end=play.end)
        else:
            joined.append(play)
    for clip, start, end in joined:
        seconds = acts[clip].seconds
        count = 1 if acts[clip].loops or seconds < _QUICKEST_FADE else max(round((end - start) / seconds + 0.4), 1)
        for number in range(count):
            yield Play(clip, start + number * seconds, start + (number + 1) * seconds if number + 1 < count else end)


def stillness(speeds: Floats, fps: float) -> Floats:
    """1 where the whole body is free to play, and 0 where it walks."""
    return np.clip(1 - cover((speeds > _STILL).astype(float), 0.25 * fps), 0, 1)


def is_closed(shapes: Floats, rate: float) -> bool:
    """Whether (samples, …) shapes end as they start, give or take a frame."""
    flat = shapes.reshape(len(shapes), -1)
    usual = np.percentile(np.linalg.norm(np.diff(flat, axis=0), axis=1), 90) * max(rate / 20, 1.5)
    return bool(np.linalg.norm(flat[-1] - flat[0]) <= usual + 1e-6)
