"""Agents and objects that go from the crowd. Those that the animator has worked on stay in the file."""

from collections.abc import Sequence

import bpy

from ..stored.armature_marks import BoneEdits
from ..stored.data_hashes import own_properties, plain
from .instance_edits import has_edited_nodes
from .kept_work import KeptWork
from .mesh_edits import MeshEdits
from .object_edits import has_additions
from .part_marks import NO_PART, has_edited_data, part_of, shift_of, usual_flag
from .rig_edits import RigEdits

_DELTAS = ("delta_location", "delta_rotation_euler", "delta_scale")


class RemovedAgents:
    def __init__(self, costumes: MeshEdits, kept: KeptWork) -> None:
        self._costumes, self._kept = costumes, kept
        self._armatures: dict[bpy.types.Armature, bool] = {}
        self._usual = {name: usual_flag(name) for name in _DELTAS}

    def let_go(self, objects: Sequence[bpy.types.Object]) -> None:
        """An agent, or one object."""
        for obj in objects:
            self._kept.actions_on(obj)
        if any(map(self._is_worked_on, objects)):
            self._kept.objects(objects)
            return
        for obj, was in ((obj, was) for obj in objects if (was := part_of(obj))):
            for slot in self._costumes.own_slots(obj, was).values():
                self._kept.if_unused(slot.material)
            if self._costumes.has_edited_mesh(obj, was):
                self._kept.if_unused(obj.data)
        for obj in filter(self._has_edited_bones, objects):
            self._kept.if_unused(obj.data)

    def _is_worked_on(self, obj: bpy.types.Object) -> bool:
        """In other ways than by its keys, or in data that it shares."""
        was, is_alone = part_of(obj) or NO_PART, bool(obj.data and obj.data.users == 1)
        if has_additions(obj, was.stack) or has_edited_data(obj) or has_edited_nodes(obj) or shift_of(obj, was):
            return True
        if any(plain(getattr(obj, name)) != was.flags.get(name, usual) for name, usual in self._usual.items()):
            return True
        if "vh_group" in obj:
            return bool(
                obj.parent or own_properties(obj) or RigEdits(obj) or (is_alone and self._has_edited_bones(obj))
            )
        slots = self._costumes.own_slots(obj, was) if was.role else {}
        return any(not slot.is_edited for slot in slots.values()) or (
            is_alone and self._costumes.has_edited_mesh(obj, was)
        )

    def _has_edited_bones(self, obj: bpy.types.Object) -> bool:
        if "vh_group" in obj and obj.data not in self._armatures:
            self._armatures[obj.data] = bool(BoneEdits(obj.data))
        return self._armatures.get(obj.data, False)
