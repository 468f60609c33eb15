"""The `objects` and `contacts` of a shot file."""

from dataclasses import replace
from typing import Any

from yaml import Node, ScalarNode, SequenceNode

from ...base.names import fold
from ...behaviour.registry import entries
from ...behaviour.scope import Scope
from ...shot.settings import keys_of
from ...shot.things import CAR_SIZE, TRIGGERS, Contact, Door, Key, Thing
from ...yaml_io.fields import Fields, is_blank
from .places import need_scene
from .settings import Readers, read_settings

THING_KEYS = keys_of(
    Thing,
    *("object", "size", "round", "ball", "at", "turn", "keys", "colour", "kind", "trigger", "active", "show", "fixed"),
    *("door", "replay"),
)
_MADE_ONLY = ("size", "round", "ball", "at", "turn", "keys", "colour", "replay")
_READ_FIRST = ("round", "ball", "active", "show", "fixed", "title", "description")
_READ_LAST = ("size", "colour", "trigger", "kind")
DOOR_KEYS = keys_of(Door, "slide", "swing", "opens_for", "opens_on", "seconds", "stay", "knob")
CONTACT_KEYS = keys_of(Contact, "between", "response", "avoid")


def read_things(fields: Fields, node: Node | None, scope: Scope, has_scene: bool) -> tuple[Thing, ...]:
    pairs = fields.pairs(node, "objects")
    names = {key.value.strip(): key.value.strip() for key, _ in pairs}
    things = [_thing(fields, key, value, scope, names, has_scene) for key, value in pairs]
    for number, ((key, _), thing) in enumerate(zip(pairs, things)):
        if thing.object and any(fold(other.object or "") == fold(thing.object) for other in things[:number]):
            fields.complain(key, f"the scene's object '{thing.object}' is listed twice. Keep one of them.")
    return tuple(each for thing in things for each in _one_for_each_trail(thing))


def _one_for_each_trail(thing: Thing) -> list[Thing]:
    if not thing.replay:
        return [thing]
    return [replace(thing, replay=replace(thing.replay, trails=(trail,))) for trail in thing.replay.trails]


def _replayed(fields: Fields, given: dict[str, Node], what: str) -> dict[str, Any]:
    from .replays import FASTEST_VEHICLE, MOST_VEHICLES, read_replay  # it needs numpy

    for word in ("at", "turn", "keys", "door"):
        if word in given:
            fields.complain(given[word], f"{what} moves as its `replay` says. Remove `{word}`.")
    replay = read_replay(fields, given["replay"], FASTEST_VEHICLE)
    if replay and len(replay.trails) > MOST_VEHICLES:
        cause = f"{len(replay.trails):,} vehicles is past the limit of {MOST_VEHICLES}"
        fields.complain(given["replay"], f"{cause}. Choose some with `only`, or shorten the file.")
    return {"replay": replay, "size": CAR_SIZE}


def _thing(fields: Fields, key: ScalarNode, node: Node, scope: Scope, names: dict[str, str], has_scene: bool) -> Thing:
    name = fields.text(key, "an object's name")
    what = f"object '{name}'"
    only_object = isinstance(node, ScalarNode) and not is_blank(node)
    given = {"object": node} if only_object else fields.record(node, what, THING_KEYS)
    values = read_settings(fields, Thing, given, _READ_FIRST, but=_READ_LAST)
    if values.get("ball"):
        values["round"] = True
    made = [word for word in _MADE_ONLY if word in given]
    if "object" in given or not made:
        values["object"] = fields.text(given["object"], "object") if "object" in given else name
        need_scene(fields, key, what, has_scene)
        for word in made:
            fields.complain(given.pop(word), f"{what} gets its {word} from the scene. Remove `{word}`, or `object`.")
    else:
        values |= _replayed(fields, given, what) if "replay" in given else {"keys": _keys(fields, node, given, what)}
    values |= read_settings(fields, Thing, {word: given[word] for word in _READ_LAST if word in given})
    if values.get("trigger") or values.get("kind") == TRIGGERS:
        values = {"kind": TRIGGERS, "show": False} | values | {"trigger": True}
        scope.give("event", name)
    if "door" in given:
        values["door"] = _door(fields, given["door"], scope, names)
        if isinstance(values["door"].knob, str) and "object" not in values:
            fields.complain(given["door"], f"{what} is made by the shot, so it has no child. Write `knob: [x, y, z]`.")
    return Thing(name, origin=fields.where(key), **values)


def _keys(fields: Fields, node: Node, given: dict[str, Node], what: str) -> tuple[Key, ...]:
    yaw = fields.number(given["turn"], "turn") if "turn" in given else None
    keys = []
    for frame, value in fields.pairs(given.get("keys"), "keys"):
        has_yaw = isinstance(value, SequenceNode) and len(value.value) == 4
        x, y, z, *own = fields.numbers(value, "a key", "coordinate", "[x, y, z, turn]" if has_yaw else "[x, y, z]")
        keys.append(Key(fields.number(frame, "a key's frame", "key frame"), (x, y, z), own[0] if own else yaw))
    if bool(keys) == ("at" in given):
        fields.complain(node, f"{what} needs either `at: [x, y, z]`, or `keys` such as {{1: [x, y, z]}}. Give one.")
    if "at" in given:
        return (Key(0, fields.point(given["at"], "at"), yaw),)
    return tuple(sorted(keys, key=lambda key: key.frame))


def _door(fields: Fields, node: Node, scope: Scope, names: dict[str, str]) -> Door:
    given = fields.record(node, "a door", DOOR_KEYS)
    own: Readers = {
        "opens_for": lambda opener: fields.lookup(opener, "object", names),
        "opens_on": lambda event: scope.need("event", fields.text(event, "opens_on"), event, fields),
        "knob": lambda knob: (fields.text if isinstance(knob, ScalarNode) else fields.point)(knob, "knob"),
    }
    values = read_settings(fields, Door, given, DOOR_KEYS, own)
    by_hand = "swing" in given or "knob" in given
    for either in (("slide", "swing"), ("opens_for", "opens_on"))[: 1 if by_hand else 2]:
        if given.keys().isdisjoint(either):
            fields.complain(node, f"the door lacks `{either[0]}` or `{either[1]}`. Add one, or key the object instead.")
    return Door(**values)


def read_contacts(fields: Fields, node: Node, scope: Scope) -> tuple[Contact, ...]:
    def callback(name: Node) -> str | None:
        return entry.name if (entry := fields.lookup(name, "callback", entries("callback"))) else None

    contacts = []
    bodies = {name: name for name in scope.bodies}
    for item in fields.items(node, "contacts"):
        given = fields.record(item, "a contact", CONTACT_KEYS, needs=("between",))
        pair = given.get("between")
        if not (isinstance(pair, SequenceNode) and len(pair.value) == 2):
            if pair:
                fields.complain(pair, "`between` must name two groups, objects or kinds. Write [one, other].")
            continue
        first, second = (fields.lookup(name, "group, object or kind", bodies) or "" for name in pair.value)
        values = read_settings(fields, Contact, given, ("response", "event", "call"), {"call": callback})
        response = values.get("response", Contact.response)
        values.setdefault("avoid", response in ("slide", "block", "push"))
        event = values.get("event", second if response == "event" else None)
        values["event"] = scope.give("event", event) if event else None
        contacts.append(Contact(first, second, origin=fields.where(item), **values))
    return tuple(contacts)
