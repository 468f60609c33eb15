"""The underside of a foot, and how it rolls on the ground without slipping.

Points are measured from the footprint: the spot of ground under the ankle when the foot lies flat.
"""

import math
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, for_kernel
from ..jit.kernel import inner, kernel
from ..maths.rotations import IDENTITY, compose, rotate, shortest_arc

_PITCHES = np.radians(np.arange(-90.0, 181.0))
_FLAT = 90  # the index of no pitch
_SLOPES = np.linspace(-1, 1, 17)
_LEAST_TILT = np.radians(2.5)


class Sole(NamedTuple):
    outline: Floats  # (4, 2, 2): x and y of the right and left edges, at the heel, arch, ball and tip
    ankle: float  # height
    ball: Floats  # y and z of the joint on which the heel rises; the ankle itself where toes do not bend
    bends: bool
    heel_roll: Floats  # (_PITCHES, 2): y and z of the ankle as the whole foot rolls
    toe_roll: Floats  # the same for the ball, as the toes roll

    @property
    def length(self) -> float:
        return float(self.outline[0, 0, 1] - self.outline[-1, 0, 1])

    def scaled(self, scale: float) -> "Sole":
        outline, ankle, ball, bends, heel_roll, toe_roll = self
        return Sole(outline * scale, ankle * scale, ball * scale, bends, heel_roll * scale, toe_roll * scale)

    def toe_pitch(self, pitch: Floats, wanted: Floats) -> Floats:
        """Return the toes' nearest pitch to `wanted`, in radians: they bend only upwards, while the heel is up."""
        return np.minimum(np.maximum(wanted, 0), pitch) if self.bends else pitch

    def ankle_at(self, pitch: Floats, toe_pitch: Floats) -> Floats:
        """Return the ankle, as (n, 3) metres from the footprint, of a foot on the ground at (n,) radians of pitch."""
        ankles = np.zeros((len(pitch), 3))
        _roll(self, for_kernel(pitch), for_kernel(toe_pitch), ankles)
        return ankles


@inner
def _read(roll: Floats, pitch: float) -> tuple[float, float]:
    at = min(max(math.degrees(pitch) + _FLAT, 0.0), len(roll) - 1.0)
    row = min(int(at), len(roll) - 2) if at > 0 else 0
    back, up, weight = roll[row, 0], roll[row, 1], at - row
    return back + weight * (roll[row + 1, 0] - back), up + weight * (roll[row + 1, 1] - up)


@inner
def rolled(sole: Sole, pitch: float, toe_pitch: float) -> tuple[float, float]:
    """Return the ankle's y and z, in metres from the footprint, at these radians: `Sole.ankle_at` for kernels."""
    if pitch <= 0:
        return _read(sole.heel_roll, pitch)
    back, up, cos, sin = -sole.ball[0], sole.ankle - sole.ball[1], math.cos(pitch), math.sin(pitch)
    ball = _read(sole.toe_roll, toe_pitch)
    return ball[0] + back * cos - up * sin, ball[1] + back * sin + up * cos


@kernel
def _roll(sole: Sole, pitches: Floats, toe_pitches: Floats, ankles: Floats) -> None:
    for at in range(len(pitches)):
        ankles[at, 1], ankles[at, 2] = rolled(sole, pitches[at], toe_pitches[at])


def level(foot: Floats) -> Floats:
    """The rotation that lays (n, 3) points of a foot on their sole; none for a foot that stands well as it is."""
    length = np.ptp(foot[:, :2], axis=0).max()
    rotation, points = IDENTITY, foot[:: 1 + len(foot) // 3000]
    for most_pitch, most_roll in ((1.2, 0.5), (0.2, 0.2), (0.03, 0.03)):
        # Dropped on the floor, it would settle on the plane that passes highest under the middle of its underside.
        rotated = rotate(rotation, points)
        rotated = rotated - (rotated.min(axis=0) + rotated.max(axis=0)) / 2
        slopes = np.stack(np.meshgrid(_SLOPES * most_roll, _SLOPES * most_pitch), axis=-1).reshape(-1, 2)
        under = (rotated[:, 2] - slopes @ rotated[:, :2].T).min(axis=1)
        best = (under - 0.01 * length * np.abs(slopes).sum(axis=1)).argmax()
        rotation = compose(shortest_arc(np.append(-slopes[best], 1), np.array([0.0, 0, 1])), rotation)
    return rotation if abs(rotation[0]) < np.cos(_LEAST_TILT / 2) else IDENTITY


def _rolling(points: Floats, joint: Floats) -> Floats:
    """The path of a joint as rigid (y, z) points roll: each turn about the contact moves it on by its height."""
    back, up = (points - joint).T
    heights = -(np.outer(np.sin(_PITCHES), back) + np.outer(np.cos(_PITCHES), up)).min(axis=1)
    travel = np.concatenate([[0], np.cumsum((heights[1:] + heights[:-1]) / 2 * np.diff(_PITCHES))])
    return np.stack([joint[0] - (travel - travel[_FLAT]), heights - heights[_FLAT] + joint[1]], axis=1)


def measure_sole(foot: Floats, toes: Floats, ankle: float, ball: Floats) -> Sole:
    """Measure a sole from the (n, 3) skin that the ankle and the ball carry, with its lowest point at z = 0."""
    skin, ankle, ball = for_kernel(np.concatenate([foot, toes])), float(ankle), for_kernel(ball)
    low = skin[skin[:, 2] <= 0.2 * np.ptp(skin[:, 1])]
    (right, tip), (left, heel) = low[:, :2].min(axis=0), low[:, :2].max(axis=0)
    outline = np.array([[(x, heel + along * (tip - heel)) for x in (right, left)] for along in (0, 0.36, 0.72, 1)])
    heel_roll = _rolling(skin[:, 1:], np.array([0, ankle]))
    if len(toes) and len(foot):
        bending = Sole(outline, ankle, ball[1:], True, heel_roll, _rolling(toes[:, 1:], ball[1:]))
        # Toes bear the weight only if they touch the ground, and the rest of the foot then stays above it.
        pitch, length = np.radians([20.0, 45.0]), heel - tip
        touching = _rolling(foot[:, 1:], np.array([0, ankle]))[_FLAT + np.array([20, 45]), 1]
        lowest = bending.ankle_at(pitch, 0 * pitch)[:, 2] - touching
        if toes[:, 2].min() < 0.03 * length and lowest.min() > -0.04 * length:
            return bending
    return Sole(outline, ankle, np.array([0, ankle]), False, heel_roll, heel_roll)
