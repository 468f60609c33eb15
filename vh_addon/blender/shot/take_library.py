"""The takes that a scene keeps: naming them, saying what they hold, and writing them out. Import this late."""

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import bpy

from ...base.errors import InputError
from ...base.files import check_outputs, guard, replacing, writing_together
from ...base.names import fold
from ...base.plurals import counted
from ...retakes.files.archive import Archive
from ...retakes.files.store import SUFFIX, TakeStore
from ..files.importing import open_files
from ..stored.takes import baked_take, keep_take, kept_takes, take_in

# On a take's text, since a panel must not open a take as it draws.
CONTENTS, CHANGES = "vh_contents", "vh_changes"
_UNFIT = re.compile(rf'[\x00-\x1f<>:"/\\|?*]|^[. ]+|(?:{re.escape(SUFFIX)})+$', re.IGNORECASE)
_LONGEST = 56  # letters, which leaves room for a number


def _plain(name: str) -> str:
    """Make a name fit to be a file's on any system."""
    return _UNFIT.sub("_", name.strip()[:_LONGEST].strip()) or "Take"


def _numbered(name: str) -> Iterator[str]:
    return itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))


def next_name(scene: bpy.types.Scene) -> str:
    """Return the first free name such as "Take 3"."""
    taken = {fold(text.name) for text in bpy.data.texts}
    names = (f"Take {number}" for number in itertools.count(len(kept_takes(scene)) + 1))
    return next(name for name in names if fold(name) not in taken)


def checked_name(name: str, renamed: bpy.types.Text | None = None) -> str:
    """Return a take's new name, trimmed. Raises an error if it is taken, or suits no file."""
    name = name.strip()
    if name != _plain(name):
        raise InputError(f"'{name[:60]}' cannot name a take. Use 1 to {_LONGEST} letters that suit a file's name.")
    if any(text != renamed and fold(text.name) == fold(name) for text in bpy.data.texts):
        raise InputError(f"This file has a take or a text named '{name}' already. Choose another name.")
    return name


def keep_archive(scene: bpy.types.Scene, name: str, archive: Archive) -> bpy.types.Text:
    """Store a take in a new text block of the scene, make that the take that is shown, and return it."""
    with archive.reading():
        contents, content = _contents(archive), archive.content
    text = keep_take(scene, name, content)
    text[CONTENTS] = contents
    scene.vh.shown_take = text
    return text


def _contents(archive: Archive) -> str:
    header = archive.header
    agents, (first, last) = sum(int(group["count"]) for group in header["groups"]), header["frames"]
    return f"{counted(agents, 'agent')}, frames {first} to {last}, seed {header['seed']}"


def kept_copy(scene: bpy.types.Scene, name: str, archive: Archive) -> bpy.types.Text:
    """Show and return the scene's take of that name if it is the same one, or else a new one, numbered if need be."""
    own, taken = {fold(text.name): text for text in kept_takes(scene)}, {fold(text.name) for text in bpy.data.texts}
    for each in _numbered(_plain(name)):
        if (text := own.get(fold(each))) and take_in(text).checksums == archive.checksums:
            scene.vh.shown_take = text
            return text
        if fold(each) not in taken:
            break
    return keep_archive(scene, each, archive)


def record_changes(scene: bpy.types.Scene) -> None:
    """Write on each take what has changed since it was made."""
    from ...retakes.files.listing import summarise
    from .needs import with_clips_timed
    from .reading import read_chosen_set, read_scene_shot

    shot = read_scene_shot(scene)
    shot, soup = with_clips_timed(shot), read_chosen_set(shot)
    for text in kept_takes(scene):
        archive = take_in(text)
        changes = ", ".join(summarise(archive, shot, soup).changes).replace("`", "")
        text[CONTENTS], text[CHANGES] = _contents(archive), changes


def write_take(archive: Archive, path: Path, may_go: Callable[[Path], bool] | None = None) -> list[str]:
    """Write a take's file. Another that is there is kept under a new name, which the returned notices give.

    `may_go` is as for `guard`.
    """
    check_outputs([path], open_files())
    try:
        with writing_together() as notices, replacing(path) as scratch:
            guard(path, may_go or (lambda there: there.read_bytes() == archive.content))
            scratch.write_bytes(archive.content)
    except OSError as error:
        raise InputError(f"{path}: cannot write here ({error.strerror}). Choose another folder.") from error
    return notices


class _Taken(Exception):
    """A name is another take's, perhaps since only a moment ago."""


def store_base_take(scene: bpy.types.Scene, shot_file: Path) -> str | None:
    """Put the take that the shot builds on where that file will find it, over no other. Returns its name there."""
    chosen, store = scene.vh.take, TakeStore(shot_file)
    if not (archive := take_in(chosen) if chosen else baked_take(scene)):
        return None

    def refuse_another(there: Path) -> bool:
        if there.read_bytes() != archive.content:
            raise _Taken
        return True

    files = {fold(name): path for name, path in store.files().items()}
    for name in _numbered(_plain(chosen.name if chosen else "Baked")):
        with suppress(_Taken):
            if not (fold(name) in files and refuse_another(files[fold(name)])):
                write_take(archive, store.folder / f"{name}{SUFFIX}", refuse_another)
            break
    return name
