"""Eyes, brows, ears, nose and smile: small closed pieces set onto the head."""

import numpy as np

from .builds import Build
from .mesh import Mesh, around, circle
from .palettes import EYES, HAIR, SKIN
from .skeleton import ON_HEAD, Floats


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


def _eye(mesh: Mesh, skin: Floats, build: Build) -> None:
    centre, turn = np.array([(0.035, 1.622)]), circle(10)
    outline = centre + build.vary(1.0, 0.06) * np.column_stack([0.0092 * np.sin(turn), -0.012 * np.cos(turn)])
    rim = _on_skin(skin, outline, 0.001)
    mesh.shell(_on_skin(skin, centre, -0.004), [rim], _on_skin(skin, centre, 0.003), ON_HEAD, EYES)


def _stroke(mesh: Mesh, skin: Floats, line: list[tuple[float, float, float]], part: int) -> None:
    """A raised line across the face through (x, z, half thickness) points, in order of rising x."""
    x, z, thick = np.array(line).T
    edges = [
        _on_skin(skin, np.column_stack([x, z + rise * thick]), proud)
        for rise, proud in ((1, 0.0013), (-1, 0.0013), (0, -0.003))
    ]
    rings = list(np.stack(edges, axis=1))
    mesh.shell(rings[0][0], rings[1:-1], rings[-1][0], ON_HEAD, part)


def _ear(mesh: Mesh, build: Build) -> None:
    x, turn = build.vary(0.085, -0.002, 0.003), circle(8)
    back, up = np.cos(turn), np.sin(turn)
    # The rim stands further out at the back, so the ear shows from the front.
    rim = np.column_stack(
        [x + 0.006 + 0.009 * back + 0.003 * up, 0.005 + 0.013 * back + 0.002 * up, 1.609 + 0.021 * up]
    )
    mesh.shell((x - 0.025, 0.012, 1.607), [rim], (x + 0.009, 0.002, 1.609), ON_HEAD, SKIN)


def _nose(mesh: Mesh, skin: Floats, build: Build) -> None:
    size = build.vary(1.0, -0.16, 0.08)
    centre = np.array([(0, 1.594)])
    outline = size * np.column_stack(
        [around([0, 0.012, 0.017, 0.010, 0], -1), around([-0.012, -0.009, 0.001, 0.017, 0.031])]
    )
    root = _on_skin(skin, centre + outline, -0.002)
    ridge = _on_skin(skin, centre + outline * (0.68, 0.55), 0.0)
    ridge[:, 1] -= size * around([0.013, 0.012, 0.012, 0.010, 0.009])
    mesh.shell(_on_skin(skin, centre, -0.01), [root, ridge], _on_skin(skin, centre, 0.019 * size), ON_HEAD, SKIN)


def add_face(mesh: Mesh, build: Build, skin: Floats) -> None:
    """`skin` is the front of the head as a (triangles, 3, 3) array."""
    thick = build.vary(0.0034, -0.0011)
    with mesh.mirrored():
        _eye(mesh, skin, build)
        brow = [
            (0.018, 1.649, 0),
            (0.022, 1.651, thick),
            (0.035, 1.653, thick),
            (0.046, 1.651, thick),
            (0.055, 1.646, 0),
        ]
        _stroke(mesh, skin, brow, HAIR)
        _ear(mesh, build)
    _nose(mesh, skin, build)
    _stroke(mesh, skin, [(0.027 * t, 1.560 + 0.012 * t * t, 0.0029 * (1 - t * t)) for t in np.linspace(-1, 1, 7)], EYES)
