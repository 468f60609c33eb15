"""The `direction` of a shot file."""

from yaml import MappingNode, Node, ScalarNode

from ...base.names import fold
from ...behaviour.scope import Scope
from ...shot.direction import Density, Direction, Sightline
from ...shot.places import Marks
from ...shot.settings import keys_of
from ...yaml_io.fields import Fields
from .settings import read_settings

DIRECTION_KEYS = keys_of(Direction, "keep_clear", "out_of_view", "density")
SIGHTLINE_KEYS = keys_of(Sightline, "hero")
DENSITY_KEYS = keys_of(Density)


def read_direction(fields: Fields, node: Node, scope: Scope) -> Direction:
    given = fields.record(node, "direction", DIRECTION_KEYS)
    lines = [_sightline(fields, item, scope) for item in fields.one_or_more(given.get("keep_clear"))]
    densities = [_density(fields, *pair, scope) for pair in fields.pairs(given.get("density"), "density")]
    values = read_settings(fields, Direction, given)
    values |= {"keep_clear": tuple(filter(None, lines)), "density": tuple(filter(None, densities))}
    return Direction(origin=fields.where(node), **values)


def _sightline(fields: Fields, node: Node, scope: Scope) -> Sightline | None:
    is_whole = isinstance(node, MappingNode)
    given = fields.record(node, "a line to keep clear", SIGHTLINE_KEYS, needs=("hero",)) if is_whole else {"hero": node}
    bodies = {name: fold(name) for name in scope.bodies}
    hero = fields.lookup(given["hero"], "group, object or kind", bodies) if "hero" in given else None
    values = read_settings(fields, Sightline, given, SIGHTLINE_KEYS)
    return Sightline(hero, origin=fields.where(node), **values) if hero else None


def _density(fields: Fields, key: ScalarNode, node: Node, scope: Scope) -> Density | None:
    place = fields.lookup(key, "place", scope.places)
    what = f"the density of '{key.value}'"
    before = fields.complaints
    given = fields.record(node, what, DENSITY_KEYS) if isinstance(node, MappingNode) else {"most": node}
    values = read_settings(fields, Density, given, DENSITY_KEYS)
    most, target = values.get("most"), values.get("target")
    if fields.complaints > before or place is None:
        return None
    if not given:
        fields.complain(key, f"{what} has no figure. Add `most` or `target`, in people per m².")
    elif most is not None and target is not None and target > most:
        fields.complain(node, f"{what} has a target of {target:g}, above its most of {most:g}. Lower the target.")
    elif isinstance(place, Marks):
        remedy = "Name a round place, a box, a path or faces."
        fields.complain(key, f"'{place.name}' is marks, which have no area. {remedy}")
    return Density(place, origin=fields.where(key), **values)
