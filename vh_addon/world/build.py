"""From a soup of triangles to the World."""

import math
from dataclasses import replace

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..errors import InputError
from ..progress import Progress, Steps
from ..shot.model import FloorLimits, Shot
from .floors import Floors, link_cells
from .ground import TILE, Ground, find_tiles, sort_into_tiles
from .labels import find_labels
from .model import World
from .outline import trace_walls
from .raster import rasterise
from .soup import Soup, bounds_of
from .tracks import find_movers, find_rests
from .walls import index_walls

__all__ = ["World", "build_world"]

FINE_CELL, COARSE_CELL = 0.1, 0.2
MOST_FINE_AREA = 100_000  # m²
MOST_CELLS = 60_000_000
WINDOW_MARGIN = 100.0  # metres kept round the places, on a set too large to build whole
_MOST_TILE_SLOTS = 40_000_000
_TILES_PER_STEP = 4096
_STAGE = "Finding floors"
# The grid's origin is a multiple of the largest block of regions, so far objects do not shift it, plus an odd
# offset, so that walls modelled at round numbers do not lie on a line of the grid.
_LATTICE, _OFFSET = 6.4, np.array([0.0137, 0.0173])


def build_world(soup: Soup, shot: Shot) -> Steps[World]:
    yield Progress(_STAGE, 0)
    limits = shot.floors
    normals = np.cross(soup.corners[:, 1] - soup.corners[:, 0], soup.corners[:, 2] - soup.corners[:, 0])
    level = np.abs(normals[:, 2]) > np.linalg.norm(normals, axis=1) * math.cos(math.radians(limits.slope + 0.01))
    if not level.any():
        raise InputError(
            f"{shot.origin}: the set has no floor: no face that renders is flatter than {limits.slope:g}°. "
            "Add a floor mesh, or check that the set is upright (Z up)."
        )
    origin, cell, tiles, cropped = _lay_grid(soup, level, np.abs(normals[:, 2]) / 2, shot)
    ground = sort_into_tiles(soup.corners - origin, cell, tiles)
    floors = yield from _find_floors(ground, level, limits)
    yield Progress(_STAGE, 0.8)
    walls = index_walls(floors, trace_walls(ground, floors, limits.step, limits.headroom))
    movers = find_movers(shot, soup.scenery)
    unlabelled = np.broadcast_to(np.int8(-1), len(floors.heights))  # takes no memory
    world = World(origin, limits, ground, floors, walls, cropped, soup.scenery, movers, find_rests(movers), unlabelled)
    if shot.ground:
        yield Progress(_STAGE, 0.9)
        world = replace(world, labels=find_labels(world, soup.labels, shot.ground))
    yield Progress(_STAGE, 1)
    return replace(world, digest=soup.digest)


def _lay_grid(soup: Soup, level: Flags, areas: Floats, shot: Shot) -> tuple[Floats, float, Ints, bool]:
    """The finest grid that is affordable: over the whole set, else round the places."""
    flat = soup.corners[level]
    whole = np.array([flat[..., :2].min(axis=(0, 1)), flat[..., :2].max(axis=(0, 1))])
    window = np.clip(bounds_of(shot.places, WINDOW_MARGIN, soup.scenery), *whole) if shot.places else whole
    if shot.floors.cell:
        choices = [(whole, shot.floors.cell, MOST_CELLS), (window, shot.floors.cell, MOST_CELLS)]
    else:
        fine = round(MOST_FINE_AREA / FINE_CELL**2)
        choices = [(whole, FINE_CELL, fine), (window, FINE_CELL, fine)]
        choices += [(whole, COARSE_CELL, fine), (window, COARSE_CELL, MOST_CELLS)]
    for bounds, cell, most in choices:
        origin = np.append((bounds[0] // _LATTICE - 1) * _LATTICE + _OFFSET, np.floor(np.median(flat[:, 0, 2])))
        size = bounds[1] - origin[:2] + 1
        if np.prod(size / (cell * TILE) + 1) <= _MOST_TILE_SLOTS:
            tiles = find_tiles(flat - origin, np.ones(len(flat), np.bool_), cell, size)
            if (int(tiles.max()) + 1) * TILE**2 <= most:
                return origin, cell, tiles, not np.array_equal(bounds, whole)
    largest = soup.names[np.bincount(soup.owners, areas * level).argmax()]
    width, depth = window[1] - window[0]
    raise InputError(
        f"{shot.origin}: the floor round the places spans {width:,.0f} m × {depth:,.0f} m, most of it '{largest}', and "
        f"is past the limit of {MOST_CELLS * cell**2:,.0f} m². Bring the places closer, or check the set's units."
    )


def _find_floors(ground: Ground, level: Flags, limits: FloorLimits) -> Steps[Floors]:
    places = np.ascontiguousarray(np.argwhere(ground.tiles >= 0))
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
    links = np.full((len(heights), 4), -1, np.int32)
    floors = Floors(ground.cell, ground.tiles, places, np.cumsum(in_stack, dtype=np.int32), stacks, heights, links)
    # However low the step limit, a slope within its own limit must connect.
    rise = max(limits.step, ground.cell * math.tan(math.radians(limits.slope))) + 1e-3
    link_cells(floors, ceilings, standable > 0, rise, limits.step, limits.headroom)
    return floors
