"""The kinds of parameter that an entry can take. Each reads its own YAML, and says what it allows."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..base.names import fold
from ..shot import places
from ..shot.operations import Amount, VariableRef, Who

if TYPE_CHECKING:
    from .reader import Reader

REQUIRED: Any = ...
_SHAPES = {"path": places.Line, "marks": places.Marks}
_WAYS_TO_WRITE = {"path": "`path` or `curve`", "marks": "`points`, `grid` or `vertices`"}


@dataclass(frozen=True)
class Parameter:
    help: str
    _: KW_ONLY
    default: Any = REQUIRED
    takes_keys: ClassVar[bool] = False  # whether its value may be a mapping

    def read(self, reader: "Reader", node: Node, what: str) -> Any:
        raise NotImplementedError

    def fallback(self, reader: "Reader") -> Any:
        return self.default

    @property
    def allowed(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Number(Parameter):
    """Arrives as an array, with a value for each agent."""

    unit: str = ""
    least: float = -1e9
    most: float = 1e9

    def read(self, reader: "Reader", node: Node, what: str) -> Amount:
        if isinstance(node, ScalarNode) and node.value.strip().startswith("$"):
            return VariableRef(reader.scope.need("variable", node.value.strip()[1:], node, reader.fields))
        return reader.fields.span(node, what, (self.least, self.most))

    def fallback(self, reader: "Reader") -> Any:
        return (float(self.default),) * 2 if isinstance(self.default, int | float) else self.default

    @property
    def allowed(self) -> str:
        low, high = (f"{end:g}" if abs(end) < 1e9 else "" for end in (self.least, self.most))
        span = f"{low} to {high}" if low and high else f"from {low}" if low else f"up to {high}" if high else "a number"
        return f"{span} {self.unit}".strip()


@dataclass(frozen=True)
class Switch(Parameter):
    def read(self, reader: "Reader", node: Node, what: str) -> bool:
        return reader.fields.flag(node, what)

    allowed = "true or false"


@dataclass(frozen=True, kw_only=True)
class Word(Parameter):
    """Any text, or one of `choices`."""

    choices: tuple[str, ...] = ()

    def read(self, reader: "Reader", node: Node, what: str) -> str | None:
        if self.choices:
            return reader.fields.lookup(node, what, {choice: choice for choice in self.choices})
        return reader.fields.text(node, what)

    @property
    def allowed(self) -> str:
        return ", ".join(self.choices) or "text"


@dataclass(frozen=True, kw_only=True)
class _Shared(Parameter):
    """A name that one part of the shot must give, for another to use."""

    gives: bool = False
    sort: ClassVar[str]

    def read(self, reader: "Reader", node: Node, what: str) -> str:
        name = reader.fields.text(node, what).removeprefix("$")
        scope = reader.scope
        return scope.give(self.sort, name) if self.gives else scope.need(self.sort, name, node, reader.fields)

    def fallback(self, reader: "Reader") -> Any:
        return reader.scope.give(self.sort, self.default) if self.gives and self.default else self.default


@dataclass(frozen=True)
class Variable(_Shared):
    """A variable's name. `gives` says that the entry sets it."""

    sort = "variable"
    allowed = "a variable"


@dataclass(frozen=True)
class Event(_Shared):
    """An event's name. `gives` says that the entry raises it."""

    sort = "event"
    allowed = "an event"


@dataclass(frozen=True, kw_only=True)
class Place(Parameter):
    shape: str = ""  # "path" or "marks", if no other will do

    def read(self, reader: "Reader", node: Node, what: str) -> places.Place | None:
        place = reader.fields.lookup(node, "place", reader.scope.places)
        if place and self.shape and not isinstance(place, _SHAPES[self.shape]):
            remedy = f"Give a place made with {_WAYS_TO_WRITE[self.shape]}."
            reader.fields.complain(node, f"{what} cannot be '{place.name}'. {remedy}")
        return place

    @property
    def allowed(self) -> str:
        return f"a place made with {_WAYS_TO_WRITE[self.shape]}" if self.shape else "a place"


@dataclass(frozen=True)
class Places(Parameter):
    """Arrives as a tuple of (place, weight)."""

    takes_keys = True
    allowed = "a place, a list of them, or places with weights"

    def read(self, reader: "Reader", node: Node, what: str) -> tuple[tuple[places.Place, float], ...]:
        fields = reader.fields
        weighted: list[tuple[Node, float]]
        if isinstance(node, MappingNode):
            weighted = [(key, fields.number(weight, "weight")) for key, weight in fields.pairs(node, what)]
        else:
            weighted = [(item, 1.0) for item in (node.value if isinstance(node, SequenceNode) else [node])]
        if not any(weight for _, weight in weighted):
            fields.complain(node, f"{what} leaves nothing to choose. Name a place, with a weight above 0.")
        found = [(fields.lookup(name, "place", reader.scope.places), weight) for name, weight in weighted]
        return tuple((place, weight) for place, weight in found if place and weight)


@dataclass(frozen=True, kw_only=True)
class Target(Parameter):
    """A group, object, kind or place, to give to `crowd.locate`."""

    or_place: bool = True

    def read(self, reader: "Reader", node: Node, what: str) -> Who | places.Place | None:
        known: dict[str, Who | places.Place] = {name: Who(fold(name)) for name in reader.scope.bodies}
        if not self.or_place:
            return reader.fields.lookup(node, "group, object or kind", known)
        known |= {name: place for name, place in reader.scope.places.items() if name not in known}
        return reader.fields.lookup(node, "group, object, kind or place", known)

    @property
    def allowed(self) -> str:
        return "a group, object, kind or place" if self.or_place else "a group, object or kind"


@dataclass(frozen=True)
class Label(Parameter):
    allowed = "a label of `ground`"

    def read(self, reader: "Reader", node: Node, what: str) -> str | None:
        return reader.fields.lookup(node, "label", {name: name for name in reader.scope.labels})


@dataclass(frozen=True)
class When(Parameter):
    """Arrives as an array: whether the condition holds for each agent."""

    takes_keys = True
    allowed = "a condition"

    def read(self, reader: "Reader", node: Node, what: str) -> Any:
        return reader.condition(node)


@dataclass(frozen=True)
class OthersWhen(When):
    """Arrives unevaluated, to be called with other agents."""
