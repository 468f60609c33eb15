"""Playing the scene once, to record where objects are, what the camera sees, and what watched properties hold."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np

from ...base.arrays import Flags, Floats
from ...shot.clock import FORESIGHT, LOOK_AHEAD, STEPS_A_SECOND
from ...shot.model import Shot
from ...world.geometry.camera_view import View
from ..utils.animated import may_deform
from ..utils.evaluation import go_to, has_keyed_visibility, is_in_range, matrix_of, mesh_instances, switched, transform
from ..utils.mesh_arrays import points_of
from .materials.substances import ObjectSet, Substances
from .watched_properties import Watch

_FORESIGHT = FORESIGHT / STEPS_A_SECOND  # seconds more are read, or a longer shot would change people's last steps
_LEAST_RATE = 20  # samples a second
_POINTS_AT_ONCE = 20_000
STILL = 0.005  # metres that an object may stray without counting as moved


def _directions(reach: int) -> Floats:
    """Through the points of a grid on a cube, one of each opposite pair."""
    grid = itertools.product(range(-reach, reach + 1), repeat=3)
    return np.array([point for point in grid if max(map(abs, point)) == reach and point > (0, 0, 0)], np.float32)


_FINE, _COARSE = _directions(4), _directions(2)


@dataclass(frozen=True)
class ObjectSamples:
    """One object over time. Arrays have a row for each sample, or one row for all."""

    matrices: Floats  # to the world, in metres
    shown: Flags
    shape: Floats | None  # (samples, n, 3): the outermost points of its meshes, in its own space

    @property
    def points(self) -> Floats:
        assert self.shape is not None
        return transform(self.matrices, self.shape)

    @property
    def travels(self) -> bool:
        """Whether it appears, vanishes or is moved as a whole."""
        assert self.shape is not None
        return not self.shown.all() or bool(np.ptp(transform(self.matrices, self.shape[:1]), axis=0).max() > STILL)


class SceneSamples(NamedTuple):
    times: Floats
    motions: dict[bpy.types.Object, ObjectSamples]
    cameras: list[bpy.types.Object | None]  # the scene's, which markers may switch
    values: dict[tuple[str, str], Floats]
    view: View | None
    foreseen: "SceneSamples | None" = None  # the motions again, and further on


class Outlines(NamedTuple):
    """Which points of a moving object count. A headlamp's beam and falling rain do not."""

    substances: Substances
    named: ObjectSet  # these have a shape even if none of it is solid, as a trigger does
    unit: float

    def points(self, source: bpy.types.Object, evaluated: bpy.types.Object) -> Floats:
        solid = self.substances.solid_points(source, evaluated)
        is_own = source in self.named and evaluated.original == source
        return points_of(evaluated.data) if is_own and not len(solid) else solid


def sample_scene(
    scene: bpy.types.Scene,
    shot: Shot,
    first: int,
    unit: float,
    objects: ObjectSet,
    restless: set[bpy.types.ID],
    stiff: ObjectSet,
    watches: list[Watch],
    outlines: Outlines,
) -> SceneSamples:
    """Play the scene, which must be on the first frame and is left on any. Of `stiff` objects, only travel counts."""
    early = math.ceil(-shot.earliest * shot.frame_rate - 1e-6)  # frames of pre-roll
    graph = go_to(scene, first - early) if early else bpy.context.evaluated_depsgraph_get()
    instancers = {each.parent.original for each in graph.object_instances if each.is_instance} if objects else set()
    shapes = {obj: [shape] for obj, shape in _shapes(graph, objects, instancers, outlines, _FINE).items()}
    matrices = {obj: [matrix_of(obj.evaluated_get(graph), unit)] for obj in objects}
    shown = {obj: [not obj.evaluated_get(graph).hide_render] for obj in objects if has_keyed_visibility(obj)}
    values, cameras = {watch: [watch.read(graph)] for watch in watches}, [scene.camera]
    views = [_view(scene, graph, unit)]

    moving = objects & restless
    # An instance cannot be measured against an object that is scaled to nothing, so it is measured as it grows.
    unmeasured = {obj for obj in moving & instancers if not np.linalg.det(matrices[obj][0])}
    deforming = {obj for obj in moving - stiff if may_deform(obj, restless) and (obj in shapes or obj.modifiers)}
    deforming |= unmeasured
    is_cut = any(marker.camera for marker in scene.timeline_markers)
    times = np.array([-early / shot.frame_rate, shot.seconds + LOOK_AHEAD])
    is_zoomed = bool(scene.camera) and scene.camera.data in restless
    further = times[:0]
    if moving or is_cut or is_zoomed or (watches and restless):
        within = math.ceil(_LEAST_RATE / shot.frame_rate)
        frames = np.arange(-early * within, math.ceil(times[-1] * shot.frame_rate * within - 1e-6) + 1) / within
        times = frames / shot.frame_rate
        if any(obj in shapes or obj in deforming for obj in moving):
            more = frames[-1] + np.arange(1, math.ceil(_FORESIGHT * shot.frame_rate * within) + 1) / within
            frames, further = np.append(frames, more), more / shot.frame_rate
        for obj in deforming:
            shapes.setdefault(obj, [np.empty((0, 3))])
        # Blender lists instances only all together, so a forest would be listed on each frame along with one car.
        idle = instancers - objects if deforming & instancers else set()
        with switched(idle, "hide_viewport", True):
            for frame in frames[1:].tolist():
                graph = go_to(scene, first + frame)
                for obj in moving:
                    matrices[obj].append(matrix_of(obj.evaluated_get(graph), unit))
                for obj, flags in shown.items():
                    flags.append(not obj.evaluated_get(graph).hide_render)
                now = _shapes(graph, deforming, instancers, outlines, _COARSE)
                for obj in deforming:
                    shapes[obj].append(now.get(obj, np.empty((0, 3))))
                for watch, series in values.items():
                    series.append(watch.read(graph))
                cameras.append(scene.camera)
                views.append(_view(scene, graph, unit))

    def motions(rows: slice) -> dict[bpy.types.Object, ObjectSamples]:
        return {
            obj: _motion(matrices[obj][rows], shown.get(obj, [True])[rows], shapes.get(obj, [])[rows])
            for obj in objects
        }

    own, watched = slice(len(times)), {watch.key: np.resize(row, len(times)) for watch, row in values.items()}
    foreseen = SceneSamples(np.append(times, further), motions(slice(None)), [], {}, None) if len(further) else None
    seen = [(time, *view) for time, view in zip(times, views) if view]
    view = View(*map(np.array, zip(*seen))) if seen else None
    return SceneSamples(times, motions(own), cameras[own], watched, view, foreseen)


