"""The neck and the head."""

import numpy as np

from ..face.tissue import Warp
from .builds import Build
from .face import add_face
from .mesh import LoftMesh, Ring, around, circle, oval
from .palettes import SKIN, TOP
from .skeleton import ON_HEAD

_ANGLES = circle(16)

# Rows: z, half width, front y, back y.
_SKULL = (
    (1.566, 0.077, -0.097, 0.066),
    (1.596, 0.084, -0.099, 0.081),
    (1.632, 0.086, -0.098, 0.092),
    (1.675, 0.082, -0.092, 0.091),
    (1.712, 0.060, -0.067, 0.070),
)


def add_head(mesh: LoftMesh, build: Build, ring: Ring, warp: Warp | None) -> None:
    neck = build.vary(1.0, -0.13, 0.18)
    jaw = build.vary(1.0, -0.05, 0.10)
    tilt = -np.cos(_ANGLES)

    collar = np.array([mesh.points[i] for i in ring])
    base = oval(_ANGLES, 0.053 * neck, 0.011 - 0.053 * neck, 0.011 + 0.052 * neck, collar[:, 2] + 0.002)
    ring = mesh.extend(ring, base, {"vt4": 0.8, "vc4": 0.2}, TOP)
    throat = oval(_ANGLES, 0.048 * neck, 0.008 - 0.050 * neck, 0.008 + 0.048 * neck, 1.506 + 0.012 * tilt)
    ring = mesh.extend(ring, throat, {"vc4": 0.7, "skullbase": 0.3}, SKIN)

    first_face, first_point = len(mesh.faces), len(mesh.points)
    # These two rings slope up to the nape, which draws the jaw line.
    under = oval(_ANGLES, 0.051 * jaw, -0.075, 0.056 * jaw, 1.525 + 0.013 * tilt)
    follow = around([1, 1, 1, 0.9, 0.8, 0.7, 0.65, 0.6, 0.6])
    ring = mesh.extend(ring, under, {"skullbase": follow, "vc4": 1 - follow}, SKIN)
    ring = mesh.extend(ring, oval(_ANGLES, 0.066 * jaw, -0.091, 0.060 * jaw, 1.541 + 0.014 * tilt), ON_HEAD, SKIN)
    for row, (z, width, front, back) in enumerate(_SKULL):
        cheek = (1.02 * jaw, jaw**0.5, 1.0)[min(row, 2)]
        points = oval(_ANGLES, width * cheek, front, back, z + (0.008 * tilt if row == 0 else 0), 2.15)
        ring = mesh.extend(ring, points, ON_HEAD, SKIN)
    mesh.cap(ring, (0, 0, 1.733), ON_HEAD, SKIN)
    if warp:
        skin = np.array(mesh.points[first_point:])
        forward = np.clip(-skin[:, 1:2] / 0.07, 0, 1)
        mesh.points[first_point:] = skin + forward * warp.at(skin[:, 0], skin[:, 2])
    corners = [(f[0], f[i], f[i + 1]) for f in mesh.faces[first_face:] for i in range(1, len(f) - 1)]
    triangles = np.array(mesh.points)[corners]
    is_in_front = triangles[:, :, 1].max(axis=1) < -0.03
    add_face(mesh, build, triangles[is_in_front], warp)
