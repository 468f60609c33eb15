"""Feet that follow any targets without sliding: they stay put while down, and step when left too far behind."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, BALL, Body
from ...character.sole import Sole
from ...maths.filters import smoothstep
from ...maths.rotations import rotate

_STEP_SECONDS, _STEP_HEIGHT = 0.4, 0.055
# Metres behind its target: while that moves, rests, or is the gait's.
_TOO_FAR, _OUT_OF_PLACE, _HOME = 0.12, 0.04, 0.008
_TWIST = 0.2  # metres that count as much as a radian
_MOST_TWIST = 0.8  # radians; under a body that spins further, the foot pivots
_FURTHEST = 0.6  # of the leg's length from its target; a body that is thrown further drags the foot
_DOWN, _UP = 0.02, 0.045  # heights of a sole
_CATCHING_UP = 0.07  # seconds, in the air


class Aim(NamedTuple):
    """One foot's target on each frame."""

    ankle: Floats  # (frames, 2)
    yaw: Floats
    sole: Floats  # (frames, 8, 3), from the ankle
    height: Floats  # of the sole above the ground


class FootOffsets(NamedTuple):
    """What to add to the targets. Arrays are (2, frames, …)."""

    shift: Floats
    twist: Floats
    lift: Floats


def sole_points(sole: Sole, rotation: Floats, toe_rotation: Floats) -> Floats:
    """Return the sole's outline, from the ankle, as (samples, 8, 3)."""
    outline = np.insert(sole.outline.reshape(8, 2), 2, 0, axis=1)
    ball, joint = np.array([0, *sole.ball]), np.array([0, 0, sole.ankle])
    on_toes = (outline[:, 1] < ball[1])[:, None] & sole.bends
    carried = rotate(rotation[:, None], np.where(on_toes, ball, outline) - joint)
    return carried + rotate(toe_rotation[:, None], (outline - ball) * on_toes)


def posed_sole(body: Body, side: int, rotations: Floats) -> Floats:
    """Return a sole's (samples, 8, 3) outline in metres from its ankle, for a `Poses`' rotations. Side 0 is left."""
    return sole_points(body.soles[side], rotations[:, ANKLE[side]], rotations[:, BALL[side]])


def bearing_moves(aim: Aim) -> tuple[Floats, Floats]:
    """Return the point of the sole that bears the weight, from the ankle and complex, before and after each move."""
    points = aim.sole[..., 0] + 1j * aim.sole[..., 1]
    bearing = np.exp((aim.sole[..., 2].min(axis=1, keepdims=True) - aim.sole[..., 2]) / 0.005)[1:]
    bearing /= bearing.sum(axis=1, keepdims=True)
    return (bearing * points[:-1]).sum(axis=1), (bearing * points[1:]).sum(axis=1)


def how_planted(heights: Floats, size: float) -> Floats:
    """Return 1 for a sole that is on the ground and 0 for one that is clear, of a body `size` times a person's."""
    return smoothstep((_UP - heights / size) / (_UP - _DOWN))


class _Foot:
    """Points on the ground are complex numbers."""

    def __init__(self, aim: Aim, size: float, leg: float) -> None:
        self.furthest = _FURTHEST * leg
        self.before, self.after = (part.tolist() for part in bearing_moves(aim))
        self.travel = np.diff(aim.ankle[:, 0] + 1j * aim.ankle[:, 1]).tolist()
        self.yaw_changes = np.diff(np.unwrap(aim.yaw)).tolist()
        self.down = how_planted(aim.height[1:], size).tolist()
        self.shift, self.twist, self.step = 0j, 0.0, 1.0

    @property
    def lag(self) -> float:
        return abs(self.shift) + _TWIST * abs(self.twist)

    def advance(self, frame: int, grip: float, dt: float) -> None:
        before, self.step = self.step, min(self.step + dt / _STEP_SECONDS, 1)
        held = grip * self.down[frame] * (1 - _ease(min(self.step, 1 - self.step) / 0.2))
        twist = min(max(self.twist - held * self.yaw_changes[frame], -_MOST_TWIST), _MOST_TWIST)
        rolled = self.after[frame] * cmath.exp(1j * twist) - self.before[frame] * cmath.exp(1j * self.twist)
        kept = math.exp(-(1 - self.down[frame]) * dt / _CATCHING_UP)
        if (left := 1 - _ease((before - 0.12) / 0.76)) > 0:
            kept *= (1 - _ease((self.step - 0.12) / 0.76)) / left
        self.shift, self.twist = (self.shift - held * (self.travel[frame] + rolled)) * kept, twist * kept
        self.shift *= min(self.furthest / (abs(self.shift) + 1e-12), 1)


def _ease(fraction: float) -> float:
    fraction = min(max(fraction, 0), 1)
    return fraction * fraction * (3 - 2 * fraction)


def hold_feet(aims: list[Aim], playing: Floats, still: Floats, size: float, leg: float, fps: float) -> FootOffsets:
    """Keep both feet from sliding. `playing` is the clips' weight on the legs; at 0, the targets are planted."""
    frames, feet = len(playing), [_Foot(aim, size, leg) for aim in aims]
    shift, twist, steps = np.zeros((2, frames), complex), np.zeros((2, frames)), np.ones((2, frames))
    gripping = np.maximum(playing[1:], playing[:-1]) > 1e-6
    for frame, (grip, stands) in enumerate(zip(gripping.tolist(), (still[1:] > 0.5).tolist())):
        if not grip and all(foot.lag < 1e-5 and foot.step == 1 for foot in feet):
            continue
        behind, other = sorted(feet, key=lambda foot: -foot.lag)
        resting = abs(behind.travel[frame]) * fps < 0.05
        limit = size * (_HOME if not grip else _OUT_OF_PLACE if resting else _TOO_FAR)
        supported = behind.step == 1 and other.step > 0.9 and min(behind.down[frame], other.down[frame]) > 0.5
        if behind.lag > limit and supported and stands:
            behind.step = 0
        for side, foot in enumerate(feet):
            foot.advance(frame, grip, 1 / fps)
            shift[side, frame + 1], twist[side, frame + 1], steps[side, frame + 1] = foot.shift, foot.twist, foot.step
    lift = size * _STEP_HEIGHT * np.sin(np.pi * steps) ** 2
    return FootOffsets(np.stack([shift.real, shift.imag], axis=-1), twist, lift)
