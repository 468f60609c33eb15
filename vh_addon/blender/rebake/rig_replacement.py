"""An old rig takes a new one's bones, size and rest, and keeps what the animator has done to its own."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ...base.arrays import Floats
from ...base.plurals import first_few
from ..stored.action_marks import baked_action
from ..stored.armature_marks import SKELETON, BoneEdits, are_baked_alike
from ..stored.baked_agents import BakedAgent
from ..stored.ownership import SHARED, NewBlocks, is_baked, shared_content
from ..utils.animated import curves_in, played_curves
from ..utils.armatures import build_pose, editing
from ..utils.journal import Journal
from ..utils.mesh_arrays import column
from ..utils.references import redirect
from ..utils.temp_scene import temporary
from .bone_channels import AT_REST, bone_in, convert_layers, converted, layers_of, own_names, with_bone
from .bone_links import BoneLinks
from .bone_matching import BoneMatch, BoneMatches, match_bones
from .kept_work import KeptWork
from .rig_edits import SCALE, RigEdits, copy_bone, copy_properties, rotate_axes

_KEYED = ("location", "rotation_quaternion")
_OF_BONES = (
    *("use_deform", "use_inherit_", "inherit_", "use_local_", "use_relative_"),
    *("use_envelope_", "envelope_", "bbone_"),
)


class RigReplacement:
    def __init__(self, made: NewBlocks, journal: Journal, kept: KeptWork) -> None:
        self._made, self._journal, self._kept = made, journal, kept
        self._edits: dict[bpy.types.Armature, BoneEdits] = {}
        self._bodies: dict[tuple[bpy.types.ID, bpy.types.ID], tuple[bpy.types.Armature, BoneMatches]] = {}
        self._matches: dict[bpy.types.Object, BoneMatches] = {}  # by each rig that has another body now
        self._spares: list[bpy.types.Object] = []
        self._warnings: defaultdict[bpy.types.Object, list[str]] = defaultdict(list)

    def _edits_of(self, armature: bpy.types.Armature) -> BoneEdits:
        if armature not in self._edits:
            self._edits[armature] = BoneEdits(armature)
        return self._edits[armature]

    def _keeps_bones(self, old: bpy.types.Object, new: bpy.types.Object) -> bool:
        if SKELETON not in old.data and old.data.is_editable and shared_content(old.data) == shared_content(new.data):
            self._journal.set_mark(old.data, SKELETON, new.data[SKELETON])
        edits = self._edits_of(old.data)
        if edits:  # whichever release made them
            return edits.skeleton.body == shared_content(new.data) or are_baked_alike(old.data, new.data)
        return bool(old.data.get(SHARED) == new.data.get(SHARED))

    def take_names(self, old: bpy.types.Object, new: BakedAgent) -> None:
        """Give new keys and meshes the names that the animator has given to bones. Call before they are used."""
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

    def replace(self, old: bpy.types.Object, new: bpy.types.Object, is_same: bool) -> float:
        """Update `old`, and return how much larger it gets. Call before replacing its action, unless that `is_same`."""
        keeps_bones = self._keeps_bones(old, new)
        if keeps_bones and is_same:
            return 1
        edits = RigEdits(old)
        matches = {} if keeps_bones else self._body(old.data, new.data)[1]
        self._keep_lost(old, edits, matches, None if is_same else baked_action(new))
        for channel in _KEYED if old.pose else ():
            values = column(old.pose.bones, channel, np.float32, len(AT_REST[channel]))
            self._journal.on_failure(_set_bones, old, channel, values)
        if matches:
            self._swap_bones(old, new, edits.bones)
        if is_same:
            return 1
        for channel in _KEYED if old.pose else ():  # or else a bone that is no longer keyed keeps its last pose
            _set_bones(old, channel, np.tile(np.array(AT_REST[channel], np.float32), len(old.pose.bones)))
        for (bone, channel), pose in edits.poses.items():
            if not (match := matches.get(bone)) or match.is_own:
                posed = old.pose.bones[match.name if match else bone]
                setattr(posed, channel, converted(match, channel, pose, True, posed.rotation_mode) if match else pose)
        growth = new.scale.x / (old.get(SCALE) or old.scale.x or 1)
        euler = [edits.tilts.get(axis, angle) for axis, angle in enumerate(new.rotation_euler)]
        self._journal.set(old, location=new.location, rotation_euler=euler, scale=new.scale * edits.sizing)
        return float(growth)

    def _keep_lost(
        self, rig: bpy.types.Object, edits: RigEdits, matches: BoneMatches, action: bpy.types.Action | None
    ) -> None:
        """Keep aside work on bones that the new body lacks, and poses that the new keys override."""
        lacking = {name for name, match in matches.items() if not match.is_own}
        layered = {bone_in(curve.data_path) for curve in played_curves(layers_of(rig))}
        self._warnings[rig] += [f"your keys of '{bone}'" for bone in sorted(lacking & layered)]
        lost = lacking.intersection(edits.bones)
        keyed = {(each.data_path, each.array_index) for each in curves_in(action)} if action and edits else set()
        for bone, channel in edits.poses:
            if (with_bone(rig.pose.bones[bone].path_from_id(channel), own_names(matches)), 0) in keyed:
                lost.add(bone)
        names = [f"'{bone}'" for bone in sorted(lost)]
        names += ["its tilt"] * any(("rotation_euler", axis) in keyed for axis in edits.tilts)
        if names:
            self._kept.objects([rig])
            self._kept.tell("LOST", f"'{rig.name}' ({first_few(names)})")

    def _body(self, old: bpy.types.Armature, new: bpy.types.Armature) -> tuple[bpy.types.Armature, BoneMatches]:
        """Return the new armature, with the bones that the animator added to the old, and the matches."""
        if (old, new) not in self._bodies:
            edits = self._edits_of(old)
            data, matches = new, match_bones(old, edits, new)
            if edits.is_reshaped or edits.renamed or SKELETON not in old:  # with no mark, edits cannot be told
                self._kept.data(old)
            if edits.added:
                data = self._made.add(new.copy(), self._made.name_of(new))
                matches |= _add_bones(data, [old.bones[name] for name in edits.added], matches)
            self._bodies[old, new] = data, matches
        return self._bodies[old, new]

    def _swap_bones(self, rig: bpy.types.Object, new: bpy.types.Object, worked: list[str]) -> None:
        """Give the rig the new bones. Blender keeps the pose bones whose names those have, and drops the rest."""
        data, matches = self._body(rig.data, new.data)
        self._matches[rig] = matches
        names = own_names(matches)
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
            if not rotate_axes(rig.pose.bones[names[bone]], matches[bone]):
                self._warnings[rig].append(f"the constraints of '{names[bone]}'")
        redirect(rig, {spare: rig})

    def relink(self) -> None:
        """Make what named old bones name their matches. Call once all rigs are replaced."""
        for rig, name in BoneLinks(self._matches, self._journal).follow(self._spares) if self._matches else ():
            self._warnings[rig].append(f"'{name}'")
        for rig, warnings in self._warnings.items():
            if warnings:
                self._kept.tell("BONES", f"'{rig.name}' ({first_few(sorted(warnings))})")

    def unshare(self, agents: Iterable[BakedAgent]) -> None:
        """Keep edited bones, and meshes that go by their names, from new agents. Call before those share data."""
        older = [each for each in bpy.data.armatures if is_baked(each) and SKELETON in each and each not in self._made]
        blocks = [each for each in older if SHARED in each and each.is_editable and self._edits_of(each)]
        for rig, parts in agents if any(edits.renamed for edits in self._edits.values()) else ():
            blocks += [part.data for part in parts if part.data and self._edits_of(rig.data).renamed]
        for block in blocks:
            if SHARED in block and block.is_editable:
                self._journal.drop_marks(block, SHARED)

    def finish(self) -> None:
        """Convert the animator's layers. Call when the bake is final."""
        bpy.data.batch_remove(self._spares)
        for rig, matches in self._matches.items():
            convert_layers(rig, matches)


