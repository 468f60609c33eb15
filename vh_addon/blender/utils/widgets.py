"""Rows that the sidebar and the node editor both draw."""

import textwrap
from typing import TypeAlias

import bpy

Layout: TypeAlias = bpy.types.UILayout

_LETTER, _MARGINS = 5.8, 80  # pixels, at an interface scale of 1


def field(layout: Layout, label: str) -> Layout:
    """Add a label, and return a row to its right. Blender's own split leaves labels too little in a narrow sidebar."""
    split = layout.split(factor=0.44, align=True)
    split.label(text=label)
    return split.row(align=True)


def paragraph(layout: Layout, context: bpy.types.Context, text: str, icon: str) -> None:
    """Add text that wraps to the region's width, as a label does not by itself."""
    letters = int((context.region.width / context.preferences.system.ui_scale - _MARGINS) / _LETTER)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(letters, 12))):
        column.label(text=line, icon="BLANK1" if number else icon)
