"""Renaming. Groups and labels are held by name, so a new name is passed on to its users."""

from collections.abc import Iterator
from typing import Any

import bpy

from ...base.names import fold
from ..nodes.sharing import rename_in_trees
from .property_types import hidden_text

_SORTS = {"target": ("target", "body"), "label": ("label",)}  # of the parameters that may hold each


class Renamable:
    known_as: hidden_text("The name that its users hold")


def renamed(item: Any, others: bpy.types.bpy_prop_collection, sort: str) -> None:
    """Pass on the new name of a "target" or a "label". While it is empty or another's, users keep the last good one."""
    scene, old, new = item.id_data, item.known_as, item.name.strip()
    if not new or any(other != item and fold(other.known_as) == fold(new) for other in others):
        return
    item.known_as = new
    if old and old != new:
        for holder, name in _uses(scene, sort):
            if fold(getattr(holder, name)) == fold(old):
                setattr(holder, name, new)
        if sort == "target" and any("vh_group" in obj for obj in scene.objects):
            from ..stored.renamed_agents import rename_agents
            from ..update.scene_copies import make_own

            make_own(scene)
            rename_agents(scene, old, new)
        for argument in _arguments(scene):
            argument.rename_in_text(old, new)
        rename_in_trees(scene, old, new, (*_SORTS[sort], "any"))


def _arguments(scene: bpy.types.Scene) -> Iterator[Any]:
    for group in scene.vh.groups:
        for holder in (group, *group.controllers, *group.strategies):
            for argument in holder.arguments:
                yield from (argument, *argument.arguments)


def _uses(scene: bpy.types.Scene, sort: str) -> Iterator[tuple[Any, str]]:
    settings = scene.vh
    yield from ((argument, "word") for argument in _arguments(scene) if argument.sort in _SORTS[sort])
    if sort == "label":
        yield from ((cost, "label") for group in settings.groups for cost in group.costs)
    else:
        sides = [side for contact in settings.contacts for side in (contact.first, contact.second)]
        yield from ((body, "word") for body in (settings.user, *sides, *(line.hero for line in settings.sightlines)))
        yield from ((each, "group") for each in (*settings.lock.entries, *settings.notes))
        yield from ((note, "target_group") for note in settings.notes)
