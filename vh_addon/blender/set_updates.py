"""`--update`: the open bake follows the shot's `scene`, its frames and its rate, and keeps what the user has done."""

from collections.abc import Callable
from typing import Any

import bpy

from ..companions import with_companions
from ..files import content_hash
from ..fingerprints import gist
from ..loading import is_blend
from ..plurals import first_few
from ..shot.model import DEFAULT_FPS, DEFAULT_FRAMES, Shot
from ..world.soup import Soup
from .copies import SET_NAME, without_number
from .evaluation import rendering_objects
from .foreign_scripts import muted_drivers
from .importing import all_blocks, block_ids, blocks_besides
from .ownership import GIVEN_NAME, baked_crowds
from .set_merging import SetMerger
from .set_reader import set_unit
from .set_records import (
    KINDS,
    Record,
    mark_blocks,
    marked_blocks,
    marker_row,
    read_record,
    scene_settings,
    set_blocks,
    survey,
    write_record,
)
from .understudies import sources_shown

_TIMING = ("frames", "fps")


def source_print(shot: Shot) -> str:
    """What a .blend links stays in its own files."""
    if not shot.scene:
        return ""
    return gist(list(map(content_hash, [shot.scene] if is_blend(shot.scene) else with_companions([shot.scene]))))


def given_settings(shot: Shot) -> dict[str, Any]:
    given = {"frames": shot.frames and list(shot.frames), "fps": shot.fps, "unit": shot.scene_unit}
    return {name: value for name, value in given.items() if value}


def record_of(scene: bpy.types.Scene, shot: Shot, blocks: dict[str, bpy.types.ID]) -> Record:
    settings = scene_settings(scene)
    if not (shot.scene and is_blend(shot.scene)):
        settings |= {"frames": list(DEFAULT_FRAMES), "fps": DEFAULT_FPS}
    return Record(source_print(shot), survey(scene, blocks), settings, given_settings(shot))


def remember_set(scene: bpy.types.Scene, shot: Shot) -> Record:
    """Call when the scene has just come from the shot's `scene`."""
    with sources_shown(baked_crowds(scene)):
        record = record_of(scene, shot, mark_blocks(set_blocks(scene, all_blocks())))
    write_record(scene, record)
    return record


def fit_ground(scene: bpy.types.Scene, soup: Soup) -> None:
    """Flat ground reaches as far as people walk, unless the user has reshaped it."""
    record, key = read_record(scene), "OBJECT Ground"
    ground = {key: found} if (found := marked_blocks(scene.objects).get(key)) else {}
    if record and ground and survey(scene, ground)[key]["data"] == record.blocks.get(key, {}).get("data"):
        ground[key].data.vertices.foreach_set("co", soup.corners.ravel())
        ground[key].data.update()
        record.blocks[key]["data"] = survey(scene, ground)[key]["data"]
        write_record(scene, record)


def update_set(
    scene: bpy.types.Scene, shot: Shot, record: Record, load: Callable[[], bpy.types.Scene]
) -> tuple[dict[str, Any], list[str]]:
    """`load` adds the shot's set to the file, as another scene. Returns the frames and the rate to use, and notices."""
    mine, now, notices = scene_settings(scene), record, list[str]()
    source = shot.scene.name if shot.scene else "The flat ground"
    if record.source != source_print(shot):
        with sources_shown(baked_crowds(scene)):
            now, blocks, notices = _merge(scene, shot, record, load, source)
    else:
        blocks = {}
    given, settings, overruled = given_settings(shot), dict(mine), []
    for name, theirs in now.settings.items():
        was = record.settings.get(name)
        is_mine = mine[name] not in (record.given.get(name, was), theirs)
        if name == "markers":
            settings[name] = sorted(each for each in mine[name] if each not in (was or ()) or each in theirs)
            settings[name] += [each for each in theirs if each not in (*mine[name], *(was or ()))]
        elif name not in given and (theirs != was or (name in record.given and not is_mine)):
            settings[name] = theirs
            overruled += [name] * is_mine
    _apply(scene, {name: value for name, value in settings.items() if value != mine[name]}, blocks)
    write_record(scene, now._replace(given=given))
    if overruled:
        was_set = ", ".join(f"{name} ({mine[name]})" if name in _TIMING else name for name in overruled)
        notices.append(f"{source} has changed what you had set in the baked file, and is followed: {was_set}.")
    return {name: settings[name] for name in _TIMING} | given, notices


