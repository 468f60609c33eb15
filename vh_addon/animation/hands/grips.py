"""How a hand comes at a thing: from the side of what is tall, from above what is low, or with two hands."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.fingers import Hand
from ...character.skeleton import SIDES
from ...maths.mesh_distance import ball
from ...maths.rotations import X, Z, compose, from_axis_angle, inverse, rotate
from ..limbs import UP
from .grasp import grasp

_MOST_ASKEW = np.radians(50)


class PropShape(NamedTuple):
    triangles: Floats  # in metres, from the middle of its underside, with its yaw undone
    round: bool


PropShapes = Mapping[int, PropShape]  # by mover


class Grip(NamedTuple):
    """In the thing's own space."""

    wrist: Floats
    rotation: Floats
    fingers: Floats
    yaw: float = 0.0  # of the way that the hand comes from
    upright: bool = False  # it is carried as it stood


def hand_rotation(side: int, pitch: float, roll: float) -> Floats:
    """From fingers ahead and thumb up: `pitch` lowers the fingers, and `roll` turns the palm down."""
    return compose(from_axis_angle(X, pitch - np.pi / 2), from_axis_angle(Z, -SIDES[side] * roll))


def prop_grips(
    hands: Sequence[Hand], scale: float, shape: PropShape, height: float, yaw: float, rise: float
) -> dict[int, Grip]:
    """Return grips by side, `height` up the thing and `rise` statures above the floor, for a body at `yaw` to it."""
    size = np.ptp(shape.triangles.reshape(-1, 3), axis=0)
    from_side = len(hands) == 2 or size[2] > max(0.085, 1.2 * size[:2].min())
    if not shape.round:
        # The fingers close across the narrow way.
        is_long = size[:2].max() > 1.5 * size[:2].min() and not from_side
        period, square = (np.pi, np.pi / 2 * (size[1] > size[0])) if is_long else (np.pi / 2, 0)
        yaw += np.clip((square - yaw + period / 2) % period - period / 2, -_MOST_ASKEW, _MOST_ASKEW)
    pitch = float(np.interp(rise, (0.1, 0.5, 0.7), (0.6, 0.2, 0) if from_side else (0.55, 0.25, 0)))
    middle, grips = np.array([0, 0, height]), {}
    for hand in hands:
        rotation = compose(from_axis_angle(Z, yaw), hand_rotation(hand.side, pitch, 0 if from_side else np.pi / 2))
        undo = inverse(rotation)
        support = np.append(rotate(undo, UP), -height / scale)
        found = grasp(hand, rotate(undo, shape.triangles - middle) / scale, support)
        wrist = middle - scale * rotate(rotation, found.centre)
        grips[hand.side] = Grip(wrist, rotation, found.rotations, yaw, from_side)
    return grips


@lru_cache(maxsize=16)
def knob_grip(hand: Hand, scale: float, radius: float) -> Grip:
    """Return the grip on the knob of a door that lies ahead, along -Y."""
    rotation, found = hand_rotation(hand.side, -0.1, 1.0), grasp(hand, ball(radius / scale))
    return Grip(-scale * rotate(rotation, found.centre), rotation, found.rotations)
