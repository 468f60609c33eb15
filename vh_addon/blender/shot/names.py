"""Turning pointers into names while a scene's document is written, and noting the mistakes on the way."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import bpy

from ...base.errors import InputError
from ...base.names import fold
from ...shotfile.writing import Document, Named, without_point
from ...yaml_io.fields import tidy
from ..props.groups import found_file
from ..scene.place_objects import as_typed, is_place
from ..utils.units import metres_per_unit
from .places import place_document


def seeded(name: str, seed_name: str) -> Document:
    return {"seeded_as": tidy(seed_name)} if tidy(seed_name) not in ("", tidy(name)) else {}


class References:
    def __init__(self, scene: bpy.types.Scene, origin: str) -> None:
        self.scene, self.origin = scene, origin
        self.unit = metres_per_unit(scene)
        self.mistakes: list[str] = []
        self.targets: dict[bpy.types.Object, None] = {}  # objects that must be declared, in the order of their use
        self.places: dict[bpy.types.Object, Named] = {}
        # All are declared, as a behaviour's file may name any. A faulty one matters only once it is used.
        self._faults: dict[bpy.types.Object, str] = {}
        self._present = set(scene.objects)
        for place in sorted(filter(is_place, self._present), key=lambda place: place.name):
            try:
                document = place_document(place, scene, self.unit) | seeded(place.name, place.vh.seeded_as)
                self.places[place] = Named(origin, document)
            except InputError as error:
                self._faults[place] = f"place '{place.name}' {error}"

    def complain(self, mistake: str) -> None:
        self.mistakes.append(f"{self.origin}: {mistake}")

    def named(self, what: str, value: Any) -> Named:
        return Named(f"{self.origin}, {what}", value)

    def place(self, obj: bpy.types.Object | None, what: str) -> str | None:
        if obj is None:
            return None
        if obj in self._faults:
            self.complain(self._faults[obj])
        elif obj not in self.places:
            self.complain(f"{what}, '{obj.name}', was deleted or is not a place. Choose another.")
        return obj.name

    def object(self, obj: bpy.types.Object, what: str) -> str:
        # Deleting an object in the viewport only unlinks it while a setting still points at it.
        if obj not in self._present:
            self.complain(f"{what}, '{obj.name}', was deleted or is not in this scene. Choose another.")
        return obj.name

    def target(self, obj: bpy.types.Object, what: str) -> str | None:
        if is_place(obj):
            return self.place(obj, what)
        self.targets[obj] = None
        return self.object(obj, what)

    def body(self, settings: Any, what: str) -> str | None:
        return self.target(settings.object, what) if settings.object else tidy(settings.word) or None

    def shares(self, shares: Iterable[tuple[bpy.types.Object | None, float]], what: str) -> Document:
        weights: Document = {}
        for place, weight in shares:
            if name := self.place(place, what):
                weights[name] = without_point(weights.get(name, 0) + as_typed(weight))
        return weights

    def file(self, written: str, owner: str) -> Path | None:
        found = found_file(self.scene, written) if written.strip() else None
        if not written.strip():
            self.complain(f"{owner} has no file. Choose one.")
        elif not found:
            self.complain(f"{owner} uses '{written}', which was not found. Correct the path.")
        return found

    def check_names(self, names: Iterable[str], one: str, several: str) -> None:
        seen = set()
        for name in names:
            if not name.strip():
                self.complain(f"{one} has no name. Give it one.")
            elif fold(name) in seen:
                self.complain(f"two {several} are named '{name}', whatever their capitals. Rename one.")
            seen.add(fold(name))
