"""Hashes of what a baked mesh, material or object is like now, by which a later bake knows that it was edited."""

import hashlib
import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ...base.hashing import content_hash
from ..utils.animated import action_holders, all_curves, curves_in, keys_in
from ..utils.evaluation import TRANSFORM_CHANNELS
from ..utils.mesh_arrays import ATTRIBUTE_FIELDS, column, crc, points_of
from .data_settings import own_properties, plain, settings_of, values_of

_OF_NODES = {"location", "location_absolute", "width", "height", "hide", "parent"}
_PLACEMENT = (*TRANSFORM_CHANNELS, "matrix_basis")


def short_hash(*values: object) -> str:
    """Hash plain values. It is many times as fast as `content_hash`, which a set of ten thousand objects needs."""
    return hashlib.blake2b(repr(values).encode(errors="backslashreplace"), digest_size=8).hexdigest()


def _unnamed(block: bpy.types.ID) -> dict[str, Any]:
    """Return its settings and keys, less its name, and less what is animated, as that changes with the frame."""
    curves = list(all_curves(block))
    curves += curves_in(block) if block.id_type == "ACTION" else []
    found = settings_of(block) | {"name": plain(own_properties(block)), "keys": list(map(_curve, curves))}
    found["strips"] = [(each.frame_start, each.frame_end, each.scale, each.mute) for each in action_holders(block)[1:]]
    moving = {curve.data_path for curve in curves}
    moving |= set(_PLACEMENT) if moving & set(_PLACEMENT) else set()
    for stack in ("modifiers", "constraints"):
        for each in getattr(block, stack, ()):
            path = each.path_from_id()
            found[path] = {key: value for key, value in settings_of(each).items() if f"{path}.{key}" not in moving}
    return {key: value for key, value in found.items() if key not in moving}


def _curve(curve: bpy.types.FCurve) -> tuple[Any, ...]:
    keys = [crc(keys_in(curve, name)) for name in ("co", "handle_left", "handle_right")]
    interpolations = crc(column(curve.keyframe_points, "interpolation"))
    driver = curve.driver and settings_of(curve.driver)
    modifiers = list(map(settings_of, curve.modifiers))
    return curve.data_path, curve.array_index, keys, interpolations, driver, modifiers


def object_hashes(obj: bpy.types.Object) -> dict[str, str]:
    """Return an object's hashes: "placement", "slots" for which materials it has, and "rest" for all but its data."""
    settings = _unnamed(obj) | {"data": None}
    placement = [settings.pop(name, None) for name in ("rotation_mode", *_PLACEMENT)]
    slots = [(slot.link, plain(slot.material)) for slot in obj.material_slots]
    return {"placement": short_hash(placement), "slots": short_hash(slots), "rest": short_hash(obj.type, settings)}


def block_hash(block: bpy.types.ID) -> str:
    """Hash a material, a world, or an object's data, with the node trees and pictures that it uses."""
    if isinstance(block, bpy.types.Mesh):
        return short_hash(shape_hash(block), weights_hash(block), shape_keys_hash(block))
    if isinstance(block, bpy.types.Image):
        packed = block.packed_file
        return short_hash(zlib.crc32(packed.data) if packed else bpy.path.basename(block.filepath))
    ends = ("head_local", "tail_local") if block.id_type == "ARMATURE" else ()
    more = [crc(column(block.bones, end, "f", 3)) for end in ends]
    more += [crc(column(block.points, "position", "f", 3))] if block.id_type in ("CURVES", "POINTCLOUD") else []
    tree = block if isinstance(block, bpy.types.NodeTree) else getattr(block, "node_tree", None)
    return short_hash(more or _in_use(_unnamed(block)), list(_nodes(tree)) if tree else None)


def _in_use(settings: Any) -> Any:
    """Drop the settings that are off, as those are that another version of Blender adds or drops."""
    if isinstance(settings, dict):
        return [(key, _in_use(settings[key])) for key in sorted(settings) if settings[key]]
    return list(map(_in_use, settings)) if isinstance(settings, list) else settings


