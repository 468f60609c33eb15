"""Recorded strides as the model's vectors."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import CHEST, ELBOW, HEAD, SHOULDER, SIDES, WAIST, Body
from ...maths.filters import smoothstep
from ...maths.rotations import X, Z, compose, inverse, normalise, rotate, shortest_arc
from ..clips.cycle_fitting import make_cycle
from ..clips.retarget import AnimationClip, Capture, for_body
from ..clips.strides import Stride, every_stride
from ..limbs import UP
from ..locomotion import cycles
from ..locomotion.cycles import PHASES, Cycle
from .gait_vector import LEAD, OFFSET, SIZE, TOE_OUT, parts_of, waves_at
from .trunk_angles import trunk_angles

_TO_WAVES = np.linalg.pinv(waves_at(PHASES[:-1]))
_FASTEST_WALK = 2.15  # m/s
_MOST_TURNING, _MOST_GAIN, _MOST_CLIMB = 0.3, 0.22, 0.05  # rad/s; of its speed; metres
_LEAN = (1, 1, 1, 1, 0.7, 0.4)  # each joint of the spine's part
# The pelvis's height at its highest, walking and running. Skeletons' own hip joints change it by centimetres.
_HIGHEST = (-0.012, -0.012)
_NEARER = 0.02  # of a step: that is higher than most skeletons walk, so a foot must land this much nearer
# When a walker's foot, and its toes, lie flat. Markers on a shoe never quite do.
_FLAT = smoothstep((PHASES[:, None] - 0.04) / 0.2) * smoothstep(((0.8, 1.08) - PHASES[:, None]) / (0.35, 0.15))
_FREE = smoothstep((0.5 - np.abs(PHASES - 1.5)) / 0.2)  # a foot gathers its speed, and loses it, in the air


class GaitExample(NamedTuple):
    """One steady, straight stride."""

    runs: bool
    speed: float
    motion: Floats  # (SIZE,)
    posture: Floats  # (SIZE,): what skeletons disagree on at rest, such as the neck's curve. The stride is their sum
    stride: Stride


def examples_in(capture: Capture, body: Body) -> list[GaitExample]:
    """Return the capture's steady, straight strides on the level. `body` is the average mannequin's."""
    clip, examples = for_body(capture, body), []
    for stride in every_stride(body, clip):
        walks = bool(np.hypot(*stride.travel) < _FASTEST_WALK)
        if _is_steady(clip, stride) and (cycle := make_cycle(body, clip, stride, walks)):
            runs = bool(cycle.timing[:, cycles.DUTY].mean() < 0.5)
            whole = _vector_of(cycle, runs)
            motion = _without_posture(whole, runs)
            examples.append(GaitExample(runs, cycle.speed, motion, whole - motion, stride))
    return examples


def _is_steady(clip: AnimationClip, stride: Stride) -> bool:
    at = np.round((stride.first + stride.seconds * np.linspace(0, 1, 3)) * clip.rate).astype(int)
    places = clip.poses.pelvis[np.minimum(at, len(clip.poses.pelvis) - 1)]
    first, second = np.linalg.norm(np.diff(places[:, :2], axis=0), axis=1)
    is_even = abs(first - second) < _MOST_GAIN * (first + second) / 2 + 0.05
    return bool(is_even and abs(stride.turning) < _MOST_TURNING and abs(places[2, 2] - places[0, 2]) < _MOST_CLIMB)


def pose_angles(rotations: Floats) -> Floats:
    """Return `trunk_angles` with each forearm's twist given to its wrist, where skeletons differ in placing it."""
    rotations = rotations.copy()
    forearms = rotate(compose(inverse(rotations[:, SHOULDER]), rotations[:, ELBOW]), UP)
    rotations[:, ELBOW] = compose(rotations[:, SHOULDER], shortest_arc(UP, normalise(forearms)))
    return trunk_angles(rotations)


def _vector_of(cycle: Cycle, runs: bool) -> Floats:
    vector = np.empty(SIZE)
    trunk, feet, timing = parts_of(vector)
    tables = np.concatenate([pose_angles(normalise(cycle.trunk)), cycle.pelvis[:, None]], axis=1)
    trunk[:], feet[:] = np.tensordot(_TO_WAVES, tables[:-1], 1), cycle.feet
    if not runs:
        feet[..., : cycles.TOE_PITCH + 1] *= 1 - _FLAT[:, None]
        gains = np.diff(feet[..., cycles.PROGRESS], axis=0, prepend=0).clip(0) * _FREE[:, None] ** 0.25
        feet[..., cycles.PROGRESS] = gains.cumsum(axis=0) / (gains.sum(axis=0) + 1e-9)
    feet[..., [cycles.ASIDE, cycles.YAW, cycles.ROLL]] *= _FREE[:, None, None]
    seconds, duty, lead, x, _, yaw = cycle.timing.T
    timing[:] = np.column_stack([np.log(seconds), duty, lead, SIDES * x, SIDES * yaw])
    return vector


def plain_pose(poses: Floats) -> Floats:
    """Return (…, TRUNK + 1, 3) mean angles and offsets with only what skeletons agree on: the lean, and the arms."""
    plain = np.zeros(poses.shape)
    plain[..., : HEAD + 1, X] = poses[..., WAIST : CHEST + 1, X].mean(axis=-1, keepdims=True) * _LEAN
    plain[..., SHOULDER, :2], plain[..., ELBOW, X] = poses[..., SHOULDER, :2], poses[..., ELBOW, X]
    plain[..., OFFSET, :] = poses[..., OFFSET, :]
    return plain


def _without_posture(vector: Floats, runs: bool) -> Floats:
    motion = vector.copy()
    trunk, feet, timing = parts_of(motion)
    trunk[0] = plain_pose(trunk[0])
    feet[..., cycles.KNEE_YAW] -= feet[..., cycles.KNEE_YAW].mean(axis=0)
    timing[:, TOE_OUT] = 0
    trunk[0, OFFSET, Z] += _HIGHEST[runs] - trunk[0, OFFSET, Z] - np.hypot(*trunk[3:5, OFFSET, Z])
    timing[:, LEAD] -= 0 if runs else _NEARER
    return motion
