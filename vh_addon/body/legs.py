"""Legs between the pelvis and the feet: how low the pelvis must go, and two-bone IK."""

import numpy as np

from ..arrays import Floats
from .curves import cover
from .feet import Foot
from .rotations import X, Z, about, angles, compose, rotate
from .skeleton import ANKLE, HIP, KNEE, PELVIS, Body

_STRAIGHTEST = 0.998  # of the leg's length; a locked knee snaps
_DIP_SECONDS = 0.09


def hip_positions(body: Body, pelvis: Floats, turn: Floats) -> Floats:
    """(2, samples, 3)"""
    return pelvis + rotate(turn, (body.joints[HIP] - body.joints[PELVIS])[:, None])


def dip_to_reach(body: Body, hips: Floats, feet: list[Foot], rate: float) -> Floats:
    """How far the pelvis must sink, smoothly, for each foot to reach the ground."""
    dips = np.zeros(hips.shape[1])
    for hip, foot, length in zip(hips, feet, body.joints[HIP, 2] - body.joints[ANKLE, 2]):
        away = hip - foot.ankle
        upright = np.sqrt(np.maximum((_STRAIGHTEST * length) ** 2 - away[:, 0] ** 2 - away[:, 1] ** 2, 0.2 * length**2))
        # In mid-swing it is the foot that gives.
        dips = np.maximum(dips, away[:, 2] - upright - 0.15 * length * np.sin(np.pi * foot.swing) ** 2)
    return cover(dips, _DIP_SECONDS * rate)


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
