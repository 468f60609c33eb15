"""A group's settings become its entry in `groups`."""

from functools import partial
from pathlib import Path
from typing import Any

from ...base.errors import InputError, suggest
from ...behaviour.library import presets
from ...shot.model import MANNEQUIN, Character, Group, Senses
from ...shotfile.readers.groups import NOT_BESIDE_REPLAY
from ...shotfile.writing import Document, Named, gait_value, given_only, span_value, without_point
from ...yaml_io.fields import tidy
from ..nodes.writer import Owned, Writer, without_owners
from ..props.groups import VH_PG_group, behaviour_fields, has_gait
from ..props.settings import plain_keys
from ..scene.place_objects import typed_span
from .arguments import arguments_document, calls_document
from .characters import read_cast
from .gaits import read_gait
from .names import References, seeded
from .text_blocks import script_document
from .things import cost_value, replay_document

_ORDER = (
    *("name", "seeded_as", "replay", "count", "spawn", "goal", "do", "behaviour", "with", "script", "exit"),
    *("arrive_on", "speed", "rate", "party", "costs", "senses", "data", "group_data", "controllers", "strategy"),
    *("radius", "start", "character", "gait", "age"),
)


def group_document(
    references: References, group: VH_PG_group, seed_name: str, characters: dict[str, Character]
) -> Named:
    """Return a group's entry, and add those who play it to `characters`."""
    what = f"group '{tidy(group.name)}'"
    document: Document = {"name": tidy(group.name)} | seeded(group.name, seed_name) | plain_keys(group, Group)
    if group.replays:
        document |= dict.fromkeys(NOT_BESIDE_REPLAY)
        document["replay"] = replay_document(references, group.replay, f"the replay of {what}")
    else:
        document |= _simulated(references, group, what)
        if group.sets_speed and has_gait(group):
            document.setdefault("speed", span_value(*Group.speed))
    find = partial(references.file, owner=f"the gait of {what}")
    document["gait"] = gait_value(
        read_gait(group.gait, False, find, lambda cause: references.complain(f"{what} {cause}"))
    )
    cast = read_cast(group, references.origin, references.mistakes)
    characters |= {character.name: character for character, _ in cast if character != MANNEQUIN}
    weights = {character.name: without_point(weight) for character, weight in cast}
    document["character"] = None if weights == {MANNEQUIN.name: 1} else weights
    return references.named(what, given_only(document, _ORDER))


def _simulated(references: References, group: VH_PG_group, what: str) -> Document:
    if not group.spawn:
        references.complain(f"{what} has no spawn. Choose the place where it starts.")
    spawn = references.place(group.spawn, f"the spawn of {what}")
    goal, behaviour = _destination(references, group, "goal", what), _behaviour(references, group, what)
    references.check_names((each.name for each in group.variables), f"a variable of {what}", f"variables of {what}")
    references.check_names((cost.label for cost in group.costs), f"a cost's label in {what}", f"costs of {what}")
    return {
        "spawn": spawn,
        "goal": goal,
        **({"do": behaviour} if goal else behaviour),  # `behaviour` cannot stand beside `goal`
        "script": script_document(references, group.script),
        "exit": _destination(references, group, "exit", what),
        "costs": {tidy(cost.label): cost_value(cost) for cost in group.costs},
        "senses": plain_keys(group, Senses),
        "data": _variables(group, shared=False),
        "group_data": _variables(group, shared=True),
        "controllers": calls_document(references, group.controllers, "controller", what),
        "strategy": calls_document(references, group.strategies, "strategy", what),
    }


def _destination(references: References, group: VH_PG_group, role: str, what: str) -> Any:
    first, others = getattr(group, role), getattr(group, f"more_{role}s")
    if not any(share.place for share in others):
        return references.place(first, f"the {role} of {what}")
    weighted = [(first, getattr(group, f"{role}_weight")), *((share.place, share.weight) for share in others)]
    return references.shares(weighted, f"the {role} of {what}")


def _variables(group: VH_PG_group, shared: bool) -> Document:
    chosen = [each for each in group.variables if each.shared == shared]
    return {tidy(each.name): span_value(*typed_span(each.value_min, each.value_max)) for each in chosen}


def _behaviour(references: References, group: VH_PG_group, what: str) -> Document:
    if group.behaviour == "NONE":
        return {}
    owner = f"the behaviour of {what}"
    source: Named | Path | str | None = group.preset
    if group.behaviour == "NODES":
        source = _tree(references, group.tree, what)
    elif group.behaviour == "FILE":
        source = references.file(group.file, owner)
    elif not group.preset:
        references.complain(f"{what} has no preset. Choose one, or set its Behaviour to None.")
    elif group.preset not in presets():
        references.complain(f"{what} uses the unknown preset '{group.preset}'. {suggest(group.preset, presets())}")
    parameters = behaviour_fields(group) or []
    sorts = {parameter.name: parameter.sort for parameter in parameters}
    taken = [argument for argument in group.arguments if sorts.get(argument.name) == argument.sort]
    return given_only({"behaviour": source, "with": arguments_document(references, taken, parameters, owner)})


def _tree(references: References, tree: Any, what: str) -> Named | None:
    if tree is None:
        references.complain(f"{what} has no node tree. Choose one, press New, or set its Behaviour to None.")
        return None
    writer = Writer()
    try:
        document = writer.behaviour(tree)
    except InputError as error:
        references.mistakes += error.mistakes
        return None
    for node, mistake in writer.mistakes:
        references.mistakes.append(f"{references.origin}, {_node_title(node)}: {mistake}")
    for obj in sorted(writer.objects, key=lambda obj: obj.name):
        references.target(obj, f"an object in node tree '{tree.name}'")
    return references.named(f"node tree '{tree.name}'", _by_node(references, document))


def _node_title(node: Any) -> str:
    return f"node '{node.draw_label()}' in '{node.id_data.name.lstrip('.')}'"


def _by_node(references: References, value: Any) -> Any:
    """Name each part after the node that gives it."""
    if isinstance(value, Owned):
        return references.named(_node_title(value.node), _by_node(references, value.value))
    if isinstance(value, list):
        return [_by_node(references, each) for each in value]
    if not isinstance(value, dict):
        return value
    owned = {key: Owned(each, key.node) if isinstance(key, Owned) else each for key, each in value.items()}
    return {without_owners(key): _by_node(references, each) for key, each in owned.items()}
