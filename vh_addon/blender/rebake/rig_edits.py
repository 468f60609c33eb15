"""What the animator has done to a rig other than by keys: its size, and its bones' poses and settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..stored.action_marks import baked_action
from ..stored.data_settings import own_properties
from ..utils.animated import action_holders, curves_in
from ..utils.mesh_arrays import column
from ..utils.references import drivers_of
from .bone_channels import AT_REST
from .bone_matching import BoneMatch

SCALE = "vh_scale"  # on a rig: the one that it was baked with
_SETTINGS = ("custom_shape", "use_custom_shape", "lock_", "ik_", "use_ik_", "bbone_", "rotation_mode")
_TRACKING = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK")
_HEEDLESS_OF_AXES = ("DAMPED_TRACK", "IK", "COPY_LOCATION", "LIMIT_DISTANCE", "FLOOR", "SHRINKWRAP")
_STILL = 1e-5

Poses = dict[tuple[str, str], tuple[float, ...]]  # by bone and channel


class RigEdits:
    """The edits of one rig. Read them before its action is replaced."""

    def __init__(self, rig: bpy.types.Object) -> None:
        curves = [curve for each in action_holders(rig) if each.action for curve in curves_in(each.action)]
        curves += drivers_of(rig)
        keyed = {curve.data_path for curve in curves}
        # With its action taken away, a rig stays in whatever pose it had.
        is_adrift = bool(rig.get("vh_keyed")) and not baked_action(rig)
        self.sizing = Vector((1, 1, 1))
        baked = rig.get(SCALE)
        if baked and "scale" not in keyed and max(abs(each / baked - 1) for each in rig.scale) > _STILL:
            self.sizing = rig.scale / baked
        tilts = {axis: rig.rotation_euler[axis] for axis in (0, 1) if rig.rotation_euler[axis] and not is_adrift}
        played = {curve.array_index for curve in curves if tilts and curve.data_path == "rotation_euler"}
        self.tilts = {axis: angle for axis, angle in tilts.items() if axis not in played}
        self.poses: Poses = {}
        bones = rig.pose.bones if rig.pose else ()
        for channel, rest in AT_REST.items() if bones else ():
            values = column(bones, channel, np.float32, len(rest))
            for bone in np.flatnonzero(np.abs(values - rest).max(axis=1) > _STILL).tolist():
                is_baked_channel = channel in ("location", "rotation_quaternion")
                if not (is_adrift and is_baked_channel) and bones[bone].path_from_id(channel) not in keyed:
                    self.poses[bones[bone].name, channel] = tuple(values[bone].tolist())
        set_up = [bone.name for bone in bones if _is_set_up(bone)]
        self.bones = list(dict.fromkeys([*set_up, *(bone for bone, _ in self.poses)]))  # all that were worked on

    def __bool__(self) -> bool:
        return bool(self.tilts or self.bones or self.sizing != Vector((1, 1, 1)))


def _is_set_up(bone: bpy.types.PoseBone) -> bool:
    if bone.constraints or bone.custom_shape or bone.rotation_mode != "QUATERNION" or bone.color.palette != "DEFAULT":
        return True
    is_locked = any((*bone.lock_location, *bone.lock_rotation, *bone.lock_scale))
    return is_locked or bool(bone.keys() and own_properties(bone))


def copy_bone(source: bpy.types.PoseBone, target: bpy.types.PoseBone, names: Mapping[str, str]) -> None:
    """Copy a pose bone's settings in place of the target's. `names` are the target's rig's for the source's bones."""
    for constraint in list(target.constraints):
        target.constraints.remove(constraint)
    for constraint in source.constraints:
        target.constraints.copy(constraint)
    for key in own_properties(target):
        del target[key]
    copy_properties(source, target)
    for each in source.bl_rna.properties:
        if each.identifier.startswith(_SETTINGS) and not each.is_readonly:
            value = getattr(source, each.identifier)
            if isinstance(value, bpy.types.PoseBone):
                value = target.id_data.pose.bones.get(names.get(value.name, value.name))
            setattr(target, each.identifier, value)
    for channel in (*AT_REST, "rotation_axis_angle"):
        setattr(target, channel, getattr(source, channel))
    target.color.palette = source.color.palette
    for name in ("normal", "select", "active"):
        setattr(target.color.custom, name, getattr(source.color.custom, name))


def copy_properties(source: Any, target: Any) -> None:
    """Copy custom properties, with their ranges."""
    for key, value in own_properties(source).items():
        target[key] = value
        with suppress(TypeError):  # a group has none
            target.id_properties_ui(key).update_from(source.id_properties_ui(key))


def rotate_axes(bone: bpy.types.PoseBone, match: BoneMatch) -> bool:
    """Point its shape and tracking as they did on the old bone. Return whether no other constraint minds."""
    if not match.is_rotated:
        return True
    rotation = match.change.to_quaternion()
    bone.custom_shape_translation = match.change @ bone.custom_shape_translation
    bone.custom_shape_rotation_euler = (rotation @ bone.custom_shape_rotation_euler.to_quaternion()).to_euler()
    is_square = True
    for constraint in (each for each in bone.constraints if each.type in _TRACKING):
        was = constraint.track_axis
        way = rotation @ Vector([(-1 if "NEGATIVE" in was else 1) * (was[-1] == axis) for axis in "XYZ"])
        nearest = int(np.abs(way).argmax())
        constraint.track_axis = f"TRACK_{'NEGATIVE_' * (way[nearest] < 0)}{'XYZ'[nearest]}"
        is_square &= abs(way[nearest]) > 0.9
    return is_square and all(each.type in _HEEDLESS_OF_AXES for each in bone.constraints)
