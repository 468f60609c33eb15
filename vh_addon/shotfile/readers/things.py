"""The `objects` and `contacts` of a shot file."""

from dataclasses import replace
from typing import Any

from yaml import Node, ScalarNode, SequenceNode

from ...base.names import fold
from ...behaviour.registry import entries
from ...behaviour.scope import Scope
from ...shot.things import OBJECTS, RESPONSES, TRIGGERS, Contact, Door, Key, Thing
from ...yaml_io.fields import Fields, is_blank
from .places import need_scene

THING_KEYS = (
    "object",
    "size",
    "round",
    "ball",
    "at",
    "turn",
    "keys",
    "colour",
    "kind",
    "trigger",
    "active",
    "show",
    "fixed",
    "door",
    "replay",
    "title",
    "description",
)
_MADE_ONLY = ("size", "round", "ball", "at", "turn", "keys", "colour", "replay")
_CAR = (4.4, 1.8, 1.5)
DOOR_KEYS = ("slide", "swing", "opens_for", "opens_on", "seconds", "stay", "knob")
CONTACT_KEYS = ("between", "response", "avoid", "event", "call")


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
    return {"replay": replay, "size": _CAR}


def _thing(fields: Fields, key: ScalarNode, node: Node, scope: Scope, names: dict[str, str], has_scene: bool) -> Thing:
    name = fields.text(key, "an object's name")
    what = f"object '{name}'"
    given: dict[str, Node] = (
        {"object": node}
        if isinstance(node, ScalarNode) and not is_blank(node)
        else fields.record(node, what, THING_KEYS)
    )
    values: dict[str, Any] = {
        flag: fields.flag(given[flag], flag) for flag in ("round", "ball", "active", "show", "fixed") if flag in given
    }
    if values.get("ball"):
        values["round"] = True
    values |= {word: fields.prose(given[word], word) for word in ("title", "description") if word in given}
    made = [word for word in _MADE_ONLY if word in given]
    if "object" in given or not made:
        values["object"] = fields.text(given["object"], "object") if "object" in given else name
        need_scene(fields, key, what, has_scene)
        for word in made:
            fields.complain(given[word], f"{what} gets its {word} from the scene. Remove `{word}`, or `object`.")
    else:
        values |= _replayed(fields, given, what) if "replay" in given else {"keys": _keys(fields, node, given, what)}
        if "size" in given:
            values["size"] = tuple(fields.numbers(given["size"], "size", "size", "[length, width, height]"))
        if "colour" in given:
            values["colour"] = tuple(fields.numbers(given["colour"], "colour", "chance", "[red, green, blue]"))
    trigger = "trigger" in given and fields.flag(given["trigger"], "trigger")
    kind = fields.text(given["kind"], "kind") if "kind" in given else TRIGGERS if trigger else OBJECTS
    if trigger or fold(kind) == TRIGGERS:
        values |= {"trigger": True, "show": values.get("show", False)}
        scope.give("event", name)
    if "door" in given:
        values["door"] = _door(fields, given["door"], scope, names)
        if isinstance(values["door"].knob, str) and "object" not in values:
            fields.complain(given["door"], f"{what} is made by the shot, so it has no child. Write `knob: [x, y, z]`.")
    return Thing(name, kind=fold(kind), origin=fields.where(key), **values)


def _keys(fields: Fields, node: Node, given: dict[str, Node], what: str) -> tuple[Key, ...]:
    turn = fields.number(given["turn"], "turn") if "turn" in given else None
    keys = []
    for frame, value in fields.pairs(given.get("keys"), "keys"):
        turned = isinstance(value, SequenceNode) and len(value.value) == 4
        x, y, z, *own = fields.numbers(value, "a key", "coordinate", "[x, y, z, turn]" if turned else "[x, y, z]")
        keys.append(Key(fields.number(frame, "a key's frame", "key frame"), (x, y, z), own[0] if own else turn))
    if bool(keys) == ("at" in given):
        fields.complain(node, f"{what} needs either `at: [x, y, z]`, or `keys` such as {{1: [x, y, z]}}. Give one.")
    if "at" in given:
        return (Key(0, fields.point(given["at"], "at"), turn),)
    return tuple(sorted(keys, key=lambda key: key.frame))


def _door(fields: Fields, node: Node, scope: Scope, names: dict[str, str]) -> Door:
    given, door = fields.record(node, "a door", DOOR_KEYS), Door()
    if "slide" in given:
        door = replace(door, slide=fields.point(given["slide"], "slide"))
    if "swing" in given:
        door = replace(door, swing=fields.number(given["swing"], "swing", "turn"))
    if "opens_for" in given:
        door = replace(door, opens_for=fields.lookup(given["opens_for"], "object", names))
    if "opens_on" in given:
        event = given["opens_on"]
        door = replace(door, opens_on=scope.need("event", fields.text(event, "opens_on"), event, fields))
    if "seconds" in given:
        door = replace(door, seconds=fields.number(given["seconds"], "seconds", "door seconds"))
    if "stay" in given:
        door = replace(door, stay=fields.number(given["stay"], "stay", "seconds"))
    if knob := given.get("knob"):
        door = replace(door, knob=(fields.text if isinstance(knob, ScalarNode) else fields.point)(knob, "knob"))
    by_hand = "swing" in given or "knob" in given
    for either in (("slide", "swing"), ("opens_for", "opens_on"))[: 1 if by_hand else 2]:
        if given.keys().isdisjoint(either):
            fields.complain(node, f"the door lacks `{either[0]}` or `{either[1]}`. Add one, or key the object instead.")
    return door


def read_contacts(fields: Fields, node: Node, scope: Scope) -> tuple[Contact, ...]:
    contacts, bodies = [], {name: name for name in scope.bodies}
    for item in fields.items(node, "contacts"):
        given = fields.record(item, "a contact", CONTACT_KEYS, needs=("between",))
        pair = given.get("between")
        if not (isinstance(pair, SequenceNode) and len(pair.value) == 2):
            if pair:
                fields.complain(pair, "`between` must name two groups, objects or kinds. Write [one, other].")
            continue
        first, second = (fields.lookup(name, "group, object or kind", bodies) or "" for name in pair.value)
        response = "slide"
        if "response" in given:
            response = fields.lookup(given["response"], "response", {name: name for name in RESPONSES}) or response
        event = fields.text(given["event"], "event") if "event" in given else second if response == "event" else None
        called = fields.lookup(given["call"], "callback", entries("callback")) if "call" in given else None
        avoid = fields.flag(given["avoid"], "avoid") if "avoid" in given else response in ("slide", "block", "push")
        event = scope.give("event", event) if event else None
        contacts.append(
            Contact(first, second, response, event, called.name if called else None, avoid, fields.where(item))
        )
    return tuple(contacts)
