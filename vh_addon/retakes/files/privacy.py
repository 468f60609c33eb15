"""What a take keeps of its shot. Bakes are passed on, so it has no comments, and none of this machine's folders."""

import os
import re
from collections.abc import Callable
from itertools import accumulate, pairwise
from pathlib import Path

import yaml

from ...base.files import find_file
from ...base.names import fold
from ...shot.model import Shot
from ...shot.notes import ShotText
from ...shotfile.writing import scalar_text
from ...yaml_io.document import LOADER, cleaned_text

_LINE_ENDS = re.compile("(?<=[\n\x85\u2028\u2029])")  # as YAML counts them
_COMMENT = re.compile("[ \t]*#[^\n\x85\u2028\u2029]*")
_FILE = re.compile(r"[^\n]{1,4096}\.[^\W\d]\w{1,7}")
_FOLDERS = re.compile(r"^(?:(?![:.] ).)*[/\\](?=[^/\\]+?(?::\d+(?::|$)|\.(?:blend|vhtake|ya?ml)\b))", re.IGNORECASE)
_PROJECT_DEPTH = 3  # parts of the path that a file must share with the shot, as in /home/ann, to be of its project


def without_folders(message: str) -> str:
    """Return an origin, or a message that starts with one, with only the name of its file."""
    return _FOLDERS.sub("", message)


def kept_text(source: ShotText) -> str:
    """Return a shot's text without comments and folders, with all on the line that it was on."""

    def change(value: str) -> str:
        may_leave = value.startswith(("/", "\\", "~", "..")) or ":" in value
        found = find_file(source.path.parent, value, or_folder=True) if may_leave else None
        return kept_path(found, source.path) if found else value

    return _rewritten(source.text, change)


def kept_path(file: Path, shot: Path) -> str:
    """Return a file's path relative to the shot, or for a file from elsewhere only its name."""
    file, folder = file.resolve(), shot.parent.resolve()
    shared = next((each for each in file.parents if folder.is_relative_to(each)), None)
    if not shared or (shared != folder and len(shared.parts) < _PROJECT_DEPTH):
        return file.name
    home = Path.home().resolve()  # which the way to it must not spell out, wherever the system keeps those
    names_home = file.is_relative_to(home) and not shared.is_relative_to(home)
    return file.name if names_home else Path(os.path.relpath(file, folder)).as_posix()


class Files:
    """Finds again what a take names: where it says, or else among today's files of that name."""

    def __init__(self, shot: Shot) -> None:
        self._shot, self._folder = shot, shot.source.path.parent if shot.source else Path()
        self._known: dict[str, Path | None] = {}

    def text(self, kept: str) -> str:
        """Return a take's shot text with today's path for each file that is not where it says."""

        def change(value: str) -> str:
            return value if find_file(self._folder, value, or_folder=True) else str(self._todays(value) or value)

        return _rewritten(kept, change)

    def path(self, kept: str) -> str:
        return str((find_file(self._folder, kept) or self._todays(kept) or self._folder / kept).resolve())

    def _todays(self, written: str) -> Path | None:
        if not self._known:
            self._known = {"": None} | {file.name: file for file in self._shot.files}
            _rewritten(self._shot.source.text if self._shot.source else "", self._learn)
        return self._known.get(written.replace("\\", "/").rstrip("/").rpartition("/")[2])

    def _learn(self, value: str) -> str:
        """Also the files of characters that nobody plays."""
        if found := find_file(self._folder, value, or_folder=True):
            self._known.setdefault(found.name, found.resolve())
        return value


def _rewritten(text: str, change: Callable[[str], str]) -> str:
    """Drop the comments, and put each value that could name a file or a library's folder through `change`."""
    text = cleaned_text(text)
    starts = [0, *accumulate(map(len, _LINE_ENDS.split(text)))]
    pieces, done = list[str](), 0
    key = ""  # that the token is, or is a value of
    for before, token in pairwise(yaml.scan(text, LOADER)):
        if isinstance(token, yaml.ScalarToken):
            is_key = isinstance(before, yaml.KeyToken)
            key = fold(token.value) if is_key else key
            assert token.start_mark and token.end_mark  # only a token made by hand has none
            first, last = (starts[mark.line] + mark.column for mark in (token.start_mark, token.end_mark))
            written, value = text[first:last], token.value.strip()
            if (_FILE.fullmatch(value) or (key == "motion" and not is_key and value)) and (
                new := change(value)
            ) != value:
                breaks = written.count("\n")
                written = scalar_text(new) + "\n" * breaks + " " * token.end_mark.column * bool(breaks)
            elif token.style in ("|", ">"):
                heading, end, body = written.partition("\n")
                written = _COMMENT.sub("", heading) + end + body
            pieces += [_COMMENT.sub("", text[done:first]), written]
            done = last
    return "".join([*pieces, _COMMENT.sub("", text[done:])])
