"""What looks wrong with a set: its units, where it lies, and places that miss it. Each warning names an object."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...shot.model import Shot
from ...shot.places import Box, Disc, Place
from .soup import Soup, bounds_of
from .vertical_rays import crossings, extent_of

COARSE_DISTANCE = 16_384  # metres from the origin, where Blender's 32-bit steps grow to 2 mm
# A set in centimetres has walls of 200 m and furniture of 50. A town in metres has lower walls, or small things too.
_GIANT_WALL, _GIANT_OBJECT = 120.0, 40.0
# With no walls, it has kerbs 15 m high and hundreds long, and not even a stone is under 10 m.
_GIANT_KERB, _GIANT_STEP, _LEAST_GIANT = 5.0, 150.0, 10.0
_WIDEST_IN_CENTIMETRES, _STEP_IN_MILLIMETRES = 8000.0, 201.0  # a wider set with no higher wall is in millimetres
_ON_THE_FLOOR = 0.3  # metres
_TINY_SET = 2.0  # metres, each way
_UPRIGHT = 0.2  # the most that a wall's unit normal rises
_NEEDLE = 0.05  # width over height, below which a triangle may be the work of a stray vertex
_BESIDE = 5.0  # metres; a round place finds floor this far off
_SAMPLED = 200_000  # triangles
_SET_UNIT = "write `scene_unit: {}` in the shot file, or set Unit Scale to {:g} in Scene Properties"


def set_warnings(soup: Soup, unit: float, places: Iterable[Place]) -> list[str]:
    """List what looks wrong with a set's size and position. `unit` is the metres in each of the scene's units."""
    if not len(soup.corners):
        return []
    every = len(soup.corners) // _SAMPLED + 1
    corners, owners = soup.corners[::every], soup.owners[::every]
    plain = [place for place in places if isinstance(place, Disc | Box)]
    signs = chain(_giant_walls(soup, corners, owners), _places_that_fit_smaller(soup, corners, plain))
    warnings = [*(_too_large(*sign, unit) for sign in islice(signs, 1)), *_too_small(soup, unit)]
    is_played_near = plain and np.abs(bounds_of(plain, 0)).max() < COARSE_DISTANCE
    return warnings if is_played_near else [*warnings, *_too_far(soup, corners, owners)]


def _too_large(sign: str, is_millimetres: bool, unit: float) -> str:
    meant = ("millimetres", "mm", 0.001) if is_millimetres else ("centimetres", "cm", 0.01)
    remedy = f"If the set is in {meant[0]}, {_SET_UNIT.format(*meant[1:])}." if unit >= 1 else "Scale the set down."
    return f"{sign}, so people will look tiny. {remedy}"


def _giant_walls(soup: Soup, corners: Floats, owners: Ints) -> Iterator[tuple[str, bool]]:
    """Or, with no walls, giant kerbs, steps and slabs. With the sign, whether it points to millimetres."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    upright = np.abs(normals[:, 2]) < _UPRIGHT * areas
    upright &= areas > _NEEDLE * np.ptp(corners[..., 2], axis=1) ** 2
    if not upright.any():
        return
    levels, areas, owners = corners[upright, :, 2], areas[upright], owners[upright]
    heights = np.ptp(levels, axis=1)
    order = heights.argsort()
    usual = order[np.searchsorted(areas[order].cumsum(), areas.sum() / 2)]
    firsts = np.unique(owners, return_index=True)[1]
    objects = np.maximum.reduceat(levels.max(axis=1), firsts) - np.minimum.reduceat(levels.min(axis=1), firsts)
    name, height, lengths = soup.names[owners[usual]], heights[usual], areas / heights
    is_vast = np.ptp(corners[..., :2], axis=(0, 1)).max() > _WIDEST_IN_CENTIMETRES
    if height >= _GIANT_WALL and np.quantile(objects, 0.5, method="lower") >= _GIANT_OBJECT:
        is_millimetres = height > 15 * _GIANT_WALL or (is_vast and height <= _STEP_IN_MILLIMETRES)
        yield f"Object '{name}' has walls {height:,.0f} m high", is_millimetres
    # A town's blocks and the skirt of a terrain are as high, but are made of shorter faces.
    elif height >= _GIANT_KERB and np.quantile(lengths, 0.75) >= _GIANT_STEP and _has_only_giants(soup):
        sign = f"Object '{name}' has a step or an edge {height:,.0f} m high, and nothing in the set is of human size"
        yield sign, is_vast and height >= 10 * _GIANT_KERB


