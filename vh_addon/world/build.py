"""From a soup of triangles to the World."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..base.errors import InputError
from ..base.progress import Progress, Steps
from ..shot.model import FloorLimits, Shot
from .geometry.grid import choose_origin, first_window, lay_grid
from .geometry.ground import Ground, sort_into_tiles
from .geometry.movers import find_movers, find_rests
from .geometry.soup import Soup, square
from .headroom import all_headrooms
from .model import World
from .navmesh.face_values import find_drowned
from .navmesh.floors import Floors, link_cells
from .navmesh.outline import trace_walls
from .navmesh.raster import rasterise
from .navmesh.walls import Walls, index_walls
from .places.labels import find_labels

_TILES_PER_STEP = 4096
_STAGE = "Finding floors"
_PAST_THE_WINDOW = np.array([[-10.0], [10.0]])


class _Cells(NamedTuple):
    floors: Floors  # without links
    ceilings: Floats
    standable: Flags


def build_world(
    soup: Soup, shot: Shot, wanted: Floats | None = None, origin: Floats | None = None, may_grow: bool = False
) -> Steps[World]:
    """Build the floors and walls of a set; of a large one, within `wanted`. To simulate, use `WorldCache.run`."""
    yield Progress(_STAGE, 0)
    wanted = first_window(soup, shot) if wanted is None else wanted
    origin = choose_origin(soup, shot) if origin is None else origin
    corners = square(wanted + _PAST_THE_WINDOW) if soup.endless else soup.corners
    headrooms = all_headrooms(shot)
    limits = replace(shot.floors, headroom=headrooms[0])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    level = np.abs(normals[:, 2]) > np.linalg.norm(normals, axis=1) * math.cos(math.radians(limits.slope + 0.01))
    if not level.any():
        raise InputError(
            f"{shot.origin}: the set has no floor: no face that renders is flatter than {limits.slope:g}°. "
            "Add a floor mesh, or check that the set is upright (Z up)."
        )
    main = soup.names[np.bincount(soup.owners, np.abs(normals[:, 2]) * level).argmax()]
    grid = lay_grid(soup, corners[level], main, shot, origin, wanted)
    ground = sort_into_tiles(corners - origin, grid.cell, grid.tiles)
    cells = yield from _find_cells(ground, level, limits)
    cells.standable[find_drowned(cells.floors, cells.ceilings, soup.waters, origin)] = False
    yield Progress(_STAGE, 0.7)
    floors, walls = _link(ground, cells, limits)
    movers = find_movers(shot, soup.scenery)
    scenery = replace(soup.scenery, warnings=(*soup.scenery.warnings, *grid.warnings))
    unlabelled = np.broadcast_to(np.int8(-1), len(floors.heights))  # takes no memory
    world = World(
        origin, limits, ground, floors, walls, grid.window, scenery, movers, find_rests(movers), unlabelled,
        soup.owners, soup.names, soup.waters, soup.digest, may_grow,
    )  # fmt: skip
    if shot.ground:
        yield Progress(_STAGE, 0.9)
        world = replace(world, labels=find_labels(world, soup.labels, shot.ground, soup.cover))
    taller = yield from _taller_views(world, cells, headrooms[1:])
    yield Progress(_STAGE, 1)
    return replace(world, taller=taller)


def _find_cells(ground: Ground, level: Flags, limits: FloorLimits) -> Steps[_Cells]:
    places = np.ascontiguousarray(np.argwhere(ground.tiles >= 0) - np.array(ground.tiles.shape) // 2)
    counts: list[Ints] = [np.zeros(1, np.int32)]
    parts: list[Floats] = [np.empty((0, 3), np.float32)]
    for first in range(0, len(places), _TILES_PER_STEP):
        last = min(first + _TILES_PER_STEP, len(places))
        filled, cells = rasterise(ground, level, places, first, last, limits.step, limits.headroom)
        counts.append(filled.ravel())
        parts.append(cells.copy())
        yield Progress(_STAGE, 0.6 * last / len(places))
    heights, ceilings, standable = (np.concatenate([part[:, column] for part in parts]) for column in range(3))
    in_stack = np.concatenate(counts)
    stacks = np.repeat(np.arange(len(in_stack) - 1, dtype=np.int32), in_stack[1:])
    starts, unlinked = np.cumsum(in_stack, dtype=np.int32), np.empty((0, 4), np.int32)
    return _Cells(Floors(ground.cell, ground.tiles, places, starts, stacks, heights, unlinked), ceilings, standable > 0)


def _rise(cell: float, limits: FloorLimits) -> float:
    """However low the step limit, a slope within its own limit must connect."""
    return max(limits.step, cell * math.tan(math.radians(limits.slope))) + 1e-3


def _link(ground: Ground, cells: _Cells, limits: FloorLimits) -> tuple[Floors, Walls]:
    floors = cells.floors._replace(links=np.full((len(cells.ceilings), 4), -1, np.int32))
    link_cells(floors, cells.ceilings, cells.standable, _rise(ground.cell, limits), limits.step, limits.headroom)
    return floors, index_walls(floors, trace_walls(ground, floors, limits.step, limits.headroom), limits.headroom)


def _taller_views(world: World, cells: _Cells, headrooms: list[float]) -> Steps[tuple[World, ...]]:
    """Bodies between whose heights the set has no ceiling share one view, so most sets have only one."""
    if not headrooms:
        return ()
    heights, ceilings = world.floors.heights, cells.ceilings
    low = np.flatnonzero(ceilings - heights < headrooms[-1] + _rise(world.floors.cell, world.limits))
    rows, sides = np.nonzero(world.floors.links[low] >= 0)
    here, there = low[rows], world.floors.links[low[rows], sides]
    rooms = (np.minimum(ceilings[here], ceilings[there]) - np.maximum(heights[here], heights[there])).astype(float)
    raised = max((rest.bottom - world.origin[2] for rest in world.rests), default=-math.inf)
    raised -= heights.min(initial=math.inf)
    views = [world]
    for headroom in headrooms:
        yield Progress(_STAGE, 0.95)
        view, limits = views[-1], replace(world.limits, headroom=headroom)
        if ((view.limits.headroom <= rooms) & (rooms < headroom)).any():
            floors, walls = _link(world.ground, cells, limits)
            views.append(replace(world, limits=limits, floors=floors, walls=walls))
        elif raised >= view.limits.headroom:  # an object at rest may hang between the two
            views.append(replace(view, limits=limits))
    return tuple(views[1:])
