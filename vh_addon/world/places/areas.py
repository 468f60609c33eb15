"""The floor that a place covers."""

import hashlib
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...base.errors import InputError
from ...jit.kernel import inline, kernel
from ...shot.model import Shot
from ...shot.places import Box, Disc, Line, Marks, Place, Surface
from ..headroom import world_for
from ..model import World
from ..navmesh.floors import cells_within, centres, flood
from ..navmesh.nearest_floor import cells_near
from ..navmesh.open_floor_cache import are_level
from .projection import cells_along, line_of, marks_of, surface_of

_SEARCH = 5.0  # how far beyond a disc's rim its floor is looked for
_SAME_FLOOR = 0.5
_BOX_SLACK = 0.15  # so that a box drawn exactly from floor level holds that floor
_WIDEST_PROP = 3.0
_MARK_RADIUS = 0.3
_BATCH = 20_000  # cells
_UNNOTICED = 0.5  # metres beyond its rim; a place on a wall or a post means the floor beside it


@dataclass(frozen=True)
class Area:
    place: Place
    shape: Floats  # centre x, y, half width, half depth, cos and sin of the yaw, and 1 for a disc
    cells: Ints  # sorted; they reach a little beyond a disc or a box, while other places' shapes only bound them
    height: float


@inline
def depth_in(shapes: Floats, shape: int, x: float, y: float) -> float:
    """Return the metres that (x, y), from the world's origin, is inside a row of `Area.shape`s; negative outside."""
    x, y = x - shapes[shape, 0], y - shapes[shape, 1]
    if shapes[shape, 6]:
        return shapes[shape, 2] - math.sqrt(x * x + y * y)
    along, across = x * shapes[shape, 4] + y * shapes[shape, 5], y * shapes[shape, 4] - x * shapes[shape, 5]
    return min(shapes[shape, 2] - abs(along), shapes[shape, 3] - abs(across))


@kernel
def _depths(shapes: Floats, points: Floats) -> Floats:
    found = np.empty(len(points))
    for point in range(len(points)):
        found[point] = depth_in(shapes, 0, points[point, 0], points[point, 1])
    return found


def depths(shape: Floats, points: Floats) -> Floats:
    """Return the metres that (n, 2 or 3) points from the world's origin lie in an `Area.shape`; negative outside."""
    return _depths(shape[None], np.ascontiguousarray(points, np.float64))


def cells_around(world: World, shape: Floats, margin: float) -> Ints:
    """Return the walkable cells on every level, up to `margin` metres outside an `Area.shape`."""
    reach = np.abs([shape[4:6], shape[5:3:-1]]) @ (shape[2:4] + margin)
    cells = cells_within(world.floors, shape[:2] - reach, shape[:2] + reach)
    cells = cells[world.walls.clearance[cells] > 0]
    return np.concatenate([some[depths(shape, centres(world.floors, some)) >= -margin] for some in _in_batches(cells)])


