"""Telling which of a character's drivers change as it moves."""

import re
from collections.abc import Collection

import bpy

from ...character.face.key_names import facial_keys
from ..files.foreign_scripts import is_arithmetic
from ..utils.references import drivers_of
from .bone_roles import CHANNELS, BoneRoles

_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\](?:\.(\w+)(?:\[(\d)\]|\.([wxyz]))?)?')
_POSED = ("matrix", "matrix_basis", "matrix_channel", "head", "tail", "x_axis", "y_axis", "z_axis", "vector", "center")


def bone_channel(path: str) -> tuple[str, str, str]:
    """The bone, its property and the axis that a data path names, each of which may be empty."""
    if not (match := _BONE_PATH.match(path)):
        return "", "", ""
    letters = "WXYZ" if match[2] == "rotation_quaternion" else "XYZW"
    axis = letters[int(match[3]) % 4] if match[3] else (match[4] or "").upper()
    return bpy.utils.unescape_identifier(match[1]), match[2] or "", axis


def driver_at(block: bpy.types.ID, path: str) -> bpy.types.FCurve | None:
    for curve in drivers_of(block):
        if path in (curve.data_path, f"{curve.data_path}[{curve.array_index}]"):
            return curve
    return None


def is_facial(block: bpy.types.ID, path: str) -> bool:
    """Whether it is the value of a shape key that the bake plays itself."""
    if not isinstance(block, bpy.types.Key):
        return False
    keys = block.key_blocks
    return any(path == keys[name].path_from_id("value") for name in facial_keys(keys.keys()[1:]))


class Driving:
    def __init__(self, rig: bpy.types.Object, roles: BoneRoles) -> None:
        self._rig, self._roles = rig, roles

    def moves(self, curve: bpy.types.FCurve, faces: bool = True, asked: Collection[bpy.types.FCurve] = ()) -> bool:
        """`faces` is whether following a facial key of its own mesh counts."""
        driver = curve.driver
        if curve.mute or curve in asked or not is_arithmetic(driver) or is_facial(curve.id_data, curve.data_path):
            return False
        if driver.type == "SCRIPTED" and re.search(r"\bframe\b", driver.expression):
            return True
        return any(self.varies(variable, faces, (*asked, curve)) for variable in driver.variables)

    def varies(
        self, variable: bpy.types.DriverVariable, faces: bool = True, asked: Collection[bpy.types.FCurve] = ()
    ) -> bool:
        if variable.type == "CONTEXT_PROP":
            return True
        if not all(target.id for target in variable.targets):
            return False
        if variable.type != "SINGLE_PROP":
            is_local = variable.type == "TRANSFORMS" and variable.targets[0].transform_space != "WORLD_SPACE"
            return any(self._stirs(target.id, target.bone_target, is_local) for target in variable.targets)
        block, path = variable.targets[0].id, variable.targets[0].data_path
        bone, channel, _ = bone_channel(path)
        if block == self._rig and bone in self._rig.pose.bones and channel in (*CHANNELS, *_POSED):
            return self._stirs(block, bone, channel in CHANNELS)
        if is_facial(block, path):
            return faces or block != variable.id_data
        curve = driver_at(block, path)
        return isinstance(block, bpy.types.Scene) or bool(curve and self.moves(curve, faces, asked))

    def _stirs(self, obj: bpy.types.Object, bone: str, in_parent: bool) -> bool:
        if obj == self._rig:
            return bone in obj.pose.bones and self._roles.stirs(bone, in_parent)
        return not in_parent or bool(obj.constraints or drivers_of(obj) or obj.pose)
