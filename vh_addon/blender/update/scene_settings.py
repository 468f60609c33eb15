"""The settings of a set's scene that `--update` follows, as plain values."""

from pathlib import Path
from typing import Any

import bpy

from ..stored.data_settings import own_properties
from ..utils.animated import all_curves
from ..utils.evaluation import working_in
from ..utils.units import frame_rate, metres_per_unit, set_unit
from .set_hashes import ByKey, key_of

_PROPERTY = "property "  # among a scene's settings, before the name of a custom one


def _marker_row(marker: bpy.types.TimelineMarker, folder: Path) -> list[Any]:
    return [marker.name, marker.frame, key_of(marker.camera, folder) if marker.camera else ""]


def scene_settings(scene: bpy.types.Scene, folder: Path) -> dict[str, Any]:
    """Return the scene's settings by name, with blocks as their keys."""

    def key(block: bpy.types.ID | None) -> str | None:
        return key_of(block, folder) if block else None

    render, markers = scene.render, scene.timeline_markers
    bodies = scene.rigidbody_world
    physics = [getattr(*each) for each in _physics_settings(bodies)] if bodies else []
    driven = {curve.data_path[2:-2] for curve in all_curves(scene)}
    numbers = {name: value for name, value in own_properties(scene).items() if isinstance(value, int | float)}
    switches_camera = any(marker.camera for marker in markers)  # then the scene's changes with the frame
    return {
        "frames": [scene.frame_start, scene.frame_end],
        "fps": frame_rate(scene),
        "unit": metres_per_unit(scene),
        "camera": None if switches_camera else key(scene.camera),
        "world": key(scene.world),
        "markers": sorted(_marker_row(marker, folder) for marker in markers),
        "resolution": [render.resolution_x, render.resolution_y],
        "gravity": [scene.use_gravity, *scene.gravity],
        "rigid bodies": bodies and [key(bodies.collection), key(bodies.constraints), *physics],
        **{_PROPERTY + name: value for name, value in numbers.items() if name not in driven},  # drivers may read them
    }


def _physics_settings(bodies: bpy.types.RigidBodyWorld) -> list[tuple[Any, str]]:
    own = ("enabled", "time_scale", "substeps_per_frame", "solver_iterations", "use_split_impulse")
    cached = [(bodies.point_cache, name) for name in ("frame_start", "frame_end")]
    return [*((bodies, name) for name in own), *cached, (bodies.effector_weights, "gravity")]


def apply_settings(scene: bpy.types.Scene, settings: dict[str, Any], blocks: ByKey, folder: Path) -> None:
    set_unit(scene, settings.get("unit"))
    for name in settings.keys() & {"camera", "world"}:
        setattr(scene, name, blocks.get(settings[name]))
    if "resolution" in settings:
        scene.render.resolution_x, scene.render.resolution_y = settings["resolution"]
    if "gravity" in settings:
        scene.use_gravity, *scene.gravity = settings["gravity"]
    if "rigid bodies" in settings:
        _set_rigid_bodies(scene, settings["rigid bodies"], blocks)
    for name in (name for name in settings if name.startswith(_PROPERTY)):
        scene[name.removeprefix(_PROPERTY)] = settings[name]
        scene.update_tag()
    if "markers" in settings:
        markers = scene.timeline_markers
        for marker in [each for each in markers if _marker_row(each, folder) not in settings["markers"]]:
            markers.remove(marker)
        rows = [_marker_row(each, folder) for each in markers]
        for name, frame, camera in [row for row in settings["markers"] if row not in rows]:
            markers.new(name, frame=frame).camera = blocks.get(camera)


def _set_rigid_bodies(scene: bpy.types.Scene, values: list[Any] | None, blocks: ByKey) -> None:
    if not scene.rigidbody_world:
        with working_in(scene):
            bpy.ops.rigidbody.world_add()
    bodies = scene.rigidbody_world
    bodies.collection, bodies.constraints = map(blocks.get, values[:2]) if values else (None, None)
    for (owner, name), value in zip(_physics_settings(bodies), values[2:] if values else ()):
        setattr(owner, name, value)
