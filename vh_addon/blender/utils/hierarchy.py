"""Which objects go together: children go with their parent, and a skin with its armature."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import bpy

from .attachments import ancestry
from .references import reachable


def armature_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """Return the armature that deforms or carries an object, or None."""
    for modifier in obj.modifiers:
        if modifier.type == "ARMATURE" and modifier.object:
            return modifier.object
    if obj.parent is None:
        return None
    return obj.parent if obj.parent.type == "ARMATURE" else armature_of(obj.parent)


class Hierarchy:
    """The children of each object, found once. Blender's own `children` searches the whole file on each call."""

    def __init__(self, objects: Iterable[bpy.types.Object]) -> None:
        self.children: defaultdict[bpy.types.Object | None, list[bpy.types.Object]] = defaultdict(list)
        present = set(objects)
        for obj in sorted(present, key=lambda obj: obj.name):
            rig = armature_of(obj)
            is_under_rig = obj.parent and rig in (obj.parent, armature_of(obj.parent))
            holder = rig if rig and not is_under_rig and obj not in ancestry(rig.parent) else obj.parent
            self.children[holder if holder in present else None].append(obj)

    def of(self, head: bpy.types.Object, apart: Collection[bpy.types.Object] = ()) -> list[bpy.types.Object]:
        """Return the head and all below it, less the families of those that stand apart."""
        return reachable([head], lambda member: (child for child in self.children[member] if child not in apart))


def layers_in(layer: bpy.types.LayerCollection) -> list[bpy.types.LayerCollection]:
    """Return the layer collections within it, at any depth, parents first."""
    return [each for child in layer.children for each in (child, *layers_in(child))]


def is_open(collection: bpy.types.Collection) -> bool:
    """Whether what the collection holds can be changed."""
    return collection.is_editable and not collection.override_library
