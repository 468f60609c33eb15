"""Starting the preview, and choosing an agent in it."""

import bpy
import numpy as np
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector

from ....base.plurals import counted
from ....base.progress import Steps
from ...modal_jobs import Message
from ...stored.ownership import is_baked
from ...utils.units import metres_per_unit
from ...viewport.drawing import shown_picture
from ...viewport.live import LIVE
from ...viewport.settings import NOBODY
from ..agent_selection import agent_of
from .baking import LongOperator

_SUNK = 0.3  # metres by which a figure may be behind what the click hits first, as the floor at its feet is


class VH_OT_preview(LongOperator):
    """Read the scene, simulate the crowd and draw it in the viewport, without baking"""

    bl_idname = "vh.preview"
    bl_label = "Preview Crowd"

    def steps(self) -> Steps[Message]:
        yield from LIVE.open(bpy.context.scene).refresh()
        LIVE.is_compiled = bpy.context.scene.vh_preview.show = True
        return "INFO", f"Previewing {counted(sum(group.count for group in bpy.context.scene.vh.groups), 'agent')}"


def agent_along(context: bpy.types.Context, start: Vector, direction: Vector, through_walls: bool) -> int | None:
    """Find the first previewed agent on a ray, which is in the scene's units."""
    scene, session = context.scene, LIVE.session_of(context.scene)
    if not (session and session.picture and scene.vh_preview.figures):
        return None
    people, unit = session.picture.people, metres_per_unit(scene)
    origin = np.array(start) * unit - people.take.world.origin
    found = people.pick(people.on(scene.frame_current), origin, np.array(direction))
    if found and not through_walls:
        reach = max(found[1] - _SUNK, 0) / unit
        is_hit, *_, obj, _ = scene.ray_cast(context.evaluated_depsgraph_get(), start, direction, distance=reach)
        if is_hit and not is_baked(obj.original) and obj.display_type in ("SOLID", "TEXTURED"):
            return None
    return found[0] if found else None


def choose(context: bpy.types.Context, agent: int) -> None:
    """Choose an agent in the preview. Selected baked agents would come first, so they are deselected."""
    for obj in [obj for obj in context.view_layer.objects.selected if agent_of(obj)]:
        obj.select_set(False)
    context.scene.vh_preview.agent = agent
    context.scene.vh_preview.debug |= agent != NOBODY


class VH_OT_pick_agent(bpy.types.Operator):
    """Explain the previewed person under the pointer"""

    bl_idname = "vh.pick_agent"
    bl_label = "Pick Agent"
    bl_options = {"UNDO", "INTERNAL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.region_data is not None and context.scene.is_editable and shown_picture(context) is not None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        view, shading = (context.region, context.region_data), context.space_data.shading
        pixel = event.mouse_region_x, event.mouse_region_y
        start, direction = region_2d_to_origin_3d(*view, pixel), region_2d_to_vector_3d(*view, pixel)
        agent = agent_along(context, start, direction, shading.type == "WIREFRAME" or shading.show_xray)
        if agent is None:
            return {"PASS_THROUGH"}
        choose(context, agent)
        return {"FINISHED"}


class VH_OT_drop_agent(bpy.types.Operator):
    """Stop explaining this person"""

    bl_idname = "vh.drop_agent"
    bl_label = "Drop Agent"
    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        choose(context, NOBODY)
        return {"FINISHED"}
