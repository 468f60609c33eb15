"""Which hand a person favours. The simulation and the poses must agree on it."""

from collections.abc import Callable
from typing import Any

_LEFT_HANDED = 1 / 9


def is_left_handed(personal: Callable[[str], Any]) -> Any:
    """Tell by a function from a purpose to the random number of one agent, or to an array of many agents'."""
    return personal("left-handed") < _LEFT_HANDED