def _view(scene: bpy.types.Scene, graph: bpy.types.Depsgraph, unit: float) -> tuple[Floats, Floats] | None:
    """Return the camera's eye and its projection, as a View holds them, on the current frame."""
    if not scene.camera or scene.camera.type != "CAMERA":
        return None
    camera, render = scene.camera.evaluated_get(graph), scene.render
    placed = matrix_of(camera, unit)
    sizes = np.linalg.norm(placed[:3, :3], axis=0)
    if not (np.isfinite(placed).all() and sizes.all()):
        return None
    inwards = np.eye(4)
    inwards[:3, :3] = (placed[:3, :3] / sizes).T / unit  # Blender ignores a camera's scale
    inwards[:3, 3] = -inwards[:3, :3] @ placed[:3, 3]
    x, y = render.resolution_x, render.resolution_y
    lens = camera.calc_matrix_camera(graph, x=x, y=y, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y)
    return placed[:3, 3], np.array(lens, np.float64) @ inwards


def _motion(matrices: list[Floats], shown: list[bool], shapes: list[Floats]) -> ObjectSamples:
    stacked, filled = np.array(matrices), np.array([len(shape) > 0 for shape in shapes])
    sound = is_in_range(stacked).all(axis=(1, 2))
    stacked[~sound] = np.eye(4)
    if not filled.any():
        return ObjectSamples(stacked, np.array(shown), None)
    most = max(map(len, shapes))
    return ObjectSamples(stacked, sound & filled & shown, np.array([np.resize(shape, (most, 3)) for shape in shapes]))


def _shapes(
    graph: bpy.types.Depsgraph, objects: ObjectSet, instancers: ObjectSet, outlines: Outlines, directions: Floats
) -> dict[bpy.types.Object, Floats]:
    parts = defaultdict(list)
    for obj in objects - instancers:
        if obj.type == "MESH" and (evaluated := obj.evaluated_get(graph)).data.polygons:
            parts[obj].append(outlines.points(obj, evaluated))
    if listed := objects & instancers:
        inwards = {obj: np.linalg.pinv(np.nan_to_num(matrix_of(obj.evaluated_get(graph), 1))) for obj in listed}
        known: dict[tuple[bpy.types.Object, int], Floats] = {}
        for source, instance in mesh_instances(graph, listed, outlines.substances.left_out - outlines.named):
            if not instance.object.data.polygons or outlines.substances.is_mote(source, instance, outlines.unit):
                continue
            key = instance.object.original, instance.object.data.as_pointer()
            if key not in known:
                known[key] = _outermost(outlines.points(source, instance.object), directions)
            parts[source].append(transform(inwards[source] @ matrix_of(instance, 1), known[key]))
    joined = {obj: np.concatenate(points) for obj, points in parts.items()}
    return {obj: _outermost(points, directions) for obj, points in joined.items() if len(points)}


def _outermost(points: Floats, directions: Floats) -> Floats:
    """Return the points that are furthest along and against each direction."""
    if not is_in_range(points).all():
        points = points[is_in_range(points).all(axis=1)]
    if len(points) <= 2 * len(directions):
        return points
    if len(points) > _POINTS_AT_ONCE:
        parts = [_outermost(part, directions) for part in np.array_split(points, len(points) // _POINTS_AT_ONCE + 1)]
        return _outermost(np.concatenate(parts), directions)
    reach = directions @ points.T
    return points[np.unique([reach.argmin(axis=1), reach.argmax(axis=1)])]
