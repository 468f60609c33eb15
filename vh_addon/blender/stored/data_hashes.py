"""Hashes of what a baked mesh, material or object is like now, by which a later bake knows that it was edited."""

import hashlib
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from ..utils.animated import all_curves
from ..utils.mesh_arrays import column, points_of
from ..utils.references import custom_inputs
from .action_marks import curves_in, players
from .copies import SET_NAME, without_number

_INSIDE = {
    *("color_ramp", "elements", "mapping", "curves", "points", "texture_mapping", "image_user", "dof", "cycles"),
    *("settings", "collision_settings", "effector_weights", "falloff_curve", "custom_profile", "targets", "projectors"),
    *("splines", "bezier_points", "control_points", "variables", "colorspace_settings"),
}
# They tell how something is shown or selected, or follow from other settings.
_IDLE = (
    *("select", "show_expanded", "show_options", "show_preview", "active", "is_active", "open_", "bl_", "tag"),
    *("use_fake_user", "use_extra_user", "is_runtime_data", "preview_render_type", "paint_", "texspace_", "dimensions"),
    *("matrix_world", "matrix_local", "is_override_data", "asset_data", "eval_time"),
    "use_backface_culling_lightprobe_volume",  # Blender turns it off in the materials of an earlier version
)
_OF_NODES = {"location", "location_absolute", "width", "height", "hide", "parent"}
PLACEMENT = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale", "matrix_basis")
_ATTRIBUTES = {
    "FLOAT": ("value", "f", 1),
    "INT": ("value", "i", 1),
    "INT8": ("value", "i", 1),
    "BOOLEAN": ("value", "?", 1),
    "FLOAT2": ("vector", "f", 2),
    "FLOAT_VECTOR": ("vector", "f", 3),
    "INT16_2D": ("value", "i", 2),
    "FLOAT_COLOR": ("color", "f", 4),
    "BYTE_COLOR": ("color", "f", 4),
}
_names: dict[str, tuple[list[str], list[str]]] = {}


def short_hash(*values: object) -> str:
    """Of plain values. Many times as fast as `gist`, which a set of ten thousand objects needs."""
    return hashlib.blake2b(repr(values).encode(errors="backslashreplace"), digest_size=8).hexdigest()


def _setting_names(struct: Any) -> tuple[list[str], list[str]]:
    """Those that can be set, and those that hold more."""
    kind = struct.bl_rna
    if kind.identifier in _names:
        return _names[kind.identifier]
    names, nested = [], []
    for each in kind.properties:
        if each.identifier in _INSIDE and (each.type == "COLLECTION" or (each.type == "POINTER" and each.is_readonly)):
            nested.append(each.identifier)
        elif not (each.is_readonly or each.type == "COLLECTION" or each.identifier.startswith(_IDLE)):
            names.append(each.identifier)
    if hasattr(bpy.types, kind.identifier):  # those of a node tree's inputs change with the tree
        _names[kind.identifier] = names, nested
    return names, nested


def plain(value: Any) -> Any:
    """Other data counts by the name that it came with."""
    if value is None or isinstance(value, str | bytes | int | float):
        return value
    if isinstance(value, bpy.types.ID):
        return value.get(SET_NAME) or without_number(value.name)
    if isinstance(value, bpy.types.bpy_struct):
        return getattr(value, "name", "")
    if hasattr(value, "items"):
        return {key: plain(each) for key, each in value.items()}
    return sorted(value) if isinstance(value, set) else [plain(each) for each in value]


def settings_of(struct: Any) -> dict[str, Any]:
    names, nested = _setting_names(struct)
    found = {name: plain(getattr(struct, name)) for name in names}
    found |= {name: [settings_of(each) for each in _inside(struct, name)] for name in nested}
    if isinstance(struct, bpy.types.Modifier):
        found["inputs"] = plain(custom_inputs(struct)), [settings_of(each) for each in _input_settings(struct)]
    return found


def _input_settings(modifier: bpy.types.Modifier) -> list[Any]:
    """Each input of Geometry Nodes, from Blender 5.2 on."""
    if (inputs := getattr(getattr(modifier, "properties", None), "inputs", None)) is None:
        return []
    held = [each.identifier for each in inputs.bl_rna.properties if each.type == "POINTER"]
    return [getattr(inputs, name) for name in held if name != "rna_type"]


def values_of(modifier: bpy.types.Modifier) -> list[tuple[Any, str, Any]]:
    """Its settings that are numbers, switches and words, as (owner, name, value)."""
    structs = [modifier, *_input_settings(modifier)]
    found = [(each, name, getattr(each, name)) for each in structs for name in _setting_names(each)[0]]
    found += [(None, *pair) for pair in custom_inputs(modifier).items()]
    return [row for row in found if isinstance(row[2], str | int | float)]


def _inside(struct: Any, name: str) -> list[Any]:
    held = getattr(struct, name)
    return list(held) if isinstance(held, bpy.types.bpy_prop_collection) else [held] * (held is not None)


