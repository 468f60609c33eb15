"""All that a user could lose, in a form that can be compared."""

import hashlib

import bpy
import numpy as np

from vh_addon.blender.files.importing import all_blocks
from vh_addon.blender.utils.animated import all_curves

_OF_OBJECTS = (
    *("data", "parent", "parent_type", "parent_bone", "matrix_parent_inverse", "users_collection"),
    *("location", "rotation_euler", "scale", "hide_render", "hide_viewport", "display_type"),
)
_OF_STRIPS = ("action", "action_frame_start", "action_frame_end", "frame_start", "frame_end", "scale", "repeat")


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in found}


def open_file():
    """By block. A block that is replaced by a like one counts as changed."""
    bpy.context.view_layer.update()
    return {(block.id_type, block.name, block.session_uid): _block(block) for block in all_blocks()}


def _plain(value):
    if isinstance(value, bpy.types.ID):
        return value.name, value.session_uid
    if isinstance(value, bpy.types.PropertyGroup):
        return {name: _plain(getattr(value, name)) for name in value.bl_rna.properties.keys() if name != "rna_type"}  # noqa: SIM118
    if isinstance(value, str | bytes | int | float | set | None):
        return value
    if hasattr(value, "to_dict") or isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value]


def _block(block):
    found = {key: _plain(value) for key, value in block.items() if key.startswith("vh_") and key != "vh_preview"}
    found["fake user"] = block.use_fake_user
    if isinstance(block, bpy.types.Scene):
        found |= {"settings": _plain(getattr(block, "vh", None)), "frame": block.frame_current}
        found["active"] = _plain(block.view_layers[0].objects.active)
        found["selected"] = sorted(obj.name for obj in block.view_layers[0].objects.selected)
        block = block.collection
    if isinstance(block, bpy.types.Collection):
        found |= {name: _plain(getattr(block, name)) for name in ("objects", "children", "hide_viewport")}
    if isinstance(block, bpy.types.Text):
        found["text"] = block.as_string()
    if isinstance(block, bpy.types.Object):
        found |= {name: _plain(getattr(block, name)) for name in _OF_OBJECTS} | _animation(block)
        bones = block.pose.bones if block.pose else ()
        found["pose"] = [(*bone.location, *bone.rotation_quaternion, len(bone.constraints)) for bone in bones]
    return found


def _animation(obj):
    if not (animation := obj.animation_data):
        return {}
    keys = hashlib.sha256()
    for curve in all_curves(obj):
        curve.keyframe_points.foreach_get("co", points := np.empty(2 * len(curve.keyframe_points), np.float32))
        keys.update(points.tobytes() + bytes([curve.mute]))
    strips = [
        [_plain(getattr(strip, name)) for name in _OF_STRIPS] for each in animation.nla_tracks for strip in each.strips
    ]
    return {
        "action": _plain(animation.action),
        "slot": animation.action_slot_handle,
        "strips": strips,
        "keys": keys.digest(),
    }
