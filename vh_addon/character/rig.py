"""A character's own bones, and how a pose of the canonical skeleton drives them.

All is in character space: metres, facing -Y, standing on z = 0.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Ints
from ..jit.kernel import kernel
from ..maths.rotation_kernels import product, put_rotation, put_vector, rotated, rotation_at, vector_at
from ..maths.rotations import IDENTITY, compose, inverse, match_signs, rotate
from .girth import Girth
from .skeleton import JOINTS, PELVIS, Body, Poses, joint_positions


@dataclass(frozen=True, eq=False)
class Bones:
    """A skeleton at rest, with parents before their children. A bone points along its own Y."""

    names: tuple[str, ...]
    parents: Ints
    heads: Floats
    rotations: Floats
    lengths: Floats

    @cached_property
    def local_rest(self) -> tuple[Floats, Floats]:
        """Each bone's rotation and head at rest, in its parent's axes, as (1, bones, …)."""
        is_root = (self.parents < 0)[:, None]
        undo = np.where(is_root, IDENTITY, inverse(self.rotations[self.parents]))
        heads = self.heads - np.where(is_root, 0, self.heads[self.parents])
        return compose(undo, self.rotations)[None], rotate(undo, heads)[None]

    def lineage(self, bone: int) -> list[int]:
        """Return the bone, its parent, and so on up to a root."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = int(self.parents[bone])
        return line


class Skin(NamedTuple):
    points: Floats  # (n, 3), at rest
    bones: Ints  # the bone that moves each the most

    def reaches(self, bones: Bones) -> Floats:
        """Return (bones,) distances, in the skin's units, from each bone's head to the furthest of its own skin."""
        reaches = np.zeros(len(bones.names))
        np.maximum.at(reaches, self.bones, np.linalg.norm(self.points - bones.heads[self.bones], axis=1))
        return reaches


@dataclass(frozen=True, eq=False)
class Recording:
    """A skeleton's motion, in the same space as its rest pose. It includes any motion of the armature's object."""

    name: str
    bones: Bones
    rate: float  # samples a second
    rotations: Floats  # (samples, bones, 4)
    heads: Floats  # (samples, bones, 3)
    in_blender: bool = False  # whether it was played there, where Z is up; a BVH file does not say which axis is
    skin: Skin | None = field(default=None, compare=False)  # at rest; it tells limbs where bones alone do not


@dataclass(frozen=True, eq=False)
class Placement:
    """From the space that a skeleton was read in to character space: rotate, then scale, then shift."""

    rotation: Floats
    scale: float
    shift: Floats

    def points(self, points: Floats) -> Floats:
        """Return (…, 3) points, given in the space that the skeleton was read in, in character space."""
        return rotate(self.rotation, points) * self.scale + self.shift

    def bones(self, bones: Bones) -> Bones:
        """Return the skeleton in character space."""
        rotations = compose(self.rotation, bones.rotations)
        return Bones(bones.names, bones.parents, self.points(bones.heads), rotations, bones.lengths * self.scale)

    def recording(self, motion: Recording) -> Recording:
        """Return the motion and its skeleton in character space."""
        rotations, heads = compose(self.rotation, motion.rotations), self.points(motion.heads)
        return replace(motion, bones=self.bones(motion.bones), rotations=rotations, heads=heads)


@dataclass(frozen=True, eq=False)
class Rig:
    """A character's bones, tied to the canonical skeleton."""

    bones: Bones
    body: Body
    joints: Ints  # bone → the joint that carries it, or -1 for one that stays with the object
    neutral_rotations: Floats  # bone → its rotation in the neutral pose
    offsets: Floats  # bone → from its joint to its head, in the neutral pose
    girth: Girth


class Channels(NamedTuple):
    """What Blender keys: each bone's rotation and translation from rest, in its own axes, as (frames, bones, …)."""

    rotations: Floats
    translations: Floats


def neutral_channels(rig: Rig) -> Floats:
    """Return the quaternion that Blender keys for each bone in the neutral pose, as (bones, 4)."""
    return channels_for_poses(
        rig, Poses(rig.body.joints[None, PELVIS], np.tile(IDENTITY, (1, len(JOINTS), 1)))
    ).rotations[0]


def channels_for_poses(rig: Rig, poses: Poses) -> Channels:
    """Return the channels that put a rig's bones in these poses, which are in character space."""
    by_joint, loose = poses.rotations.take(rig.joints, axis=1), rig.joints < 0
    rotations, heads = compose(by_joint, rig.neutral_rotations), rotate(by_joint, rig.offsets)
    heads += joint_positions(rig.body.joints, poses).take(rig.joints, axis=1)
    rotations[:, loose], heads[:, loose] = rig.bones.rotations[loose], rig.bones.heads[loose]
    return _into_channels(rig.bones, rotations, heads)


@kernel
def _model_to_channels(
    parents: Ints, rest_rotations: Floats, rest_offsets: Floats, rotations: Floats, heads: Floats
) -> None:
    """Undo `frame_to_model`, in place. Children go first, as they read their parents."""
    for frame in range(len(rotations)):
        for bone in range(len(parents) - 1, -1, -1):
            (w, x, y, z), offset = rotation_at(rest_rotations, 0, bone), vector_at(rest_offsets, 0, bone)
            start = (0.0, 0.0, 0.0)
            parent = parents[bone]
            if parent >= 0:
                above, start = rotation_at(rotations, frame, parent), vector_at(heads, frame, parent)
                (w, x, y, z), offset = product(above, (w, x, y, z)), rotated(above, offset)
            head, undo = vector_at(heads, frame, bone), (w, -x, -y, -z)
            away = head[0] - start[0] - offset[0], head[1] - start[1] - offset[1], head[2] - start[2] - offset[2]
            put_vector(heads, frame, bone, rotated(undo, away))
            put_rotation(rotations, frame, bone, product(undo, rotation_at(rotations, frame, bone)))


def to_channels(bones: Bones, rotations: Floats, heads: Floats) -> Channels:
    """Return what Blender keys to put bones at these (frames, bones, 4) quaternions and (frames, bones, 3) heads.

    Both are in character space, as `bones` is: not from a parent, nor from rest.
    """
    return _into_channels(bones, np.array(rotations, np.float64, order="C"), np.array(heads, np.float64, order="C"))


def _into_channels(bones: Bones, rotations: Floats, heads: Floats) -> Channels:
    """As `to_channels`, but it overwrites both arrays."""
    _model_to_channels(bones.parents.astype(np.int64), *bones.local_rest, rotations, heads)
    match_signs(rotations)
    return Channels(rotations, heads)
