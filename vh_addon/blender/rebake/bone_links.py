"""Making all that the animator has hung from a rig's bones, or aimed at them, name their counterparts."""

from collections.abc import Collection, Mapping
from typing import Any

import bpy
from mathutils import Matrix

from ..stored.ownership import is_baked
from ..utils.journal import Journal
from ..utils.references import drivers_of, settings_within
from .bone_channels import bone_in, own_names, with_bone
from .bone_matching import Counterparts
from .part_marks import part_of, stack_of

# The settings that name a bone, and those that name its rig.
_RIG_OF = {
    "subtarget": ("target", "object"),
    "pole_subtarget": ("pole_target",),
    "space_subtarget": ("space_object",),
    "focus_subtarget": ("focus_object",),
    "bone_target": ("id",),
    "bone_from": ("object_from",),
    "bone_to": ("object_to",),
    "texture_coords_bone": ("texture_coords_object",),
}


class BoneLinks:
    def __init__(self, moves: Mapping[bpy.types.Object, Counterparts], journal: Journal) -> None:
        self._moves, self._journal = moves, journal
        self._doubts: dict[tuple[bpy.types.Object, str], None] = {}

    def follow(self, apart: Collection[bpy.types.ID]) -> list[tuple[bpy.types.Object, str]]:
        """Returns each rig with the name of what has found no like bone on it."""
        users = set(self._moves).union(*bpy.data.user_map(subset=list(self._moves)).values()).difference(apart)
        for user in (each for each in users if each.is_editable):
            if isinstance(user, bpy.types.Object):
                self._object(user)
            elif not is_baked(user.user if isinstance(user, bpy.types.Key) else user):
                for block in filter(None, (user, getattr(user, "node_tree", None))):
                    self._drivers(block, ())
                if isinstance(user, bpy.types.Camera):
                    self._settings(user.dof, user)
        return list(self._doubts)

    def _object(self, obj: bpy.types.Object) -> None:
        """What a bake gave it is the new bake's to replace."""
        part = part_of(obj) if is_baked(obj) else None
        is_part = is_baked(obj) and "vh_group" not in obj
        baked = part.stack if part else stack_of(obj) if is_part else []
        if not is_part and obj.parent_type == "BONE":
            self._hang(obj)
        posed = [each for bone in (obj.pose.bones if obj.pose else ()) for each in bone.constraints]
        for each in (*(each for each in (*obj.modifiers, *obj.constraints) if each.name not in baked), *posed):
            for struct in settings_within(each):
                self._settings(struct, obj)
            if isinstance(each, bpy.types.ArmatureModifier) and not is_part:
                self._skin(obj, each.object)
        self._drivers(obj, baked)

    def _hang(self, obj: bpy.types.Object) -> None:
        """It keeps its place beside the joint. Blender hangs a child from its bone's tail."""
        if not (move := self._moves.get(obj.parent, {}).get(obj.parent_bone)):
            return
        was, now = (Matrix.Translation((0, length, 0)) for length in move.lengths)
        seat = obj.matrix_parent_inverse.copy()
        seat = seat if move.is_alike else now.inverted() @ move.change @ was @ seat
        kind = "BONE" if move.name else "OBJECT"
        self._journal.set(obj, parent_type=kind, parent_bone=move.name, matrix_parent_inverse=seat)
        if not move.is_own:
            self._doubts[obj.parent, obj.name] = None

    def _skin(self, obj: bpy.types.Object, rig: bpy.types.Object | None) -> None:
        """It was modelled round the old body at rest."""
        moves, groups = self._moves.get(rig, {}), obj.vertex_groups
        for group, move in [(group, moves[group.name]) for group in groups if group.name in moves]:
            if move.name != group.name or not (move.is_alike and move.rests_alike):
                self._doubts[rig, obj.name] = None
            if move.name and move.name not in groups and obj.data.users == 1 and obj.data.is_editable:
                self._journal.set(group, name=move.name)

    def _settings(self, struct: Any, user: bpy.types.ID) -> None:
        for name, holders in _RIG_OF.items():
            rig = next(filter(None, (getattr(struct, each, None) for each in holders)), None)
            if not (hasattr(struct, name) and (move := self._moves.get(rig, {}).get(getattr(struct, name)))):
                continue
            values: dict[str, Any] = {name: move.name}
            for inverse in ("inverse_matrix", "matrix_inverse") if name == "subtarget" else ():  # Child Of, and a hook
                if hasattr(struct, inverse):
                    values[inverse] = (Matrix() if move.is_alike else move.change) @ getattr(struct, inverse)
            self._journal.set(struct, **values)
            reads_axes = name == "bone_target" or getattr(struct, "type", "") in ("COPY_ROTATION", "COPY_TRANSFORMS")
            if not move.is_own or (reads_axes and move.is_turned):
                self._doubts[rig, user.name] = None

    def _drivers(self, block: bpy.types.ID, baked: Collection[str]) -> None:
        for curve in (each for each in drivers_of(block) if each.data_path not in baked):
            self._path(curve, block, block)
            for target in (target for variable in curve.driver.variables for target in variable.targets):
                self._settings(target, block)
                self._path(target, target.id, block)

    def _path(self, owner: Any, rig: bpy.types.ID | None, user: bpy.types.ID) -> None:
        if (moves := self._moves.get(rig)) and (move := moves.get(bone_in(owner.data_path))):
            self._journal.set(owner, data_path=with_bone(owner.data_path, own_names(moves)))
            if not move.is_own:
                self._doubts[rig, user.name] = None
