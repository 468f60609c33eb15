"""Matrices as the translations, rotations and scales that files hold."""

from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from .rotations import continuous, from_matrices

# From Blender's axes to those of glTF, BVH and X3D. A body that faces -Y comes to face +Z.
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
_LEAST_SCALE = 1e-9
_STILL = 2e-6


class Transforms(NamedTuple):
    translations: Floats
    rotations: Floats  # w, x, y, z
    scales: Floats


def y_up(matrices: Floats) -> Floats:
    """Convert (…, 4, 4) transforms between spaces with Z up into the same ones between spaces with Y up."""
    return Y_UP @ matrices @ Y_UP.T


def y_up_points(points: Floats) -> Floats:
    """Return (…, 3) points with Y up instead of Z."""
    return points @ Y_UP[:3, :3].T


def split(matrices: Floats) -> Transforms:
    """Decompose (frames, …, 4, 4) matrices, undoing `join`. Shear is lost; a mirror becomes a negative X scale."""
    linear = matrices[..., :3, :3].astype(np.float64)
    scales = np.maximum(np.linalg.norm(linear, axis=-2), _LEAST_SCALE)
    scales[..., 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    return Transforms(matrices[..., :3, 3], continuous(from_matrices(linear / scales[..., None, :])), scales)


def join(translations: Floats, rotations: Floats, scales: Floats) -> Floats:
    """Return (…, 4, 4) matrices that scale by (…, 3), rotate by (…, 4) quaternions, then translate by (…, 3)."""
    w, x, y, z = np.moveaxis(rotations, -1, 0)
    rows = [
        [0.5 - y * y - z * z, x * y - z * w, x * z + y * w],
        [x * y + z * w, 0.5 - x * x - z * z, y * z - x * w],
        [x * z - y * w, y * z + x * w, 0.5 - x * x - y * y],
    ]
    linear = 2 * np.moveaxis(np.array(rows), (0, 1), (-2, -1)) * scales[..., None, :]
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], translations.shape[:-1]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, translations, 1
    return matrices


def shift(translations: Floats) -> Floats:
    """Return (…, 4, 4) matrices that only translate, by (…, 3) vectors."""
    return join(translations, np.array([1.0, 0, 0, 0]), np.ones(3))


def local_parts(poses: Floats, parents: Ints, pivots: Floats | None = None) -> Transforms:
    """Decompose (frames, bones, 4, 4) model-space poses into each bone's transform in its parent's space.

    A bone is measured from its parent as a reader will rebuild it, so that lost shear never displaces a joint. With
    `pivots`, it is those points of the bones' spaces that stay true, and translations are theirs.
    """
    rebuilt, found = np.empty(poses.shape), []
    for bone, parent in enumerate(parents):
        pivot = np.zeros(3) if pivots is None else pivots[bone]
        local: Floats = poses[:, bone] @ shift(pivot)
        found.append(split(local if parent < 0 else np.linalg.inv(rebuilt[:, parent]) @ local))
        local = join(*found[-1]) @ shift(-pivot)
        rebuilt[:, bone] = local if parent < 0 else rebuilt[:, parent] @ local
    return Transforms(*(np.stack(column, axis=1) for column in zip(*found)))


def varies(values: Floats) -> bool:
    """Whether values change along their first axis by more than rounding."""
    return bool(np.abs(values - values[0]).max(initial=0) > _STILL)


def changes(shown: Flags) -> Ints:
    """Return the indices of the first of (frames,) flags, and of those that differ from the one before."""
    return np.flatnonzero(np.append(True, shown[1:] != shown[:-1]))


def switch_times(shown: Flags, fps: float) -> Floats:
    """Return each of `changes` in seconds from the first frame, a little early, so no rounding makes one late."""
    return np.maximum(changes(shown) - 0.02, 0) / fps
