"""The files that a shot names."""

from pathlib import Path

from ..app.running import files_of
from ..behaviour.registry import plug_in_files, uses_plug_ins
from ..retakes.files.store import TakeStore
from ..shot.model import Shot


def named_files(shot: Shot, shelf: TakeStore) -> list[Path]:
    """Those that are known without Blender."""
    return [*files_of(shot, shelf), *(plug_in_files() if uses_plug_ins(shot) else ())]
