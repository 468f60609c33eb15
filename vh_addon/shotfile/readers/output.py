"""The `output` of a shot file."""

from typing import Any

from yaml import Node

from ...shot.output import ACTIONS, DETAILS, MODES, TOLERANCES, Output
from ...yaml_io.fields import Fields

OUTPUT_KEYS = ("mode", "rigs", "promote", "poses", "tolerance", "detail")


def read_output(fields: Fields, node: Node, agents: int | None) -> Output:
    """`agents` is how many the shot has, if that is known."""
    given, values = fields.record(node, "output", OUTPUT_KEYS), dict[str, Any]()
    if "mode" in given:
        values["mode"] = read_mode(fields, given["mode"])
    for key, limit in (("rigs", "count"), ("poses", "poses")):
        if key in given:
            values[key] = int(fields.number(given[key], key, limit, whole=True))
    if "promote" in given:
        values["promote"] = _read_agents(fields, given["promote"], agents)
    for key, limits in (("tolerance", TOLERANCES), ("detail", DETAILS)):
        if key in given:
            values[key] = fields.number(given[key], key, limits)
    return Output(**values)


def read_mode(fields: Fields, node: Node) -> str:
    return fields.lookup(node, "output mode", {mode: mode for mode in MODES}) or ACTIONS


def _read_agents(fields: Fields, node: Node, agents: int | None) -> tuple[int, ...]:
    found = {int(fields.number(item, "an id", "count", whole=True)): item for item in fields.one_or_more(node)}
    for agent, item in found.items():
        if agents and agent >= agents:
            fields.complain(item, f"there is no agent {agent} to promote. Ids run from 0 to {agents - 1}.")
    return tuple(sorted(found))
