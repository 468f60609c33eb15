"""Reading and copying the settings and custom properties of Blender's data."""

from contextlib import suppress
from typing import Any

import bpy

from ...base.names import without_number
from ..utils.journal import update_value
from ..utils.references import custom_inputs
from .ownership import SET_NAME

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

_names: dict[str, tuple[list[str], list[str]]] = {}


def _setting_names(struct: Any) -> tuple[list[str], list[str]]:
    """Return the names of its settings that can be set, and of those that hold more."""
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
    """Return a setting as plain data. Other blocks count by the name that they came with."""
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
    """Return its settings as plain data, by name, with those of the structures within it."""
    names, nested = _setting_names(struct)
    found = {name: plain(getattr(struct, name)) for name in names}
    found |= {name: [settings_of(each) for each in _inside(struct, name)] for name in nested}
    if isinstance(struct, bpy.types.Modifier):
        found["inputs"] = plain(custom_inputs(struct)), [settings_of(each) for each in _input_settings(struct)]
    return found


def _input_settings(modifier: bpy.types.Modifier) -> list[Any]:
    """Return each input of Geometry Nodes, from Blender 5.2 on."""
    if (inputs := getattr(getattr(modifier, "properties", None), "inputs", None)) is None:
        return []
    held = [each.identifier for each in inputs.bl_rna.properties if each.type == "POINTER"]
    return [getattr(inputs, name) for name in held if name != "rna_type"]


def values_of(modifier: bpy.types.Modifier) -> list[tuple[Any, str, Any]]:
    """Return a modifier's numbers, switches and words as (owner, name, value). A custom input has no owner."""
    structs = [modifier, *_input_settings(modifier)]
    found = [(each, name, getattr(each, name)) for each in structs for name in _setting_names(each)[0]]
    found += [(None, *pair) for pair in custom_inputs(modifier).items()]
    return [row for row in found if isinstance(row[2], str | int | float)]


def _inside(struct: Any, name: str) -> list[Any]:
    held = getattr(struct, name)
    return list(held) if isinstance(held, bpy.types.bpy_prop_collection) else [held] * (held is not None)


def copy_settings(source: Any, target: Any) -> None:
    """Copy the settings that `settings_of` reads, wherever the target takes them."""
    names, nested = _setting_names(source)
    for name in names * 2:  # one setting may bound or allow another
        with suppress(AttributeError, TypeError, ValueError, RuntimeError):
            update_value(target, name, getattr(source, name))
    pairs = [pair for name in nested for pair in zip(_inside(source, name), _inside(target, name))]
    if isinstance(source, bpy.types.Modifier):
        pairs += zip(_input_settings(source), _input_settings(target))
        for key, value in custom_inputs(source).items():
            target[key] = value
    for pair in pairs:
        copy_settings(*pair)


def own_properties(block: bpy.types.ID) -> dict[str, Any]:
    """Return a block's custom properties, less ours and those that hold an add-on's settings."""
    known = block.bl_rna.properties
    return {key: value for key, value in block.items() if not key.startswith("vh_") and key not in known}
