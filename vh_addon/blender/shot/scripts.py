"""A `script` as one of Blender's text blocks: English, or a YAML list of steps."""

from pathlib import Path
from typing import Any

import bpy

from ...base.errors import InputError
from ...shotfile.writing import Named, plain, to_yaml
from ...yaml_io.document import load_document
from .names import References


def script_document(references: References, text: bpy.types.Text | None) -> Named | None:
    written = text.as_string() if text else ""
    if not (text and written.strip()):
        return None
    what = f"script '{text.name}'"
    if not written.lstrip().startswith(("- ", "[")):
        return references.named(what, written)
    try:
        return references.named(what, plain(load_document(Path(what), written)))
    except InputError as error:
        references.complain(str(error))
        return None


def script_text(name: str, script: Any) -> bpy.types.Text | None:
    if script is None:
        return None
    text = bpy.data.texts.new(name)
    text.from_string(to_yaml(script) if isinstance(script, list) else str(script))
    text.cursor_set(0)
    return text
