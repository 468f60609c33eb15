"""Trajectories as CSV: one row per present agent per frame."""

from pathlib import Path

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.csv_escape import escape_cell
from ..base.files import replacing
from ..base.progress import Progress, Steps
from ..jit.kernel import in_place, inner
from ..shotfile.trajectory_file import FORMAT_VERSION, VERSION_COLUMN
from ..take.mapped_arrays import release_mapped_pages
from ..take.model import Take
from ..take.records import STATE_NAMES

COLUMNS = ("id", "frame", "x", "y", "z", "heading", "speed", "group", "state", VERSION_COLUMN)
_DECIMALS = np.array([0, 0, 4, 4, 4, 2, 3])
_LONGEST_NUMBER = 24
_COMMA, _MINUS, _POINT, _ZERO, _NEW_LINE = b",-.0\n"


def write_trajectories(take: Take, path: Path) -> Steps[None]:
    """Write a CSV row for each present agent on each frame, in the shot's axes: metres, degrees and m/s."""
    frames, groups, named = take.shot.frame_range, take.shot.groups, take.trace.names
    cells = [_cell(name) for name in (*(group.name for group in groups), *STATE_NAMES, *named, str(FORMAT_VERSION))]
    letters, starts = np.frombuffer(b"".join(cells), np.uint8).copy(), np.cumsum([0, *map(len, cells)], dtype=np.int64)
    longest = len(_DECIMALS) * _LONGEST_NUMBER + 3 * max(map(len, cells)) + 3
    text = np.empty(len(take.groups) * longest, np.uint8)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(",".join(COLUMNS).encode() + b"\n")
        for done, frame in enumerate(frames, 1):
            now = take.at(frame)
            agents = np.flatnonzero(now.present)
            measures = (column[agents] for column in (*now.position.T, now.heading, now.speed))
            numbers = np.vstack([agents, np.full(len(agents), frame), *measures])
            in_states = take.trace.states_at(take.step_of(frame), agents).astype(np.int64)
            states = np.where(in_states > 0, len(STATE_NAMES) + in_states, now.state[agents])
            names = np.vstack([take.groups[agents], len(groups) + states, np.full(len(agents), len(cells) - 1)])
            file.write(text[: _spell(numbers, _DECIMALS, names, letters, starts, text)].data)
            release_mapped_pages()
            yield Progress("Writing trajectories", done / len(frames))


def _cell(name: str) -> bytes:
    """Escape a name. It is also quoted if it holds another delimiter, as readers guess which is in use."""
    text = escape_cell(name)
    return (text if set(text).isdisjoint(',"\r\n;\t|') else '"' + text.replace('"', '""') + '"').encode()


@inner
def _spell_number(number: float, decimals: int, text: Ints, end: int) -> int:
    """Rounded, and with no zeros at the end but one after the point."""
    whole = round(number * 10**decimals)
    text[end] = _MINUS
    end, rest = end + (whole < 0), abs(whole)
    while decimals > 1 and rest % 10 == 0:
        rest, decimals = rest // 10, decimals - 1
    digits, limit = 1, 10
    while (digits <= decimals or limit <= rest) and digits < 18:
        digits, limit = digits + 1, limit * 10
    text[end + digits - decimals] = _POINT
    for digit in range(digits):
        text[end + digits - digit - (digit >= decimals)] = _ZERO + rest % 10
        rest //= 10
    return end + digits + (decimals > 0)


@in_place
def _spell(numbers: Floats, decimals: Ints, names: Ints, letters: Ints, starts: Ints, text: Ints) -> int:
    """Write a line for each column of `numbers` and of `names`, which are ranges of `letters`. Returns the length."""
    end = 0
    for line in range(numbers.shape[1]):
        for cell in range(len(numbers)):
            end = _spell_number(numbers[cell, line], decimals[cell], text, end) + 1
            text[end - 1] = _COMMA
        for cell in range(len(names)):
            for letter in range(starts[names[cell, line]], starts[names[cell, line] + 1]):
                text[end], end = letters[letter], end + 1
            text[end], end = _COMMA, end + 1
        text[end - 1] = _NEW_LINE
    return end
