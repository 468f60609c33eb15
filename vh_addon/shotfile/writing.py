"""A shot as plain dicts and lists: from YAML nodes or the model, and to text."""

import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode

from ..base.errors import InputError
from ..shot.model import Character, Clip, Gait, Prop
from ..shot.operations import Call, Logic, VariableRef, Who
from ..shot.places import Place
from ..shot.settings import TEXTS, Setting, settings_of
from ..yaml_io.fields import Fields, is_blank

Document = dict[str, Any]

_UNPRINTABLE = re.compile("[\x7f-\xa0\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_TYPED = re.compile(r"true|false|-?\d{1,15}(\.\d{1,15})?", re.ASCII)


@dataclass(frozen=True)
class Named:
    """A part of a document, with what messages call it."""

    name: str
    value: Any


def plain(root: Node | None, strict: bool = False) -> Any:
    """Convert YAML to dicts, lists and scalars. `010` or `no` may be a name, so it stays text.

    `strict` is for the node editor: a faulty key raises an error, and even a quoted or long number gets its type.
    """
    fields = Fields(Path(root.start_mark.name)) if root and strict else None

    def convert(node: Node | None) -> Any:
        if node is None or is_blank(node):
            return None
        if isinstance(node, MappingNode):
            return {key.value: convert(value) for key, value in (fields or Fields(Path())).pairs(node, "it")}
        if not isinstance(node, ScalarNode):
            return [convert(item) for item in node.value]
        return _typed(node.value) if strict or (not node.style and _TYPED.fullmatch(node.value)) else node.value

    found = convert(root)
    if fields and fields.mistakes:
        raise InputError(*fields.mistakes)
    return found


def _typed(text: str) -> Any:
    """Return a number or a switch only if that is written back letter for letter."""
    for kind in (int, float):
        with suppress(ValueError):
            if str(number := kind(text)) == text and math.isfinite(float(text)):
                return number
    return {"true": True, "false": False}.get(text, text)


def as_text(scalar: Any) -> str:
    """Return the text that `plain` made a scalar from."""
    return str(scalar).lower() if isinstance(scalar, bool) else str(scalar)


def without_point(value: float) -> float:
    """Return a whole number as an int, so that it is written without a point."""
    return int(value) if value == int(value) else value


def span_value(low: float, high: float) -> float | list[float]:
    """Return a range as a file gives it: one number, or [least, most]."""
    return without_point(low) if low == high else [without_point(low), without_point(high)]


def call_value(entry: str, first: str, values: Document) -> Document | str:
    """Return a call in its short form, with the first parameter's value after the entry's name."""
    others = {name: value for name, value in values.items() if name != first or isinstance(value, dict)}
    return {entry: None if first in others else values.get(first)} | others if values else entry


def plain_value(value: Any) -> Any:
    """Return an argument of the model as a file would give it."""
    match value:
        case VariableRef():
            return f"${value.name}"
        case Call():
            given = {name: plain_value(each) for name, each in value.arguments if each is not None and each != ""}
            return call_value(value.entry, value.arguments[0][0] if value.arguments else "", given)
        case Logic():
            parts = [plain_value(part) for part in value.parts]
            return {value.operator: parts[0] if value.operator == "not" else parts}
        case (int() | float() as low, int() | float() as high):
            return span_value(low, high)
        case tuple() if all(isinstance(pair, tuple) for pair in value):
            return {place.name: without_point(weight) for place, weight in value}
    return value.name if isinstance(value, Who | Place) else value


def with_scalars(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy, without `Named`, in which each key and scalar has been through `change`."""
    if isinstance(value, Named):
        return with_scalars(value.value, change)
    if isinstance(value, dict):
        return {change(key): with_scalars(each, change) for key, each in value.items()}
    return [with_scalars(each, change) for each in value] if isinstance(value, list | tuple) else change(value)


def with_behaviour_files(value: Any, change: Callable[[str], Any]) -> Any:
    """Return a copy in which the name of each behaviour file has been through `change`."""
    if isinstance(value, list):
        return [with_behaviour_files(each, change) for each in value]
    if not isinstance(value, dict):
        return value
    return {
        key: change(each)
        if str(key).casefold() == "behaviour" and isinstance(each, str) and each.casefold().endswith((".yaml", ".yml"))
        else with_behaviour_files(each, change)
        for key, each in value.items()
    }


def given_only(document: Document, order: Iterable[str] = ()) -> Document:
    """Return a mapping without its empty values. The keys of `order` come first."""
    return {key: value for key, value in (dict.fromkeys(order) | document).items() if value not in (None, "", [], {})}


def settings_document(model: type, values: Mapping[str, Any]) -> Document:
    """Return a model's plain keys as a file gives them. Defaults are left out, so that it stays short."""
    settings = settings_of(model)
    return given_only({key: _written(settings[key], values[key]) for key in settings if key in values})


def _written(setting: Setting, value: Any) -> Any:
    if value is None or setting.kind in TEXTS:
        return value
    if value == setting.default and not setting.always:
        return None
    match setting.kind:
        case "number" if not setting.verbatim:
            return without_point(value)
        case "range" | "whole range":
            return span_value(*value)
        case "frames" | "vector":
            return [without_point(round(each, 6)) for each in value]
    return value


def limits_document(character: Character) -> Document:
    """Return a character's `joints` as a file gives them, in degrees."""
    document = {}
    for joint, limit in character.joints:
        document[joint] = entry = {"twist": span_value(*limit.twist)}
        if limit.cone is None:
            entry |= {"bend": span_value(*limit.bend), "side": span_value(*limit.side)}
        else:
            entry |= {"cone": without_point(limit.cone), "axis": list(map(without_point, limit.axis))}
    return document


def character_document(character: Character) -> Document:
    """Return a character's entry in `characters`."""
    clips = [{clip.role: _with_settings(clip, file=clip.file, action=clip.action)} for clip in character.clips]
    parts = {
        "clips": ["auto"] * character.auto_clips + clips,
        "bones": {joint: bone or None for joint, bone in character.bones},
        "meshes": [[name or None for name in names] for names in character.meshes],
        "materials": list(map(list, character.materials)),
        "joints": limits_document(character),
        "props": [_with_settings(prop, file=prop.file, object=prop.object) for prop in character.props],
        "motion": list(character.motion),
        "gait": gait_value(character.gait),
    }
    return _with_settings(character, file=character.file, armature=character.armature) | given_only(parts)


def gait_value(gait: Gait | None) -> Document | str | None:
    """Return a gait as a file gives it."""
    if gait is None:
        return None
    if gait.clip:
        return given_only({"file": gait.clip.file, "action": gait.clip.action})
    weights = {style: without_point(weight) for style, weight in gait.styles}
    return gait.styles[0][0] if len(weights) == 1 else weights


def _with_settings(part: Character | Clip | Prop, **first: Any) -> Document:
    return given_only(first | settings_document(type(part), vars(part)))


def named_lines(document: Document, name: str) -> tuple[str, list[str]]:
    """Write text for the reader, with each `Named` part on lines of its own. Returns it, and the name of each line."""
    pieces, names = list[str](), [name]

    def break_line(name: str) -> None:
        pieces.append("\n ")
        names.append(name)

    def write(value: Any, key: str = "") -> None:
        if isinstance(value, Named) and isinstance(value.value, Named):
            write(value.value, key)
        elif isinstance(value, Named):
            outer = names[-1]
            break_line(value.name)
            write(value.value, key)
            break_line(outer)
        elif isinstance(value, dict):
            pieces.append(key + "{")
            for inner, each in value.items():
                write(each, f"{scalar_text(inner)}: ")
                pieces.append(", ")
            pieces.append("}")
        elif isinstance(value, list | tuple):
            pieces.append(key + "[")
            for each in value:
                write(each)
                pieces.append(", ")
            pieces.append("]")
        else:
            pieces.append(key + scalar_text(value))

    write(document)
    return "".join(pieces), names


def scalar_text(value: Any) -> str:
    """Write a scalar or a path on one line, with any text in quotes."""
    text = json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


class _BlockDumper(_Dumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def to_yaml(value: Any, one_line: bool = False, width: int = 116, blocks: bool = True) -> str:
    """Write plain data for people to read. With `blocks`, a text of several lines is written after a `|`."""
    dumper = _BlockDumper if blocks else _Dumper
    style, width = (True, 10**9) if one_line else (None, width)
    text = yaml.dump(value, None, dumper, default_flow_style=style, width=width, sort_keys=False, allow_unicode=True)
    return text.removesuffix("...\n").strip() if one_line else text
