"""Adding the operators, panels, menu entries and the preview to Blender, and taking them away again."""

import bpy
from bpy.props import PointerProperty

from ..props.shot import note_chosen
from ..utils.registering import Additions, classes_in
from ..viewport import drawing, live, settings, transitions
from .agent_selection import go_to_agent
from .operators import (
    baking,
    characters,
    crowds,
    files,
    giving_notes,
    keeping_takes,
    leaving_out,
    lists,
    locks,
    paths,
    previewing,
    set_up,
)
from .panels import main, notes, preview, report, takes

_CLASSES = (
    *classes_in(settings, transitions),
    *classes_in(set_up, crowds, characters, lists, leaving_out, files),
    *classes_in(baking, previewing, keeping_takes, locks, giving_notes, paths),
    *main.CLASSES,
    *classes_in(preview, takes, notes, report),  # in the sidebar's order
)
_added = Additions()


def register() -> None:
    """Add the interface to Blender, unless it is there."""
    if settings.VH_PG_preview.is_registered:
        return
    for kind in _CLASSES:
        bpy.utils.register_class(kind)
    for menu, draw in (files.MENU_ITEMS | leaving_out.MENU_ITEMS).items():
        _added.append(getattr(bpy.types, menu), draw)
    bpy.types.Scene.vh_preview = PointerProperty(type=settings.VH_PG_preview, name="Crowd Preview")
    bpy.types.WindowManager.vh_transitions = PointerProperty(type=transitions.VH_PG_transitions, name="Transitions")
    bpy.types.WindowManager.vh_report = PointerProperty(type=report.VH_PG_report)
    _added.add_shortcut("Object Mode", "EMPTY", "vh.pick_agent", "LEFTMOUSE", "CLICK")
    _added.append(note_chosen, go_to_agent)
    live.start()
    drawing.start(_added)


def unregister() -> None:
    """Remove all that `register` added."""
    if not settings.VH_PG_preview.is_registered:
        return
    live.stop()
    _added.close()
    del bpy.types.Scene.vh_preview, bpy.types.WindowManager.vh_transitions, bpy.types.WindowManager.vh_report
    for kind in reversed(_CLASSES):
        if kind.is_registered:
            bpy.utils.unregister_class(kind)
