"""Legs between the pelvis and the feet: how low the pelvis must go, and two-bone IK."""

import numpy as np

from ..arrays import Floats
from .curves import blur, cover, ease, whipping
from .feet import Foot
from .rotations import X, Z, about, angles, compose, continuous, inverse, mix, rotate, unit
from .skeleton import ANKLE, HIP, KNEE, PELVIS, Body

_LEAST_BEND, _SNAPS_BELOW = np.radians([7, 18])
_TIGHTEST_FOLD = 0.33  # of the leg's length: how near under its hip an ankle may pass
_UNSEEN = 0.01  # metres
_KNEE_SECONDS = 0.06
_DIP_SECONDS = 0.09  # for each metre of hip height


def hip_positions(body: Body, pelvis: Floats, turn: Floats) -> Floats:
    """(2, samples, 3)"""
    return pelvis + rotate(turn, (body.joints[HIP] - body.joints[PELVIS])[:, None])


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
        dip = cover(
            np.maximum(away[..., 2] - upright - 0.15 * lengths * airborne, 0).max(axis=0),
            _DIP_SECONDS * body.hip_height * rate,
        )
        if (dip > room).any():
            dip = dip - cover(np.maximum(dip - room, 0), _KNEE_SECONDS * rate)
        stretch = np.sqrt(across + (away[..., 2] - dip) ** 2) / lengths
        now = np.maximum(2 * np.arccos(np.minimum(stretch, 1)), bends)
        bends = np.minimum(blur(now.T, _KNEE_SECONDS * rate).T, np.maximum(bends, _SNAPS_BELOW + hurry))
    away[..., 2] -= dip
    given = 1 - np.minimum(np.cos(np.maximum(now, bends) / 2) / stretch, 1)
    free = np.minimum(8 / (1 + 1.5 * running) * np.sqrt(airborne), 1)
    return dip, ankles + away * (given * free)[..., None]


def bend_leg(body: Body, side: int, hip: Floats, ankle: Floats, yaw: Floats) -> tuple[Floats, Floats]:
    """The turns of thigh and shin that put the ankle in place, or as near as it reaches, with the knee facing `yaw`."""
    thigh, shin = -np.diff(body.joints[[HIP[side], KNEE[side], ANKLE[side]], 2])
    left, back, up = rotate(about(Z, -yaw), ankle - hip).T
    reach = np.sqrt(left**2 + back**2 + up**2)
    line = angles(np.arctan2(back, -up), -np.arcsin(left / reach), yaw)
    reach = np.clip(reach, abs(thigh - shin) + 0.15 * (thigh + shin), 0.9995 * (thigh + shin))
    at_hip = np.arccos(np.clip((thigh**2 + reach**2 - shin**2) / (2 * thigh * reach), -1, 1))
    at_ankle = np.arccos(np.clip((shin**2 + reach**2 - thigh**2) / (2 * shin * reach), -1, 1))
    return compose(line, about(X, -at_hip)), compose(line, about(X, at_ankle))


def calm_leg(
    body: Body, side: int, hip: Floats, ankle: Floats, yaw: Floats, swing: Floats, calm: Floats, rate: float
) -> tuple[Floats, Floats]:
    """As `bend_leg`, but smoothed where a swinging knee would whip, as when the foot passes close under the hip."""
    free = ease(5 * np.minimum(swing, 1 - swing))
    thigh, shin = bend_leg(body, side, hip, ankle, yaw)
    upper, lower = np.diff(body.joints[[HIP[side], KNEE[side], ANKLE[side]]], axis=0)
    share = whipping(hip + rotate(thigh, upper), calm, rate) * free
    if not share.any():
        return thigh, shin
    at = np.flatnonzero(share)
    for part in (thigh, shin):
        part[at] = mix(part[at], unit(blur(continuous(part), 0.09 * rate)[at]), share[at])
    # Smoothing cuts the corner that cleared the ground, so the leg folds to win that height back.
    calmed, lost = hip[at] + rotate(thigh[at], upper) + rotate(shin[at], lower), np.zeros(len(hip))
    lost[at] = np.maximum(ankle[at, 2] - calmed[:, 2], 0)
    if lost.max() > _UNSEEN:
        raised = calmed + np.outer((blur(lost, 0.04 * rate) * free)[at], (0, 0, 1))
        before, after = (bend_leg(body, side, hip[at], target, yaw[at]) for target in (calmed, raised))
        for part, old, new in zip((thigh, shin), before, after):
            part[at] = compose(new, inverse(old), part[at])
    return thigh, shin
