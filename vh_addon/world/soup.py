"""The set as loose triangles, which is all that the world needs to know of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..shot.places import Disc, Place
from .scenery import Scenery

MOST_TRIANGLES = 20_000_000
_GROUND_MARGIN = 20.0


@dataclass(frozen=True)
class Soup:
    corners: Floats  # (triangles, 3, 3), metres, world axes
    owners: Ints  # (triangles,), into `names`
    names: tuple[str, ...]
    labels: Ints | None = None  # (triangles,), into the shot's `ground`, or -1
    scenery: Scenery = field(default_factory=Scenery)


def join(meshes: Iterable[tuple[str, Floats]]) -> Soup:
    """One soup from (name, corners) pairs. Triangles with a corner that is not a number are left out."""
    names, parts = [], [np.empty((0, 3, 3))]
    for name, corners in meshes:
        names.append(name)
        parts.append(corners[np.isfinite(corners).all(axis=(1, 2))])
    owners = np.repeat(np.arange(len(names), dtype=np.int32), [len(part) for part in parts[1:]])
    return Soup(np.concatenate(parts), owners, tuple(names))


def bounds_of(places: Iterable[Place], margin: float) -> Floats:
    """[[x, y], [x, y]]: the corners of a rectangle round the places."""
    points = []
    for place in places:
        if isinstance(place, Disc):
            centre, reach = np.array(place.at[:2]), np.full(2, place.radius)
        else:
            centre, reach = np.add(place.low, place.high)[:2] / 2, np.subtract(place.high, place.low)[:2] / 2
            reach = np.full(2, np.hypot(*reach)) if place.turn else reach
        points += [centre - reach - margin, centre + reach + margin]
    return np.array([np.min(points, axis=0), np.max(points, axis=0)])


def flat_ground(places: Iterable[Place]) -> Soup:
    """The set of a shot that names none."""
    (left, near), (right, far) = bounds_of(places, _GROUND_MARGIN)
    square = np.array([(left, near, 0), (right, near, 0), (right, far, 0), (left, far, 0)])
    return join([("Ground", square[[[0, 1, 2], [0, 2, 3]]])])
