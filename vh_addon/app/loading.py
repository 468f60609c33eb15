"""A shot and its set, from a shot file or a .blend. Blender is imported only when one of them needs it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import InputError
from ..base.files import is_blend
from ..base.names import fold
from ..shot.model import Shot
from ..shot.needs import plays_clips, scene_mistakes
from ..shotfile.overrides import Override, overridden
from ..shotfile.readers.shot import read_shot
from ..yaml_io.document import read_yaml_text

if TYPE_CHECKING:
    from ..retakes.files.store import TakeStore
    from ..world.geometry.soup import Soup


def load_shot(path: Path, seed: int | None = None, overrides: Sequence[Override] = ()) -> Shot:
    """Read and check a shot file or a .blend, which is left open."""
    if is_blend(path):
        shot = _load_blend(path, overrides)
    else:
        shot = read_shot(path, overridden(path, read_yaml_text(path), overrides) if overrides else None)
    return shot if seed is None else replace(shot, seed=seed)


def _load_blend(path: Path, overrides: Sequence[Override]) -> Shot:
    if any(fold(key) == "scene" for key, _ in overrides):
        raise InputError(f"{path}: a .blend is its own scene. Export its shot to a file, and set `scene` there.")
    from ..blender.headless import apply_timing, open_own_shot

    shot = open_own_shot(path)
    if not overrides:
        return shot
    assert shot.source
    source, text, line_names = shot.source
    shot = replace(read_shot(source, overridden(path, text, overrides), line_names), scene=shot.scene)
    apply_timing(shot)
    return shot


def store_of(source: Path) -> "TakeStore":
    """Return where the takes of this shot file, or of the open .blend, are kept."""
    if is_blend(source):
        from ..blender.headless import open_take_store

        return open_take_store()
    from ..retakes.files.store import TakeStore

    return TakeStore(source)


def load_set(shot: Shot, source: Path, into_blender: bool, over: Path | None = None) -> tuple[Shot, "Soup"]:
    """Read the set, check what the shot asks of it, and return it after the shot, whose timing is filled in from it."""
    if is_blend(source):
        from ..blender.headless import read_own_set

        soup = read_own_set(shot)
    elif shot.scene or into_blender:
        from ..blender.headless import open_shot_set

        shot, soup = open_shot_set(shot, over, into_blender)
    else:
        from ..world.geometry.soup import flat_ground

        soup = flat_ground(shot.places)
    if mistakes := scene_mistakes(shot, soup.scenery.markers, bool(soup.scenery.camera)):
        raise InputError(*mistakes)
    return shot, soup


def load_for_simulating(shot: Shot, source: Path, baking: bool, over: Path | None = None) -> tuple[Shot, "Soup"]:
    """Do as `load_set`, and add to the shot its clips' lengths and its characters' heights."""
    shot, soup = load_set(shot, source, baking or plays_clips(shot), over)
    if plays_clips(shot):
        from ..blender.characters.loader import time_clips

        shot = time_clips(shot)
    if shot.scene or is_blend(source):
        from ..blender.characters.heights import with_statures

        shot = with_statures(shot)
    return shot, soup
