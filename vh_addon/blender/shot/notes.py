"""The scene's take, lock and notes become those keys of its shot file.

What names an agent that is gone, or is not filled in yet, is left out, so that it stops no bake. The panels mark it.
"""

from typing import Any

import bpy
from mathutils import Vector

from ...base.names import fold
from ...shot.model import MANNEQUIN, Character, Clip
from ...shot.notes import CAMERA, Lock, Note
from ...shotfile.readers.notes import NOTE_KEYS
from ...shotfile.writing import Document, given_only
from ...yaml_io.fields import tidy
from ..props.notes import WHOLE_GROUP, VH_PG_note, group_named, is_in_shot
from ..props.settings import plain_keys
from ..props.transforms import metres, world_matrix
from ..scene.names import body_names
from ..scene.place_objects import is_place
from ..utils.attachments import ancestry
from .characters import read_chosen
from .names import References


def notes_document(references: References, characters: dict[str, Character]) -> Document:
    """Return the take, lock and notes, once all else has named its objects. Adds new characters to `characters`."""
    settings, notes = references.scene.vh, []
    for note in settings.notes:
        if note.mute or not is_in_shot(references.scene, note.group, note.number):
            continue
        what = f"the note on {note.member}"
        if asked := _asked(references, note, what, characters):
            notes.append(references.named(what, {"agent": _agent(references.scene, *note.member)} | asked))
    return {"take": settings.take and settings.take.name, **_lock(references), "notes": notes}


def why_left_out(note: VH_PG_note) -> str:
    """Return why some or all of a note is left out of the shot, or an empty text if none is."""
    scene = note.id_data
    if not is_in_shot(scene, note.group, note.number):
        return f"The shot has no {note.member}, so this is left out."
    if "PATH" in note.asks and not _is_present(scene, note.path):
        return "Choose a path."
    if "CLIPS" in note.asks and not _clips(note):
        return "Choose a file or an action."
    return "Choose what to look at." if "LOOK" in note.asks and not _has_target(note) else ""


def _agent(scene: bpy.types.Scene, group: str, number: int, taken: tuple[str, ...] = ()) -> str:
    """Name an agent, with zeros where it would read as something else: agent 2 of `Group` is not `Group 2`."""
    name, digits = tidy(group_named(scene, group).name), str(number)
    while group_named(scene, f"{name} {digits}") or fold(f"{name} {digits}") in map(fold, taken):
        digits = f"0{digits}"
    return f"{name} {digits}"


def _lock(references: References) -> Document:
    scene = references.scene
    lock = scene.vh.lock
    entries = [entry for entry in lock.entries if is_in_shot(scene, entry.group, entry.number)]
    groups = [tidy(entry.group) for entry in entries if entry.number == WHOLE_GROUP]
    agents = [_agent(scene, entry.group, entry.number) for entry in entries if entry.number != WHOLE_GROUP]
    plain = plain_keys(lock, Lock)
    parts: Document = {"lock": given_only({"groups": groups, "agents": agents} | plain)}
    if lock.others and entries:
        parts = {"lock": plain, "retake": groups + agents}
    elif lock.others:
        parts = {"lock": [tidy(group.name) for group in scene.vh.groups] if group_named(scene, "all") else "all"}
    return {key: references.named("Locks", value) for key, value in given_only(parts).items()}


def _asked(references: References, note: VH_PG_note, what: str, characters: dict[str, Character]) -> Document:
    asks, scene = note.asks, references.scene
    asked = plain_keys(note, Note) | {key: True for key in ("remove", "hero") if key.upper() in asks}
    if "MOVE" in asks and any(note.move):
        asked["move"] = metres(note.move, 1)
    if "RETIME" not in asks:
        asked["delay"] = asked["pace"] = None
    if "PATH" in asks and _is_present(scene, note.path):
        asked["path"] = references.place(note.path, f"the path of {what}")
    if "CHARACTER" in asks:
        character = read_chosen(scene, note.chosen, references.origin, references.mistakes)
        characters |= {} if character == MANNEQUIN else {character.name: character}
        asked["character"] = character.name
    if "CLIPS" in asks:
        asked["clips"] = [{fold(clip.role): _clip(references, clip, what)} for clip in _clips(note)]
    if "LOOK" in asks and _has_target(note):
        asked["look_at"] = _target(references, note, what)
    else:
        asked["frames"] = None
    return given_only(asked, ("remove", "hero", *NOTE_KEYS))


def _is_present(scene: bpy.types.Scene, obj: bpy.types.Object | None) -> bool:
    return obj is not None and obj.name in scene.objects


def _clips(note: VH_PG_note) -> list[Any]:
    return [clip for clip in note.clips if clip.weight and clip.role.strip() and (clip.file + clip.action).strip()]


def _clip(references: References, clip: Any, what: str) -> Document:
    file = references.file(clip.file, what) if clip.file.strip() else None
    return given_only({"file": file, "action": clip.action.strip()} | plain_keys(clip, Clip))


def _has_target(note: VH_PG_note) -> bool:
    scene = note.id_data
    match note.look_at:
        case "OBJECT":
            return _is_present(scene, note.target)
        case "AGENT":
            return is_in_shot(scene, note.target_group, note.target_number)
        case "GROUP":
            return fold(note.target_group) in map(fold, body_names(scene))
    return True


def _target(references: References, note: VH_PG_note, what: str) -> Any:
    scene, obj = references.scene, note.target
    match note.look_at:
        case "CAMERA":
            return CAMERA
        case "POINT":
            return metres(note.point, 1)
        case "GROUP":
            return tidy(note.target_group)
        case "AGENT":
            named = (*references.places, *references.targets, *(thing.object or thing for thing in scene.vh.things))
            return _agent(scene, note.target_group, note.target_number, tuple(each.name for each in named))
    if obj == scene.camera:
        return CAMERA
    is_known = is_place(obj) or obj in references.targets or any(thing.object == obj for thing in scene.vh.things)
    may_move = any(each.animation_data or each.constraints or each.rigid_body for each in ancestry(obj))
    if is_known or may_move:
        return references.target(obj, f"the target of {what}")
    # As a point, since one more object in the shot would have everyone simulated again.
    middle = sum(map(Vector, obj.bound_box), Vector()) / 8
    return metres(world_matrix(obj) @ middle, references.unit, 4)
