"""Where the grid of cells lies, how fine it is, and how much of the set it covers.

The origin follows from the places alone. So neither the set's size nor how much of it is read moves a cell or rounds
a position differently, and a crowd does not change by a bit when something far from it does.
"""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...shot.model import Shot
from ...shot.places import Box, Disc, Place
from .ground import TILE, find_tiles, table_shape
from .soup import Soup, bounds_of, points_of
from .vertical_rays import extent_of

FINE_CELL, COARSE_CELL = 0.1, 0.2
MOST_CELLS = 60_000_000
_MOST_READ_WHOLE = 10_000_000  # cells
_MOST_TILE_SLOTS = 40_000_000
_MARGIN, _FLAT_MARGIN = 40.0, 20.0  # metres that are first read round the places
# The origin is a multiple of the largest block of regions, plus an odd offset, so that walls modelled at round numbers
# do not lie on a line of the grid.
_LATTICE, _OFFSET = 409.6, np.array([0.0137, 0.0173, 0])
_FURTHEST_ORIGIN = 1000.0  # metres; float32 steps are 0.06 mm there
_BOUNDLESS = np.array([(-math.inf, -math.inf), (math.inf, math.inf)])


class Grid(NamedTuple):
    cell: float
    tiles: Ints
    window: Floats  # as in World
    warnings: tuple[str, ...]


class TooLarge(InputError):
    """More floor is wanted than any grid can hold."""


def joined(*rectangles: Floats) -> Floats:
    """Return the rectangle round some, each [[x, y], [x, y]]."""
    corners = np.concatenate(rectangles)
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def first_window(soup: Soup, shot: Shot) -> Floats:
    """Return the rectangle to read of a large set until the shot needs more: [[x, y], [x, y]] in Blender's axes."""
    places = [*shot.places, *(note.path for note in shot.notes if isinstance(note.path, Place))]
    margin = _FLAT_MARGIN if soup.endless else _MARGIN
    return bounds_of(places, margin, soup.scenery) if places else extent_of(soup.corners)


def choose_origin(soup: Soup, shot: Shot, earlier: Floats | None = None) -> Floats:
    """Choose the World's origin: (3,) metres in Blender's axes. `earlier`, a take's, is kept bit for bit if near."""
    if not shot.places:
        middle = np.median(soup.corners.reshape(-1, 3), axis=0) if len(soup.corners) else np.zeros(3)
    else:
        middle = np.append(bounds_of(shot.places, 0, soup.scenery).mean(axis=0), _height_of(shot.places[0], soup))
    if earlier is not None and np.abs(earlier - middle).max() < _FURTHEST_ORIGIN:
        return earlier
    return np.asarray(np.round(middle / _LATTICE) * _LATTICE + _OFFSET)


def _height_of(place: Place, soup: Soup) -> float:
    if isinstance(place, Disc | Box):
        return place.at[2] if isinstance(place, Disc) else place.low[2]
    return float(points_of(place, soup.scenery)[0, 2])


def lay_grid(soup: Soup, flat: Floats, main: str, shot: Shot, origin: Floats, wanted: Floats) -> Grid:
    """Lay the grid over a small set whole, or else over the rectangle `wanted`, [[x, y], [x, y]].

    `flat` are its level (triangles, 3, 3), mostly `main`'s. Both are in Blender's axes; the grid is from `origin`.
    """
    flat, fine = flat - origin, shot.floors.cell or FINE_CELL
    whole = extent_of(flat)
    window = np.clip(wanted - origin[:2], *whole)
    is_far_flung = math.prod(table_shape(fine, whole)) > _MOST_READ_WHOLE
    choices = [] if soup.endless or is_far_flung else [(whole, fine, _MOST_READ_WHOLE)]
    has_gaps = not soup.endless or bool(shot.things)  # that a coarser grid could close
    if has_gaps or shot.floors.cell or np.ptp(extent_of(soup.corners), axis=0).prod() <= _MOST_READ_WHOLE * fine**2:
        choices.append((window, fine, MOST_CELLS))
    choices += [] if shot.floors.cell else [(window, COARSE_CELL, MOST_CELLS)]
    width, depth = window[1] - window[0]
    span = f"floor that the shot needs spans {width:,.0f} m × {depth:,.0f} m, most of it '{main}', and is past"
    for bounds, cell, most in choices:
        if math.prod(table_shape(cell, bounds)) > _MOST_TILE_SLOTS:
            continue
        tiles = find_tiles(flat, np.ones(len(flat), np.bool_), cell, bounds[1], bounds[0])
        if (int(tiles.max()) + 1) * TILE**2 <= most:
            warning = (
                f"The {span} what cells of {fine:g} m can cover. Its cells are {cell:g} m, so a "
                f"gap must be {cell - fine:g} m wider to be sure to be passable. Bring the places closer, or write "
                f"`floors: {{cell: {cell:g}}}` to accept that."
            )
            warnings = (warning,) if cell != fine and has_gaps else ()
            return Grid(cell, tiles, np.where(bounds == whole, _BOUNDLESS, bounds), warnings)
    raise TooLarge(
        f"{shot.origin}: the {span} the limit of {MOST_CELLS * cell**2:,.0f} m². Bring the places closer, or check the "
        "set's units."
    )
