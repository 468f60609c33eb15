"""Which objects go together: children go with their parent, and a skin with its armature."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import bpy


def armature_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """The one that deforms or carries it."""
    for modifier in obj.modifiers:
        if modifier.type == "ARMATURE" and modifier.object:
            return modifier.object
    if obj.parent is None:
        return None
    return obj.parent if obj.parent.type == "ARMATURE" else armature_of(obj.parent)


class Hierarchy:
    """Blender's own `children` searches the whole file on each call."""

    def __init__(self, objects: Iterable[bpy.types.Object]) -> None:
        self.children: defaultdict[bpy.types.Object | None, list[bpy.types.Object]] = defaultdict(list)
        present = set(objects)
        for obj in sorted(present, key=lambda obj: obj.name):
            rig = armature_of(obj)
            is_loose_skin = rig and not (obj.parent and rig in (obj.parent, armature_of(obj.parent)))
            holder = rig if is_loose_skin and not _hangs_from(rig, obj) else obj.parent
            self.children[holder if holder in present else None].append(obj)

    def of(self, head: bpy.types.Object, apart: Collection[bpy.types.Object] = ()) -> list[bpy.types.Object]:
        """The head and all below it, less the families of those that stand apart."""
        family = [head]
        for member in family:
            family += [child for child in self.children[member] if child not in apart and child != head]
        return family


def _hangs_from(obj: bpy.types.Object, ancestor: bpy.types.Object) -> bool:
    return obj.parent is not None and (obj.parent == ancestor or _hangs_from(obj.parent, ancestor))
