"""Behaviour trees as YAML documents, and back. The one Reader checks and builds what comes out."""

from collections.abc import Callable
from typing import Any

import bpy

TREE_TYPE = "VH_behaviour"

Resolve = Callable[[str], bpy.types.Object | None]


def tree_to_document(tree: bpy.types.NodeTree) -> dict[str, Any]:
    """An inline `behaviour:` mapping. Places and objects go by their present names."""
    raise NotImplementedError


def document_to_tree(document: Any, name: str, resolve: Resolve | None = None) -> bpy.types.NodeTree:
    """`document` is a behaviour's mapping, such as `{"do": …}`: plain data, or a node from `load_document`."""
    raise NotImplementedError


def objects_used(tree: bpy.types.NodeTree) -> set[bpy.types.Object]:
    raise NotImplementedError


def tree_parameters(tree: bpy.types.NodeTree) -> dict[str, dict[str, Any]]:
    """The document's `parameters`, each in full: `type`, and `default`, `help`, `unit` and so on where given."""
    raise NotImplementedError
