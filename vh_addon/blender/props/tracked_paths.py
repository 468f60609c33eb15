"""Making our paths follow Blender's: Save As, appending, Make Paths Relative, and Find or Report Missing Files.

Blender does not look into an add-on's settings. So each scene and behaviour points at a hidden shader node group, its
tracker, with a node for each of its paths. Blender edits those, even where the add-on is not enabled, and the
settings then take over what it did.
"""

import filecmp
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import bpy
import yaml

from ...base.errors import InputError
from ...base.files import is_same_file
from ...shot.capture_files import capture_files
from ...yaml_io.document import load_document
from ..files.importing import open_blend, open_files
from ..nodes import edits
from .groups import found_file
from .shot import readable

_TRACKER = "vh_files"  # on a scene or a behaviour tree
_WRITTEN = "vh_written"  # on a tracker's node: the path as the settings have it
_Property = tuple[bpy.types.bpy_struct, str]  # its owner and its name


def paths_in_blend(path: Path) -> list[Path]:
    """Open a .blend, and list its libraries, pictures and caches, and the files of its sidebar and behaviours.

    They are as it names them: links are not followed.
    """
    from ..nodes import editor  # its operators import this module

    with readable(), editor.readable():
        open_blend(path)
        settings = [setting for owner in (bpy.context.scene, *edits.behaviour_trees()) for setting in _settings(owner)]
        ours = [bpy.path.abspath(getattr(holder, name).strip()) for holder, name in settings]
        return [*open_files(), *(Path(name) for name in ours if name)]


def track_paths(owner: bpy.types.ID) -> None:
    """Bring a scene's or a tree's paths and its tracker into step, both ways."""
    if not owner.is_editable:
        return
    with edits.quietly():
        _rewrite(owner, {old: new for old, new in _moves(owner).items() if not _came_along(owner, old, new)})
    paths, old = _paths(owner), owner.get(_TRACKER)
    if paths == {node[_WRITTEN] for node in _nodes(owner)} and not _moves(owner):
        return
    owner.pop(_TRACKER, None)  # it is never edited, as a copy of the owner shares it
    if old and not old.users:
        bpy.data.node_groups.remove(old)
    if paths:
        owner[_TRACKER] = tracker = bpy.data.node_groups.new(".Crowd files", "ShaderNodeTree")
        for path in sorted(paths):
            node = tracker.nodes.new("ShaderNodeTexIES")
            node.mode, node.filepath, node[_WRITTEN] = "EXTERNAL", path, path
        owner.update_tag()


def track_all(*_: object) -> None:
    """Track the paths of every scene and behaviour, even where the add-on is not enabled."""
    from ..nodes import editor  # its operators import this module

    with readable(), editor.readable():
        for owner in _owners():
            track_paths(owner)


def follow_moves(*_: object) -> None:
    """Update our settings' file paths that Blender has moved. It costs next to nothing while there are none."""
    for owner in filter(_moves, _owners()):
        track_paths(owner)


def _owners() -> Iterator[bpy.types.ID]:
    yield from (scene for scene in bpy.data.scenes if scene.is_property_set("vh"))
    yield from edits.behaviour_trees()


def _nodes(owner: bpy.types.ID) -> list[bpy.types.Node]:
    return list(tracker.nodes) if (tracker := owner.get(_TRACKER)) else []


def _moves(owner: bpy.types.ID) -> dict[str, str]:
    return {node[_WRITTEN]: node.filepath for node in _nodes(owner) if node.filepath != node[_WRITTEN]}


def _came_along(owner: bpy.types.ID, old: str, new: str) -> bool:
    """Whether the file was copied or moved to where the old path now leads, as when a project is packed."""
    here, there = (found_file(owner, path, or_folder=True) for path in (old, new))
    with suppress(OSError, InputError):
        if here and not (there and is_same_file(here, there)):
            return not there or _are_copies(here, there)
    return False


def _are_copies(here: Path, there: Path) -> bool:
    if not here.is_dir():
        return filecmp.cmp(here, there, shallow=False)
    ours, theirs = ([(each.name, each.path.stat().st_size) for each in capture_files([root])] for root in (here, there))
    return ours == theirs


def _settings(owner: bpy.types.ID) -> list[_Property]:
    holders = [owner.vh] if isinstance(owner, bpy.types.Scene) else owner.nodes
    return [setting for holder in holders for setting in _file_properties(holder)]


def _file_properties(owner: bpy.types.bpy_struct) -> Iterator[_Property]:
    for kind in (each for each in owner.bl_rna.properties if each.is_runtime):
        if kind.type == "STRING" and kind.subtype == "FILE_PATH":
            yield owner, kind.identifier
        elif kind.type in ("COLLECTION", "POINTER"):
            held = getattr(owner, kind.identifier)
            for inner in held if kind.type == "COLLECTION" else [held]:
                yield from _file_properties(inner) if isinstance(inner, bpy.types.PropertyGroup) else ()


def _paths(owner: bpy.types.ID) -> set[str]:
    written = [getattr(holder, name) for holder, name in _settings(owner)]
    written += [path for _, _, path in _skill_files(owner)]
    return {path for each in written if (path := each.strip()).startswith("//") or Path(path).is_absolute()}


def _rewrite(owner: bpy.types.ID, moves: dict[str, str]) -> None:
    if not moves:
        return
    for holder, name in _settings(owner):
        if path := moves.get(getattr(holder, name).strip()):
            setattr(holder, name, path)
    for line, columns, written in reversed(_skill_files(owner)):
        if path := moves.get(written.strip()):
            line.body = line.body[: columns.start] + json.dumps(path, ensure_ascii=False) + line.body[columns.stop :]


_HANDLERS = {
    "load_post": track_all,
    "save_pre": track_all,
    "save_post": follow_moves,
    "depsgraph_update_post": follow_moves,
}


def register() -> None:
    for event, handler in _HANDLERS.items():
        if handler not in (handlers := getattr(bpy.app.handlers, event)):
            handlers.append(bpy.app.handlers.persistent(handler))


def unregister() -> None:
    for event, handler in _HANDLERS.items():
        if handler in (handlers := getattr(bpy.app.handlers, event)):
            handlers.remove(handler)


def _skill_files(owner: bpy.types.ID) -> list[tuple[bpy.types.TextLine, slice, str]]:
    """Return each path that a scene's text of skills lists, in order, after its line and its columns there."""
    text = owner.vh.skills if isinstance(owner, bpy.types.Scene) else None
    if not (text and text.is_editable):
        return []
    try:
        root = load_document(Path(text.name), text.as_string())
    except InputError:
        return []
    found, lines = [], text.lines[:]
    for item in root.value if isinstance(root, yaml.SequenceNode) else [root]:
        start, end = item.start_mark, item.end_mark
        if isinstance(item, yaml.ScalarNode) and start.line == end.line < len(lines):
            found.append((lines[start.line], slice(start.column, end.column), item.value))
    return found
