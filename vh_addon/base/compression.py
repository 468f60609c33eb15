"""Files that may be compressed, as in `walk.bvh.xz`."""

import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .errors import InputError

_OPENERS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".gz": gzip.open}
COMPRESSIONS = tuple(_OPENERS)


def unpacked(path: Path) -> Path:
    """Return the path that a file would have without its compression."""
    return path.with_suffix("") if path.suffix.lower() in _OPENERS else path


def kind_of(path: Path) -> str:
    """Return the suffix, in lower case, that says what a file holds, whether or not it is compressed."""
    return unpacked(path).suffix.lower()


def read_bytes(path: Path, most_bytes: int, remedy: str) -> bytes:
    """Read a user's file, unpacked. One that is too large is refused with `remedy`, and is not read to its end."""
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            is_large = path.stat().st_size > most_bytes
            content: bytes = b"" if is_large else file.read(most_bytes + 1)  # a pipe does not know its size
    except (lzma.LZMAError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: cannot unpack this file ({error}). Copy or download it again.") from error
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{path}: cannot read this file ({reason}). Check the path.") from error
    if is_large or len(content) > most_bytes:
        raise InputError(f"{path}: the file is past the limit of {most_bytes / 1e6:g} MB. {remedy}")
    return content
