"""The names that a shot's operations may use."""

from collections import defaultdict
from dataclasses import dataclass, field

from yaml import Node

from ..base.errors import suggest
from ..base.names import fold
from ..shot.joints import KeyPoses
from ..shot.places import Place
from ..yaml_io.fields import Fields
from .library import Library

_HOW_TO_GIVE = {
    "variable": "Add it to a group's `data`, or `set` it.",
    "event": "Raise it with `send`, or from `contacts`.",
}


@dataclass
class Scope:
    places: dict[str, Place]
    bodies: list[str]  # groups, objects and kinds
    labels: list[str]
    given: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    library: Library = field(default_factory=Library)
    skills: dict[str, KeyPoses] = field(default_factory=dict)
    _needed: list[tuple[str, str, Node, Fields]] = field(default_factory=list)

    def give(self, sort: str, name: str) -> str:
        """Record that the shot gives a variable or an event, and return its folded name."""
        self.given[sort].add(fold(name))
        return fold(name)

    def need(self, sort: str, name: str, node: Node, fields: Fields) -> str:
        """Record that the shot uses a variable or an event, and return its folded name."""
        self._needed.append((sort, fold(name), node, fields))
        return fold(name)

    @property
    def has_unmet_needs(self) -> bool:
        return any(name not in self.given[sort] for sort, name, _, _ in self._needed)

    def check_needs(self) -> None:
        """Report the names that nothing gives. Call it last, as one may be used above the line that gives it."""
        for sort, name, node, fields in self._needed:
            if name not in self.given[sort]:
                nearest = suggest(name, sorted({*self.given[sort], *self.library.parameters_at.get(node, ())}))
                remedy = nearest if nearest.startswith("Did") else _HOW_TO_GIVE[sort]
                fields.complain(node, f"nothing in the shot gives the {sort} '{name[:60]}'. {remedy}")
