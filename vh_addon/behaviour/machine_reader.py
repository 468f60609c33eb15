"""`states:` becomes a Machine."""

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

from yaml import MappingNode, Node, ScalarNode

from ..base.names import fold
from ..shot.operations import NEVER, NOTHING, Machine, Operation, State, Transition
from ..yaml_io.fields import Fields, is_blank
from .checks import machine_mistakes
from .parameters import Number

if TYPE_CHECKING:
    from .reader import Reader

MACHINE_KEYS = ("start", "history", "from_any")
STATE_KEYS = ("help", "enter", "exit", "transitions", "end")
TRANSITION_KEYS = ("to", "when", "once", "do", "priority", "weight", "interrupt")
ENDINGS = ("done", "failed")
_WEIGHT = Number("", least=0, most=1e6)


def read_names(fields: Fields, node: Node, what: str) -> list[tuple[str, Node, Node]]:
    """The name, key and value of each state or situation."""
    found: list[tuple[str, Node, Node]] = []
    for key, value in fields.pairs(node, f"the {what}s"):
        name = fields.text(key, f"a {what}'s name")
        if "/" in name:
            fields.complain(key, f"'{name[:60]}' has a slash, which parts outer from inner {what}s. Rename it.")
        found.append((name, key, value))
    if not found and isinstance(node, MappingNode):
        fields.complain(node, f"there are no {what}s. Add one.")
    return found


def read_machine(
    reader: "Reader",
    given: Mapping[str, Node],
    body_keys: Collection[str],
    read_body: Callable[["Reader", Mapping[str, Node]], Operation],
) -> Operation:
    fields = reader.fields
    named = read_names(fields, given["states"], "state")
    if not named:
        return NOTHING
    links = _Links(reader, [name for name, _, _ in named])
    start = links.state(given["start"]) if "start" in given else named[0][0]
    from_any, states, misread = links.transitions(given.get("from_any")), [], set()
    for name, key, value in named:
        before = fields.complaints
        own = links.record(value, f"state '{name}'", (*STATE_KEYS, *body_keys))
        transitions = links.transitions(own.get("transitions"))
        marked = "end" in own and fields.flag(own["end"], "end")
        if marked and transitions:
            fields.complain(own["end"], f"'{name}' is an end state, yet has transitions. Remove them, or `end`.")
        end = marked if "end" in own else not transitions and all(each.to == name for each in from_any)
        enter, exit_ = reader.operation(own.get("enter")), reader.operation(own.get("exit"))
        states.append(State(name, enter, read_body(reader, own), exit_, transitions, end, fields.where(key)))
        if fields.complaints > before:
            misread.add(name)
    history = "history" in given and fields.flag(given["history"], "history")
    machine = Machine(tuple(states), start, from_any, history)
    keys = {name: key for name, key, _ in named}
    for name, mistake in machine_mistakes(machine, links.sound, misread):
        fields.complain(keys[name], mistake)
    return machine


class _Links:
    """Reads the transitions of one machine."""

    def __init__(self, reader: "Reader", names: list[str]) -> None:
        self._reader, self._fields, self._names = reader, reader.fields, dict(zip(names, names))
        self.sound = True  # every link was understood, so a state that none leads to is truly unreachable

    def state(self, node: Node) -> str:
        name = self._fields.lookup(node, "state", self._names)
        self.sound &= name is not None
        return name or ""

    def record(self, node: Node, what: str, keys: Collection[str], needs: Collection[str] = ()) -> dict[str, Node]:
        before = self._fields.complaints
        given = self._fields.record(node, what, keys, needs)
        self.sound &= self._fields.complaints == before
        return given

    def transitions(self, node: Node | None) -> tuple[Transition, ...]:
        return tuple(map(self._transition, self._fields.one_or_more(node)))

    def _transition(self, node: Node) -> Transition:
        reader, fields = self._reader, self._fields
        before = fields.complaints
        short = isinstance(node, ScalarNode)
        given = {"to": node} if short else self.record(node, "a transition", TRANSITION_KEYS, needs=("to",))
        interrupt = "interrupt" in given and fields.flag(given["interrupt"], "interrupt")
        once = fields.lookup(given["once"], "ending", dict(zip(ENDINGS, ENDINGS))) if "once" in given else None
        when = reader.condition(given["when"]) if "when" in given else None
        if when is None and (fields.complaints > before or has_empty_when(fields, node)):
            when = NEVER
        if interrupt and (once or when is None):
            fields.complain(node, "an interrupt does not wait for its state to end. Give it a `when`, and no `once`.")
        return Transition(
            self.state(given["to"]) if "to" in given else "",
            when,
            once or (None if when else "done"),
            reader.operation(given.get("do")),
            fields.number(given["priority"], "priority", (-1e6, 1e6)) if "priority" in given else 0.0,
            _WEIGHT.read(reader, given["weight"], "weight") if "weight" in given else None,
            interrupt,
            fields.where(node),
        )


def has_empty_when(fields: Fields, node: Node) -> bool:
    """As an optional parameter leaves it. It must mean never, and not always."""
    pairs = fields.pairs(node, "it") if isinstance(node, MappingNode) else []
    return any(fold(key.value) == "when" and is_blank(value) for key, value in pairs)
