"""Which armature an action was made for. Its keys count from that one's rest pose, and distort any other."""

from typing import NamedTuple

import bpy
import numpy as np

from ...base.errors import InputError
from ...base.names import without_number
from ..utils.animated import actions_of
from .rig_relations import bone_channel
from .sources import Source

_SAME_AXES, _SAME_PLACE = 0.03, 0.01  # radians, and a fraction of the skeleton's size


class ActionMatch(NamedTuple):
    """How well an armature fits an action. The greatest is the likeliest."""

    plays: bool
    is_named: bool
    keyed_bones: int


def slot_curves(action: bpy.types.Action | None, slot: bpy.types.ActionSlot | None) -> list[bpy.types.FCurve]:
    if action is None or slot is None:
        return []
    bags = [strip.channelbag(slot) for layer in action.layers for strip in layer.strips]
    return [curve for bag in bags if bag for curve in bag.fcurves if curve.keyframe_points or curve.sampled_points]


def keyed_bones(curves: list[bpy.types.FCurve]) -> set[str]:
    return {bone_channel(path)[0] for path in {curve.data_path for curve in curves}} - {""}


def named_slot(action: bpy.types.Action, obj: bpy.types.Object, name: str) -> bpy.types.ActionSlot | None:
    """Return the slot that the object plays, or that was made for it."""
    playing = obj.animation_data
    if playing and playing.action == action and playing.action_slot:
        return playing.action_slot
    slots = {slot.name_display: slot for slot in action.slots if slot.target_id_type == "OBJECT"}
    return slots.get(obj.name) or slots.get(name)


def rig_slot(action: bpy.types.Action, rig: bpy.types.Object, name: str) -> bpy.types.ActionSlot | None:
    """Return the slot that fits the rig best, if any does."""
    named, bones = named_slot(action, rig, name), set(rig.data.bones.keys())
    scores = {}
    for slot in action.slots:
        keyed = keyed_bones(curves := slot_curves(action, slot))
        shared = len(keyed & bones)
        if (shared and 2 * shared >= len(keyed)) or (slot == named and curves and (shared or not keyed)):
            scores[slot] = (shared > 0, slot == named, shared)
    return max(scores, key=scores.__getitem__, default=None)


def armature_for_action(
    source: Source, action: bpy.types.Action, likeliest: bpy.types.Object, origin: str
) -> bpy.types.Object:
    """Find the armature that it was made for; one must fit it. `likeliest` wins among those that rest alike."""
    slots = {rig: slot for rig in source.armatures if (slot := rig_slot(action, rig, source.name(rig)))}
    keyed = {rig: keyed_bones(slot_curves(action, slot)) for rig, slot in slots.items()}
    matches = {rig: _match(source, action, rig, keyed[rig]) for rig in slots}
    best = max(matches.values())
    maker, *rivals = sorted((rig for rig in matches if matches[rig] == best), key=lambda rig: rig != likeliest)
    name = source.name(action)
    if unlike := [rig for rig in rivals if not _rest_alike(maker, rig, keyed[maker])]:
        raise InputError(
            f"{origin}: action '{name}' may have been made for '{source.name(maker)}' or for "
            f"'{source.name(unlike[0])}', whose rest poses differ. Keep it on the one that it was made for alone, "
            "as its action or in its NLA tracks, or give the file that it came from as the clip's file."
        )
    if not (best.plays or best.is_named) and (lacking := sorted(keyed[maker] - set(maker.data.bones.keys()))):
        raise InputError(
            f"{origin}: action '{name}' was made for a skeleton that is not in {source.label}: it keys bones that "
            f"'{source.name(maker)}' lacks, such as '{lacking[0]}'. Give the file that it came from as the clip's "
            f"file. If it does play well on '{source.name(maker)}', stash it in that armature's NLA tracks."
        )
    return likeliest if likeliest in matches and _rest_alike(maker, likeliest, keyed[maker]) else maker


def _match(source: Source, action: bpy.types.Action, rig: bpy.types.Object, keyed: set[str]) -> ActionMatch:
    names = {rig.name, source.name(rig)}
    title = source.name(action)
    # Blender names a new slot and a new action after their object, and importers put its name in the action's.
    marks = {slot.name_display for slot in action.slots} | {title.partition("|")[0]}
    marks |= {without_number(title).removesuffix("Action")}
    is_named = bool(names & marks) or title.endswith(tuple(f"_{name}" for name in names))
    return ActionMatch(action in actions_of(rig), is_named, len(keyed & set(rig.data.bones.keys())))


def _rest_alike(one: bpy.types.Object, other: bpy.types.Object, keyed: set[str]) -> bool:
    """Whether the keyed bones that both have sit alike on their parents."""
    if one.data == other.data:
        return True
    names = sorted(name for name in keyed if name in one.data.bones and name in other.data.bones)
    if not names:
        return not keyed
    first, second = (np.array([_seat(rig.data.bones[name]) for name in names]) for rig in (one, other))
    size = max(bone.tail_local.length for bone in one.data.bones)
    gaps = np.abs(first - second)
    return bool(gaps[:, :3, :3].max() < _SAME_AXES and gaps[:, :3, 3].max() < _SAME_PLACE * size)


def _seat(bone: bpy.types.Bone) -> list[list[float]]:
    matrix = bone.parent.matrix_local.inverted() @ bone.matrix_local if bone.parent else bone.matrix_local
    return [list(row) for row in matrix]
