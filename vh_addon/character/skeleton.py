"""The canonical H-Anim skeleton, on which all motion is made.

A body faces -Y with its left at +X. In the neutral pose it stands on z = 0 with straight limbs that hang down.
A pose gives each joint's turn away from neutral, in the body's axes rather than its parent's.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, for_kernel
from ..jit.kernel import kernel
from ..maths.rotation_kernels import put_vector, rotated, rotation_at, vector_at
from .sole import Sole

_SPINE = ("humanoid_root", "vl5", "vt10", "vt4", "vc4", "skullbase")
_ARM = ("sternoclavicular", "shoulder", "elbow", "radiocarpal")
_LEG = ("hip", "knee", "talocrural", "metatarsophalangeal")
JOINTS = (*_SPINE, *(f"{side}_{joint}" for limb in (_ARM, _LEG) for side in "lr" for joint in limb))
PARENTS = (-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)
_PARENTS = np.array(PARENTS)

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
    treads: Floats  # (n, 3): points of the soles' skin that can touch the ground, the left foot's first
    tread_joints: Ints  # the ankle or the ball that carries each

    @cached_property
    def hip_height(self) -> float:
        return float(self.joints[HIP[0], 2] + self.joints[HIP[1], 2]) / 2

    @cached_property
    def leg_length(self) -> float:
        return self.hip_height - float(self.joints[ANKLE[0], 2] + self.joints[ANKLE[1], 2]) / 2

    @property
    def foot_length(self) -> float:
        return self.soles[0].length

    @cached_property
    def stubbiness(self) -> float:
        """0 for human legs, up to 1 for a cartoon's, which must move several times as fast to keep up."""
        return float(np.clip((0.42 - self.leg_length / self.height) / 0.2, 0, 1))

    def scaled(self, scale: float) -> "Body":
        left, right = (sole.scaled(scale) for sole in self.soles)
        sized = replace(self, joints=self.joints * scale, soles=(left, right), height=self.height * scale)
        return replace(sized, treads=self.treads * scale)


class Poses(NamedTuple):
    pelvis: Floats  # (frames, 3)
    rotations: Floats  # (frames, JOINTS, 4)


@kernel
def _chain(offsets: Floats, pelvis: Floats, turns: Floats, out: Floats) -> None:
    for frame in range(len(out)):
        put_vector(out, frame, PELVIS, (pelvis[frame, 0], pelvis[frame, 1], pelvis[frame, 2]))
        for joint in range(1, len(_PARENTS)):
            x, y, z = vector_at(out, frame, _PARENTS[joint])
            along = rotated(rotation_at(turns, frame, _PARENTS[joint]), vector_at(offsets, 0, joint))
            put_vector(out, frame, joint, (x + along[0], y + along[1], z + along[2]))


def joint_positions(unposed: Floats, poses: Poses) -> Floats:
    """(frames, JOINTS, 3)"""
    positions, offsets = np.empty((len(poses.pelvis), len(JOINTS), 3)), unposed - unposed[_PARENTS]
    _chain(for_kernel(offsets)[None], for_kernel(poses.pelvis), for_kernel(poses.rotations), positions)
    return positions
