"""The names that seed groups and places. Each is fixed once its crowd is seen, so that renaming changes nobody."""

from itertools import chain, count
from typing import Any

import bpy

from ..scene.place_objects import scene_places


def group_seed_names(scene: bpy.types.Scene) -> list[str]:
    """Return each group's seed name. A new group may have the name that seeds an older one, but not its people."""
    groups, found = scene.vh.groups, list[str]()
    fixed = {group.seeded_as for group in groups}
    for group in groups:
        name = group.name.strip()
        spares = chain([name], (f"{name} {number}" for number in count(2)))
        free = (each for each in spares if each not in fixed and each not in found)
        found.append(group.seeded_as or (name and next(free)))
    return found


def fix_seed_names(scene: bpy.types.Scene) -> None:
    """Store the seed name of each group and place that has none yet."""
    if not scene.is_editable:
        return
    places: list[tuple[Any, str]] = [(obj.vh, obj.name) for obj in scene_places(scene) if obj.is_editable]
    for settings, name in (*zip(scene.vh.groups, group_seed_names(scene)), *places):
        if not settings.seeded_as:
            settings.seeded_as = name


def _fix_all(*_: object) -> None:
    """A saved file may have been baked from the command line."""
    for scene in bpy.data.scenes:
        if scene.is_property_set("vh") and scene.vh.groups:
            fix_seed_names(scene)


def register() -> None:
    for handlers in (bpy.app.handlers.load_post, bpy.app.handlers.save_pre):
        if _fix_all not in handlers:
            handlers.append(bpy.app.handlers.persistent(_fix_all))


def unregister() -> None:
    for handlers in (bpy.app.handlers.load_post, bpy.app.handlers.save_pre):
        if _fix_all in handlers:
            handlers.remove(_fix_all)
