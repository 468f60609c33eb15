"""The sidebar's characters and casts become those that the same shot file would give."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import bpy

from ...base.names import fold
from ...shot.limits import CHARACTER_SUFFIXES, CLIP_SUFFIXES, SCENE_SUFFIXES
from ...shot.model import MANNEQUIN, Character, Clip, Prop
from ...shotfile.readers.characters import Cast, merged_cast
from ...yaml_io.fields import tidy
from ..props.characters import VH_PG_character, VH_PG_clip, VH_PG_prop, character_named, choice_sets, is_in_scene
from ..props.groups import VH_PG_group, found_file
from ..props.settings import setting_values
from ..scene.place_objects import as_typed
from .gaits import read_gait
from .text_blocks import limits_in


def read_cast(group: VH_PG_group, origin: str, mistakes: list[str]) -> Cast:
    """Read a group's cast. Characters in no cast are not read, so one that is half set up does not stop a bake."""
    weighted = [(member.chosen, as_typed(member.weight)) for member in group.cast] or [(None, 1.0)]
    cast = [(read_chosen(group.id_data, chosen, origin, mistakes), weight) for chosen, weight in weighted if weight]
    if not cast:
        mistakes.append(f"{origin}: nobody plays group '{group.name}'. Give one of its cast a weight above 0.")
    return merged_cast(cast)


def read_chosen(scene: bpy.types.Scene, chosen: VH_PG_character | None, origin: str, mistakes: list[str]) -> Character:
    """Read a character. None stands for the mannequin, as the scene defines it or else as it is built in."""
    settings = chosen or character_named(scene, MANNEQUIN.name)
    return CharacterReader(settings, origin, mistakes).read() if settings else MANNEQUIN


class CharacterReader:
    """Reads a character's settings. A mistake is noted and a stand-in returned, so one run finds them all."""

    def __init__(self, settings: VH_PG_character, origin: str, mistakes: list[str]) -> None:
        self._settings, self._origin, self._mistakes = settings, origin, mistakes
        self._scene = settings.id_data
        self._name = tidy(settings.name)

    def read(self) -> Character:
        settings, body = self._settings, self.read_body()
        if not self._name:
            self._mistakes.append(f"{self._origin}: a character has no name. Give it one.")
        elif character_named(self._scene, self._name) != settings:
            self._mistakes.append(f"{self._origin}: two characters are named '{self._name}'. Rename one.")
        rigged = settings.source != "MANNEQUIN"
        return replace(
            body,
            clips=tuple(self._clip(clip) for clip in settings.clips if clip.weight),
            auto_clips=settings.auto_clips,
            meshes=self._meshes() if rigged else (),
            materials=self._materials() if rigged else (),
            props=tuple(self._prop(prop) for prop in settings.props),
            joints=limits_in(settings.limits, self._mistakes),
            motion=self.read_motion(),
            gait=read_gait(settings.gait, rigged, lambda file: self._file(file, CLIP_SUFFIXES), self._complain),
        )

    def read_motion(self) -> tuple[Path, ...]:
        """Return the folders and files of the character's library."""
        library = []
        for written in (entry.file.strip() for entry in self._settings.motion):
            if not written:
                self._complain("has an empty row in its Motion Library. Choose a folder, or remove the row.")
            elif found := found_file(self._scene, written, or_folder=True):
                library.append(found)
            else:
                self._complain(f"uses '{written}', which was not found. Correct the path.")
        return tuple(dict.fromkeys(library))

    def read_body(self) -> Character:
        """Return the character with only what mapping its bones needs: its file, armature, bones and plain settings."""
        settings, file, armature = self._settings, None, None
        if settings.source == "FILE":
            file, armature = self._file(settings.file, CHARACTER_SUFFIXES), settings.armature_name.strip() or None
            if not settings.file.strip():
                self._complain("has no file. Choose one.")
        elif settings.source == "SCENE":
            if settings.armature and settings.armature.type == "ARMATURE":
                armature = self._object(settings.armature)
            else:
                self._complain("has no armature. Choose one.")
        corrected = [joint for joint in settings.joints if joint.correction or not joint.use]
        bones = sorted((joint.name, joint.correction if joint.use else "") for joint in corrected)
        return Character(
            name=self._name,
            file=file,
            armature=armature,
            bones=() if settings.source == "MANNEQUIN" else tuple(bones),
            origin=self._origin,
            **setting_values(settings, Character),
        )

    def _complain(self, predicate: str) -> None:
        self._mistakes.append(f"{self._origin}: character '{self._name}' {predicate}")

    def _object(self, obj: bpy.types.Object | None) -> str:
        # Deleting an object in the viewport only unlinks it while a setting still points at it.
        if obj and obj.name not in self._scene.objects:
            self._complain(f"uses '{obj.name}', which was deleted or is not in this scene. Choose another.")
        return obj.name if obj else ""

    def _file(self, written: str, suffixes: Collection[str]) -> Path | None:
        written = written.strip()
        if not written:
            return None
        if Path(bpy.path.abspath(written, library=self._scene.library)).suffix.lower() not in suffixes:
            self._complain(f"uses '{written}', which is not a kind that can be read. Use {', '.join(suffixes)}.")
        elif found := found_file(self._scene, written):
            return found
        else:
            self._complain(f"uses '{written}', which was not found. Correct the path.")
        return None

    def _clip(self, clip: VH_PG_clip) -> Clip:
        role, action = fold(clip.role), clip.action_name.strip()
        if is_in_scene(self._settings, clip):
            action = clip.action.name if clip.action else ""
        if not role:
            self._complain("has a clip with no role. Give it one, such as walk.")
        if not clip.file.strip():
            if self._settings.source == "MANNEQUIN":
                self._complain(f"is the mannequin, and has no '{role}' action of its own. Choose a file for the clip.")
            elif not action:
                self._complain(f"has a clip for '{role}' with nothing to play. Choose an action or a file.")
        file = self._file(clip.file, CLIP_SUFFIXES)
        return Clip(role, file, action or None, origin=self._origin, **setting_values(clip, Clip))

    def _meshes(self) -> tuple[tuple[str, ...], ...]:
        names = [
            self._object(choice.object) if is_in_scene(self._settings, choice) else choice.object_name.strip()
            for choice in self._settings.meshes
        ]
        sets = tuple(tuple(names[index] for index in one) for one in choice_sets(self._settings.meshes).values())
        if any(len(one) < 2 or not any(one) for one in sets):
            self._complain("has a mesh set with nothing to choose between. Give it two or more choices, or remove it.")
        return sets

    def _materials(self) -> tuple[tuple[str, ...], ...]:
        names = [
            getattr(each.material, "name", "") if is_in_scene(self._settings, each) else each.material_name.strip()
            for each in self._settings.materials
        ]
        sets = tuple(tuple(names[index] for index in one) for one in choice_sets(self._settings.materials).values())
        if any(len(one) < 2 or not all(one) for one in sets):
            self._complain("has an unfinished material set. Give it two or more materials and no empty choice.")
        return sets

    def _prop(self, prop: VH_PG_prop) -> Prop:
        name = self._object(prop.object) if is_in_scene(self._settings, prop) else prop.object_name.strip()
        if not name and not prop.file.strip():
            self._complain("has a prop with nothing to carry. Choose an object or a file.")
        if not prop.bone.strip():
            self._complain("has a prop with no bone. Choose the bone that carries it.")
        file = self._file(prop.file, SCENE_SUFFIXES)
        return Prop(file=file, object=name or None, origin=self._origin, **setting_values(prop, Prop))
