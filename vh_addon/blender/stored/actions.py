"""Writing performances, travel and visibility as actions, through channel bags, which Blender 4.5 and 5 both have."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

import bpy
import numpy as np

from ...animation.keys.keying import Keys
from ...animation.keys.motion_signature import mixed
from ...base.arrays import Flags, Floats, Ints
from .action_marks import CONSTANT, HIDING, KEYS, LIDS, LINEAR, add_checksum, set_sketch
from .keyframes import set_keys
from .ownership import NewBlocks

ChannelValues = dict[tuple[str, int], Floats]  # a value for each frame, by data path and axis

_OBJECT = "Object Transforms"
_STILL = 1e-6


class _Curve(NamedTuple):
    group: str
    path: str
    axis: int
    keys: Floats  # (frame, value) pairs, as float32


class ActionWriter:
    def __init__(self, made: NewBlocks) -> None:
        self._made, self._blanks = made, dict[Hashable, bpy.types.Action]()

    def write(self, armature: bpy.types.Object, bones: tuple[str, ...], keys: Keys) -> bpy.types.Action:
        """Give the armature a new action with these keys, put it where they start, and return the action.

        `bones` names the bones that the keys' channels number.
        """
        # Copying an action with the same curves is many times as fast as adding them. Unused, it goes with the bake.
        if (kind := (bones, keys.channels)) not in self._blanks:
            self._blanks[kind] = self._made.add(_new_action(armature), "Blank")
            _add_curves(_bag(self._blanks[kind]), (_name(bones, *channel) for channel in keys.channels))
        action = self._blanks[kind].copy()
        set_keys(_bag(action).fcurves, keys.ends, keys.points)
        add_checksum(action, [keys.points])
        armature.location, armature.rotation_euler = keys.start
        _assign(action, armature)
        return action


def key_visibility(objects: list[bpy.types.Object], shown: Flags, frames: range, made: NewBlocks) -> None:
    """Give the objects one action that shows them where the (frames,) flags `shown` are set, unless all are."""
    if objects and not shown.all():
        name = f"{made.name_of(objects[0])} visibility"
        action = made.add(_keyed_action(objects[0], _hiding(shown, frames)), name)
        for obj in objects:
            obj.hide_render = obj.hide_viewport = not shown[0]
            _assign(action, obj)


def key_channels(
    obj: bpy.types.Object, channels: ChannelValues, shown: Flags | None, frames: range
) -> bpy.types.Action:
    """Give the object a new action for its transform and visibility, with no keys in mid-rest, and return it.

    Each channel, and `shown`, is (frames,). Locations are in scene units and angles in radians. The object takes the
    first frame's transform.
    """
    curves = [] if shown is None or shown.all() else _hiding(shown, frames)
    for (path, axis), values in channels.items():
        getattr(obj, path)[axis] = values[0]
        curves.append(_Curve(_OBJECT, path, axis, _sparse(values, frames)))
    return _keyed_action(obj, curves)


def key_shapes(shapes: bpy.types.Key, values: Mapping[str, Floats], frames: range) -> bpy.types.Action:
    """Give shape keys a new action and its first values, and return it. `values` are (frames,), by a key's name."""
    curves = []
    for name, column in values.items():
        shapes.key_blocks[name].value = column[0]
        curves.append(_Curve("Face", shapes.key_blocks[name].path_from_id("value"), 0, _sparse(column, frames)))
    return _keyed_action(shapes, curves)


def key_paths(owner: bpy.types.ID, channels: ChannelValues, frames: range) -> bpy.types.Action:
    """Give the owner a new action that keys (frames,) channels on each frame, or once if still, and return it."""
    curves = []
    for (path, axis), values in channels.items():
        keys = _pairs(values, frames, np.arange(len(frames) if np.ptp(values) > _STILL else 1))
        curves.append(_Curve(path.rpartition(".")[0][:60] or _OBJECT, path, axis, keys))
    return _keyed_action(owner, curves)


