"""What a group does, as a tree of plain data. Calls name entries of the vocabulary."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from .places import Place


@dataclass(frozen=True)
class VariableRef:
    """A number that is looked up for each agent whenever it is needed."""

    name: str


@dataclass(frozen=True)
class Who:
    """A group, an object or a kind."""

    name: str


Amount = tuple[float, float] | VariableRef  # a span is drawn from for each agent, on each start
Target = Who | Place


@dataclass(frozen=True)
class Call:
    entry: str
    arguments: tuple[tuple[str, Any], ...] = ()  # all of the entry's parameters, defaults too
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Logic:
    operator: str  # "and", "or" or "not"
    parts: tuple["Condition", ...]


Condition = Call | Logic
NEVER = Logic("or", ())


@dataclass(frozen=True)
class Compound:
    """Operations that run in turn, together or by choice, as `form` says."""

    form: str  # "do", "together", "race", "blend", "priority" or "choose"
    parts: tuple["Operation", ...]


@dataclass(frozen=True)
class Repeat:
    body: "Operation"
    times: Amount | None = None  # None: for ever


@dataclass(frozen=True)
class Branch:
    when: Condition
    then: "Operation"
    otherwise: "Operation"


@dataclass(frozen=True)
class Attempt:
    """A `try`: `otherwise` runs if `body` fails."""

    body: "Operation"
    otherwise: "Operation"


@dataclass(frozen=True)
class Until:
    body: "Operation"
    when: Condition


@dataclass(frozen=True)
class Paced:
    """An operation with a speed of its own, in m/s."""

    body: "Operation"
    speed: Amount


@dataclass(frozen=True)
class Weighted:
    body: "Operation"
    weight: Amount


NOTHING = Compound("do", ())


@dataclass(frozen=True)
class Transition:
    to: str
    when: Condition | None = None
    once: str | None = None  # "done" or "failed": how the state's `do` must have ended
    do: "Operation" = NOTHING
    priority: float = 0.0
    weight: Amount | None = None
    interrupt: bool = False
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class State:
    name: str
    enter: "Operation" = NOTHING
    do: "Operation" = NOTHING
    exit: "Operation" = NOTHING
    transitions: tuple[Transition, ...] = ()
    end: bool = False  # marked so, or nothing leads out of it
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Machine:
    states: tuple[State, ...]
    start: str
    from_any: tuple[Transition, ...] = ()
    history: bool = False


@dataclass(frozen=True)
class Situation:
    name: str
    when: Condition | None = None  # the state predicate
    at_least: float = 0.5  # the degree from which it holds
    do: "Operation" = NOTHING  # the reaction while it is the most specialised
    always: "Operation" = NOTHING  # the reaction that goes on under its specialisations too
    next: tuple[str, ...] | None = None  # prediction edges; None: the graph's starts
    specialised: "Graph | None" = None
    start: bool = True
    end: bool = False
    origin: str = field(default="", compare=False)


@dataclass(frozen=True)
class Graph:
    situations: tuple[Situation, ...]
    strongest: bool = False  # of those that hold, take the highest degree and not the first


Operation = Call | Compound | Repeat | Branch | Attempt | Until | Paced | Weighted | Machine | Graph


def parts_of(tree: object) -> Iterator[object]:
    """Yield every node and value in a tree, itself included. A place is not opened."""
    yield tree
    if isinstance(tree, tuple):
        for part in tree:
            yield from parts_of(part)
    elif is_dataclass(tree) and not isinstance(tree, Place):
        for part in fields(tree):
            yield from parts_of(getattr(tree, part.name))
