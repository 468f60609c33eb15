"""A line is drawn for a path. When that path moves, as with its start and its goal, the line goes along."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...base.errors import require
from ...base.hashing import content_hash
from ...shot.model import Shot
from ...shot.notes import Member, Note
from ...take.model import Drawing, Take
from ...world.geometry.soup import points_of
from ...world.places.projection import distances_along
from ..files.archive import Archive, read_int
from ..group_matching import match_groups
from .redrawing import JOINS

_SPACING, _MOST_POINTS = 0.25, 400
_SHIFTED, _ALIKE = 0.25, 1.0  # metres: of its start, and between that shift and its end's
_WALKING_ON = 0.02  # metres in a step
_Carry = Callable[[Floats], Floats]


def drawings_in(archive: Archive, shot: Shot) -> dict[Member, Drawing]:
    """Read what a take's notes were drawn for, by the names that the shot has for its groups."""
    found = {}
    with archive.reading():
        groups = match_groups(archive, shot) if archive.header.get("drawings") else {}
        for group, number, lines, points in archive.header.get("drawings", ()):
            path = np.array(points, float).reshape(-1, 3)
            require(len(path) and (np.abs(path) < 1e7).all(), "a drawn path")
            if group in groups:
                found[Member(shot.groups[groups[group]].name, read_int(number))] = Drawing(str(lines), path)
    return found


def walked_path(take: Take, agent: int) -> Floats:
    """Return an agent's path as evenly spaced points: (points, 3), in metres along Blender's axes."""
    points = take.positions[take.present[:, agent], agent] + take.world.origin
    if not len(points):
        return points
    along = distances_along(points)
    stations = np.linspace(0, along[-1], min(int(along[-1] / _SPACING) + 2, _MOST_POINTS))
    return np.column_stack([np.interp(stations, along, axis) for axis in points.T]).round(3)


def carried_along(
    one: Take, notes: Sequence[Note], known: Drawing | None, last_path: Callable[[], Floats | None]
) -> tuple[list[Note], Drawing | None]:
    """The notes of a take's one agent with their lines where they now belong, and what to remember for next time.

    `last_path` is the agent's in the take that this one builds on, for lines that are new since.
    """
    lines = {at: points_of(note.path, one.world.scenery) for at, note in enumerate(notes) if note.path}
    if not lines or not len(now := walked_path(one, 0)):
        return list(notes), None
    first, lines_hash = min(lines), content_hash(*lines.values())
    moved = sum((np.array(note.move) for note in notes[: first + 1] if note.move), np.zeros(3))
    ends, is_same = lines[first][[0, -1]] - moved, bool(known and known.lines == lines_hash)
    then = known.path if known else last_path() if None in _joins(ends, now) else None
    goes_on = one.present[-1, 0] and np.abs(np.diff(one.positions[-2:, 0], axis=0)).max() > _WALKING_ON
    carry = _carrier(ends, then, now, is_same, bool(goes_on)) if then is not None and len(then) else None
    if then is None or not carry:
        return list(notes), known if is_same else Drawing(lines_hash, now)
    carried = list(notes)
    for at, points in lines.items():
        line: Any = notes[at].path
        followed = tuple(map(tuple, (carry(points - moved) + moved).tolist()))
        carried[at] = replace(notes[at], path=replace(line, points=followed, object=None))
    return carried, Drawing(lines_hash, then)


def _joins(ends: Floats, path: Floats) -> list[float | None]:
    """Find for each end at what fraction of the path it joins that."""
    apart = np.linalg.norm(ends[:, None, :2] - path[:, :2], axis=2)
    return [row.argmin() / max(len(path) - 1, 1) if row.min() < JOINS else None for row in apart]


def _carrier(ends: Floats, then: Floats, now: Floats, is_same: bool, goes_on: bool) -> _Carry | None:
    """What takes points from the one path to the other, or None if the line should stay where it is."""
    fractions = _joins(ends, then)

    def is_torn(ends: Floats) -> bool:
        return any(was is not None and still is None for was, still in zip(fractions, _joins(ends, now)))

    shift, end_shift = now[[0, -1]] - then[[0, -1]]
    has_shifted = np.linalg.norm(shift) > _SHIFTED
    if has_shifted and np.linalg.norm(end_shift - shift) < _ALIKE and not is_torn(ends + shift):
        return (lambda points: points + shift) if is_same or is_torn(ends) else None
    is_cut_short = goes_on and not has_shifted and None not in _joins(now[-1:], then)
    if is_cut_short or not is_torn(ends):
        return None
    joined = np.array([fraction for fraction in fractions if fraction is not None])
    was, will = (path[np.rint(joined * (len(path) - 1)).astype(int)][[0, -1]] for path in (then, now))
    chord, new = (complex(*(pair[1] - pair[0])[:2]) for pair in (was, will))
    if min(abs(chord), abs(new)) < 1:
        return lambda points: points + will[0] - was[0]

    def carry(points: Floats) -> Floats:
        """Turned and stretched between the joins, but no wider."""
        own = (points - was[0])[:, :2] @ (1, 1j) / chord
        flat = (own.real + 1j * own.imag * abs(chord) / abs(new)) * new + complex(*will[0, :2])
        return np.column_stack([flat.real, flat.imag, points[:, 2] + np.interp(own.real, (0, 1), (will - was)[:, 2])])

    return carry
