"""A `script`, a shot's `skills` and a character's `joints`, each in one of Blender's text blocks."""

from pathlib import Path
from typing import Any

import bpy

from ...base.errors import InputError
from ...shot.joints import Limit
from ...shotfile.readers.joints import read_limits
from ...shotfile.writing import Named, plain, to_yaml
from ...yaml_io.document import load_document
from ...yaml_io.fields import Fields
from ..utils.blend_paths import blend_path
from .names import References


def _new_text(name: str, written: str) -> bpy.types.Text:
    text = bpy.data.texts.new(name)
    text.from_string(written)
    text.cursor_set(0)
    return text


def yaml_text(name: str, value: Any) -> bpy.types.Text | None:
    """Make a text block that holds plain data as YAML, if there is any."""
    return _new_text(name, to_yaml(value)) if value else None


def script_text(name: str, script: Any) -> bpy.types.Text | None:
    """Make a text block that holds a script, if there is one: English, or a YAML list of steps."""
    return None if script is None else _new_text(name, to_yaml(script) if isinstance(script, list) else str(script))


def skills_text(shot_file: Path, skills: Any) -> bpy.types.Text | None:
    """Make a text block that holds a shot file's `skills`, with paths as Blender writes them."""
    items = [blend_path(shot_file.parent / item) if isinstance(item, str) else item for item in _items(skills)]
    return yaml_text(f"{shot_file.stem} skills", items)


def _items(skills: Any) -> list[Any]:
    return skills if isinstance(skills, list) else [skills] if skills else []


def script_document(references: References, text: bpy.types.Text | None) -> Named | None:
    if not (text and (written := text.as_string()).strip()):
        return None
    what = f"script '{text.name}'"
    try:
        is_list = written.lstrip().startswith(("- ", "["))
        return references.named(what, plain(load_document(Path(what), written)) if is_list else written)
    except InputError as error:
        references.complain(str(error))
        return None


def skills_document(references: References, text: bpy.types.Text | None) -> Named | None:
    if not (text and text.as_string().strip()):
        return None
    what = f"skills '{text.name}'"
    try:
        written = plain(load_document(Path(what), text.as_string(), "Write a skill, or clear the setting."))
    except InputError as error:
        references.complain(str(error))
        return None
    items = [Path(bpy.path.abspath(item)) if isinstance(item, str) else item for item in _items(written)]
    return references.named(what, items)


def limits_in(text: bpy.types.Text | None, mistakes: list[str]) -> tuple[tuple[str, Limit], ...]:
    if not (text and (written := text.as_string()).strip()):
        return ()
    fields = Fields(Path(f"joint limits '{text.name}'"))
    try:
        limits = read_limits(fields, load_document(fields.path, written, "Name a joint, or clear the setting."))
    except InputError as error:
        mistakes += error.mistakes
        return ()
    mistakes += fields.mistakes
    return limits
