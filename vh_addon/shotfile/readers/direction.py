"""The `direction` of a shot file."""

from yaml import MappingNode, Node, ScalarNode

from ...base.names import fold
from ...behaviour.scope import Scope
from ...shot.direction import Density, Direction, Sightline
from ...shot.places import Marks
from ...yaml_io.fields import Fields

DIRECTION_KEYS = ("keep_clear", "out_of_view", "density")
SIGHTLINE_KEYS = ("hero", "width", "frames")
DENSITY_KEYS = ("most", "target")


def read_direction(fields: Fields, node: Node, scope: Scope) -> Direction:
    given = fields.record(node, "direction", DIRECTION_KEYS)
    lines = [_sightline(fields, item, scope) for item in fields.one_or_more(given.get("keep_clear"))]
    densities = [_density(fields, *pair, scope) for pair in fields.pairs(given.get("density"), "density")]
    unseen = "out_of_view" in given and fields.flag(given["out_of_view"], "out_of_view")
    return Direction(tuple(filter(None, lines)), unseen, tuple(filter(None, densities)), fields.where(node))


def _sightline(fields: Fields, node: Node, scope: Scope) -> Sightline | None:
    is_whole = isinstance(node, MappingNode)
    given = fields.record(node, "a line to keep clear", SIGHTLINE_KEYS, needs=("hero",)) if is_whole else {"hero": node}
    bodies = {name: fold(name) for name in scope.bodies}
    hero = fields.lookup(given["hero"], "group, object or kind", bodies) if "hero" in given else None
    width = fields.number(given["width"], "width", "sightline") if "width" in given else Sightline.width
    frames = None
    if "frames" in given:
        first, last = map(int, fields.numbers(given["frames"], "frames", "frame", "[first, last]", whole=True))
        frames = first, last
        if last < first:
            fields.complain(given["frames"], f"frames run backwards, from {first} to {last}. Swap them.")
    return Sightline(hero, width, frames, fields.where(node)) if hero else None


def _density(fields: Fields, key: ScalarNode, node: Node, scope: Scope) -> Density | None:
    place, what, before = fields.lookup(key, "place", scope.places), f"the density of '{key.value}'", fields.complaints
    given = fields.record(node, what, DENSITY_KEYS) if isinstance(node, MappingNode) else {"most": node}
    most, target = (fields.number(given[name], name, "density") if name in given else None for name in DENSITY_KEYS)
    if fields.complaints > before or place is None:
        return None
    if not given:
        fields.complain(key, f"{what} has no figure. Add `most` or `target`, in people per m².")
    elif most is not None and target is not None and target > most:
        fields.complain(node, f"{what} has a target of {target:g}, above its most of {most:g}. Lower the target.")
    elif isinstance(place, Marks):
        fields.complain(
            key, f"'{place.name}' is marks, which have no area. Name a round place, a box, a path or faces."
        )
    return Density(place, most, target, fields.where(key))
