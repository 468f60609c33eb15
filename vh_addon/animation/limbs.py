"""The body's axes, the joints of each limb, and what every layer that bends a limb needs."""

import numpy as np

from ..base.arrays import Floats
from ..character.skeleton import ANKLE, BALL, ELBOW, HIP, KNEE, SHOULDER, WRIST, Body
from ..maths.rotations import normalise, rotate
from ..maths.two_bone_ik import KNEE_BEND, solve_two_bone

LEFT, BACK, UP = np.eye(3)
# A row for each side.
ARM_JOINTS = np.column_stack([SHOULDER, ELBOW, WRIST])
LEG_JOINTS = np.column_stack([HIP, KNEE])
FOOT_JOINTS = np.column_stack([ANKLE, BALL])


def arm_length(body: Body, side: int) -> float:
    """Return the metres from a shoulder to its wrist, in the neutral pose. Side 0 is the left."""
    return float(body.joints[SHOULDER[side], 2] - body.joints[WRIST[side], 2])


def knee_hinge(rotations: Floats, side: int) -> Floats:
    """Return the (frames, 3) unit sideways axis of a thigh and its shin, in a `Poses`' rotations. Side 0 is left."""
    return normalise(rotate(rotations[:, LEG_JOINTS[side]], LEFT).sum(axis=1))


def reach_leg(body: Body, side: int, line: Floats, hinge: Floats, fold: float = 0.1, stretch: float = 0.9995) -> Floats:
    """Return (frames, 2, 4) quaternions of thigh and shin that span `line`, from hip to ankle, bent about `hinge`.

    Both are (frames, 3) in a `Poses`' axes, as is the result; `line` is in metres. Side 0 is the left.
    """
    lengths = -np.diff(body.joints[[HIP[side], KNEE[side], ANKLE[side]], 2])
    return solve_two_bone(lengths, line, hinge, KNEE_BEND, fold, stretch)
