"""The sidebar's Direction section."""

import bpy

from ...utils.widgets import Layout, field
from ..layout import Section, item_button, optional, span


class VH_PT_direction(Section):
    bl_label = "Direction"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout.column(), context.scene.vh
        field(layout, "Pre-roll (s)").prop(settings, "pre_roll", text="")
        layout.prop(settings, "out_of_view")
        _heading(layout, "Keep Clear", settings, "sightlines")
        for index, line in enumerate(settings.sightlines):
            box = layout.box().column()
            row = box.row(align=True)
            row.prop(line.hero, "choice", text="", placeholder="Hero")
            item_button(row, "REMOVE", settings, "sightlines", index)
            field(box, "Width (m)").prop(line, "width", text="")
            span(optional(box, "Frames", line, "use_frames"), line, "frame")
        _heading(layout, "Density (per m²)", settings, "densities")
        for index, density in enumerate(settings.densities):
            box = layout.box().column()
            row = box.row(align=True)
            row.prop(density, "place", text="", placeholder="Place")
            item_button(row, "REMOVE", settings, "densities", index)
            for name in ("most", "target"):
                optional(box, name.title(), density, f"use_{name}").prop(density, name, text="")


def _heading(layout: Layout, title: str, settings: bpy.types.PropertyGroup, name: str) -> None:
    row = layout.row()
    row.label(text=title)
    item_button(row, "ADD", settings, name)
