"""Pointing the modifiers, constraints and drivers of a copied part at an agent, in place of the source's armature."""

import bpy

from ..utils.references import Reference, references_of
from .proxy_bones import ProxyBones
from .rig_relations import all_drivers, bone_channel

# By the setting that names an armature: the one that names its bone.
_BONE_SETTINGS = {
    **dict.fromkeys(("object", "target"), "subtarget"),
    **{f"object_{end}": f"bone_{end}" for end in ("from", "to")},
    **{f"{use}_object": f"{use}_bone" for use in ("texture_coords", "mask_tex_map")},
    "pole_target": "pole_subtarget",
    "space_object": "space_subtarget",
}
_READINGS = {"location": "LOC", "rotation_euler": "ROT", "rotation_quaternion": "ROT", "scale": "SCALE"}
_NOT_EULER = ("QUATERNION", "AXIS_ANGLE")


class Rewiring:
    def __init__(self, proxies: ProxyBones, is_sized: bool) -> None:
        self._proxies, self._is_sized = proxies, is_sized
        self._rig, self._agent, self._relations = proxies.rig, proxies.agent, proxies.relations
        self._is_mirrored = self._rig.matrix_world.is_negative

    def rewire(self, part: bpy.types.Object) -> None:
        for curve in all_drivers(part):
            for variable in curve.driver.variables:
                self._read_from_agent(variable)
        for modifier in list(part.modifiers):
            if modifier.type == "ARMATURE" and modifier.object == self._rig:
                self._skin(part, modifier)
        for each in part.constraints:
            is_whole = each.type in ("CHILD_OF", "COPY_TRANSFORMS") and each.target and each.subtarget
            if is_whole and each.target.type in ("MESH", "LATTICE"):
                each.target, each.subtarget = self._proxies.on_vertices(each.target, each.subtarget), ""
        for link in references_of(part):
            if link.target == self._rig:
                self._aim(link)

    def _skin(self, part: bpy.types.Object, modifier: bpy.types.Modifier) -> None:
        modifier.object = self._agent
        if self._is_sized and not modifier.use_multi_modifier:
            sizing = part.modifiers.new("Size", "ARMATURE")
            sizing.object = self._proxies.sizer()
            for name in ("vertex_group", "invert_vertex_group", "use_deform_preserve_volume"):
                setattr(sizing, name, getattr(modifier, name))
            part.modifiers.move(part.modifiers.find(sizing.name), part.modifiers.find(modifier.name))

    def _aim(self, link: Reference) -> None:
        owner, setting = link.owner, _BONE_SETTINGS.get(link.name, "")
        bone = getattr(owner, setting, "")
        if isinstance(owner, bpy.types.ConstraintTargetBone):
            link.point_at(self._agent)
            owner.subtarget = (bone in self._rig.data.bones and self._relations.carrier(bone)) or ""
        elif bone and getattr(owner, "target_space", "WORLD") not in ("WORLD", "CUSTOM"):
            link.point_at(self._proxies.gauge(bone))
        else:
            link.point_at(self._proxies.marker(bone, getattr(owner, "head_tail", 0)))
            if bone:
                Reference(owner, setting).point_at("")

    def _read_from_agent(self, variable: bpy.types.DriverVariable) -> None:
        if variable.type == "CONTEXT_PROP":
            return
        first = variable.targets[0]
        if variable.type == "SINGLE_PROP" and not self._as_transform(variable):
            if first.id in (self._rig, self._rig.data):
                gauge = self._proxies.gauge(bone_channel(first.data_path)[0])
                first.id = gauge if first.id == self._rig else gauge.data
            return
        is_local = variable.type == "TRANSFORMS" and first.transform_space != "WORLD_SPACE"
        if is_local and first.id == self._rig and first.bone_target in self._relations.leaders:
            first.transform_space = "LOCAL_SPACE"  # a gauge's bones are posed by constraints
        is_direct = self._is_direct(variable)
        for target in variable.targets:
            if is_direct:
                mode = self._rig.pose.bones[target.bone_target].rotation_mode
                target.id = self._agent
                if target.rotation_mode == "AUTO" and mode not in _NOT_EULER:
                    target.rotation_mode = mode
            elif target.id == self._rig:
                target.id = self._proxies.gauge(target.bone_target)
            elif target.id and not is_local and not target.id.pose:
                target.id = self._proxies.at_home(target.id)

    def _as_transform(self, variable: bpy.types.DriverVariable) -> bool:
        """An agent's bones are keyed in quaternions and metres, so a channel of the source's is worked out instead."""
        target = variable.targets[0]
        name, channel, axis = bone_channel(target.data_path)
        if target.id != self._rig or name not in self._relations.leaders or channel not in _READINGS or not axis:
            return False
        mode = "XYZ" if (own := self._rig.pose.bones[name].rotation_mode) in _NOT_EULER else own
        variable.type = "TRANSFORMS"
        target.id, target.bone_target, target.transform_space = self._rig, name, "LOCAL_SPACE"
        target.transform_type = f"{_READINGS[channel]}_{axis}"
        target.rotation_mode = "QUATERNION" if channel == "rotation_quaternion" else mode
        return True

    def _is_direct(self, variable: bpy.types.DriverVariable) -> bool:
        """Whether the agent's own bones give the same value, as they do for most angles."""
        leaders, targets = self._relations.leaders, variable.targets
        are_own = all(each.id == self._rig and leaders.get(each.bone_target) == each.bone_target for each in targets)
        if self._is_mirrored or not are_own:
            return False
        if variable.type != "TRANSFORMS":
            return bool(variable.type == "ROTATION_DIFF")
        target = targets[0]
        bone, copy = (rig.data.bones[target.bone_target] for rig in (self._rig, self._agent))
        hangs_alike = bone.use_inherit_rotation and getattr(bone.parent, "name", "") == getattr(copy.parent, "name", "")
        return bool(hangs_alike and target.transform_space == "LOCAL_SPACE" and target.transform_type.startswith("ROT"))
