"""Bringing users' files into Blender, with errors that name the file."""

import contextlib
import io
from pathlib import Path

import bpy

from ..errors import InputError


def _unreadable(path: Path, error: Exception) -> InputError:
    reason = next(
        (line for line in reversed(str(error).splitlines()) if line.strip() and not line.startswith("Location")), ""
    )
    return InputError(
        f"{path}: Blender cannot read this file ({reason.removeprefix('Error: ').strip()[:200]}). "
        "It may be damaged, cut off or from a newer program; save or export it again."
    )


def open_blend(path: Path) -> None:
    """Scripts in the file are not run."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise _unreadable(path, error) from error
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def all_blocks() -> list[bpy.types.ID]:
    kinds = [kind.identifier for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION"]
    return [block for kind in kinds if kind != "all_ids" for block in getattr(bpy.data, kind)]


def import_file(path: Path) -> None:
    """Add an OBJ, glTF, VRM or FBX file to the scene, with Blender's default settings where those are right."""
    importers = {".obj": bpy.ops.wm.obj_import, ".fbx": bpy.ops.import_scene.fbx}
    importer = importers.get(path.suffix.lower(), _import_gltf)
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # the importers print tracebacks of their own
            importer(filepath=str(path))
    except RuntimeError as error:
        raise _unreadable(path, error) from error


def _import_gltf(filepath: str) -> None:
    """By default, the importer divides bones' lengths by the armature's scale, and so displaces what hangs on them."""
    known = {block.session_uid for block in all_blocks()}
    bpy.ops.import_scene.gltf(filepath=filepath)
    hung = [obj for obj in bpy.data.objects if obj.session_uid not in known and obj.parent_type == "BONE"]
    if any(abs(max(obj.parent.scale) - 1) > 1e-3 for obj in hung):
        bpy.data.batch_remove([block for block in all_blocks() if block.session_uid not in known])
        bpy.ops.import_scene.gltf(filepath=filepath, bone_heuristic="TEMPERANCE")


def append_blend(path: Path) -> dict[bpy.types.ID, str]:
    """Append a file's scenes, objects, actions and materials. Returns the name that each has in the file."""
    kinds = ("scenes", "objects", "actions", "materials")
    try:
        with bpy.data.libraries.load(str(path.resolve())) as (offered, taken):
            names = {kind: list(getattr(offered, kind)) for kind in kinds}
            for kind in kinds:
                setattr(taken, kind, list(names[kind]))
    except (OSError, RuntimeError) as error:
        raise _unreadable(path, error) from error
    return {block: name for kind in kinds for block, name in zip(getattr(taken, kind), names[kind]) if block}
