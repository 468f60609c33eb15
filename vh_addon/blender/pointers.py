"""Where objects name other data, and making them name its successors. `user_remap` would search the file for each."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import bpy

from .journal import Journal


def repoint(
    blocks: Iterable[bpy.types.ID], successors: Mapping[bpy.types.ID, bpy.types.ID], journal: Journal | None = None
) -> None:
    """In their parents, modifiers, constraints, particles, node trees and drivers, and in those of their data."""
    for block in blocks:
        for owner, name in list(_pointers(block)):
            if successor := successors.get(getattr(owner, name)):
                hanging = ("parent_type", "parent_bone", "matrix_parent_inverse") if name == "parent" else ()
                kept = {each: _copied(getattr(owner, each)) for each in hanging}  # a new parent resets these
                if journal:
                    journal.remember(owner, name, *hanging)
                for each, value in {name: successor, **kept}.items():
                    setattr(owner, each, value)
        for modifier in getattr(block, "modifiers", ()):
            for key, value in node_inputs(modifier).items():
                if isinstance(value, bpy.types.ID) and value in successors:
                    if journal:
                        journal.on_failure(modifier.__setitem__, key, value)
                    modifier[key] = successors[value]


def node_inputs(modifier: bpy.types.Modifier) -> dict[str, Any]:
    """Of Geometry Nodes, where Blender keeps them as custom properties. Later releases have them among `settings`."""
    return dict(modifier.items()) if modifier.type == "NODES" and not hasattr(modifier, "properties") else {}


def _copied(value: Any) -> Any:
    return value.copy() if hasattr(value, "copy") else value


def _pointers(block: bpy.types.ID) -> Iterator[tuple[Any, str]]:
    holders: list[Any] = []
    animated = [block, getattr(block, "node_tree", None)]
    if isinstance(block, bpy.types.Object):
        yield block, "parent"
        bones = block.pose.bones if block.pose else ()
        constraints = [*block.constraints, *(each for bone in bones for each in bone.constraints)]
        holders += [*block.modifiers, *constraints, *block.particle_systems]
        holders += [target for each in constraints for target in getattr(each, "targets", ())]
        holders += [each for modifier in block.modifiers for each in input_settings(modifier)]
        if block.data and block.data.is_editable:
            animated += [block.data, getattr(block.data, "shape_keys", None)]
            holders += [block.data] * (block.type in ("CURVES", "CURVE", "FONT", "CAMERA"))
            holders += [block.data.dof] if block.type == "CAMERA" else []
    for tree in animated[:2]:
        for node in getattr(tree, "nodes", ()):
            holders += [node, *node.inputs]
    for holder in holders:
        yield from ((holder, name) for name in _pointer_names(holder.bl_rna))
    for owner in animated:
        for curve in getattr(getattr(owner, "animation_data", None), "drivers", ()):
            yield from ((target, "id") for variable in curve.driver.variables for target in variable.targets)


def input_settings(modifier: bpy.types.Modifier) -> list[Any]:
    """Each input of Geometry Nodes, where Blender makes a struct of it."""
    inputs = getattr(getattr(modifier, "properties", None), "inputs", None)
    return [getattr(inputs, each.identifier) for each in inputs.bl_rna.properties if _is_struct(each)] if inputs else []


def _is_struct(setting: bpy.types.Property) -> bool:
    return bool(setting.type == "POINTER" and setting.identifier != "rna_type")


def _pointer_names(kind: bpy.types.Struct) -> list[str]:
    return [each.identifier for each in kind.properties if _is_struct(each) and not each.is_readonly]
