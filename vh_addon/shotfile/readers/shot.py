"""A shot file becomes a Shot, or an error that lists every mistake in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from yaml import Node, ScalarNode

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour.reader import Reader
from ...behaviour.scope import Scope
from ...shot.model import FORMAT_VERSION, SCENE_SUFFIXES, FloorLimits, Shot, size_mistakes
from ...shot.needs import description_mistakes, handling_mistakes, role_mistakes, sceneless_mistakes
from ...shot.notes import ShotText
from ...shot.things import KINDS, USER, Thing
from ...shot.units import UNITS
from ...yaml_io.document import load_document, read_yaml_text
from ...yaml_io.fields import Fields
from .characters import read_characters
from .direction import read_direction
from .groups import group_records, read_group
from .joints import read_skills
from .notes import TAKE_KEYS, read_notes
from .output import read_output
from .places import need_scene, read_ground, read_places
from .scripts import deal_scripts
from .things import read_contacts, read_things

SHOT_KEYS = (
    *TAKE_KEYS,
    *("version", "scene", "frames", "fps", "seed", "floors", "characters", "places", "ground", "objects"),
    *("contacts", "groups", "output", "user", "script", "skills", "pre_roll", "direction", "scene_unit"),
    *("leave_out", "set_collection"),
)


def read_shot(path: Path, text: str | None = None, line_names: Sequence[str] = ()) -> Shot:
    """From the file, or from `text` as if it were in that file.

    With `line_names`, the text was written from an open scene, which is its set, and messages use those names.
    """
    fields = Fields(path, line_names)
    text = read_yaml_text(path) if text is None else text
    root = load_document(path, text)
    _refuse_other_versions(fields, root)
    _refuse_behaviours(fields, root)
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
    scope.bodies = _cast_list(fields, [record for _, record in records], things)
    user, things = _user(fields, given.get("user"), scope.bodies, things, has_scene)
    scope.bodies += [USER]
    scripts = deal_scripts(fields, given, [record for _, record in records], scope, things, characters, has_scene)
    things, scope.bodies = (*things, *scripts.things), [*scope.bodies, *(thing.name for thing in scripts.things)]
    groups = [read_group(Reader(fields, scope), item, record, characters) for item, record in records]
    contacts = read_contacts(fields, given["contacts"], scope) if "contacts" in given else ()
    scope.check_needs()
    origin = line_names[0] if line_names else str(path)
    shot = Shot(tuple(filter(None, groups)), origin=origin, things=things, ground=ground, contacts=contacts)
    shot = replace(shot, behaviour_files=(*scope.library.files, *skill_files), user=user)
    shot = replace(shot, understanding=tuple(scripts.understanding))
    if names_scene:
        shot = replace(shot, scene=fields.file(given["scene"], "the scene", SCENE_SUFFIXES))
    if "scene_unit" in given:
        shot = replace(shot, scene_unit=fields.lookup(given["scene_unit"], "unit", UNITS))
        if not names_scene:
            fields.complain(given["scene_unit"], "scene_unit is for a set, but there is no `scene`. Remove it.")
    for key in given.keys() & {"leave_out", "set_collection"}:
        need_scene(fields, given[key], f"`{key}`", has_scene)
    left_out = (fields.text(item, "a name in leave_out") for item in fields.one_or_more(given.get("leave_out")))
    shot = replace(shot, leave_out=tuple(dict.fromkeys(left_out)))
    if "set_collection" in given:
        shot = replace(shot, set_collection=fields.text(given["set_collection"], "set_collection"))
    if "frames" in given:
        shot = replace(shot, frames=_frames(fields, given["frames"]))
    if "fps" in given:
        shot = replace(shot, fps=fields.number(given["fps"], "fps"))
    if "seed" in given:
        shot = replace(shot, seed=int(fields.number(given["seed"], "seed", whole=True)))
    if "pre_roll" in given:
        shot = replace(shot, pre_roll=fields.number(given["pre_roll"], "pre_roll"))
    if "direction" in given:
        shot = replace(shot, direction=read_direction(fields, given["direction"], scope))
    if "floors" in given:
        limits = fields.record(given["floors"], "floors", ("step", "slope", "headroom", "cell"))
        shot = replace(shot, floors=FloorLimits(**{key: fields.number(node, key) for key, node in limits.items()}))
        shot = replace(shot, fixed_headroom="headroom" in limits)
    if "output" in given:
        agents = None if fields.complaints else shot.agent_count
        shot = replace(shot, output=read_output(fields, given["output"], agents))
    shot = read_notes(fields, given, replace(shot, source=ShotText(path, text, tuple(line_names))), scope, characters)
    unmet = [*role_mistakes(shot), *description_mistakes(shot), *handling_mistakes(shot)]
    unmet += _shared_seeds(shot)
    unmet += [] if has_scene else sceneless_mistakes(shot)
    if mistakes := [*fields.mistakes, *unmet] or size_mistakes(shot):
        raise InputError(*mistakes)
    return shot


def _refuse_other_versions(fields: Fields, root: Node) -> None:
    """Checked first and alone: another version's keys would give a page of misleading mistakes."""
    for key, node in fields.pairs(root, "the shot"):
        if fold(key.value) == "version" and str(node.value).strip() not in (f"{FORMAT_VERSION}", f"{FORMAT_VERSION}.0"):
            written = node.value[:20] if isinstance(node, ScalarNode) else "…"
            raise InputError(
                f"{fields.where(node)}: this release reads shots of version {FORMAT_VERSION}, not '{written}'. "
                f"Upgrade Virtual Humans, or write `version: {FORMAT_VERSION}`."
            )


