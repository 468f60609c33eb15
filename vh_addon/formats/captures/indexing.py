"""The takes of one file of motion capture, on the canonical skeleton."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...animation.clips.rest_pose import fit_recording
from ...animation.clips.retarget import Capture, capture_of
from ...base.compression import kind_of
from ...base.errors import InputError
from ...base.hashing import content_hash
from ...character.mapping import NotHumanoid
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


class FileTake(NamedTuple):
    action: str
    short_name: str
    skeleton: str  # in words, and alike for the same bones
    capture: Capture | None
    fault: str = ""  # why there is no capture


def index_file(path: Path, importer: Importer) -> tuple[FileTake, ...]:
    """Read a file's takes. A file that cannot be read at all gives one, with its fault."""
    try:
        reader = TEXT_READERS.get(kind_of(path))
        return tuple(
            _take(path, each) for each in ([FileAction("", "", reader(path))] if reader else importer.read(path))
        )
    except InputError as error:
        return (FileTake("", "", "", None, _cause(path, error)),)


def _take(path: Path, action: FileAction) -> FileTake:
    name, short_name, recording = action
    try:
        if isinstance(recording, InputError):
            raise recording
        if len(recording.heads) < 2:
            raise InputError("it is a single pose. Export it with all its frames.")
        if not np.isfinite(recording.heads).all() or not np.isfinite(recording.rotations).all():
            raise InputError("its keys are not all numbers. Export it again.")
        recording, fitted = fit_recording(recording, str(path))
    except NotHumanoid:
        return FileTake(name, short_name, "", None, "its skeleton is not a humanoid's. Leave it out of the library.")
    except InputError as error:
        return FileTake(name, short_name, "", None, _cause(path, error))
    names = recording.bones.names
    some = ", ".join(names[fitted.mapped[joint]] for joint in (PELVIS, HIP[0]))
    skeleton = f"{len(names)} bones ({some}, …)#{content_hash(sorted(names))}"
    return FileTake(name, short_name, skeleton, capture_of(recording, fitted))


def _cause(path: Path, error: InputError) -> str:
    """It names no folder, as the cache serves the same file in any."""
    cause = " ".join(error.mistakes).replace(f"{path}: ", "").replace(f"{path}:", "line ")
    for folder in (path.absolute().parent.parent, path.parent):
        cause = cause.replace(str(folder / "_")[:-1], "") if len(folder.parts) > 1 else cause
    return cause
