"""What a Take records besides paths: states, gestures, clips, speech and expressions."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from ..base.arrays import Floats
from ..shot.model import Clip
from ..speech.lines import SpokenLine

STATE_NAMES = ("idle", "walking", "arriving", "arrived", "waiting", "steering")
IDLE, WALKING, ARRIVING, ARRIVED, WAITING, STEERING = range(6)  # a journey is in one of the first four

RUN_UP = 2.0  # seconds walked unseen before appearing and after leaving

# The five groups of Petriu, Yang and Whalen, and others for what goes with any of them.
BODY, LEFT_ARM, RIGHT_ARM, LEGS, HEAD = "body", "left_arm", "right_arm", "legs", "head"
POSTURE, NODDING, TALKING = "posture", "nodding", "talking"
ARMS = {"left": (LEFT_ARM,), "right": (RIGHT_ARM,), "both": (LEFT_ARM, RIGHT_ARM)}
CLIP_PARTS = {
    **{part: (part,) for part in (LEFT_ARM, RIGHT_ARM, HEAD)},
    "arms": ARMS["both"],
    "upper_body": ("spine", HEAD, *ARMS["both"]),
}
WHOLE_BODY = "whole_body"

# How a clip is played: with the legs only while standing, with the whole body, or with its travel too.
OVER_THE_GAIT, IN_PLACE, TRAVELLING = range(3)


class Gesture(NamedTuple):
    """One agent's use of a skill."""

    skill: str
    parts: tuple[str, ...]
    start: float  # seconds from the first frame
    end: float
    numbers: Mapping[str, float]  # as they were at the start
    detail: Hashable = None  # whatever else the skill's pose needs
    target: Floats | None = None  # (steps, 3), from the world's origin: a point for each step from the start


class Play(NamedTuple):
    clip: Clip
    start: float  # seconds from the first frame
    end: float  # the clip goes round again until then
    use: int = OVER_THE_GAIT
    pace: float = 1.0  # of a clip that travels, where a note has retimed the path


class Utterance(NamedTuple):
    line: SpokenLine
    began: float  # when its first word was due, in seconds from the first frame
    start: float  # later than that if it is taken up again after a break
    end: float  # early if it was cut short


class Expression(NamedTuple):
    emotion: str
    amount: float
    start: float
    end: float
