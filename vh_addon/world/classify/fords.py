"""Floor for the places on water that a label of ground lets people onto, and patches for labelled plants."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from ...base.arrays import Floats, Ints
from ...shot.places import Box, Disc, GroundLabel, Line, Marks, Place, Surface
from ..geometry.scenery import Scenery
from ..geometry.soup import Cover, Water, points_of
from ..geometry.vertical_rays import crossings, highest_at

_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_HALVES = [[0, 1, 2], [0, 2, 3]]
_FORD_SQUARE, _PLANT_SQUARE = 0.2, 0.25  # metres
_MOST_SQUARES = 50_000
_BRIDGE = 5.0  # metres above water, within which a place is on what spans it


def find_fords(
    waters: Iterable[Water], ground: Iterable[GroundLabel], scenery: Scenery, solids: Floats
) -> Iterator[tuple[str, Floats]]:
    """Yield the name, and (triangles, 3, 3) in Blender's axes, of the water in each place whose middle is on one."""
    places = [place for label in ground if label.cost < math.inf for place in label.places]
    for water, place in ((water, place) for water in waters for place in places if not isinstance(place, Marks)):
        plan = _plan(place, scenery)
        low, high = plan[..., :2].min(axis=(0, 1)), plan[..., :2].max(axis=(0, 1))
        middle = ((low + high) / 2)[None]
        level, above = highest_at(water.corners, middle)[0], crossings(solids, middle)[1]
        if level > -math.inf and not ((above > level) & (above < level + _BRIDGE)).any():
            side = max(_FORD_SQUARE, math.sqrt(np.prod(high - low) / _MOST_SQUARES))
            points = np.stack(np.meshgrid(*map(np.arange, low + side / 2, high, (side, side))), -1).reshape(-1, 2)
            points = points[np.unique(crossings(plan, points)[0])]
            # At the height of its highest corner, a square is not drowned by a wave.
            heights = highest_at(water.corners, (points[:, None] + side * _SQUARE).reshape(-1, 2))
            squares = np.column_stack([points, heights.reshape(-1, 4).max(axis=1)])
            yield water.name, _squares(squares[np.isfinite(squares[:, 2])], side)


def cover_of(roots: list[tuple[Floats, Ints]]) -> Cover | None:
    """Make the patches that labelled plants cover, from (n, 3) metres in Blender's axes, and each point's label."""
    if not roots:
        return None
    points, labels = map(np.concatenate, zip(*roots))
    order = points[:, 2].argsort()
    cells = np.column_stack([points[:, :2] // _PLANT_SQUARE, points[:, 2] // 2, labels])[order]
    cells, lowest = np.unique(cells, axis=0, return_index=True)
    middles = np.column_stack([(cells[:, :2] + 0.5) * _PLANT_SQUARE, points[order[lowest], 2]])
    return Cover(_squares(middles, 2 * _PLANT_SQUARE), np.repeat(labels[order[lowest]], 2))


def _squares(middles: Floats, side: float) -> Floats:
    return np.asarray(middles[:, None] + np.pad(side * _SQUARE, ((0, 0), (0, 1))))[:, _HALVES].reshape(-1, 3, 3)


def _plan(place: Place, scenery: Scenery) -> Floats:
    """Triangles that cover it, seen from above."""
    if isinstance(place, Surface):
        return points_of(place, scenery).reshape(-1, 3, 3)
    if isinstance(place, Disc):
        rim = complex(*place.at[:2]) + place.radius * np.exp(2j * np.pi * np.arange(16) / 16)
        flat = np.column_stack([np.full(16, complex(*place.at[:2])), rim, np.roll(rim, 1)])
    elif isinstance(place, Box):
        low, high = np.array(place.low[:2]), np.array(place.high[:2])
        turned = (_SQUARE * (high - low)) @ (1, 1j) * np.exp(1j * math.radians(place.turn))
        flat = ((low + high) @ (0.5, 0.5j) + turned)[_HALVES]
    else:
        assert isinstance(place, Line)
        line = points_of(place, scenery)[:, :2] @ (1, 1j)
        aside = 0.5j * place.width * np.exp(1j * np.angle(np.diff(line)))
        strips = np.column_stack([line[:-1] - aside, line[1:] - aside, line[1:] + aside, line[:-1] + aside])
        flat = strips[:, _HALVES].reshape(-1, 3)
    return np.stack([flat.real, flat.imag, np.zeros(flat.shape)], axis=-1)
