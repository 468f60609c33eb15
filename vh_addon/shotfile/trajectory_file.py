"""A table of tracked positions: our own CSV, or the text that PeTrack and other trackers write."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats
from ..base.csv_escape import unescape_cell
from ..base.errors import InputError
from ..base.texts import read_text
from ..shot.limits import UNITS

FORMAT_VERSION, VERSION_COLUMN = 1, "vh_version"  # of our own CSV
MOST_BYTES = 200_000_000
LARGEST_NUMBER = 1e12
COLUMNS = ("id", "frame", "time", "x", "y", "z", "heading", "group")
_SPELLINGS = {
    **{name: name for name in COLUMNS},
    **dict.fromkeys(("persid", "personid", "pedid", "trackid", "agent", "agentid", "vehicleid"), "id"),
    **dict.fromkeys(("fr", "frameid", "framenumber"), "frame"),
    **dict.fromkeys(("t", "seconds"), "time"),
    **{spelling: axis for axis in "xyz" for spelling in (f"pos{axis}", f"{axis}pos")},
}
_PLAIN = ("id", "frame", "x", "y")  # of a file that names no columns
_MISSING = ("", "nan", "na", "n/a", "null", "none", "#n/a")
_SUMMARIES = ("total", "totals", "sum", "mean", "average")  # rows that a spreadsheet adds
_LONGEST_PREAMBLE = 200  # lines
_NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_RATE = re.compile(r"(?:frame[ _]?rate|fps)\s*+[:=]?\s*(\d{1,4}(?:[.,]\d+)?)", re.IGNORECASE | re.ASCII)
_UNIT = re.compile(r"\s*[/(\[]\s*(\w+)\s*[)\]]?$")


class TrackedBody(NamedTuple):
    group: str
    rows: Floats  # (n, 5), in order: frame or time, x, y, z, heading; the last two are NaN if there are none


@dataclass(frozen=True)
class TrajectoryTable:
    """A file's samples, in its own units."""

    bodies: dict[str, TrackedBody]  # by id, in order of appearance
    fps: float | None  # 1 if it counts in seconds
    unit: float | None  # metres
    is_ours: bool  # written by `vh`, so in metres, with z on the floor and a shot's frame numbers


def read_table(path: Path, columns: Sequence[str] = ()) -> TrajectoryTable:
    """Read a trajectory file's (n, 5) rows by id, in its own units. `columns` names each, in place of its header."""
    lines = _whole_rows(_text(path).split("\n"))
    start, header, separator = _find_start(path, lines)
    _refuse_newer(path, header, next((cells for _, cells in _rows(path, lines, start, separator)), []))
    names, units = zip(*map(_column, columns or header or _PLAIN))
    where = _positions(path, names)
    written = units[names.index("x")] or next((unit for name, unit in map(_column, header) if name == "x"), "")
    if written and written not in UNITS:
        raise InputError(f"{path}: x is in '{written[:20]}'. Convert it to one of {', '.join(UNITS)}.")
    ours = {"heading", "group", "state"} <= set(names)
    rates = [float(match[1].replace(",", ".")) for match in map(_RATE.search, lines[:start]) if match]
    fps = rates[0] or None if rates else None
    if "frame" not in names:
        fps = 1000.0 if units[names.index("time")] == "ms" else 1.0
    found: defaultdict[str, list[tuple[float, ...]]] = defaultdict(list)
    groups, needed, width = {}, max(where) + 1, len(names) if header and not columns else 0
    identity, group = names.index("id"), names.index("group") if "group" in names else None
    for number, cells in _rows(path, lines, start, separator):
        if cells == header or cells[0].startswith(("#", "%")) or cells[0].casefold() in _SUMMARIES:
            continue
        if len(cells) < max(needed, identity + 1) or not cells[identity] or (width and any(cells[width:])):
            raise InputError(
                f"{path}:{number}: this row does not fit the columns {', '.join(names)[:100]}. "
                "Correct or remove it; between commas, decimals need a point."
            )
        row = [_number(path, number, names[at], cells[at]) if at >= 0 else math.nan for at in where]
        if math.isnan(row[0]):
            raise InputError(f"{path}:{number}: this row has no {names[where[0]]}. Correct or remove it.")
        if not math.isnan(row[1] + row[2]):  # else the tracker lost it
            name = re.sub(r"(?<=\d)[.,]0+$", "", cells[identity])
            found[name].append((*row, number))
            groups[name] = unescape_cell(cells[group]) if group is not None and group < len(cells) else ""
    if not found:
        raise InputError(f"{path}: no row has a position. Give a file with at least one.")
    bodies = {name: TrackedBody(groups[name], _in_order(path, name, np.array(rows))) for name, rows in found.items()}
    return TrajectoryTable(bodies, fps, UNITS.get(written, 1.0 if ours else None), ours)


def _refuse_newer(path: Path, header: list[str], cells: list[str]) -> None:
    version = dict(zip(map(str.casefold, header), cells)).get(VERSION_COLUMN, "")
    if _NUMBER.fullmatch(version) and float(version.replace(",", ".")) > FORMAT_VERSION:
        cause = f"these trajectories are of version {version[:20]}, and this release reads up to {FORMAT_VERSION}"
        raise InputError(f"{path}: {cause}. Upgrade Virtual Humans.")


def _text(path: Path) -> str:
    text = read_text(path, MOST_BYTES, "Cut it to the shot's part.")
    if "\0" in text:
        raise InputError(f"{path}: this is not text. Save it as CSV, in UTF-8.")
    if VERSION_COLUMN not in text[:200]:  # our own numbers are plain, and our names must stay as they are
        text = text.replace("−", "-").replace("\xa0", " ")
    return text.rstrip("\x1a")


