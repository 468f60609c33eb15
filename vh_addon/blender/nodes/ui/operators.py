"""The operators that edit a tree."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ....base.errors import InputError
from ....base.names import unused_name
from ...utils.operators import ReportingOperator
from .. import checking, edits, forms, linking, sources, suggestions
from ..arranging import arrange
from ..builder import inner_name
from ..documents import document_to_tree
from ..fields import CALLS, CONDITION, OPERATION, titled
from ..wiring import Node, levels, node_class, nodes_of
from .framing import view_all

_FIXED = ("state", "transition", "start", "any_state", "situation", "graph", "output", "behaviour", "parameter")
_DECLARED = [("PARAMETER", "Parameter", ""), ("VARIABLE", "Variable", "")]


def _text(name: str) -> Any:
    return StringProperty(name=name, options={"HIDDEN", "SKIP_SAVE"})


def in_editor(context: bpy.types.Context) -> bool:
    return getattr(context.space_data, "tree_type", "") == edits.TREE_TYPE


def starter_tree(name: str, kind: str = "state") -> bpy.types.NodeTree:
    """Make a tree with one state or situation, to go on from."""
    tree = document_to_tree({f"{kind}s": {kind: None}}, name)
    tree.nodes.active = nodes_of(tree, kind)[0]
    return tree


class EditorOperator(ReportingOperator):
    def run(self, context: bpy.types.Context) -> None:
        self.act(context)
        if tree := edits.edited_tree(context):
            edits.mark_edited(tree)


class _Edit(EditorOperator):
    needs = {
        "Open a behaviour in the Behaviour Editor": edits.edited_tree,
        "This behaviour is linked from another file": lambda context: _tree(context).is_editable,
        "This behaviour is from a newer release": lambda context: not edits.is_newer(_tree(context)),
    }


def _tree(context: bpy.types.Context) -> Any:
    return edits.edited_tree(context)


class VH_OT_add_node(_Edit):
    """Add a node to the behaviour"""

    bl_idname = "vh.add_node"
    bl_label = "Add Behaviour Node"

    kind: EnumProperty(items=[(kind.upper(), kind, "") for kind in (*_FIXED, *CALLS)], options={"HIDDEN"})
    word: _text("Word")

    @classmethod
    def description(cls, _context: bpy.types.Context, given: Any) -> str:
        kind = given.kind.lower()
        if kind == "behaviour" and given.word:
            return sources.help_of(sources.preset_path(given.word))
        return forms.word_form(kind, given.word).help if kind in CALLS else node_class(kind).__doc__

    def act(self, context: bpy.types.Context) -> None:
        tree, kind = _tree(context), self.kind.lower()
        for other in tree.nodes:
            other.select = False
        node = tree.nodes.active = tree.nodes.new(f"VH_ND_{kind}")
        if kind in CALLS:
            node.word = self.word
        elif kind == "behaviour" and self.word:
            node.source, node.preset = "PRESET", self.word
        elif kind == "parameter":
            declared = (each for level in levels(edits.outermost_tree(context)) for each in level.parameters)
            is_condition = any(each.name == self.word and each.type == CONDITION for each in declared)
            node.role, node.reference = CONDITION if is_condition else OPERATION, self.word
        elif kind in ("state", "situation") and self.word:
            node.title = self.word
        node.location = getattr(context.space_data, "cursor_location", None) or (0, 0)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if in_editor(context) and context.region.type == "WINDOW":
            context.space_data.cursor_location_from_region(event.mouse_region_x, event.mouse_region_y)
        result = self.execute(context)
        if in_editor(context) and "FINISHED" in result:
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")
        return result


class VH_OT_enter_node(bpy.types.Operator):
    """Edit what is inside this node. Tab does the same, and leaves again"""

    bl_idname = "vh.enter_node"
    bl_label = "Enter Node"
    bl_options = {"UNDO"}

    node: _text("Node")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return edits.edited_tree(context) is not None

    def execute(self, context: bpy.types.Context) -> set[str]:
        tree = _tree(context)
        selected = sorted((node for node in tree.nodes if node.select), key=lambda node: node != tree.nodes.active)
        node = tree.nodes.get(self.node) if self.node else next(iter(selected), None)
        if node is None or not hasattr(node, "inner"):
            return bpy.ops.vh.leave_node() if bpy.ops.vh.leave_node.poll() else {"CANCELLED"}
        try:
            if not node.inner or getattr(node, "source", "TREE") != "TREE":
                self._make_inner(context, node)
        except InputError as error:
            self.report({"WARNING"}, str(error))
            return {"CANCELLED"}
        if in_editor(context):
            context.space_data.path.append(node.inner, node=node)
            view_all(context)
        return {"FINISHED"}

    def _make_inner(self, context: bpy.types.Context, node: Node) -> None:
        tree = node.id_data
        edits.refuse_newer(tree)
        if not tree.is_editable:
            raise InputError("This behaviour is linked from another file, so nothing can be put inside its nodes")
        if node.kind == "behaviour" and node.source != "TREE":
            if node.path is None:
                raise InputError("Choose a preset or a file first")
            node.inner = load_tree(context, node.path)
            node.source = "TREE"
            self.report({"INFO"}, f"The node now runs '{node.inner.name}', a copy that you can edit")
        elif node.kind == "state" and any(socket.key == "do" and socket.is_linked for socket in node.inputs):
            raise InputError("This state has a Do. Unlink that, to put states inside it")
        else:
            kind = "situation" if node.kind == "situation" else "state"
            node.inner = starter_tree(inner_name(tree, node.draw_label()), kind)


def load_tree(context: bpy.types.Context, path: Path) -> bpy.types.NodeTree:
    """Build a tree from a behaviour file, laid out with room for its mistakes."""
    resolve = partial(suggestions.object_named, context.scene)
    tree = document_to_tree(sources.read_file(path), titled(path.stem), resolve, path.parent)
    if (found := checking.check(tree, context.scene)).count:
        for level in levels(tree):
            arrange(level, found.at)
    return tree


class VH_OT_leave_node(bpy.types.Operator):
    """Go back to an outer level"""

    bl_idname = "vh.leave_node"
    bl_label = "Leave Node"

    levels: IntProperty(name="Levels", default=1, min=0, options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return in_editor(context) and len(context.space_data.path) > 1

    def execute(self, context: bpy.types.Context) -> set[str]:
        for _ in range(min(self.levels, len(context.space_data.path) - 1)):
            context.space_data.path.pop()
        return {"FINISHED"}


class VH_OT_arrange_nodes(_Edit):
    """Lay out this level's nodes, each wide enough for its labels"""

    bl_idname = "vh.arrange_nodes"
    bl_label = "Arrange Nodes"

    def act(self, context: bpy.types.Context) -> None:
        with edits.quietly():
            linking.close_gaps(_tree(context))
            arrange(_tree(context), checking.shown_mistakes(context).at)
        view_all(context)


