"""Reading all that a character or clip file holds, for `vh inspect`."""

from pathlib import Path

from ...base.errors import InputError
from ...review.inspection import describe
from ...shot.limits import CHARACTER_SUFFIXES
from ...shot.model import Character
from .losses import describe_losses
from .models import open_model
from .recordings import read_clip_file


def inspect_file(path: Path, armature: str | None, action: str | None) -> list[str]:
    """Return the lines that describe a file's bones, skin and actions, and what a bake would lose of it."""
    if path.suffix.lower() in CHARACTER_SUFFIXES:
        try:
            with open_model(Character(path.stem, path, armature, origin=str(path))) as model:
                recordings = [model.record(name) for name in ([action] if action else model.clip_names)]
                losses = describe_losses(model)
        except InputError as error:
            if "no mesh skinned" not in str(error):
                raise
        else:
            return describe(str(path), model.bones, model.skin, recordings) + losses
    recording = read_clip_file(path, action, str(path))
    return describe(str(path), recording.bones, None, [recording])
