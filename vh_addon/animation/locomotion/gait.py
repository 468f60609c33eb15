"""One body's motion along its whole path, in the world's axes."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Floats, for_kernel
from ...character.skeleton import CHEST, JOINTS, PELVIS, SHOULDER, TRUNK, Body, Poses, joint_positions
from ...character.skin_extremes import SkinExtremes, gaps
from ...maths.filters import clamp, derivative, running_max, sample, smooth, smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, nlerp, normalise, rotate
from ...shot.clock import STEP
from ...world.geometry.ground import Ground
from ..limbs import FOOT_JOINTS, LEG_JOINTS
from ..model.gait_cycles import TOP_WALK
from ..model.gait_vector import HIP_HEIGHT, LEG_LENGTH, OFFSET
from ..model.personal_gait import MEAN_WALKER, GaitTraits, Walker, traits_of
from ..model.trunk_angles import with_angles_added
from .arm_clearance import calm_bare_arms, clear_arms, steady_extras
from .cycles import FOOTPRINT_X, FOOTPRINT_YAW, SAMPLES, SECONDS, Blend, Gaits, IdleCycle
from .feet import Leg, between_feet, move_foot
from .foot_placement import YAW
from .footsteps import SPEED, STEEPNESS, Footsteps, Stepper, plan_footsteps
from .leaning import lift_hem, slope_under, tip_hips
from .legs import bend_leg, calm_leg, hip_positions, settle
from .personal import personal_angles, personal_gaits
from .transitions import lean_into_hills, transition_angles

LEAD_IN = 1.5  # seconds of standing before the first frame, so that a first step can be under way on it
_COMFORTABLE_REACH = 0.994
WITH_THE_SHOULDERS = (0.45, 0.6, 0.8, 1, 0.55, 0.15, *[1] * 8)  # each trunk joint's part of their yaw
_WITH_THE_FEET = (0.55, 0.35, 0.15, 0.15, 0, 0)  # each joint of the spine's part
_SPINE = len(_WITH_THE_FEET)
_TURNS_WITH = np.array([*range(_SPINE), *[CHEST] * (TRUNK - _SPINE)])
_SHORTER_ON_STAIRS = 0.92
_UNHURRIED = 1.5  # m/s
_CALM_HANDS, _CALM_KNEES_ON_HILLS = 55, 80  # m/s²
_LEAST_RATE = 40  # samples a second at which motion is smoothed, whatever the frame rate


@dataclass(frozen=True)
class GaitStyle:
    """What sets one person's gait apart from another's with the same body."""

    HASH_TAG = "Manner"
    scale: float = 1.0
    tempo: float = 1.0
    stoop: float = 0.0  # radians
    variation: float = 0.0  # in [0, 1): picks the first foot, and the point in the stance's loop
    walker: Walker = MEAN_WALKER


def root_trajectory(positions: Floats, headings: Floats) -> Floats:
    """Return a simulated path, smoothed, as a row of x, y, z, YAW, SPEED and STEEPNESS for each STEP.

    It takes (steps, 3) metres from the world's origin and (steps,) radians, and puts LEAD_IN seconds of standing first.
    YAW is the heading plus π/2, as a body faces -Y. SPEED is level, in m/s, and STEEPNESS is from 0 to 1.
    """
    raw = np.column_stack([positions, headings + np.pi / 2]).astype(np.float64)
    trajectory = smooth(np.concatenate([np.repeat(raw[:1], round(LEAD_IN / STEP), axis=0), raw]), 0.22 / STEP)
    velocity = derivative(trajectory[:, :3], STEP)
    speed = np.hypot(velocity[:, 0], velocity[:, 1])
    grade = running_max(np.abs(velocity[:, 2]) / (speed + 0.1), 0.5 / STEP)
    return for_kernel(np.column_stack([trajectory, speed, smoothstep((grade - 0.1) / 0.25)]))


def pose_gait(
    ground: Ground,
    body: Body,
    gaits: Gaits,
    style: GaitStyle,
    trajectory: Floats,
    frames: int,
    fps: float,
    extremes: SkinExtremes | None = None,
    shoulders: Floats | None = None,
) -> Poses:
    """Return the poses of a body at `style.scale` that follows a root trajectory, on each frame, in the world's axes.

    `shoulders` holds their yaw from the heading on each frame, in radians.
    """
    within = math.ceil(_LEAST_RATE / fps)
    rate, spare = fps * within, within * math.ceil(0.4 * fps)
    times = LEAD_IN + np.arange(-spare, (frames - 1) * within + spare + 1) / rate
    runs = trajectory[:, SPEED].max() > 0.95 * math.sqrt(style.scale) * gaits.speeds[gaits.runs.argmax() - 1]
    traits, unscaled = traits_of(style.walker, bool(runs)), body
    gaits, body, quickness = personal_gaits(gaits, traits, body), body.scaled(style.scale), math.sqrt(style.scale)
    steps = _plan(ground, body, gaits, style, traits, trajectory)

    path = sample(trajectory, times / STEP)
    velocity = derivative(path[:, :3], 1 / rate)
    forward = np.maximum(-rotate(from_axis_angle(Z, -path[:, YAW]), velocity)[:, 1], 0)
    blend = Blend(gaits, forward / quickness, path[:, STEEPNESS], 0.3 * rate)
    phase, stepping = _rhythm(steps, times)
    phase, activity = smooth(phase, 0.05 * rate), smooth(stepping, 0.3 * rate)

    turning = derivative(smooth(path[:, YAW], 0.5 * rate), 1 / rate)
    offset, trunk = _stepping_trunk(gaits, blend, phase, forward / quickness, turning)
    offset, trunk = _from_standing(gaits.stance, style, times, activity, offset, trunk)
    trunk, extras = trunk[:, :TRUNK], trunk[:, TRUNK:]
    angles = personal_angles(gaits, traits, unscaled, blend.cycles, phase, activity)
    angles += transition_angles(trajectory, steps, times)
    lean_into_hills(angles, smooth(velocity[:, 2], 0.4 * rate) / (path[:, SPEED] + 0.2), style.stoop, body.stubbiness)
    yaws = _yaws(steps, times, path[:, YAW], rate)
    if shoulders is not None and shoulders.any():
        yaws += np.outer(np.interp((times - LEAD_IN) * fps, np.arange(frames), shoulders), WITH_THE_SHOULDERS[:_SPINE])
    trunk = compose(from_axis_angle(Z, yaws).take(_TURNS_WITH, axis=1), with_angles_added(trunk, angles[:, :TRUNK]))
    offset = offset * style.scale + angles[:, OFFSET] * body.leg_length / LEG_LENGTH
    pelvis = path[:, :3] + rotate(from_axis_angle(Z, path[:, YAW]), body.joints[PELVIS] + offset)
    pelvis[:, 2] += smooth(between_feet(steps, times, Z), 0.2 * body.hip_height * rate) - path[:, 2]

    if extremes is not None:
        extremes, slope = extremes.scaled(style.scale), slope_under(steps, times, path[:, YAW], rate)
        tip_hips(body, slope, path[:, YAW], trunk)

    hips = hip_positions(body, pelvis, trunk[:, PELVIS])
    authored = blend.authored()
    calm = (40 + 10 * np.square(path[:, SPEED])) * (1 + 0.6 * authored)
    legs = [Leg(side, body.soles[side], _COMFORTABLE_REACH * body.leg_length, calm, hips[side]) for side in range(2)]
    feet = [move_foot(ground, leg, steps, blend, style.scale, times) for leg in legs]
    effort = np.hypot(forward, 2.5 * velocity[:, 2]) / math.sqrt(9.81 * body.leg_length)
    # Running legs, short legs in a rush, and any leg that drops onto lower ground, would snap straight.
    running = smoothstep((forward / math.sqrt(body.height / 1.75) / TOP_WALK - 1) / 0.1)
    rushing = (1 - authored) * np.maximum(0.15 * running, body.stubbiness * smoothstep((effort - 0.45) / 0.2))
    hurry = smooth(np.maximum(rushing, 0.4 * smoothstep(-velocity[:, 2] / 0.3)), 0.3 * rate)
    dip, ankles = settle(body, hips, feet, rate, hurry, running)
    knee_yaws = [0.65 * foot.yaw + 0.35 * path[:, YAW] + foot.knee_yaw for foot in feet]
    if extremes is not None and extremes.has_low_cuffs(body):
        for side, hip in enumerate(hips - np.outer(dip, (0, 0, 1))):
            shin = bend_leg(body, side, hip, ankles[side], knee_yaws[side])[1]
            digging = -gaps(ground, ankles[side][:, None] + rotate(shin[:, None], extremes.cuffs[side]))
            if digging.max() > 0:
                feet[side] = move_foot(ground, legs[side], steps, blend, style.scale, times, digging)
        dip, ankles = settle(body, hips, feet, rate, hurry, running)
    pelvis[:, 2] -= dip

    if forward.max() > _UNHURRIED * quickness:
        of_a_clip = 1 - sample(gaits.modelled, blend.cycles)  # whose arms are as they were made
        calm_bare_arms(body, trunk, np.minimum(calm, _CALM_HANDS) * (1 + 5 * of_a_clip), rate)
    if extremes is not None:
        if len(extremes.hem):
            lift_hem(ground, body, extremes, _trunk_joints(body, pelvis, trunk), slope, path[:, YAW], trunk, rate)
        clear_arms(ground, body, extremes, _trunk_joints(body, pelvis, trunk)[:, SHOULDER], trunk, calm, rate)
        steady_extras(extremes, extras, calm, rate)

    shown = slice(spare, len(times) - spare, within)
    rotations = np.empty((frames, len(JOINTS) + extras.shape[1], 4))
    rotations[:, :TRUNK], rotations[:, len(JOINTS) :] = trunk[shown], extras[shown]
    calm = calm - path[:, STEEPNESS] * np.maximum(calm - _CALM_KNEES_ON_HILLS, 0)
    for side, (foot, hip) in enumerate(zip(feet, hip_positions(body, pelvis, trunk[:, PELVIS]))):
        leg = calm_leg(body, side, hip, ankles[side], knee_yaws[side], foot.swing, calm, rate)
        for joint, rotation in zip((*LEG_JOINTS[side], *FOOT_JOINTS[side]), (*leg, foot.rotation, foot.toe_rotation)):
            rotations[:, joint] = rotation[shown]
    return Poses(pelvis[shown], rotations)


def _trunk_joints(body: Body, pelvis: Floats, trunk: Floats) -> Floats:
    any_legs = trunk[:, : len(JOINTS) - TRUNK]
    return joint_positions(body.joints, Poses(pelvis, np.concatenate([trunk, any_legs], axis=1)))[:, :TRUNK]


def _plan(
    ground: Ground, body: Body, gaits: Gaits, style: GaitStyle, traits: GaitTraits, trajectory: Floats
) -> Footsteps:
    plain, quickness = gaits.plain or gaits, math.sqrt(style.scale)
    timing = np.array([gaits.timing, sample(plain.timing, plain.blend_at(gaits.speeds))])
    timing[1, :, :, SECONDS] *= _SHORTER_ON_STAIRS
    timing[1, 0] = timing[0, 0]  # the stance is the same on any ground
    timing[..., SECONDS] *= quickness / style.tempo
    timing[..., FOOTPRINT_X:FOOTPRINT_YAW] *= style.scale
    outlines, speeds = np.array([sole.outline for sole in body.soles]), gaits.speeds * quickness
    first_foot, wander = int(style.variation * 2), traits.wander * (1, body.hip_height / HIP_HEIGHT)
    stepper = Stepper(body.hip_height, outlines, speeds, timing[0], timing[1], timing[0].copy(), first_foot, wander)
    return plan_footsteps(ground, trajectory, stepper)


def _rhythm(steps: Footsteps, times: Floats) -> tuple[Floats, Floats]:
    """The trunk's phase, and 1 while a step is under way."""
    feet = steps.feet[2:]
    if not len(feet):
        return np.zeros(len(times)), np.zeros(len(times))
    landings = feet[0] + 2 + np.concatenate([[0], np.cumsum(np.where(np.diff(feet), 1, 2))])
    starts, lands = steps.starts[2:], steps.lands[2:]
    # The same foot twice needs a step's worth of phase in between; take it gently from the pause and the step.
    again = np.append(False, np.diff(feet) == 0)
    knots = np.column_stack([np.where(again, (starts + lands) / 2, starts + 1e-6), lands]).ravel()
    phase = np.interp(times, knots, np.column_stack([landings - np.where(again, 0.5, 1), landings]).ravel())
    current = np.minimum(np.searchsorted(lands, times), len(lands) - 1)
    return phase, ((times >= starts[current]) & (times <= lands[current])).astype(float)


