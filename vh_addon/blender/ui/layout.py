"""What the sidebar's panels are built from."""

from typing import Any

import bpy

from ...shot.gaits import STYLES
from ..props.property_types import FORMAT_VERSION, active_item
from ..props.settings import property_names
from ..utils.widgets import Layout, field


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Crowd"


class Section(Panel):
    bl_parent_id = "VH_PT_shot"
    bl_order = 1  # below the preview

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.scene.vh.version <= FORMAT_VERSION


class Collapsed:
    bl_options = {"DEFAULT_CLOSED"}


class OnceSetUp(Section):
    """A section that shows only when the scene has a group."""

    bl_order = 0

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(context.scene.vh.groups)


def rows(layout: Layout, owner: Any, *keys: str, **options: str) -> None:
    """Draw a row for each of a property group's plain keys, as its setting says. `options` go to `layout.prop`."""
    for key in keys:
        setting = owner.SETTINGS[key]
        if setting.kind == "switch":
            layout.prop(owner, setting.prop)
            continue
        label = f"{setting.label} ({setting.unit})" if setting.unit else setting.label
        row = optional(layout, label, owner, f"use_{key}") if hasattr(owner, f"use_{key}") else field(layout, label)
        for name in property_names(setting):
            (row.column(align=True) if setting.kind == "vector" else row).prop(owner, name, text="", **options)


def optional(layout: Layout, label: str, owner: bpy.types.PropertyGroup, switch: str) -> Layout:
    """Return a row to the right of a switch, which is greyed while that is off."""
    split = layout.split(factor=0.44, align=True)
    split.prop(owner, switch, text=label)
    row = split.row(align=True)
    row.active = getattr(owner, switch)
    return row


def gait_rows(layout: Layout, gait: Any) -> None:
    """Draw a gait's choice, and the weights or the clip that go with it."""
    field(layout, "Gait").prop(gait, "kind", text="")
    if gait.kind == "MIX":
        column = layout.column(align=True)
        for style in STYLES:
            column.prop(gait, style)
    elif gait.kind == "CLIP":
        layout.prop(gait, "file", text="", placeholder="File")
        layout.prop(gait, "action", text="", placeholder="Action (optional)")


def add_button(layout: Layout, kind: str, text: str = "", set_number: int = 0) -> None:
    """Draw the button that adds an entry to a character's list, or to a group's cast."""
    button = layout.operator("vh.add_entry", text=text, icon="ADD")
    button.kind, button.set = kind, set_number


def remove_button(layout: Layout, kind: str, index: int) -> None:
    """Draw the button that removes entry `index` from the list `kind`: the cast, or one of a character's."""
    button = layout.operator("vh.remove_entry", text="", icon="REMOVE")
    button.kind, button.index = kind, index


def item_button(layout: Layout, action: str, owner: Any, name: str, index: int = 0, text: str = "") -> None:
    """Draw a button for the list `name` of `owner`. `action` is "ADD", "REMOVE", "UP" or "DOWN"."""
    verb, icon = (action.lower(), action) if action in ("ADD", "REMOVE") else ("move", f"TRIA_{action}")
    row = layout.row(align=True)
    row.enabled = action == "ADD" or index < len(getattr(owner, name))
    button = row.operator(f"vh.{verb}_item", text=text, icon=icon)
    button.path = f"{owner.path_from_id()}.{name}"
    if action != "ADD":
        button.index = index
    if verb == "move":
        button.direction = action


def item_list(layout: Layout, settings: Any, name: str, add_menu: str = "") -> Any:
    """Draw one of the scene's lists, with its buttons. Returns the active item."""
    row, active = layout.row(), f"active_{name[:-1]}"
    is_ordered = len(getattr(settings, name)) > 1
    row.template_list(f"VH_UL_{name}", "", settings, name, settings, active, rows=4 if is_ordered else 2)
    buttons = row.column(align=True)
    if add_menu:
        buttons.menu(add_menu, text="", icon="ADD")
    else:
        item_button(buttons, "ADD", settings, name)
    item_button(buttons, "REMOVE", settings, name, getattr(settings, active))
    if is_ordered:
        buttons.separator()
        for way in ("UP", "DOWN"):
            item_button(buttons, way, settings, name, getattr(settings, active))
    return active_item(settings, name)


def vector(layout: Layout, label: str, owner: Any, name: str) -> None:
    """Draw a vector as a column, to the right of a label."""
    field(layout, label).column(align=True).prop(owner, name, text="")


def fields(layout: Layout, owner: Any, labels: dict[str, str]) -> None:
    """Draw a row for each property that `labels` names."""
    for name, label in labels.items():
        field(layout, label).prop(owner, name, text="")


def weighted_row(layout: Layout, owner: Any, place: str = "place", weight: str = "weight") -> Layout:
    """Draw a place and its weight. Returns the end of the row, for a button."""
    split = layout.split(factor=0.66, align=True)
    split.prop(owner, place, text="", placeholder=place.title())
    row = split.row(align=True)
    row.prop(owner, weight, text="")
    return row


def cost_row(row: Layout, settings: Any) -> None:
    """Draw a cost, and its Never switch."""
    cost = row.row(align=True)
    cost.active = not settings.never
    cost.prop(settings, "cost", text="")
    row.prop(settings, "never", toggle=True)


def script_row(layout: Layout, owner: Any, of_group: bool) -> None:
    """Draw a script's text block, and the button that edits it."""
    row = layout.row(align=True)
    row.prop(owner, "script", text="", placeholder="Script")
    row.operator("vh.edit_script", text="", icon="GREASEPENCIL" if owner.script else "ADD").of_group = of_group
