"""The sets and shots that the benchmarks of the world and the simulation share."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from vh_addon.base.arrays import Floats
from vh_addon.shot.model import Shot
from vh_addon.shotfile.readers.shot import read_shot
from vh_addon.world.geometry.soup import Soup, join

SIZES = (1000, 10_000, 100_000)
SPEED, RADIUS = 1.3, 0.22
_DENSITY = 0.6  # people to a square metre
_PILLAR, _BAY, _EXIT = 2.0, 16.0, 4.0  # metres
_HALVES = [[0, 1, 2], [0, 2, 3]]

_SHOT = """
version: 1
frames: [1, {frames}]
places:
  west: {{box: [[-{inner}, -{half}, -1], [0, {half}, 1]]}}
  east: {{box: [[0, -{half}, -1], [{inner}, {half}, 1]]}}
  west_end: {{box: [[-{half}, -{half}, -1], [-{inner}, {half}, 1]]}}
  east_end: {{box: [[{inner}, -{half}, -1], [{half}, {half}, 1]]}}
groups:
  - {{name: eastward, count: {each}, spawn: west, {walker}, do: {{go_to: east_end, through: true}}}}
  - {{name: westward, count: {each}, spawn: east, {walker}, do: {{go_to: west_end, through: true}}}}
"""


class Hall(NamedTuple):
    """A square floor with pillars. The people in each half cross to the far end, through the others."""

    agents: int

    @property
    def half(self) -> float:
        return round((self.agents / _DENSITY) ** 0.5 / 2) + _EXIT

    @property
    def ends(self) -> Floats:
        """(2, 4, 2): the outline of each group's goal."""
        return outlines(np.outer([1, -1], [self.half - _EXIT / 2, 0]), np.array([_EXIT, 2 * self.half]))

    @property
    def outline(self) -> Floats:
        return outlines(np.zeros((1, 2)), np.full(2, 2 * self.half))[0]

    @property
    def pillars(self) -> Floats:
        """(pillars, 4, 2)"""
        side = np.arange(_BAY / 2, self.half - _EXIT - _PILLAR, _BAY)
        return outlines(lattice(np.concatenate([-side, side])), np.full(2, _PILLAR))

    def text(self, frames: int) -> str:
        walker = f"speed: {SPEED}, radius: {RADIUS}"
        sizes = {"half": self.half, "inner": self.half - _EXIT, "each": self.agents // 2}
        return _SHOT.format(frames=frames, walker=walker, **sizes)

    def shot(self, frames: int) -> Shot:
        return read_shot(Path("hall.yaml"), self.text(frames))

    def soup(self) -> Soup:
        floor = np.insert(self.outline, 2, 0, axis=1)[_HALVES]
        return join([("Floor", floor), ("Pillars", blocks(self.pillars, 0, 4))])


def lattice(along: Floats) -> Floats:
    return np.stack(np.meshgrid(along, along), axis=-1).reshape(-1, 2)


def outlines(middles: Floats, sizes: Floats) -> Floats:
    """(n, 4, 2): rectangles, anticlockwise."""
    return middles[:, None] + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * sizes[..., None, :] / 2


def blocks(plans: Floats, bottom: Floats | float, top: Floats | float) -> Floats:
    """The triangles of the walls and the roof on each of (n, 4, 2) outlines."""
    low, high = (np.dstack([plans, np.zeros(plans.shape[:2]) + np.reshape(z, (-1, 1))]) for z in (bottom, top))
    walls = np.stack([low, np.roll(low, -1, axis=1), np.roll(high, -1, axis=1), high], axis=2).reshape(-1, 4, 3)
    return np.concatenate([walls, high])[:, _HALVES].reshape(-1, 3, 3)


def town(side: int = 1000) -> Soup:
    """Rolling ground in squares of a metre, with a turned building every 40 m."""

    def height(points: Floats) -> Floats:
        x, y = points[..., 0], points[..., 1]
        return 9 * np.sin(x / 83) * np.cos(y / 71) + 1.5 * np.sin(x / 17 + y / 23)

    squares = outlines(lattice(np.arange(side) + 0.5), np.ones(2))
    ground = np.dstack([squares, height(squares)])[:, _HALVES].reshape(-1, 3, 3)
    middles, random = lattice(np.arange(20.0, side, 40)), np.random.default_rng(1)
    plans = outlines(0 * middles, random.uniform(10, 24, middles.shape)) @ [1, 1j]
    plans = plans * np.exp(1j * random.uniform(0, np.pi, (len(middles), 1)))
    plans = np.dstack([plans.real, plans.imag]) + middles[:, None]
    tops = height(middles) + random.uniform(8, 30, len(middles))
    return join([("Ground", ground), ("Buildings", blocks(plans, height(middles) - 6, tops))])
