"""An old rig takes a new one's bones, size and rest, and keeps what the animator has done to its own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from ...base.plurals import first_few
from ..stored.action_marks import baked_action, build_pose, curves_in
from ..stored.armature_marks import SKELETON, BoneEdits
from ..stored.baked_agents import BakedAgent
from ..stored.ownership import SHARED, Made, is_baked, shared_content
from ..utils.armatures import editing
from ..utils.journal import Journal
from ..utils.mesh_arrays import column
from ..utils.references import redirect
from .bone_channels import AT_REST, bags_of, bone_in, convert_layers, layers_of, own_names, with_bone
from .bone_links import BoneLinks
from .bone_matching import BoneMatch, Counterparts, counterparts
from .kept_work import KeptWork
from .rig_edits import SCALE, RigEdits, copy_bone, copy_properties, set_pose, turn_axes

_KEYED = ("location", "rotation_quaternion")
_OF_BONES = (
    "use_deform",
    "use_inherit_",
    "inherit_",
    "use_local_",
    "use_relative_",
    "use_envelope_",
    "envelope_",
    "bbone_",
)


class RigReplacement:
    def __init__(self, made: Made, journal: Journal, kept: KeptWork) -> None:
        self._made, self._journal, self._kept = made, journal, kept
        self._edits: dict[bpy.types.Armature, BoneEdits] = {}
        self._bodies: dict[tuple[bpy.types.ID, bpy.types.ID], tuple[bpy.types.Armature, Counterparts]] = {}
        self._moves: dict[bpy.types.Object, Counterparts] = {}  # by each rig that has another body now
        self._spares: list[bpy.types.Object] = []
        self._doubts: defaultdict[bpy.types.Object, list[str]] = defaultdict(list)

    def _edits_of(self, armature: bpy.types.Armature) -> BoneEdits:
        if armature not in self._edits:
            self._edits[armature] = BoneEdits(armature)
        return self._edits[armature]

    def _keeps_bones(self, old: bpy.types.Object, new: bpy.types.Object) -> bool:
        if SKELETON not in old.data and old.data.is_editable and shared_content(old.data) == shared_content(new.data):
            self._journal.set_mark(old.data, SKELETON, new.data[SKELETON])
        edits = self._edits_of(old.data)
        if edits:  # whichever release made them
            return edits.skeleton.body == shared_content(new.data)
        return bool(old.data.get(SHARED) == new.data.get(SHARED))

    def take_names(self, old: bpy.types.Object, new: BakedAgent) -> None:
        """The new keys and meshes go by the names that the animator has given to bones. Call before they are used."""
        if not (self._keeps_bones(old, new.armature) and (names := self._edits_of(old.data).renamed)):
            return
        for curve in curves_in(action) if (action := baked_action(new.armature)) else ():
            curve.data_path = with_bone(curve.data_path, names)
        for part in new.parts:
            part.parent_bone = names.get(part.parent_bone, part.parent_bone)
            if part.type == "MESH" and names.keys() & part.vertex_groups.keys():
                if part.data.users > 1 or SHARED in part.data:
                    part.data = self._made.add(part.data.copy(), self._made.name_of(part.data))
                for group in part.vertex_groups:
                    group.name = names.get(group.name, group.name)

    def graft(self, old: bpy.types.Object, new: bpy.types.Object, is_same: bool) -> float:
        """Call before its action is replaced, unless that `is_same`. Returns how much larger its body becomes."""
        keeps_bones = self._keeps_bones(old, new)
        if keeps_bones and is_same:
            return 1
        work = RigEdits(old)
        data, moves = (old.data, {}) if keeps_bones else self._body(old.data, new.data)
        self._keep_lost(old, work, moves, None if is_same else baked_action(new))
        for channel in _KEYED if old.pose else ():
            values = column(old.pose.bones, channel, np.float32, len(AT_REST[channel]))
            self._journal.on_failure(_set_bones, old, channel, values)
        if moves:
            self._swap_bones(old, new, work, data, moves)
        if is_same:
            return 1
        for channel in _KEYED if old.pose else ():  # or else a bone that is no longer keyed keeps its last pose
            _set_bones(old, channel, np.tile(np.array(AT_REST[channel], np.float32), len(old.pose.bones)))
        for (bone, channel), pose in work.poses.items():
            if not (move := moves.get(bone)) or move.is_own:
                set_pose(old.pose.bones[move.name if move else bone], channel, pose, move)
        growth = new.scale.x / (old.get(SCALE) or old.scale.x or 1)
        turn = [work.tilts.get(axis, angle) for axis, angle in enumerate(new.rotation_euler)]
        self._journal.set(old, location=new.location, rotation_euler=turn, scale=new.scale * work.sizing)
        return float(growth)

    def _keep_lost(
        self, rig: bpy.types.Object, work: RigEdits, moves: Counterparts, action: bpy.types.Action | None
    ) -> None:
        """Work on bones that the new body lacks, and poses that the new keys override."""
        lacking = {name for name, move in moves.items() if not move.is_own}
        layered = {
            bone_in(curve.data_path) for each in layers_of(rig) for bag in bags_of(each) for curve in bag.fcurves
        }
        self._doubts[rig] += [f"your keys of '{bone}'" for bone in sorted(lacking & layered)]
        lost = lacking.intersection([*work.bones, *(bone for bone, _ in work.poses)])
        keyed = {(each.data_path, each.array_index) for each in curves_in(action)} if action and work else set()
        for bone, channel in work.poses:
            if (with_bone(rig.pose.bones[bone].path_from_id(channel), own_names(moves)), 0) in keyed:
                lost.add(bone)
        names = [f"'{bone}'" for bone in sorted(lost)]
        names += ["its tilt"] * any(("rotation_euler", axis) in keyed for axis in work.tilts)
        if names:
            self._kept.objects([rig])
            self._kept.tell("LOST", f"'{rig.name}' ({first_few(names)})")

    def _body(self, old: bpy.types.Armature, new: bpy.types.Armature) -> tuple[bpy.types.Armature, Counterparts]:
        """The new one, with the bones that the animator added to the old."""
        if (old, new) not in self._bodies:
            edits = self._edits_of(old)
            data, moves = new, counterparts(old, edits, new)
            if edits.is_reshaped or edits.renamed:
                self._kept.data(old)
            if edits.added:
                data = self._made.add(new.copy(), self._made.name_of(new))
                moves |= _add_bones(data, [old.bones[name] for name in edits.added], moves)
            self._bodies[old, new] = data, moves
        return self._bodies[old, new]

    def _swap_bones(
        self,
        rig: bpy.types.Object,
        new: bpy.types.Object,
        work: RigEdits,
        data: bpy.types.Armature,
        moves: Counterparts,
    ) -> None:
        """Blender keeps the pose bones whose names the new data has, and drops the rest."""
        self._moves[rig], names = moves, own_names(moves)
        worked = dict.fromkeys([*work.bones, *(bone for bone, _ in work.poses)])
        moving = [bone for bone in worked if names.get(bone) != bone]
        if worked:
            self._spares.append(spare := rig.copy())
            spare.animation_data_clear()
            self._journal.on_failure(bpy.data.objects.remove, spare)
            self._journal.on_failure(_copy_back, spare, rig, [*worked, *(names.get(bone, bone) for bone in moving)])
        self._journal.set(rig, data=data)
        if not worked:
            return
        build_pose(new)
        for bone in (bone for bone in moving if bone in new.pose.bones):
            copy_bone(new.pose.bones[bone], rig.pose.bones[bone], {})
        for bone in (bone for bone in worked if bone in names):
            if bone in moving:
                copy_bone(spare.pose.bones[bone], rig.pose.bones[names[bone]], names)
            if not turn_axes(rig.pose.bones[names[bone]], moves[bone]):
                self._doubts[rig].append(f"the constraints of '{names[bone]}'")
        redirect(rig, {spare: rig})

    def relink(self) -> None:
        """Call once all rigs are grafted."""
        for rig, name in BoneLinks(self._moves, self._journal).follow(self._spares) if self._moves else ():
            self._doubts[rig].append(f"'{name}'")
        for rig, doubts in self._doubts.items():
            if doubts:
                self._kept.tell("DOUBT", f"'{rig.name}' ({first_few(sorted(doubts))})")

    def unshare(self, agents: Iterable[BakedAgent]) -> None:
        """Bones that the animator has changed are not for others, nor are the meshes that go by their names."""
        older = [each for each in bpy.data.armatures if is_baked(each) and SKELETON in each and each not in self._made]
        blocks = [each for each in older if SHARED in each and each.is_editable and self._edits_of(each)]
        for rig, parts in agents if any(edits.renamed for edits in self._edits.values()) else ():
            blocks += [part.data for part in parts if part.data and self._edits_of(rig.data).renamed]
        for block in blocks:
            if SHARED in block and block.is_editable:
                self._journal.remember_marks(block)
                del block[SHARED]

    def finish(self) -> None:
        """Call when the bake is final."""
        bpy.data.batch_remove(self._spares)
        for rig, moves in self._moves.items():
            convert_layers(rig, moves)


def _set_bones(rig: bpy.types.Object, channel: str, values: Floats) -> None:
    rig.pose.bones.foreach_set(channel, values.ravel())


def _copy_back(spare: bpy.types.Object, rig: bpy.types.Object, bones: Iterable[str]) -> None:
    for bone in set(bones).intersection(spare.pose.bones.keys()):
        copy_bone(spare.pose.bones[bone], rig.pose.bones[bone], {})
    redirect(rig, {spare: rig})


def _add_bones(armature: bpy.types.Armature, models: Sequence[bpy.types.Bone], moves: Counterparts) -> Counterparts:
    """Each sits on the counterpart of its parent as it did on that."""
    rests = {bone.name: bone.matrix_local.copy() for bone in armature.bones}
    holder, added = bpy.data.objects.new("Armature workshop", armature), Counterparts()
    try:
        with editing(holder):
            for model in models:
                move, bone = moves[model.name], armature.edit_bones.new(model.name)
                size, above = move.change.median_scale, added.get(model.parent.name) if model.parent else None
                bone.tail = (0, model.length * size, 0)
                bone.matrix = (rests.get(move.name, Matrix()) @ move.change).normalized()
                bone.parent = armature.edit_bones.get(above.name if above else move.name)
                bone.use_connect = bool(above and model.use_connect)
                for each in bone.bl_rna.properties:
                    if each.identifier.startswith(_OF_BONES) and not each.is_readonly and each.type != "POINTER":
                        setattr(bone, each.identifier, getattr(model, each.identifier))
                copy_properties(model, bone)
                for group in model.collections:
                    (armature.collections_all.get(group.name) or armature.collections.new(group.name)).assign(bone)
                added[model.name] = BoneMatch(bone.name, True, Matrix.Scale(size, 4), (model.length, bone.length))
    finally:
        bpy.data.batch_remove([holder])
    return added
