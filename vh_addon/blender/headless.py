"""Opening, importing and saving the files of a headless run."""

import errno
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from ..base.errors import InputError
from ..base.files import is_blend, is_same_file, replacing
from ..base.progress import Progress, Steps
from ..base.seals import seal
from ..base.truncation_check import check_whole
from ..crowd.navigation.set_bounds import ground_under
from ..pipeline.key_files import KeyFiles
from ..retakes.changes import SET
from ..retakes.files.archive import Archive
from ..retakes.files.store import TakeStore
from ..shot.model import Shot
from ..shotfile.readers.shot import read_shot
from ..take.model import Take
from ..world.geometry.soup import Soup, flat_ground
from .bake.baking import bake_take
from .files.importing import all_blocks, append_scene, import_file, open_blend
from .nodes import editor
from .props.shot import readable
from .props.tracked_paths import track_all
from .scene.set_reader import read_set
from .shot.reading import read_blend_shot, read_chosen_set, read_scene_shot, refuse_newer_crowd
from .stored.ownership import BAKED_IN, baked_crowds
from .stored.renamed_agents import follow_renames
from .stored.takes import baked_take, scene_take_store
from .update.scene_copies import make_own
from .update.scene_settings import scene_settings
from .update.set_hashes import key_of
from .update.set_records import Record, mark_blocks, read_record, set_blocks, write_record
from .update.set_updates import fit_ground, folder_of, remember_set, update_set
from .utils.evaluation import working_in
from .utils.materials import paint
from .utils.units import frame_rate, set_timing, set_unit

_LEFT_IN = "vh_left_in"  # on the shot's scene, until it is saved: the names of the user's scene and view layer


def open_shot_set(shot: Shot, over: Path | None = None, baking: bool = True) -> tuple[Shot, Soup]:
    """Make the shot's set the open scene, and return the shot, with any timing that it takes from there, and the set.

    `over` is an earlier bake of the shot, which is opened in its place and follows what has changed in the set.
    """
    notices: list[str] = []
    if over and not (shot.scene and is_same_file(shot.scene, over)):
        _open(over, shot)
        record = read_record(bpy.context.scene) or _record_old_bake(shot, over)
        timing, notices = update_set(bpy.context.scene, shot, record, partial(_load_set, shot))
        shot = replace(shot, frames=(*timing["frames"],), fps=timing["fps"])
    else:
        if is_timed := shot.scene and is_blend(shot.scene):  # no other set has frames and a rate of its own
            _open(shot.scene)
        else:
            bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
            _import_set(shot)
        scene = bpy.context.scene
        if baking and not over:
            remember_set(scene, shot)
        if is_timed:
            frames = shot.frames or (scene.frame_start, scene.frame_end)
            shot = replace(shot, frames=frames, fps=shot.fps or frame_rate(scene))
    follow_renames(bpy.context.scene, shot)
    soup = _read(shot)
    return shot, replace(soup, scenery=replace(soup.scenery, warnings=(*notices, *soup.scenery.warnings)))


def _open(blend: Path, bake_of: Shot | None = None) -> None:
    open_blend(blend)
    if bake_of:
        _enter_shot_scene(bake_of)
    refuse_newer_crowd(bpy.context.scene, str(blend))
    if len(bpy.data.scenes) > 1:
        with readable():
            make_own(bpy.context.scene)


def _import_set(shot: Shot) -> None:
    if shot.scene:
        import_file(shot.scene)
    else:
        add_ground(flat_ground(shot.places))


def _load_set(shot: Shot) -> bpy.types.Scene:
    """Load the shot's set into the open file, as another scene."""
    if shot.scene and is_blend(shot.scene):
        return append_scene(shot.scene)[0]
    scene = bpy.data.scenes.new("Set")
    with working_in(scene):
        _import_set(shot)
    return scene


def _record_old_bake(shot: Shot, blend: Path) -> Record:
    """The first release noted nothing of the set, but its take has a hash of the triangles, and the shot of that day.

    If either shot's `scene` still has those triangles, the bake came from it.
    """
    scene = bpy.context.scene
    record = Record("?", {}, scene_settings(scene, folder_of(shot)), {}, scene.name, None)
    shots, set_hash = [shot], None
    if archive := baked_take(scene):
        with suppress(InputError), archive.reading():
            header = archive.header
            set_hash = header["prints"].get(SET)
            record.settings.update(frames=list(header["frames"]), fps=header["fps"])
            if shot.source and header["shot"]:
                shots.insert(0, read_shot(shot.source.path, str(header["shot"]["text"])))
    for each in shots if set_hash else ():
        with suppress(InputError):
            if open_shot_set(each)[1].digest == set_hash and (found := read_record(bpy.context.scene)):
                timing = {name: record.settings[name] for name in ("frames", "fps") if each.scene == shot.scene}
                record = found._replace(source="?", settings=found.settings | timing)
                break
    _open(blend, shot)
    blocks, folder = set_blocks(bpy.context.scene, all_blocks()), folder_of(shot, record)
    mark_blocks((block for block in blocks if not record.blocks or key_of(block, folder) in record.blocks), folder)
    return record


