"""Small scenes, built in the open file, and shots to read them with."""

import bpy
import numpy as np

from tests.support.little_rig import add_object
from tests.support.sets import walker
from vh_addon.blender.scene.set_reader import read_set
from vh_addon.shot.model import Shot


def add_faces(name, points, faces=(), edges=(), parent=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, edges, faces)
    return add_object(name, mesh, parent)


def add_box(name, size=(1, 1, 1), at=(0, 0, 0), parent=None):
    """With its origin in the middle of its underside."""
    points = np.array([(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (0, 1)]) * size
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    obj = add_faces(name, points.tolist(), faces, parent=parent)
    obj.location = at
    return obj


def add_strip(name, count=4):
    """Unit squares along +X."""
    points = [(x, y, 0) for x in range(count + 1) for y in (0, 1)]
    return add_faces(name, points, [(2 * n, 2 * n + 2, 2 * n + 3, 2 * n + 1) for n in range(count)])


def new_scene():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_faces("Floor", [(-15, -15, 0), (15, -15, 0), (15, 15, 0), (-15, 15, 0)], [(0, 1, 2, 3)])
    return bpy.context.scene


def key(owner, path, values):
    """Linear keys, from values by frame."""
    for frame, value in values.items():
        if path.startswith("["):
            owner[path[2:-2]] = value
        else:
            setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    for curve in owner.id_data.animation_data.action.layers[0].strips[0].channelbags[0].fcurves:
        for point in curve.keyframe_points:
            point.interpolation = "CONSTANT" if curve.data_path.startswith("hide") else "LINEAR"


def shot_of(**more):
    return Shot(**{"groups": (walker((-5, -5), (5, -5)),), "frames": (1, 49), "fps": 24, "origin": "shot", **more})


def read(watched=(), **more):
    return read_set(bpy.context.scene, None, 1, shot_of(**more), watched)


def tracks_of(soup):
    return {track.name: track for track in soup.scenery.tracks}
