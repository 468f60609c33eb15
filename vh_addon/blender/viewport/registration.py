"""Adding the preview and the debugger to Blender, and taking them away again."""

from typing import Any

import bpy
from bpy.props import PointerProperty

from . import drawing, live, operators, panels
from .settings import VH_PG_preview
from .transitions import VH_PG_transition, VH_PG_transitions, VH_UL_transitions

_CLASSES = (VH_PG_preview, VH_PG_transition, VH_PG_transitions, VH_UL_transitions, *operators.CLASSES, *panels.CLASSES)
_keys: list[tuple[Any, Any]] = []


def register() -> None:
    if VH_PG_preview.is_registered:
        return
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.vh_preview = PointerProperty(type=VH_PG_preview, name="Crowd Preview")
    bpy.types.WindowManager.vh_transitions = PointerProperty(type=VH_PG_transitions, name="Transitions")
    if keyconfig := bpy.context.window_manager.keyconfigs.addon:
        keymap = keyconfig.keymaps.new(name="Object Mode")
        _keys.append((keymap, keymap.keymap_items.new("vh.pick_agent", "LEFTMOUSE", "CLICK")))
    live.start()
    drawing.start()


def unregister() -> None:
    if not VH_PG_preview.is_registered:
        return
    drawing.stop()
    live.stop()
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
    del bpy.types.Scene.vh_preview, bpy.types.WindowManager.vh_transitions
    for kind in reversed(_CLASSES):
        bpy.utils.unregister_class(kind)