def _nodes(tree: bpy.types.NodeTree) -> Iterator[Any]:
    curves = list(all_curves(tree))
    moving = {curve.data_path for curve in curves}
    yield list(map(_curve, curves))
    for node in sorted(tree.nodes, key=lambda node: node.name):
        sockets = [each for each in (*node.inputs, *node.outputs) if hasattr(each, "default_value")]
        still = [each for each in sockets if not (moving and each.path_from_id("default_value") in moving)]
        # Their defaults differ between versions of Blender, and they do nothing without a weight.
        is_plain = node.type == "BSDF_PRINCIPLED" and not node.inputs["Subsurface Weight"].default_value
        still = [each for each in still if not (is_plain and each.name.startswith("Subsurface"))]
        idle = _OF_NODES | {"subsurface_method"} if is_plain else _OF_NODES
        used = [getattr(node, name, None) for name in ("node_tree", "image")]
        yield _in_use({key: value for key, value in settings_of(node).items() if key not in idle})
        yield _in_use({(each.is_output, each.identifier): plain(each.default_value) for each in still})
        yield [block_hash(each) for each in used if each]
    yield sorted(
        (link.from_node.name, link.from_socket.identifier, link.to_node.name, link.to_socket.identifier, link.is_muted)
        for link in tree.links
    )


def shape_hash(mesh: bpy.types.Mesh) -> str:
    """Hash its vertices and faces, and all that is stored on them but weights."""
    held = [each for each in mesh.attributes if each.data_type in ATTRIBUTE_FIELDS and not each.name.startswith(".")]
    values = sorted((each.name, crc(column(each.data, *ATTRIBUTE_FIELDS[each.data_type]))) for each in held)
    return short_hash(values, crc(column(mesh.loops, "vertex_index")), len(mesh.edges), len(mesh.polygons))


def weights_hash(mesh: bpy.types.Mesh) -> str:
    """Hash a mesh's vertex weights, which Python has to read one by one."""
    return short_hash(crc([(each.group, each.weight) for vertex in mesh.vertices for each in vertex.groups]))


def shape_keys_hash(mesh: bpy.types.Mesh) -> str:
    """Hash a mesh's shape keys, and what drives them other than one action. With none, the hash is empty."""
    if not (keys := mesh.shape_keys):
        return ""
    rest, animation = points_of(mesh), keys.animation_data
    offsets = [(each.name, each.mute, crc(column(each.data, "co", np.float32, 3) - rest)) for each in keys.key_blocks]
    drivers = [(each.data_path, each.driver.expression) for each in animation.drivers] if animation else []
    return short_hash(offsets, drivers, len(animation.nla_tracks) if animation else 0)


def modifier_hash(modifier: bpy.types.Modifier) -> str:
    """Hash a modifier's numbers, switches and words."""
    return short_hash([row[1:] for row in values_of(modifier)])


def data_hash(data: bpy.types.ID) -> str:
    """Hash an object's data. A speaker's sound counts by size, as it is named only after the speaker is signed."""
    if isinstance(data, bpy.types.Speaker):
        size = data.sound and data.sound.packed_file and data.sound.packed_file.size
        return short_hash(settings_of(data) | {"name": bool(data.animation_data), "sound": size})
    return block_hash(data)


def mesh_hashes(mesh: bpy.types.Mesh, weights: dict[str, str] | None = None) -> list[str]:
    """Return two hashes: of a mesh's shape and weights, and of its shape keys. `weights` caches copies by shape."""
    shape, weights = shape_hash(mesh), {} if weights is None else weights
    if shape not in weights:
        weights[shape] = weights_hash(mesh)
    return [content_hash(shape, weights[shape], len(mesh.materials)), shape_keys_hash(mesh)]