def _in_batches(cells: Ints) -> list[Ints]:
    """Small enough that their points stay in the processor's cache."""
    return np.array_split(cells, len(cells) // _BATCH + 1)


def find_area(world: World, place: Place, body_radius: float, least_radius: float = 0.0) -> Area:
    """Find the floor that a place covers, or raise InputError if a body of `body_radius` metres fits on none of it."""
    if isinstance(place, Disc):
        key = "disc", place, body_radius, max(place.radius, least_radius)
        area = world.remembered(key, lambda: _disc_area(world, place, body_radius, least_radius))
    elif isinstance(place, Box):
        area = world.remembered(("box", place), lambda: _box_area(world, place))
    else:
        area = _bounded_area(world, place, _cells_of(world, place, body_radius, least_radius))
    if area is None or not _can_be_entered(world, area, body_radius):
        raise InputError(
            f"{place.origin}: place '{place.name}' holds no floor that a person fits on. Move it onto the set, or "
            f"enlarge it. Floor must be flatter than {world.limits.slope:g}°, with {world.limits.headroom:g} m of "
            "head room."
        )
    return replace(area, place=place)  # an equal place may have been written elsewhere


def _can_be_entered(world: World, area: Area, body_radius: float) -> bool:
    fitting = area.cells[world.fits(body_radius, area.cells)]
    if isinstance(area.place, Box):  # unlike a disc, it is not moved onto the floor
        return any((depths(area.shape, centres(world.floors, some)) >= 0).any() for some in _in_batches(fitting))
    return len(fitting) > 0


def _cells_of(world: World, place: Line | Marks | Surface, body_radius: float, least_radius: float) -> Ints:
    if isinstance(place, Surface):
        return surface_of(world, place)[0]
    if isinstance(place, Marks):
        spots = marks_of(world, place, body_radius)
        return cells_along(world, spots.points, spots.points, spots.cells, max(_MARK_RADIUS, least_radius))
    path = line_of(world, place)
    reach = max(place.width / 2, least_radius, 0.75 * world.floors.cell)
    return cells_along(world, path.points[:-1], path.points[1:], path.cells, reach)


def _bounded_area(world: World, place: Place, cells: Ints) -> Area | None:
    if not len(cells):
        return None
    points = centres(world.floors, cells)
    low, high = points.min(axis=0), points.max(axis=0)
    shape = np.array([*(low + high)[:2] / 2, *(high - low + world.floors.cell)[:2] / 2, 1, 0, 0])
    return Area(place, shape, cells, low[2])


def _box_area(world: World, box: Box) -> Area:
    low, high, yaw = box.low - world.origin, box.high - world.origin, math.radians(box.turn)
    half = np.maximum((high - low)[:2] / 2, world.floors.cell)
    shape = np.array([*(low + high)[:2] / 2, *half, math.cos(yaw), math.sin(yaw), 0])
    cells = cells_around(world, shape, world.floors.cell)
    heights = world.floors.heights[cells]
    return Area(box, shape, cells[(heights >= low[2] - _BOX_SLACK) & (heights <= high[2] + _BOX_SLACK)], low[2])


def _disc_area(world: World, disc: Disc, body_radius: float, least_radius: float) -> Area | None:
    floors, at, radius = world.floors, disc.at - world.origin, max(disc.radius, least_radius)
    shape = np.array([*at[:2], radius, radius, 1, 0, 1])
    nearby = cells_around(world, shape, _SEARCH)
    nearby = nearby[world.fits(body_radius, nearby)]
    if not len(nearby):
        return None
    points = centres(floors, nearby)
    nearest = np.linalg.norm(points - at, axis=1).argmin()
    anchor = points[nearest]
    if math.dist(anchor[:2], at[:2]) > max(disc.radius, floors.cell):
        shape[:2] = anchor[:2]
    cells = cells_around(world, shape, 1.5 * floors.cell)
    # One level in each column: that which is joined to the anchor, else one beside it, as round a pillar.
    _, paces = flood(floors, nearby[nearest : nearest + 1], cells, math.inf)
    off_level = np.minimum(np.abs(floors.heights[cells] - anchor[2]), np.abs(floors.heights[cells] - at[2]))
    ranks = np.where(paces >= 0, paces, len(cells) + off_level)
    ranked = cells[np.argsort(ranks, kind="stable")[: np.count_nonzero((paces >= 0) | (off_level <= _SAME_FLOOR))]]
    return Area(disc, shape, np.sort(ranked[np.unique(floors.stacks[ranked], return_index=True)[1]]), anchor[2])


def on_low_prop(world: World, area: Area, cells: Ints) -> Flags:
    """Flag the area's `cells` that top something low enough to step onto, such as a pallet: all steps off lead down."""
    key = "props", area.shape.tobytes(), hashlib.sha256(cells.astype(np.int64).tobytes()).digest()
    return world.remembered(key, lambda: _on_low_prop(world, area, cells))


def _on_low_prop(world: World, area: Area, cells: Ints) -> Flags:
    floors = world.floors
    around = cells_around(world, area.shape, _WIDEST_PROP)
    smooth = 1.1 * floors.cell
    leads_on, leads_down = np.zeros((2, len(around)), np.bool_)
    uneven = np.flatnonzero(~are_level(world.walls.open_floor, around))
    for neighbours in floors.links[around[uneven]].T:
        rises = np.where(neighbours >= 0, floors.heights[neighbours] - floors.heights[around[uneven]], 0)
        leads_on[uneven[rises > smooth]] = leads_down[uneven[rises < -smooth]] = True
    if not leads_down.any():
        return np.zeros(len(cells), np.bool_)
    patches, _ = flood(floors, cells, around, smooth)
    leads_on |= depths(area.shape, centres(floors, around)) < 2 * floors.cell - _WIDEST_PROP
    props = np.setdiff1d(patches[leads_down], patches[leads_on])
    return np.isin(patches[np.searchsorted(around, cells)], props)


def moved_places(shot: Shot, world: World) -> Iterator[str]:
    """Yield a warning for each round place that had to be moved to find floor."""
    users = {place: group for group in shot.groups if group.count and not group.replay for place in group.places}
    for place, group in users.items():
        if not isinstance(place, Disc):
            continue
        own, at = world_for(world, shot, group), np.array(place.at) - world.origin
        cell = cells_near(own.floors, own.walls, at[None], 0.0)
        if cell[0] >= 0 and own.fits(group.radius, cell)[0] and abs(own.floors.heights[cell[0]] - at[2]) < _UNNOTICED:
            continue
        with suppress(InputError):  # whatever uses the place says so
            area = find_area(own, place, group.radius)
            if (apart := math.dist(area.shape[:2], at[:2])) > place.radius + _UNNOTICED:
                x, y, z = np.append(area.shape[:2], area.height) + world.origin
                yield (
                    f"{place.origin}: place '{place.name}' holds no floor that group '{group.name}' fits on, so it is "
                    f"moved {apart:.1f} m, to ({x:z.1f}, {y:z.1f}, {z:z.1f}). Move it onto open floor, or enlarge it."
                )
