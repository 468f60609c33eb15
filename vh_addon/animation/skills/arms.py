"""Waving and pointing."""

import numpy as np

from ...base.arrays import Floats
from ...behaviour.entries.skills import POINT, WAVE
from ...character.skeleton import CHEST, SHOULDER, SIDES, Poses
from ...maths.filters import smooth
from ...maths.rotations import Y, from_axis_angle, from_euler, inverse, normalise, rotate
from ..limbs import BACK, UP
from .arm import Arm
from .context import SkillContext, pose_of
from .gaze import bearings
from .manner import fitted
from .pose_editor import arms_of, vectors
from .raising import Raising

_ACROSS, _OUT, _STEEPEST = np.radians([45, 115, 70])  # how far an arm points
_LOWEST, _HIGHEST = -0.25, 0.9  # arm lengths from the shoulder up to a waving wrist
_BRISKEST = 150.0  # degrees of a forearm's swing for each second that one wave takes
_LAG = 0.035  # seconds by which a hand trails its forearm


def _wave_arm(raising: Raising, arm: Arm, height: float, late: float) -> Floats:
    """Returns how far in the hand is, from -1 to 1."""
    manner, cycle = raising.manner, raising.context.gesture.numbers["cycle"]
    middle, slope, scatter = fitted("one_up")[:, :5]
    posture = middle + slope * height + scatter * [manner.signed(f"posture {number}") for number in range(5)]
    near = np.interp(height, (_LOWEST, 0.2), (0.5, 1))  # the recordings have no wave as small as the smallest
    upper = normalise(arm.way(near * posture[2], posture[3], posture[4]))
    lower = normalise(arm.way(0.5 * (posture[0] - posture[2]), 0.8 * (posture[1] - posture[3]), height - posture[4]))
    beats = [manner.beats(raising.late + late + lag) for lag in (0, _LAG)]
    inwards, trailing = -manner.sizes(beats[0]) * np.cos(2 * np.pi * np.array(beats))
    # Some wave from the wrist and some from the elbow, and a high arm swings from the shoulder too.
    swing = np.radians(min(manner.within("wave_swing")[0] * 0.8 * near, _BRISKEST * cycle)) / 2
    flap = np.radians(manner.between("flap", 16, 30)) - 0.3 * swing
    whole = np.clip(height - 0.1, 0.1, 0.55)

    def swung(way: Floats, radians: Floats) -> Floats:
        return rotate(from_axis_angle(Y, -arm.sign * radians), way)

    slant = (1 - 0.4 * whole) * swing * inwards
    wrist = arm.shoulder + arm.lengths[0] * swung(upper, whole * swing * inwards) + arm.lengths[1] * swung(lower, slant)
    wrist += np.outer(manner.wander("drift", raising.context.since / 1.2), arm.way(0.03, 0.04, 0.04) * arm.length)
    fingers = swung(normalise(lower + 0.8 * UP), slant + flap * trailing)
    palm = arm.way(manner.between("palm", -0.55, 0.05), 1)
    arm.hold_up(wrist, upper - lower + 0.2 * BACK, fingers, palm)
    return np.asarray(inwards)


@pose_of(WAVE)
def wave(context: SkillContext) -> Poses:
    raising, sides = Raising(context), arms_of(context)
    manner, both = raising.manner, len(sides) == 2
    size = manner.between("height", 0.45 * both, 1) * (1 - 0.4 * manner.frailty)
    height, (middle, slope, scatter) = _LOWEST + (_HIGHEST - _LOWEST) * size, fitted("one_up")[:, 5:]
    lean, tilt = middle + slope * height + 0.6 * scatter * [manner.signed(f"trunk {n}") for n in range(2)]
    for side in sides:
        sign, other = SIDES[side], both and side != manner.favoured
        inwards = _wave_arm(raising, raising.arms[side], height - 0.12 * other, 0.03 * other)
        share = (0.4 + 0.8 * size) / len(sides)
        raising.lean(-3 * size / len(sides), sign * share * (lean - 0.8 * inwards), sign * share * (0.8 * inwards - 4))
        raising.tilt_head(-4 * size / len(sides), sign * share * (0.7 * tilt - lean), sign * share * 4)
    if len(sides) == 1:
        raising.give_at_the_knees(0, SIDES[sides[0]] * size * manner.between("hips", 0, 0.045))
    raising.sway(0.35)
    raising.finish(sides)
    return raising.editor.poses


@pose_of(POINT)
def point(context: SkillContext) -> Poses:
    raising, sides = Raising(context), arms_of(context)
    manner, editor = raising.manner, raising.editor
    keen = manner.share("keenness")
    raising.lean(6 * keen - 1, 0, -12 * keen * SIDES[sides].sum())
    raising.sway(0.25)
    joints, to_chest = editor.joints, inverse(editor.rotation(CHEST))
    for side in sides:
        arm, sign = raising.arms[side], SIDES[side]
        yaw, pitch = bearings(context, rotate(to_chest, context.target - joints[:, SHOULDER[side]]))
        yaw = sign * smooth(np.clip(sign * yaw, -_ACROSS, _OUT), 0.35 * context.fps)
        aim = from_euler(pitch.clip(-_STEEPEST, _STEEPEST), 0, yaw)
        way, roll = rotate(aim, vectors(1)), manner.between("roll", 0.2, 1.4)
        hand = arm.hand(way, rotate(aim, arm.way(-np.cos(roll), 0, -np.sin(roll))))
        arm.place(way * arm.length * (0.88 + 0.16 * keen), rotate(aim, arm.way(0.3 + 0.4 * roll, 0, -1)), hand, True)
    raising.finish(sides)
    return editor.poses
