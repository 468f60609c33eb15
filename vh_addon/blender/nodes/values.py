"""One setting of a node, in whichever way it is written: a number, a range, a `$name`, an object and so on."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ...behaviour.reader import as_word
from ...shotfile.writing import as_text
from ...yaml_io.fields import FLAGS
from ..scene.place_objects import as_typed, is_place
from ..stored.ownership import is_baked
from . import edits, suggestions
from .fields import Field, titled
from .plain_values import as_number, is_reference, is_scalar, one_line, parse, single_spaced
from .sharing import counterpart
from .wiring import own_nodes

Resolve = Callable[[str], bpy.types.Object | None]

MODES = [
    ("UNSET", "Default", "Leave it out", "LOOP_BACK", 0),
    ("NUMBER", "Number", "The same for everyone", "DOT", 1),
    ("SPAN", "Range", "Each agent draws its own, between two numbers", "ARROW_LEFTRIGHT", 2),
    ("SWITCH", "On or Off", "A switch", "CHECKBOX_HLT", 3),
    ("CHOICE", "Word", "One of a few words", "PRESET", 4),
    ("TEXT", "Name", "A name, or other text", "SMALL_CAPS", 5),
    ("OBJECT", "Object", "An object of the scene, which may be renamed", "OBJECT_DATA", 6),
    ("LIST", "Several", "A list", "LINENUMBERS_ON", 7),
    ("REFERENCE", "Variable or Parameter", "A variable of the agent, or a parameter of the behaviour", "RNA", 8),
    ("YAML", "YAML", "Written as in a behaviour file", "TEXT", 9),
]
_MODES_OF_KIND = {
    "number": ("NUMBER", "SPAN"),
    "switch": ("SWITCH",),
    "place": ("OBJECT", "TEXT"),
    "places": ("OBJECT", "LIST", "TEXT"),
    **dict.fromkeys(("target", "body", "owner"), ("TEXT", "OBJECT")),
    "situations": ("LIST",),
    "any": ("TEXT", "NUMBER", "SPAN", "SWITCH", "OBJECT", "YAML"),
    **dict.fromkeys(("operation", "condition", "unknown"), ("YAML",)),
}


def modes_of(value: "VH_PG_value") -> tuple[str, ...]:
    """Return the ways in which a value may be written, the usual one first."""
    if value.choices:
        return ("NUMBER", "SPAN", "CHOICE") if value.kind == "number" else ("CHOICE",)
    return _MODES_OF_KIND.get(value.kind, ("TEXT",))


def _edited(value: "VH_PG_value") -> None:
    """Mark the edit, and widen its node if need be, so that nothing is cut off."""
    for node in own_nodes(value.id_data):
        if node.settings.get(value.name) == value:
            node.width = max(node.width, node.needed_width())
    edits.mark_edited(value.id_data)


def _entered(mode: str) -> Callable[["VH_PG_value", bpy.types.Context], None]:
    """A field shows its default until something is typed into it."""

    def update(value: "VH_PG_value", context: bpy.types.Context) -> None:
        if edits.is_quiet():
            return
        with edits.quietly():
            if not (mode == "NUMBER" and value.mode == "SPAN"):
                value.mode = mode
            value.number, value.high = (min(max(end, value.least), value.most) for end in (value.number, value.high))
            if value.mode == "TEXT" and is_reference(value.text):
                value.mode, value.reference, value.text = "REFERENCE", value.text[1:], ""
            elif value.mode == "TEXT" and "OBJECT" in modes_of(value):
                value.object = suggestions.object_named(context.scene, value.text)
                value.mode = "OBJECT" if value.object else "TEXT"
        _edited(value)

    return update


def _mode_changed(value: "VH_PG_value", context: bpy.types.Context) -> None:
    if edits.is_quiet():
        return
    with edits.quietly():
        if value.mode == "SPAN":
            value.high = max(value.high, value.number)
        elif value.mode == "CHOICE" and value.text not in value.choices.split("\n"):
            value.text = value.choices.split("\n")[0]
        elif value.mode == "LIST" and not value.entries:
            value.add_entry(obj=value.object)
    _edited(value)


@cache  # Blender keeps no reference to the items' strings
def _items(choices: str) -> list[tuple[str, str, str]]:
    return [(word, titled(word), "") for word in choices.split("\n")]


def _get_choice(value: "VH_PG_value") -> int:
    words = value.choices.split("\n")
    return words.index(value.text) if value.text in words else 0


def _set_choice(value: "VH_PG_value", index: int) -> None:
    with edits.quietly():
        value.text = value.choices.split("\n")[index]


def _is_offered(value: "VH_PG_value", obj: bpy.types.Object) -> bool:
    wanted = is_place(obj) if value.kind in ("place", "places") else not is_baked(obj)
    return wanted and obj.name in bpy.context.scene.objects


def _search(offer: Callable[..., list[tuple[str, str]]]) -> Any:
    return lambda value, context, _typed: offer(value.kind, value.id_data, context)


def _property(name: str, mode: str = "", **others: Any) -> dict[str, Any]:
    return {"name": name, "options": set(), "update": _entered(mode) if mode else edits.changed} | others


class VH_PG_value_entry(bpy.types.PropertyGroup):
    kind: StringProperty(default="place", options={"HIDDEN"})
    text: StringProperty(search=_search(suggestions.names), **_property("Name"))
    object: PointerProperty(type=bpy.types.Object, poll=_is_offered, **_property("Place"))
    weight: FloatProperty(default=1, min=0, **_property("Weight", description="Its share of the agents"))

    @property
    def current_name(self) -> str:
        return counterpart(self.object).name if self.object else self.text


class VH_PG_value(bpy.types.PropertyGroup):
    """Its `name` is the key. It keeps what it needs of its Field, so that it outlives a plug-in."""

    kind: StringProperty(default="unknown", options={"HIDDEN"})
    choices: StringProperty(options={"HIDDEN"})
    least: FloatProperty(default=Field.least, options={"HIDDEN"})
    most: FloatProperty(default=Field.most, options={"HIDDEN"})
    mode: EnumProperty(items=MODES, name="Written As", options=set(), update=_mode_changed)
    number: FloatProperty(step=10, **_property("Number", "NUMBER", description="The number, or the least of a range"))
    high: FloatProperty(step=10, **_property("Most", "SPAN", description="The most of the range"))
    flag: BoolProperty(**_property("On", "SWITCH"))
    text: StringProperty(search=_search(suggestions.names), **_property("Name", "TEXT"))
    choice: EnumProperty(
        items=lambda value, _: _items(value.choices), get=_get_choice, set=_set_choice, **_property("Word", "CHOICE")
    )
    object: PointerProperty(type=bpy.types.Object, poll=_is_offered, **_property("Object", "OBJECT"))
    reference: StringProperty(search=_search(suggestions.references), **_property("Variable or Parameter", "REFERENCE"))
    yaml: StringProperty(**_property("YAML", "YAML", description="The value, as a behaviour file would have it"))
    # A list's items; or, for YAML, the objects that it names.
    entries: CollectionProperty(type=VH_PG_value_entry)

    def adopt(self, field: Field) -> None:
        with edits.quietly():
            self.kind = field.sort
            self.choices = "\n".join(field.choices)
            self.least, self.most = field.least, field.most
            if self.mode == "UNSET":
                self.number = self.high = min(max(1.0, field.least), field.most)
                self.write(field.default)
                self.mode = "UNSET"

    def add_entry(self, text: str = "", obj: bpy.types.Object | None = None, weight: float = 1) -> None:
        entry = self.entries.add()
        entry.kind = "situations" if self.kind == "situations" else "place"
        entry.text, entry.object, entry.weight = text, obj, weight

    def write(self, written: Any, resolve: Resolve | None = None) -> None:
        """Hold a plain value, in the most editable way that loses nothing."""
        modes = modes_of(self)
        find = resolve if resolve and {"OBJECT", "YAML"} & set(modes) else lambda _: None
        text = as_text(written)
        weighted = _weighted_names(written, weighted=self.kind == "places")
        word = next((each for each in self.choices.split("\n") if as_word(each) == as_word(text)), None)
        with edits.quietly():
            self.entries.clear()
            self.object = None
            if written is None:
                self.mode = "UNSET"
            elif is_reference(written) and len(written) > 1:
                self.mode, self.reference = "REFERENCE", written[1:]
            elif "NUMBER" in modes and _fits(written):
                self.mode, self.number, self.high = "NUMBER", float(written), float(written)
            elif "SPAN" in modes and isinstance(written, list) and len(written) == 2 and all(map(_fits, written)):
                self.mode, self.number, self.high = "SPAN", *map(float, written)
            elif "SWITCH" in modes and text.casefold() in FLAGS and (self.kind == "switch" or text != written):
                self.mode, self.flag = "SWITCH", FLAGS[text.casefold()]
            elif "CHOICE" in modes and word:
                self.mode, self.text = "CHOICE", word
            elif "OBJECT" in modes and is_scalar(written) and (obj := find(text)):
                self.mode, self.object = "OBJECT", obj
            elif "TEXT" in modes and is_scalar(written) and text.strip():
                self.mode, self.text = "TEXT", single_spaced(text) if self.kind == "note" else text
            elif "LIST" in modes and weighted is not None:
                self.mode = "LIST"
                for name, weight in weighted:
                    self.add_entry("" if (obj := find(name)) else name, obj, weight)
            else:
                self.mode, self.yaml = "YAML", one_line(written)
                for name in dict.fromkeys(_words(written, keys=self.kind == "places")):
                    if obj := find(name):
                        self.add_entry(name, obj)

    def read(self) -> Any:
        """Return it as a plain value, or None if it is left out."""
        match self.mode:
            case "NUMBER":
                return _number(self.number)
            case "SPAN":
                return [_number(self.number), _number(self.high)]
            case "SWITCH":
                return self.flag
            case "TEXT" | "CHOICE":
                return self.text or None
            case "OBJECT":
                return counterpart(self.object).name if self.object else None
            case "REFERENCE":
                return f"${self.reference.removeprefix('$')}" if self.reference else None
            case "LIST":
                filled = [entry for entry in self.entries if entry.current_name]
                if all(entry.weight == 1 for entry in filled):
                    return [entry.current_name for entry in filled]
                weights = dict.fromkeys((entry.current_name for entry in filled), 0.0)
                for entry in filled:
                    weights[entry.current_name] += entry.weight
                return {name: _number(weight) for name, weight in weights.items()}
            case "YAML":
                names = {entry.text: entry.current_name for entry in self.entries}
                return _renamed(parse(self.yaml), names, keys=self.kind == "places")
        return None

    def objects(self) -> list[bpy.types.Object]:
        holders = [self] if self.mode == "OBJECT" else self.entries if self.mode in ("LIST", "YAML") else []
        return [counterpart(holder.object) for holder in holders if holder.object]

    def rename(self, old: str, new: str) -> None:
        if self.mode in ("TEXT", "CHOICE") and self.text == old:
            self.text = new
        for entry in self.entries if self.mode == "LIST" else ():
            if entry.text == old:
                entry.text = new


def _number(stored: float) -> float | int:
    number = as_typed(stored)
    return int(number) if number.is_integer() else number


def _fits(written: Any) -> bool:
    """Whether it is a number that Blender's 32 bits give back unchanged."""
    if isinstance(written, bool) or (number := as_number(written)) is None:
        return False
    return abs(number) <= Field.most and float(f"{number:.6g}") == number and (number == 0 or abs(number) > 1e-30)


def _weighted_names(written: Any, weighted: bool) -> list[tuple[str, float]] | None:
    if isinstance(written, dict):
        fine = weighted and written and all(_fits(weight) and float(weight) >= 0 for weight in written.values())
        return [(as_text(name), float(weight)) for name, weight in written.items()] if fine else None
    names = written if isinstance(written, list) else [written]
    return [(as_text(name), 1.0) for name in names] if all(map(is_scalar, names)) else None


def _words(written: Any, keys: bool) -> Iterator[str]:
    if isinstance(written, str):
        yield written
    elif isinstance(written, list | dict):
        for item in written.values() if isinstance(written, dict) and not keys else written:
            yield from _words(item, keys)


def _renamed(written: Any, names: dict[str, str], keys: bool) -> Any:
    if isinstance(written, dict):
        return {names.get(key, key) if keys else key: _renamed(item, names, keys) for key, item in written.items()}
    if isinstance(written, list):
        return [_renamed(item, names, keys) for item in written]
    return names.get(written, written) if isinstance(written, str) else written
