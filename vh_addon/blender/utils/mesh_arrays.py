"""A mesh's points, triangles and painted values, as arrays."""

import zlib
from typing import Any

import bpy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...base.arrays import Floats, Ints

# By an attribute's data type: the arguments of `column` for its values.
ATTRIBUTE_FIELDS: dict[str, tuple[str, DTypeLike, int]] = {
    "FLOAT": ("value", np.float32, 1),
    "INT": ("value", np.int32, 1),
    "INT8": ("value", np.int32, 1),
    "BOOLEAN": ("value", np.bool_, 1),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "INT16_2D": ("value", np.int32, 2),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color", np.float32, 4),
}
_PAINTED = {kind for kind, (field, _, width) in ATTRIBUTE_FIELDS.items() if width == 1 or field == "color"}


def column(items: bpy.types.bpy_prop_collection, name: str, kind: DTypeLike = np.int32, width: int = 1) -> NDArray[Any]:
    """Read one property of all the items: (items, width), or (items,) if `width` is 1."""
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def crc(values: Any) -> int:
    """Return a checksum of an array's bytes."""
    return zlib.crc32(np.ascontiguousarray(values).data)


def points_of(mesh: bpy.types.Mesh) -> Floats:
    """Return its (vertices, 3) positions as float32, in its own space and the scene's unit."""
    return column(mesh.vertices, "co", np.float32, 3)


def triangles_of(mesh: bpy.types.Mesh) -> Ints:
    """Return the (triangles, 3) vertex numbers of its faces."""
    return column(mesh.loop_triangles, "vertices", width=3)


def painted_values(mesh: bpy.types.Mesh) -> dict[str, NDArray[Any]]:
    """Return a mesh's attributes of numbers or colours by name, each with a row for each element of its domain."""
    painted = (each for each in mesh.attributes if each.data_type in _PAINTED and not each.is_internal)
    return {each.name: column(each.data, *ATTRIBUTE_FIELDS[each.data_type]) for each in painted}


def painted_names(obj: bpy.types.Object) -> list[str]:
    """Return the names of its vertex groups, and of its attributes that hold a number or a colour."""
    attributes = [each.name for each in obj.data.attributes if each.data_type in _PAINTED and not each.is_internal]
    return [*obj.vertex_groups.keys(), *attributes]


def corner_values(obj: bpy.types.Object, name: str) -> Floats:
    """Return one of `painted_names` at each face corner, as (loops,). A colour counts by its brightest channel."""
    mesh = obj.data
    attribute = mesh.attributes.get(name)
    if attribute and attribute.data_type in _PAINTED:
        values, domain = column(attribute.data, *ATTRIBUTE_FIELDS[attribute.data_type]), attribute.domain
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
    """Return the mean of `corner_values` over each face, as (faces,)."""
    faces = obj.data.polygons
    return np.add.reduceat(corner_values(obj, name), column(faces, "loop_start")) / column(faces, "loop_total")
