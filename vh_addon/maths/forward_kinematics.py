"""Forward kinematics: from each bone's transform in its parent's space (local) to that in the roots' space (model).

Parents come before their children. A root's parent is -1, and its transform is already in model space. Arrays are
(frames, bones, …); bones past the end of `parents` count as roots.
"""

import numpy as np

from ..base.arrays import Floats, Ints
from ..jit.kernel import in_place, inline
from .rotation_kernels import product, put_rotation, put_vector, rotation_at, transformed, vector_at


@inline
def frame_to_model(
    parents: Ints, rest: tuple[Floats, Floats] | None, rotations: Floats, positions: Floats, frame: int
) -> None:
    """Change one frame of (frames, bones, …) quaternions and positions to model space, in place, within a kernel.

    With `rest`, which is (1, bones, …) local rotations and translations, the frame is measured from it, as keys are.
    """
    for bone in range(len(parents)):
        parent = parents[bone]
        if parent >= 0:
            rotation, position = rotation_at(rotations, frame, parent), vector_at(positions, frame, parent)
            if rest is not None:
                position = transformed(rotation, position, vector_at(rest[1], 0, bone))
                rotation = product(rotation, rotation_at(rest[0], 0, bone))
            put_vector(positions, frame, bone, transformed(rotation, position, vector_at(positions, frame, bone)))
            put_rotation(rotations, frame, bone, product(rotation, rotation_at(rotations, frame, bone)))


@in_place
def _frames_to_model(parents: Ints, rotations: Floats, positions: Floats) -> None:
    for frame in range(len(rotations)):
        frame_to_model(parents, None, rotations, positions, frame)


def local_to_model(parents: Ints, local_rotations: Floats, local_translations: Floats | float) -> tuple[Floats, Floats]:
    """Return (frames, bones, 4) quaternions and (frames, bones, 3) positions in model space. Translations broadcast."""
    rotations = np.array(local_rotations, np.float64, order="C")
    positions = np.full((*rotations.shape[:2], 3), local_translations, np.float64)
    _frames_to_model(parents.astype(np.int64), rotations, positions)
    return rotations, positions


@in_place
def positions_to_model(parents: Ints, model_rotations: Floats, positions: Floats) -> None:
    """Change (frames, bones, 3) local translations to model space, in place, by quaternions that are there already.

    It is `frame_to_model` less the rotations: benchmarks/kinematics.py shows what that saves.
    """
    for frame in range(len(positions)):
        for bone in range(len(parents)):
            parent = parents[bone]
            if parent >= 0:
                rotation, position = rotation_at(model_rotations, frame, parent), vector_at(positions, frame, parent)
                put_vector(positions, frame, bone, transformed(rotation, position, vector_at(positions, frame, bone)))


def matrices_to_model(parents: list[int], matrices: Floats) -> None:
    """Change (frames, bones, 4, 4) local matrices to model space, in place. Unlike rotations, they scale and shear."""
    for bone, parent in enumerate(parents):
        if parent >= 0:
            matrices[:, bone] = matrices[:, parent] @ matrices[:, bone]
