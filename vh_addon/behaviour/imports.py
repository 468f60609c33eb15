"""`behaviour:` becomes an operation, from a preset, a file or what is written in its place."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from yaml import MappingNode, Node, ScalarNode, SequenceNode

from ..base.names import fold
from ..shot.operations import NOTHING, Operation
from .arguments import bind, check_types, measure, read_declarations, read_help, substitute
from .graph_reader import GRAPH_KEYS, read_graph
from .library import MOST_LEVELS, is_readable
from .machine_reader import MACHINE_KEYS, read_machine

if TYPE_CHECKING:
    from .reader import Reader

# The keys that begin a nested behaviour, and those that may stand beside each.
NESTED_KEYS: dict[str, tuple[str, ...]] = {"states": MACHINE_KEYS, "situations": GRAPH_KEYS, "behaviour": ("with",)}
BODY_KEYS = ("do", *(key for verb, others in NESTED_KEYS.items() for key in (verb, *others)))
BEHAVIOUR_KEYS = ("version", "help", "parameters", "variables", *BODY_KEYS)


def read_nested(reader: "Reader", verb: str, given: Mapping[str, Node]) -> Operation:
    if verb == "behaviour":
        return read_behaviour(reader, given[verb], given.get("with"))
    if verb == "situations":
        return read_graph(reader, given) or NOTHING
    return read_machine(reader, given, BODY_KEYS, read_body)


def read_body(reader: "Reader", given: Mapping[str, Node]) -> Operation:
    """What a state or a behaviour does: its `do`, or one nested behaviour."""
    verbs = [verb for verb in ("do", *NESTED_KEYS) if verb in given]
    for verb in verbs[1:]:
        remedy = "Keep one, or list both under `do: {together: […]}`."
        reader.fields.complain(given[verb], f"`{verb}` stands in place of `{verbs[0]}`. {remedy}")
    for verb, others in NESTED_KEYS.items():
        for key in given.keys() & others if verbs and verb not in verbs else ():
            reader.fields.complain(given[key], f"`{key}` belongs beside `{verb}`. Move or remove it.")
    bodies = [reader.operation(given[verb]) if verb == "do" else read_nested(reader, verb, given) for verb in verbs]
    return bodies[0] if bodies else NOTHING


def read_behaviour(reader: "Reader", use: Node, given_arguments: Node | None = None) -> Operation:
    """Read the behaviour that `use` names or holds, with its arguments in place."""
    fields, library = reader.fields, reader.scope.library
    if isinstance(use, SequenceNode):
        remedy = "Name one preset or file. For several in turn, write `do: [{behaviour: a}, {behaviour: b}]`."
        fields.complain(use, f"`behaviour` is a list. {remedy}")
        return NOTHING
    root = library.load(fields, use) if isinstance(use, ScalarNode) else use
    if root is None:
        return NOTHING
    heading = {fold(key.value): value for key, value in fields.pairs(root, "the behaviour")}
    if not is_readable(fields, heading.get("version")):
        return NOTHING
    declared = read_declarations(fields, heading.get("parameters"))
    arguments = bind(fields, declared, use, given_arguments)
    pairs = [pair for pair in fields.pairs(root, "the behaviour") if fold(pair[0].value) != "parameters"]
    body = substitute(
        MappingNode(root.tag, pairs, root.start_mark, root.end_mark),
        arguments,
        lambda node: library.parameters_at.update({node: declared}),
    )
    with library.reading(fields, use, root, *measure(body, MOST_LEVELS)):
        check_types(reader, declared, arguments)
        before = fields.complaints
        given = fields.record(body, "a behaviour", BEHAVIOUR_KEYS)
        if given.keys().isdisjoint(("do", *NESTED_KEYS)) and fields.complaints == before:
            fields.complain(root, "the behaviour does nothing. Add `states`, `situations` or `do`.")
        read_help(fields, given.get("help"))
        for key, value in fields.pairs(given.get("variables"), "variables"):
            name = reader.scope.give("variable", fields.text(key, "a variable's name"))
            if name in declared:
                fields.complain(key, f"'{name}' is a parameter too, so `${name}` could mean either. Rename one.")
            library.variables.setdefault(name, fields.span(value, f"'{name}'", (-1e9, 1e9)))
        return read_body(reader, given)
