"""Which kind of ground each cell is."""

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.places import GroundLabel
from ..geometry.ground import drop_to_surface
from ..geometry.soup import Cover
from ..model import World
from ..navmesh.face_values import cells_in_tiles, sample_faces, sort_faces
from ..navmesh.floors import centres
from ..navmesh.walls import CLEARANCE_UNIT
from .areas import depths, find_area

_PAINT = 0.01  # faces this near the top surface are part of it
_ROOTS = 0.5  # metres that a plant's patch may be above or below its floor
_CELLS_AT_ONCE = 1_000_000


def find_labels(
    world: World, of_triangle: Ints | None, ground: tuple[GroundLabel, ...], cover: Cover | None = None
) -> Ints:
    """Return for each cell the index in `ground` of the last label whose faces, plants or places hold it, or -1."""
    floors = world.floors
    labels = np.full(len(floors.heights), -1, np.int8)
    if of_triangle is not None:
        _paint(world, labels, world.ground.corners[of_triangle >= 0], of_triangle[of_triangle >= 0], _PAINT)
    if cover is not None:
        _paint(world, labels, cover.corners - world.origin, cover.labels, _ROOTS)
    for number, label in enumerate(ground):
        for place in label.places:
            area = find_area(world, place, CLEARANCE_UNIT)
            cells = area.cells[depths(area.shape, centres(floors, area.cells)) >= 0]
            labels[cells] = np.maximum(labels[cells], number)
    return labels


def _paint(world: World, labels: Ints, corners: Floats, of_triangle: Ints, reach: float) -> None:
    faces = sort_faces(world.floors, corners)
    values = np.repeat(of_triangle[:, None].astype(np.float64), 3, axis=1)
    candidates = cells_in_tiles(world.floors, faces)
    for first in range(0, len(candidates), _CELLS_AT_ONCE):
        cells = candidates[first : first + _CELLS_AT_ONCE]
        points = centres(world.floors, cells)
        drop_to_surface(world.ground, world.limits.step, points)
        labels[cells] = np.maximum(labels[cells], np.round(sample_faces(faces, values, points, reach)))
