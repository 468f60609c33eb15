"""The public surface, as one line for each thing that a user may rely on.

`python -m tests.formats.surface` adds what is new to surface.txt. It never removes a line.
"""

import argparse
import inspect
import json
import os
import re
from pathlib import Path

import bpy

import vh_addon
from vh_addon import cli, vocabulary
from vh_addon.behaviour.library import presets
from vh_addon.behaviour.parameters import REQUIRED
from vh_addon.behaviour.registry import entries
from vh_addon.shotfile.schema.files import schema_text

PINNED = Path(__file__).with_name("surface.txt")
_NOT_STORED = "vh_addon.blender.ui.panels.report"  # its list is made from the report as it is drawn
_ROLES = ("operation", "condition", "controller", "strategy")


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


def surface():
    """The add-on must be enabled."""
    parts = _commands(cli._parser(), "vh"), _operators(), _settings(), _python(), _words(), _keys()
    return {line for part in parts for line in part}


def _needs(owner, names):
    """All on one line, as needing one more breaks every earlier use."""
    return f"{owner} needs: {' '.join(names) or 'nothing'}"


def _commands(parser, name):
    needed = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, inner in action.choices.items():
                yield from _commands(inner, f"{name} {command}")
            continue
        spellings = action.option_strings or [action.dest.upper()]
        needed += spellings[-1:] if action.required else []
        for spelling in spellings:
            yield f"{name} {spelling}" + " VALUE" * bool(action.option_strings and action.nargs != 0)
        yield from (f"{name} {spellings[-1]} {choice}" for choice in action.choices or ())
    yield _needs(name, needed)


def _properties(owner, kind, inherited=()):
    for each in kind.properties:
        if each.identifier != "rna_type" and each.identifier not in inherited:
            size = f"[{each.array_length}]" if getattr(each, "array_length", 0) else ""
            held = f" of {each.fixed_type.identifier}" if hasattr(each, "fixed_type") else ""
            yield f"{owner}.{each.identifier}: {each.type.lower()}{size}{held}"
            for item in getattr(each, "enum_items_static", ()):  # a .blend stores the number
                yield f"{owner}.{each.identifier} = {item.identifier} ({item.value})"


def _operators():
    for name in dir(bpy.ops.vh):
        yield f"bpy.ops.vh.{name}"
        yield from _properties(f"bpy.ops.vh.{name}", getattr(bpy.ops.vh, name).get_rna_type())


def _descendants(kind):
    return {each for child in kind.__subclasses__() for each in (child, *_descendants(child))}


def _settings():
    """What a .blend stores: the sidebar's settings, and the behaviour editor's trees."""
    for base in (bpy.types.PropertyGroup, bpy.types.NodeTree, bpy.types.Node, bpy.types.NodeSocket):
        for kind in _descendants(base):
            if kind.__module__.startswith("vh_addon.") and kind.is_registered and kind.__module__ != _NOT_STORED:
                name = getattr(kind, "bl_idname", kind.__name__)
                yield f"stored {name}"
                yield from _properties(f"stored {name}", kind.bl_rna, base.bl_rna.properties.keys())
    for owner in (bpy.types.Scene, bpy.types.Object):
        yield f"stored {owner.__name__}.vh: {owner.bl_rna.properties['vh'].fixed_type.identifier}"


def _python():
    for module in (vh_addon, vocabulary):
        for name in module.__all__:
            value, title = getattr(module, name), f"{module.__name__}.{name}"
            yield title
            if inspect.isclass(value) and module is vh_addon:  # we make these, and users read them
                members = {*vars(value), *getattr(value, "__annotations__", ())}
                yield from (f"{title}.{member}" for member in members if not member.startswith("_"))
            elif callable(value):
                yield from _signature(title, inspect.signature(value).parameters.values())


def _signature(title, parameters):
    named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    for place, each in enumerate(named):
        yield f"{title}({each.name})" + f" at {place}" * (each.kind != each.KEYWORD_ONLY)
    yield _needs(title, [each.name for each in named if each.default is each.empty or each.default is REQUIRED])


def _words():
    yield from (f"preset {name}" for name in presets())
    for role in _ROLES:
        for name, entry in entries(role).items():
            if entry.is_built_in:
                yield _needs(
                    f"{role} {name}", [key for key, each in entry.parameters.items() if each.default is REQUIRED]
                )
                yield from (f"{role} {name}.{key}" for key in entry.parameters)


def _keys():
    """Of shot files, by their path in the schema."""

    def walk(node, path):
        if isinstance(node, list):
            for each in node:
                yield from walk(each, path)
        elif isinstance(node, dict):
            if (named := node.get("$ref", "").rpartition("/")[2]) and named not in seen:
                seen.add(named)
                yield from walk(schema["definitions"][named], named)
            for key, inner in node.get("properties", {}).items():
                yield f"key {path}.{key}"
                yield from walk(inner, f"{path}.{key}")
            yield from walk([inner for key, inner in node.items() if key not in ("properties", "definitions")], path)

    schema = json.loads(schema_text())
    seen = {name for name in schema["definitions"] if re.match("operation|condition|controller|strategy", name)}
    return walk(schema, "file")


if __name__ == "__main__":
    vh_addon.register()
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())), encoding="utf-8")
    os._exit(0)  # the bpy module can hang while Python shuts down
