"""The settings of a gait, which groups and characters both have."""

from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty

from ...shot.gaits import STYLES, USUAL
from ...shot.model import Gait
from ..utils.blend_paths import blend_path
from .property_types import described, file_path, number

# A .blend stores the numbers, so a new style goes last in STYLES.
_KINDS = [
    ("NONE", "Automatic", "The character's gait; without one, each has an everyday walk of their own", 0),
    *((name.upper(), name.title(), style.tip, place) for place, (name, style) in enumerate(STYLES.items(), 3)),
    ("MIX", "Mix", "Each draws a style, by weight", 1),
    ("CLIP", "From a Clip", "Gaits that are fitted to a walk of your own", 2),
]


class VH_PG_gait(bpy.types.PropertyGroup):
    kind: EnumProperty(items=_KINDS, **described("Gait", "How they walk"))
    file: file_path("A BVH, AMC, FBX, glTF or .blend file that holds a walk, made for any humanoid")
    action: StringProperty(**described("Action", "The action's name. It can be left out where the file has only one"))


VH_PG_gait.__annotations__ |= {
    name: number("weight", float(name == USUAL), name.title(), "Its share, against the other styles", soft_max=10)
    for name in STYLES
}


def fill_gait(settings: Any, gait: Gait | None) -> None:
    """Set a gait's settings from a shot's."""
    if gait and gait.clip:
        settings.kind, settings.file, settings.action = "CLIP", blend_path(gait.clip.file), gait.clip.action or ""
    elif gait and len(gait.styles) == 1:
        settings.kind = gait.styles[0][0].upper()
    elif gait:
        settings.kind = "MIX"
        for name in STYLES:
            setattr(settings, name, dict(gait.styles).get(name, 0))
