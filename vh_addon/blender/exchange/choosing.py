"""Which of the scene's objects an export holds."""

from collections.abc import Collection
from typing import NamedTuple

import bpy

from ...base.errors import InputError
from ..stored.ownership import INSTANCES, is_baked
from ..utils.attachments import ancestry, deformers_of
from ..utils.evaluation import SHAPES, rendering_objects


class Choice(NamedTuple):
    label: str  # of the file, for messages
    rigs: dict[bpy.types.Object, list[bpy.types.Object]]  # each armature, and the meshes that bend with it
    rigid: list[bpy.types.Object]
    instancers: list[bpy.types.Object]
    agents: Collection[int]  # those who were asked for; empty for everyone

    @property
    def skins(self) -> list[bpy.types.Object]:
        return [obj for skinned in self.rigs.values() for obj in skinned]

    @property
    def objects(self) -> set[bpy.types.Object]:
        return {*self.rigs, *self.rigid, *self.instancers, *self.skins}


def last_skinning(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Return the modifiers that skin it to its last armature. An earlier one only shapes it."""
    modifiers = obj.modifiers if obj.type == "MESH" else ()
    found = [each for each in modifiers if each.type == "ARMATURE" and each.show_render and each.object]
    return [each for each in found if each.object == found[-1].object]


def choose(agents: Collection[int], with_set: bool, agents_only: bool) -> Choice:
    """Choose what renders. Without the set, that is the agents, what hangs on them, and props that the bake moves."""
    scene, label = bpy.context.scene, bpy.data.filepath or "This scene"
    shown = sorted(rendering_objects(), key=lambda obj: obj.name_full)
    known = {obj["vh_agent"] for obj in scene.objects if _is_agent(obj)}
    instancers = [obj for obj in shown if INSTANCES in obj]
    ids = [{each.value for each in instancer.data.attributes["vh_agent"].data} for instancer in instancers]
    if not (known := known.union(*ids)):
        raise InputError(f"{label}: there is no baked crowd to export. Bake it first.")
    if missing := sorted(set(agents) - known):
        gap = min(known) < missing[0] < max(known)
        remedy = "It was removed; leave it out." if gap else f"Give an id from {min(known)} to {max(known)}."
        raise InputError(f"{label}: there is no agent {missing[0]}. {remedy}")

    rigs: dict[bpy.types.Object, list[bpy.types.Object]] = {}
    rigid: list[bpy.types.Object] = []
    for obj in shown:
        if INSTANCES in obj or not (obj.type in SHAPES or obj.instance_collection):
            continue
        rig = next((each.object for each in last_skinning(obj) if each.object.data.bones), None)
        owner = next(filter(_is_agent, [*ancestry(rig), *ancestry(obj)]), None)
        if owner:
            if not rig and obj.type == "MESH" and deformers_of(obj):  # bound to its skin, a cage or a hook
                rig = owner
            is_wanted = (not agents or owner["vh_agent"] in agents) and (rig == owner or not agents_only)
        else:
            is_wanted = not agents_only and (with_set or is_baked(obj))
        if is_wanted:
            (rigs.setdefault(rig, []) if rig else rigid).append(obj)
    rigs = dict(sorted(rigs.items(), key=lambda pair: (not _is_agent(pair[0]), pair[0].get("vh_agent", 0))))
    instancers = [instancer for instancer, own in zip(instancers, ids) if not agents or own.intersection(agents)]
    return Choice(label, rigs, rigid, instancers, agents)


def _is_agent(obj: bpy.types.Object) -> bool:
    return obj.type == "ARMATURE" and isinstance(obj.get("vh_agent"), int)
