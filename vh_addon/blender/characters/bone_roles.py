"""What each of a source's bones does once its light copy is posed, though the copy may not have it."""

from collections.abc import Collection

import bpy

from ..utils.attachments import active_constraints, aims_of
from ..utils.references import drivers_of

_COPYING = ("COPY_TRANSFORMS", "COPY_ROTATION")
CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


class BoneRoles:
    """A bone that works the copy's bones in the source, as a control does, is led by one of them in the bake.

    The others hang from their parents, or follow their own constraints and drivers.
    """

    def __init__(self, rig: bpy.types.Object, kept: Collection[str]) -> None:
        self._rig = rig
        self._driven = {curve.data_path for curve in drivers_of(rig) if not curve.mute}
        # A bare end that constraints work, such as one that measures a bend, is not posed by the bake.
        ends = {name for name in kept if not (rig.data.bones[name].use_deform or rig.data.bones[name].children)}
        self._kept = kept = [name for name in kept if not (name in ends and self.is_worked(name))]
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
                if each.type in (*_COPYING, "IK") and each.target == rig and each.subtarget in seen:
                    tips = [child.name for child in bone.children if child.name in self.leaders and each.type == "IK"]
                    if each.influence == 1:
                        self.leaders.setdefault(each.subtarget, self.leaders[tips[0] if tips else bone.name])

    def aims(self, name: str) -> list[str]:
        """The bones that its constraints read."""
        constraints = self._rig.pose.bones[name].constraints
        aims = [bone for each in constraints for target, bone in aims_of(each) if target == self._rig]
        aims += [
            getattr(each, setting, "") for each in constraints for setting in ("pole_subtarget", "space_subtarget")
        ]
        return [bone for bone in aims if bone in self._rig.pose.bones]

    def is_worked(self, name: str) -> bool:
        """Whether constraints or drivers move it."""
        bone = self._rig.pose.bones[name]
        is_driven = any(bone.path_from_id(channel) in self._driven for channel in CHANNELS)
        return is_driven or any(map(aims_of, active_constraints(bone)))

    def stirs(self, name: str, in_parent: bool) -> bool:
        """Whether it moves as an agent does: in its parent's space, or else in the armature's."""
        bone = self._rig.data.bones[name]
        line = [bone] if in_parent else [bone, *bone.parent_recursive]
        return any(each.name in self.leaders or self.is_worked(each.name) for each in line)

    def carrier(self, name: str) -> str | None:
        """The bone of the copy that it moves with."""
        bone = self._rig.data.bones[name]
        return next(filter(None, (self.leaders.get(each.name) for each in (bone, *bone.parent_recursive))), None)

    def _twin(self, bone: bpy.types.Bone) -> str | None:
        for other in (self._rig.data.bones[name] for name in self._kept):
            is_near = (other.head_local - bone.head_local).length < 0.02 * max(bone.length, other.length)
            if is_near and other.matrix_local.col[1].dot(bone.matrix_local.col[1]) > 0.98:
                return str(other.name)
        return None
