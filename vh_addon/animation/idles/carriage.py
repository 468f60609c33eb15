"""How the trunk is carried and the feet are set, as a change to a pose. Legs bend to keep the feet in place."""

import math
from collections.abc import Iterable

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import CHEST, COLLAR, HEAD, HIP, NECK, PELVIS, Body, Poses, joint_positions
from ...jit.kernel import in_place, inline, inner
from ...maths.rotation_kernels import (
    Quaternion,
    Vector,
    distance,
    normalised,
    product,
    rotated,
    rotation_at,
    transformed,
    vector_at,
)
from ...maths.vector_kernels import add_rotation, arc_between, cross, inverted, scalar_product
from .easing import sum_of_moves

# Columns of a carriage. The first 11 are those of `fitting/idles.py`: the hips' way left and back in leg lengths, and
# the pitch, roll and yaw of pelvis, chest and head. Then the shoulders' rise in radians, and how soft the knees are.
ASIDE, HIPS, TORSO, SKULL, SHRUG, SOFT = 0, 2, 5, 8, 11, 12
# And each foot's: metres along the world's axes, and radians about its own up axis, and forwards on its toes.
FEET, TURN, TIP, FOOT = 13, 3, 4, 5
COLUMNS = FEET + 2 * FOOT

Goal = tuple[float, float, Floats]  # when a move starts, its seconds, and the carriage that it ends in

_FIRST_COLLAR, _FIRST_HIP = int(COLLAR[0]), int(HIP[0])
_OF_CHEST = (0.0, 0.45, 0.8, 1.0, 0.5, 0.0)  # each joint of the spine's part; the rest is the pelvis's or the head's
_NOTHING = 1e-9
UNCHANGED = np.zeros(COLUMNS)


class Carriage:
    """Moves that add up. They overlap smoothly, and between them all is quite still, which needs no keys."""

    def __init__(self) -> None:
        self._timing: list[tuple[float, float]] = []
        self._changes: list[Floats] = []

    def __bool__(self) -> bool:
        return bool(self._timing)

    def add(self, start: float, seconds: float, change: Floats) -> None:
        self._timing.append((start, seconds))
        self._changes.append(change)

    def follow(self, goals: Iterable[Goal], spans: Iterable[tuple[float, float]], leaving: float) -> None:
        """Go from goal to goal within each span of seconds, and from its end back to no change in `leaving` seconds."""
        pending = iter(goals)
        current = coming = next(pending, None)
        for begins, ends in spans:
            while coming and coming[0] <= begins + 0.5:
                current, coming = coming, next(pending, None)
            now = UNCHANGED
            if current and current is not coming:
                self.add(begins, current[1], now := current[2])
            while coming and coming[0] < ends - 0.5:
                self.add(coming[0], coming[1], coming[2] - now)
                current, now, coming = coming, coming[2], next(pending, None)
            if ends < math.inf:
                self.add(ends, leaving, -now)

    def at(self, times: Floats) -> Floats:
        """Return the (times, COLUMNS) carriage at rising times."""
        timing, changes = np.array(self._timing, float).reshape(-1, 2), np.array(self._changes).reshape(-1, COLUMNS)
        return sum_of_moves(timing, changes, times)


def carry(body: Body, poses: Poses, yaws: Floats, carriage: Floats, seated: bool = False) -> None:
    """Change the poses in place by a carriage for each, for a body that faces `yaws`. A sitter's hips stay put."""
    toes = np.array([(0, sole.outline[-1, 0, 1], -sole.ankle) for sole in body.soles])
    _carry(body.joints, toes, *poses, joint_positions(body.joints, poses), np.ascontiguousarray(yaws), carriage, seated)


@inline
def _turn(cos: float, sin: float, pitch: float, roll: float, yaw: float) -> Quaternion:
    """By small angles about the axes of a body that faces one way."""
    return normalised((2.0, cos * pitch - sin * roll, sin * pitch + cos * roll, yaw))


@inline
def _less(one: Vector, other: Vector) -> Vector:
    return one[0] - other[0], one[1] - other[1], one[2] - other[2]


@inner
def _set_foot(toes: Floats, rotations: Floats, points: Floats, frame: int, side: int, carriage: Floats) -> Vector:
    """Turn a foot, and return where its ankle goes."""
    joint, at = _FIRST_HIP + 4 * side + 2, FEET + FOOT * side
    ankle, foot = vector_at(points, frame, joint), rotation_at(rotations, frame, joint)
    turned = product(foot, normalised((2.0, 0.0, 0.0, carriage[at + TURN])))
    tipped, toe = product(turned, normalised((2.0, carriage[at + TIP], 0.0, 0.0))), (0.0, toes[side, 1], toes[side, 2])
    change = product(tipped, inverted(foot))
    add_rotation(rotations, frame, joint, change)
    add_rotation(rotations, frame, joint + 1, change)
    moved = ankle[0] + carriage[at], ankle[1] + carriage[at + 1], ankle[2] + carriage[at + 2]
    return _less(transformed(turned, moved, toe), rotated(tipped, toe))


