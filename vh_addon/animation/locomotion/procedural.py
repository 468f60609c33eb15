"""Standing, walking and running from a body's proportions, with the walk fitted to CMU's captures. In degrees."""

import math

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import ANKLE, CHEST, COLLAR, ELBOW, SHOULDER, SIDES, TRUNK, WRIST, Body
from ...maths.filters import monotone_curve, smoothstep
from ...maths.rotations import IDENTITY, X, Z, compose, from_axis_angle, from_euler
from .cycles import FOOT_COLUMNS, LIFT, PHASES, PITCH, PROGRESS, SAMPLES, TOE_PITCH, Cycle, IdleCycle

_GRAVITY = 9.81
# For a person of 1.75 m, in m/s.
TOP_WALK = 2.1
_WALKS = (0, 0.3, 0.6, 0.9, 1.2, 1.6, TOP_WALK)
_RUNS = (2.3, 3, 4, 6, 9)
_SWING = np.clip(PHASES - 1, 0, 1)
_ANGLES = np.pi * PHASES
# By seconds of standing: the weight, from -1 on the right leg to 1 on the left, and the head's yaw.
_SWAYS = {0: 1, 3.5: 0.9, 5.3: -1, 11: -0.8, 13: 0.9, 17: 1, 18.7: -0.3, 21: -0.4, 23: -1, 28: -0.9, 30: 1, 32: 1}
_LOOKS = {0: 0.0, 2: 2, 3: 24, 6: 20, 7: -3, 14: 0, 15: -28, 17.5: -24, 18.6: 5, 25: 8, 26: -12, 29: -10, 30: 0, 32: 0}


def procedural_cycles(body: Body) -> list[Cycle]:
    """Return a body's procedural walks and runs, in order of speed."""
    size = math.sqrt(body.height / 1.75)
    return [_walk(body, speed * size) for speed in _WALKS] + [_run(body, speed * size) for speed in _RUNS]


def _footprint_x(body: Body, fraction: float) -> Floats:
    """A fraction of the distance between the hips, but with room for both feet."""
    least = max(-(sole.outline[..., 0] * side).min() for sole, side in zip(body.soles, SIDES)) + 0.006 * body.height
    return SIDES * max(np.abs(body.joints[ANKLE, 0]).mean() * fraction, least)


def _timing(body: Body, seconds: float, duty: float, lead: float, width: float, toe_out: float) -> Floats:
    xs = _footprint_x(body, width)
    return _columns(seconds, duty, lead, xs, body.joints[ANKLE, 1], SIDES * math.radians(toe_out))


def _feet(pitch: dict[float, float], lift: dict[float, float], leaving: float, landing: float) -> Floats:
    """The lower `leaving` and `landing` are, the more briskly the foot gathers its speed and loses it."""
    feet = np.zeros((SAMPLES, FOOT_COLUMNS))
    feet[:, PITCH] = np.radians(monotone_curve(pitch, PHASES))
    bend = np.minimum(feet[:, PITCH], math.radians(27.0)) * (1 - smoothstep(_SWING / 0.51))
    feet[:, TOE_PITCH] = feet[:, PITCH] - bend
    speeds = _SWING**leaving * (1 - _SWING) ** landing
    feet[1:, PROGRESS] = np.cumsum(speeds[1:] + speeds[:-1]) / (2 * speeds.sum())
    feet[:, LIFT] = monotone_curve({0: 0, 1: 0, **lift, 2: 0}, PHASES)
    return np.stack([feet, feet], axis=1)


def _trunk(body: Body, hips: Floats, chest: Floats, head: Floats, swings: Floats, bends: Floats, tuck: float) -> Floats:
    """From (samples, 3) pitch, roll and yaw, and (samples, 2) backward swings of the arms and bends of the elbows."""
    trunk = np.tile(IDENTITY, (len(hips), TRUNK, 1))
    waist, ribs, neck = 0.55 * hips + 0.45 * chest, 0.15 * hips + 0.85 * chest, (chest + head) / 2
    for joint, angles in enumerate((hips, waist, ribs, chest, neck, head)):
        trunk[:, joint] = from_euler(*np.radians(angles).T)
    swings, bends = np.radians(swings), np.radians(bends)
    trunk[:, COLLAR] = compose(trunk[:, CHEST, None], from_axis_angle(Z, 0.1 * SIDES * swings))
    upper = from_euler(swings, -SIDES * (body.arm_spread + 0.07 * bends), np.radians(chest[:, 2:]))
    trunk[:, SHOULDER] = upper = compose(upper, from_axis_angle(Z, -SIDES * math.radians(tuck)))
    trunk[:, ELBOW] = compose(upper, from_axis_angle(X, -bends))
    flick = from_axis_angle(X, 0.12 * (swings - swings.mean()))
    trunk[:, WRIST] = compose(trunk[:, ELBOW], from_axis_angle(Z, -SIDES * 0.2), flick)
    return trunk


def _columns(*columns: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=1)


