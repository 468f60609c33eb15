"""Writing performances, travel and visibility as actions."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ..arrays import Flags, Floats
from ..body.performance import Performance
from .ownership import Made

_CONSTANT, _LINEAR = 0, 1
_HIDING = ("hide_render", "hide_viewport")
_STILL = 1e-6


class _Curve(NamedTuple):
    group: str
    path: str
    axis: int
    keys: int


class ActionWriter:
    def __init__(self, frames: range) -> None:
        self._keys = np.empty((len(frames), 2), np.float32)
        self._keys[:, 0] = frames
        self._examples: dict[tuple[_Curve, ...], bpy.types.Action] = {}

    def write(self, armature: bpy.types.Object, bones: tuple[str, ...], performance: Performance) -> bpy.types.Action:
        curves, columns = zip(*_curves(bones, performance))
        # Copying an action with the same curves is several times as fast as adding them and their keys.
        if curves in self._examples:
            action = self._examples[curves].copy()
        else:
            action = self._examples[curves] = _blank_action(curves)
        for curve, column in zip(action.layers[0].strips[0].channelbags[0].fcurves, columns):
            self._keys[: len(column), 1] = column
            curve.keyframe_points.foreach_set("co", self._keys[: len(column)].ravel())
            curve.keyframe_points.handles_recalc()
        _assign(action, armature)
        return action


def key_visibility(objects: list[bpy.types.Object], shown: Flags, frames: range, made: Made) -> None:
    """One action for all the objects, unless they show on every frame."""
    if objects and not shown.all():
        action = _keyed_action(list(_hiding(shown, frames)))
        made.add(action, f"{objects[0].name} visibility")
        for obj in objects:
            obj.hide_render = obj.hide_viewport = not shown[0]
            _assign(action, obj)


def key_channels(
    obj: bpy.types.Object, channels: dict[tuple[str, int], Floats], shown: Flags | None, frames: range
) -> bpy.types.Action:
    """`channels` holds a value for each frame, by property and axis. Keys in the middle of a rest are left out."""
    keyed = [] if shown is None or shown.all() else list(_hiding(shown, frames))
    for (path, axis), values in channels.items():
        getattr(obj, path)[axis] = values[0]
        keys = _sparse(values, frames)
        keyed.append((_Curve("Object Transforms", path, axis, len(keys)), keys))
    action = _keyed_action(keyed)
    _assign(action, obj)
    return action


def key_shapes(shapes: bpy.types.Key, values: Mapping[str, Floats], frames: range) -> bpy.types.Action:
    """`values` holds one for each frame, by a shape key's name."""
    keyed = []
    for name, column in values.items():
        shapes.key_blocks[name].value, keys = column[0], _sparse(column, frames)
        keyed.append((_Curve("Face", shapes.key_blocks[name].path_from_id("value"), 0, len(keys)), keys))
    action = _keyed_action(keyed, "KEY")
    _assign(action, shapes)
    return action


def add_bone_curves(
    armature: bpy.types.Object, bone: str, path: str, values: Mapping[int, Floats], frames: range
) -> None:
    """Add to its action, for a bone that has no curves. Call when `ActionWriter` has done with copying actions."""
    bag = armature.animation_data.action.layers[0].strips[0].channelbags[0]
    group = bag.groups.new(bone)
    for axis, column in values.items():
        keys, curve = _sparse(column, frames), bag.fcurves.new(f'pose.bones["{bone}"].{path}', index=axis)
        curve.group = group
        curve.keyframe_points.add(len(keys))
        curve.keyframe_points.foreach_set("interpolation", np.full(len(keys), _LINEAR, np.int32))
        curve.keyframe_points.foreach_set("co", keys.astype(np.float32).ravel())
        curve.keyframe_points.handles_recalc()


def _sparse(values: Floats, frames: range) -> Floats:
    """(frame, value) pairs, less those in the middle of a rest."""
    changes = np.diff(values) != 0
    return np.column_stack([frames, values])[np.append(True, changes) | np.append(changes, False)]


def _hiding(shown: Flags, frames: range) -> Iterator[tuple[_Curve, Floats]]:
    keys = np.column_stack([frames, ~shown])[np.append(True, shown[1:] != shown[:-1])]
    for path in _HIDING:
        yield _Curve("Visibility", path, 0, len(keys)), keys


def _keyed_action(keyed: list[tuple[_Curve, Floats]], owner: str = "OBJECT") -> bpy.types.Action:
    """Each curve comes with its (frame, value) pairs."""
    action = _blank_action(tuple(curve for curve, _ in keyed), owner)
    for curve, keys in keyed:
        added = action.layers[0].strips[0].channelbags[0].fcurves.find(curve.path, index=curve.axis)
        added.keyframe_points.foreach_set("co", keys.astype(np.float32).ravel())
        added.keyframe_points.handles_recalc()
    return action


def _assign(action: bpy.types.Action, obj: bpy.types.ID) -> None:
    animation = obj.animation_data_create()
    animation.action, animation.action_slot = action, action.slots[0]


def _curves(bones: tuple[str, ...], performance: Performance) -> Iterator[tuple[_Curve, Floats]]:
    """Group by group. What stays at rest gets no curve, and what holds still gets one key."""
    first_axis = 0 if performance.eulers[:, :2].any() else 2
    wanted = [
        ("Object Transforms", "location", 0, performance.locations),
        ("Object Transforms", "rotation_euler", first_axis, performance.eulers[:, first_axis:]),
    ]
    turns, moves = performance.channels
    turned, moved = np.abs(turns[..., 1:]).max(axis=(0, 2)) > _STILL, np.abs(moves).max(axis=(0, 2)) > 10 * _STILL
    for bone, name in enumerate(bones):
        path = f'pose.bones["{bpy.utils.escape_identifier(name)}"]'
        if moved[bone]:
            wanted.append((name, f"{path}.location", 0, moves[:, bone]))
        if turned[bone]:
            wanted.append((name, f"{path}.rotation_quaternion", 0, turns[:, bone]))
    for group, path, first, values in wanted:
        keys = len(values) if np.abs(values - values[0]).max() > _STILL else 1
        for axis, column in enumerate(values[:keys].T, first):
            yield _Curve(group, path, axis, keys), column


def _blank_action(curves: tuple[_Curve, ...], owner: str = "OBJECT") -> bpy.types.Action:
    action = bpy.data.actions.new("Agent")
    slot = action.slots.new(owner, "Agent")
    bag = action.layers.new("Crowd").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    groups = {name: bag.groups.new(name) for name in dict.fromkeys(curve.group for curve in curves)}
    for curve in curves:
        added = bag.fcurves.new(curve.path, index=curve.axis)
        added.group = groups[curve.group]
        added.keyframe_points.add(curve.keys)
        interpolation = _CONSTANT if curve.path in _HIDING else _LINEAR
        added.keyframe_points.foreach_set("interpolation", np.full(curve.keys, interpolation, np.int32))
    return action
