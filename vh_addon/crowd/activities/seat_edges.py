"""The edges of a piece of furniture that one could sit on, found from its surface as it is seen from above.

Points and directions on the level are complex numbers, in metres from the middle of the piece.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...world.geometry.ground import drop_to_surface, find_tiles, sort_into_tiles

Relief = Callable[[Floats], Floats]  # the height at each point; far below where there is nothing

HIPS_IN = 0.12  # metres from the edge
_NOTHING = -1e3
_PITCH, _MOST_SAMPLES = 0.025, 2e5  # metres between samples, unless that makes too many
_DENSE = 20_000  # triangles, for which smaller tiles pay
_BRIDGE = 0.028  # metres; half of the widest gap between slats
_DROP = 0.1  # metres below a seat at which it has ended
_LEVEL = 0.06  # metres by which a seat may be uneven; what rises more is an arm or a back
_HALF_WIDTH, _HALF_ROOM = 0.125, 0.175  # metres to each side that must bear the hips, and be clear for them
_BULGE = 0.065  # metres over that width, beyond which an edge is a corner
_FURTHEST_BACK, _WIDEST_GAP = 1.8, 0.25  # metres from the edge to a backrest, and of air before it
_AROUND = np.exp(1j * np.arange(16) * np.pi / 8)
_IN_LINE = np.cos(np.radians(25))


class Edges(NamedTuple):
    points: Floats
    outwards: Floats
    heights: Floats  # of the seat behind
    backs: Floats  # metres by which a backrest rises above that, or 0

    def at(self, chosen: Ints | Flags) -> "Edges":
        return Edges(*(column[chosen] for column in self))

    @property
    def hips(self) -> Floats:
        return self.points - HIPS_IN * self.outwards


def _below(corners: Floats, ceiling: float) -> Floats:
    return np.minimum(corners[corners[..., 2].min(axis=1) < ceiling], (np.inf, np.inf, ceiling))


def _relief_of(corners: Floats, half: complex) -> Relief:
    finest = 0.01 if len(corners) < _DENSE else 0.002
    cell, reach = max(finest, abs(half) / 2000), np.array([half.real, half.imag]) + 0.1
    tiles = find_tiles(corners, np.ones(len(corners), np.bool_), cell, reach, -reach)
    ground = sort_into_tiles(corners, cell, tiles)

    def relief(points: Floats) -> Floats:
        probes = np.column_stack([points.real.ravel(), points.imag.ravel(), np.full(points.size, _NOTHING)])
        drop_to_surface(ground, -2 * _NOTHING, probes)
        return probes[:, 2].reshape(points.shape)

    return relief


def _with_copings(corners: Floats) -> Floats:
    """A backrest with no thickness cannot be seen from above, so each upright face gets a narrow top."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sizes = np.linalg.norm(normals, axis=1)
    upright = (np.abs(normals[:, 2]) < 0.2 * sizes) & (sizes > (_PITCH / 2) ** 2)
    starts, out = corners[upright], (0.6 * _PITCH * normals[upright] / sizes[upright, None] * (1, 1, 0))[:, None]
    ends = np.roll(starts, 1, axis=1)
    halves = [(starts - out, starts + out, ends + out), (starts - out, ends + out, ends - out)]
    return np.concatenate([corners, *(np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves)])


