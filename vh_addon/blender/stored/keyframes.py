"""Filling an empty curve with keys.

`foreach_set` calls a setter for each number of each key, which is a fifth of a whole bake. So keys are copied straight
into the array that Blender has made for them, wherever a trial shows that it is laid out as expected.
"""

import ctypes
from functools import cache, lru_cache

import bpy
import numpy as np

from ...base.arrays import Floats
from .action_marks import CONSTANT, LINEAR

# Of Blender's `BezTriple`: the frame and value, as one number so that they are copied as one, and the interpolation.
_KEY = np.dtype({"names": ["co", "interpolation"], "formats": ["u8", "u1"], "offsets": [12, 48], "itemsize": 72})


def set_keys(curve: bpy.types.FCurve, keys: Floats, interpolation: int = LINEAR) -> None:
    """Give a curve that has no keys these (keys, 2) frames and values."""
    points, keys = curve.keyframe_points, np.ascontiguousarray(keys, np.float32).reshape(-1)
    points.add(count := len(keys) // 2)
    if count and is_laid_out_as_known():
        stored = _stored(points, count)
        stored["co"], stored["interpolation"] = keys.view(np.uint64), interpolation
    else:
        points.foreach_set("interpolation", np.full(count, interpolation, np.int32))
        points.foreach_set("co", keys)
    points.handles_recalc()


@lru_cache(maxsize=4096)
def _bytes_for(count: int) -> "type[ctypes.Array[ctypes.c_char]]":
    """Making the type takes longer than writing the keys."""
    return ctypes.c_char * (count * _KEY.itemsize)


def _stored(points: bpy.types.FCurveKeyframePoints, count: int) -> np.ndarray:
    return np.frombuffer(_bytes_for(count).from_address(points[0].as_pointer()), _KEY)


@cache
def is_laid_out_as_known() -> bool:
    """Whether keys that Blender itself has set are found where `_KEY` says. It only reads them."""
    action, keys, kinds = bpy.data.actions.new("Trial"), np.array([1, 2.5, 3, -4.25], np.float32), [LINEAR, CONSTANT]
    try:
        bag = (
            action.layers.new("Trial")
            .strips.new(type="KEYFRAME")
            .channelbag(action.slots.new("OBJECT", "Trial"), ensure=True)
        )
        points = bag.fcurves.new("location").keyframe_points
        points.add(2)
        points.foreach_set("co", keys)
        points.foreach_set("interpolation", kinds)
        if points[1].as_pointer() - points[0].as_pointer() != _KEY.itemsize:
            return False
        stored = _stored(points, 2)
        return bool((stored["co"] == keys.view(np.uint64)).all() and stored["interpolation"].tolist() == kinds)
    finally:
        bpy.data.actions.remove(action)
