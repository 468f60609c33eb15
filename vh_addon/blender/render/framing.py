"""Choosing a view of the crowd, for a file that has no camera."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...base.arrays import Floats
from ..scene.set_reader import read_set
from ..stored.ownership import INSTANCES
from ..utils.evaluation import matrix_of, transform
from ..utils.hierarchy import Hierarchy
from ..utils.mesh_arrays import points_of
from ..utils.units import metres_per_unit

_SENSOR, _LENS, _WIDEST_LENS = 36.0, 40.0, 14.0  # mm
_MARGIN = 1.12
_PITCHES = {24: 1.0, 38: 0.95, 10: 0.9, 60: 0.85}  # degrees above level, and how well each shows a walk
_YAWS = 16
_MOST_FRAMES, _MOST_RAYS, _MOST_INSTANCES = 12, 100, 500
_SURROUNDINGS = np.array([(4, 0, 0), (-4, 0, 0), (0, 4, 0), (0, -4, 0)])  # a tight knot of people needs its setting
_STANDING = np.array([*itertools.product((-0.3, 0.3), (-0.3, 0.3), (0, 1.8))])
_LEAST_DISTANCE, _OFF_WALL = 3.0, 0.3


class _View(NamedTuple):
    eye: Floats  # metres from the crowd's centre
    axes: Floats  # rows: right, up, back
    lens: float
    appeal: float


def add_camera(scene: bpy.types.Scene, agents: list[bpy.types.Object], frames: Sequence[int], aspect: float) -> None:
    """Give the scene a camera that sees as much of the agents as it can on these frames."""
    unit = metres_per_unit(scene)
    bodies = _bodies(scene, agents, frames) * unit
    centre = (bodies.min(axis=(0, 1)) + bodies.max(axis=(0, 1))) / 2
    bodies -= centre  # rays are cast in float32, which is coarse far from the origin
    corners, chests = bodies.reshape(-1, 3), bodies.mean(axis=1)
    chests = chests[np.linspace(0, len(chests) - 1, min(len(chests), _MOST_RAYS)).astype(int)]
    corners = np.concatenate([corners, _SURROUNDINGS])
    reach = 6 * float(np.linalg.norm(corners, axis=1).max()) + 10
    obstacles = _obstacles(read_set(scene, None, frames[0]).corners - centre, reach)
    views = _views(corners, chests, obstacles, aspect)
    view = max(views, key=lambda view: view.appeal * (0.01 + _fraction_seen(view, chests, obstacles, aspect)) ** 2)

    camera = bpy.data.cameras.new("Camera")
    camera.lens, camera.sensor_width, camera.sensor_fit = view.lens, _SENSOR, "HORIZONTAL"
    camera.clip_start = max(0.1, float(np.linalg.norm(view.eye)) / 200) / unit
    camera.clip_end = (10 * reach + 500) / unit
    scene.camera = bpy.data.objects.new("Camera", camera)
    scene.camera.location = (view.eye + centre) / unit
    scene.camera.rotation_euler = Matrix(view.axes.T.tolist()).to_euler()
    scene.collection.objects.link(scene.camera)


def _bodies(scene: bpy.types.Scene, agents: list[bpy.types.Object], frames: Sequence[int]) -> Floats:
    """Return the (sightings, 8, 3) corners of a box round each agent that shows, on some of the frames.

    If nobody shows then, they are from the whole shot; and if nobody ever does, of those who are hidden.
    """
    whole = range(scene.frame_start, scene.frame_end + 1)
    for chosen in (frames, whole):
        if boxes := [box for box, shows in _sightings(scene, agents, chosen) if shows]:
            return np.array(boxes)
    waiting = [obj for obj in scene.objects if INSTANCES in obj]
    starts = [transform(matrix_of(obj, 1), points_of(obj.data)[:1] + _STANDING) for obj in waiting]
    return np.array([*(box for box, _ in _sightings(scene, agents, frames)), *starts])


def _sightings(
    scene: bpy.types.Scene, agents: list[bpy.types.Object], frames: Sequence[int]
) -> Iterator[tuple[Floats, bool]]:
    children = Hierarchy(scene.objects).children
    for index in np.linspace(0, len(frames) - 1, min(len(frames), _MOST_FRAMES)).astype(int):
        scene.frame_set(frames[index])
        for agent in agents:
            shows = not all(obj.hide_render for obj in children[agent] or [agent] if obj.type != "SPEAKER")
            yield transform(matrix_of(agent, 1), np.array(agent.bound_box)), shows
        yield from ((box, True) for box in _instance_boxes(scene))


def _instance_boxes(scene: bpy.types.Scene) -> Iterator[Floats]:
    """Yield the corners of each instance's box, or of a large crowd only some."""
    count = sum(obj.get(INSTANCES, 0) for obj in scene.objects)
    every = bpy.context.evaluated_depsgraph_get().object_instances if count else ()
    played = (each for each in every if each.is_instance and INSTANCES in each.parent.original)
    for instance in itertools.islice(played, 0, None, count // _MOST_INSTANCES + 1):
        yield transform(matrix_of(instance, 1), np.array(instance.object.bound_box))


def _obstacles(triangles: Floats, reach: float) -> BVHTree:
    near = triangles[((triangles.min(axis=1) < reach) & (triangles.max(axis=1) > -reach)).all(axis=1)]
    faces = np.arange(3 * len(near)).reshape(-1, 3)
    return BVHTree.FromPolygons(near.reshape(-1, 3).tolist(), faces.tolist(), all_triangles=True)


def _views(corners: Floats, chests: Floats, obstacles: BVHTree, aspect: float) -> Iterator[_View]:
    """Yield from each direction the view that just holds everyone and, if that is behind a wall, one from within."""
    slopes = np.array([1, 1 / aspect]) * _SENSOR / 2 / _LENS / _MARGIN
    inmost = chests[np.linalg.norm(chests, axis=1).argmin()]  # the centre itself may be inside a pillar
    for (pitch, appeal), yaw in itertools.product(_PITCHES.items(), range(_YAWS)):
        axes = _axes(math.radians(pitch), math.tau * (yaw + 0.4) / _YAWS - math.pi / 2)
        seen = corners @ axes.T
        # Slide each side of the view's pyramid in until it touches somebody.
        high, low = (seen[:, :2] + seen[:, 2:] * slopes).max(axis=0), (seen[:, :2] - seen[:, 2:] * slopes).min(axis=0)
        distance = max(((high - low) / 2 / slopes).max(), seen[:, 2].max() + _LEAST_DISTANCE)
        eye = np.append((high + low) / 2, distance) @ axes
        size = float(np.mean(1 / (distance - seen[:, 2]))) ** 0.3
        yield _View(eye, axes, _LENS, appeal * size)

        gap = obstacles.ray_cast(Vector(inmost), Vector(axes[2]), float(np.linalg.norm(eye - inmost)))[3]
        if gap is not None and gap > 1:
            eye = inmost + axes[2] * (gap - _OFF_WALL)
            lens = max(_WIDEST_LENS, min(_LENS, _longest_lenses(corners, eye, axes, aspect).min() / _MARGIN))
            yield _View(eye, axes, lens, 0.8 * appeal * size * (lens / _LENS) ** 0.1)


def _axes(pitch: float, yaw: float) -> Floats:
    back = np.array([math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), math.sin(pitch)])
    right = np.array([-math.sin(yaw), math.cos(yaw), 0])
    return np.array([right, np.cross(back, right), back])


def _longest_lenses(points: Floats, eye: Floats, axes: Floats, aspect: float) -> Floats:
    """Return for each point the longest lens that has it in the picture, in mm; negative behind the camera."""
    across, up, back = axes @ (points - eye).T
    return -back * _SENSOR / 2 / (np.maximum(np.abs(across), np.abs(up) * aspect) + 1e-9)


def _fraction_seen(view: _View, chests: Floats, obstacles: BVHTree, aspect: float) -> float:
    eye = Vector(view.eye)
    rays = [Vector(chest) - eye for chest in chests[_longest_lenses(chests, view.eye, view.axes, aspect) >= view.lens]]
    return sum(obstacles.ray_cast(eye, ray, ray.length)[0] is None for ray in rays) / len(chests)
