"""Adding the sidebar and the `vh` command to Blender, and taking them away again."""

import atexit

import bpy

from . import (
    character_operators,
    directing,
    long_operators,
    operators,
    panels,
    properties,
    report_panel,
    seed_names,
    setting_up,
    tracked_paths,
)
from .nodes import editor
from .preview import registration as preview
from .runs import Run

_CLASSES = (*operators.CLASSES, *long_operators.CLASSES, *character_operators.CLASSES, *panels.CLASSES)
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
