"""The nodes that both encodings are read into, and the limits on them."""

import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError

DEEPEST = 150
LIMITS = {
    "bytes": 128 << 20,
    "repeated bytes": 1 << 30,
    "words": 2_000_000,
    "numbers": 20_000_000,
    "nodes": 100_000,
    "humanoids": 500,
    "joints": 25_000,
    "shapes": 10_000,
    "displacers": 5_000,
    "clips": 2_000,
    "face corners": 10_000_000,
    "joint poses": 5_000_000,
    "events": 2_000_000,
    "displaced points": 20_000_000,
}
_LARGEST = 1e9
_BITE = re.compile(r".{1,1000000}[^\s,]*+", re.DOTALL)  # as words, a long list would take 30 times its size
_MOST_STRINGS = 16
# One that is never closed runs to the end, or else each later quote would start a search of its own.
QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"?', re.DOTALL)


class Budget:
    """One for a file and all that it takes in."""

    def __init__(self, path: Path) -> None:
        self._path, self.left = path, dict(LIMITS)

    def spend(self, what: str, count: int = 1) -> None:
        self.left[what] -= count
        if self.left[what] < 0:
            raise self.refusal(what)

    def refusal(self, what: str) -> InputError:
        return InputError(
            f"{self._path}: this unfolds to more than the limit of {LIMITS[what]:,} {what}. "
            "Save the humanoid in a lighter file of its own."
        )


@dataclass(frozen=True)
class Is:
    """In a PROTO's body: the value of a field of its interface."""

    field: str


class Use(NamedTuple):
    """Of a name that was not yet defined there."""

    name: str
    where: str


# Text as written, which gets its type when it is asked for; or strings; or nodes.
Value: TypeAlias = "str | tuple[str, ...] | list[X3dNode | Use] | Is"


@dataclass(eq=False)
class ProtoScope:
    """A file, or a PROTO's body."""

    roots: list["X3dNode | Use"] = field(default_factory=list)
    names: dict[str, "X3dNode"] = field(default_factory=dict)
    routes: list[tuple["X3dNode | Use", str, "X3dNode | Use", str]] = field(default_factory=list)
    protos: dict[str, "Proto"] = field(default_factory=dict)
    outer: "ProtoScope | None" = None
    units: dict[str, str] = field(default_factory=dict)

    def use(self, name: str, where: str) -> "X3dNode | Use":
        return self.names.get(name) or Use(name, where)

    def proto(self, name: str) -> "Proto | None":
        return self.protos.get(name) or (self.outer.proto(name) if self.outer else None)


@dataclass(eq=False)
class Proto:
    interface: dict[str, Value]
    body: ProtoScope


@dataclass(eq=False)
class X3dNode:
    kind: str  # with no HAnim in front
    where: str
    name: str = ""  # from DEF
    proto: Proto | None = None
    fields: dict[str, Value] = field(default_factory=dict)
    budget: Budget | None = None
    _numbers: dict[str, Floats] = field(default_factory=dict)

    def mistake(self, text: str) -> InputError:
        return InputError(f"{self.where}: in this {self.kind[:40]}, {text}")

    def nodes(self, *names: str) -> list["X3dNode"]:
        lists = [value for name in names if isinstance(value := self.fields.get(name), list)]
        return [each for value in lists for each in value if isinstance(each, X3dNode)]

    def node(self, *names: str) -> "X3dNode | None":
        return next(iter(self.nodes(*names)), None)

    def text(self, name: str) -> str:
        value = self.fields.get(name)
        return value if isinstance(value, str) else " ".join(value) if isinstance(value, tuple) else ""

    def strings(self, name: str) -> list[str]:
        """The first few."""
        if isinstance(value := self.fields.get(name), str):
            if value.lstrip()[:1] != '"':
                return [value]
            return [unescape(each[1]) for each in islice(QUOTED.finditer(value), _MOST_STRINGS)]
        return list(value[:_MOST_STRINGS]) if isinstance(value, tuple) else []

    def flag(self, name: str) -> bool:
        """All that we read are true by default."""
        return self.text(name).strip().casefold() != "false"

    def numbers(self, name: str) -> Floats:
        if name not in self._numbers:
            bites = [self._parsed(bite[0], name) for bite in _BITE.finditer(self.text(name))]
            self._numbers[name] = np.concatenate([np.empty(0), *bites])
        return self._numbers[name]

    def _parsed(self, text: str, name: str) -> Floats:
        words = text.replace(",", " ").split()
        self.spend("numbers", len(words))
        try:
            values = np.array([int(word, 16) if "x" in word else word for word in words], float)
        except (ValueError, OverflowError) as error:
            raise self.mistake(f"`{name}` holds something other than numbers. Correct it.") from error
        if not (np.abs(values) <= _LARGEST).all():
            raise self.mistake(f"`{name}` holds a number that is past {_LARGEST:g}, or is no number. Correct it.")
        return values

    def spend(self, what: str, count: int) -> None:
        if self.budget:
            self.budget.spend(what, count)

    @property
    def text_size(self) -> int:
        """Each string counts as at least the memory that it takes."""
        texts = [value for value in self.fields.values() if isinstance(value, str | tuple)]
        return len(self.name) + sum(len(v) if isinstance(v, str) else sum(map(len, v)) + 50 * len(v) for v in texts)

    def rows(self, name: str, width: int) -> Floats:
        if len(values := self.numbers(name)) % width:
            raise self.mistake(f"`{name}` holds {len(values)} numbers. Give it {width} for each entry.")
        return values.reshape(-1, width)

    def vector(self, name: str, *default: float) -> Floats:
        if len(values := self.numbers(name)) not in (0, len(default)):
            raise self.mistake(f"`{name}` holds {len(values)} numbers. Give it {len(default)}.")
        return values if len(values) else np.array(default, float)

    def number(self, name: str, default: float) -> float:
        return float(self.vector(name, default)[0])

    def indices(self, name: str, count: int) -> Ints:
        """Into a list of `count`. Those below zero end a face."""
        values = self.numbers(name).astype(np.int64)
        if values.max(initial=-1) >= count:
            raise self.mistake(f"`{name}` names entry {values.max()} of a list of {count}. Count from 0.")
        return values


def new_node(kind: str, where: str, name: str, scope: ProtoScope) -> X3dNode:
    node = X3dNode(kind.removeprefix("HAnim"), where, name, scope.proto(kind))
    if name:
        scope.names[name] = node
    return node


def unescape(text: str) -> str:
    return text.replace("\\\\", "\uffff").replace('\\"', '"').replace("\uffff", "\\")


def check_depth(depth: int, where: str) -> None:
    if depth > DEEPEST:
        raise InputError(f"{where}: nodes are nested past the limit of {DEEPEST} deep. Flatten the groups.")
