"""Reading a baked action back as the motion that it plays."""

from collections.abc import Sequence

import bpy
import numpy as np

from ...animation.performance import Performance
from ...character.rig import Channels
from ...maths.rotations import IDENTITY, normalise
from ..utils.animated import curves_in, keys_in
from ..utils.mesh_arrays import column

_ON_THE_LINE = 1e-4


def read_performance(action: bpy.types.Action, bones: Sequence[str], frames: range) -> Performance:
    """Return what the action plays on these bones, with straight lines between its keys. What has no curve rests."""
    count = len(frames)
    rotations, translations = np.tile(IDENTITY, (count, len(bones), 1)), np.zeros((count, len(bones), 3))
    columns = {"location": np.zeros((count, 3), np.float32), "rotation_euler": np.zeros((count, 3), np.float32)}
    for bone, name in enumerate(bones):
        path = f'pose.bones["{bpy.utils.escape_identifier(name)}"]'
        columns |= {f"{path}.rotation_quaternion": rotations[:, bone], f"{path}.location": translations[:, bone]}
    for curve in curves_in(action):
        if curve.data_path in columns and len(keys := keys_in(curve)):
            columns[curve.data_path][:, curve.array_index] = np.interp(frames, *keys.T)
    rotations[~rotations.any(axis=2)] = IDENTITY
    return Performance(columns["location"], columns["rotation_euler"], Channels(normalise(rotations), translations))


def shows_handwork(action: bpy.types.Action) -> bool:
    """Whether a key was plainly inserted or moved by hand. Other edits leave no such trace."""
    for curve in curves_in(action):
        # Blender gives an inserted key its settings for easing, and a bake does not.
        if column(curve.keyframe_points, "period", np.float32).any():
            return True
        keys = keys_in(curve)
        left, right = (keys_in(curve, side) - keys for side in ("handle_left", "handle_right"))
        off_line = np.abs(left[:, 0] * right[:, 1] - left[:, 1] * right[:, 0]) / np.maximum(right - left, 1)[:, 0]
        rounding = _ON_THE_LINE * (1 + np.abs(keys).sum(axis=1) / 100)
        if (keys[:, 0] % 1).any() or (len(keys) > 1 and (off_line > rounding).any()):
            return True
    return False