def find_edges(corners: Floats, half: complex, ceiling: float) -> tuple[Edges, float]:
    """Find the edges of (triangles, 3, 3) within `half` and below the ceiling, and the metres between points."""
    corners = _below(corners, ceiling)
    surface, outline = _relief_of(corners, half), _relief_of(_with_copings(corners), half)

    def bridged(points: Floats) -> Floats:
        return np.asarray(np.max([surface(points + _BRIDGE * way) for way in _AROUND[::2]], axis=0))

    pitch = max(_PITCH, (4 * half.real * half.imag / _MOST_SAMPLES) ** 0.5)
    x, y = (pitch * np.arange(-(each // pitch), each // pitch + 1) for each in (half.real, half.imag))
    samples = (x[:, None] + 1j * y).ravel()
    edges, slatted = (
        _bearing(each, outline, _squared(each, _beside_drops(each, samples, pitch))) for each in (surface, bridged)
    )
    if _is_slatted(surface, slatted):  # otherwise a gap parts two chairs
        edges = slatted._replace(points=slatted.points - _BRIDGE * slatted.outwards)
    return edges._replace(backs=_backs(outline, edges)), pitch


def _is_slatted(surface: Relief, edges: Edges) -> bool:
    """Whether slats run from the edges backwards, so that there are several gaps under one sitter."""
    on = _under(surface, edges, np.array([HIPS_IN]), _HALF_ROOM)[..., 0] > edges.heights[:, None] - _DROP
    return bool(4 * np.count_nonzero(np.diff(on).sum(axis=1) > 3) > len(on))


def _beside_drops(relief: Relief, samples: Floats, pitch: float) -> Edges:
    """The samples beside a drop, each with roughly the way to it."""
    tops = relief(samples)
    points, tops = samples[tops > _NOTHING], tops[tops > _NOTHING]
    beside = (relief(points[:, None] + 1.2 * pitch * _AROUND[::4]) < tops[:, None] - _DROP).any(axis=1)
    points, tops = points[beside], tops[beside]
    ways = (relief(points[:, None] + max(0.08, 2 * pitch) * _AROUND) < tops[:, None] - _DROP) @ _AROUND
    points, ways = points[abs(ways) > 2], ways[abs(ways) > 2]
    return Edges(points, ways / abs(ways), np.zeros(len(points)), np.zeros(len(points)))


def _under(relief: Relief, edges: Edges, depths: Floats, half_width: float) -> Floats:
    """(edges, across, depths)"""
    across = np.linspace(-half_width, half_width, round(2 * half_width / _PITCH) + 1)
    return relief(edges.points[:, None, None] + edges.outwards[:, None, None] * (1j * across[:, None] - depths))


def _squared(relief: Relief, edges: Edges) -> Edges:
    """Moved exactly onto the edge, and turned square to it. Corners are left out."""
    ahead, across = np.arange(-0.15, 0.13, 0.02), np.array([-0.12, 0, 0.12])
    for _ in range(3):
        heights = np.sort(_under(relief, edges, np.arange(0.04, 0.21, 0.02), 0)[:, 0])[:, -3]  # not a gap, nor a back
        ways, least = edges.outwards[:, None], heights[:, None] - _DROP
        lines = edges.points[:, None] + 1j * ways * across
        on = relief(lines[..., None] + ways[..., None] * ahead) > least[..., None]
        out = ahead[-1 - on[..., ::-1].argmax(axis=2)]
        for step in 0.01 / 2 ** np.arange(6):
            out += step * (relief(lines + ways * (out + step)) > least)
        good = (on.any(axis=2) & ~on[..., -1]).all(axis=1) & (abs(out[:, 1] - out[:, ::2].mean(axis=1)) < _BULGE)
        skews = np.exp(1j * np.arctan2(out[:, 0] - out[:, 2], np.ptp(across)))
        edges = Edges(edges.points + edges.outwards * out[:, 1], edges.outwards * skews, heights, edges.backs).at(good)
    return edges


def _bearing(relief: Relief, outline: Relief, edges: Edges) -> Edges:
    """Those with a level patch behind that has room for the hips, and no more of the seat in front."""
    depths, heights = np.arange(0.03, 0.2, 0.02), edges.heights[:, None, None]
    level = abs(_under(relief, edges, depths, _HALF_WIDTH) - heights) < _LEVEL
    clear = _under(outline, edges, depths, _HALF_ROOM) < heights + _LEVEL
    goes_on = abs(_under(relief, edges, -depths[:-2], 0) - heights) < _LEVEL
    return edges.at((level.mean(axis=2) > 0.4).all(axis=1) & clear.all(axis=(1, 2)) & ~goes_on.any(axis=(1, 2)))


def _backs(outline: Relief, edges: Edges) -> Floats:
    rises = _under(outline, edges, np.arange(0.2, _FURTHEST_BACK, _PITCH), _PITCH).max(axis=1) - edges.heights[:, None]
    rises[np.cumsum(rises < -2 * _DROP, axis=1) * _PITCH > _WIDEST_GAP] = 0
    highest = rises.max(axis=1)
    return np.where(highest > _LEVEL, highest, 0)


def are_open(edges: Edges, corners: Floats, half: complex, ceiling: float, feet: float) -> Flags:
    """Whether none of the triangles rises above the seat between the hips and so many metres in front."""
    outline = _relief_of(_with_copings(_below(corners, ceiling)), half + feet * (1 + 1j))
    tops = _under(outline, edges, np.arange(-feet, HIPS_IN, _PITCH / 2), 0)
    return np.asarray(tops.max(axis=(1, 2)) < edges.heights + _DROP)


def stretches(edges: Edges, pitch: float, start: complex) -> Iterator[tuple[Edges, Floats]]:
    """Unbroken lengths of edge, with the metres along each. One that is a ring has its middle towards `start`."""
    reach, squares = 2.5 * pitch, defaultdict(list)
    points, ways, heights, backs, hips = (column.tolist() for column in (*edges, edges.hips))
    keys = [(point.real // reach, point.imag // reach) for point in points]
    for number, key in enumerate(keys):
        squares[key].append(number)
    along = np.full(len(points), np.nan)
    for first in np.argsort(abs(edges.points - start), kind="stable").tolist():
        if not np.isnan(along[first]):
            continue
        along[first], members = 0, [first]
        for one in members:
            x, y = keys[one]
            for other in (each for i in (-1, 0, 1) for j in (-1, 0, 1) for each in squares.get((x + i, y + j), ())):
                if (
                    np.isnan(along[other])
                    and abs(points[other] - points[one]) < reach
                    and (ways[other] / ways[one]).real > _IN_LINE
                    and abs(heights[other] - heights[one]) < _LEVEL
                    and bool(backs[other]) == bool(backs[one])
                ):
                    along[other] = along[one] + ((hips[other] - hips[one]) / ways[one]).imag
                    members.append(other)
        yield edges.at(np.array(members)), along[members]


def places_along(edges: Edges, along: Floats, width: float) -> Edges:
    """As many as fit, `width` apart about the middle of a stretch."""
    count = max(int((np.ptp(along) + 2 * _HALF_WIDTH + _PITCH) / width + 0.1), 1)
    wanted = (along.min() + along.max()) / 2 + (np.arange(count) - (count - 1) / 2) * width
    nearest = np.array([abs(along - each).argmin() for each in wanted])
    places = edges.at(nearest)
    # An edge may be ragged, so its direction is the commonest under the sitter.
    skews = [
        np.median(np.angle(edges.outwards[abs(edges.points - point) < _HALF_ROOM] / way))
        for point, way in zip(places.points, places.outwards)
    ]
    ways = places.outwards * np.exp(1j * np.array(skews))
    return places._replace(points=places.points + 1j * ways * (wanted - along[nearest]), outwards=ways)
