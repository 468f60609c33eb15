"""What a bake notes on each of its actions, so that the next can tell whether it was edited and is still right."""

import zlib
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import bpy
import numpy as np

from ...animation.keys.motion_signature import agree, mixed
from ...base.arrays import Floats
from ..utils.journal import Journal
from ..utils.mesh_arrays import column
from .ownership import is_baked

KEYS = "vh_keys"  # a checksum of the keys as they were written
KEYING = "vh_keying"  # a hash of the settings that they were written with
MOTION, LIDS = "vh_motion", "vh_lids"  # sketches: a count of columns, and then rows of float64
WRITING = "vh_writing"  # random text, the same on all that one bake wrote
DETAILED = "vh_detailed"  # whether its fingers and lids move
ACTION_MARKS = (KEYS, KEYING, MOTION, LIDS, DETAILED)
HIDING = ("hide_render", "hide_viewport")
CONSTANT, LINEAR = 0, 1
# Some come twice: each end is kept from passing the other, and a strip that grows pushes the next one along.
_STRIP_TIMES = ("frame_start_raw", *("action_frame_end", "action_frame_start") * 2, "frame_start_raw", "frame_end_raw")
_SLACK = 0.01  # frames

Player: TypeAlias = bpy.types.AnimData | bpy.types.NlaStrip


def players(block: bpy.types.ID | None) -> list[Player]:
    if not (animation := getattr(block, "animation_data", None)):
        return []
    found = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
    for player in found:
        found += getattr(player, "strips", ())  # of a meta strip
    return found


def holds_baked(player: Player) -> bool:
    return player.action is not None and is_baked(player.action)


def baked_action(block: bpy.types.ID | None) -> bpy.types.Action | None:
    """Wherever it is: active, or pushed down under the animator's layers."""
    return next((player.action for player in players(block) if holds_baked(player)), None)


def curves_in(action: bpy.types.Action) -> Iterator[bpy.types.FCurve]:
    for strip in (strip for layer in action.layers for strip in layer.strips):
        for bag in strip.channelbags:
            yield from bag.fcurves


def keys_in(curve: bpy.types.FCurve) -> Floats:
    return column(curve.keyframe_points, "co", np.float32, 2)


def add_checksum(action: bpy.types.Action, keys: Iterable[Floats]) -> None:
    """Of further curves, in their order."""
    action[KEYS] = _checksum(keys, action.get(KEYS, "0"))


def _checksum(keys: Iterable[Floats], so_far: str = "0") -> str:
    total = int(so_far)
    for each in keys:
        total = zlib.crc32(np.ascontiguousarray(each, np.float32).data, total)
    return str(total)


def set_sketch(action: bpy.types.Action, name: str, sketch: Floats) -> None:
    action.pop(name, None)  # Blender garbles bytes that are written over others
    action[name] = np.append(sketch.shape[1], sketch).astype("<f8").tobytes()


def sketch_in(action: bpy.types.Action | None, name: str = MOTION) -> Floats | None:
    if not (action and isinstance(stored := action.get(name), bytes)):
        return None
    numbers = np.frombuffer(stored, "<f8")
    return numbers[1:].reshape(-1, int(numbers[0]))


def sign_action(action: bpy.types.Action, frames: range) -> None:
    """One whose keys are not thinned, so that they are its motion. A curve that is 0 counts as none."""
    curves, total = [(curve, keys_in(curve)) for curve in curves_in(action)], np.zeros((len(frames), 2))
    for curve, keys in curves:
        if curve.data_path in HIDING:
            values = keys[np.searchsorted(keys[:, 0], frames, "right") - 1, 1]
        else:
            values = np.interp(frames, *keys.T)
        share = zlib.crc32(f"{curve.data_path}{curve.array_index}".encode()) / 2**32
        total += mixed(values[:, None]) * (1 + share, 2 - share)
    add_checksum(action, (keys for _, keys in curves))
    action[KEYING] = str(frames.start)
    set_sketch(action, MOTION, total)


def is_edited(action: bpy.types.Action) -> bool:
    """One that no bake has signed is judged by its look alone."""
    curves = list(curves_in(action))
    if KEYS in action and action[KEYS] != _checksum(map(keys_in, curves)):
        return True
    return bool(action.pose_markers or any(map(_is_reshaped, curves)))


def _is_reshaped(curve: bpy.types.FCurve) -> bool:
    points = curve.keyframe_points
    if curve.modifiers or curve.mute or curve.extrapolation != "CONSTANT" or not points:
        return True
    kinds = np.empty((3, len(points)), np.int32)
    for name, row in zip(("interpolation", "handle_left_type", "handle_right_type"), kinds):
        points.foreach_get(name, row)
    return bool(kinds.tobytes() != _as_written(curve.data_path in HIDING, len(points)))


def _as_written(is_stepped: bool, count: int) -> bytes:
    automatic = bpy.types.Keyframe.bl_rna.properties["handle_left_type"].enum_items["AUTO_CLAMPED"].value
    return np.array([CONSTANT if is_stepped else LINEAR, automatic, automatic], np.int32).repeat(count).tobytes()


