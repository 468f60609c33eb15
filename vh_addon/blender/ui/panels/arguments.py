"""Drawing the arguments of a behaviour, a controller or a strategy."""

from collections.abc import Sequence
from typing import Any

from ...nodes.fields import CALLS, Field
from ...props.argument_values import is_fitted
from ...props.signatures import entry_fields, title_of
from ...utils.widgets import Layout
from ..layout import item_button, weighted_row

_SHORT_TITLE = 9  # letters that fit beside a field


def draw_arguments(layout: Layout, arguments: Any, fields: Sequence[Field]) -> None:
    """Draw each field's argument, and a button to refresh them if any is missing."""
    column = layout.column()
    for field in fields:
        if (argument := arguments.get(field.name)) and argument.sort == field.sort:
            _draw_argument(column, argument, field)
    if not is_fitted(arguments, fields):
        column.operator("vh.refresh_arguments", icon="FILE_REFRESH")


def draw_unknown(layout: Layout, arguments: Any, known: Sequence[Field]) -> None:
    """Draw the values of parameters that the vocabulary does not have here. They are kept until they are unticked."""
    for argument in arguments:
        if argument.use and all(field.name != argument.name for field in known):
            _draw_argument(layout.column(), argument, Field(argument.name, argument.sort, "Not in the vocabulary."))


def _draw_argument(layout: Layout, argument: Any, field: Field) -> None:
    title = title_of(field.name) + (f" ({field.unit})" if field.unit else "")
    is_wide = argument.as_text or field.sort in ("place", "places", *CALLS) or argument.form != "ONE"
    beside = field.sort == "switch" or (not is_wide and len(title) <= _SHORT_TITLE)
    fraction = 0.85 if field.sort == "switch" else 0.48
    holder = layout.split(factor=fraction, align=True) if beside else layout.column(align=True)
    header = holder.row(align=True)
    _draw_title(header, argument, field, title)
    value = holder.column(align=True)
    value.active = argument.use
    if field.sort in CALLS and hasattr(argument, "entry"):
        header.prop(argument, "as_text", text="", icon="TEXT")
    if argument.as_text:
        value.prop(argument, "text", text="")
    elif field.sort == "number":
        _draw_number(value.row(align=True), argument)
    elif field.sort == "places":
        item_button(header, "ADD", argument, "shares")
        for index, each in enumerate(argument.shares):
            item_button(weighted_row(value, each), "REMOVE", argument, "shares", index)
    elif field.sort in CALLS:
        value.prop(argument, "entry", text="", placeholder=field.sort.title())
        if argument.use and (inner := entry_fields(field.sort, argument.entry)):
            draw_arguments(value.box(), argument.arguments, inner)
    else:
        name = {"switch": "flag", "place": "object"}.get(field.sort, "choice")
        value.prop(argument, name, text="", placeholder=field.sort.title())


def _draw_title(row: Layout, argument: Any, field: Field, title: str) -> None:
    is_fixed = field.required and argument.use
    icon = "DOT" if is_fixed else "CHECKBOX_HLT" if argument.use else "CHECKBOX_DEHLT"
    tick = row.row(align=True)
    tick.enabled = not is_fixed
    button = tick.operator("vh.toggle_argument", text="", icon=icon, emboss=False)
    button.path = argument.path_from_id()
    rule = "Required" if field.required else "Unticked, the default holds"
    button.help = f"{field.help.rstrip('.') or title}. {rule}"
    row.label(text=title)


def _draw_number(row: Layout, argument: Any) -> None:
    if argument.form == "WORD":
        row.prop(argument, "choice", text="", placeholder="$variable")
    else:
        row.prop(argument, "low", text="")
    if argument.form == "RANGE":
        row.prop(argument, "high", text="")
    row.prop(argument, "form", text="", icon_only=True)
