"""Fitting a clip of the whole body to the path that the agent really took."""

import math
from collections.abc import Sequence

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import JOINTS, Poses
from ...maths.filters import running_max, sample, smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, rotate
from ...shot.clock import STEP
from ...shot.playable import RootMotion
from ...take.records import TRAVELLING, Play
from ..clips.root_motion import spans_of
from ..clips.travel import as_complex
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED
from ..locomotion.gait import LEAD_IN, root_trajectory
from .clip_timing import Layer
from .foot_lock import Aim, bearing_moves, how_planted

_MARGIN = 1.0  # seconds; the path's smoothing reaches less far
_CREEPING, _HURRYING = 0.2, 2.0  # m/s
_SETTLING = 0.7  # seconds
_SHORTEST_SWING, _LONGEST_SWING, _LONGEST_STANCE = 0.1, 0.5, 1.6  # seconds
_STANDING = 0.5  # seconds; a foot that is down for longer, beyond the clip, keeps the gait's footprint
_SETTLED, _EASY_REACH, _SLACK = 0.2, 0.55, 0.12  # of the leg's length
_LIFT = 0.07  # metres
_CHANGING, _LATEST, _SLOWEST_FADE = 0.28, 0.3, 0.4  # seconds: for a foot to change over, and from the fade's middle
_UNTIMELY = 0.6  # legs' lengths that count as much as a second


def unsmoothed(
    play: Play, root: RootMotion, seconds: float, times: Floats, first: float, speeds: Floats
) -> tuple[Floats, Floats]:
    """Return what smoothing the path takes from a clip's travel: complex shifts in the path's axes, and turns.

    They are for `times`, on a root trajectory that sets off at `first`. All are seconds into the shot. Where the
    path's `speeds`, in the root's units, fall short of the clip's, so do the shifts.
    """
    opening = first + STEP * max(math.floor((times[0] - _MARGIN - first) / STEP), 0)
    places, turns = _asked(play, root, seconds, np.arange(opening, times[-1] + _MARGIN, STEP))
    trajectory = root_trajectory(np.column_stack([places.real, places.imag, 0 * turns]), turns - np.pi / 2)
    smoothed = sample(trajectory, (LEAD_IN + times - opening) / STEP)
    places, turns = _asked(play, root, seconds, times)
    pace = np.minimum((speeds + _CREEPING) / (smoothed[:, SPEED] + _CREEPING), 1)
    return pace * (places - as_complex(smoothed)) * np.exp(-1j * smoothed[:, YAW]), turns - smoothed[:, YAW]


def _asked(play: Play, root: RootMotion, seconds: float, times: Floats) -> tuple[Floats, Floats]:
    """Before and after the play it goes straight on, so that the path's own start and stop are what show."""
    lasts, since = play.end - play.start, times - play.start
    within, edge = since.clip(0, lasts), min(2 * STEP, lasts / 2)
    places, turns = root.after(np.append(within, (0, edge, lasts - 2 * edge, lasts - edge)) * play.pace / seconds)
    opening, closing = np.diff(places[-4:])[::2] / edge
    return places[:-4] + (since - within) * np.where(since < 0, opening, closing), turns[:-4]


def with_clean_stops(gait: Poses, layers: Sequence[Layer], path: Floats, times: Floats) -> Poses:
    """Return the gait with the stance that it comes to put in early, wherever a clip stops dead from a run.

    No runner can stop so, and the gait's attempt would show through the fade.
    """
    for play in (layer.play for layer in layers if layer.play.use == TRAVELLING):
        hidden = max(play.end - _SETTLING, (play.start + play.end) / 2)
        first, stopped, last = np.searchsorted(times, (hidden, play.end + _STANDING, play.end + _STANDING + _SETTLING))
        speeds, last = path[:, SPEED], min(last, len(times) - 1)
        hurried = speeds[np.searchsorted(times, play.end - 2 * _SETTLING) : stopped].max(initial=0) > _HURRYING
        if hurried and stopped < last and speeds[stopped:last].max() < _CREEPING / 4:
            gait, rows = Poses(gait.pelvis.copy(), gait.rotations.copy()), slice(first, last)
            turn = from_axis_angle(Z, path[rows, YAW] - path[last, YAW])
            gait.pelvis[rows] = path[rows, :3] + rotate(turn, gait.pelvis[last] - path[last, :3])
            gait.rotations[rows] = gait.rotations[last]
            gait.rotations[rows, : len(JOINTS)] = compose(turn[:, None], gait.rotations[last, : len(JOINTS)])
    return gait


