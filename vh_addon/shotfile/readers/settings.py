"""Reading the plain keys, from their settings in the model."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from yaml import Node

from ...base.names import fold
from ...shot.settings import Setting, settings_of
from ...yaml_io.fields import Fields

Readers = Mapping[str, Callable[[Node], Any]]  # by key
_Keys = Collection[str]
_NONE: Readers = {}


def read_settings(
    fields: Fields, model: type, given: Mapping[str, Node], order: _Keys = (), own: Readers = _NONE, but: _Keys = ()
) -> dict[str, Any]:
    """Return the values of the given keys that the model declares, or that have their `own` reader.

    Mistakes on one line are listed as they are found: those of `order`, and then the rest as they were written.
    """
    settings, values = settings_of(model), {}
    for key in dict.fromkeys((*order, *given)):
        if key in given and key in own:
            values[key] = own[key](given[key])
        elif key in given and key in settings and key not in but:
            values[key] = _read(fields, given[key], settings[key].noun or key, settings[key])
    return values


def read_record(fields: Fields, model: type, node: Node, what: str) -> dict[str, Any]:
    """Return the values of a mapping whose keys are all plain."""
    return read_settings(fields, model, fields.record(node, what, settings_of(model)))


def _read(fields: Fields, node: Node, what: str, setting: Setting) -> Any:
    match setting.kind:
        case "number":
            return fields.number(node, what, setting.limits)
        case "whole":
            return int(fields.number(node, what, setting.limits, whole=True))
        case "range":
            return fields.span(node, what, setting.limits)
        case "whole range":
            return tuple(map(int, fields.span(node, what, setting.limits, whole=True)))
        case "frames":
            first, last = map(int, fields.numbers(node, what, setting.limits, "[first, last]", whole=True))
            if last < first and setting.remedy:
                fields.complain(node, f"{what} run backwards, from {first} to {last}. {setting.remedy}")
            return (first, last) if setting.remedy else tuple(sorted((first, last)))
        case "vector":
            return tuple(fields.numbers(node, what, setting.limits, setting.form))
        case "switch":
            return fields.flag(node, what)
        case "choice":
            return fields.lookup(node, what, {word: word for word, _, _ in setting.choices}) or setting.default
        case "text":
            return fields.text(node, what)
        case "name":
            return fold(fields.text(node, what))
        case "prose":
            return fields.prose(node, what)
