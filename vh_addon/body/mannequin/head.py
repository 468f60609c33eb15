"""The neck, the head and the face."""

import numpy as np

from .builds import Build
from .mesh import Mesh, Ring, around, circle, oval
from .palettes import EYES, HAIR, SKIN, TOP
from .skeleton import Floats

ON_HEAD = {"skullbase": 1.0}

_ANGLES = circle(16)

# Rows: z, half width, front y, back y.
_SKULL = np.array(
    [
        (1.560, 0.068, -0.094, 0.064),
        (1.595, 0.077, -0.097, 0.080),
        (1.635, 0.081, -0.096, 0.092),
        (1.675, 0.078, -0.092, 0.091),
        (1.712, 0.058, -0.068, 0.070),
    ]
)


def add_head(mesh: Mesh, build: Build, ring: Ring) -> None:
    neck = build.vary(1.0, -0.13, 0.18)
    jaw = build.vary(1.0, -0.07, 0.12)
    tilt = -np.cos(_ANGLES)

    collar = np.array([mesh.points[i] for i in ring])
    base = oval(_ANGLES, 0.053 * neck, 0.011 - 0.053 * neck, 0.011 + 0.052 * neck, collar[:, 2] + 0.002)
    ring = mesh.extend(ring, base, {"vt4": 0.8, "vc4": 0.2}, TOP)
    throat = oval(_ANGLES, 0.048 * neck, 0.008 - 0.050 * neck, 0.008 + 0.048 * neck, 1.508 + 0.014 * tilt)
    ring = mesh.extend(ring, throat, {"vc4": 0.7, "skullbase": 0.3}, SKIN)

    first_face = len(mesh.faces)
    # These two rings slope up to the nape, which draws the jaw line.
    under = oval(_ANGLES, 0.052 * jaw, -0.074, 0.056 * jaw, 1.520 + 0.017 * tilt)
    follow = around([1, 1, 1, 0.9, 0.8, 0.7, 0.65, 0.6, 0.6])
    ring = mesh.extend(ring, under, {"skullbase": follow, "vc4": 1 - follow}, SKIN)
    ring = mesh.extend(ring, oval(_ANGLES, 0.062 * jaw, -0.090, 0.059 * jaw, 1.536 + 0.016 * tilt), ON_HEAD, SKIN)
    for row, (z, width, front, back) in enumerate(_SKULL):
        cheek = (1.04 * jaw, jaw**0.5, 1.0)[min(row, 2)]
        points = oval(_ANGLES, width * cheek, front, back, z + (0.008 * tilt if row == 0 else 0), 2.15)
        ring = mesh.extend(ring, points, ON_HEAD, SKIN)
    mesh.cap(ring, (0, 0, 1.733), ON_HEAD, SKIN)
    _add_face(mesh, build, _triangles(mesh, first_face))


def _triangles(mesh: Mesh, first_face: int) -> Floats:
    corners = [(f[0], f[i], f[i + 1]) for f in mesh.faces[first_face:] for i in range(1, len(f) - 1)]
    return np.array(mesh.points, dtype=np.float64)[corners]


def _on_skin(skin: Floats, outline: Floats, proud: float) -> Floats:
    """Project (x, z) points onto the front of the head, so features sit on every build's face."""
    a, u, v = skin[:, 0], skin[:, 1] - skin[:, 0], skin[:, 2] - skin[:, 0]
    dx, dz = outline[:, :1] - a[:, 0], outline[:, 1:] - a[:, 2]
    area = u[:, 0] * v[:, 2] - u[:, 2] * v[:, 0]
    area = np.where(np.abs(area) < 1e-12, 1e-12, area)
    s, t = (dx * v[:, 2] - dz * v[:, 0]) / area, (dz * u[:, 0] - dx * u[:, 2]) / area
    hit = (s > -1e-9) & (t > -1e-9) & (s + t < 1 + 1e-9)
    y = np.where(hit, a[:, 1] + s * u[:, 1] + t * v[:, 1], np.inf).min(axis=1)
    return np.column_stack([outline[:, 0], y - proud, outline[:, 1]])


def _patch(mesh: Mesh, skin: Floats, outline: Floats, middle: tuple[float, float], proud: float, part: int) -> None:
    """A low mound on the face. The outline is (x, z), anticlockwise seen from the front."""
    centre = np.array([middle])
    rim = _on_skin(skin, outline, 0.0008)
    mesh.shell(_on_skin(skin, centre, -0.004), [rim], _on_skin(skin, centre, proud), ON_HEAD, part)


def _add_face(mesh: Mesh, build: Build, skin: Floats) -> None:
    turn = circle(8)
    disc = np.column_stack([np.cos(turn), np.sin(turn)])
    with mesh.mirrored():
        _patch(mesh, skin, disc * (0.0085, 0.011) + (0.033, 1.627), (0.033, 1.627), 0.003, EYES)
        t = build.vary(0.0032, -0.001)
        brow = np.array([(0.018, -t), (0.035, 0.003 - t), (0.051, -0.003), (0.036, 0.003 + t), (0.019, t)])
        _patch(mesh, skin, brow + (0, 1.652), (0.035, 1.655), 0.002, HAIR)

        x = build.vary(0.077, -0.001, 0.003)
        ear = [
            np.column_stack(
                [x + out + 0.005 * c + 0.003 * s, 0.006 + 0.013 * size * c + 0.003 * s, 1.612 + 0.022 * size * s]
            )
            for c, s in [disc.T]
            for out, size in ((0.006, 1.0),)
        ]
        mesh.shell((x - 0.025, 0.004, 1.61), ear, (x + 0.011, 0.003, 1.612), ON_HEAD, SKIN)

    smile = np.array([(-0.023, 0.006), (-0.012, -0.002), (0, -0.004), (0.012, -0.002), (0.023, 0.006)])
    lip = np.array([(0.011, 0.0018), (0, 0.0006), (-0.011, 0.0018)])
    _patch(mesh, skin, np.vstack([smile, lip]) + (0, 1.560), (0, 1.558), 0.0012, EYES)

    size = build.vary(1.0, -0.15, 0.08)
    nose = np.array([(0, -0.012), (0.012, -0.009), (0.016, 0), (0.008, 0.022), (0, 0.040)]) * size
    nose = np.vstack([nose, nose[-2:0:-1] * (-1, 1)])
    root = _on_skin(skin, nose + (0, 1.593), -0.002)
    ridge = _on_skin(skin, nose * (0.62, 0.55) + (0, 1.593), 0.0)
    ridge[:, 1] -= size * around([0.014, 0.012, 0.013, 0.010, 0.009])
    centre = np.array([(0, 1.594)])
    mesh.shell(_on_skin(skin, centre, -0.01), [root, ridge], _on_skin(skin, centre, 0.020 * size), ON_HEAD, SKIN)
