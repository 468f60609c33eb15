"""The Blender properties of the plain keys: making them from the model's settings, reading them and filling them."""

from collections.abc import Callable, Collection
from dataclasses import MISSING
from typing import Any

from bpy.props import EnumProperty, StringProperty

from ...shot.limits import bounds
from ...shot.settings import PAIRS, TEXTS, Control, Setting, settings_of
from ...shotfile.writing import Document, settings_document
from ...yaml_io.fields import tidy
from ..scene.place_objects import as_typed
from .property_types import described, number, switch, vector, whole

_INHERITED = "SHOT"  # the choice that stands for leaving an optional key out


def with_settings(*models: type, **extras: dict[str, Any]) -> Callable[[Any], Any]:
    """Give a property group the models' settings. `extras` has, by key, what only Blender knows, such as `update`."""

    def add(owner: Any) -> Any:
        held = [pair for model in models for pair in _held(model).items()]
        owner.SETTINGS = dict(held)
        for key, setting in held:
            made = {f"use_{key}": switch(use.label, use.tip, bool(use.default))} if (use := setting.use) else {}
            for end, (name, control) in enumerate(zip(property_names(setting), setting.controls)):
                made[name] = _property(setting, control, _default(setting, end), control.options | extras.get(key, {}))
            if taken := made.keys() & owner.__annotations__.keys():
                raise TypeError(f"{owner.__name__} already has {taken}. Give the setting `{key}` another `prop`.")
            owner.__annotations__ |= made
        return owner

    return add


def property_names(setting: Setting) -> list[str]:
    """Return the name of a setting's property, or the two of a pair."""
    return [f"{setting.prop}{end}" for end in (("_min", "_max") if setting.kind in PAIRS else ("",))]


def _held(model: type) -> dict[str, Setting]:
    return {key: setting for key, setting in settings_of(model).items() if setting.prop}


def _default(setting: Setting, end: int) -> Any:
    if (own := setting.controls[end].default) is not None or setting.kind in TEXTS:
        return own or ""
    if setting.default not in (None, MISSING):
        return setting.default[end] if setting.kind in PAIRS else setting.default
    if not setting.limits:
        return False
    low, high = bounds(setting.limits)
    return (max(low, min(0, high)),) * 3 if setting.kind == "vector" else max(low, min(0, high))


def _property(setting: Setting, control: Control, default: Any, options: dict[str, Any]) -> Any:
    match setting.kind:
        case "number" | "range":
            return number(setting.limits, default, control.label, control.tip, **options)
        case "whole" | "whole range" | "frames":
            return whole(setting.limits, int(default), control.label, control.tip, **options)
        case "vector":
            return vector(control.label, control.tip, setting.limits, default=default, **options)
        case "switch":
            return switch(control.label, control.tip, default, **options)
        case "choice":
            items = [] if setting.default else [(_INHERITED, "As the Shot", "What the Shot panel says")]
            items += [(word.upper(), label, tip) for word, label, tip in setting.choices]
            default = (setting.default or _INHERITED).upper()
            return EnumProperty(items=items, default=default, **described(control.label, control.tip, **options))
    return StringProperty(default=default, **described(control.label, control.tip, **options))


def setting_values(owner: Any, model: type) -> dict[str, Any]:
    """Return what a property group holds of a model's settings, as they were typed. One switched off is None."""
    held = _held(model).items()
    return {key: _value(owner, setting) if getattr(owner, f"use_{key}", True) else None for key, setting in held}


def _value(owner: Any, setting: Setting) -> Any:
    value, *others = (getattr(owner, name) for name in property_names(setting))
    match setting.kind:
        case "number":
            return as_typed(value)
        case "range":
            return tuple(sorted(map(as_typed, (value, *others))))
        case "whole range" | "frames":
            return tuple(sorted((value, *others)))
        case "vector":
            return tuple(map(as_typed, value))
        case "choice":
            return None if value == _INHERITED else value.lower()
        case "text" | "name" | "prose":
            return value.strip() if setting.verbatim else tidy(value)
    return value


def plain_keys(owner: Any, model: type) -> Document:
    """Return a model's plain keys as a shot file gives them, from a property group."""
    return settings_document(model, setting_values(owner, model))


def fill_settings(owner: Any, part: Any, but: Collection[str] = ()) -> None:
    """Set a property group's settings from a part of a shot. Those that the part leaves out are only switched off."""
    for key, setting in _held(type(part)).items():
        if key in but:
            continue
        value = getattr(part, key)
        if setting.use:
            setattr(owner, f"use_{key}", value is not None)
        if setting.kind == "choice":
            value = (value or _INHERITED).upper()
        elif setting.kind in TEXTS:
            value = "" if value == setting.default else value
        if value is not None:
            for name, each in zip(property_names(setting), value if setting.kind in PAIRS else [value]):
                setattr(owner, name, int(each) if setting.kind == "whole range" else each)
