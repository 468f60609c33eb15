"""Finding what a shot names in the scene. A mistake is noted and None returned, so one run finds them all."""

from collections.abc import Collection

import bpy

from ...base.errors import InputError, suggest
from ...base.names import fold, without_number
from .ownership import is_baked


def matches(name: str, known: Collection[str]) -> list[str]:
    """Return the name itself if it is known, or else those that differ from it only in letter case."""
    return [name] if name in known else sorted(other for other in known if fold(other) == fold(name))


class Lookup:
    def __init__(self, scene: bpy.types.Scene, origin: str = "") -> None:
        self.objects = {obj.name: obj for obj in scene.objects if not is_baked(obj)}
        self._origin = origin or scene.name
        self._mistakes: list[str] = []

    def add_mistake(self, origin: str, mistake: str) -> None:
        """Note a mistake, to be raised with the rest."""
        self._mistakes.append(f"{origin or self._origin}: {mistake}")

    def name(self, name: str, known: Collection[str], kind: str, origin: str, owner: str = "the scene") -> str | None:
        """Return the one of `known` that a name means, or note a mistake, with `kind` and `owner`, and return None."""
        found = matches(name, known)
        if len(found) == 1:
            return found[0]
        if found:
            choices = " or ".join(f"'{choice}'" for choice in found)
            self.add_mistake(origin, f"the {kind} '{name}' could be {choices}. Write it with the same capitals as one.")
        else:
            remedy = suggest(name, known)
            remedy += " Correct the name, or add it in Blender." if known else ""
            self.add_mistake(origin, f"{owner} has no {kind} '{name}'. {remedy}")
        return None

    def object(self, name: str, origin: str, types: tuple[str, ...] = ()) -> bpy.types.Object | None:
        """Return the object that a name means, of one of `types` if given, or note a mistake and return None."""
        found = self.name(self._as_copied(name), self.objects, "object", origin)
        obj = self.objects[found] if found else None
        if obj and types and obj.type not in types:
            wanted = " or ".join(types).lower()
            remedy = suggest(name, [other.name for other in self.objects.values() if other.type in types])
            self.add_mistake(
                origin, f"'{obj.name}' is of type {obj.type.lower()}, but a {wanted} is needed here. {remedy}"
            )
            return None
        return obj

    def _as_copied(self, name: str) -> str:
        """Return the name with its number in a Full Copy, as the original scene has the plain names."""
        if matches(name, self.objects) or not matches(name, bpy.data.objects.keys()):
            return name
        copies = [each for each in self.objects if fold(without_number(each)) == fold(name)]
        return copies[0] if len(copies) == 1 else name

    def raise_mistakes(self) -> None:
        """Raise an InputError with all that were noted, if any were."""
        if self._mistakes:
            raise InputError(*dict.fromkeys(self._mistakes))
