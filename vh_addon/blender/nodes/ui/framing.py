"""Bringing a whole level into view. Blender's View All counts the room under the sidebar, and none for arrows."""

import bpy

from .. import checking, edits
from ..wiring import own_nodes

_MARGIN = 70
_waiting: list[tuple[bpy.types.Window, bpy.types.Area]] = []


def view_all(context: bpy.types.Context, area: bpy.types.Area | None = None) -> None:
    """Bring the level into view a moment later, as an editor that was only just opened has no size yet."""
    if (area := area or context.area) and not bpy.app.background:
        _waiting.append((context.window, area))
        if not bpy.app.timers.is_registered(_frame_waiting):
            bpy.app.timers.register(_frame_waiting, first_interval=0.05)


def cancel() -> None:
    """Forget the editors that wait for `view_all`, and remove its timer."""
    _waiting.clear()
    if bpy.app.timers.is_registered(_frame_waiting):
        bpy.app.timers.unregister(_frame_waiting)


def _frame_waiting() -> None:
    for window in bpy.context.window_manager.windows:
        for area in (area for area in window.screen.areas if (window, area) in _waiting):
            region = next(each for each in area.regions if each.type == "WINDOW")
            with bpy.context.temp_override(window=window, area=area, region=region):
                _frame(bpy.context)
    _waiting.clear()


def _frame(context: bpy.types.Context) -> None:
    tree, region, system = edits.edited_tree(context), context.region, context.preferences.system
    if not (nodes := own_nodes(tree) if tree else []):
        return
    found, scale = checking.shown_mistakes(context), system.ui_scale
    left = min(node.location_absolute.x for node in nodes) - _MARGIN / 2
    right = max(node.location_absolute.x + node.width for node in nodes) + _MARGIN
    top = max(node.location_absolute.y for node in nodes) + _MARGIN
    bottom = min(node.location_absolute.y - node.needed_height(found.at(node)) for node in nodes) - _MARGIN / 2
    covered = sum(each.width for each in context.area.regions if each.type == "UI") * system.use_region_overlap
    free = max(region.width - covered, 1)
    per_pixel = max((right - left) * scale / free, (top - bottom) * scale / region.height, 1)
    x = (left + right) / 2 * scale - free / 2 * per_pixel
    y = (top + bottom) / 2 * scale - region.height / 2 * per_pixel
    xmin, ymin = region.view2d.view_to_region(x, y, clip=False)
    xmax, ymax = region.view2d.view_to_region(x + region.width * per_pixel, y + region.height * per_pixel, clip=False)
    bpy.ops.view2d.zoom_border(xmin=xmin, xmax=xmax, ymin=ymin, ymax=ymax, zoom_out=False)
