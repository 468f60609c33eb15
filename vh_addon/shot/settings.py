"""A plain key of a shot file is declared once, as a field of the model that has the key's name.

    stamina: float = declare(Setting("number", 60.0, (0, 600), "s"), "Seconds for which one can run.")

From that come its reading, schema, Blender properties, import and export. Only its row in a panel is written by hand.
"""

from dataclasses import field, fields
from functools import cache
from typing import Any, Literal, NamedTuple

# A range is one number or [least, most], frames are [first, last], a name is a folded text, and prose is spoken.
Kind = Literal[
    "number", "whole", "range", "whole range", "frames", "vector", "switch", "choice", "text", "name", "prose"
]

PAIRS = ("range", "whole range", "frames")
TEXTS = ("text", "name", "prose")
_PREFIXES = dict.fromkeys(PAIRS, ("Least ", "Most ")) | {"frames": ("First ", "Last ")}  # of labels


class Control(NamedTuple):
    """One Blender property of a setting. What is left out comes from the setting."""

    tip: str = ""
    label: str = ""
    default: Any = None
    options: dict[str, Any] = {}  # more arguments for Blender, such as `soft_max`


class Setting(NamedTuple):
    """A key's kind and limits, and how it is shown and written."""

    kind: Kind
    default: Any  # None: optional, with a `use_…` switch if it holds numbers. MISSING: required
    limits: str | tuple[float, float] = ""  # or the name of one of LIMITS
    unit: str = ""
    label: str = ""  # of its row in a panel; by default from the key
    prop: str | None = ""  # its Blender property, by default the key. None: the scene holds it in another way
    choices: tuple[tuple[str, str, str], ...] = ()  # each word, with its label and tip
    noun: str = ""  # what messages call it, in place of the key
    form: str = "[x, y, z]"  # of a vector, for messages
    remedy: str = ""  # for frames that run backwards; without one they are sorted
    always: bool = False  # it is exported even while it has its default
    verbatim: bool = False  # exporting neither shortens 2.0 to 2, nor normalises a text
    help: str = ""  # this and the rest come from `declare`
    controls: tuple[Control, ...] = ()
    use: Control | None = None


def declare(setting: Setting, help: str, *controls: Control, use: Control | None = None, compare: bool = True) -> Any:
    """Make a field that is a key. `help` is the schema's, a pair takes two controls, and `use` is for its switch."""
    metadata = {Setting: setting._replace(help=help, controls=controls, use=use)}
    return field(default=setting.default, compare=compare, metadata=metadata)


@cache
def settings_of(model: type) -> dict[str, Setting]:
    """Return a dataclass's settings by key, with labels, tips and property names filled in."""
    return {each.name: _filled(each.name, each.metadata[Setting]) for each in fields(model) if Setting in each.metadata}


def keys_of(model: type, *first: str) -> tuple[str, ...]:
    """Return the keys of a part of a shot file: `first`, which fixes the published order, and then all plain ones."""
    return tuple(dict.fromkeys((*first, *settings_of(model))))


def _filled(key: str, setting: Setting) -> Setting:
    label = setting.label or key.replace("_", " ").title()

    def filled(control: Control, prefix: str) -> Control:
        tip = control.tip or setting.help.removesuffix(".")
        return control._replace(label=control.label or prefix + label, tip=tip)

    is_switched = setting.default is None and setting.kind not in ("choice", *TEXTS)
    return setting._replace(
        label=label,
        prop=key if setting.prop == "" else setting.prop,
        controls=tuple(map(filled, (*setting.controls, Control(), Control()), _PREFIXES.get(setting.kind, [""]))),
        use=filled(setting.use or Control(), "Set ") if is_switched else None,
    )
