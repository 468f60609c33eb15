"""Adding the behaviour editor to Blender, and taking it away again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from . import checking, edits, highlights, machine_nodes, sockets, tree, values, word_nodes
from .ui import file_operators, framing, menus, operators, overlay, panels, value_operators
from .wiring import own_nodes

_STORED = (*values.CLASSES, *tree.CLASSES, *sockets.CLASSES, *machine_nodes.CLASSES, *word_nodes.CLASSES)
_INTERFACE = (*operators.CLASSES, *value_operators.CLASSES, *file_operators.CLASSES, *menus.CLASSES, *panels.CLASSES)
_keys: list[tuple[Any, Any]] = []


def _follow_vocabulary(*_arguments: object) -> None:
    """Entries and presets may have gained parameters since the file was saved."""
    for each in edits.behaviour_trees():
        for node in own_nodes(each) if each.is_editable and not edits.is_newer(each) else ():
            node.follow_form()


_HANDLERS = (
    *((event, checking.forget) for event in ("depsgraph_update_post", "undo_post", "redo_post", "load_post")),
    ("load_post", highlights.forget),
    ("load_post", _follow_vocabulary),
)


def _apply(change: Callable[[type], None], kinds: Sequence[type]) -> None:
    """Blender updates the open trees after each class, while their nodes are only half known."""
    with edits.quietly():
        for kind in kinds:
            change(kind)


@contextmanager
def readable() -> Iterator[None]:
    """Makes behaviour trees readable for a while, where the add-on is not enabled."""
    missing = [kind for kind in _STORED if not kind.is_registered]
    _apply(bpy.utils.register_class, missing)
    try:
        yield
    finally:
        _apply(bpy.utils.unregister_class, missing[::-1])


def register() -> None:
    if _INTERFACE[0].is_registered:
        return
    _apply(bpy.utils.register_class, [kind for kind in (*_STORED, *_INTERFACE) if not kind.is_registered])
    for name, draw in menus.ADDITIONS:
        getattr(bpy.types, name).append(draw)
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(bpy.app.handlers.persistent(handler))
    overlay.register()
    if configuration := bpy.context.window_manager.keyconfigs.addon:
        keymap = configuration.keymaps.new(name="Node Editor", space_type="NODE_EDITOR")
        _keys.append((keymap, keymap.keymap_items.new("vh.enter_node", "TAB", "PRESS")))
        _keys.append((keymap, keymap.keymap_items.new("vh.leave_node", "TAB", "PRESS", ctrl=True)))


def unregister() -> None:
    if not _INTERFACE[0].is_registered:
        return
    while _keys:
        keymap, item = _keys.pop()
        keymap.keymap_items.remove(item)
    overlay.unregister()
    framing.cancel()
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    for name, draw in menus.ADDITIONS:
        getattr(bpy.types, name).remove(draw)
    _apply(bpy.utils.unregister_class, (*_STORED, *_INTERFACE)[::-1])
    checking.forget()
    highlights.forget()
