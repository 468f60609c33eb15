"""Small pieces of schema."""

from collections.abc import Iterable, Mapping

from ...shot.limits import Span, bounds
from ...shot.settings import Setting, settings_of
from ...yaml_io.fields import FLAGS
from .references import ANYTHING, FLAG, OPEN, POINT, TEXT, Schema

Described = Mapping[str, tuple[Schema, str]]  # by key: its value, and its help


def either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def words(choices: Iterable[str]) -> Schema:
    return {"enum": list(choices)}


def number(limit: str | Span, whole: bool = False) -> Schema:
    low, high = bounds(limit)
    return {"type": "integer" if whole else "number", "minimum": low, "maximum": high}


def list_of(item: Schema, length: int | None = None) -> Schema:
    return {"type": "array", "items": item} | ({"minItems": length, "maxItems": length} if length else {})


def one_or_more(item: Schema) -> Schema:
    return either(item, list_of(item))


def span(limit: str | Span, whole: bool = False) -> Schema:
    return either(number(limit, whole), list_of(either(number(limit, whole), OPEN), 2))


def named(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": either(value, OPEN)}


def explained(value: Schema, help_: str) -> Schema:
    return {"description": help_} | (either(*value.get("anyOf", [value]), OPEN) if value else {})


def record(keys: Iterable[str], described: Described, needs: Iterable[str] = ()) -> Schema:
    """Describe a mapping of the reader's `keys`. One that is not described yet takes anything, and a test finds it."""
    properties = {key: explained(*described[key]) if key in described else ANYTHING for key in keys}
    required = {"required": list(needs)} if needs else {}
    merges = {"patternProperties": {"^<<$": ANYTHING}}
    return {"type": "object", "properties": properties, **required, **merges, "additionalProperties": False}


def declared(model: type) -> dict[str, tuple[Schema, str]]:
    """Describe a model's plain keys."""
    return {key: (_setting(setting), setting.help) for key, setting in settings_of(model).items()}


def _setting(setting: Setting) -> Schema:
    match setting.kind:
        case "number" | "whole":
            return number(setting.limits, setting.kind == "whole")
        case "range" | "whole range":
            return span(setting.limits, setting.kind == "whole range")
        case "frames":
            return list_of(number(setting.limits, whole=True), 2)
        case "vector":
            return POINT if setting.limits == "coordinate" else list_of(number(setting.limits), 3)
        case "choice":
            return words(word for word, _, _ in setting.choices)
    return FLAG if setting.kind == "switch" else TEXT


BASICS: dict[str, Schema] = {
    "open": {"type": ["null", "string"], "pattern": r"^\$"},
    "text": {"type": ["string", "number", "boolean"]},  # an editor takes `010` and `no` for what they look like
    "flag": {"enum": [True, False, *(word for word in FLAGS if word not in ("true", "false"))]},
    "point": list_of(number("coordinate"), 3),
    "amount": span((-1e9, 1e9)),
}
