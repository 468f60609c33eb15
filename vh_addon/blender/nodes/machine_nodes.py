"""The nodes of state machines and situation graphs."""

import itertools
from typing import Any

import bpy
from bpy.props import IntProperty, PointerProperty, StringProperty

from ...base.names import fold
from ..utils.widgets import Layout
from . import edits, forms
from .base import BehaviourNode, refit
from .sockets import ARROW, PART, WAY, add_socket, keyed
from .value_rows import BUTTON, text_width
from .wiring import levels, own_nodes

_STATE_TINT, _ENDS_TINT = (0.13, 0.22, 0.36), (0.1, 0.1, 0.11)


def may_nest(node: BehaviourNode, tree: bpy.types.NodeTree) -> bool:
    return tree.bl_idname == edits.TREE_TYPE and node.id_data not in levels(tree)


def inner_property(description: str) -> Any:
    return PointerProperty(type=bpy.types.NodeTree, poll=may_nest, name="Inside", description=description, update=refit)


def _renamed(node: "_Named", _context: bpy.types.Context) -> None:
    if edits.is_quiet():
        return
    with edits.quietly():
        node.take_name(node.title.strip() or node.known_as, follow=True)
        node.width = max(node.width, node.needed_width())
    edits.mark_edited(node.id_data)


class _Named(BehaviourNode):
    """Others refer to it by name, and follow when it is renamed."""

    title: StringProperty(name="Name", description="What transitions and the debugger call it", update=_renamed)
    known_as: StringProperty(options={"HIDDEN"})
    inner: inner_property("The states or situations that are nested in it")

    def init(self, context: bpy.types.Context) -> None:
        with edits.quietly():
            self.take_name(self.kind)
        super().init(context)

    def copy(self, original: "_Named") -> None:
        with edits.quietly():
            self.take_name(original.title)

    def take_name(self, name: str, follow: bool = False) -> None:
        nodes = own_nodes(self.id_data)
        taken = {fold(node.title) for node in nodes if node.kind == self.kind and node != self}
        names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
        self.title = next(each for each in names if fold(each) not in taken)
        for value in (value for node in nodes for value in node.settings) if follow else ():
            if value.kind == ("state" if self.kind == "state" else "situations"):
                value.rename(self.known_as, self.title)
        self.known_as = self.title

    def draw_label(self) -> str:
        return self.title

    def draw_header_rows(self, layout: Layout) -> None:
        row = layout.row(align=True)
        row.prop(self, "title", text="")
        row.operator("vh.enter_node", text="", icon="NODETREE", depress=bool(self.inner)).node = self.name

    def header_size(self) -> tuple[float, int]:
        return max(text_width(self.title) + 2 * BUTTON, 120), 1


class _Source(BehaviourNode):
    """It has transitions."""

    def add_part(self) -> None:
        add_socket(self.outputs, WAY, PART, f"{len(keyed(self.outputs, PART)) + 1}")


class VH_ND_state(_Named, _Source):
    bl_icon = "RADIOBUT_ON"
    kind, tint, form = "state", _STATE_TINT, forms.STATE

    def add_own_sockets(self) -> None:
        add_socket(self.inputs, ARROW, "from", "From", "Drop a link here, to lead to this state")
        self.add_part()

    def socket_label(self, socket: bpy.types.NodeSocket) -> str:
        return "Do: what is inside" if socket.key == "do" and self.inner else super().socket_label(socket)


class VH_ND_any_state(_Source):
    bl_icon = "OUTLINER_DATA_POINTCLOUD"
    kind, tint, form = "any_state", _ENDS_TINT, forms.ANY_STATE

    def add_own_sockets(self) -> None:
        self.add_part()


class VH_ND_transition(BehaviourNode):
    bl_icon = "FORWARD"
    kind, tint, form = "transition", (0.3, 0.22, 0.11), forms.TRANSITION

    def add_own_sockets(self) -> None:
        add_socket(self.inputs, WAY, "from", "From", "The state that it leads out of")
        add_socket(self.outputs, ARROW, "to", "Go To", "Drag onto a state, to lead there")

    def socket_label(self, socket: bpy.types.NodeSocket) -> str:
        if socket.key == "when" and not socket.is_linked:
            return f"When: {self.settings['once'].read() or 'done'}"
        return socket.name


class VH_ND_start(BehaviourNode):
    bl_icon = "PLAY"
    kind, tint, form = "start", _ENDS_TINT, forms.START

    def add_own_sockets(self) -> None:
        add_socket(self.outputs, ARROW, "to", "Go To", "Drag onto a state, to start there")


class VH_ND_situation(_Named):
    bl_icon = "HIDE_OFF"
    kind, tint, form = "situation", _STATE_TINT, forms.SITUATION

    order: IntProperty(name="Order", description="Lower ones are tried first", options=set(), update=edits.changed)

    def add_own_sockets(self) -> None:
        self.order = 1 + max((node.order for node in own_nodes(self.id_data) if node.kind == self.kind), default=0)
        add_socket(self.inputs, ARROW, "from", "From", "Drop a link here, to predict this situation")
        add_socket(self.outputs, ARROW, "to", "Next", "Drag onto a situation that may follow")

    def draw_header_rows(self, layout: Layout) -> None:
        super().draw_header_rows(layout)
        layout.prop(self, "order")

    def header_size(self) -> tuple[float, int]:
        return super().header_size()[0], 2


class VH_ND_graph(BehaviourNode):
    bl_icon = "OPTIONS"
    kind, tint, form = "graph", _ENDS_TINT, forms.GRAPH


class VH_ND_output(BehaviourNode):
    bl_icon = "OUTPUT"
    kind, tint, form = "output", _ENDS_TINT, forms.OUTPUT
