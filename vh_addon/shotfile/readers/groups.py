"""The `groups` of a shot file."""

from functools import partial
from typing import Any

from yaml import MappingNode, Node, ScalarNode

from ...base.names import fold
from ...behaviour.imports import read_behaviour
from ...behaviour.reader import Reader
from ...shot.limits import Span
from ...shot.model import MANNEQUIN, Character, Group, Senses, radius_for
from ...shot.operations import Call, Compound, Operation
from ...shot.settings import keys_of
from ...yaml_io.fields import Fields
from .characters import read_cast, read_gait
from .idles import read_idles
from .places import read_cost
from .settings import Readers, read_record, read_settings

GROUP_KEYS = keys_of(
    Group,
    *("name", "count", "character", "spawn", "goal", "speed", "radius", "height", "exit", "do", "kind", "active"),
    *("show", "rate", "start", "party", "costs", "senses", "data", "group_data", "controllers", "strategy"),
    *("behaviour", "with", "replay", "script", "arrive_on", "output", "gait"),
)
_BESIDE_REPLAY = (
    *("name", "seeded_as", "replay", "character", "radius", "height"),
    *("kind", "active", "show", "start", "output", "gait", "age", "attention", "idles"),
)
NOT_BESIDE_REPLAY = [key for key in GROUP_KEYS if key not in _BESIDE_REPLAY]


def group_records(fields: Fields, node: Node | None) -> list[tuple[Node, dict[str, Node]]]:
    items = fields.items(node, "groups") if node else []
    return [(item, fields.record(item, "a group", GROUP_KEYS, needs=_needs(item))) for item in items]


def _needs(item: Node) -> tuple[str, ...]:
    replays = isinstance(item, MappingNode) and any(fold(str(key.value)) == "replay" for key, _ in item.value)
    return ("name", "replay") if replays else ("name", "count", "spawn")


def read_group(reader: Reader, item: Node, given: dict[str, Node], characters: dict[str, Character]) -> Group | None:
    fields, scope = reader.fields, reader.scope
    own: Readers = {
        "name": lambda node: fields.text(node, "the name"),
        "spawn": lambda node: fields.lookup(node, "place", scope.places),
        "character": lambda node: read_cast(fields, node, characters),
        "gait": partial(read_gait, fields),
        "idles": partial(read_idles, fields),
        "costs": partial(_costs, reader),
        "senses": lambda node: Senses(**read_record(fields, Senses, node, "senses")),
        "data": partial(_variables, reader, "data"),
        "group_data": partial(_variables, reader, "group_data"),
        "controllers": partial(reader.calls, "controller"),
        "strategy": partial(reader.calls, "strategy"),
    }
    values: dict[str, Any] = {"name": ""} | read_settings(fields, Group, given, own=own)
    values["cast"] = values.pop("character", ((characters[MANNEQUIN.name], 1.0),))
    has_gait = "gait" in given or "age" in given or any(character.gait for character, _ in values["cast"])
    values["speed_follows_gait"] = has_gait and given.keys().isdisjoint(("speed", "replay"))
    if "arrive_on" in values:  # it becomes an argument of `go_to`, and those are floats
        values["arrive_on"] = tuple(map(float, values["arrive_on"]))
    data, shared = (values.get(key, ()) for key in ("data", "group_data"))
    for name in dict(data).keys() & dict(shared).keys():
        fields.complain(given["group_data"], f"'{name}' is in `data` too. Keep it in one of them.")
    if heights := [span for each, _ in values["cast"] if (span := values.get("height") or each.height)]:
        values.setdefault("radius", radius_for(max(high for _, high in heights)))
    scope.library.begin_group()
    values |= _replayed(fields, given) if "replay" in given else _purpose(reader, given, values.get("arrive_on"))
    values["data"] = (*data, *(pair for pair in scope.library.variables.items() if pair[0] not in dict(data + shared)))
    return Group(origin=fields.where(item), **values) if values.get("spawn") and "count" in values else None


def _costs(reader: Reader, node: Node) -> tuple[tuple[str | None, float], ...]:
    fields, labels = reader.fields, {name: name for name in reader.scope.labels}
    pairs = fields.pairs(node, "costs")
    return tuple((fields.lookup(name, "label", labels), read_cost(fields, cost)) for name, cost in pairs)


def _variables(reader: Reader, what: str, node: Node) -> tuple[tuple[str, Span], ...]:
    return tuple(
        (reader.scope.give("variable", name.value), reader.fields.span(amount, f"'{name.value}'", (-1e9, 1e9)))
        for name, amount in reader.fields.pairs(node, what)
    )


def _replayed(fields: Fields, given: dict[str, Node]) -> dict[str, Any]:
    from .replays import FASTEST_PERSON, bounds_place, read_replay  # it needs numpy

    for key, value in given.items():
        if key in NOT_BESIDE_REPLAY:
            fields.complain(value, f"a group with `replay` does only what its file says. Remove `{key}`.")
    replay = read_replay(fields, given["replay"], FASTEST_PERSON)
    return {"replay": replay, "count": len(replay.trails), "spawn": bounds_place(replay)} if replay else {}


def _purpose(reader: Reader, given: dict[str, Node], arrive_on: Span | None) -> dict[str, Any]:
    """`goal`, `do`, `script` and `exit`, in that order, are one sequence. A single goal alone needs no behaviour."""
    if "with" in given and "behaviour" not in given:
        reader.fields.complain(given["with"], "`with` gives arguments to a behaviour. Add `behaviour`, or remove it.")
    for key in given.keys() & {"goal", "do"} if "behaviour" in given else ():
        reader.fields.complain(given[key], f"`behaviour` stands in place of `{key}`. Remove one of them.")
    plain = {}
    if given.keys().isdisjoint(("do", "exit", "behaviour", "script")) and isinstance(given.get("goal"), ScalarNode):
        plain = {"goal": reader.fields.lookup(given["goal"], "place", reader.scope.places)}
        if not arrive_on:
            return plain
    if arrive_on and given.keys().isdisjoint(("goal", "exit")):
        remedy = "Add one, or give `arrive_on` to `go_to`, `follow_path` or `formation`."
        reader.fields.complain(given["arrive_on"], f"`arrive_on` times the walk to a `goal` or an `exit`. {remedy}")
    timed = {"arrive_on": arrive_on} if arrive_on else {}
    parts: list[Operation] = []
    if "goal" in given:
        parts.append(_going(reader, given["goal"], **timed))
    if "do" in given:
        parts.append(reader.operation(given["do"]))
    if "behaviour" in given:
        parts.append(read_behaviour(reader, given["behaviour"], given.get("with")))
    if "script" in given:
        parts.append(reader.operation(given["script"]))
    if "exit" in given:
        way_out = _going(reader, given["exit"], through=True, **({} if "goal" in given else timed))
        parts += [way_out, Call("leave", (), way_out.origin)]
    return plain | {"do": parts[0] if len(parts) == 1 else Compound("do", tuple(parts))} if parts else {}


def _going(reader: Reader, place: Node, **more: Any) -> Call:
    call = reader.call("operation", "go_to", place, place=place)
    return Call("go_to", tuple((dict(call.arguments) | more).items()), call.origin)
