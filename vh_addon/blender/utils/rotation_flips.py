"""Keys that are close as rotations but far apart as numbers. Blender spins the bone round between them."""

import bpy
import numpy as np

from ...base.arrays import Floats
from .animated import keys_in

Flips = dict[int, tuple[Floats, Floats]]  # a curve's place in the list → a factor and a shift for each of its keys
_NEXT_FRAME = 1.01  # Euler keys further apart than this may be meant to go the long way


def find_flips(curves: list[bpy.types.FCurve]) -> Flips:
    """Find the quaternions that change sign between keys, and the Euler angles that jump by a full circle.

    Returns, by a curve's index, the (keys,) factors and (keys,) shifts in radians that undo them.
    """
    flips: Flips = {}
    quaternions: dict[str, list[int]] = {}
    for index, curve in enumerate(curves):
        if curve.data_path.endswith("rotation_quaternion"):
            quaternions.setdefault(curve.data_path, []).append(index)
        elif curve.data_path.endswith("rotation_euler"):
            frames, angles = keys_in(curve).T
            laps = np.round(np.diff(angles) / (2 * np.pi)) * (np.diff(frames) < _NEXT_FRAME)
            if laps.any():
                flips[index] = np.ones(len(frames)), -2 * np.pi * np.cumsum([0, *laps])
    for indices in quaternions.values():
        keys = [keys_in(curves[index]) for index in indices]
        frames = np.unique(np.concatenate([own[:, 0] for own in keys]))
        rotations = np.array([np.interp(frames, *own.T) for own in keys if len(own)])
        if len(frames) > 1 and (is_flipped := (rotations[:, 1:] * rotations[:, :-1]).sum(axis=0) < -1e-3).any():
            signs = np.cumprod([1.0, *np.where(is_flipped, -1.0, 1.0)])
            for index, own in zip(indices, keys):
                flips[index] = signs[np.searchsorted(frames, own[:, 0])], np.zeros(len(own))
    return flips


def remove_flips(curves: list[bpy.types.FCurve], flips: Flips) -> None:
    """Undo what `find_flips` found by editing the curves in place, so give it those of a copy."""
    for index, (factors, shifts) in flips.items():
        for name in ("co", "handle_left", "handle_right"):
            points = keys_in(curves[index], name)
            points[:, 1] = points[:, 1] * factors + shifts
            curves[index].keyframe_points.foreach_set(name, points.ravel())
        curves[index].update()
