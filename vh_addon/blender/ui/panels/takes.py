"""The Takes and Locks panels."""

from typing import Any

import bpy

from ...props.notes import WHOLE_GROUP, is_in_shot
from ...props.shot import active_group
from ...stored.ownership import baked_crowds
from ...utils.widgets import Layout, paragraph
from ..layout import Collapsed, OnceSetUp, rows
from .notes import has_chosen


class VH_UL_takes(bpy.types.UIList):
    def draw_item(self, context: Any, row: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        from ...shot.take_library import CHANGES

        row.label(text=item.name, icon="PLAY" if item == context.scene.vh.take else "SEQUENCE", translate=False)
        if item.get(CHANGES):
            row.label(text="", icon="ERROR")

    def filter_items(self, context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        from ...stored.takes import is_kept_take

        wanted = self.filter_name.casefold()
        shown = (is_kept_take(text, context.scene) and wanted in text.name.casefold() for text in getattr(data, name))
        return [self.bitflag_filter_item * each for each in shown], []


class VH_PT_takes(Collapsed, OnceSetUp):
    bl_label = "Takes"

    def draw(self, context: bpy.types.Context) -> None:
        from ...stored.takes import kept_takes

        layout, settings, kept = self.layout, context.scene.vh, kept_takes(context.scene)
        row = layout.row(align=True)
        row.operator("vh.keep_take", icon="BOOKMARKS")
        row.operator("vh.import_take", text="", icon="IMPORT")
        if kept:
            row = layout.row()
            row.template_list("VH_UL_takes", "", bpy.data, "texts", settings, "active_take", rows=3)
            buttons = row.column(align=True)
            buttons.operator("vh.refresh_takes", text="", icon="FILE_REFRESH")
            buttons = buttons.column(align=True)
            buttons.enabled = settings.shown_take in kept
            for name, icon in (("rename", "GREASEPENCIL"), ("export", "EXPORT"), ("delete", "TRASH")):
                buttons.operator(f"vh.{name}_take", text="", icon=icon)
        if settings.shown_take in kept:
            _draw_take(layout, context, settings.shown_take)
        if settings.take:
            how = "builds on" if settings.lock.is_set else "ignores changes, and replays"
            paragraph(box := layout.box(), context, f"A bake {how} '{settings.take.name}'.", "PLAY")
            box.operator("vh.leave_take", icon="LOOP_BACK")


def _draw_take(layout: Layout, context: bpy.types.Context, text: bpy.types.Text) -> None:
    from ...shot.take_library import CHANGES, CONTENTS

    paragraph(layout, context, text.get(CONTENTS, ""), "INFO")
    if changes := text.get(CHANGES):
        paragraph(layout, context, f"Changed since: {changes}", "ERROR")
    elif changes is None:
        paragraph(layout, context, "Refresh to see what has changed", "QUESTION")
    else:
        paragraph(layout, context, "Up to date at the last refresh", "CHECKMARK")
    layout.operator("vh.use_take", icon="PLAY")


class VH_UL_lock_entries(bpy.types.UIList):
    def draw_item(
        self, context: Any, layout: Layout, lock: Any, item: Any, _icon: int, _owner: Any, _name: str, index: int
    ) -> None:
        icon = "UNLOCKED" if lock.others else "LOCKED"
        name = f"{item.group} (all)" if item.number == WHOLE_GROUP else f"{item.group} {item.number}"
        is_known = is_in_shot(context.scene, item.group, item.number)
        layout.label(text=name if is_known else f"{name} (gone)", icon=icon if is_known else "ERROR", translate=False)
        layout.operator("vh.remove_lock_entry", text="", icon="X", emboss=False).index = index


class VH_PT_locks(Collapsed, OnceSetUp):
    bl_label = "Lock and Retake"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        lock, group, column = scene.vh.lock, active_group(scene), layout.column(align=True)
        for whole, text, can in ((False, "Selected", has_chosen(context)), (True, "Group", group is not None)):
            row = column.row(align=True)
            row.enabled = can
            row.operator("vh.retake", text=f"Retake {text}", icon="FILE_REFRESH").group = whole
            row.operator("vh.lock", text="", icon="LOCKED").group = whole
            row.operator("vh.unlock", text="", icon="UNLOCKED").group = whole
        column.operator("vh.lock_before", icon="TIME")
        if not lock.is_set:
            return
        if not (scene.vh.take or baked_crowds(scene)):
            paragraph(layout, context, "Nothing is baked, so the next bake simulates everyone.", "INFO")
        if lock.use_before:
            rows(layout, lock, "before")
        if lock.others or lock.entries:
            everyone = "Everyone is locked but:" if lock.entries else "Everyone is locked"
            layout.label(text=everyone if lock.others else "Locked:")
        if lock.entries:
            height = min(len(lock.entries), 4)
            layout.template_list("VH_UL_lock_entries", "", lock, "entries", lock, "active_entry", rows=height)
        row = layout.row(align=True)
        row.operator("vh.clear_locks", icon="X")
        row.operator("vh.select_locked", text="", icon="RESTRICT_SELECT_OFF")
