"""The shot's settings, stored in the .blend as `scene.vh`.

Lengths are metres whatever the scene's units, so they carry no Blender unit, which would rescale them on screen.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ..shot.model import LIMITS, FloorLimits, Group
from .ownership import is_baked
from .places import is_place, select_only

FORMAT_VERSION = 1


def stamp(scene: bpy.types.Scene) -> None:
    """Blender stores no value that was never set, so a default would read as the version of whoever opens the file."""
    if scene.vh.version < FORMAT_VERSION:
        scene.vh.version = FORMAT_VERSION


def _changed(self: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    stamp(self.id_data)


def _described(name: str, description: str) -> dict[str, Any]:
    return {"name": name, "description": description, "options": set(), "update": _changed}


def _number(limit: str, default: float, name: str, description: str) -> Any:
    low, high = LIMITS[limit]
    return FloatProperty(default=default, min=low, max=high, **_described(name, description))


def _whole(limit: str, default: int, name: str, description: str) -> Any:
    low, high = map(int, LIMITS[limit])
    return IntProperty(default=default, min=low, max=high, **_described(name, description))


def _switch(name: str, description: str) -> Any:
    return BoolProperty(**_described(name, description))


def _place(name: str, description: str) -> Any:
    def offered(self: bpy.types.PropertyGroup, obj: bpy.types.Object) -> bool:
        return is_place(obj) and obj.name in self.id_data.objects

    return PointerProperty(type=bpy.types.Object, poll=offered, **_described(name, description))


class VH_PG_group(bpy.types.PropertyGroup):
    name: StringProperty(default="Group", **_described("Name", "Names the people, and seeds their random choices"))
    count: _whole("count", 10, "Count", "How many people")
    spawn: _place("Spawn", "Where they are on the first frame")
    goal: _place("Goal", "Where they walk to and stay. Without one, they stand")
    speed_min: _number("speed", Group.speed[0], "Least Speed", "The slowest person's speed, in metres a second")
    speed_max: _number("speed", Group.speed[1], "Most Speed", "The fastest person's speed, in metres a second")
    radius: _number("radius", Group.radius, "Radius", "The room that a body takes, in metres from its centre")
    use_height: _switch("Set Height", "Choose the range of heights, in place of the character's own")
    height_min: _number("height", 1.6, "Least Height", "The shortest person's height, in metres")
    height_max: _number("height", 1.9, "Most Height", "The tallest person's height, in metres")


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
        **_described("Set", "The floors and obstacles. Without a collection, all that renders"),
    )
    seed: _whole("seed", 0, "Seed", "Another number gives another crowd")
    groups: CollectionProperty(type=VH_PG_group, name="Groups")
    active_group: IntProperty(name="Active Group", min=0, options=set())
    active_place: IntProperty(name="Active Place", get=_active_place, set=_activate_place, options=set())
    step: _number("step", FloorLimits.step, "Step", "The highest step that people take, in metres")
    slope: _number("slope", FloorLimits.slope, "Slope", "The steepest floor, in degrees")
    headroom: _number("headroom", FloorLimits.headroom, "Head Room", "The lowest ceiling to walk under, in metres")
    use_cell: _switch("Set Cell Size", "Choose the floor grid's cell size, which otherwise follows the set's area")
    cell: _number("cell", 0.1, "Cell Size", "The side of a cell of the floor grid, in metres")


def register() -> None:
    if not VH_PG_shot.is_registered:
        bpy.utils.register_class(VH_PG_group)
        bpy.utils.register_class(VH_PG_shot)
        bpy.types.Scene.vh = PointerProperty(type=VH_PG_shot, name="Virtual Humans")


def unregister() -> None:
    if VH_PG_shot.is_registered:
        del bpy.types.Scene.vh
        bpy.utils.unregister_class(VH_PG_shot)
        bpy.utils.unregister_class(VH_PG_group)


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
