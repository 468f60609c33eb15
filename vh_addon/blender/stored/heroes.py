"""Agents that have been handed over to the animator. No bake changes or removes them."""

from functools import cache

import bpy

from ...shot.model import Shot
from ...shot.notes import Member
from ..utils.animated import actions_of
from ..utils.hierarchy import is_open
from ..utils.journal import Journal
from .baked_agents import BakedAgent, member_of
from .copies import copies_among
from .ownership import CROWD, HERO, MARK, MEMBER_MARKS, without_other_shots

PATH = "vh_hero_path"  # on the armature: the path that it was handed over with, as `hero_paths.py` writes it
TIMING = "vh_hero_timing"  # and the frame rate that its keys were last right for, and how many frames they spanned
_COLLECTION = "Heroes"


def own_heroes(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Return the armatures of the scene's heroes, but not another shot's, nor the animator's duplicates."""
    found = [obj for obj in scene.objects if HERO in obj]
    found = without_other_shots(scene, found) if found else found
    copies = copies_among(found, member_of)
    return [obj for obj in found if obj not in copies and obj.library == scene.library]


def heroes_of(scene: bpy.types.Scene, shot: Shot) -> dict[Member, bpy.types.Object]:
    """Return the armatures of the heroes that the shot still has a note for. Any other is a plain scene object."""
    noted = shot.heroes
    found = ((member_of(obj), obj) for obj in own_heroes(scene)) if noted else ()
    return {member: obj for member, obj in found if member and member in noted}


def former_hero_notices(scene: bpy.types.Scene, shot: Shot) -> list[str]:
    """Return notices of heroes that `retire` is about to leave in the scene, with no note to remove their agents."""
    noted = shot.heroes | shot.removed
    return [
        f"'{obj.name}' was a hero, and no note names it now. It stays as an object of the scene, and may stand inside "
        "its newly baked agent. Delete it, or give that agent the note `remove`."
        for obj in own_heroes(scene)
        if member_of(obj) not in noted
    ]


def _heroes_collection(scene: bpy.types.Scene) -> bpy.types.Collection | None:
    """Find the scene's collection of heroes, but not one that holds another shot's alone."""
    own = set(own_heroes(scene))
    for collection in (each for each in scene.collection.children if HERO in each and is_open(each)):
        held = [obj for obj in collection.objects if HERO in obj]
        if not held or own.intersection(held):
            return collection
    return None


def hand_over(
    scene: bpy.types.Scene, agent: BakedAgent, path: str, crowd: bpy.types.Collection, journal: Journal
) -> None:
    """Make a baked agent a hero: move it from `crowd` to the heroes' collection, with data of its own."""
    if not (collection := _heroes_collection(scene)):
        collection = bpy.data.collections.new(_COLLECTION)
        journal.on_failure(bpy.data.collections.remove, collection)
        collection[HERO] = 1
        scene.collection.children.link(collection)
    copy_of = cache(lambda data: data.copy())
    for obj in agent.objects:
        if collection not in obj.users_collection:
            journal.link(collection.objects, obj)
        crowd.objects.unlink(obj)
        if obj.data and obj.data.users > 1:  # so that it can be edited alone
            journal.set(obj, data=copy_of(obj.data))
        for block in filter(None, (obj, obj.data, *actions_of(obj))):
            journal.drop_marks(block, MARK, CROWD)
    agent.armature[HERO], agent.armature[PATH], agent.armature[CROWD] = 1, path, scene[CROWD]


def retire(scene: bpy.types.Scene, shot: Shot, journal: Journal) -> None:
    """Unmark the heroes whose notes are gone. Each keeps its objects, but gives up its place in the crowd."""
    for obj in own_heroes(scene):
        if member_of(obj) not in shot.heroes:
            journal.drop_marks(obj, HERO, PATH, TIMING, CROWD, *MEMBER_MARKS)
