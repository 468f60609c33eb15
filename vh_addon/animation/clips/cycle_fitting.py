"""A stride becomes a Cycle, and a standing clip an IdleCycle, with the feet's slip taken out."""

from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import PELVIS, TRUNK, Body, Poses
from ...maths.filters import smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, rotate
from ..locomotion import cycles
from ..locomotion.cycles import PHASES, SAMPLES, Cycle, IdleCycle
from .contacts import FootTrace, as_played, find_contact, ground_velocity, trace_foot
from .loops import around, best_loop
from .retarget import AnimationClip
from .skate_removal import SkateSolver
from .strides import Stride, extract_loop, headings, shapes

_BOTH_DOWN = 0.04  # the least fraction of a walk's cycle for which the feet overlap, each time
# Of the leg's length: how high a foot may be and count as down, tried in order until the feet hold still enough.
_WALK_SLACKS, _RUN_SLACKS, _FAIR_FIT = (0.07, 0.1, 0.04), (0.04, 0.02, 0.0), 0.012
_MOST_SHIFT = 0.25  # of the leg's length; a body that surged further would look worse than legs that stray
_FASTEST_WALK = 0.85  # as a Froude number; a faster clip has flight, whatever it is called
_LONGEST_STANCE = 600  # samples
_STANCE, _SWING = np.minimum(PHASES, 1), np.maximum(PHASES - 1, 0)
_DOWN = PHASES[PHASES <= 1]


def _yawed(poses: Poses, yaw: float) -> Poses:
    return Poses(rotate(from_axis_angle(Z, yaw), poses.pelvis), compose(from_axis_angle(Z, yaw), poses.rotations))


def make_cycle(body: Body, motion: AnimationClip, stride: Stride, walking: bool) -> Cycle | None:
    """Fit a cycle to a stride, or return None if that does not carry the body forwards."""
    poses, seconds, leg = stride.poses, stride.seconds, body.leg_length
    by_feet = -ground_velocity([trace_foot(motion.body, poses, side, motion.own).base for side in range(2)], seconds)
    in_place = np.hypot(*stride.travel) < 0.5 * np.hypot(*by_feet)
    travel = by_feet if in_place else stride.travel
    speed = float(np.hypot(*travel))
    if -travel[1] < max(0.7 * speed, 0.2 * leg / seconds) or stride.travel[1] * seconds > 0.4 * leg:
        return None
    askew = np.arctan2(travel[0], -travel[1])
    if not (in_place and motion.own and abs(askew) < 0.25):  # such a clip was made to go straight ahead
        poses = _yawed(poses, -askew)
    feet = [trace_foot(motion.body, poses, side, motion.own) for side in range(2)]
    walking = walking and speed < _FASTEST_WALK * np.sqrt(9.81 * body.hip_height)
    tried = []
    for slack in _WALK_SLACKS if walking else _RUN_SLACKS:
        lands, duties = _contacts(feet, seconds, speed, slack * leg, walking)
        yaws = [around(foot.yaw, land + duty * _DOWN).mean() for foot, land, duty in zip(feet, lands, duties)]
        played = [as_played(foot, motion.body, body, side, yaws[side]) for side, foot in enumerate(feet)]
        solver = SkateSolver([foot.base for foot in played], lands, duties, seconds)
        solved = solver.solve(max(solver.speed(), 0.5 * speed) if in_place else speed, _MOST_SHIFT * leg)
        tried.append((solved, lands, duties, played))
        if solved.misfit < _FAIR_FIT * leg:
            break
    (speed, shifts, _), lands, duties, feet = min(tried, key=lambda attempt: attempt[0].misfit)
    poses = Poses(poses.pelvis + shifts, poses.rotations)
    feet = [replace(foot, base=foot.base + shifts) for foot in feet]

    fractions = _step_fractions(lands)
    made = [_foot_table(foot, land, duty, speed * seconds) for foot, land, duty in zip(feet, lands, duties)]
    footprints = np.array([footprint for _, footprint in made])
    leads = -footprints[:, 1] / (speed * seconds / 2)
    timing = np.column_stack([fractions * seconds, duties, leads, footprints[:, 0], np.zeros(2), footprints[:, 3]])
    when = np.interp(PHASES, [0, 1, 2], [lands[0], lands[1], lands[0] + 1])
    pelvis = around(poses.pelvis, when) - body.joints[PELVIS] - (0, 0, footprints[:, 2].mean())
    trunk = around(np.concatenate([poses.rotations[:, :TRUNK], stride.extras], axis=1), when)
    tables = np.stack([table for table, _ in made], axis=1)
    return Cycle(speed, timing, tables, pelvis, trunk)


def _contacts(
    feet: list[FootTrace], seconds: float, speed: float, slack: float, walking: bool
) -> tuple[Floats, Floats]:
    """When in the loop each foot lands, and for what fraction of it the foot stays."""
    lands, duties = np.array([find_contact(foot.base, seconds, speed, slack) for foot in feet]).T
    lands[1] = lands[0] + np.clip((lands[1] - lands[0]) % 1, 0.35, 0.65)
    lacking = np.maximum(_step_fractions(lands)[::-1] + _BOTH_DOWN - duties, 0) * walking
    return lands - 0.4 * lacking.mean(), duties + lacking


def _step_fractions(lands: Floats) -> Floats:
    """The fraction of the cycle from the other foot's landing to each one's."""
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
    from_lift = np.outer(1 - smoothstep(_SWING / 0.4), curves[SAMPLES // 2])
    curves -= from_lift + np.outer(smoothstep(_SWING / 0.4 - 1.5), curves[0])
    curves[PHASES <= 1] = 0

    table = np.zeros((SAMPLES, cycles.FOOT_COLUMNS))
    table[:, cycles.PITCH], table[:, cycles.TOE_PITCH] = around(foot.pitch, when), around(foot.toe_pitch, when)
    table[:, cycles.KNEE_YAW] = around(foot.knee_yaw, when) - 0.65 * footprint[3]
    table[:, [cycles.ASIDE, cycles.PROGRESS, cycles.LIFT, cycles.YAW, cycles.ROLL]] = curves * (1, -1 / length, 1, 1, 1)
    table[:, cycles.LIFT] = np.maximum(table[:, cycles.LIFT], 0)
    return table, footprint[:4]


def make_stance(body: Body, motion: AnimationClip) -> IdleCycle:
    facing = headings(motion.poses)
    first, last = best_loop(shapes(body, motion.poses, facing), motion.rate)
    loop = extract_loop(motion, first, last, int(np.clip(30 * (last - first) / motion.rate, 9, _LONGEST_STANCE)))
    # A character's own clip may stand side-on by design; a captured one just faces wherever it was filmed.
    mean_facing = (facing[first : last + 1].mean() + np.pi) % (2 * np.pi) - np.pi
    poses = _yawed(loop.poses, mean_facing) if motion.own and abs(mean_facing) < 1.1 else loop.poses
    feet = [trace_foot(motion.body, poses, side, motion.own) for side in range(2)]
    footprints = np.array([[*np.median(foot.base, axis=0), np.median(foot.yaw)] for foot in feet])
    pelvis = poses.pelvis - body.joints[PELVIS] - (0, 0, footprints[:, 2].min())
    trunk = np.concatenate([poses.rotations[:, :TRUNK], loop.extras], axis=1)
    return IdleCycle(loop.seconds, footprints[:, [0, 1, 3]], pelvis, trunk)
