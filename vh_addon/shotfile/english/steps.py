"""A script as plain data, and the names that it may use."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from yaml import Node

from ...shot.things import Thing

Document = Any  # mappings, lists and scalars as a shot file has them; any part may be a YAML node already
MOST_STEPS = 300


@dataclass
class Step:
    """With no `during`, it starts when all before it have ended. Steps during the same one, by the same people, take
    turns."""

    who: tuple[str, ...]
    action: dict[str, Document]  # an operation, whose first key names it
    name: str
    during: str | None = None
    after: list[Document] = field(default_factory=list)  # names of steps that must have ended, and conditions
    until: str | None = None  # the step whose end cuts it short
    facing: str | None = None  # whom it is addressed to
    origin: Any = field(default=None, compare=False)  # a YAML node, for messages

    @property
    def verb(self) -> str:
        return next(iter(self.action))


@dataclass
class ScriptNames:
    """The names in a shot that a script may use."""

    groups: Mapping[str, int]  # how many each has
    objects: list[str]
    places: Mapping[str, str]  # "path", "marks" or "area"
    kinds: list[str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)  # the shot's own
    clips: list[str] = field(default_factory=list)
    has_scene: bool = False
    from_scene: dict[str, int] = field(default_factory=dict)  # taken to be its objects; where in the text each is


class Misread(Exception):
    """A mistake, `at` so many characters into the text."""

    def __init__(self, at: int, message: str) -> None:
        super().__init__(message)
        self.at = at


@dataclass
class Scripts:
    """What all of a shot's scripts come to."""

    operations: defaultdict[str, list[Node]] = field(default_factory=lambda: defaultdict(list))  # by group
    things: list[Thing] = field(default_factory=list)  # the scene's objects that only a script names
    understanding: list[str] = field(default_factory=list)  # lines that tell how they were read
