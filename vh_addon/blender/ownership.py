"""Telling what a bake made from what the user made, and removing only the first."""

from typing import TypeVar

import bpy

from .understudies import set_sources_hidden

MARK = "vh_bake"  # a custom property on all that a bake makes; its value is the version of the bake's layout
_VERSION = 1

Block = TypeVar("Block", bound=bpy.types.ID)


class Made:
    """The data of a bake under way. It gets its real names once the last bake has given them up."""

    def __init__(self) -> None:
        self._names: dict[bpy.types.ID, str] = {}

    def add(self, block: Block, name: str) -> Block:
        block[MARK] = _VERSION
        self._names[block] = name
        return block

    def take_names(self) -> None:
        for block, name in self._names.items():
            if _exists(block) and block.name != name:
                block.name = name

    def discard(self) -> None:
        bpy.data.batch_remove([block for block in self._names if _exists(block)])


def _exists(block: bpy.types.ID) -> bool:
    """A variant that nobody wears is cleared away with the last bake."""
    try:
        return bool(block.name)
    except ReferenceError:
        return False


def is_baked(block: bpy.types.ID) -> bool:
    return MARK in block


def baked_crowds(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    return [collection for collection in scene.collection.children_recursive if is_baked(collection)]


def clear_bake(scene: bpy.types.Scene) -> int:
    """Remove the scene's baked crowd, and return how many agents it had. What the user added or reused stays."""
    crowds = baked_crowds(scene)
    set_sources_hidden(crowds, False)
    for crowd in crowds:
        for obj in crowd.objects:
            if not is_baked(obj) and obj.name not in scene.collection.objects:
                scene.collection.objects.link(obj)
        for child in crowd.children:
            if not is_baked(child) and child.name not in scene.collection.children:
                scene.collection.children.link(child)
    objects = {obj for crowd in crowds for obj in crowd.objects if is_baked(obj)}
    for obj in scene.objects:
        if obj.parent in objects and obj not in objects:
            obj.parent, obj.matrix_world = None, obj.matrix_world.copy()
    agents = sum("vh_agent" in obj for obj in objects)
    bpy.data.batch_remove([*objects, *crowds])
    _remove_unused()
    return agents


def _remove_unused() -> None:
    """Each round frees what the last one's data used: meshes, then materials, node groups and images."""
    data = bpy.data
    kinds = (data.actions, data.armatures, data.meshes, data.materials, data.node_groups, data.images, data.texts)
    heard = (data.speakers, data.sounds)
    while unused := [block for kind in (*kinds, *heard) for block in kind if is_baked(block) and block.users == 0]:
        data.batch_remove(unused)
