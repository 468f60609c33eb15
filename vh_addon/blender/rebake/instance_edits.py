"""The animator's changes to the node trees that play instances, and carrying them over to the next bake's."""

import json
from typing import Any, NamedTuple

import bpy

from ..stored.copies import is_renamed
from ..stored.data_hashes import short_hash
from ..stored.data_settings import plain
from ..stored.ownership import INSTANCES, LIBRARY, NewBlocks, is_baked
from ..utils.journal import Journal
from ..utils.references import reachable
from .kept_work import KeptWork

NODES = "vh_nodes"
_SETTINGS = ("bl_idname", "mute", "label", "operation", "data_type", "domain", "transform_space")


class _Wiring(NamedTuple):
    layout: str  # a hash of its nodes and links
    values: dict[str, Any]  # of inputs that have no link, by node and socket


def _sockets(tree: bpy.types.NodeTree) -> dict[str, bpy.types.NodeSocket]:
    inputs = ((node, each) for node in tree.nodes for each in node.inputs if each.enabled and not each.is_linked)
    return {f"{node.name}/{each.identifier}": each for node, each in inputs if hasattr(each, "default_value")}


def _wiring(tree: bpy.types.NodeTree) -> _Wiring:
    nodes = sorted((node.name, *(str(getattr(node, name, "")) for name in _SETTINGS)) for node in tree.nodes)
    links = sorted(
        (link.from_node.name, link.from_socket.name, link.to_node.name, link.to_socket.name, link.is_muted)
        for link in tree.links
    )
    values = {name: plain(each.default_value) for name, each in _sockets(tree).items() if each.type != "OBJECT"}
    return _Wiring(short_hash(nodes, links), values)


def _as_baked(tree: bpy.types.NodeTree) -> _Wiring:
    return _Wiring(*json.loads(tree[NODES])) if NODES in tree else _Wiring("", {})


def _is_edited(tree: bpy.types.NodeTree) -> bool:
    was, now = _as_baked(tree), _wiring(tree)
    is_retuned = any(now.values.get(name, value) != value for name, value in was.values.items())
    return bool(was.layout != now.layout or is_retuned or tree.animation_data)


def trees_of(obj: bpy.types.Object) -> list[bpy.types.NodeTree]:
    """Return the bake's node trees on it, from the outside in, wherever the animator has put them."""
    if INSTANCES not in obj and LIBRARY not in obj:
        return []
    return _baked_within([each.node_group for each in obj.modifiers if each.type == "NODES" and each.node_group])


def _baked_within(trees: list[bpy.types.NodeTree]) -> list[bpy.types.NodeTree]:
    return list(filter(is_baked, reachable(trees, lambda tree: (node.node_tree for node in _groups(tree)))))


def _groups(tree: bpy.types.NodeTree) -> list[bpy.types.Node]:
    return [node for node in tree.nodes if node.type == "GROUP" and node.node_tree]


def sign_nodes(obj: bpy.types.Object) -> None:
    for tree in trees_of(obj):
        tree[NODES] = json.dumps(_wiring(tree))


def has_edited_nodes(obj: bpy.types.Object) -> bool:
    return any(map(_is_edited, trees_of(obj)))


class Rewirer:
    """For an object that takes the place of an old one, or is the old one with a new mesh."""

    def __init__(self, new: bpy.types.Object, made: NewBlocks, journal: Journal, kept: KeptWork) -> None:
        self._outer, self._inner = trees_of(new)
        self._made, self._journal, self._kept = made, journal, kept
        self._renewed: dict[bpy.types.NodeTree, bpy.types.NodeTree] = {}

    def renewed(self, tree: bpy.types.NodeTree) -> bpy.types.NodeTree:
        """Return a tree that plays the new bake. The old is left as it is, as a copy of the object may play it."""
        if tree not in self._renewed:
            self._renewed[tree] = self._renew(tree) if _baked_within([tree]) else tree
        return self._renewed[tree]

    def _renew(self, tree: bpy.types.NodeTree) -> bpy.types.NodeTree:
        if is_baked(tree) and any(_holds_table(each) for each in _sockets(tree).values()):
            return self._renew_inner(tree)
        if is_baked(tree):
            if not any(map(_is_edited, _baked_within([tree]))):
                return self._outer
            tree = self._copy(tree, self._outer)
        for node in _groups(tree):
            if (inner := self.renewed(node.node_tree)) != node.node_tree:
                self._journal.set(node, node_tree=inner)
        return tree

    def _renew_inner(self, tree: bpy.types.NodeTree) -> bpy.types.NodeTree:
        """Where the bake has the same nodes as before, the old ones get its tables and its numbers."""
        if not _is_edited(tree):
            return self._inner
        was, now, fresh = _as_baked(tree), _as_baked(self._inner), _sockets(self._inner)
        changed = [name for name in fresh if fresh[name].type == "OBJECT" or was.values.get(name) != now.values[name]]
        if was.layout != now.layout or not _sockets(tree).keys() >= set(changed):
            self._kept.data(tree)
            return self._inner
        copy = self._copy(tree, self._inner)
        own = _sockets(copy)
        tables = {own[name].default_value: fresh[name].default_value for name in changed if own[name].type == "OBJECT"}
        for name, socket in own.items():
            if name in changed:
                socket.default_value = fresh[name].default_value
            elif _holds_table(socket):  # in a node of the animator's
                socket.default_value = tables.get(socket.default_value, socket.default_value)
        return copy

    def _copy(self, tree: bpy.types.NodeTree, like: bpy.types.NodeTree) -> bpy.types.NodeTree:
        copy = self._made.add(tree.copy(), self._made.name_of(like))
        copy[NODES] = like[NODES]
        if is_renamed(tree):
            self._made.rename(copy, tree.name)
        return copy


def _holds_table(socket: bpy.types.NodeSocket) -> bool:
    return bool(socket.type == "OBJECT" and socket.default_value and LIBRARY in socket.default_value)
