"""A YAML file as a tree of nodes that know their lines.

Scalars stay text until a reader asks for a type, so `no`, `1:30` and `1e-3` mean what their key needs.
"""

import io
from dataclasses import dataclass
from pathlib import Path

import yaml

from ..base.errors import InputError
from ..base.texts import read_text

MOST_BYTES = 10_000_000
MOST_DEPTH, MOST_COPIED_DEPTH = 32, 96  # as written, and through aliases
MOST_VALUES = 1_000_000
MOST_COPIED_VALUES, MOST_COPIED_CHARACTERS = 200_000, 10_000_000  # by aliases

BACKSLASH_IN_QUOTES = "in double quotes, a backslash starts an escape. Use single quotes, or forward slashes."
_TOO_DEEP = f"nesting is past the limit of {MOST_DEPTH} levels. Flatten it."
_SHOT_NEEDS = "A shot needs `version: 1`, `places` and `groups`."
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def load_document(path: Path, text: str | None = None, needs: str = _SHOT_NEEDS) -> yaml.Node:
    """Parse a YAML file, or `text`. Then `path` only names it in messages, and is where its relative paths start."""
    text = cleaned_text(read_yaml_text(path) if text is None else text)
    source = io.StringIO(text)
    source.name = str(path)  # the parser copies it into each node's marks
    try:
        _refuse_bombs(text, path)
        root = yaml.compose(source, LOADER)
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_mistake(error, text, path)) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: this is not a text file. Give YAML, or for a shot a .blend.") from error
    if root is None:
        raise InputError(f"{path}:1: the file is empty. {needs}")
    return root


def read_yaml_text(path: Path) -> str:
    """Read a file's text, unless it is too large."""
    return read_text(path, MOST_BYTES, "Split it.")


def cleaned_text(text: str) -> str:
    """Return a text without the no-break spaces that web pages bring, or the tabs that editors leave on blank lines."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip(" \t\x1a") for line in lines)


@dataclass
class _Size:
    """The size of a value, with its aliases written out."""

    values: int = 1
    characters: int = 0
    levels: int = 0


def _refuse_bombs(text: str, path: Path) -> None:
    """Measure values as aliases would expand them, before any tree is built."""
    opened: list[tuple[str | None, _Size]] = [(None, _Size())]
    sizes: dict[str | None, _Size] = {}
    written, copied = 0, _Size(0)
    for event in yaml.parse(text, LOADER):
        size = _Size(0)
        if isinstance(event, yaml.ScalarEvent):
            size = sizes[event.anchor] = _Size(1, len(event.value))
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, _Size(levels=1)))
            sizes[event.anchor] = _Size(MOST_COPIED_VALUES + 1)  # an alias inside its own anchor has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size = opened.pop()
            sizes[anchor] = size
        elif isinstance(event, yaml.AliasEvent):
            size = sizes.get(event.anchor, size)
            copied.values += size.values
            copied.characters += size.characters
        holder = opened[-1][1]
        holder.values += size.values
        holder.characters += size.characters
        holder.levels = max(holder.levels, size.levels + 1)
        written += isinstance(event, yaml.NodeEvent)
        if cause := _excess(len(opened) - 1, size.levels, written, copied):
            raise InputError(f"{path}:{event.start_mark.line + 1 if event.start_mark else 1}: {cause}")


def _excess(levels: int, inside: int, written: int, copied: _Size) -> str:
    if copied.values > MOST_COPIED_VALUES:
        return f"with its aliases the file is past {MOST_COPIED_VALUES:,} values. Use fewer."
    if copied.characters > MOST_COPIED_CHARACTERS:
        return f"with its aliases the file is past {MOST_COPIED_CHARACTERS:,} characters. Use fewer."
    if levels + inside > MOST_COPIED_DEPTH:
        return f"with its aliases, nesting is past the limit of {MOST_COPIED_DEPTH} levels. Flatten it."
    if written > MOST_VALUES:
        return f"the file is past the limit of {MOST_VALUES:,} values. Take long lists of points from a mesh."
    return _TOO_DEEP if levels > MOST_DEPTH else ""


def _syntax_mistake(error: yaml.MarkedYAMLError, text: str, path: Path) -> str:
    lines = text.split("\n")
    line = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    if "nesting depth" in (error.problem or ""):  # newer libyaml looks ahead, and gives up before we count
        return f"{path}:{line + 1}: {_TOO_DEEP}"
    if "\t" in lines[line]:
        return f"{path}:{line + 1}: YAML does not allow a tab here. Indent with spaces."
    if any(word in (error.problem or "") for word in ("escape", "hexdecimal")):
        return f"{path}:{line + 1}: {BACKSLASH_IN_QUOTES}"
    if lines[line].startswith("```"):
        return f"{path}:{line + 1}: this line is a Markdown fence, not YAML. Remove it."
    began = error.context_mark.line if error.context_mark else line
    since = f" in what begins on line {began + 1}" if began != line else ""
    remedy = "Check the indent, the space after each colon, and that brackets and quotes are closed."
    return f"{path}:{line + 1}: this is not valid YAML ({error.problem}{since}). {remedy}"
