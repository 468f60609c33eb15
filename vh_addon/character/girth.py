"""How far a character's skin reaches round its trunk and limbs, so that hands can rest on it and keep out of it."""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..jit.kernel import inner
from .skeleton import CHEST, COLLAR, ELBOW, HEAD, HIP, KNEE, NECK, PELVIS, RIBS, SHOULDER, WAIST, WRIST

_LEVELS, _BEARINGS = 72, 24
_ANGLES = np.arange(_BEARINGS) * math.tau / _BEARINGS
_WAYS = np.column_stack([np.sin(_ANGLES), -np.cos(_ANGLES)])
_SLOPES = np.tan(np.radians(np.linspace(-80, 80, 17)))
# Each is taken to be convex. They overlap, as the skin of one joint alone has a ragged edge.
_PARTS = ((*HIP, PELVIS), (PELVIS, WAIST), (WAIST, RIBS), (RIBS, CHEST, *COLLAR), (NECK,), (HEAD,))
_MOST_POINTS = 1500  # of one part


class Girth(NamedTuple):
    """In the neutral pose, in metres. A bearing is radians round an upright axis, from the front towards the left."""

    radii: Floats  # (levels, bearings): from the axis to the skin of thighs, trunk and head, with no hollows
    axis: float  # its y
    bottom: float  # the z of the first level, at the knees
    top: float  # and of the last, at the crown
    chin: float  # its z
    upper_arm: float  # radii
    forearm: float
    thigh: float
    hand: float  # from the wrist to the fingertips

    def scaled(self, scale: float) -> "Girth":
        """Return the girth of a body `scale` times as large."""
        return Girth(self.radii * scale, *(float(length * scale) for length in self[1:]))

    def radius(self, height: float, bearing: float) -> float:
        """Return how far the skin is from the axis."""
        return float(radius_at.py_func(self, height, bearing))  # type: ignore[attr-defined]

    def point(self, height: float, bearing: float, gap: float = 0) -> Floats:
        """Return the point that is `gap` outside the skin."""
        far = self.radius(height, bearing) + gap
        return np.array([far * math.sin(bearing), self.axis - far * math.cos(bearing), height])


@inner
def radius_at(girth: Girth, height: float, bearing: float) -> float:
    """Return how far the skin is from the axis, for kernels. Above the crown and below the knees it is as at them."""
    level = min(max((height - girth.bottom) / (girth.top - girth.bottom) * (_LEVELS - 1), 0.0), _LEVELS - 1.001)
    turn = (bearing / math.tau + 2) * _BEARINGS
    row, one, other = int(level), int(turn) % _BEARINGS, (int(turn) + 1) % _BEARINGS
    up, round_ = level - row, turn - int(turn)
    below = girth.radii[row, one] * (1 - round_) + girth.radii[row, other] * round_
    above = girth.radii[row + 1, one] * (1 - round_) + girth.radii[row + 1, other] * round_
    return float(below + up * (above - below))


def measure_girth(joints: Floats, points: Floats, carriers: Ints, height: float) -> Girth:
    """Measure a skin's (n, 3) points, each of which one of the (JOINTS, 3) `joints` carries, in the neutral pose."""
    axis, bottom = float(joints[: HEAD + 1, 1].mean()), float(joints[KNEE, 2].mean())
    levels, reach = np.linspace(bottom, height, _LEVELS), np.full((_LEVELS, _BEARINGS), -np.inf)
    for part in _PARTS:
        if len(own := points[np.isin(carriers, part)] - (0, axis, 0)):
            reach = np.maximum(reach, _outline(own[:: 1 + len(own) // _MOST_POINTS], levels))
    # A mesh of few faces has no points between its parts, and a skeleton has none at all.
    known = np.isfinite(reach[:, 0])
    if known.any():
        reach = np.column_stack([np.interp(levels, levels[known], way[known]) for way in reach.T])
    facing = np.maximum(_WAYS @ _WAYS.T, 1e-6)
    radii = (np.maximum(reach, 0.02 * height)[:, None] / facing).min(axis=2)

    face = points[(carriers == HEAD) & (points[:, 1] < joints[HEAD, 1])]
    face = face[face[:, 1] <= 0.45 * joints[HEAD, 1] + 0.55 * face[:, 1].min(initial=joints[HEAD, 1])]
    chin = max(face[:, 2].min() if len(face) else joints[HEAD, 2], joints[SHOULDER, 2].mean() + 0.01 * height)
    upper_arm, forearm, thigh = (_thickness(joints, points, carriers, limb) for limb in (SHOULDER, ELBOW, HIP))
    beyond = joints[WRIST[0], 2] - points[np.isin(carriers, (ELBOW[0], WRIST[0])), 2]
    usual = 0.7 * (joints[ELBOW[0], 2] - joints[WRIST[0], 2])
    hand = np.clip(beyond.max(initial=0), 0.6 * usual, 1.6 * usual)  # the rest is something that it holds
    return Girth(radii, *map(float, (axis, bottom, height, min(chin, 0.99 * height), upper_arm, forearm, thigh, hand)))


def _outline(points: Floats, levels: Floats) -> Floats:
    """How far the points' convex hull goes each way on each level, or -inf on a level that misses it."""
    heights, along = points[:, 2], points[:, :2] @ _WAYS.T
    tangents = np.array([(along - slope * heights[:, None]).max(axis=0) for slope in _SLOPES])
    reach = (tangents + np.multiply.outer(levels, _SLOPES)[..., None]).min(axis=1)
    return np.where(((levels >= heights.min()) & (levels <= heights.max()))[:, None], reach, -np.inf)


def _thickness(joints: Floats, points: Floats, carriers: Ints, limb: Ints) -> float:
    top, end = joints[limb[0]], joints[limb[0] + 1]
    fars = np.hypot(*(points[(carriers == limb[0]) & (points[:, 2] >= end[2])] - top)[:, :2].T)
    # Points crowd in towards the bone at each end.
    return float(0.92 * np.percentile(fars, 75) if len(fars) else 0.15 * (top[2] - end[2]))
