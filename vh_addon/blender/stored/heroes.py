"""Agents that have been handed over to the animator. No bake changes or removes them."""

import bpy

from ...shot.model import Shot
from ...shot.notes import Member
from ..utils.animated import actions_of
from ..utils.journal import Journal
from .baked_agents import BakedAgent, member_of
from .copies import agent_identity, copies_among
from .ownership import CROWD, HERO, MARK, MEMBER_MARKS, without_guests

PATH = "vh_hero_path"  # on the armature: the path that it was handed over with, as `hero_paths.py` writes it
TIMING = "vh_hero_timing"  # and the frame rate that its keys were last right for, and how many frames they spanned
_COLLECTION = "Heroes"


def own_heroes(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Their armatures. Not another shot's, nor the animator's duplicates."""
    found = [obj for obj in scene.objects if HERO in obj]
    found = without_guests(scene, found) if found else found
    copies = copies_among(found, agent_identity)
    return [obj for obj in found if obj not in copies and obj.library == scene.library]


def heroes_of(scene: bpy.types.Scene, shot: Shot) -> dict[Member, bpy.types.Object]:
    """Those that the shot still has a note for. Any other is an object of the scene, like the rest."""
    noted = shot.heroes
    found = ((member_of(obj), obj) for obj in own_heroes(scene)) if noted else ()
    return {member: obj for member, obj in found if member and member in noted}


def former_heroes(scene: bpy.types.Scene, shot: Shot) -> list[str]:
    """Notices of those that `retire` is about to leave in the scene, with no note to remove them from the crowd."""
    noted = shot.heroes | shot.removed
    return [
        f"'{obj.name}' was a hero, and no note names it now. It stays as an object of the scene, and may stand inside "
        "its newly baked agent. Delete it, or give that agent the note `remove`."
        for obj in own_heroes(scene)
        if member_of(obj) not in noted
    ]


def hero_home(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    """Not one that holds another shot's heroes alone."""
    own = set(own_heroes(scene))
    for home in (each for each in scene.collection.children if HERO in each and each.is_editable):
        held = [obj for obj in home.objects if HERO in obj]
        if (not held or own.intersection(held)) and not home.override_library:
            return home
    return None


def hand_over(
    scene: bpy.types.Scene, agent: BakedAgent, path: str, crowd: bpy.types.Collection, journal: Journal
) -> None:
    home = hero_home(scene)
    if not home:
        home = bpy.data.collections.new(_COLLECTION)
        journal.on_failure(bpy.data.collections.remove, home)
        home[HERO] = 1
        scene.collection.children.link(home)
    copies: dict[bpy.types.ID, bpy.types.ID] = {}
    for obj in agent.objects:
        if home not in obj.users_collection:
            journal.link(home.objects, obj)
        crowd.objects.unlink(obj)
        if obj.data and obj.data.users > 1:  # so that it can be edited alone
            if obj.data not in copies:
                copies[obj.data] = obj.data.copy()
            journal.set(obj, data=copies[obj.data])
        for block in filter(None, (obj, obj.data, *actions_of(obj))):
            journal.remember_marks(block)
            for key in (MARK, CROWD):
                block.pop(key, None)
    agent.armature[HERO], agent.armature[PATH], agent.armature[CROWD] = 1, path, scene[CROWD]


def retire(scene: bpy.types.Scene, shot: Shot, journal: Journal) -> None:
    """A hero whose note is gone keeps its objects, but gives up its place in the crowd."""
    for obj in own_heroes(scene):
        if member_of(obj) not in shot.heroes:
            journal.remember_marks(obj)
            for key in (HERO, PATH, TIMING, CROWD, *MEMBER_MARKS):
                obj.pop(key, None)
