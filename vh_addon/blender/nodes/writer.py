"""A tree becomes a document in which each part knows the node that it came from."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour.imports import BODY_KEYS
from ...behaviour.reader import as_word
from ...behaviour.registry import entries
from . import edits
from .fields import ARGUMENT
from .forms import COMBINATIONS, LOGIC
from .sharing import sharing_advice
from .sockets import PART
from .wiring import Node, Wiring, nodes_of

_MOST_NODES, _MOST_DEPTH = 50_000, 100  # written out: a node that is linked twice counts twice


class Owned(NamedTuple):
    """A value or a key, and its node."""

    value: Any
    node: Node


def without_owners(value: Any) -> Any:
    """Return a copy of a document as plain data, without `Owned`."""
    if isinstance(value, Owned):
        return without_owners(value.value)
    if isinstance(value, dict):
        return {without_owners(key): without_owners(item) for key, item in value.items()}
    return [without_owners(item) for item in value] if isinstance(value, list) else value


class Writer:
    """Writes trees as documents, and gathers the objects, files and mistakes that it meets."""

    def __init__(self, folder: Path | None = None) -> None:
        """Files are named relative to `folder`, or else in full."""
        self.objects: set[bpy.types.Object] = set()
        self.mistakes: list[tuple[Node, str]] = []  # that a document cannot hold, for the Reader to find
        self.files: set[Path] = set()  # the behaviours that it imports
        self._folder, self._count = folder, 0
        self._trees: list[tuple[bpy.types.NodeTree, Wiring]] = []
        self._open: list[Node] = []

    @property
    def _wiring(self) -> Wiring:
        return self._trees[-1][1]

    def behaviour(self, tree: bpy.types.NodeTree) -> dict[Any, Any]:
        """Return the tree's document, whose parts are `Owned` by their nodes."""
        edits.refuse_newer(tree)
        self._trees.append((tree, Wiring(tree)))
        for parameter in tree.parameters:
            self.objects.update(parameter.default.objects())
        for node in tree.nodes:
            if node.bl_idname == "NodeUndefined":
                raise InputError(f"'{node.name}' in '{tree.name}' is of an unknown type. Upgrade Virtual Humans.")
        header = {
            "help": tree.help,
            "parameters": {each.name: each.declaration() for each in tree.parameters},
            "variables": {each.name: each.value.read() for each in tree.variables},
        }
        document: dict[Any, Any] = {key: value for key, value in header.items() if value}
        if states := nodes_of(tree, "state"):
            document |= self._only(tree, "start")
            document["states"] = self._named(states)
            if from_any := [way for node in nodes_of(tree, "any_state") for way in self._transitions(node)]:
                document["from_any"] = from_any
        if situations := sorted(nodes_of(tree, "situation"), key=lambda node: node.order):
            document |= self._only(tree, "graph")
            document["situations"] = self._named(situations)
        document |= self._only(tree, "output") | self._settings(tree)
        self._trees.pop()
        return document if document.keys() & set(BODY_KEYS) else document | {"do": []}

    def _only(self, tree: bpy.types.NodeTree, kind: str) -> dict[str, Any]:
        nodes = nodes_of(tree, kind)
        self.mistakes += [(node, f"a level has only one {node.bl_label} node. Remove this.") for node in nodes[1:]]
        return {key: Owned(value, nodes[0]) for key, value in self._record(nodes[0]).items()} if nodes else {}

    def _settings(self, owner: Any) -> dict[str, Any]:
        for value in owner.settings:
            for obj in value.objects() if value.kind != "owner" else ():
                if isinstance(owner, bpy.types.Node) and (advice := sharing_advice(obj, owner.id_data)):
                    self.mistakes.append((owner, advice))
                else:
                    self.objects.add(obj)
        return {value.name: written for value in owner.settings if (written := value.read()) is not None}

    def _record(self, node: Node) -> dict[str, Any]:
        keys = (socket.key for socket in node.inputs if socket.key not in (PART, "from"))
        linked = {key: self._part(source) for key in keys if (source := self._wiring.source(node, key))}
        return self._settings(node) | {key: part for key, part in linked.items() if part}

    def _inner(self, node: Node) -> dict[Any, Any]:
        if any(node.inner == tree for tree, _ in self._trees):
            self.mistakes.append((node, f"'{node.inner.name}' is inside itself. Choose another tree."))
            return {"do": []}
        return self.behaviour(node.inner)

    def _named(self, nodes: list[Node]) -> dict[Owned, Owned]:
        names = [fold(node.title) for node in nodes]
        for number, node in enumerate(nodes):
            if names[number] in names[:number]:
                self.mistakes.append((node, f"two {node.kind}s are named '{node.title}'. Rename one."))
        return {Owned(node.title, node): Owned(self._state(node) or None, node) for node in nodes}

    def _state(self, node: Node) -> dict[str, Any]:
        """Return the record of a state or a situation."""
        record = self._record(node)
        if node.inner and (inner := self._inner(node)) != {"do": []}:
            if node.kind == "situation" and not inner.keys() <= {"situations", "prefer"}:
                self.mistakes.append((node, "only situations may be inside a situation. Link anything else to Do."))
            elif node.kind == "state" and "do" in record:
                self.mistakes.append((node, "it has a Do and nodes inside. Unlink Do, or clear Inside in the sidebar."))
            else:
                record |= inner if inner.keys() <= set(BODY_KEYS) else {"behaviour": inner}
        if transitions := self._transitions(node):
            record["transitions"] = transitions
        return record

    def _transitions(self, node: Node) -> list[Owned]:
        return [Owned(self._record(each), each) for each in self._wiring.transitions(node)]

    def _part(self, node: Node) -> Owned | None:
        self._count += 1
        if self._count > _MOST_NODES or len(self._open) > _MOST_DEPTH:
            raise InputError(f"The behaviour '{self._trees[0][0].name}' is too large when written out. Simplify it.")
        if node in self._open:
            self.mistakes.append((node, "this is a part of itself. Remove a link of the loop."))
            return None
        self._open.append(node)
        written: Any
        if node.kind == "parameter":
            written = f"${node.reference.removeprefix('$')}"
        else:
            written = self._use(node) if node.kind == "behaviour" else self._word(node)
        self._open.pop()
        return Owned(written, node)

    def _word(self, node: Node) -> Any:
        word, record = node.word, self._record(node)
        if (form := (COMBINATIONS | LOGIC).get(word)) and form.parts and word not in record:
            sources = self._wiring.parts(node)
            parts = [part for source in sources if (part := self._part(source))]
            alone = sources[0] if len(parts) == 1 and sources[0].kind == "parameter" else None
            if alone and alone.spread:
                return {word: parts[0]} | record
            # The Reader takes a list of one for the thing itself.
            is_list = word in ("do", "and") and not record and (len(parts) != 1 or alone)
            return parts if is_list else {word: parts} | record
        entry = entries(node.kind).get(word)
        first = next(iter(entry.parameters), word) if entry else word
        lead = without_owners(record.get(first))
        # After the word, a mapping that has the first parameter's name would be read as all the parameters.
        if entry and isinstance(lead, dict) and first in map(as_word, lead):
            return {word: None} | record if first != word else {word: record}
        if not record and entry:
            return word
        return {word: record.pop(first, None)} | record

    def _use(self, node: Node) -> dict[str, Any]:
        record = self._record(node)
        arguments = {key.removeprefix(ARGUMENT): record.pop(key) for key in list(record) if key.startswith(ARGUMENT)}
        record = ({"with": arguments} if arguments else {}) | record
        if not node.source_name:
            self.mistakes.append((node, f"no behaviour is chosen. Choose a {node.source.lower()}."))
            return {"do": []}
        if node.source != "TREE":
            return {"behaviour": node.preset if node.source == "PRESET" else self._file(node.path)} | record
        inner = self._inner(node)
        is_bare = not arguments and "do" not in inner and inner.keys() <= set(BODY_KEYS)
        return (inner if is_bare else {"behaviour": inner}) | record

    def _file(self, path: Path) -> str:
        self.files.add(path)
        try:
            return Path(os.path.relpath(path, self._folder) if self._folder and path.is_absolute() else path).as_posix()
        except ValueError:  # on another drive
            return path.as_posix()
