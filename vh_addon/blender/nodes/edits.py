"""Noticing the user's edits, and telling them from the changes that we make."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...base.errors import InputError

TREE_TYPE = "VH_behaviour"
FORMAT_VERSION = 1

count = 0  # of edits so far, by which caches know that they are stale
_quiet = 0


@contextmanager
def quietly() -> Iterator[None]:
    """Silence update callbacks within the block."""
    global _quiet
    _quiet += 1
    try:
        yield
    finally:
        _quiet -= 1


def is_quiet() -> bool:
    """Whether a `quietly` block is open, so that a change is ours and not the user's."""
    return _quiet > 0


def mark_edited(tree: bpy.types.NodeTree) -> None:
    """Count an edit, which makes caches stale, and redraw. An editable tree is tagged, and raised to this format."""
    global count
    count += 1
    if tree.is_editable:
        if tree.version < FORMAT_VERSION:
            tree.version = FORMAT_VERSION
        tree.update_tag()
    redraw()


def changed(owner: bpy.types.bpy_struct, _context: bpy.types.Context) -> None:
    if not is_quiet():
        mark_edited(owner.id_data)


def redraw() -> None:
    for window in getattr(bpy.context.window_manager, "windows", ()):
        for area in window.screen.areas:
            if area.type == "NODE_EDITOR":
                area.tag_redraw()


def is_newer(tree: bpy.types.NodeTree) -> bool:
    """Whether the tree is in a later format than this release reads."""
    return tree.version > FORMAT_VERSION


def refuse_newer(tree: bpy.types.NodeTree) -> None:
    """Raise an InputError if the tree is in a later format than this release reads."""
    if is_newer(tree):
        raise InputError(
            f"The behaviour '{tree.name}' was made in format {tree.version}, "
            f"and this release reads up to {FORMAT_VERSION}. Upgrade Virtual Humans."
        )


def behaviour_trees() -> list[bpy.types.NodeTree]:
    """Return every behaviour tree of the file, nested levels too."""
    return [tree for tree in bpy.data.node_groups if tree.bl_idname == TREE_TYPE]


def edited_tree(context: bpy.types.Context) -> bpy.types.NodeTree | None:
    """Return the level that the editor shows. A script with no editor gives `edit_tree` to `temp_override`."""
    tree = getattr(context, "edit_tree", None) or getattr(context.space_data, "edit_tree", None)
    return tree if tree and tree.bl_idname == TREE_TYPE else None


def outermost_tree(context: bpy.types.Context) -> bpy.types.NodeTree | None:
    """Return the top level of the behaviour that the editor shows, whichever level is being edited, or None."""
    shown = getattr(context.space_data, "node_tree", None)
    return shown if shown and shown.bl_idname == TREE_TYPE else edited_tree(context)


def declaring_tree(context: bpy.types.Context) -> Any:
    """Return the behaviour whose parameters and variables apply to the edited level. A state's inside has none."""
    path = [step.node_tree for step in getattr(context.space_data, "path", ())] or [edited_tree(context)]
    while len(path) > 1 and not (path[-1].parameters or path[-1].variables):
        if any(getattr(node, "inner", None) == path[-1] and node.kind == "behaviour" for node in path[-2].nodes):
            break
        path.pop()
    return path[-1]