def plays_alike(old: bpy.types.Action, new: bpy.types.Action | None, fps: float) -> bool:
    """Whether they were baked from the same motion, as far as both go."""
    if new is None or old.get(KEYING) != new[KEYING]:
        return False
    pairs = [(sketch_in(old, name), sketch_in(new, name)) for name in (MOTION, LIDS)]
    return MOTION in old and all(one is None or other is None or agree(one, other, fps) for one, other in pairs)


def is_idle(action: bpy.types.Action, frames: range) -> bool:
    """Whether it was baked to do nothing on these frames."""
    sketch = sketch_in(action)
    return sketch is not None and action.get(KEYING) == str(frames.start) and not sketch[: len(frames)].any()


def falls_short(old: bpy.types.Action, new: bpy.types.Action) -> bool:
    """Of two that play alike: whether the new one has frames, or fingers and lids, that the old one lacks."""
    return len(old[MOTION]) < len(new[MOTION]) or gains_detail(old, new)


def gains_detail(old: bpy.types.Action, new: bpy.types.Action) -> bool:
    return bool(new.get(DETAILED) and not old.get(DETAILED))


def build_pose(block: bpy.types.ID) -> None:
    """A rig that was never evaluated has none, and Blender crashes on taking an action from such a rig."""
    if isinstance(block, bpy.types.Object) and block.type == "ARMATURE" and block.pose is None:
        block.data = block.data


def swap_action(owner: bpy.types.ID, action: bpy.types.Action | None, journal: Journal) -> None:
    """The new one goes where the last one was."""
    if not owner.animation_data:
        if not action:
            return
        journal.on_failure(owner.animation_data_clear)
    build_pose(owner)
    animation = owner.animation_data_create()
    journal.set(animation, use_tweak_mode=False)
    journal.remember(animation, "action", "action_slot")
    holders = list(filter(holds_baked, players(owner)))
    if action and not holders and animation.action:
        track = animation.nla_tracks.new()
        journal.on_failure(animation.nla_tracks.remove, track)
        holders = [track.strips.new("Crowd", int(action.frame_range[0]), action)]
    for player in holders or [animation] * bool(action):
        ends = open_ends(player) if action and player != animation else None
        for strip in _with_metas(player) if ends else ():
            journal.remember(strip, *(_STRIP_TIMES if strip == player else _STRIP_TIMES[-2:]))
        journal.remember(player, "action", "action_slot")
        player.action = action
        if action:
            player.action_slot = action.slots[0]
        if ends:
            fit_strip(player, ends)


def open_ends(strip: bpy.types.NlaStrip) -> tuple[bool, bool]:
    """Whether it shows its action from the start, and whether to the end, however it has been slipped or scaled."""
    first, last = strip.action.frame_range
    if (sketch := sketch_in(strip.action)) is not None:  # the animator may have keyed beyond the motion
        last = min(last, first + len(sketch) - 1)
    return strip.action_frame_start <= first + _SLACK, strip.action_frame_end >= last - _SLACK


def fit_strip(strip: bpy.types.NlaStrip, ends: tuple[bool, bool]) -> None:
    """Its open ends follow its action's, as far as its neighbours allow. Each key plays when it did."""
    (first, last), scale, metas = strip.action.frame_range, strip.scale, _with_metas(strip)
    others = [each for meta in metas for each in _row_of(meta) if each != meta and each.type != "TRANSITION"]
    before = max((each.frame_end for each in others if each.frame_start < strip.frame_start), default=-np.inf)
    after = min((each.frame_start for each in others if each.frame_start > strip.frame_start), default=np.inf)
    slip = strip.frame_start - scale * strip.action_frame_start
    first = max(first, (before - slip) / scale) if ends[0] else strip.action_frame_start
    start = slip + scale * first
    last = min(last, first + (after - start) / (scale * strip.repeat)) if ends[1] else strip.action_frame_end
    if last <= first:
        return
    strip.frame_start_raw = start
    strip.action_frame_start, strip.action_frame_end, strip.action_frame_start = first, last, first
    for meta in metas[1:]:
        meta.frame_start_raw, meta.frame_end_raw = meta.strips[0].frame_start, meta.strips[-1].frame_end


def _row_of(strip: bpy.types.NlaStrip) -> list[bpy.types.NlaStrip]:
    """The strips of its track, or of its meta strip."""
    holders = [*strip.id_data.animation_data.nla_tracks, *players(strip.id_data)[1:]]
    return next(row for holder in holders if strip in (row := list(holder.strips)))


def _with_metas(strip: bpy.types.NlaStrip) -> list[bpy.types.NlaStrip]:
    """It, and the meta strips that it is in, from the inside out."""
    meta = next((each for each in players(strip.id_data)[1:] if strip in list(each.strips)), None)
    return [strip, *(_with_metas(meta) if meta else ())]
