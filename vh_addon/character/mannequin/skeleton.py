"""The canonical joints, and those of the eyes, in the mannequin's rest pose."""

import math

import numpy as np
from numpy.typing import NDArray

from .. import skeleton as canonical
from .builds import Build

Floats = NDArray[np.float64]

HEIGHT = 1.75
HIP_X, HIP_Z, KNEE_Z, ANKLE_Z = 0.09, 0.92, 0.50, 0.08
BALL_Y, TOE_Y = -0.13, -0.20
UPPER_ARM, FOREARM, HAND = 0.285, 0.245, 0.17

_SIN, _COS = math.sin(math.radians(20)), math.cos(math.radians(20))  # of the arms' spread
# Rows: out of the back of the left hand, backwards, down the arm.
ARM_AXES: Floats = np.array([(_COS, 0, _SIN), (0, 1, 0), (_SIN, 0, -_COS)])
MIRROR: Floats = np.array([-1.0, 1.0, 1.0])

FACE_JOINTS = ("l_eyeball_joint", "r_eyeball_joint", "l_eyelid_joint", "r_eyelid_joint")
EYE: Floats = np.array([0.0292, -0.0762, 1.622])  # the left one's centre
JOINTS = (*canonical.JOINTS, *FACE_JOINTS)
PARENTS = (*canonical.PARENTS, *(canonical.HEAD for _ in FACE_JOINTS))
ON_HEAD = {"skullbase": 1.0}


def arm_points(build: Build) -> Floats:
    """The left shoulder, elbow, wrist and fingertips."""
    shoulder = np.array([build.vary(0.176, -0.014, 0.027), 0.008, 1.385])
    # The elbow sits a little behind the line, which shows IK the way it bends.
    down = np.cumsum([0, UPPER_ARM, FOREARM, HAND])
    return shoulder + np.column_stack([np.zeros(4), (0, 0.006, -0.012, -0.012), down]) @ ARM_AXES


def bones(build: Build) -> tuple[Floats, Floats]:
    """Heads and tails, in the order of JOINTS."""
    heights = HIP_Z + 0.03, 1.04, 1.17, 1.32, 1.47, 1.56, HEIGHT
    spine = np.column_stack([np.zeros(7), (0, 0.005, 0.01, 0.012, 0.015, 0.008, 0.008), heights])
    arm = np.vstack([(0.025, -0.01, 1.42), arm_points(build)])
    leg = np.column_stack([np.full(5, HIP_X), (0, -0.005, 0, BALL_Y, TOE_Y), (HIP_Z, KNEE_Z, ANKLE_Z, 0.034, 0.034)])
    chains: tuple[Floats, ...] = (spine, arm, arm * MIRROR, leg, leg * MIRROR)
    eye = np.array([EYE, EYE - (0, 0.055, 0)])
    chains += (eye, eye * MIRROR) * 2
    return np.vstack([chain[:-1] for chain in chains]), np.vstack([chain[1:] for chain in chains])
