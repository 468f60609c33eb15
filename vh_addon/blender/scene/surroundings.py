"""Telling an animated floor or sky, which stays in the set, from an animated obstacle."""

import math
from collections.abc import Collection, Hashable, Mapping

import numpy as np

from ...base.arrays import Floats
from ...shot.model import FloorLimits, Shot
from ...shot.places import Box, Disc, Line, Marks
from ...world.geometry.scenery import ObjectTrack, Scenery
from ...world.geometry.vertical_rays import normals_of, vertical_hits

_VAST = 12.0  # metres each way, which no vehicle is
_STANDING_ROOM = 1.0  # metres each way
_PLUMB = 0.1  # metres that a lift may stray sideways
_FLUSH, _BESIDE = 0.05, 0.3
_SPOTS_PER_PLACE = 3


def is_vast(corners: Floats) -> bool:
    """Whether (triangles, 3, 3) spread far in every level direction."""
    points = corners.reshape(-1, 3)[:: len(corners) // 10_000 + 1, :2]
    if not len(points):
        return False
    points = points - points.mean(axis=0)
    axes = np.linalg.eigh(points.T @ points)[1]
    return bool(np.ptp(points @ axes, axis=0).min() >= _VAST)


class Surroundings:
    def __init__(self, limits: FloorLimits, spots: Floats, corners: Mapping[Hashable, list[Floats]]) -> None:
        """`corners` holds each object's triangles on the first frame."""
        self._limits, self._spots, self._corners = limits, spots, corners

    def include(self, track: ObjectTrack, objects: Collection[Hashable]) -> bool:
        """Whether people stand on or in the objects that make a track."""
        (length, width, height), limits, bottom = track.sizes[0], self._limits, track.centres[0]
        if min(length, width) < _STANDING_ROOM:
            return False
        if min(length, width) >= _VAST or height <= limits.step:
            return True
        own = np.concatenate([np.empty((0, 3, 3)), *(part for obj in objects for part in self._corners.get(obj, ()))])
        *sideways, rise = np.ptp(track.centres, axis=0)
        if max(sideways) < _PLUMB < rise:
            is_cabin = _gap(_floors(own, bottom, limits), bottom) <= limits.step
            if is_cabin or any(self._gap_to_others(point, objects) <= _FLUSH for point in _beside_top(track)):
                return True
        gaps = ((_gap(_floors(own, spot, limits), spot), spot) for spot in self._spots)
        return any(gap < math.inf and gap <= self._gap_to_others(spot, objects) + _FLUSH for gap, spot in gaps)

    def _gap_to_others(self, point: Floats, objects: Collection[Hashable]) -> float:
        others = (part for obj, parts in self._corners.items() if obj not in objects for part in parts)
        return min((_gap(_crossings(part, point)[0], point) for part in others), default=math.inf)


def _beside_top(track: ObjectTrack) -> list[Floats]:
    """Return a point off each side of its top on the first frame, where a floor would be if it were a piston."""
    (length, width, height), yaw = track.sizes[0], track.yaws[0]
    along, across = np.array([(math.cos(yaw), math.sin(yaw), 0), (-math.sin(yaw), math.cos(yaw), 0)])
    reaches = (along * (length / 2 + _BESIDE), across * (width / 2 + _BESIDE))
    return [track.centres[0] + (0, 0, height) + side * reach for reach in reaches for side in (-1, 1)]


def spots_of(shot: Shot, scenery: Scenery) -> Floats:
    """Return a few (n, 3) points in each of the shot's places, in the world and in metres."""
    shapes = [curve.points for curve in scenery.curves.values()]
    shapes += [*scenery.vertices.values(), *(patch.corners.mean(axis=1) for patch in scenery.patches.values())]
    for place in shot.places:
        if isinstance(place, Disc):
            shapes.append(np.array([place.at]))
        elif isinstance(place, Box):
            shapes.append(np.array([[*np.add(place.low, place.high)[:2] / 2, place.low[2]]]))
        elif isinstance(place, Line | Marks) and place.points:
            shapes.append(np.array(place.points))
    return np.concatenate([np.empty((0, 3)), *(shape[:: len(shape) // _SPOTS_PER_PLACE + 1] for shape in shapes)])


def _gap(heights: Floats, point: Floats) -> float:
    return float(np.abs(heights - point[2]).min(initial=math.inf))


def _floors(corners: Floats, point: Floats, limits: FloorLimits) -> Floats:
    """Return the heights, above and below a point, of faces that look up and have head room."""
    heights, rises = _crossings(corners, point)
    above = heights[None] - heights[:, None]
    is_clear = ~((above > 0.01) & (above < limits.headroom)).any(axis=1)
    return heights[is_clear & (rises > math.cos(math.radians(limits.slope)))]


def _crossings(corners: Floats, point: Floats) -> tuple[Floats, Floats]:
    """Return the heights where the upright line through a point meets triangles, and the z of their normals."""
    for axis in range(2):
        beyond = corners[..., axis] - point[axis]
        corners = corners[(beyond.min(axis=1) <= 0) & (beyond.max(axis=1) >= 0)]
    hit, heights = vertical_hits(corners, point)
    normals = normals_of(corners[hit])
    return heights, normals[:, 2] / np.linalg.norm(normals, axis=1)
