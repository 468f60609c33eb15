"""Puts the skeleton and the pieces of the surface together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..face.tissue import Warp
from .arm import add_arm
from .builds import BUILDS, BY_NAME
from .hair import add_hair
from .head import add_head
from .leg import add_leg, add_shoe
from .mesh import LoftMesh
from .skeleton import JOINTS, PARENTS, Floats, bones
from .torso import add_torso


@dataclass(frozen=True, eq=False)
class Mannequin:
    """A skinned figure in its rest pose."""

    joints: tuple[str, ...]  # parents before children
    parents: NDArray[np.int64]  # -1 for the root
    heads: Floats  # (joints, 3)
    tails: Floats  # (joints, 3)
    vertices: Floats  # (n, 3)
    faces: tuple[tuple[int, ...], ...]  # quads and triangles
    face_parts: NDArray[np.int64]  # index into PARTS
    weights: Floats  # (n, joints); rows sum to 1 and have at most 4 non-zero


def make_mannequin(build: str, warp: Warp | None = None) -> Mannequin:
    """Make one of BUILDS, in character space. With a `warp` its face is finer, with one topology for all warps."""
    if build not in BY_NAME:
        raise ValueError(f"Unknown mannequin build {build!r}; choose from {', '.join(BUILDS)}")
    shape = BY_NAME[build]
    mesh = LoftMesh()
    openings = add_torso(mesh, shape)
    with mesh.mirrored(openings.twins):
        add_arm(mesh, shape, openings.arm)
        add_leg(mesh, shape, openings.leg)
        add_shoe(mesh, shape)
    add_head(mesh, shape, openings.neck, warp)
    add_hair(mesh, shape)

    # The arm openings leave the vertices in their middle without a face.
    used = sorted({i for face in mesh.faces for i in face})
    index = {old: new for new, old in enumerate(used)}
    weights = np.array(mesh.weights)[used]
    weights[weights < 1e-6] = 0
    heads, tails = bones(shape)
    return Mannequin(
        joints=JOINTS,
        parents=np.array(PARENTS, dtype=np.int64),
        heads=heads,
        tails=tails,
        vertices=np.array(mesh.points)[used],
        faces=tuple(tuple(index[i] for i in face) for face in mesh.faces),
        face_parts=np.array(mesh.parts, dtype=np.int64),
        weights=weights / weights.sum(axis=1, keepdims=True),
    )
