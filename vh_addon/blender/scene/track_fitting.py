"""The upright box or post that holds an object's recorded points."""

import itertools
import math
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...base.arrays import Flags, Floats
from ...world.geometry.scenery import ObjectTrack
from ..utils.evaluation import transform
from .sampling import ObjectSamples

_LEVEL = 0.7  # the sine of the steepest tilt at which an axis still says where an object points
_SWING = 0.5  # seconds each way over which a body's swinging limbs are evened out
_TRAVELLING = 0.25  # m/s
_CUBE = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))


def box_track(name: str, times: Floats, matrices: Floats, parts: list[ObjectSamples]) -> ObjectTrack:
    points, present = _gather(parts, len(times))
    return _box(name, times, matrices, _yaws(times, matrices), points, present)


def body_track(name: str, times: Floats, matrices: Floats, parts: list[ObjectSamples]) -> ObjectTrack:
    """Fit a post round a rigged body, which neither sways nor swells with each stride."""
    points, present = _gather(parts, len(times))
    low, high, spread = points.min(axis=1), points.max(axis=1), round(_SWING / (times[1] - times[0]))
    middles = _smooth((low + high)[:, :2] / 2, spread)
    widths = 2 * _running_max(np.linalg.norm(points[..., :2] - middles[:, None], axis=2).max(axis=1), spread)
    bottoms, tops = -_running_max(-low[:, 2], spread // 2), _running_max(high[:, 2], spread // 2)
    yaws = _facing_travel(times, middles, _yaws(times, matrices) - math.pi / 2)  # characters are modelled facing -Y
    centres, sizes = np.column_stack([middles, bottoms]), np.column_stack([widths, widths, tops - bottoms])
    return ObjectTrack(name, times, centres, yaws, sizes, present, round=True)


def marker_track(name: str, times: Floats, matrices: Floats, reach: float = 0.0, is_ball: bool = False) -> ObjectTrack:
    """Fit an object with no mesh, drawn as a cube or ball that reaches so far in its own space."""
    matrices = _rows(matrices, len(times))
    corners = transform(matrices, reach * _CUBE)
    if is_ball:
        radii = reach * np.linalg.norm(matrices[:, :3, :3], axis=2)
        radii[:, :2] = radii[:, :2].max(axis=1, keepdims=True)
        corners = matrices[:, None, :3, 3] + radii[:, None] * _CUBE
    yaws, present = _yaws(times, matrices), np.ones(len(times), np.bool_)
    track = _box(name, times, matrices, 0 * yaws if is_ball else yaws, corners, present)
    return replace(track, yaws=yaws, round=is_ball, solid=False)


def view_track(name: str, times: Floats, matrices: Floats) -> ObjectTrack:
    """Follow a camera or a light, facing where it looks. Straight down, that is the top of its picture."""
    matrices = _rows(matrices, len(times))
    ahead, up = -matrices[:, :3, 2], matrices[:, :3, 1]
    is_plumb = np.hypot(*ahead[:, :2].T) < 1e-3 * np.abs(ahead[:, 2])
    x, y, _ = np.where(is_plumb[:, None], up, ahead).T
    return replace(marker_track(name, times, matrices), yaws=np.unwrap(np.arctan2(y, x)))


def _rows(values: Floats, count: int) -> Floats:
    return np.broadcast_to(values, (count, *values.shape[1:]))


def _gather(parts: list[ObjectSamples], count: int) -> tuple[Floats, Flags]:
    """Return (samples, n, 3) points, and whether any show. Those of a hidden part are moved onto one that shows."""
    points = np.concatenate([_rows(part.points, count) for part in parts], axis=1)
    shown = np.column_stack([np.broadcast_to(part.shown, count) for part in parts])
    shown = np.repeat(shown, [part.shape.shape[1] for part in parts if part.shape is not None], axis=1)
    present = shown.any(axis=1)
    showing = points[np.arange(count), shown.argmax(axis=1)]
    points = np.where((shown | ~present[:, None])[..., None], points, showing[:, None])
    return points, present & (np.ptp(points, axis=1).max(axis=1) > 1e-4)


def _box(name: str, times: Floats, matrices: Floats, yaws: Floats, points: Floats, present: Flags) -> ObjectTrack:
    axes = np.tile(np.eye(3), (len(times), 1, 1))
    axes[:, 0, 0] = axes[:, 1, 1] = np.cos(yaws)
    axes[:, 1, 0], axes[:, 0, 1] = np.sin(yaws), -np.sin(yaws)
    origins = matrices[:, :3, 3]
    local = (points - origins[:, None]) @ axes
    low, high = local.min(axis=1), local.max(axis=1)
    underside = np.column_stack([(low + high)[:, :2] / 2, low[:, 2]])
    centres, (along, across, _) = origins + (axes @ underside[..., None])[..., 0], underside[0].tolist()
    return ObjectTrack(name, times, centres, yaws, high - low, present, pivot=(-along, -across))


def _yaws(times: Floats, matrices: Floats) -> Floats:
    """Return the yaw of the X axis, or else that square to an axis that does stay level, such as a wheel's axle."""
    matrices = _rows(matrices, len(times))
    for axis in range(3):
        x, y, z = matrices[:, :3, axis].T
        lengths = np.sqrt(x * x + y * y + z * z)
        sized = lengths > 1e-9
        if sized.any() and (np.abs(z) <= _LEVEL * lengths).all():
            yaws = np.unwrap(np.arctan2(y, x)[sized]) - (math.pi / 2 if axis else 0)
            return np.interp(times, times[sized], yaws)
    return _facing_travel(times, matrices[:, :2, 3], np.zeros(len(times)))


def _facing_travel(times: Floats, path: Floats, own: Floats) -> Floats:
    """Return the yaw of the direction of travel. At rest, it changes as `own` does."""
    x, y = np.gradient(path, times, axis=0).T
    going = np.flatnonzero(np.hypot(x, y) > _TRAVELLING)
    if not len(going):
        return own
    offsets = np.unwrap((np.arctan2(y, x) - own)[going])
    latest = np.maximum(np.searchsorted(going, np.arange(len(times)), side="right") - 1, 0)
    return own + _smooth(offsets[latest], round(_SWING / 2 / (times[1] - times[0])))


def _smooth(values: Floats, spread: int) -> Floats:
    """A bell-shaped mean over `spread` samples each way, which leaves steady travel as it is."""
    padded = np.pad(values, [(spread, spread)] + [(0, 0)] * (values.ndim - 1), "reflect", reflect_type="odd")
    bell = np.hanning(2 * spread + 3)[1:-1]
    return sliding_window_view(padded, len(bell), axis=0) @ (bell / bell.sum())


def _running_max(values: Floats, spread: int) -> Floats:
    """A smooth curve that is nowhere below the values."""
    width = 2 * spread + 1
    highest = sliding_window_view(np.pad(values, 2 * spread, "edge"), width).max(axis=1)
    return sliding_window_view(highest, width).mean(axis=1)
