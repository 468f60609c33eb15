"""X3D's transforms, as matrices."""

from collections.abc import Mapping

import numpy as np

from ...base.arrays import Floats
from ...maths.matrices import join, shift
from ...maths.rotations import normalise
from .nodes import X3dNode

Tracks = Mapping[str, Floats]  # by field, a value for each sample; a rotation is a quaternion
_PLACING = {"translation", "rotation", "scale"}


def rotations_of(axis_angles: Floats) -> Floats:
    halves = axis_angles[..., 3:] / 2 * axis_angles[..., :3].any(axis=-1, keepdims=True)
    return normalise(np.concatenate([np.cos(halves), normalise(axis_angles[..., :3]) * np.sin(halves)], axis=-1))


def rotation_matrix(rotations: Floats) -> Floats:
    return join(np.zeros(3), rotations, np.ones(3))


def matrix_of(node: X3dNode, tracks: Tracks | None = None) -> Floats:
    """(4, 4), or one for each sample of the `tracks`, which take the place of its fields."""
    if not tracks and _PLACING.isdisjoint(node.fields):
        return np.eye(4)
    own = {"translation": node.vector("translation", 0, 0, 0), "scale": node.vector("scale", 1, 1, 1)}
    own |= {"rotation": rotations_of(node.vector("rotation", 0, 0, 1, 0)), **(tracks or {})}
    centre = node.vector("center", 0, 0, 0)
    slant = rotation_matrix(rotations_of(node.vector("scaleOrientation", 0, 0, 1, 0)))
    stretch = slant @ join(np.zeros(3), np.array([1.0, 0, 0, 0]), own["scale"]) @ slant.T
    return join(own["translation"] + centre, own["rotation"], np.ones(3)) @ stretch @ shift(-centre)
