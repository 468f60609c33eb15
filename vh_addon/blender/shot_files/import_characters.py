"""Listing a shot file's characters in a scene."""

from dataclasses import replace
from typing import Any

from ...shot.model import MANNEQUIN, Character
from ...shotfile.readers.characters import read_characters
from ...shotfile.writing import limits_document
from ...yaml_io.fields import Fields
from ..props.characters import JOINT_NAMES, VH_PG_character, is_in_scene
from ..props.gaits import fill_gait
from ..props.settings import fill_settings
from ..shot.text_blocks import yaml_text
from ..utils.blend_paths import blend_path
from .import_source import ShotSource


def import_characters(source: ShotSource) -> dict[Character, int]:
    """List the shot's characters in the scene, and return the key of each, for casts."""
    keys = {MANNEQUIN: 0}
    for character in read_characters(Fields(source.path), source.nodes.get("characters"), True).values():
        if character != MANNEQUIN:
            settings = source.scene.vh.characters.add()
            settings.key = keys[character] = len(keys)
            is_of_set = character.file == source.shot.scene and character.armature
            _fill(source, replace(character, file=None) if is_of_set else character, settings)
    return keys


def _fill(source: ShotSource, character: Character, settings: VH_PG_character) -> None:
    settings.name, settings.auto_clips = character.name, character.auto_clips
    settings.source = "FILE" if character.file else "SCENE" if character.armature else "MANNEQUIN"
    settings.file = blend_path(character.file)

    def point(entry: Any, pointer: str, name: str | None) -> None:
        if not is_in_scene(settings, entry):
            setattr(entry, f"{pointer}_name", name or "")
        elif pointer in ("object", "armature"):
            setattr(entry, pointer, source.set_object(name))
        else:
            setattr(entry, pointer, source.block(f"{pointer}s", name))

    point(settings, "armature", character.armature)
    fill_settings(settings, character)
    fill_gait(settings.gait, character.gait)
    for path in character.motion:
        settings.motion.add().file = blend_path(path)
    bones = dict(character.bones)
    for name in dict.fromkeys([*JOINT_NAMES, *bones]):
        joint = settings.joints.add()
        joint.name, joint.use, joint.correction = name, bones.get(name) != "", bones.get(name, "")
    for clip in character.clips:
        added = settings.clips.add()
        added.role, added.file = clip.role, blend_path(clip.file)
        fill_settings(added, clip)
        point(added, "action", clip.action)
    for choices, pointer in (("meshes", "object"), ("materials", "material")):
        for number, names in enumerate(getattr(character, choices), 1):
            for name in names:
                added = getattr(settings, choices).add()
                added.set = number
                point(added, pointer, name)
    settings.limits = yaml_text(f"{character.name} joints", limits_document(character))
    for prop in character.props:
        added = settings.props.add()
        added.file = blend_path(prop.file)
        fill_settings(added, prop)
        point(added, "object", prop.object)
