"""What is baked again stays the same object wherever it can, so that the animator's work on it lasts.

The new bake is compared with the last piece by piece: an action, a mesh or a material that would come out the same is
left as it is, edits and all.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import bpy

from ...base.names import without_number
from ...shot.model import Shot
from ..characters.live_parts import scale_hair
from ..stored.action_marks import HIDING, baked_action, falls_short, holds_baked, is_idle, plays_alike
from ..stored.armature_marks import BoneEdits
from ..stored.baked_agents import BakedAgent
from ..stored.copies import common_suffix_length, is_renamed
from ..stored.data_settings import own_properties, plain
from ..stored.ownership import GIVEN_NAME, INSTANCES, LIBRARY, NewBlocks, baked_crowds, is_baked
from ..utils.animated import action_holders
from ..utils.hierarchy import is_open
from ..utils.journal import Journal
from ..utils.references import Twins, repoint
from .action_updates import hold, lengthen, swap_action
from .instance_edits import Rewirer, has_edited_nodes, trees_of
from .kept_work import KeptWork
from .mesh_edits import MaterialSlot, MeshEdits
from .object_edits import copy_edits
from .part_marks import NO_PART, PART, PartMarks, has_edited_data, part_of, shift_of, stack_of, usual_flags
from .rig_edits import RigEdits
from .rig_replacement import RigReplacement

_OldAndNew = tuple[list[bpy.types.Object], list[bpy.types.Object]]
_DELTAS = ("delta_location", "delta_rotation_euler", "delta_scale")


class _Pair(NamedTuple):
    old: bpy.types.Object
    new: bpy.types.Object
    was: PartMarks
    now: PartMarks
    slots: dict[int, MaterialSlot]  # the animator's


class Handover:
    """Passes new keys and meshes to the last bake's objects, or else the animator's work to the new ones."""

    def __init__(
        self, shot: Shot, crowd: bpy.types.Collection, made: NewBlocks, journal: Journal, kept: KeptWork,
        everyone: bool, held: Mapping[bpy.types.Action, int],
    ) -> None:  # fmt: skip
        """With `everyone`, no action is left as it is. Those that are `held` are, for so many frames."""
        self._held = held
        self._shot, self._crowd, self._made, self._journal, self._kept = shot, crowd, made, journal, kept
        self._everyone, self._meshes = everyone, MeshEdits(made, journal, kept)
        self.rigs, self.keep_work_of = (
            RigReplacement(made, journal, kept),
            RemovedAgents(self._meshes, kept).keep_work_of,
        )
        self._lasting: dict[bpy.types.Object, bpy.types.Object] = {}  # by the new object that each stands for
        self._successors: dict[bpy.types.Object, bpy.types.Object] = {}  # by the old object that each replaces
        self._twins: Twins = {}  # meshes and shape keys that one agent's other parts may name
        self._growth: dict[bpy.types.Object, float] = {}  # by old part: how much larger its agent becomes
        self._newcomers: list[_OldAndNew] = []
        self._short: dict[bpy.types.Action, tuple[bpy.types.Action, list[bpy.types.ID]]] = {}

    def replace(self, agents: Sequence[tuple[BakedAgent, BakedAgent]], others: _OldAndNew) -> list[BakedAgent]:
        """Hand (old, new) agents over, and `others`: things and instances. Return each agent as it then stands."""
        kinds = [*((old.parts, new.parts) for old, new in agents), others]
        for old, new in agents:
            self.rigs.take_names(old.armature, new)
        pairs = [pair for olds, news in kinds for pair in self._pair(olds, news)]
        for old, new in agents:
            self._replace_rig(old.armature, new.armature, old.parts)
        self.rigs.relink()
        for pair in pairs:
            self._replace_part(pair)
        standing = [[self._lasting.get(obj, obj) for obj in news] for _, news in kinds]
        for (olds, news), now in zip(kinds[:-1], standing):
            self._newcomers.append((olds, [obj for obj in now if obj in news]))
        repoint([obj for now in standing for obj in now], self._lasting | self._twins, self._journal)
        for new, old in self._lasting.items():
            self._crowd.objects.unlink(new)
            self._crowd.objects.link(old)
        return [BakedAgent(old.armature, now) for (old, _), now in zip(agents, standing)]

    def _pair(self, olds: Sequence[bpy.types.Object], news: Sequence[bpy.types.Object]) -> list[_Pair]:
        """Pair parts by their keys. Where an agent's character has changed, the largest mesh stands for the body."""
        marks = {obj: part_of(obj) for obj in (*olds, *news)}
        by_key = {mark.key: obj for obj in news if (mark := marks[obj])}
        matched = {old: by_key.pop(mark.key) for old in olds if (mark := marks[old]) and mark.key in by_key}
        free = list(by_key.values())
        for old in (old for old in olds if not marks[old]):
            if new := namesake(old, free, self._made):
                matched[old] = free.pop(free.index(new))
        body, new_body = _body(olds), _body(news)
        if body and body not in matched and new_body in free:
            matched[body] = new_body
        for old in (old for old in olds if old not in matched):
            self.keep_work_of([old])
            if old.type == "MESH" and new_body:
                self._successors[old] = new_body
        pairs = []
        for old, new in matched.items():
            now = marks[new]
            assert now
            was = marks[old] or now._replace(structure="", tuning={}, stack=[*now.stack, *NO_PART.stack])
            pairs.append(_Pair(old, new, was, now, self._meshes.own_slots(old, was)))
        return pairs

    def _replace_rig(self, old: bpy.types.Object, new: bpy.types.Object, parts: list[bpy.types.Object]) -> None:
        """Give the old armature the new one's bones and keys."""
        action = baked_action(new)
        is_same = self._is_right(baked_action(old), action)
        self._growth |= dict.fromkeys(parts, self.rigs.replace(old, new, is_same))
        self._renew_action(old, action)
        self._journal.take_marks(old, new)
        self._lasting[new] = old

    def _is_right(self, old: bpy.types.Action | None, new: bpy.types.Action | None) -> bool:
        if old in self._held:
            return True
        if not (old and new):
            return not new and (not old or is_idle(old, self._shot.frame_range))
        return not self._everyone and plays_alike(old, new, self._shot.frame_rate)

    def _renew_action(self, owner: bpy.types.ID, new: bpy.types.Action | None) -> bool:
        """Give it the new baked action, unless the one that it has is still right. Return whether that is so."""
        old = baked_action(owner)
        if not (is_same := self._is_right(old, new)):
            self._kept.action(old)
            swap_action(owner, new, self._journal)
        elif old and new and (old in self._held or falls_short(old, new)):
            frames = self._shot.frame_range
            if (count := self._held.get(old, len(frames))) < len(frames) and old.frame_range[1] > frames[count - 1]:
                self._kept.action(old)  # its later keys are about to go
            self._short.setdefault(old, (new, []))[1].append(owner)
        return is_same

    def _replace_part(self, pair: _Pair) -> None:
        old, new, was, now, slots = pair
        journal = self._journal
        baked = [MaterialSlot(slot.link, slot.material, False) for slot in new.material_slots]
        lasts = (was.key, was.structure) == (now.key, now.structure) and LIBRARY not in old
        obj, data = old if lasts else new, self._data(pair, lasts)
        had, is_same = baked_action(old), self._renew_action(old, baked_action(new))
        if trees_of(new):
            self._rewire(old, new)
        if lasts:
            self._lasting[new] = old
            journal.remember_marks(old)
            for key in {PART, INSTANCES}.intersection(new.keys()):
                old[key] = new[key]
            if not is_same and (had or baked_action(new)):
                journal.set(old, **{name: getattr(new, name) for name in HIDING})
            for system in old.particle_systems if self._growth.get(old, 1) != 1 else ():
                if is_baked(system.settings):
                    settings = self._made.add(system.settings.copy(), system.settings.name)
                    journal.set(system, settings=scale_hair(settings, self._growth[old]))
        else:
            self._successors[old] = new
            if baked_action(old) in self._short:
                self._short[baked_action(old)][1].append(new)
            if not copy_edits(old, was, new) or has_edited_data(old):
                self._kept.objects([old])
            if is_renamed(old):
                self._made.rename(new, old.name)
        if obj.data != data:
            journal.set(obj, data=data)
        if was.key != now.key:  # what was changed in one character's material is no guide to another's
            for index in [index for index, slot in slots.items() if slot.is_edited]:
                self._kept.if_unused(slots.pop(index).material)
        self._meshes.set_materials(obj, baked, slots, is_new=data != old.data)

    def _rewire(self, old: bpy.types.Object, new: bpy.types.Object) -> None:
        """Make both play the new instances, through the nodes that the animator has added."""
        rewirer = Rewirer(new, self._made, self._journal, self._kept)
        for modifier in (each for each in old.modifiers if each.type == "NODES" and each.node_group):
            self._journal.set(modifier, node_group=rewirer.renewed(modifier.node_group))
            if modifier.name in new.modifiers:
                new.modifiers[modifier.name].node_group = modifier.node_group

    def _data(self, pair: _Pair, lasts: bool) -> bpy.types.ID | None:
        old, new, was, now, _ = pair
        if not (was.mesh and now.mesh):
            return old.data if lasts and INSTANCES not in new else new.data
        had, face = (baked_action(obj.data.shape_keys) for obj in (old, new))
        mesh = self._meshes.mesh(old, was, new, now, alone=not self._is_right(had, face))
        for other in (each for each in (old.data, new.data) if each != mesh and each.users == 1):
            self._twins[other] = mesh
            if other.shape_keys and mesh.shape_keys:
                self._twins[other.shape_keys] = mesh.shape_keys
        if mesh != old.data and (mesh.users > 1 or not mesh.shape_keys):
            self._kept.action(had)
        elif mesh.shape_keys:
            if mesh != old.data and had:
                swap_action(mesh.shape_keys, had, self._journal)
            self._renew_action(mesh.shape_keys, face)
        return mesh

    def relink(self, scene: bpy.types.Scene) -> None:
        """Put new parts in the collections that their agent's were in, and make all that named an old one name them."""
        crowds, journal = baked_crowds(scene), self._journal
        successors = {old: self._lasting.get(new, new) for old, new in self._successors.items()}
        joining = defaultdict(list, {old: [new] for old, new in successors.items()})
        families = [(olds, news) for olds, news in self._newcomers if olds and news]
        for collection in (*bpy.data.collections, *(each.collection for each in bpy.data.scenes)):
            if (successors or families) and is_open(collection):
                held = set(collection.objects) if collection not in crowds else set()
                wanted = [new for old in held.intersection(joining) for new in joining[old]]
                wanted += [new for olds, news in families if held.issuperset(olds) for new in news]
                for obj in sorted(set(wanted) - held, key=lambda obj: obj.name):
                    journal.link(collection.objects, obj)
        if successors := {old: new for old, new in successors.items() if LIBRARY not in old}:
            users = set().union(*bpy.data.user_map(subset=list(successors)).values()) - set(successors)
            users |= {each.user for each in users if isinstance(each, bpy.types.Key)}
            repoint((each for each in users if each.is_editable), successors, journal)

    def finish(self) -> list[bpy.types.Object]:
        """Make the changes that cannot be taken back, once the bake is final. Return the new objects to remove."""
        self.rigs.finish()
        for old, (new, owners) in self._short.items():
            if old in self._held:
                hold(old, new, owners, self._shot.frame_range, self._held[old])
            else:
                lengthen(old, new, owners, self._shot.frame_range.start)
        return list(self._lasting)


