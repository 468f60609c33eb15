"""Argument settings become the values that a shot file would give."""

from collections.abc import Iterable, Sequence
from typing import Any

from ...base.errors import InputError
from ...shotfile.writing import Document, Named, call_value, span_value, without_point
from ..nodes.fields import Field
from ..props.signatures import entry_fields, title_of
from ..scene.place_objects import as_typed
from .names import References


def calls_document(references: References, calls: Iterable[Any], role: str, owner: str) -> list[Named]:
    """Return the controllers or strategies that are switched on, as a shot file would give them."""
    titled = [(call, f"{owner}, {role} {title_of(call.entry)}") for call in calls if call.use]
    return [references.named(what, _call(references, call, role, what)) for call, what in titled]


def _call(references: References, call: Any, role: str, what: str) -> Document | str:
    fields = entry_fields(role, call.entry)
    if fields is None:
        references.complain(f"{what}: '{call.entry}' is unknown here. Enable the add-on that gives it, or remove it.")
    values = arguments_document(references, call.arguments, fields or (), what)
    return call_value(call.entry, fields[0].name if fields else "", values)


def arguments_document(
    references: References, arguments: Iterable[Any], fields: Sequence[Field], owner: str
) -> Document:
    """Return the ticked arguments as plain values, and complain of required ones that are missing."""
    ticked = [argument for argument in arguments if argument.use]
    values = {each.name: _value(references, each, f"{title_of(each.name)} of {owner}") for each in ticked}
    for field in fields:
        if field.required and values.get(field.name) is None:
            references.complain(f"{owner} has no {title_of(field.name)}. Fill it in.")
    return {name: value for name, value in values.items() if value is not None}


def _value(references: References, argument: Any, what: str) -> Any:
    if argument.as_text:
        return _text_value(references, argument, what)
    match argument.sort:
        case "number" if argument.form == "ONE":
            return without_point(as_typed(argument.low))
        case "number" if argument.form == "RANGE":
            return span_value(*sorted((as_typed(argument.low), as_typed(argument.high))))
        case "number" if argument.word.strip() and argument.word not in argument.choices.splitlines():
            return argument.word if argument.choices else f"${argument.word.strip().removeprefix('$')}"
        case "owner" if argument.object:
            return references.object(argument.object, what)
        case "switch":
            return argument.flag
        case "place":
            return references.place(argument.object, what)
        case "places":
            weights = references.shares(((share.place, share.weight) for share in argument.shares), what)
            # A behaviour may use a lone name where it could not use weights.
            return next(iter(weights)) if list(weights.values()) == [1] else weights or None
        case "condition" | "operation":
            return _call(references, argument, argument.sort, what) if getattr(argument, "entry", "") else None
    return references.body(argument, what)


def _text_value(references: References, argument: Any, what: str) -> Any:
    for mention in argument.mentions:
        if mention.object:
            references.target(mention.object, what)
    try:
        return argument.parsed()
    except InputError:
        references.complain(f"{what} cannot be read. Close its brackets and quotes, and put a space after each colon.")
        return ""
