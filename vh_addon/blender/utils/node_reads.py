"""The objects whose geometry an object's Geometry Nodes read, and whether the result is made of it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

from .references import blocks_of, links_in

_READERS = {"OBJECT_INFO": ("Geometry", bpy.types.Object), "COLLECTION_INFO": ("Instances", bpy.types.Collection)}


class Read(NamedTuple):
    source: Any  # an object or a collection
    is_output: bool  # as a suit is made of a body; grass that parts round one only measures it
    is_relative: bool  # it arrives where it is in the world, wherever the reader is


def geometry_reads(obj: bpy.types.Object) -> Iterator[Read]:
    for modifier in obj.modifiers:
        if modifier.type != "NODES" or not (modifier.node_group and modifier.show_render):
            continue
        trees = blocks_of(modifier.node_group)
        for node in (node for tree in trees for node in tree.nodes if node.type in _READERS and not node.mute):
            name, kind = _READERS[node.type]
            if not node.outputs[name].is_linked:
                continue
            sources = [node.inputs[0].default_value]
            if node.inputs[0].is_linked:  # it may be any that the modifier or a group in it is given
                groups = [each for tree in trees for each in tree.nodes if each.type == "GROUP"]
                sources = [getattr(socket, "default_value", None) for each in groups for socket in each.inputs]
                sources += [link.target for link in links_in(modifier)]
            for source in (each for each in sources if isinstance(each, kind)):
                yield Read(source, _is_output(node, trees), node.transform_space == "RELATIVE")


def _is_output(reader: bpy.types.Node, trees: list[bpy.types.NodeTree]) -> bool:
    """Other than as copies that are scattered about."""
    nodes = [reader]
    for node in nodes:
        if node.type == "GROUP_OUTPUT" and node.id_data == trees[0]:
            return True
        if node.type == "GROUP_OUTPUT":
            onward = [each for tree in trees for each in tree.nodes if getattr(each, "node_tree", None) == node.id_data]
        else:
            links = [link for socket in node.outputs if socket.type == "GEOMETRY" for link in socket.links]
            onward = [link.to_node for link in links if link.to_socket.name not in ("Instance", "Mesh 2")]
        nodes += [each for each in onward if each not in nodes]
    return False
