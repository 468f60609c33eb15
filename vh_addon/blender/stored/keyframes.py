"""Filling empty curves with keys.

`foreach_set` calls a setter for each number of each key, which is a quarter of a whole bake. So keys are written
straight into the arrays that Blender has made for them, wherever a trial shows that those are laid out as expected.
"""

import ctypes
from collections.abc import Iterable, Sequence
from functools import cache

import bpy
import numpy as np

from ...animation.keys.key_records import INTERPOLATION_BYTE, KEY_BYTES, LEFT, POINT, RIGHT, store_keys
from ...base.arrays import Floats
from .action_marks import CONSTANT, LINEAR


def set_keys(
    curves: Iterable[bpy.types.FCurve], ends: Sequence[int], keys: Floats, interpolation: int = LINEAR
) -> None:
    """Give curves that have no keys these (keys, 2) frames and values. `ends` has the end of each curve's rows."""
    keys, addresses, is_direct = np.ascontiguousarray(keys, np.float32), [], is_laid_out_as_known()
    assert keys.shape == (ends[-1], 2)
    for curve, start, end in zip(curves, [0, *ends[:-1]], ends, strict=True):
        points = curve.keyframe_points
        points.add(end - start)
        if is_direct:
            addresses.append(points[0].as_pointer() if end > start else 0)
        else:
            points.foreach_set("interpolation", np.full(end - start, interpolation, np.int32))
            points.foreach_set("co", keys[start:end].ravel())
            points.handles_recalc()
    if is_direct:
        store_keys(np.array(addresses, np.int64), np.array(ends, np.int64), keys, interpolation)


@cache
def is_laid_out_as_known() -> bool:
    """Whether keys that Blender itself has set are found where `store_keys` would put them. It only reads them."""
    action, kinds = bpy.data.actions.new("Trial"), [LINEAR, CONSTANT]
    places = {LEFT: "handle_left", POINT: "co", RIGHT: "handle_right"}
    given = {at: np.array([(1, 2.5), (20, -4.25)], np.float32) + at for at in places}
    try:
        strip = action.layers.new("Trial").strips.new(type="KEYFRAME")
        points = strip.channelbag(action.slots.new("OBJECT", "Trial"), ensure=True).fcurves.new("scale").keyframe_points
        points.add(2)
        points.foreach_set("interpolation", kinds)
        for at, name in places.items():
            points.foreach_set(name, given[at].ravel())
        if points[1].as_pointer() - points[0].as_pointer() != KEY_BYTES:
            return False
        stored = np.frombuffer(ctypes.string_at(points[0].as_pointer(), 2 * KEY_BYTES), np.uint8).reshape(2, -1)
    finally:
        bpy.data.actions.remove(action)
    are_found = (np.array_equal(stored.view(np.float32)[:, at : at + 2], keys) for at, keys in given.items())
    return all(are_found) and stored[:, INTERPOLATION_BYTE].tolist() == kinds