def _has_only_giants(soup: Soup) -> bool:
    firsts = np.unique(soup.owners, return_index=True)[1]
    high, low = (end.reduceat(end.reduce(soup.corners, axis=1), firsts) for end in (np.maximum, np.minimum))
    return bool((high - low).max(axis=1).min() >= _LEAST_GIANT)


def _places_that_fit_smaller(soup: Soup, corners: Floats, places: list[Disc | Box]) -> Iterator[tuple[str, bool]]:
    """Bare hills look alike at any size, but the places are in metres, and lie on the ground at only one."""
    points = np.array([place.at for place in places if isinstance(place, Disc)]).reshape(-1, 3)
    if len(points) < 2 or np.abs(points[:, 2]).max() < 2 * _ON_THE_FLOOR:
        return
    if np.median(np.linalg.norm(corners[:, 1] - corners[:, 0], axis=1)) < _GIANT_KERB:
        return

    def fit(scale: float) -> bool:
        met, heights, _ = crossings(soup.corners, points * scale)
        return len(np.unique(met[np.abs(heights / scale - points[met, 2]) <= _ON_THE_FLOOR])) == len(points)

    for scale in () if fit(1) else filter(fit, (100, 1000)):
        yield f"Object '{_main_object(soup)}' is {scale:,} times too large for the places to be on it", scale == 1000


def _too_small(soup: Soup, unit: float) -> Iterator[str]:
    if (width := np.ptp(extent_of(soup.corners), axis=0).max()) < _TINY_SET:
        remedy = f"If it is in metres, {_SET_UNIT.format('m', 1)}." if unit < 1 else "Scale it up to life size."
        yield f"The set, with '{_main_object(soup)}', is only {width:.2g} m across. {remedy}"


def _too_far(soup: Soup, corners: Floats, owners: Ints) -> Iterator[str]:
    """By the usual triangle, as a vast ground or a far hill does no harm."""
    gaps = np.maximum(corners.min(axis=1), -corners.max(axis=1)).max(axis=1)
    usual = np.argsort(gaps)[(len(gaps) - 1) // 2]
    if gaps[usual] >= COARSE_DISTANCE:
        yield (
            f"Object '{soup.names[owners[usual]]}' is {gaps[usual] / 1000:,.0f} km from the origin, where Blender "
            f"rounds positions to {1000 * np.spacing(np.float32(gaps[usual])):.0f} mm, so people will tremble. "
            "Move the set and its places to the origin."
        )


def _main_object(soup: Soup) -> str:
    return soup.names[np.bincount(soup.owners).argmax()]


def _stray_places(soup: Soup, shot: Shot) -> Iterator[str]:
    if not len(soup.corners):
        return
    low, high = extent_of(soup.corners, 3)

    def misses(bounds: Floats) -> bool:
        return bool((bounds[0] > high[:2] + _BESIDE).any() or (bounds[1] < low[:2] - _BESIDE).any())

    bounds = {place.name: bounds_of([place], 0) for place in shot.places if isinstance(place, Disc | Box)}
    if stray := [name for name, each in bounds.items() if misses(each)]:
        spans = ", ".join(f"{axis} {low[n]:z,.1f} to {high[n]:z,.1f}" for n, axis in enumerate("xyz"))
        yield (
            f"Place '{stray[0]}' lies outside the set, which with '{_main_object(soup)}' spans {spans}. "
            "Move it there; places are in metres and Z is up, whatever the set's file uses."
        )


@contextmanager
def with_warnings(soup: Soup, shot: Shot) -> Iterator[None]:
    """Add the set's warnings to any InputError, as a mistake that is found on the floor may only be the symptom."""
    try:
        yield
    except InputError as error:
        mistakes = *error.mistakes, *soup.scenery.warnings, *_stray_places(soup, shot)
        raise InputError(*dict.fromkeys(mistakes)) from error
