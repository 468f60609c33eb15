"""Giving an imported VRM file's meshes the shape keys that its table of expressions describes."""

from collections.abc import Callable, Sequence
from pathlib import Path

import bpy
import numpy as np

from ...base.names import without_number
from ...character.face.key_names import key_name, recipes
from ...character.face.vrm import Morphs, read_document, read_morphs
from ..utils.mesh_arrays import column

_LONGEST_NAME = 50  # Blender cuts longer ones


def name_expressions(path: Path, objects: Sequence[bpy.types.Object], name_of: Callable[[bpy.types.ID], str]) -> None:
    keyed = [obj for obj in objects if obj.type == "MESH" and obj.data.shape_keys]
    done = set()
    for morphs in read_morphs(read_document(path)) if keyed else ():
        fitting = [obj for obj in keyed if obj.data not in done and _is_from(obj.data, morphs)]
        named = [obj for obj in fitting if name_of(obj) in morphs.nodes]
        for obj in named or fitting[:1]:
            if obj.data not in done:
                done.add(obj.data)
                _add_keys(obj, morphs)


def _is_from(mesh: bpy.types.Mesh, morphs: Morphs) -> bool:
    found, wanted = (without_number(name).encode()[:_LONGEST_NAME] for name in (mesh.name, morphs.mesh))
    return found == wanted and len(mesh.shape_keys.key_blocks) == len(morphs.names) + 1


def _add_keys(obj: bpy.types.Object, morphs: Morphs) -> None:
    basis, *targets = obj.data.shape_keys.key_blocks
    for target, name in zip(targets, morphs.names):
        target.name = name or target.name
    rest, known = column(basis.data, "co", np.float32, 3), recipes(target.name for target in targets)
    for shape, mix in morphs.expressions.items():
        if known.get(shape) != {targets[place].name: weight for place, weight in mix.items()}:
            offsets = sum(weight * (column(targets[n].data, "co", np.float32, 3) - rest) for n, weight in mix.items())
            if namesake := obj.data.shape_keys.key_blocks.get(key_name(shape)):
                namesake.name += " target"
            block = obj.shape_key_add(name=key_name(shape), from_mix=False)
            block.data.foreach_set("co", (rest + offsets).ravel())
            block.value = 0
