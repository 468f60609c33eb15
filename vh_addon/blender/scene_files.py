"""Opening, importing and saving the files of a headless run."""

import time
from dataclasses import replace
from pathlib import Path

import bpy

from ..crowd.take import Take
from ..errors import InputError
from ..files import replacing
from ..progress import Progress, Steps
from ..shot.model import Shot
from ..world.soup import Soup, flat_ground
from .baking import bake_take
from .importing import import_file, open_blend
from .mannequin_mesh import paint
from .set_reader import frame_rate, read_set


def stage_shot(shot: Shot) -> tuple[Shot, Soup]:
    """Make the shot's set the open scene, with the shot's timing. What the shot leaves out comes from a .blend."""
    if shot.scene and shot.scene.suffix.lower() == ".blend":
        open_blend(shot.scene)
        scene = bpy.context.scene
        shot = replace(
            shot, frames=shot.frames or (scene.frame_start, scene.frame_end), fps=shot.fps or frame_rate(scene)
        )
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        if shot.scene:
            import_file(shot.scene)
        else:
            add_ground(flat_ground(shot.places))
    scene, frames = bpy.context.scene, shot.frame_range
    set_timing(scene, (frames[0], frames[-1]), shot.frame_rate)
    soup = read_set(scene, None, frames[0], shot, shot.watched) if shot.scene else flat_ground(shot.places)
    if not len(soup.corners):
        raise InputError(
            f"{shot.scene}: this holds no mesh that renders. Give a scene with a floor, or check the file."
        )
    return shot, soup


def set_timing(scene: bpy.types.Scene, frames: tuple[int, int], fps: float | None) -> None:
    if fps and abs(frame_rate(scene) - fps) > 1e-4:
        scene.render.fps = round(fps)
        scene.render.fps_base = scene.render.fps / fps
    scene.frame_start, scene.frame_end, scene.frame_current = *frames, frames[0]


def add_ground(soup: Soup) -> None:
    mesh, material = bpy.data.meshes.new("Ground"), bpy.data.materials.new("Ground")
    mesh.from_pydata(soup.corners.reshape(-1, 3).tolist(), [], [(0, 1, 2), (3, 4, 5)])
    paint(material, (0.45, 0.44, 0.41))
    mesh.materials.append(material)
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Ground", mesh))


def bake_to_file(take: Take, output: Path, seconds: dict[str, float]) -> Steps[list[str]]:
    notices = yield from bake_take(bpy.context.scene, take, seconds)
    yield Progress("Saving", 0)
    start = time.perf_counter()
    with replacing(output.resolve()) as scratch:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, compress=True)
        except RuntimeError as error:
            raise OSError(f"cannot save {output} ({str(error).strip()})") from error
    seconds["save"] = time.perf_counter() - start
    yield Progress("Saving", 1)
    return notices
