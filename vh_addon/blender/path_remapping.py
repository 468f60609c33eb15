"""Keeping our `//` paths true when a .blend is saved to another folder. Blender remaps only its own."""

import filecmp
import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import bpy

from ..files import find_file, is_same_file
from . import properties
from .journal import Journal
from .named_paths import file_settings
from .nodes import editor, edits
from .skill_texts import skill_files

_undo = ExitStack()  # of the save under way


def _seen_from(folder: Path, written: str) -> str:
    """Unchanged if the file has been copied or moved along, as when a project is packed."""
    if not (path := written.strip()).startswith("//"):
        return written
    here, relative = Path(bpy.data.filepath).parent, path[2:].replace("\\", "/")
    old, new = find_file(here, relative), find_file(folder, relative)
    with suppress(OSError):
        if new and (not old or is_same_file(old, new) or filecmp.cmp(old, new, shallow=False)):
            return written
    old = old or here / relative
    whole = str(Path(os.path.realpath(old.parent), old.name))  # `..` leads out of where a linked folder really is
    try:
        return str(bpy.path.relpath(whole, start=os.path.realpath(folder)))
    except ValueError:  # on another drive
        return whole


def _remap(moved: Callable[[str], str], journal: Journal) -> None:
    scenes = [scene for scene in bpy.data.scenes if scene.is_editable and scene.is_property_set("vh")]
    for owner, name in file_settings(scenes, [tree for tree in bpy.data.node_groups if tree.is_editable]):
        if (path := moved(written := getattr(owner, name))) != written:
            journal.set(owner, **{name: path})
    for text in {scene.vh.skills for scene in scenes if scene.vh.skills and scene.vh.skills.is_editable}:
        for line, columns, written in reversed(skill_files(text)):
            if (path := moved(written)) != written:
                quoted = json.dumps(path, ensure_ascii=False)
                journal.set(line, body=line.body[: columns.start] + quoted + line.body[columns.stop :])


def _before_saving(target: str, *_: object) -> None:
    if target and bpy.data.filepath and not is_same_file(folder := Path(target).parent, Path(bpy.data.filepath).parent):
        with edits.quietly():
            _remap(partial(_seen_from, folder), Journal(_undo))


def _after_saving(target: str, *_: object) -> None:
    """After a copy, or a failure, the open file is still where it was."""
    if is_same_file(Path(target), Path(bpy.data.filepath)):
        _undo.pop_all()
    with edits.quietly():
        _undo.close()


_HANDLERS = (("save_pre", _before_saving), ("save_post", _after_saving), ("save_post_fail", _after_saving))


def _is_registered() -> bool:
    return _before_saving in bpy.app.handlers.save_pre


def register() -> None:
    for event, handler in () if _is_registered() else _HANDLERS:
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    for event, handler in _HANDLERS if _is_registered() else ():
        getattr(bpy.app.handlers, event).remove(handler)


@contextmanager
def remapping() -> Iterator[None]:
    """For a save where the add-on may not be enabled."""
    with ExitStack() as stack:
        if bpy.data.filepath and not _is_registered():
            stack.enter_context(properties.readable())
            stack.enter_context(editor.readable())
            register()
            stack.callback(unregister)
        yield
