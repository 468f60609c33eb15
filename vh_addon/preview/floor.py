"""The walkable floor, its edges and its labels."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..shot.model import Shot
from ..world.model import World
from ..world.navmesh.floors import centres
from .colours import LegendRow, palette
from .meshes import DrawnMesh, copies, lines

_LIFT = 0.02
_LEVEL, _KINK = 0.005, 0.03  # metres
_WALKABLE, _EDGE, _FORBIDDEN = (0.1, 0.7, 0.9, 0.25), (0.15, 0.85, 1.0, 0.9), (0.95, 0.15, 0.15, 1.0)
_LABEL_OPACITY = 0.45
_QUAD = np.array([(0, 1, 2), (0, 2, 3)])


class Tiles(NamedTuple):
    corners: Floats  # (tiles, 4, 3)
    labels: Ints


def floor_tiles(world: World, shot: Shot) -> Tiles:
    """Where the middle of the slimmest body can be. A level region is one tile, and a sloping one is cut in strips."""
    floors, regions = world.floors, world.regions(min(group.radius for group in shot.groups))
    cells = np.flatnonzero(regions.of_cell >= 0)
    owners, heights = regions.of_cell[cells], floors.heights[cells]
    lowest, highest = (np.full(len(regions.bounds), start, heights.dtype) for start in (np.inf, -np.inf))
    np.minimum.at(lowest, owners, heights)
    np.maximum.at(highest, owners, heights)
    level = highest - lowest < _LEVEL
    right, far, left, near = regions.bounds[level].T
    whole = _quads(left, right, near, far, highest[level], highest[level])

    first, last = _strips(world, cells[~level[owners]], regions.of_cell)
    start, end, half = centres(floors, first), centres(floors, last), floors.cell / 2
    beside = floors.links[first, 0]
    slope = np.where(beside >= 0, floors.heights[beside] - start[:, 2], 0)
    rise = np.where(np.abs(slope) < floors.cell, slope / 2, 0)  # more is a step
    sides = start[:, 0] - half, end[:, 0] + half, start[:, 1] - half, start[:, 1] + half
    strips = _quads(*sides, start[:, 2] - rise, end[:, 2] + rise)
    labels = np.concatenate([regions.labels[level], regions.labels[regions.of_cell[first]]])
    return Tiles(np.concatenate([whole, strips]), labels)


def _strips(world: World, cells: Ints, regions: Ints) -> tuple[Ints, Ints]:
    """The first and last cell of each run along X that keeps to one region and one slope."""
    if not len(cells):
        return cells, cells
    rises = np.diff(world.floors.heights[cells])
    joined: Flags = (world.floors.links[cells[:-1], 0] == cells[1:]) & (regions[cells[:-1]] == regions[cells[1:]])
    joined &= np.abs(rises) < world.floors.cell
    joined[1:] &= ~joined[:-1] | (np.abs(np.diff(rises)) < _KINK)
    return cells[np.append(True, ~joined)], cells[np.append(~joined, True)]


def _quads(left: Floats, right: Floats, near: Floats, far: Floats, left_z: Floats, right_z: Floats) -> Floats:
    corners = [(left, near, left_z), (right, near, right_z), (right, far, right_z), (left, far, left_z)]
    return np.array(corners, np.float32).transpose(2, 0, 1) + np.array([0, 0, _LIFT], np.float32)


def walkable(tiles: Tiles) -> DrawnMesh:
    return copies(tiles.corners, np.array(_WALKABLE), _QUAD)


def edges(world: World) -> DrawnMesh:
    """Walls and drops."""
    return lines(world.walls.ends.reshape(-1, 2, 3) + np.array([0, 0, _LIFT]), np.array(_EDGE))


def labelled(tiles: Tiles, shot: Shot) -> DrawnMesh:
    chosen = tiles.labels >= 0
    colours = _label_colours(shot) * np.array([1, 1, 1, _LABEL_OPACITY])
    return copies(tiles.corners[chosen], colours[tiles.labels[chosen], None], _QUAD)


def label_legend(shot: Shot) -> list[LegendRow]:
    return [
        LegendRow(f"{label.name}  ({'never' if math.isinf(label.cost) else f'cost {label.cost:g}'})", tuple(colour))
        for label, colour in zip(shot.ground, _label_colours(shot).tolist())
    ]


def _label_colours(shot: Shot) -> Floats:
    colours = palette(len(shot.ground) + 3)[3:]  # the first are likely to be on people
    colours[[math.isinf(label.cost) for label in shot.ground]] = _FORBIDDEN
    return colours
