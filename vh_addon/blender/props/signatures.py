"""What an entry of the vocabulary or a behaviour takes, for the sidebar's panels."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour.arguments import read_declarations
from ...behaviour.registry import Entry, entries
from ...shotfile.writing import plain, plain_value
from ...yaml_io.document import load_document
from ...yaml_io.fields import Fields
from ..nodes.fields import Field, declared_field, entry_field


def title_of(word: str) -> str:
    """Return a word of the vocabulary as the sidebar shows it."""
    return word.replace("_", " ").title()


def entry_fields(role: str, name: str) -> list[Field] | None:
    """Return the parameters of an entry, or None if nothing of that name is registered."""
    entry = entries(role).get(name)
    return [_in_sidebar(entry, key) for key in entry.parameters] if entry else None


def _in_sidebar(entry: Entry, name: str) -> Field:
    field = entry_field(entry, name)
    if field.sort in ("clip", "marker", "text", "any"):  # the sidebar has no pickers for these
        field = replace(field, sort="any" if entry.parameters[name].takes_keys else "text")
    return replace(field, default=plain_value(field.default))


def declared_fields(declared: dict[str, dict[str, Any]]) -> list[Field]:
    """Return the parameters of a behaviour, from their full form under `parameters:`."""
    return [declared_field(fold(name), given) for name, given in declared.items()]


def file_header(path: Path) -> tuple[str, list[Field]] | None:
    """Return a behaviour file's help and parameters, or None if it cannot be read. Panels ask on every redraw."""
    try:
        return _read_header(path, path.stat().st_mtime_ns)
    except (OSError, ValueError, InputError):
        return None


@lru_cache(maxsize=128)
def _read_header(path: Path, _changed: int) -> tuple[str, list[Field]]:
    fields = Fields(path)
    given = {fold(key.value): value for key, value in fields.pairs(load_document(path), "the behaviour")}
    declared = read_declarations(fields, given.get("parameters"))
    written = {
        name: vars(each) | {"default": plain(each.default), "choices": list(each.choices)}
        for name, each in declared.items()
    }
    return str(plain(given.get("help")) or ""), declared_fields(written)
