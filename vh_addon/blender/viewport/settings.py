"""What the preview shows, stored in the .blend as `scene.vh_preview`. None of it changes the shot."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty

from ...shot.limits import MOST_AGENTS
from ..modal_jobs import redraw
from ..utils.attachments import ancestry

NOBODY = -1


def _changed(_self: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    redraw("WINDOW", "UI")


def _described(name: str, description: str) -> dict[str, Any]:
    return {"name": name, "description": description, "options": set(), "update": _changed}


class VH_PG_preview(bpy.types.PropertyGroup):
    show: BoolProperty(**_described("Preview", "Draw the crowd in the viewport, and simulate again after each change"))
    figures: BoolProperty(default=True, **_described("Figures", "Draw the people, and the shot's doors and boxes"))
    floor: BoolProperty(**_described("Walkable Floor", "Show where a body fits, and the walls and drops round it"))
    labels: BoolProperty(**_described("Ground Labels", "Colour the floor by its labels"))
    routes: BoolProperty(**_described("Routes", "Show the line that each person walks over the whole shot"))
    cones: BoolProperty(**_described("View Cones", "Show which way each looks, and how far the chosen one sees"))
    legend: BoolProperty(default=True, **_described("Legend", "Say in the viewport what each colour means"))
    colour: EnumProperty(
        items=[
            ("STATE", "State", "By state or situation, or else by what the body is doing"),
            ("GROUP", "Group", "By group"),
        ],
        **_described("Colour By", "What a person's colour stands for"),
    )
    debug: BoolProperty(**_described("Debugger", "Explain the chosen person, or the selected baked one, on each frame"))
    agent: IntProperty(
        default=NOBODY,
        min=NOBODY,
        max=MOST_AGENTS,
        **_described("Agent", "The id of the person to explain or to give a note; -1 for none"),
    )


def selected_rig(view_layer: bpy.types.ViewLayer) -> bpy.types.Object | None:
    """Return the armature of the baked agent that the active object is, or is a part of, if that object is selected."""
    obj = view_layer.objects.active
    if obj is None or not obj.select_get(view_layer=view_layer):
        return None
    return next((each for each in ancestry(obj) if isinstance(each.get("vh_agent"), int)), None)


def chosen_agent(context: bpy.types.Context, count: int) -> int | None:
    settings = context.scene.vh_preview
    if not settings.debug:
        return None
    rig = selected_rig(context.view_layer)
    agent = rig["vh_agent"] if rig else settings.agent
    return agent if 0 <= agent < count else None
