"""What a baked file remembers of the set as it came from its own file, so that `--update` can tell who changed what."""

import json
from collections import defaultdict
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..stored.data_hashes import short_hash
from ..stored.data_settings import plain
from ..stored.ownership import SET_NAME, is_baked
from ..utils.animated import find_animated
from ..utils.evaluation import working_in
from ..utils.hierarchy import layers_in
from ..utils.mesh_arrays import crc, points_of
from ..utils.references import reachable, uses_map
from .set_hashes import KINDS, ByKey, SetHashes, key_of, relative_path

_RECORD = "vh_set"  # on the scene
SHAPE = "shape"  # among an object's aspects: the conditions that it was evaluated in, and a hash of the result
_SPARE = ("OBJECT", "MATERIAL", "ACTION")  # these are loaded with a scene even if it does not use them
_OF_SCENES = ("OBJECT", "COLLECTION", "WORLD", "SCENE")
_SWITCHES = ("hide_render", "hide_viewport", "instance_offset")

Aspects = dict[str, Any]  # of one block: what can change apart from the rest, each as a hash or a plain value


class Record(NamedTuple):
    """The set as it last came from its file."""

    source: str  # a hash of the files
    blocks: dict[str, Aspects]  # by key
    settings: dict[str, Any]  # of the scene
    given: dict[str, Any]  # those that the shot gave in their place
    scene: str  # its name, which tells it from its copies
    folder: Path | None  # that paths count from: the first set's


def read_record(scene: bpy.types.Scene) -> Record | None:
    """Return the scene's record of its set, if it has one."""
    try:
        record = Record(*json.loads(scene[_RECORD]))
    except (KeyError, ValueError, TypeError):  # an earlier release baked it, or the sidebar did
        return None
    return record._replace(folder=record.folder and (_folder_of(None) / record.folder).resolve())


def write_record(scene: bpy.types.Scene, record: Record, blend: Path | None = None) -> None:
    """Keep the record on the scene. `blend` is where the open file is about to be saved."""
    folder = record.folder and relative_path(record.folder, _folder_of(blend))
    scene[_RECORD] = json.dumps([*record._replace(scene=scene.name)[:-1], folder], separators=(",", ":"))


def _folder_of(blend: Path | None) -> Path:
    return (blend or Path(bpy.data.filepath or "untitled")).resolve().parent


def set_blocks(scene: bpy.types.Scene, spare: Iterable[bpy.types.ID] = ()) -> list[bpy.types.ID]:
    """Return the blocks that the scene uses, but for a bake's; and of `spare`, those kept for their own sake."""
    uses = uses_map()
    uses[scene] = [block for block in uses[scene] if block.id_type in _OF_SCENES]  # not its takes and behaviours
    spare = (block for block in spare if block.id_type in _SPARE and block.use_fake_user and not is_baked(block))
    found = reachable([scene, *spare], lambda block: () if block.library else filterfalse(is_baked, uses[block]))
    blocks = [block for block in found if block.id_type in KINDS]
    return [block for block in blocks if block.use_fake_user or block.id_type != "ACTION"]


def mark_blocks(blocks: Iterable[bpy.types.ID], folder: Path) -> ByKey:
    """Mark the blocks with their present names, and return them by key."""
    blocks = list(blocks)
    for block in blocks:
        if block.is_editable:
            block[SET_NAME] = block.name
    return {key_of(block, folder): block for block in blocks}


def marked_blocks(blocks: Iterable[bpy.types.ID], folder: Path) -> ByKey:
    """Return by key those that are marked or cannot be. Of one that was duplicated, the one that kept its name."""
    marked = [block for block in blocks if SET_NAME in block or block.library or block.override_library]
    marked = [block for block in marked if not is_baked(block)]
    marked.sort(key=lambda block: (block.name != block.get(SET_NAME), block.name), reverse=True)
    return {key_of(block, folder): block for block in marked}


def aspects_of(scene: bpy.types.Scene, blocks: ByKey, folder: Path) -> dict[str, Aspects]:
    homes, hashes = defaultdict(list), SetHashes(folder)
    holders = {"": scene.collection} | {key: each for key, each in blocks.items() if each.id_type == "COLLECTION"}
    for key, collection in holders.items():
        for member in (*collection.objects, *collection.children):
            homes[member].append(key)
    excluded = {layer.collection for layer in layers_in(scene.view_layers[0].layer_collection) if layer.exclude}
    found, shapes = {}, _evaluated_shapes(scene, blocks.values())
    for key, block in blocks.items():
        aspects: Aspects = {"homes": sorted(homes[block])}
        if block.id_type == "COLLECTION":
            aspects |= {name: plain(getattr(block, name)) for name in _SWITCHES} | {"exclude": block in excluded}
            if block.override_library:  # it cannot be filled, only replaced
                members = sorted(key_of(each, folder) for each in (*block.objects, *block.children))
                aspects["rest"] = short_hash(hashes.of_override(block), members)
        elif block.id_type == "OBJECT" and not block.library:
            aspects |= hashes.of_object(block) | ({SHAPE: shapes[block]} if block in shapes else {})
        elif not block.library:
            aspects["rest"] = hashes.of(block)
        found[key] = aspects
    return found


def _evaluated_shapes(scene: bpy.types.Scene, blocks: Iterable[bpy.types.ID]) -> dict[bpy.types.ID, list[object]]:
    """Hash the shown, still meshes that have modifiers, as no setting tells of a Multires sculpt or a new binding."""
    objects = {obj for obj in blocks if obj.id_type == "OBJECT" and obj.type == "MESH" and obj.modifiers}
    if not (objects := objects and objects - find_animated(set())):
        return {}
    conditions = f"{bpy.app.version_string} {scene.render.use_simplify and scene.render.simplify_subdivision}"
    with working_in(scene):
        graph = bpy.context.evaluated_depsgraph_get()
        shown = [obj.evaluated_get(graph) for obj in objects if obj.visible_get()]
        return {obj.original: [conditions, crc(points_of(obj.data))] for obj in shown if obj.is_evaluated}
