"""The kinds of argument that each kernel gets, in a file, so that kernels can be compiled in any order and at once.

`python -m vh_addon.pipeline.warm_up.rehearsal` writes the file. A wrong or missing line only costs time.
"""

import importlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numba
import numpy as np

FILE = Path(__file__).with_suffix(".json")
_PACKAGE = __name__.rsplit(".", 3)[0]

Written = str | list[Any]


def signatures_text(kernels: Iterable[Any]) -> str:
    """Write out all that these kernels are compiled for. A module's stand together, as they share callees."""
    records: dict[str, Written] = {}
    calls = [
        [_name(kernel), *(_written(kind, records) for kind in signature)]
        for kernel in sorted(kernels, key=_name)
        for signature in sorted(kernel.signatures, key=str)
    ]
    named = ",\n".join(f"{json.dumps(name)}: {json.dumps(fields)}" for name, fields in records.items())
    listed = ",\n".join(map(json.dumps, calls))
    return f'{{"records": {{\n{named}\n}}, "calls": [\n{listed}\n]}}\n'


def read_calls() -> list[tuple[Any, tuple[Any, ...]]]:
    """Read each kernel, with a signature."""
    stored = json.loads(FILE.read_bytes())
    return [
        (_named(name), tuple(_kind(written, stored["records"]) for written in signature))
        for name, *signature in stored["calls"]
    ]


def _name(thing: Any) -> str:
    return f"{thing.__module__.removeprefix(_PACKAGE)}.{thing.__name__}"


def _named(name: str) -> Any:
    module, _, own = name.rpartition(".")
    return getattr(importlib.import_module(module, _PACKAGE), own)


def _written(kind: Any, records: dict[str, Written]) -> Written:
    if isinstance(kind, numba.types.Array):
        return f"{_item(kind.dtype, records)} {kind.ndim} {kind.layout}{'' if kind.mutable else ' readonly'}"
    if not isinstance(kind, numba.types.BaseTuple):
        return str(kind)
    fields = [_written(field, records) for field in kind]
    if not isinstance(kind, numba.types.BaseNamedTuple):
        return fields
    name = _name(kind.instance_class)
    while records.setdefault(name, fields) != fields:
        name += "'"
    return name


def _item(kind: Any, records: dict[str, Written]) -> str:
    """A structured array's item goes by the names of its fields."""
    if not isinstance(kind, numba.types.Record):
        return str(kind)
    records[name := ",".join(kind.fields)] = kind.dtype.descr
    return name


def _kind(written: Written, records: dict[str, Written]) -> Any:
    if isinstance(written, list):
        return numba.types.BaseTuple.from_types([_kind(field, records) for field in written])
    if written in records:
        fields = [_kind(field, records) for field in records[written]]
        return numba.types.BaseTuple.from_types(fields, _named(written.rstrip("'")))
    name, *shape = written.split()
    if name in records:
        items = [(*field[:2], *map(tuple, field[2:])) for field in records[name]]
        scalar = numba.from_dtype(np.dtype(items))
    else:
        scalar = numba.boolean if name == "bool" else getattr(numba.types, name)
    return numba.types.Array(scalar, int(shape[0]), shape[1], readonly=len(shape) > 2) if shape else scalar
