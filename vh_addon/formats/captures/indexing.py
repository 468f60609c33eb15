"""The takes of one file of motion capture, on the canonical skeleton."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...animation.clips.rest_pose import fit_recording
from ...animation.clips.retarget import Capture, capture_of
from ...base.compression import kind_of
from ...base.errors import InputError
from ...base.hashing import content_hash
from ...character.mapping import NotHumanoid, fit_character
from ...character.rig import Recording
from ...character.skeleton import HIP, PELVIS
from ..amc_reader import read_amc
from ..bvh_reader import read_bvh

TEXT_READERS = {".bvh": read_bvh, ".amc": read_amc}


class FileAction(NamedTuple):
    name: str  # "" in a format that holds one motion
    short_name: str  # without what an importer adds
    motion: Recording | InputError


class Importer(NamedTuple):
    """What reads the formats that need Blender."""

    read: Callable[[Path], Iterable[FileAction]]
    module: Path  # its source, as what it read is out of date when that changes


class SkeletonKind(NamedTuple):
    words: str
    names_hash: str  # of its bones


class FileTake(NamedTuple):
    action: str
    short_name: str
    fault: str  # why there is no capture
    capture: Capture | None = None
    skeleton: SkeletonKind | None = None


def index_file(path: Path, importer: Importer) -> tuple[FileTake, ...]:
    """Read a file's takes. A file that is wrong as a whole gives one, with its fault."""
    try:
        reader = TEXT_READERS.get(kind_of(path))
        actions = [FileAction("", "", reader(path))] if reader else importer.read(path)
        takes = tuple(_take(path, action) for action in actions)
    except InputError as error:
        return (FileTake("", "", _cause(path, error)),)
    fail_alike = takes[0].fault and all(take.fault == takes[0].fault for take in takes)
    return takes[:1] if fail_alike else takes


def _take(path: Path, action: FileAction) -> FileTake:
    name, short_name, recording = action
    try:
        if isinstance(recording, InputError):
            raise recording
        if len(recording.heads) < 2:
            raise InputError("it is a single pose. Export it with all its frames.")
        if not np.isfinite(recording.heads).all() or not np.isfinite(recording.rotations).all():
            raise InputError("its keys are not all numbers. Export it again.")
        as_read, (recording, fitted) = recording, fit_recording(recording, str(path))
        if as_read.skin is not None and recording is not as_read:  # a fox at full stretch can pass for a person
            fit_character(as_read.bones, as_read.skin, {}, None, str(path))
    except NotHumanoid:
        return FileTake(name, short_name, "its skeleton is not a humanoid's. Leave it out of the library.")
    except InputError as error:
        return FileTake(name, short_name, _cause(path, error))
    names = recording.bones.names
    some = ", ".join(names[fitted.mapped[joint]] for joint in (PELVIS, HIP[0]))
    skeleton = SkeletonKind(f"{len(names)} bones: {some}, …", content_hash(sorted(names)))
    return FileTake(name, short_name, "", capture_of(recording, fitted), skeleton)


def _cause(path: Path, error: InputError) -> str:
    """It names no folder, as the cache serves the same file in any."""
    cause = " ".join(error.mistakes).replace(f"{path}: ", "").replace(f"{path}:", "line ")
    for folder in (path.absolute().parent, path.absolute().parent.parent):
        cause = cause.replace(f"{folder}{os.sep}", "") if len(folder.parts) > 1 else cause
    return cause
