"""Keys as Blender holds them in memory, where a curve is an array of its `BezTriple`."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...jit.foreign_memory import array_at
from ...jit.kernel import in_place

KEY_BYTES, INTERPOLATION_BYTE = 72, 48
LEFT, POINT, RIGHT = 0, 3, 6  # of its first float32s: each has a frame, a value and a spare
_HANDLE = 1 / 3  # frames


@in_place
def store_keys(addresses: Ints, ends: Ints, keys: Floats, interpolation: int) -> None:
    """Write (keys, 2) float32 frames and values into curves that have room for them. `ends` parts them by curve.

    Handles are level. Straight keys do not use theirs, and Blender works them out afresh when a curve is edited.
    """
    start = 0
    for curve in range(len(ends)):
        count = ends[curve] - start
        numbers = array_at(addresses[curve], count * KEY_BYTES // 4, np.float32)
        flags = array_at(addresses[curve], count * KEY_BYTES, np.uint8)
        for key in range(count):
            at, frame, value = key * KEY_BYTES // 4, keys[start + key, 0], keys[start + key, 1]
            numbers[at + LEFT], numbers[at + POINT], numbers[at + RIGHT] = frame - _HANDLE, frame, frame + _HANDLE
            numbers[at + LEFT + 1] = numbers[at + POINT + 1] = numbers[at + RIGHT + 1] = value
            flags[key * KEY_BYTES + INTERPOLATION_BYTE] = interpolation
        start = ends[curve]
