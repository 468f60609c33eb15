"""Adding the sidebar and the `vh` command to Blender, and taking them away again."""

import atexit

import bpy

from . import directing, setting_up
from .nodes import editor
from .props import seed_names, shot, tracked_paths
from .ui.modal_jobs import Run
from .ui.operators import baking, characters, set_up
from .ui.panels import main, report
from .viewport import registration as preview

_CLASSES = (*set_up.CLASSES, *baking.CLASSES, *characters.CLASSES, *main.CLASSES)
_commands: list[object] = []


def _command(arguments: list[str]) -> int:
    from .. import cli  # late, as it would double the time that enabling takes

    return cli.main(arguments)


def register() -> None:
    shot.register()
    editor.register()
    for kind in _CLASSES:
        if not kind.is_registered:
            bpy.utils.register_class(kind)
    setting_up.register()
    preview.register()
    directing.register()
    report.register()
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
    report.unregister()
    directing.unregister()
    preview.unregister()
    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    setting_up.unregister()
    for kind in reversed(_CLASSES):
        if kind.is_registered:
            bpy.utils.unregister_class(kind)
    editor.unregister()
    shot.unregister()
