"""Adding the settings, the interface and the `vh` command to Blender, and taking them away again."""

import atexit
from collections.abc import Callable

import bpy

from .modal_jobs import ModalJob
from .nodes import editor
from .props import seed_names, shot, tracked_paths
from .ui import registration

_PARTS = shot, editor, registration, seed_names, tracked_paths
_commands: list[object] = []


def register(command: Callable[[list[str]], int]) -> None:
    """Enable the add-on. `command` is run for `blender -c vh`."""
    for part in _PARTS:
        part.register()
    if not _commands:
        _commands.append(bpy.utils.register_cli_command("vh", command))
        if not bpy.app.binary_path:  # the bpy module, which crashes at exit with the add-on still registered
            atexit.register(unregister)


def unregister() -> None:
    """Disable the add-on, and abandon any work in hand."""
    atexit.unregister(unregister)
    ModalJob.abandon()
    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    for part in reversed(_PARTS):
        part.unregister()
