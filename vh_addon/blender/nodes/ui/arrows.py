"""The routes of the arrows between states, in the editor's own units."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import bpy

from ....base.names import fold
from ....shotfile.writing import as_text
from ..plain_values import listed
from ..wiring import Node, nodes_of

Point = tuple[float, float]

_KEYS = {"transition": "to", "start": "start", "situation": "next"}
_SOCKET_DROP, _CLEARANCE, _LANE, _LANES, _CORNER = 35, 28, 8, 6, 14


class Arrow(NamedTuple):
    source: Node
    target: Node
    number: int  # of the target, whose arrows share a lane and a colour
    points: list[Point]


def arrows(tree: bpy.types.NodeTree) -> Iterator[Arrow]:
    """Out to the right, along the gutter above the target, and down onto its header."""
    targets = {fold(node.title): (n, node) for n, node in enumerate(nodes_of(tree, "state", "situation"))}
    for source in nodes_of(tree, *_KEYS):
        for name in listed(source.settings[_KEYS[source.kind]].read()):
            if fold(as_text(name)) not in targets:
                continue
            number, target = targets[fold(as_text(name))]
            gap = _CLEARANCE + _LANE * (number % _LANES)
            (left, top), (target_left, target_top) = source.location_absolute, target.location_absolute
            x, y = left + source.width, top - (10 if source.hide else _SOCKET_DROP)
            end = target_left + target.width / 2
            corners = [(x, y), (x + gap, y), (x + gap, target_top + gap), (end, target_top + gap), (end, target_top)]
            yield Arrow(source, target, number, _rounded(corners))


def _rounded(corners: list[Point]) -> list[Point]:
    points = corners[:1]
    for before, corner, after in zip(corners, corners[1:], corners[2:]):
        start, end = _towards(corner, before), _towards(corner, after)
        for t in (0, 0.25, 0.5, 0.75, 1):
            x, y = ((1 - t) ** 2 * a + 2 * t * (1 - t) * b + t**2 * c for a, b, c in zip(start, corner, end))
            points.append((x, y))
    return points + corners[-1:]


def _towards(start: Point, end: Point) -> Point:
    share = min(_CORNER / max(math.dist(start, end), 1e-6), 0.5)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
