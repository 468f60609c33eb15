"""Telling whether plain data has changed. `==` cannot: it fails on arrays, and skips where things were written."""

import hashlib
from collections.abc import Iterator, Mapping, Set
from dataclasses import fields, is_dataclass

import numpy as np


def fingerprint(*values: object) -> bytes:
    digest = hashlib.sha256()
    for part in _parts(values):
        digest.update(part)
    return digest.digest()


def _parts(value: object) -> Iterator[bytes]:
    if isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}".encode()
        yield value.tobytes()
    elif isinstance(value, tuple | list):
        yield b"(%d" % len(value)
        for item in value:
            yield from _parts(item)
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()))
    elif isinstance(value, Set):
        yield from sorted(map(fingerprint, value))
    elif is_dataclass(value):
        yield from _parts([type(value).__name__, *(getattr(value, field.name) for field in fields(value))])
    else:
        yield f"{value!r},".encode(errors="backslashreplace")
