"""What the user says is no part of the set, and what is."""

from collections.abc import Iterable

import bpy

from ..stored.lookup import Lookup
from ..stored.ownership import is_baked
from ..utils.hierarchy import Hierarchy


def find_left_out(names: Iterable[str], lookup: Lookup) -> set[bpy.types.Object]:
    """Find the named objects and those of the named collections, each with its children.

    One that is only instanced is in no scene, so the whole file is searched.
    """
    if not (names := list(names)):
        return set()
    objects = [obj for obj in bpy.data.objects if not is_baked(obj)]
    collections = [each for each in bpy.data.collections if not is_baked(each)]
    known = dict.fromkeys([*lookup.objects, *(each.name for each in (*collections, *objects))])
    found = {lookup.name(name, known, "object or collection", "", "for `leave_out`, the scene") for name in names}
    heads = [obj for obj in objects if obj.name in found]
    heads += [obj for each in collections if each.name in found for obj in each.all_objects]
    hierarchy, left_out = Hierarchy(objects), set()
    while heads:
        if (head := heads.pop()) not in left_out:
            left_out.add(head)
            heads += hierarchy.children[head]
            # Blender credits a nested instance to the outermost object, so the inner one is known by its contents.
            if head.instance_collection and lookup.objects.get(head.name) != head:
                heads += head.instance_collection.all_objects
    return left_out


def find_set_collection(scene: bpy.types.Scene, name: str, lookup: Lookup) -> bpy.types.Collection | None:
    collections = {each.name: each for each in scene.collection.children_recursive if not is_baked(each)}
    return collections.get(lookup.name(name, collections, "collection", "", "for `set_collection`, the scene"))