def _set_bones(rig: bpy.types.Object, channel: str, values: Floats) -> None:
    rig.pose.bones.foreach_set(channel, values.ravel())


def _copy_back(spare: bpy.types.Object, rig: bpy.types.Object, bones: Iterable[str]) -> None:
    for bone in set(bones).intersection(spare.pose.bones.keys()):
        copy_bone(spare.pose.bones[bone], rig.pose.bones[bone], {})
    redirect(rig, {spare: rig})


def _add_bones(armature: bpy.types.Armature, models: Sequence[bpy.types.Bone], matches: BoneMatches) -> BoneMatches:
    """Add the animator's bones. Each sits on the match of its parent as it did on that."""
    rests = {bone.name: bone.matrix_local.copy() for bone in armature.bones}
    added = BoneMatches()
    with temporary(bpy.data.objects.new("Armature workshop", armature)) as holder, editing(holder):
        for model in models:
            match, bone = matches[model.name], armature.edit_bones.new(model.name)
            size, above = match.change.median_scale, added.get(model.parent.name) if model.parent else None
            bone.tail = (0, model.length * size, 0)
            bone.matrix = (rests.get(match.name, Matrix()) @ match.change).normalized()
            bone.parent = armature.edit_bones.get(above.name if above else match.name)
            bone.use_connect = bool(above and model.use_connect)
            for each in bone.bl_rna.properties:
                if each.identifier.startswith(_OF_BONES) and not each.is_readonly and each.type != "POINTER":
                    setattr(bone, each.identifier, getattr(model, each.identifier))
            copy_properties(model, bone)
            for group in model.collections:
                (armature.collections_all.get(group.name) or armature.collections.new(group.name)).assign(bone)
            added[model.name] = BoneMatch(bone.name, True, Matrix.Scale(size, 4), (model.length, bone.length))
    return added
