"""The kinds of property that settings are made of. Changing any of them marks the scene with the format's version."""

from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, IntProperty

from ..shot.model import LIMITS

FORMAT_VERSION = 1


def stamp(scene: bpy.types.Scene) -> None:
    """Blender stores no value that was never set, so a default would read as the version of whoever opens the file."""
    if scene.vh.version < FORMAT_VERSION:
        scene.vh.version = FORMAT_VERSION


def _changed(self: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    stamp(self.id_data)


def described(name: str, description: str, **others: Any) -> dict[str, Any]:
    return {"name": name, "description": description, "options": set(), "update": _changed} | others


def number(limit: str, default: float, name: str, description: str, **others: Any) -> Any:
    low, high = LIMITS[limit]
    return FloatProperty(default=default, min=low, max=high, **described(name, description, **others))


def whole(limit: str, default: int, name: str, description: str) -> Any:
    low, high = map(int, LIMITS[limit])
    return IntProperty(default=default, min=low, max=high, **described(name, description))


def switch(name: str, description: str, default: bool = False) -> Any:
    return BoolProperty(default=default, **described(name, description))
