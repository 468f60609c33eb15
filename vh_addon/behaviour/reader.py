"""YAML becomes operations, conditions and calls. Names and values are checked against the vocabulary."""

from collections.abc import Collection, Mapping

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..base.errors import suggest
from ..base.names import fold
from ..shot import operations as written
from ..shot.operations import NEVER, NOTHING, Call, Condition, Logic, Operation
from ..yaml_io.fields import Fields, is_blank
from .imports import NESTED_KEYS, read_nested
from .parameters import REQUIRED, Number
from .registry import COMPOUNDS, MODIFIERS, OPERATORS, Entry, broken_plug_ins, entries
from .scope import Scope

FORM_KEYS: dict[str, tuple[str, ...]] = {
    "repeat": ("times",),
    "if": ("then", "else"),
    "try": ("else",),
    **dict.fromkeys(COMPOUNDS, ()),
}
FORM_KEYS |= NESTED_KEYS
_SPEED, _WEIGHT = Number("", least=0.1, most=8), Number("", least=0, most=1e6)
_SECONDS, _TIMES = Number("", least=0), Number("", least=0, most=1e6)

Keys = dict[str, tuple[Node, Node | None]]  # by the word: its node, and its value if it has one


def as_word(text: str) -> str:
    """Return the vocabulary's spelling of a word: `Go to` and `go-to` are `go_to`."""
    return "_".join(fold(text).replace("-", " ").split())


def _are_weights(keys: Keys) -> bool:
    """As in `go_to: {place: 2, gate: 1}`, where a place has the name of the parameter."""
    values = [value for _, value in keys.values()]
    return all(isinstance(value, ScalarNode) and value.value.replace(".", "", 1).isdigit() for value in values)


