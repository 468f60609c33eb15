"""What a library can do, and what it leaves to warping or to the built-in model."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.filters import smooth
from ..clips.retarget import Capture
from ..clips.root_motion import spans_of
from .database import database_of
from .ordinary import RUNNING, STANDING, WALKING
from .takes import RATE

_GAITS = {STANDING: "standing", WALKING: "walking", RUNNING: "running"}
_ANGLES = np.array([45, 90, 135, 180])
_TURNING, _LEAST_TURN = 0.3, 28  # rad/s, and degrees
_RESTS, _GOES = 0.4, 0.65  # m/s
_LEAST_SECONDS = 0.5


class Coverage(NamedTuple):
    """Of the frames that are moved with, less their mirror images. Speeds are for an adult."""

    performers: int
    seconds: dict[str, float]  # of standing, walking, running, side steps and back steps
    speeds: dict[str, tuple[float, float]]  # the m/s of its walking and running
    starts: int
    stops: int
    turns: dict[tuple[str, int, str], int]  # how many, by side, nearest 45 degrees, and gait. Each serves both sides
    lacks: tuple[str, ...]
    used: tuple[str, ...]  # names of takes
    left_out: dict[str, str]  # by name, what it does instead


def coverage(captures: tuple[Capture, ...]) -> Coverage:
    """Return what these captures cover as a library. It shares the database that a bake uses."""
    database = database_of(captures)
    stretches = [stretch for stretch in database.stretches if not stretch.is_mirrored]
    seconds = dict.fromkeys((*_GAITS.values(), "side steps", "back steps"), 0.0)
    speeds: dict[str, list[float]] = {}
    turns, starts, stops = Counter[tuple[str, int, str]](), 0, 0
    for stretch in stretches:
        gaits, moves = database.gaits[stretch.rows], database.tables.moves[stretch.rows] * RATE
        left, back, turning = smooth(moves, 0.3 * RATE).T
        speed = np.hypot(moves[:, 0], moves[:, 1])
        kinds = {name: gaits == gait for gait, name in _GAITS.items()}
        kinds |= {"side steps": np.abs(left) > np.maximum(np.abs(back), 0.3), "back steps": back > 0.3}
        for kind, frames in kinds.items():
            seconds[kind] += float(frames.sum() / RATE)
            if kind in ("walking", "running") and (onward := frames & (back < 0)).sum() > _LEAST_SECONDS * RATE:
                speeds.setdefault(kind, []).append(float(np.median(speed[onward])))
        changes = np.diff(1 * (speed[(speed < _RESTS) | (speed > _GOES)] > _GOES))
        starts, stops = starts + int((changes > 0).sum()), stops + int((changes < 0).sum())
        turns.update(_turns(turning, gaits))
    has = {kind: total >= _LEAST_SECONDS for kind, total in seconds.items()} | {
        "starts": starts > 0,
        "stops": stops > 0,
    }
    has["turns while moving"] = any(gait != "standing" for _, _, gait in turns)
    has["turns on the spot"] = any(gait == "standing" for _, _, gait in turns)
    return Coverage(
        len({stretch.performer for stretch in stretches}),
        seconds,
        {kind: (min(each), max(each)) for kind, each in speeds.items()},
        starts,
        stops,
        dict(sorted(turns.items())),
        tuple(kind for kind, is_there in has.items() if not is_there),
        tuple(name for name in database.names if name not in database.left_out),
        database.left_out,
    )


def _turns(turning: Floats, gaits: Ints) -> list[tuple[str, int, str]]:
    found = []
    for side, own in (("left", turning), ("right", -turning)):
        for start, stop in spans_of(own > _TURNING).tolist():
            if (degrees := np.degrees(own[start:stop].sum() / RATE)) > _LEAST_TURN:
                around = gaits[max(start - RATE // 2, 0) : stop + RATE // 2]
                gait = int(np.percentile(around, 75, method="lower"))
                found.append((side, int(_ANGLES[np.abs(_ANGLES - degrees).argmin()]), _GAITS[gait]))
    return found
