"""Where a tracked body is at each moment of a shot."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats
from ...shot.replays import Replay, Trail

_STRIDE = 0.5  # seconds each way over which a tracked head's sway evens out
_CLEARLY_MOVING = 0.2  # m/s
_FASTEST_TURN = 2.6  # rad/s


class Replayed(NamedTuple):
    points: Floats
    headings: Floats
    present: Flags


def follow(replay: Replay, trail: Trail, times: Floats, first_frame: int, fps: float) -> Replayed:
    """Sample a trail at evenly spaced seconds: (times, 3) metres in Blender's axes, and unwrapped radians.

    While the body is absent, it is where it will appear.
    """
    known = (trail.frames - (first_frame if replay.first is None else replay.first)) / (replay.fps or fps)
    points, step = np.tile(trail.points[-1], (len(times), 1)), times[1] - times[0]
    headings, present = np.zeros(len(times)), np.zeros(len(times), np.bool_)
    # A file that is sampled sparsely throughout has no gaps.
    longest = max(replay.gap, 1.5 * float(np.median(np.diff(known)))) if len(known) > 1 else replay.gap
    for stay in np.split(np.arange(len(known)), np.flatnonzero(np.diff(known) > longest + 1e-6) + 1)[::-1]:
        # From the step before its first sample to the step after its last, which frames lie between.
        start, stop = np.searchsorted(times, (known[stay[0]] - step + 1e-6, known[stay[-1]] + 1e-6))
        points[:start] = trail.points[stay[0]]
        if stop <= start or known[stay[-1]] < times[0]:
            continue
        during = times[start : stop + 1]
        path = np.column_stack([_carried_on(during, known[stay], axis) for axis in trail.points[stay].T])
        path = _averaged(path, round(replay.smooth / step / 2))
        given = None if trail.headings is None else np.interp(during, known[stay], trail.headings[stay])
        facing = _facing(path, step) if given is None else given
        points[start : stop + 1], headings[start : stop + 1], present[start:stop] = path, facing, True
        points[:start], headings[:start] = path[0], facing[0]
        if not present[stop:].any():
            points[stop + 1 :], headings[stop + 1 :] = path[-1], facing[-1]
    return Replayed(points, np.unwrap(headings), present)


def _carried_on(times: Floats, known: Floats, values: Floats) -> Floats:
    """Interpolated, and continued in a straight line beyond the ends."""
    if len(known) > 1:
        before = (values[1] - values[0]) / (known[1] - known[0])
        after = (values[-1] - values[-2]) / (known[-1] - known[-2])
        known = np.concatenate([[known[0] - 1], known, [known[-1] + 1]])
        values = np.concatenate([[values[0] - before], values, [values[-1] + after]])
    return np.asarray(np.interp(times, known, values))


def _averaged(rows: Floats, half: int) -> Floats:
    """A bell-shaped mean that leaves the ends, and a steady motion, as they are."""
    if not half or len(rows) < 2:
        return rows
    bell, padded = np.hanning(2 * half + 3)[1:-1], np.pad(rows, ((half, half), (0, 0)), "reflect", reflect_type="odd")
    return np.column_stack([np.convolve(column, bell / bell.sum(), "valid") for column in padded.T])


def _facing(path: Floats, step: float) -> Floats:
    """The way it travels. Slow shuffling hardly turns it."""
    if len(path) < 2:
        return np.zeros(len(path))
    velocity = np.gradient(_averaged(path[:, :2], round(2 * _STRIDE / step)), step, axis=0)
    speeds, ways = np.hypot(*velocity.T), np.arctan2(velocity[:, 1], velocity[:, 0])
    moving = np.flatnonzero(speeds > _CLEARLY_MOVING)
    whole = path[-1] - path[0]
    heading, facing = float(ways[moving[0]]) if len(moving) else math.atan2(whole[1], whole[0]), []
    for way, urge in zip(ways.tolist(), np.minimum((speeds / (4 * _CLEARLY_MOVING)) ** 2, 1).tolist()):
        off = (way - heading + math.pi) % math.tau - math.pi
        heading += min(max(off * urge * min(10 * step, 1), -_FASTEST_TURN * step), _FASTEST_TURN * step)
        facing.append(heading)
    return np.array(facing)
