"""A scene that was set up in the sidebar becomes the Shot that the same shot file would give."""

from dataclasses import replace
from pathlib import Path

import bpy

from ...base.errors import InputError
from ...shot.model import Shot
from ...shotfile.readers.shot import read_shot
from ...shotfile.writing import Document, named_lines
from ...world.geometry.soup import Soup
from ..files.importing import open_blend
from ..props.property_types import FORMAT_VERSION
from ..props.shot import readable
from ..props.tracked_paths import follow_moves
from ..scene.set_reader import read_set
from ..stored.ownership import refuse_newer_bake
from ..stored.report import refuse_newer_report
from .document import shot_document


def read_blend_shot(path: Path) -> Shot:
    """Open a .blend, and read the shot of its active scene."""
    from ..nodes import editor  # its operators import this module

    with readable(), editor.readable():
        open_blend(path)
        return read_scene_shot(bpy.context.scene, str(path))


def read_chosen_set(shot: Shot) -> Soup:
    """Read the active scene's set on its first frame, as world triangles in metres. Raises InputError if empty."""
    scene = bpy.context.scene
    with readable():
        collection = scene.vh.set_collection
    origin = scene_origin(scene)
    if collection and collection not in scene.collection.children_recursive:
        raise InputError(f"{origin}: the set '{collection.name}' is not in this scene. Choose another set.")
    soup = read_set(scene, collection, scene.frame_start, shot, shot.watched)
    if len(soup.corners):
        return soup
    if collection:
        raise InputError(
            f"{origin}: the set '{collection.name}' holds no mesh, or is excluded from the view layer. "
            "Put a floor in it and include it, or choose another set.",
            *soup.scenery.warnings,
        )
    raise InputError(f"{origin}: there is no mesh that renders. Add a floor.", *soup.scenery.warnings)


def refuse_newer(scene: bpy.types.Scene, origin: str = "") -> None:
    """Raise an error if a newer release set up or baked the scene."""
    if scene.vh.version > FORMAT_VERSION:
        raise InputError(
            f"{origin or scene_origin(scene)}: this crowd was set up in format {scene.vh.version}, "
            f"and this release reads up to {FORMAT_VERSION}. Upgrade Virtual Humans."
        )
    refuse_newer_crowd(scene, origin)


def refuse_newer_crowd(scene: bpy.types.Scene, origin: str = "") -> None:
    """Raise an error if a newer release made the scene's bake or report. This needs no add-on."""
    refuse_newer_bake(scene, origin or scene_origin(scene))
    refuse_newer_report(scene, origin or scene_origin(scene))


def read_scene_shot(scene: bpy.types.Scene, origin: str = "") -> Shot:
    """Read the shot that a scene's settings give. Raises one error that lists every mistake."""
    origin = origin or scene_origin(scene)
    text, line_names = named_lines(read_scene_document(scene, origin), origin)
    saved = Path(bpy.data.filepath).resolve() if bpy.data.filepath else None
    return replace(read_shot(saved or Path("untitled.blend"), text, line_names), scene=saved)


def read_scene_document(scene: bpy.types.Scene, origin: str = "") -> Document:
    """Return all of a scene's shot file but `scene`, as plain data."""
    origin = origin or scene_origin(scene)
    refuse_newer(scene, origin)
    follow_moves()
    if not scene.vh.groups:
        raise InputError(
            f"{origin}: no crowd is set up here. Press Add Crowd in the Crowd tab of the 3D View's sidebar, "
            "or name this file as the `scene` of a shot file."
        )
    with bpy.context.temp_override(scene=scene):  # a shared behaviour means the open scene's objects
        return shot_document(scene, origin)


def scene_origin(scene: bpy.types.Scene) -> str:
    """Return what messages call a scene: its file's name, or else its own."""
    return Path(bpy.data.filepath).name or scene.name
