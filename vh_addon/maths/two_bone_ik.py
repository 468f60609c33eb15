"""Two-bone inverse kinematics, for arms and legs. At rest both bones point down -Z, and their hinge lies along +X."""

from typing import TypeVar

import numpy as np

from ..base.arrays import Floats
from ..jit.kernel import inline
from .rotations import X, compose, from_axis_angle, from_up_and_left

KNEE_BEND, ELBOW_BEND = 1, -1  # the middle joint goes forward, to -Y, or back

_Distance = TypeVar("_Distance", float, Floats)


def _cosines(upper: float, lower: float, distance: _Distance) -> tuple[_Distance, _Distance]:
    """Return the cosine of each bone's angle to the line between the limb's ends, which are `distance` apart."""
    return (
        (upper**2 + distance**2 - lower**2) / (2 * upper * distance),
        (lower**2 + distance**2 - upper**2) / (2 * lower * distance),
    )


bone_cosines = inline(_cosines)  # for kernels


def bone_angles(upper: float, lower: float, distance: Floats) -> Floats:
    """Return (2, frames) radians from each bone to the line between ends `distance` apart. They sum to the bend."""
    return np.arccos(np.clip(_cosines(upper, lower, distance), -1, 1))


def solve_two_bone(
    lengths: Floats, model_reach: Floats, model_hinge: Floats, bend: int, fold: float, stretch: float
) -> Floats:
    """Return both bones' (frames, 2, 4) model-space quaternions, for an end (frames, 3) `model_reach` from the root.

    The limb bends about the nearest axis to `model_hinge`. Its end stays `fold` of its whole length beyond the nearest
    that it could come, and within `stretch` of that length; a target outside those bounds is pointed at.
    """
    upper, lower = lengths
    whole = upper + lower
    distance = np.clip(np.linalg.norm(model_reach, axis=1), abs(upper - lower) + fold * whole, stretch * whole)
    angles = bone_angles(upper, lower, distance).T * (-bend, bend)
    return compose(from_up_and_left(-model_reach, model_hinge)[:, None], from_axis_angle(X, angles))
