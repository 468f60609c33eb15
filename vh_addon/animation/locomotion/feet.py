"""A foot's motion: it rolls on each footprint without slipping, and swings to the next clear of the ground."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, for_kernel
from ...character.sole import Sole
from ...maths.filters import clamp, overacceleration_weight, running_max, smooth, smoothstep
from ...world.geometry.ground import Ground
from . import cycles, foot_placement
from .cycles import Blend
from .foot_kernels import (
    BOW_X,
    BOW_Y,
    LANDS,
    LIFTS,
    MOST_HEEL_RISE,
    RUNS_INTO,
    RUNS_ON,
    STAIRS,
    TRIED,
    FootPoses,
    RootSamples,
    lay_course,
    pose_foot,
    time_steps,
)
from .footsteps import Footsteps
from .swing_clearance import skirt

_CLEARANCE, _MAY_DIG = 0.025, 0.005
_SKIM = 0.023  # metres: a sole that travels any lower than this seems to slide
_BRIEFEST_HANDOVER = 0.04  # seconds on both feet, below which a brisk step is a running one
_FASTEST_LIFT = 1.0  # m/s
_NEVER = 1e9  # seconds
_BRISK = 0.55  # as a Froude number


class Leg(NamedTuple):
    side: int
    sole: Sole
    length: float  # as far as it reaches in comfort
    calm: Floats  # the acceleration that looks natural at each sample
    hips: Floats  # (samples, 3): where its hip would be if it could always reach


class Foot(NamedTuple):
    ankle: Floats  # (samples, 3)
    rotation: Floats  # (samples, 4)
    toe_rotation: Floats
    yaw: Floats
    knee_yaw: Floats
    swing: Floats  # the share of its swing; 0 on the ground


def between_feet(steps: Footsteps, times: Floats, column: int) -> Floats:
    """The mean of one column of the footprints that the two feet are on, or between."""
    mean = np.zeros(len(times))
    for own in (steps.feet == 0, steps.feet == 1):
        values = steps.footprints[own, column].repeat(2)
        knots, values[1:] = np.empty(len(values)), values[:-1]
        knots[::2], knots[1::2] = steps.lifts[own], steps.lands[own]
        mean += np.interp(times, knots, values)
    return mean / 2


def move_foot(
    ground: Ground, leg: Leg, steps: Footsteps, blend: Blend, scale: float, times: Floats, digging: Floats | None = None
) -> Foot:
    """`digging` is how deep the shin went into the ground on an earlier try; the heel rises to lift it out."""
    own, course, rate = _own_steps(steps, leg), RootSamples.blank(len(times)), 1 / (times[1] - times[0])
    time_steps(own, times, course)
    curves = blend.foot(leg.side, course.phase)
    curves[:, cycles.LIFT] *= scale
    curves[:, cycles.ASIDE] *= scale
    _calm(curves, own, course, leg, rate)
    skim = min(_SKIM, 0.1 * leg.length)
    spring = np.minimum(skim * course.spring, max(0.055 * leg.length, 1.1 * skim))  # a short leg can fold no further
    lift = curves[:, cycles.LIFT]
    lift[:] = np.sqrt(np.sqrt(np.square(lift * lift) + np.square(spring * spring)))  # a smooth maximum
    on_stairs = np.interp(times, own[:-1, LANDS], np.abs(own[:-1, STAIRS]))
    lay_course(own, times, curves, on_stairs, leg.sole, for_kernel(leg.hips), leg.length, course)

    def pitched(pitch: Floats) -> FootPoses:
        posed = FootPoses(np.empty((1, len(times), 3)), np.empty((2, len(times), 4)), np.empty((len(times), 8, 3)))
        pose_foot(leg.sole, curves, course, pitch, posed)
        return posed

    pitch = course.pitch + smooth(running_max(course.rise, 0.04 * rate), 0.08 * rate)
    if digging is not None:
        lever = np.maximum((pitched(pitch + TRIED).ankle - pitched(pitch).ankle)[0, :, 2] / TRIED, 0.02)
        pitch += running_max(clamp((digging - _MAY_DIG) / lever, 0, MOST_HEEL_RISE), 0.1 * rate)
    (ankle,), (turn, toe_turn), underside = pitched(pitch)

    tops = (np.maximum(own[:-1, foot_placement.Z], own[1:, foot_placement.Z]) + 0.36)[course.last]
    low = min(0.6 * leg.length, 0.5)
    margins = _CLEARANCE * np.sin(np.pi * course.swing) ** 2 * (low + (1 - low) * on_stairs)
    margins = np.maximum(margins, np.minimum(spring, skim))
    # A foot that starts or ends against a riser would have to jump to clear it, so it goes round instead.
    aloft = np.minimum(times - own[course.last + 1, LIFTS], own[course.last + 1, LANDS] - times)
    most = _FASTEST_LIFT * np.maximum(aloft, 0) + margins
    needed = foot_placement.lift_needed(ground, underside, tops, margins, course.swing)
    raised = np.minimum(needed, most)
    ankle[:, 2] += raised
    if (needed > most).any():
        underside[..., 2] += raised[:, None]
        ankle += skirt(ground, underside, needed - raised - margins, course.last, course.swing, rate)
    return Foot(ankle, turn, toe_turn, course.yaw, curves[:, cycles.KNEE_YAW], course.swing)


def _own_steps(steps: Footsteps, leg: Leg) -> Floats:
    """With the columns of `striding.py`."""
    table, strides = np.zeros((len(steps.feet), BOW_Y + 1)), steps.footprints[1:] - steps.footprints[:-1]
    table[:, :LIFTS], table[:, LIFTS], table[:, LANDS] = steps.footprints, steps.lifts, steps.lands
    table[:, BOW_X:] = steps.bows
    fast = _BRISK * (9.81 * leg.length) ** 0.5 * (steps.lands[1:] - steps.lands[:-1])
    running = steps.lifts[1:] - steps.lands[:-1] < _BRIEFEST_HANDOVER * (np.hypot(strides[:, 0], strides[:, 1]) > fast)
    table[2:-1, RUNS_ON] = table[3:, RUNS_INTO] = running[2:]
    own = table[steps.feet == leg.side]

    # How much each step climbs beyond what the slopes of its two footprints explain.
    moves, slopes = own[1:, :3] - own[:-1, :3], own[:, foot_placement.RISE_X : foot_placement.RISE_Y + 1]
    if moves[:, 2].any():
        sloped = (moves[:, :2] * (slopes[1:] + slopes[:-1]) / 2).sum(axis=1)
        bumps = 0.05 + 0.08 * np.maximum(np.hypot(moves[:, 0], moves[:, 1]) - 1.8, 0)  # a long stride spans more
        own[1:, STAIRS] = np.sign(moves[:, 2]) * smoothstep((np.abs(moves[:, 2] - sloped) - bumps) / 0.08)
    own = np.concatenate([own, own[-1:]])
    own[-1, LIFTS], own[-1, RUNS_INTO] = _NEVER, 0
    return own


def _calm(curves: Floats, own: Floats, course: RootSamples, leg: Leg, rate: float) -> None:
    """Smooth the foot's curves where they would snap it round, or jerk it along."""
    snapping = overacceleration_weight(curves[:, :1] * leg.sole.length, 0.6 * leg.calm, rate)
    for pitch in (curves[:, cycles.PITCH], curves[:, cycles.TOE_PITCH]) if snapping.any() else ():
        pitch += snapping * (smooth(pitch, 0.12 * rate) - pitch)
    progress, lift, (last, swing, *_) = curves[:, cycles.PROGRESS], curves[:, cycles.LIFT], course
    flight = own[:, :3].take(last, axis=0) + (own[1:, :3] - own[:-1, :3]).take(last, axis=0) * progress[:, None]
    flight[:, 2] += lift
    if (jerks := overacceleration_weight(flight, leg.calm, rate) * (swing > 0)).any():
        jerking = np.zeros(len(own))  # for each whole swing, so that calming it adds no bump of its own
        np.maximum.at(jerking, last, jerks)
        progress += jerking[last] * (smoothstep(swing) - progress)
        lift += jerking[last] * (np.sin(np.pi * swing) ** 1.5 * smooth(lift, 0.15 * rate) - lift)
