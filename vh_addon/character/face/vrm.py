"""The expressions that a VRM file lists, of version 0.x or 1.0, as mixes of its meshes' morph targets."""

import json
import struct
from pathlib import Path
from typing import Any, NamedTuple

from .key_names import recipes

_LEFT, _RIGHT = "eyeBlinkLeft", "eyeBlinkRight"
_ALIASES = {"relaxed": "fun", "blink_l": _LEFT, "blink_r": _RIGHT, "blinkleft": _LEFT, "blinkright": _RIGHT}

Mix = dict[int, float]  # by a morph target's place among those that move points: how much of it


class Morphs(NamedTuple):
    mesh: str
    nodes: list[str]  # those that show the mesh
    names: list[str]  # of the targets that move points; empty where the file gives none
    expressions: dict[str, Mix]  # by our name for the shape


def read_document(path: Path) -> Any:
    """Read the JSON of a glTF file, binary or not."""
    with path.open("rb") as file:
        head = file.read(20)
        is_binary = head[:4] == b"glTF"
        return json.loads(file.read(struct.unpack_from("<I", head, 12)[0]) if is_binary else head + file.read())


def read_morphs(document: Any) -> list[Morphs]:
    """Read each mesh's morph targets from a VRM file. Exporters leave binds to lost meshes, which are passed over."""
    extensions = _table(document, "extensions")
    if not ("VRM" in extensions or "VRMC_vrm" in extensions):
        return []
    nodes, binds = _rows(document, "nodes"), _binds(extensions, _rows(document, "nodes"))
    found = []
    for number, mesh in enumerate(_rows(document, "meshes")):
        primitives = _rows(mesh, "primitives")
        targets = (pair for each in primitives for pair in enumerate(_rows(each, "targets")))
        moving = sorted({place for place, target in targets if "POSITION" in target})
        # Before VRM 1.0, the names were written on the primitives.
        lists = (_table(each, "extras").get("targetNames") for each in (mesh, *primitives))
        names = next((each for each in lists if isinstance(each, list) and each), [])
        mixes: dict[str, Mix] = {}
        for shape, own in binds.items():
            for owner, target, weight in own:
                if owner == number and target in moving and weight:
                    mixes.setdefault(shape, {})[moving.index(target)] = weight
        shown = [str(node.get("name")) for node in nodes if node.get("mesh") == number]
        names = [str(names[target]) if target < len(names) else "" for target in moving]
        found.append(Morphs(mesh.get("name") or f"Mesh_{number}", shown, names, mixes))
    return found


def _binds(extensions: Any, nodes: list[Any]) -> dict[str, list[tuple[Any, Any, float]]]:
    """By our name for each shape: the mesh, morph target and weight of each of its binds."""
    listed = {}
    for group in _rows(_table(_table(extensions, "VRM"), "blendShapeMaster"), "blendShapeGroups"):
        preset = group.get("presetName")
        own = [(each.get("mesh"), each.get("index"), _weight(each, 100)) for each in _rows(group, "binds")]
        if own:
            listed[str(group.get("name") if preset in (None, "", "unknown") else preset)] = own
    meshes = {number: node.get("mesh") for number, node in enumerate(nodes)}
    for kind in ("custom", "preset"):
        for name, expression in _table(_table(_table(extensions, "VRMC_vrm"), "expressions"), kind).items():
            rows = [each for each in _rows(expression, "morphTargetBinds") if isinstance(each.get("node"), int)]
            if rows:
                listed[name] = [(meshes.get(each["node"]), each.get("index"), _weight(each, 1)) for each in rows]
    listed = {_ALIASES.get(name.casefold(), name): own for name, own in listed.items()}
    shapes = {}
    for shape, recipe in recipes(listed).items():
        total: dict[tuple[str, str], tuple[Any, Any, float]] = {}
        for name, amount in recipe.items():
            for mesh, target, weight in listed[name]:
                earlier = total.get(key := (repr(mesh), repr(target)), (0, 0, 0.0))[2]
                total[key] = mesh, target, min(earlier + amount * weight, 1)
        if shape == "blink" or not set(recipe) <= {_LEFT, _RIGHT}:  # lids alone do not make sadness
            shapes[shape] = list(total.values())
    return shapes


def _weight(bind: Any, whole: float) -> float:
    weight = bind.get("weight", whole)
    return min(weight / whole, 1) if isinstance(weight, int | float) and weight > 0 else 0


def _table(owner: Any, key: str) -> dict[str, Any]:
    value = owner.get(key) if isinstance(owner, dict) else None
    return value if isinstance(value, dict) else {}


def _rows(owner: Any, key: str) -> list[dict[str, Any]]:
    value = owner.get(key) if isinstance(owner, dict) else None
    return [row if isinstance(row, dict) else {} for row in value] if isinstance(value, list) else []
