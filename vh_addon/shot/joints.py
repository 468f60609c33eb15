"""Joint angles as a shot writes them: limits, and the key poses of a skill.

Three angles in degrees turn a joint from the neutral pose. `bend` and `side` swing its bone, and `twist` turns the
bone about itself. On a limb, `side` and `twist` are outwards, so both sides read alike; on the spine, to the left.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

Angles = tuple[float, float, float]  # bend, side, twist
Range = tuple[float, float]

ANY: Range = (-180.0, 180.0)
ROOT, HIPS = "humanoid_root", "hips"  # the second is no joint: it moves the pelvis, in metres forward, left and up
ARM = ("sternoclavicular", "shoulder", "elbow", "radiocarpal")
LEG = ("hip", "knee", "talocrural", "metatarsophalangeal")


class Limit(NamedTuple):
    """How far a joint may turn, in degrees: ranges, or else a cone round where `axis` bends and swings the bone to."""

    bend: Range = ANY
    side: Range = ANY
    twist: Range = ANY
    cone: float | None = None
    axis: tuple[float, float] = (0.0, 0.0)

    def allows(self, angles: Angles) -> bool:
        """Whether a joint may take these angles: bend, side and twist, in degrees."""
        if self.cone is None:
            return all(low <= angle <= high for angle, (low, high) in zip(angles, (self.bend, self.side, self.twist)))
        return math.dist(_direction(*angles[:2]), _direction(*self.axis)) <= 2 * math.sin(math.radians(self.cone) / 2)


def _direction(bend: float, side: float) -> tuple[float, float, float]:
    swing, way = math.radians(math.hypot(bend, side)), math.atan2(side, bend)
    return math.sin(swing) * math.cos(way), math.sin(swing) * math.sin(way), math.cos(swing)


_USUAL = {
    "vl5": Limit((-25, 45), (-25, 25), (-25, 25)),
    "vt10": Limit((-20, 35), (-20, 20), (-30, 30)),
    "vt4": Limit((-20, 30), (-20, 20), (-30, 30)),
    "vc4": Limit((-40, 45), (-30, 30), (-45, 45)),
    "skullbase": Limit((-40, 35), (-25, 25), (-45, 45)),
    "sternoclavicular": Limit((-20, 20), (-15, 40), (-30, 30)),
    "shoulder": Limit(twist=(-115, 115), cone=115, axis=(40, 50)),
    "elbow": Limit((-5, 155), (-15, 15), (-90, 90)),
    "radiocarpal": Limit(twist=(-100, 100), cone=80),
    "hip": Limit(twist=(-65, 65), cone=100, axis=(50, 10)),
    "knee": Limit((-5, 160), (-12, 12), (-35, 35)),
    "talocrural": Limit((-65, 55), (-45, 45), (-50, 50)),
    "metatarsophalangeal": Limit((-40, 75), (-15, 15), (-15, 15)),
}


def joints_named(name: str) -> tuple[str, ...]:
    """Return the joints that a name stands for: `elbow` is both."""
    return (f"l_{name}", f"r_{name}") if name in (*ARM, *LEG) else (name,)


USUAL_LIMITS = {joint: limit for name, limit in _USUAL.items() for joint in joints_named(name)}


def limits_with(own: Iterable[tuple[str, Limit]]) -> dict[str, Limit]:
    """Return the usual limits by joint, with a character's own in their place."""
    return USUAL_LIMITS | dict(own)


@dataclass(frozen=True)
class KeyPoses:
    """A skill that a shot defines."""

    name: str
    seconds: float
    curves: tuple[tuple[str, tuple[tuple[float, Angles], ...]], ...]  # for each joint, its angles by time