class VH_OT_reorder_node(_Edit):
    """Move the active node among the transitions of its state, or the parts of its combination"""

    bl_idname = "vh.reorder_node"
    bl_label = "Reorder Node"

    later: BoolProperty(name="Later", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        tree = _tree(context)
        socket = linking.numbered_socket(tree, tree.nodes.active) if hasattr(tree.nodes.active, "kind") else None
        if socket is None:
            raise InputError("Select a node that is linked to a numbered socket")
        linking.move(socket, 1 if self.later else -1)


class VH_OT_add_declaration(_Edit):
    """Add a parameter or a variable to the behaviour"""

    bl_idname = "vh.add_declaration"
    bl_label = "Add Parameter or Variable"

    kind: EnumProperty(items=_DECLARED, options={"HIDDEN"})
    name: _text("Name")

    def act(self, context: bpy.types.Context) -> None:
        tree, kind = edits.declaring_tree(context), self.kind.lower()
        getattr(tree, f"add_{kind}")(unused_name(self.name or kind, [*tree.parameters, *tree.variables]))
        setattr(tree, f"active_{kind}", len(getattr(tree, f"{kind}s")) - 1)
        tree.follow_declarations()


class VH_OT_remove_declaration(_Edit):
    """Remove the active parameter or variable"""

    bl_idname = "vh.remove_declaration"
    bl_label = "Remove Parameter or Variable"

    kind: EnumProperty(items=_DECLARED, options={"HIDDEN"})

    def act(self, context: bpy.types.Context) -> None:
        tree, kind = edits.declaring_tree(context), self.kind.lower()
        items, index = getattr(tree, f"{kind}s"), getattr(tree, f"active_{kind}")
        if index >= len(items):
            raise InputError(f"There is no {kind} to remove")
        items.remove(index)
        setattr(tree, f"active_{kind}", max(min(index, len(items) - 1), 0))
        tree.follow_declarations()


class VH_OT_move_parameter(_Edit):
    """Move the active parameter. A default may use only the parameters above it"""

    bl_idname = "vh.move_parameter"
    bl_label = "Move Parameter"

    later: BoolProperty(name="Later", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context) -> None:
        tree = edits.declaring_tree(context)
        if 0 <= (goal := tree.active_parameter + (1 if self.later else -1)) < len(tree.parameters):
            tree.parameters.move(tree.active_parameter, goal)
            tree.active_parameter = goal
