"""What an entry of the vocabulary or a behaviour takes, in the one form that the panels show."""

from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour import parameters
from ...behaviour.arguments import read_declarations
from ...behaviour.registry import entries
from ...shotfile.writing import plain, plain_value
from ...yaml_io.document import load_document
from ...yaml_io.fields import Fields


class Slot(NamedTuple):
    name: str
    sort: str  # a behaviour parameter's `type`; "variable", "event", "owner", or "body" for a target that is no place
    help: str = ""
    required: bool = False
    default: Any = None
    unit: str = ""
    choices: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return title_of(self.name) + (f" ({self.unit})" if self.unit else "")


_SORTS = {
    parameters.Number: "number",
    parameters.Switch: "switch",
    parameters.Place: "place",
    parameters.Places: "places",
    parameters.Target: "target",
    parameters.Label: "label",
    parameters.When: "condition",
    parameters.Variable: "variable",
    parameters.Event: "event",
}


def title_of(word: str) -> str:
    return word.replace("_", " ").title()


def entry_slots(role: str, name: str) -> list[Slot] | None:
    """None if nothing of that name is registered."""
    entry = entries(role).get(name)
    return [_slot(name, key, parameter) for key, parameter in entry.parameters.items()] if entry else None


def _slot(entry: str, name: str, parameter: parameters.Parameter) -> Slot:
    other = "any" if parameter.takes_keys else "text"
    sort = next((sort for kind, sort in _SORTS.items() if isinstance(parameter, kind)), other)
    if (entry, name) == ("property", "of"):  # a word to the reader, but usually an object, which may be renamed
        sort = "owner"
    required = parameter.default is parameters.REQUIRED
    return Slot(
        name,
        sort if getattr(parameter, "or_place", True) else "body",
        parameter.help,
        required,
        None if required else plain_value(parameter.default),
        getattr(parameter, "unit", ""),
        (*getattr(parameter, "choices", ()), *getattr(parameter, "terms", ())),
    )


def declared_slots(declared: dict[str, dict[str, Any]]) -> list[Slot]:
    """From a behaviour's `parameters`, each written in full."""
    return [
        Slot(
            fold(name),
            given.get("type", "any"),
            given.get("help", ""),
            given.get("default") is None and not given.get("optional"),
            given.get("default"),
            given.get("unit", ""),
            tuple(map(str, given.get("choices", ()))),
        )
        for name, given in declared.items()
    ]


def file_heading(path: Path) -> tuple[str, list[Slot]] | None:
    """A behaviour file's help and parameters, or None if it cannot be read. Panels ask on every redraw."""
    try:
        return _heading(path, path.stat().st_mtime_ns)
    except (OSError, ValueError, InputError):
        return None


@lru_cache(maxsize=128)
def _heading(path: Path, _changed: int) -> tuple[str, list[Slot]]:
    fields = Fields(path)
    given = {fold(key.value): value for key, value in fields.pairs(load_document(path), "the behaviour")}
    declared = read_declarations(fields, given.get("parameters"))
    written = {name: vars(each) | {"default": plain(each.default)} for name, each in declared.items()}
    return str(plain(given.get("help")) or ""), declared_slots(written)
