"""`--update`: the open bake follows the shot's `scene`, its frames and its rate, and keeps what the user has done."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...base.files import file_hash, is_blend
from ...base.hashing import content_hash
from ...base.names import without_number
from ...base.plurals import first_few
from ...pipeline.file_dependencies import with_dependencies
from ...shot.model import DEFAULT_FPS, DEFAULT_FRAMES, Shot
from ...world.geometry.soup import Soup
from ..files.foreign_scripts import muted_driver_warnings
from ..files.importing import all_blocks, block_ids, blocks_besides
from ..stored.ownership import GIVEN_NAME, SET_NAME, baked_crowds
from ..stored.source_visibility import sources_shown
from ..utils.evaluation import rendering_objects
from .scene_settings import apply_settings, scene_settings
from .set_hashes import KINDS, ByKey, relative_path
from .set_merging import SetMerger
from .set_records import Record, aspects_of, mark_blocks, marked_blocks, read_record, set_blocks, write_record

_TIMING = ("frames", "fps")


def _source_hash(shot: Shot, folder: Path) -> str:
    """Hash the set's files and folder. What a .blend links stays in its own files, but a copy may link others."""
    if not shot.scene:
        return ""
    files = with_dependencies([shot.scene])
    return content_hash(list(map(file_hash, files)), relative_path(shot.scene.parent, folder))


def _given_settings(shot: Shot) -> dict[str, Any]:
    given = {"frames": shot.frames and list(shot.frames), "fps": shot.fps, "unit": shot.scene_unit}
    return {name: value for name, value in given.items() if value}


def folder_of(shot: Shot, record: Record | None = None) -> Path:
    """Return the folder that the record's paths count from."""
    return (record and record.folder) or (shot.scene or Path("flat")).resolve().parent


def _record_of(scene: bpy.types.Scene, shot: Shot, blocks: ByKey, folder: Path) -> Record:
    settings = scene_settings(scene, folder)
    if not (shot.scene and is_blend(shot.scene)):
        settings |= {"frames": list(DEFAULT_FRAMES), "fps": DEFAULT_FPS}
    found = aspects_of(scene, blocks, folder)
    return Record(_source_hash(shot, folder), found, settings, _given_settings(shot), scene.name, shot.scene and folder)


def remember_set(scene: bpy.types.Scene, shot: Shot) -> Record:
    """Write the scene's record, and return it. Call when the scene has just come from the shot's `scene`."""
    folder = folder_of(shot)
    with sources_shown(baked_crowds(scene)):
        record = _record_of(scene, shot, mark_blocks(set_blocks(scene, all_blocks()), folder), folder)
    write_record(scene, record)
    return record


def fit_ground(scene: bpy.types.Scene, soup: Soup) -> None:
    """Move the flat ground's vertices to the soup's (2, 3, 3) corners, in metres, unless the user has reshaped it."""
    record, key, folder = read_record(scene), "OBJECT Ground", Path()
    ground = {key: found} if (found := marked_blocks(scene.objects, folder).get(key)) else {}
    if record and ground and aspects_of(scene, ground, folder)[key]["data"] == record.blocks.get(key, {}).get("data"):
        ground[key].data.vertices.foreach_set("co", soup.corners.ravel())
        ground[key].data.update()
        record.blocks[key]["data"] = aspects_of(scene, ground, folder)[key]["data"]
        write_record(scene, record)


def update_set(
    scene: bpy.types.Scene, shot: Shot, record: Record, load: Callable[[], bpy.types.Scene]
) -> tuple[dict[str, Any], list[str]]:
    """Merge in the set, which `load` adds to the file as a scene. Return the "frames" and "fps" to use, and notices."""
    folder = folder_of(shot, record)
    mine, now, notices = scene_settings(scene, folder), record, list[str]()
    source = shot.scene.name if shot.scene else "The flat ground"
    blocks: ByKey = {}
    if record.source != _source_hash(shot, folder):
        with sources_shown(baked_crowds(scene)):
            now, blocks, notices = _merge(scene, shot, record, load, source)
    given, settings, overruled = _given_settings(shot), dict(mine), []
    for name, theirs in now.settings.items():
        was = record.settings.get(name)
        is_mine = mine.get(name) not in (record.given.get(name, was), theirs)
        if name == "markers":
            settings[name] = sorted(each for each in mine[name] if each not in (was or ()) or each in theirs)
            settings[name] += [each for each in theirs if each not in (*mine[name], *(was or ()))]
        elif name not in given and (theirs != was or (name in record.given and not is_mine)):
            settings[name] = theirs
            overruled += [name] * is_mine
    apply_settings(scene, {name: value for name, value in settings.items() if value != mine.get(name)}, blocks, folder)
    write_record(scene, now._replace(given=given))
    if overruled:
        was_set = ", ".join(f"{name} ({mine[name]})" if name in _TIMING else name for name in overruled)
        notices.append(f"{source} has changed what you had set in the baked file, and is followed: {was_set}.")
    return {name: settings[name] for name in _TIMING} | given, notices