def _stepping_trunk(gaits: Gaits, blend: Blend, phase: Floats, speed: Floats, turning: Floats) -> tuple[Floats, Floats]:
    """The pelvis's offset and the trunk's rotations, in the body's axes. Mixing gives those their unit length."""
    trunk = blend.trunk(phase)
    for curve in gaits.curves:
        weight = smoothstep(turning / curve.turning) * smoothstep(2 - 4 * np.abs(speed / curve.cycle.speed - 1))
        trunk = nlerp(trunk, sample(curve.cycle.trunk, phase % 2 * (SAMPLES - 1) / 2), weight[:, None])
    return blend.pelvis(phase), trunk


def _from_standing(
    stance: IdleCycle, style: GaitStyle, times: Floats, activity: Floats, offset: Floats, trunk: Floats
) -> tuple[Floats, Floats]:
    loop = (style.variation + times * style.tempo / stance.seconds) % 1 * (len(stance.pelvis) - 1)
    standing = sample(stance.pelvis, loop)
    rows = np.flatnonzero(activity < 1 - 1e-9)
    trunk = normalise(trunk) if trunk.shape[1] > TRUNK else trunk  # the trunk's own are normalised as angles are added
    trunk[rows] = nlerp(sample(stance.trunk, loop[rows]), normalise(trunk[rows]), activity[rows, None])
    return standing + activity[:, None] * (offset - standing), trunk


def _yaws(steps: Footsteps, times: Floats, yaw: Floats, rate: float) -> Floats:
    """Each joint of the spine's heading, by sample. The hips keep partly with the feet."""
    lag = clamp(smooth(between_feet(steps, times, YAW) - yaw, 0.2 * rate), -1, 1)
    return yaw[:, None] + np.outer(lag, _WITH_THE_FEET)
