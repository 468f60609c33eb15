"""Adding the set-up operators and their entries in Blender's menus, and taking them away again."""

import bpy

from . import crowd_operators, file_operators, list_operators

_CLASSES = (*crowd_operators.CLASSES, *list_operators.CLASSES, *file_operators.CLASSES)


def register() -> None:
    if not _CLASSES[0].is_registered:
        for kind in _CLASSES:
            bpy.utils.register_class(kind)
        for menu, draw in file_operators.MENU_ENTRIES.items():
            getattr(bpy.types, menu).append(draw)


def unregister() -> None:
    if _CLASSES[0].is_registered:
        for menu, draw in file_operators.MENU_ENTRIES.items():
            getattr(bpy.types, menu).remove(draw)
        for kind in reversed(_CLASSES):
            bpy.utils.unregister_class(kind)
