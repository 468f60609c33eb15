"""Copying what the animator has put on a baked object to one that takes its place."""

import bpy

from ..stored.action_marks import HIDING, baked_action
from ..stored.data_hashes import modifier_hash
from ..stored.data_settings import copy_settings, own_properties, plain, values_of
from ..utils.journal import update_value
from .part_marks import PartMarks, shift_of, usual_flags


def copy_edits(old: bpy.types.Object, was: PartMarks, new: bpy.types.Object) -> bool:
    """Copy the animator's work from `old` to `new`, and return whether all of it could be."""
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
    keyed = HIDING if baked_action(old) else ()
    for name, usual in usual_flags().items():
        if name not in keyed and plain(getattr(old, name)) != was.flags.get(name, usual):
            setattr(new, name, getattr(old, name))
    if shift := shift_of(old, was):
        inverse, basis = new.matrix_parent_inverse, new.matrix_basis
        copied.append(new.parent_type == "OBJECT")
        new.matrix_basis = inverse.inverted_safe() @ shift @ inverse @ basis if copied[-1] else basis
    if old.type != "SPEAKER" or new.type != "SPEAKER":
        _copy_animation(old, was, new)
    return all(copied) and not old.rigid_body


def _copy_modifier(old: bpy.types.Object, modifier: bpy.types.Modifier, new: bpy.types.Object) -> bool:
    """Return whether all of it was copied. A binding, and hair that was combed, belong to the old mesh's vertices."""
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
    return modifier.type != "MULTIRES" and not any(getattr(modifier, name, False) for name in ("is_bound", "is_bind"))


def _tune(mine: bpy.types.Modifier | None, baked: str, obj: bpy.types.Object, modifier: bpy.types.Modifier) -> None:
    """Repeat the animator's change to one of the bake's own modifiers, or its removal."""
    if mine is None:
        obj.modifiers.remove(modifier)
    elif mine.type == modifier.type and modifier_hash(mine) != baked:
        for (_, name, value), (owner, same, now) in zip(values_of(mine), values_of(modifier)):
            if name == same and value != now and owner:
                setattr(owner, name, value)
            elif name == same and value != now:
                modifier[name] = value


def _order_modifiers(old: bpy.types.Object, was: PartMarks, new: bpy.types.Object) -> None:
    """Put each of the animator's above the first of the bake's that it was above."""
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
    for name in ("action", "action_slot", "action_blend_type", "action_extrapolation", "action_influence"):
        update_value(animation, name, getattr(source, name))
    for track in source.nla_tracks:
        copy = animation.nla_tracks.new()
        copy_settings(track, copy)
        for strip in (strip for strip in track.strips if strip.action):
            copy_settings(strip, copy.strips.new(strip.name, int(strip.frame_start), strip.action))
