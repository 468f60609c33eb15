"""The Geometry Nodes that play instances. They are stock nodes, which Blender 4.5 and 5 both have.

`instances/block_table.py` says how a table is laid out.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import bpy

from ...instances.block_table import BLOCK, block_count
from ..stored.ownership import NewBlocks

AGENT, POSE, PIECE, SCALE, EULER = "vh_agent", "vh_pose", "vh_piece", "vh_scale", "vh_turn"
PATH_ENTRY, POSE_ENTRY = "vh_path_entry", "vh_pose_entry"

# Blender blurs only what stays the same mesh, so a pose is held while the shutter is open.
_POSE_LEADS = {"CENTER": 0.499, "START": 0.01, "END": 0.99}
_COLUMN, _ROW = 210, 190

Socket: TypeAlias = bpy.types.NodeSocket


class Tables(NamedTuple):
    """Objects whose vertices are rows."""

    entries: bpy.types.Object
    path: bpy.types.Object
    poses: bpy.types.Object


def piece_mask(piece: int) -> str:
    """Return the name of the attribute that says which agents have a piece."""
    return f"vh_wears_{piece}"


class _Builder:
    def __init__(self, tree: bpy.types.NodeTree) -> None:
        self._tree, self._depths = tree, dict[str, int]()

    def node(self, kind: str, inputs: dict[str | int, Any] | None = None, **settings: Any) -> bpy.types.Node:
        """Add a node to the right of those that it reads. Inputs are sockets or values, or lists of sockets."""
        node, depth = self._tree.nodes.new(kind), 0
        for setting, value in settings.items():
            setattr(node, setting, value)
        for name, given in (inputs or {}).items():
            for value in given if isinstance(given, list) else [given]:
                if isinstance(value, bpy.types.NodeSocket):
                    self._tree.links.new(value, node.inputs[name])
                    depth = max(depth, self._depths[value.node.name] + 1)
                else:
                    node.inputs[name].default_value = value
        node.location, node.select = (depth * _COLUMN, -_ROW * [*self._depths.values()].count(depth)), False
        self._depths[node.name] = depth
        return node

    def out(self, kind: str, inputs: dict[str | int, Any] | None = None, **settings: Any) -> Socket:
        return next(socket for socket in self.node(kind, inputs, **settings).outputs if socket.enabled)

    def real(self, operation: str, *values: Any) -> Socket:
        return self.out("ShaderNodeMath", dict(enumerate(values)), operation=operation)

    def whole(self, operation: str, *values: Any) -> Socket:
        """Add integer arithmetic, as floats cannot count past 16 million."""
        return self.out("FunctionNodeIntegerMath", dict(enumerate(values)), operation=operation)

    def attribute(self, name: str, kind: str = "INT") -> Socket:
        return self.out("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=kind)

    def table(self, obj: bpy.types.Object) -> Socket:
        return self.node("GeometryNodeObjectInfo", {"Object": obj}).outputs["Geometry"]

    def look_up(self, table: Socket, name: str, row: Socket, kind: str = "INT") -> Socket:
        inputs: dict[str | int, Any] = {"Geometry": table, "Value": self.attribute(name, kind), "Index": row}
        return self.out("GeometryNodeSampleIndex", inputs, data_type=kind)

    def store(self, geometry: Socket, name: str, value: Any, kind: str = "INT", domain: str = "POINT") -> Socket:
        inputs: dict[str | int, Any] = {"Geometry": geometry, "Name": name, "Value": value}
        return self.out("GeometryNodeStoreNamedAttribute", inputs, data_type=kind, domain=domain)

    def rows(self, entries: Socket, name: str, frame: Socket, blocks: int) -> tuple[Socket, Socket]:
        """Return each agent's row of a table on a whole frame, and on the next."""
        block = self.whole("DIVIDE_FLOOR", frame, BLOCK)
        agent = self.out("GeometryNodeInputIndex")
        entry = self.look_up(entries, name, self.whole("MULTIPLY_ADD", agent, blocks, block))
        changes = self.whole("MODULO", entry, 2)
        row = self.whole("MULTIPLY_ADD", changes, self.whole("MODULO", frame, BLOCK), self.whole("DIVIDE", entry, 2))
        return row, self.whole("ADD", row, changes)


