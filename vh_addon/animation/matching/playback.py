"""Playing a sequence: its frames on the warped root, with each cut hidden by offsets that decay on both sides."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.skeleton import TRUNK, Poses
from ...maths.filters import sample, smooth, smoothstep
from ...maths.rotations import continuous, normalise
from .database import Database
from .tables import CUT, FRAME, PACE, TICK, YAW
from .takes import RATE

_LEG_BLEND, _BRIEFEST_BLEND, _LONGEST_BLEND = 0.22, 0.25, 0.8  # seconds on each side of a cut
_FOR_A_RADIAN = 0.9  # seconds more
_SPEED_BLEND = 0.2


class Played(NamedTuple):
    """In the database's lengths."""

    poses: Poses  # from the root
    stray: Floats  # (samples, 3): the x, y and yaw of the root, from the path
    contacts: Flags  # (samples, 2)
    frames: Ints  # of the database


def _frames(database: Database, sequence: Floats, rows: Ints, ticks: Floats | float) -> Floats:
    """Where the takes of these rows have got to, so many ticks later."""
    starts = sequence[rows, FRAME]
    lasts, periods = (column[starts.astype(int)] for column in (database.tables.lasts, database.tables.periods))
    frames = starts + sequence[rows, PACE] * ticks * TICK * RATE
    return np.minimum(frames - periods * (frames >= lasts), lasts)


def _at(database: Database, frames: Floats) -> tuple[Floats, Floats]:
    """(n, JOINTS + 1, 4) rotations and then the pelvis, and their change in a frame."""
    rows = np.minimum(frames.astype(int), database.tables.lasts[frames.astype(int)] - 1)
    values = np.zeros((2, len(rows), database.rotations.shape[1] + 1, 4))
    for later, value in enumerate(values):
        value[:, :-1], value[:, -1, :3] = database.rotations[rows + later], database.pelvis[rows + later]
    change = values[1] - values[0]
    return values[0] + (frames - rows)[:, None, None] * change, change


def play(database: Database, sequence: Floats, ticks: Floats) -> Played:
    """Return a sequence at evenly spaced `ticks`. Its X, Y and YAW must be from the path."""
    rows = np.clip(ticks.astype(int), 0, len(sequence) - 1)
    frames, rate = _frames(database, sequence, rows, np.clip(ticks - rows, 0, 1)), 1 / ((ticks[1] - ticks[0]) * TICK)
    values = _at(database, frames)[0]
    values[:, :-1] = continuous(values[:, :-1])

    cuts = np.flatnonzero(sequence[1 : rows[-1] + 1, CUT]) + 1
    cuts = cuts[cuts > rows[0]]
    (old, leaving), (new, entering) = (
        _at(database, at) for at in (_frames(database, sequence, cuts - 1, 1.0), sequence[cuts, FRAME])
    )
    after = np.searchsorted(rows, cuts)
    for value, change, near, row in ((old, leaving, after - 1, cuts - 1), (new, entering, after, cuts)):
        signs = np.where(np.einsum("cjq,cjq->cj", value, values[near]) < 0, -1.0, 1.0)[..., None]
        signs[:, -1] = 1
        value *= signs
        change *= signs * (RATE * sequence[row, PACE])[:, None, None]
    seconds = np.minimum(_BRIEFEST_BLEND + _FOR_A_RADIAN * 2 * np.linalg.norm(new - old, axis=2), _LONGEST_BLEND)
    # The legs of one who stands have no step to be ready for.
    stands = 1 - database.tables.stepping[sequence[cuts, FRAME].astype(int), None]
    speeds = np.linalg.norm(database.tables.moves[sequence[cuts, FRAME].astype(int), :2], axis=1, keepdims=True) * RATE
    seconds[:, :TRUNK] = seconds[:, :TRUNK] / (1 + 0.25 * speeds) + 0.3 * stands
    seconds[:, TRUNK:] = _LEG_BLEND + 0.3 * stands
    for cut, at, jump, kink, spans in zip(cuts, after, new - old, entering - leaving, seconds):
        reach = int(spans.max() * rate) + 1
        near = slice(max(at - reach, 0), at + reach)
        apart, side = np.abs(ticks[near] - cut) * TICK, np.where(rows[near] < cut, 0.5, -0.5)
        values[near] += (side[:, None] * smoothstep(1 - apart[:, None] / spans))[..., None] * jump
        values[near] -= (0.5 * apart * np.maximum(1 - apart / _SPEED_BLEND, 0) ** 3)[:, None, None] * kink

    stray = smooth(sample(sequence[:, : YAW + 1], ticks), 0.14 * rate)
    nearest = (frames + 0.5).astype(int)
    return Played(Poses(values[:, -1, :3], normalise(values[:, :-1])), stray, database.contacts[nearest], nearest)
