"""A document becomes nodes. What nodes cannot show is kept as YAML, so the Reader still sees all of it."""

from pathlib import Path
from typing import Any, TypeAlias

import bpy

from ...base.errors import InputError, suggest
from ...base.files import find_file
from ...base.names import fold
from ...behaviour.arguments import PARAMETER_KEYS, TYPES
from ...behaviour.graph_reader import GRAPH_KEYS
from ...behaviour.imports import NESTED_KEYS
from ...behaviour.library import SUFFIXES
from ...behaviour.machine_reader import MACHINE_KEYS
from ...behaviour.reader import FORM_KEYS, as_word
from ...behaviour.registry import MODIFIERS, OPERATORS, entries
from ...shotfile.writing import as_text
from ..utils.blend_paths import blend_path
from . import edits, linking, sources
from .fields import ARGUMENT, CONDITION, OPERATION
from .plain_values import is_reference, is_scalar, is_true, listed, one_line, single_spaced
from .sockets import keyed
from .sources import folded
from .values import Resolve
from .wiring import Node

Tree: TypeAlias = bpy.types.NodeTree
_MOST_NODES = 5_000


def inner_name(outer: Tree, name: str) -> str:
    """Return the name for a level nested in `outer`. Its leading dot keeps it out of Blender's lists."""
    return f".{outer.name.lstrip('.')[-36:]}/{name}"


def _is_named(value: Any) -> bool:
    """Whether it is states or situations that nodes can show."""
    records = value.values() if isinstance(value, dict) else ()
    return bool(records) and all(each is None or isinstance(each, dict) for each in records)


def _pop_keys(given: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: given.pop(key) for key in keys if key in given}


def _has_empty_when(record: Any) -> bool:
    return isinstance(record, dict) and any(fold(as_text(key)) == "when" and record[key] is None for key in record)


