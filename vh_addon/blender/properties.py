"""The shot's settings, stored in the .blend as `scene.vh`.

Lengths are metres whatever the scene's units, so they carry no Blender unit, which would rescale them on screen.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, PointerProperty, StringProperty

from ..shot.model import FloorLimits, Group
from . import character_properties
from .character_properties import VH_PG_cast_member, VH_PG_character
from .ownership import is_baked
from .places import is_place, select_only
from .property_kinds import described, number, switch, whole


def _place(name: str, description: str) -> Any:
    def offered(self: bpy.types.PropertyGroup, obj: bpy.types.Object) -> bool:
        return is_place(obj) and obj.name in self.id_data.objects

    return PointerProperty(type=bpy.types.Object, poll=offered, **described(name, description))


class VH_PG_group(bpy.types.PropertyGroup):
    name: StringProperty(default="Group", **described("Name", "Names the people, and seeds their random choices"))
    count: whole("count", 10, "Count", "How many people")
    spawn: _place("Spawn", "Where they are on the first frame")
    goal: _place("Goal", "Where they walk to and stay. Without one, they stand")
    speed_min: number("speed", Group.speed[0], "Least Speed", "The slowest person's speed, in metres a second")
    speed_max: number("speed", Group.speed[1], "Most Speed", "The fastest person's speed, in metres a second")
    radius: number("radius", Group.radius, "Radius", "The room that a body takes, in metres from its centre")
    use_height: switch("Set Height", "Choose the range of heights, in place of the character's own")
    height_min: number("height", 1.6, "Least Height", "The shortest person's height, in metres")
    height_max: number("height", 1.9, "Most Height", "The tallest person's height, in metres")
    cast: CollectionProperty(type=VH_PG_cast_member, name="Cast")


def active_group(scene: bpy.types.Scene) -> VH_PG_group | None:
    return scene.vh.groups[scene.vh.active_group] if scene.vh.active_group < len(scene.vh.groups) else None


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


_CLASSES = (*character_properties.CLASSES, VH_PG_group, VH_PG_shot)


def register() -> None:
    if not VH_PG_shot.is_registered:
        for kind in _CLASSES:
            bpy.utils.register_class(kind)
        bpy.types.Scene.vh = PointerProperty(type=VH_PG_shot, name="Virtual Humans")


def unregister() -> None:
    if VH_PG_shot.is_registered:
        del bpy.types.Scene.vh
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
