"""The words in the viewport: the legend, and the tag on the chosen agent. Sizes are in unscaled pixels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

if TYPE_CHECKING:
    from ...preview.colours import LegendRow

_FONT = 0
_MARGIN, _PAD, _ROW, _SWATCH = 12, 7, 17, 10
_MOST_ROWS = 12
_BACKING, _INK = (0.08, 0.08, 0.08, 0.75), (0.93, 0.93, 0.93, 1)


def draw_legend(context: bpy.types.Context, sections: Sequence[Sequence["LegendRow"]]) -> None:
    rows: list[tuple[str, Sequence[float] | None]] = []
    for entries in filter(None, sections):
        rows += [("", None)] * bool(rows)
        rows += entries[:_MOST_ROWS]
        rows += [(f"and {len(entries) - _MOST_ROWS} more", None)] * (len(entries) > _MOST_ROWS)
    if not rows:
        return
    scale, (left, bottom) = _set_font(context), _corner(context)
    indent = (_SWATCH + 2 * _PAD) * scale
    width = indent + max(blf.dimensions(_FONT, text)[0] for text, _ in rows) + _PAD * scale
    _fill(left, bottom, width, (len(rows) * _ROW + _PAD) * scale, _BACKING)
    for number, (text, colour) in enumerate(reversed(rows)):
        base = bottom + (_PAD + number * _ROW) * scale
        if colour:
            _fill(left + _PAD * scale, base, _SWATCH * scale, _SWATCH * scale, colour)
        _write(text, left + indent, base + scale)


def draw_notice(context: bpy.types.Context, text: str) -> None:
    _label(text, *_corner(context), _set_font(context))


def draw_tag(context: bpy.types.Context, text: str, x: float, y: float) -> None:
    scale = _set_font(context)
    _label(text, x - blf.dimensions(_FONT, text)[0] / 2 - _PAD * scale, y, scale)


def _corner(context: bpy.types.Context) -> tuple[float, float]:
    """Return the bottom left, clear of the toolbar and of the last operator's panel, which lie over the viewport."""
    margin, regions = _MARGIN * context.preferences.system.ui_scale, context.area.regions
    overlaps = context.preferences.system.use_region_overlap
    tools = sum(region.width for region in regions if region.type == "TOOLS" and overlaps)
    return tools + margin, sum(region.height for region in regions if region.type == "HUD") + margin


def _set_font(context: bpy.types.Context) -> float:
    """Size the font as the interface does, and return the interface's scale."""
    scale = context.preferences.system.ui_scale
    blf.size(_FONT, context.preferences.ui_styles[0].widget.points * scale)
    return scale


def _label(text: str, left: float, bottom: float, scale: float) -> None:
    _fill(left, bottom, blf.dimensions(_FONT, text)[0] + 2 * _PAD * scale, (_ROW + 4) * scale, _BACKING)
    _write(text, left + _PAD * scale, bottom + _PAD * scale)


def _write(text: str, x: float, y: float) -> None:
    blf.color(_FONT, *_INK)
    blf.position(_FONT, round(x), round(y), 0)
    blf.draw(_FONT, text)


def _fill(left: float, bottom: float, width: float, height: float, colour: Sequence[float]) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(x, y) for x in (left, left + width) for y in (bottom, bottom + height)]
    shader.bind()
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")
