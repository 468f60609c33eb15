"""The Notes panel."""

from typing import Any

import bpy

from ...props.notes import ASKS, VH_PG_note
from ...props.property_types import active_item
from ...shot.notes import why_left_out
from ...utils.widgets import Layout, field, paragraph
from ..agent_selection import agent_of, selected_agents
from ..layout import Collapsed, OnceSetUp, fields, rows, vector
from ..operators.giving_notes import describe_members

_BUTTONS = {
    "remove": ("Remove", "X"),
    "move": ("To Cursor", "CURSOR"),
    "retime": ("Retime", "TIME"),
    "path": ("Redraw", "CURVE_DATA"),
    "character": ("Character", "USER"),
    "clip": ("Clip", "ACTION"),
    "look": ("Look At", "HIDE_OFF"),
    "hero": ("Hero", "SOLO_ON"),
}


def has_chosen(context: bpy.types.Context) -> bool:
    return context.scene.vh_preview.agent >= 0 or any(map(agent_of, context.view_layer.objects.selected))


class VH_UL_notes(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str, index: int
    ) -> None:
        asks = [(label, icon) for ask, label, _, icon, _ in ASKS if ask in item.asks] or [("Nothing", "DOT")]
        text, buttons = layout.row(), layout.row(align=True)
        text.active = not item.mute
        what = asks[0][0] + (f" +{len(asks) - 1}" if asks[1:] else "")
        text.label(text=f"{item.member}: {what}", icon="ERROR" if why_left_out(item) else asks[0][1], translate=False)
        buttons.prop(item, "mute", text="", icon="CHECKBOX_DEHLT" if item.mute else "CHECKBOX_HLT", emboss=False)
        buttons.operator("vh.delete_note", text="", icon="X", emboss=False).index = index

    def filter_items(self, _context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        wanted = self.filter_name.casefold()
        return [self.bitflag_filter_item * (wanted in str(note.member).casefold()) for note in getattr(data, name)], []


class VH_PT_notes(Collapsed, OnceSetUp):
    bl_label = "Notes"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.vh
        if members := selected_agents(context.view_layer):
            icon = "LOCKED" if len(settings.lock.locked_among(members)) == len(members) else "ARMATURE_DATA"
            layout.label(text=describe_members(members), icon=icon, translate=False)
        else:
            field(layout, "Agent").prop(context.scene.vh_preview, "agent", text="")
        if not has_chosen(context):
            paragraph(layout, context, "Click an agent, baked or previewed, or give its id.", "INFO")
        buttons = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        buttons.enabled = has_chosen(context)
        for name, (text, icon) in _BUTTONS.items():
            buttons.operator(f"vh.note_{name}", text=text, icon=icon)
        if not settings.notes:
            return
        height = min(len(settings.notes), 5)
        layout.template_list("VH_UL_notes", "", settings, "notes", settings, "active_note", rows=height)
        if note := active_item(settings, "notes"):
            _draw_note(layout.column(), context, note)
        layout.operator("vh.bake", text="Bake", icon="PLAY")


def _draw_note(layout: Layout, context: bpy.types.Context, note: VH_PG_note) -> None:
    layout.active, asks = not note.mute, note.asks
    if lack := why_left_out(note):
        paragraph(layout, context, lack, "ERROR")
    _agent_row(layout, note, "group", "number")
    if "MOVE" in asks:
        vector(layout, "Move (m)", note, "move")
    if "RETIME" in asks:
        rows(layout, note, "delay", "pace")
    fields(layout, note, {name: name.title() for name in ("path", "character") if name.upper() in asks})
    for clip in note.clips if "CLIPS" in asks else ():
        box = layout.box().column()
        field(box, "Role").prop(clip, "role", text="")
        box.prop(clip, "file", text="", placeholder="File")
        box.prop(clip, "action", text="", placeholder="Action")
    if "LOOK" in asks:
        _draw_look(layout, note)
    if len(asks) != 1:
        layout.prop_menu_enum(note, "asks")


def _agent_row(layout: Layout, note: VH_PG_note, group: str, number: str) -> None:
    split = layout.split(factor=0.66, align=True)
    split.prop(note, group, text="", placeholder="Group")
    split.prop(note, number, text="")


def _draw_look(layout: Layout, note: VH_PG_note) -> None:
    field(layout, "Look At").prop(note, "look_at", text="")
    match note.look_at:
        case "OBJECT":
            layout.prop(note, "target", text="")
        case "AGENT":
            _agent_row(layout, note, "target_group", "target_number")
        case "GROUP":
            layout.prop(note, "target_group", text="", placeholder="Group")
        case "POINT":
            vector(layout, "Point (m)", note, "point")
    rows(layout, note, "frames")