def _body(objects: Iterable[bpy.types.Object]) -> bpy.types.Object | None:
    meshes = [obj for obj in objects if obj.type == "MESH" and obj.parent and "vh_group" in obj.parent]
    return max(meshes, key=lambda obj: len(obj.data.vertices), default=None)


def namesake(old: bpy.types.Object, news: Sequence[bpy.types.Object], made: NewBlocks) -> bpy.types.Object | None:
    """Find the new object for one that an earlier release baked with no key. Its agent may have been renamed."""
    given = without_number(old.get(GIVEN_NAME, old.name))
    ending = given.rpartition(" ")[2] if old.parent else given
    alike = [obj for obj in news if obj.type == old.type and made.name_of(obj)[:63].endswith(ending)]
    if old.parent and old.type == "MESH" and not alike:
        alike = [obj for obj in news if obj.type == "MESH" and len(obj.data.vertices) == len(old.data.vertices)]
    return max(alike, key=lambda obj: common_suffix_length(made.name_of(obj), given), default=None)


def with_libraries(objects: Iterable[bpy.types.Object]) -> list[bpy.types.Object]:
    """Return the objects, and those, in no scene, that hold the meshes and materials of their instances."""
    found = list(objects)
    for tree in [tree for obj in found if INSTANCES in obj for tree in trees_of(obj)]:
        held = [node.inputs["Object"].default_value for node in tree.nodes if node.type == "OBJECT_INFO"]
        found += [obj for obj in held if obj and LIBRARY in obj and stack_of(obj)]
    return list(dict.fromkeys(found))


class RemovedAgents:
    def __init__(self, meshes: MeshEdits, kept: KeptWork) -> None:
        self._meshes, self._kept = meshes, kept
        self._bone_edits = cache(BoneEdits)
        self._usual = {name: usual for name, usual in usual_flags().items() if name in _DELTAS}

    def keep_work_of(self, objects: Sequence[bpy.types.Object]) -> None:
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
        if any(player.action and not holds_baked(player) for player in action_holders(obj)):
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
