"""Keeping each file's takes in the user's cache, under a hash of all that they were made from.

So a file is read once wherever it is moved, and any change to it is a miss. An entry is plain arrays and JSON, and is
put in place whole, so that runs at the same time need no lock.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ...animation.clips.retarget import Capture
from ...base.compression import kind_of
from ...base.files import file_hash
from ...base.hashing import content_hash
from ...base.scratch import scratch_folder
from ...character.skeleton import Body
from ...character.sole import Sole
from ...jit.kernel import cache_folder
from .indexing import TEXT_READERS, FileTake, Importer, SkeletonKind, index_file

_KINDS: dict[str, Any] = {kind.__name__: kind for kind in (FileTake, SkeletonKind, Capture, Body, Sole)}
_DAMAGE = (OSError, ValueError, LookupError, TypeError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


def takes_of(path: Path, needs: Iterable[Path], importer: Importer) -> tuple[FileTake, ...]:
    """Return a file's takes, from the cache if they are there. It `needs` its skeleton's file, or its buffers."""
    files = list(dict.fromkeys((path, *needs)))
    hashes = list(map(file_hash, files))
    code = "" if kind_of(path) in TEXT_READERS else cache_folder(importer.module).name
    entry = cache_folder(Path(__file__)) / f"{content_hash(files, hashes, code)}.npz"
    with suppress(*_DAMAGE):
        return _load(entry)
    takes = index_file(path, importer)
    # A fault may be mended elsewhere, as by adding a skeleton; and a file may be saved while it is read.
    if any(take.capture or take.action for take in takes) and hashes == list(map(file_hash, files)):
        with suppress(OSError):  # a full disk costs only time
            _save(entry, takes)
    return takes


def _save(entry: Path, takes: tuple[FileTake, ...]) -> None:
    arrays: dict[str, Any] = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return {"array": name}
        if (kind := type(value).__name__) in _KINDS:
            names = getattr(value, "_fields", None) or [each.name for each in fields(value)]
            return {"kind": kind, "fields": {name: plain(getattr(value, name)) for name in names}}
        if isinstance(value, tuple):
            return list(map(plain, value))
        return value.item() if isinstance(value, np.generic) else value

    layout = json.dumps(plain(takes))
    entry.parent.mkdir(parents=True, exist_ok=True)
    with scratch_folder(entry.parent) as scratch:
        np.savez(scratch / entry.name, takes=layout, **arrays)
        (scratch / entry.name).replace(entry)


def _load(entry: Path) -> tuple[FileTake, ...]:
    # Each member is read to its end, which is when its checksum is tested.
    with zipfile.ZipFile(entry) as archive:

        def array(name: str) -> Any:
            return np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)

        def built(value: Any) -> Any:
            if isinstance(value, list):
                return tuple(map(built, value))
            if isinstance(value, dict) and "kind" in value:
                return _KINDS[value["kind"]](**{name: built(each) for name, each in value["fields"].items()})
            return array(value["array"]) if isinstance(value, dict) else value

        return tuple(built(json.loads(array("takes").item())))
