"""Hashes of all that Blender tells of a set's data. They leave out only what is listed here, so a new kind of setting
counts without being named. Those in `stored/data_hashes.py` are quicker, and cover what a bake makes."""

import os
import zlib
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..files.foreign_scripts import is_arithmetic
from ..stored.data_hashes import short_hash, weights_hash
from ..stored.data_settings import own_properties
from ..stored.ownership import SET_NAME
from ..utils.animated import action_holders, played_curves
from ..utils.evaluation import TRANSFORM_CHANNELS
from ..utils.mesh_arrays import column, crc
from ..utils.references import drivers_of

# These are merged on their own, so they count by name. Other data counts as a part of what uses it.
KINDS = (
    *("OBJECT", "COLLECTION", "MATERIAL", "WORLD", "ACTION", "NODETREE", "TEXTURE", "PARTICLE", "IMAGE"),
    *("CACHEFILE", "MOVIECLIP", "SOUND"),
)
PLACEMENT = ("rotation_mode", *TRANSFORM_CHANNELS)

# They tell how something is shown or selected in an editor.
_IDLE = (
    *("rna_type", "select", "show_expanded", "show_options", "show_preview", "active", "is_active", "open_", "bl_"),
    *("paint_", "texture_paint_", "is_expanded", "is_open", "motion_path", "animation_visualization"),
)
_ACTIVE = ("is_active_output", "active_render", "active_clone")  # named like those, but they change the result
_HOLDING = ("POINTER", "COLLECTION")
_GEOMETRY = ("color_attributes", "materials")
# By type: what follows from other settings, from the frame or from how the file was loaded, or is hashed apart.
_DERIVED = {
    "ID": (
        *("name", "original", "library", "library_weak_reference", "override_library", "asset_data", "preview"),
        *("tag", "use_fake_user", "use_extra_user", "is_runtime_data", "texspace_location", "texspace_size"),
    ),
    "Object": (*PLACEMENT, "data", "material_slots", "dimensions", "matrix_world", "matrix_local", "matrix_basis"),
    "Mesh": (
        *(*_GEOMETRY, "vertices", "edges", "loops", "polygons", "loop_triangles", "loop_triangle_polygons"),
        *("vertex_normals", "polygon_normals", "corner_normals", "uv_layers", "vertex_colors"),
        *("uv_layer_clone", "uv_layer_clone_index", "uv_layer_stencil", "uv_layer_stencil_index"),
    ),
    "Curves": (*_GEOMETRY, "curves", "points", "position_data", "normals"),
    "PointCloud": (*_GEOMETRY, "points"),
    "Curve": ("materials", "edit_format"),
    "MetaBall": ("materials",),
    "Volume": ("materials", "grids"),
    "GreasePencilv3": _GEOMETRY,
    "GreasePencil": _GEOMETRY,
    "ByteColorAttributeValue": ("color_srgb",),
    "FloatColorAttributeValue": ("color_srgb",),
    "Armature": ("edit_bones",),
    "Bone": ("children",),
    "PoseBone": ("matrix", "matrix_basis", "child", "bone"),
    "ShapeKey": ("points",),
    "Camera": ("angle", "angle_x", "angle_y"),
    "Image": ("pixels", "resolution", "file_format", "filepath_raw", "render_slots", "packed_file"),
    "ImagePackedFile": ("filepath",),
    "ImageUser": ("frame_current",),
    "CacheFile": ("object_paths",),
    "Material": ("preview_render_type",),
    "Collection": ("objects", "all_objects", "children", "collection_objects", "collection_children", "exporters"),
    "Node": ("location", "location_absolute", "width", "height", "hide", "parent", "internal_links", "panel_states"),
    "GeometryNode": ("paired_output",),  # Blender crashes on reading it from half a zone
    "NodeSocket": ("node", "hide", "enabled", "display_shape", "link_limit", "name", "description", "hide_value"),
    "NodesModifier": ("node_warnings", "panels"),
    "Modifier": ("is_override_data",),
    "ParticleSystem": ("particles", "child_particles"),
    "PointCache": ("point_caches",),
    "AnimData": ("last_slot_identifier", "action_slot_handle", "action_suitable_slots"),
    "NlaStrip": ("last_slot_identifier", "action_slot_handle", "action_suitable_slots", "influence", "strip_time"),
    "Action": ("fcurves", "groups", "id_root"),
    "FCurve": ("is_valid", "color", "group", "hide"),
    "Keyframe": ("co_ui", "type", "handle_left_type", "handle_right_type"),
    "Driver": ("is_valid",),
    "ActionChannelbag": ("groups",),
}
# Other values that cannot be set follow from those that can.
_FIXED = {"name", "identifier", "type", "domain", "data", "is_bound", "is_edited", "frame_number", "group", "value"}
_FIXED |= {"tail_local", "matrix_local", "use_connect", "vertex_indices"}
_UNSHOWN = (".select", ".hide", ".vs.", ".es.", ".pn.", ".uv_select", ".sculpt")  # attributes of the editors
_NUMBERS = {"FLOAT": np.float32, "INT": np.int32, "BOOLEAN": np.bool_, "ENUM": np.int32}
_OF_PLACES = ("vh", "vh_place")  # of our properties, those that the user sets
_MANY = 8

