"""The canonical H-Anim skeleton, on which all motion is made.

A body faces -Y with its left at +X. In the neutral pose it stands on z = 0 with straight limbs that hang down.
A pose gives each joint's rotation away from neutral, in the body's axes rather than its parent's.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints, for_kernel
from ..maths.forward_kinematics import local_to_model, positions_to_model
from ..maths.rotations import compose, inverse
from ..shot.joints import ARM, LEG
from .sole import Sole

_SPINE = ("humanoid_root", "vl5", "vt10", "vt4", "vc4", "skullbase")
JOINTS = (*_SPINE, *(f"{side}_{joint}" for limb in (ARM, LEG) for side in "lr" for joint in limb))
PARENTS = (-1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20)
_PARENTS = np.array(PARENTS)

PELVIS, WAIST, RIBS, CHEST, NECK, HEAD = range(6)
COLLAR, SHOULDER, ELBOW, WRIST = (np.array([joint, joint + 4]) for joint in range(6, 10))  # left, right
HIP, KNEE, ANKLE, BALL = (np.array([joint, joint + 4]) for joint in range(14, 18))
TRUNK = 14  # the joints before this are all but the legs
SIDES = np.array([1.0, -1.0])  # left, right, along X


@dataclass(frozen=True, eq=False)
class Body:
    """A character's proportions, in metres."""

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
        """Return the same body, `scale` times as large."""
        left, right = (sole.scaled(scale) for sole in self.soles)
        sized = replace(self, joints=self.joints * scale, soles=(left, right), height=self.height * scale)
        return replace(sized, treads=self.treads * scale)


class Poses(NamedTuple):
    pelvis: Floats  # (frames, 3)
    rotations: Floats  # (frames, JOINTS, 4), which those of any extra bones follow


def joint_positions(unposed: Floats, poses: Poses) -> Floats:
    """Return (frames, JOINTS, 3) positions in the poses' space, of joints that rest at (JOINTS, 3) `unposed`."""
    positions = for_kernel(unposed - unposed.take(_PARENTS, axis=0))[None].repeat(len(poses.pelvis), axis=0)
    positions[:, PELVIS] = poses.pelvis
    positions_to_model(_PARENTS, for_kernel(poses.rotations), positions)
    return positions


def to_local(rotations: Floats) -> Floats:
    """Return a `Poses`' (frames, joints, 4) quaternions, each from its parent's. The pelvis and extra bones stay."""
    local = rotations.copy()
    local[:, 1 : len(JOINTS)] = compose(inverse(rotations[:, _PARENTS[1:]]), rotations[:, 1 : len(JOINTS)])
    return local


def to_world(local: Floats) -> Floats:
    """Compose (frames, joints, 4) quaternions, each from its parent's, into a `Poses`' rotations.

    They are in whichever axes the pelvis's is, the world's or the body's. Extra bones stay. It undoes `to_local`.
    """
    return local_to_model(_PARENTS, local, 0.0)[0]
