"""Adding the operators and panels of takes, locks and notes, and taking them away again."""

import bpy

from .ui.operators import locks, notes, paths, takes
from .ui.panels import notes as note_panels
from .ui.panels import takes as take_panels

_MODULES = (takes, locks, notes, paths, take_panels, note_panels)
_CLASSES = [kind for module in _MODULES for kind in module.CLASSES]


def register() -> None:
    for kind in _CLASSES:
        if not kind.is_registered:
            bpy.utils.register_class(kind)


def unregister() -> None:
    for kind in reversed(_CLASSES):
        if kind.is_registered:
            bpy.utils.unregister_class(kind)
