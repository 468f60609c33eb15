"""A parameter of an entry, a behaviour or a node, as both the node editor and the sidebar show it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...behaviour import parameters as kinds
from ...behaviour.registry import Entry
from ...behaviour.word_parameters import ClipRole
from ...shotfile.writing import as_text
from .plain_values import listed

OPERATION, CONDITION = "operation", "condition"
CALLS = (OPERATION, CONDITION)  # the sorts whose value calls on an entry, which a node takes through a socket
ARGUMENT = "with."  # before the key of a behaviour's argument, which may be named like a modifier
_SMALL_WORDS = ("to", "of", "on", "at", "if", "in")


def titled(word: str) -> str:
    """Return a word of the vocabulary as the node editor shows it."""
    first, *rest = word.removeprefix(ARGUMENT).replace("_", " ").split() or [""]
    return " ".join([first.capitalize(), *(each if each in _SMALL_WORDS else each.capitalize() for each in rest)])


@dataclass(frozen=True)
class Field:
    """How to show and edit one parameter."""

    name: str
    sort: str  # a behaviour parameter's `type`, or one of `_SORTS` or `_PICKED`; "body" for a target that is no place
    help: str = ""
    default: Any = None
    main: bool = False  # shown on a node even while it is not set
    unit: str = ""
    least: float = kinds.Number.least
    most: float = kinds.Number.most
    choices: tuple[str, ...] = ()
    unset: str = "None"  # what to show for no value
    required: bool = False

    @property
    def label(self) -> str:
        return f"{titled(self.name)} ({self.unit})" if self.unit and self.name != "seconds" else titled(self.name)

    @property
    def tip(self) -> str:
        limits = kinds.Number("", unit=self.unit, least=self.least, most=self.most).allowed
        lines = [self.help.rstrip(".") or titled(self.name)]
        lines += [f"Allowed: {limits}"] if self.least > kinds.Number.least or self.most < kinds.Number.most else []
        lines += [f"Default: {as_text(self.default)}"] if self.default is not None else []
        return ".\n".join(lines)


_SORTS: dict[type[kinds.Parameter], str] = {
    kinds.Number: "number",
    kinds.Switch: "switch",
    kinds.Word: "text",
    kinds.Variable: "variable",
    kinds.Event: "event",
    kinds.Place: "place",
    kinds.Places: "places",
    kinds.Target: "target",
    kinds.Label: "label",
    kinds.When: CONDITION,
    ClipRole: "clip",
}
# Words to the Reader, but there are pickers for them. An owner is usually an object, which may be renamed.
_PICKED = {("marker", "name"): "marker", ("marker", "before"): "marker", ("property", "of"): "owner"}


def entry_field(entry: Entry, name: str) -> Field:
    """Describe a parameter of an entry of the vocabulary."""
    parameter = entry.parameters[name]
    sort = next((sort for kind, sort in _SORTS.items() if isinstance(parameter, kind)), "any")
    required = parameter.default is kinds.REQUIRED
    return Field(
        name,
        _PICKED.get((entry.name, name), sort) if getattr(parameter, "or_place", True) else "body",
        parameter.help,
        None if required else parameter.default,
        choices=tuple(getattr(parameter, "choices", None) or getattr(parameter, "terms", ())),
        required=required,
        **{key: getattr(parameter, key) for key in ("unit", "least", "most") if hasattr(parameter, key)},
    )


def declared_field(name: str, declaration: Mapping[str, Any]) -> Field:
    """Describe a parameter of a behaviour, from its full form under `parameters:`."""
    return Field(
        name,
        declaration["type"],
        as_text(declaration.get("help", "")),
        declaration.get("default"),
        unit=as_text(declaration.get("unit", "")),
        choices=tuple(map(as_text, listed(declaration.get("choices")))),
        required=declaration.get("default") is None and not declaration.get("optional"),
        **{end: declaration[end] for end in ("least", "most") if isinstance(declaration.get(end), int | float)},
    )