def _refuse_behaviours(fields: Fields, root: Node) -> None:
    keys = {fold(key.value) for key, _ in fields.pairs(root, "the shot")}
    if "groups" not in keys and keys & {"states", "situations", "parameters"}:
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


def _frames(fields: Fields, node: Node) -> tuple[int, int]:
    first, last = map(int, fields.numbers(node, "frames", "frame", "[first, last]", whole=True))
    if last < first:
        fields.complain(node, f"frames run backwards, from {first} to {last}. Put the first frame first.")
    return first, last


def _user(
    fields: Fields, node: Node | None, bodies: list[str], things: tuple[Thing, ...], has_scene: bool
) -> tuple[str | None, tuple[Thing, ...]]:
    """Its name, or None for the camera; and the things, with it among them if only the scene has it."""
    name = fields.text(node, "the user") if node else USER
    known = {fold(thing.object): thing.name for thing in things if thing.object} | {fold(body): body for body in bodies}
    if node and USER in known and fold(name) != USER:
        fields.complain(node, "a group, object or kind is named 'user' already. Rename it, or remove `user:`.")
    if fold(name) in known or node is None or fold(name) in ("", "camera"):
        return known.get(fold(name)), things
    if not has_scene:
        return fields.lookup(node, "group or object", {body: body for body in bodies}) or name, things
    return USER, (*things, Thing(USER, name, origin=fields.where(node)))


def _cast_list(fields: Fields, records: list[dict[str, Node]], things: tuple[Thing, ...]) -> list[str]:
    """The names of groups, objects and kinds, which any group's operations may use."""
    names = {fold(thing.name): thing.name for thing in things}
    for given in records:
        name = fields.text(given["name"], "the name") if "name" in given else ""
        if name and fold(name) in names:
            both = "a group and an object" if any(fold(name) == fold(thing.name) for thing in things) else "two groups"
            fields.complain(given["name"], f"{both} are named '{name}'. Rename one.")
        names[fold(name)] = name
    kinds = [fields.text(given["kind"], "kind") for given in records if "kind" in given]
    return [name for name in (*names.values(), *kinds, *(thing.kind for thing in things), *KINDS) if name]
