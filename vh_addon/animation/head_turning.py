"""Turning the head with the help of the neck and spine, for every kind of look."""

import math

import numpy as np

from ..base.arrays import Floats, Ints, for_kernel
from ..character.skeleton import CHEST, COLLAR, HEAD, NECK, PARENTS, PELVIS, RIBS, WAIST, Body, Poses
from ..jit.kernel import in_place, inner
from ..maths.rotation_kernels import (
    Quaternion,
    Vector,
    nlerped,
    normalised,
    product,
    put_rotation,
    rotated,
    rotation_at,
    transformed,
)  # fmt: skip
from ..maths.vector_kernels import add_rotation, arc_between, cross, inverted, scalar_product

_PARENTS = np.array(PARENTS)
_LEFT_COLLAR, _RIGHT_COLLAR = COLLAR.tolist()
_IDENTITY = (1.0, 0.0, 0.0, 0.0)
# Cosines of an elbow's bend. From the second to the third it begins to help keep the hand in place.
_NEARLY_LOCKED, _STRAIGHT, _BENT = 0.98, 0.93, 0.72


def with_head_turned(body: Body, poses: Poses, heads: Floats, spine: Floats) -> Poses:
    """Return the poses with the head at (frames, 4) rotations, and the neck half as much changed.

    `spine` is (frames, 2) radians by which the chest bends forward and twists left. Hands above the waist go with it,
    and those below, which hang or rest on the hips or the lap, stay where they are. It works row by row.
    """
    rotations = np.array(poses.rotations, np.float64, order="C")
    bones = for_kernel(body.joints - body.joints[_PARENTS])
    _turn(bones, _PARENTS, for_kernel(heads)[:, None], for_kernel(spine), rotations)
    return Poses(poses.pelvis, rotations)


@inner
def _from_waist(bones: Floats, parents: Ints, rotations: Floats, frame: int, joint: int) -> Vector:
    offset = (0.0, 0.0, 0.0)
    while joint != WAIST:
        bone, joint = (bones[joint, 0], bones[joint, 1], bones[joint, 2]), parents[joint]
        offset = transformed(rotation_at(rotations, frame, joint), offset, bone)
    return offset


@inner
def _follow(
    bones: Floats, rotations: Floats, frame: int, arm: int, reach: Vector, turn: Quaternion, stays: float
) -> None:
    """Have an arm's three joints go with the chest's `turn`, or as far as it `stays`, end `reach` from the shoulder."""
    upper = rotated(rotation_at(rotations, frame, arm), (bones[arm + 1, 0], bones[arm + 1, 1], bones[arm + 1, 2]))
    lower = rotated(rotation_at(rotations, frame, arm + 1), (bones[arm + 2, 0], bones[arm + 2, 1], bones[arm + 2, 2]))
    hinge, along = cross(upper, lower), scalar_product(upper, lower)
    squares, far = (scalar_product(upper, upper), scalar_product(lower, lower)), scalar_product(reach, reach)
    area, lengths = math.sqrt(scalar_product(hinge, hinge)) + 1e-12, math.sqrt(squares[0] * squares[1])
    helps = min(max((_STRAIGHT - along / lengths) / (_STRAIGHT - _BENT), 0.0), 1.0)
    cosine = min(max((far - squares[0] - squares[1]) / (2 * lengths), -1.0), _NEARLY_LOCKED)
    half = math.tan(helps * (math.acos(cosine) - math.atan2(area, along)) / 2) / area
    bend = normalised((1.0, half * hinge[0], half * hinge[1], half * hinge[2]))
    swing = arc_between(transformed(bend, upper, lower), reach)
    for joint, still in ((arm, swing), (arm + 1, product(swing, bend)), (arm + 2, _IDENTITY)):
        add_rotation(rotations, frame, joint, nlerped(turn, still, stays))


@in_place
def _turn(bones: Floats, parents: Ints, heads: Floats, spine: Floats, rotations: Floats) -> None:
    midriff = 0.3 * abs(bones[RIBS, 2] + bones[CHEST, 2] + bones[_LEFT_COLLAR, 2]) + 1e-6  # above the waist
    for frame in range(len(rotations)):
        turn, chest = _IDENTITY, rotation_at(rotations, frame, CHEST)
        if spine[frame, 0] or spine[frame, 1]:
            x, y, z = rotated(chest, (math.tan(spine[frame, 0] / 2), 0.0, math.tan(spine[frame, 1] / 2)))
            turn, up = normalised((1.0, x, y, z)), rotated(chest, (0.0, 0.0, 1.0))
            left = _from_waist(bones, parents, rotations, frame, _LEFT_COLLAR + 3)
            right = _from_waist(bones, parents, rotations, frame, _RIGHT_COLLAR + 3)
            for joint in range(WAIST, CHEST + 1):
                add_rotation(rotations, frame, joint, nlerped(_IDENTITY, turn, (joint - PELVIS) / (CHEST - PELVIS)))
            for collar, wrist in ((_LEFT_COLLAR, left), (_RIGHT_COLLAR, right)):
                add_rotation(rotations, frame, collar, turn)
                x, y, z = _from_waist(bones, parents, rotations, frame, collar + 1)
                stays = min(max(1.4 * (1 - scalar_product(wrist, up) / midriff), 0.0), 1.0)
                _follow(bones, rotations, frame, collar + 1, (wrist[0] - x, wrist[1] - y, wrist[2] - z), turn, stays)
        head, was = rotation_at(heads, frame, 0), rotation_at(rotations, frame, HEAD)
        add_rotation(rotations, frame, NECK, nlerped(turn, product(head, inverted(was)), 0.5))
        put_rotation(rotations, frame, HEAD, head)
