"""A copy of a scene shares the original's behaviour trees, whose pointers lead to the original's objects."""

from collections.abc import Iterator
from typing import Any

import bpy

from ...base.names import fold, without_number
from ..scene.place_objects import is_place
from ..stored.ownership import is_baked
from . import edits
from .wiring import levels, own_nodes


def counterpart(obj: bpy.types.Object) -> bpy.types.Object:
    """Return the open scene's own copy of another scene's object, if it has one; and else the object itself."""
    scene = bpy.context.scene
    if len(bpy.data.scenes) == 1 or scene.objects.get(obj.name) == obj:
        return obj
    owners = [each for each in bpy.data.scenes if each.objects.get(obj.name) == obj]
    alike = [each for each in scene.objects if _likeness(obj, each)] if owners else []
    copies = [each for each in alike if all(owner.objects.get(each.name) != each for owner in owners)]
    distances = {each: (obj.matrix_world.translation - each.matrix_world.translation).length for each in copies}
    return min(copies, key=lambda each: (-_likeness(obj, each), distances[each], each.name), default=obj)


def name_in_original(obj: bpy.types.Object) -> str | None:
    """Return the name that a Full Copy's object had before Blender numbered it, as scripts, files and events use it."""
    if len(bpy.data.scenes) == 1 or (name := without_number(obj.name)) == obj.name:
        return None
    original = bpy.data.objects.get(name)
    return name if original and counterpart(original) == obj else None


def _likeness(obj: bpy.types.Object, other: bpy.types.Object) -> int:
    """Score `other` as a copy of `obj`. A place's copy has the same seed name, whatever it is called."""
    if (obj.type, is_place(obj), is_baked(obj)) != (other.type, is_place(other), is_baked(other)):
        return 0
    seeds = {each.vh.seeded_as for each in (obj, other)} if is_place(obj) else {""}
    if len(seeds) == 2 and all(seeds):
        return 0
    return 2 * all(seeds) + (without_number(obj.name) == without_number(other.name))


def trees_of(scene: bpy.types.Scene) -> set[bpy.types.NodeTree]:
    return {level for group in scene.vh.groups if group.tree for level in levels(group.tree)}


def values_in(tree: bpy.types.NodeTree) -> Iterator[Any]:
    yield from (value for node in own_nodes(tree) for value in node.settings)
    yield from (parameter.default for parameter in tree.parameters)


def sharing_advice(obj: bpy.types.Object, tree: bpy.types.NodeTree) -> str | None:
    """Say what to do about an object that another scene's crowd needs the tree to go on naming."""
    scene = bpy.context.scene
    if len(bpy.data.scenes) == 1 or scene.objects.get(obj.name) == obj:
        return None
    users = (each for each in bpy.data.scenes if each.objects.get(obj.name) == obj and tree in trees_of(each))
    if not (other := next(users, None)):
        return None
    return (
        f"'{obj.name}' is in scene '{other.name}', which shares this behaviour, and has no copy here. Link it to this "
        "scene; or give the group a copy of the tree, and choose another object in that."
    )


def rename_in_trees(scene: bpy.types.Scene, old: str, new: str, kinds: tuple[str, ...]) -> None:
    """Rename a group or a label wherever a value of these `kinds` names it in a behaviour tree.

    Other scenes keep the old name, so this one first gets copies of shared trees.
    """

    def uses(tree: bpy.types.NodeTree) -> list[Any]:
        return [value for value in values_in(tree) if value.kind in kinds and fold(value.text) == fold(old)]

    foreign = set().union(*(trees_of(each) for each in bpy.data.scenes if each != scene))
    shared = {tree for tree in trees_of(scene) & foreign if tree.is_editable and any(map(uses, levels(tree)))}
    with edits.quietly():
        copies = {tree: tree.copy() for tree in shared}
        for group in scene.vh.groups:
            if group.tree in copies:
                group.tree = copies[group.tree]
        for tree in (tree for tree in edits.behaviour_trees() if tree.is_editable and tree not in foreign):
            for node in own_nodes(tree):
                if getattr(node, "inner", None) in copies:
                    node.inner = copies[node.inner]
            for value in uses(tree):
                value.rename(value.text, new)
