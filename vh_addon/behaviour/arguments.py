"""A behaviour's parameters. Each `$name` is replaced by its argument's YAML node, which keeps its own file and line."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..base.errors import suggest
from ..base.names import fold
from ..yaml_io.fields import Fields, is_blank
from .parameters import Label, Number, Place, Places, Switch, Target, Word

if TYPE_CHECKING:
    from .reader import Reader

PARAMETER_KEYS = ("type", "default", "optional", "help", "unit", "least", "most", "choices")
_KINDS = {"place": Place(""), "places": Places(""), "target": Target(""), "label": Label(""), "switch": Switch("")}
TYPES = ("number", *_KINDS, "text", "condition", "operation", "any")
_NULL = "tag:yaml.org,2002:null"


@dataclass(frozen=True)
class DeclaredParameter:
    name: str
    type: str
    default: Node | None = None
    optional: bool = False  # without an argument, the keys that use it count as left out
    help: str = ""
    unit: str = ""
    least: float = Number.least
    most: float = Number.most
    choices: tuple[str, ...] = ()


def read_declarations(fields: Fields, node: Node | None) -> dict[str, DeclaredParameter]:
    """Read a behaviour's `parameters`, by name."""
    found = {}
    for key, value in fields.pairs(node, "parameters"):
        name = fold(fields.text(key, "a parameter's name")).removeprefix("$")
        in_full = isinstance(value, MappingNode) or is_blank(value)
        given = fields.record(value, f"parameter '{name}'", PARAMETER_KEYS) if in_full else {"default": value}
        implied = "text" if "choices" in given else "number" if given.keys() & {"least", "most"} else "any"
        kind = fields.lookup(given["type"], "type", dict(zip(TYPES, TYPES))) if "type" in given else implied
        least, most = (
            fields.number(given[end], end, (Number.least, Number.most)) if end in given else getattr(Number, end)
            for end in ("least", "most")
        )
        found[name] = DeclaredParameter(
            name,
            kind or "any",
            given.get("default"),
            "optional" in given and fields.flag(given["optional"], "optional"),
            read_help(fields, given.get("help")),
            fields.text(given["unit"], "the unit") if "unit" in given else "",
            least,
            most,
            tuple(fields.text(choice, "a choice") for choice in fields.one_or_more(given.get("choices"))),
        )
    return found


def read_help(fields: Fields, node: Node | None) -> str:
    if node is None:
        return ""
    return " ".join(node.value.split()) if isinstance(node, ScalarNode) else fields.text(node, "help")


def bind(fields: Fields, declared: Mapping[str, DeclaredParameter], use: Node, given: Node | None) -> dict[str, Node]:
    """Return a node for each parameter: its argument, its default, or a stand-in."""
    title = f"'{use.value[:60]}'" if isinstance(use, ScalarNode) else "the behaviour"
    arguments, suggested = {}, ""
    for key, value in fields.pairs(given, "`with`"):
        if key.value.isdigit() and is_blank(value):
            fields.complain(key, f"',{key.value}' looks like a decimal comma. Write a point, as in 1.5.")
        elif fold(key.value) not in declared:
            remedy = suggest(key.value, declared) if declared else "It takes none; remove it."
            suggested += remedy
            fields.complain(key, f"{title} has no parameter '{key.value[:60]}'. {remedy}")
        elif not is_blank(value):
            arguments[fold(key.value)] = value
    for name, declaration in declared.items():
        if name in arguments:
            continue
        if declaration.default:  # it may use the parameters above it
            arguments[name] = substitute(declaration.default, arguments, lambda _: None)
        elif declaration.optional:
            arguments[name] = ScalarNode(_NULL, "", use.start_mark, use.end_mark)
        else:
            if f"'{name}'" not in suggested:
                about = f" ({declaration.help.rstrip('.')})" if declaration.help else ""
                fields.complain(use, f"{title} needs '{name}'{about}. Add `with: {{{name}: …}}` beside `behaviour`.")
            arguments[name] = ScalarNode("tag:yaml.org,2002:str", name, use.start_mark, use.end_mark)
            fields.excused.add(arguments[name])
    return arguments


def check_types(reader: "Reader", declared: Mapping[str, DeclaredParameter], arguments: Mapping[str, Node]) -> None:
    """Report each wrong argument once, by its parameter's name, and not again wherever it is used."""
    for name, node in arguments.items():
        declaration, before = declared[name], reader.fields.complaints
        kinds = _KINDS | {
            "number": Number("", least=declaration.least, most=declaration.most),
            "text": Word("", choices=declaration.choices),
        }
        # Conditions and operations are checked where they are used, as the same words would be said there.
        if declaration.type in kinds and not is_blank(node):
            kinds[declaration.type].read(reader, node, f"'{name}'")
        if reader.fields.complaints > before:
            reader.fields.excused |= {node, *_children(node)}


def substitute(root: Node, arguments: Mapping[str, Node], on_other: Callable[[Node], None]) -> Node:
    """Return a copy with the arguments in place. `on_other` is given each `$name` that is no parameter."""
    copies: dict[Node, Node] = {}  # so that what aliases share is copied once

    def copy(node: Node) -> Node:
        if isinstance(node, ScalarNode):
            if not node.value.startswith("$"):
                return node
            if fold(node.value[1:]) not in arguments:
                on_other(node)
            return arguments.get(fold(node.value[1:]), node)
        if node not in copies:
            if isinstance(node, SequenceNode):
                copies[node] = SequenceNode(node.tag, list(map(copy, node.value)), node.start_mark, node.end_mark)
            elif node is not root and (hidden := arguments.keys() & _declared_in(node)):
                visible = {name: value for name, value in arguments.items() if name not in hidden}
                copies[node] = substitute(node, visible, on_other)
            else:
                pairs = [(copy(key), copy(value)) for key, value in node.value]
                copies[node] = MappingNode(node.tag, pairs, node.start_mark, node.end_mark)
        return copies[node]

    return copy(root) if arguments else root


def _declared_in(mapping: Node) -> Collection[str]:
    """An inline behaviour's own parameters hide those round it."""
    lists = [value for key, value in mapping.value if key.value == "parameters" and isinstance(value, MappingNode)]
    return [fold(key.value) for each in lists for key, _ in each.value if isinstance(key, ScalarNode)]


def measure(root: Node, most_levels: int) -> tuple[int, int]:
    """How many values and levels a tree has when written out, in a time that shared parts do not multiply."""
    layer, values, levels = {root: 1}, 0, 0
    while layer and levels <= most_levels:
        values, levels = values + sum(layer.values()), levels + 1
        below: dict[Node, int] = {}
        for node, times in layer.items():
            for child in _children(node):
                below[child] = below.get(child, 0) + times
        layer = below
    return values, levels


def _children(node: Node) -> Iterator[Node]:
    if isinstance(node, SequenceNode):
        yield from node.value
    elif isinstance(node, MappingNode):
        for pair in node.value:
            yield from pair
