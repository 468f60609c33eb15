"""Typed values from YAML nodes. A mistake is noted and a stand-in returned, so one run finds them all."""

import math
import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..base.errors import InputError, suggest
from ..base.files import find_file
from ..base.names import fold
from ..shot.limits import Span, bounds
from ..shot.places import Point
from .document import BACKSLASH_IN_QUOTES

Named = TypeVar("Named")

MOST_MISTAKES = 200
_NUMBER = re.compile(r"[-+]?(\d[\d_]*+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_LONGEST_PROSE = 5000
FLAGS = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def tidy(text: str) -> str:
    """Return a text as it is kept: trimmed, and in Unicode's composed form."""
    return unicodedata.normalize("NFC", text.strip())


def is_blank(node: Node) -> bool:
    """Whether a value is left empty, or null."""
    return node.tag == "tag:yaml.org,2002:null"


def _shown(node: Node) -> str:
    if isinstance(node, ScalarNode):
        return f"'{node.value[:60]}'" if node.value else "nothing"
    return f"a list of {len(node.value)}" if isinstance(node, SequenceNode) else "keys and values"


class Fields:
    """Reads the values of one document, and gathers its mistakes. `what` is a value's name in messages."""

    def __init__(self, path: Path, line_names: Sequence[str] = ()) -> None:
        self.path, self._line_names = path, line_names
        self._mistakes: list[tuple[tuple[bool, str, int], str]] = []
        self._distinct: set[str] = set()
        self.excused: set[Node] = set()  # already found wrong, and not to be reported at each use

    @property
    def mistakes(self) -> list[str]:
        return list(dict.fromkeys(message for _, message in sorted(self._mistakes, key=lambda noted: noted[0])))

    @property
    def complaints(self) -> int:
        return len(self._mistakes)

    def source(self, node: Node) -> Path:
        """Return the file that a node is from, which for an imported behaviour is not the shot's."""
        name = node.start_mark.name
        return self.path if name.startswith("<") else Path(name)

    def where(self, node: Node) -> str:
        """Return a node's origin: its file and line, or the line's name."""
        if self._line_names and self.source(node) == self.path:
            return self._line_names[node.start_mark.line]
        return f"{self.source(node)}:{node.start_mark.line + 1}"

    def add_mistake(self, path: Path, line: int, mistake: str) -> None:
        """Record a whole message, to be listed by its file and line. Raises InputError once there are MOST_MISTAKES."""
        self._mistakes.append(((path != self.path, str(path), line), mistake))
        self._distinct.add(mistake)
        if len(self._distinct) >= MOST_MISTAKES:
            stop = f"{self.path}: reading stops at {MOST_MISTAKES} mistakes. Correct these first."
            raise InputError(*self.mistakes, stop)

    def complain(self, node: Node, message: str) -> None:
        """Record a mistake at a node, unless that is excused."""
        if node not in self.excused:
            self.add_mistake(self.source(node), node.start_mark.line, f"{self.where(node)}: {message}")

    def pairs(self, node: Node | None, what: str) -> list[tuple[ScalarNode, Node]]:
        """Return a mapping's keys and values, with those merged in by `<<`."""
        if node is None or is_blank(node):
            return []
        if not isinstance(node, MappingNode):
            self.complain(node, f"{what} must be keys and values, not {_shown(node)}. Write `key: value` lines.")
            return []
        merged: dict[str, tuple[ScalarNode, Node]] = {}
        own: dict[str, tuple[ScalarNode, Node]] = {}
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                self.complain(key, f"a key in {what} is {_shown(key)}. Write a name.")
            elif key.value == "<<":
                for source in reversed(value.value if isinstance(value, SequenceNode) else [value]):
                    merged |= {fold(pair[0].value): pair for pair in self.pairs(source, what)}
            elif fold(key.value) in own:
                first = own[fold(key.value)][0].start_mark.line + 1
                self.complain(key, f"'{key.value}' is already given on line {first}. Remove or rename one of them.")
            else:
                own[fold(key.value)] = key, value
        return list((merged | own).values())

    def record(self, node: Node, what: str, keys: Collection[str], needs: Collection[str] = ()) -> dict[str, Node]:
        """Return a mapping's values by folded key, and complain of unknown keys. One with no value is left out."""
        found, excused = {}, ""
        for key, value in self.pairs(node, what):
            if fold(key.value) in keys:
                if not is_blank(value):
                    found[fold(key.value)] = value
            elif key.value.isdigit() and is_blank(value):
                self.complain(key, f"',{key.value}' looks like a decimal comma. Write a point, as in 1.5.")
            else:
                remedy = suggest(key.value, keys)
                excused += remedy
                self.complain(key, f"{what} has no key '{key.value[:60]}'. {remedy}")
        for needed in needs:
            if needed not in found and f"'{needed}'" not in excused and isinstance(node, MappingNode):
                self.complain(node, f"{what} lacks '{needed}'. Add it.")
        return found

    def items(self, node: Node, what: str) -> list[Node]:
        """Return a list's items, less the empty ones."""
        if isinstance(node, SequenceNode):
            return [item for item in node.value if not is_blank(item)]
        self.complain(node, f"{what} must be a list, not {_shown(node)}. Start each item with a dash.")
        return []

    def one_or_more(self, node: Node | None) -> list[Node]:
        """Return a list's items, or a lone value as a list, less the empty ones."""
        items = node.value if isinstance(node, SequenceNode) else [node] if node else []
        return [item for item in items if not is_blank(item)]

    def flag(self, node: Node, what: str) -> bool:
        """Read true or false, or one of their other words."""
        written = fold(node.value) if isinstance(node, ScalarNode) else ""
        if written not in FLAGS:
            self.complain(node, f"{what} is {_shown(node)}. Write true or false.")
        return FLAGS.get(written, False)

    def text(self, node: Node, what: str) -> str:
        """Read one line of text, trimmed, or record a mistake and return an empty one."""
        if isinstance(node, ScalarNode) and node.value.strip() and not _CONTROL.search(node.value):
            return tidy(node.value)
        if isinstance(node, ScalarNode) and node.style == '"' and node.value.strip():
            self.complain(node, f"{what} must be one line of text: {BACKSLASH_IN_QUOTES}")
        else:
            self.complain(node, f"{what} must be one line of text, not {_shown(node)}. Write a name.")
        return ""

    def prose(self, node: Node, what: str) -> str:
        """Read words to be spoken, on any number of lines."""
        text = " ".join(_CONTROL.sub(" ", node.value).split()) if isinstance(node, ScalarNode) else ""
        if not 0 < len(text) <= _LONGEST_PROSE:
            self.complain(node, f"{what} is {_shown(node)}. Write 1 to {_LONGEST_PROSE} characters, in quotes.")
        return tidy(text)

    def lookup(self, node: Node, what: str, known: Mapping[str, Named]) -> Named | None:
        """Return what `known` has for the node's name, whatever its capitals, or record a mistake and return None."""
        name = self.text(node, f"the {what}")
        if name in known:
            return known[name]
        wanted = fold(name)
        for candidate, thing in known.items():
            if fold(candidate) == wanted:
                return thing
        if name:
            self.complain(node, f"there is no {what} named '{name[:60]}'. {suggest(name, known)}")
        return None

    def number(self, node: Node, what: str, limit: str | Span = "", whole: bool = False) -> float:
        """Read a number within `limit`: a least and a most, or a name in LIMITS, by default `what`.

        A mistake is recorded, not raised, and the number in range that is nearest to 1 is returned.
        """
        low, high = bounds(limit or what)
        written = node.value.strip().replace("−", "-") if isinstance(node, ScalarNode) else ""
        value = float(written.replace("_", "")) if _NUMBER.fullmatch(written) else math.nan
        if re.fullmatch(r"[-+]?\d+,\d+", written):
            self.complain(node, f"{what} is '{written}', with a comma. Write decimals with a point, as in 1.5.")
        elif limit == "coordinate" and abs(value) > high:
            hint = "a set in map coordinates must first be moved to the origin"
            self.complain(node, f"{what} is {_shown(node)}. Write a number from {low:.10g} to {high:.10g}; {hint}.")
        elif not low <= value <= high or (whole and value != int(value)):
            kind = "a whole number" if whole else "a number"
            self.complain(node, f"{what} is {_shown(node)}. Write {kind} from {low:.10g} to {high:.10g}.")
        else:
            return value
        return max(low, min(1, high))

    def numbers(self, node: Node, what: str, limit: str | Span, form: str, whole: bool = False) -> list[float]:
        """Read as many numbers as `form`, such as "[x, y, z]", shows. Any other count is a mistake, and gives ones."""
        count = form.count(",") + 1
        if isinstance(node, SequenceNode) and len(node.value) == count:
            return [self.number(item, what, limit, whole) for item in node.value]
        self.complain(node, f"{what} is {_shown(node)}. Write {form}, with a point for decimals.")
        return [1.0] * count

    def point(self, node: Node, what: str) -> Point:
        """Read [x, y, z], in metres."""
        x, y, z = self.numbers(node, what, "coordinate", "[x, y, z]")
        return x, y, z

    def span(self, node: Node, what: str, limit: str | Span = "", whole: bool = False) -> Span:
        """Read one number or two, and return the least and the most."""
        if isinstance(node, ScalarNode):
            return (self.number(node, what, limit, whole),) * 2
        low, high = sorted(self.numbers(node, what, limit, "one number or [least, most]", whole))
        return low, high

    def file(self, node: Node, what: str, suffixes: Collection[str]) -> Path | None:
        """Read a path relative to the node's file, and return it resolved if there is such a file."""
        if not (written := self.text(node, what)):
            return None
        if Path(written).suffix.lower() not in suffixes:
            self.complain(node, f"{what} '{written}' is not a kind that can be read. Use {', '.join(suffixes)}.")
        elif found := find_file(self.source(node).parent, written):
            return found.resolve()
        else:
            self.complain(node, f"{what} '{written}' was not found. Correct the path; it is relative to this file.")
        return None
