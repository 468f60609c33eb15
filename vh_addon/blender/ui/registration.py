"""Adding the operators, panels, menu entries and the preview to Blender, and taking them away again."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from ..props.shot import note_chosen
from ..viewport import drawing, live
from ..viewport.settings import VH_PG_preview
from ..viewport.transitions import VH_PG_transition, VH_PG_transitions, VH_UL_transitions
from .agent_selection import go_to_agent
from .operators import baking, characters, crowds, files, leaving_out, lists, locks, paths, set_up
from .operators import notes as note_operators
from .operators import preview as preview_operators
from .operators import takes as take_operators
from .panels import main, notes, preview, report, takes

_OPERATORS = set_up, baking, characters, crowds, lists, files, preview_operators, take_operators, locks, note_operators
_PANELS = main, preview, takes, notes, report  # in the sidebar's order
_CLASSES = [VH_PG_preview, VH_PG_transition, VH_PG_transitions, VH_UL_transitions, leaving_out.VH_OT_leave_out]
_CLASSES += [kind for module in (*_OPERATORS, paths, *_PANELS) for kind in module.CLASSES]
_MENU_ENTRIES = files.MENU_ENTRIES | {
    "OUTLINER_MT_object": leaving_out.outliner_entry,
    "OUTLINER_MT_collection": leaving_out.outliner_entry,
}
_keys: list[tuple[Any, Any]] = []


def register() -> None:
    """Add the interface to Blender, unless it is there."""
    if VH_PG_preview.is_registered:
        return
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    for menu, draw in _MENU_ENTRIES.items():
        getattr(bpy.types, menu).append(draw)
    bpy.types.Scene.vh_preview = PointerProperty(type=VH_PG_preview, name="Crowd Preview")
    bpy.types.WindowManager.vh_transitions = PointerProperty(type=VH_PG_transitions, name="Transitions")
    bpy.types.WindowManager.vh_report = PointerProperty(type=report.VH_PG_report)
    if keyconfig := bpy.context.window_manager.keyconfigs.addon:
        keymap = keyconfig.keymaps.new(name="Object Mode")
        _keys.append((keymap, keymap.keymap_items.new("vh.pick_agent", "LEFTMOUSE", "CLICK")))
    note_chosen.append(go_to_agent)
    live.start()
    drawing.start()


def unregister() -> None:
    """Remove all that `register` added."""
    if not VH_PG_preview.is_registered:
        return
    drawing.stop()
    live.stop()
    note_chosen.clear()
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
    del bpy.types.Scene.vh_preview, bpy.types.WindowManager.vh_transitions, bpy.types.WindowManager.vh_report
    for menu, draw in _MENU_ENTRIES.items():
        getattr(bpy.types, menu).remove(draw)
    for kind in reversed(_CLASSES):
        if kind.is_registered:
            bpy.utils.unregister_class(kind)
