"""Which files a motion library holds, and what their takes are called. None of them is opened."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..base.compression import kind_of, unpacked
from ..base.errors import InputError
from ..base.names import fold
from .limits import CAPTURE_SUFFIXES, MOST_LIBRARY_BYTES, MOST_LIBRARY_ENTRIES, MOST_LIBRARY_FILES

FEWER = "Name only the folders and files that the shot needs."
# What an earlier program's file was called, as in walk.max.fbx.
_FORMER_SUFFIX = re.compile(r"(?<=.)\.(max|bip|ma|mb|blend|c4d|c3d|trc|tak|mvnx?|anim|dae|amc|bvh|fbx|glb|gltf)$", re.I)


class CaptureFile(NamedTuple):
    path: Path
    name: str  # no other file of the library has it
    aliases: frozenset[str]  # folded: all that it may be called, which may fit other files too


def capture_files(library: Sequence[Path]) -> list[CaptureFile]:
    """List the captures in these folders, at any depth, and files. A library that is too large is refused."""
    found: dict[Path, tuple[Path, Path]] = {}
    size = 0
    for root in library:
        for path in _walk(root) if root.is_dir() else [root]:
            if found.setdefault(unpacked(Path(os.path.realpath(path))), (root, path))[1] is path:
                size += path.stat().st_size if path.is_file() else 0
            if len(found) > MOST_LIBRARY_FILES:
                raise InputError(f"{root}: the library is past the limit of {MOST_LIBRARY_FILES:,} files. {FEWER}")
            if size > MOST_LIBRARY_BYTES:
                raise InputError(f"{root}: the library is past the limit of {MOST_LIBRARY_BYTES / 1e9:g} GB. {FEWER}")
    choices = [_names(root, path) for root, path in found.values()]
    return [
        CaptureFile(path, name, frozenset(map(fold, (name, path.name, *own))))
        for (_, path), name, own in zip(found.values(), unique_names(choices), choices)
    ]


def unique_names(choices: Sequence[Sequence[str]], taken: Iterable[str] = ()) -> list[str]:
    """Return the first of each one's names that no other might have, or else its last with a number."""
    counts = Counter([*(name for own in choices for name in set(map(fold, own))), *taken])
    names = []
    for own in choices:
        name, number = next((name for name in own if counts[fold(name)] == 1), ""), 0
        while not name:
            number += 1
            name = "" if counts[fold(f"{own[-1]} {number}")] else f"{own[-1]} {number}"
        counts[fold(name)] = 1
        names.append(name)
    return names


def _walk(root: Path) -> Iterator[Path]:
    """In an order that is the same on every system. A plain file comes before its compressed twin."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot read this folder ({error.strerror}). Check who may read it.")

    seen, entries = set[str](), 0
    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:  # a link leads back
            folders.clear()
            continue
        seen.add(real)
        if (entries := entries + len(folders) + len(files)) > MOST_LIBRARY_ENTRIES:
            raise InputError(f"{root}: this folder holds over {MOST_LIBRARY_ENTRIES:,} files of all kinds. {FEWER}")
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and kind_of(Path(name)) in CAPTURE_SUFFIXES:
                yield Path(folder, name)


def _names(root: Path, path: Path) -> list[str]:
    """Shortest first. None names a folder above the library's own, so they stay when a project is moved."""
    plain, folders = unpacked(path), path.relative_to(root.parent).parts[:-1] or (path.parent.name,)
    ends = _FORMER_SUFFIX.sub("", plain.stem), plain.name
    return ["/".join((*folders[len(folders) - depth :], end)) for end in ends for depth in range(len(folders) + 1)]


def require_captures(library: Sequence[Path]) -> list[CaptureFile]:
    """Do as `capture_files`, but refuse a folder that holds none, and a file of another kind."""
    files, kinds = capture_files(library), ", ".join(CAPTURE_SUFFIXES)
    for root in library:
        if not root.exists():
            raise InputError(f"{root}: there is no such folder or file. Check the path.")
        if root.is_dir() and next(_walk(root), None) is None:
            raise InputError(f"{root}: this folder holds no motion capture. Put files in it that end in {kinds}.")
        if not root.is_dir() and kind_of(root) not in CAPTURE_SUFFIXES:
            raise InputError(f"{root}: this is not motion capture. Give a folder, or a file that ends in {kinds}.")
    return files
