"""From an agent's looks to where its eyes, head and chest point on each frame.

Each look is an eased turn away from wherever the last ones have left them, in seconds of the shot's clock, so the
motion is the same at any frame rate.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...jit.kernel import in_place, inline, inner
from ...take.attention import COMPANION, EVENT, PASSER, SPEAKER, SPOT, TICK, WAY
from .chance import ALWAYS, between, chance, quantile

# Columns of the result: radians to the left of the body's way and down; and how far a look overrules the gait's head.
HEAD_YAW, HEAD_PITCH, HEAD_ROLL, GAZE_YAW, GAZE_PITCH, CHEST_YAW, AIMED = range(7)
COLUMNS = 7
TIME, KIND, NEW, AT = range(4)  # columns of a look's rows; the last three are a point in the world
EYES, FACING, EASE = 0, 3, 4  # columns of a frame: where the eyes are, the heading, and 1 if standing, 0 at a sprint
WALKING = 0.55  # the ease of a walk

EYE_RANGE = math.radians(28)
_STANDING_REACH, _NECK_REACH, _SLIGHT, _STEEPEST = np.radians([95, 50, 12, 28]).tolist()
_SACCADE, _HEAD_LAG, _SLOWEST, _LONGEST_TURN = 0.08, 0.05, 1.45, 2.2  # seconds
_SHARE, _QUICK, _DELAY, _WAY, _LOW, _TILT, _NODS, _NOD_AT, _NOD_COUNT, _NOD_TIME, _NOD_DEPTH, _DRIFT = range(50, 62)


class Looker(NamedTuple):
    key: int
    turn_seconds: Floats  # fitted: for any turn, and for each radian
    chest_share: float
    nod_seconds: Floats  # quantiles
    nod_depths: Floats


@inline
def _eased(fraction: float) -> float:
    """The turn of least jerk."""
    fraction = min(max(fraction, 0.0), 1.0)
    return fraction * fraction * fraction * (10 + fraction * (6 * fraction - 15))


@inline
def _between_rows(table: Floats, at: float, column: int) -> float:
    at = min(max(at, 0.0), len(table) - 1.0)
    row = int(at)
    return float(table[row, column] + (at - row) * (table[min(row + 1, len(table) - 1), column] - table[row, column]))


@inner
def _aim(
    rows: Floats, first: int, stop: int, frames: Floats, frame: float, time: float, looker: Looker, last_yaw: float
) -> tuple[float, float, float, float]:
    """The yaw and pitch of the gaze, and of the head, for the look in these rows."""
    key, tick, kind = looker.key, round(rows[first, TIME] / TICK), rows[first, KIND]
    ease = _between_rows(frames, frame, EASE)
    if kind == WAY:
        yaw, pitch = between(-0.03, 0.03, key, tick, _WAY), between(-0.03, 0.12, key, tick, _LOW)
    else:
        at = min(first + max(time - rows[first, TIME], 0.0) / TICK, stop - 1.0)
        x = _between_rows(rows, at, AT) - _between_rows(frames, frame, EYES)
        y = _between_rows(rows, at, AT + 1) - _between_rows(frames, frame, EYES + 1)
        z = _between_rows(rows, at, AT + 2) - _between_rows(frames, frame, EYES + 2)
        yaw = math.atan2(y, x) - _between_rows(frames, frame, FACING)
        yaw -= math.tau * math.floor((yaw - last_yaw) / math.tau + 0.5)  # what passes behind stays over one shoulder
        pitch = -math.atan2(z, math.sqrt(x * x + y * y))
    share = between(0.66, 0.86, key, ALWAYS, _SHARE) * (
        1.1 if kind == EVENT else 0.3 + 0.7 * ease if kind == PASSER else 1.0
    )
    reach = _STANDING_REACH * (0.35 + 0.65 * ease if kind == EVENT else 0.16 + 0.84 * ease**3)
    reach *= 0.5 + 0.5 * ease if kind in (PASSER, SPEAKER, COMPANION) else 1.0  # a sidelong look will do
    head = max(share * abs(yaw), abs(yaw) - EYE_RANGE) * (min(0.3 + 0.7 * ease / WALKING, 1.0) if kind < EVENT else 1)
    head = math.copysign(reach * head / (reach**4 + head**4) ** 0.25, yaw)
    return yaw, pitch, head, min(max(share * pitch, -_STEEPEST), _STEEPEST)


@inner
def _nod(times: Floats, start: float, end: float, looker: Looker, tick: int, out: Floats) -> None:
    key = looker.key
    if chance(key, tick, _NODS) > between(0.35, 0.85, key, ALWAYS, _NODS):
        return
    count, each = 1 + int(3 * chance(key, tick, _NOD_COUNT)), quantile(looker.nod_seconds, chance(key, tick, _NOD_TIME))
    depth = quantile(looker.nod_depths, between(0.5, 1, key, tick, _NOD_DEPTH)) * min(2 * each, 1.0)
    start += between(0.6, 2.0, key, tick, _NOD_AT)
    for frame in range(len(times) if start + 0.3 < end else 0):
        done = (times[frame] - start) / each
        if 0 < done < count:
            out[frame, HEAD_PITCH] += depth * 0.7 ** int(done) * math.sin(math.pi * done) ** 2


@in_place
def follow(rows: Floats, times: Floats, fps: float, frames: Floats, looker: Looker, out: Floats) -> None:
    """Fill in `out`, (frames, COLUMNS), for frames at `times`. A look that moves has a row for every tick."""
    key, first, was = looker.key, 0, 0.0
    while first < len(rows):
        stop = first + 1
        while stop < len(rows) and not rows[stop, NEW]:
            stop += 1
        kind, tick = rows[first, KIND], round(rows[first, TIME] / TICK)
        # Each begins a little after its tick, or a crowd would turn on the same frames.
        start, end = rows[first, TIME] + TICK * chance(key, tick, _DELAY), math.inf
        if stop < len(rows):
            end = rows[stop, TIME] + TICK * chance(key, round(rows[stop, TIME] / TICK), _DELAY)
        yaw, pitch, head, low = _aim(rows, first, stop, frames, (start - times[0]) * fps, start, looker, 0.0)
        slowness = between(0.8, 1.25, key, tick, _QUICK) * (0.8 if kind == EVENT else 1.0)
        seconds = min(slowness * (looker.turn_seconds[0] + looker.turn_seconds[1] * abs(head - was)), _SLOWEST)
        if first == 0:  # the shot opens on a look that has been made
            start = times[0] - _LONGEST_TURN
        tilt = between(-1, 1, key, tick, _TILT) * (0.07 if kind in (SPEAKER, COMPANION) else 0.025)
        last = min(end + _LONGEST_TURN, times[-1] + 1.0)
        is_over = False
        for frame in range(max(math.ceil((start - times[0]) * fps), 0), min(int((last - times[0]) * fps), len(times))):
            if not is_over:
                time, is_over = min(times[frame], end), times[frame] >= end
                yaw, pitch, head, low = _aim(rows, first, stop, frames, (time - times[0]) * fps, time, looker, yaw)
            since = times[frame] - start
            eyes, neck = _eased(since / _SACCADE), _eased((since - _HEAD_LAG) / seconds)
            trunk, beyond = _eased((since - 2 * _HEAD_LAG) / (1.35 * seconds)), max(abs(head) - _NECK_REACH, 0.0)
            chest = looker.chest_share * head * _eased((abs(head) - _SLIGHT) / 0.4) + 0.5 * math.copysign(beyond, head)
            out[frame, GAZE_YAW] += eyes * (yaw - out[frame, GAZE_YAW])
            out[frame, GAZE_PITCH] += eyes * (pitch - out[frame, GAZE_PITCH])
            out[frame, HEAD_YAW] += neck * (head - out[frame, HEAD_YAW])
            out[frame, HEAD_PITCH] += neck * (low - out[frame, HEAD_PITCH])
            out[frame, HEAD_ROLL] += neck * (tilt - out[frame, HEAD_ROLL])
            out[frame, AIMED] += neck * ((kind > SPOT) - out[frame, AIMED])
            out[frame, CHEST_YAW] += trunk * (chest - out[frame, CHEST_YAW])
        if kind == SPEAKER:
            _nod(times, rows[first, TIME], end, looker, tick, out)
        first, was = stop, head
    # No head is ever quite still, and the eyes make up for that.
    rate, phase = between(0.9, 1.4, key, ALWAYS, _DRIFT), 100 * chance(key, 0, _DRIFT)
    for frame in range(len(times)):
        slow, slower = math.sin(rate * times[frame] + phase), math.sin(0.37 * rate * times[frame] + 2 * phase)
        out[frame, HEAD_YAW] += 0.012 * (slow + slower)
        out[frame, HEAD_PITCH] += 0.015 * slow * slower
