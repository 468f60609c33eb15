"""A scene's settings as the document of a shot file."""

import re

import bpy

from ...base.errors import InputError
from ...shot.limits import LIMITS
from ...shot.model import FORMAT_VERSION, Character, FloorLimits, Shot
from ...shot.output import Output
from ...shotfile.readers.shot import OUTPUT_KEYS
from ...shotfile.writing import Document, character_document, given_only, without_point
from ...yaml_io.fields import tidy
from ..nodes.sharing import name_in_original
from ..props.seed_names import group_seed_names
from ..props.settings import plain_keys
from ..utils.units import frame_rate
from .groups import group_document
from .names import References
from .notes import notes_document
from .text_blocks import script_document, skills_document
from .things import contact_document, direction_document, label_document, thing_document, thing_name, trigger_contacts


def shot_document(scene: bpy.types.Scene, origin: str) -> Document:
    """Return the scene's shot as plain data. Raises one error that lists, in the panels' words, what is unfinished."""
    settings, references = scene.vh, References(scene, origin)
    characters: dict[str, Character] = {}
    groups = [group_document(references, *each, characters) for each in zip(settings.groups, group_seed_names(scene))]
    references.check_names((group.name for group in settings.groups), "a group", "groups")
    ground = {tidy(label.name): label_document(references, label) for label in settings.labels}
    references.check_names((label.name for label in settings.labels), "a ground label", "ground labels")
    contacts = [contact_document(references, each, number) for number, each in enumerate(settings.contacts, 1)]
    direction, notes = direction_document(references, settings), notes_document(references, characters)
    objects = _objects(references)
    references.check_names((place.name for place in references.places), "a place", "places")
    user = references.object(settings.user.object, "the user") if settings.user.object else tidy(settings.user.word)
    script = script_document(references, settings.script)
    skills = skills_document(references, settings.skills)
    fps, (slowest, fastest) = frame_rate(scene), LIMITS["fps"]
    if not slowest <= fps <= fastest:
        references.complain(f"the frame rate is {fps:g}. Choose one from {slowest} to {fastest}.")
    if references.mistakes:
        raise InputError(*dict.fromkeys(references.mistakes))
    ids = re.findall(r"[^\s,;]+", settings.output_promote)
    promote = [int(each) if each.isdecimal() and len(each) < 20 else each for each in ids]
    document = {
        "version": FORMAT_VERSION,
        "frames": [scene.frame_start, scene.frame_end],
        "fps": without_point(fps),
        **plain_keys(settings, Shot),
        "leave_out": left_out_names(scene),
        "floors": plain_keys(settings, FloorLimits),
        "characters": {name: character_document(character) for name, character in characters.items()},
        "places": _places(references),
        "ground": ground,
        "objects": objects,
        "contacts": trigger_contacts(references) + contacts,
        "user": references.named("User", user) if user else None,
        "direction": direction,
        "groups": groups,
        "script": script,
        "skills": skills,
        **notes,
        "output": given_only(plain_keys(settings, Output) | {"promote": promote}, OUTPUT_KEYS),
    }
    return given_only(document)


def left_out_names(scene: bpy.types.Scene) -> list[str]:
    """Return the names for `leave_out`. What has been deleted is out of the set anyway."""
    blocks = [entry.block for entry in scene.vh.left_out]
    present = {*scene.objects, *scene.collection.children_recursive} if blocks else set()
    return [block.name for block in blocks if block in present]


def _places(references: References) -> Document:
    """Return `places`. A Full Copy's scripts and files know them by the original's names."""
    settings, places = references.scene.vh, {place.name: document for place, document in references.places.items()}
    if settings.script or any(group.script or group.behaviour in ("FILE", "NODES") for group in settings.groups):
        places |= {name: each for place, each in references.places.items() if (name := name_in_original(place))}
    return places


def _objects(references: References) -> Document:
    """Return `objects`: those that are listed, and then those that anything else points at."""
    things = [thing for thing in references.scene.vh.things if thing.object or thing.replays]
    objects = [(thing_name(thing), thing_document(references, thing)) for thing in things]
    listed = {thing.object for thing in things if not thing.replays}
    for obj in references.targets:
        if obj not in listed:
            objects.append((obj.name, references.named(f"object '{obj.name}'", {"object": obj.name})))
    references.check_names((name for name, _ in objects), "a replay of vehicles", "entries of Objects")
    return dict(objects)
