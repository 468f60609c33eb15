"""What a bake notes on each object but an armature, so that the next can tell the animator's changes."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...base.hashing import content_hash
from ...base.names import without_number
from ..stored.action_marks import KEYS, baked_action, sign_action
from ..stored.appearance import APPEARANCE
from ..stored.data_hashes import block_hash, data_hash, mesh_hashes, modifier_hash, object_hashes
from ..stored.data_settings import own_properties, plain
from ..stored.ownership import CONTENT, INSTANCES, LIBRARY, NewBlocks, is_baked, shared_content
from ..utils.references import drivers_of
from .instance_edits import sign_nodes

PART = "vh_part"
_IDENTITY = Matrix()
_FLAGS = (
    *("visible_", "hide_", "show_", "lock_", "delta_", "display_", "is_holdout", "is_shadow_catcher", "pass_index"),
    *("color", "lightgroup", "shadow_terminator_"),
)


class PartMarks(NamedTuple):
    key: str  # its name, less its agent's
    structure: str  # two with the same are alike but for their data, materials and action
    mesh: list[str]  # hashes of its shape and weights, and of its shape keys; none where it is not the bake's to keep
    materials: list[str]
    stack: list[str]  # the names of its modifiers and constraints, and what it has drivers for
    tuning: dict[str, str]  # a hash of each modifier's settings, unless it is only skinned
    flags: dict[str, Any]  # those of `usual_flags` that are not as on a new object, and an appearance's properties
    basis: list[list[float]] | None = None  # the matrix of an agent's part, unless that is the identity


NO_PART = PartMarks("", "", [], [], ["Armature", "Instances"], {}, {})  # for an object that has no mark


def part_of(obj: bpy.types.Object) -> PartMarks | None:
    """Return the marks that a bake put on the object, if any."""
    try:
        return PartMarks(*json.loads(obj[PART]))
    except (KeyError, ValueError, TypeError):  # an earlier release made it
        return None


def baked_actions_of(obj: bpy.types.Object) -> list[bpy.types.Action | None]:
    """Return its own baked action, and its face's."""
    return [baked_action(obj), baked_action(getattr(obj.data, "shape_keys", None))]


def is_unsigned(obj: bpy.types.Object) -> bool:
    """Whether a baked object or its action lacks marks, as the first release's do, so that edits cannot be told yet."""
    if obj.type != "ARMATURE" and not part_of(obj):
        return True
    return any(action and KEYS not in action for action in baked_actions_of(obj))


def usual_flags() -> dict[str, Any]:
    """Return the settings of an object that the animator may have switched, by name, as they are on a new one."""
    flags = [each for each in bpy.types.Object.bl_rna.properties if each.identifier.startswith(_FLAGS)]
    defaults = (each.default_array if getattr(each, "is_array", False) else each.default for each in flags)
    return {each.identifier: plain(default) for each, default in zip(flags, defaults)}


def stack_of(obj: bpy.types.Object) -> list[str]:
    return [*obj.modifiers.keys(), *obj.constraints.keys(), *(curve.data_path for curve in drivers_of(obj))]


def material_mark(material: bpy.types.Material | None) -> str:
    """Return a text that is the same for the materials of two bakes that are alike."""
    return str(material.get(CONTENT, material.name) if is_baked(material) else material.name) if material else ""


def shift_of(obj: bpy.types.Object, was: PartMarks) -> Matrix | None:
    """Return how the animator has moved, rotated or scaled a skinned mesh, in its rig's space."""
    if was.stack != ["Armature"] or not (obj.parent and "vh_group" in obj.parent and obj.parent_type == "OBJECT"):
        return None
    baked, inverse = Matrix(was.basis or _IDENTITY), obj.matrix_parent_inverse
    if np.allclose(obj.matrix_basis, baked, atol=1e-5):
        return None
    return inverse @ obj.matrix_basis @ (inverse @ baked).inverted_safe()


