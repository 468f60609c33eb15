"""The Reader's mistakes in a tree, each on the node that has it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import yaml

from ...base.errors import InputError
from ...behaviour.imports import read_behaviour
from ...behaviour.reader import Reader
from ...behaviour.scope import Scope
from ...shot.operations import Operation
from ...shot.places import Disc, Line, Marks, Place
from ...shotfile.writing import as_text
from ...yaml_io.fields import Fields
from ..scene.names import body_names, label_names
from ..scene.place_objects import is_place, scene_places, shape_of
from . import edits, suggestions
from .wiring import Node, levels, own_nodes
from .writer import Owned, Writer

Key = tuple[int, str]  # a node, in a form that is safe to keep after it is gone

_SOURCE = "<nodes>"
_PLACEHOLDERS = {"operation": {"wait": 1}, "condition": {"after": 1}}
# The Reader's remedies are for text.
_FOR_NODES = {
    "Add a transition with `to: ": "Add a transition to `",
    "Write what follows it, indented below.": "Link something to it.",
    "Add it, level with 'if'.": "Link something to it.",
    "Add it to a group's `data`, or `set` it.": "Add it under Variables in the sidebar.",
    "Add `with: {": "Set it on this node.\0",
    "`": "'",
}


def key_of(node: Node) -> Key:
    """Return a node's tree's `session_uid` and its own name, which are safe to keep after it is gone."""
    return node.id_data.session_uid, node.name


@dataclass
class TreeMistakes:
    general: list[str] = field(default_factory=list)
    of_nodes: defaultdict[Key, list[str]] = field(default_factory=lambda: defaultdict(list))
    inside: set[Key] = field(default_factory=set)  # nodes with a mistake on a level within them

    def at(self, node: Node) -> list[str]:
        """Return the messages to show on a node: its own, and one more if a level within it has a mistake."""
        key = key_of(node)
        return self.of_nodes.get(key, []) + ["There is a mistake inside. Press Tab."] * (key in self.inside)

    def add(self, node: Node | None, message: str) -> None:
        for text, replacement in _FOR_NODES.items():
            message = message.replace(text, replacement).partition("\0")[0]
        message, listed = message[:1].upper() + message[1:], self.of_nodes[key_of(node)] if node else self.general
        if message not in listed:
            listed.append(message)

    @property
    def count(self) -> int:
        return len(self.general) + sum(map(len, self.of_nodes.values()))


class _Fields(Fields):
    """Each YAML node's line number is that of its owner in a list."""

    def __init__(self, found: TreeMistakes) -> None:
        super().__init__(Path(bpy.data.filepath or "untitled.blend").absolute())
        self.found, self.owners = found, list[Node | None]([None])
        self.reading: Node | None = None  # to blame for what is wrong inside a preset or a file

    def composed(self, value: Any, line: int = 0) -> yaml.Node:
        if isinstance(value, Owned):
            self.owners.append(value.node)
            return self.composed(value.value, len(self.owners) - 1)
        mark = yaml.Mark(_SOURCE, 0, line, 0, None, 0)
        if isinstance(value, dict):
            pairs = [(self.composed(key, line), self.composed(item, line)) for key, item in value.items()]
            return yaml.MappingNode("tag:yaml.org,2002:map", pairs, mark, mark)
        if isinstance(value, list):
            return yaml.SequenceNode("tag:yaml.org,2002:seq", [self.composed(item, line) for item in value], mark, mark)
        tag, text = ("null", "") if value is None else ("str", as_text(value))
        return yaml.ScalarNode(f"tag:yaml.org,2002:{tag}", text, mark, mark)

    def owner(self, node: yaml.Node) -> Node | None:
        return self.owners[node.start_mark.line] if node.start_mark.name == _SOURCE else self.reading

    def complain(self, node: yaml.Node, message: str) -> None:
        if node not in self.excused:
            super().add_mistake(self.path, 0, message)
            file = "" if node.start_mark.name == _SOURCE else f"in {self.source(node).name}, "
            if " is already given on line " not in message:  # the Writer has said so
                self.found.add(self.owner(node), file + message)

    def add_mistake(self, path: Path, line: int, mistake: str) -> None:
        super().add_mistake(path, line, mistake)
        self.found.add(self.reading, mistake)


