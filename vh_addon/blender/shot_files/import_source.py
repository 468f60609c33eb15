"""A shot file on its way into a scene: what it says, and which object now stands for each of its names."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from ...base.names import fold, without_number
from ...shot.model import Group
from ...shot.operations import Who, parts_of
from ...shotfile.readers.places import read_places
from ...shotfile.readers.shot import read_shot
from ...shotfile.writing import Document, as_text, plain
from ...yaml_io.document import load_document
from ...yaml_io.fields import Fields, is_blank
from ..stored.lookup import matches

_KINDS = ("objects", "collections", "materials", "actions")


def record(value: Any) -> Document:
    """Return a mapping with its keys as the reader compares them, less those with no value."""
    return {fold(key): each for key, each in value.items() if each is not None} if isinstance(value, dict) else {}


class ShotSource:
    """The model gives checked values. The document gives what the model does not keep, such as a grid's rows."""

    scene: bpy.types.Scene

    def __init__(self, path: Path) -> None:
        self.path, self.shot = path, read_shot(path)
        root, fields = load_document(path), Fields(path)
        self.nodes = nodes = {fold(key.value): value for key, value in fields.pairs(root, "") if not is_blank(value)}
        self.document = record(plain(root))
        self.places = {place.name: place for place in read_places(fields, nodes.get("places"), True).values()}
        self.warnings: list[str] = []
        self.place_objects: dict[str, bpy.types.Object] = {}  # these two by folded name
        self.thing_objects: dict[str, bpy.types.Object] = {}
        # Blender numbers a name that the open file has already.
        self._taken = {kind: set(getattr(bpy.data, kind).keys()) for kind in _KINDS}
        self._set: dict[str, bpy.types.Object] = {}
        self._brought: set[bpy.types.Object] = set()
        self.names_in_file: dict[bpy.types.ID, str] = {}  # known for a .blend; for other sets the number is dropped

    def enter(self, scene: bpy.types.Scene, brought: set[bpy.types.Object]) -> None:
        self.scene, self._brought = scene, brought
        self._set = {self._own_name(obj, "objects") if obj in brought else obj.name: obj for obj in scene.objects}

    def _own_name(self, block: bpy.types.ID, kind: str) -> str:
        bare = without_number(block.name)
        return self.names_in_file.get(block) or (bare if bare in self._taken[kind] else block.name)

    def forget(self, objects: Iterable[bpy.types.Object]) -> None:
        gone = set(objects)
        self._set = {name: obj for name, obj in self._set.items() if obj not in gone}
        self._brought -= gone

    def name_in_set(self, obj: bpy.types.Object) -> str:
        return next((name for name, each in self._set.items() if each == obj), obj.name)

    def draws(self, obj: bpy.types.Object) -> bool:
        """Whether a place takes its shape from the object."""
        return any(getattr(place, "object", None) == self.name_in_set(obj) for place in self.places.values())

    def part(self, key: str, name: str) -> Document:
        """An entry of `places` or `objects`."""
        return record(record(self.document.get(key)).get(fold(name)))

    def group(self, group: Group) -> Document:
        records = map(record, self.document["groups"])
        return next(each for each in records if each and fold(as_text(each["name"])) == fold(group.name))

    def set_object(self, name: str | None) -> bpy.types.Object | None:
        return self._find(name, self._set, "object")

    def set_parts(self, name: str, with_objects: bool = True) -> list[bpy.types.ID]:
        """The set's collection and object of this name."""
        collections = {self._own_name(each, "collections"): each for each in self.scene.collection.children_recursive}
        kinds = [collections, self._set] if with_objects else [collections]
        found = [self._find(name, known, "") for known in kinds if matches(name, known)]
        if not found:
            self.warnings.append(f"{self.path.name} names '{name}', which its set lacks. Choose another.")
        return found

    def block(self, kind: str, name: str | None) -> Any:
        """One of "materials" or "actions". What came with the set hides what was here before."""
        blocks = sorted(getattr(bpy.data, kind), key=lambda block: block.name not in self._taken[kind])
        known = {each.name if each.name in self._taken[kind] else self._own_name(each, kind): each for each in blocks}
        return self._find(name, known, kind[:-1])

    def _find(self, name: str | None, known: dict[str, Any], kind: str) -> Any:
        found = matches(name, known) if name else []
        if name and not found:
            self.warnings.append(f"{self.path.name} uses the {kind} '{name}', which its set lacks. Choose another.")
        return known[found[0]] if found else None

    def claim(self, obj: bpy.types.Object, name: str) -> None:
        """Give an object its name in the shot, if only the imported set has that already."""
        if obj.name != name and (holder := bpy.data.objects.get(name)) in self._brought:
            holder.name = f"{name} (set)"
        obj.name = name

    def resolve(self, name: str, group: Group | None = None) -> bpy.types.Object | None:
        """The place or object that a behaviour means. As a target, a group or an object wins over a place."""
        place, thing = self.place_objects.get(fold(name)), self.thing_objects.get(fold(name))
        return thing if not place or (group and Who(fold(name)) in parts_of(group)) else place
