"""The Crowd tab of the 3D View's sidebar."""

from typing import Any, TypeAlias

import bpy

from .operators import VH_OT_bake
from .places import is_box, is_place
from .properties import FORMAT_VERSION, VH_PG_group, VH_PG_shot

Layout: TypeAlias = bpy.types.UILayout


def _field(layout: Layout, label: str) -> Layout:
    """A row to the right of a label. Blender's own split leaves too little for labels in a narrow sidebar."""
    split = layout.split(factor=0.44, align=True)
    split.label(text=label)
    return split.row(align=True)


def _optional(layout: Layout, label: str, owner: bpy.types.PropertyGroup, switch: str) -> Layout:
    split = layout.split(factor=0.44, align=True)
    split.prop(owner, switch, text=label)
    row = split.row(align=True)
    row.active = getattr(owner, switch)
    return row


def _range(row: Layout, group: VH_PG_group, name: str) -> None:
    row.prop(group, f"{name}_min", text="")
    row.prop(group, f"{name}_max", text="")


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


class _Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Crowd"


class VH_PT_shot(_Panel):
    bl_label = "Virtual Humans"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.vh
        if settings.version > FORMAT_VERSION:
            layout.label(text="Set up by a newer release.", icon="ERROR")
            layout.label(text="Upgrade Virtual Humans.", icon="BLANK1")
            return
        _field(layout, "Set").prop(settings, "set_collection", text="", placeholder="All")
        _field(layout, "Seed").prop(settings, "seed", text="")
        main = layout.row()
        main.scale_y = 1.5
        if run := VH_OT_bake.running:
            main.progress(factor=run.progress.done, text=run.progress.stage)
            layout.label(text="Esc cancels", icon="INFO")
            return
        main.operator("vh.bake", text="Bake", icon="PLAY")
        row = layout.row(align=True)
        row.operator("vh.check", text="Check", icon="CHECKMARK")
        row.operator("vh.clear", text="Clear", icon="TRASH")


class _Section(_Panel):
    bl_parent_id = "VH_PT_shot"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.scene.vh.version <= FORMAT_VERSION


class VH_PT_places(_Section):
    bl_label = "Places"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row()
        row.template_list("VH_UL_places", "", context.scene, "objects", context.scene.vh, "active_place", rows=3)
        buttons = row.column(align=True)
        buttons.operator_menu_enum("vh.add_place", "shape", text="", icon="ADD")
        buttons.operator("vh.remove_place", text="", icon="REMOVE")


class VH_PT_groups(_Section):
    bl_label = "Groups"

    def draw(self, context: bpy.types.Context) -> None:
        settings, row = context.scene.vh, self.layout.row()
        row.template_list("VH_UL_groups", "", settings, "groups", settings, "active_group", rows=3)
        buttons = row.column(align=True)
        buttons.operator("vh.add_group", text="", icon="ADD")
        buttons.operator("vh.remove_group", text="", icon="REMOVE")
        if settings.active_group < len(settings.groups):
            _draw_group(self.layout.column(), settings.groups[settings.active_group])


def _draw_group(layout: Layout, group: VH_PG_group) -> None:
    _field(layout, "Count").prop(group, "count", text="")
    _field(layout, "Spawn").prop(group, "spawn", text="")
    _field(layout, "Goal").prop(group, "goal", text="", placeholder="Stand")
    _range(_field(layout, "Speed (m/s)"), group, "speed")
    _field(layout, "Radius (m)").prop(group, "radius", text="")
    _range(_optional(layout, "Height (m)", group, "use_height"), group, "height")


class VH_PT_floors(_Section):
    bl_label = "Floor Limits"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout.column()
        settings: VH_PG_shot = context.scene.vh
        _field(layout, "Step (m)").prop(settings, "step", text="")
        _field(layout, "Slope (°)").prop(settings, "slope", text="")
        _field(layout, "Head Room (m)").prop(settings, "headroom", text="")
        _optional(layout, "Cell (m)", settings, "use_cell").prop(settings, "cell", text="")


CLASSES = (VH_UL_places, VH_UL_groups, VH_PT_shot, VH_PT_places, VH_PT_groups, VH_PT_floors)