def _merge(
    scene: bpy.types.Scene, shot: Shot, record: Record, load: Callable[[], bpy.types.Scene], source: str
) -> tuple[Record, ByKey, list[str]]:
    present, folder = [block for block in all_blocks() if block.id_type in KINDS], folder_of(shot, record)
    marked = marked_blocks(present, folder)
    old = {key: block for key, block in marked.items() if key in record.blocks or _is_marked(block)}
    unmarked = {key: block for key, block in marked.items() if key not in old}
    mine, known = aspects_of(scene, old, folder), block_ids()
    used = {block.session_uid for block in all_blocks() if block.users}
    # They give up their names for a moment, so that what is loaded has those that it has in its file.
    names = {block.session_uid: block.name for block in present if not block.library}
    for block in present:
        if not block.library:
            block.name = f"vh {block.session_uid}"
    loaded = load()
    arrived = set_blocks(loaded, blocks_besides(known))
    for block in (block for block in arrived if block.session_uid in names):  # an importer found its image here
        block.name = block.get(SET_NAME, names[block.session_uid])
    new = mark_blocks(arrived, folder)
    now, notices = _record_of(loaded, shot, new, folder), muted_driver_warnings(blocks_besides(known))
    loaded.user_remap(scene)  # drivers may read it
    bpy.data.scenes.remove(loaded)
    chosen = {key: names[block.session_uid] for key, block in old.items() if not block.library}
    merger = SetMerger(scene, old, new)
    merger.merge(record.blocks, mine, now.blocks)
    _remove_unused(known, {*merger.blocks.values(), *merger.aside})
    _remove_replaced(used, {*merger.aside, *merger.dropped})
    _restore_names(names, {block: chosen[key] for key, block in merger.blocks.items() if key in chosen}, known)
    for block in blocks_besides(known):
        if block.library_weak_reference:  # Blender notes the whole path that it came from
            block.library_weak_reference.filepath = f"//{source}"
    notices += merger.finish(source)
    if not record.blocks:
        notices += _unaccounted(old | unmarked, now, source)
    return now, merger.blocks, notices


def _is_marked(block: bpy.types.ID) -> bool:
    """Whether we marked it. A mark on linked data is its own file's."""
    return SET_NAME in block and not block.library


def _remove_unused(known: set[int], wanted: set[bpy.types.ID]) -> None:
    """Remove what came with the file and is not needed, such as its own crowd."""
    users, loaded = bpy.data.user_map(), set(blocks_besides(known))
    needed = {block for block in users if block not in loaded or block in wanted}
    while more := {block for block in loaded - needed if not users.get(block, set()).isdisjoint(needed)}:
        needed |= more
    libraries = {block.library for block in needed}
    bpy.data.batch_remove([block for block in loaded - needed if block not in libraries])


def _remove_replaced(used: set[int], wanted: set[bpy.types.ID]) -> None:
    """Remove what the merge has left unused. It would hold on to its name, and to its library."""
    libraries = {block.library for block in all_blocks()} - {None}
    while unused := {each for each in all_blocks() if not each.users and each.session_uid in used} - wanted:
        bpy.data.batch_remove(unused)
    bpy.data.batch_remove(libraries - {block.library for block in all_blocks()})


def _restore_names(names: dict[int, str], chosen: dict[bpy.types.ID, str], known: set[int]) -> None:
    for block, name in chosen.items():
        block.name = name
    for block in all_blocks():
        if block.session_uid in names and block not in chosen:
            block.name = names[block.session_uid]
        elif block.session_uid not in known and block.id_type not in KINDS and not block.library:
            with suppress(AttributeError):  # Blender's own font cannot be renamed
                block.name = without_number(block.name)


def _unaccounted(old: ByKey, now: Record, source: str) -> list[str]:
    """Name objects that the set lacks. In a bake of the first release, nothing tells the user's from the old set's."""
    rendering, names = rendering_objects(), []
    for block in {block for key, block in old.items() if key not in now.blocks}.intersection(all_blocks()):
        if _is_marked(block):
            del block[SET_NAME]
        if block in rendering and block.type == "MESH" and GIVEN_NAME not in block:
            names.append(f"'{block.name}'")
    if not names:
        return []
    return [
        f"The baked file has {first_few(sorted(names))}, and {source} does not. They stay, and people walk round them, "
        "as an earlier release did not note what came from the set. Delete those that you did not add."
    ]
