"""The buttons in a setting's row."""

from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from .. import edits
from ..values import modes_of


class _OnValue(bpy.types.Operator):
    """Acts on the setting whose row holds its button."""

    bl_options = {"INTERNAL", "UNDO"}

    tip: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        value = getattr(context, "vh_value", None)
        return value is not None and value.id_data.is_editable

    @classmethod
    def description(cls, _context: bpy.types.Context, given: Any) -> str:
        return given.tip or cls.__doc__ or ""

    def act(self, value: Any) -> None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        self.act(context.vh_value)
        edits.mark_edited(context.vh_value.id_data)
        return {"FINISHED"}


class VH_OT_choose_value_mode(_OnValue):
    """Choose how this is written"""

    bl_idname = "vh.choose_value_mode"
    bl_label = "Setting"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        value = context.vh_value

        def draw(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
            for mode in dict.fromkeys(("UNSET", *modes_of(value), "REFERENCE", value.mode)):
                menu.layout.prop_enum(value, "mode", mode)

        context.window_manager.popup_menu(draw, title="Written As")
        return {"FINISHED"}


class VH_OT_give_value(_OnValue):
    """Give it a value"""

    bl_idname = "vh.give_value"
    bl_label = "Set"

    def act(self, value: Any) -> None:
        value.mode = modes_of(value)[0]
        if value.mode == "SWITCH":
            value.flag = True


class VH_OT_add_value_entry(_OnValue):
    """Add one to the list"""

    bl_idname = "vh.add_value_entry"
    bl_label = "Add to List"

    def act(self, value: Any) -> None:
        value.add_entry()


class VH_OT_remove_value_entry(_OnValue):
    """Remove this from the list"""

    bl_idname = "vh.remove_value_entry"
    bl_label = "Remove from List"

    index: IntProperty(min=0, options={"HIDDEN"})

    def act(self, value: Any) -> None:
        value.entries.remove(self.index)
        if not value.entries:
            value.mode = "UNSET"
