"""A real floor to stand in for flat ground, wide enough that nobody finds its edge."""

import math

from ..shot.limits import LIMITS
from ..shot.model import Shot
from ..shot.places import Box
from ..world.geometry.soup import Soup, bounds_of, flat_ground
from .registry import entries, uses_plug_ins

_ROAMING_ACTIONS = {"walk", "run", "accelerate", "set_speed"}


def ground_for_roaming(shot: Shot) -> Soup:
    """Return flat ground for the shot. Those who only go from place to place need only the usual square."""
    used = {call.entry for group in shot.groups for call in group.calls}
    steering = {name for name, entry in entries("operation").items() if entry.category == "steering"}
    if used.isdisjoint(steering | _ROAMING_ACTIONS) and not uses_plug_ins(shot):
        return flat_ground(shot.places)
    (left, near), (right, far) = bounds_of(shot.places, math.ceil(LIMITS["speed"][1] * (shot.seconds + shot.pre_roll)))
    return flat_ground([Box("reach", (left, near, 0), (right, far, 0))])
