"""Writing one agent's performance as an action."""

import bpy
import numpy as np

from ..arrays import Floats
from ..body.performance import Performance

_LINEAR = 1
_STILL = 1e-6


def write_action(
    action: bpy.types.Action,
    armature: bpy.types.Object,
    bones: tuple[str, ...],
    frames: range,
    performance: Performance,
) -> None:
    slot = action.slots.new("OBJECT", "Agent")
    bag = action.layers.new("Crowd").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    keys = np.empty((len(frames), 2), np.float32)
    keys[:, 0] = frames
    interpolations = np.full(len(frames), _LINEAR, np.int32)

    def write(group: bpy.types.ActionGroup, path: str, values: Floats, first_index: int = 0) -> None:
        count = len(frames) if np.ptp(values, axis=0).max() > _STILL else 1
        for index, column in enumerate(values.T, first_index):
            curve = bag.fcurves.new(path, index=index)
            curve.group = group
            keys[:, 1] = column
            curve.keyframe_points.add(count)
            curve.keyframe_points.foreach_set("co", keys[:count].ravel())
            curve.keyframe_points.foreach_set("interpolation", interpolations[:count])
            curve.keyframe_points.handles_recalc()

    path_group = bag.groups.new("Object Transforms")
    write(path_group, "location", performance.locations)
    first_axis = 0 if performance.eulers[:, :2].any() else 2
    write(path_group, "rotation_euler", performance.eulers[:, first_axis:], first_axis)
    turns, moves = performance.channels
    turned, moved = np.abs(turns[..., 1:]).max(axis=(0, 2)) > _STILL, np.abs(moves).max(axis=(0, 2)) > 10 * _STILL
    for bone in np.flatnonzero(turned | moved):
        group, path = bag.groups.new(bones[bone]), f'pose.bones["{bpy.utils.escape_identifier(bones[bone])}"]'
        if moved[bone]:
            write(group, f"{path}.location", moves[:, bone])
        if turned[bone]:
            write(group, f"{path}.rotation_quaternion", turns[:, bone])
    animation = armature.animation_data_create()
    animation.action, animation.action_slot = action, slot
