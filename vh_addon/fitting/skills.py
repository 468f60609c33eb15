"""How people wave, clap, cheer, sit down and get up. Kinds are told by the motion alone.

Places are (out, ahead, up) from a shoulder, in the chest's axes and in arm lengths, so either arm counts alike.
A span is the 10th and the 90th percentile, with each capture weighing the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..animation.clips.retarget import Capture, for_body
from ..animation.limbs import LEFT, UP, arm_length
from ..base.arrays import Floats
from ..character.joint_limits import angles_of
from ..character.skeleton import ANKLE, CHEST, ELBOW, HEAD, HIP, SHOULDER, SIDES, WRIST, joint_positions
from ..maths.filters import sample, smooth
from ..maths.rotations import Z, compose, from_axis_angle, inverse, normalise, rotate, yaw_of
from .sitting import fit_sitting

_RATE, _WINDOW, _HOP = 30, 30, 10  # samples a second; in a stretch that is judged as one; and between two stretches
_HANGING, _TOUCHING, _OFF_THE_HEAD = -0.85, 0.45, 0.5  # arm lengths
_PHASES = np.linspace(0, 1, 17)
_FEWEST = 2  # captures of each kind

Found = Iterator[tuple[str, Floats | float]]


def fit_skills(captures: Sequence[Capture]) -> dict[str, Floats] | None:
    """Return the arrays of `parameters("skills")`, or None unless each skill is in a few of the captures."""
    found = defaultdict[str, list[Floats]](list)
    for capture in captures:
        if len(capture.hips) / capture.rate > 1.5 * _WINDOW / _RATE:
            own = defaultdict[str, list[Floats | float]](list)
            for name, value in _measures(_Arms(capture)):
                own[name].append(value)
            for name, values in own.items():
                found[name].append(np.array(values))
    sitting = fit_sitting(captures)
    if not sitting or any(len(found[name]) < _FEWEST for name in (*_SPANS, *_MEANS, "one_up")):
        return None
    even = {name: np.concatenate([_evenly(rows) for rows in each]) for name, each in found.items()}
    fitted = {name: np.percentile(even[name], (10, 90), axis=0) for name in _SPANS}
    fitted |= {name: even[name].mean(axis=0) for name in _MEANS}
    # What goes with a hand held so high: a row at shoulder height, its change for each arm length, and its scatter.
    heights = np.column_stack([np.ones(len(even["one_up"])), even["one_up"][:, 0]])
    lines = np.linalg.lstsq(heights, even["one_up"][:, 1:], rcond=None)[0]
    fitted["one_up"] = np.vstack([lines, (even["one_up"][:, 1:] - heights @ lines).std(axis=0)])
    return fitted | sitting


_SPANS = (
    *("raising_seconds", "lowering_seconds", "wave_seconds", "wave_swing", "pump_stroke", "both_up"),
    *("clap_seconds", "clap_place", "clap_opening", "clap_tilt", "clap_sway"),
)
_MEANS = ("raising", "lowering", "clap_curve", "unevenness")


def _evenly(rows: Floats) -> Floats:
    return rows[np.linspace(0, len(rows), 20, endpoint=False).astype(int)]


class _Arms:
    """A capture at _RATE. Arrays of both arms are (samples, 2, …)."""

    def __init__(self, capture: Capture) -> None:
        body, rows = capture.performer, np.arange(0, len(capture.hips) - 0.5, capture.rate / _RATE).round().astype(int)
        joints, rotations = joint_positions(body.joints, for_body(capture, body).poses)[rows], capture.rotations[rows]
        length, to_chest = arm_length(body, 0), inverse(rotations[:, CHEST])[:, None]
        mirror = np.column_stack([SIDES, [-1, -1], [1, 1]])
        self.wrists, self.elbows = (
            rotate(to_chest, joints[:, each] - joints[:, SHOULDER]) * mirror / length for each in (WRIST, ELBOW)
        )
        self.fingers = rotate(compose(to_chest, rotations[:, WRIST]), -UP) * mirror
        self.across = rotate(to_chest[:, 0], joints[:, WRIST[0]] - joints[:, WRIST[1]]) / length
        self.palms = rotate(compose(to_chest, rotations[:, WRIST]), LEFT).mean(axis=1)
        self.off_head = np.linalg.norm(joints[:, WRIST] - joints[:, [HEAD]], axis=2) / length
        hips, feet = (joints[:, each].mean(axis=1) / body.leg_length for each in (HIP, ANKLE))
        self.hips, self.stands = hips, hips[:, 2] - feet[:, 2] > 0.8
        # Leans are from the first frame's, as a skeleton's rest pose tilts them all.
        unturned = compose(from_axis_angle(Z, -yaw_of(rotations[:, CHEST]))[:, None], rotations[:, [CHEST, HEAD]])
        leans = angles_of(HEAD, unturned)[..., :2]
        self.leans = leans - leans[0]  # (samples, chest and head, bend and side)


def _measures(arms: _Arms) -> Found:
    gestures = np.zeros(len(arms.hips), np.bool_)
    for start in range(0, len(arms.hips) - _WINDOW, _HOP):
        rows = slice(start, start + _WINDOW)
        if arms.stands[rows].all() and np.ptp(arms.hips[rows, :2], axis=0).max() < 0.4:
            found = list(_clapping(arms, rows)) or list(_held_up(arms, rows))
            gestures[rows] |= bool(found)
            yield from found
    for side in range(2):
        heights = arms.wrists[:, side, 2]
        for first, stop in np.flatnonzero(np.diff(heights > _HANGING, prepend=False, append=False)).reshape(-1, 2):
            if gestures[first:stop].any() and np.median(heights[first:stop]) > -0.4:
                for name, path in (
                    ("raising", arms.wrists[:stop, side]),
                    ("lowering", arms.wrists[first:, side][::-1]),
                ):
                    yield from _raising(name, path, len(path) - (stop - first))


def _raising(name: str, path: Floats, leaves: int) -> Found:
    """By phase from hanging to held: the fraction of the way, and the bow out and ahead for each length of it."""
    speeds = np.diff(path[:, 2], append=path[-1, 2]) * _RATE
    fastest = leaves + int(speeds[leaves : leaves + _RATE // 2].argmax())
    slow = np.flatnonzero(speeds < 0.06 * speeds[fastest])
    if slow[0] < fastest < slow[-1]:
        first, last = slow[slow < fastest][-1], slow[slow > fastest][0] + 1
        points = sample(path, first + _PHASES * (last - first))
        chord = points[-1] - points[0]
        if chord[2] > 0.4 and last - first < 1.3 * _RATE:
            done = (points[:, 2] - points[0, 2]) / chord[2]
            bows = (points - points[0] - np.outer(done, chord))[:, :2] / np.linalg.norm(chord)
            yield name, np.column_stack([done, bows])
            yield f"{name}_seconds", (last - first) / _RATE


def _beats(signal: Floats, least: float) -> Floats:
    """The samples, with their fractions, on which a quick and steady to-and-fro of more than `least` is lowest."""
    quick = signal - smooth(signal, 0.35 * _RATE)
    before, at, after = quick[:-2], quick[1:-1], quick[2:]
    lows = np.flatnonzero((at < before) & (at <= after) & (at < -least / 2))
    beats = 1 + lows + (before - after)[lows] / (2 * (before - 2 * at + after)[lows])
    gaps = np.diff(beats)
    return beats if len(gaps) and gaps.max() < 1.4 * gaps.min() and gaps.min() > 0.15 * _RATE else beats[:0]


def _rounds(signal: Floats, beats: Floats) -> Floats:
    """(rounds, _PHASES, …)."""
    return np.array([sample(signal, start + _PHASES * (stop - start)) for start, stop in pairwise(beats)])


def _clapping(arms: _Arms, rows: slice) -> Found:
    gaps, wrists = np.linalg.norm(arms.across[rows], axis=1), arms.wrists[rows]
    if wrists[..., 2].min() < -0.6 or len(beats := _beats(gaps, 0.03)) < 3 or sample(gaps, beats).max() > _TOUCHING:
        return
    rounds = _rounds(gaps, beats)
    openings, seconds = np.ptp(rounds, axis=1), np.diff(beats) / _RATE
    curve = (rounds - np.linspace(rounds[:, 0], rounds[:, -1], len(_PHASES)).T).mean(axis=0).clip(0)
    yield "clap_seconds", seconds.mean()
    yield "clap_curve", curve / curve.max()
    yield "unevenness", np.array([each.std(ddof=1) / each.mean() for each in (seconds, openings)])
    if wrists[..., 2].max() < 0.15:  # the rest is of clapping before the chest
        aside = np.diff(wrists[..., 0].mean(axis=0))[0] / 2
        yield "clap_place", np.array([abs(aside), *wrists[..., 1:].mean(axis=(0, 1))])
        yield "clap_opening", openings.mean()
        palms, fingers = arms.palms[rows].mean(axis=0), arms.fingers[rows].mean(axis=(0, 1))
        yield "clap_tilt", np.degrees([abs(np.arctan2(palms[2], palms[0])), np.arctan2(fingers[2], fingers[1])])
        yield "clap_sway", arms.leans.std(axis=0).ravel()


def _held_up(arms: _Arms, rows: slice) -> Found:
    wrists, elbows, leans = arms.wrists[rows], arms.elbows[rows], arms.leans[rows].mean(axis=0)
    middles = wrists.mean(axis=0)
    up = (wrists[..., 2].min(axis=0) > -0.25) & (middles[:, 0] > 0.15)
    up &= arms.off_head[rows].mean(axis=0) > _OFF_THE_HEAD
    if up.all() and middles[:, 2].min() > 0.15:
        yield "both_up", np.array([*middles.mean(axis=0), np.ptp(middles[:, 2]), *leans[:, 0]])
    for side in np.flatnonzero(up):
        forearm = normalise(wrists[:, side] - elbows[:, side])
        if middles[1 - side, 2] < -0.5 and forearm[:, 2].mean() > 0.65:
            elbow, sideways = elbows[:, side].mean(axis=0), leans[:, 1] * SIDES[side]
            yield "one_up", np.array([middles[side, 2], *middles[side, :2], *elbow, *sideways])
        slants = np.degrees([np.arctan2(each[:, 0], each[:, 2]) for each in (forearm, arms.fingers[rows, side])]).T
        if forearm[:, 2].min() > 0 and len(beats := _beats(slants[:, 1], 10)):
            yield "wave_seconds", np.diff(beats).mean() / _RATE
            yield "wave_swing", np.ptp(_rounds(slants, beats), axis=1).mean(axis=0)  # of the forearm, and the hand
        if np.ptp(wrists[:, side], axis=0).argmax() and len(beats := _beats(wrists[:, side, 2], 0.1)):
            yield "pump_stroke", np.ptp(_rounds(wrists[:, side, 2], beats), axis=1).mean()
