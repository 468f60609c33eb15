"""Writing a scene's shot as a shot file, whose set is the saved .blend."""

import os
from pathlib import Path
from typing import Any

import bpy

from ...base.errors import InputError
from ...base.files import check_outputs, replacing
from ...shotfile.writing import given_only, to_yaml, with_behaviour_files, with_scalars
from ..files.importing import open_files
from ..shot.reading import read_scene_document, read_scene_shot


def export_shot(scene: bpy.types.Scene, path: Path) -> list[str]:
    """Write a scene's shot file, with the take that it builds on. Returns warnings."""
    shot = read_scene_shot(scene)
    if not shot.scene:
        raise InputError("The shot file names this .blend as its set, but it is not saved yet. Save it first.")
    check_outputs([path], [*shot.files, *open_files()])
    document = read_scene_document(scene)
    document = {"version": document["version"], "scene": shot.scene} | document
    if chosen := scene.vh.set_collection:
        document["set_collection"] = chosen.name
    if shot.take or shot.lock:
        from ..shot.take_library import store_base_take

        name = store_base_take(scene, path)  # with no take, the locks wait, as they do in a bake
        document = given_only(document | ({"take": name} if name else {"lock": None, "retake": None}))
    document = with_behaviour_files(with_scalars(document, lambda value: value), Path)
    text = to_yaml(with_scalars(document, lambda value: _relative(value, path.resolve().parent)))
    try:
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot write here ({error.strerror}). Choose another folder.") from error
    return [f"Save {shot.scene.name} too: the shot file reads its set from there"] if bpy.data.is_dirty else []


def _relative(value: Any, folder: Path) -> Any:
    if not isinstance(value, Path):
        return value
    value = Path(bpy.data.filepath).parent / value
    try:
        return Path(os.path.relpath(value, folder)).as_posix()
    except ValueError:  # on another drive
        return value.as_posix()
