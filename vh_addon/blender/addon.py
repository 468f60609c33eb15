"""Adding the sidebar and the `vh` command to Blender, and taking them away again."""

import atexit

import bpy

from . import directing, setting_up
from .nodes import editor
from .props import properties, seed_names, tracked_paths
from .ui.operators import character_operators, long_operators, set_up
from .ui.panels import panels, report_panel
from .ui.runs import Run
from .viewport import registration as preview

_CLASSES = (*set_up.CLASSES, *long_operators.CLASSES, *character_operators.CLASSES, *panels.CLASSES)
_commands: list[object] = []


def _command(arguments: list[str]) -> int:
    from .. import cli  # late, as it would double the time that enabling takes

    return cli.main(arguments)


def register() -> None:
    properties.register()
    editor.register()
    for kind in _CLASSES:
        if not kind.is_registered:
            bpy.utils.register_class(kind)
    setting_up.register()
    preview.register()
    directing.register()
    report_panel.register()
    seed_names.register()
    tracked_paths.register()
    if not _commands:
        _commands.append(bpy.utils.register_cli_command("vh", _command))
        if not bpy.app.binary_path:  # the bpy module, which crashes at exit with the add-on still registered
            atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    Run.abandon()
    tracked_paths.unregister()
    seed_names.unregister()
    report_panel.unregister()
    directing.unregister()
    preview.unregister()
    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    setting_up.unregister()
    for kind in reversed(_CLASSES):
        if kind.is_registered:
            bpy.utils.unregister_class(kind)
    editor.unregister()
    properties.unregister()
