"""The animator's character, open for reading: its bones, skin and clips as plain data."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...base.errors import InputError
from ...shot.model import Character
from ..utils.temp_scene import open_temp_scene
from .recordings import Recorder
from .rig_reader import SourceRig, choose_armature
from .sources import open_source


class Model:
    """A character in world axes and metres. `bones`, `skin` and recordings outlast `open_model`."""

    def __init__(self, character: Character, source_rig: SourceRig) -> None:
        self.character, self.source_rig = character, source_rig
        self.bones, self.skin = source_rig.bones, source_rig.skin()
        recorder = Recorder(source_rig)
        self.clip_names = recorder.names
        self.record = recorder.record


@contextmanager
def open_model(character: Character) -> Iterator[Model]:
    """Open a character for reading. The open file is left as it was, but for what a SharedBody hands to the bake."""
    origin = character.origin or f"Character '{character.name}'"
    with open_source(character.file, origin) as source:
        rig = choose_armature(source, character.armature, origin)
        with open_temp_scene(source.units(rig)[0]) as temp:
            source_rig = SourceRig(source, temp, rig, origin, character)
            if not source_rig.has_skin:
                raise InputError(
                    f"{origin}: armature '{source.name(rig)}' in {source.label} has no mesh skinned to it. "
                    "Parent a mesh to it with weights, or use this file as a clip for another character."
                )
            yield Model(character, source_rig)
