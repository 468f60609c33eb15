"""Bringing users' files into Blender, with errors that name the file."""

import contextlib
import io
from importlib import import_module
from pathlib import Path

import bpy

from ...base.errors import InputError
from ...base.files import protect
from ...shot.limits import HANIM_SUFFIXES
from .foreign_scripts import disarm


def reason_of(error: Exception) -> str:
    """Return why an operator failed, without the traceback of one that is written in Python."""
    lines = (line for line in reversed(str(error).splitlines()) if line.strip() and not line.startswith("Location"))
    return next(lines, "").removeprefix("Error: ").strip()[:200]


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(
        f"{path}: Blender cannot read this file ({reason_of(error)}). "
        "It may be damaged, cut off or from a newer program; save or export it again."
    )


def open_blend(path: Path) -> None:
    """Open a .blend in Object Mode, without running its scripts."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise _unreadable(path, error) from error
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    protect(_named_files())


def _named_files() -> list[Path]:
    return [Path(name) for name in set(bpy.utils.blend_paths(absolute=True)) if name]


def open_files() -> list[Path]:
    """Return the open file, and the libraries, pictures, sounds and caches that it reads."""
    return [Path(bpy.data.filepath), *_named_files()] if bpy.data.filepath else _named_files()


def has_interface() -> bool:
    """Whether Blender is running with windows."""
    return not bpy.app.background


def all_blocks() -> list[bpy.types.ID]:
    """Return every block in the open file."""
    kinds = [kind.identifier for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION"]
    return [block for kind in kinds if kind != "all_ids" for block in getattr(bpy.data, kind)]


def block_ids() -> set[int]:
    """Return the `session_uid` of every block in the open file."""
    return {block.session_uid for block in all_blocks()}


def blocks_besides(known: set[int]) -> list[bpy.types.ID]:
    """Return the blocks that have been added since `block_ids` gave `known`."""
    return [block for block in all_blocks() if block.session_uid not in known]


def import_file(path: Path) -> None:
    """Add an OBJ, glTF, VRM, FBX or H-Anim file to the scene, with Blender's default settings where those are right."""
    if path.suffix.lower() in HANIM_SUFFIXES:  # Blender has no importer for these
        from .hanim_import import import_humanoids

        import_humanoids(path)
        return
    importers = {".obj": bpy.ops.wm.obj_import, ".fbx": bpy.ops.import_scene.fbx}
    importer = importers.get(path.suffix.lower(), _import_gltf)
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # the importers print tracebacks of their own
            importer(filepath=str(path))
    except RuntimeError as error:
        raise _unreadable(path, error) from error
    protect([*_named_files(), path.with_suffix(".mtl"), path.with_suffix(".bin")])


def _import_gltf(filepath: str) -> None:
    """Import glTF. By default, bones' lengths are divided by the armature's scale, which displaces their children."""
    known = block_ids()
    bpy.ops.import_scene.gltf(filepath=filepath)
    hung = [obj for obj in bpy.data.objects if obj.session_uid not in known and obj.parent_type == "BONE"]
    if any(abs(max(obj.parent.scale) - 1) > 1e-3 for obj in hung):
        bpy.data.batch_remove(blocks_besides(known))
        bpy.ops.import_scene.gltf(filepath=filepath, bone_heuristic="TEMPERANCE")


def append_blend(path: Path) -> dict[bpy.types.ID, str]:
    """Append a file's scenes, objects, actions and materials. Returns the name that each has in the file."""
    kinds, known = ("scenes", "objects", "actions", "materials"), block_ids()
    try:
        with bpy.data.libraries.load(str(path.resolve())) as (offered, taken):
            names = {kind: list(getattr(offered, kind)) for kind in kinds}
            for kind in kinds:
                setattr(taken, kind, list(names[kind]))
    except (OSError, RuntimeError) as error:
        raise _unreadable(path, error) from error
    disarm(blocks_besides(known))
    protect(_named_files())
    return {block: name for kind in kinds for block, name in zip(getattr(taken, kind), names[kind]) if block}


def append_scene(path: Path) -> tuple[bpy.types.Scene, dict[bpy.types.ID, str]]:
    """Append the scene that a file opens with. Returns it, and the name that each block has in the file."""
    names = append_blend(path)
    scenes = {name: block for block, name in names.items() if isinstance(block, bpy.types.Scene)}
    if not scenes:
        raise InputError(f"{path}: this holds no scene. Open it, and save it with the set in a scene.")
    chosen = scenes.pop(next((name for name in _shown_scenes(path) if name in scenes), next(iter(scenes))))
    others = [scene for scene in scenes.values() if scene != chosen.background_set]
    strays = [block for block in names if isinstance(block, bpy.types.Object) and block.name not in chosen.objects]
    names = {block: name for block, name in names.items() if block not in others}
    bpy.data.batch_remove(others)
    unused = [obj for obj in strays if not obj.users]
    names = {block: name for block, name in names.items() if block not in unused}
    bpy.data.batch_remove(unused)
    return chosen, names


def _shown_scenes(path: Path) -> list[str]:
    """Read scene names from the file's header, through a helper that Blender ships under either of two names."""
    for name in ("blend_render_info", "_blend_render_info"):
        with contextlib.suppress(ImportError):
            return [scene for _, _, scene in import_module(name).read_blend_rend_chunk(str(path))]
    return []
