"""Adding the set-up operators and their entries in Blender's menus, and taking them away again."""

import bpy

from .ui.operators import crowds, files, leaving_out, lists

_CLASSES = (*crowds.CLASSES, *lists.CLASSES, *files.CLASSES, leaving_out.VH_OT_leave_out)
_MENU_ENTRIES = files.MENU_ENTRIES | {
    "OUTLINER_MT_object": leaving_out.outliner_entry,
    "OUTLINER_MT_collection": leaving_out.outliner_entry,
}


def register() -> None:
    if not _CLASSES[0].is_registered:
        for kind in _CLASSES:
            bpy.utils.register_class(kind)
        for menu, draw in _MENU_ENTRIES.items():
            getattr(bpy.types, menu).append(draw)


def unregister() -> None:
    if _CLASSES[0].is_registered:
        for menu, draw in _MENU_ENTRIES.items():
            getattr(bpy.types, menu).remove(draw)
        for kind in reversed(_CLASSES):
            bpy.utils.unregister_class(kind)
