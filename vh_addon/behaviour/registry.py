"""The vocabulary. Each entry is registered once; checking, running and the reference page all read it here."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from ..shot.model import Shot
from .parameters import Parameter

Function = TypeVar("Function", bound=Callable[..., Any])
Hook = Callable[..., None]

ENTRY_POINTS = "virtual_humans.vocabulary"
# Words of the language itself, which no operation or condition may be named.
COMPOUNDS = ("do", "together", "race", "blend", "priority", "choose")
FORMS = (*COMPOUNDS, "repeat", "if", "try", "states", "situations", "behaviour")
MODIFIERS = ("until", "while", "for", "speed", "weight")
OPERATORS = ("and", "or", "not")
_RESERVED = {"operation": (*FORMS, *MODIFIERS, "then", "else", "times"), "condition": OPERATORS}


@dataclass(frozen=True)
class Entry:
    """One word of the vocabulary: its function, and the kinds of its parameters."""

    name: str
    category: str
    function: Callable[..., Any]
    parameters: Mapping[str, Parameter]
    set_up: Hook | None = None
    review: Hook | None = None
    vetoes: bool = False
    instant: bool = False

    @property
    def help(self) -> str:
        return " ".join(inspect.cleandoc(self.function.__doc__ or "").split())

    @property
    def is_built_in(self) -> bool:
        return self.function.__module__.startswith(f"{__package__}.")


_ENTRIES: dict[str, dict[str, Entry]] = {
    role: {} for role in ("operation", "condition", "controller", "strategy", "callback")
}
broken_plug_ins: list[str] = []


def entries(role: str) -> Mapping[str, Entry]:
    """Return the entries of a role, by name. Actions and steering behaviours share the role "operation"."""
    _load()
    return _ENTRIES[role]


def uses_plug_ins(shot: Shot) -> bool:
    """Whether the shot calls any entry that is not built in, or any callback."""
    _load()
    theirs = {name for each in _ENTRIES.values() for name, entry in each.items() if not entry.is_built_in}
    return any(rule.call for rule in shot.contacts) or any(map(shot.calls_of, theirs))


def plug_in_files() -> list[Path]:
    """Return the files of the modules that define the entries of plug-ins."""
    _load()
    theirs = [entry for each in _ENTRIES.values() for entry in each.values() if not entry.is_built_in]
    files = {getattr(sys.modules.get(entry.function.__module__), "__file__", None) for entry in theirs}
    return sorted(Path(file) for file in files if file)


@cache
def _load() -> None:
    from importlib.metadata import entry_points  # slow to import, and enabling the add-on does not need it

    import_module(".entries", __package__)
    for point in entry_points(group=ENTRY_POINTS):
        try:
            point.load()
        except Exception as error:  # one studio's broken package must not stop the shots that do not use it
            broken_plug_ins.append(f"The plug-in '{point.name}' failed to load ({type(error).__name__}: {error}).")


def _registrar(
    role: str, category: str, parameters: Mapping[str, Parameter], **more: Any
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        entry = Entry(function.__name__.rstrip("_"), category, function, parameters, **more)
        if not entry.is_built_in:
            import_module(".entries", __package__)
        _check(role, entry)
        _ENTRIES[role][entry.name] = entry
        return function

    return register


def _check(role: str, entry: Entry) -> None:
    name, earlier = entry.name, _ENTRIES[role].get(entry.name)
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in _RESERVED.get(role, ()):
        raise ValueError(f"'{name}' cannot name an entry. Use lower case, and no word of the language itself.")
    # A module may register its own entry again, as it does when an add-on is reloaded.
    if earlier and earlier.function.__module__ != entry.function.__module__:
        raise ValueError(f"'{name}' is already registered by {earlier.function.__module__}. Choose another name.")
    if not entry.help:
        raise ValueError(f"'{name}' has no help. Give the function a docstring.")
    taken = inspect.signature(entry.function).parameters
    for key, parameter in entry.parameters.items():
        if not isinstance(parameter, Parameter) or key not in taken:
            raise ValueError(f"'{key}' of '{name}' must be a kind such as Number, and an argument of the function.")
        if role == "operation" and key in MODIFIERS and not entry.is_built_in:
            raise ValueError(f"'{name}' cannot take '{key}', which every operation has already. Rename it.")


def action(instant: bool = False, **parameters: Parameter) -> Callable[[Function], Function]:
    """Register `function(crowd, agents, **parameters)`, which returns RUNNING, DONE or FAILED for each agent.

    With `instant=True` it is always done at once, so the checker can find loops of it that take no time.
    """
    return _registrar("operation", "action", parameters, instant=instant)


def steering(**parameters: Parameter) -> Callable[[Function], Function]:
    """Register a function that returns (agents, 2) velocities, NaN for no opinion, or those and who is done."""
    return _registrar("operation", "steering", parameters)


def condition(**parameters: Parameter) -> Callable[[Function], Function]:
    """Register a function that returns, for each agent, true or false, or a degree from 0 to 1."""
    return _registrar("condition", "condition", parameters)


def controller(vetoes: bool = True, **parameters: Parameter) -> Callable[[Function], Function]:
    """Register a function that may change, veto or stop the agents' proposed step.

    With `vetoes=False` it promises never to veto, which spares a copy of the agents' memory on each step.
    """
    return _registrar("controller", "controller", parameters, vetoes=vetoes)


def strategy(
    set_up: Hook | None = None, review: Hook | None = None, **parameters: Parameter
) -> Callable[[Function], Function]:
    """Register `function(crowd, agents, place, **parameters)`, which scores a goal for each agent.

    `set_up(crowd, agents, **parameters)` runs as they start, and `review` like `function`, as they reach their choice.
    """
    return _registrar("strategy", "strategy", parameters, set_up=set_up, review=review)


def callback(function: Function) -> Function:
    """Register `function(crowd, agents, others)`, for a contact rule to call when bodies first touch."""
    return _registrar("callback", "callback", {})(function)


def unregister(function: Callable[..., Any]) -> None:
    """Remove the entry that this function gave."""
    for known in _ENTRIES.values():
        for name in [name for name, entry in known.items() if entry.function is function]:
            del known[name]
