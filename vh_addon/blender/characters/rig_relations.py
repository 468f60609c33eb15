"""What a source rig's bones and drivers do once its light copy is posed, though the copy may not have them."""

import re
from collections.abc import Collection

import bpy

from ...character.face.key_names import facial_keys
from ..files.foreign_scripts import is_arithmetic
from ..utils.attachments import active_constraints, targets_of
from ..utils.references import blocks_of, drivers_of

_Asked = Collection[bpy.types.FCurve]  # the drivers that led here, as they may read each other in a circle

_LEADING = ("COPY_TRANSFORMS", "COPY_ROTATION", "IK")
CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\](?:\.(\w+)(?:\[(\d)\]|\.([wxyz]))?)?')
_POSED = ("matrix", "matrix_basis", "matrix_channel", "head", "tail", "x_axis", "y_axis", "z_axis", "vector", "center")


def bone_channel(path: str) -> tuple[str, str, str]:
    """Return the bone, its property and the axis that a data path names, each of which may be empty."""
    if not (match := _BONE_PATH.match(path)):
        return "", "", ""
    letters = "WXYZ" if match[2] == "rotation_quaternion" else "XYZW"
    axis = letters[int(match[3]) % 4] if match[3] else (match[4] or "").upper()
    return bpy.utils.unescape_identifier(match[1]), match[2] or "", axis


def _is_facial(block: bpy.types.ID, path: str) -> bool:
    """Whether it is the value of a shape key that the bake plays itself."""
    if not isinstance(block, bpy.types.Key):
        return False
    keys = block.key_blocks
    return any(path == keys[name].path_from_id("value") for name in facial_keys(keys.keys()[1:]))


def all_drivers(obj: bpy.types.Object) -> list[bpy.types.FCurve]:
    """Return those of the object, its data, its shape keys and its modifiers' node trees."""
    return [curve for block in blocks_of(obj) for curve in drivers_of(block)]


class RigRelations:
    """A bone that works the copy's bones in the source, as a control does, is led by one of them in the bake.

    The others hang from their parents, or follow their own constraints and drivers.
    """

    def __init__(self, rig: bpy.types.Object, kept: Collection[str]) -> None:
        self._rig = rig
        self._driven = {curve.data_path for curve in drivers_of(rig) if not curve.mute}
        # A bare end that constraints work, such as one that measures a bend, is not posed by the bake.
        ends = {name for name in kept if not (rig.data.bones[name].use_deform or rig.data.bones[name].children)}
        self._kept = kept = [name for name in kept if not (name in ends and self.is_controlled(name))]
        self.leaders = {name: name for name in kept}
        upstream = [rig.pose.bones[name] for name in kept]
        seen = set(kept)
        for bone in upstream:
            for name in (*([bone.parent.name] if bone.parent else ()), *self.aims(bone.name)):
                if name not in seen:
                    seen.add(name)
                    upstream.append(rig.pose.bones[name])
                    if twin := self._twin(rig.data.bones[name]):
                        self.leaders[name] = twin
        for bone in upstream:
            for each in active_constraints(bone) if bone.name in self.leaders else ():
                if each.type in _LEADING and each.target == rig and each.subtarget in seen and each.influence == 1:
                    tips = [child.name for child in bone.children if child.name in self.leaders and each.type == "IK"]
                    self.leaders.setdefault(each.subtarget, self.leaders[tips[0] if tips else bone.name])

    def aims(self, name: str) -> list[str]:
        """Return the bones that its constraints read."""
        constraints = self._rig.pose.bones[name].constraints
        aims = [bone for each in constraints for target, bone in targets_of(each) if target == self._rig]
        aims += [getattr(each, f"{use}_subtarget", "") for each in constraints for use in ("pole", "space")]
        return [bone for bone in aims if bone in self._rig.pose.bones]

    def is_controlled(self, name: str) -> bool:
        """Whether constraints or drivers move it."""
        bone = self._rig.pose.bones[name]
        is_driven = any(bone.path_from_id(channel) in self._driven for channel in CHANNELS)
        return is_driven or any(map(targets_of, active_constraints(bone)))

    def carrier(self, name: str) -> str | None:
        """Return the bone of the copy that it moves with."""
        bone = self._rig.data.bones[name]
        return next(filter(None, (self.leaders.get(each.name) for each in (bone, *bone.parent_recursive))), None)

    def driver_varies(self, curve: bpy.types.FCurve, faces: bool = True, asked: _Asked = ()) -> bool:
        """Whether it changes as an agent moves. With `faces`, following a facial key of its own mesh counts."""
        driver = curve.driver
        if curve.mute or curve in asked or not is_arithmetic(driver) or _is_facial(curve.id_data, curve.data_path):
            return False
        if driver.type == "SCRIPTED" and re.search(r"\bframe\b", driver.expression):
            return True
        return any(self.variable_varies(variable, faces, (*asked, curve)) for variable in driver.variables)

    def variable_varies(self, variable: bpy.types.DriverVariable, faces: bool = True, asked: _Asked = ()) -> bool:
        if variable.type == "CONTEXT_PROP":
            return True
        if not all(target.id for target in variable.targets):
            return False
        if variable.type != "SINGLE_PROP":
            is_local = variable.type == "TRANSFORMS" and variable.targets[0].transform_space != "WORLD_SPACE"
            return any(self._target_moves(target.id, target.bone_target, is_local) for target in variable.targets)
        block, path = variable.targets[0].id, variable.targets[0].data_path
        bone, channel, _ = bone_channel(path)
        if block == self._rig and bone in self._rig.pose.bones and channel in (*CHANNELS, *_POSED):
            return self._target_moves(block, bone, channel in CHANNELS)
        if _is_facial(block, path):
            return faces or block != variable.id_data
        curves = (one for one in drivers_of(block) if path in (one.data_path, f"{one.data_path}[{one.array_index}]"))
        curve = next(curves, None)
        return isinstance(block, bpy.types.Scene) or bool(curve and self.driver_varies(curve, faces, asked))

    def _target_moves(self, obj: bpy.types.Object, name: str, in_parent: bool) -> bool:
        """Whether an object or its bone moves as an agent does: in its parent's space, or else in the armature's."""
        if obj != self._rig:
            return not in_parent or bool(obj.constraints or drivers_of(obj) or obj.pose)
        if name not in obj.pose.bones:
            return False
        bone = obj.data.bones[name]
        line = [bone] if in_parent else [bone, *bone.parent_recursive]
        return any(each.name in self.leaders or self.is_controlled(each.name) for each in line)

    def _twin(self, bone: bpy.types.Bone) -> str | None:
        for other in (self._rig.data.bones[name] for name in self._kept):
            is_near = (other.head_local - bone.head_local).length < 0.02 * max(bone.length, other.length)
            if is_near and other.matrix_local.col[1].dot(bone.matrix_local.col[1]) > 0.98:
                return str(other.name)
        return None
