"""Behaviour files and presets, read as plain documents."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour.library import VERSION, presets
from ...behaviour.reader import as_word
from ...shotfile.writing import as_text, plain
from ...yaml_io.document import load_document
from .plain_values import single_spaced

_NEEDS = "A behaviour needs `version: 1`, and `states`, `situations` or `do`."


def folded(mapping: Mapping[Any, Any]) -> dict[str, Any]:
    """A record's keys as the Reader compares them, less those without a value."""
    return {fold(as_text(key)): value for key, value in mapping.items() if value is not None}


def check_behaviour(document: Any, origin: object) -> None:
    if not isinstance(document, dict):
        raise InputError(f"{origin}: this is not a behaviour. {_NEEDS}")
    given = folded(document)
    if "groups" in given:
        raise InputError(f"{origin}: this is a shot, not a behaviour. Import it in the Crowd tab of the 3D View.")
    if as_text(given.get("version", VERSION)).strip() not in (f"{VERSION}", f"{VERSION}.0"):
        raise InputError(
            f"{origin}: this release reads behaviours of version {VERSION}, not '{as_text(given['version'])[:20]}'. "
            "Upgrade Virtual Humans."
        )


def read_file(path: Path) -> dict[str, Any]:
    """Read a behaviour file as plain data. Raises InputError if it is no behaviour, or of another version."""
    document = plain(load_document(path, needs=_NEEDS), strict=True)
    check_behaviour(document, path)
    return document


def preset_path(name: str) -> Path | None:
    """Return the file of the preset behaviour of that name, or None."""
    return presets().get(as_word(name))


def header(path: Path | None) -> dict[str, Any]:
    """Return a file's top keys, quickly enough to draw with. Empty if it cannot be read, which the checker says."""
    try:
        return _header(path, path.stat().st_mtime_ns) if path else {}
    except (OSError, ValueError):
        return {}


@lru_cache(128)
def _header(path: Path, _modified: int) -> dict[str, Any]:
    try:
        return folded(read_file(path))
    except InputError:
        return {}


def help_of(path: Path | None) -> str:
    """Return a behaviour file's `help` on one line, as a tooltip. It is empty if the file cannot be read."""
    return single_spaced(header(path).get("help", "")).rstrip(".").replace("`", "'")


def declarations(parameters: Any) -> dict[str, dict[str, Any]]:
    """Return each of a document's `parameters` in full, with its type."""
    found = {}
    for name, value in parameters.items() if isinstance(parameters, dict) else ():
        given = folded(value if isinstance(value, dict) else {"default": value})
        implied = "text" if "choices" in given else "number" if given.keys() & {"least", "most"} else "any"
        found[fold(as_text(name)).removeprefix("$")] = given | {"type": fold(as_text(given.get("type", implied)))}
    return found
