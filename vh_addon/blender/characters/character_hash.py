"""A hash of a loaded character, which changes when its agents would be baked differently."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...animation.cast.assets import Humanoid
from ...animation.cast.casting import CharacterVariant
from ...animation.cast.recasting import loops_of
from ...base.hashing import content_hash
from ...pipeline.file_dependencies import with_dependencies
from ...shot.model import Character
from ..stored.appearance import Appearance, appearance_of
from ..stored.ownership import is_baked
from ..utils.mesh_arrays import column, painted_values, points_of, triangles_of
from ..utils.references import blocks_of, custom_inputs, drivers_of, settings_within
from ..utils.shape_keys import Shapes

# Settings that change with a click in a panel, or with what else is in the file.
_UNSEEN = ("active", "is_active", "name", "select_", "show_expanded", "open_", "use_extra_user", "use_fake_user", "tag")


def character_hash(
    character: Character,
    variant: CharacterVariant,
    blocks: list[bpy.types.ID],
    shapes: Mapping[bpy.types.Mesh, Shapes],
    appearances: Iterable[Mapping[str, Appearance]],
) -> str:
    """Hash a character, with the `blocks` that were made for it and the `appearances` of its parts and props."""
    # Only a character that has live parts gets a hash of them, so that the others' hashes stay as they were.
    templates = [_template_parts(block, blocks) for block in blocks if isinstance(block, bpy.types.Object)]
    meshes = [_mesh_parts(block, shapes.get(block, {})) for block in blocks if isinstance(block, bpy.types.Mesh)]
    files = [file for file in (character.file, *(prop.file for prop in character.props)) if file]
    files += with_dependencies(files)  # those of a .blend stay in their files
    asset = variant.asset
    captures = (*asset.captures, *asset.gait_captures.values()) if isinstance(asset, Humanoid) else ()
    return content_hash(
        character,
        variant.asset.bones,
        list(loops_of(variant.asset)),
        variant.in_place_clips,
        variant.creature_clips,
        meshes,
        list(map(_stamp, dict.fromkeys(files))),
        *templates,
        *map(repr, filter(None, appearances)),
        *captures,
    )


def _mesh_parts(mesh: bpy.types.Mesh, shapes: Shapes) -> tuple[object, ...]:
    weights = np.array([(each.group, each.weight) for vertex in mesh.vertices for each in vertex.groups])
    uvs = np.empty((len(mesh.uv_layers), 2 * len(mesh.loops)), np.float32)
    for layer, row in zip(mesh.uv_layers, uvs):
        layer.uv.foreach_get("vector", row)
    own = [material.name for material in mesh.materials if material and not is_baked(material)]
    normals = column(mesh.corner_normals, "vector", np.float32, 3)
    shading = column(mesh.polygons, "material_index"), uvs, own, normals, sorted(painted_values(mesh).items())
    return points_of(mesh), triangles_of(mesh), weights, shading, list(shapes.items())


def _template_parts(obj: bpy.types.Object, blocks: list[bpy.types.ID]) -> list[object]:
    """All that an agent's copy of it takes over. What was made for the character counts by its place in `blocks`."""

    def plain(value: object) -> object:
        if isinstance(value, bpy.types.Key):
            return "keys", plain(value.user)
        if isinstance(value, bpy.types.ID):
            return blocks.index(value) if value in blocks else value.name
        return value if value is None or isinstance(value, str | set) else np.array(value).tolist()

    def settings(struct: Any) -> list[object]:
        names = [
            each.identifier
            for each in struct.bl_rna.properties
            if not (each.is_readonly or each.type == "COLLECTION" or each.identifier.startswith(_UNSEEN))
            and (each.type != "POINTER" or isinstance(getattr(struct, each.identifier), bpy.types.ID))
        ]
        return [plain(getattr(struct, name)) for name in names]

    structs = [inner for each in (*obj.modifiers, *obj.constraints) for inner in settings_within(each)]
    parts = [plain(getattr(obj, name)) for name in ("parent", "parent_bone", "matrix_parent_inverse", "matrix_basis")]
    parts += [plain(value) for each in obj.modifiers for value in custom_inputs(each).values()]
    parts += [value for value in obj.values() if isinstance(value, float)]
    parts += [plain(slot.material) for slot in obj.material_slots]
    parts += [repr(appearance)] if obj.type != "ARMATURE" and (appearance := appearance_of(obj)).settings else []
    for bone in obj.pose.bones if obj.pose else ():
        parts += [plain(bone.matrix_basis), [value for value in bone.values() if isinstance(value, float)]]
        structs += bone.constraints
    for system in obj.particle_systems:
        structs += [system, system.settings]
        parts += [column(each.hair_keys, "co_local", np.float32, 3) for each in system.particles if system.is_edited]
    for block in blocks_of(obj):
        for curve in drivers_of(block):
            variables = curve.driver.variables
            structs += [curve.driver, *variables, *(target for each in variables for target in each.targets)]
            structs += [*curve.modifiers, *curve.keyframe_points]
        if isinstance(block, bpy.types.Key):
            parts += [(each.name, each.value, column(each.data, "co", np.float32, 3)) for each in block.key_blocks]
        elif isinstance(block, bpy.types.Lattice):
            parts.append(column(block.points, "co_deform", np.float32, 3))
        elif isinstance(block, bpy.types.Curves | bpy.types.PointCloud):
            parts.append(column(block.attributes["position"].data, "vector", np.float32, 3))
            parts += painted_values(block).items()
        elif isinstance(block, bpy.types.NodeTree) and block in blocks:
            parts += [plain(getattr(socket, "default_value", None)) for node in block.nodes for socket in node.inputs]
    return [*parts, *map(settings, structs)]


def _stamp(file: Path) -> tuple[int, int] | None:
    """Stand for a file's materials and textures. The open file's are used as they are, and each save changes it."""
    if not file.is_file() or (bpy.data.filepath and file == Path(bpy.data.filepath).resolve()):
        return None
    status = file.stat()
    return status.st_size, status.st_mtime_ns
