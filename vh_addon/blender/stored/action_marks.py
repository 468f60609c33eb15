"""What a bake notes on each of its actions, so that the next can tell whether it was edited and is still right."""

import zlib
from collections.abc import Iterable

import bpy
import numpy as np

from ...animation.keys.motion_signature import mixed, signatures_agree
from ...base.arrays import Floats
from ..utils.animated import ActionHolder, action_holders, curves_in, keys_in
from ..utils.mesh_arrays import column
from .ownership import is_baked

KEYS = "vh_keys"  # a checksum of the keys as they were written
KEYING = "vh_keying"  # a hash of the settings that they were written with
MOTION, LIDS = "vh_motion", "vh_lids"  # sketches: a count of columns, and then rows of float64
WRITING = "vh_writing"  # random text, the same on all that one bake wrote
DETAILED = "vh_detailed"  # whether its fingers and lids move
UNJUDGED = "vh_unjudged"  # whatever edits it had when it was signed could not be told from its motion
ACTION_MARKS = (KEYS, KEYING, MOTION, LIDS, DETAILED)
HIDING = ("hide_render", "hide_viewport")
CONSTANT, LINEAR = 0, 1
_AUTOMATIC = bpy.types.Keyframe.bl_rna.properties["handle_left_type"].enum_items["AUTO_CLAMPED"].value
_HANDLES = dict.fromkeys(("handle_left_type", "handle_right_type"), _AUTOMATIC)  # as they are written


def holds_baked(player: ActionHolder) -> bool:
    """Whether animation data or an NLA strip plays a baked action."""
    return player.action is not None and is_baked(player.action)


def baked_action(block: bpy.types.ID | None) -> bpy.types.Action | None:
    """Return a block's baked action, if any, wherever that is: active, or pushed down under the animator's layers."""
    return next((player.action for player in action_holders(block) if holds_baked(player)), None)


def add_checksum(action: bpy.types.Action, keys: Iterable[Floats]) -> None:
    """Add further curves' (keys, 2) frames and values, in the curves' order, to the action's stored checksum."""
    action[KEYS] = _checksum(keys, action.get(KEYS, "0"))


def _checksum(keys: Iterable[Floats], so_far: str = "0") -> str:
    total = int(so_far)
    for each in keys:
        total = zlib.crc32(np.ascontiguousarray(each, np.float32).data, total)
    return str(total)


def set_sketch(action: bpy.types.Action, name: str, sketch: Floats) -> None:
    """Store a (frames, columns) sketch on the action."""
    action.pop(name, None)  # Blender garbles bytes that are written over others
    action[name] = np.append(sketch.shape[1], sketch).astype("<f8").tobytes()


def sketch_in(action: bpy.types.Action | None, name: str = MOTION) -> Floats | None:
    """Return the (frames, columns) sketch that the action holds, if any."""
    if not (action and isinstance(stored := action.get(name), bytes)):
        return None
    numbers = np.frombuffer(stored, "<f8")
    return numbers[1:].reshape(-1, int(numbers[0]))


def sign_action(action: bpy.types.Action, frames: range) -> None:
    """Mark an action whose keys are not reduced, and so are its motion. A curve that is 0 counts as none."""
    curves, total = [(curve, keys_in(curve)) for curve in curves_in(action)], np.zeros((len(frames), 2))
    for curve, keys in curves:
        if curve.data_path in HIDING:
            values = keys[np.searchsorted(keys[:, 0], frames, "right") - 1, 1]
        else:
            values = np.interp(frames, *keys.T)
        salt = zlib.crc32(f"{curve.data_path}{curve.array_index}".encode()) / 2**32
        total += mixed(values[:, None]) * (1 + salt, 2 - salt)
    add_checksum(action, (keys for _, keys in curves))
    action[KEYING] = str(frames.start)
    set_sketch(action, MOTION, total)


def is_edited(action: bpy.types.Action) -> bool:
    """Whether the animator has changed the action. One that no bake has signed is judged by its curves' settings."""
    curves = list(curves_in(action))
    if KEYS in action and action[KEYS] != _checksum(map(keys_in, curves)):
        return True
    return bool(action.pose_markers or any(map(_is_reshaped, curves)))


def _is_reshaped(curve: bpy.types.FCurve) -> bool:
    points = curve.keyframe_points
    if curve.modifiers or curve.mute or curve.extrapolation != "CONSTANT" or not points:
        return True
    written = {"interpolation": CONSTANT if curve.data_path in HIDING else LINEAR} | _HANDLES
    return any(np.count_nonzero(column(points, name) != kind) for name, kind in written.items())


def plays_alike(old: bpy.types.Action, new: bpy.types.Action | None, fps: float) -> bool:
    """Whether two actions were baked from the same motion, as far as both go. `fps` is their frames a second."""
    if new is None or old.get(KEYING) != new[KEYING] or MOTION not in old:
        return False
    pairs = [(sketch_in(old, name), sketch_in(new, name)) for name in (MOTION, LIDS)]
    return all(one is None or other is None or signatures_agree(one, other, fps) for one, other in pairs)


def is_idle(action: bpy.types.Action, frames: range) -> bool:
    """Whether the action was baked to do nothing on these frames."""
    sketch = sketch_in(action)
    return sketch is not None and action.get(KEYING) == str(frames.start) and not sketch[: len(frames)].any()


def falls_short(old: bpy.types.Action, new: bpy.types.Action) -> bool:
    """Whether, of two actions that play alike, the new one has frames, or fingers and lids, that the old one lacks."""
    return len(old[MOTION]) < len(new[MOTION]) or gains_detail(old, new)


def gains_detail(old: bpy.types.Action, new: bpy.types.Action) -> bool:
    """Whether fingers and lids move in the new action, and not in the old."""
    return bool(new.get(DETAILED) and not old.get(DETAILED))
