"""A gait's settings become the gait that the same shot file would give."""

from collections.abc import Callable
from pathlib import Path

from ...shot.gaits import STYLES
from ...shot.model import Clip, Gait
from ...shotfile.readers.characters import GAIT_ROLE, mixed_gait
from ..props.gaits import VH_PG_gait
from ..scene.place_objects import as_typed


def read_gait(
    settings: VH_PG_gait, has_actions: bool, find: Callable[[str], Path | None], complain: Callable[[str], None]
) -> Gait | None:
    """`find` resolves a clip's file, and `complain` is given what is wrong, to follow the name of the gait's owner."""
    if settings.kind == "NONE":
        return None
    if settings.kind == "CLIP":
        file, action = settings.file.strip(), settings.action.strip()
        if not file and not (action and has_actions):
            complain("has no clip to fit its gait to. Choose a file.")
        return Gait(clip=Clip(GAIT_ROLE, find(file) if file else None, action or None))
    if settings.kind != "MIX":
        return mixed_gait([(settings.kind.lower(), 1.0)])
    if not (gait := mixed_gait((name, as_typed(getattr(settings, name))) for name in STYLES)).styles:
        complain("has a mix of gaits with no style in it. Give one a weight above 0.")
    return gait
