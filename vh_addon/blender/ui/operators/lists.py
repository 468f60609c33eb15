"""The operators that edit the lists under `scene.vh`. Each names its list or item by data path."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty, StringProperty

from ....base.errors import InputError, suggest
from ....base.names import unused_name
from ....behaviour.registry import entries
from ....shot.things import OBJECTS, PEOPLE
from ...props.argument_values import fit_arguments
from ...props.groups import behaviour_fields
from ...props.property_types import stamp_version
from ...props.shot import active_group
from ...props.signatures import entry_fields
from ...scene.names import label_names
from .set_up import ACTIVE_GROUP, ShotOperator

ROLE_LISTS = {"controller": "controllers", "strategy": "strategies"}
_GROUP_LISTS = ("more_goals", "more_exits", "shares", "costs", "variables")
_PLAIN_LISTS = ("labels", "covers", "contacts", "sightlines", "densities", *_GROUP_LISTS)
_LISTS = (*_PLAIN_LISTS, "things", "left_out", *ROLE_LISTS.values())


def _setting(scene: bpy.types.Scene, path: str) -> Any:
    try:
        return scene.path_resolve(path) if path.startswith("vh.") else None
    except ValueError:
        return None


class _ListOperator(ShotOperator):
    bl_options = {"UNDO", "INTERNAL"}

    path: StringProperty(name="List", description="Its data path from the scene, such as vh.groups[0].costs")

    @property
    def list_name(self) -> str:
        return self.path.rpartition(".")[2]

    def entries_of(self, scene: bpy.types.Scene, known: tuple[str, ...], index: int | None = None) -> Any:
        items = _setting(scene, self.path) if self.list_name in known else None
        if items is None:
            raise InputError(f"'{self.path}' is not a list that this can edit. Give a path such as vh.labels.")
        if index is not None and index >= len(items):
            raise InputError(f"There is no entry {index} in a list of {len(items)}. Count from 0.")
        stamp_version(scene)
        return items

    def activate(self, scene: bpy.types.Scene, index: int) -> None:
        if hasattr(scene.vh, active := f"active_{self.list_name[:-1]}"):
            setattr(scene.vh, active, max(index, 0))


class VH_OT_add_item(_ListOperator):
    """Add an entry to this list"""

    bl_idname = "vh.add_item"
    bl_label = "Add Entry"

    def act(self, context: bpy.types.Context) -> None:
        items = self.entries_of(context.scene, _PLAIN_LISTS)
        item = items.add()
        if self.list_name == "labels":
            item.name = unused_name("Label", items)
            item.covers.add()
        elif self.list_name == "variables":
            item.name = unused_name("value", items[:-1])
        elif self.list_name == "contacts":
            item.first.choice, item.second.choice = PEOPLE, OBJECTS
        elif self.list_name == "costs":
            costed = {cost.label for cost in items}
            item.label = next((name for name in label_names(context.scene) if name not in costed), "")
        self.activate(context.scene, len(items) - 1)


class VH_OT_remove_item(_ListOperator):
    """Remove this entry"""

    bl_idname = "vh.remove_item"
    bl_label = "Remove Entry"

    index: IntProperty(name="Index", min=0)

    def act(self, context: bpy.types.Context) -> None:
        items = self.entries_of(context.scene, _LISTS, self.index)
        items.remove(self.index)
        self.activate(context.scene, min(self.index, len(items) - 1))


class VH_OT_move_item(_ListOperator):
    """Move this entry up or down its list"""

    bl_idname = "vh.move_item"
    bl_label = "Move Entry"

    index: IntProperty(name="Index", min=0)
    direction: EnumProperty(name="Direction", items=[("UP", "Up", ""), ("DOWN", "Down", "")])

    def act(self, context: bpy.types.Context) -> None:
        items = self.entries_of(context.scene, _LISTS, self.index)
        to = min(max(self.index + (-1 if self.direction == "UP" else 1), 0), len(items) - 1)
        items.move(self.index, to)
        self.activate(context.scene, to)


class _GroupOperator(ShotOperator):
    bl_options = {"UNDO", "INTERNAL"}
    needs = ACTIVE_GROUP


class VH_OT_add_call(_GroupOperator):
    """Add a controller or a strategy to the active group"""

    bl_idname = "vh.add_call"
    bl_label = "Add Controller or Strategy"

    role: EnumProperty(name="Role", items=[(role.upper(), role.title(), "") for role in ROLE_LISTS])
    entry: StringProperty(name="Entry", description="Its name in the vocabulary")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        entry = entries(properties.role.lower()).get(properties.entry)
        return entry.help.rstrip(".") if entry else ""

    def act(self, context: bpy.types.Context) -> None:
        role = self.role.lower()
        if (fields := entry_fields(role, self.entry)) is None:
            raise InputError(f"There is no {role} named '{self.entry}'. {suggest(self.entry, entries(role))}")
        call = getattr(active_group(context.scene), ROLE_LISTS[role]).add()
        call.name = self.entry
        fit_arguments(call.arguments, fields)


class VH_OT_refresh_arguments(_GroupOperator):
    """Show a field for each parameter that the group's behaviour, controllers and strategies have now"""

    bl_idname = "vh.refresh_arguments"
    bl_label = "Refresh Parameters"

    def act(self, context: bpy.types.Context) -> None:
        group = context.scene.vh.groups[context.scene.vh.active_group]
        holders = [(group, behaviour_fields(group))]
        for role, name in ROLE_LISTS.items():
            holders += [(call, entry_fields(role, call.entry)) for call in getattr(group, name)]
        for holder, fields in holders:
            if fields is not None:
                fit_arguments(holder.arguments, fields)
                for argument in holder.arguments:
                    if argument.entry and (inner := entry_fields(argument.sort, argument.entry)) is not None:
                        fit_arguments(argument.arguments, inner)


class VH_OT_toggle_argument(ShotOperator):
    """Give this value, or go back to the default"""

    bl_idname = "vh.toggle_argument"
    bl_label = "Give a Value"
    bl_options = {"UNDO", "INTERNAL"}

    path: StringProperty(name="Argument", description="Its data path from the scene")
    help: StringProperty(name="Help", description="The tooltip, which a shared property cannot have")

    @classmethod
    def description(cls, _context: bpy.types.Context, properties: Any) -> str:
        return properties.help

    def act(self, context: bpy.types.Context) -> None:
        argument = _setting(context.scene, self.path)
        if not hasattr(argument, "sort"):
            raise InputError(f"'{self.path}' is not an argument. Give a path such as vh.groups[0].arguments[0].")
        argument.use = not argument.use
