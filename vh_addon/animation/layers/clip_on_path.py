"""Fitting a clip of the whole body to the path that the agent really took."""

import math

import numpy as np

from ...base.arrays import Floats
from ...maths.filters import sample, smoothstep
from ...shot.clock import STEP
from ...shot.playable import RootMotion
from ...take.records import Play
from ..clips.root_motion import spans_of
from ..clips.travel import as_complex
from ..locomotion.foot_placement import YAW
from ..locomotion.gait import LEAD_IN, root_trajectory
from .foot_lock import Aim, bearing_moves, how_planted

_MARGIN = 1.0  # seconds; the path's smoothing reaches less far
_SHORTEST_SWING, _LONGEST_STANCE = 0.1, 1.6  # seconds
_FURTHEST = 0.45  # of the leg's length, from where the clip has the foot


def unsmoothed(play: Play, root: RootMotion, seconds: float, times: Floats, first: float) -> tuple[Floats, Floats]:
    """Return what smoothing the path takes from a clip's travel: complex shifts in the path's axes, and turns.

    They are for `times`, on a root trajectory that sets off at `first`. All are seconds into the shot.
    """
    opening = first + STEP * max(math.floor((times[0] - _MARGIN - first) / STEP), 0)
    places, turns = _asked(play, root, seconds, np.arange(opening, times[-1] + _MARGIN, STEP))
    trajectory = root_trajectory(np.column_stack([places.real, places.imag, 0 * turns]), turns - np.pi / 2)
    smoothed = sample(trajectory, (LEAD_IN + times - opening) / STEP)
    places, turns = _asked(play, root, seconds, times)
    return (places - as_complex(smoothed)) * np.exp(-1j * smoothed[:, YAW]), turns - smoothed[:, YAW]


def _asked(play: Play, root: RootMotion, seconds: float, times: Floats) -> tuple[Floats, Floats]:
    """Before and after the play it goes straight on, so that the path's own start and stop are what show."""
    lasts, since = play.end - play.start, times - play.start
    within, edge = since.clip(0, lasts), min(2 * STEP, lasts / 2)
    places, turns = root.after(np.append(within, (0, edge, lasts - 2 * edge, lasts - edge)) * play.pace / seconds)
    opening, closing = np.diff(places[-4:])[::2] / edge
    return places[:-4] + (since - within) * np.where(since < 0, opening, closing), turns[:-4]


def with_drift_spread(aim: Aim, weight: Floats, down: Floats, size: float, leg: float, fps: float) -> Aim:
    """Return a foot's targets with each stance still, where the path is not the clip's or the clip fades in or out.

    A stance is held at its middle, so that a stride is shortened at both ends, and the swing makes up the rest.
    One that the gait begins or ends keeps the gait's footprint. `weight` is the clip's on each frame, and `down`
    is how far the body is off its feet.
    """
    planted, playing = how_planted(aim.height + down, size), weight > 1e-3
    before, after = bearing_moves(aim)
    drift = np.append(0, np.cumsum((np.diff(as_complex(aim.ankle)) + after - before) * planted[1:]))
    stands = (planted > 0.02) & playing
    for start, stop in spans_of(~stands).tolist():
        stands[start:stop] = stop - start < _SHORTEST_SWING * fps and playing[start:stop].all()
    shift, known = np.zeros(len(weight), complex), ~playing
    for start, stop in spans_of(stands).tolist():
        start, stop = max(start - 1, 0), min(stop + 1, len(weight))
        own, from_gait, to_gait = drift[start:stop], not playing[start], not playing[stop - 1]
        known[start:stop] = True
        if stop - start < _LONGEST_STANCE * fps and not (from_gait and to_gait):
            held = (own[0] if from_gait else own[-1] if to_gait else (own[0] + own[-1]) / 2) - own
            shift[start:stop] = held * min(_FURTHEST * leg / (abs(held).max() + 1e-9), 1)
    known[[0, -1]] = True
    frames, anchors = np.arange(len(weight)), np.flatnonzero(known)
    at = np.interp(frames, anchors, np.arange(len(anchors)))
    shift = np.interp(np.floor(at) + smoothstep(at % 1), np.arange(len(anchors)), shift[anchors])
    return aim._replace(ankle=aim.ankle + np.column_stack([shift.real, shift.imag]))
