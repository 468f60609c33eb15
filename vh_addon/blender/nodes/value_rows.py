"""A setting as rows of a node or a panel, and the room that they take."""

import bpy

from ..utils.widgets import Layout
from .fields import Field
from .plain_values import one_line
from .values import VH_PG_value, modes_of

LETTER, BUTTON = 6.6, 20.0  # pixels, at an interface scale of 1
_ICONS = {"target": "COMMUNITY", "body": "COMMUNITY", "label": "TEXTURE", "clip": "ACTION", "marker": "MARKER_HLT"}


def text_width(text: str) -> float:
    """Estimate a text's width in pixels, as Blender can measure text only while it has a window."""
    return LETTER * (len(text) + sum(0.6 * (letter in "mwMW") + 0.2 * letter.isupper() for letter in text)) + 14


def field_width(text: str, icons: int) -> float:
    return text_width(text) + icons * BUTTON + 12


def _shown_mode(value: VH_PG_value, field: Field) -> str:
    """The widget to draw. A value that is not set shows its default, or else a button."""
    usual = modes_of(value)[0]
    if value.mode != "UNSET":
        return value.mode
    if field.default is None:
        return usual if usual in ("TEXT", "OBJECT") else "UNSET"
    match field.default:
        case bool() if "SWITCH" in modes_of(value):
            return "SWITCH"
        case int() | float() if "NUMBER" in modes_of(value):
            return "NUMBER"
        case [int() | float(), int() | float()] if "SPAN" in modes_of(value):
            return "SPAN"
    return usual if value.text and usual in ("TEXT", "CHOICE") else "UNSET"


def _unset_text(field: Field) -> str:
    if field.default is None:
        return field.unset
    return text if len(text := one_line(field.default)) < 20 else "Default"


def widget_width(value: VH_PG_value, field: Field) -> float:
    match _shown_mode(value, field):
        case "NUMBER" | "SWITCH":
            return max(60, text_width(f"{value.number:.2f}") + 10)
        case "SPAN":
            return 112
        case "UNSET":
            return max(56, text_width(_unset_text(field)))
        case "OBJECT":
            return field_width(value.object.name if value.object else "Object", 2)
        case "REFERENCE":
            return field_width(value.reference, 2)
        case "LIST":
            longest = max((text_width(entry.current_name) for entry in value.entries), default=40)
            return longest + (4 if value.kind == "places" else 0.5) * BUTTON
        case "YAML":
            return min(text_width(value.yaml), 320)
    return max(64, field_width(value.text, 2 if value.kind in _ICONS else 1))


def draw_value(layout: Layout, value: VH_PG_value, field: Field, label_fraction: float) -> None:
    """Draw a node's setting: its label, in `label_fraction` (0 to 1) of the row, its widget and any list's entries."""
    column = layout.column(align=True)
    column.context_pointer_set("vh_value", value)
    split = column.split(factor=label_fraction, align=True)
    # An operator stands in for the label, as only an operator's tooltip can differ from one button to the next.
    label = split.row()
    label.alignment = "LEFT"
    label.operator("vh.choose_value_mode", text=field.label, emboss=False).tip = field.tip
    row, mode = split.row(align=True), _shown_mode(value, field)
    widget = row.row(align=True)
    widget.active = value.mode != "UNSET" or (field.main and field.default is None)
    _draw_widget(widget, value, field, mode)
    row.operator("vh.choose_value_mode", text="", icon="DOWNARROW_HLT", emboss=False).tip = field.tip
    for number, entry in enumerate(value.entries) if mode == "LIST" else ():
        _draw_entry(column.row(align=True), entry, number)


def _draw_widget(row: Layout, value: VH_PG_value, field: Field, mode: str) -> None:
    if mode == "UNSET":
        row.operator("vh.give_value", text=_unset_text(field)).tip = field.tip
    elif mode == "LIST":
        row.operator("vh.add_value_entry", text="Add", icon="ADD")
    elif mode == "SPAN":
        row.prop(value, "number", text="")
        row.prop(value, "high", text="")
    else:
        icon = {"TEXT": _ICONS.get(value.kind, "NONE"), "REFERENCE": "RNA"}.get(mode, "NONE")
        row.prop(value, "flag" if mode == "SWITCH" else mode.lower(), text="", icon=icon)


def _draw_entry(row: Layout, entry: bpy.types.PropertyGroup, number: int) -> None:
    if entry.kind == "place":
        split = row.split(factor=0.72, align=True)
        split.prop(entry, "text" if entry.text and not entry.object else "object", text="")
        split.prop(entry, "weight", text="")
    else:
        row.prop(entry, "text", text="")
    row.operator("vh.remove_value_entry", text="", icon="REMOVE").index = number
