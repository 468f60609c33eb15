"""The Add menu, which is read from the registry each time it opens, and the editor's header."""

import math

import bpy

from ....base.plurals import counted
from ....behaviour.library import presets
from ....behaviour.registry import entries
from ...utils.widgets import Layout
from .. import checking, edits, forms
from ..fields import CALLS, CONDITION, OPERATION, titled
from ..wiring import levels, node_class
from .operators import in_editor

_COLUMN = 18  # items


def _item(layout: Layout, kind: str, text: str, word: str = "", icon: str = "NONE") -> None:
    button = layout.operator("vh.add_node", text=text, icon=icon)
    button.kind, button.word = kind.upper(), word


def _fixed(layout: Layout, *kinds: str) -> None:
    for kind in kinds:
        node = node_class(kind)
        _item(layout, kind, node.bl_label, icon=node.bl_icon)


class _Entries(bpy.types.Menu):
    """The entries of one category, in columns of equal height."""

    role: str
    category: str

    def draw(self, _context: bpy.types.Context) -> None:
        words = sorted(name for name, entry in entries(self.role).items() if entry.category == self.category)
        height = math.ceil(len(words) / math.ceil(len(words) / _COLUMN))
        row = self.layout.row()
        for first in range(0, len(words), height):
            column = row.column()
            for word in words[first : first + height]:
                _item(column, self.role, titled(word), word)


class VH_MT_add_states(bpy.types.Menu):
    bl_label = "State Machine"

    def draw(self, _context: bpy.types.Context) -> None:
        _fixed(self.layout, "state", "transition", "start", "any_state")


class VH_MT_add_situations(bpy.types.Menu):
    bl_label = "Situation Graph"

    def draw(self, _context: bpy.types.Context) -> None:
        _fixed(self.layout, "situation", "graph")


class VH_MT_add_actions(_Entries):
    bl_label = "Action"
    role, category = OPERATION, "action"


class VH_MT_add_steering(_Entries):
    bl_label = "Steering"
    role, category = OPERATION, "steering"


class VH_MT_add_combinations(bpy.types.Menu):
    bl_label = "Combine"

    def draw(self, _context: bpy.types.Context) -> None:
        for word, form in forms.COMBINATIONS.items():
            _item(self.layout, OPERATION, form.title, word)


class VH_MT_add_conditions(_Entries):
    bl_label = "Condition"
    role, category = CONDITION, "condition"


class VH_MT_add_logic(bpy.types.Menu):
    bl_label = "Logic"

    def draw(self, _context: bpy.types.Context) -> None:
        for word, form in forms.LOGIC.items():
            _item(self.layout, CONDITION, form.title, word)


class VH_MT_add_behaviours(bpy.types.Menu):
    bl_label = "Behaviour"

    def draw(self, _context: bpy.types.Context) -> None:
        _item(self.layout, "behaviour", "Tree or File", icon="NODETREE")
        self.layout.separator()
        for name in presets():
            _item(self.layout, "behaviour", titled(name), name)


class VH_MT_add_ends(bpy.types.Menu):
    bl_label = "Input and Output"

    def draw(self, context: bpy.types.Context) -> None:
        _fixed(self.layout, "output", "parameter")
        tree = edits.outermost_tree(context)
        for parameter in (each for level in (levels(tree) if tree else ()) for each in level.parameters):
            if parameter.type in CALLS:
                _item(self.layout, "parameter", titled(parameter.name), parameter.name, "BLANK1")


class VH_MT_add_layout(bpy.types.Menu):
    bl_label = "Layout"

    def draw(self, _context: bpy.types.Context) -> None:
        for text, kind in (("Frame", "NodeFrame"), ("Reroute", "NodeReroute")):
            button = self.layout.operator("node.add_node", text=text)
            button.type, button.use_transform = kind, True


_SECTIONS = (
    (VH_MT_add_states, VH_MT_add_situations),
    (VH_MT_add_actions, VH_MT_add_steering, VH_MT_add_combinations, VH_MT_add_behaviours),
    (VH_MT_add_conditions, VH_MT_add_logic),
    (VH_MT_add_ends, VH_MT_add_layout),
)


class VH_MT_behaviour_presets(bpy.types.Menu):
    bl_label = "Presets"

    def draw(self, _context: bpy.types.Context) -> None:
        for name in presets():
            self.layout.operator("vh.load_behaviour_preset", text=titled(name)).preset = name


class VH_MT_behaviour(bpy.types.Menu):
    bl_label = "Behaviour"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("vh.new_behaviour", text="New", icon="ADD")
        layout.menu("VH_MT_behaviour_presets", icon="PRESET")
        layout.separator()
        layout.operator("vh.import_behaviour", text="Import YAML…", icon="IMPORT")
        row = layout.row()
        row.enabled = edits.outermost_tree(context) is not None
        row.operator("vh.export_behaviour", text="Export YAML…", icon="EXPORT")
        layout.separator()
        layout.operator("vh.arrange_nodes")
        layout.operator("vh.enter_node")
        layout.operator("vh.leave_node")


def _draw_add(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    if in_editor(context):
        menu.layout.operator_context = "INVOKE_REGION_WIN"
        for section in _SECTIONS:
            menu.layout.separator()
            for each in section:
                menu.layout.menu(each.__name__)


def _draw_menus(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    """Draw the Behaviour menu and a breadcrumb, which Blender draws only for its own kinds of tree."""
    if not in_editor(context):
        return
    menu.layout.menu("VH_MT_behaviour")
    menu.layout.separator()
    path = [step.node_tree for step in context.space_data.path]
    row = menu.layout.row(align=True)
    row.emboss = "NORMAL"
    for depth, tree in enumerate(path) if len(path) > 1 else ():
        holders = (node for node in path[depth - 1].nodes if depth and getattr(node, "inner", None) == tree)
        name = next((node.draw_label() for node in holders), tree.name)
        icon, here = "RIGHTARROW" if depth else "COMMUNITY", depth == len(path) - 1
        row.operator("vh.leave_node", text=name, icon=icon, depress=here).levels = len(path) - 1 - depth


def _draw_count(header: bpy.types.Header, context: bpy.types.Context) -> None:
    if in_editor(context) and (count := checking.shown_mistakes(context).count):
        header.layout.label(text=counted(count, "mistake"), icon="ERROR")


MENU_ITEMS = {"NODE_MT_add": _draw_add, "NODE_MT_editor_menus": _draw_menus, "NODE_HT_header": _draw_count}
