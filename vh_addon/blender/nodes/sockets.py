"""The four kinds of socket. Only like joins like."""

from typing import Any

import bpy
from bpy.props import StringProperty

from ..utils.widgets import Layout
from .fields import CONDITION, OPERATION

WAY, ARROW = "way", "arrow"  # from a state to its transitions; and from those on to a state, which no link stays in
PART = "#"  # the key of numbered sockets


class _Socket(bpy.types.NodeSocket):
    role: str
    colour: tuple[float, float, float, float]
    key: StringProperty(options={"HIDDEN"})

    def draw(self, _context: bpy.types.Context, layout: Layout, node: bpy.types.Node, text: str) -> None:
        if self.is_output and getattr(node, "has_more", False) and self == node.outputs[0]:
            row = layout.row(align=True)
            row.alignment = "EXPAND"
            row.prop(node, "expanded", text="", icon="TRIA_UP" if node.expanded else "THREE_DOTS", emboss=False)
            layout = row.row()
            layout.alignment = "RIGHT"
        layout.label(text=node.socket_label(self) if hasattr(node, "socket_label") else text)

    @classmethod
    def draw_color_simple(cls) -> tuple[float, float, float, float]:
        return cls.colour


class VH_SK_operation(_Socket):
    """Something to do"""

    bl_label = "Operation"
    role, colour = OPERATION, (0.35, 0.78, 0.55, 1.0)


class VH_SK_condition(_Socket):
    """Something that holds or does not"""

    bl_label = "Condition"
    role, colour = CONDITION, (0.8, 0.65, 0.84, 1.0)


class VH_SK_way(_Socket):
    """A way out of a state. They are tried from the top down"""

    bl_label = "Transition"
    role, colour = WAY, (0.95, 0.7, 0.3, 1.0)


class VH_SK_arrow(_Socket):
    """Drag from one node to another, to make an arrow between them"""

    bl_label = "Arrow"
    role, colour = ARROW, (0.45, 0.68, 0.95, 1.0)


def add_socket(sockets: Any, role: str, key: str, name: str, help: str = "") -> bpy.types.NodeSocket:
    socket = sockets.new(f"VH_SK_{role}", name)
    socket.key, socket.description = key, help
    if role == ARROW:
        socket.display_shape = "DIAMOND"
    if role == WAY:
        socket.link_limit = 1 if socket.is_output else 4095  # several states may share a transition
    return socket


def keyed(sockets: Any, key: str) -> list[bpy.types.NodeSocket]:
    return [socket for socket in sockets if getattr(socket, "key", None) == key]
