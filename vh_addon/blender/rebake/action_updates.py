"""Lengthening a baked action whose motion is still right, or replacing it, wherever the animator has put it."""

from collections.abc import Iterable

import bpy
import numpy as np

from ...base.arrays import Floats
from ..stored import action_marks as marks
from ..utils.animated import action_holders, curves_in, keys_in
from ..utils.armatures import build_pose
from ..utils.journal import Journal
from ..utils.mesh_arrays import column

# Some come twice: each end is kept from passing the other, and a strip that grows pushes the next one along.
_STRIP_TIMES = ("frame_start_raw", *("action_frame_end", "action_frame_start") * 2, "frame_start_raw", "frame_end_raw")
_SLACK = 0.01  # frames
_MOVED = 0.02  # a curve that ends further than this from where it was baked has been moved by hand
_AT_REST = 1e-5


def lengthen(old: bpy.types.Action, new: bpy.types.Action, owners: Iterable[bpy.types.ID], first: int) -> None:
    """Give `old` the frames and detail that only `new` has. `owners` play it, and both start on frame `first`."""
    strips = [(each, _open_ends(each)) for owner in owners for each in action_holders(owner)[1:] if each.action == old]
    sketch, longer = marks.sketch_in(old), marks.sketch_in(new)
    assert sketch is not None and longer is not None
    edited, finer, last = marks.is_edited(old), marks.gains_detail(old, new), first + len(sketch) - 1
    bag = old.layers[0].strips[0].channelbag(old.slots[0], ensure=True)
    lacking = [curve for curve in curves_in(new) if not bag.fcurves.find(curve.data_path, index=curve.array_index)]
    moved_before = {curve.data_path for curve in lacking if not _rests(curve, last)}
    for source in curves_in(new):
        keys, curve = keys_in(source), bag.fcurves.find(source.data_path, index=source.array_index)
        if not curve:
            if finer or not edited or source.data_path not in moved_before:  # or else the animator deleted it
                _add_keys(_add_curve(bag, source), keys)
        elif finer and len(keys) > 1 and _holds_mean(curve, keys, edited):
            curve.keyframe_points.clear()
            _add_keys(curve, keys)
        elif len(longer) > len(sketch) and curve.keyframe_points:
            _carry_on(curve, keys, last, edited)
    for name in (marks.MOTION, marks.LIDS):
        if len(longer) >= len(sketch) and (fresh := marks.sketch_in(new, name)) is not None:
            marks.set_sketch(old, name, fresh)
    if finer:
        old[marks.DETAILED] = True
    if not edited:
        del old[marks.KEYS]
        marks.add_checksum(old, map(keys_in, curves_in(old)))
    for strip, ends in strips:
        _fit_strip(strip, ends)


def hold(
    old: bpy.types.Action, new: bpy.types.Action, owners: Iterable[bpy.types.ID], frames: range, count: int
) -> None:
    """Keep the first `count` of the frames of `old` as they are, and take the rest from `new`, which begins alike."""
    sketch, edited = marks.sketch_in(new), marks.is_edited(old)
    assert sketch is not None
    strips = [(each, _open_ends(each)) for owner in owners for each in action_holders(owner)[1:] if each.action == old]
    if count < len(frames):
        for curve in curves_in(old):
            _cut(curve, frames[count - 1])
        if not edited:
            old.pop(marks.KEYS, None)
            marks.add_checksum(old, map(keys_in, curves_in(old)))
    old[marks.KEYING] = new[marks.KEYING]
    marks.set_sketch(old, marks.MOTION, sketch[:count])
    if marks.falls_short(old, new):
        lengthen(old, new, (), frames.start)
        for strip, ends in strips:
            _fit_strip(strip, ends)


def _cut(curve: bpy.types.FCurve, last: int) -> None:
    points, value = curve.keyframe_points, curve.evaluate(last)
    if later := [point for point in points if point.co.x > last]:
        for _ in later:
            points.remove(points[-1], fast=True)
        if not points or points[-1].co.x < last:
            _add_keys(curve, np.array([(last, value)]))
        points.handles_recalc()


def _rests(curve: bpy.types.FCurve, last: int) -> bool:
    keys = keys_in(curve)
    rest = curve.data_path.endswith("quaternion") and curve.array_index == 0
    return bool((np.abs(keys[keys[:, 0] <= last, 1] - rest) < _AT_REST).all())


