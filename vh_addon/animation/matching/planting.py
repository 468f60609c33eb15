"""Locking a played motion's feet on the real ground. Each stance gets one footprint, on which the sole rolls."""

import math
from dataclasses import replace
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
from ..clips.root_motion import ball_prints
from ..layers.foot_lock import sole_points
from ..locomotion.feet import Foot
from ..locomotion.foot_placement import RISE_X, YAW, lift_needed, set_down
from .database import reference_body
from .stances import STEP_HEIGHT, stances_of, steadied

_FREE_TWIST, _MOST_PIVOT = 0.38, 0.36  # radians: beyond the first a foot pivots, and by more it would seem to slide
_FASTEST_WALK = 2.2  # legs a second, for a person
_SKIM, _CLEARANCE = 0.026, 0.014  # metres: a sole that travels lower than the first seems to slide
_CLEARING = 0.06  # seconds
_FASTEST_LIFT = 1.0  # m/s
_MOST_HEEL_RISE, _HIGHEST_HEEL, _TRIED = math.radians(28), math.radians(68), 0.3


class Planted(NamedTuple):
    feet: list[Foot]
    pelvis: Floats  # (samples, 3), from the world's origin


class _Track(NamedTuple):
    """The way of the ground under the ball of a foot, from one footprint to the next."""

    points: Floats  # (samples, 3)
    planes: Floats  # (samples, 4): the tilt and yaw of that ground
    floors: Floats  # its height
    twists: Floats  # from the yaw as played
    swing: Floats
    least: Floats  # metres that the sole must keep above the ground
    aloft: Floats  # seconds from the nearest stance


@kernel
def _set_down(ground: Ground, outline: Floats, prints: Floats) -> None:
    points, level = np.empty(8), np.empty(6)
    for row in range(len(prints)):
        for column in range(6):
            level[column] = prints[row, column]
        set_down(ground, outline, (math.sin(level[YAW]), -math.cos(level[YAW])), 0.08, 1.0, level, points, prints[row])


def _planes(rises: Floats, yaws: Floats) -> Floats:
    rise_x, rise_y = rises.T
    tilt = normalise(np.column_stack([1 + np.sqrt(1 + rise_x**2 + rise_y**2), rise_y, -rise_x, 0 * yaws]))
    return compose(tilt, from_axis_angle(Z, yaws))


def _behind_ball(sole: Sole) -> Floats:
    return np.array([0, -sole.outline[2, 0, 1], 0])


def _footprints(ground: Ground, sole: Sole, spots: Floats, heights: Floats) -> Floats:
    """Of the ball, for (n, 3) x, y and yaw and the path's height there."""
    prints = np.column_stack([spots[:, :2], heights, spots[:, 2], np.zeros((len(spots), 2))])
    prints[:, :3] += rotate(from_axis_angle(Z, prints[:, YAW]), _behind_ball(sole))
    _set_down(ground, sole.outline, prints)
    prints[:, :3] -= rotate(_planes(prints[:, RISE_X:], prints[:, YAW]), _behind_ball(sole))
    return prints


