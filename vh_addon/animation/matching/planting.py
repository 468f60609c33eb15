"""Locking a played motion's feet on the real ground. Each stance gets one footprint, on which the sole rolls."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.skeleton import ANKLE, HIP, Body, Poses, joint_positions
from ...character.sole import Sole
from ...jit.kernel import kernel
from ...maths.filters import clamp, derivative, overacceleration_weight, running_max, smooth, smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, from_euler, normalise, rotate
from ...world.geometry.ground import Ground
from ..clips.contacts import FootTrace, as_played, trace_foot
from ..clips.root_motion import ball_prints, spans_of
from ..layers.foot_lock import sole_points
from ..locomotion import foot_placement
from ..locomotion.feet import Foot
from ..locomotion.foot_placement import RISE_X, YAW, lift_needed, set_down
from .database import reference_body

# Lengths are in legs, and times in seconds for a person's.
STEP_SECONDS, STEP_HEIGHT = 0.4, 0.05  # of a step that no take has
_BRIEFEST_SWING, _BRIEFEST_STANCE, _BOTH_DOWN = 0.15, 0.05, 0.035
_CENTRED_OVER = 0.75
_OUT_OF_PLACE, _TWIST = 0.13, 0.16  # the second counts as much as a radian
_FREE_TWIST = 0.3  # radians, beyond which a foot pivots
_FASTEST_WALK = 2.2  # legs a second
_SKIM, _CLEARANCE = 0.026, 0.014  # metres: a sole that travels lower than the first seems to slide


class Planted(NamedTuple):
    feet: list[Foot]
    pelvis: Floats  # (samples, 3), from the world's origin


@kernel
def _set_down(ground: Ground, outline: Floats, prints: Floats) -> None:
    points, level = np.empty(8), np.empty(6)
    for row in range(len(prints)):
        for column in range(6):
            level[column] = prints[row, column]
        facing = (np.sin(level[YAW]), -np.cos(level[YAW]))
        set_down(ground, outline, facing, 0.08, 1.0, level, points, prints[row])


def _steadied(contacts: Flags, walks: Flags, rate: float) -> Flags:
    """Without the flickers that cuts leave, and with a walker always on one foot."""
    down = contacts.copy()
    for own in down.T:
        for is_down, briefest in ((False, _BRIEFEST_SWING), (True, _BRIEFEST_STANCE)):
            for start, stop in spans_of(own == is_down).tolist():
                if stop - start < briefest * rate:
                    own[start:stop] = not is_down
    overlap = max(round(_BOTH_DOWN * rate), 1)
    for side in range(2):
        own, other = down[:, side], down[:, 1 - side]
        for lifts, lands in spans_of(~own).tolist():
            if lifts and walks[lifts] and not other[max(lifts - 2 * overlap, 0) : lifts + 1].all():
                since = max(lifts - 2 * overlap, 0)
                if (landing := since + int(other[since:lands].argmax())) > since and landing < lifts + 0.14 * rate:
                    middle = (lifts + landing) // 2
                    own[lifts : middle + overlap], other[max(middle - overlap, 0) : landing] = True, True
    return down


def _stances(down: Flags, side: int, spots: Floats, leg: float, rate: float) -> tuple[Floats, Flags]:
    """Rows of a foot's start, stop and (x, y, yaw), and where it takes a step of its own to keep up with `spots`."""
    stances, shuffling = [], np.zeros(len(down), np.bool_)
    step, window = round(STEP_SECONDS * rate), round(_CENTRED_OVER * rate)
    for start, stop in spans_of(down[:, side]).tolist():
        while True:
            spot, early, late = spots[start : min(stop, start + window)].mean(axis=0), start + step, stop - 2 * step
            if late <= early:
                break
            off = spots[early + step // 2 : late + step // 2] - spot
            is_left = np.hypot(off[:, 0], off[:, 1]) / leg + _TWIST * np.abs(off[:, 2]) > _OUT_OF_PLACE
            lifted = np.cumsum(~down[early - 2 : late + step + 2, 1 - side])
            due = is_left & (lifted[step + 4 :] == lifted[: -step - 4])
            if not due.any():
                break
            lifts = early + int(due.argmax())
            stances.append((start, lifts, *spot))
            start, down[lifts : lifts + step, side], shuffling[lifts : lifts + step] = lifts + step, False, True
        stances.append((start, stop, *spot))
    return np.array(stances or [(0, 1, *spots[0])]), shuffling


def _plant(
    ground: Ground, body: Body, side: int, foot: FootTrace, spots: Floats, floor: Floats, down: Flags, rate: float,
    calm: Floats, haste: float,
) -> Foot:  # fmt: skip
    """`spots` holds the x, y, yaw and height of the ball's print as played, and `floor` the path's height."""
    sole, samples, leg = body.soles[side], np.arange(len(spots)), body.leg_length
    stances, shuffling = _stances(down, side, spots[:, :3], leg, rate / haste)
    starts, lasts = stances[:, 0].astype(int), stances[:, 1].astype(int) - 1
    prints = np.zeros((len(stances), 6))
    prints[:, :2], prints[:, YAW] = stances[:, 2:4], stances[:, 4]
    prints[:, 2] = floor[np.minimum((starts + lasts) // 2, starts + round(0.4 * rate))]
    back = np.array([0, -sole.outline[2, 0, 1], 0])
    prints[:, :3] += rotate(from_axis_angle(Z, prints[:, YAW]), back)
    _set_down(ground, sole.outline, prints)
    prints[:, :3] -= rotate(_plane(prints[:, RISE_X:], prints[:, YAW]), back)

    # A sample lies between the end of one stance and the start of the next; in a stance, both are itself.
    last = np.maximum(np.searchsorted(starts, samples, "right") - 1, 0)
    is_down = (samples >= starts[last]) & (samples <= lasts[last])
    following = np.where(is_down | (samples < starts[0]), last, np.minimum(last + 1, len(starts) - 1))
    left, reached = clamp(samples, starts[last], lasts[last]), clamp(samples, starts[following], lasts[following])
    swing = np.where(last == following, 0.5 * ~is_down, (samples - left) / np.maximum(reached - left, 1))
    twists = spots[:, 2] - prints[last, YAW]
    locked = np.column_stack(
        [prints[last, :2], prints[last, YAW] + twists * smoothstep(np.abs(twists) / _FREE_TWIST / 2 - 0.5) * 0.6]
    )
    offsets = np.column_stack([locked - spots[:, :3], -spots[:, 3], prints[last, 2], prints[last, RISE_X:]])
    offsets = offsets[left] + smoothstep(swing)[:, None] * (offsets[reached] - offsets[left])
    x, y, yaw, lift = (spots + offsets[:, :4]).T

    flying = ~is_down & (np.convolve(~down[:, 1 - side], np.ones(3), "same") > 0)
    arch = np.sin(np.pi * swing) ** 2
    spring = min(_SKIM, 0.1 * leg) * running_max(1.0 * flying, 0.02 * rate)
    lift = np.maximum(np.maximum(lift, spring), STEP_HEIGHT * leg * arch * shuffling)
    pitch, toe_pitch = _calm_pitches(sole, foot, calm, rate)
    plane = _plane(offsets[:, 5:], yaw)
    ankle = np.column_stack([x, y, offsets[:, 4] + lift]) + rotate(plane, sole.ankle_at(pitch, toe_pitch) + back)
    roll = foot.roll * np.sin(np.pi * swing)
    rotation, toe_rotation = (compose(plane, from_euler(roll=roll), from_euler(each)) for each in (pitch, toe_pitch))
    underside = ankle[:, None] + sole_points(sole, rotation, toe_rotation)
    margins = np.maximum(_CLEARANCE * min(leg, 1) * arch, spring)
    needed = lift_needed(ground, underside, offsets[:, 4] + 0.3, margins, swing)
    ankle[:, 2] += np.minimum(needed, margins + np.minimum(samples - left, reached - samples).clip(0) / rate)
    return Foot(ankle, rotation, toe_rotation, yaw, foot.knee_yaw + 0.6 * offsets[:, 2], swing)


def _plane(rises: Floats, yaws: Floats) -> Floats:
    rise_x, rise_y = rises.T
    tilt = normalise(np.column_stack([1 + np.sqrt(1 + rise_x**2 + rise_y**2), rise_y, -rise_x, 0 * yaws]))
    return compose(tilt, from_axis_angle(Z, yaws))


def _calm_pitches(sole: Sole, foot: FootTrace, calm: Floats, rate: float) -> tuple[Floats, Floats]:
    pitches = np.column_stack([foot.pitch, foot.toe_pitch])
    snapping = overacceleration_weight(pitches[:, :1] * sole.length, 0.6 * calm, rate)
    pitch, toe_pitch = (pitches + snapping[:, None] * (smooth(pitches, 0.09 * rate) - pitches)).T
    return pitch, sole.toe_pitch(pitch, toe_pitch)


def plant(
    ground: Ground, body: Body, poses: Poses, root: Floats, contacts: Flags, rate: float, calm: Floats
) -> Planted:
    """Return the feet and pelvis of poses from a (samples, 4) root of x, y, z and yaw. `rate` is samples a second.

    The feet's `knee_yaw` is in the world's axes. `calm` is the acceleration that looks natural at each sample.
    """
    size = body.leg_length / reference_body().leg_length
    made_for, haste, turn = reference_body().scaled(size), size**-0.5, from_axis_angle(Z, root[:, foot_placement.YAW])
    speeds = np.linalg.norm(derivative(root[:, :2], 1 / rate), axis=1)
    down = _steadied(contacts, speeds < _FASTEST_WALK * body.leg_length * haste, rate / haste)
    joints, place, feet = joint_positions(body.joints, poses), root[:, :3] * (1, 1, 0), []
    for side in range(2):
        foot = trace_foot(body, poses, side, own=True)
        foot = as_played(foot, made_for, body, side, foot.yaw)
        balls = place + rotate(turn, ball_prints(body, side, foot.base, foot.yaw))
        spots = np.column_stack([balls[:, :2], foot.yaw + root[:, 3], balls[:, 2]])
        planted = _plant(ground, body, side, foot, spots, root[:, 2], down, rate, calm, haste)
        feet.append(planted._replace(knee_yaw=planted.knee_yaw + root[:, 3]))

    # The pelvis rides at the height that leaves the knees which bear it bent as they were.
    hips, ankles = place[:, None] + rotate(turn[:, None], joints[:, HIP]), np.stack([each.ankle for each in feet], 1)
    spans = np.square(joints[:, HIP] - joints[:, ANKLE]).sum(axis=2)
    upright = np.sqrt(np.maximum(spans - np.square(hips - ankles)[..., :2].sum(axis=2), 0.4 * spans))
    rises, bearing = ankles[..., 2] + upright - hips[..., 2] - root[:, 2:3], smooth(1.0 * down, 0.08 * rate) + 1e-3
    rise = smooth((rises * bearing).sum(axis=1) / bearing.sum(axis=1), 0.1 * rate / haste)
    return Planted(feet, place + rotate(turn, poses.pelvis) + np.outer(root[:, 2] + rise, (0, 0, 1)))