def _holds_mean(curve: bpy.types.FCurve, keys: Floats, edited: bool) -> bool:
    """Whether it holds the keys' mean, as a finger does that was too far away to see, unless it has been posed."""
    if len(curve.keyframe_points) != 1:
        return False
    mean = np.interp(np.arange(keys[0, 0], keys[-1, 0] + 1), *keys.T).mean()
    return not edited or bool(abs(curve.keyframe_points[0].co.y - mean) <= _MOVED)


def _carry_on(curve: bpy.types.FCurve, keys: Floats, last: int, edited: bool) -> None:
    end, value = curve.keyframe_points[-1].co
    since = max(last, end)
    if not len(more := keys[keys[:, 0] > since]):
        return
    if curve.data_path not in marks.HIDING:
        offset = value - np.interp(since, *keys.T)
        more[:, 1] += offset if edited and abs(offset) > _MOVED else 0
        more = np.vstack([[(since, value)], more]) if end < since else more
    _add_keys(curve, more)


def _add_curve(bag: bpy.types.ActionChannelbag, like: bpy.types.FCurve) -> bpy.types.FCurve:
    curve = bag.fcurves.new(like.data_path, index=like.array_index)
    curve.group, curve.auto_smoothing = bag.groups.get(like.group.name) or bag.groups.new(like.group.name), "NONE"
    return curve


def _add_keys(curve: bpy.types.FCurve, keys: Floats) -> None:
    points = curve.keyframe_points
    places, kinds = keys_in(curve), column(points, "interpolation")
    points.add(len(keys))
    kind = marks.CONSTANT if curve.data_path in marks.HIDING else marks.LINEAR
    points.foreach_set("interpolation", np.append(kinds, [kind] * len(keys)).astype(np.int32))
    points.foreach_set("co", np.vstack([places, keys]).astype(np.float32).ravel())
    points.handles_recalc()


def swap_action(owner: bpy.types.ID, action: bpy.types.Action | None, journal: Journal) -> None:
    """Put a new baked action, or none, wherever the owner's last one was."""
    if not owner.animation_data:
        if not action:
            return
        journal.on_failure(owner.animation_data_clear)
    build_pose(owner)
    animation = owner.animation_data_create()
    journal.set(animation, use_tweak_mode=False)
    journal.remember(animation, "action", "action_slot")
    holders = list(filter(marks.holds_baked, action_holders(owner)))
    if action and not holders and animation.action:
        track = animation.nla_tracks.new()
        journal.on_failure(animation.nla_tracks.remove, track)
        holders = [track.strips.new("Crowd", int(action.frame_range[0]), action)]
    for player in holders or [animation] * bool(action):
        ends = _open_ends(player) if action and player != animation else None
        for strip in _with_metas(player) if ends else ():
            journal.remember(strip, *(_STRIP_TIMES if strip == player else _STRIP_TIMES[-2:]))
        journal.remember(player, "action", "action_slot")
        player.action = action
        if action:
            player.action_slot = action.slots[0]
        if ends:
            _fit_strip(player, ends)


def _open_ends(strip: bpy.types.NlaStrip) -> tuple[bool, bool]:
    """Whether it shows its action from the start, and whether to the end, however it has been slipped or scaled."""
    first, last = strip.action.frame_range
    if (sketch := marks.sketch_in(strip.action)) is not None:  # the animator may have keyed beyond the motion
        last = min(last, first + len(sketch) - 1)
    return strip.action_frame_start <= first + _SLACK, strip.action_frame_end >= last - _SLACK


def _fit_strip(strip: bpy.types.NlaStrip, ends: tuple[bool, bool]) -> None:
    """Make its open ends follow its action's, as far as its neighbours allow. Each key plays when it did."""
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
    """Return the strips of its track, or of its meta strip."""
    holders = [*strip.id_data.animation_data.nla_tracks, *action_holders(strip.id_data)[1:]]
    return next(row for holder in holders if strip in (row := list(holder.strips)))


def _with_metas(strip: bpy.types.NlaStrip) -> list[bpy.types.NlaStrip]:
    """Return it, and the meta strips that it is in, from the inside out."""
    meta = next((each for each in action_holders(strip.id_data)[1:] if strip in list(each.strips)), None)
    return [strip, *(_with_metas(meta) if meta else ())]
