"""The settings that call on the vocabulary. Entries and parameters are held by string, so unknown ones are kept."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ...base.errors import InputError
from ...base.names import fold
from ...behaviour.registry import entries
from ...shotfile.writing import plain, to_yaml, with_scalars
from ...yaml_io.document import load_document
from ..nodes.suggestions import given_by_scene
from ..scene.names import body_names, label_names, object_named, object_names
from ..scene.place_objects import is_place
from .argument_values import fit_arguments
from .property_types import described, hidden_text, number, scene_object, suggested, switch
from .signatures import entry_fields


def place_picker(name: str, description: str, **others: Any) -> Any:
    """Declare a property that points to a place."""
    return scene_object(name, description, is_place, **others)


def place_weight(description: str) -> Any:
    """Declare the weight of a place among several."""
    return number("weight", 1, "Weight", description, soft_max=10)


class VH_PG_share(bpy.types.PropertyGroup):
    place: place_picker("Place", "One of the places that people choose among")
    weight: place_weight("How many choose it, against the other places")


def _shown_name(self: Any) -> str:
    return self.object.name if self.object else self.word


def _choose_body(self: Any, name: str) -> None:
    self.object = object_named(self.id_data, name)
    self.word = "" if self.object else name


class VH_PG_body(bpy.types.PropertyGroup):
    """A group or a kind by name, or an object by pointer."""

    word: hidden_text("A group or a kind")
    object: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})
    choice: suggested(
        "Who",
        "A group, an object or a kind",
        lambda self: [*body_names(self.id_data), *object_names(self.id_data, places=False)],
        get=_shown_name,
        set=_choose_body,
    )


class VH_PG_mention(bpy.types.PropertyGroup):
    """An object that an argument's text calls `name`."""

    object: PointerProperty(type=bpy.types.Object, options={"HIDDEN"})


def _edited(self: Any, _context: bpy.types.Context) -> None:
    self.use = True


def _offered(self: Any) -> list[str]:
    scene = self.id_data
    if self.sort in ("target", "body"):
        return [*body_names(scene), *object_names(scene, places=self.sort == "target")]
    if self.sort == "owner":
        return ["scene", *object_names(scene, places=True)]
    if self.sort in ("variable", "event"):
        return list(given_by_scene(scene, self.sort))
    if self.sort == "number":
        return [*self.choices.splitlines(), *(f"${name}" for name in given_by_scene(scene, "variable"))]
    return label_names(scene) if self.sort == "label" else self.choices.splitlines()


def _choose(self: Any, name: str) -> None:
    if self.sort in ("target", "body", "owner"):
        _choose_body(self, name)
    else:
        self.object, self.word = None, name


def _shown_text(self: Any) -> str:
    if all(not mention.object or mention.object.name == mention.name for mention in self.mentions):
        return self.written
    return to_yaml(self.parsed(), one_line=True)


def _write_text(self: Any, text: str) -> None:
    self.written = text
    self.mentions.clear()
    words: list[Any] = []
    try:
        with_scalars(self.parsed(), words.append)
    except InputError:  # a check reports it, and the text is kept
        return
    for word in dict.fromkeys(map(str, words)):
        if obj := object_named(self.id_data, word):
            mention = self.mentions.add()
            mention.name, mention.object = word, obj


class _Argument:
    """`sort` says which of the values counts."""

    sort: hidden_text("The kind of parameter")
    choices: hidden_text("The words that it may be, one a line")
    use: switch("Use", "Give this value, in place of the default")
    form: EnumProperty(
        items=[
            ("ONE", "Number", "The same for everyone", "DOT", 0),
            ("RANGE", "Range", "Each person draws from between two numbers", "ARROW_LEFTRIGHT", 1),
            ("WORD", "Variable", "A variable, such as $hunger", "RNA", 2),
        ],
        **described("Form", "How the number is given"),
    )
    low: FloatProperty(**described("Value", "The number, or the least of a range", update=_edited))
    high: FloatProperty(**described("Most", "The most of a range", update=_edited))
    flag: switch("On", "Whether it holds", update=_edited)
    word: hidden_text("A name or a text")
    object: place_picker("Place", "A place", update=_edited)
    choice: suggested("Value", "Choose or type one", _offered, get=_shown_name, set=_choose, update=_edited)
    shares: CollectionProperty(type=VH_PG_share, name="Places")
    as_text: switch("As Text", "Write it as in a shot file, to combine several")
    written: hidden_text("The text as it was typed")
    mentions: CollectionProperty(type=VH_PG_mention, options={"HIDDEN"})
    text: StringProperty(
        get=_shown_text, set=_write_text, **described("Value", "Written as in a shot file", update=_edited)
    )

    def parsed(self) -> Any:
        """The text as plain data, with objects by their present names."""
        if not self.written.strip():
            return None
        names = {mention.name: mention.object.name for mention in self.mentions if mention.object}
        return with_scalars(plain(load_document(Path(), self.written)), lambda word: names.get(word, word))

    def rename_in_text(self, old: str, new: str) -> None:
        try:
            before = self.parsed()
        except InputError:
            return
        after = with_scalars(before, lambda word: new if fold(str(word)) == fold(old) else word)
        if after != before:
            _write_text(self, to_yaml(after, one_line=True))


class VH_PG_inner_argument(_Argument, bpy.types.PropertyGroup):
    """Blender's properties cannot nest without end, so a condition inside a condition is given as text."""


def _entry_chosen(self: "VH_PG_argument", context: bpy.types.Context) -> None:
    _edited(self, context)
    if (fields := entry_fields(self.sort, self.entry)) is not None:
        fit_arguments(self.arguments, fields)


class VH_PG_argument(_Argument, bpy.types.PropertyGroup):
    entry: suggested("Entry", "One of the vocabulary", lambda self: entries(self.sort), update=_entry_chosen)
    arguments: CollectionProperty(type=VH_PG_inner_argument, name="Arguments")


class VH_PG_call(bpy.types.PropertyGroup):
    """A controller or a strategy."""

    name: hidden_text("Its name in the vocabulary")
    use: switch("Use", "Switched off, it is kept but does nothing", default=True)
    expanded: switch("Expanded", "Show its parameters", default=True)
    arguments: CollectionProperty(type=VH_PG_argument, name="Arguments")

    @property
    def entry(self) -> str:
        return self.name
