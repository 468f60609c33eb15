"""What a place's transform cannot say, stored as `object.vh`, so that it goes with a duplicate or an append."""

import bpy
from bpy.props import EnumProperty

from ...shot.places import Box, Disc, Line, Marks, Surface
from ..scene.place_objects import PLACE_SHAPES, draw_grid
from ..utils.units import metres_per_unit
from .property_types import described, hidden_text, number, scene_object, suggestions, whole
from .settings import with_settings


def _redraw(self: "VH_PG_place", context: bpy.types.Context) -> None:
    if self.shape == "GRID" and self.id_data.type == "MESH" and self.id_data.mode == "OBJECT":
        draw_grid(self.id_data, metres_per_unit(context.scene))


def painted_on(obj: bpy.types.Object) -> list[str]:
    if obj.type != "MESH":
        return []
    own = [each.name for each in obj.data.attributes if not (each.is_internal or each.is_required)]
    return [*obj.vertex_groups.keys(), *own]


def _weight_names(self: "VH_PG_place") -> list[str]:
    return painted_on(self.source or self.id_data)


@with_settings(Disc, Box, Line, Marks, Surface, weight=suggestions(_weight_names))
class VH_PG_place(bpy.types.PropertyGroup):
    shape: EnumProperty(
        items=[("PLAIN", "Round or Box", "As the empty is drawn", "SPHERE", 0), *PLACE_SHAPES[2:]],
        **described("Shape", "What its geometry stands for"),
    )
    source: scene_object("Source", "The object that gives its shape", lambda obj: obj.type in ("MESH", "CURVE"))
    seeded_as: hidden_text("The name that seeds where people stand in it; its own, while this is empty")
    columns: whole("grid", 4, "Columns", "Marks along its X axis", soft_max=50, update=_redraw)
    rows: whole("grid", 3, "Rows", "Marks along its Y axis", soft_max=50, update=_redraw)
    facing: EnumProperty(
        items=[
            ("NONE", "Any Way", "People stay as they arrive"),
            ("ANGLE", "Angle", "All face one way, which turns with the place"),
            ("OBJECT", "Object", "All look towards one point"),
        ],
        **described("Facing", "Which way people on the marks face"),
    )
    angle: number("turn", 0, "Angle", "Degrees anticlockwise from the place's X axis")
    focus: scene_object("Focus", "People look towards this object's origin")