class _Reader(Reader):
    fields: _Fields

    def operation(self, node: yaml.Node | None) -> Operation:
        before = self.fields.reading
        self.fields.reading = self.fields.owner(node) if node else before
        try:
            return super().operation(node)
        finally:
            self.fields.reading = before


def _placeholder(place: bpy.types.Object) -> Place:
    """Return a place of the same sort, as nothing else about it matters here."""
    shape = shape_of(place)
    if shape == "PATH":
        return Line(place.name)
    return Marks(place.name) if shape in ("MARKS", "GRID") else Disc(place.name, (0, 0, 0))


def _read(document: Any, scope: Scope, found: TreeMistakes, placeholders: Any = None) -> None:
    fields = _Fields(found)
    root = fields.composed(document)
    fields.excused.add(root)  # its arguments come from whoever uses it
    scope.library.begin_group()
    read_behaviour(_Reader(fields, scope), root, fields.composed(placeholders))


def _other_behaviours(tree: bpy.types.NodeTree, scene: bpy.types.Scene) -> Iterator[Any]:
    for group in scene.vh.groups:
        if group.behaviour in ("PRESET", "FILE"):
            yield group.preset if group.behaviour == "PRESET" else bpy.path.abspath(group.file)
    for other in edits.behaviour_trees():
        if other != tree and not other.name.startswith(".") and not edits.is_newer(other):
            yield Writer().behaviour(other)


def check(tree: bpy.types.NodeTree, scene: bpy.types.Scene) -> TreeMistakes:
    """Read a behaviour as the scene's shot would, and return the mistakes of all its levels, without raising them."""
    found, writer = TreeMistakes(), Writer()
    try:
        document = writer.behaviour(tree)
        for node, message in writer.mistakes:
            found.add(node, message)
        places = {place.name: _placeholder(place) for place in scene_places(scene)}
        objects = [obj.name for obj in writer.objects if not is_place(obj) and obj.name in scene.objects]
        objects += [thing.object.name for thing in scene.vh.things if thing.object]
        scope = Scope(places, [*body_names(scene), *objects], label_names(scene))
        needed = (each for each in tree.parameters if each.type in _PLACEHOLDERS and each.default.read() is None)
        _read(document, scope, found, {each.name: _PLACEHOLDERS[each.type] for each in needed})
        _gather_given(tree, scene, scope)
        scope.check_needs()
    except InputError as error:
        found.add(None, error.mistakes[-1])
    for level in levels(tree):
        for node in own_nodes(level):
            inner = {each.session_uid for each in levels(node.inner)} if getattr(node, "inner", None) else set()
            if level.session_uid not in inner and any(uid in inner for uid, _ in found.of_nodes):
                found.inside.add(key_of(node))
    return found


def _gather_given(tree: bpy.types.NodeTree, scene: bpy.types.Scene, scope: Scope) -> None:
    """Give the scope the variables and events of the whole shot, as they may come from anywhere in it."""
    for sort in ("variable", "event"):
        for name in suggestions.given_by_scene(scene, sort):
            scope.give(sort, name)
    if scope.has_unmet_needs:
        with suppress(InputError):  # another behaviour's mistakes are shown in it
            for document in _other_behaviours(tree, scene):
                _read(document, Scope(scope.places, scope.bodies, scope.labels, scope.given), TreeMistakes())


_cache: dict[tuple[int, int, int], TreeMistakes] = {}


def shown_mistakes(context: bpy.types.Context) -> TreeMistakes:
    """Return the mistakes of the behaviour that the editor shows, checked once for each edit."""
    if (tree := edits.outermost_tree(context)) is None:
        return TreeMistakes()
    key = edits.count, tree.session_uid, context.scene.session_uid
    if key not in _cache:
        if any(count != edits.count for count, _, _ in _cache):
            _cache.clear()
        _cache[key] = check(tree, context.scene)
    return _cache[key]


def forget(*_arguments: object) -> None:
    """Drop the cached mistakes, as the scene has changed, or undo has changed the trees."""
    _cache.clear()
