"""`situations:` becomes a Graph."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from yaml import Node

from ..shot.operations import NEVER, Graph, Situation
from .checks import graph_mistakes
from .machine_reader import has_empty_when, read_names

if TYPE_CHECKING:
    from .reader import Reader

GRAPH_KEYS = ("prefer",)
SITUATION_KEYS = ("help", "when", "at_least", "do", "always", "next", "start", "end", "situations", *GRAPH_KEYS)
PREFERENCES = {"first": False, "strongest": True}


def read_graph(reader: "Reader", given: Mapping[str, Node]) -> Graph | None:
    fields = reader.fields
    named = read_names(fields, given["situations"], "situation")
    names = {name: name for name, _, _ in named}
    situations, starts, sound = [], {}, True
    for name, key, value in named:
        before = fields.complaints
        own = fields.record(value, f"situation '{name}'", SITUATION_KEYS)
        successors = [fields.lookup(item, "situation", names) for item in fields.one_or_more(own.get("next"))]
        if "start" in own:
            starts[name] = fields.flag(own["start"], "start")
        sound &= fields.complaints == before
        if "prefer" in own and "situations" not in own:
            fields.complain(own["prefer"], "`prefer` belongs beside `situations`. Move or remove it.")
        unsaid = NEVER if has_empty_when(fields, value) else None
        situations.append(
            Situation(
                name,
                reader.condition(own["when"]) if "when" in own else unsaid,
                fields.number(own["at_least"], "at_least", (0.001, 1)) if "at_least" in own else Situation.at_least,
                reader.operation(own.get("do")),
                reader.operation(own.get("always")),
                tuple(dict.fromkeys(filter(None, successors))) if "next" in own else None,
                read_graph(reader, own) if "situations" in own else None,
                end="end" in own and fields.flag(own["end"], "end"),
                origin=fields.where(key),
            )
        )
    if not situations:
        return None
    unmarked_start = not any(starts.values())
    graph = Graph(
        tuple(replace(each, start=starts.get(each.name, unmarked_start)) for each in situations),
        "prefer" in given and bool(fields.lookup(given["prefer"], "preference", PREFERENCES)),
    )
    keys = {name: key for name, key, _ in named}
    for name, mistake in graph_mistakes(graph) if sound else ():
        fields.complain(keys[name], mistake)
    return graph
