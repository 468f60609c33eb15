"""Agents' keys on their way from the processes that posed them to the one that bakes. These files last one batch."""

import json
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from ..animation.keys.keying import Keys
from ..base.arrays import Floats
from ..review.measuring import Measures

_VERSION = 2
_DAMAGE = (OSError, EOFError, ValueError, zipfile.BadZipFile, zlib.error)


def _entry(agent: int, bake_hash: str) -> str:
    """The hash covers all that the keys were made from, so keys of another shot or release are never found."""
    return f"{_VERSION} {agent} {bake_hash}"


def add_keys(file: zipfile.ZipFile, agent: int, bake_hash: str, keys: Keys, measures: Measures, motion: Floats) -> None:
    """Write an agent's keys, measures and (frames, 5) motion signature to a key file."""
    header = json.dumps([[part.tolist() for part in keys.start], keys.channels, keys.ends, measures, motion.tolist()])
    file.writestr(_entry(agent, bake_hash), header.encode() + b"\n" + keys.points.astype("<f4").tobytes())


class KeyFiles(ExitStack):
    """The key files of a bake. What is missing or damaged is left for the bake to pose."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        super().__init__()
        self._holders: dict[str, zipfile.ZipFile] = {}
        self.used = 0
        for path in paths:
            with suppress(*_DAMAGE):
                file = self.enter_context(zipfile.ZipFile(path))
                self._holders |= dict.fromkeys(file.namelist(), file)

    def find(self, agent: int, bake_hash: str) -> tuple[Keys, Measures, Floats] | None:
        """Return an agent's keys, measures and (frames, 5) motion signature, if a file has them under this hash."""
        if file := self._holders.get(name := _entry(agent, bake_hash)):
            with suppress(*_DAMAGE):
                header, _, raw = file.read(name).partition(b"\n")
                start, channels, ends, measures, motion = json.loads(header)
                location, euler = np.array(start, np.float32)
                points = np.frombuffer(raw, "<f4").astype(np.float32).reshape(-1, 2)
                self.used += 1
                return Keys((location, euler), tuple(map(tuple, channels)), ends, points), measures, np.array(motion)
        return None
