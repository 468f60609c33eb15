"""A shot file becomes a scene that is set up in the panels, and gives the same crowd."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy

from ...base.errors import InputError
from ...behaviour.flat_floor import ground_for_roaming
from ..bake.clearing import clear_bake
from ..files.foreign_scripts import muted_driver_warnings
from ..files.importing import append_scene, block_ids, blocks_besides, import_file
from ..headless import add_ground
from ..props.property_types import stamp_version
from ..props.set_items import leave_out
from ..props.settings import fill_settings
from ..scene.place_objects import scene_places
from ..shot.reading import read_scene_shot, refuse_newer
from ..shot.text_blocks import script_text, skills_text
from ..stored.source_visibility import BOX_MARK
from ..utils.units import set_timing, set_unit
from .import_characters import import_characters
from .import_groups import import_groups
from .import_notes import import_notes
from .import_set import FOCUS_MARK, import_contacts, import_direction, import_ground, import_places, import_things
from .import_source import ShotSource


def import_shot(path: Path, window: bpy.types.Window) -> list[str]:
    """Set up a shot file in a new scene and show it, or in the open one if that is its set. Returns warnings."""
    source, earlier = ShotSource(path.resolve()), window.scene
    if source.shot.scene and bpy.data.filepath and source.shot.scene == Path(bpy.data.filepath).resolve():
        with _undone_on_failure(window):
            return _set_up(earlier, source, set())
    known = block_ids()
    try:
        _bring_set(source, window)
        source.warnings += muted_driver_warnings(blocks_besides(known))
        return _set_up(window.scene, source, {obj for obj in window.scene.objects if obj.session_uid not in known})
    except BaseException:
        window.scene = earlier
        bpy.data.batch_remove(blocks_besides(known))
        raise


@contextmanager
def _undone_on_failure(window: bpy.types.Window) -> Iterator[None]:
    """Undo a failed import through Blender, as a set-up is replaced piece by piece. It needs Global Undo to be on."""

    def run(operator: Callable[..., object], **given: str) -> None:
        with suppress(RuntimeError), bpy.context.temp_override(window=window, screen=window.screen):
            operator(**given)

    if not bpy.context.preferences.edit.use_global_undo:
        yield
        return
    run(bpy.ops.ed.undo_push, message="Before Import Shot")
    try:
        yield
    except BaseException:
        run(bpy.ops.ed.undo_push, message="Failed Import Shot")
        run(bpy.ops.ed.undo)
        raise


def _bring_set(source: ShotSource, window: bpy.types.Window) -> None:
    shot, name = source.shot, source.path.stem
    if shot.scene and shot.scene.suffix.lower() == ".blend":
        window.scene, source.names_in_file = append_scene(shot.scene)
        window.scene.name = name
        return
    window.scene = scene = bpy.data.scenes.new(name)
    with bpy.context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
        if shot.scene:
            import_file(shot.scene)
        else:
            add_ground(ground_for_roaming(shot))


def _set_up(scene: bpy.types.Scene, source: ShotSource, brought: set[bpy.types.Object]) -> list[str]:
    shot, settings = source.shot, scene.vh
    refuse_newer(scene)
    set_unit(scene, shot.scene_unit)
    source.enter(scene, brought)
    _clear_set_up(scene, source)
    stamp_version(scene)
    set_timing(scene, shot.frames or (scene.frame_start, scene.frame_end), shot.fps)
    for part in (shot, shot.floors, shot.output):
        fill_settings(settings, part)
    settings.use_headroom = shot.fixed_headroom
    settings.output_promote = ", ".join(map(str, shot.output.promote))
    for block in (block for name in shot.leave_out for block in source.set_parts(name)):
        leave_out(scene, block)
    if shot.set_collection:
        settings.set_collection = next(iter(source.set_parts(shot.set_collection, with_objects=False)), None)
    import_places(source)
    import_things(source)
    import_ground(source)
    keys = import_characters(source)
    import_groups(source, keys)
    import_contacts(source)
    import_direction(source)
    import_notes(source, keys)
    settings.script = script_text(f"{source.path.stem} script", source.document.get("script"))
    settings.skills = skills_text(source.path, source.document.get("skills"))
    try:
        read_scene_shot(scene)
    except InputError as error:
        source.warnings += error.mistakes
    return source.warnings


def _clear_set_up(scene: bpy.types.Scene, source: ShotSource) -> None:
    """The set may hold a set-up of its own, as it does if the shot was exported from it."""
    settings = scene.vh
    if settings.groups:
        clear_bake(scene)
    boxes = [thing.object for thing in settings.things if thing.object and BOX_MARK in thing.object]
    remade = {thing.name for thing in source.shot.things if not thing.object}
    old = [obj for obj in scene_places(scene) if source.name_in_set(obj) in source.places and not source.draws(obj)]
    old += [box for box in boxes if source.name_in_set(box) in remade]
    old += [focus for obj in old if (focus := obj.vh.focus) and focus.type == "EMPTY" and FOCUS_MARK in focus]
    source.forget(old)
    bpy.data.batch_remove(old)
    for name in ("groups", "characters", "labels", "things", "contacts"):
        getattr(settings, name).clear()
        setattr(settings, f"active_{name[:-1]}", 0)
    settings.left_out.clear()
    settings.set_collection, settings.user.choice = None, ""
