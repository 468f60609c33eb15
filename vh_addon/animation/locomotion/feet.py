"""A foot's motion: it rolls on each footprint without slipping, and swings to the next clear of the ground."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Ints, for_kernel
from ...character.skin_extremes import ground_heights
from ...character.sole import Sole
from ...maths.filters import clamp, overacceleration_weight, running_max, smooth, smoothstep
from ...world.geometry.ground import Ground
from . import cycles, foot_kernels, foot_placement
from .cycles import Blend
from .foot_kernels import LANDS, LIFTS, MOST_HEEL_RISE, RUNS_INTO, RUNS_ON, STAIRS, TRIED, FootPoses, FootSamples
from .footsteps import Footsteps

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
    swing: Floats  # the fraction of its swing; 0 on the ground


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
    """Return a foot's path. The heel rises by as much as the shin was `digging` into the ground on an earlier try."""
    own, samples, rate = _own_steps(steps, leg), FootSamples.blank(len(times)), 1 / (times[1] - times[0])
    foot_kernels.time_steps(own, times, samples)
    curves = blend.foot(leg.side, samples.phase)
    curves[:, cycles.LIFT] *= scale
    curves[:, cycles.ASIDE] *= scale
    _calm(curves, own, samples, leg, rate)
    skim = min(_SKIM, 0.1 * leg.length)
    spring = np.minimum(skim * samples.spring, max(0.055 * leg.length, 1.1 * skim))  # a short leg can fold no further
    lift = curves[:, cycles.LIFT]
    lift[:] = np.sqrt(np.sqrt(np.square(lift * lift) + np.square(spring * spring)))  # a smooth maximum
    on_stairs = np.interp(times, own[:-1, LANDS], np.abs(own[:-1, STAIRS]))
    foot_kernels.lay_path(own, times, curves, on_stairs, leg.sole, for_kernel(leg.hips), leg.length, samples)

    def pitched(pitch: Floats) -> FootPoses:
        posed = FootPoses(np.empty((1, len(times), 3)), np.empty((2, len(times), 4)), np.empty((len(times), 8, 3)))
        foot_kernels.pose_foot(leg.sole, curves, samples, pitch, posed)
        return posed

    pitch = samples.pitch + smooth(running_max(samples.rise, 0.04 * rate), 0.08 * rate)
    if digging is not None:
        lever = np.maximum((pitched(pitch + TRIED).ankle - pitched(pitch).ankle)[0, :, 2] / TRIED, 0.02)
        pitch += running_max(clamp((digging - _MAY_DIG) / lever, 0, MOST_HEEL_RISE), 0.1 * rate)
    (ankle,), (rotation, toe_rotation), underside = pitched(pitch)

    tops = (np.maximum(own[:-1, foot_placement.Z], own[1:, foot_placement.Z]) + 0.36)[samples.last]
    low = min(0.6 * leg.length, 0.5)
    margins = _CLEARANCE * np.sin(np.pi * samples.swing) ** 2 * (low + (1 - low) * on_stairs)
    margins = np.maximum(margins, np.minimum(spring, skim))
    # A foot that starts or ends against a riser would have to jump to clear it, so it goes round instead.
    aloft = np.minimum(times - own[samples.last + 1, LIFTS], own[samples.last + 1, LANDS] - times)
    most = _FASTEST_LIFT * np.maximum(aloft, 0) + margins
    needed = foot_placement.lift_needed(ground, underside, tops, margins, samples.swing)
    raised = np.minimum(needed, most)
    ankle[:, 2] += raised
    if (needed > most).any():
        underside[..., 2] += raised[:, None]
        ankle += _detour(ground, underside, needed - raised - margins, samples.last, samples.swing, rate)
    return Foot(ankle, rotation, toe_rotation, samples.yaw, curves[:, cycles.KNEE_YAW], samples.swing)


