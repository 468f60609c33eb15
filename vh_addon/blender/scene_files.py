"""Opening, importing and saving the files of a headless run."""

import errno
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy

from ..crowd.take import Take
from ..endings import check_whole
from ..errors import InputError
from ..files import is_same_file, replacing
from ..key_files import KeyFiles
from ..progress import Progress, Steps
from ..seals import seal
from ..shot.model import Shot
from ..takes.archive import Archive
from ..takes.shelf import Shelf
from ..world.soup import Soup, flat_ground
from .baking import bake_take
from .importing import import_file, open_blend
from .mannequin_mesh import paint
from .path_remapping import remapping
from .properties import readable
from .scene_shot import refuse_newer_crowd
from .set_reader import frame_rate, read_set, set_unit
from .stored_takes import baked_take, scene_shelf


def stage_shot(shot: Shot, over: Path | None = None) -> tuple[Shot, Soup]:
    """Make the shot's set the open scene, with the shot's timing. What the shot leaves out comes from a .blend.

    `over` is an earlier bake of the shot, which is opened in its place.
    """
    if blend := over or (shot.scene if shot.scene and shot.scene.suffix.lower() == ".blend" else None):
        open_blend(blend)
        scene = bpy.context.scene
        refuse_newer_crowd(scene, str(blend))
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
    set_unit(scene, shot.scene_unit)
    take_timing(shot)
    soup = read_set(scene, None, frames[0], shot, shot.watched) if shot.scene else flat_ground(shot.places)
    if not len(soup.corners):
        raise InputError(
            f"{shot.scene}: this holds no mesh that renders. Give a scene with a floor, or check the file.",
            *soup.scenery.warnings,
        )
    return shot, soup


def open_shelf() -> Shelf:
    with readable():
        return scene_shelf(bpy.context.scene)


def last_take() -> Archive | None:
    return baked_take(bpy.context.scene)


def set_timing(scene: bpy.types.Scene, frames: tuple[int, int], fps: float | None) -> None:
    if fps and abs(frame_rate(scene) - fps) > 1e-4:
        scene.render.fps = round(fps)
        scene.render.fps_base = scene.render.fps / fps
    scene.frame_start, scene.frame_end, scene.frame_current = *frames, frames[0]


def take_timing(shot: Shot) -> None:
    """Give the open scene the shot's frames and rate."""
    set_timing(bpy.context.scene, (shot.frame_range[0], shot.frame_range[-1]), shot.frame_rate)


def add_ground(soup: Soup) -> None:
    mesh, material = bpy.data.meshes.new("Ground"), bpy.data.materials.new("Ground")
    mesh.from_pydata(soup.corners.reshape(-1, 3).tolist(), [], [(0, 1, 2), (3, 4, 5)])
    paint(material, (0.45, 0.44, 0.41))
    mesh.materials.append(material)
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Ground", mesh))


def _refuse_to_downgrade(output: Path) -> None:
    """Blender opens some later releases' files, but drops what it does not know."""
    saved, running = bpy.data.version[:2], bpy.app.version[:2]
    if saved > running and is_same_file(output, Path(bpy.data.filepath)):
        raise InputError(
            f"{output}: this was saved by Blender {saved[0]}.{saved[1]}, and {running[0]}.{running[1]} would lose some "
            "of it. Use that Blender, or choose another name to write to."
        )


def bake_to_file(
    take: Take, output: Path, seconds: dict[str, float], posed: Sequence[Path] = (), sealed: bool = False
) -> Steps[list[str]]:
    _refuse_to_downgrade(output)
    with KeyFiles(posed) as ready:
        notices = yield from bake_take(bpy.context.scene, take, seconds, ready=ready)
    notices += [f"Other processes posed {ready.used} agents."] * bool(posed)
    yield Progress("Saving", 0)
    start = time.perf_counter()
    with replacing(output.resolve()) as scratch, remapping():
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(scratch), copy=True, compress=True)
        except RuntimeError as error:
            cause = str(error).strip().rpartition(": ")[2]  # less the scratch file's name
            raise OSError(errno.EIO, f"cannot save it ({cause})") from error
        if scratch.is_file():
            check_whole(scratch, ".blend")
            if sealed:
                seal(scratch)
    seconds["save"] = time.perf_counter() - start
    yield Progress("Saving", 1)
    return notices
