"""Keeping a list of argument settings in step with the parameters, and putting plain values into them."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...behaviour.reader import as_word
from ...shotfile.writing import as_text, to_yaml
from ..nodes.fields import CALLS, Field
from ..nodes.plain_values import as_number, is_true
from .signatures import entry_fields


def is_fitted(arguments: bpy.types.bpy_prop_collection, fields: Sequence[Field]) -> bool:
    """Whether each field has an argument of its name and sort."""
    return all(field.name in arguments and arguments[field.name].sort == field.sort for field in fields)


def fit_arguments(arguments: bpy.types.bpy_prop_collection, fields: Sequence[Field]) -> None:
    """Make `arguments` one for each field, showing its default. Values given to one of that name and sort stay."""
    sorts = {field.name: field.sort for field in fields}
    for index in reversed(range(len(arguments))):
        if not arguments[index].use or sorts.get(arguments[index].name) != arguments[index].sort:
            arguments.remove(index)
    for field in fields:
        if field.name not in arguments:
            added = arguments.add()
            added.name, added.sort = field.name, field.sort
            added.as_text = field.sort == "any" or (field.sort in CALLS and not hasattr(added, "entry"))
            if field.default is not None:
                set_value(added, field.default)
            elif field.sort == "places":
                added.shares.add()
            added.use = field.required
        arguments[field.name].choices = "\n".join(field.choices)


def set_values(arguments: bpy.types.bpy_prop_collection, values: dict[str, Any]) -> None:
    """Put plain values into the arguments of those names. None leaves one as it is."""
    for name, value in values.items():
        if value is not None:
            set_value(arguments[name], value)


def set_value(argument: Any, value: Any) -> None:
    """Put a plain value into an argument. What its properties cannot show is kept as text."""
    argument.as_text = not _fill(argument, value)
    if argument.as_text:
        argument.text = to_yaml(value, one_line=True)
    argument.use = True


def _fill(argument: Any, value: Any) -> bool:
    is_scalar = not isinstance(value, dict | list)
    match argument.sort:
        case "number":
            return _fill_number(argument, value)
        case "switch":
            argument.flag = is_true(value)
            return is_scalar
        case "place":
            argument.object = argument.id_data.objects.get(str(value))
            return argument.object is not None
        case "places":
            return _fill_places(argument, value)
        case "target" | "body" | "owner" | "label" | "variable" | "event" | "text" if is_scalar:
            argument.choice = as_text(value)
            return True
        case "condition" | "operation" if hasattr(argument, "entry"):
            return _fill_call(argument, {value: None} if is_scalar else value)
    return False


def _fill_number(argument: Any, value: Any) -> bool:
    ends = [as_number(end) for end in (value if isinstance(value, list) else [value] * 2)]
    if len(ends) == 2 and None not in ends:
        argument.form = "RANGE" if isinstance(value, list) else "ONE"
        argument.low, argument.high = ends
    elif isinstance(value, str):
        argument.form, argument.word = "WORD", value
    else:
        return False
    return True


def _fill_places(argument: Any, value: Any) -> bool:
    names = value if isinstance(value, list) else [value]
    pairs = value.items() if isinstance(value, dict) else [(name, 1) for name in names]
    found = [(argument.id_data.objects.get(str(name)), as_number(weight)) for name, weight in pairs]
    if any(None in pair for pair in found):
        return False
    argument.shares.clear()
    for place, weight in found:
        share = argument.shares.add()
        share.place, share.weight = place, weight
    return True


def _fill_call(argument: Any, value: Any) -> bool:
    """Fill in one entry with plain arguments, as `{near: hero, within: 2}`."""
    if not (isinstance(value, dict) and value):
        return False
    (entry, first), *others = ((as_word(str(key)), each) for key, each in value.items())
    fields, given = entry_fields(argument.sort, entry), dict(others)
    if fields is None or isinstance(first, dict) or not given.keys() <= {field.name for field in fields}:
        return False
    argument.arguments.clear()
    argument.entry = entry
    set_values(argument.arguments, given | ({fields[0].name: first} if fields and first is not None else {}))
    return True
