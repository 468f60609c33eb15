"""The animator's poses and keys of a bone, converted to the name and the axes of the bone that matches it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import bpy
import numpy as np
from mathutils import Euler, Quaternion, Vector

from ..stored.action_marks import holds_baked
from ..utils.animated import ActionHolder, action_holders, bags_of, keys_in, played_curves
from .bone_matching import BoneMatch, BoneMatches

AT_REST = {"location": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "rotation_euler": (0, 0, 0), "scale": (1, 1, 1)}
_BONE = re.compile(r'^((?:pose\.|data\.)?bones\[")((?:[^"\\]|\\.)*)("\].*)$')


def bone_in(path: str) -> str:
    """Return the bone that a data path leads through, if any."""
    return str(bpy.utils.unescape_identifier(found[2])) if (found := _BONE.match(path)) else ""


def with_bone(path: str, names: Mapping[str, str]) -> str:
    if (found := _BONE.match(path)) and (name := names.get(bone_in(path))):
        return f"{found[1]}{bpy.utils.escape_identifier(name)}{found[3]}"
    return path


def own_names(matches: BoneMatches) -> dict[str, str]:
    return {name: match.name for name, match in matches.items() if match.is_own}


def converted(match: BoneMatch, channel: str, values: Sequence[float], is_whole: bool, order: str) -> list[float]:
    """Convert a channel's values: a pose if `is_whole`, or else what a layer adds. `order` is of Euler angles."""
    if match.poses_alike if is_whole else match.is_alike:
        return list(values)
    rotation = match.change.to_quaternion()
    if channel == "scale":
        return list(np.square(rotation.to_matrix()) @ values)
    was, now = match.neutrals if is_whole else (Quaternion(), Quaternion())
    before, after = now @ rotation @ was.inverted(), rotation.inverted()
    if channel == "location":
        offset = Vector(values)
        return list(now @ (match.change @ (was.inverted() @ offset)) if is_whole else match.change @ offset)
    if channel == "rotation_quaternion":
        return list(before @ Quaternion(values) @ after)
    order = order if len(order) == 3 else "XYZ"
    return list((before @ Euler(values, order).to_quaternion() @ after).to_euler(order))


def layers_of(rig: bpy.types.Object) -> list[ActionHolder]:
    """Return where it plays the animator's actions."""
    return [each for each in action_holders(rig) if each.action and each.action_slot and not holds_baked(each)]


def convert_layers(rig: bpy.types.Object, matches: BoneMatches) -> None:
    """Convert the animator's actions, which cannot be taken back. One that others play too is copied first."""
    by_action, names = defaultdict(list), own_names(matches)
    for player in layers_of(rig):
        by_action[player.action].append(player)
    for action, own in by_action.items():
        bones = {bone_in(curve.data_path) for curve in played_curves(own)}
        if all(names[bone] == bone and matches[bone].poses_alike for bone in bones & names.keys()):
            continue
        if action.users - action.use_fake_user > len(own) or not action.is_editable or action.asset_data:
            copy = action.copy()
            copy.name, copy.use_fake_user = f"{action.name[:30]} on {rig.name[:29]}", False
            for player in own:
                slot = player.action_slot_handle
                player.action = copy
                player.action_slot_handle = slot
        for player in {each.action_slot_handle: each for each in own}.values():
            blend = player.blend_type if isinstance(player, bpy.types.NlaStrip) else player.action_blend_type
            for bag in bags_of(player):
                _convert_bag(bag, rig, matches, blend == "REPLACE")


def _convert_bag(bag: bpy.types.ActionChannelbag, rig: bpy.types.Object, matches: BoneMatches, is_whole: bool) -> None:
    names, channels = own_names(matches), defaultdict[tuple[str, str], dict[int, bpy.types.FCurve]](dict)
    for curve in bag.fcurves:
        bone, channel = bone_in(curve.data_path), curve.data_path.rpartition('"].')[2]
        if bone in names and channel in AT_REST and curve.data_path.count('["') == 1 and curve.keyframe_points:
            channels[bone, channel][curve.array_index] = curve
    for (bone, channel), curves in channels.items():
        if not matches[bone].poses_alike:
            order = rig.pose.bones[names[bone]].rotation_mode
            for keys in zip(*(curve.keyframe_points for curve in _filled(bag, curves, AT_REST[channel]))):
                for name in ("co", "handle_left", "handle_right"):
                    points = [getattr(key, name) for key in keys]
                    values = converted(matches[bone], channel, [y for _, y in points], is_whole, order)
                    for point, value in zip(points, values):
                        point.y = value
    for curve in bag.fcurves:
        curve.data_path, curve.is_valid = with_bone(curve.data_path, names), True
        curve.update()
    for group in bag.groups:
        group.name = names.get(group.name, group.name)


def _filled(
    bag: bpy.types.ActionChannelbag, curves: dict[int, bpy.types.FCurve], rest: Sequence[float]
) -> list[bpy.types.FCurve]:
    """Return a curve for each axis, all with keys on the same frames, as each new axis is made of all the old ones."""
    first = next(iter(curves.values()))
    kinds = {key.co.x: key.interpolation for curve in curves.values() for key in curve.keyframe_points}
    for axis, value in enumerate(rest):
        if axis not in curves:
            curves[axis] = bag.fcurves.new(first.data_path, index=axis)
            curves[axis].group = first.group
        curve = curves[axis]
        lacking = sorted(kinds.keys() - set(keys_in(curve)[:, 0].tolist()))
        for frame, height in [(frame, curve.evaluate(frame) if curve.keyframe_points else value) for frame in lacking]:
            curve.keyframe_points.insert(frame, height).interpolation = kinds[frame]
    return [curves[axis] for axis in range(len(rest))]
