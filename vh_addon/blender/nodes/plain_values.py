"""The values of a plain document, as both the node editor and the sidebar read them."""

from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.names import fold
from ...shotfile.writing import as_text, plain, to_yaml
from ...yaml_io.document import load_document
from ...yaml_io.fields import FLAGS


def is_scalar(value: Any) -> bool:
    return isinstance(value, str | int | float)


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith("$")


def is_true(value: Any) -> bool:
    """Whether a plain value is True, or one of the words for true."""
    return FLAGS.get(fold(str(value)), False)


def as_number(value: Any) -> float | None:
    """Return a plain value as a float, or None if it spells no number."""
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def single_spaced(value: Any) -> str:
    return " ".join(as_text(value).split())


def listed(value: Any) -> list[Any]:
    """Return a list's items, or a lone value as a list, without those that are None."""
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def parse(line: str) -> Any:
    """Read a line of YAML. What is not YAML stays text, for the Reader to complain of."""
    try:
        return plain(load_document(Path("value"), line), strict=True)
    except InputError:
        return line.strip() or None


def one_line(value: Any) -> str:
    return to_yaml([value], one_line=True, blocks=False)[1:-1]
