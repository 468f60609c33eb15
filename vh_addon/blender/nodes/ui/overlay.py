"""What is drawn in the editor besides the nodes: arrows, outlines of mistakes, and the debugger's marks."""

import colorsys
import itertools
import math
from collections.abc import Iterator, Sequence

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ....base.names import fold
from ....shotfile.writing import as_text
from ...utils.registering import Additions
from .. import checking, edits, highlights
from ..plain_values import listed
from ..wiring import Node, nodes_of, own_nodes

Point = tuple[float, float]
Colour = tuple[float, float, float, float]

_MISTAKE = (1.0, 0.25, 0.2, 1.0)
_TONES = {
    "active": (0.3, 0.95, 0.45, 1.0),
    "fired": (1.0, 0.85, 0.2, 1.0),
    "holds": (0.45, 0.85, 0.55, 1.0),
    "must wait": (0.95, 0.65, 0.3, 1.0),
    "does not hold": (0.6, 0.6, 0.62, 1.0),
}
_SHORTER = {"does not hold": "no", "must wait": "waits"}
_GOLDEN = 0.618  # of the colour wheel, between one state's arrows and the next's
_TARGET_KEYS = {"transition": "to", "start": "start", "situation": "next"}
_SOCKET_DROP, _CLEARANCE, _LANE, _LANES, _CORNER = 35, 28, 8, 6, 14


def _arrows(tree: bpy.types.NodeTree) -> Iterator[tuple[Node, Node, int, list[Point]]]:
    """Yield each arrow's source, its target, the target's number, and its route in the editor's units.

    It goes out to the right, along the gutter above its target, and down. Arrows to one target share a lane and colour.
    """
    targets = {fold(node.title): (n, node) for n, node in enumerate(nodes_of(tree, "state", "situation"))}
    for source in nodes_of(tree, *_TARGET_KEYS):
        for name in listed(source.settings[_TARGET_KEYS[source.kind]].read()):
            if fold(as_text(name)) not in targets:
                continue
            number, target = targets[fold(as_text(name))]
            gap = _CLEARANCE + _LANE * (number % _LANES)
            (left, top), (target_left, target_top) = source.location_absolute, target.location_absolute
            x, y = left + source.width, top - (10 if source.hide else _SOCKET_DROP)
            end = target_left + target.width / 2
            corners = [(x, y), (x + gap, y), (x + gap, target_top + gap), (end, target_top + gap), (end, target_top)]
            yield source, target, number, _rounded(corners)


def _rounded(corners: list[Point]) -> list[Point]:
    points = corners[:1]
    for before, corner, after in zip(corners, corners[1:], corners[2:]):
        start, end = _towards(corner, before), _towards(corner, after)
        for t in (0, 0.25, 0.5, 0.75, 1):
            x, y = ((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c for a, b, c in zip(start, corner, end))
            points.append((x, y))
    return points + corners[-1:]


def _towards(start: Point, end: Point) -> Point:
    fraction = min(_CORNER / max(math.dist(start, end), 1e-6), 0.5)
    return start[0] + fraction * (end[0] - start[0]), start[1] + fraction * (end[1] - start[1])


def _draw(kind: str, points: Sequence[Point], colour: Colour, width: float = 0) -> None:
    scale = bpy.context.preferences.system.ui_scale
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR" if width else "UNIFORM_COLOR")
    shader.bind()
    if width:
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", width * scale)
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, kind, {"pos": [(x * scale, y * scale, 0) for x, y in points]}).draw(shader)
    gpu.state.blend_set("NONE")


def _draw_arrows() -> None:
    tree = edits.edited_tree(bpy.context)
    if tree is None or edits.is_newer(tree):
        return
    for source, target, number, points in _arrows(tree):
        mark = highlights.marks.get(checking.key_of(source))
        fired, chosen = mark is not None and mark.tone == "fired", source.select or target.select
        # Reds are left out, as they would read as invalid links.
        hue = 0.12 + 0.7 * ((0.65 + number * _GOLDEN) % 1)
        rgb = colorsys.hsv_to_rgb(hue, 0.3 if chosen else 0.5, 0.7 + 0.3 * chosen)
        colour = _TONES["fired"] if fired else (*rgb, 1)
        x, y = points[-1]
        _draw("LINE_STRIP", [*points[:-1], (x, y + 10)], colour, 3 if fired or chosen else 1.5)
        _draw("TRIS", [(x, y), (x - 8, y + 15), (x + 8, y + 15)], colour)


def _box(left: float, top: float, width: float, height: float) -> list[Point]:
    return [(left, top), (left + width, top), (left + width, top - height), (left, top - height)]


def _outline(node: Node, colour: Colour, width: float) -> None:
    scale, (left, top) = bpy.context.preferences.system.ui_scale, node.location_absolute
    wide, high = node.dimensions / scale
    corners = _box(left - 3, top + 3 + (high / 2 - 10 if node.hide else 0), wide + 6, high + 6)
    _draw("LINES", [end for side in itertools.pairwise(corners + corners[:1]) for end in side], colour, width)


def _badge(node: Node, text: str, colour: Colour) -> None:
    """Under the title, where the outputs' labels leave room."""
    scale, (left, top) = bpy.context.preferences.system.ui_scale, node.location_absolute
    blf.size(0, 12 * scale)
    width = blf.dimensions(0, text)[0] / scale + 12
    left, top = left + 6, top - 24
    a, b, c, d = _box(left, top, width, 18)
    _draw("TRIS", [a, b, c, a, c, d], colour)
    blf.color(0, 0.03, 0.03, 0.03, 1)
    blf.position(0, (left + 6) * scale, (top - 13.5) * scale, 0)
    blf.draw(0, text)


def _draw_marks() -> None:
    if (tree := edits.edited_tree(bpy.context)) is None:
        return
    found = checking.shown_mistakes(bpy.context)
    for node in own_nodes(tree):
        if found.at(node):
            _outline(node, _MISTAKE, 2)
        if mark := highlights.marks.get(checking.key_of(node)):
            if mark.tone in ("active", "fired"):
                _outline(node, _TONES[mark.tone], 3)
            _badge(node, _SHORTER.get(mark.text, mark.text), _TONES[mark.tone])


def register(added: Additions) -> None:
    """Add the node editor's draw handlers for arrows and marks. Closing `added` removes them."""
    space = bpy.types.SpaceNodeEditor
    for draw, when in ((_draw_arrows, "PRE_VIEW"), (_draw_marks, "POST_VIEW")):
        added.callback(space.draw_handler_remove, space.draw_handler_add(draw, (), "WINDOW", when), "WINDOW")
