"""Finding two clear spots with a walk between them, on any set. It is rough, but needs no kernels."""

import math
from collections.abc import Callable
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...base.arrays import Flags, Floats
from ...base.errors import InputError
from ...shot.model import FloorLimits
from ...world.geometry.soup import Soup, Water
from ...world.geometry.vertical_rays import highest_at, normals_of

_REACH = 11.0  # metres searched each way
_SAMPLES = 60  # along the longer side
_LARGEST_RADIUS, _LEAST_RADIUS = 3.0, 0.25
_WALK = 13.0  # metres: about what ten seconds of walking covers
_ABOVE = 1e-3
_DROWNED = 1e-6
_MOST_TRIED = 4  # objects

Cell = tuple[int, int]


class StartAndGoal(NamedTuple):
    start: Floats
    goal: Floats
    radius: float


def find_start_and_goal(soup: Soup, cursor: Floats, limits: FloorLimits) -> StartAndGoal:
    """Find a start and a goal on the largest floor with room: round the cursor, or else the floor's middle.

    The cursor, start and goal are (3,) world points. They and the radius are in metres. Raises InputError if no floor
    has room.
    """
    corners = soup.corners
    normals = normals_of(corners)
    areas = np.linalg.norm(normals, axis=1)
    areas *= np.abs(normals[:, 2]) > areas * math.cos(math.radians(limits.slope))
    if soup.waters:  # a triangle may have only its middle under water, so it still counts for a little
        areas *= np.where(_are_dry(corners.mean(axis=1), soup.waters), 1, _DROWNED)
    if not areas.any():
        raise InputError("There is no floor: no mesh that renders is flat enough to walk on. Add a plane.")
    floors = np.bincount(soup.owners, areas)
    largest = [owner for owner in np.argsort(-floors, kind="stable")[:_MOST_TRIED] if floors[owner]]
    for owner in largest:
        if spots := _spots_on(soup, areas, (soup.owners == owner) & (areas > 0), cursor, limits):
            return spots
    raise InputError(
        f"The floor, '{soup.names[largest[0]]}', has no room for two people to stand apart. "
        "Scale it up, or clear some of it."
    )


def _spots_on(soup: Soup, areas: Floats, own: Flags, cursor: Floats, limits: FloorLimits) -> StartAndGoal | None:
    corners = soup.corners
    low, high, middles = corners[own].min(axis=(0, 1)), corners[own].max(axis=(0, 1)), corners[own].mean(axis=1)
    centre = np.average(middles, axis=0, weights=areas[own])
    anchors = [centre, middles[np.linalg.norm(middles - centre, axis=1).argmin()]]
    if ((low <= cursor) & (cursor <= high))[:2].all():
        anchors.insert(0, cursor)
    for anchor in anchors:
        near, far = np.maximum(low, anchor - _REACH)[:2], np.minimum(high, anchor + _REACH)[:2]
        if spots := _spots_between(soup, np.append(near, low[2]), far, limits):
            return spots
    return None


def _spots_between(soup: Soup, near: Floats, far: Floats, limits: FloorLimits) -> StartAndGoal | None:
    corners = soup.corners
    overlap = (corners.max(axis=1)[:, :2] >= near[:2]) & (corners.min(axis=1)[:, :2] <= far)
    corners = corners[overlap.all(axis=1)] - near  # as the tree holds float32
    size = far - near[:2]
    side = float(size.max()) / _SAMPLES
    if not len(corners) or size.min() < side:
        return None
    tree = BVHTree.FromPolygons(corners.reshape(-1, 3).tolist(), np.arange(3 * len(corners)).reshape(-1, 3).tolist())
    top, shape = corners[..., 2].max() + 1, (int(size[0] / side + 1e-6), int(size[1] / side + 1e-6))
    points: dict[Cell, Vector] = {}
    for column, row in np.ndindex(shape):
        if floor := _floor_below(tree, Vector(((column + 0.5) * side, (row + 0.5) * side, top)), limits):
            points[column, row] = floor
    is_dry = _are_dry(np.array(list(points.values())).reshape(-1, 3) + near, soup.waters)
    points = dict(compress(points.items(), is_dry))
    rise, knee = max(limits.step, side * math.tan(math.radians(limits.slope))), Vector((0, 0, limits.step + 0.1))

    def joins(here: Cell, there: Cell) -> bool:
        way = points[there] - points[here]
        return abs(way.z) <= rise and tree.ray_cast(points[here] + knee, way.normalized(), way.length)[0] is None

    region = _largest_region(set(points), joins)
    if not region:
        return None
    inside = np.zeros(shape, np.bool_)
    inside[tuple(np.array(region).T)] = True
    room = (_depths(inside)[tuple(np.array(region).T)] - 0.5) * side
    return _farthest_apart(np.array([points[cell] for cell in region]) + near, room)


def _are_dry(points: Floats, waters: tuple[Water, ...]) -> Flags:
    is_dry = np.ones(len(points), np.bool_)
    for water in waters:
        is_dry &= highest_at(water.corners, points) <= points[:, 2] + water.wade
    return is_dry


def _floor_below(tree: BVHTree, point: Vector, limits: FloorLimits) -> Vector | None:
    """Find the lowest with head room. A thick slab's underside has that too, so one that faces up is preferred."""
    hits = [(point, Vector())]
    while (hit := tree.ray_cast(hits[-1][0] - Vector((0, 0, _ABOVE)), Vector((0, 0, -1))))[0] and len(hits) < 50:
        hits.append(hit[:2])
    floors = [
        (normal.z < 0, at.z, at)
        for (above, _), (at, normal) in pairwise(hits)
        if abs(normal.z) > math.cos(math.radians(limits.slope))
        and (above is point or above.z - at.z >= limits.headroom)
    ]
    return min(floors, key=lambda floor: floor[:2])[2] if floors else None


def _largest_region(cells: set[Cell], joins: Callable[[Cell, Cell], bool]) -> list[Cell]:
    largest: list[Cell] = []
    while len(cells) > len(largest):
        region = [min(cells)]
        cells.remove(region[0])
        for x, y in region:
            for other in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
                if other in cells and joins((x, y), other):
                    cells.remove(other)
                    region.append(other)
        largest = max(largest, region, key=len)
    return largest


def _depths(inside: Flags) -> Floats:
    """How many cells each is from the outside."""
    depths = np.zeros(inside.shape)
    while inside.any():
        depths += inside
        inside = np.lib.stride_tricks.sliding_window_view(np.pad(inside, 1), (3, 3)).all(axis=(2, 3))
    return depths


def _farthest_apart(points: Floats, room: Floats) -> StartAndGoal | None:
    radius = min(_LARGEST_RADIUS, room.max())
    while radius >= _LEAST_RADIUS:
        roomy = points[room >= radius]
        start = roomy[np.linalg.norm(roomy - roomy.mean(axis=0), axis=1).argmax()]
        goal = roomy[np.linalg.norm(roomy - start, axis=1).argmax()]
        if (apart := float(np.linalg.norm(goal - start))) >= 3 * radius:
            inset = (goal - start) * max(0.0, 1 - _WALK / apart) / 2
            start, goal = (roomy[np.linalg.norm(roomy - end, axis=1).argmin()] for end in (start + inset, goal - inset))
            return StartAndGoal(start, goal, math.floor(radius * 20) / 20)
        radius *= 0.85
    return None
