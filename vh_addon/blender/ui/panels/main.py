"""The Crowd tab of the 3D View's sidebar."""

import bpy

from ...modal_jobs import ModalJob
from ...props.property_types import FORMAT_VERSION
from ...stored.ownership import baked_crowds
from ...utils.registering import classes_in
from ...utils.widgets import field
from ..layout import Collapsed, Panel, Section, item_button, rows, script_row
from . import characters, groups, places, set_items


class VH_MT_add(bpy.types.Menu):
    bl_label = "Crowd"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator("vh.add_crowd", text="Crowd", icon="COMMUNITY")
        self.layout.separator()
        self.layout.menu("VH_MT_add_place", text="Place", icon="SPHERE")
        self.layout.menu("VH_MT_add_object", text="Object", icon="OBJECT_DATA")


class VH_PT_shot(Panel):
    bl_label = "Virtual Humans"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.vh
        if settings.version > FORMAT_VERSION:
            layout.label(text="Set up by a newer release.", icon="ERROR")
            layout.label(text="Upgrade Virtual Humans.", icon="BLANK1")
            return
        field(layout, "Set").prop(settings, "set_collection", text="", placeholder="All")
        left_out = field(layout, "").column(align=True)
        left_out.operator("vh.leave_out", text="Leave Out", icon="GHOST_ENABLED")
        for index, entry in enumerate(settings.left_out):
            row = left_out.row(align=True)
            row.prop(entry, "collection" if entry.collection else "object", text="")
            item_button(row, "REMOVE", settings, "left_out", index)
        rows(layout, settings, "seed")
        main = layout.row()
        main.scale_y = 1.5
        if job := ModalJob.current:
            main.progress(factor=job.progress.done, text=job.progress.stage)
            layout.label(text="Esc cancels", icon="INFO")
            return
        if not settings.groups:
            main.operator("vh.add_crowd", icon="COMMUNITY")
            layout.operator("vh.import_shot", icon="IMPORT")
        else:
            main.operator("vh.bake", text="Bake", icon="PLAY")
            row = layout.row(align=True)
            row.operator("vh.check", text="Check", icon="CHECKMARK")
            row.operator("vh.clear", text="Clear", icon="TRASH")
        if settings.groups or baked_crowds(context.scene):  # a file baked from a shot file has no groups
            layout.operator("vh.export_crowd", text="Export Crowd…", icon="EXPORT")


class VH_PT_floors(Collapsed, Section):
    bl_label = "Floor Limits"

    def draw(self, context: bpy.types.Context) -> None:
        rows(self.layout.column(), context.scene.vh, "step", "slope", "headroom", "cell")


class VH_PT_shot_file(Collapsed, Section):
    bl_label = "Shot"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout.column(), context.scene.vh
        script_row(layout, settings, of_group=False)
        field(layout, "Skills").prop(settings, "skills", text="")
        field(layout, "User").prop(settings.user, "choice", text="", placeholder="Camera")
        rows(layout, settings, "mode")
        modes = {settings.output_mode, *(group.output for group in settings.groups)}
        if "AUTO" in modes:
            rows(layout, settings, "rigs")
        if modes & {"AUTO", "INSTANCES"} or settings.output_promote:
            rows(layout, settings, "poses")
            field(layout, "Promote").prop(settings, "output_promote", text="", placeholder="Ids")
        rows(layout, settings, "tolerance", "detail")
        row = self.layout.row(align=True)
        row.operator("vh.import_shot", text="Import", icon="IMPORT")
        row.operator("vh.export_shot", text="Export", icon="EXPORT")


CLASSES = (VH_MT_add, VH_PT_shot, *classes_in(groups, places, characters, set_items), VH_PT_floors, VH_PT_shot_file)
