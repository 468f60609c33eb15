"""The files that a .blend names, as it names them: links are not followed."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import bpy

from ..files.importing import open_blend, open_files
from ..nodes.edits import TREE_TYPE
from .shot import readable

_Property = tuple[bpy.types.bpy_struct, str]  # its owner and its name


def paths_in_blend(path: Path) -> list[Path]:
    """Open a .blend, and list its libraries, pictures and caches, and the files of its sidebar and behaviours."""
    from ..nodes import editor  # its operators import this module

    with readable(), editor.readable():
        open_blend(path)
        settings = file_settings([bpy.context.scene], bpy.data.node_groups)
        ours = [bpy.path.abspath(getattr(owner, name).strip()) for owner, name in settings]
        return [*open_files(), *(Path(name) for name in ours if name)]


def file_settings(scenes: Iterable[bpy.types.Scene], trees: Iterable[bpy.types.NodeTree]) -> list[_Property]:
    nodes = (node for tree in trees if tree.bl_idname == TREE_TYPE for node in tree.nodes)
    return [setting for owner in (*(scene.vh for scene in scenes), *nodes) for setting in _file_properties(owner)]


def _file_properties(owner: bpy.types.bpy_struct) -> Iterator[_Property]:
    for kind in (each for each in owner.bl_rna.properties if each.is_runtime):
        if kind.type == "STRING" and kind.subtype == "FILE_PATH":
            yield owner, kind.identifier
        elif kind.type in ("COLLECTION", "POINTER"):
            held = getattr(owner, kind.identifier)
            for inner in held if kind.type == "COLLECTION" else [held]:
                yield from _file_properties(inner) if isinstance(inner, bpy.types.PropertyGroup) else ()
