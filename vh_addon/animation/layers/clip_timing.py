"""When each played clip shows, how strongly, and at which of its samples."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...base.arrays import Floats
from ...maths.filters import running_max, smoothstep
from ...shot.clock import STEP
from ...shot.model import Clip
from ...shot.playable import RootMotion
from ...take.records import HEAD, NODDING, OVER_THE_GAIT, TALKING, TRAVELLING, Gesture, Play

_FADE, _QUICKEST_FADE = 0.5, 0.25  # seconds
_JOINED = 0.3  # seconds; after a shorter pause, one clip fades straight into the next
_BRAKING = 0.1  # seconds in which a clip that does not loop comes to rest
RISING = 1.0  # seconds in which one who is down gets up
_FEET_FIRST = 0.1  # seconds for which it then stands, before it moves
_SPREAD = 0.35  # seconds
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

    @property
    def travel(self) -> RootMotion | None: ...


class Layer(NamedTuple):
    play: Play  # or one round of it, if the clip does not loop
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
    for number, play in enumerate(rounds):
        timed, start, end, upcoming = clips[play.clip], play.start, play.end, rounds[number + 1 : number + 2]
        seconds, following = timed.seconds / play.pace, upcoming[0].start if upcoming else np.inf
        follows, until, root = start - until < _JOINED, end, None if play.use == OVER_THE_GAIT else timed.travel
        fade = out = min(max(0.4 * (end - start), _QUICKEST_FADE), _FADE)
        early = late = 0.0
        if root:
            early, fade, late, out = _travelling_fades(root, seconds, end - start, follows)
        if timed.ends_down:
            # The smoothed path moves a little before and after a clip that travels.
            soon = following - _SPREAD if upcoming and upcoming[0].use == TRAVELLING else np.inf
            stir = min(stirs[(stirs >= end + _SPREAD * bool(root)) & (stirs < soon)], default=np.inf)
            out = min(max(stir - end, fade), RISING)
            until = max(end, min(stir - out / 2 - _FEET_FIRST, following))
        leads = following < until + _JOINED
        frames = slice(
            *np.searchsorted(times, (start - early if start else -np.inf, until + _JOINED + max(out, _FADE)))
        )
        since = times[frames] - start
        rising = smoothstep((since + early) / fade) if start else np.ones(len(since))
        falling = 1 if leads else smoothstep((until + late - times[frames]) / out + 0.5)
        so_far = whole[frames] + (1 - whole[frames]) * rising if follows else rising
        whole[frames] = so_far * falling if follows else np.maximum(whole[frames], so_far * falling)
        runs_on = timed.loops and (not root or root.steady.all())  # a stride does, but not a dash
        if root and start and not runs_on:
            since = -_braked(-since, 0)
        if timed.ends_down or not runs_on:
            last_round = seconds * max(np.ceil((end - start - STEP) / seconds), 1) if root else end - start
            since = _braked(since, last_round - 1e-6 if timed.loops else seconds)
        progress = since / seconds % 1 if timed.loops else since / seconds
        layers.append(Layer(play, frames, progress, rising if follows else np.ones(len(since))))
    return layers, whole


def _braked(since: Floats, stop: float) -> Floats:
    """Times that come smoothly to rest at `stop`."""
    late = np.clip(since - stop + _BRAKING, 0, 2 * _BRAKING)
    return np.minimum(since, stop + _BRAKING) - late**2 / (4 * _BRAKING)


def _travelling_fades(root: RootMotion, seconds: float, lasts: float, follows: bool) -> tuple[float, ...]:
    """How early it fades in, and for how long; and how late the middle of its fade out is, and that one's length.

    The body moves from a clip's first moment to its last. Only while it carries itself as a walker does can the gait,
    which follows the same path, be mixed in.
    """
    at = np.clip(np.array([(0, _FADE / 2), (lasts - _FADE / 2, lasts)]) / seconds, 0, None)
    at[1] -= max(np.ceil(at[1, 1] - STEP / seconds) - 1, 0)
    opens, closes = (root.steady[slice(*(span.clip(0, 1) * len(root.steady)).astype(int))].all() for span in at)
    early = _QUICKEST_FADE / 2 if follows and opens else _QUICKEST_FADE
    return early, early + (_QUICKEST_FADE if opens else _BRAKING), *((0.0, _FADE) if closes else (0.15, 0.4))


def _rounds(plays: Sequence[Play], clips: Mapping[Clip, Timed]) -> Iterator[Play]:
    """A clip that loops runs on through its repeats. Any other starts again, with a fade."""
    joined: list[Play] = []
    for play in plays:
        goes_on = joined and (joined[-1].clip, joined[-1].use) == (play.clip, play.use) and play.use != TRAVELLING
        if goes_on and clips[play.clip].loops and play.start - joined[-1].end < 1.5 * STEP:
            joined[-1] = joined[-1]._replace(end=play.end)
        else:
            joined.append(play)
    for play in joined:
        timed, start, end = clips[play.clip], play.start, play.end
        seconds = timed.seconds / play.pace
        count = 1 if timed.loops or seconds < _QUICKEST_FADE else max(round((end - start) / seconds + 0.4), 1)
        for number in range(count):
            stop = start + (number + 1) * seconds if number + 1 < count else end
            yield play._replace(start=start + number * seconds, end=stop)


def share_of(layers: Sequence[Layer], frames: int, counts: Callable[[Play], object]) -> Floats:
    """Return each frame's fraction of what the layers show that is from the plays that count."""
    share = np.zeros(frames)
    for play, rows, _, weights in layers:
        share[rows] += weights * (bool(counts(play)) - share[rows])
    return share


def with_legs(layers: Sequence[Layer], frames: int) -> Floats:
    """Return each frame's fraction of the layers that have the legs even on the move."""
    return share_of(layers, frames, lambda play: play.use != OVER_THE_GAIT)


def stillness(speeds: Floats, fps: float) -> Floats:
    """Return 1 where the whole body is free to play, and 0 where it walks, for each frame's speed in m/s."""
    return np.clip(1 - running_max((speeds > _STILL).astype(float), 0.25 * fps), 0, 1)


def is_closed(shapes: Floats, rate: float) -> bool:
    """Whether (samples, …) shapes, at `rate` samples a second, end as they start, give or take a frame."""
    flat = shapes.reshape(len(shapes), -1)
    usual = np.percentile(np.linalg.norm(np.diff(flat, axis=0), axis=1), 90) * max(rate / 20, 1.5)
    return bool(np.linalg.norm(flat[-1] - flat[0]) <= usual + 1e-6)
