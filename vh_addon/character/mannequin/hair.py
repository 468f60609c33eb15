"""Hair: a cap grown from the hairline to the crown, and a bun or a ponytail behind it."""

from typing import NamedTuple

import numpy as np

from .builds import Build, HairStyle
from .mesh import LoftMesh, around, circle, oval
from .palettes import HAIR
from .skeleton import HEIGHT, ON_HEAD, Floats

# Columns crowd round the temple and the ear, where the hairline turns.
_ANGLES = around(np.radians([0, 20, 40, 56, 68, 82, 100, 116, 136, 158, 180]), -1)
_WIDEST_Z = 1.655


class _Style(NamedTuple):
    hairline: tuple[float, ...]  # z for each column of the left half
    volume: float  # added to the radius
    hang: float = 0.0  # 0 follows the nape, 1 falls straight
    sweep: float = 0.0  # how far the fringe drops to one side
    lift: float = 0.0  # how far the front stands up


_SHORT = (1.686, 1.686, 1.686, 1.674, 1.626, 1.622, 1.634, 1.596, 1.574, 1.564, 1.562)
_QUIFF = (1.694, 1.695, 1.694, 1.680, 1.630, 1.624, 1.636, 1.600, 1.582, 1.572, 1.570)
_TIED = (1.698, 1.694, 1.682, 1.662, 1.642, 1.632, 1.630, 1.592, 1.570, 1.560, 1.558)
_STYLES: dict[HairStyle, _Style] = {
    "short": _Style(_SHORT, 0.004, sweep=0.008, lift=0.010),
    "quiff": _Style(_QUIFF, 0.002, sweep=-0.003, lift=0.024),
    "crop": _Style((1.696, 1.698, 1.700, 1.684, 1.622, 1.616, 1.636, 1.600, 1.582, 1.574, 1.572), 0.0),
    "ponytail": _Style(_TIED, 0.003, sweep=0.010),
    "bun": _Style(_TIED, 0.003),
    "bob": _Style((1.678, 1.678, 1.672, 1.640, 1.548, 1.530, 1.524, 1.522, 1.522, 1.522, 1.522), 0.011, 1.0, -0.010),
}


def _surface(style: _Style, z: Floats) -> Floats:
    """One point on the outside of the hair for each column, at the given heights."""
    rise = np.clip((z - _WIDEST_Z) / (HEIGHT - _WIDEST_Z), 0, 1)
    drop = np.clip((_WIDEST_Z - z) / 0.1, 0, None)
    dome = (1 - rise**2.3) ** (1 / 2.3)
    scale = dome - drop**2 * 0.30 * (1 - style.hang) + style.hang * drop * (0.13 - 0.135 * drop**2)
    points = oval(_ANGLES, 0.092 + style.volume, -0.101 - style.volume, 0.102 + style.volume, z, 2.15)
    points[:, :2] *= scale[:, None]
    front = np.clip(np.cos(_ANGLES), 0, 1) * np.sin(np.pi * rise**2)
    points[:, 1] -= style.lift * front
    points[:, 2] += np.minimum(0.5 * style.lift * front, 0.8 * (HEIGHT - z))
    return points


def add_hair(mesh: LoftMesh, build: Build) -> None:
    style = _STYLES[build.hair]
    hairline = around(style.hairline) + style.sweep * np.sin(2 * _ANGLES) * (np.cos(_ANGLES) > 0.5)
    edge = _surface(style, hairline)
    # The first ring is sunk into the head, so the hair has a thickness and no gap shows under it.
    rings = [edge * (0.78 - 0.2 * style.hang * (hairline < 1.6))[:, None]]
    rings[0][:, 2] = hairline - 0.002
    rings.append(edge)
    # Upper rings level out whatever the hairline does, which keeps the dome smooth.
    for level, up in ((0, 0.1), (0, 0.24), (1.635, 0.4), (1.68, 0.56), (1.712, 0.72), (1.733, 0.85), (1.7455, 0.95)):
        rings.append(_surface(style, np.maximum(hairline + up * (HEIGHT - hairline), level)))
    mesh.shell((0, 0, 1.66), rings, (0, 0, HEIGHT), ON_HEAD, HAIR)

    if build.hair == "ponytail":
        path = [(0.085, 1.680, 0), (0.104, 1.688, 0.017), (0.122, 1.690, 0.024), (0.141, 1.676, 0.032)]
        path += [(0.150, 1.642, 0.036), (0.145, 1.598, 0.032), (0.134, 1.556, 0.022), (0.132, 1.526, 0.011)]
        _add_lock(mesh, [*path, (0.136, 1.508, 0)])
    elif build.hair == "bun":
        path = [(0.070, 1.680, 0), (0.084, 1.688, 0.028), (0.102, 1.698, 0.041), (0.122, 1.709, 0.038)]
        _add_lock(mesh, [*path, (0.137, 1.717, 0.022), (0.142, 1.720, 0)])


def _add_lock(mesh: LoftMesh, path: list[tuple[float, float, float]]) -> None:
    """A round lock through (y, z, radius) points on the centre line."""
    centres = np.array([(0, y, z) for y, z, _ in path])
    angles = circle(10)
    rings = []
    for i in range(1, len(path) - 1):
        _, dy, dz = centres[i + 1] - centres[i - 1]
        up = np.array([0, -dz, dy]) / np.hypot(dy, dz)
        rings.append(centres[i] + path[i][2] * (np.outer(np.cos(angles), up) + np.outer(np.sin(angles), (1, 0, 0))))
    mesh.shell(centres[0], rings, centres[-1], ON_HEAD, HAIR)
