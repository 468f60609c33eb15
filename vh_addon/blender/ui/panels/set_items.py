"""The sidebar's Objects, Ground, Contacts and Direction sections."""

from typing import Any

import bpy

from ...props.property_types import active_item
from ...props.set_items import VH_PG_replay, VH_PG_thing
from ...stored.source_visibility import BOX_MARK
from ...utils.widgets import Layout, field
from ..layout import Collapsed, Section, cost_row, item_button, item_list, optional, rows, vector


def draw_replay(layout: Layout, replay: VH_PG_replay) -> None:
    layout.prop(replay, "file", text="", placeholder="Trajectory File")
    field(layout, "Unit").prop(replay, "unit", text="")
    rows(layout, replay, "fps")
    optional(layout, "First", replay, "use_first").prop(replay, "first", text="")
    field(layout, "Columns").prop(replay, "columns", text="", placeholder="From Header")
    field(layout, "Only").prop(replay, "only", text="", placeholder="All")
    rows(layout, replay, "offset", "turn", "gap", "smooth")


class VH_UL_things(bpy.types.UIList):
    def draw_item(self, _context: Any, row: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        if item.replays:
            row.prop(item, "name", text="", emboss=False, icon="AUTO")
        elif item.object:
            icon = "MOD_BUILD" if item.door else "LIGHTPROBE_VOLUME" if item.trigger else "OBJECT_DATA"
            row.prop(item.object, "name", text="", emboss=False, icon=icon)
        else:
            row.label(text="No Object", icon="ERROR")


class VH_MT_add_object(bpy.types.Menu):
    bl_label = "Add Object"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator_enum("vh.add_object", "kind")


class VH_PT_things(Collapsed, Section):
    bl_label = "Objects"

    def draw(self, context: bpy.types.Context) -> None:
        if not (thing := item_list(self.layout, context.scene.vh, "things", "VH_MT_add_object")):
            return
        layout = self.layout.column()
        if thing.replays:
            draw_replay(layout, thing.replay)
            rows(layout, thing, "size")
            field(layout, "Colour").prop(thing, "colour", text="")
            rows(field(layout, ""), thing, "round")
        else:
            layout.prop(thing, "object", text="")
        is_box = thing.object and BOX_MARK in thing.object
        if is_box:
            field(layout, "Colour").prop(thing.object, "color", text="")
        rows(layout, thing, "kind", placeholder="triggers" if thing.trigger else "objects")
        rows(layout, thing, "title", "description")
        rows(layout.row(), thing, "active", "show")
        if not thing.replays:
            layout.prop(thing, "faces_travel" if is_box else "fixed")


class _ThingPart(Collapsed, Section):
    """A sub-panel about the active object, with a switch in its header."""

    bl_parent_id = "VH_PT_things"
    switch: str

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        thing = active_item(context.scene.vh, "things")
        return thing is not None and not (thing.replays and cls.switch == "door")

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(active_item(context.scene.vh, "things"), self.switch, text="")

    def draw(self, context: bpy.types.Context) -> None:
        thing, layout = active_item(context.scene.vh, "things"), self.layout.column()
        layout.active = getattr(thing, self.switch)
        self.draw_thing(layout, thing)

    def draw_thing(self, layout: Layout, thing: VH_PG_thing) -> None:
        raise NotImplementedError


class VH_PT_trigger(_ThingPart):
    bl_label = "Trigger"
    switch = "trigger"

    def draw_thing(self, layout: Layout, thing: VH_PG_thing) -> None:
        field(layout, "Event").prop(thing, "event", text="", placeholder="Its Name")


class VH_PT_door(_ThingPart):
    bl_label = "Door"
    switch = "door"

    def draw_thing(self, layout: Layout, thing: VH_PG_thing) -> None:
        field(layout, "Opens For").prop(thing, "opens_for", text="")
        rows(layout, thing, "opens_on", placeholder="Event")
        rows(layout, thing, "swing", "slide", "seconds", "stay")
        layout.prop(thing, "use_knob_at")
        if thing.use_knob_at:
            vector(layout, "Knob (m)", thing, "knob_at")
        else:
            field(layout, "Knob").prop(thing, "knob", text="")


class VH_UL_labels(bpy.types.UIList):
    def draw_item(self, _context: Any, row: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        row.prop(item, "name", text="", emboss=False, icon="CANCEL" if item.never else "TEXTURE")


class VH_PT_ground(Collapsed, Section):
    bl_label = "Ground"

    def draw(self, context: bpy.types.Context) -> None:
        if not (label := item_list(self.layout, context.scene.vh, "labels")):
            return
        layout = self.layout.column()
        cost_row(field(layout, "Cost"), label)
        _heading(layout, "Covers", label, "covers")
        for index, cover in enumerate(label.covers):
            row = layout.row(align=True)
            row.prop(cover, "by", text="", icon_only=True)
            row.prop(cover, cover.by.lower(), text="", placeholder=cover.by.title())
            item_button(row, "REMOVE", label, "covers", index)


class VH_UL_contacts(bpy.types.UIList):
    def draw_item(self, _context: Any, row: Layout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        row.label(text=f"{item.first.choice or '?'}, {item.second.choice or '?'}", translate=False)


class VH_PT_contacts(Collapsed, Section):
    bl_label = "Contacts"

    def draw(self, context: bpy.types.Context) -> None:
        if contact := item_list(self.layout, context.scene.vh, "contacts"):
            layout = self.layout.column()
            field(layout, "First").prop(contact.first, "choice", text="")
            field(layout, "Second").prop(contact.second, "choice", text="")
            rows(layout, contact, "response")
            rows(field(layout, ""), contact, "avoid")
            rows(layout, contact, "event", "call", placeholder="None")


class VH_PT_direction(Collapsed, Section):
    bl_label = "Direction"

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