@inner
def _bend_leg(rotations: Floats, points: Floats, frame: int, joint: int, line: Vector, yaw: float) -> None:
    """Bend the knee about its own hinge until the leg spans `line`, and swing it there. No change changes nothing."""
    knee = vector_at(points, frame, joint + 1)
    thigh, shin = _less(knee, vector_at(points, frame, joint)), _less(vector_at(points, frame, joint + 2), knee)
    hinge = rotated(rotation_at(rotations, frame, joint), (1.0, 0.0, 0.0))
    a, b = scalar_product(thigh, shin), scalar_product(thigh, cross(hinge, shin))
    size, wanted = (
        math.sqrt(a * a + b * b),
        (scalar_product(line, line) - scalar_product(thigh, thigh) - scalar_product(shin, shin)) / 2,
    )
    half = (math.atan2(b, a) + math.acos(min(max(wanted / size, -0.9), max(a / size, 0.9998), 1.0))) / 2
    bend = math.cos(half), hinge[0] * math.sin(half), hinge[1] * math.sin(half), hinge[2] * math.sin(half)
    twist = normalised((2.0, 0.0, 0.0, yaw))
    swing = product(arc_between(rotated(twist, transformed(bend, thigh, shin)), line), twist)
    add_rotation(rotations, frame, joint, swing)
    add_rotation(rotations, frame, joint + 1, product(swing, bend))


@inner
def _stand(
    joints: Floats, toes: Floats, pelvis: Floats, rotations: Floats, points: Floats, frame: int, carriage: Floats,
    turn: Quaternion, cos: float, sin: float, seated: bool,
) -> None:  # fmt: skip
    """Move the hips, as high as the straighter leg was long, and bend the legs to the feet."""
    left, right, leg = _FIRST_HIP, _FIRST_HIP + 4, joints[_FIRST_HIP, 2] - joints[_FIRST_HIP + 2, 2]
    one, other = vector_at(points, frame, left), vector_at(points, frame, right)
    middle = (one[0] + other[0]) / 2, (one[1] + other[1]) / 2, (one[2] + other[2]) / 2
    aside, back = leg * carriage[ASIDE], leg * carriage[ASIDE + 1]
    moved = middle[0] + cos * aside - sin * back, middle[1] + sin * aside + cos * back, middle[2]
    a = _less(_set_foot(toes, rotations, points, frame, 0, carriage), transformed(turn, moved, _less(one, middle)))
    b = _less(_set_foot(toes, rotations, points, frame, 1, carriage), transformed(turn, moved, _less(other, middle)))
    rise = 0.0
    if not seated:
        spare = joints[right, 2] - joints[right + 2, 2] - leg
        long = max(
            distance(one, vector_at(points, frame, left + 2)),
            distance(other, vector_at(points, frame, right + 2)) - spare,
        )
        most = a[2] + math.sqrt(max(long**2 - a[0] ** 2 - a[1] ** 2, 0.0))
        other_most = b[2] + math.sqrt(max((long + spare) ** 2 - b[0] ** 2 - b[1] ** 2, 0.0))
        # Both knees give a little as the weight passes between them, or each would snap straight in turn.
        rise = (most + other_most - math.hypot(most - other_most, leg * carriage[SOFT])) / 2
    root = transformed(turn, (moved[0], moved[1], moved[2] + rise), _less(vector_at(points, frame, PELVIS), middle))
    pelvis[frame, 0], pelvis[frame, 1], pelvis[frame, 2] = root
    follows = 0.4 * carriage[HIPS + 2]
    _bend_leg(rotations, points, frame, left, (a[0], a[1], a[2] - rise), follows + 0.7 * carriage[FEET + TURN])
    _bend_leg(rotations, points, frame, right, (b[0], b[1], b[2] - rise), follows + 0.7 * carriage[FEET + FOOT + TURN])


@in_place
def _carry(
    joints: Floats, toes: Floats, pelvis: Floats, rotations: Floats, points: Floats, yaws: Floats, carriages: Floats,
    seated: bool,
) -> None:  # fmt: skip
    for frame in range(len(yaws)):
        carriage, above, below = carriages[frame], 0.0, 0.0
        for column in range(COLUMNS):
            if TORSO <= column < SOFT:
                above += abs(carriage[column])
            else:
                below += abs(carriage[column])
        if above + below < _NOTHING:
            continue
        cos, sin = math.cos(yaws[frame]), math.sin(yaws[frame])
        hips = chest = _turn(cos, sin, 0.0, 0.0, 0.0)
        for joint in range(HEAD + 1):
            rest, part = SKULL if joint >= NECK else HIPS, _OF_CHEST[joint]
            pitch = carriage[rest] + part * (carriage[TORSO] - carriage[rest])
            roll = carriage[rest + 1] + part * (carriage[TORSO + 1] - carriage[rest + 1])
            turn = _turn(cos, sin, pitch, roll, carriage[rest + 2] + part * (carriage[TORSO + 2] - carriage[rest + 2]))
            add_rotation(rotations, frame, joint, turn)
            hips, chest = turn if joint == PELVIS else hips, turn if joint == CHEST else chest
        if below >= _NOTHING:
            _stand(joints, toes, pelvis, rotations, points, frame, carriage, hips, cos, sin, seated)
        for side in range(2):
            collar, sign = _FIRST_COLLAR + 4 * side, 1 - 2 * side
            add_rotation(rotations, frame, collar, product(chest, _turn(cos, sin, 0.0, -sign * carriage[SHRUG], 0.0)))
            # An arm hangs as it did, unless the hip comes out to meet it.
            nearer = -sign * (0.55 * carriage[TORSO + 1] + 0.45 * carriage[HIPS + 1])
            out = 0.8 * max(nearer, 0.0) ** 2 / (abs(nearer) + 0.01)
            arm = chest if seated else _turn(cos, sin, 0.2 * carriage[TORSO], -sign * out, carriage[TORSO + 2])
            for joint in range(collar + 1, collar + 4):
                add_rotation(rotations, frame, joint, arm)
