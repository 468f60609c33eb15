"""The canonical H-Anim skeleton, on which all motion is made.

A body faces -Y with its left at +X. In the neutral pose it stands on z = 0 with straight limbs that hang down.
A pose gives each joint's turn away from neutral, in the body's axes rather than its parent's.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .rotations import rotate
from .sole import Sole

_SPINE = ("humanoid_root", "vl5", "vt10", "vt4", "vc4", "skullbase")
_ARM = ("sternoclavicular", "shoulder", "elbow", "radiocarpal")
_LEG = ("hip", "knee", "talocrural", "metatarsophalangeal")
JOINTS = (*_SPINE, *(f"{side}_{joint}" for limb in (_ARM, _LEG) for side in "lr" for joint in limb))
PARENTS = (-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)

PELVIS, WAIST, RIBS, CHEST, NECK, HEAD = range(6)
COLLAR, SHOULDER, ELBOW, WRIST = (np.array([joint, joint + 4]) for joint in range(6, 10))  # left, right
HIP, KNEE, ANKLE, BALL = (np.array([joint, joint + 4]) for joint in range(14, 18))
TRUNK = 14  # the joints before this are all but the legs
SIDES = np.array([1.0, -1.0])  # left, right, along X


@dataclass(frozen=True, eq=False)
class Body:
    joints: Floats  # (JOINTS, 3), in the neutral pose
    soles: tuple[Sole, Sole]
    height: float
    arm_spread: float  # radians from the vertical at which hanging arms clear the trunk

    @property
    def hip_height(self) -> float:
        return float(self.joints[HIP, 2].mean())

    @property
    def leg_length(self) -> float:
        return float((self.joints[HIP, 2] - self.joints[ANKLE, 2]).mean())

    @property
    def foot_length(self) -> float:
        return float(np.ptp(self.soles[0].outline[..., 1]))

    @property
    def stubbiness(self) -> float:
        """0 for human legs, up to 1 for a cartoon's, which must move several times as fast to keep up."""
        return float(np.clip((0.42 - self.leg_length / self.height) / 0.2, 0, 1))

    def scaled(self, scale: float) -> "Body":
        left, right = (sole.scaled(scale) for sole in self.soles)
        return replace(self, joints=self.joints * scale, soles=(left, right), height=self.height * scale)


class Poses(NamedTuple):
    pelvis: Floats  # (frames, 3)
    turns: Floats  # (frames, JOINTS, 4)


def joint_positions(unposed: Floats, poses: Poses) -> Floats:
    """(frames, JOINTS, 3)"""
    parents = list(PARENTS[1:])
    bones = rotate(poses.turns[:, parents], unposed[1:] - unposed[parents])
    positions = np.concatenate([poses.pelvis[:, None], bones], axis=1)
    for joint, parent in enumerate(parents, 1):
        positions[:, joint] += positions[:, parent]
    return positions
