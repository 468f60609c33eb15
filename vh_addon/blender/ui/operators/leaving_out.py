"""The operator that leaves objects and collections out of the set."""

import bpy
from bpy.props import StringProperty

from ....base.errors import InputError, suggest
from ....base.plurals import first_few
from ...props.property_types import stamp_version
from ...props.set_items import leave_out
from ...scene.place_objects import is_place
from ...stored.ownership import is_baked
from .set_up import ShotOperator


class VH_OT_leave_out(ShotOperator):
    """Let people ignore the selected objects, or with none the active collection. They still render"""

    bl_idname = "vh.leave_out"
    bl_label = "Leave Out of the Crowd's Set"

    name: StringProperty(name="Name", description="An object or a collection", options={"HIDDEN", "SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        blocks = self._chosen(context)
        stamp_version(context.scene)
        for block in blocks:
            leave_out(context.scene, block)
        self.report({"INFO"}, f"People now ignore {first_few([repr(block.name) for block in blocks])}")

    def _chosen(self, context: bpy.types.Context) -> list[bpy.types.ID]:
        scene, layer = context.scene, context.view_layer
        blocks = (*scene.objects, *scene.collection.children_recursive)
        known = [block for block in blocks if not is_baked(block) and not is_place(block)]
        if self.name:
            if named := [block for block in known if block.name == self.name]:
                return named
            names = [block.name for block in known]
            raise InputError(f"This scene has no object or collection '{self.name}'. {suggest(self.name, names)}")
        in_outliner = context.selected_ids if context.area and context.area.type == "OUTLINER" else ()
        chosen = {*(in_outliner or layer.objects.selected)} or {layer.active_layer_collection.collection}
        if found := [block for block in known if block in chosen]:
            return found
        raise InputError("Nothing of the set is chosen. Select objects, or click a collection in the Outliner.")


def _draw_in_outliner(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    if context.scene.vh.groups:
        menu.layout.separator()
        menu.layout.operator("vh.leave_out", icon="GHOST_ENABLED")


MENU_ITEMS = {"OUTLINER_MT_object": _draw_in_outliner, "OUTLINER_MT_collection": _draw_in_outliner}