class Builder:
    """Builds trees from documents. Use it while edits are quiet."""

    def __init__(self, resolve: Resolve | None, folder: Path | None) -> None:
        self.trees: list[Tree] = []
        self._resolve, self._folder, self._count = resolve, folder, 0

    def behaviour(self, document: dict[str, Any], name: str) -> Tree:
        sources.check_behaviour(document, name)
        tree = bpy.data.node_groups.new(name, edits.TREE_TYPE)
        tree.version = edits.FORMAT_VERSION
        self.trees.append(tree)
        given = folded(document)
        given.pop("version", None)
        self._header(tree, given)
        if _is_named(given.get("states")):
            start = {"start": next(iter(given["states"]))} | _pop_keys(given, "start", "history")
            self._fill(self._new(tree, "start"), start)
            if "from_any" in given:
                any_state = self._new(tree, "any_state")
                if self._transitions(any_state, given["from_any"]):
                    del given["from_any"]
            self._named(tree, "state", given.pop("states"))
        if _is_named(given.get("situations")):
            if "prefer" in given:
                self._fill(self._new(tree, "graph"), _pop_keys(given, "prefer"))
            self._named(tree, "situation", given.pop("situations"))
        if "do" in given or "behaviour" in given:
            body = given.pop("do") if "do" in given else _pop_keys(given, "behaviour", "with")
            self._fill(self._new(tree, "output"), {"do": body})
        for key, value in given.items():
            setting = tree.settings.add()
            setting.name = key
            setting.write(value, self._resolve)
        return tree

    def _header(self, tree: Tree, given: dict[str, Any]) -> None:
        if is_scalar(given.get("help")):
            tree.help = single_spaced(given.pop("help"))
        parameters = given.pop("parameters") if isinstance(given.get("parameters"), dict) else {}
        for name, declared in sources.declarations(parameters).items():
            for key in declared.keys() - set(PARAMETER_KEYS):
                raise InputError(f"{tree.name}: parameter '{name}' has no key '{key}'. {suggest(key, PARAMETER_KEYS)}")
            if (kind := declared["type"]) not in TYPES:
                raise InputError(f"{tree.name}: parameter '{name}' has no type '{kind}'. {suggest(kind, TYPES)}")
            parameter = tree.add_parameter(name, kind)
            parameter.help = single_spaced(declared.get("help", ""))
            parameter.unit = single_spaced(declared.get("unit", ""))
            parameter.optional = is_true(declared.get("optional"))
            parameter.choices = one_line(listed(declared.get("choices")))[1:-1]
            parameter.least.write(declared.get("least"))
            parameter.most.write(declared.get("most"))
            parameter.follow_type()
            parameter.default.write(declared.get("default"), self._resolve)
        for name, value in given.pop("variables").items() if isinstance(given.get("variables"), dict) else ():
            tree.add_variable(as_text(name), value)

    def _new(self, tree: Tree, kind: str) -> Node:
        self._count += 1
        if self._count > _MOST_NODES:
            name = self.trees[0].name
            raise InputError(f"{name}: the behaviour is past the limit of {_MOST_NODES:,} nodes. Split it.")
        node = tree.nodes.new(f"VH_ND_{kind}")
        node.select = False
        return node

    def _fill(self, node: Node, given: dict[str, Any]) -> Node:
        for key, value in given.items():
            if value is None:
                continue
            if sockets := keyed(node.inputs, key) if key != "from" else []:
                sockets[0].hide = False
                node.id_data.links.new(self._part(node.id_data, sockets[0].role, value).outputs[0], sockets[0])
            else:
                node.setting(key).write(value, self._resolve)
        return node

    def _named(self, tree: Tree, kind: str, records: dict[Any, Any]) -> None:
        spellings = {fold(as_text(name)): as_text(name) for name in records}
        for name, record in records.items():
            node, given = self._new(tree, kind), folded(record or {})
            node.title = node.known_as = node.name = as_text(name)
            if kind == "situation" and _has_empty_when(record):
                given["when"] = {"or": []}
            if _is_named(given.get("situations")) and (kind == "situation" or "do" not in given):
                inner = _pop_keys(given, "situations", *GRAPH_KEYS)
                node.inner = self.behaviour(inner, inner_name(tree, node.title))
            elif kind == "state" and "do" not in given and _is_named(given.get("states")):
                node.inner = self.behaviour(_pop_keys(given, "states", *MACHINE_KEYS), inner_name(tree, node.title))
            elif kind == "state" and "do" not in given and "behaviour" in given:
                given["do"] = _pop_keys(given, "behaviour", "with")
            if kind == "state" and self._transitions(node, given.get("transitions")):
                given.pop("transitions", None)
            self._fill(node, given)
        # Renaming and the arrows look for the exact spelling.
        for value in (value for node in tree.nodes for value in node.settings if value.kind in ("state", "situations")):
            for written in map(as_text, listed(value.read())):
                value.rename(written, spellings.get(fold(written), written))

    def _transitions(self, owner: Node, written: Any) -> bool:
        """Whether nodes can show them. A bare `$name` may stand for whole transitions."""
        if any(is_reference(each) or isinstance(each, list) for each in listed(written)):
            return False
        for each in listed(written):
            given = folded(each) if isinstance(each, dict) else {"to": each}
            never: dict[str, Any] = {"when": {"or": []}} if _has_empty_when(each) else {}
            linking.attach(owner.id_data, owner, self._fill(self._new(owner.id_data, "transition"), given | never))
        return True

    def _part(self, tree: Tree, role: str, written: Any) -> Node:
        if is_reference(written):
            node = self._new(tree, "parameter")
            node.role, node.reference = role, written[1:]
            return node
        if isinstance(written, list):
            parts = listed(written)
            if role == OPERATION and len(parts) == 1 and not is_reference(parts[0]):
                return self._part(tree, role, parts[0])
            written = {"do" if role == OPERATION else "and": parts}
        given = _words(written) if isinstance(written, dict) else {as_word(as_text(written)): None}
        word = _entry_key(role, given)
        if role == OPERATION and word in NESTED_KEYS and (nested := self._nested(tree, word, given)):
            return nested
        node = self._new(tree, role)
        node.word = word
        node.follow_form()
        node.name = node.form.title
        lead = given.pop(word, None)
        if node.form.parts:
            for each in listed(lead):
                linking.attach(tree, node, part := self._part(tree, role, each))
                if is_reference(lead):
                    part.spread = True
        elif (entry := entries(role).get(word)) and entry.parameters:
            first = next(iter(entry.parameters))
            if isinstance(lead, dict) and (first in _words(lead) or not entry.parameters[first].takes_keys):
                given = _words(lead) | given
            elif lead is not None:
                given = {word if first in given else first: lead} | given
        else:
            given = {word: lead} | given
        return self._fill(node, given)

    def _nested(self, tree: Tree, word: str, given: dict[str, Any]) -> Node | None:
        use = given[word]
        if not (_is_named(use) if word != "behaviour" else is_scalar(use) or isinstance(use, dict)):
            return None
        node = self._new(tree, "behaviour")
        if word != "behaviour":
            node.inner = self.behaviour(_pop_keys(given, word, *NESTED_KEYS[word]), inner_name(tree, word))
        elif isinstance(given.pop(word), dict):
            node.inner = self.behaviour(use, inner_name(tree, word))
        elif as_text(use).casefold().endswith(SUFFIXES):
            path = (find_file(self._folder, use) or self._folder / use).absolute() if self._folder else use
            node.source, node.file = "FILE", blend_path(path)
        else:
            node.source, node.preset = "PRESET", as_text(use)
        node.follow_form()
        arguments = folded(given.pop("with")) if isinstance(given.get("with"), dict) else {}
        for key in arguments:
            if ARGUMENT + key not in node.settings and not keyed(node.inputs, ARGUMENT + key):
                node.setting(ARGUMENT + key).kind = "any"
        return self._fill(node, {ARGUMENT + key: value for key, value in arguments.items()} | given)


def _words(mapping: dict[Any, Any]) -> dict[str, Any]:
    return {as_word(as_text(key)): value for key, value in mapping.items()}


def _entry_key(role: str, given: dict[str, Any]) -> str:
    """The key that names the entry, chosen as the Reader chooses it."""
    takes: dict[str, Any] = {name: entry.parameters for name, entry in entries(role).items()}
    takes |= dict.fromkeys(OPERATORS, ()) if role == CONDITION else FORM_KEYS
    common = MODIFIERS if role == OPERATION else ()
    if verbs := [word for word in given if word in takes]:
        return min(verbs, key=lambda verb: sum(word not in takes[verb] and word not in common for word in given))
    return next((word for word in given if word not in common), "")
