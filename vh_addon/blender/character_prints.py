"""A hash of a loaded character, which changes when its agents would be baked differently."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import bpy
import numpy as np

from ..body.cast import Player
from ..body.recasting import loops_of
from ..companions import with_companions
from ..fingerprints import gist
from ..loading import is_blend
from ..shot.model import Character
from .mesh_arrays import column, painted_values, points_of, triangles_of
from .ownership import is_baked
from .shape_keys import Shapes


def character_print(
    character: Character, player: Player, blocks: Iterable[bpy.types.ID], shapes: Mapping[bpy.types.Mesh, Shapes]
) -> str:
    """`blocks` is the data that was made for it."""
    actor = player.actor
    meshes = [_mesh_parts(block, shapes.get(block, {})) for block in blocks if isinstance(block, bpy.types.Mesh)]
    files = [file for file in (character.file, *(prop.file for prop in character.props)) if file]
    files += with_companions(file for file in files if not is_blend(file))  # those of a .blend stay in their files
    files = list(dict.fromkeys(files))
    return gist(
        character,
        actor.bones,
        list(loops_of(actor)),
        player.acts,
        player.creature_acts,
        meshes,
        list(map(_stamp, files)),
    )


def _mesh_parts(mesh: bpy.types.Mesh, shapes: Shapes) -> tuple[object, ...]:
    weights = np.array([(each.group, each.weight) for vertex in mesh.vertices for each in vertex.groups])
    faces, corners = np.empty(len(mesh.polygons), np.int32), np.empty((len(mesh.uv_layers), 2 * len(mesh.loops)), "f")
    mesh.polygons.foreach_get("material_index", faces)
    for layer, row in zip(mesh.uv_layers, corners):
        layer.uv.foreach_get("vector", row)
    own = [material.name for material in mesh.materials if material and not is_baked(material)]
    normals = column(mesh.corner_normals, "vector", np.float32, 3)
    looks = faces, corners, own, normals, sorted(painted_values(mesh).items())
    return points_of(mesh), triangles_of(mesh), weights, looks, list(shapes.items())


def _stamp(file: Path) -> tuple[int, int] | None:
    """For materials and textures. The open file's own are worn as they are, and it changes with every save."""
    if not file.is_file() or (bpy.data.filepath and file == Path(bpy.data.filepath).resolve()):
        return None
    status = file.stat()
    return status.st_size, status.st_mtime_ns