def has_edited_data(obj: bpy.types.Object) -> bool:
    """Whether its data other than a mesh was edited: hair, a lattice or a speaker."""
    return bool(obj.data and CONTENT in obj.data and obj.data[CONTENT] != data_hash(obj.data))


class Signer:
    """Writes the marks of a new bake."""

    def __init__(self, made: NewBlocks, frames: range) -> None:
        self._made, self._frames = made, frames
        self._mesh_hashes = cache(partial(mesh_hashes, weights={}))
        self._usual = usual_flags()

    def sign(self, objects: Iterable[bpy.types.Object], rig: bpy.types.Object | None = None) -> None:
        """Mark the parts of one rig, or else all that belongs to none, with their actions and data."""
        seen, prefix = Counter[str](), f"{self._made.name_of(rig)} " if rig else ""
        for obj in objects:
            name = self._made.name_of(obj).removeprefix(prefix)
            seen[name] += 1
            for action in baked_actions_of(obj):
                if action and KEYS not in action:
                    sign_action(action, self._frames)
            if not rig:
                sign_nodes(obj)
            is_plain = bool(rig and _is_plain(obj))
            is_usual = is_plain and APPEARANCE not in obj
            flags = {} if is_usual else {name: plain(getattr(obj, name)) for name in self._usual}
            if APPEARANCE in obj:
                flags |= {f'["{key}"]': plain(value) for key, value in own_properties(obj).items()}
            part = PartMarks(
                f"{name} {seen[name]}",
                _structure(obj, rig, is_plain),
                self._mesh(obj),
                [self._material(slot.material) for slot in obj.material_slots],
                stack_of(obj),
                {} if is_plain else {each.name: modifier_hash(each) for each in obj.modifiers},
                {name: value for name, value in flags.items() if value != self._usual.get(name)},
                plain(obj.matrix_basis) if rig and obj.matrix_basis != _IDENTITY else None,
            )
            obj[PART] = json.dumps(part, separators=(",", ":"))

    def _mesh(self, obj: bpy.types.Object) -> list[str]:
        if obj.data and obj.type not in ("MESH", "ARMATURE") and obj.data in self._made and CONTENT not in obj.data:
            obj.data[CONTENT] = data_hash(obj.data)
        if obj.type != "MESH" or not is_baked(obj.data) or INSTANCES in obj or LIBRARY in obj:
            return []
        return self._mesh_hashes(obj.data)

    def _material(self, material: bpy.types.Material | None) -> str:
        if material and CONTENT not in material and material in self._made:
            material[CONTENT] = f"{block_hash(material)} {self._made.name_of(material)}"
        return material_mark(material)


def _is_plain(obj: bpy.types.Object) -> bool:
    """Whether it is a mesh that is skinned, and no more."""
    animation = obj.animation_data
    if obj.type != "MESH" or obj.constraints or (animation.drivers if animation else obj.hide_render):
        return False
    return [modifier.type for modifier in obj.modifiers] == ["ARMATURE"]


def _structure(obj: bpy.types.Object, rig: bpy.types.Object | None, is_plain: bool) -> str:
    hanging = obj.type, obj.parent_type, obj.parent_bone, stack_of(obj)
    if is_plain:
        look = [obj[APPEARANCE]] if APPEARANCE in obj else []
        keeps_volume = obj.modifiers[0].use_deform_preserve_volume
        return content_hash(hanging, keeps_volume, repr(obj.matrix_parent_inverse), *look)
    if obj.type == "SPEAKER":
        strip = obj.animation_data.nla_tracks[0].strips[0]
        sound = without_number(obj.data.name), obj.data.sound.packed_file.size
        return content_hash(hanging, sound, strip.frame_start, strip.frame_end, obj.location[:])
    if rig:
        return content_hash(hanging, shared_content(rig.data))
    if "vh_thing" in obj or INSTANCES in obj or LIBRARY in obj:
        return content_hash(hanging, obj.rotation_mode, obj.display_type, obj.location[:] if INSTANCES in obj else None)
    return content_hash(hanging, plain(obj.data), object_hashes(obj))  # the double of one of the scene's objects
