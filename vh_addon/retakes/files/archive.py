"""The container of a take: a zip of JSON documents and raw little-endian arrays. Nothing in it is run."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError

FORMAT, FORMAT_VERSION = "virtual-humans-take", 1
HEADER = "take.json"
_MOST_JSON_BYTES, _MOST_ARRAY_BYTES = 1 << 30, 16 << 30
_MOST_INFLATION, _SMALL_JSON_BYTES = 100, 16 << 20
_ROWS_AT_ONCE = 1 << 24  # bytes
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError),
)


def write_archive(
    file: IO[bytes], documents: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]], compress: bool
) -> None:
    """Write documents and arrays to a file. The same take gives the same bytes."""
    types = {name: values.dtype.newbyteorder("<").str for name, values in arrays.items()}
    shapes = {name: {"type": types[name], "shape": values.shape} for name, values in arrays.items()}
    header = {"format": FORMAT, "version": FORMAT_VERSION, **documents[HEADER], "arrays": shapes}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED, compresslevel=1) as zip_:
        for name, document in {**documents, HEADER: header}.items():
            with zip_.open(name, "w", force_zip64=True) as entry:
                entry.write(json.dumps(document, allow_nan=True).encode())
        for name, values in arrays.items():
            rows = max(_ROWS_AT_ONCE // max(values[:1].nbytes, 1), 1)
            with zip_.open(name, "w", force_zip64=True) as entry:
                for first in range(0, len(values), rows):
                    entry.write(values[first : first + rows].astype(types[name], copy=False).tobytes())


def read_int(value: Any) -> int:
    """Read a whole number. JSON's have no bound, but those of arrays do."""
    if not abs(number := int(value)) < 2**31:
        raise ValueError("a number is too large")
    return number


def _unpacked(zip_: zipfile.ZipFile, name: str) -> bytes:
    """Read no more than the entry says that it holds, however far its data would inflate."""
    entry = zip_.getinfo(name)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed in an unknown way")
    with zip_.open(entry) as file:
        return file.read(entry.file_size + 1)


class Archive:
    """A take file, or its bytes. Only the header is read until more is asked for."""

    def __init__(self, label: str, content: bytes | Path) -> None:
        self.label, self._content = label, content
        with self.reading():
            self.header = self.document(HEADER)
            if self.header["format"] != FORMAT:
                raise ValueError("it is another kind of file")
            if (version := self.header["version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{label}: this take is of version {version}, and this release reads up to {FORMAT_VERSION}. "
                    "Upgrade Virtual Humans."
                )

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report whatever goes wrong inside as damage to the file."""
        try:
            yield
        except _DAMAGE as error:
            raise InputError(
                f"{self.label}: this is not a take, or it is damaged ({str(error)[:80] or type(error).__name__}). "
                "Restore it from a copy, or simulate the shot again."
            ) from error

    @property
    def content(self) -> bytes:
        return self._content if isinstance(self._content, bytes) else self._content.read_bytes()

    @property
    def checksums(self) -> list[int]:
        with self.reading(), self._open() as zip_:
            return [entry.CRC for entry in zip_.infolist()]

    def document(self, name: str) -> Any:
        """Read a JSON entry, refusing one that inflates too far."""
        with self._open() as zip_:
            entry = zip_.getinfo(name)
            if entry.file_size > min(_MOST_JSON_BYTES, max(_SMALL_JSON_BYTES, _MOST_INFLATION * entry.compress_size)):
                raise ValueError(f"{name} inflates too far")
            return json.loads(_unpacked(zip_, name))

    def has(self, name: str) -> bool:
        return name in self.header["arrays"]

    def length(self, name: str) -> int:
        return int(self.header["arrays"][name]["shape"][0])

    def array(self, name: str, kind: type, *shape: int | None) -> NDArray[Any]:
        """Read an array as this type, refusing any other shape. None in `shape` is any length."""
        given = self.header["arrays"][name]
        stored, sizes = np.dtype(str(given["type"])), given["shape"]
        is_plain = stored.kind in "biuf"
        fits = len(sizes) == len(shape) and all(wanted in (None, size) for wanted, size in zip(shape, sizes))
        with self._open() as zip_:
            length = zip_.getinfo(name).file_size
            if not (fits and is_plain and length == math.prod(sizes) * stored.itemsize <= _MOST_ARRAY_BYTES):
                raise ValueError(f"{name} has the wrong size")
            return np.frombuffer(_unpacked(zip_, name), stored).reshape(sizes).astype(kind)

    def _open(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(io.BytesIO(self._content) if isinstance(self._content, bytes) else self._content)
