"""The objects that stay in the set though they move, which the report checks people against."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import bpy
import numpy as np

from ...base.arrays import Floats
from ...world.geometry.scenery import Drift
from ...world.geometry.vertical_rays import normals_of
from ..utils.animated import all_curves
from ..utils.evaluation import go_to, matrix_of, transform
from ..utils.mesh_arrays import points_of, triangles_of
from .sampling import ObjectSamples, SceneSamples

_BENT = 0.05  # metres
_PLATFORM = 1.0  # m² of level faces


def may_travel(obj: bpy.types.Object) -> bool:
    """Whether its own keys, drivers or constraints may move or hide it."""
    paths = ("location", "rotation", "scale", "delta", "hide_render")
    return bool(obj.constraints) or any(curve.data_path.startswith(paths) for curve in all_curves(obj))


def find_drifts(
    staying: Iterable[bpy.types.Object],
    corners: Mapping[bpy.types.Object, list[Floats]],
    samples: SceneSamples,
    first: int,
    unit: float,
) -> Iterator[Drift]:
    """Find those that move. `corners` holds their solid triangles on the `first` frame, which it may go to."""
    sampled = {obj: samples.motions[obj] for obj in staying if obj in samples.motions}
    folded = {obj: _bends_folded_in(motion, corners.get(obj, [])) for obj, motion in sampled.items()}
    motions = {obj: own for obj, own in folded.items() if own.shape is not None and own.shown.any() and own.travels}
    graph = go_to(bpy.context.scene, first) if motions else None
    for obj in sorted(motions, key=lambda obj: obj.name):
        evaluated = obj.evaluated_get(graph)
        matrix = np.nan_to_num(matrix_of(evaluated, unit))
        if obj in corners and np.linalg.det(matrix):
            own = transform(np.linalg.inv(matrix), np.concatenate(corners[obj]))
        elif obj.type == "MESH":  # it is hidden, or scaled to nothing
            own = points_of(evaluated.data)[triangles_of(evaluated.data)].astype(np.float64)
        else:
            continue
        yield Drift(obj.name, own, samples.times, motions[obj].matrices, motions[obj].shown)


def _bends_folded_in(motion: ObjectSamples, corners: list[Floats]) -> ObjectSamples:
    """A platform that a shape key or a modifier moves is followed by its bounds. A tree that sways is no platform."""
    if motion.shape is None or len(motion.shape) == 1 or not corners:
        return motion
    low, high = motion.shape.min(axis=1), motion.shape.max(axis=1)
    normals = normals_of(np.concatenate(corners))
    areas = np.linalg.norm(normals, axis=1)
    if np.ptp([low, high], axis=1).max() < _BENT or areas[np.abs(normals[:, 2]) > 0.999 * areas].sum() < _PLATFORM:
        return motion
    sizes, bends = high - low, np.tile(np.eye(4), (len(low), 1, 1))
    scales = np.where(sizes[0] > 1e-4, sizes / np.maximum(sizes[0], 1e-4), 1)
    bends[:, :3, :3], bends[:, :3, 3] = np.eye(3) * scales[:, None], low - scales * low[0]
    return replace(motion, matrices=motion.matrices @ bends)
