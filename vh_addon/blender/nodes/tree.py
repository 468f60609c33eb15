"""The node tree, with a behaviour's parameters and variables. Each nested level is a tree of its own."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, PointerProperty, StringProperty

from ...base.names import fold
from ...shotfile.writing import as_text
from . import edits, linking
from .fields import ARGUMENT, Field, declared_field
from .plain_values import listed, parse
from .sharing import values_in
from .sockets import keyed
from .values import VH_PG_value
from .wiring import levels, nodes_of

TYPES = [
    ("number", "Number", "A number, a range or a variable"),
    ("place", "Place", "One place"),
    ("places", "Places", "A place, or several with weights"),
    ("target", "Target", "A group, an object, a kind or a place"),
    ("label", "Label", "A kind of ground"),
    ("switch", "Switch", "On or off"),
    ("text", "Text", "Any text, or one of some choices"),
    ("condition", "Condition", "Something that holds or does not"),
    ("operation", "Operation", "Something to do"),
    ("any", "Any", "It is checked where it is used"),
]
LIMITS = (Field("least", "number", "The least that it may be"), Field("most", "number", "The most that it may be"))
FIRST_VALUE = Field("first_value", "number", "What each agent starts with. From a range, each draws its own", main=True)


def _users(tree: bpy.types.NodeTree) -> list[bpy.types.Node]:
    trees = (each for each in edits.behaviour_trees() if each.is_editable)
    return [node for each in trees for node in nodes_of(each, "behaviour") if node.inner == tree]


def _renamed(item: Any, context: bpy.types.Context) -> None:
    """What refers to a parameter or a variable follows it."""
    if edits.is_quiet():
        return
    tree, old, new = item.id_data, item.known_as, item.name
    is_parameter = isinstance(item, VH_PG_tree_parameter)
    with edits.quietly():
        item.known_as = new
        for level in levels(tree) if old else ():
            hidden = level != tree and any(fold(each.name) == fold(old) for each in level.parameters)
            if hidden or not level.is_editable:
                continue
            for holder in (*values_in(level), *(each.value for each in level.variables), *nodes_of(level, "parameter")):
                if fold(holder.reference) == fold(old):
                    holder.reference = new
                if holder.kind == "variable" and not is_parameter:
                    holder.rename(old, new)
        for node in _users(tree) if is_parameter else ():
            if value := node.settings.get(ARGUMENT + fold(old)):
                value.name = ARGUMENT + fold(new)
            for socket in keyed(node.inputs, ARGUMENT + fold(old)):
                socket.key, socket.name = ARGUMENT + fold(new), new
        groups = (group for scene in bpy.data.scenes if scene.is_editable for group in scene.vh.groups)
        for group in groups if is_parameter else ():
            if group.tree == tree and group.behaviour == "NODES" and (argument := group.arguments.get(fold(old))):
                argument.name = fold(new)
    _redeclared(item, context)


def _redeclared(item: Any, _context: bpy.types.Context) -> None:
    if not edits.is_quiet():
        item.id_data.follow_declarations()
        edits.mark_edited(item.id_data)


def _text(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, update=_redeclared)


class VH_PG_tree_parameter(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", update=_renamed)
    known_as: StringProperty(options={"HIDDEN"})
    type: EnumProperty(name="Type", items=TYPES, options=set(), update=_redeclared)
    help: _text("Help", "What it is for")
    unit: _text("Unit", "A number's unit, for display")
    choices: _text("Choices", "The words that it may be, with commas between them")
    optional: BoolProperty(
        name="Optional", description="With no argument, what uses it is left out", options=set(), update=_redeclared
    )
    default: PointerProperty(type=VH_PG_value)
    least: PointerProperty(type=VH_PG_value)
    most: PointerProperty(type=VH_PG_value)

    def declaration(self) -> dict[str, Any]:
        given = {"type": self.type, "default": self.default.read(), "optional": self.optional or None}
        if self.type == "number":
            given |= {"least": self.least.read(), "most": self.most.read()}
        if self.type == "text" and self.choices:
            given["choices"] = [as_text(word) for word in listed(parse(f"[{self.choices}]"))]
        given |= {"unit": self.unit or None, "help": self.help or None}
        return {key: value for key, value in given.items() if value is not None}

    @property
    def default_field(self) -> Field:
        field = declared_field("default", self.declaration())
        return replace(field, help="Its value when no argument is given", default=None, main=True, unit="")

    def follow_type(self) -> None:
        for field in LIMITS:
            getattr(self, field.name).adopt(field)
        self.default.adopt(self.default_field)


class VH_PG_tree_variable(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", update=_renamed)
    known_as: StringProperty(options={"HIDDEN"})
    value: PointerProperty(type=VH_PG_value)


class VH_behaviour(bpy.types.NodeTree):
    """What the people of a crowd do: state machines, situation graphs and operations"""

    bl_idname = edits.TREE_TYPE
    bl_label = "Behaviour Editor"
    bl_icon = "COMMUNITY"
    bl_use_group_interface = False

    version: IntProperty(name="Format Version", description="0 until it is edited", options={"HIDDEN"})
    help: StringProperty(name="Help", description="What this behaviour is for", update=edits.changed)
    parameters: CollectionProperty(type=VH_PG_tree_parameter, name="Parameters")
    active_parameter: IntProperty(name="Active Parameter", min=0, options=set())
    variables: CollectionProperty(type=VH_PG_tree_variable, name="Variables")
    active_variable: IntProperty(name="Active Variable", min=0, options=set())
    # Keys of an imported document that nodes cannot show, such as `states: $given`.
    settings: CollectionProperty(type=VH_PG_value)

    def update(self) -> None:
        if edits.is_quiet() or edits.is_newer(self) or not self.is_editable:
            return
        if not self.version and not self.name.startswith("."):
            self.use_fake_user = True  # or it is lost on saving, until a group uses it
        with edits.quietly():
            linking.tidy(self)
        edits.mark_edited(self)

    def declarations(self) -> dict[str, dict[str, Any]]:
        return {fold(each.name): each.declaration() for each in self.parameters}

    def add_parameter(self, name: str, type: str = "number") -> VH_PG_tree_parameter:
        with edits.quietly():
            parameter = self.parameters.add()
            parameter.name, parameter.known_as, parameter.type = name, name, type
            parameter.follow_type()
        return parameter

    def add_variable(self, name: str, value: Any = 0) -> VH_PG_tree_variable:
        with edits.quietly():
            variable = self.variables.add()
            variable.name = variable.known_as = name
            variable.value.adopt(FIRST_VALUE)
            variable.value.write(value)
        return variable

    def follow_declarations(self) -> None:
        for parameter in self.parameters:
            parameter.follow_type()
        for node in _users(self):
            node.follow_form()
