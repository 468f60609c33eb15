"""Keeping this machine's folders out of the files that Blender's own exporters write."""

import mmap
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy

_FILE_NAMES = (b"FileName", b"Filename")
_FILE_PROPERTIES = (b"Path", b"Original|ApplicationNativeFile")
_PARENTS = (b"", b"FBXHeaderExtension", b"SceneInfo", b"Objects", b"Texture", b"Video", b"Properties70")
_LENGTH = 4  # bytes before each of FBX's strings


@contextmanager
def fbx_without_folders() -> Iterator[None]:
    """The exporter has no setting for it, so its tree of elements is changed on the way to the disk."""
    encoder: Any = import_module("io_scene_fbx.encode_bin")
    write = encoder.write

    def scrubbed(path: str, root: Any, *others: Any) -> None:
        _drop_folders(root)
        write(path, root, *others)

    encoder.write = scrubbed
    try:
        yield
    finally:
        encoder.write = write


def _drop_folders(element: Any) -> None:
    if element.id in _FILE_NAMES or (element.id == b"P" and element.props[0][_LENGTH:] in _FILE_PROPERTIES):
        if chr(element.props_type[-1]) == "S":
            element.props_type.pop()
            element.add_string_unicode(PureWindowsPath(element.props.pop()[_LENGTH:].decode()).name)
    elif element.id in _PARENTS:
        for child in element.elems:
            _drop_folders(child)


def blank_source(alembic: Path) -> None:
    """Its description is the open file's path. Spaces replace the folder, as all that follows is found by offset."""
    if not bpy.data.filepath:
        return
    source = os.fsencode(bpy.data.filepath)
    with alembic.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        if (start := content.rfind(source)) >= 0:
            content[start : start + len(source)] = os.fsencode(Path(bpy.data.filepath).name).ljust(len(source))
