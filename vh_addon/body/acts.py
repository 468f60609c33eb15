"""A clip that is played as it is, such as a wave: stood on the spot, on the floor, and facing forwards."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .clips.loops import closed
from .clips.retarget import Motion
from .clips.strides import headings
from .curves import blur, ease
from .layers import is_closed
from .planting import sole_points
from .rotations import X, Z, about, compose, continuous, inverse, rotate, unit
from .skeleton import ANKLE, BALL, Body, Poses, joint_positions

_ROAMING = 0.6  # of a leg's length; a clip that strays further has its travel taken out
_TOUCHING, _CLEAR = 0.02, 0.08  # of a leg's length: a sole that is lower than the first is on the ground
_KEYED, _CAPTURED = 0.035, 0.06  # seconds of smoothing each way; a densely sampled capture trembles
_CAPTURE_RATE = 90  # samples a second


@dataclass(frozen=True, eq=False)
class Act:
    seconds: float
    loops: bool
    pelvis: Floats  # (samples, 3)
    turns: Floats  # (samples, joints and then extra bones, 4)
    feet: Floats  # (samples, 2, 3): each ankle's x and y, and its sole's height


def make_act(body: Body, motion: Motion) -> Act:
    pelvis, turns = motion.poses.pelvis.copy(), motion.poses.turns.copy()
    count, leg = len(pelvis), body.leg_length
    # A character's own clip may stand side-on by design; a captured one just faces wherever it was filmed.
    facing = (float(np.median(headings(motion.poses))) + np.pi) % (2 * np.pi) - np.pi
    if not (motion.own and abs(facing) < 1.1):
        pelvis, turns = rotate(about(Z, -facing), pelvis), compose(about(Z, -facing), turns)
    if np.ptp(pelvis[:, :2], axis=0).max() > _ROAMING * leg:
        spare = round(motion.rate)
        onward = np.pad(pelvis[:, :2], ((spare, spare), (0, 0)), "reflect", reflect_type="odd")
        pelvis[:, :2] -= blur(onward, 0.5 * motion.rate)[spare : spare + count]
    joints = joint_positions(body.joints, Poses(pelvis, turns))
    feet = joints[:, ANKLE]
    for side in range(2):
        if not motion.own:
            turns[:, ANKLE[side]], turns[:, BALL[side]] = _flat_foot(
                body, side, feet[:, side, 2], turns[:, ANKLE[side]]
            )
        sole = sole_points(body.soles[side], turns[:, ANKLE[side]], turns[:, BALL[side]])
        feet[:, side, 2] += sole[..., 2].min(axis=1)
    middle = np.median(feet[..., :2].mean(axis=1), axis=0)
    keeps_place = motion.own and np.hypot(*middle) < _ROAMING * leg  # so that its clips still join up
    shift = np.append(middle * (not keeps_place), np.percentile(feet[..., 2].min(axis=1), 20))
    pelvis, feet = pelvis - shift, feet - shift
    if not motion.own:  # its soles are a guess, so one that hovers is taken to bear the weight
        lowest = feet[..., 2].min(axis=1, keepdims=True)
        feet[..., 2] -= lowest * ease((2 * _CLEAR - lowest / leg) / _CLEAR)
    feet[..., 2] *= ease((feet[..., 2] / leg - _TOUCHING) / (_CLEAR - _TOUCHING))

    loops = is_closed(joints - joints[:, :1] * (1, 1, 0), motion.rate)
    parts = [pelvis, continuous(np.concatenate([turns, motion.extras], axis=1)), feet]
    pelvis, turns, feet = (_smoothed(part, motion.rate, loops) for part in parts)
    feet[..., 2] = np.maximum(feet[..., 2], 0)
    return Act((count - 1) / motion.rate, loops, pelvis, unit(turns), feet)


def _smoothed(values: Floats, rate: float, loops: bool) -> Floats:
    count, half = len(values), rate * (_CAPTURED if rate >= _CAPTURE_RATE else _KEYED)
    if not loops:
        return blur(values, half)
    # A turn that ends with the other sign has gone right round, which is closed already.
    if values.shape[-1] == 4 and ((values[0] * values[-1]).sum(axis=-1) < 0).any():
        return values
    ring = closed(values, 0, count - 1, count)[:-1]
    return blur(np.concatenate([ring] * 3), half)[count - 1 : 2 * count - 1]


def _flat_foot(body: Body, side: int, heights: Floats, turns: Floats) -> tuple[Floats, Floats]:
    """The foot's and the toes' turns. Another skeleton has no sole, so its foot is taken to be flat while lowest."""
    low = heights <= np.percentile(heights, 40)
    ups = rotate(inverse(turns[low]), np.array([0.0, 0, 1]))
    up = unit(np.median(ups, axis=0))
    turns = compose(turns, unit(np.array([1 + up[2], -up[1], up[0], 0])))
    ahead = rotate(turns, np.array([0.0, -1, 0]))
    bend = np.clip(np.arcsin(np.clip(-ahead[:, 2], -1, 1)), 0, 0.5) * body.soles[side].bends
    return turns, compose(turns, about(X, -bend))
