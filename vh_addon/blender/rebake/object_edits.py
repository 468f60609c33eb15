"""Copying what the animator has put on a baked object to one that takes its place."""

from typing import Any

import bpy

from ..stored.action_marks import holds_baked, players
from ..stored.data_hashes import copy_settings, own_properties, plain, values_of
from .part_marks import PartMarks, flag_names, shift_of, stack_of, tuning_of, usual_flag


def has_additions(obj: bpy.types.Object, stack: list[str]) -> bool:
    """Modifiers, constraints, drivers or actions. `stack` names those that it was baked with."""
    if any(player.action and not holds_baked(player) for player in players(obj)):
        return True
    return bool(set(stack_of(obj)) - set(stack))


def hand_down(old: bpy.types.Object, was: PartMarks, new: bpy.types.Object) -> bool:
    """Returns whether all of it could be."""
    copied = [_copy_modifier(old, each, new) for each in old.modifiers if each.name not in was.stack]
    for constraint in old.constraints:
        if constraint.name not in was.stack:
            new.constraints.copy(constraint)
    for name in was.tuning.keys() & set(new.modifiers.keys()):
        _tune(old.modifiers.get(name), was.tuning[name], new, new.modifiers[name])
    _order_modifiers(old, was, new)
    for key, value in own_properties(old).items():
        baked = was.flags.get(f'["{key}"]')
        if key not in new if baked is None else plain(value) != baked:
            new[key] = value
    keyed = {"hide_render", "hide_viewport"} if any(map(holds_baked, players(old))) else set()
    for name in set(flag_names()) - keyed:
        if plain(getattr(old, name)) != was.flags.get(name, usual_flag(name)):
            setattr(new, name, getattr(old, name))
    if shift := shift_of(old, was):
        seat = new.matrix_parent_inverse
        copied.append(new.parent_type == "OBJECT")
        new.matrix_basis = seat.inverted_safe() @ shift @ seat @ new.matrix_basis if copied[-1] else new.matrix_basis
    if old.type != "SPEAKER" or new.type != "SPEAKER":
        _copy_animation(old, was, new)
    return all(copied) and not old.rigid_body


def _copy_modifier(old: bpy.types.Object, modifier: bpy.types.Modifier, new: bpy.types.Object) -> bool:
    """A binding, and hair that was combed, belong to the old mesh's vertices."""
    try:
        copy = new.modifiers.new(modifier.name, modifier.type)
    except (TypeError, RuntimeError):  # not for this type of object
        return False
    if copy is None:
        return False
    copy_settings(modifier, copy)
    if modifier.type == "HOOK":
        copy.vertex_indices_set(list(modifier.vertex_indices))
    if modifier.type == "PARTICLE_SYSTEM":
        unused = copy.particle_system.settings
        copy_settings(modifier.particle_system, copy.particle_system)
        bpy.data.particles.remove(unused)
        return not modifier.particle_system.is_edited
    return not (
        getattr(modifier, "is_bound", False) or getattr(modifier, "is_bind", False) or modifier.type == "MULTIRES"
    )


def _tune(mine: bpy.types.Modifier | None, baked: str, obj: bpy.types.Object, modifier: bpy.types.Modifier) -> None:
    """One of the bake's own, which the animator may have changed or removed."""
    if mine is None:
        obj.modifiers.remove(modifier)
    elif mine.type == modifier.type and tuning_of(mine) != baked:
        for (_, name, value), (owner, same, now) in zip(values_of(mine), values_of(modifier)):
            if name == same and value != now and owner:
                setattr(owner, name, value)
            elif name == same and value != now:
                modifier[name] = value


def _order_modifiers(old: bpy.types.Object, was: PartMarks, new: bpy.types.Object) -> None:
    """Each of the animator's goes above the first of the bake's that it was above."""
    names = old.modifiers.keys()
    for index, name in enumerate(names):
        below = [each for each in names[index:] if each in was.stack and each in new.modifiers]
        if name not in was.stack and name in new.modifiers and below:
            new.modifiers.move(new.modifiers.find(name), new.modifiers.find(below[0]))


def _copy_animation(old: bpy.types.Object, was: PartMarks, new: bpy.types.Object) -> None:
    if not (source := old.animation_data):
        return
    animation = new.animation_data_create()
    for curve in source.drivers:
        if curve.data_path not in was.stack and not animation.drivers.find(curve.data_path, index=curve.array_index):
            animation.drivers.from_existing(src_driver=curve)
    _play(source, animation)
    for track in source.nla_tracks:
        copy = animation.nla_tracks.new()
        copy_settings(track, copy)
        for strip in (strip for strip in track.strips if strip.action):
            copy_settings(strip, copy.strips.new(strip.name, int(strip.frame_start), strip.action))


def _play(source: Any, target: Any) -> None:
    for name in ("action", "action_slot", "action_blend_type", "action_extrapolation", "action_influence"):
        if getattr(target, name) != getattr(source, name):
            setattr(target, name, getattr(source, name))
