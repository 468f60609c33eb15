"""Keeping a list of argument settings in step with the parameters, and putting plain values into them."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...base.names import fold
from ...behaviour.reader import as_word
from ...shotfile.writing import to_yaml
from .signatures import Slot, entry_slots

CALLS = ("condition", "operation")


def is_fitted(arguments: bpy.types.bpy_prop_collection, slots: Sequence[Slot]) -> bool:
    return all(slot.name in arguments and arguments[slot.name].sort == slot.sort for slot in slots)


def fit_arguments(arguments: bpy.types.bpy_prop_collection, slots: Sequence[Slot]) -> None:
    """One for each slot, showing its default. Values that were given to a parameter of that name and sort stay."""
    sorts = {slot.name: slot.sort for slot in slots}
    for index in reversed(range(len(arguments))):
        if not arguments[index].use or sorts.get(arguments[index].name) != arguments[index].sort:
            arguments.remove(index)
    for slot in slots:
        if slot.name not in arguments:
            added = arguments.add()
            added.name, added.sort = slot.name, slot.sort
            added.as_text = slot.sort == "any" or (slot.sort in CALLS and not hasattr(added, "entry"))
            if slot.default is not None:
                set_value(added, slot.default)
            elif slot.sort == "places":
                added.shares.add()
            added.use = slot.required
        arguments[slot.name].choices = "\n".join(slot.choices)


def set_values(arguments: bpy.types.bpy_prop_collection, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if value is not None:
            set_value(arguments[name], value)


def set_value(argument: Any, value: Any) -> None:
    """What its fields cannot show is kept as text."""
    argument.as_text = not _fill(argument, value)
    if argument.as_text:
        argument.text = to_yaml(value, one_line=True)
    argument.use = True


def _fill(argument: Any, value: Any) -> bool:
    scene, is_scalar = argument.id_data, not isinstance(value, dict | list)
    match argument.sort:
        case "number":
            return _fill_number(argument, value)
        case "switch":
            argument.flag = fold(str(value)) in ("true", "yes", "on")
            return is_scalar
        case "place":
            argument.object = scene.objects.get(str(value))
            return argument.object is not None
        case "places":
            return _fill_shares(argument, value)
        case "target" | "body" | "owner" | "label" | "variable" | "event" | "text" if is_scalar:
            argument.choice = str(value).lower() if isinstance(value, bool) else str(value)
            return True
        case "condition" | "operation" if hasattr(argument, "entry"):
            return _fill_call(argument, {value: None} if is_scalar else value)
    return False


def _as_number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError):
        return None


def _fill_number(argument: Any, value: Any) -> bool:
    ends = [_as_number(end) for end in (value if isinstance(value, list) else [value] * 2)]
    if len(ends) == 2 and None not in ends:
        argument.form, (argument.low, argument.high) = "RANGE" if isinstance(value, list) else "ONE", ends
    elif isinstance(value, str):
        argument.form, argument.word = "WORD", value
    else:
        return False
    return True


def _fill_shares(argument: Any, value: Any) -> bool:
    names = value if isinstance(value, list) else [value]
    pairs = value.items() if isinstance(value, dict) else [(name, 1) for name in names]
    found = [(argument.id_data.objects.get(str(name)), _as_number(weight)) for name, weight in pairs]
    if any(None in pair for pair in found):
        return False
    argument.shares.clear()
    for place, weight in found:
        share = argument.shares.add()
        share.place, share.weight = place, weight
    return True


def _fill_call(argument: Any, value: Any) -> bool:
    """One entry with plain arguments, as `{near: hero, within: 2}`."""
    if not (isinstance(value, dict) and value):
        return False
    (entry, first), *others = ((as_word(str(key)), each) for key, each in value.items())
    slots, given = entry_slots(argument.sort, entry), dict(others)
    if slots is None or isinstance(first, dict) or not given.keys() <= {slot.name for slot in slots}:
        return False
    argument.arguments.clear()
    argument.entry = entry
    set_values(argument.arguments, given | ({slots[0].name: first} if slots and first is not None else {}))
    return True
