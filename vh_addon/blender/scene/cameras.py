"""Reading what the scene's camera sees."""

from typing import NamedTuple

import bpy
import numpy as np

from ...base.arrays import Floats
from ...world.geometry.camera_view import View
from ..utils.evaluation import matrix_of


class Sight(NamedTuple):
    eye: Floats
    projection: Floats


def sight_of(scene: bpy.types.Scene, graph: bpy.types.Depsgraph, unit: float) -> Sight | None:
    """On the frame that the scene is on."""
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
    lens = camera.calc_matrix_camera(
        graph,
        x=render.resolution_x,
        y=render.resolution_y,
        scale_x=render.pixel_aspect_x,
        scale_y=render.pixel_aspect_y,
    )
    return Sight(placed[:3, 3], np.array(lens, np.float64) @ inwards)


def view_of(times: Floats, sights: list[Sight | None]) -> View | None:
    rows = [(time, *sight) for time, sight in zip(times, sights) if sight]
    return View(*map(np.array, zip(*rows))) if rows else None
