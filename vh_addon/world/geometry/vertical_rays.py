"""Where upright lines meet triangles. It needs no kernels, so a set can be read before they are compiled."""

import numpy as np

from ...base.arrays import Flags, Floats, Ints

_STRIP = 0.5  # metres
_PAIRS_AT_ONCE = 500_000


def expand_ranges(firsts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Expand ranges. Returns, for every number in any of them, the index of its range and the number."""
    counts = np.maximum(ends - firsts, 0).astype(np.int64)
    ranges = np.repeat(np.arange(len(counts), dtype=np.int64), counts)
    return ranges, np.arange(len(ranges), dtype=np.int64) + (firsts - (counts.cumsum() - counts))[ranges]


def normals_of(corners: Floats) -> Floats:
    """Return the (triangles, 3) normals of (triangles, 3, 3), each as long as its triangle's area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2


def extent_of(corners: Floats, axes: int = 2) -> Floats:
    """Return the low and the high corner, (2, axes), of a box round (triangles, 3, 3); zeros if there are none."""
    return np.array(
        [[end(corners[..., axis]) if len(corners) else 0.0 for axis in range(axes)] for end in (np.min, np.max)]
    )


def vertical_hits(corners: Floats, points: Floats) -> tuple[Flags, Floats]:
    """Flag the (n, 3, 3) triangles straight above or below their own point, or one for all, and give those hits' z."""
    x, y = corners[..., 0] - points[..., :1], corners[..., 1] - points[..., 1:2]
    fractions = np.roll(x, 1, axis=1) * np.roll(y, 2, axis=1) - np.roll(y, 1, axis=1) * np.roll(x, 2, axis=1)
    total = fractions.sum(axis=1)
    hit = (np.abs(total) > 1e-12) & (fractions * np.sign(total)[:, None] >= -1e-12).all(axis=1)
    return hit, (fractions[hit] * corners[hit, :, 2]).sum(axis=1) / total[hit]


def crossings(corners: Floats, points: Floats) -> tuple[Ints, Floats, Ints]:
    """Find where upright lines through (n, 2 or 3) points meet (triangles, 3, 3), which are in the same space.

    Returns three (hits,) arrays: the index of the point, the z of the hit, and the index of the triangle.
    """
    found, heights, faces = [np.empty(0, np.int64)], [np.empty(0)], [np.empty(0, np.int64)]
    if not (len(corners) and len(points)):
        return found[0], heights[0], faces[0]
    # The points are sorted by strip and then along it, so those under a triangle are a few runs.
    strips, of_point = np.unique(points[:, 0] // _STRIP, return_inverse=True)
    near, depth = points[:, 1].min(), np.ptp(points[:, 1])
    keys = of_point * (depth + 4) + (points[:, 1] - near)
    order = keys.argsort()
    keys = keys[order]
    first, second, third = corners[:, 0, :2], corners[:, 1, :2], corners[:, 2, :2]
    low, high = np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)
    triangles, strip = expand_ranges(
        np.searchsorted(strips, low[:, 0] // _STRIP), np.searchsorted(strips, high[:, 0] // _STRIP, "right")
    )
    firsts, ends = (
        np.searchsorted(keys, strip * (depth + 4) + np.clip(edge[triangles, 1] - near + slack, -1, depth + 1))
        for edge, slack in ((low, -1e-4), (high, 1e-4))
    )
    batches = (ends - firsts).cumsum() // _PAIRS_AT_ONCE
    for runs in np.split(np.arange(len(firsts)), np.flatnonzero(np.diff(batches)) + 1):
        run, place = expand_ranges(firsts[runs], ends[runs])
        tried = triangles[runs[run]]
        hit, own = vertical_hits(corners[tried], points[order[place]])
        faces.append(tried[hit])
        found.append(order[place][hit])
        heights.append(own)
    return np.concatenate(found), np.concatenate(heights), np.concatenate(faces)


def highest_at(corners: Floats, points: Floats, tops: Floats | None = None) -> Floats:
    """Return for each of (n, 2 or 3) points the highest z of (triangles, 3, 3) there, up to its top, or -inf."""
    met, heights, _ = crossings(corners, points)
    highest, kept = np.full(len(points), -np.inf), slice(None) if tops is None else heights <= tops[met]
    np.maximum.at(highest, met[kept], heights[kept])
    return highest