def copy_settings(source: Any, target: Any) -> None:
    names, nested = _setting_names(source)
    for name in names * 2:  # one setting may bound or allow another
        with suppress(AttributeError, TypeError, ValueError, RuntimeError):
            if getattr(target, name) != (value := getattr(source, name)):
                setattr(target, name, value)
    pairs = [pair for name in nested for pair in zip(_inside(source, name), _inside(target, name))]
    if isinstance(source, bpy.types.Modifier):
        pairs += zip(_input_settings(source), _input_settings(target))
        for key, value in custom_inputs(source).items():
            target[key] = value
    for pair in pairs:
        copy_settings(*pair)


def own_properties(block: bpy.types.ID) -> dict[str, Any]:
    """Its custom properties, less ours and those that hold an add-on's settings."""
    known = block.bl_rna.properties
    return {key: value for key, value in block.items() if not key.startswith("vh_") and key not in known}


def _unnamed(block: bpy.types.ID) -> dict[str, Any]:
    """What plays of its animation is left out, as it changes with the frame."""
    curves = list(all_curves(block)) if hasattr(block, "animation_data") else []
    curves += curves_in(block) if block.id_type == "ACTION" else []
    found = settings_of(block) | {"name": plain(own_properties(block)), "keys": list(map(_curve, curves))}
    found["strips"] = [(each.frame_start, each.frame_end, each.scale, each.mute) for each in players(block)[1:]]
    moving = {curve.data_path for curve in curves}
    moving |= set(PLACEMENT) if moving & set(PLACEMENT) else set()
    for stack in ("modifiers", "constraints"):
        for each in getattr(block, stack, ()):
            path = each.path_from_id()
            found[path] = {key: value for key, value in settings_of(each).items() if f"{path}.{key}" not in moving}
    return {key: value for key, value in found.items() if key not in moving}


def _curve(curve: bpy.types.FCurve) -> tuple[Any, ...]:
    points = curve.keyframe_points
    keys = [_crc(column(points, name, np.float32, 2)) for name in ("co", "handle_left", "handle_right")]
    driver = curve.driver and settings_of(curve.driver)
    modifiers = list(map(settings_of, curve.modifiers))
    return curve.data_path, curve.array_index, keys, _crc(column(points, "interpolation")), driver, modifiers


def object_digests(obj: bpy.types.Object) -> dict[str, str]:
    """Of where it is, which materials it has, and all the rest but its data."""
    settings = _unnamed(obj) | {"data": None}
    placement = [settings.pop(name, None) for name in ("rotation_mode", *PLACEMENT)]
    slots = [(slot.link, plain(slot.material)) for slot in obj.material_slots]
    return {"placement": short_hash(placement), "slots": short_hash(slots), "rest": short_hash(obj.type, settings)}


def block_digest(block: bpy.types.ID) -> str:
    """Of a material, a world, or an object's data. It covers the node trees and pictures that these use."""
    if isinstance(block, bpy.types.Mesh):
        return short_hash(shape_digest(block), paint_digest(block), keys_digest(block))
    if isinstance(block, bpy.types.Image):
        packed = block.packed_file
        return short_hash(zlib.crc32(packed.data) if packed else bpy.path.basename(block.filepath))
    more = [
        _crc(column(block.bones, end, "f", 3)) for end in ("head_local", "tail_local") if block.id_type == "ARMATURE"
    ]
    more += [_crc(column(block.points, "position", "f", 3))] if block.id_type in ("CURVES", "POINTCLOUD") else []
    tree = block if isinstance(block, bpy.types.NodeTree) else getattr(block, "node_tree", None)
    return short_hash(more or _in_use(_unnamed(block)), list(_nodes(tree)) if tree else None)


def _in_use(settings: Any) -> Any:
    """Less those that are off, as those are that another version of Blender adds or drops."""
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
        yield [block_digest(each) for each in used if each]
    yield sorted(
        (link.from_node.name, link.from_socket.identifier, link.to_node.name, link.to_socket.identifier, link.is_muted)
        for link in tree.links
    )


def shape_digest(mesh: bpy.types.Mesh) -> str:
    """Of its vertices and faces, and all that is stored on them but weights."""
    held = [each for each in mesh.attributes if each.data_type in _ATTRIBUTES and not each.name.startswith(".")]
    values = sorted((each.name, _crc(column(each.data, *_ATTRIBUTES[each.data_type]))) for each in held)
    return short_hash(values, _crc(column(mesh.loops, "vertex_index")), len(mesh.edges), len(mesh.polygons))


def paint_digest(mesh: bpy.types.Mesh) -> str:
    """Of its weights, which Python has to read one by one."""
    return short_hash(_crc([(each.group, each.weight) for vertex in mesh.vertices for each in vertex.groups]))


def keys_digest(mesh: bpy.types.Mesh) -> str:
    """Of its shape keys, and what drives them other than one action."""
    if not (keys := mesh.shape_keys):
        return ""
    rest, animation = points_of(mesh), keys.animation_data
    moves = [(each.name, each.mute, _crc(column(each.data, "co", np.float32, 3) - rest)) for each in keys.key_blocks]
    drivers = [(each.data_path, each.driver.expression) for each in animation.drivers] if animation else []
    return short_hash(moves, drivers, len(animation.nla_tracks) if animation else 0)


def _crc(values: Any) -> int:
    return zlib.crc32(np.ascontiguousarray(values).data)
