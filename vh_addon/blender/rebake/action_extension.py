"""A baked action whose motion is still right gains the frames and the detail that it lacks, and keeps its own keys."""

from collections.abc import Iterable

import bpy
import numpy as np

from ...base.arrays import Floats
from ..stored.action_marks import (
    CONSTANT,
    DETAILED,
    HIDING,
    KEYS,
    LIDS,
    LINEAR,
    MOTION,
    add_checksum,
    curves_in,
    fit_strip,
    gains_detail,
    is_edited,
    keys_in,
    open_ends,
    players,
    set_sketch,
    sketch_in,
)
from ..utils.mesh_arrays import column

_MOVED = 0.02  # a curve that ends further than this from where it was baked has been moved by hand
_AT_REST = 1e-5


def lengthen(old: bpy.types.Action, new: bpy.types.Action, owners: Iterable[bpy.types.ID], first: int) -> None:
    """`owners` play it, and `first` is the frame that both start on."""
    strips = [(each, open_ends(each)) for owner in owners for each in players(owner)[1:] if each.action == old]
    sketch, longer = sketch_in(old), sketch_in(new)
    assert sketch is not None and longer is not None
    edited, finer, last = is_edited(old), gains_detail(old, new), first + len(sketch) - 1
    bag = old.layers[0].strips[0].channelbag(old.slots[0], ensure=True)
    lacking = [curve for curve in curves_in(new) if not bag.fcurves.find(curve.data_path, index=curve.array_index)]
    moved_before = {curve.data_path for curve in lacking if not _rests(curve, last)}
    for source in curves_in(new):
        keys, curve = keys_in(source), bag.fcurves.find(source.data_path, index=source.array_index)
        if not curve:
            if finer or not edited or source.data_path not in moved_before:  # or else the animator deleted it
                _add_keys(_add_curve(bag, source), keys)
        elif finer and len(keys) > 1 and _holds_mean(curve, keys, edited):
            curve.keyframe_points.clear()
            _add_keys(curve, keys)
        elif len(longer) > len(sketch) and curve.keyframe_points:
            _carry_on(curve, keys, last, edited)
    for name in (MOTION, LIDS):
        if len(longer) >= len(sketch) and (fresh := sketch_in(new, name)) is not None:
            set_sketch(old, name, fresh)
    if finer:
        old[DETAILED] = True
    if not edited:
        del old[KEYS]
        add_checksum(old, map(keys_in, curves_in(old)))
    for strip, ends in strips:
        fit_strip(strip, ends)


def _rests(curve: bpy.types.FCurve, last: int) -> bool:
    keys = keys_in(curve)
    rest = curve.data_path.endswith("quaternion") and curve.array_index == 0
    return bool((np.abs(keys[keys[:, 0] <= last, 1] - rest) < _AT_REST).all())


def _holds_mean(curve: bpy.types.FCurve, keys: Floats, edited: bool) -> bool:
    """As a finger does that was too far away to see, unless the animator has posed it."""
    if len(curve.keyframe_points) != 1:
        return False
    mean = np.interp(np.arange(keys[0, 0], keys[-1, 0] + 1), *keys.T).mean()
    return not edited or bool(abs(curve.keyframe_points[0].co.y - mean) <= _MOVED)


def _carry_on(curve: bpy.types.FCurve, keys: Floats, last: int, edited: bool) -> None:
    end, value = curve.keyframe_points[-1].co
    since = max(last, end)
    if not len(more := keys[keys[:, 0] > since]):
        return
    if curve.data_path not in HIDING:
        offset = value - np.interp(since, *keys.T)
        more[:, 1] += offset if edited and abs(offset) > _MOVED else 0
        more = np.vstack([[(since, value)], more]) if end < since else more
    _add_keys(curve, more)


def _add_curve(bag: bpy.types.ActionChannelbag, like: bpy.types.FCurve) -> bpy.types.FCurve:
    curve = bag.fcurves.new(like.data_path, index=like.array_index)
    curve.group, curve.auto_smoothing = bag.groups.get(like.group.name) or bag.groups.new(like.group.name), "NONE"
    return curve


def _add_keys(curve: bpy.types.FCurve, keys: Floats) -> None:
    points = curve.keyframe_points
    places, kinds = keys_in(curve), column(points, "interpolation")
    points.add(len(keys))
    kind = CONSTANT if curve.data_path in HIDING else LINEAR
    points.foreach_set("interpolation", np.append(kinds, [kind] * len(keys)).astype(np.int32))
    points.foreach_set("co", np.vstack([places, keys]).astype(np.float32).ravel())
    points.handles_recalc()
