"""The sidebar's Direction section."""

import bpy

from ...utils.widgets import Layout
from ..layout import Section, item_button, rows


class VH_PT_direction(Section):
    bl_label = "Direction"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout.column(), context.scene.vh
        rows(layout, settings, "pre_roll", "out_of_view")
        _heading(layout, "Keep Clear", settings, "sightlines")
        for index, line in enumerate(settings.sightlines):
            box = layout.box().column()
            row = box.row(align=True)
            row.prop(line.hero, "choice", text="", placeholder="Hero")
            item_button(row, "REMOVE", settings, "sightlines", index)
            rows(box, line, "width", "frames")
        _heading(layout, "Density (per m²)", settings, "densities")
        for index, density in enumerate(settings.densities):
            box = layout.box().column()
            row = box.row(align=True)
            row.prop(density, "place", text="", placeholder="Place")
            item_button(row, "REMOVE", settings, "densities", index)
            rows(box, density, "most", "target")


def _heading(layout: Layout, title: str, settings: bpy.types.PropertyGroup, name: str) -> None:
    row = layout.row()
    row.label(text=title)
    item_button(row, "ADD", settings, name)
