"""What the animator has done to a rig other than by keys: its size, and its bones' poses and settings."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ..stored.action_marks import baked_action, curves_in, players
from ..stored.data_hashes import own_properties
from ..utils.mesh_arrays import column
from ..utils.references import drivers_of
from .bone_channels import AT_REST, converted
from .bone_matching import BoneMatch

SCALE = "vh_scale"  # on a rig: the one that it was baked with
_SETTINGS = ("custom_shape", "use_custom_shape", "lock_", "ik_", "use_ik_", "bbone_", "rotation_mode")
_TRACKING = ("DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK")
_HEEDLESS_OF_AXES = ("DAMPED_TRACK", "IK", "COPY_LOCATION", "LIMIT_DISTANCE", "FLOOR", "SHRINKWRAP")
_STILL = 1e-5

Poses = dict[tuple[str, str], tuple[float, ...]]  # by bone and channel


class RigEdits:
    """Ask before its action is replaced."""

    def __init__(self, rig: bpy.types.Object) -> None:
        curves = [curve for each in players(rig) if each.action for curve in curves_in(each.action)]
        curves += drivers_of(rig)
        keyed = {curve.data_path for curve in curves}
        # With its action taken away, a rig stays in whatever pose it had.
        is_adrift = bool(rig.get("vh_keyed")) and not baked_action(rig)
        self.sizing = Vector((1, 1, 1))
        if (
            "scale" not in keyed
            and (baked := rig.get(SCALE))
            and max(abs(each / baked - 1) for each in rig.scale) > _STILL
        ):
            self.sizing = rig.scale / baked
        self.tilts = {axis: rig.rotation_euler[axis] for axis in (0, 1) if rig.rotation_euler[axis] and not is_adrift}
        for curve in curves if self.tilts else ():
            if curve.data_path == "rotation_euler":
                self.tilts.pop(curve.array_index, None)
        self.poses: Poses = {}
        bones = rig.pose.bones if rig.pose else ()
        for channel, rest in AT_REST.items() if bones else ():
            values = column(bones, channel, np.float32, len(rest))
            for bone in np.flatnonzero(np.abs(values - rest).max(axis=1) > _STILL).tolist():
                is_baked_channel = channel in ("location", "rotation_quaternion")
                if not (is_adrift and is_baked_channel) and bones[bone].path_from_id(channel) not in keyed:
                    self.poses[bones[bone].name, channel] = tuple(values[bone].tolist())
        self.bones = [bone.name for bone in bones if _is_set_up(bone)]

    def __bool__(self) -> bool:
        return bool(self.tilts or self.poses or self.bones or self.sizing != Vector((1, 1, 1)))


def _is_set_up(bone: bpy.types.PoseBone) -> bool:
    if bone.constraints or bone.custom_shape or bone.rotation_mode != "QUATERNION" or bone.color.palette != "DEFAULT":
        return True
    return bool(bone.keys() and own_properties(bone)) or True in (
        *bone.lock_location,
        *bone.lock_rotation,
        *bone.lock_scale,
    )


def copy_bone(source: bpy.types.PoseBone, target: bpy.types.PoseBone, names: Mapping[str, str]) -> None:
    """All of it, in place of what the target has. `names` are the target's rig's for the source's bones."""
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
    """Custom ones, with their ranges."""
    for key, value in own_properties(source).items():
        target[key] = value
        with suppress(TypeError):  # a group has none
            target.id_properties_ui(key).update_from(source.id_properties_ui(key))


def set_pose(bone: bpy.types.PoseBone, channel: str, values: tuple[float, ...], move: BoneMatch | None) -> None:
    setattr(bone, channel, converted(move, channel, values, True, bone.rotation_mode) if move else values)


def turn_axes(bone: bpy.types.PoseBone, move: BoneMatch) -> bool:
    """Its shape and its tracking point as they did on the old bone. Returns whether no other constraint minds."""
    if not move.is_turned:
        return True
    turn = move.change.to_quaternion()
    bone.custom_shape_translation = move.change @ bone.custom_shape_translation
    bone.custom_shape_rotation_euler = (turn @ bone.custom_shape_rotation_euler.to_quaternion()).to_euler()
    is_square = True
    for constraint in (each for each in bone.constraints if each.type in _TRACKING):
        was = constraint.track_axis
        way = turn @ Vector([(-1 if "NEGATIVE" in was else 1) * (was[-1] == axis) for axis in "XYZ"])
        nearest = int(np.abs(way).argmax())
        constraint.track_axis = f"TRACK_{'NEGATIVE_' * (way[nearest] < 0)}{'XYZ'[nearest]}"
        is_square &= abs(way[nearest]) > 0.9
    return is_square and all(each.type in _HEEDLESS_OF_AXES for each in bone.constraints)
