"""Behaviour trees as YAML documents, and back. The one Reader checks and builds what comes out."""

from pathlib import Path
from typing import Any

import bpy
import yaml

from ...base.errors import InputError
from ...shotfile.writing import plain, to_yaml
from . import edits
from .arranging import arrange
from .builder import Builder
from .values import Resolve
from .writer import Writer, without_owners


def tree_to_document(tree: bpy.types.NodeTree, folder: Path | None = None) -> dict[str, Any]:
    """Return a `behaviour:` mapping. Objects go by their present names, and files in full or relative to `folder`.

    Raises InputError for a newer format, and for the few mistakes that a document cannot hold.
    """
    writer = Writer(folder)
    document = writer.behaviour(tree)
    if writer.mistakes:
        raise InputError(*(f"{tree.name}, node '{node.draw_label()}': {text}" for node, text in writer.mistakes))
    return without_owners(document)


def document_to_tree(
    document: Any, name: str, resolve: Resolve | None = None, folder: Path | None = None
) -> bpy.types.NodeTree:
    """Build a tree from a behaviour's mapping, such as `{"do": …}`: plain data, or a node from `load_document`.

    The files that it names are relative to `folder`. If it fails, it leaves nothing behind.
    """
    if isinstance(document, yaml.Node):
        folder, document = folder or Path(document.start_mark.name).parent, plain(document, strict=True)
    builder = Builder(resolve, folder)
    with edits.quietly():
        try:
            tree = builder.behaviour(document, name)
        except InputError:
            bpy.data.batch_remove(builder.trees)
            raise
        for level in builder.trees:
            arrange(level)
    edits.mark_edited(tree)
    return tree


def as_file(document: dict[str, Any]) -> str:
    """Return a behaviour's mapping as the YAML text of a behaviour file."""
    return to_yaml(document, width=120, blocks=False)


def files_used(tree: bpy.types.NodeTree) -> set[Path]:
    """Return the behaviour files that the tree imports, at every level."""
    writer = Writer()
    writer.behaviour(tree)
    return writer.files


def tree_parameters(tree: bpy.types.NodeTree) -> dict[str, dict[str, Any]]:
    """Return the tree's `parameters` in full: `type`, and `default`, `help`, `unit` and so on where given."""
    return {each.name: each.declaration() for each in tree.parameters}