def _whole_rows(lines: list[str]) -> list[str]:
    """A row with a line break in a quoted cell is joined up on its first line. Other lines keep their numbers."""
    for index, line in enumerate(lines):
        if line.count('"') % 2 and not line.lstrip().startswith(("#", "%")):
            count = max(_lines_in_row(lines, index, separator) for separator in ",;\t|")
            lines[index : index + count] = [" ".join(lines[index : index + count]), *[""] * (count - 1)]
    return lines


def _lines_in_row(lines: list[str], first: int, separator: str) -> int:
    """Count the lines that a row takes. A stray quote opens no cell."""
    rest = (lines[index] for index in range(first, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        next(reader)
    except csv.Error:
        return 1
    return reader.line_num


def _separator(line: str) -> str | None:
    """Guess what separates a line's cells; None for spaces."""
    bare = re.sub(r'"[^"]*"', "q", line.strip())
    for separator in ";\t|":
        if bare.count(separator) >= 3:
            return separator
    is_spaced = len(bare.split()) >= 4 and not re.search(r",\s|\s,", bare) and bare.split()[0].count(",") < 2
    return "," if bare.count(",") >= 3 and not is_spaced else None


def _cells(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return [cell.strip('"') for cell in line.split()]
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def _rows(path: Path, lines: list[str], start: int, separator: str | None) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines[start:], start + 1):
        try:
            cells = _cells(line, separator)
        except csv.Error as error:
            raise InputError(f"{path}:{number}: this row cannot be read ({error}). Correct or remove it.") from error
        if any(cells):
            yield number, cells


def _find_start(path: Path, lines: list[str]) -> tuple[int, list[str], str | None]:
    """The index of the first line of samples; the last header above it, which may be a comment; and the separator."""
    header: list[str] = []
    between: str | None = None
    for index, line in enumerate(lines[:_LONGEST_PREAMBLE]):
        bare = line[:10_000].strip(" ").lstrip("#% ")
        separator = between if between and bare.count(between) >= 3 else _separator(bare)
        cells = _cells(bare, separator)
        if found := _header(bare, separator):
            header, between = found
        elif not line.lstrip().startswith(("#", "%")):
            numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
            if numbers >= 3 or (numbers and header and len(cells) >= 4):
                return index, header or _contrary_header(lines[:index], separator, len(cells)), separator
    raise InputError(f"{path}: no samples start in its first {_LONGEST_PREAMBLE} lines. Write rows of id, frame, x, y.")


def _header(line: str, likeliest: str | None) -> tuple[list[str], str | None] | None:
    """Its names and their separator, if it names x and y. Spaces in names can hide that commas separate them."""
    for separator in (likeliest, ","):
        cells = _names(line, separator)
        if {"x", "y"} <= {_column(cell)[0] for cell in cells}:
            return cells, separator
    return None


def _names(line: str, separator: str | None) -> list[str]:
    """Split a header. Between spaces too, `x (cm)` is one name."""
    return _cells(line if separator else re.sub(r"(?<=\S)\s+(?=[(\[])", "", line), separator)


def _contrary_header(above: list[str], separator: str | None, width: int) -> list[str]:
    """Find a header that has no x and y, but still shows that the columns are not in the plain order."""
    line = next((line for line in reversed(above) if line.strip()), "")
    cells = _names(line[:10_000].strip(" ").lstrip("#% "), separator)
    named = [(name, plain) for (name, _), plain in zip(map(_column, cells), _PLAIN) if name in COLUMNS]
    return cells if len(cells) == width and any(name != plain for name, plain in named) else []


def _column(written: str) -> tuple[str, str]:
    """Its plain name, and its unit if it says: `X (cm)` and `x/cm` are both x in cm."""
    written = written.casefold()[:100]
    unit = _UNIT.search(written) or re.search(r"_(m|cm|mm|ft|s|ms)$", written)
    name = re.sub(r"[\W_]", "", written[: unit.start()] if unit else written)
    return _SPELLINGS.get(name, name), unit[1] if unit else ""


def _positions(path: Path, names: Sequence[str]) -> list[int]:
    """Where the columns of `TrackedBody.rows` are, or -1."""
    when = "time" if "time" in names and "frame" not in names else "frame"
    for name in ("id", when, "x", "y"):
        if names.count(name) != 1:
            raise InputError(
                f"{path}: {'several columns are' if name in names else 'no column is'} named {name}. "
                "Name them in order under `replay`, as in `columns: [id, frame, x, y]`."
            )
    ours = "state" in names  # other files' z is a head's height, and their headings follow other customs
    wanted = (when, "x", "y", *(("z", "heading") if ours else "--"))
    return [names.index(name) if name in names else -1 for name in wanted]


def _number(path: Path, line: int, column: str, cell: str) -> float:
    if _NUMBER.fullmatch(cell) and abs(value := float(cell.replace(",", "."))) <= LARGEST_NUMBER:
        return value
    if cell.casefold() in _MISSING:
        return math.nan
    raise InputError(f"{path}:{line}: {column} is '{cell[:40]}'. Write a plain number, up to {LARGEST_NUMBER:g}.")


def _in_order(path: Path, name: str, rows: Floats) -> Floats:
    """Sort rows, and drop those that repeat another, and the last column, which holds the line."""
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    again = np.append(False, np.diff(rows[:, 0]) == 0)
    for row in np.flatnonzero(again):
        if (rows[row, 1:3] != rows[row - 1, 1:3]).any():
            raise InputError(
                f"{path}:{rows[row, -1]:.0f}: id {name[:40]} is somewhere else at the same moment on line "
                f"{rows[row - 1, -1]:.0f}. Remove one row, or check the order of the columns."
            )
    return rows[~again, :-1]
