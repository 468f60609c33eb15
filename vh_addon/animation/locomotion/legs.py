"""Legs between the pelvis and the feet: how low the pelvis must go, and two-bone IK."""

import math

import numpy as np

from ...base.arrays import Floats, for_kernel
from ...character.skeleton import ANKLE, HIP, KNEE, PELVIS, Body
from ...jit.kernel import inner, kernel
from ...maths.filters import overacceleration_weight, running_max, smooth, smoothstep
from ...maths.rotation_kernels import product, put_rotation, rotated
from ...maths.rotations import compose, continuous, inverse, nlerp, normalise, rotate
from ...maths.two_bone_ik import bone_cosines
from .feet import Foot

_LEAST_BEND, _SNAPS_BELOW = np.radians([7, 18])
_TIGHTEST_FOLD = 0.33  # of the leg's length: how near under its hip an ankle may pass
_UNSEEN = 0.01  # metres
_KNEE_SECONDS = 0.06
_DIP_SECONDS = 0.09  # for each metre of hip height


def hip_positions(body: Body, pelvis: Floats, rotation: Floats) -> Floats:
    """Return (2, samples, 3) hips, left first, in the space of the pelvis's (samples, …) positions and quaternions."""
    return pelvis + rotate(rotation, (body.joints[HIP] - body.joints[PELVIS])[:, None])


def settle(
    body: Body, hips: Floats, feet: list[Foot], rate: float, hurry: Floats, running: Floats
) -> tuple[Floats, Floats]:
    """How far the pelvis must sink for the feet to reach the ground, and (2, samples, 3) ankles that are in reach.

    Near full stretch a millimetre moves the knee by centimetres, so it is the knee's angle that is kept smooth.
    `hurry`, 0 to 1, keeps the knees further from straight, and `running` eases them into each landing.
    """
    ankles, lengths = np.array([foot.ankle for foot in feet]), body.joints[HIP, 2:] - body.joints[ANKLE, 2:]
    airborne = np.sin(np.pi * np.array([foot.swing for foot in feet])) ** 2
    away = hips - ankles
    across = away[..., 0] ** 2 + away[..., 1] ** 2
    bends, dip = np.tile(_LEAST_BEND + 0.35 * hurry, (2, 1)), np.zeros(across.shape[1])
    # An ankle that passed through its hip would spin the knee round it, so the body hops off the other foot instead.
    nearest = _TIGHTEST_FOLD * lengths
    room = (away[..., 2] - nearest + across / (2 * nearest)).min(axis=0)
    for _ in range(2):
        upright = np.sqrt(np.maximum((lengths * np.cos(bends / 2)) ** 2 - across, 0.2 * lengths**2))
        # In mid-swing it is the foot that gives.
        lacking = np.maximum(away[..., 2] - upright - 0.15 * lengths * airborne, 0).max(axis=0)
        dip = running_max(lacking, _DIP_SECONDS * body.hip_height * rate)
        if (dip > room).any():
            dip = dip - running_max(np.maximum(dip - room, 0), _KNEE_SECONDS * rate)
        stretch = np.sqrt(across + (away[..., 2] - dip) ** 2) / lengths
        now = np.maximum(2 * np.arccos(np.minimum(stretch, 1)), bends)
        bends = np.minimum(smooth(now.T, _KNEE_SECONDS * rate).T, np.maximum(bends, _SNAPS_BELOW + hurry))
    away[..., 2] -= dip
    given = 1 - np.minimum(np.cos(np.maximum(now, bends) / 2) / stretch, 1)
    free = np.minimum(8 / (1 + 1.5 * running) * np.sqrt(airborne), 1)
    return dip, ankles + away * (given * free)[..., None]


@kernel
def _bend(thigh: float, shin: float, lines: Floats, yaws: Floats, out: Floats) -> None:
    for at in range(len(yaws)):
        cos, sin = math.cos(yaws[at] / 2), math.sin(yaws[at] / 2)
        left, back, up = rotated((cos, 0.0, 0.0, -sin), (lines[at, 0], lines[at, 1], lines[at, 2]))
        reach, pitch = math.sqrt(left * left + back * back + up * up), math.atan2(back, -up) / 2
        a, b = _halved(math.sqrt(back * back + up * up) / reach)
        line = product((cos, 0.0, 0.0, sin), (math.cos(pitch), math.sin(pitch), 0.0, 0.0))
        line = product(line, (a, 0.0, -math.copysign(b, left), 0.0))
        reach = min(max(reach, abs(thigh - shin) + 0.15 * (thigh + shin)), 0.9995 * (thigh + shin))
        at_hip, at_ankle = bone_cosines(thigh, shin, reach)
        a, b = _halved(at_hip)
        put_rotation(out, 0, at, product(line, (a, -b, 0.0, 0.0)))
        a, b = _halved(at_ankle)
        put_rotation(out, 1, at, product(line, (a, b, 0.0, 0.0)))


@inner
def _halved(cosine: float) -> tuple[float, float]:
    """The cosine and sine of half the angle."""
    return math.sqrt(max(1 + cosine, 0.0) / 2), math.sqrt(max(1 - cosine, 0.0) / 2)


def bend_leg(body: Body, side: int, hip: Floats, ankle: Floats, yaw: Floats) -> tuple[Floats, Floats]:
    """Return the rotations of thigh and shin that put the ankle in place, or nearest, with the knee facing `yaw`.

    Every gait runs this, so it is one kernel: benchmarks/kinematics.py compares it with `solve_two_bone`.
    """
    top, middle, bottom = (float(body.joints[joint[side], 2]) for joint in (HIP, KNEE, ANKLE))
    lines = for_kernel(ankle - hip)
    rotations, yaws = np.empty((2, len(lines), 4)), yaw + np.zeros(len(lines))
    _bend(top - middle, middle - bottom, lines, yaws, rotations)
    return rotations[0], rotations[1]


def calm_leg(
    body: Body, side: int, hip: Floats, ankle: Floats, yaw: Floats, swing: Floats, calm: Floats, rate: float
) -> tuple[Floats, Floats]:
    """As `bend_leg`, but smoothed where a swinging knee would whip, as when the foot passes close under the hip."""
    thigh, shin = bend_leg(body, side, hip, ankle, yaw)
    top, middle, bottom = (body.joints[joint[side]] for joint in (HIP, KNEE, ANKLE))
    upper, lower, free = middle - top, bottom - middle, smoothstep(5 * np.minimum(swing, 1 - swing))
    weight = overacceleration_weight(hip + rotate(thigh, upper), calm, rate) * free
    if not weight.any():
        return thigh, shin
    at = np.flatnonzero(weight)
    for part in (thigh, shin):
        part[at] = nlerp(part[at], normalise(smooth(continuous(part), 0.09 * rate)[at]), weight[at])
    # Smoothing cuts the corner that cleared the ground, so the leg folds to win that height back.
    calmed, lost = hip[at] + rotate(thigh[at], upper) + rotate(shin[at], lower), np.zeros(len(hip))
    lost[at] = np.maximum(ankle[at, 2] - calmed[:, 2], 0)
    if lost.max() > _UNSEEN:
        raised = calmed + np.outer((smooth(lost, 0.04 * rate) * free)[at], (0, 0, 1))
        before, after = (bend_leg(body, side, hip[at], target, yaw[at]) for target in (calmed, raised))
        for part, old, new in zip((thigh, shin), before, after):
            part[at] = compose(new, inverse(old), part[at])
    return thigh, shin