def foot_weights(legs: Floats, moving: Floats, gaps: Floats, down: Floats, fps: float) -> Floats:
    """Return the clips' (frames, 2) weights on each foot, given that on the `legs`, and where the body is `moving`.

    A gait and a clip are seldom in step. So each foot changes over by itself, when the two have it nearest
    together, and the body is not `down`. `gaps` holds those (frames, 2) distances, in legs' lengths.
    """
    weights = np.repeat(legs[:, None], 2, axis=1)
    for start, stop in spans_of(legs > 1e-3).tolist():
        for rows in (np.arange(start, stop), np.arange(start, stop)[::-1]):
            rows = rows[: math.ceil(len(rows) / 2)]
            since, half = np.arange(1, len(rows) + 1) / fps, (legs[rows] < 0.5).sum() / fps
            if not (moving[rows[0]] > 0.5 and 0 < half < _SLOWEST_FADE) or rows[0] in (0, len(legs) - 1):
                continue
            upright = since[down[rows] > 0.05].min(initial=since[-1])
            begins = np.arange(0, max(min(half + _LATEST, upright - _CHANGING), 0.01), 0.02)
            for side in range(2):
                apart = np.interp(begins[:, None] + np.linspace(0, _CHANGING, 5), since, gaps[rows, side]).mean(axis=1)
                best = begins[(apart + _UNTIMELY * abs(begins + _CHANGING / 4 - half)).argmin()]
                weights[rows, side] = smoothstep((since - best) / min(_CHANGING, since[-1] - best))
    return weights


def with_drift_spread(
    aim: Aim, hips: Floats, loose: Floats, weight: Floats, size: float, leg: float, fps: float
) -> Aim:
    """Return a foot's targets with each stance still, where the path is not the clip's or the clip fades in or out.

    A stance is held at its middle, so that a stride is shortened at both ends, and the swings make up the rest. A foot
    that would be left too far from its (frames, 3) `hips` is lifted. `weight` is the clip's, and `loose` is added to
    the foot's height to tell whether it is down. What this cannot settle is left for `hold_feet`, which steps.
    """
    planted, playing, ankle = how_planted(aim.height + loose, size), weight > 1e-3, as_complex(aim.ankle)
    before, after = bearing_moves(aim)
    moves = (np.diff(ankle) + after - before) * planted[1:] * (playing[1:] | playing[:-1])
    drift, stands = np.append(0, np.cumsum(moves)), planted > 0.02
    for start, stop in spans_of(~stands).tolist():
        stands[start:stop] = stop - start < _SHORTEST_SWING * fps
    stands[:-1] |= stands[1:]  # the move that lands it is held too
    shift, known = np.zeros(len(weight), complex), stands | (running_max(1.0 * playing, _STANDING * fps) == 0)
    edge = math.ceil(_LONGEST_STANCE / 2 * fps)
    for start, stop in spans_of(stands).tolist():
        if not len(played := np.flatnonzero(playing[start:stop])):
            continue
        # A foot that comes out of a tumble is too near the hips to be moved: the knee would flip.
        tumbled = loose[max(start - round(_LONGEST_SWING / 2 * fps), 0) : start + 1].max() > 0.5
        stood = not start or tumbled or played[0] > _STANDING * fps
        stays = stop == len(weight) or stop - start - played[-1] > _STANDING * fps
        if not (stood or stays or len(played) > 2 * edge):
            shift[start:stop] = drift[start:stop].mean() - drift[start:stop]
            continue
        # Of a long stance, only the ends that swings join are held here.
        middle = (start + stop) // 2 if not (stood or stays) else start if stood else stop
        landed, leaving = slice(start, min(start + edge, middle)), slice(max(stop - edge, middle), stop)
        if not stood and abs((own := drift[landed])[-1] - own[0]) < _SETTLED * leg:
            shift[landed] = own[-1] - own
        if not stays:
            shift[leaving] = drift[leaving][0] - drift[leaving]
    known |= running_max(1.0 * stands, _LONGEST_SWING / 4 * fps) == 0  # in a long flight, the legs are as the clip's
    known[[0, -1]] = True
    anchors = np.flatnonzero(known)
    at = np.interp(np.arange(len(weight)), anchors, np.arange(len(anchors)))
    shift = np.interp(np.floor(at) + smoothstep(at - np.floor(at)), np.arange(len(anchors)), shift[anchors])

    away, slack = ankle + shift - as_complex(hips), _SLACK * leg
    excess = np.maximum(abs(away) - np.maximum(abs(away - shift), _EASY_REACH * leg), 0)
    shift -= away / (abs(away) + 1e-9) * (excess - slack * np.tanh(excess / slack))
    height = np.maximum(aim.height, _LIFT * size * smoothstep(excess / slack - 0.3))
    return aim._replace(ankle=aim.ankle + np.column_stack([shift.real, shift.imag]), height=height)
