"""The names that a scene's shot knows: of groups, kinds, ground labels and objects."""

import bpy

from ...base.names import fold
from ...shot.things import KINDS, USER
from ..stored.ownership import is_baked
from .place_objects import is_place


def group_names(scene: bpy.types.Scene) -> list[str]:
    """Return the names of the scene's groups, in order."""
    return [group.name for group in scene.vh.groups]


def label_names(scene: bpy.types.Scene) -> list[str]:
    """Return the names of the scene's ground labels, in order."""
    return [label.name for label in scene.vh.labels]


def kind_names(scene: bpy.types.Scene) -> list[str]:
    """Return the built-in kinds, and then those that the scene's groups and objects are given."""
    given = [each.kind.strip() for each in (*scene.vh.groups, *scene.vh.things)]
    return list(dict.fromkeys([*KINDS, *filter(None, given)]))


def body_names(scene: bpy.types.Scene) -> list[str]:
    """Return the names of the targets that are not objects of the scene."""
    vehicles = [thing.name for thing in scene.vh.things if thing.replays]
    return [*group_names(scene), *vehicles, *kind_names(scene), USER]


def object_names(scene: bpy.types.Scene, places: bool) -> list[str]:
    """Return the names of the objects that no bake made, with or without the places."""
    return [obj.name for obj in scene.objects if not is_baked(obj) and (places or not is_place(obj))]


def object_named(scene: bpy.types.Scene, name: str) -> bpy.types.Object | None:
    """Find the object that a target names. As in a shot file, a group or a kind of that name wins over it."""
    return None if fold(name) in map(fold, body_names(scene)) else scene.objects.get(name)