def _track(
    ground: Ground, body: Body, side: int, spots: Floats, floor: Floats, down: Flags, rate: float, haste: float
) -> _Track:
    """`spots` holds the x, y, yaw and height of the ball's print as played, and `floor` the path's height."""
    samples, leg = np.arange(len(spots)), body.leg_length
    stances, shuffling = stances_of(down, side, spots[:, :3], leg, rate / haste)
    starts, lasts = stances[:, 0].astype(int), stances[:, 1].astype(int) - 1
    over = np.minimum((starts + lasts) // 2, starts + round(0.4 * rate))
    prints = _footprints(ground, body.soles[side], stances[:, 2:], floor[over])

    # A sample lies between the end of one stance and the start of the next; in a stance, both are itself.
    last = np.maximum(np.searchsorted(starts, samples, "right") - 1, 0)
    is_down = (samples >= starts[last]) & (samples <= lasts[last])
    following = np.where(is_down | (samples < starts[0]), last, np.minimum(last + 1, len(starts) - 1))
    left, reached = (samples.clip(starts[stance], lasts[stance]) for stance in (last, following))
    swing = np.where(last == following, 0.5 * ~is_down, (samples - left) / np.maximum(reached - left, 1))
    twists = spots[:, 2] - prints[last, YAW]
    pivots = _MOST_PIVOT * np.sign(twists) * smoothstep((np.abs(twists) / _FREE_TWIST - 1) / 2)
    locked = np.column_stack([prints[last, :2], prints[last, YAW] + pivots, 0 * twists])
    offsets = np.column_stack([locked - spots, prints[last, 2] - floor, prints[last, RISE_X:]])
    offsets = offsets[left] + smoothstep(swing)[:, None] * (offsets[reached] - offsets[left])
    x, y, yaws, lifts = (spots + offsets[:, :4]).T

    flying, arch = ~is_down & (np.convolve(~down[:, 1 - side], np.ones(3), "same") > 0), np.sin(np.pi * swing) ** 2
    spring = min(_SKIM, 0.1 * leg) * running_max(1.0 * flying, 0.02 * rate)
    lifts = np.maximum(np.maximum(lifts, spring), STEP_HEIGHT * leg * arch * shuffling)
    floors, aloft = floor + offsets[:, 4], np.minimum(abs(samples - left), abs(reached - samples)) / rate
    least = np.maximum(_CLEARANCE * (smoothstep(aloft / _CLEARING) + 0.4 * arch), spring)
    points = np.column_stack([x, y, floors + lifts])
    return _Track(points, _planes(offsets[:, 5:], yaws), floors, offsets[:, 2], swing, least, aloft)


def _ankles(sole: Sole, track: _Track, pitch: Floats, toe_pitch: Floats) -> Floats:
    return track.points + rotate(
        track.planes, sole.ankle_at(pitch, sole.toe_pitch(pitch, toe_pitch)) + _behind_ball(sole)
    )


def _heel_rise(sole: Sole, track: _Track, foot: FootTrace, hips: Floats, reach: Floats, rate: float) -> Floats:
    """A trailing leg that falls short rises on its toes, and does not pull the pelvis down."""
    now, tried = (
        np.linalg.norm(hips - _ankles(sole, track, foot.pitch + more, foot.toe_pitch), axis=1) for more in (0, _TRIED)
    )
    ahead = rotate(track.planes, np.array([0.0, -1, 0]))
    trails = smoothstep(np.einsum("fi,fi->f", hips - track.points, ahead * (1, 1, 0)) / (0.4 * sole.length) + 0.5)
    most = clamp(_HIGHEST_HEEL - foot.pitch, 0, _MOST_HEEL_RISE) * smoothstep(1 + foot.pitch / 0.15)
    rise = clamp((now - reach) * _TRIED / np.maximum(now - tried, 0.01), 0, most)
    return smooth(running_max(rise * trails * (1 - smoothstep(track.swing / 0.4)), 0.03 * rate), 0.07 * rate)


def _posed(ground: Ground, sole: Sole, track: _Track, foot: FootTrace, yaws: Floats, calm: Floats, rate: float) -> Foot:
    pitches = np.column_stack([foot.pitch, foot.toe_pitch])
    snapping = overacceleration_weight(pitches[:, :1] * sole.length, 0.6 * calm, rate)
    pitch, toes = (pitches + snapping[:, None] * (smooth(pitches, 0.09 * rate) - pitches)).T
    ankle, rolled = _ankles(sole, track, pitch, toes), from_euler(roll=foot.roll * np.sin(np.pi * track.swing))
    rotation, toes = (compose(track.planes, rolled, from_euler(each)) for each in (pitch, sole.toe_pitch(pitch, toes)))
    underside = ankle[:, None] + sole_points(sole, rotation, toes)
    needed = lift_needed(ground, underside, track.floors + 0.3, track.least, track.swing)
    ankle[:, 2] += np.minimum(needed, track.least + _FASTEST_LIFT * track.aloft)
    yaws = yaws + track.twists
    return Foot(ankle, rotation, toes, yaws + foot.yaw, yaws + foot.knee_yaw - 0.4 * track.twists, track.swing)


def plant(
    ground: Ground, body: Body, poses: Poses, root: Floats, contacts: Flags, rate: float, calm: Floats
) -> Planted:
    """Return the feet and pelvis of poses from a (samples, 4) root of x, y, z and yaw. `rate` is samples a second.

    The feet's `knee_yaw` is in the world's axes. `calm` is the acceleration that looks natural at each sample.
    """
    size = body.leg_length / reference_body().leg_length
    made_for, haste, turn = reference_body().scaled(size), size**-0.5, from_axis_angle(Z, root[:, YAW])
    speeds = np.linalg.norm(derivative(root[:, :2], 1 / rate), axis=1)
    down = steadied(contacts, speeds < _FASTEST_WALK * body.leg_length * haste, rate / haste)
    joints, place, traces, tracks = joint_positions(body.joints, poses), root[:, :3] * (1, 1, 0), [], []
    for side in range(2):
        foot = trace_foot(body, poses, side, own=True)
        traces.append(foot := as_played(foot, made_for, body, side, foot.yaw))
        balls = place + rotate(turn, ball_prints(body, side, foot.base, foot.yaw))
        spots = np.column_stack([balls[:, :2], foot.yaw + root[:, YAW], balls[:, 2]])
        tracks.append(_track(ground, body, side, spots, root[:, 2], down, rate, haste))

    # The pelvis rides at the height that leaves the knees which bear it bent as they were.
    hips = place[:, None] + rotate(turn[:, None], joints[:, HIP])
    ankles = np.stack(
        [_ankles(sole, way, foot.pitch, foot.toe_pitch) for sole, way, foot in zip(body.soles, tracks, traces)], 1
    )
    spans = np.square(joints[:, HIP] - joints[:, ANKLE]).sum(axis=2)
    upright = np.sqrt(np.maximum(spans - np.square(hips - ankles)[..., :2].sum(axis=2), 0.4 * spans))
    rises = ankles[..., 2] + upright - hips[..., 2] - root[:, 2:3]
    on_toes = smoothstep(np.column_stack([foot.pitch for foot in traces]) / 0.4)
    bearing = smooth(np.where(down, 1 - 0.8 * on_toes, 0), 0.08 * rate) + 1e-3
    rise = root[:, 2] + smooth((rises * bearing).sum(axis=1) / bearing.sum(axis=1), 0.12 * rate / haste)
    hips[..., 2] += rise[:, None]

    feet, reaches = [], clamp(np.sqrt(spans) + 0.005 * size, 0.95 * body.leg_length, 0.992 * body.leg_length)
    for side, (sole, track, foot) in enumerate(zip(body.soles, tracks, traces)):
        pitch = foot.pitch + _heel_rise(sole, track, foot, hips[:, side], reaches[:, side], rate)
        feet.append(_posed(ground, sole, track, replace(foot, pitch=pitch), root[:, YAW], calm, rate))
    return Planted(feet, place + rotate(turn, poses.pelvis) + np.outer(rise, (0, 0, 1)))
