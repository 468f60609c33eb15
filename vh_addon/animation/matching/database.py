"""A library's ordinary frames and their mirror images, as tables to search. It is made once, for all bodies."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.skeleton import ANKLE, HEAD, KNEE, PARENTS, WRIST, Body, Poses, joint_positions
from ...maths.filters import derivative, running_max, smooth
from ..cast.assets import mannequin_rig
from ..clips.retarget import Capture
from ..clips.root_motion import spans_of
from .ordinary import STANDING, gaits_of, judge, speeds_of
from .tables import AHEAD, BLOCK, PROBE, SearchTables
from .takes import RATE, RootedFrames, flat_footed, motion_of, prepare

# Of the leg's length, for each bone. Legs are measured in the rest pose, in which they may be bent.
_SAME_SKELETON = np.where(np.isin(np.arange(1, len(PARENTS)), [*KNEE, *ANKLE]), 0.03, 0.009)
_BRIEFEST = 0.45  # seconds of a whole take
_BRIEFEST_PART, _BRIEFEST_AMID_ODD = 0.8, 3.0
_LONG_REST = 6.0  # seconds
_AT_REST = (0.22, 0.22, 0.3)  # metres and radians, by the last of AHEAD
_PAST = round(1.5 * RATE)
_BUILDING = threading.Lock()


class Stretch(NamedTuple):
    """Unbroken frames of one capture."""

    capture: int
    performer: int
    is_mirrored: bool
    loops: bool  # then its last frame repeats its first
    rows: slice  # of the database


@dataclass(frozen=True, eq=False)
class Database:
    """Frames are at RATE on `reference_body()`. With no `stretches`, there is nothing to move with."""

    names: tuple[str, ...]  # of the captures
    left_out: dict[str, str]  # by name, why nothing of a capture is used
    stretches: tuple[Stretch, ...]
    pelvis: Floats  # (frames, 3), from the root
    rotations: Floats  # (frames, JOINTS, 4)
    contacts: Flags  # (frames, 2)
    gaits: Ints
    tables: SearchTables
    is_stylised: bool  # whether even its plainest walk is no ordinary one


def reference_body() -> Body:
    """Return the body on which all captures are compared."""
    return mannequin_rig("average")[1].body


def database_of(captures: tuple[Capture, ...]) -> Database:
    """Return the database of these captures. It is built on the first call for the same objects."""
    with _BUILDING:
        return _build(captures)


def _performers(captures: Sequence[Capture]) -> list[int]:
    """A number for each capture, shared by those on the same skeleton."""
    known, numbers = list[Floats](), []
    for body in (capture.performer for capture in captures):
        bones = np.linalg.norm(body.joints[1:] - body.joints[list(PARENTS[1:])], axis=1) / body.leg_length
        alike = [number for number, other in enumerate(known) if (np.abs(bones - other) < _SAME_SKELETON).all()]
        numbers.append(alike[0] if alike else len(known))
        known += [] if alike else [bones]
    return numbers


@lru_cache(maxsize=8)
def _build(captures: tuple[Capture, ...]) -> Database:
    body, performers = reference_body(), _performers(captures)
    prepared = {number: each for number, capture in enumerate(captures) if (each := prepare(capture, body))}
    motions: dict[int, RootedFrames] = {}
    for performer in sorted(set(performers)):
        own = [number for number in prepared if performers[number] == performer]
        motions |= zip(own, map(motion_of, flat_footed([prepared[number].clip for number in own])))
    cycles = {number: prepared[number].cycle for number in motions}
    names = tuple(capture.name for capture in captures)
    verdicts, is_stylised = judge(
        body,
        [*motions.values()],
        [names[number] for number in motions],
        [performers[number] for number in motions],
        [*cycles.values()],
    )
    left_out, stretches, parts, count = dict.fromkeys(names, "is too short"), [], [], 0
    for (number, motion), (kept, reason) in zip(motions.items(), verdicts):
        left_out[names[number]] = reason
        spans = list(_usable(motion, kept, cycles[number]))
        for is_mirrored, version in enumerate((motion, motion.mirrored()) if spans else ()):
            left_out.pop(names[number], None)
            for rows, loops in spans:
                parts.append(_columns(body, version, rows, loops))
                placed = slice(count, count := count + rows.stop - rows.start)
                stretches.append(Stretch(number, performers[number], bool(is_mirrored), loops, placed))
    if not parts:
        parts.append(_no_columns())
    columns = _Columns._make(map(np.concatenate, zip(*parts)))
    return Database(names, left_out, tuple(stretches), *columns[:4], _tables(columns, stretches), is_stylised)


def _usable(motion: RootedFrames, kept: Flags, cycle: slice | None) -> Iterator[tuple[slice, bool]]:
    """The rows of each stretch, and whether it loops. One who stands goes on to another take instead."""
    if cycle and speeds_of(motion).mean() > 0.25:
        if kept[cycle].mean() > 0.7:
            yield slice(cycle.start, cycle.stop + 1), True
        return
    first, kept = (cycle.start, kept[cycle]) if cycle else (0, kept)
    for start, stop in (first + spans_of(kept)).tolist():
        stands = (gaits_of(motion)[start:stop] == STANDING).mean() > 0.5
        is_amid_odd = kept.mean() < (0.8 if stands else 0.5)
        if stop - start > RATE * (
            _BRIEFEST if kept.mean() > 0.8 else _BRIEFEST_AMID_ODD if is_amid_odd else _BRIEFEST_PART
        ):
            yield slice(start, stop), False


class _Columns(NamedTuple):
    pelvis: Floats
    rotations: Floats
    contacts: Flags
    gaits: Ints
    moves: Floats
    stepping: Floats
    rhythms: Floats
    futures: Floats
    features: Floats


def _no_columns() -> _Columns:
    return _Columns._make(np.empty((0, *shape)) for shape in ((3,), (22, 4), (2,), (), (3,), (), (2,), (9,), (24,)))


def rhythm_of(ankles: Floats, rate: float) -> Floats:
    """Return (frames, 2) points that go anticlockwise round the origin with each stride, for (frames, 2, 3) ankles."""
    lead = ankles[:, 0, 1] - ankles[:, 1, 1]
    return np.column_stack([0.17 * derivative(smooth(lead, 0.08 * rate), 1 / rate), lead])


def _columns(body: Body, motion: RootedFrames, rows: slice, loops: bool) -> _Columns:
    joints = joint_positions(body.joints, Poses(motion.pelvis, motion.rotations))
    ankles, hands, moves = joints[:, ANKLE], joints[:, WRIST] - motion.pelvis[:, None], motion.moves
    # Weighted so that a squared difference is what a cut costs, in the units of the search.
    features = [
        22 * ankles * (1.2, 1, 1.3),
        3.0 * derivative(ankles[..., :2], 1 / RATE),
        13 * hands,
        22 * (joints[:, HEAD, :2] - motion.pelvis[:, :2]),
        40 * motion.pelvis[:, 2],
        RATE * moves * (4.5, 4.5, 1.2),
        2.2 * smooth(1.0 * motion.contacts, 2),
    ]
    stepping = running_max(1.0 - motion.contacts.all(axis=1), 0.2 * RATE)
    return _Columns(
        motion.pelvis[rows],
        motion.rotations[rows].astype(np.float32),
        motion.contacts[rows],
        gaits_of(motion)[rows],
        moves[rows],
        stepping[rows],
        rhythm_of(ankles, RATE)[rows],
        _futures(moves[rows.start :] if loops else moves[rows])[: rows.stop - rows.start],
        np.hstack([part.reshape(len(moves), -1) for part in features])[rows].astype(np.float32),
    )


def _futures(moves: Floats) -> Floats:
    """Where the root will be at each of AHEAD, from where it is. Past its end a take goes straight on, or stands."""
    count, last = len(moves), moves[-4:].mean(axis=0) * (1, 1, 0)
    moves = np.vstack([moves, np.tile(last * (np.hypot(*last[:2]) * RATE > 0.3), (_PAST, 1))])
    yaws = np.cumsum(moves[:, 2]) - moves[:, 2]
    steps = (moves[:, 0] + 1j * moves[:, 1]) * np.exp(1j * yaws)
    places, futures = np.cumsum(steps) - steps, []
    for later in (np.arange(count) + round(seconds * RATE) for seconds in AHEAD):
        there = (places[later] - places[:count]) * np.exp(-1j * yaws[:count])
        futures += [there.real, there.imag, yaws[later] - yaws[:count]]
    return np.column_stack(futures)


def _tables(columns: _Columns, stretches: Sequence[Stretch]) -> SearchTables:
    count = len(columns.moves)
    resting = (columns.gaits == STANDING) & (np.abs(columns.futures[:, -3:]) < _AT_REST).all(axis=1)
    lasts, periods, blocks = np.zeros((3, count), np.int64)
    firsts, rows, barred = list[int](), [], []
    for stretch in stretches:
        start, last = stretch.rows.start, stretch.rows.stop - 1
        lasts[stretch.rows], periods[stretch.rows] = last, stretch.loops * (last - start)
        blocks[stretch.rows] = len(firsts) + np.arange(last + 1 - start) // BLOCK
        rests = resting[stretch.rows].mean() > 0.8
        for first in range(start, last + 1, BLOCK):
            frames = first + np.arange(BLOCK)
            left = np.where(stretch.loops & (frames < last), RATE, last - frames) / RATE
            firsts.append(first)
            rows.append(np.minimum(frames, last))
            # A further cut must follow soon.
            soon = 4 * np.maximum(1 - left, 0) + 6 * rests * np.maximum(1 - left / _LONG_REST, 0)
            barred.append(np.where(left < 0.25, 1e9, soon))
    lanes, closing = np.array(rows, np.int64).reshape(-1, BLOCK), np.array(barred, np.float32).reshape(-1, BLOCK)
    futures, twins = columns.futures.astype(np.float32), np.arange(len(firsts))
    for _, own in groupby(stretches, lambda stretch: stretch.capture):
        both = np.unique(np.concatenate([blocks[stretch.rows] for stretch in own]))
        twins[both] = np.roll(both, len(both) // 2)
    return SearchTables(
        columns.moves,
        columns.stepping,
        columns.rhythms,
        columns.futures,
        columns.features,
        lasts,
        periods,
        blocks,
        np.array(firsts, np.int64),
        np.ascontiguousarray(columns.features[lanes].transpose(0, 2, 1)),
        np.ascontiguousarray(futures[lanes].transpose(0, 2, 1)),
        closing,
        np.ascontiguousarray(futures[lanes[:, ::PROBE].ravel()].T),
        closing[:, ::PROBE].flatten(),
        resting[lanes].mean(axis=1),
        twins,
    )
