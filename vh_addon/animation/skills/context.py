"""What a skill's pose function is given, and the table of those functions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import JOINTS, PARENTS, Body, Poses, joint_positions
from ...maths.filters import sample, smoothstep
from ...maths.rotations import Z, compose, from_axis_angle, inverse
from ...shot.clock import STEP
from ...shot.model import Clip
from ...take.records import Gesture
from ...world.geometry.ground import Ground
from ..cast.assets import Humanoid
from ..clips.in_place import InPlaceClip
from ..locomotion.foot_placement import YAW

# Skills are laid on in this order, so that each sees those that carry it.
STANCE, LEGS, ATTENTION, MANNER, GAZE, NOD, ARMS = range(7)
HAND_OVER = 0.45  # seconds

_PARENTS = list(PARENTS[1:])


@dataclass(frozen=True, eq=False)
class SkillContext:
    """The frames of one gesture and of its hand-over. All is in the world's axes, from its origin."""

    gesture: Gesture
    asset: Humanoid
    body: Body  # at the agent's size
    ground: Ground
    poses: Poses  # so far; turns of extra bones follow those of the joints
    path: Floats  # rows of the track
    since: Floats  # seconds from the gesture's start
    fps: float
    variation: float
    in_place_clips: Mapping[Clip, InPlaceClip]

    @property
    def lasts(self) -> float:
        return self.gesture.end - self.gesture.start

    @property
    def ending(self) -> Floats:
        """1 until the end, and then down to 0."""
        return smoothstep(1.0 + (self.lasts - self.since) / HAND_OVER)

    def rounds(self, lead: float = 0) -> Floats:
        """How many of its `times` are done, each in its `cycle`, the first starting `lead` seconds in."""
        return np.clip((self.since - lead) / self.gesture.numbers["cycle"], 0, self.gesture.numbers["times"])

    @cached_property
    def facing(self) -> Floats:
        """(frames, 4): from the body's axes to the world's."""
        return from_axis_angle(Z, self.path[:, YAW])

    @cached_property
    def joints(self) -> Floats:
        """(frames, JOINTS, 3), so far."""
        return joint_positions(self.body.joints, Poses(self.poses.pelvis, self.poses.rotations[:, : len(JOINTS)]))

    @cached_property
    def target(self) -> Floats:
        """(frames, 3)"""
        points = self.gesture.target
        assert points is not None
        return sample(np.concatenate([points, points[-1:]]), self.since / STEP)


Pose = Callable[[SkillContext], Poses]


class Skill(NamedTuple):
    pose: Pose
    order: float
    fade: float
    after: float


SKILLS: dict[str, list[Skill]] = {}  # a skill may have several layers


def skill(*names: str, order: float = ARMS, fade: float = HAND_OVER, after: float = 0) -> Callable[[Pose], Pose]:
    """Register a function that returns the stage's poses with the skill at full strength.

    It takes over in `fade` seconds from the start, and hands back in as many from the end, joint by joint. With no
    fade, it does both itself, by `after` seconds past the end.
    """

    def register(pose: Pose) -> Pose:
        for name in names:
            SKILLS.setdefault(name, []).append(Skill(pose, order, fade, after))
        return pose

    return register


def to_local(turns: Floats) -> Floats:
    """Each joint's turn from its parent's. The pelvis and extra bones stay as they are."""
    local = turns.copy()
    local[:, 1 : len(JOINTS)] = compose(inverse(turns[:, _PARENTS]), turns[:, 1 : len(JOINTS)])
    return local


def to_world(local: Floats) -> Floats:
    turns = local.copy()
    for joint, parent in enumerate(_PARENTS, 1):
        turns[:, joint] = compose(turns[:, parent], local[:, joint])
    return turns
