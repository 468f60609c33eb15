"""A scene's length and time: its unit, its frames and its rate."""

import bpy


def metres_per_unit(scene: bpy.types.Scene) -> float:
    """Return the length of one of the scene's units, in metres."""
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.7g}")


def frame_rate(scene: bpy.types.Scene) -> float:
    """Return the scene's frames a second, to five decimals."""
    return round(scene.render.fps / scene.render.fps_base, 5)


def set_timing(scene: bpy.types.Scene, frames: tuple[int, int], fps: float | None) -> None:
    """Set the scene's first and last frames and any rate, and go to the first frame."""
    if fps and abs(frame_rate(scene) - fps) > 1e-4:
        scene.render.fps = round(fps)
        scene.render.fps_base = scene.render.fps / fps
    scene.frame_start, scene.frame_end, scene.frame_current = *frames, frames[0]


def set_unit(scene: bpy.types.Scene, metres: float | None) -> None:
    """Make one of the scene's units so many metres long. With None, it is left as it is."""
    if metres and metres != metres_per_unit(scene):
        units = scene.unit_settings
        units.system, units.scale_length = "METRIC" if units.system == "NONE" else units.system, metres
