"""Cutting convex polygons with planes along the axes. A polygon is the first rows of a (MOST_CORNERS, 3) array."""

from ...base.arrays import Floats
from ...jit.kernel import inner

MOST_CORNERS = 16


@inner
def clip_between(polygon: Floats, count: int, axis: int, low: float, high: float, out: Floats) -> int:
    """Write to `out` the part of a (`count`, 3) polygon from `low` to `high` on an axis; return its count."""
    kept = 0
    before = count - 1
    for corner in range(count):
        start, end = polygon[before, axis], polygon[corner, axis]
        for crossing in range(2):
            plane = low if (crossing == 0) == (start < end) else high
            if (start < plane < end or end < plane < start) and kept < MOST_CORNERS:
                fraction = (plane - start) / (end - start)
                for part in range(3):
                    out[kept, part] = polygon[before, part] + fraction * (polygon[corner, part] - polygon[before, part])
                out[kept, axis] = plane
                kept += 1
        if low <= end <= high and kept < MOST_CORNERS:
            for part in range(3):
                out[kept, part] = polygon[corner, part]
            kept += 1
        before = corner
    return kept


@inner
def extent(polygon: Floats, count: int, axis: int) -> tuple[float, float]:
    """Return the least and greatest coordinate along an axis of a polygon's first `count` rows of (x, y, z)."""
    low = high = polygon[0, axis]
    for corner in range(1, count):
        low, high = min(low, polygon[corner, axis]), max(high, polygon[corner, axis])
    return low, high


@inner
def load_triangle(corners: Floats, triangle: int, out: Floats) -> None:
    """Copy one of (triangles, 3, 3) into the first three rows of the polygon `out`."""
    for corner in range(3):
        for axis in range(3):
            out[corner, axis] = corners[triangle, corner, axis]
