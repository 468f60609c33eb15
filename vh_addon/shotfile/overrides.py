"""A shot's text with some values replaced. All else keeps its line, so messages still point into the file."""

import re
from collections.abc import Iterable
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode, SequenceNode
from yaml.error import Mark

from ..base.errors import InputError, suggest
from ..base.names import fold
from ..yaml_io.document import load_document
from ..yaml_io.fields import Fields, is_blank
from .writing import scalar_text

Override = tuple[str, str]  # a key such as `groups.visitors.count`, and its value as YAML

_PLAIN = re.compile(r"-?[\w.+$]+(?:[ /-][\w.+$]+)*")  # safe without quotes, even between brackets
_TOP = Mark("<value>", 0, 0, 0, None, 0)


def read_values(key: str, written: str) -> list[str]:
    """Split values that have commas between them, and return each as one line of YAML."""
    return [_text(node, on_lines=False) for node in _parsed(key, written)]


def overridden(path: Path, text: str, overrides: Iterable[Override]) -> str:
    """Return a shot's text with the overrides' values in it."""
    root = load_document(path, text)
    for key, written in overrides:
        if len(values := _parsed(key, written)) != 1:
            remedy = "Put a list in brackets, or a text with commas in quotes."
            raise InputError(f"{key}: give one value, not {len(values)}. {remedy}")
        try:
            root = _with_value(root, key, _without_lines(values[0]))
        except InputError as error:
            raise InputError(f"{path}: cannot set '{key[:200]}', as {error}") from None
    return _text(root, on_lines=True)


def _parsed(key: str, written: str) -> list[Node]:
    if not all(part.strip() for part in key.split(".")) or key.count(".") > 64:
        raise InputError(f"'{key[:200]}' is not a key. Write names with dots between, as in groups.visitors.count.")
    try:
        listed = load_document(Path("<value>"), f"[{written}\n]")
    except (InputError, UnicodeError):
        listed = None
    if not isinstance(listed, SequenceNode) or not listed.value:
        remedy = "Write it as in a shot file, and close its brackets and quotes."
        raise InputError(f"{key}: cannot read the value '{written[:200]}'. {remedy}")
    return list(listed.value)


def _without_lines(node: Node) -> Node:
    if isinstance(node, MappingNode):
        return MappingNode(node.tag, [tuple(map(_without_lines, pair)) for pair in node.value], _TOP)
    if isinstance(node, SequenceNode):
        return SequenceNode(node.tag, list(map(_without_lines, node.value)), _TOP)
    assert isinstance(node, ScalarNode)
    return ScalarNode(node.tag, node.value, _TOP, style=node.style)


def _with_value(node: Node | None, key: str, value: Node) -> Node:
    """Return a copy with the value at `key`, since an alias may share the node with another part of the shot."""
    if not key:
        return value
    if isinstance(node, SequenceNode):
        numbers = {str(number): number for number in range(len(node.value))}
        named = {name: number for number, item in enumerate(node.value) if (name := _name_of(item))}
        name, rest = _split(key, numbers | named)
        if name not in numbers | named:
            raise InputError(f"the list has no '{name[:60]}'. {suggest(name, named or numbers)}")
        items, at = list(node.value), (numbers | named)[name]
        items[at] = _with_value(items[at], rest, value)
        return SequenceNode(node.tag, items, node.start_mark)
    if node is not None and not is_blank(node) and not isinstance(node, MappingNode):
        raise InputError(f"'{node.value[:60]}' is one value, and holds no '{key[:60]}'. Set the whole of it.")
    known = _children(node)
    name, rest = _split(key, known)
    changed = _with_value(known.get(name), rest, value)
    pairs = list(node.value) if isinstance(node, MappingNode) else []
    if any(own.value == name for own, _ in pairs):
        pairs = [(own, changed if own.value == name else each) for own, each in pairs]
    else:
        pairs.append((ScalarNode("", name, _TOP, style='"'), changed))
    return MappingNode("", pairs, node.start_mark if node else _TOP)


def _children(node: Node | None) -> dict[str, Node]:
    return {key.value: value for key, value in Fields(Path()).pairs(node, "")}


def _name_of(item: Node) -> str:
    names = [value for key, value in _children(item).items() if fold(key) == "name"]
    return names[0].value if names and isinstance(names[0], ScalarNode) else ""


def _split(key: str, known: Iterable[str]) -> tuple[str, str]:
    """Return the first name in a key, and the rest. A known name may have dots of its own."""
    parts, by_folded = key.split("."), {fold(name): name for name in known}
    for count in range(len(parts), 0, -1):
        if name := by_folded.get(fold(".".join(parts[:count]))):
            return name, ".".join(parts[count:])
    return parts[0].strip(), ".".join(parts[1:])


def _text(root: Node, on_lines: bool) -> str:
    """Write a node in brackets, between which a line may end anywhere."""
    pieces, line = list[str](), 0

    def write(node: Node, is_key: bool = False) -> None:
        nonlocal line
        if on_lines and node.start_mark.line > line:
            pieces.append("\n" * (node.start_mark.line - line) + " " * bool(pieces))
            line = node.start_mark.line
        if isinstance(node, ScalarNode):
            is_plain = not node.style and _PLAIN.fullmatch(node.value)
            text = node.value if is_plain else scalar_text(node.value)
            pieces.append("null" if is_blank(node) and not is_key else text)
            return
        is_mapping = isinstance(node, MappingNode)
        pieces.append("{" if is_mapping else "[")
        for number, item in enumerate(node.value):
            pieces.append(", " * bool(number))
            if is_mapping:
                write(item[0], is_key=True)
                pieces.append(": ")
            write(item[1] if is_mapping else item)
        pieces.append("}" if is_mapping else "]")

    write(root)
    return "".join(pieces)