def _merge(
    scene: bpy.types.Scene, shot: Shot, record: Record, load: Callable[[], bpy.types.Scene], source: str
) -> tuple[Record, dict[str, bpy.types.ID], list[str]]:
    present = [block for block in all_blocks() if block.id_type in KINDS]
    old = {key: block for key, block in marked_blocks(present).items() if not block.library or key in record.blocks}
    mine, known = survey(scene, old), block_ids()
    # They give up their names for a moment, so that what is loaded has those that it has in its file.
    names = {block.session_uid: block.name for block in present if not block.library}
    for block in present:
        if not block.library:
            block.name = f"vh {block.session_uid}"
    loaded = load()
    new = mark_blocks(set_blocks(loaded, blocks_besides(known)))
    now, notices = record_of(loaded, shot, new), muted_drivers(blocks_besides(known))
    bpy.data.scenes.remove(loaded)
    chosen = {key: names[block.session_uid] for key, block in old.items() if not block.library}
    merger = SetMerger(scene, old, new)
    merger.merge(record.blocks, mine, now.blocks)
    _remove_unused(known, {*merger.blocks.values(), *merger.aside})
    _restore_names(names, {block: chosen[key] for key, block in merger.blocks.items() if key in chosen}, known)
    for block in blocks_besides(known):
        if block.library_weak_reference:  # Blender notes the whole path that it came from
            block.library_weak_reference.filepath = f"//{source}"
    notices += merger.finish(source)
    if not record.blocks:
        notices += _unaccounted(old, now, source)
    return now, merger.blocks, notices


def _remove_unused(known: set[int], wanted: set[bpy.types.ID]) -> None:
    """What came with the file and is not needed, such as its own crowd; and the data of objects that were replaced."""
    users, loaded = bpy.data.user_map(), set(blocks_besides(known))
    needed = {block for block in users if block not in loaded or block in wanted}
    while more := {block for block in loaded - needed if not users.get(block, set()).isdisjoint(needed)}:
        needed |= more
    libraries = {block.library for block in needed}
    bpy.data.batch_remove([block for block in loaded - needed if block not in libraries])
    bpy.data.batch_remove([mesh for mesh in bpy.data.meshes if not mesh.users])


def _restore_names(names: dict[int, str], chosen: dict[bpy.types.ID, str], known: set[int]) -> None:
    for block, name in chosen.items():
        block.name = name
    for block in all_blocks():
        if block.session_uid in names and block not in chosen:
            block.name = names[block.session_uid]
        elif block.session_uid not in known and block.id_type not in KINDS and not block.library:
            block.name = without_number(block.name)


def _unaccounted(old: dict[str, bpy.types.ID], now: Record, source: str) -> list[str]:
    """In a bake of the first release, nothing tells the user's objects from those of the set as it then was."""
    rendering, names = rendering_objects(), []
    for block in (block for key, block in old.items() if key not in now.blocks):
        del block[SET_NAME]
        if block in rendering and block.type == "MESH" and GIVEN_NAME not in block:
            names.append(f"'{block.name}'")
    if not names:
        return []
    return [
        f"The baked file has {first_few(sorted(names))}, and {source} does not. They stay, and people walk round them, "
        "as an earlier release did not note what came from the set. Delete those that you did not add."
    ]


def _apply(scene: bpy.types.Scene, settings: dict[str, Any], blocks: dict[str, bpy.types.ID]) -> None:
    set_unit(scene, settings.get("unit"))
    for name in settings.keys() & {"camera", "world"}:
        setattr(scene, name, blocks.get(settings[name]))
    if "resolution" in settings:
        scene.render.resolution_x, scene.render.resolution_y = settings["resolution"]
    if "markers" in settings:
        markers = scene.timeline_markers
        for marker in [each for each in markers if marker_row(each) not in settings["markers"]]:
            markers.remove(marker)
        for name, frame, camera in [row for row in settings["markers"] if row not in map(marker_row, markers)]:
            markers.new(name, frame=frame).camera = blocks.get(camera)
