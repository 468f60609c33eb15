"""All that other packages know of a skill. A spec is declared beside its entry, and its pose is in animation/skills."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple

from ..shot.joints import HIPS, ROOT, Angles, KeyPoses, joints_named
from ..take.records import ARMS, BODY, LEGS, POSTURE, Gesture

HAND_OVER = 0.45  # seconds


class SkillSpec(NamedTuple):
    """One skill. Times are seconds, and angles are degrees of bend, side and twist."""

    name: str  # of its entry, and of its gestures in a take
    parts: tuple[str, ...] = ()  # that it may take; none if the shot's key poses or clip say which
    # The most that it asks of joints, which `joint_limits` checks.
    arm: Mapping[str, Angles] = {}
    leg: Mapping[str, Angles] = {}
    neck: tuple[Angles, ...] = ()  # for each degree of the gesture's `angle`, if it has one
    tempo: tuple[float, float] = (1, 1)  # the span of people's own `cycle`
    lead_in: float = 0  # before its first round
    hand_over: float = HAND_OVER  # after its end
    fades: bool = True  # in and out, each in `hand_over`; if not, its pose does that itself
    # The head is left to the gait, stops glancing about, follows the target, or is turned by the pose itself.
    head: Literal["free", "steady", "follows", "looks"] = "free"
    # Instances share poses, so they sample a skill's rounds, or else only its start and its end.
    sampled: float = 0  # of one that has no rounds and never settles: so much of it is played to and fro
    sways: bool = False  # whether an instance sways again once it has settled
    verbs: str = ""  # in English, with any irregular past, as in "fall/fell/fallen collapse"
    noun: str = ""  # the part of the body that may follow those, as in "claps her hands"

    @property
    def is_upper_body(self) -> bool:
        """Whether it is sure to leave the stance and the gait alone."""
        return bool(self.parts) and {BODY, LEGS, POSTURE}.isdisjoint(self.parts)


_SPECS: dict[str, SkillSpec] = {}


def register_skill(spec: SkillSpec) -> SkillSpec:
    """Register a spec under its name, and return it."""
    _SPECS[spec.name] = spec
    return spec


@cache
def skill_specs() -> Mapping[str, SkillSpec]:
    """Return every spec by name. This imports the vocabulary, which enabling the add-on must not."""
    import_module(".entries", __package__)
    return _SPECS


def joint_demands(gesture: Gesture) -> Iterator[tuple[str, Angles]]:
    """Yield each joint's name with the furthest (bend, side, twist), in degrees, that a gesture asks of it."""
    if isinstance(gesture.detail, KeyPoses):
        curves = [curve for curve in gesture.detail.curves if curve[0] not in (ROOT, HIPS)]
        yield from ((joint, angles) for joint, keys in curves for _, angles in keys)
    if (spec := _SPECS.get(gesture.skill)) is None:
        return
    for side, part in enumerate(ARMS["both"]):
        arm = spec.arm if part in gesture.parts else {}
        leg = spec.leg if gesture.numbers.get("leg") != 1 - side else {}
        yield from ((joints_named(name)[side], angles) for name, angles in {**arm, **leg}.items())
    half = gesture.numbers.get("angle", 1) / 2
    for bend, tilt, twist in spec.neck:
        yield from ((joint, (half * bend, half * tilt, half * twist)) for joint in ("vc4", "skullbase"))
