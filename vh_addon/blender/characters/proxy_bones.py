"""Hidden helpers that stand for a source's armature and bones, for what an agent wears to hang on and to read."""

from collections.abc import Callable, Collection
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from ..utils.armatures import editing
from ..utils.evaluation import matrix_of
from ..utils.references import driver_references, drivers_of
from .rig_relations import CHANNELS, RigRelations, bone_channel

Namer = Callable[[Any, str], Any]  # hands a new block to the bake under a name, and returns it


class ProxyBones:
    """An agent is moved, turned and scaled, but drivers expect the source's own axes and units.

    So they read a gauge: a few of the source's bones, which stand where the source did, and pose as the agent does.
    """

    def __init__(
        self, rig: bpy.types.Object, graph: bpy.types.Depsgraph, relations: RigRelations, agent: bpy.types.Object,
        placing: Floats, add: Namer,
    ) -> None:  # fmt: skip
        """`rig` is a double at rest. `placing` leads from its world to the space of `agent`, the light armature."""
        self.rig, self.relations, self.agent, self._placing, self._add = rig, relations, agent, placing, add
        posed = rig.evaluated_get(graph)
        self._place = matrix_of(posed, 1)
        self._poses = {bone.name: np.array(bone.matrix) for bone in posed.pose.bones}
        self._bases = {
            bone.name: posed.convert_space(pose_bone=bone, matrix=bone.matrix, from_space="POSE", to_space="LOCAL")
            for bone in posed.pose.bones
        }
        self._made: dict[object, bpy.types.Object] = {}
        self._gauged: set[str] = set()

    def hang(self, obj: bpy.types.Object, place: Floats, bone: str | None) -> None:
        """Parent it to the agent, or to its bone, so that at rest it has this matrix in the source's world."""
        seat = np.eye(4)
        obj.parent, obj.parent_type = self.agent, "BONE" if bone else "OBJECT"
        if bone:
            obj.parent_bone, own = bone, self.agent.data.bones[bone]
            seat = np.array(own.matrix_local @ Matrix.Translation((0, own.length, 0)))
        offset = np.linalg.inv(seat) @ self._placing @ place @ np.linalg.pinv(np.array(obj.matrix_basis))
        obj.matrix_parent_inverse = Matrix(offset.tolist())

    def empty(self, name: str, place: Floats, bone: str | None = None) -> bpy.types.Object:
        obj = self._add(bpy.data.objects.new(name, None), name)
        self.hang(obj, place, bone)
        return obj

    def marker(self, bone: str = "", along: float = 0) -> bpy.types.Object:
        """Return an empty with the matrix of one of the source's bones, or of its armature."""
        if (bone, along) not in self._made:
            place, carrier = self._place, None
            if bone in self._poses:
                step = np.array(Matrix.Translation((0, along * self.rig.data.bones[bone].length, 0)))
                place, carrier = place @ self._poses[bone] @ step, self.relations.carrier(bone)
            self._made[bone, along] = self.empty(f"{bone or 'armature'} marker", place, carrier)
        return self._made[bone, along]

    def on_vertices(self, obj: bpy.types.Object, group: str) -> bpy.types.Object:
        """Make an empty that follows a vertex group. Unlike the group, it has the agent's scale."""
        marker = self.empty(f"{group} marker", np.eye(4))
        for kind in ("COPY_LOCATION", "COPY_ROTATION"):
            constraint = marker.constraints.new(kind)
            constraint.target, constraint.subtarget = obj, group
        return marker

    def at_home(self, obj: bpy.types.Object) -> bpy.types.Object:
        """Return an empty that is where one of the agent's parts would be in the source's world."""
        if obj not in self._made:
            self._made[obj] = self.empty("gauge", np.eye(4))
            self.bring_home(self._made[obj], obj)
        return self._made[obj]

    def bring_home(self, owner: bpy.types.Object | bpy.types.PoseBone, target: bpy.types.Object) -> None:
        if "world" not in self._made:
            self._made["world"] = self.empty("world marker", np.eye(4))
        constraint = owner.constraints.new("COPY_TRANSFORMS")
        constraint.target, constraint.target_space, constraint.space_object = target, "CUSTOM", self._made["world"]

    def gauge(self, bone: str) -> bpy.types.Object:
        """Return the armature on which this bone, if any, can be read. `complete_gauge` comes last."""
        if "gauge" not in self._made:
            self._made["gauge"] = self._rig_copy("gauge")
        self._gauged.add(bone)
        return self._made["gauge"]

    def sizer(self) -> bpy.types.Object:
        """Return an armature that only scales a skin as the source's pose does. The agent's has that size at rest."""
        if "sizer" not in self._made:
            sizer = self._made["sizer"] = self._rig_copy("sizer")
            for block in (sizer, sizer.data):
                block.animation_data_clear()
            for bone in sizer.pose.bones:
                _strip(bone)
                bone.matrix_basis = self._bases[bone.name]
            deforming = [bone for bone in sizer.data.bones if bone.use_deform]
            _keep_bones(sizer, {each.name for bone in deforming for each in (bone, *bone.parent_recursive)})
        return self._made["sizer"]

    def complete_gauge(self) -> bpy.types.Object | None:
        """Leave the gauge only the bones and drivers that those which are read depend on, and return it."""
        if not (gauge := self._made.get("gauge")):
            return None
        leaders, bones = self.relations.leaders, gauge.pose.bones
        for curve in drivers_of(gauge):
            bone, channel, _ = bone_channel(curve.data_path)
            if bone in leaders and channel in (*CHANNELS, "constraints"):
                gauge.animation_data.drivers.remove(curve)
        needed, waiting = set[str](), [*self._gauged, ""]
        while waiting:
            if (name := waiting.pop()) in needed:
                continue
            needed.add(name)
            for curve in drivers_of(gauge):
                if bone_channel(curve.data_path)[0] == name:
                    targets = [link.owner for link in driver_references(curve)]
                    waiting += [each for one in targets for each in (one.bone_target, bone_channel(one.data_path)[0])]
            if name in bones:
                waiting += [each.name for each in bones[name].parent_recursive]
                waiting += [] if name in leaders else self.relations.aims(name)
        for block in (gauge, gauge.data):
            for curve in drivers_of(block):
                if bone_channel(curve.data_path)[0] not in needed or curve.data_path.startswith("bones["):
                    block.animation_data.drivers.remove(curve)
        for bone in bones:
            bone.matrix_basis = Matrix.Diagonal((*bone.scale, 1))
            if bone.name in leaders or bone.name not in needed:
                _strip(bone)
            if bone.name in leaders and bone.name in needed:
                self.bring_home(bone, self.marker(bone.name))
        _keep_bones(gauge, needed)
        self.bring_home(gauge, self.marker())
        return gauge

    def _rig_copy(self, name: str) -> bpy.types.Object:
        copy = self._add(self.rig.copy(), name)
        copy.data = self._add(self.rig.data.copy(), name)
        copy.data.pose_position = "POSE"
        _strip(copy)
        for curve in drivers_of(copy):
            if curve.data_path in CHANNELS or curve.data_path.startswith(("constraints", "hide_")):
                copy.animation_data.drivers.remove(curve)
        self.hang(copy, self._place, None)
        return copy


def _strip(owner: bpy.types.Object | bpy.types.PoseBone) -> None:
    for constraint in list(owner.constraints):
        owner.constraints.remove(constraint)


def _keep_bones(rig: bpy.types.Object, names: Collection[str]) -> None:
    with editing(rig):
        for bone in list(rig.data.edit_bones):
            bone.use_connect = False
            if bone.name not in names:
                rig.data.edit_bones.remove(bone)