def _walk(body: Body, speed: float) -> Cycle:
    hip, leg = body.hip_height, body.leg_length
    # People of any size take steps in the same proportion to their legs at the same Froude number.
    step = hip * min(1.16 * (speed / math.sqrt(_GRAVITY * hip)) ** 0.54, 0.86)
    seconds = min(step / speed, 0.64 * math.sqrt(hip / 0.92)) if speed else 0.5 * math.sqrt(hip / 0.92)
    step = speed * seconds
    vigour = min(step / (0.7 * hip), 1.25)
    stubby = min(3.2 * body.foot_length / leg, 3.0)  # long feet on short legs roll less
    roll = min(vigour, 1.1) / max(stubby, 1)
    strike, push = -19 * roll, 8 + 36.0 * roll
    stance = {0: strike, 0.16: 0, 0.59: 0, 0.78: (0.04 + 0.1 * vigour) * push, 1: push}
    pitch = {**stance, 1.2: 8 + 61.0 * roll, 1.55: 25.0 * roll, 2: strike}
    clearance = 0.02 * body.height / 1.75
    feet = _feet(pitch, {1.25: clearance * (1.36 - 0.3 * vigour), 1.7: clearance * (1.79 - 0.5 * vigour)}, 1.07, 0.8)

    bob = 0.6 * (leg - math.sqrt(leg**2 - min(0.42 * step, 0.37 * leg) ** 2))
    dip = (0.003 + 0.012 * vigour) * leg + bob * (1 + np.cos(2 * np.pi * (PHASES - 0.14))) / 2
    sway = (0.4 - 0.16 * vigour) * _footprint_x(body, 0.9)[0] * np.sin(_ANGLES - 0.15)
    list_, twist = np.sin(_ANGLES + 0.55), np.cos(_ANGLES)
    nod = 0.7 * vigour * np.cos(2 * _ANGLES - 1.2)
    hips = _columns(2 * vigour, -(1 + 2.4 * vigour) * list_, -5.5 * vigour * twist)
    chest = _columns(1 + 2.2 * vigour + nod, 1.1 * np.sin(_ANGLES), 3.6 * vigour * np.cos(_ANGLES - 0.2))
    head = _columns(1 + vigour - 0.5 * nod, 0, 0.7 * vigour * twist)
    swings = 2 + 3 * vigour + 15 * vigour**1.3 * np.outer(np.cos(_ANGLES - 0.12), SIDES)
    bends = 13 + 14 * vigour - 11 * vigour**1.3 * np.outer(np.cos(_ANGLES - 0.45), SIDES)
    duty = 0.66 - (0.051 + 0.05 * body.stubbiness) * vigour
    timing = _timing(body, seconds, duty, 0.6 - 0.15 * min(vigour, 1.2), 1 - 0.25 * min(vigour, 1), 6)
    return Cycle(speed, timing, feet, _columns(sway, 0, -dip), _trunk(body, hips, chest, head, swings, bends, 9))


def _run(body: Body, speed: float) -> Cycle:
    hip, leg = body.hip_height, body.leg_length
    froude = speed / math.sqrt(_GRAVITY * hip)
    vigour = min((froude - 0.7) / 0.9, 1.3)
    seconds = math.sqrt(hip / 0.92) * max(0.41 - 0.05 * froude, 0.24)
    duty = min(0.41, hip * (0.76 + 0.2 * min(vigour, 1)) / (2 * seconds * speed))
    strike = -8 * float(np.clip(1 - vigour / 1.3, 0, 1))  # a sprinter lands flat
    pitch = {0: strike, 0.16: 0, 0.36: 0, 0.72: 20, 1: 54 + 6 * vigour, 1.28: 80 + 34 * vigour, 1.7: 32, 2: strike}
    lift = {1.1: leg * 0.04, 1.36: leg * (0.12 + 0.24 * vigour), 1.78: leg * (0.06 + 0.05 * vigour)}
    low = np.cos(2 * np.pi * (PHASES - 0.85 * duty))
    pelvis = _columns(0.008 * np.sin(_ANGLES + 0.3), 0, -leg * (0.04 + 0.01 * vigour + 0.042 * low))
    drive = np.cos(_ANGLES + 0.55)
    hips = _columns(7 + 3 * vigour, -3.5 * np.sin(_ANGLES + 0.7), -5 * drive)
    chest = _columns(7 + 5 * vigour + 1.3 * low, 1.2 * np.sin(_ANGLES), (8 + 3 * vigour) * drive)
    head = _columns(3 + 2 * vigour - 0.6 * low, 0, 1.5 * drive)
    swings = 16 + (22 + 16 * vigour) * np.outer(drive, SIDES)
    bends = 86 + 6 * vigour - 12 * np.outer(drive, SIDES)
    timing = _timing(body, seconds, duty, 0.7 * duty, 0.6, 4)
    feet = _feet(pitch, lift, 0.9, 0.62)
    return Cycle(speed, timing, feet, pelvis, _trunk(body, hips, chest, head, swings, bends, 17))


def procedural_stance(body: Body) -> IdleCycle:
    """Return a loop in which the weight goes from leg to leg, the chest breathes and the head looks about."""
    seconds = 32.0
    time = np.linspace(0, seconds, 513)
    weight, glance = monotone_curve(_SWAYS, time), monotone_curve(_LOOKS, time)
    breath = np.sin(2 * np.pi * time / 4)
    xs = _footprint_x(body, 1.15)
    pelvis = _columns(0.33 * xs[0] * weight, 0.004 * np.sin(2 * np.pi * time / 6.4), -0.003 * body.leg_length)
    hips = _columns(0, -3.2 * weight, 2 * weight)
    chest = _columns(0.5 - 0.6 * breath, 1.3 * weight, 0.18 * glance)
    head = _columns(2 + 0.4 * breath, -weight, glance)
    arms = np.outer(breath, [0.6, 0.6]) + np.outer(weight, SIDES)
    footprints = _columns(xs, body.joints[ANKLE, 1] + 0.01 * body.height, SIDES * math.radians(9))
    return IdleCycle(seconds, footprints, pelvis, _trunk(body, hips, chest, head, 2.0 + arms, 14.0 + arms, 9))
