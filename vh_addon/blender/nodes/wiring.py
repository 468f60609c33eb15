"""Who is linked to whom in a tree, seen through reroutes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

import bpy

from .sockets import PART, keyed

Node: TypeAlias = bpy.types.Node
Socket: TypeAlias = bpy.types.NodeSocket


def node_class(kind: str) -> Any:
    """Return the registered class of a kind of node."""
    return bpy.types.Node.bl_rna_get_subclass_py(f"VH_ND_{kind}")


def nodes_of(tree: bpy.types.NodeTree, *kinds: str) -> list[Node]:
    """Return the nodes of these kinds that are not muted, oldest first."""
    return [node for node in tree.nodes if getattr(node, "kind", None) in kinds and not node.mute]


def own_nodes(tree: bpy.types.NodeTree) -> list[Node]:
    """Return the tree's nodes, without frames and reroutes."""
    return [node for node in tree.nodes if hasattr(node, "kind")]


def levels(tree: bpy.types.NodeTree) -> list[bpy.types.NodeTree]:
    """Return a tree, and all that are nested in it."""
    found = [tree]
    for level in found:
        inner = (getattr(node, "inner", None) for node in level.nodes)
        found += [each for each in dict.fromkeys(inner) if each and each not in found]
    return found


class Wiring:
    """A snapshot: `socket.links` searches the whole tree on each call. With `muted`, it sees what is muted too."""

    def __init__(self, tree: bpy.types.NodeTree, muted: bool = False) -> None:
        self._muted = muted
        self._ends: defaultdict[Socket, list[Socket]] = defaultdict(list)
        for link in tree.links:
            if muted or not link.is_muted:
                self._ends[link.to_socket].append(link.from_socket)
                self._ends[link.from_socket].append(link.to_socket)

    def far_ends(self, socket: Socket) -> Iterator[Socket]:
        waiting, seen = list(self._ends.get(socket, ())), set()
        while waiting:
            end = waiting.pop(0)
            if end.node.bl_idname != "NodeReroute":
                yield end
            elif end not in seen:
                seen.add(end)
                waiting += self._ends.get((end.node.inputs if end.is_output else end.node.outputs)[0], ())

    def _linked(self, sockets: list[Socket]) -> list[Node]:
        ends = (end for socket in sockets for end in self.far_ends(socket) if end.bl_idname == socket.bl_idname)
        return [end.node for end in ends if hasattr(end.node, "kind") and (self._muted or not end.node.mute)]

    def source(self, node: Node, key: str) -> Node | None:
        return next(iter(self._linked(keyed(node.inputs, key))), None)

    def parts(self, node: Node) -> list[Node]:
        return self._linked(keyed(node.inputs, PART))

    def transitions(self, node: Node) -> list[Node]:
        return self._linked(keyed(node.outputs, PART))

    def feeders(self, node: Node) -> list[Node]:
        """The operations and conditions that are linked into it, from the top down."""
        return self._linked([socket for socket in node.inputs if socket.key != "from"])

    def upstream(self, node: Node) -> list[Node]:
        """Return the node, and all that feed it at any remove."""
        found = [node]
        for each in found:
            found += [feeder for feeder in self.feeders(each) if feeder not in found]
        return found