def add_bone_rotations(armature: bpy.types.Object, bones: Sequence[str], rotations: Floats, frames: range) -> None:
    """Key (frames, bones, 4) w, x, y, z pose rotations in the armature's action, for bones that have no curves."""
    rows, used = _moving((rotations[1:] != rotations[:-1]).any(axis=(1, 2))), rotations.any(axis=0).tolist()
    keys = np.empty((len(bones), 4, len(rows), 2), np.float32)
    keys[..., 0], keys[..., 1] = rows + frames.start, rotations[rows].transpose(1, 2, 0)
    curves = [
        _Curve(name, f'pose.bones["{name}"].rotation_quaternion', axis, keys[bone, axis])
        for bone, name in enumerate(bones)
        for axis in range(4)
        if used[bone][axis]
    ]
    _fill(action := armature.animation_data.action, curves)
    if KEYS in action:
        add_checksum(action, (curve.keys for curve in curves))
        set_sketch(action, LIDS, mixed(rotations))


def _name(bones: tuple[str, ...], bone: int, is_rotation: bool, axis: int) -> tuple[str, str, int]:
    if bone < 0:
        return _OBJECT, "rotation_euler" if is_rotation else "location", axis
    path = f'pose.bones["{bpy.utils.escape_identifier(bones[bone])}"]'
    return bones[bone], f"{path}.{'rotation_quaternion' if is_rotation else 'location'}", axis


def _sparse(values: Floats, frames: range) -> Floats:
    """Return (frame, value) pairs, less those in the middle of a rest."""
    return _pairs(values, frames, _moving(values[1:] != values[:-1]))


def _moving(changes: Flags) -> Ints:
    """Return the first row, and those on either side of each change."""
    kept = np.ones(len(changes) + 1, bool)
    kept[1:] = changes
    kept[:-1] |= changes
    return kept.nonzero()[0]


def _pairs(values: Floats | Flags, frames: range, rows: Ints) -> Floats:
    pairs = np.empty((len(rows), 2), np.float32)
    pairs[:, 0], pairs[:, 1] = rows + frames.start, values[rows]
    return pairs


def _hiding(shown: Flags, frames: range) -> list[_Curve]:
    keys = _pairs(~shown, frames, np.flatnonzero(np.append(True, shown[1:] != shown[:-1])))
    return [_Curve("Visibility", path, 0, keys) for path in HIDING]


def _keyed_action(owner: bpy.types.ID, curves: Sequence[_Curve]) -> bpy.types.Action:
    action = _new_action(owner)
    _fill(action, curves)
    _assign(action, owner)
    return action


def _new_action(owner: bpy.types.ID) -> bpy.types.Action:
    action = bpy.data.actions.new("Agent")
    slot = action.slots.new(owner.id_type, "Agent")
    action.layers.new("Crowd").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    return action


def _bag(action: bpy.types.Action) -> bpy.types.ActionChannelbag:
    return action.layers[0].strips[0].channelbags[0]


def _fill(action: bpy.types.Action, curves: Sequence[_Curve]) -> None:
    added = zip(_add_curves(_bag(action), (curve[:3] for curve in curves)), curves)
    for is_hiding, alike in groupby(added, lambda pair: pair[1].path in HIDING):
        empty, keys = zip(*((curve, given.keys) for curve, given in alike))
        set_keys(empty, list(accumulate(map(len, keys))), np.concatenate(keys), CONSTANT if is_hiding else LINEAR)


def _add_curves(bag: bpy.types.ActionChannelbag, names: Iterable[tuple[str, str, int]]) -> list[bpy.types.FCurve]:
    """Add a curve for each group, path and axis. Those of one group must come together."""
    added = []
    for name, members in groupby(names, lambda each: each[0]):
        group = bag.groups.new(name)
        for _, path, axis in members:
            added.append(bag.fcurves.new(path, index=axis))
            # Smoothing the handles, which linear keys do not use, would be a fifth of the work of writing them.
            added[-1].group, added[-1].auto_smoothing = group, "NONE"
    return added


def _assign(action: bpy.types.Action, obj: bpy.types.ID) -> None:
    animation = obj.animation_data_create()
    animation.action, animation.action_slot = action, action.slots[0]
