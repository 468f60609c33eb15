"""The settings of objects, contacts, ground labels, replays and direction become their entries in a shot's document."""

from typing import Any

from ...base.names import fold
from ...shot.direction import Density, Direction, Sightline
from ...shot.places import GroundLabel
from ...shot.replays import Replay
from ...shot.things import PEOPLE, Contact, Door, Thing
from ...shotfile.readers.things import CONTACT_KEYS
from ...shotfile.writing import Document, Named, given_only, without_point
from ...yaml_io.fields import tidy
from ..nodes.sharing import name_in_original
from ..props.box_objects import box_document, is_plain_box
from ..props.set_items import VH_PG_contact, VH_PG_density, VH_PG_label, VH_PG_replay, VH_PG_sightline, VH_PG_thing
from ..props.settings import plain_keys
from ..props.transforms import metres
from ..scene.place_objects import as_typed
from .names import References

VEHICLE_KEYS = ("size", "round", "colour")  # a box has these from its own object
_ORDER = (
    *("replay", "object", "size", "round", "ball", "at", "keys", "turn", "colour"),
    *("fixed", "door", "kind", "title", "description", "trigger", "active"),
)


def thing_name(thing: VH_PG_thing) -> str:
    return tidy(thing.name if thing.replays else thing.object.name if thing.object else "")


def _original_name(thing: VH_PG_thing) -> str | None:
    return name_in_original(thing.object) if thing.object and not thing.replays else None


def thing_document(references: References, thing: VH_PG_thing) -> Named:
    what = f"object '{thing_name(thing)}'"
    document = plain_keys(thing, Thing)
    if thing.replays:
        document |= {"replay": replay_document(references, thing.replay, f"the replay of {what}"), "fixed": None}
    else:
        body: Document = {"object": references.object(thing.object, "an entry of Objects")}
        if is_plain_box(thing.object, references.unit):
            body = box_document(thing.object, thing.faces_travel, references.unit)
        document |= dict.fromkeys(VEHICLE_KEYS) | body
        document["door"] = _door(references, thing, what) if thing.door else None
    document.setdefault("title", _original_name(thing))
    document["show"] = thing.show if thing.show == thing.trigger else None  # a trigger is hidden by default
    return references.named(what, given_only(document, _ORDER))


def _door(references: References, thing: VH_PG_thing, what: str) -> Document:
    if not (any(thing.slide) or thing.swing):
        references.complain(f"{what} is a door that does not move. Give it a Slide or a Swing.")
    knob = metres(thing.knob_at, 1) if thing.use_knob_at else thing.knob.name if thing.knob else None
    if not (thing.opens_for or thing.opens_on.strip() or thing.swing or knob):
        references.complain(f"{what} is a door that nothing opens. Choose a trigger for Opens For, an event or a Knob.")
    opener = references.target(thing.opens_for, f"what opens {what}") if thing.opens_for else None
    return given_only({"slide": None, "opens_for": opener, "knob": knob, "opens_on": None} | plain_keys(thing, Door))


def trigger_contacts(references: References) -> list[Named]:
    """Return a rule for each trigger whose event has another name. By itself it raises one of its own name."""
    triggers = [(thing, name) for thing in references.scene.vh.things if thing.trigger and (name := thing_name(thing))]
    return [
        references.named(f"object '{name}'", {"between": [PEOPLE, name], "response": "event", "event": event})
        for thing, name in triggers
        for event in dict.fromkeys([tidy(thing.event), _original_name(thing)])
        if event and fold(event) != fold(name)
    ]


def contact_document(references: References, contact: VH_PG_contact, number: int) -> Named:
    what = f"contact {number}"
    between = [references.body(side, f"a side of {what}") for side in (contact.first, contact.second)]
    if None in between:
        references.complain(f"{what} lacks a side. Choose both, or remove it.")
    avoid = contact.avoid if contact.avoid == (contact.response in ("PASS", "EVENT")) else None
    document = plain_keys(contact, Contact) | {"between": between, "avoid": avoid}
    return references.named(what, given_only(document, CONTACT_KEYS))


def cost_value(settings: Any) -> str | float:
    return "never" if settings.never else without_point(as_typed(settings.cost))


def label_document(references: References, label: VH_PG_label) -> Named:
    what = f"ground label '{tidy(label.name)}'"
    document: Document = {}
    for cover in label.covers:
        by = cover.by.lower()
        if not (chosen := getattr(cover, by)):
            continue
        if by in ("place", "object"):
            chosen = getattr(references, by)(chosen, f"the {by} of {what}")
        document.setdefault(by, []).append(getattr(chosen, "name", chosen))
    if not document:
        references.complain(f"{what} covers nothing. Give it a material, an object, an attribute or a place.")
    return references.named(what, document | {"cost": cost_value(label)} | plain_keys(label, GroundLabel))


def replay_document(references: References, replay: VH_PG_replay, what: str) -> Named:
    document = {
        "file": references.file(replay.file, what),
        "unit": None if replay.unit == "AUTO" else replay.unit.lower(),
        "first": replay.first if replay.use_first else None,
        "columns": _listed(replay.columns),
        "only": _listed(replay.only),
    }
    order = "file", "unit", "fps", "first", "columns", "only", "offset", "turn"
    return references.named(what, given_only(document | plain_keys(replay, Replay), order))


def _listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]


def direction_document(references: References, settings: Any) -> Any:
    lines = [_sightline(references, each, row) for row, each in enumerate(settings.sightlines, 1)]
    densities = dict(_density(references, each, row) for row, each in enumerate(settings.densities, 1))
    references.check_names((each.place.name for each in settings.densities if each.place), "a density", "densities")
    document = given_only({"keep_clear": lines, **plain_keys(settings, Direction), "density": densities})
    return references.named("Direction", document) if document else None


def _sightline(references: References, line: VH_PG_sightline, row: int) -> Any:
    what = f"line {row} to keep clear"
    if not (hero := references.body(line.hero, f"the hero of {what}")):
        references.complain(f"{what} has no hero. Choose an object or a group.")
    return references.named(what, given_only({"hero": hero} | plain_keys(line, Sightline)))


def _density(references: References, density: VH_PG_density, row: int) -> tuple[str | None, Any]:
    what = f"density {row}"
    if not density.place:
        references.complain(f"{what} has no place. Choose one.")
    elif not (density.use_most or density.use_target):
        references.complain(f"{what} has no figure. Tick Most or Target.")
    return references.place(density.place, f"the place of {what}"), references.named(what, plain_keys(density, Density))
