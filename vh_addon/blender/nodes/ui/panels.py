"""The editor's sidebar: the behaviour's mistakes, parameters and variables, and all of the active node's options."""

from typing import Any

import bpy

from ....base.plurals import counted
from ...utils.widgets import Layout, field, paragraph
from .. import checking, edits, linking
from ..fields import Field
from ..tree import FIRST_VALUE, LIMITS
from ..value_rows import draw_value
from .operators import in_editor

_LABELS = 0.36  # their fraction of a row


class _Panel(bpy.types.Panel):
    bl_space_type = "NODE_EDITOR"
    bl_region_type = "UI"
    bl_category = "Behaviour"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        tree = edits.edited_tree(context)
        return tree is not None and not edits.is_newer(tree)


class VH_PT_behaviour(_Panel):
    bl_label = "Behaviour"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_editor(context)

    def draw(self, context: bpy.types.Context) -> None:
        layout, tree = self.layout, edits.declaring_tree(context)
        row = layout.row(align=True)
        row.operator("vh.new_behaviour", text="New", icon="ADD")
        row.menu("VH_MT_behaviour_presets")
        if tree is None:
            layout.operator("vh.import_behaviour", text="Import YAML…", icon="IMPORT")
            return
        found = checking.shown_mistakes(context)
        if not edits.is_newer(tree):
            layout.operator("vh.arrange_nodes")
            if tree.help:
                paragraph(layout, context, tree.help.replace("`", "'"), "INFO")
            layout.prop(tree, "help", text="", placeholder="What it is for")
            for value in context.space_data.edit_tree.settings:
                draw_value(layout, value, Field(value.name, value.kind), _LABELS)
        column = layout.column()
        column.alert = True
        for mistake in found.general:
            paragraph(column, context, mistake, "ERROR")
        if count := found.count - len(found.general):
            column.label(text=f"{counted(count, 'mistake')} on nodes", icon="ERROR")
        elif not found.general:
            layout.label(text="No mistakes", icon="CHECKMARK")


class VH_PT_behaviour_node(_Panel):
    bl_label = "Active Node"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and hasattr(context.space_data.edit_tree.nodes.active, "kind")

    def draw(self, context: bpy.types.Context) -> None:
        layout, tree = self.layout, context.space_data.edit_tree
        node = tree.nodes.active
        note = node.settings.get("help")
        paragraph(layout, context, (note and note.kind == "note" and note.text) or node.form.help, "INFO")
        node.draw_settings(layout.column(), context.region.width / context.preferences.system.ui_scale - 40, True)
        if node.has_more:
            layout.prop(node, "expanded", text="All Options on the Node")
        if node.kind in ("state", "situation") and node.inner:
            field(layout, "Inside").template_ID(node, "inner")
        if node.kind == "parameter":
            layout.row().prop(node, "role", expand=True)
            layout.prop(node, "spread")
        if socket := linking.numbered_socket(tree, node):
            row = field(layout, f"Order: {socket.node.socket_label(socket)}")
            row.operator("vh.reorder_node", text="", icon="TRIA_UP").later = False
            row.operator("vh.reorder_node", text="", icon="TRIA_DOWN").later = True


class VH_UL_declarations(bpy.types.UIList):
    def draw_item(self, _context: Any, row: Layout, _tree: Any, item: Any, _icon: int, _data: Any, _name: str) -> None:
        split = row.split(factor=0.58)
        split.prop(item, "name", text="", emboss=False)
        if hasattr(item, "type"):
            split.label(text=item.type.title())


def _list(layout: Layout, tree: Any, kind: str) -> Any:
    """Draw the list of parameters or variables, and return its active item."""
    row, items, index = layout.row(), getattr(tree, f"{kind}s"), getattr(tree, f"active_{kind}")
    row.template_list("VH_UL_declarations", kind, tree, f"{kind}s", tree, f"active_{kind}", rows=4 if items else 2)
    buttons = row.column(align=True)
    buttons.operator("vh.add_declaration", text="", icon="ADD").kind = kind.upper()
    buttons.operator("vh.remove_declaration", text="", icon="REMOVE").kind = kind.upper()
    if kind == "parameter" and len(items) > 1:
        buttons.separator()
        buttons.operator("vh.move_parameter", text="", icon="TRIA_UP").later = False
        buttons.operator("vh.move_parameter", text="", icon="TRIA_DOWN").later = True
    return items[index] if index < len(items) else None


def _row(layout: Layout, owner: Any, name: str) -> None:
    split = layout.split(factor=_LABELS, align=True)
    split.label(text=name.title())
    split.prop(owner, name, text="")


class VH_PT_behaviour_parameters(_Panel):
    bl_label = "Parameters"

    def draw(self, context: bpy.types.Context) -> None:
        if not (parameter := _list(self.layout, edits.declaring_tree(context), "parameter")):
            return
        column = self.layout.column()
        _row(column, parameter, "type")
        draw_value(column, parameter.default, parameter.default_field, _LABELS)
        if parameter.type == "number":
            for limit in LIMITS:
                draw_value(column, getattr(parameter, limit.name), limit, _LABELS)
        for name in ({"number": "unit", "text": "choices"}.get(parameter.type), "optional", "help"):
            if name:
                _row(column, parameter, name)


class VH_PT_behaviour_variables(_Panel):
    bl_label = "Variables"

    def draw(self, context: bpy.types.Context) -> None:
        if variable := _list(self.layout, edits.declaring_tree(context), "variable"):
            draw_value(self.layout, variable.value, FIRST_VALUE, _LABELS)
