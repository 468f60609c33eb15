"""A mesh's points, triangles and painted values, as arrays."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...base.arrays import Floats, Ints

_FIELDS: dict[str, tuple[str, DTypeLike, int]] = {
    "FLOAT": ("value", np.float32, 1),
    "INT": ("value", np.int32, 1),
    "INT8": ("value", np.int32, 1),
    "BOOLEAN": ("value", np.bool_, 1),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color", np.float32, 4),
}


def column(items: bpy.types.bpy_prop_collection, name: str, kind: DTypeLike = np.int32, width: int = 1) -> NDArray[Any]:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def points_of(mesh: bpy.types.Mesh) -> Floats:
    return column(mesh.vertices, "co", np.float32, 3)


def triangles_of(mesh: bpy.types.Mesh) -> Ints:
    return column(mesh.loop_triangles, "vertices", width=3)


def painted_values(mesh: bpy.types.Mesh) -> dict[str, NDArray[Any]]:
    """Its attributes that hold a number or a colour."""
    painted = (each for each in mesh.attributes if each.data_type in _FIELDS and not each.is_internal)
    return {each.name: column(each.data, *_FIELDS[each.data_type]) for each in painted}


def painted_names(obj: bpy.types.Object) -> list[str]:
    """Its vertex groups, and its attributes that hold a number or a colour."""
    attributes = [each.name for each in obj.data.attributes if each.data_type in _FIELDS and not each.is_internal]
    return [*obj.vertex_groups.keys(), *attributes]


def corner_values(obj: bpy.types.Object, name: str) -> Floats:
    """One of `painted_names` at each face corner. A colour counts by its brightest channel."""
    mesh = obj.data
    attribute = mesh.attributes.get(name)
    if attribute and attribute.data_type in _FIELDS:
        values, domain = column(attribute.data, *_FIELDS[attribute.data_type]), attribute.domain
        values = values[:, :3].max(axis=1) if values.ndim > 1 else values
    else:
        group, domain = obj.vertex_groups[name].index, "POINT"
        values = np.array([sum(each.weight for each in v.groups if each.group == group) for v in mesh.vertices])
    values = np.nan_to_num(values.astype(np.float64))
    if domain == "FACE":
        return np.repeat(values, column(mesh.polygons, "loop_total"))
    if domain == "CORNER":
        return values
    return values[column(mesh.loops, "vertex_index" if domain == "POINT" else "edge_index")]


def face_values(obj: bpy.types.Object, name: str) -> Floats:
    """The mean over each face's corners."""
    faces = obj.data.polygons
    return np.add.reduceat(corner_values(obj, name), column(faces, "loop_start")) / column(faces, "loop_total")
