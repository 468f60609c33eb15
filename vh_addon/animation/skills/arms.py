"""Waving, cheering, clapping, pointing and talking."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import CHEER, CLAP, POINT, TALK, WAVE
from ...character.skeleton import CHEST, COLLAR, ELBOW, HEAD, SHOULDER, SIDES, WRIST, Poses
from ...maths.filters import monotone_curve, smooth, smoothstep
from ...maths.rotations import X, Z, compose, from_axis_angle, from_euler, inverse, rotate
from .context import LayerOrder, SkillContext, pose_of
from .gaze import bearings
from .pose_editor import PoseEditor, arms_of, vectors

_ACROSS, _OUT, _STEEPEST = np.radians([45, 115, 70])  # how far an arm points
_BEAT, _PHRASE = 0.42, 1.5  # seconds between a speaker's stresses, and between changes of the hands


def _swing(context: SkillContext, late: float = 0) -> Floats:
    """From 0 to 1 and back in each round."""
    return (1 - np.cos(2 * np.pi * context.rounds(late))) / 2


def _arm_length(context: SkillContext) -> float:
    return float(np.linalg.norm(context.body.joints[SHOULDER[0]] - context.body.joints[WRIST[0]]))


@pose_of(WAVE)
def wave(context: SkillContext) -> Poses:
    editor, out, (bend, side, twist) = PoseEditor(context), _swing(context), WAVE.arm["shoulder"]
    for arm in arms_of(context):
        editor.set(COLLAR[arm], side=7)
        editor.set(SHOULDER[arm], bend, side + 4 - 8 * out, twist)
        editor.set(ELBOW[arm], WAVE.arm["elbow"][0] - 42 * out - 30 * context.body.stubbiness)
        editor.set(WRIST[arm], 10 - 26 * _swing(context, 0.05), 8, -10)
        editor.curve_spine(side=-2.5 * SIDES[arm])
        editor.add(HEAD, -2, 4 * SIDES[arm])
    return editor.poses


@pose_of(CHEER)
def cheer(context: SkillContext) -> Poses:
    editor, up, (bend, side, twist) = PoseEditor(context), _swing(context), CHEER.arm["shoulder"]
    for arm in range(2):
        editor.set(COLLAR[arm], side=8 + 10 * up)
        editor.set(SHOULDER[arm], bend, side - 8 - 44 * (1 - up) - 25 * context.body.stubbiness, twist)
        editor.set(ELBOW[arm], CHEER.arm["elbow"][0] - 60 * up)
        editor.set(WRIST[arm], twist=15)
    editor.curve_spine(-2 - 7 * up)
    editor.add(HEAD, -6 - 6 * up)
    return editor.poses


@pose_of(CLAP)
def clap(context: SkillContext) -> Poses:
    editor, length = PoseEditor(context), _arm_length(context)
    apart = np.abs(np.cos(np.pi * context.rounds())) ** 1.4
    editor.curve_spine(2 - apart)
    chest, middle = editor.rotation(CHEST), editor.joints[:, SHOULDER].mean(axis=1)
    half_width = abs(context.body.joints[SHOULDER[0], 0])
    ahead = np.sqrt(max(min(0.56 * length + 0.03, 0.9 * length) ** 2 - 0.1 * half_width**2, 0.01))
    for arm, sign in enumerate(SIDES):
        wrist = middle + rotate(chest, vectors(ahead, sign * length * (0.04 + 0.22 * apart), -0.36 * length))
        editor.reach(arm, wrist, rotate(chest, vectors(-0.3, 0.6 * sign, -1)))
        opening = from_axis_angle(Z, sign * (0.3 * apart - 0.04))
        editor.aim(WRIST[arm], compose(chest, opening, from_axis_angle(X, -2.15)))
    return editor.poses


@pose_of(POINT)
def point(context: SkillContext) -> Poses:
    editor, joints, chest = PoseEditor(context), context.joints, context.poses.rotations[:, CHEST]
    for arm in arms_of(context):
        sign = SIDES[arm]
        yaw, pitch = bearings(context, rotate(inverse(chest), context.target - joints[:, SHOULDER[arm]]))
        yaw = sign * smooth(np.clip(sign * yaw, -_ACROSS, _OUT), 0.35 * context.fps)
        way = compose(chest, from_euler(pitch.clip(-_STEEPEST, _STEEPEST), 0, yaw))
        wrist = joints[:, SHOULDER[arm]] + rotate(way, vectors(0.985 * _arm_length(context)))
        editor.reach(arm, wrist, rotate(way, vectors(0, 0.6 * sign, -1)))
        editor.aim(WRIST[arm], compose(way, from_axis_angle(X, -np.pi / 2), from_axis_angle(Z, -sign * 0.8)))
    return editor.poses


def _noise(context: SkillContext, seconds: float, series: int) -> Floats:
    """Smooth noise from 0 to 1, with a new value about so often. Each gesture has its own."""
    draws = np.random.default_rng([series, int(context.variation * 1e6), int(context.gesture.start * 100)])
    gaps, values = draws.random((int((context.lasts + 2) / seconds / 0.6) + 2, 2)).T
    times = np.cumsum(np.append(0, seconds * (0.6 + 0.8 * gaps[1:])))
    return monotone_curve(dict(zip(times.tolist(), values.tolist())), np.minimum(context.since, times[-1]))


@pose_of(TALK, order=LayerOrder.TALK)
def talk(context: SkillContext) -> Poses:
    editor, beat = PoseEditor(context), smooth(_noise(context, _BEAT, 0) - 0.5, 0.05 * context.fps)
    leading, spread = _noise(context, _PHRASE, 1), np.degrees(context.body.arm_spread)
    for arm, lead in enumerate((1 - leading, leading)):
        busy, wide = 0.35 + 0.65 * smoothstep(1.6 * lead), _noise(context, 0.9, 2 + arm)
        editor.set(SHOULDER[arm], 14.0 * busy - 6.0 * beat * busy, spread + 3 + 8 * wide * busy, 45 * wide * busy - 24)
        editor.set(ELBOW[arm], 42.0 + busy * (46.0 - 38.0 * beat))
        editor.set(WRIST[arm], -18.0 * beat * busy, 12.0 * busy, 65.0 * busy * (0.3 + 0.7 * wide))
    editor.curve_spine(1 + 2.5 * beat, 0, 10 * (leading - 0.5))
    editor.add(HEAD, 9 * beat, 9 * (_noise(context, 1.2, 4) - 0.5))
    return editor.poses
