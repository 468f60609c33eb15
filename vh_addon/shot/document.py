"""A YAML file as a tree of nodes that know their lines.

Scalars stay text until a reader asks for a type, so `no`, `1:30` and `1e-3` mean what their key needs.
"""

import codecs
import io
from pathlib import Path

import yaml

from ..errors import InputError

MOST_BYTES = 1_000_000
MOST_DEPTH = 32
MOST_VALUES = 200_000

_TOO_DEEP = f"nesting is past the limit of {MOST_DEPTH} levels. Flatten it."
_SHOT_NEEDS = "A shot needs `version: 1`, `places` and `groups`."
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Source(io.StringIO):
    name: str  # the parser copies it into each node's marks


def load_document(path: Path, text: str | None = None, needs: str = _SHOT_NEEDS) -> yaml.Node:
    """With `text`, nothing is read: `path` only names it in messages, and is where its relative paths start."""
    text = _tidied(_read_text(path) if text is None else text)
    source = _Source(text)
    source.name = str(path).encode(errors="replace").decode()
    try:
        _refuse_bombs(text, path)
        root = yaml.compose(source, _LOADER)
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_mistake(error, text, path)) from error
    except yaml.YAMLError as error:
        raise InputError(f"{path}: this is not a text file. Give YAML, or for a shot a .blend.") from error
    if root is None:
        raise InputError(f"{path}:1: the file is empty. {needs}")
    return root


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read this file ({error.strerror}). Check the path.") from error
    if len(content) > MOST_BYTES:
        raise InputError(f"{path}: the file is past the limit of {MOST_BYTES:,} bytes. Split it.")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", errors="replace")


def _tidied(text: str) -> str:
    # Text pasted from a web page brings no-break spaces, and editors leave tabs on blank lines.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").split("\n")
    return "\n".join(line.rstrip(" \t\x1a") for line in lines)


def _refuse_bombs(text: str, path: Path) -> None:
    """Count values as aliases would expand them, before any tree is built."""
    values = 0
    opened: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            sizes[event.anchor] = MOST_VALUES  # what an alias inside its own anchor would cost
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = values - before
        values += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        where = f"{path}:{event.start_mark.line + 1 if event.start_mark else 1}"
        if len(opened) > MOST_DEPTH:
            raise InputError(f"{where}: {_TOO_DEEP}")
        if values > MOST_VALUES:
            raise InputError(f"{where}: with its aliases the file is past {MOST_VALUES:,} values. Use fewer.")


def _syntax_mistake(error: yaml.MarkedYAMLError, text: str, path: Path) -> str:
    lines = text.split("\n")
    line = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    if "nesting depth" in (error.problem or ""):  # newer libyaml looks ahead, and gives up before we count
        return f"{path}:{line + 1}: {_TOO_DEEP}"
    if "\t" in lines[line]:
        return f"{path}:{line + 1}: YAML does not allow a tab here. Indent with spaces."
    if lines[line].startswith("```"):
        return f"{path}:{line + 1}: this line is a Markdown fence, not YAML. Remove it."
    began = error.context_mark.line if error.context_mark else line
    since = f" in what begins on line {began + 1}" if began != line else ""
    return (
        f"{path}:{line + 1}: this is not valid YAML ({error.problem}{since}). "
        "Check the indent, the space after each colon, and that brackets and quotes are closed."
    )
