"""Making all that the animator has hung from a rig's bones, or aimed at them, name the bones that match."""

from collections.abc import Collection, Mapping
from typing import Any

import bpy
from mathutils import Matrix

from ..stored.ownership import is_baked
from ..utils.journal import Journal
from ..utils.references import drivers_of, settings_within
from .bone_channels import bone_in, own_names, with_bone
from .bone_matching import BoneMatches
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
    def __init__(self, matches: Mapping[bpy.types.Object, BoneMatches], journal: Journal) -> None:
        self._matches, self._journal = matches, journal
        self._warnings: dict[tuple[bpy.types.Object, str], None] = {}

    def follow(self, apart: Collection[bpy.types.ID]) -> list[tuple[bpy.types.Object, str]]:
        """Relink all but those `apart`. Return each rig with the name of what has found no like bone on it."""
        users = set(self._matches).union(*bpy.data.user_map(subset=list(self._matches)).values()).difference(apart)
        for user in (each for each in users if each.is_editable):
            if isinstance(user, bpy.types.Object):
                self._object(user)
            elif not is_baked(user.user if isinstance(user, bpy.types.Key) else user):
                for block in filter(None, (user, getattr(user, "node_tree", None))):
                    self._drivers(block, ())
                if isinstance(user, bpy.types.Camera):
                    self._settings(user.dof, user)
        return list(self._warnings)

    def _object(self, obj: bpy.types.Object) -> None:
        """Relink what the animator has put on it. What a bake gave it is the new bake's to replace."""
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
        """Keep a child in its place beside the joint. Blender hangs it from its bone's tail."""
        if not (match := self._matches.get(obj.parent, {}).get(obj.parent_bone)):
            return
        was, now = (Matrix.Translation((0, length, 0)) for length in match.lengths)
        inverse = obj.matrix_parent_inverse.copy()
        inverse = inverse if match.is_alike else now.inverted() @ match.change @ was @ inverse
        kind = "BONE" if match.name else "OBJECT"
        self._journal.set(obj, parent_type=kind, parent_bone=match.name, matrix_parent_inverse=inverse)
        if not match.is_own:
            self._warnings[obj.parent, obj.name] = None

    def _skin(self, obj: bpy.types.Object, rig: bpy.types.Object | None) -> None:
        """Rename the vertex groups of a mesh that was modelled round the old body at rest."""
        matches, groups = self._matches.get(rig, {}), obj.vertex_groups
        for group, match in [(group, matches[group.name]) for group in groups if group.name in matches]:
            if match.name != group.name or not match.poses_alike:
                self._warnings[rig, obj.name] = None
            if match.name and match.name not in groups and obj.data.users == 1 and obj.data.is_editable:
                self._journal.set(group, name=match.name)

    def _settings(self, struct: Any, user: bpy.types.ID) -> None:
        for name, holders in _RIG_OF.items():
            rig = next(filter(None, (getattr(struct, each, None) for each in holders)), None)
            if not (hasattr(struct, name) and (match := self._matches.get(rig, {}).get(getattr(struct, name)))):
                continue
            values: dict[str, Any] = {name: match.name}
            for inverse in ("inverse_matrix", "matrix_inverse") if name == "subtarget" else ():  # Child Of, and a hook
                if hasattr(struct, inverse):
                    values[inverse] = (Matrix() if match.is_alike else match.change) @ getattr(struct, inverse)
            self._journal.set(struct, **values)
            reads_axes = name == "bone_target" or getattr(struct, "type", "") in ("COPY_ROTATION", "COPY_TRANSFORMS")
            if not match.is_own or (reads_axes and match.is_rotated):
                self._warnings[rig, user.name] = None

    def _drivers(self, block: bpy.types.ID, baked: Collection[str]) -> None:
        for curve in (each for each in drivers_of(block) if each.data_path not in baked):
            self._path(curve, block, block)
            for target in (target for variable in curve.driver.variables for target in variable.targets):
                self._settings(target, block)
                self._path(target, target.id, block)

    def _path(self, owner: Any, rig: bpy.types.ID | None, user: bpy.types.ID) -> None:
        if (matches := self._matches.get(rig)) and (match := matches.get(bone_in(owner.data_path))):
            self._journal.set(owner, data_path=with_bone(owner.data_path, own_names(matches)))
            if not match.is_own:
                self._warnings[rig, user.name] = None
