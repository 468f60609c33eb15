"""Kinds of parameter that take a word, or a word in place of a number."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from yaml import Node, ScalarNode

from ..base.names import fold
from ..shot.operations import Amount, Who
from ..shot.places import Marks
from ..shot.things import USER
from .parameters import Number, Parameter, Place, Target, Word

if TYPE_CHECKING:
    from .reader import Reader


def _joined(node: Node) -> Node:
    """`very high` and `very-high` are `very_high`."""
    if not isinstance(node, ScalarNode):
        return node
    return ScalarNode(node.tag, "_".join(node.value.replace("-", " ").split()), node.start_mark, node.end_mark)


@dataclass(frozen=True, kw_only=True)
class Term(Word):
    """One of `choices`, in which a space or a hyphen may stand for an underscore."""

    def read(self, reader: "Reader", node: Node, what: str) -> str | None:
        return super().read(reader, _joined(node), what)


@dataclass(frozen=True, kw_only=True)
class NumberOrTerm(Number):
    terms: Mapping[str, float]

    def read(self, reader: "Reader", node: Node, what: str) -> Amount:
        if isinstance(node, ScalarNode) and node.value.strip()[:1].isalpha():
            value = reader.fields.lookup(_joined(node), f"word for {what}", self.terms) or 0.0
            return value, value
        return super().read(reader, node, what)

    @property
    def allowed(self) -> str:
        return f"{super().allowed}, or {', '.join(self.terms)}"


@dataclass(frozen=True)
class ClipRole(Parameter):
    """A clip's role, which is checked against the cast once the whole shot is read."""

    allowed = "a role of the character's `clips`"

    def read(self, reader: "Reader", node: Node, what: str) -> str:
        return fold(reader.fields.text(node, what))


@dataclass(frozen=True, kw_only=True)
class Observer(Target):
    """The user, unless another is named."""

    def fallback(self, reader: "Reader") -> Any:
        return Who(USER)


@dataclass(frozen=True, kw_only=True)
class SeatTarget(Place):
    """Marks, or else an object or a kind."""

    shape: str = "marks"

    def read(self, reader: "Reader", node: Node, what: str) -> Any:
        name = fold(node.value) if isinstance(node, ScalarNode) else ""
        is_marks = any(fold(key) == name and isinstance(place, Marks) for key, place in reader.scope.places.items())
        if name in map(fold, reader.scope.bodies) and not is_marks:
            return Who(name)
        return super().read(reader, node, what)

    @property
    def allowed(self) -> str:
        return f"an object, a kind, or {super().allowed}"


@dataclass(frozen=True, kw_only=True)
class SkillName(Word):
    """Arrives as the skill's key poses."""

    def read(self, reader: "Reader", node: Node, what: str) -> Any:
        return reader.fields.lookup(node, "skill", reader.scope.skills)

    @property
    def allowed(self) -> str:
        return "a skill of `skills`"
