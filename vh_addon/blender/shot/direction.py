"""The direction's settings become the `direction` of a shot's document."""

from typing import TYPE_CHECKING, Any

from ...shotfile.writing import Document, given_only, short
from ..scene.place_objects import typed

if TYPE_CHECKING:
    from .names import References
from ..props.direction import VH_PG_density, VH_PG_sightline


def direction_document(references: "References", settings: Any) -> Any:
    lines = [_sightline(references, each, row) for row, each in enumerate(settings.sightlines, 1)]
    densities = dict(_density(references, each, row) for row, each in enumerate(settings.densities, 1))
    references.check_names((each.place.name for each in settings.densities if each.place), "a density", "densities")
    document = given_only({"keep_clear": lines, "out_of_view": settings.out_of_view or None, "density": densities})
    return references.named("Direction", document) if document else None


def _sightline(references: "References", line: VH_PG_sightline, row: int) -> Any:
    what = f"line {row} to keep clear"
    if not (hero := references.body(line.hero, f"the hero of {what}")):
        references.complain(f"{what} has no hero. Choose an object or a group.")
    frames = sorted((line.frame_min, line.frame_max)) if line.use_frames else None
    return references.named(what, given_only({"hero": hero, "width": short(typed(line.width)), "frames": frames}))


def _density(references: "References", density: VH_PG_density, row: int) -> tuple[str | None, Any]:
    what = f"density {row}"
    if not density.place:
        references.complain(f"{what} has no place. Choose one.")
    elif not (density.use_most or density.use_target):
        references.complain(f"{what} has no figure. Tick Most or Target.")
    figures: Document = {
        name: short(typed(getattr(density, name))) for name in ("most", "target") if getattr(density, f"use_{name}")
    }
    return references.place(density.place, f"the place of {what}"), references.named(what, figures)
