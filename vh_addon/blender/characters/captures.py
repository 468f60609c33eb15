"""The motion capture that a shot's characters use: their libraries, the takes that they play, and their gaits."""

from collections.abc import Callable, Collection
from dataclasses import replace

from ...animation.cast.assets import Humanoid
from ...animation.clips.rest_pose import fit_recording
from ...animation.clips.retarget import Capture, capture_of
from ...animation.matching.coverage import coverage
from ...animation.model.own_gait import fit_to_capture
from ...base.errors import InputError
from ...base.plurals import first_few
from ...character.rig import Recording
from ...formats.captures.library import LibraryTake, MotionLibrary
from ...shot.model import Character, Clip, Group, Shot
from ...shot.needs import library_roles
from .libraries import find_take, read_library
from .recordings import read_clip_file


class CharacterCaptures:
    """Reads each once, however many characters and builds share it. Only `posing` needs whole libraries, and gaits."""

    def __init__(self, shot: Shot, posing: bool, notices: list[str]) -> None:
        self._shot, self._posing, self._notices = shot, posing, notices
        self._libraries: dict[object, MotionLibrary] = {}
        self._played: dict[object, LibraryTake] = {}
        self._gaits: dict[object, Capture] = {}

    def played(self, character: Character, roles: Collection[str]) -> dict[Clip, Capture]:
        """Return the takes of its library that `play` asks for by these names."""
        found, mistakes = {}, list[str]()
        for role in library_roles(character, roles):
            calls = [call for group in self._groups(character) for call in group.calls if call.entry == "play"]
            origin = next(call.origin for call in calls if dict(call.arguments).get("clip") == role)
            try:
                if (key := (character.motion, role)) not in self._played:
                    self._played[key] = find_take(character, role, origin)
                take = self._played[key]
                found[Clip(role, take.file, take.action, origin=origin)] = take.capture
            except InputError as error:
                mistakes += error.mistakes
        if mistakes:
            raise InputError(*mistakes)
        return found

    def give(self, character: Character, humanoid: Humanoid, own: Callable[[str], Recording] | None = None) -> Humanoid:
        """Return the humanoid with the character's library and gaits. `own` records one of its own actions."""
        if not self._posing:
            return humanoid
        gaits = (group.gait or character.gait for group in self._groups(character))
        clips = dict.fromkeys(gait.clip for gait in gaits if gait and gait.clip)
        gait_captures = {clip: self._gait(character, clip, own) for clip in clips}
        return replace(humanoid, captures=self._library(character), gait_captures=gait_captures)

    def note_unused(self, character: Character) -> None:
        """Add a notice of a library that nobody can move with, or of gaits that its takes replace."""
        if not (self._posing and character.motion):
            return
        if not coverage(self._library(character)).used:
            self._notices.append(
                f"Character '{character.name}': no take of its `motion` stands, walks or runs, so it moves as if it "
                "had none. `vh inspect FOLDER` says what each take does instead."
            )
        elif names := [f"'{group.name}'" for group in self._groups(character) if group.gait or character.gait]:
            self._notices.append(
                f"Character '{character.name}': it walks as its `motion` was captured, so in {first_few(names)} the "
                "`gait` shapes only what the library lacks. For that gait throughout, cast one with no `motion`."
            )

    def check_creature(self, character: Character) -> None:
        """Refuse what only a humanoid can have."""
        if keys := [key for key in ("motion", "gait") if getattr(character, key)]:
            raise InputError(
                f"{character.origin}: character '{character.name}' is not humanoid, so it cannot move as recorded "
                f"people do. Remove its `{keys[0]}`, and name its own actions under `clips`."
            )
        self._notices += [
            f"Character '{character.name}': it is not humanoid, so it keeps its own walk whatever the gait or age of "
            f"group '{group.name}'."
            for group in self._groups(character)
            if group.gait or group.age
        ]

    def _groups(self, character: Character) -> list[Group]:
        """By name, as the loader may have given the character a height."""
        casts = ((group, (*dict(group.cast), *self._shot.note_characters(group))) for group in self._shot.groups)
        return [group for group, cast in casts if any(each.name == character.name for each in cast)]

    def _library(self, character: Character) -> tuple[Capture, ...]:
        if not character.motion:
            return ()
        if character.motion not in self._libraries:
            try:
                library = self._libraries[character.motion] = read_library(character.motion)
            except InputError as error:
                raise InputError(f"{character.origin}: {error.mistakes[0]}", *error.mistakes[1:]) from error
            self._notices += library.notices
        return self._libraries[character.motion].captures

    def _gait(self, character: Character, clip: Clip, own: Callable[[str], Recording] | None) -> Capture:
        if (key := clip if clip.file else (character, clip)) not in self._gaits:
            if clip.file:
                recording = read_clip_file(clip.file, clip.action, clip.origin)
            else:
                assert own and clip.action
                recording = own(clip.action)
            self._gaits[key] = capture_of(*fit_recording(recording, f"{clip.origin}: {recording.name}"))
            fit_to_capture(self._gaits[key], clip.origin)  # so that a clip with no walk is refused before posing
        return self._gaits[key]