def add_modifier(obj: bpy.types.Object, name: str, made: NewBlocks) -> bpy.types.NodeTree:
    """Give it a Geometry Nodes modifier whose tree holds one group, and return that group's empty tree.

    Blender inspects every pose at every socket of a modifier's own tree, for tooltips, but not of a group in it.
    """
    titles = name, f"{name} inside"
    outer, inner = (made.add(bpy.data.node_groups.new(title, "GeometryNodeTree"), title) for title in titles)
    for tree, way in product((outer, inner), ("INPUT", "OUTPUT")):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    nodes = _Builder(outer)
    group = nodes.out("GeometryNodeGroup", {0: nodes.out("NodeGroupInput")}, node_tree=inner)
    nodes.node("NodeGroupOutput", {0: group})
    obj.modifiers.new("Instances", "NODES").node_group = outer
    return inner


def fill_library(tree: bpy.types.NodeTree, posed: bpy.types.Object, vertices: int) -> None:
    """Make an instance for each pose. `posed` has the vertices in one pose after another; all else is shared."""
    nodes = _Builder(tree)
    poses = nodes.out("GeometryNodePoints", {"Count": len(posed.data.vertices) // vertices})
    each = nodes.node("GeometryNodeForeachGeometryElementInput")
    end = nodes.node("GeometryNodeForeachGeometryElementOutput")
    each.pair_with_output(end)
    tree.links.new(poses, each.inputs["Geometry"])
    row = nodes.whole("MULTIPLY_ADD", each.outputs["Index"], vertices, nodes.out("GeometryNodeInputIndex"))
    place = nodes.look_up(nodes.table(posed), "position", row, "FLOAT_VECTOR")
    mesh = nodes.out("GeometryNodeSetPosition", {"Geometry": nodes.out("NodeGroupInput"), "Position": place})
    instance = nodes.out("GeometryNodeGeometryToInstance", {0: mesh})
    tree.links.new(instance, next(socket for socket in end.inputs if socket.type == "GEOMETRY"))
    output = nodes.node("NodeGroupOutput", {0: [socket for socket in end.outputs if socket.type == "GEOMETRY"][-1]})
    each.location.x, end.location = _COLUMN / 2, (instance.node.location.x + _COLUMN, 0)
    output.location = end.location.x + _COLUMN, 0


def fill_playback(
    tree: bpy.types.NodeTree, tables: Tables, pieces: Sequence[tuple[bpy.types.Object, bool]], frames: range,
    shutter: str,
) -> None:  # fmt: skip
    """Make the nodes that place and pose each agent. Each piece is a library, and whether everyone has it."""
    nodes, blocks = _Builder(tree), block_count(len(frames))
    entries, path, poses = map(nodes.table, tables)
    since = nodes.real("SUBTRACT", nodes.node("GeometryNodeInputSceneTime").outputs["Frame"], frames.start)
    time = nodes.real("MINIMUM", nodes.real("MAXIMUM", since, 0), len(frames) - 1)

    rows = nodes.rows(entries, PATH_ENTRY, nodes.real("FLOOR", time), blocks)
    weight, between = nodes.real("FRACT", time), {}
    for name in ("position", EULER):
        here, there = (nodes.look_up(path, name, row, "FLOAT_VECTOR") for row in rows)
        between[name] = nodes.out("ShaderNodeMix", {0: weight, 4: here, 5: there}, data_type="VECTOR")
    held = nodes.real("FLOOR", nodes.real("ADD", time, _POSE_LEADS[shutter]))
    pose = nodes.look_up(poses, POSE, nodes.rows(entries, POSE_ENTRY, held, blocks)[0])

    points = nodes.store(nodes.out("NodeGroupInput"), POSE, pose)
    points = nodes.out("GeometryNodeSetPosition", {"Geometry": points, "Position": between["position"]})
    present, placed = nodes.whole("MINIMUM", nodes.whole("ADD", nodes.attribute(POSE), 1), 1), []
    for piece, (library, is_common) in enumerate(pieces):
        chosen = present if is_common else nodes.whole("MULTIPLY", present, nodes.attribute(piece_mask(piece)))
        inputs: dict[str | int, Any] = {
            "Points": points,
            "Selection": chosen,
            "Instance": nodes.table(library),
            "Pick Instance": True,
            "Instance Index": nodes.attribute(POSE),
            "Rotation": between[EULER],
            "Scale": nodes.attribute(SCALE, "FLOAT"),
        }
        instances = nodes.out("GeometryNodeInstanceOnPoints", inputs)
        # Renderers match instances from one moment to the next by their ids.
        own = nodes.whole("MULTIPLY_ADD", nodes.attribute(AGENT), len(pieces), piece)
        instances = nodes.store(instances, "id", own, domain="INSTANCE")
        placed.append(nodes.store(instances, PIECE, piece, domain="INSTANCE"))
    joined = placed[0] if len(placed) == 1 else nodes.out("GeometryNodeJoinGeometry", {0: placed})
    nodes.node("NodeGroupOutput", {0: joined})
