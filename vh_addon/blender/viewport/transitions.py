"""The list of the chosen agent's transitions, in `window_manager.vh_transitions`. Its active row follows the frame."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

if TYPE_CHECKING:
    from ...review.explanation import Way


class VH_PG_transition(bpy.types.PropertyGroup):
    name: StringProperty(name="Transition")
    frame: IntProperty(name="Frame")


def _latest(self: bpy.types.PropertyGroup) -> int:
    return sum(row.frame <= bpy.context.scene.frame_current for row in self.rows) - 1


def _jump(self: bpy.types.PropertyGroup, index: int) -> None:
    if 0 <= index < len(self.rows):
        bpy.context.scene.frame_current = self.rows[index].frame


class VH_PG_transitions(bpy.types.PropertyGroup):
    rows: CollectionProperty(type=VH_PG_transition)
    active: IntProperty(name="Transition", description="Click to jump to its frame", get=_latest, set=_jump)


class VH_UL_transitions(bpy.types.UIList):
    def draw_item(self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _name: str) -> None:
        split = layout.split(factor=0.2)
        split.label(text=str(item.frame))
        split.label(text=item.name, translate=False)


def transition_title(way: "Way") -> str:
    """Return "source → target", less the start of the target's full name that states of one machine share."""
    outer = way.source.rpartition("/")[0]
    target = way.target.removeprefix(f"{outer}/") if outer else way.target
    return f"{way.source} → {target or 'none'}" if way.source else f"Start in {target}"


def fill(ways: Sequence["Way"]) -> None:
    rows = bpy.context.window_manager.vh_transitions.rows
    rows.clear()
    for way in ways:
        row = rows.add()
        row.name, row.frame = transition_title(way), way.frame
