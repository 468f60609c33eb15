"""The sidebar's Places section."""

from typing import Any

import bpy

from ...scene.place_objects import PLACE_SHAPES, SOURCE_TYPES, is_place, shape_of
from ...utils.widgets import Layout, field
from ..layout import Section, fields, rows

_ICONS = {shape: icon for shape, _, _, icon, _ in PLACE_SHAPES}


class VH_UL_places(bpy.types.UIList):
    def draw_item(self, _context: Any, row: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        row.prop(item, "name", text="", emboss=False, icon=_ICONS[shape_of(item)])

    def filter_items(self, _context: Any, scene: bpy.types.Scene, _property: str) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.casefold()
        shown = (is_place(obj) and wanted in obj.name.casefold() for obj in scene.objects)
        return [self.bitflag_filter_item * each for each in shown], []


class VH_MT_add_place(bpy.types.Menu):
    bl_label = "Add Place"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_enum("vh.add_place", "shape")
        active = context.view_layer.objects.active
        shapes = [shape for shape, types in SOURCE_TYPES.items() if active and active.type in types]
        if shapes and not is_place(active):
            self.layout.separator()
            for shape in shapes:
                text = f"{shape.title()} from '{active.name}'"
                button = self.layout.operator("vh.add_place", text=text, icon=_ICONS[shape], translate=False)
                button.shape, button.from_active = shape, True


class VH_PT_places(Section):
    bl_label = "Places"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        row.template_list("VH_UL_places", "", context.scene, "objects", context.scene.vh, "active_place", rows=3)
        buttons = row.column(align=True)
        buttons.menu("VH_MT_add_place", text="", icon="ADD")
        buttons.operator("vh.remove_place", text="", icon="REMOVE")
        if not is_place(place := context.view_layer.objects.active):
            return
        layout = self.layout.column()
        shape, settings = shape_of(place), place.vh
        if shape in ("ROUND", "BOX"):
            layout.label(text="Move it and scale it", icon="ORIENTATION_GLOBAL")
        elif place.type == "EMPTY":
            field(layout, "Source").prop(settings, "source", text="")
        if shape == "PATH":
            rows(layout, settings, "width")
            rows(field(layout, ""), settings, "loop")
        elif shape == "FACES":
            rows(layout, settings, "weight", placeholder="Even")
        elif shape == "GRID":
            fields(layout, settings, {"columns": "Columns", "rows": "Rows"})
            spacing = field(layout, "Spacing (m)")
            for axis in range(2):
                spacing.prop(place, "scale", index=axis, text="")
        if shape in ("MARKS", "GRID"):
            field(layout, "Facing").prop(settings, "facing", text="")
            if settings.facing != "NONE":
                fields(layout, settings, {"angle": "Angle (°)"} if settings.facing == "ANGLE" else {"focus": "Focus"})
