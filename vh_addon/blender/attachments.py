"""Which objects belong to an armature's character, and what holds each to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import bpy

# By a modifier that bends one object along with another: its setting for that other.
_DEFORMERS = {
    **dict.fromkeys(("ARMATURE", "CURVE", "HOOK", "LATTICE", "MESH_DEFORM"), "object"),
    **dict.fromkeys(("SHRINKWRAP", "SURFACE_DEFORM"), "target"),
    "WARP": "object_to",
}
_CARRYING = ("ARMATURE", "CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS")

Hold = tuple[bpy.types.Object, str]  # an object, and one of its bones or ""


def ancestry(obj: bpy.types.Object | None) -> Iterator[bpy.types.Object]:
    while obj:
        yield obj
        obj = obj.parent


def active_constraints(owner: bpy.types.Object | bpy.types.PoseBone) -> list[bpy.types.Constraint]:
    return [each for each in owner.constraints if each.enabled and each.influence]


def aims_of(constraint: bpy.types.Constraint) -> list[Hold]:
    aims = [each for each in getattr(constraint, "targets", [constraint]) if getattr(each, "target", None)]
    return [(each.target, getattr(each, "subtarget", "")) for each in aims]


def deformers_of(obj: bpy.types.Object) -> list[Hold]:
    """What bends it."""
    modifiers = [each for each in obj.modifiers if each.type in _DEFORMERS]
    found = [
        (getattr(each, _DEFORMERS[each.type]), getattr(each, "subtarget", getattr(each, "bone_to", "")))
        for each in modifiers
    ]
    if obj.type == "CURVES":
        found.append((obj.data.surface, ""))
    if obj.parent_type in ("LATTICE", "ARMATURE"):
        found.append((obj.parent, ""))
    return [hold for hold in found if hold[0]]


def skinning(obj: bpy.types.Object, rig: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.object == rig]


def holding_bone(obj: bpy.types.Object, rig: bpy.types.Object) -> str | None:
    for link in ancestry(obj):
        bones = [c.subtarget for c in active_constraints(link) if c.type == "CHILD_OF" and c.target == rig]
        if link.parent == rig and link.parent_type == "BONE":
            bones.append(link.parent_bone)
        if bone := next((bone for bone in bones if bone in rig.data.bones), None):
            return bone
    return None


def followers(heads: Iterable[bpy.types.Object], objects: Iterable[bpy.types.Object]) -> set[bpy.types.Object]:
    """The heads, and all of the objects that hang from them, or that they carry or bend, at any remove."""
    led = defaultdict(list)
    for obj in objects:
        carriers = [aim for each in active_constraints(obj) if each.type in _CARRYING for aim in aims_of(each)]
        for leader in (obj.parent, *(holder for holder, _ in (*carriers, *deformers_of(obj)))):
            led[leader].append(obj)
    found = list(heads)
    for obj in found:
        found += led.pop(obj, ())
    return set(found)


def hair_systems(obj: bpy.types.Object) -> list[bpy.types.ParticleSystem]:
    """Those that render."""
    systems = [each.particle_system for each in obj.modifiers if each.type == "PARTICLE_SYSTEM" and each.show_render]
    return [system for system in systems if system.settings.type == "HAIR"]


def rendered_objects(collection: bpy.types.Collection) -> Iterator[bpy.types.Object]:
    if not collection.hide_render:
        yield from collection.objects
        for child in collection.children:
            yield from rendered_objects(child)
