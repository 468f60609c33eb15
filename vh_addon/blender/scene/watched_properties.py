"""The properties that a shot's conditions watch."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy

from ...base.errors import suggest
from ..stored.lookup import Lookup, matches

Watched = tuple[str, str, str]  # owner, data path, origin

_COMPONENTS = {name: index for names in ("xyzw", "rgba") for index, name in enumerate(names)}


class Watch(NamedTuple):
    key: tuple[str, str]  # owner and path, as the shot writes them
    owner: bpy.types.ID

    def read(self, graph: bpy.types.Depsgraph) -> float:
        return float(_resolve(self.owner.evaluated_get(graph), self.key[1]))


def find_watches(scene: bpy.types.Scene, watched: Iterable[Watched], lookup: Lookup) -> list[Watch]:
    kinds = [lookup.objects, dict(bpy.data.materials.items()), dict(bpy.data.lights.items())]
    kinds.append({"scene": scene, scene.name: scene})
    watches = {}
    for name, path, origin in watched:
        fitting = [kind for kind in kinds if name in kind] or [kind for kind in kinds if matches(name, kind)]
        owners = fitting[0] if fitting else {known: block for kind in kinds for known, block in kind.items()}
        if (found := lookup.name(name, owners, "object, material or light", origin)) is None:
            continue
        owner, value = owners[found], _resolve(owners[found], path)
        if isinstance(value, int | float):
            watches[name, path] = Watch((name, path), owner)
        elif value is None:
            known = [*owner.keys(), *owner.bl_rna.properties.keys()]
            remedy = f"{suggest(path, known)} Right-click a property in Blender to copy its data path."
            lookup.add_mistake(origin, f"'{found}' has no property '{path}'. {remedy}")
        else:
            remedy = "Choose one that is, such as location[2]."
            lookup.add_mistake(origin, f"'{path}' of '{found}' is not a number or a switch. {remedy}")
    return list(watches.values())


def _resolve(owner: bpy.types.ID, path: str) -> Any:
    """Return the value at a data path, or None if there is no such property."""
    spellings = [path, f'["{bpy.utils.escape_identifier(path)}"]']
    whole, _, part = path.rpartition(".")
    if part in _COMPONENTS:
        index = "wxyz".find(part) if whole.endswith("quaternion") else _COMPONENTS[part]
        spellings.append(f"{whole}[{index}]")
    for spelling in spellings:
        try:
            return owner.path_resolve(spelling)
        except ValueError:
            continue
    return None
