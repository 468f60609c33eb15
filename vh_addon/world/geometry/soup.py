"""The set as loose triangles, which is all that the world needs to know of it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...base.errors import InputError
from ...shot.places import Box, Disc, Line, Marks, Place, Surface
from .scenery import Scenery

MOST_TRIANGLES = 20_000_000
LEAVE_OUT = "name it in `leave_out`, or select it and press Leave Out in the sidebar"
_GROUND_MARGIN = 20.0


class Water(NamedTuple):
    """The surface of one object's water. It is neither floor nor wall."""

    name: str
    corners: Floats  # (triangles, 3, 3)
    wade: float  # the most metres of it that people walk in


class Cover(NamedTuple):
    """Flat patches where plants grow that have a label, which the floor under them takes."""

    corners: Floats  # (triangles, 3, 3)
    labels: Ints


@dataclass(frozen=True)
class Soup:
    """Every triangle is solid: what people walk through is not here."""

    corners: Floats  # (triangles, 3, 3), metres, world axes
    owners: Ints  # (triangles,), into `names`
    names: tuple[str, ...]
    labels: Ints | None = None  # (triangles,), into the shot's `ground`, or -1
    scenery: Scenery = field(default_factory=Scenery)
    endless: bool = False  # flat ground, which goes on for ever at z = 0
    waters: tuple[Water, ...] = ()
    cover: Cover | None = None

    @cached_property
    def digest(self) -> str:
        """A hash of the triangles and the water, in whatever order their objects come."""
        ends = np.searchsorted(self.owners, np.arange(1, len(self.names)))
        parts = [_sha256(part) for part in np.split(self.corners, ends) if len(part)]
        parts += [b"water" + _sha256(np.append(each.corners, each.wade)) for each in self.waters]
        return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:32]


def _sha256(values: Floats) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(values, "<f8").data).digest()


def join(meshes: Iterable[tuple[str, Floats]]) -> Soup:
    """Make a soup of (name, (triangles, 3, 3) metres in Blender's axes) pairs, less triangles that are not finite."""
    names, parts = [], [np.empty((0, 3, 3))]
    for name, corners in meshes:
        names.append(name)
        parts.append(corners[np.isfinite(corners).all(axis=(1, 2))])
    owners = np.repeat(np.arange(len(names), dtype=np.int32), [len(part) for part in parts[1:]])
    return Soup(np.concatenate(parts), owners, tuple(names))


def points_of(place: Line | Marks | Surface, scenery: Scenery) -> Floats:
    """Return a place's own points, or those of its object: (n, 3) metres in Blender's axes."""
    points = np.empty((0, 3))
    if not isinstance(place, Surface) and not place.object:
        points = np.array(place.points)
    elif isinstance(place, Line) and place.name in scenery.curves:
        points = scenery.curves[place.name].points.astype(np.float64)
    elif isinstance(place, Marks) and place.name in scenery.vertices:
        points = scenery.vertices[place.name].astype(np.float64)
    elif isinstance(place, Surface) and place.name in scenery.patches:
        points = scenery.patches[place.name].corners.astype(np.float64)
    if not len(points) or not np.isfinite(points).all():
        remedy = f"Check that the shot's scene has '{place.object}', with geometry" if place.object else "List some"
        raise InputError(f"{place.origin}: place '{place.name}' has no usable points. {remedy}.")
    return np.ascontiguousarray(points.reshape(-1, 3), np.float64)


def bounds_of(places: Iterable[Place], margin: float, scenery: Scenery | None = None) -> Floats:
    """Return a rectangle round the places: [[x, y], [x, y]] metres in Blender's axes."""
    points = []
    for place in places:
        if isinstance(place, Disc):
            centre, reach = np.array(place.at[:2]), np.full(2, place.radius)
        elif isinstance(place, Box):
            centre, reach = np.add(place.low, place.high)[:2] / 2, np.subtract(place.high, place.low)[:2] / 2
            reach = np.full(2, np.hypot(*reach)) if place.turn else reach
        else:
            drawn = points_of(place, scenery or Scenery())[:, :2]
            centre = (drawn.min(axis=0) + drawn.max(axis=0)) / 2
            reach = drawn.max(axis=0) - centre + (place.width / 2 if isinstance(place, Line) else 0)
        points += [centre - reach - margin, centre + reach + margin]
    return np.array([np.min(points, axis=0), np.max(points, axis=0)])


def flat_ground(places: Iterable[Place]) -> Soup:
    """Make the set of a shot that names none: endless ground at z = 0."""
    return replace(join([("Ground", square(bounds_of(places, _GROUND_MARGIN)))]), endless=True)


def square(bounds: Floats) -> Floats:
    """Return (2, 3, 3): two triangles at z = 0 that cover the rectangle [[x, y], [x, y]]."""
    corners = np.column_stack([bounds[[0, 1, 1, 0], 0], bounds[[0, 0, 1, 1], 1], np.zeros(4)])
    return np.asarray(corners[[[0, 1, 2], [0, 2, 3]]])
