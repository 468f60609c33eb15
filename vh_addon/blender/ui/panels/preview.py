"""The Preview and Debugger panels."""

import math
import re
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

import bpy

from ....base.plurals import counted
from ...shot.reading import scene_origin
from ...utils.units import metres_per_unit
from ...utils.widgets import Layout, field, paragraph
from ...viewport.live import LIVE
from ...viewport.session import Session
from ...viewport.settings import selected_rig
from ...viewport.transitions import transition_title
from ..layout import OnceSetUp

if TYPE_CHECKING:
    from ....review.explanation import Explanation, Way
    from ....take.model import Take

_MOST_MESSAGES = 3
_LETTER, _MARGINS = 5.8, 65  # unscaled pixels
_ASTRAY = 0.05  # metres between a baked agent and its preview
_SWITCHES = ("figures", "routes", "cones", "floor", "labels", "legend")
_VERDICT_ICONS = {"fired": "PLAY", "holds": "CHECKMARK", "must wait": "TIME", "does not hold": "X"}


class VH_PT_preview(OnceSetUp):
    bl_label = "Preview"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, session = self.layout, context.scene.vh_preview, LIVE.session_of(context.scene)
        main = layout.row(align=True)
        main.scale_y = 1.3
        if not settings.show:
            main.operator("vh.preview", text="Preview", icon="HIDE_OFF")
            return
        main.prop(settings, "show", toggle=True, icon="HIDE_OFF")
        main.operator("vh.preview", text="", icon="FILE_REFRESH")
        _draw_status(layout, context, session)
        field(layout, "Colour By").prop(settings, "colour", expand=True)
        switches = layout.grid_flow(columns=2, even_columns=True, align=True)
        for name in _SWITCHES:
            switches.prop(settings, name, text="View Cones" if name == "cones" else name.title())
        if session:
            _draw_messages(layout, context, session.problems, "INFO")


def _draw_status(layout: Layout, context: bpy.types.Context, session: Session | None) -> None:
    if LIVE.progress:
        layout.progress(factor=LIVE.progress.done, text=LIVE.progress.stage)
    elif session and session.picture:
        take = session.picture.take
        layout.label(text=f"{counted(len(take.groups), 'agent')}, {len(take.arrived):,} arrive")
    if session and session.mistakes:
        _draw_messages(layout.box(), context, session.mistakes, "ERROR")


def _draw_messages(layout: Layout, context: bpy.types.Context, messages: Sequence[str], icon: str) -> None:
    for message in messages[:_MOST_MESSAGES]:
        text = re.sub(f"^{re.escape(scene_origin(context.scene))}[:,] ", "", message)
        paragraph(layout, context, text[:1].upper() + text[1:], icon)
    if len(messages) > _MOST_MESSAGES:
        layout.label(text=f"And {len(messages) - _MOST_MESSAGES:,} more", icon="BLANK1")


class VH_PT_debugger(OnceSetUp):
    bl_label = "Debugger"

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.prop(context.scene.vh_preview, "debug", text="")

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings, debugger = self.layout, context.scene.vh_preview, LIVE.debugger
        if not settings.debug:
            paragraph(layout, context, "Click a previewed person.", "INFO")
            return
        rig, row = selected_rig(context.view_layer), field(layout, "Agent")
        if rig:
            row.label(text=f"{rig['vh_agent']} (baked)")
        else:
            row.prop(settings, "agent", text="")
        row.operator("vh.drop_agent", text="", icon="X")
        session = LIVE.session_of(context.scene)
        if not settings.show:
            _draw_status(layout, context, session)
        if not (session and session.picture):
            return
        if rig and _is_astray(rig, session.picture.take, context.scene):
            paragraph(layout, context, "The shot has changed since this was baked. Bake again.", "ERROR")
        elif debugger.agent is None:
            paragraph(layout, context, "Click a person, previewed or baked.", "INFO")
        if (shot := session.picture.take.shot).lock or any(note.moves for note in shot.notes):
            paragraph(layout, context, "States and conditions are explained without locks and notes.", "INFO")
        if debugger.progress:
            layout.progress(factor=debugger.progress.done, text=debugger.progress.stage)
        if len((transitions := context.window_manager.vh_transitions).rows):
            layout.label(text="Transitions")
            layout.template_list("VH_UL_transitions", "", transitions, "rows", transitions, "active", rows=3)
        # Last, as its height changes with the frame, which would move the list from under the pointer.
        if explanation := debugger.explanation_on(context.scene.frame_current):
            _draw_explanation(layout, context, explanation)


def _is_astray(rig: bpy.types.Object, take: "Take", scene: bpy.types.Scene) -> bool:
    agent, frame = rig["vh_agent"], scene.frame_current
    if not 0 <= agent < len(take.groups):
        return True
    if frame not in take.shot.frame_range or not (moment := take.at(frame)).present[agent]:
        return False
    return math.dist(moment.position[agent, :2], rig.location.xy * metres_per_unit(scene)) > _ASTRAY


def _draw_explanation(layout: Layout, context: bpy.types.Context, explanation: "Explanation") -> None:
    column = layout.column(align=True)
    field(column, "Group").label(text=explanation.group, translate=False)
    if not explanation.present:
        column.label(text="Not in the shot on this frame", icon="GHOST_DISABLED")
    elif not explanation.active:
        field(column, "State").label(text=explanation.state, translate=False)
    for state in explanation.active:
        *outer, name = state.name.split("/")
        _pair(column, f"{'   ' * len(outer)}{name}", state.phase, 0.65, "RADIOBUT_ON")
    if explanation.veto:
        paragraph(layout, context, f"A controller vetoed this step: {explanation.veto}", "CANCEL")
    for way in explanation.ways:
        _draw_way(layout.box().column(align=True), context, way)
    if explanation.variables:
        column = layout.column(align=True)
        column.label(text="Variables")
        for name, value in explanation.variables.items():
            _pair(column, name, f"{value:.3g}", 0.7, "DOT")
    if explanation.events:
        paragraph(layout, context, f"Events waiting: {', '.join(explanation.events)}", "TIME")


def _draw_way(layout: Layout, context: bpy.types.Context, way: "Way") -> None:
    name = way.target if way.kind == "situation" else transition_title(way)
    once = f", once {way.once}" if way.once else ""
    paragraph(layout, context, f"{name}{once}: {way.verdict}", _VERDICT_ICONS[way.verdict])
    letters = int((0.8 * context.region.width / context.preferences.system.ui_scale - _MARGINS) / _LETTER)
    for value in way.values:
        split, indent = layout.split(factor=0.2, align=True), "  " * value.depth
        split.column().progress(factor=value.degree, text=f"{round(value.degree, 2):g}")
        text = split.column(align=True)
        for line in textwrap.wrap(value.condition, max(letters - value.depth, 12), subsequent_indent="  "):
            text.label(text=f" {indent}{line}", translate=False)


def _pair(layout: Layout, name: str, value: str, fraction: float, icon: str) -> None:
    split = layout.split(factor=fraction, align=True)
    split.label(text=name, icon=icon, translate=False)
    right = split.row()
    right.alignment, right.active = "RIGHT", False
    right.label(text=value, translate=False)
