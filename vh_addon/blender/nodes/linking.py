"""What becomes of the links that the user draws.

Blender paints a link that closes a loop red. So a link into a state or situation is never kept: it sets a name in the
node that it came from, and the overlay draws an arrow.
"""

import bpy

from .fields import CALLS
from .sockets import ARROW, PART, WAY, keyed
from .wiring import Node, Socket, Wiring, own_nodes

_GAP = 20


def tidy(tree: bpy.types.NodeTree) -> None:
    wiring = Wiring(tree, muted=True)
    for link in list(tree.links):
        target = link.to_socket
        source = next(wiring.far_ends(target), None) if link.from_node.bl_idname == "NodeReroute" else link.from_socket
        if not hasattr(target, "role") or source is None or not hasattr(source, "role"):
            continue
        if target.role == ARROW:
            tree.links.remove(link)
            _point(tree, source, target.node)
        elif source.role != target.role or (source.role in CALLS and target.node in wiring.upstream(source.node)):
            tree.links.remove(link)  # it joins unlike sockets, or would make an operation a part of itself
        else:
            continue
        wiring = Wiring(tree, muted=True)
    linked = {socket for link in tree.links for socket in (link.from_socket, link.to_socket)}
    for node in own_nodes(tree):
        for sockets in (node.inputs, node.outputs):
            if (numbered := keyed(sockets, PART)) and numbered[-1] in linked:
                node.add_part()


def _point(tree: bpy.types.NodeTree, source: Socket, target: Node) -> None:
    node = source.node
    match source.role, node.kind, target.kind:
        case (_, "transition" | "start", "state"):
            node.settings["to" if node.kind == "transition" else "start"].write(target.title)
        case (_, "situation", "situation"):
            following = node.settings["next"]
            names = following.read() if following.mode == "LIST" else []
            following.write(list(dict.fromkeys([*names, target.title])))
        case (role, _, "state") if role == WAY:
            transition = tree.nodes.new("VH_ND_transition")
            others = Wiring(tree, muted=True).transitions(node)
            ends = (each.location_absolute.y - each.needed_height([]) - _GAP for each in others)
            left, top = node.location_absolute
            transition.location = left + node.width + 2 * _GAP, min(ends, default=top)
            transition.settings["to"].write(target.title)
            transition.fit()
            tree.links.new(source, transition.inputs[0])


def attach(tree: bpy.types.NodeTree, owner: Node, part: Node) -> None:
    """Link a node to the last of another's numbered sockets, and add the next."""
    if part.kind == "transition":
        tree.links.new(keyed(owner.outputs, PART)[-1], part.inputs[0])
    else:
        tree.links.new(part.outputs[0], keyed(owner.inputs, PART)[-1])
    owner.add_part()


def numbered_socket(tree: bpy.types.NodeTree, node: Node) -> Socket | None:
    """Return the socket, if any, that gives a node its place among a state's transitions or a combination's parts."""
    own = node.inputs[:1] if node.kind == "transition" else node.outputs[:1]
    wiring = Wiring(tree, muted=True)
    return next((end for socket in own for end in wiring.far_ends(socket) if getattr(end, "key", "") == PART), None)


def move(socket: Socket, step: int) -> None:
    """Move a numbered socket `step` places later among its node's, or earlier if negative, but never past an end."""
    sockets = socket.node.outputs if socket.is_output else socket.node.inputs
    numbered, every = keyed(sockets, PART)[:-1], list(sockets)
    if socket in numbered and 0 <= (goal := numbered.index(socket) + step) < len(numbered):
        sockets.move(every.index(socket), every.index(numbered[goal]))


def close_gaps(tree: bpy.types.NodeTree) -> None:
    """Remove unlinked numbered sockets. Not on every edit, as Blender may be dragging a link from the very socket."""
    linked = {socket for link in tree.links for socket in (link.from_socket, link.to_socket)}
    for node in own_nodes(tree):
        for sockets in (node.inputs, node.outputs):
            for socket in keyed(sockets, PART)[:-1]:
                if socket not in linked:
                    sockets.remove(socket)
