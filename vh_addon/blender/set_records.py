"""What a baked file remembers of the set as it came from its own file, so that `--update` can tell who changed what."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy

from .copies import SET_NAME
from .digests import block_digest, keys_digest, object_digests, paint_digest, plain, shape_digest, short_hash
from .ownership import is_baked
from .set_reader import frame_rate, metres_per_unit

_RECORD = "vh_set"  # on the scene
KINDS = ("OBJECT", "COLLECTION", "MATERIAL", "WORLD", "ACTION")
_SWITCHES = ("hide_render", "hide_viewport", "instance_offset")

Aspects = dict[str, Any]  # of one block: what can change apart from the rest, each as a hash or a plain value


class Record(NamedTuple):
    source: str  # a hash of the files
    blocks: dict[str, Aspects]  # by key
    settings: dict[str, Any]  # of the scene
    given: dict[str, Any]  # those that the shot gave in their place


def read_record(scene: bpy.types.Scene) -> Record | None:
    try:
        return Record(*json.loads(scene[_RECORD]))
    except (KeyError, ValueError, TypeError):  # an earlier release baked it, or the sidebar did
        return None


def write_record(scene: bpy.types.Scene, record: Record) -> None:
    scene[_RECORD] = json.dumps(record, separators=(",", ":"))


def key_of(block: bpy.types.ID) -> str:
    """Its kind, and its name in the set's file."""
    linked = f" {bpy.path.basename(block.library.filepath)}" if block.library else ""
    return f"{block.id_type} {block.get(SET_NAME, block.name) if not linked else block.name}{linked}"


def set_blocks(scene: bpy.types.Scene, spare: Iterable[bpy.types.ID] = ()) -> list[bpy.types.ID]:
    """Those that the scene uses, but for a bake's; and of `spare`, those that are kept for their own sake."""
    uses = defaultdict(list)
    for block, users in bpy.data.user_map().items():
        for user in users:
            uses[user].append(block)
    found = [scene, *(block for block in spare if block.use_fake_user and not is_baked(block))]
    seen = set(found)
    for block in found:
        more = {each for each in uses[block] if not is_baked(each)} - seen if not block.library else set()
        seen |= more
        found += more
    blocks = [block for block in found if block.id_type in KINDS]
    return [block for block in blocks if block.use_fake_user or block.id_type != "ACTION"]


def mark_blocks(blocks: Iterable[bpy.types.ID]) -> dict[str, bpy.types.ID]:
    """With their present names. Returns them by key."""
    blocks = list(blocks)
    for block in blocks:
        if block.is_editable:
            block[SET_NAME] = block.name
    return {key_of(block): block for block in blocks}


def marked_blocks(blocks: Iterable[bpy.types.ID]) -> dict[str, bpy.types.ID]:
    """By key. Of one that has been duplicated, the one that kept its name."""
    marked = [block for block in blocks if (SET_NAME in block or block.library) and not is_baked(block)]
    marked.sort(key=lambda block: (block.name != block.get(SET_NAME), block.name), reverse=True)
    return {key_of(block): block for block in marked}


def survey(scene: bpy.types.Scene, blocks: dict[str, bpy.types.ID]) -> dict[str, Aspects]:
    homes, shapes = defaultdict(list), dict[bpy.types.ID, str]()
    holders = {"": scene.collection} | {key: each for key, each in blocks.items() if each.id_type == "COLLECTION"}
    for key, collection in holders.items():
        for member in (*collection.objects, *collection.children):
            homes[member].append(key)
    excluded = {layer.collection for layer in layers_in(scene.view_layers[0].layer_collection) if layer.exclude}
    found = {}
    for key, block in blocks.items():
        aspects: Aspects = {"homes": sorted(homes[block])}
        if block.id_type == "COLLECTION":
            aspects |= {name: plain(getattr(block, name)) for name in _SWITCHES} | {"exclude": block in excluded}
        elif block.id_type == "OBJECT" and not block.library:
            if block.data and block.data not in shapes:
                shapes[block.data] = _data_digest(block)
            aspects |= object_digests(block) | {"data": shapes.get(block.data)}
        elif not block.library:
            aspects["rest"] = block_digest(block)
        found[key] = aspects
    return found


def _data_digest(obj: bpy.types.Object) -> str:
    if obj.type != "MESH":
        return block_digest(obj.data)
    weights = paint_digest(obj.data) if obj.vertex_groups else ""
    return short_hash(shape_digest(obj.data), keys_digest(obj.data), weights, obj.vertex_groups.keys())


def layers_in(layer: bpy.types.LayerCollection) -> list[bpy.types.LayerCollection]:
    return [each for child in layer.children for each in (child, *layers_in(child))]


def marker_row(marker: bpy.types.TimelineMarker) -> list[Any]:
    return [marker.name, marker.frame, key_of(marker.camera) if marker.camera else ""]


def scene_settings(scene: bpy.types.Scene) -> dict[str, Any]:
    def key(block: bpy.types.ID | None) -> str | None:
        return key_of(block) if block else None

    render, markers = scene.render, scene.timeline_markers
    switches_camera = any(marker.camera for marker in markers)  # then the scene's changes with the frame
    return {
        "frames": [scene.frame_start, scene.frame_end],
        "fps": frame_rate(scene),
        "unit": metres_per_unit(scene),
        "camera": None if switches_camera else key(scene.camera),
        "world": key(scene.world),
        "markers": sorted(map(marker_row, markers)),
        "resolution": [render.resolution_x, render.resolution_y],
    }
