"""Adding the behaviour editor to Blender, and taking it away again."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import bpy

from ..utils.registering import Additions, classes_in
from . import checking, edits, highlights, machine_nodes, sockets, tree, values, word_nodes
from .ui import file_operators, framing, menus, operators, overlay, panels, value_operators
from .wiring import own_nodes

_STORED = classes_in(values, tree, sockets, machine_nodes, word_nodes)
_INTERFACE = classes_in(operators, value_operators, file_operators, menus, panels)
_added = Additions()


def _follow_vocabulary(*_arguments: object) -> None:
    """Entries and presets may have gained parameters since the file was saved."""
    for each in edits.behaviour_trees():
        for node in own_nodes(each) if each.is_editable and not edits.is_newer(each) else ():
            node.follow_form()


_HANDLERS = (
    *((event, checking.forget) for event in ("depsgraph_update_post", "undo_post", "redo_post", "load_post")),
    ("load_post", highlights.clear_explanation),
    ("load_post", _follow_vocabulary),
)


def _apply(change: Callable[[type], None], kinds: Sequence[type]) -> None:
    """Blender updates the open trees after each class, while their nodes are only half known."""
    with edits.quietly():
        for kind in kinds:
            change(kind)


@contextmanager
def readable() -> Iterator[None]:
    """Make behaviour trees readable within the block, even where the add-on is not enabled."""
    missing = [kind for kind in _STORED if not kind.is_registered]
    _apply(bpy.utils.register_class, missing)
    try:
        yield
    finally:
        _apply(bpy.utils.unregister_class, missing[::-1])


def register() -> None:
    """Add the editor to Blender, unless it is there."""
    if _INTERFACE[0].is_registered:
        return
    _apply(bpy.utils.register_class, [kind for kind in (*_STORED, *_INTERFACE) if not kind.is_registered])
    for menu, draw in menus.MENU_ITEMS.items():
        _added.append(getattr(bpy.types, menu), draw)
    for event, handler in _HANDLERS:
        _added.append(getattr(bpy.app.handlers, event), bpy.app.handlers.persistent(handler))
    overlay.register(_added)
    _added.add_shortcut("Node Editor", "NODE_EDITOR", "vh.enter_node", "TAB", "PRESS")
    _added.add_shortcut("Node Editor", "NODE_EDITOR", "vh.leave_node", "TAB", "PRESS", ctrl=True)


def unregister() -> None:
    """Remove all that `register` added."""
    if not _INTERFACE[0].is_registered:
        return
    _added.close()
    framing.cancel()
    _apply(bpy.utils.unregister_class, (*_STORED, *_INTERFACE)[::-1])
    checking.forget()
    highlights.clear_explanation()
