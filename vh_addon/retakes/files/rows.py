"""Records as rows of JSON. What a file gives is converted and checked by the record's annotations."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from ...base.errors import require
from ...shot.model import Clip
from .archive import read_int


def _number(value: Any) -> float:
    require(abs(float(value)) < 1e9, "a number")
    return float(value)


def _clip(row: Any) -> Clip:
    role, file, action = row
    return Clip(str(role), Path(file) if file else None, str(action) if action else None)


_READERS: dict[type, Callable[[Any], Any]]
_READERS = {str: str, int: read_int, float: _number, bool: bool, bytes: bytes.fromhex, Clip: _clip}
types_in = cache(get_type_hints)


def to_row(value: Any) -> Any:
    """Return a record, or a part of one, as JSON can hold it."""
    if isinstance(value, tuple):
        return [*map(to_row, value)]
    if isinstance(value, Clip):
        return [value.role, value.file.name if value.file else None, value.action]
    return value.hex() if isinstance(value, bytes) else value.item() if isinstance(value, np.generic) else value


def from_row(kind: Any, stored: Any) -> Any:
    """Read a value of this type: a plain one, `X | None`, a tuple, or a record of those."""
    if kind in _READERS:
        return _READERS[kind](stored)
    if not get_origin(kind):
        # An earlier release's row lacks the fields that were added since, which have defaults.
        least = len(fields := [*types_in(kind).values()]) - len(getattr(kind, "_field_defaults", ()))
        return kind(*(from_row(*pair) for pair in zip(fields[: max(len(stored), least)], stored, strict=True)))
    kinds = get_args(kind)
    if isinstance(kind, UnionType):
        return None if stored is None else from_row(kinds[0], stored)
    kinds = kinds[:1] * len(stored) if ... in kinds else kinds
    return tuple(from_row(*pair) for pair in zip(kinds, stored, strict=True))
