"""The list of the last bake's problems. Its rows, in `window_manager.vh_report`, mirror the stored report."""

import zlib
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, StringProperty

from ....base.errors import InputError
from ....review.report_format import Problem, Report
from ...scene.place_objects import select_only
from ...stored.ownership import baked_crowds
from ...stored.report import read_report, stored_text
from ...utils.units import metres_per_unit
from ...utils.widgets import field, paragraph
from ..layout import Section
from ..operators.set_up import ShotOperator

_ALL = "ALL"
_MIDDLE, _DISTANCE = 0.9, 4.5  # metres: above the floor to look at, and from which
_ICONS = {
    "slide": "MOD_DYNAMICPAINT",
    "sink": "IMPORT",
    "overlap": "SELECT_INTERSECT",
    "stuck": "PAUSE",
    "late": "TIME",
    "early": "TIME",
    "pop": "IPO_CONSTANT",
    "limit": "CON_ROTLIMIT",
    "reach": "VIEW_PAN",
    "twins": "COMMUNITY",
    "wall": "MOD_BUILD",
    "hit": "MOD_PHYSICS",
    "air": "EXPORT",
    "adrift": "CON_FOLLOWPATH",
    "seat": "CON_FLOOR",
    "stalled": "PAUSE",
    "cut_short": "TRACKING_CLEAR_FORWARDS",
    "absent": "GHOST_DISABLED",
}
_kind_items: list[tuple[str, str, str]] = []  # Blender does not keep the texts of a menu that a function makes


def _report(context: bpy.types.Context) -> Report | None:
    return read_report(stored_text(context.scene))


def _problems(context: bpy.types.Context) -> list[Problem]:
    return report["problems"] if (report := _report(context)) else []


def _show_active(listing: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    """Go to the active problem's frame, select its agents, and turn the 3D Views on them."""
    if not 0 <= listing.active < len(problems := _problems(context)):
        return
    problem = problems[listing.active]
    scene, layer = context.scene, context.view_layer
    scene.frame_set(problem["frame"])
    wanted = {problem["agent"], problem["other"]} - {None}
    crowds = baked_crowds(scene)
    agents = {obj["vh_agent"]: obj for crowd in crowds for obj in crowd.all_objects if obj.get("vh_agent") in wanted}
    if context.mode == "OBJECT" and problem["agent"] in agents:
        select_only(agents[problem["agent"]], layer)
        for obj in layer.objects:  # its meshes too, as their outline is what shows it in a crowd
            if obj in agents.values() or obj.parent in agents.values():
                obj.select_set(True, view_layer=layer)
    if not problem["at"] or not context.screen:
        return
    unit, (x, y, z) = metres_per_unit(scene), problem["at"]
    areas = [area for area in context.screen.areas if area.type == "VIEW_3D"]
    for area in [context.area] if context.area in areas else areas:
        view = area.spaces.active.region_3d
        if view.view_perspective == "CAMERA":
            view.view_perspective = "PERSP"
        view.view_location, view.view_distance = (x / unit, y / unit, (z + _MIDDLE) / unit), _DISTANCE / unit


def _kinds(_self: bpy.types.PropertyGroup, context: bpy.types.Context | None) -> list[tuple[str, str, str]]:
    counts = report["counts"] if (report := _report(context or bpy.context)) else {}
    items = [(_ALL, f"All ({sum(counts.values()):,})", "")]
    items += [(kind, f"{kind.capitalize()} ({count:,})", "") for kind, count in counts.items()]
    if items != _kind_items:
        _kind_items[:] = items
    return _kind_items


class VH_PG_problem(bpy.types.PropertyGroup):
    name: StringProperty(name="Agent")
    kind: StringProperty(name="Kind")
    message: StringProperty(name="Message")


class VH_PG_report(bpy.types.PropertyGroup):
    source: StringProperty(description="A checksum of the report that the rows are of")
    rows: CollectionProperty(type=VH_PG_problem)
    active: IntProperty(name="Problem", description="Click to see its agent and frame", default=-1, update=_show_active)
    kind: EnumProperty(name="Kind", description="List only problems of this kind", items=_kinds)


def report_rows(context: bpy.types.Context) -> VH_PG_report:
    """Return the rows, made again if a bake, an undo or another file has changed the report."""
    listing = context.window_manager.vh_report
    if listing.source != (source := str(zlib.crc32(stored_text(context.scene).encode()))):
        listing.source = source
        listing.rows.clear()
        for name in ("active", "kind"):
            listing.property_unset(name)
        for problem in _problems(context):
            row = listing.rows.add()
            row.name, row.kind, row.message = problem["name"] or "Shot", problem["kind"], problem["message"]
    return listing


def _amount(problem: Problem) -> str:
    if (size := problem["size"]) is None:
        return ""
    return f" {size:.{int(size < 1)}f} {problem['unit']}".replace(" °", "°")


class VH_UL_problems(bpy.types.UIList):
    def draw_item(
        self, context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _name: str, index: int
    ) -> None:
        problem, split = _problems(context)[index], layout.split(factor=0.52)
        split.active = problem["on_camera"] != 0
        split.label(text=item.kind.capitalize() + _amount(problem), icon=_ICONS.get(item.kind, "ERROR"))
        split.label(text=item.name, translate=False)

    def filter_items(self, _context: Any, listing: Any, _name: str) -> tuple[list[int], list[int]]:
        kind, sought = listing.kind, self.filter_name.casefold()
        kept = [kind in (_ALL, row.kind) and sought in f"{row.name} {row.message}".casefold() for row in listing.rows]
        return [self.bitflag_filter_item * keep for keep in kept], []


class VH_OT_show_problem(ShotOperator):
    """Go to a problem's frame, select its agent, and frame it in the viewport"""

    bl_idname = "vh.show_problem"
    bl_label = "Show Problem"

    index: IntProperty(name="Index", description="Its place in the report, from 0", min=0)

    def act(self, context: bpy.types.Context) -> None:
        if self.index >= (count := len(_problems(context))):
            raise InputError(f"There is no problem {self.index}: the last bake lists {count}. Give a lower index.")
        report_rows(context).active = self.index


class VH_PT_report(Section):
    bl_label = "Report"
    bl_order = 0

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(stored_text(context.scene))

    def draw(self, context: bpy.types.Context) -> None:
        layout, listing = self.layout, report_rows(context)
        if not (report := _report(context)):
            paragraph(layout, context, "This release cannot read the stored report. Bake again.", "ERROR")
            return
        if problems := report["problems"]:
            layout.prop(listing, "kind", text="", icon="FILTER")
            layout.template_list(
                "VH_UL_problems", "", listing, "rows", listing, "active", item_dyntip_propname="message", rows=5
            )
            if (total := sum(report["counts"].values())) > len(problems):
                layout.label(text=f"The worst {len(problems):,} of {total:,}", icon="INFO")
            if 0 <= listing.active < len(problems):
                paragraph(layout, context, problems[listing.active]["message"], "INFO")
                layout.operator("vh.show_problem", text="Show", icon="VIEWZOOM").index = listing.active
        else:
            layout.label(text="No problems", icon="CHECKMARK")
        column = layout.column(align=True)
        field(column, "Arrived").label(text=f"{report['arrived']:,} of {report['agents']:,}")
        if (feet := report.get("feet")) and feet["slide_cm_s"] is not None:
            field(column, "Feet Slide").label(text=f"{feet['slide_cm_s']:g} cm/s")
            field(column, "Feet Sink").label(text=f"{feet['sink_p99_cm']:g} cm")
