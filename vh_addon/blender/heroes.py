"""Agents that have been handed over to the animator. No bake changes or removes them."""

import bpy

from ..shot.model import Shot
from ..shot.notes import Member
from .animation import actions_of
from .journal import Journal
from .ownership import MARK
from .rebaking import Baked, member_of

_HERO = "vh_hero"  # on the armature
PATH = "vh_hero_path"  # on the armature: the path that it was handed over with, as `hero_paths.py` writes it
_COLLECTION = "Heroes"


def heroes_of(scene: bpy.types.Scene, shot: Shot) -> dict[Member, bpy.types.Object]:
    """Those that the shot still has a note for. Any other is an object of the scene, like the rest."""
    noted = shot.heroes
    found = ((member_of(obj), obj) for obj in scene.objects if _HERO in obj) if noted else ()
    return {member: obj for member, obj in found if member and member in noted}


def former_heroes(scene: bpy.types.Scene, shot: Shot) -> list[str]:
    """Notices of those that `retire` is about to leave in the scene, with no note to remove them from the crowd."""
    noted = shot.heroes | shot.removed
    return [
        f"'{obj.name}' was a hero, and no note names it now. It stays as an object of the scene, and may stand inside "
        "its newly baked agent. Delete it, or give that agent the note `remove`."
        for obj in scene.objects
        if _HERO in obj and member_of(obj) not in noted
    ]


def hand_over(scene: bpy.types.Scene, agent: Baked, path: str, crowd: bpy.types.Collection, journal: Journal) -> None:
    home = next((each for each in scene.collection.children if _HERO in each), None)
    if not home:
        home = bpy.data.collections.new(_COLLECTION)
        journal.on_failure(bpy.data.collections.remove, home)
        home[_HERO] = 1
        scene.collection.children.link(home)
    copies: dict[bpy.types.ID, bpy.types.ID] = {}
    for obj in agent.objects:
        if home not in obj.users_collection:
            journal.link(home.objects, obj)
        crowd.objects.unlink(obj)
        if obj.data.users > 1:  # so that it can be edited alone
            journal.set(obj, data=copies.setdefault(obj.data, obj.data.copy()))
        for block in (obj, obj.data, *actions_of(obj)):
            journal.remember_marks(block)
            block.pop(MARK, None)
    agent.armature[_HERO], agent.armature[PATH] = 1, path


def retire(scene: bpy.types.Scene, shot: Shot, journal: Journal) -> None:
    """A hero whose note is gone keeps its objects, but gives up its place in the crowd."""
    for obj in scene.objects:
        if _HERO in obj and member_of(obj) not in shot.heroes:
            journal.remember_marks(obj)
            for key in (_HERO, PATH, "vh_agent", "vh_group", "vh_number"):
                obj.pop(key, None)
