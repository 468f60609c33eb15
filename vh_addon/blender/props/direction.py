"""The shot's direction as settings under `scene.vh`."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import PointerProperty

from ...shot.direction import Sightline
from .arguments import VH_PG_body, place_picker
from .kinds import number, switch, whole

if TYPE_CHECKING:
    pass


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


CLASSES = (VH_PG_sightline, VH_PG_density)
