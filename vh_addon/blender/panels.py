"""The Crowd tab of the 3D View's sidebar."""

from typing import Any

import bpy

from . import character_panels
from .layout import Layout, Panel, Section, add_button, field, optional, remove_button, span
from .places import is_box, is_place
from .properties import VH_PG_group, VH_PG_shot, active_group
from .property_kinds import FORMAT_VERSION
from .runs import Run


class VH_UL_places(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="CUBE" if is_box(item) else "SPHERE")

    def filter_items(self, _context: Any, scene: bpy.types.Scene, _property: str) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.casefold()
        return [
            self.bitflag_filter_item * (is_place(obj) and wanted in obj.name.casefold()) for obj in scene.objects
        ], []


class VH_UL_groups(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str
    ) -> None:
        split = layout.split(factor=0.75)
        split.prop(item, "name", text="", emboss=False, icon="COMMUNITY" if item.spawn else "ERROR")
        split.prop(item, "count", text="", emboss=False)


class VH_PT_shot(Panel):
    bl_label = "Virtual Humans"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.vh
        if settings.version > FORMAT_VERSION:
            layout.label(text="Set up by a newer release.", icon="ERROR")
            layout.label(text="Upgrade Virtual Humans.", icon="BLANK1")
            return
        field(layout, "Set").prop(settings, "set_collection", text="", placeholder="All")
        field(layout, "Seed").prop(settings, "seed", text="")
        main = layout.row()
        main.scale_y = 1.5
        if run := Run.current:
            main.progress(factor=run.progress.done, text=run.progress.stage)
            layout.label(text="Esc cancels", icon="INFO")
            return
        main.operator("vh.bake", text="Bake", icon="PLAY")
        row = layout.row(align=True)
        row.operator("vh.check", text="Check", icon="CHECKMARK")
        row.operator("vh.clear", text="Clear", icon="TRASH")


class VH_PT_places(Section):
    bl_label = "Places"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        row.template_list("VH_UL_places", "", context.scene, "objects", context.scene.vh, "active_place", rows=3)
        buttons = row.column(align=True)
        buttons.operator_menu_enum("vh.add_place", "shape", text="", icon="ADD")
        buttons.operator("vh.remove_place", text="", icon="REMOVE")


class VH_PT_groups(Section):
    bl_label = "Groups"

    def draw(self, context: bpy.types.Context) -> None:
        settings, row = context.scene.vh, self.layout.row()
        row.template_list("VH_UL_groups", "", settings, "groups", settings, "active_group", rows=3)
        buttons = row.column(align=True)
        buttons.operator("vh.add_group", text="", icon="ADD")
        buttons.operator("vh.remove_group", text="", icon="REMOVE")
        if group := active_group(context.scene):
            _draw_group(self.layout.column(), group)
            _draw_cast(self.layout.column(), group)


def _draw_group(layout: Layout, group: VH_PG_group) -> None:
    field(layout, "Count").prop(group, "count", text="")
    field(layout, "Spawn").prop(group, "spawn", text="")
    field(layout, "Goal").prop(group, "goal", text="", placeholder="Stand")
    span(field(layout, "Speed (m/s)"), group, "speed")
    field(layout, "Radius (m)").prop(group, "radius", text="")
    span(optional(layout, "Height (m)", group, "use_height"), group, "height")


def _draw_cast(layout: Layout, group: VH_PG_group) -> None:
    header = field(layout, "Cast")
    header.label(text="" if group.cast else "Mannequin")
    add_button(header, "CAST")
    for index, member in enumerate(group.cast):
        split = layout.split(factor=0.68, align=True)
        split.prop(member, "character", text="")
        row = split.row(align=True)
        row.prop(member, "weight", text="")
        remove_button(row, "CAST", index)


class VH_PT_floors(Section):
    bl_label = "Floor Limits"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout.column()
        settings: VH_PG_shot = context.scene.vh
        field(layout, "Step (m)").prop(settings, "step", text="")
        field(layout, "Slope (°)").prop(settings, "slope", text="")
        field(layout, "Head Room (m)").prop(settings, "headroom", text="")
        optional(layout, "Cell (m)", settings, "use_cell").prop(settings, "cell", text="")


CLASSES = (VH_UL_places, VH_UL_groups, VH_PT_shot, VH_PT_places, VH_PT_groups, *character_panels.CLASSES, VH_PT_floors)
