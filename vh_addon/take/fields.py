"""How a field of the Take is declared. Saving, loading, cutting, splicing, notes and the bake hash loop over these."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeVar, get_type_hints

from ..shot.model import Shot

Record = TypeVar("Record")
Spans = Mapping[int, Sequence[Record]]


@dataclass(frozen=True, kw_only=True)
class Declaration:
    posed: bool  # whether poses depend on it, so that it is part of an agent's bake hash
    required: bool = False  # whether every take file has it; where any other is missing, its default stands in
    check: Callable[[Any, str], None] = lambda value, name: None  # refuses a file's array, or one of its records


class Whole(Declaration):
    """Of the whole take, so cutting agents out leaves it alone. Storing and hashing it need code of their own."""


class Custom(Declaration):
    """By agent, but in a form of its own, so each of those jobs needs code for it."""


@dataclass(frozen=True)
class Array(Declaration):
    dtype: type
    shape: tuple[int, ...] = ()  # of one value
    _: KW_ONLY
    fill: Callable[[Shot], float] = lambda shot: 0  # what every value is while the field is None


class ByStep(Array):
    """An array (steps, agents, ...)."""


class ByAgent(Array):
    """An array (agents, ...)."""


@dataclass(frozen=True, kw_only=True)
class ByRecord(Declaration):
    """`Mapping[int, Record]`: one for each of some agents. It is a NamedTuple of plain values, or one such value."""

    lasting: bool = False  # whether an agent keeps its own when one that has none is spliced in


class BySpan(Declaration):
    """`Spans[Record]`: each agent's NamedTuples in order, which say what it does first, and have `start` and `end`."""


def declarations(model: type) -> dict[str, Declaration]:
    """Return the declaration that each field of a class is annotated with, and refuse a field that has none."""
    hints = get_type_hints(model, include_extras=True)
    if missing := [name for name, hint in hints.items() if not hasattr(hint, "__metadata__")]:
        raise TypeError(f"{model.__name__}.{missing[0]} has no declaration. Annotate it with one from {__name__}.")
    return {name: hint.__metadata__[0] for name, hint in hints.items()}