def _read(shot: Shot) -> Soup:
    scene, frames = bpy.context.scene, shot.frame_range
    set_unit(scene, shot.scene_unit)
    apply_timing(shot)
    soup = read_set(scene, None, frames[0], shot, shot.watched) if shot.scene else flat_ground(shot.places)
    if not len(soup.corners):
        raise InputError(
            f"{shot.scene}: this holds no mesh that renders. Give a scene with a floor, or check the file.",
            *soup.scenery.warnings,
        )
    return soup


def open_own_shot(blend: Path) -> Shot:
    """Open a .blend and return the shot of its active scene, which shares no crowd with another afterwards."""
    shot = read_blend_shot(blend)
    with readable(), editor.readable():
        return read_scene_shot(bpy.context.scene, str(blend)) if make_own(bpy.context.scene) else shot


def read_own_set(shot: Shot) -> Soup:
    """Read the set of the open scene, which the shot was set up in, as world triangles in metres."""
    follow_renames(bpy.context.scene, shot)
    return read_chosen_set(shot)


def open_take_store() -> TakeStore:
    """Return a store of the open scene's kept takes."""
    with readable():
        return scene_take_store(bpy.context.scene)


def last_take() -> Archive | None:
    """Return the take that the open scene's crowd was baked from."""
    return baked_take(bpy.context.scene)


def apply_timing(shot: Shot) -> None:
    """Give the open scene the shot's frames and rate."""
    set_timing(bpy.context.scene, (shot.frame_range[0], shot.frame_range[-1]), shot.frame_rate)


def add_ground(soup: Soup) -> None:
    """Add a soup of two triangles, as from `flat_ground`, to the open scene as "Ground". A metre becomes one unit."""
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
    """Bake into the open scene, save a copy as `output`, and return notices. `posed` are files of ready keys.

    `seconds` is as for `bake_take`, and gains "save". `sealed` marks the file as holding nobody's work.
    """
    _refuse_to_downgrade(output)
    with KeyFiles(posed) as ready:
        notices = yield from bake_take(bpy.context.scene, take, seconds, ready=ready)
    notices += [f"Other processes posed {ready.used} agents."] * bool(posed)
    if not take.shot.scene:
        fit_ground(bpy.context.scene, ground_under(take))
    yield Progress("Saving", 0)
    start = time.perf_counter()
    if bpy.data.filepath:
        track_all()
    if record := read_record(bpy.context.scene):
        write_record(bpy.context.scene, record, output)
    with replacing(output.resolve()) as scratch, _as_the_user_left_it():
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


def _enter_shot_scene(shot: Shot) -> None:
    """Make the shot's scene the active one. The user may have added others, and saved with any of them active."""
    scenes = [scene for scene in bpy.data.scenes if scene.is_editable]
    if len(scenes) < 2:
        return
    scene_names, object_names = _names_in_set(shot)

    def claim(scene: bpy.types.Scene) -> tuple[int, ...]:
        """A copy inherits all marks, and the first release made none. Then names and contents have to tell."""
        record, has_crowd = read_record(scene), bool(baked_crowds(scene))
        marks = (bool(record and record.scene == scene.name), bool(record), has_crowd, BAKED_IN in scene)
        held = len(object_names.intersection(scene.objects.keys()))
        return (*marks, scene.name in scene_names, held, -len(scene.objects), -len(scene.name))

    if (own := max(scenes, key=claim)) != bpy.context.scene:
        own[_LEFT_IN] = {"scene": bpy.context.scene.name, "layer": bpy.context.view_layer.name}
        _show(own, own.view_layers[0])


def _names_in_set(shot: Shot) -> tuple[set[str], set[str]]:
    """Return the names of the set's scenes and objects."""
    if not (shot.scene and is_blend(shot.scene)):
        return {"Scene"}, {"Ground"}
    with suppress(OSError), bpy.data.temp_data() as data, data.libraries.load(str(shot.scene.resolve())) as (held, _):
        return set(held.scenes), set(held.objects)
    return set(), set()


@contextmanager
def _as_the_user_left_it() -> Iterator[None]:
    """Make active, for a while, the scene that was before `_enter_shot_scene`."""
    own, layer = bpy.context.scene, bpy.context.view_layer
    if _LEFT_IN not in own:
        yield
        return
    left = own.pop(_LEFT_IN)
    scene = bpy.data.scenes[left["scene"]]
    _show(scene, scene.view_layers[left["layer"]])
    try:
        yield
    finally:
        _show(own, layer)


def _show(scene: bpy.types.Scene, layer: bpy.types.ViewLayer) -> None:
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    with bpy.context.temp_override(window=window):
        window.scene = scene
    window.view_layer = layer
