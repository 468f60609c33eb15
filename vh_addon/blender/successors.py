"""An agent that is baked again gets new meshes, which take over what the animator did with the old ones."""

from collections.abc import Iterable

import bpy

from .copies import likeness
from .journal import Journal
from .ownership import baked_crowds, is_baked
from .rebaking import Baked


def pass_on(scene: bpy.types.Scene, agents: Iterable[tuple[Baked, Baked]], journal: Journal) -> None:
    """Their collections, their children, and the constraints and modifiers that aim at them. Pairs are (old, new)."""
    pairs = {part: (old, new) for old, new in agents for part in old.parts}
    if not pairs:
        return

    def successor(part: bpy.types.Object) -> bpy.types.Object | None:
        alike = [each for each in pairs[part][1].parts if each.type == part.type]
        return max(alike, key=lambda each: likeness(each.name, part.name), default=None)

    crowds = baked_crowds(scene)
    for collection in (*bpy.data.collections, *(each.collection for each in bpy.data.scenes)):
        if collection.is_editable and not collection.override_library and collection not in crowds:
            held, wanted = set(collection.objects), list[bpy.types.Object | None]()
            for part in filter(pairs.__contains__, collection.objects):
                old, new = pairs[part]
                wanted += new.parts if held.issuperset(old.parts) else [successor(part)]
            for part in dict.fromkeys(each for each in wanted if each and each not in held):
                journal.link(collection.objects, part)
    for obj in (obj for obj in bpy.data.objects if obj.is_editable and not is_baked(obj)):
        if obj.parent in pairs and (parent := successor(obj.parent)):
            offset, kind = obj.matrix_parent_inverse.copy(), obj.parent_type
            journal.set(obj, parent=parent, parent_type=kind, matrix_parent_inverse=offset)
        for holder in (*obj.constraints, *obj.modifiers):
            for name in ("target", "object"):
                if (part := getattr(holder, name, None)) in pairs and (target := successor(part)):
                    journal.set(holder, **{name: target})
