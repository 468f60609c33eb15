"""The direction's settings become the `direction` of a shot's document."""

from typing import Any

from ...shot.direction import Density, Direction, Sightline
from ...shotfile.writing import given_only
from ..props.set_items import VH_PG_density, VH_PG_sightline
from ..props.settings import plain_keys
from .names import References


def direction_document(references: References, settings: Any) -> Any:
    lines = [_sightline(references, each, row) for row, each in enumerate(settings.sightlines, 1)]
    densities = dict(_density(references, each, row) for row, each in enumerate(settings.densities, 1))
    references.check_names((each.place.name for each in settings.densities if each.place), "a density", "densities")
    document = given_only({"keep_clear": lines, **plain_keys(settings, Direction), "density": densities})
    return references.named("Direction", document) if document else None


def _sightline(references: References, line: VH_PG_sightline, row: int) -> Any:
    what = f"line {row} to keep clear"
    if not (hero := references.body(line.hero, f"the hero of {what}")):
        references.complain(f"{what} has no hero. Choose an object or a group.")
    return references.named(what, given_only({"hero": hero} | plain_keys(line, Sightline)))


def _density(references: References, density: VH_PG_density, row: int) -> tuple[str | None, Any]:
    what = f"density {row}"
    if not density.place:
        references.complain(f"{what} has no place. Choose one.")
    elif not (density.use_most or density.use_target):
        references.complain(f"{what} has no figure. Tick Most or Target.")
    return references.place(density.place, f"the place of {what}"), references.named(what, plain_keys(density, Density))
