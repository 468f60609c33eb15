"""The shot's direction as settings under `scene.vh`, and as the document that they stand for."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import PointerProperty

from ...shot.direction import Sightline
from ...shotfile.writing import Document, given_only, short
from .arguments import VH_PG_body, place_picker
from .kinds import number, switch, whole
from .place_objects import typed

if TYPE_CHECKING:
    from ..shot.names import References


class VH_PG_sightline(bpy.types.PropertyGroup):
    hero: PointerProperty(type=VH_PG_body, name="Hero")
    width: number("sightline", Sightline.width, "Width", "How wide the line is, in metres")
    use_frames: switch("Set Frames", "Keep it clear between two frames, in place of throughout")
    frame_min: whole("frame", 1, "First Frame", "The first frame on which it is kept clear")
    frame_max: whole("frame", 250, "Last Frame", "The last frame on which it is kept clear")


class VH_PG_density(bpy.types.PropertyGroup):
    place: place_picker("Place", "Where the density is held")
    use_most: switch("Set Most", "People wait outside while it is this full", default=True)
    most: number("density", 1, "Most", "People per m² beyond which others wait outside")
    use_target: switch("Set Target", "The groups with a rate that go there are sent as fast as it needs them")
    target: number("density", 0.5, "Target", "People per m² to keep up")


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


CLASSES = (VH_PG_sightline, VH_PG_density)
