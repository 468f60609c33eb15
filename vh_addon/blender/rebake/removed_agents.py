"""Agents and objects that go from the crowd. Those that the animator has worked on stay in the file."""

from collections.abc import Sequence
from functools import cache

import bpy

from ..stored.action_marks import holds_baked
from ..stored.armature_marks import BoneEdits
from ..stored.data_settings import own_properties, plain
from ..utils.animated import players
from .instance_edits import has_edited_nodes
from .kept_work import KeptWork
from .mesh_edits import MeshEdits
from .part_marks import NO_PART, has_edited_data, part_of, shift_of, stack_of, usual_flags
from .rig_edits import RigEdits

_DELTAS = ("delta_location", "delta_rotation_euler", "delta_scale")


class RemovedAgents:
    def __init__(self, meshes: MeshEdits, kept: KeptWork) -> None:
        self._meshes, self._kept = meshes, kept
        self._bone_edits = cache(BoneEdits)
        self._usual = {name: usual for name, usual in usual_flags().items() if name in _DELTAS}

    def let_go(self, objects: Sequence[bpy.types.Object]) -> None:
        """Keep the animator's work on an agent, or on one object, that is about to go."""
        for obj in objects:
            self._kept.actions_on(obj)
        if any(map(self._is_worked_on, objects)):
            self._kept.objects(objects)
            return
        for obj, was in ((obj, was) for obj in objects if (was := part_of(obj))):
            for slot in self._meshes.own_slots(obj, was).values():
                self._kept.if_unused(slot.material)
            if self._meshes.has_edited_mesh(obj, was):
                self._kept.if_unused(obj.data)
        for rig in (obj for obj in objects if "vh_group" in obj and self._bone_edits(obj.data)):
            self._kept.if_unused(rig.data)

    def _is_worked_on(self, obj: bpy.types.Object) -> bool:
        """Whether it was changed in other ways than by its keys, or in data that it shares."""
        was, is_alone = part_of(obj) or NO_PART, bool(obj.data and obj.data.users == 1)
        if any(player.action and not holds_baked(player) for player in players(obj)):
            return True
        if set(stack_of(obj)) - set(was.stack) or has_edited_data(obj) or has_edited_nodes(obj) or shift_of(obj, was):
            return True
        if any(plain(getattr(obj, name)) != was.flags.get(name, usual) for name, usual in self._usual.items()):
            return True
        if "vh_group" in obj:
            return bool(obj.parent or own_properties(obj) or RigEdits(obj) or (is_alone and self._bone_edits(obj.data)))
        slots = self._meshes.own_slots(obj, was) if was.key else {}
        is_swapped = any(not slot.is_edited for slot in slots.values())
        return is_swapped or (is_alone and self._meshes.has_edited_mesh(obj, was))
