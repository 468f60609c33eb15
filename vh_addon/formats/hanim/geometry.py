"""X3D's geometry nodes, as faces."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints
from ...maths.rotations import normalise
from .nodes import Budget, X3dNode
from .transforms import rotation_matrix, rotations_of

_STRIDES = {"TriangleSet": 3, "QuadSet": 4}
_RUNS = {"TriangleStripSet": "stripCount", "TriangleFanSet": "fanCount"}
_LISTED = ("IndexedFaceSet", *(prefix + kind for kind in (*_STRIDES, *_RUNS) for prefix in ("", "Indexed")))
GEOMETRY = (*_LISTED, "Box", "Sphere", "Cylinder", "Cone", "Extrusion")
_SIDES = 16
_SMOOTH = 1.05  # radians


class Faces(NamedTuple):
    source: X3dNode  # of the points
    points: Floats
    corners: Ints
    sizes: Ints
    uvs: Floats | None  # by corner
    crease: float

    def flipped(self) -> "Faces":
        uvs = None if self.uvs is None else self.uvs[::-1]
        return self._replace(corners=self.corners[::-1], sizes=self.sizes[::-1], uvs=uvs)


def faces_of(node: X3dNode, budget: Budget) -> Faces | None:
    """Return a node's faces, or None for lines, points and text, and for what is empty."""
    if node.kind in _LISTED:
        faces = _listed(node, budget)
    elif node.kind in GEOMETRY:
        faces = _lofted(node, _extruded(node, budget) if node.kind == "Extrusion" else _rings(node))
        budget.spend("face corners", len(faces.corners))
    else:
        return None
    if not faces or not len(faces.sizes):
        return None
    return faces if node.flag("ccw") else faces.flipped()


def _listed(node: X3dNode, budget: Budget) -> Faces | None:
    if not (source := node.node("coord")):
        return None
    points, kind = source.rows("point", 3), node.kind.removeprefix("Indexed")
    index: Ints = np.arange(len(points))
    if node.kind.startswith("Indexed"):
        index = node.indices("coordIndex" if kind == "FaceSet" else "index", len(points))
    budget.spend("face corners", len(index))
    if kind in _STRIDES:
        index = index[index >= 0]
        index = np.insert(index, np.arange(_STRIDES[kind], len(index), _STRIDES[kind]), -1)
    elif node.kind in _RUNS:
        index = np.insert(index, np.cumsum(node.indices(_RUNS[kind], len(points) + 1)).clip(0, len(index)), -1)
    face = np.cumsum(index < 0)
    sizes = np.bincount(face[index >= 0], minlength=face.max(initial=0) + 1)
    chosen, sizes = np.flatnonzero((index >= 0) & (sizes[face] >= 3)), sizes[sizes >= 3]
    if kind in _RUNS:
        ranks = np.arange(len(chosen)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        last, rank = chosen[ranks >= 2], ranks[ranks >= 2]
        pair = (last - rank, last - 1) if kind == "TriangleFanSet" else (last - 2 + rank % 2, last - 1 - rank % 2)
        chosen, sizes = np.column_stack([*pair, last]).ravel(), np.full(len(last), 3)
    uvs = None
    if (layer := node.node("texCoord")) and len(known := layer.rows("point", 2)):
        own = node.numbers("texCoordIndex").astype(int) if kind == "FaceSet" else index
        uvs = known[(own if len(own) > chosen.max(initial=0) else index)[chosen].clip(0, len(known) - 1)]
    crease = node.number("creaseAngle", 0) or _SMOOTH * (kind != "FaceSet" or bool(node.node("normal")))
    return Faces(source, points, index[chosen], sizes, uvs, crease)


def _rings(node: X3dNode) -> Floats:
    """(rings, points, 3), from the bottom up, each anticlockwise from above."""
    if node.kind == "Box":
        square = np.array([[1, 0, 1], [1, 0, -1], [-1, 0, -1], [-1, 0, 1]])
        return (square + np.array([[[0, -1, 0]], [[0, 1, 0]]])) * node.vector("size", 2, 2, 2) / 2
    radius = node.number("bottomRadius" if node.kind == "Cone" else "radius", 1)
    if node.kind == "Sphere":
        latitudes = np.linspace(-1.5, 1.5, 11)
        radii, heights = radius * np.cos(latitudes), radius * np.sin(latitudes)
    else:
        radii = radius * np.array([1, 1e-3 if node.kind == "Cone" else 1])
        heights = node.number("height", 2) * np.array([-0.5, 0.5])
    around = np.arange(_SIDES) * 2 * np.pi / _SIDES
    across, along = radii[:, None] * np.sin(around), radii[:, None] * np.cos(around)
    return np.stack(np.broadcast_arrays(across, heights[:, None], along), axis=-1)


def _extruded(node: X3dNode, budget: Budget) -> Floats:
    def given(name: str, *default: tuple[float, ...]) -> Floats:
        rows = node.rows(name, len(default[0]))
        return rows if len(rows) else np.array(default, float)

    section, spine = given("crossSection", (1, 1), (1, -1), (-1, -1), (-1, 1)), given("spine", (0, 0, 0), (0, 1, 0))
    budget.spend("face corners", 4 * len(section) * len(spine))
    section = section[:-1] if (section[0] == section[-1]).all() else section
    if len(section) < 3 or len(spine) < 2:
        return np.empty((0, 3, 3))
    sizes, rotations = given("scale", (1, 1)), rotations_of(given("orientation", (0, 0, 1, 0)))
    sizes, rotations = (each[np.arange(len(spine)).clip(0, len(each) - 1)] for each in (sizes, rotations))
    ups, steps = normalise(np.gradient(spine, axis=0)), np.diff(spine, axis=0)
    bends = np.pad(normalise(np.cross(steps[1:], -steps[:-1])), ((1, 1), (0, 0)))
    if (bent := np.flatnonzero(np.abs(bends).max(axis=1) > 0.5)).size:
        sides = bends[bent[(np.searchsorted(bent, np.arange(len(spine)), "right") - 1).clip(0)]]
        sides *= np.cumprod(np.append(1, np.where((sides[1:] * sides[:-1]).sum(axis=1) < 0, -1, 1)))[:, None]
    else:  # Z, after the least rotation that takes Y along the spine
        least = np.array([1 + ups[0, 1], ups[0, 2] + 1e-9, 0, -ups[0, 0]])
        sides = np.broadcast_to(rotation_matrix(normalise(least))[:3, 2], ups.shape)
    axes = np.stack([np.cross(ups, sides), ups, sides], axis=-1) @ rotation_matrix(rotations)[:, :3, :3]
    return spine[:, None] + np.insert(section * sizes[:, None], 1, 0, axis=-1) @ axes.swapaxes(1, 2)


def _lofted(node: X3dNode, rings: Floats) -> Faces:
    """Quads from ring to ring, with a cap on each end."""
    grid = np.arange(rings.shape[0] * rings.shape[1]).reshape(rings.shape[:2])
    after = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], after[:-1], after[1:], grid[1:]], axis=-1).reshape(-1, 4)
    caps = np.vstack([grid[:1, ::-1], grid[-1:]])
    sizes = np.repeat([4, grid.shape[1]], [len(quads), len(caps)])
    crease = node.number("creaseAngle", 0) if node.kind == "Extrusion" else _SMOOTH
    return Faces(node, rings.reshape(-1, 3), np.append(quads, caps), sizes, None, crease)
