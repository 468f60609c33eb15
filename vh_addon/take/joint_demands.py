"""The angles that skills ask of joints at their furthest, which `joint_limits` checks and the poses are made from."""

from collections.abc import Iterator

from ..shot.joints import HIPS, ROOT, Angles, KeyPoses, named
from .records import HEAD, LEFT_ARM, RIGHT_ARM, Gesture

LEAD = 0.45  # seconds in which a skill takes its joints, before its first round

WAVE: dict[str, Angles] = {"shoulder": (24, 68, 68), "elbow": (120, 0, 0)}
CHEER: dict[str, Angles] = {"shoulder": (32, 136, 70), "elbow": (78, 0, 0)}
NOD, SHAKE = 22.0, 28.0
# The shares of a look's turn that the eyes leave to the head, and that the head leaves to the spine.
HEAD_SHARE, SPINE_SHARE = 0.82, 0.3

_ARMS: dict[str, dict[str, Angles]] = {
    "wave": WAVE,
    "cheer": CHEER,
    "clap": {"elbow": (100, 0, 0)},
    "point": {"shoulder": (85, 0, 0)},
}
_LEGS: dict[str, dict[str, Angles]] = {
    "sit_down": {"hip": (90, 0, 0), "knee": (90, 0, 0)},
    "fall": {"hip": (110, 0, 0), "knee": (125, 0, 0)},
    "jump": {"hip": (60, 0, 0), "knee": (75, 0, 0)},
    "kick": {"hip": (75, 0, 0), "knee": (85, 0, 0)},
}


def demands(gesture: Gesture) -> Iterator[tuple[str, Angles]]:
    skill, numbers = gesture.skill, gesture.numbers
    if isinstance(gesture.detail, KeyPoses):
        curves = [curve for curve in gesture.detail.curves if curve[0] not in (ROOT, HIPS)]
        yield from ((joint, angles) for joint, keys in curves for _, angles in keys)
    for side, part in enumerate((LEFT_ARM, RIGHT_ARM)):
        arm = _ARMS.get(skill, {}) if part in gesture.parts else {}
        leg = _LEGS.get(skill, {}) if numbers.get("leg") != 1 - side else {}
        yield from ((named(name)[side], angles) for name, angles in (arm | leg).items())
    neck: list[Angles] = [(NOD, 0, 0)] if skill == "nod" else []
    if skill == "shake_head":
        neck = [(0, 0, SHAKE), (0, 0, -SHAKE)]
    elif HEAD in gesture.parts and "angle" in numbers:
        turn = numbers["angle"] * (HEAD_SHARE * (1 - SPINE_SHARE) if skill == "look_at" else 1 - SPINE_SHARE / 2)
        neck = [(0, 0, turn), (0, 0, -turn)] if skill == "look_around" else [(0, 0, turn)]
    yield from ((joint, (bend / 2, 0, twist / 2)) for bend, _, twist in neck for joint in ("vc4", "skullbase"))
