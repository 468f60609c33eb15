"""The `places` and `ground` of a shot file."""

import math
from collections.abc import Mapping
from dataclasses import replace

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ...base.names import fold
from ...shot.limits import MOST_AGENTS, MOST_LABELS
from ...shot.places import Box, Disc, GroundLabel, Line, Marks, Place, Point, Seeded, Surface
from ...shot.settings import keys_of
from ...yaml_io.fields import Fields
from .settings import read_settings

MODELS: dict[str, type] = {  # by the key that gives a place its shape
    "box": Box,
    **dict.fromkeys(("path", "curve"), Line),
    **dict.fromkeys(("points", "vertices", "grid"), Marks),
    "faces": Surface,
    "at": Disc,
}
_GEOMETRY = {"points": ("facing",), "vertices": ("facing",), "grid": ("at", "spacing", "turn", "facing")}
SHAPES = {  # the keys that go with each
    shape: tuple(key for key in keys_of(model, *_GEOMETRY.get(shape, ())) if key != "seeded_as")
    for shape, model in MODELS.items()
}
_FROM_SCENE = ("curve", "vertices", "faces")
LABEL_KEYS = keys_of(GroundLabel, "material", "attribute", "object", "place", "cost")
_SHAPELESS = (
    "has no shape. Write `at: [x, y, z]`, or `box: [[x, y, z], [x, y, z]]`, "
    "or one of `path`, `curve`, `points`, `grid`, `vertices` and `faces`."
)


def read_places(fields: Fields, node: Node | None, has_scene: bool) -> dict[str, Place]:
    """Read `places`, by name."""
    return {key.value: _place(fields, key.value.strip(), each, has_scene) for key, each in fields.pairs(node, "places")}


def need_scene(fields: Fields, node: Node, what: str, has_scene: bool) -> None:
    if not has_scene:
        fields.complain(node, f"{what} names a part of the scene, but the shot has none. Add `scene`.")


def _place(fields: Fields, name: str, node: Node, has_scene: bool) -> Place:
    what = f"place '{name}'"
    written = [fold(str(key.value)) for key, _ in fields.pairs(node, what)]
    shape = next((shape for shape in SHAPES if shape in written), "")
    keys = (shape, *SHAPES[shape]) if shape else (*SHAPES, "radius", "width")
    given = fields.record(node, what, (*keys, "seeded_as"), needs=("at",) if shape == "grid" else ())
    return replace(_shaped(fields, name, node, shape, given, has_scene), **read_settings(fields, Seeded, given))


def _shaped(fields: Fields, name: str, node: Node, shape: str, given: Mapping[str, Node], has_scene: bool) -> Place:
    what, value = f"place '{name}'", given.get(shape)
    if value is None or (shape == "box" and not (isinstance(value, SequenceNode) and len(value.value) == 2)):
        fields.complain(node, f"{what} {_SHAPELESS}")
        return Disc(name, (0, 0, 0))
    source = None
    if shape in _FROM_SCENE:
        source = fields.text(value, shape)
        need_scene(fields, value, what, has_scene)
    values = read_settings(fields, MODELS[shape], given, SHAPES[shape], but=["seeded_as"])
    values["origin"] = fields.where(node)
    if shape == "at":
        return Disc(name, fields.point(value, "at"), **values)
    if shape == "box":
        x, y, z = map(sorted, zip(*(fields.point(corner, "a corner") for corner in value.value)))
        return Box(name, (x[0], y[0], z[0]), (x[1], y[1], z[1]), **values)
    if shape == "faces":
        return Surface(name, source or "", **values)
    if shape in ("path", "curve"):
        return Line(name, () if source else _points(fields, value, shape, 2), source, **values)
    points = _grid(fields, given) if shape == "grid" else () if source else _points(fields, value, shape, 1)
    if facing := given.get("facing"):
        is_angle = isinstance(facing, ScalarNode)
        values["facing"] = fields.number(facing, "facing", "turn") if is_angle else fields.point(facing, "facing")
    return Marks(name, points, source, **values)


def _points(fields: Fields, node: Node, what: str, least: int) -> tuple[Point, ...]:
    before = len(fields.mistakes)
    points = tuple(fields.point(item, "a point") for item in fields.items(node, what))
    if len({point[:2] for point in points}) < least and len(fields.mistakes) == before:
        fields.complain(node, f"{what} needs {least} or more different points. Write [[x, y, z], [x, y, z]].")
    return points


def _grid(fields: Fields, given: Mapping[str, Node]) -> tuple[Point, ...]:
    yaw = math.radians(fields.number(given["turn"], "turn") if "turn" in given else 0)
    columns, rows = map(int, fields.numbers(given["grid"], "grid", "grid", "[columns, rows]", whole=True))
    if columns * rows > MOST_AGENTS:
        fields.complain(given["grid"], f"the grid is past the limit of {MOST_AGENTS:,} marks. Use fewer.")
        return ()
    across = along = 1.0
    if isinstance(spacing := given.get("spacing"), ScalarNode):
        across = along = fields.number(spacing, "spacing")
    elif spacing:
        across, along = fields.numbers(spacing, "spacing", "spacing", "[between columns, between rows]")
    x, y, z = fields.point(given["at"], "at") if "at" in given else (0, 0, 0)
    cos, sin = math.cos(yaw), math.sin(yaw)
    us = [(column - (columns - 1) / 2) * across for column in range(columns)]
    vs = [(row - (rows - 1) / 2) * along for row in range(rows)]
    return tuple((x + u * cos - v * sin, y + u * sin + v * cos, z) for v in vs for u in us)


def read_cost(fields: Fields, node: Node) -> float:
    never = isinstance(node, ScalarNode) and fold(node.value) == "never"
    return math.inf if never else fields.number(node, "cost (a number, or never)", "cost")


def read_ground(
    fields: Fields, node: Node | None, places: dict[str, Place], has_scene: bool
) -> tuple[GroundLabel, ...]:
    labels = []
    for key, value in fields.pairs(node, "ground"):
        what = f"label '{key.value}'"
        given = fields.record(value, what, LABEL_KEYS)
        materials, attributes, objects = (
            tuple(fields.text(item, source) for item in fields.one_or_more(given.get(source)))
            for source in LABEL_KEYS[:3]
        )
        found = [fields.lookup(item, "place", places) for item in fields.one_or_more(given.get("place"))]
        if materials or attributes or objects:
            need_scene(fields, value, what, has_scene)
        elif not found and (not isinstance(value, MappingNode) or len(value.value) == len(given)):
            fields.complain(key, f"{what} covers nothing. Give it a `material`, `attribute`, `object` or `place`.")
        cost = read_cost(fields, given["cost"]) if "cost" in given else GroundLabel.cost
        covered = tuple(place for place in found if place)
        values = read_settings(fields, GroundLabel, given)
        name = key.value.strip()
        labels.append(GroundLabel(name, materials, attributes, objects, covered, cost, fields.where(key), **values))
    if node and len(labels) > MOST_LABELS:
        fields.complain(node, f"ground is past the limit of {MOST_LABELS} labels. Merge some.")
    return tuple(labels)