class Reader:
    def __init__(self, fields: Fields, scope: Scope) -> None:
        self.fields, self.scope = fields, scope

    def operation(self, node: Node | None) -> Operation:
        """Read one operation, or a list of them to do in turn."""
        if node is None:
            return NOTHING
        if isinstance(node, SequenceNode):
            parts = self._operations(node)
            return parts[0] if len(parts) == 1 else written.Compound("do", parts)
        known = entries("operation")
        keys = self._keys(node, "an operation")
        takes = {name: entry.parameters for name, entry in known.items()} | FORM_KEYS
        verb = self._verb(node, keys, "action or steering behaviour", takes, MODIFIERS)
        if verb is None:
            return NOTHING
        modifiers = {word: keys.pop(word)[1] for word in MODIFIERS if word in keys and word not in takes[verb]}
        body = self._call(known[verb], node, keys, MODIFIERS) if verb in known else self._form(verb, keys)
        return self._modified(body, {word: value for word, value in modifiers.items() if value})

    def condition(self, node: Node) -> Condition:
        """Read one condition, or a list of them that must all hold."""
        if isinstance(node, SequenceNode):
            return Logic("and", self._conditions(node))
        known = entries("condition")
        keys = self._keys(node, "a condition")
        takes = {name: entry.parameters for name, entry in known.items()} | dict.fromkeys(OPERATORS, ())
        verb = self._verb(node, keys, "condition", takes)
        if verb is None:
            return NEVER
        if verb in known:
            return self._call(known[verb], node, keys)
        self._refuse_others(keys, verb, ())
        if (value := self._value(keys, verb)) is None:
            return NEVER
        return Logic(verb, (self.condition(value),) if verb == "not" else self._conditions(value))

    def calls(self, role: str, node: Node) -> tuple[Call, ...]:
        """Read a list of controllers or strategies."""
        known, found = entries(role), []
        for item in self.fields.one_or_more(node):
            keys = self._keys(item, f"a {role}")
            if verb := self._verb(item, keys, role, {name: entry.parameters for name, entry in known.items()}):
                found.append(self._call(known[verb], item, keys))
        return tuple(found)

    def call(self, role: str, name: str, node: Node, **given: Node) -> Call:
        """Read a call of a built-in entry for which the shot has a short form."""
        return self._filled(entries(role)[name], node, given)

    def _operations(self, node: Node) -> tuple[Operation, ...]:
        return tuple(map(self.operation, self.fields.one_or_more(node)))

    def _conditions(self, node: Node) -> tuple[Condition, ...]:
        return tuple(map(self.condition, self.fields.one_or_more(node)))

    def _keys(self, node: Node, what: str) -> Keys:
        if isinstance(node, ScalarNode):
            return {as_word(node.value): (node, None)}
        pairs = self.fields.pairs(node, what)
        return {as_word(key.value): (key, None if is_blank(value) else value) for key, value in pairs}

    def _verb(
        self, node: Node, keys: Keys, what: str, takes: Mapping[str, Collection[str]], common: Collection[str] = ()
    ) -> str | None:
        """The key that names the entry. The others are its parameters, and may be named like entries too."""
        verbs = [word for word in keys if word in takes]
        if verbs:
            return min(verbs, key=lambda verb: sum(word not in takes[verb] and word not in common for word in keys))
        if unknown := [word for word in keys if word not in common]:
            remedy = " ".join([suggest(unknown[0], sorted(takes)), *broken_plug_ins])
            self.fields.complain(keys[unknown[0]][0], f"there is no {what} named '{unknown[0][:60]}'. {remedy}")
        elif isinstance(node, MappingNode):
            self.fields.complain(node, f"this names no {what}. Add one, such as '{next(iter(takes))}'.")
        return None

    def _refuse_others(self, keys: Keys, verb: str, known: Collection[str], common: Collection[str] = ()) -> None:
        for word, (key, value) in keys.items():
            if word == verb or word in known:
                continue
            if word.isdigit() and value is None:
                self.fields.complain(key, f"',{word}' looks like a decimal comma. Write a point, as in 1.5.")
            elif any(word in entries(role) for role in ("operation", "condition", "controller")):
                self.fields.complain(key, f"'{verb}' and '{word}' are in one item. Give each its own dash.")
            else:
                remedy = suggest(word, [*known, *common]) if known or common else "Remove it."
                self.fields.complain(key, f"'{verb}' has no key '{word[:60]}'. {remedy}")

    def _value(self, keys: Keys, word: str) -> Node | None:
        key, value = keys[word]
        if value is None:
            self.fields.complain(key, f"'{word}' is empty. Write what follows it, indented below.")
        return value

    def _call(self, entry: Entry, node: Node, keys: Keys, common: Collection[str] = ()) -> Call:
        value = keys.pop(entry.name)[1]
        first = next(iter(entry.parameters), None)
        if isinstance(value, MappingNode):
            inner = self._keys(value, f"'{entry.name}'")
            if not (first and entry.parameters[first].takes_keys) or (first in inner and not _are_weights(inner)):
                keys, value = inner | keys, None
        if value is not None and first:
            if first in keys:
                self.fields.complain(keys[first][0], f"'{first}' is given after '{entry.name}' too. Remove one.")
            keys[first] = value, value
        elif value is not None:
            self.fields.complain(value, f"'{entry.name}' takes no value. Write it alone.")
        self._refuse_others(keys, entry.name, entry.parameters, common)
        given = {word: value for word, (_, value) in keys.items() if value is not None}
        return self._filled(entry, node, given)

    def _filled(self, entry: Entry, node: Node, given: Mapping[str, Node]) -> Call:
        arguments = []
        for name, parameter in entry.parameters.items():
            if name in given:
                arguments.append((name, parameter.read(self, given[name], f"'{name}' of '{entry.name}'")))
            elif parameter.default is not REQUIRED:
                arguments.append((name, parameter.fallback(self)))
            elif set(given) <= set(entry.parameters):  # else it is misspelt, which has been said
                self.fields.complain(node, f"'{entry.name}' lacks '{name}'. Add it: {parameter.allowed}.")
        return Call(entry.name, tuple(arguments), self.fields.where(node))

    def _form(self, verb: str, keys: Keys) -> Operation:
        self._refuse_others(keys, verb, FORM_KEYS[verb], MODIFIERS)
        value = self._value(keys, verb)
        if value is None:
            return NOTHING
        if verb in NESTED_KEYS:
            return read_nested(self, verb, {word: node for word, (_, node) in keys.items() if node})
        times, then, otherwise = (keys[word][1] if word in keys else None for word in ("times", "then", "else"))
        if verb == "repeat":
            return written.Repeat(self.operation(value), _TIMES.read(self, times, "times") if times else None)
        if verb == "try":
            return written.Attempt(self.operation(value), self.operation(otherwise))
        if verb == "if":
            if then is None and otherwise is None:
                self.fields.complain(keys[verb][0], "'if' lacks 'then'. Add it, level with 'if'.")
            return written.Branch(self.condition(value), self.operation(then), self.operation(otherwise))
        return written.Compound(verb, self._operations(value))

    def _modified(self, body: Operation, given: Mapping[str, Node]) -> Operation:
        if "speed" in given:
            body = written.Paced(body, _SPEED.read(self, given["speed"], "speed"))
        if "for" in given:
            seconds = _SECONDS.read(self, given["for"], "for")
            body = written.Until(body, Call("after", (("seconds", seconds),), self.fields.where(given["for"])))
        if "until" in given:
            body = written.Until(body, self.condition(given["until"]))
        if "while" in given:
            body = written.Until(body, Logic("not", (self.condition(given["while"]),)))
        return written.Weighted(body, _WEIGHT.read(self, given["weight"], "weight")) if "weight" in given else body
