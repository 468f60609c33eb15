"""A stride becomes a Cycle, and a standing clip a Stance, with the feet's slip taken out."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import PELVIS, TRUNK, Body, Poses
from ...maths.filters import smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, rotate
from ..locomotion.cycles import (
    ASIDE,
    FOOT_COLUMNS,
    KNEE_YAW,
    LIFT,
    PHASES,
    PITCH,
    PROGRESS,
    ROLL,
    SAMPLES,
    TOE_PITCH,
    YAW,
    Cycle,
    IdleCycle,
)
from .contacts import FootTrace, as_played, find_contact, ground_velocity, trace_foot
from .loops import around, best_loop
from .retarget import RetargetedClip
from .skate_removal import Carrier
from .strides import Stride, headings, lift_out, shapes

_BOTH_DOWN = 0.04  # the least share of a walk's cycle for which the feet overlap, each time
# Shares of the leg's length: how high a foot may be and count as down, tried in turn until the feet hold still enough.
_WALK_SLACKS, _RUN_SLACKS, _FAIR_FIT = (0.07, 0.1, 0.04), (0.04, 0.02, 0.0), 0.012
_MOST_SHIFT = 0.25  # of the leg's length; a body that surged further would look worse than legs that stray
_FASTEST_WALK = 0.85  # as a Froude number; a faster clip has flight, whatever it is called
_LONGEST_STANCE = 600  # samples
_STANCE, _SWING = np.minimum(PHASES, 1), np.maximum(PHASES - 1, 0)
_DOWN = PHASES[PHASES <= 1]


def _turned(poses: Poses, yaw: float) -> Poses:
    return Poses(rotate(from_axis_angle(Z, yaw), poses.pelvis), compose(from_axis_angle(Z, yaw), poses.rotations))


def make_cycle(body: Body, motion: RetargetedClip, stride: Stride, walking: bool) -> Cycle | None:
    """None if the stride does not carry the body forwards."""
    poses, seconds, leg = stride.poses, stride.seconds, body.leg_length
    by_feet = -ground_velocity([trace_foot(motion.body, poses, side, motion.own).base for side in range(2)], seconds)
    in_place = np.hypot(*stride.travel) < 0.5 * np.hypot(*by_feet)
    travel = by_feet if in_place else stride.travel
    speed = float(np.hypot(*travel))
    if -travel[1] < max(0.7 * speed, 0.2 * leg / seconds):
        return None
    askew = np.arctan2(travel[0], -travel[1])
    if not (in_place and motion.own and abs(askew) < 0.25):  # such a clip was made to go straight ahead
        poses = _turned(poses, -askew)
    feet = [trace_foot(motion.body, poses, side, motion.own) for side in range(2)]
    walking = walking and speed < _FASTEST_WALK * np.sqrt(9.81 * body.hip_height)
    tried = []
    for slack in _WALK_SLACKS if walking else _RUN_SLACKS:
        lands, duties = _contacts(feet, seconds, speed, slack * leg, walking)
        yaws = [around(foot.yaw, land + duty * _DOWN).mean() for foot, land, duty in zip(feet, lands, duties)]
        played = [as_played(foot, motion.body, body, side, yaws[side]) for side, foot in enumerate(feet)]
        carrier = Carrier([foot.base for foot in played], lands, duties, seconds)
        carried = carrier.carry(max(carrier.speed(), 0.5 * speed) if in_place else speed, _MOST_SHIFT * leg)
        tried.append((carried, lands, duties, played))
        if carried.misfit < _FAIR_FIT * leg:
            break
    (speed, shifts, _), lands, duties, feet = min(tried, key=lambda attempt: attempt[0].misfit)
    poses, feet = (
        Poses(poses.pelvis + shifts, poses.rotations),
        [replace(foot, base=foot.base + shifts) for foot in feet],
    )

    shares = _shares(lands)
    made = [_foot_table(foot, land, duty, speed * seconds) for foot, land, duty in zip(feet, lands, duties)]
    prints = np.array([footprint for _, footprint in made])
    leads = -prints[:, 1] / (speed * seconds / 2)
    timing = np.column_stack([shares * seconds, duties, leads, prints[:, 0], np.zeros(2), prints[:, 3]])
    when = np.interp(PHASES, [0, 1, 2], [lands[0], lands[1], lands[0] + 1])
    pelvis = around(poses.pelvis, when) - body.joints[PELVIS] - (0, 0, prints[:, 2].mean())
    trunk = around(np.concatenate([poses.rotations[:, :TRUNK], stride.extras], axis=1), when)
    tables = np.stack([table for table, _ in made], axis=1)
    return Cycle(speed, timing, tables, pelvis, trunk)


def _contacts(
    feet: list[FootTrace], seconds: float, speed: float, slack: float, walking: bool
) -> tuple[Floats, Floats]:
    """When in the loop each foot lands, and for what share of it the foot stays."""
    lands, duties = np.array([find_contact(foot.base, seconds, speed, slack) for foot in feet]).T
    lands[1] = lands[0] + np.clip((lands[1] - lands[0]) % 1, 0.35, 0.65)
    lacking = np.maximum(_shares(lands)[::-1] + _BOTH_DOWN - duties, 0) * walking
    return lands - 0.4 * lacking.mean(), duties + lacking


def _shares(lands: Floats) -> Floats:
    """Of the cycle, since the other foot landed."""
    return np.array([lands[0] + 1 - lands[1], lands[1] - lands[0]])


def _foot_table(foot: FootTrace, land: float, duty: float, length: float) -> tuple[Floats, Floats]:
    """The foot's curves, and its footprint (x, y, z, yaw) from the body as it lands."""
    since = duty * _STANCE + (1 - duty) * _SWING
    when = land + since
    curves = np.column_stack([around(foot.base, when), around(foot.yaw, when), around(foot.roll, when)])
    curves[:, 1] -= length * since
    footprint = curves[PHASES <= 1].mean(axis=0)
    footprint[2] = np.median(curves[PHASES <= 1, 2])
    curves -= footprint
    # What the foot strays while it is down is dropped, and eased back in over the swing.
    strays_at_lift, strays_at_landing = curves[SAMPLES // 2].copy(), curves[0].copy()
    curves -= np.outer(1 - smoothstep(_SWING / 0.4), strays_at_lift) + np.outer(
        smoothstep(_SWING / 0.4 - 1.5), strays_at_landing
    )
    curves[PHASES <= 1] = 0

    table = np.zeros((SAMPLES, FOOT_COLUMNS))
    table[:, PITCH], table[:, TOE_PITCH] = around(foot.pitch, when), around(foot.toe_pitch, when)
    table[:, KNEE_YAW] = around(foot.knee_yaw, when) - 0.65 * footprint[3]
    table[:, [ASIDE, PROGRESS, LIFT, YAW, ROLL]] = curves * (1, -1 / length, 1, 1, 1)
    table[:, LIFT] = np.maximum(table[:, LIFT], 0)
    return table, footprint[:4]


def make_stance(body: Body, motion: RetargetedClip) -> IdleCycle:
    facing = headings(motion.poses)
    first, last = best_loop(shapes(body, motion.poses, facing), motion.rate)
    loop = lift_out(motion, first, last, int(np.clip(30 * (last - first) / motion.rate, 9, _LONGEST_STANCE)))
    # A character's own clip may stand side-on by design; a captured one just faces wherever it was filmed.
    mean_facing = (facing[first : last + 1].mean() + np.pi) % (2 * np.pi) - np.pi
    poses = _turned(loop.poses, mean_facing) if motion.own and abs(mean_facing) < 1.1 else loop.poses
    feet = [trace_foot(motion.body, poses, side, motion.own) for side in range(2)]
    prints = np.array([[*np.median(foot.base, axis=0), np.median(foot.yaw)] for foot in feet])
    pelvis = poses.pelvis - body.joints[PELVIS] - (0, 0, prints[:, 2].min())
    trunk = np.concatenate([poses.rotations[:, :TRUNK], loop.extras], axis=1)
    return IdleCycle(loop.seconds, prints[:, [0, 1, 3]], pelvis, trunk)
