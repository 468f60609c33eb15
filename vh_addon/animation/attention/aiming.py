"""Kernels between an agent's looks and its pose: the head's new rotation, and whether the spine is near its limits."""

import math

from ...base.arrays import Floats
from ...character.skeleton import CHEST, HEAD, WAIST
from ...jit.kernel import in_place
from ...maths.rotation_kernels import normalised, product, put_rotation, rotated, rotation_at
from ...maths.vector_kernels import inverted
from .following import AIMED, CHEST_YAW, HEAD_PITCH, HEAD_ROLL, HEAD_YAW

_NECK = math.radians(72)  # the furthest that the head is turned on the chest
_CAPTURED = 0.6  # of its own glances is left where a recording plays, which has some


@in_place
def yaws_from_way(rotations: Floats, ways: Floats, out: Floats) -> None:
    """Fill in the (2, frames) radians by which the head and the chest face to the left of a body's yaws."""
    for row, joint in enumerate((HEAD, CHEST)):
        for frame in range(len(ways)):
            x, y, _ = rotated(rotation_at(rotations, frame, joint), (1.0, 0.0, 0.0))
            yaw = math.atan2(y, x) - ways[frame]
            out[row, frame] = yaw - math.tau * math.floor(yaw / math.tau + 0.5)


@in_place
def aim_head(
    rotations: Floats, looks: Floats, own: Floats, gait: Floats, free: Floats, captured: Floats, heads: Floats,
    spine: Floats,
) -> None:  # fmt: skip
    """Fill in what `with_head_turned` takes. `own` is from `yaws_from_way`, and `free` is for the head and the trunk.

    A look takes the place of the yaw that the `gait` gives the head, which sways and leads turns.
    """
    for frame in range(len(rotations)):
        weight = free[0, frame] * (1 - (1 - _CAPTURED) * captured[frame] * (1 - looks[frame, AIMED]))
        spine[frame, 1] = weight * free[1, frame] * looks[frame, CHEST_YAW]
        on_chest = own[0, frame] - own[1, frame] - spine[frame, 1]
        yaw = looks[frame, HEAD_YAW] - looks[frame, AIMED] * gait[frame]
        yaw = weight * min(max(yaw, min(-_NECK - on_chest, 0.0)), max(_NECK - on_chest, 0.0))
        nod = normalised((1.0, weight * looks[frame, HEAD_PITCH] / 2, weight * looks[frame, HEAD_ROLL] / 2, 0.0))
        turn = (math.cos(yaw / 2), 0.0, 0.0, math.sin(yaw / 2))
        put_rotation(heads, frame, 0, product(turn, product(rotation_at(rotations, frame, HEAD), nod)))


@in_place
def stays_within(rotations: Floats, sines: Floats) -> bool:
    """Whether no joint from the waist to the head swings or twists further than the (5, 2) sines of half-angles."""
    for frame in range(len(rotations)):
        for joint in range(WAIST, HEAD + 1):
            undo = inverted(rotation_at(rotations, frame, joint - 1))
            w, x, y, z = product(undo, rotation_at(rotations, frame, joint))
            swing, twist = sines[joint - WAIST, 0], sines[joint - WAIST, 1]
            if x * x + y * y > swing * swing or z * z > twist * twist * (w * w + z * z):
                return False
    return True
