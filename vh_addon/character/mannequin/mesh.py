"""A small kit for lofting skinned surfaces ring by ring."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from .skeleton import JOINTS, MIRROR, Floats

Ring = list[int]
Weights = Mapping[str, float | Floats]

_OTHER_SIDE = [JOINTS.index({"l_": "r_", "r_": "l_"}.get(name[:2], name[:2]) + name[2:]) for name in JOINTS]


class LoftMesh:
    """Rings run anticlockwise seen from the end that a loft grows towards; its faces then point outwards."""

    def __init__(self) -> None:
        self.points: list[Floats] = []
        self.weights: list[Floats] = []
        self.faces: list[tuple[int, ...]] = []
        self.parts: list[int] = []

    def add(self, points: ArrayLike, weights: Weights) -> Ring:
        """Add vertices. Each joint's weight is one number, or one for each vertex."""
        block = np.array(points, dtype=np.float64).reshape(-1, 3)
        rows = np.zeros((len(block), len(JOINTS)))
        for joint, weight in weights.items():
            rows[:, JOINTS.index(joint)] = weight
        start = len(self.points)
        self.points.extend(block)
        self.weights.extend(rows)
        return list(range(start, len(self.points)))

    def face(self, corners: Sequence[int], part: int) -> None:
        self.faces.append(tuple(corners))
        self.parts.append(part)

    def bridge(self, a: Ring, b: Ring, part: int, skip: Collection[int] = ()) -> None:
        """Join two rings with quads, leaving a hole after each column in `skip`."""
        for i in range(len(a)):
            j = (i + 1) % len(a)
            if i not in skip:
                # Half the quads start on the other diagonal, so a symmetric shape triangulates symmetrically.
                self.face((a[i], a[j], b[j], b[i]) if 2 * i < len(a) else (a[j], b[j], b[i], a[i]), part)

    def loft(self, rings: Sequence[Ring], part: int, skip: Collection[int] = ()) -> None:
        for a, b in pairwise(rings):
            self.bridge(a, b, part, skip)

    def extend(self, ring: Ring, points: ArrayLike, weights: Weights, part: int) -> Ring:
        new = self.add(points, weights)
        self.bridge(ring, new, part)
        return new

    def cap(self, ring: Ring, tip: ArrayLike, weights: Weights, part: int) -> None:
        """Close the far end of a loft with a fan; pass the first ring reversed to close the near end."""
        (apex,) = self.add(tip, weights)
        for a, b in zip(ring, ring[1:] + ring[:1], strict=True):
            self.face((a, b, apex), part)

    def shell(self, start: ArrayLike, rings: Sequence[Floats], end: ArrayLike, weights: Weights, part: int) -> None:
        """A closed piece that moves rigidly."""
        ring = self.add(rings[0], weights)
        self.cap(ring[::-1], start, weights, part)
        for points in rings[1:]:
            ring = self.extend(ring, points, weights, part)
        self.cap(ring, end, weights, part)

    @contextmanager
    def mirrored(self, twins: Mapping[int, int] | None = None) -> Iterator[None]:
        """Repeat on the right whatever the block adds. `twins` maps the older vertices it joins to their mirror."""
        first_point, first_face = len(self.points), len(self.faces)
        yield
        count = len(self.points) - first_point
        twin = {**(twins or {}), **{i: i + count for i in range(first_point, first_point + count)}}
        self.points.extend(np.array(self.points[first_point:]) * MIRROR)
        self.weights.extend(np.array(self.weights[first_point:])[:, _OTHER_SIDE])
        for face, part in zip(self.faces[first_face:], self.parts[first_face:], strict=True):
            self.face([twin[i] for i in (face[0], *face[:0:-1])], part)


def circle(count: int) -> Floats:
    """Evenly spaced angles."""
    return np.arange(count, dtype=np.float64) * (2 * np.pi / count)


def around(half: ArrayLike, sign: float = 1.0) -> Floats:
    """Values for a whole ring from those of its left half, front centre to back centre."""
    left = np.asarray(half, dtype=np.float64)
    return np.concatenate([left, sign * left[-2:0:-1]])


def oval(angles: Floats, width: float, front: float, back: float, z: float | Floats, square: float = 2.0) -> Floats:
    """A level ring from the front round to the left, between y = `front` and `back`. `square` above 2 adds corners."""
    sin, cos = np.sin(angles), np.cos(angles)
    reach = (np.abs(sin) ** square + np.abs(cos) ** square) ** (-1 / square)
    y = (front + back) / 2 + (front - back) / 2 * cos * reach
    return np.column_stack([width * sin * reach, y, np.broadcast_to(z, angles.shape)])
