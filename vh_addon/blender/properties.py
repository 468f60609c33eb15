"""The shot's settings, stored in the .blend as `scene.vh`.

Lengths are metres whatever the scene's units, so they carry no Blender unit, which would rescale them on screen.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.props import CollectionProperty, EnumProperty, IntProperty, PointerProperty

from ..shot.model import FloorLimits
from . import argument_properties, character_properties, group_properties, set_properties
from .argument_properties import VH_PG_body
from .character_properties import VH_PG_character
from .group_properties import VH_PG_group
from .ownership import is_baked
from .place_properties import VH_PG_place
from .places import is_place, select_only
from .property_kinds import active_item, described, number, row_number, script_block, switch, whole
from .set_properties import VH_PG_contact, VH_PG_label, VH_PG_thing


def active_group(scene: bpy.types.Scene) -> VH_PG_group | None:
    return active_item(scene.vh, "groups")


def _active_place(self: bpy.types.PropertyGroup) -> int:
    active = bpy.context.view_layer.objects.active
    return self.id_data.objects.find(active.name) if is_place(active) else -1


def _activate_place(self: bpy.types.PropertyGroup, index: int) -> None:
    objects = self.id_data.objects
    if bpy.context.mode == "OBJECT" and 0 <= index < len(objects) and is_place(objects[index]):
        select_only(objects[index], bpy.context.view_layer)


def _may_be_set(_self: bpy.types.PropertyGroup, collection: bpy.types.Collection) -> bool:
    return not is_baked(collection)


class VH_PG_shot(bpy.types.PropertyGroup):
    version: IntProperty(name="Format Version", description="0 until something is set up", options={"HIDDEN"})
    set_collection: PointerProperty(
        type=bpy.types.Collection,
        poll=_may_be_set,
        **described("Set", "The floors and obstacles. Without a collection, all that renders"),
    )
    seed: whole("seed", 0, "Seed", "Another number gives another crowd")
    characters: CollectionProperty(type=VH_PG_character, name="Characters")
    active_character: IntProperty(name="Active Character", min=0, options=set())
    groups: CollectionProperty(type=VH_PG_group, name="Groups")
    active_group: IntProperty(name="Active Group", min=0, options=set())
    active_place: IntProperty(name="Active Place", get=_active_place, set=_activate_place, options=set())
    step: number("step", FloorLimits.step, "Step", "The highest step that people take, in metres")
    slope: number("slope", FloorLimits.slope, "Slope", "The steepest floor, in degrees")
    headroom: number("headroom", FloorLimits.headroom, "Head Room", "The lowest ceiling to walk under, in metres")
    use_cell: switch("Set Cell Size", "Choose the floor grid's cell size, which otherwise follows the set's area")
    cell: number("cell", 0.1, "Cell Size", "The side of a cell of the floor grid, in metres")
    labels: CollectionProperty(type=VH_PG_label, name="Ground Labels")
    active_label: row_number("Active Label")
    things: CollectionProperty(type=VH_PG_thing, name="Objects")
    active_thing: row_number("Active Object")
    contacts: CollectionProperty(type=VH_PG_contact, name="Contacts")
    active_contact: row_number("Active Contact")
    script: script_block("A text that says in English what happens, and may name any group")
    user: PointerProperty(type=VH_PG_body, name="User")
    output_mode: EnumProperty(
        items=[("ACTIONS", "Actions", "Each agent is an armature with an action")],
        **described("Output", "What a bake makes"),
    )


_CLASSES = (
    VH_PG_place,
    *character_properties.CLASSES,
    *argument_properties.CLASSES,
    *set_properties.CLASSES,
    *group_properties.CLASSES,
    VH_PG_shot,
)


def register() -> None:
    if not VH_PG_shot.is_registered:
        for kind in _CLASSES:
            bpy.utils.register_class(kind)
        bpy.types.Scene.vh = PointerProperty(type=VH_PG_shot, name="Virtual Humans")
        bpy.types.Object.vh = PointerProperty(type=VH_PG_place, name="Place")


def unregister() -> None:
    if VH_PG_shot.is_registered:
        del bpy.types.Scene.vh, bpy.types.Object.vh
        for kind in reversed(_CLASSES):
            bpy.utils.unregister_class(kind)


@contextmanager
def readable() -> Iterator[None]:
    """Makes `scene.vh` exist for a while, where the add-on is not enabled."""
    was_registered = VH_PG_shot.is_registered
    register()
    try:
        yield
    finally:
        if not was_registered:
            unregister()
