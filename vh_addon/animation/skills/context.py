"""What a skill's pose function is given, and the table of those functions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...behaviour.skill_specs import SkillSpec, skill_specs
from ...character.girth import Girth
from ...character.skeleton import Body, Poses, joint_positions
from ...maths.filters import sample, smoothstep
from ...maths.rotations import Z, from_axis_angle
from ...shot.clock import STEP
from ...shot.model import Clip
from ...take.records import Gesture
from ...world.geometry.ground import Ground
from ..cast.assets import Humanoid
from ..clips.in_place import InPlaceClip
from ..context import PoseContext
from ..locomotion.foot_placement import YAW

# Skills are laid on in this order, so that each sees those that carry it.
LayerOrder = IntEnum("LayerOrder", "STANCE IDLE LEGS ATTENTION TALK KEY_POSES GAZE NOD ARMS")

Draw = Callable[[str], float]  # from a purpose to a random number in [0, 1)


def at_the_time_of(gesture: Gesture, personal: Draw) -> Draw:
    """Return an agent's random numbers for one of its gestures."""
    return lambda purpose: personal(f"{purpose} at step {round(gesture.start / STEP)}")


@dataclass(frozen=True, eq=False)
class SkillContext:
    """The frames of one gesture and of its hand-over. All is in the world's axes, from its origin."""

    gesture: Gesture
    asset: Humanoid
    body: Body  # at the agent's size
    ground: Ground
    poses: Poses  # so far
    path: Floats  # rows of the root trajectory
    since: Floats  # seconds from the gesture's start
    fps: float
    in_place_clips: Mapping[Clip, InPlaceClip]
    personal: Draw  # the agent's own, the same in every gesture
    stay: PoseContext | None = field(default=None, kw_only=True)  # all that the agent does; None for instances

    def this_time(self, purpose: str) -> float:
        """Return a random number in [0, 1) for a purpose, which is another in each of the agent's gestures."""
        return at_the_time_of(self.gesture, self.personal)(purpose)

    @property
    def times(self) -> Floats:
        """Each frame's seconds into the shot."""
        return self.gesture.start + self.since

    @property
    def spec(self) -> SkillSpec:
        return skill_specs()[self.gesture.skill]

    @property
    def lasts(self) -> float:
        return self.gesture.end - self.gesture.start

    @property
    def ending(self) -> Floats:
        """1 until the end, and then down to 0."""
        return smoothstep(1.0 + (self.lasts - self.since) / self.spec.hand_over)

    def rounds(self, late: float = 0) -> Floats:
        """How many of its `times` are done, each in its `cycle`, from `late` seconds after its lead-in."""
        numbers = self.gesture.numbers
        return np.clip((self.since - (self.spec.lead_in + late)) / numbers["cycle"], 0, numbers["times"])

    @cached_property
    def scale(self) -> float:
        """The agent's size, as a multiple of its character's."""
        return self.body.height / self.asset.rig.body.height

    @cached_property
    def girth(self) -> Girth:
        return self.asset.rig.girth.scaled(self.scale)

    @cached_property
    def facing(self) -> Floats:
        """(frames, 4): from the body's axes to the world's."""
        return from_axis_angle(Z, self.path[:, YAW])

    @cached_property
    def joints(self) -> Floats:
        """(frames, JOINTS, 3), so far."""
        return joint_positions(self.body.joints, self.poses)

    @cached_property
    def target(self) -> Floats:
        """(frames, 3): what the gesture is aimed at."""
        points = self.gesture.target
        assert points is not None
        return sample(np.concatenate([points, points[-1:]]), self.since / STEP)


Pose = Callable[[SkillContext], Poses]


class SkillLayer(NamedTuple):
    """A pose function, and when and how it is mixed in."""

    pose: Pose
    order: LayerOrder
    hand_over: float  # seconds
    fades: bool


LAYERS: dict[str, list[SkillLayer]] = {}  # by skill: its own pose, and any that its spec's `head` asks for


def pose_of(
    *specs: SkillSpec, order: LayerOrder = LayerOrder.ARMS, fade: float | None = None, tail: float = 0
) -> Callable[[Pose], Pose]:
    """Register a function that returns the context's poses with a skill at full strength.

    It takes over and hands back as the spec says, or else joint by joint in `fade` seconds. One that does its own
    fading is given `tail` seconds more.
    """

    def register(pose: Pose) -> Pose:
        for spec in specs:
            timing = (spec.hand_over + tail, spec.fades) if fade is None else (fade, True)
            LAYERS.setdefault(spec.name, []).append(SkillLayer(pose, order, *timing))
        return pose

    return register
