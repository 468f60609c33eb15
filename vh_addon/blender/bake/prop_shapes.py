"""The real meshes of the things that people pick up, for their fingers to close on."""

import bpy
import numpy as np

from ...animation.hands.grips import PropShape
from ...base.arrays import Floats
from ...maths.mesh_distance import ball
from ...maths.rotations import Z, from_axis_angle, rotate
from ...take.holds import PICK_UP
from ...take.model import Take
from ...world.geometry.movers import Mover
from ..stored.lookup import Lookup
from ..stored.ownership import baked_crowds
from ..stored.source_visibility import sources_shown
from ..utils.evaluation import frame_kept, go_to, matrix_of, mesh_instances, shown, transform
from ..utils.hierarchy import Hierarchy
from ..utils.mesh_arrays import points_of, triangles_of
from ..utils.temp_scene import temporary
from ..utils.units import metres_per_unit
from .things import fill_solid

_MOST_TRIANGLES = 6000


def prop_shapes(scene: bpy.types.Scene, take: Take) -> dict[int, PropShape]:
    """Return the shape of each thing that is picked up, by mover."""
    picked = {int(each.numbers["mover"]) for own in take.gestures.values() for each in own if each.skill == PICK_UP}
    shapes = {}
    for index in picked:
        mover = take.world.movers[index]
        triangles = _of_scene(scene, take, mover) if mover.thing.object else _of_solid(mover)
        shapes[index] = PropShape(_lighter(triangles) if len(triangles) else ball(0.02), mover.track.round)
    return shapes


def _of_solid(mover: Mover) -> Floats:
    with temporary(bpy.data.meshes.new("Prop")) as mesh:
        fill_solid(mesh, mover.thing, 1.0)
        return points_of(mesh)[triangles_of(mesh)].astype(float)


def _of_scene(scene: bpy.types.Scene, take: Take, mover: Mover) -> Floats:
    lookup, unit = Lookup(scene), metres_per_unit(scene)
    named = {lookup.object(each.thing.object, "") for each in take.world.movers if each.thing.object}
    family = set(Hierarchy(lookup.objects.values()).of(lookup.object(mover.thing.object or "", ""), named))
    with frame_kept(scene), sources_shown(baked_crowds(scene)), shown(family):
        parts = [
            transform(matrix_of(each, unit), points_of(each.object.data))[triangles_of(each.object.data)]
            for _, each in mesh_instances(go_to(scene, take.shot.frame_range[0]), family)
        ]
    corners = np.concatenate([np.empty((0, 3, 3)), *parts])
    return rotate(from_axis_angle(Z, -mover.track.yaws[0]), corners - mover.track.centres[0])


def _lighter(triangles: Floats) -> Floats:
    """Merge a scan's corners in ever larger cells, each at the mean of its own, until few triangles are left."""
    points, cell = triangles.reshape(-1, 3), 0.002
    while len(triangles) > _MOST_TRIANGLES:
        cells = np.floor((points - points.min(axis=0)) / cell).astype(np.int64) @ (1, 1 << 20, 1 << 40)
        _, merged, counts = np.unique(cells, return_inverse=True, return_counts=True)
        means = np.column_stack([np.bincount(merged, axis) for axis in points.T]) / counts[:, None]
        faces = np.sort(merged.reshape(-1, 3), axis=1)
        triangles, cell = means[np.unique(faces[np.diff(faces, axis=1).all(axis=1)], axis=0)], 1.5 * cell
    return triangles
