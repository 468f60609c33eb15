"""The automatic layout.

Each state is a card: its operations to the left, its transitions to the right, and their conditions below it. Cards
stand in a grid, whose gutters are left free for the arrows.
"""

from collections import defaultdict
from collections.abc import Callable

import bpy

from .wiring import Node, Wiring, own_nodes

_GAP_X, _GAP_Y = 40, 16
_GUTTER_X, _GUTTER_Y = 110, 90
_ASPECT = 1.7  # of the editor that the whole should fill
_MISTAKE_WIDTH = 220
_LEADING = ("start", "graph", "any_state", "state", "situation", "output", "transition")

Mistakes = Callable[[Node], list[str]]


class _Card:
    def __init__(self, heads: list[Node], wiring: Wiring, placed: set[Node], mistakes: Mistakes) -> None:
        self._wiring, self._placed = wiring, placed
        self._columns: defaultdict[int, list[tuple[Node, Node | None]]] = defaultdict(list)
        for head in heads:
            self._add(head, 1 if head.kind == "start" and len(heads) > 1 else 0, None)
        self._widths = {
            column: max(max(node.needed_width(), _MISTAKE_WIDTH * bool(mistakes(node))) for node, _ in members)
            for column, members in self._columns.items()
        }
        self._tops: dict[Node, float] = {}
        self.width, self.height = sum(self._widths.values()) + _GAP_X * (len(self._widths) - 1), 0.0
        for column in sorted(self._columns, reverse=True):
            free = 0.0
            for node, consumer in self._columns[column]:
                node.width = self._widths[column]
                self._tops[node] = max(free, self._tops[consumer] if consumer else 0)
                free = self._tops[node] + node.needed_height(mistakes(node)) + _GAP_Y
            self.height = max(self.height, free - _GAP_Y)

    def _add(self, node: Node, column: int, consumer: Node | None) -> None:
        if node in self._placed:
            return
        self._placed.add(node)
        self._columns[column].append((node, consumer))
        for feeder in self._wiring.feeders(node):
            self._add(feeder, column - 1, node)
        for transition in self._wiring.transitions(node):
            self._add(transition, column + 1, None)

    def put(self, right: float, top: float) -> None:
        for column in sorted(self._columns, reverse=True):
            right -= self._widths[column]
            for node, _ in self._columns[column]:
                node.location_absolute = right, top - self._tops[node]
            right -= _GAP_X


def arrange(tree: bpy.types.NodeTree, mistakes: Mistakes = lambda _: []) -> None:
    """Move the nodes of one level into a tidy layout. `mistakes` gives what a node will show, which takes room too."""
    wiring, nodes = Wiring(tree, muted=True), own_nodes(tree)
    feeding = {feeder for node in nodes for feeder in wiring.feeders(node)}

    def rank(node: Node) -> tuple[int, bool, int]:
        lead = _LEADING.index(node.kind) if node.kind in _LEADING else len(_LEADING)
        return lead, node in feeding, getattr(node, "order", 0)

    placed: set[Node] = set()
    entrances = sorted((node for node in nodes if node.kind in _LEADING[:3]), key=rank)
    cards = [_Card(entrances, wiring, placed, mistakes)] if entrances else []
    cards += [_Card([node], wiring, placed, mistakes) for node in sorted(nodes, key=rank) if node not in placed]
    if not cards:
        return

    def extent(across: int) -> float:
        widths, heights = _grid(cards, across)
        return max(sum(widths) / _ASPECT, sum(heights))

    across = min(range(1, min(len(cards), 12) + 1), key=extent)
    widths, heights = _grid(cards, across)
    for number, card in enumerate(cards):
        row, column = divmod(number, across)
        card.put(sum(widths[: column + 1]) - (sum(widths) + _GUTTER_X) / 2, sum(heights) / 2 - sum(heights[:row]))


def _grid(cards: list[_Card], across: int) -> tuple[list[float], list[float]]:
    widths = [max(card.width for card in cards[column::across]) + _GUTTER_X for column in range(across)]
    rows = (cards[first : first + across] for first in range(0, len(cards), across))
    return widths, [max(card.height for card in row) + _GUTTER_Y for row in rows]
