"""The gestures in which a hand takes hold of something, and the spans of carrying that follow from them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..shot.clock import STEP
from .records import LEFT_ARM, RIGHT_ARM, Gesture

# Each has the number `out`: the seconds that the hand takes to get there. It comes back after the gesture's end.
HAND_SKILLS = REACH, PICK_UP, PUT_DOWN, TURN_KNOB, HANDSHAKE = "reach", "pick_up", "put_down", "knob", "handshake"
CLOSING = 0.3  # seconds in which fingers close or open
ARM_PARTS = (LEFT_ARM, RIGHT_ARM)


class Hold(NamedTuple):
    taking: Gesture
    leaving: Gesture | None
    mover: int
    start: float
    end: float


def sides_of(gesture: Gesture) -> list[int]:
    """List the arms that a gesture uses: 0 for the left, and 1 for the right."""
    return [side for side, part in enumerate(ARM_PARTS) if part in gesture.parts]


def holds_of(gestures: Sequence[Gesture]) -> list[Hold]:
    """List an agent's spans of carrying, in seconds. A gesture cut short before the fingers moved does not count."""
    holds: list[Hold] = []
    for gesture in (each for each in gestures if each.skill in (PICK_UP, PUT_DOWN)):
        mover, there = int(gesture.numbers["mover"]), gesture.start + gesture.numbers["out"]
        if gesture.skill == PICK_UP and gesture.end > there + CLOSING - STEP / 2:
            holds.append(Hold(gesture, None, mover, gesture.end, float("inf")))
        elif gesture.skill == PUT_DOWN and gesture.end > there + STEP / 2:
            holds = [
                hold._replace(leaving=gesture, end=there) if hold.mover == mover and not hold.leaving else hold
                for hold in holds
            ]
    return holds


def uses_hands(gestures: Iterable[Gesture]) -> bool:
    """Whether any of the gestures reaches for something or takes hold of it."""
    return any(gesture.skill in HAND_SKILLS for gesture in gestures)
