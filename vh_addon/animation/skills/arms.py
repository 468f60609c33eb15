"""Waving, cheering, clapping, pointing and talking."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import CHEER, CLAP, POINT, TALK, WAVE
from ...character.skeleton import CHEST, COLLAR, ELBOW, HEAD, SHOULDER, SIDES, WRIST, Poses
from ...maths.filters import monotone_curve, smooth, smoothstep
from ...maths.rotations import X, Z, compose, from_axis_angle, from_euler, inverse, rotate
from .context import Order, SkillContext, pose_of
from .gaze import bearings
from .pose_editor import PoseEditor, arms_of, vectors

_ACROSS, _OUT, _STEEPEST = np.radians([45, 115, 70])  # how far an arm points
_BEAT, _PHRASE = 0.42, 1.5  # seconds between a speaker's stresses, and between changes of the hands


def _swing(stage: SkillContext, late: float = 0) -> Floats:
    """From 0 to 1 and back in each round."""
    return (1 - np.cos(2 * np.pi * stage.rounds(late))) / 2


def _arm_length(stage: SkillContext) -> float:
    return float(np.linalg.norm(stage.body.joints[SHOULDER[0]] - stage.body.joints[WRIST[0]]))


@pose_of(WAVE)
def wave(stage: SkillContext) -> Poses:
    figure, out, (bend, side, twist) = PoseEditor(stage), _swing(stage), WAVE.arm["shoulder"]
    for arm in arms_of(stage):
        figure.set(COLLAR[arm], side=7)
        figure.set(SHOULDER[arm], bend, side + 4 - 8 * out, twist)
        figure.set(ELBOW[arm], WAVE.arm["elbow"][0] - 42 * out - 30 * stage.body.stubbiness)
        figure.set(WRIST[arm], 10 - 26 * _swing(stage, 0.05), 8, -10)
        figure.curve_spine(side=-2.5 * SIDES[arm])
        figure.add(HEAD, -2, 4 * SIDES[arm])
    return figure.poses


@pose_of(CHEER)
def cheer(stage: SkillContext) -> Poses:
    figure, up, (bend, side, twist) = PoseEditor(stage), _swing(stage), CHEER.arm["shoulder"]
    for arm in range(2):
        figure.set(COLLAR[arm], side=8 + 10 * up)
        figure.set(SHOULDER[arm], bend, side - 8 - 44 * (1 - up) - 25 * stage.body.stubbiness, twist)
        figure.set(ELBOW[arm], CHEER.arm["elbow"][0] - 60 * up)
        figure.set(WRIST[arm], twist=15)
    figure.curve_spine(-2 - 7 * up)
    figure.add(HEAD, -6 - 6 * up)
    return figure.poses


@pose_of(CLAP)
def clap(stage: SkillContext) -> Poses:
    figure, length = PoseEditor(stage), _arm_length(stage)
    apart = np.abs(np.cos(np.pi * stage.rounds())) ** 1.4
    figure.curve_spine(2 - apart)
    chest, middle = figure.rotate(CHEST), figure.joints[:, SHOULDER].mean(axis=1)
    half_width = abs(stage.body.joints[SHOULDER[0], 0])
    ahead = np.sqrt(max(min(0.56 * length + 0.03, 0.9 * length) ** 2 - 0.1 * half_width**2, 0.01))
    for arm, sign in enumerate(SIDES):
        wrist = middle + rotate(chest, vectors(ahead, sign * length * (0.04 + 0.22 * apart), -0.36 * length))
        figure.reach(arm, wrist, rotate(chest, vectors(-0.3, 0.6 * sign, -1)))
        figure.aim(
            WRIST[arm], compose(chest, from_axis_angle(Z, sign * (0.3 * apart - 0.04)), from_axis_angle(X, -2.15))
        )
    return figure.poses


@pose_of(POINT)
def point(stage: SkillContext) -> Poses:
    figure, joints, chest = PoseEditor(stage), stage.joints, stage.poses.rotations[:, CHEST]
    for arm in arms_of(stage):
        sign = SIDES[arm]
        yaw, pitch = bearings(stage, rotate(inverse(chest), stage.target - joints[:, SHOULDER[arm]]))
        yaw = sign * smooth(np.clip(sign * yaw, -_ACROSS, _OUT), 0.35 * stage.fps)
        way = compose(chest, from_euler(pitch.clip(-_STEEPEST, _STEEPEST), 0, yaw))
        wrist = joints[:, SHOULDER[arm]] + rotate(way, vectors(0.985 * _arm_length(stage)))
        figure.reach(arm, wrist, rotate(way, vectors(0, 0.6 * sign, -1)))
        figure.aim(WRIST[arm], compose(way, from_axis_angle(X, -np.pi / 2), from_axis_angle(Z, -sign * 0.8)))
    return figure.poses


def _wandering(stage: SkillContext, seconds: float, series: int) -> Floats:
    """Smooth chance from 0 to 1, with a new value about so often. Each gesture has its own."""
    draws = np.random.default_rng([series, int(stage.variation * 1e6), int(stage.gesture.start * 100)])
    gaps, values = draws.random((int((stage.lasts + 2) / seconds / 0.6) + 2, 2)).T
    times = np.cumsum(np.append(0, seconds * (0.6 + 0.8 * gaps[1:])))
    return monotone_curve(dict(zip(times.tolist(), values.tolist())), np.minimum(stage.since, times[-1]))


@pose_of(TALK, order=Order.TALK)
def talk(stage: SkillContext) -> Poses:
    figure, beat = PoseEditor(stage), smooth(_wandering(stage, _BEAT, 0) - 0.5, 0.05 * stage.fps)
    leading, spread = _wandering(stage, _PHRASE, 1), np.degrees(stage.body.arm_spread)
    for arm, share in enumerate((1 - leading, leading)):
        busy, wide = 0.35 + 0.65 * smoothstep(1.6 * share), _wandering(stage, 0.9, 2 + arm)
        figure.set(SHOULDER[arm], 14.0 * busy - 6.0 * beat * busy, spread + 3 + 8 * wide * busy, 45 * wide * busy - 24)
        figure.set(ELBOW[arm], 42.0 + busy * (46.0 - 38.0 * beat))
        figure.set(WRIST[arm], -18.0 * beat * busy, 12.0 * busy, 65.0 * busy * (0.3 + 0.7 * wide))
    figure.curve_spine(1 + 2.5 * beat, 0, 10 * (leading - 0.5))
    figure.add(HEAD, 9 * beat, 9 * (_wandering(stage, 1.2, 4) - 0.5))
    return figure.poses