ByKey = dict[str, bpy.types.ID]  # by `key_of`


class _Layout(NamedTuple):
    values: list[str]
    others: list[tuple[str, str]]  # with how each is read
    columns: list[tuple[str, Any, int]] | None  # if it holds only numbers
    has_custom: bool


_layouts: dict[type, _Layout] = {}


def key_of(block: bpy.types.ID, folder: Path) -> str:
    """Return a block's kind, name in the set's file and any library's path, from `folder` so that projects can move."""
    if block.library:
        return f"{block.id_type} {block.name} {_path_from(folder, block.library.filepath)}"
    return f"{block.id_type} {block.get(SET_NAME, block.name)}"


def _path_from(folder: Path, path: str) -> str:
    return relative_path(bpy.path.abspath(path), folder) if path and not path.startswith("<") else path


def relative_path(path: str | Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(os.path.realpath(path), folder)).as_posix()
    except ValueError:  # it is on another drive
        return str(path)


class SetHashes:
    """Hashes of the file as it is now. It remembers those that it has worked out."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._known = folder, dict[bpy.types.ID, str]()

    def of(self, block: bpy.types.ID) -> str:
        if block not in self._known:
            self._known[block] = ""  # it may lead back to itself
            settings = _Reading(block, self).struct(block)
            self._known[block] = short_hash(settings, _unlisted(block), self.of_override(block))
        return self._known[block]

    def of_use(self, block: bpy.types.ID | None) -> str | None:
        """Return what it adds to the hash of something that uses it."""
        if block is None or block.id_type == "SCENE":
            return block and "SCENE"
        is_merged = block.id_type in KINDS and block.id_type != "ACTION" and not block.is_embedded_data
        return key_of(block, self.folder) if block.library or is_merged else self.of(block)

    def of_override(self, block: bpy.types.ID) -> str | None:
        """Hash what it overrides, if anything."""
        override = block.override_library
        return override and short_hash(self.of_use(override.reference), override.is_system_override)

    def of_object(self, obj: bpy.types.Object) -> dict[str, str]:
        reading = _Reading(obj, self)
        slots = [(slot.link, self.of_use(slot.material)) for slot in obj.material_slots]
        weights = obj.type == "MESH" and obj.vertex_groups and weights_hash(obj.data)
        return {
            "placement": short_hash([reading.still(obj, name) for name in PLACEMENT]),
            "slots": short_hash(slots),
            "data": short_hash(self.of_use(obj.data), weights or "", obj.vertex_groups.keys()),
            "rest": short_hash(reading.struct(obj), _unlisted(obj), self.of_override(obj)),
        }


def _unlisted(block: bpy.types.ID) -> Any:
    """Hash what only the lists that are left out can tell."""
    if block.id_type == "MESH":
        return crc(column(block.polygons, "loop_start"))
    combed = [system for system in getattr(block, "particle_systems", ()) if system.is_edited]
    return [crc(column(hair.hair_keys, "co_local", np.float32, 3)) for each in combed for hair in each.particles]


class _Reading:
    """One block, as plain values. What its animation plays is left out, as that changes with the frame."""

    def __init__(self, block: bpy.types.ID, hashes: SetHashes) -> None:
        self._hashes, self._seen = hashes, dict[bpy.types.bpy_struct, int]()
        self._moving: dict[bpy.types.bpy_struct, dict[str, set[int]]] = {}
        curves = [*drivers_of(block), *played_curves(action_holders(block))]
        for curve in (each for each in curves if not each.mute or _runs_python(each)):
            path = curve.data_path
            owner, dot, name = path.rpartition('["' if path.endswith('"]') else ".")
            with suppress(ValueError):
                moving = self._moving.setdefault(block.path_resolve(owner) if owner else block, defaultdict(set))
                moving[name if dot != '["' else name[:-2]].add(curve.array_index)
        self._moving_types = set(map(type, self._moving))

    def still(self, struct: Any, name: str) -> Any:
        return self._without_motion(struct, name, self._plain(getattr(struct, name)))

    def _without_motion(self, struct: Any, name: str, value: Any) -> Any:
        if not (self._moving and (indices := self._moving.get(struct, {}).get(name))):
            return value
        return [each for index, each in enumerate(value) if index not in indices] if isinstance(value, list) else None

    def struct(self, struct: Any) -> Any:
        if struct in self._seen:
            return self._seen[struct]
        self._seen[struct] = len(self._seen)
        layout = _layout_of(struct)
        if type(struct) in self._moving_types:
            found = [self.still(struct, name) for name in layout.values]
        else:
            found = [getattr(struct, name) for name in layout.values]
        for name, how in layout.others:
            value = getattr(struct, name)
            if how == "COLLECTION":
                found.append(self._items(value, name))
            elif how == "PATH":
                found.append(_path_from(self._hashes.folder, value))
            elif how == "PART":
                found.append(self._part(value))
            elif how == "MUTE":  # loading mutes drivers that run Python
                found.append(value and not _runs_python(struct))
            else:
                found.append(self._without_motion(struct, name, self._plain(value)))
        return struct.bl_rna.identifier, found, self._custom(struct) if layout.has_custom else None

    def _part(self, part: Any) -> Any:
        return self._hashes.of_use(part) if part is None or isinstance(part, bpy.types.ID) else self.struct(part)

    def _custom(self, struct: Any) -> list[Any]:
        """Read custom properties, and the inputs of Geometry Nodes."""
        names = sorted(own_properties(struct).keys() - {"vh"})
        names += [name for name in _OF_PLACES if struct.get(name)]
        return [(name, self._without_motion(struct, name, self._plain(struct[name]))) for name in names]

    def _items(self, items: Any, name: str) -> Any:
        first = items[0] if len(items) > _MANY else None
        if first is not None and type(first) not in self._moving_types and (columns := _layout_of(first).columns):
            with suppress(RuntimeError, TypeError, AttributeError):  # they are not all of one type
                return [crc(column(items, *each)) for each in columns]
        if name in ("attributes", "nodes"):
            items = sorted((each for each in items if not each.name.startswith(_UNSHOWN)), key=lambda each: each.name)
        found = [self._part(each) for each in items]
        return sorted(found, key=repr) if name == "links" else found

    def _plain(self, value: Any) -> Any:
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, bytes):
            return zlib.crc32(value)
        if isinstance(value, bpy.types.ID):
            return self._hashes.of_use(value)
        if isinstance(value, bpy.types.bpy_struct):
            return getattr(value, "name", None) or getattr(value, "identifier", None) or self.struct(value)
        if hasattr(value, "items"):
            return sorted((key, self._plain(each)) for key, each in value.items())
        if isinstance(value, set):
            return sorted(value)
        return [each if type(each) is float else self._plain(each) for each in value]


def _runs_python(curve: bpy.types.FCurve) -> bool:
    return bool(curve.driver) and not is_arithmetic(curve.driver)


def _layout_of(struct: Any) -> _Layout:
    if found := _layouts.get(type(struct)):
        return found
    kind, derived = struct.bl_rna, set[str]()
    while kind:
        derived.update(_DERIVED.get(kind.identifier, ()))
        kind = kind.base
    # Ours are not there while the add-on is off, so they count among the custom properties.
    listed = [each for each in struct.bl_rna.properties if each.identifier not in derived and each.identifier != "vh"]
    listed = [each for each in listed if not each.identifier.startswith((*_IDLE, "vh_")) or each.identifier in _ACTIVE]
    listed = [each for each in listed if not each.is_readonly or each.type in _HOLDING or each.identifier in _FIXED]
    ways = [(each.identifier, _way_of(struct, each)) for each in listed]
    columns = None
    if all(each.type in _NUMBERS for each in listed):
        columns = [(each.identifier, _NUMBERS[each.type], getattr(each, "array_length", 1) or 1) for each in listed]
    has_custom = False
    with suppress(TypeError):
        has_custom = struct.keys() is not None
    found = _Layout([name for name, how in ways if not how], [way for way in ways if way[1]], columns, has_custom)
    if hasattr(bpy.types, struct.bl_rna.identifier):  # those of a node tree's inputs change with the tree
        _layouts[type(struct)] = found
    return found


def _way_of(struct: Any, setting: bpy.types.Property) -> str:
    """Return how a setting is read: empty for a single number, switch or word."""
    if setting.type == "POINTER":
        return "PART" if setting.is_readonly else "OTHER"
    if setting.type == "COLLECTION":
        return "COLLECTION"
    if setting.type == "STRING":
        return {"FILE_PATH": "PATH", "DIR_PATH": "PATH", "BYTE_STRING": "OTHER"}.get(setting.subtype, "")
    if setting.identifier == "mute" and isinstance(struct, bpy.types.FCurve):
        return "MUTE"
    return "OTHER" if getattr(setting, "is_array", False) or setting.is_enum_flag else ""
