"""The kinds of property that settings are made of. Changing any of them marks the scene with the format's version."""

from collections.abc import Callable, Iterable
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntProperty, PointerProperty, StringProperty

from ...shot.limits import Span, bounds
from ..nodes.edits import is_quiet
from ..stored.ownership import is_baked

FORMAT_VERSION = 1
_Update = Callable[[Any, bpy.types.Context], None]


def stamp_version(scene: bpy.types.Scene) -> None:
    """Store the format's version. Blender stores no default, which would read as that of whoever opens the file."""
    if scene.vh.version < FORMAT_VERSION:
        scene.vh.version = FORMAT_VERSION


def described(name: str, description: str, update: _Update | None = None, **others: Any) -> dict[str, Any]:
    """Return the arguments that all settings share. A change stamps the scene's version, and then calls `update`."""

    def changed(self: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
        if isinstance(self.id_data, bpy.types.Scene):
            stamp_version(self.id_data)
        if update:
            update(self, context)

    return {"name": name, "description": description, "options": set(), "update": changed} | others


def number(limit: str | Span, default: float, name: str, description: str, **others: Any) -> Any:
    """Make a float property within `limit`, which may be a name in LIMITS."""
    low, high = bounds(limit)
    return FloatProperty(default=default, min=low, max=high, **described(name, description, **others))


def whole(limit: str | Span, default: int, name: str, description: str, **others: Any) -> Any:
    """Make an integer property within `limit`, which may be a name in LIMITS."""
    low, high = map(int, bounds(limit))
    return IntProperty(default=default, min=low, max=high, **described(name, description, **others))


def switch(name: str, description: str, default: bool = False, **others: Any) -> Any:
    return BoolProperty(default=default, **described(name, description, **others))


def vector(name: str, description: str, limit: str | Span = "coordinate", subtype: str = "XYZ", **others: Any) -> Any:
    low, high = bounds(limit)
    return FloatVectorProperty(min=low, max=high, subtype=subtype, **described(name, description, **others))


def file_path(description: str, update: _Update = lambda *_: None) -> Any:
    """Make a property for a file, whose path follows Blender's when that moves paths."""

    def chosen(self: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
        from .tracked_paths import track_paths  # which reads these settings

        update(self, context)
        if not is_quiet():
            track_paths(self.id_data)

    options = {"PATH_SUPPORTS_BLEND_RELATIVE"}
    return StringProperty(subtype="FILE_PATH", **described("File", description, options=options, update=chosen))


def suggestions(names: Callable[[Any], Iterable[str]]) -> dict[str, Any]:
    """Return the arguments with which a text property offers `names(owner)`."""
    return {"search": lambda self, _context, _text: list(dict.fromkeys(names(self))), "search_options": {"SUGGESTION"}}


def suggested(name: str, description: str, names: Callable[[Any], Iterable[str]], **others: Any) -> Any:
    """Make a property for any text, with some to choose from."""
    return StringProperty(**suggestions(names) | described(name, description, **others))


def unbaked(kind: type, name: str, description: str) -> Any:
    """Make a pointer to a data block that no bake made."""
    return PointerProperty(type=kind, poll=lambda _self, block: not is_baked(block), **described(name, description))


def scene_object(name: str, description: str, suits: Callable[[Any], bool] = bool, **others: Any) -> Any:
    def offered(self: bpy.types.PropertyGroup, obj: bpy.types.Object) -> bool:
        scene = self.id_data if isinstance(self.id_data, bpy.types.Scene) else bpy.context.scene
        return suits(obj) and not is_baked(obj) and obj.name in scene.objects

    return PointerProperty(type=bpy.types.Object, poll=offered, **described(name, description, **others))


def script_block(description: str, name: str = "Script") -> Any:
    def offered(_self: bpy.types.PropertyGroup, text: bpy.types.Text) -> bool:
        return not is_baked(text) and "vh_take" not in text

    return PointerProperty(type=bpy.types.Text, poll=offered, **described(name, description))


def row_number(name: str) -> Any:
    return IntProperty(name=name, min=0, options=set())


def hidden_text(description: str) -> Any:
    return StringProperty(description=description, options={"HIDDEN"})


def active_item(settings: bpy.types.PropertyGroup, plural: str) -> Any:
    """Return the chosen row of a list such as `labels`, whose index is in `active_label`, or None if there is none."""
    items, index = getattr(settings, plural), getattr(settings, f"active_{plural[:-1]}")
    return items[index] if index < len(items) else None
