"""What the debugger shows in the editor. Nothing here is stored in the file."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import bpy

from . import edits
from .checking import Key, key_of
from .wiring import Node, Wiring, nodes_of


@dataclass(frozen=True)
class Mark:
    text: str
    tone: str  # "active", "fired", "holds", "must wait" or "does not hold"


marks: dict[Key, Mark] = {}


def show_explanation(tree: bpy.types.NodeTree, explanation: Any) -> None:
    """Mark the nodes with a `review.explanation.Explanation`, or its `dataclasses.asdict`."""
    if not isinstance(explanation, Mapping):
        # Its past transitions may be thousands, and are not shown.
        explanation = {key: list(map(asdict, getattr(explanation, key))) for key in ("active", "ways")}
    marks.clear()
    _Marker(explanation).level(tree, "", ())
    edits.redraw()


def clear_explanation(*_arguments: object) -> None:
    """Take the debugger's marks off the nodes."""
    if marks:
        marks.clear()
        edits.redraw()


class _Marker:
    """Finds nodes by the full names of states, which the trace uses too."""

    def __init__(self, explanation: Mapping[str, Any]) -> None:
        self._phases = {state["name"]: state["phase"] for state in explanation["active"]}
        self._ways = explanation["ways"]

    def level(self, tree: bpy.types.NodeTree, outer: str, around: tuple[bpy.types.NodeTree, ...]) -> None:
        if tree in around:
            return
        wiring, around = Wiring(tree), (*around, tree)
        for node in nodes_of(tree, "output"):
            self._within(node, wiring, outer, around)
        from_any = [each for node in nodes_of(tree, "any_state") for each in wiring.transitions(node)]
        for node in nodes_of(tree, "state", "situation"):
            name = outer + node.title
            for way in self._ways:
                if way["kind"] == "situation" and way["target"] == name:
                    self._mark_verdict(node, wiring, way)
                elif way["kind"] != "situation" and way["source"] == name:
                    transitions = from_any if way["from_any"] else wiring.transitions(node)
                    for transition in transitions[way["number"] :][:1]:
                        self._mark_verdict(transition, wiring, way)
            if name in self._phases:
                marks[key_of(node)] = Mark(self._phases[name], "active")
                self._within(node, wiring, f"{name}/", around)

    def _within(self, node: Node, wiring: Wiring, outer: str, around: tuple[bpy.types.NodeTree, ...]) -> None:
        for each in wiring.upstream(node):
            before, is_tree = len(marks), getattr(each, "source", "TREE") == "TREE"
            if is_tree and getattr(each, "inner", None):
                self.level(each.inner, outer, around)
            inner = [name.removeprefix(outer) for name in self._phases if name.startswith(outer)]
            if each.kind == "behaviour" and inner and (len(marks) > before or not is_tree):
                marks[key_of(each)] = Mark(inner[-1], "active")

    def _mark_verdict(self, node: Node, wiring: Wiring, way: Mapping[str, Any]) -> None:
        marks[key_of(node)] = Mark(way["verdict"], way["verdict"])
        if (condition := wiring.source(node, "when")) and way["values"]:
            self._mark_degrees(condition, wiring, way["values"])

    def _mark_degrees(self, node: Node, wiring: Wiring, values: Sequence[Mapping[str, Any]]) -> None:
        """Mark a condition and its parts. `values` has its own, and then theirs, depth first."""
        degree = values[0]["degree"]
        marks[key_of(node)] = Mark(f"{degree:.2f}", "holds" if degree >= 0.5 else "does not hold")
        starts = [number for number, value in enumerate(values) if value["depth"] == values[0]["depth"] + 1]
        if len(parts := wiring.feeders(node)) == len(starts):
            for part, first, last in zip(parts, starts, [*starts[1:], len(values)]):
                self._mark_degrees(part, wiring, values[first:last])
