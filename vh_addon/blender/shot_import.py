"""A shot file becomes a scene that is set up in the panels, and gives the same crowd."""

from pathlib import Path

import bpy

from ..errors import InputError
from ..shot.things import PEOPLE
from ..world.soup import flat_ground
from .import_characters import import_characters
from .import_groups import import_group
from .import_set import FOCUS_MARK, import_contacts, import_ground, import_places, import_things
from .import_source import ShotSource
from .importing import all_blocks, append_scene, import_file
from .ownership import clear_bake
from .places import scene_places
from .property_kinds import stamp
from .scene_files import add_ground, set_timing
from .scene_shot import read_scene_shot, refuse_newer
from .scripts import script_text
from .understudies import BOX_MARK


def import_shot(path: Path, window: bpy.types.Window) -> list[str]:
    """Into a new scene, which the window then shows; or into the open one, if that is its set. Returns warnings."""
    source, earlier = ShotSource(path.resolve()), window.scene
    if source.shot.scene and bpy.data.filepath and source.shot.scene == Path(bpy.data.filepath).resolve():
        return _set_up(earlier, source, set())
    known = {block.session_uid for block in all_blocks()}
    try:
        _bring_set(source, window)
        return _set_up(window.scene, source, {obj for obj in window.scene.objects if obj.session_uid not in known})
    except BaseException:
        window.scene = earlier
        bpy.data.batch_remove([block for block in all_blocks() if block.session_uid not in known])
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
            add_ground(flat_ground(shot.places))


def _set_up(scene: bpy.types.Scene, source: ShotSource, brought: set[bpy.types.Object]) -> list[str]:
    shot, settings = source.shot, scene.vh
    refuse_newer(scene)
    source.enter(scene, brought)
    _clear_set_up(scene, source)
    stamp(scene)
    set_timing(scene, shot.frames or (scene.frame_start, scene.frame_end), shot.fps)
    settings.seed, floors = shot.seed, shot.floors
    settings.step, settings.slope, settings.headroom = floors.step, floors.slope, floors.headroom
    settings.use_cell, settings.cell = floors.cell is not None, floors.cell or settings.cell
    import_places(source)
    import_things(source)
    import_ground(source)
    keys = import_characters(source)
    for group in shot.groups:  # first, as any may name any other
        added = settings.groups.add()
        added.name, added.kind = group.name, "" if group.kind == PEOPLE else group.kind
    for added, group in zip(settings.groups, shot.groups):
        import_group(source, group, added, keys)
    import_contacts(source)
    settings.script = script_text(f"{source.path.stem} script", source.document.get("script"))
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
    settings.set_collection, settings.user.choice = None, ""
