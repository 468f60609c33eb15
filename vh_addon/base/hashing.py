"""Telling whether plain data has changed. `==` cannot: it fails on arrays."""

import hashlib
from collections.abc import Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import PurePath

import numpy as np

_PLAIN = frozenset({str, int, float, bool, bytes, type(None)})
_name = cache(str)  # numpy works out the name of a type anew each time


def exact_hash(*values: object) -> bytes:
    """Hash all that plain values hold, even where things were written."""
    return _digest(values, whole=True)


def content_hash(*values: object) -> str:
    """Hash what plain values mean: the same when lines are moved in a file, or the file is moved to another folder.

    A dataclass goes in under its name. One whose hash is stored needs a `HASH_TAG`, so that it can be renamed, and
    lists in `HASHED_IF_SET` the fields that it has gained since, which count only while they differ from their default.
    """
    return _digest(values, whole=False)[:16].hex()


def _digest(value: object, whole: bool) -> bytes:
    digest = hashlib.sha256()
    for part in _parts(value, whole):
        digest.update(part)
    return digest.digest()


def _parts(value: object, whole: bool) -> Iterator[bytes]:
    if type(value) in _PLAIN:  # first, as most are, and the tests below are slow
        yield _written(value)
    elif isinstance(value, np.ndarray):
        yield f"{_name(value.dtype)}{value.shape}".encode()
        yield value.tobytes()
    elif isinstance(value, tuple | list):
        yield b"(%d" % len(value)
        for item in value:
            yield from _parts(item, whole)
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()), whole)
    elif isinstance(value, Set):
        yield from sorted(_digest(item, whole) for item in value)
    elif is_dataclass(value):
        later = getattr(value, "HASHED_IF_SET", ())
        values = [(field, getattr(value, field.name)) for field in fields(value) if whole or field.compare]
        kept = [each for field, each in values if field.name not in later]
        kept += [(field.name, each) for field, each in values if field.name in later and each != field.default]
        yield from _parts([getattr(value, "HASH_TAG", type(value).__name__), *kept], whole)
    else:
        plain = value.item() if isinstance(value, np.generic) else value  # numpy 1 and 2 print these differently
        yield _written(plain.name if isinstance(plain, PurePath) and not whole else plain)


def _written(plain: object) -> bytes:
    return f"{plain!r},".encode(errors="backslashreplace")
