"""A group's `idles`."""

import re

from yaml import MappingNode, Node, ScalarNode

from ...shot.idles import IDLES, NO_IDLES
from ...yaml_io.fields import FLAGS, Fields, is_blank

_NAMES = {name: name for name in (*IDLES, NO_IDLES)} | {word: NO_IDLES for word, on in FLAGS.items() if not on}
_ENTRY = re.compile(r"\s*(.*?)[\s:=]*([-+]?[\d.][\d.e+-]*)?\s*", re.DOTALL)


def read_idles(fields: Fields, node: Node) -> str | None:
    """Read a name, a list, names with weights, or a line such as "folded 2, pockets", and return them as that line."""
    if isinstance(node, ScalarNode) and node.value.strip().casefold() == "all":
        return None
    weights: dict[str, float] = {}
    for item in fields.one_or_more(node):
        for key, weight in fields.pairs(item, "idles") if isinstance(item, MappingNode) else _entries(fields, item):
            if name := fields.lookup(key, "idle", _NAMES):
                amount = 1.0 if weight is None or is_blank(weight) else fields.number(weight, "weight")
                weights[name] = weights.get(name, 0.0) + amount
    if NO_IDLES in weights and len(weights) > 1:
        fields.complain(node, f"idles has '{NO_IDLES}' beside other names. Keep one or the others.")
    return ", ".join(f"{name} {weight:g}".removesuffix(" 1") for name, weight in weights.items() if weight) or NO_IDLES


def _entries(fields: Fields, line: Node) -> list[tuple[Node, Node | None]]:
    def part(text: str) -> Node:
        return ScalarNode(line.tag, text, line.start_mark, line.end_mark)

    found = (_ENTRY.fullmatch(entry) for entry in fields.text(line, "an idle").split(",") if entry.strip())
    return [(part(each[1]), part(each[2]) if each[2] else None) for each in found if each]
