"""Writing a path into the open .blend."""

from pathlib import Path

import bpy


def blend_path(path: Path | str | None, relative: bool | None = None) -> str:
    """Return a path to store: relative to the .blend if that is saved, unless Relative Paths is turned off."""
    if relative is None:
        relative = bpy.context.preferences.filepaths.use_relative_paths
    try:
        return (bpy.path.relpath(str(path)) if relative and bpy.data.filepath else str(path)) if path else ""
    except ValueError:  # on another drive
        return str(path)
