"""A character's own bones, and how a pose of the canonical skeleton drives them.

All is in character space: metres, facing -Y, standing on z = 0.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .rotations import compose, continuous, inverse, rotate
from .skeleton import Body, Poses, joint_positions


@dataclass(frozen=True, eq=False)
class Bones:
    """At rest, with parents before their children. A bone points along its own Y."""

    names: tuple[str, ...]
    parents: Ints
    heads: Floats
    turns: Floats
    lengths: Floats

    def lineage(self, bone: int) -> list[int]:
        """The bone, its parent, and so on up to a root."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = int(self.parents[bone])
        return line


class Skin(NamedTuple):
    points: Floats  # (n, 3), at rest
    bones: Ints  # the bone that moves each the most


@dataclass(frozen=True, eq=False)
class Recording:
    """A skeleton's motion, in the same space as its rest pose. It includes any motion of the armature's object."""

    name: str
    bones: Bones
    rate: float  # samples a second
    turns: Floats  # (samples, bones, 4)
    heads: Floats  # (samples, bones, 3)


@dataclass(frozen=True, eq=False)
class Placement:
    """From the space that a skeleton was read in to character space: turn, then scale, then shift."""

    turn: Floats
    scale: float
    shift: Floats

    def points(self, points: Floats) -> Floats:
        return rotate(self.turn, points) * self.scale + self.shift

    def bones(self, bones: Bones) -> Bones:
        turns = compose(self.turn, bones.turns)
        return Bones(bones.names, bones.parents, self.points(bones.heads), turns, bones.lengths * self.scale)

    def recording(self, motion: Recording) -> Recording:
        turns, heads = compose(self.turn, motion.turns), self.points(motion.heads)
        return Recording(motion.name, self.bones(motion.bones), motion.rate, turns, heads)


@dataclass(frozen=True, eq=False)
class Rig:
    bones: Bones
    body: Body
    joints: Ints  # bone → the joint that carries it, or -1 for one that stays with the object
    neutral_turns: Floats  # bone → its turn in the neutral pose
    offsets: Floats  # bone → from its joint to its head, in the neutral pose


class Channels(NamedTuple):
    """What Blender keys: each bone's turn and move from rest, in its own axes. Arrays are (frames, bones, …)."""

    turns: Floats
    moves: Floats


def drive(rig: Rig, poses: Poses) -> Channels:
    carried = rig.joints >= 0
    by_joint = poses.turns[:, rig.joints]
    turns = np.where(carried[:, None], compose(by_joint, rig.neutral_turns), rig.bones.turns)
    heads = joint_positions(rig.body.joints, poses)[:, rig.joints] + rotate(by_joint, rig.offsets)
    return to_channels(rig.bones, turns, np.where(carried[:, None], heads, rig.bones.heads))


def to_channels(bones: Bones, turns: Floats, heads: Floats) -> Channels:
    """From each bone's turn and head in character space."""
    has_parent = (bones.parents >= 0)[:, None]
    parents_change = np.where(has_parent, compose(turns, inverse(bones.turns))[:, bones.parents], [1.0, 0, 0, 0])
    carried_to = heads[:, bones.parents] + rotate(parents_change, bones.heads - bones.heads[bones.parents])
    undo = inverse(compose(parents_change, bones.turns))
    moves = rotate(undo, heads - np.where(has_parent, carried_to, bones.heads))
    return Channels(continuous(compose(undo, turns)), moves)
