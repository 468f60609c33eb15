"""A shot file becomes a Shot, or an error that lists every mistake in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from yaml import Node, ScalarNode

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour.reader import Reader
from ...behaviour.scope import Scope
from ...shot.limits import SCENE_SUFFIXES, UNITS
from ...shot.model import FORMAT_VERSION, FloorLimits, Shot, size_mistakes
from ...shot.needs import description_mistakes, handling_mistakes, role_mistakes, sceneless_mistakes
from ...shot.notes import ShotText
from ...shot.output import Output
from ...shot.settings import keys_of
from ...shot.things import KINDS, USER, Thing
from ...yaml_io.document import load_document, read_yaml_text
from ...yaml_io.fields import Fields
from .characters import read_characters
from .direction import read_direction
from .groups import group_records, read_group
from .joints import read_skills
from .notes import TAKE_KEYS, read_notes
from .places import need_scene, read_ground, read_places
from .scripts import assign_scripts
from .settings import read_record, read_settings
from .things import read_contacts, read_things

SHOT_KEYS = keys_of(
    Shot,
    *TAKE_KEYS,
    *("version", "scene", "frames", "fps", "seed", "floors", "characters", "places", "ground", "objects"),
    *("contacts", "groups", "output", "user", "script", "skills", "pre_roll", "direction", "scene_unit"),
    *("leave_out", "set_collection"),
)
OUTPUT_KEYS = keys_of(Output, "mode", "rigs", "promote")


def read_shot(path: Path, text: str | None = None, line_names: Sequence[str] = ()) -> Shot:
    """Read a shot from the file, or from `text` as if it were in that file.

    With `line_names`, the text was written from an open scene, which is its set, and messages use those names.
    """
    fields = Fields(path, line_names)
    text = read_yaml_text(path) if text is None else text
    root = load_document(path, text)
    _refuse_other_formats(fields, root)
    given = fields.record(root, "the shot", SHOT_KEYS, needs=("version", "groups"))
    names_scene = "scene" in given and fold(str(given["scene"].value)) != "none"
    has_scene = names_scene or bool(line_names)
    places = read_places(fields, given.get("places"), has_scene)
    ground = read_ground(fields, given.get("ground"), places, has_scene)
    scope = Scope(places, [], [label.name for label in ground])
    scope.skills, skill_files = read_skills(fields, given.get("skills"))
    things = read_things(fields, given.get("objects"), scope, has_scene)
    characters = read_characters(fields, given.get("characters"), has_scene)
    records = group_records(fields, given.get("groups"))
    scope.bodies = _body_names(fields, [record for _, record in records], things)
    user, things = _user(fields, given.get("user"), scope.bodies, things, has_scene)
    scope.bodies += [USER]
    scripts = assign_scripts(fields, given, [record for _, record in records], scope, things, characters, has_scene)
    things, scope.bodies = (*things, *scripts.things), [*scope.bodies, *(thing.name for thing in scripts.things)]
    groups = [read_group(Reader(fields, scope), item, record, characters) for item, record in records]
    contacts = read_contacts(fields, given["contacts"], scope) if "contacts" in given else ()
    scope.check_needs()
    origin = line_names[0] if line_names else str(path)
    shot = Shot(
        tuple(filter(None, groups)),
        origin=origin,
        things=things,
        ground=ground,
        contacts=contacts,
        behaviour_files=(*scope.library.files, *skill_files),
        understanding=tuple(scripts.understanding),
        user=user,
        source=ShotText(path, text, tuple(line_names)),
        **_set_keys(fields, given, names_scene, has_scene),
        **read_settings(fields, Shot, given, SHOT_KEYS, {"direction": partial(read_direction, fields, scope=scope)}),
    )
    if "floors" in given:
        floors = read_record(fields, FloorLimits, given["floors"], "floors")
        shot = replace(shot, floors=FloorLimits(**floors), fixed_headroom="headroom" in floors)
    if "output" in given:
        shot = replace(shot, output=_output(fields, given["output"], None if fields.complaints else shot.agent_count))
    shot = read_notes(fields, given, shot, scope, characters)
    unmet = [*role_mistakes(shot), *description_mistakes(shot), *handling_mistakes(shot), *_shared_seeds(shot)]
    unmet += [] if has_scene else sceneless_mistakes(shot)
    if mistakes := [*fields.mistakes, *unmet] or size_mistakes(shot):
        raise InputError(*mistakes)
    return shot


def _refuse_other_formats(fields: Fields, root: Node) -> None:
    """Refuse another version, or a behaviour, first and alone: its keys would give a page of misleading mistakes."""
    given = {fold(key.value): node for key, node in fields.pairs(root, "the shot")}
    if (node := given.get("version")) and str(node.value).strip() not in (f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0"):
        written = node.value[:20] if isinstance(node, ScalarNode) else "…"
        raise InputError(
            f"{fields.where(node)}: this release reads shots of version {FORMAT_VERSION}, not '{written}'. "
            f"Upgrade Virtual Humans, or write `version: {FORMAT_VERSION}`."
        )
    if "groups" not in given and given.keys() & {"states", "situations", "parameters"}:
        raise InputError(
            f"{fields.where(root)}: this is a behaviour, not a shot. "
            f"Give a shot that has a group with `behaviour: {fields.path.name}`."
        )


def _shared_seeds(shot: Shot) -> list[str]:
    firsts = {group.seed_name: group for group in reversed(shot.groups)}
    return [
        f"{group.origin}: groups '{first.name}' and '{group.name}' are both seeded as '{group.seed_name}', and would "
        "be the same people. Give one another `seeded_as`."
        for group in shot.groups
        if (first := firsts[group.seed_name]).name != group.name
    ]


def _set_keys(fields: Fields, given: dict[str, Node], names_scene: bool, has_scene: bool) -> dict[str, Any]:
    """Read the keys that say what the set is."""
    values: dict[str, Any] = {"scene": fields.file(given["scene"], "the scene", SCENE_SUFFIXES)} if names_scene else {}
    if "scene_unit" in given:
        values["scene_unit"] = fields.lookup(given["scene_unit"], "unit", UNITS)
        if not names_scene:
            fields.complain(given["scene_unit"], "scene_unit is for a set, but there is no `scene`. Remove it.")
    for key in given.keys() & {"leave_out", "set_collection"}:
        need_scene(fields, given[key], f"`{key}`", has_scene)
    left_out = (fields.text(item, "a name in leave_out") for item in fields.one_or_more(given.get("leave_out")))
    values["leave_out"] = tuple(dict.fromkeys(left_out))
    if "set_collection" in given:
        values["set_collection"] = fields.text(given["set_collection"], "set_collection")
    return values


def _output(fields: Fields, node: Node, agents: int | None) -> Output:
    """Read `output`. `agents` is how many the shot has, if that is known."""

    def promoted(ids: Node) -> tuple[int, ...]:
        found = {int(fields.number(item, "an id", "count", whole=True)): item for item in fields.one_or_more(ids)}
        for agent, item in found.items():
            if agents and agent >= agents:
                fields.complain(item, f"there is no agent {agent} to promote. Ids run from 0 to {agents - 1}.")
        return tuple(sorted(found))

    given = fields.record(node, "output", OUTPUT_KEYS)
    order = "mode", "rigs", "poses", *OUTPUT_KEYS
    return Output(**read_settings(fields, Output, given, order, {"promote": promoted}))


def _user(
    fields: Fields, node: Node | None, bodies: list[str], things: tuple[Thing, ...], has_scene: bool
) -> tuple[str | None, tuple[Thing, ...]]:
    """Return the user's name, or None for the camera; and the things, with it among them if only the scene has it."""
    name = fields.text(node, "the user") if node else USER
    known = {fold(thing.object): thing.name for thing in things if thing.object} | {fold(body): body for body in bodies}
    if node and USER in known and fold(name) != USER:
        fields.complain(node, "a group, object or kind is named 'user' already. Rename it, or remove `user:`.")
    if fold(name) in known or node is None or fold(name) in ("", "camera"):
        return known.get(fold(name)), things
    if not has_scene:
        return fields.lookup(node, "group or object", {body: body for body in bodies}) or name, things
    return USER, (*things, Thing(USER, name, origin=fields.where(node)))


def _body_names(fields: Fields, records: list[dict[str, Node]], things: tuple[Thing, ...]) -> list[str]:
    """Return the names of groups, objects and kinds, which any group's operations may use."""
    names = {fold(thing.name): thing.name for thing in things}
    for given in records:
        name = fields.text(given["name"], "the name") if "name" in given else ""
        if name and fold(name) in names:
            both = "a group and an object" if any(fold(name) == fold(thing.name) for thing in things) else "two groups"
            fields.complain(given["name"], f"{both} are named '{name}'. Rename one.")
        names[fold(name)] = name
    kinds = [fields.text(given["kind"], "kind") for given in records if "kind" in given]
    return [name for name in (*names.values(), *kinds, *(thing.kind for thing in things), *KINDS) if name]
