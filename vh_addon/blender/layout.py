"""What the sidebar's panels are built from."""

import textwrap
from typing import TypeAlias

import bpy

from .property_kinds import FORMAT_VERSION

Layout: TypeAlias = bpy.types.UILayout

_LETTER, _MARGINS = 5.8, 80  # pixels, at an interface scale of 1


class Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Crowd"


class Section(Panel):
    bl_parent_id = "VH_PT_shot"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.scene.vh.version <= FORMAT_VERSION


def field(layout: Layout, label: str) -> Layout:
    """A row to the right of a label. Blender's own split leaves too little for labels in a narrow sidebar."""
    split = layout.split(factor=0.44, align=True)
    split.label(text=label)
    return split.row(align=True)


def optional(layout: Layout, label: str, owner: bpy.types.PropertyGroup, switch: str) -> Layout:
    split = layout.split(factor=0.44, align=True)
    split.prop(owner, switch, text=label)
    row = split.row(align=True)
    row.active = getattr(owner, switch)
    return row


def span(row: Layout, owner: bpy.types.PropertyGroup, name: str) -> None:
    row.prop(owner, f"{name}_min", text="")
    row.prop(owner, f"{name}_max", text="")


def paragraph(layout: Layout, context: bpy.types.Context, text: str, icon: str) -> None:
    """A label does not wrap by itself."""
    letters = int((context.region.width / context.preferences.system.ui_scale - _MARGINS) / _LETTER)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(letters, 12))):
        column.label(text=line, icon="BLANK1" if number else icon)


def add_button(layout: Layout, kind: str, text: str = "", set_number: int = 0) -> None:
    button = layout.operator("vh.add_entry", text=text, icon="ADD")
    button.kind, button.set = kind, set_number


def remove_button(layout: Layout, kind: str, index: int) -> None:
    button = layout.operator("vh.remove_entry", text="", icon="REMOVE")
    button.kind, button.index = kind, index
