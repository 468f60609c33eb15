"""What a new bake keeps of the last: agents that have not changed, and the animator's work on those that have."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ..arrays import Floats
from ..plurals import first_few
from ..shot.model import Shot
from ..shot.notes import Member
from .copies import is_renamed
from .journal import Journal
from .ownership import baked_crowds, is_baked, own_objects, take_marks
from .pointers import repoint

PRINT = "vh_print"  # on an agent's armature: a hash of all that its keys and its costume were made from
_AT_REST = {"location": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0)}
# The action's end comes twice, as each end is kept from passing the other.
_STRIP_TIMES = ("action_frame_end", "action_frame_start", "action_frame_end", "frame_start_raw", "frame_end_raw")


class Baked(NamedTuple):
    armature: bpy.types.Object
    parts: list[bpy.types.Object]  # its meshes and speakers

    @property
    def objects(self) -> list[bpy.types.Object]:
        return [self.armature, *self.parts]

    def is_as(self, wanted: str) -> bool:
        """Whether it was baked from the same, and none of it has been deleted since."""
        animation = self.armature.animation_data
        has_keys = not self.armature.get("vh_keyed") or any(map(_holds_baked, _players(animation)))
        return self.armature.get(PRINT) == f"{wanted} {len(self.parts)}" and has_keys

    def sign(self, print_: str) -> None:
        self.armature[PRINT], self.armature["vh_keyed"] = (
            f"{print_} {len(self.parts)}",
            bool(self.armature.animation_data),
        )


def member_of(armature: bpy.types.Object) -> Member | None:
    return (
        Member(armature["vh_group"], armature["vh_number"]) if {"vh_group", "vh_number"} <= {*armature.keys()} else None
    )


def baked_agents(scene: bpy.types.Scene, shot: Shot | None = None) -> dict[Member, Baked]:
    """Also those that the animator has moved out of the crowd's collection: all of them, or else the shot's."""
    inside = {obj for crowd in baked_crowds(scene) for obj in crowd.objects}
    return {
        each: baked
        for each, baked in agents_among(own_objects(scene)).items()
        if not shot or baked.armature in inside or shot.id_of(each) is not None
    }


def agents_among(objects: Iterable[bpy.types.Object]) -> dict[Member, Baked]:
    """Of an agent that has been duplicated, the first."""
    children, found = defaultdict(list), dict[Member, Baked]()
    for obj in objects:
        children[obj.parent].append(obj)
        if obj.type == "ARMATURE" and (member := member_of(obj)):
            found.setdefault(member, Baked(obj, children[obj]))
    for baked in found.values():
        for part in baked.parts:
            baked.parts.extend(children[part])
    return found


def graft(new: Baked, old: bpy.types.Object, crowd: bpy.types.Collection, journal: Journal) -> None:
    """The old armature takes the new one's bones, keys and meshes.

    It stays the same object, so that its constraints, NLA tracks and drivers last, and so does all that points at it.
    """
    fresh = new.armature
    for path, rest in _AT_REST.items() if old.pose else ():
        old.pose.bones.foreach_get(path, values := np.empty(len(rest) * len(old.pose.bones), np.float32))
        journal.on_failure(_set_bones, old, path, values)
    journal.set(old, data=fresh.data, location=fresh.location, rotation_euler=fresh.rotation_euler, scale=fresh.scale)
    journal.remember_marks(old)
    take_marks(old, fresh)
    for path, rest in _AT_REST.items() if old.pose else ():  # else a bone that is no longer keyed keeps its last pose
        _set_bones(old, path, np.tile(np.array(rest, np.float32), len(old.pose.bones)))
    _swap_action(old, fresh.animation_data.action if fresh.animation_data else None, journal)
    repoint(new.parts, {fresh: old})
    crowd.objects.link(old)


def _set_bones(armature: bpy.types.Object, path: str, values: Floats) -> None:
    armature.pose.bones.foreach_set(path, values)


def _players(animation: bpy.types.AnimData | None) -> list[bpy.types.AnimData | bpy.types.NlaStrip]:
    if not animation:
        return []
    found = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
    for player in found:
        found += getattr(player, "strips", ())  # of a meta strip
    return found


def _holds_baked(player: bpy.types.AnimData | bpy.types.NlaStrip) -> bool:
    return player.action is not None and is_baked(player.action)


def _swap_action(armature: bpy.types.Object, action: bpy.types.Action | None, journal: Journal) -> None:
    """Wherever the last one is: active, or pushed down under the animator's layers."""
    if not armature.animation_data:
        journal.on_failure(armature.animation_data_clear)
    animation = armature.animation_data_create()
    journal.set(animation, use_tweak_mode=False)
    journal.remember(animation, "action", "action_slot")
    players = list(filter(_holds_baked, _players(animation)))
    for named in [player.action for player in players if is_renamed(player.action) and player.action.is_editable]:
        journal.set(named, use_fake_user=True)
    if not action:
        animation.action = None if animation in players else animation.action
        return
    if not players and animation.action:
        track = animation.nla_tracks.new()
        journal.on_failure(animation.nla_tracks.remove, track)
        players = [track.strips.new("Crowd", int(action.frame_range[0]), action)]
    for player in players or [animation]:
        is_whole = player != animation and _plays_whole(player)
        journal.remember(player, "action", "action_slot", *(_STRIP_TIMES if is_whole else ()))
        player.action = action
        player.action_slot = action.slots[0]
        if is_whole:
            first, last = action.frame_range
            player.action_frame_end, player.action_frame_start, player.action_frame_end = last, first, last
            player.frame_start_ui = first


def _plays_whole(strip: bpy.types.NlaStrip) -> bool:
    """As when it was pushed down: not trimmed, shifted or scaled since."""
    span = tuple(strip.action.frame_range)
    return span == (strip.action_frame_start, strip.action_frame_end) == (strip.frame_start, strip.frame_end)


def spare_own_actions(armatures: Iterable[bpy.types.Object], journal: Journal) -> None:
    """Of agents that are about to go. Blender would drop the animator's actions on saving."""
    for armature in armatures:
        for player in _players(armature.animation_data):
            if (action := player.action) and action.is_editable and (not is_baked(action) or is_renamed(action)):
                journal.set(action, use_fake_user=True)


def lost_work(scene: bpy.types.Scene, expected: Collection[Member], earlier: Mapping[Member, Baked]) -> list[str]:
    """A notice of the rigs that go with the animator's work on them. Those `expected` stay, or were asked to go."""
    rigs = [(obj, member_of(obj)) for crowd in baked_crowds(scene) for obj in crowd.objects if is_baked(obj)]
    copies = [obj for obj, member in rigs if member and obj != earlier[member].armature]
    going = [baked.armature for member, baked in earlier.items() if member not in expected]
    users = bpy.data.user_map(subset=going, value_types={"OBJECT"}) if going else {}
    worked = [obj for obj in going if _is_worked_on(obj) or not all(map(is_baked, users[obj]))]
    if not (names := sorted(f"'{obj.name}'" for obj in (*worked, *copies))):
        return []
    return [
        f"Your layers, constraints or links on {first_few(names)} went with the rig: a "
        "bake removes duplicates, and agents that are renamed, left out or made instances. Your actions stay in the "
        "file. To keep a rig, make it a hero first."
    ]


def _is_worked_on(armature: bpy.types.Object) -> bool:
    animation = armature.animation_data
    has_actions = any(player.action and not _holds_baked(player) for player in _players(animation))
    has_constraints = armature.constraints or any(bone.constraints for bone in armature.pose.bones)
    return bool(has_actions or has_constraints or (animation and animation.drivers))
