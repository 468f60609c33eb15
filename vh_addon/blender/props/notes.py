"""The settings of locks and notes, stored under `scene.vh`. An agent is held by its group's name and its number."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty

from ...base.names import fold
from ...shot.limits import MOST_AGENTS
from ...shot.model import Clip
from ...shot.notes import Lock, Member, Note
from ..scene.names import body_names, group_names
from ..scene.place_objects import is_place, shape_of
from ..stored.ownership import is_baked
from .characters import CastChoice
from .property_types import described, file_path, row_number, scene_object, suggested, switch, vector
from .settings import with_settings

WHOLE_GROUP = -1
ASKS = [
    ("REMOVE", "Remove", "Leave the agent out", "X", 1),
    ("MOVE", "Move", "Shift its whole path", "CURSOR", 2),
    ("RETIME", "Retime", "Make it earlier, later, faster or slower", "TIME", 4),
    ("PATH", "Path", "Have it walk along a curve", "CURVE_DATA", 8),
    ("CHARACTER", "Character", "Have another character play it", "USER", 16),
    ("CLIPS", "Clip", "Give it other clips", "ACTION", 32),
    ("LOOK", "Look", "Have it look at something", "HIDE_OFF", 64),
    ("HERO", "Hero", "Hand it over, so that no bake touches it again", "SOLO_ON", 128),
]
LOOKS = [
    ("CAMERA", "Camera", "The scene's camera"),
    ("OBJECT", "Object", "An object or a place"),
    ("AGENT", "Agent", "Another agent"),
    ("GROUP", "Group", "The nearest of a group or a kind"),
    ("POINT", "Point", "A point in the scene"),
]


def group_named(scene: bpy.types.Scene, name: str) -> Any:
    """Find a group's settings by name, whatever its capitals."""
    return next((group for group in scene.vh.groups if fold(group.name) == fold(name)), None)


def is_in_shot(scene: bpy.types.Scene, name: str, number: int) -> bool:
    """Whether the group `name` has an agent `number`, from 0. A replay's count is in its file, so any number passes."""
    group = group_named(scene, name)
    return group is not None and (group.replays or number < group.count)


def action_names(scene: bpy.types.Scene) -> list[str]:
    """List the actions that a note may name: this file's, and those found in characters' files."""
    in_files = [name for character in scene.vh.characters for name in character.found_actions.splitlines()]
    return [*(action.name for action in bpy.data.actions if not is_baked(action)), *in_files]


def _group_name() -> Any:
    return suggested("Group", "The agent's group", lambda self: group_names(self.id_data))


def _agent_number(least: int = 0) -> Any:
    return IntProperty(min=least, max=MOST_AGENTS, **described("Number", "Its number within its group, from 0"))


class VH_PG_lock_entry(bpy.types.PropertyGroup):
    group: _group_name()
    number: _agent_number(WHOLE_GROUP)


@with_settings(Lock)
class VH_PG_lock(bpy.types.PropertyGroup):
    entries: CollectionProperty(type=VH_PG_lock_entry, name="Groups and Agents")
    active_entry: row_number("Active Entry")
    others: switch("Lock All Others", "Those who are listed are simulated again, and everyone else is locked")

    @property
    def is_set(self) -> bool:
        return bool(self.others or self.use_before or self.entries)

    @property
    def listed(self) -> set[Member]:
        return {Member(entry.group, entry.number) for entry in self.entries}

    def relist(self, members: Iterable[Member]) -> None:
        self.entries.clear()
        for member in members:
            entry = self.entries.add()
            entry.group, entry.number = member

    def locked_among(self, members: Iterable[Member]) -> list[Member]:
        listed = self.listed
        return [each for each in members if bool({each, Member(each.group, WHOLE_GROUP)} & listed) != self.others]

    def release(self) -> None:
        self.entries.clear()
        self.others = self.use_before = False


@with_settings(Clip)
class VH_PG_note_clip(bpy.types.PropertyGroup):
    role: suggested("Role", "The role whose clips it replaces", lambda _: ["idle", "walk", "run"], default="walk")
    file: file_path("A BVH, FBX, glTF or .blend file. Without one, an action of the agent's character")
    action: suggested("Action", "The action's name", lambda self: [] if self.file else action_names(self.id_data))


@with_settings(Note)
class VH_PG_note(CastChoice, bpy.types.PropertyGroup):
    group: _group_name()
    number: _agent_number()
    mute: switch("Mute", "Bake as if this note had not been given")
    asks: EnumProperty(items=ASKS, **described("Asks", "What the note changes", options={"ENUM_FLAG"}))
    move: vector("Move", "How far its path is shifted, in metres")
    path: scene_object("Path", "The line that it walks", lambda obj: is_place(obj) and shape_of(obj) == "PATH")
    clips: CollectionProperty(type=VH_PG_note_clip, name="Clips")
    look_at: EnumProperty(items=LOOKS, **described("Look At", "What it looks at"))
    target: scene_object("Target", "The object or place that it looks at")
    target_group: suggested("Group", "The group that it looks at", lambda self: body_names(self.id_data))
    target_number: _agent_number()
    point: vector("Point", "Where it looks, in metres")

    @property
    def member(self) -> Member:
        return Member(self.group, self.number)
