"""What a shot's operations ask of its scene and its characters, checked once those are known."""

from collections.abc import Collection, Iterable

from ..base.errors import suggest
from ..base.names import fold
from .model import Character, Shot
from .operations import Who
from .things import OBJECTS, PEOPLE, USER

GAITS = ("walk", "jog", "run", "sprint")
BUILT_IN_ROLES = ("idle", *GAITS)  # every character can play these


def reads_scene(shot: Shot) -> bool:
    """Whether the shot asks about its scene's markers, properties or camera."""
    return bool(shot.calls_of("marker") or shot.watched or shot.camera_calls or shot.direction.needs_camera)


def sceneless_mistakes(shot: Shot) -> list[str]:
    """List what a shot that has no scene asks of one."""
    wants = [(call, "a timeline marker") for call in shot.calls_of("marker")]
    wants += [(call, "a property") for call in shot.calls_of("property")]
    mistakes = [f"{call.origin}: {what} needs a scene. Add `scene:` with a .blend file." for call, what in wants]
    return mistakes + scene_mistakes(shot, None, has_camera=False)


def scene_mistakes(shot: Shot, markers: Collection[str] | None, has_camera: bool) -> list[str]:
    """List the markers and the camera that the shot needs and its scene lacks. None leaves markers unchecked."""
    mistakes = []
    for call in shot.calls_of("marker"):
        for _, name in call.arguments:
            if name and markers is not None and fold(name) not in map(fold, markers):
                remedy = suggest(name, markers) if markers else "Add one: press M in Blender's timeline."
                mistakes.append(f"{call.origin}: the scene has no marker named '{name[:60]}'. {remedy}")
    remedy = "Add a `scene` with a camera, or choose an object with `user:`."
    for call in () if has_camera else shot.camera_calls:
        mistakes.append(f"{call.origin}: the user is the scene's camera, but there is none. {remedy}")
    return list(dict.fromkeys([*mistakes, *direction_mistakes(shot, has_camera)]))


def direction_mistakes(shot: Shot, has_camera: bool) -> list[str]:
    """List what the direction asks of a camera that is not there."""
    direction = shot.direction
    if has_camera or not direction.needs_camera:
        return []
    key = "keep_clear" if direction.keep_clear else "out_of_view"
    return [f"{direction.origin}: `{key}` needs the scene's camera, but there is none. Add a `scene` with a camera."]


def played_roles(shot: Shot) -> dict[Character, set[str]]:
    """Return the roles that `play` asks of each character, other than gaits."""
    found: dict[Character, set[str]] = {}
    for group in shot.groups:
        roles = {dict(call.arguments).get("clip", "") for call in group.calls if call.entry == "play"} - set(GAITS)
        for character in (*dict(group.cast), *shot.note_characters(group)) if roles and group.count else ():
            found.setdefault(character, set()).update(roles)
    return found


def library_roles(character: Character, roles: Collection[str]) -> list[str]:
    """Return those of the roles that can only be takes of the character's library, which is not read until later."""
    return sorted(set(roles) - set(_roles([character]))) if character.motion else []


def plays_clips(shot: Shot) -> bool:
    """Whether clips must be read before simulating."""
    return any(
        roles & {clip.role for clip in character.clips}
        or (character.auto_clips and "idle" in roles)
        or library_roles(character, roles)
        for character, roles in played_roles(shot).items()
    )


def role_mistakes(shot: Shot) -> list[str]:
    """List the clip roles that are asked for, and that the characters lack."""
    mistakes = []
    anyones = _roles(character for group in shot.groups for character, _ in group.cast)
    anyones += [role for character, roles in played_roles(shot).items() for role in library_roles(character, roles)]
    doings = ["standing", "walking", "running", *anyones]
    for group in shot.groups:
        for call in group.calls:
            given = dict(call.arguments)
            if call.entry == "doing" and (what := given.get("what")) and what not in doings:
                mistakes.append(f"{call.origin}: nobody can be doing '{what[:60]}'. {suggest(what, doings)}")
            for character, _ in group.cast if call.entry == "play" and (role := given.get("clip")) else ():
                if role not in (known := _roles([character])) and not character.motion:
                    mistakes.append(
                        f"{call.origin}: character '{character.name}' has no clip for '{str(role)[:60]}'. "
                        f"{suggest(str(role), known)} Roles are listed under the character's `clips`."
                    )
    known = [*anyones, *_roles(note.character for note in shot.notes if note.character)]
    for clip in (clip for note in shot.notes for clip in note.clips if clip.role not in known):
        mistakes.append(f"{clip.origin}: no character has the role '{clip.role[:60]}'. {suggest(clip.role, known)}")
    return list(dict.fromkeys(mistakes))


def handling_mistakes(shot: Shot) -> list[str]:
    """List the targets that hands can do nothing with."""
    things = [(thing, {fold(thing.name), thing.kind, OBJECTS}) for thing in shot.things]
    objects = {name for _, names in things for name in names}
    doors = {name for thing, names in things if thing.door for name in names}
    props = {name for thing, names in things if not (thing.door or thing.fixed or thing.trigger) for name in names}
    people = {PEOPLE, USER, *(fold(name) for group in shot.groups for name in (group.name, group.kind))}
    mistakes = []
    for entries, known, cause in (
        (("open", "close"), doors, "is not a door. Give that object `door: {swing: 90}`."),
        (("pick_up",), props, "cannot be picked up. Name an object that is not a door, a trigger or `fixed`."),
        (("put_down",), objects, "is nothing to put a thing on. Name an object or a place."),
        (("meet", "shake_hands"), people, "is not a person. Name a group."),
    ):
        for call in (call for entry in entries for call in shot.calls_of(entry)):
            if isinstance(target := dict(call.arguments).get("target"), Who) and target.name not in known:
                mistakes.append(f"{call.origin}: '{target.name}' {cause}")
    return list(dict.fromkeys(mistakes))


def description_mistakes(shot: Shot) -> list[str]:
    """List the targets of `describe` that have no description."""
    described = {fold(name) for thing in shot.things if thing.description for name in (thing.name, thing.kind)}
    return [
        f"{call.origin}: '{target.name}' has no description. Give an object under `objects` a `description`."
        for call in shot.calls_of("describe")
        if (target := dict(call.arguments).get("target")) and target.name not in described
    ]


def _roles(characters: Iterable[Character]) -> list[str]:
    return list(dict.fromkeys([*(clip.role for each in characters for clip in each.clips), *BUILT_IN_ROLES]))
