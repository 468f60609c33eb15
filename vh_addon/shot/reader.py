"""A shot file becomes a Shot, or an error that lists every mistake in it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..errors import InputError
from .characters import read_cast, read_characters
from .document import load_document
from .fields import Fields, fold
from .model import FORMAT_VERSION, MANNEQUIN, SCENE_SUFFIXES, Character, FloorLimits, Group, Shot, size_mistakes
from .places import Box, Disc, Place

_SHOT_KEYS = ("version", "scene", "frames", "fps", "seed", "floors", "characters", "places", "groups", "output")
_GROUP_KEYS = ("name", "count", "character", "spawn", "goal", "speed", "radius", "height")


def read_shot(path: Path) -> Shot:
    fields = Fields(path)
    root = load_document(path)
    _refuse_other_versions(fields, root)
    given = fields.record(root, "the shot", _SHOT_KEYS, needs=("version", "groups"))
    places = {
        key.value: _place(fields, key.value.strip(), node) for key, node in fields.pairs(given.get("places"), "places")
    }
    has_scene = "scene" in given and fold(str(given["scene"].value)) != "none"
    characters = read_characters(fields, given.get("characters"), has_scene)
    shot = Shot(_groups(fields, given["groups"], places, characters) if "groups" in given else (), origin=str(path))
    if has_scene:
        shot = replace(shot, scene=fields.file(given["scene"], "the scene", SCENE_SUFFIXES))
    if "frames" in given:
        shot = replace(shot, frames=_frames(fields, given["frames"]))
    if "fps" in given:
        shot = replace(shot, fps=fields.number(given["fps"], "fps"))
    if "seed" in given:
        shot = replace(shot, seed=int(fields.number(given["seed"], "seed", whole=True)))
    if "floors" in given:
        limits = fields.record(given["floors"], "floors", ("step", "slope", "headroom", "cell"))
        shot = replace(shot, floors=FloorLimits(**{key: fields.number(node, key) for key, node in limits.items()}))
    if "output" in given and "mode" in (output := fields.record(given["output"], "output", ("mode",))):
        fields.lookup(output["mode"], "output mode", {"actions": None})
    if mistakes := fields.mistakes or size_mistakes(shot):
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


def _frames(fields: Fields, node: Node) -> tuple[int, int]:
    first, last = map(int, fields.numbers(node, "frames", "frame", "[first, last]", whole=True))
    if last < first:
        fields.complain(node, f"frames run backwards, from {first} to {last}. Put the first frame first.")
    return first, last


def _place(fields: Fields, name: str, node: Node) -> Place:
    what, origin = f"place '{name}'", fields.where(node)
    boxed = isinstance(node, MappingNode) and any(fold(str(key.value)) == "box" for key, _ in node.value)
    given = fields.record(node, what, ("box", "turn") if boxed else ("at", "radius", "box"))
    if "at" in given:
        radius = fields.number(given["radius"], "radius", "place radius") if "radius" in given else Disc.radius
        return Disc(name, fields.point(given["at"], "at"), radius, origin)
    corners = given.get("box")
    if isinstance(corners, SequenceNode) and len(corners.value) == 2:
        x, y, z = map(sorted, zip(*(fields.point(corner, "a corner") for corner in corners.value)))
        turn = fields.number(given["turn"], "turn") if "turn" in given else 0.0
        return Box(name, (x[0], y[0], z[0]), (x[1], y[1], z[1]), turn, origin)
    fields.complain(node, f"{what} has no shape. Write `at: [x, y, z]`, or `box: [[x, y, z], [x, y, z]]`.")
    return Disc(name, (0, 0, 0))


def _groups(
    fields: Fields, node: Node, places: dict[str, Place], characters: dict[str, Character]
) -> tuple[Group, ...]:
    groups = []
    names = set()
    for item in fields.items(node, "groups"):
        given = fields.record(item, "a group", _GROUP_KEYS, needs=("name", "count", "spawn"))
        name = fields.text(given["name"], "the name") if "name" in given else ""
        if name and fold(name) in names:
            fields.complain(given["name"], f"two groups are named '{name}'. Rename one.")
        names.add(fold(name))
        values: dict[str, Any] = {"cast": ((characters[MANNEQUIN.name], 1.0),)}
        for key, value in given.items():
            if key in ("spawn", "goal"):
                values[key] = fields.lookup(value, "place", places)
            elif key in ("speed", "height"):
                values[key] = fields.span(value, key)
            elif key == "radius":
                values[key] = fields.number(value, key)
            elif key == "count":
                values[key] = int(fields.number(value, key, whole=True))
            elif key == "character":
                values["cast"] = read_cast(fields, value, characters)
        if values.get("spawn") and "count" in values:
            groups.append(Group(name, origin=fields.where(item), **values))
    return tuple(groups)
