"""The vocabulary's reference page, made from the registry."""

from collections.abc import Iterator

from .parameters import REQUIRED, Parameter
from .registry import Entry, entries

_SECTIONS = (
    ("Actions", "operation", "action"),
    ("Steering", "operation", "steering"),
    ("Conditions", "condition", "condition"),
    ("Controllers", "controller", "controller"),
    ("Strategies", "strategy", "strategy"),
    ("Contact callbacks", "callback", "callback"),
)
_OPENING = """# Vocabulary

Every word that a shot can use. [Operations](operations.md) says how to write and combine them, and
[Extending](extending.md) how to add one. This page is the output of `vh vocabulary`.

An entry's first parameter may follow its name, as in `{flee: wolves, within: 8}`. A number may also be
`[least, most]`, drawn for each agent each time that the entry starts, or `$name`, a variable."""


def reference_page() -> str:
    """Return the text of docs/vocabulary.md, with any plug-ins' entries."""
    blocks = [_OPENING]
    for title, role, category in _SECTIONS:
        if listed := sorted((e for e in entries(role).values() if e.category == category), key=lambda e: e.name):
            blocks += [f"## {title}", *(block for entry in listed for block in _entry(entry))]
    return "\n\n".join(blocks) + "\n"


def _entry(entry: Entry) -> Iterator[str]:
    yield f"### `{entry.name}`"
    yield entry.help
    if entry.parameters:
        rows = [(f"`{name}`", _default(kind), kind.allowed, f"{kind.help}.") for name, kind in entry.parameters.items()]
        rows = [("parameter", "default", "allowed", "meaning"), ("---",) * 4, *rows]
        yield "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows)


def _default(parameter: Parameter) -> str:
    default = parameter.default
    if default is REQUIRED or default is None:
        return "required" if default is REQUIRED else "none"
    if isinstance(default, bool):
        return str(default).lower()
    return f"{default:g}" if isinstance(default, int | float) else f"`{default}`"
