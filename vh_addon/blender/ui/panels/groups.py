"""The sidebar's Groups section."""

from typing import Any

import bpy

from ....behaviour.registry import entries
from ...props.groups import VH_PG_group, behaviour_fields, behaviour_path, has_gait
from ...props.shot import active_group
from ...props.signatures import entry_fields, file_header, title_of
from ...utils.widgets import Layout, field, paragraph
from ..layout import (
    Section,
    add_button,
    cost_row,
    gait_rows,
    item_button,
    optional,
    remove_button,
    rows,
    script_row,
    weighted_row,
)
from ..operators.lists import ROLE_LISTS
from .arguments import draw_arguments, draw_unknown
from .set_items import draw_replay


class VH_UL_groups(bpy.types.UIList):
    def draw_item(self, _context: Any, row: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        split = row.split(factor=0.75)
        icon = "FILE_MOVIE" if item.replays else "COMMUNITY" if item.spawn else "ERROR"
        split.prop(item, "name", text="", emboss=False, icon=icon)
        if not item.replays:
            split.prop(item, "count", text="", emboss=False)


class VH_PT_groups(Section):
    bl_label = "Groups"

    def draw(self, context: bpy.types.Context) -> None:
        settings, row = context.scene.vh, self.layout.row()
        row.template_list("VH_UL_groups", "", settings, "groups", settings, "active_group", rows=3)
        buttons = row.column(align=True)
        buttons.operator("vh.add_group", text="", icon="ADD")
        buttons.operator("vh.remove_group", text="", icon="REMOVE")
        if (group := active_group(context.scene)) and not group.replays:
            layout = self.layout.column()
            rows(layout, group, "count")
            _draw_speed(layout, group)
            _place_field(layout, "Spawn").prop(group, "spawn", text="")
            _draw_destination(layout, group, "goal")
            _draw_destination(layout, group, "exit")
            rows(layout, group, "arrive_on")


def _draw_speed(layout: Layout, group: VH_PG_group) -> None:
    if not has_gait(group):
        rows(layout, group, "speed")
        return
    row = optional(layout, "Speed (m/s)", group, "sets_speed")
    if group.sets_speed:
        row.prop(group, "speed_min", text="")
        row.prop(group, "speed_max", text="")
    else:
        row.label(text="By gait and age")


def _place_field(layout: Layout, label: str) -> Layout:
    """A picker needs more room than a number."""
    split = layout.split(factor=0.24, align=True)
    split.label(text=label)
    return split.row(align=True)


def _draw_destination(layout: Layout, group: VH_PG_group, role: str) -> None:
    more = f"more_{role}s"
    if not getattr(group, more):
        row = _place_field(layout, role.title())
        row.prop(group, role, text="", placeholder="None")
        item_button(row, "ADD", group, more)
        return
    column = layout.column(align=True)
    column.label(text=f"{role.title()}s, with weights")
    item_button(weighted_row(column, group, role, f"{role}_weight"), "ADD", group, more)
    for index, share in enumerate(getattr(group, more)):
        item_button(weighted_row(column, share), "REMOVE", group, more, index)


class _Part(Section):
    """A sub-panel about the active group."""

    bl_parent_id = "VH_PT_groups"
    bl_options = {"DEFAULT_CLOSED"}
    suits_replay = False

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        group = active_group(context.scene)
        return group is not None and (cls.suits_replay or not group.replays)

    def draw(self, context: bpy.types.Context) -> None:
        self.draw_group(context, self.layout.column(), active_group(context.scene))

    def draw_group(self, context: bpy.types.Context, layout: Layout, group: Any) -> None:
        raise NotImplementedError


class VH_PT_group_behaviour(_Part):
    bl_label = "Behaviour"
    bl_options = set[str]()

    def draw_group(self, context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        layout.prop(group, "behaviour", text="")
        if group.behaviour == "NONE":
            return
        layout.prop(group, {"PRESET": "preset", "NODES": "tree", "FILE": "file"}[group.behaviour], text="")
        if group.behaviour == "NODES":
            row = layout.row(align=True)
            row.operator("vh.new_group_behaviour", text="New", icon="ADD")
            row.operator("vh.edit_group_behaviour", text="Edit", icon="NODETREE")
        elif (path := behaviour_path(group)) and (heading := file_header(path)):
            paragraph(layout, context, heading[0].replace("`", ""), "INFO")
            layout.operator("vh.new_group_behaviour", text="Edit as Nodes", icon="NODETREE")
        elif group.preset if group.behaviour == "PRESET" else group.file:
            layout.label(text="Cannot be read", icon="ERROR")
        draw_arguments(layout, group.arguments, behaviour_fields(group) or ())


class VH_PT_group_script(_Part):
    bl_label = "Script"

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        script_row(layout, group, of_group=True)


class VH_PT_group_cast(_Part):
    bl_label = "Cast"
    suits_replay = True

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        header = field(layout, "Played By")
        header.label(text="" if group.cast else "Mannequin")
        add_button(header, "CAST")
        for index, member in enumerate(group.cast):
            remove_button(weighted_row(layout, member, "character"), "CAST", index)
        rows(layout, group, "height", "radius")


class VH_PT_group_manner(_Part):
    bl_label = "Manner"
    suits_replay = True

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        gait_rows(layout, group.gait)
        rows(layout, group, "age", "attention")
        rows(layout, group, "idles", placeholder="all")


class VH_PT_group_presence(_Part):
    bl_label = "Presence"
    suits_replay = True

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        rows(layout, group, "start")
        if not group.replays:
            rows(layout, group, "rate", "party")
        rows(layout, group, "kind", placeholder="people")
        rows(layout, group, "output")
        rows(layout.row(), group, "active", "show")


class VH_PT_group_senses(_Part):
    bl_label = "Senses"

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        rows(layout, group, "sight", "view", "vertical", "hearing", "memory")


class VH_PT_group_costs(_Part):
    bl_label = "Ground Costs"

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        for index, cost in enumerate(group.costs):
            column = layout.column(align=True)
            row = column.row(align=True)
            row.prop(cost, "label", text="", placeholder="Label")
            item_button(row, "REMOVE", group, "costs", index)
            cost_row(column.row(align=True), cost)
            layout.separator(factor=0.5)
        item_button(layout, "ADD", group, "costs", text="Add Cost")


class VH_PT_group_variables(_Part):
    bl_label = "Variables"

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        for index, variable in enumerate(group.variables):
            column = layout.column(align=True)
            row = column.row(align=True)
            row.prop(variable, "name", text="")
            row.prop(variable, "shared", text="", icon="COMMUNITY" if variable.shared else "USER")
            item_button(row, "REMOVE", group, "variables", index)
            row = column.row(align=True)
            row.prop(variable, "value_min", text="")
            row.prop(variable, "value_max", text="")
            layout.separator(factor=0.5)
        item_button(layout, "ADD", group, "variables", text="Add Variable")


class _Calls(_Part):
    role: str

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        for index, call in enumerate(getattr(group, ROLE_LISTS[self.role])):
            box, parameters = layout.box().column(), entry_fields(self.role, call.entry)
            header = box.row(align=True)
            icon = "DOWNARROW_HLT" if call.expanded else "RIGHTARROW"
            header.prop(call, "expanded", text="", icon=icon, emboss=False)
            header.alert = parameters is None
            header.prop(call, "use", text=title_of(call.entry))
            if not call.expanded:
                continue
            if parameters is None:
                box.label(text="Not installed", icon="ERROR")
            draw_arguments(box, call.arguments, parameters or ())
            draw_unknown(box, call.arguments, parameters or ())
            buttons = box.row(align=True)
            buttons.alignment = "RIGHT"
            for action in ("UP", "DOWN", "REMOVE"):
                item_button(buttons, action, group, ROLE_LISTS[self.role], index)
        layout.menu(f"VH_MT_add_{self.role}", icon="ADD")


class VH_PT_group_controllers(_Calls):
    bl_label = "Controllers"
    role = "controller"


class VH_PT_group_strategies(_Calls):
    bl_label = "Strategies"
    role = "strategy"


class _CallMenu(bpy.types.Menu):
    role: str

    def draw(self, _context: bpy.types.Context) -> None:
        for name in sorted(entries(self.role)):
            button = self.layout.operator("vh.add_call", text=title_of(name))
            button.role, button.entry = self.role.upper(), name


class VH_MT_add_controller(_CallMenu):
    bl_label = "Add Controller"
    role = "controller"


class VH_MT_add_strategy(_CallMenu):
    bl_label = "Add Strategy"
    role = "strategy"


class VH_PT_group_replay(_Part):
    bl_label = "Replay"
    suits_replay = True

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(active_group(context.scene), "replays", text="")

    def draw_group(self, _context: bpy.types.Context, layout: Layout, group: VH_PG_group) -> None:
        layout.active = group.replays
        draw_replay(layout, group.replay)
