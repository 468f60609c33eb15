"""Setting up a shot file's group in a scene. What it does in `do` or in an inline behaviour becomes a node tree."""

from functools import partial
from typing import Any

from ...base.files import find_file
from ...base.names import fold
from ...behaviour.library import SUFFIXES, presets
from ...behaviour.reader import as_word
from ...shot.model import Character, Group
from ...shot.operations import Call
from ...shotfile.readers.groups import NOT_BESIDE_REPLAY
from ...shotfile.writing import Document, plain_value, with_scalars
from ..nodes.documents import document_to_tree
from ..nodes.edits import quietly
from ..nodes.wiring import levels, own_nodes
from ..props.argument_values import fit_arguments, set_values
from ..props.gaits import fill_gait
from ..props.groups import VH_PG_group, has_gait
from ..props.settings import fill_settings
from ..props.signatures import entry_fields
from ..shot.text_blocks import script_text
from ..utils.blend_paths import blend_path
from .import_set import fill_cost, fill_replay
from .import_source import ShotSource, record

_PLACES = ("place", "places")
_NAMING = (*_PLACES, "target", "body", "condition", "operation", "any")


def import_groups(source: ShotSource, keys: dict[Character, int]) -> None:
    """Add the shot's groups to the scene. `keys` has the key of each character."""
    for group in source.shot.groups:  # first, as any may name any other
        added = source.scene.vh.groups.add()
        added.name, added.seeded_as = group.name, group.seed_name
        fill_settings(added, group, but=NOT_BESIDE_REPLAY if group.replay else ())
    for added, group in zip(source.scene.vh.groups, source.shot.groups):
        _fill_group(source, group, added, keys)


def _fill_group(source: ShotSource, group: Group, settings: VH_PG_group, keys: dict[Character, int]) -> None:
    written = source.group(group)
    for character, weight in group.cast if "character" in written else ():
        member = settings.cast.add()
        member.key, member.weight = keys[character], weight
    fill_gait(settings.gait, group.gait)
    if "speed" in written and has_gait(settings):
        settings.sets_speed = True
    if group.replay:
        settings.replays = True
        fill_replay(settings.replay, group.replay, record(written["replay"]))
        return
    settings.spawn = source.place_objects[fold(group.spawn.name)]
    fill_settings(settings, group.senses)
    for label, cost in group.costs:
        settings.costs.add().label = label
        fill_cost(settings.costs[-1], cost)
    # The model's `data` also holds the variables that its behaviours declare.
    own = [(pair, False) for pair in group.data if pair[0] in record(written.get("data"))]
    for (name, (low, high)), shared in (*own, *((pair, True) for pair in group.group_data)):
        variable = settings.variables.add()
        variable.name, variable.value_min, variable.value_max, variable.shared = name, low, high, shared
    for role in written.keys() & {"goal", "exit"}:
        _fill_destination(source, settings, role, written[role])
    _fill_calls(source, group, settings.controllers, "controller", group.controllers)
    _fill_calls(source, group, settings.strategies, "strategy", group.strategy)
    _fill_behaviour(source, group, settings, written)
    settings.script = script_text(f"{group.name} script", written.get("script"))


def _fill_destination(source: ShotSource, settings: VH_PG_group, role: str, value: Any) -> None:
    names = value if isinstance(value, list) else [value]
    pairs = value.items() if isinstance(value, dict) else [(name, 1) for name in names]
    weighted = [(source.place_objects[fold(str(name))], float(weight)) for name, weight in pairs]
    if len(weighted) > 1 or not isinstance(value, dict | list):  # a list of one is a choice, and not a plain goal
        setattr(settings, role, weighted[0][0])
        setattr(settings, f"{role}_weight", weighted.pop(0)[1])
    for place, weight in weighted:
        share = getattr(settings, f"more_{role}s").add()
        share.place, share.weight = place, weight


def _fill_calls(source: ShotSource, group: Group, settings: Any, role: str, calls: tuple[Call, ...]) -> None:
    for call in calls:
        added, fields = settings.add(), entry_fields(role, call.entry) or []
        added.name, values = call.entry, {name: plain_value(value) for name, value in call.arguments}
        fit_arguments(added.arguments, fields)
        given = {each.name: values[each.name] for each in fields if values.get(each.name, each.default) != each.default}
        _fill_arguments(source, group, added.arguments, given)


def _fill_arguments(source: ShotSource, group: Group, arguments: Any, values: Document) -> None:
    def renamed(name: str, value: Any) -> Any:
        def present_name(word: Any) -> Any:
            target_of = None if arguments[name].sort in _PLACES else group
            obj = source.resolve(word, target_of) if isinstance(word, str) else None
            return obj.name if obj else word

        if arguments[name].sort in ("condition", "operation") and isinstance(value, dict):  # its keys are vocabulary
            return {key: with_scalars(each, present_name) for key, each in value.items()}
        return with_scalars(value, present_name) if arguments[name].sort in _NAMING else value

    set_values(arguments, {name: renamed(name, value) for name, value in values.items() if name in arguments})


def _fill_behaviour(source: ShotSource, group: Group, settings: VH_PG_group, written: Document) -> None:
    if record(written.get("do")).keys() in ({"behaviour"}, {"behaviour", "with"}):  # as an export writes after a goal
        written = record(written["do"])
    use = {"do": written["do"]} if "do" in written else written.get("behaviour")
    if isinstance(use, dict):
        settings.tree = document_to_tree(use, group.name, partial(source.resolve, group=group), source.path.parent)
        _prefer_places(source, settings.tree)
    elif use and str(use).casefold().endswith(SUFFIXES):
        found = find_file(source.path.parent, use)
        settings.file, settings.behaviour = blend_path(found.resolve()) if found else use, "FILE"
    elif use:
        settings.preset, settings.behaviour = as_word(use) if as_word(use) in presets() else fold(use), "PRESET"
    _fill_arguments(source, group, settings.arguments, record(written.get("with")))


def _prefer_places(source: ShotSource, tree: Any) -> None:
    """Where a place and an object share a name, a value that can only be a place means the place."""
    things, places = source.thing_objects, source.place_objects
    twins = {things[name]: places[name] for name in things.keys() & places.keys()}
    values = (value for level in levels(tree) for node in own_nodes(level) for value in node.settings)
    with quietly():
        for holder in (each for value in values if value.kind in _PLACES for each in (value, *value.entries)):
            holder.object = twins.get(holder.object, holder.object)