def _own_steps(steps: Footsteps, leg: Leg) -> Floats:
    """One foot's steps, with the columns of `foot_kernels.py`."""
    table, strides = np.zeros((len(steps.feet), foot_kernels.BOW_Y + 1)), steps.footprints[1:] - steps.footprints[:-1]
    table[:, :LIFTS], table[:, LIFTS], table[:, LANDS] = steps.footprints, steps.lifts, steps.lands
    table[:, foot_kernels.BOW_X :] = steps.bows
    fast = _BRISK * (9.81 * leg.length) ** 0.5 * (steps.lands[1:] - steps.lands[:-1])
    running = steps.lifts[1:] - steps.lands[:-1] < _BRIEFEST_HANDOVER * (np.hypot(strides[:, 0], strides[:, 1]) > fast)
    table[2:-1, RUNS_ON] = table[3:, RUNS_INTO] = running[2:]
    own = table[steps.feet == leg.side]

    # How much each step climbs beyond what the slopes of its two footprints explain.
    travel, slopes = own[1:, :3] - own[:-1, :3], own[:, foot_placement.RISE_X : foot_placement.RISE_Y + 1]
    if travel[:, 2].any():
        sloped = (travel[:, :2] * (slopes[1:] + slopes[:-1]) / 2).sum(axis=1)
        bumps = 0.05 + 0.08 * np.maximum(np.hypot(travel[:, 0], travel[:, 1]) - 1.8, 0)  # a long stride spans more
        own[1:, STAIRS] = np.sign(travel[:, 2]) * smoothstep((np.abs(travel[:, 2] - sloped) - bumps) / 0.08)
    own = np.concatenate([own, own[-1:]])
    own[-1, LIFTS], own[-1, RUNS_INTO] = _NEVER, 0
    return own


def _calm(curves: Floats, own: Floats, samples: FootSamples, leg: Leg, rate: float) -> None:
    """Smooth the foot's curves where they would snap it round, or jerk it along."""
    snapping = overacceleration_weight(curves[:, :1] * leg.sole.length, 0.6 * leg.calm, rate)
    for pitch in (curves[:, cycles.PITCH], curves[:, cycles.TOE_PITCH]) if snapping.any() else ():
        pitch += snapping * (smooth(pitch, 0.12 * rate) - pitch)
    progress, lift, (last, swing, *_) = curves[:, cycles.PROGRESS], curves[:, cycles.LIFT], samples
    flight = own[:, :3].take(last, axis=0) + (own[1:, :3] - own[:-1, :3]).take(last, axis=0) * progress[:, None]
    flight[:, 2] += lift
    if (jerks := overacceleration_weight(flight, leg.calm, rate) * (swing > 0)).any():
        jerking = np.zeros(len(own))  # for each whole swing, so that calming it adds no bump of its own
        np.maximum.at(jerking, last, jerks)
        progress += jerking[last] * (smoothstep(swing) - progress)
        lift += jerking[last] * (np.sin(np.pi * swing) ** 1.5 * smooth(lift, 0.15 * rate) - lift)


_GRAZE = 0.02  # metres of rise that a foot may lack
_REACH = 0.45  # metres above a sole from which the ground is looked for
_ASIDE = np.exp(2j * np.pi * np.arange(8) / 8) * np.array([0.04, 0.08, 0.13, 0.18])[:, None]
_WAYS = np.array([(way.real, way.imag, 0) for way in (0, *_ASIDE.ravel())])
_TO_SWERVE = 0.1  # the least seconds
_EFFORT = 0.15  # what a metre aside costs, in metres of depth


def _detour(ground: Ground, soles: Floats, lacking: Floats, steps: Ints, swing: Floats, rate: float) -> Floats:
    """(samples, 3) offsets that take a swinging foot round what it cannot rise over in time, such as a stair's side.

    Its (samples, n, 3) points are `lacking` too low. `steps` numbers the swings.
    """
    offsets, blocked = np.zeros((len(soles), 3)), (lacking > _GRAZE) & (swing > 0)
    for step in np.unique(steps[blocked]).tolist():
        rows = np.flatnonzero((steps == step) & (swing > 0))
        free = smoothstep(np.minimum(swing[rows], 1 - swing[rows]) / max(0.2, _TO_SWERVE * rate / len(rows)))
        tried = _WAYS[:, None] * (running_max(blocked[rows].astype(float), 0.08 * rate) * free)[:, None]
        points = soles[rows] + tried[:, :, None]
        depths = np.maximum(ground_heights(ground, points, _REACH) - points[..., 2] - _GRAZE / 2, 0).max(axis=2)
        costs = depths.sum(axis=1) * 24 / rate + _EFFORT * np.linalg.norm(_WAYS, axis=1)
        offsets[rows] = tried[costs.argmin()]
    return offsets
