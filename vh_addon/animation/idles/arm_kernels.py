"""Arms that hold a place on the body by IK, and swing from one to the next joint by joint, as a person's do."""

import math

from ...base.arrays import Floats
from ...character.girth import Girth, radius_at
from ...character.skeleton import CHEST, COLLAR, HIP
from ...jit.kernel import in_place, inline, inner
from ...maths.rotation_kernels import (
    Quaternion,
    Vector,
    distance,
    nlerped,
    normalised,
    product,
    put_rotation,
    rotated,
    rotation_at,
    transformed,
    vector_at,
)
from ...maths.two_bone_ik import bone_cosines
from ...maths.vector_kernels import inverted
from .easing import eased

# Columns of a hold. The wrist's place is in the axes of two anchoring joints, from midway between them, and the pole is
# in the chest's. TWIST is the forearm's radians, HAND its quaternion from that, and SHRUG the collar's about Z and Y.
ANCHORS, PLACE, POLE, TWIST, HAND, SHRUG, HOLD = 0, 2, 5, 8, 9, 13, 15
FREE = -1  # in place of an anchor: the arm is as it was found
# Columns of a move, after those of the hold that it goes to. A detour is radians by which the shoulder flexes, lifts
# and twists and the elbow bends, early on the way and then late.
START, SECONDS, DETOUR, MOVE = HOLD, HOLD + 1, HOLD + 2, HOLD + 10

_FIRST_COLLAR, _FIRST_HIP = int(COLLAR[0]), int(HIP[0])
_SOFT = 0.96  # of the arm's length: the last of the reach is given slowly, or the elbow would snap straight
_SAMPLES = 14  # along a way
_CLEAR, _NEAR = 0.1, 0.35  # the least and the most room that a hand wants on its way, in its own lengths

# The collar and the upper arm from the chest; the elbow's swing and twist; and the hand from the forearm.
_Arm = tuple[Quaternion, Quaternion, Quaternion, float, Quaternion]


@inline
def _about_x(radians: float) -> Quaternion:
    return math.cos(radians / 2), math.sin(radians / 2), 0.0, 0.0


@inline
def _about_z(radians: float) -> Quaternion:
    return math.cos(radians / 2), 0.0, 0.0, math.sin(radians / 2)


@inline
def _bone(joints: Floats, joint: int, end: int) -> Vector:
    return joints[end, 0] - joints[joint, 0], joints[end, 1] - joints[joint, 1], joints[end, 2] - joints[joint, 2]


@inner
def _arm(joints: Floats, rotations: Floats, points: Floats, frame: int, side: int, hold: Floats) -> _Arm:
    collar, undo = _FIRST_COLLAR + 4 * side, inverted(rotation_at(rotations, frame, CHEST))
    shrug = product(undo, rotation_at(rotations, frame, collar))
    if hold[ANCHORS] == FREE:
        upper, lower = rotation_at(rotations, frame, collar + 1), rotation_at(rotations, frame, collar + 2)
        elbow, hand = (
            product(inverted(upper), lower),
            product(inverted(lower), rotation_at(rotations, frame, collar + 3)),
        )
        twist = 2 * math.atan(elbow[3] / elbow[0])
        return shrug, product(undo, upper), product(elbow, _about_z(-twist)), twist, hand
    shrug = product(normalised((1.0, 0.0, hold[SHRUG + 1] / 2, hold[SHRUG] / 2)), shrug)
    one, other = int(hold[ANCHORS]), int(hold[ANCHORS + 1])
    anchor = nlerped(rotation_at(rotations, frame, one), rotation_at(rotations, frame, other), 0.5)
    a, b, root = vector_at(points, frame, one), vector_at(points, frame, other), vector_at(points, frame, collar)
    origin = (a[0] + b[0]) / 2 - root[0], (a[1] + b[1]) / 2 - root[1], (a[2] + b[2]) / 2 - root[2]
    wrist = rotated(undo, transformed(anchor, origin, (hold[PLACE], hold[PLACE + 1], hold[PLACE + 2])))
    shoulder = rotated(shrug, _bone(joints, collar, collar + 1))
    far = distance(wrist, shoulder) + 1e-9
    x, y, z = (wrist[0] - shoulder[0]) / far, (wrist[1] - shoulder[1]) / far, (wrist[2] - shoulder[2]) / far
    above, below = joints[collar + 1, 2] - joints[collar + 2, 2], joints[collar + 2, 2] - joints[collar + 3, 2]
    stretch = max(far / (above + below), abs(above - below) / (above + below) + 0.175)
    if stretch > _SOFT:
        stretch = _SOFT + (0.998 - _SOFT) * math.tanh((stretch - _SOFT) / (0.998 - _SOFT))
    at_shoulder, at_wrist = bone_cosines(above, below, stretch * (above + below))
    aim = normalised((1 - z + 1e-9, y, -x, 0.0))
    across, back, _ = rotated(inverted(aim), (hold[POLE], hold[POLE + 1], hold[POLE + 2]))
    upper = product(product(aim, _about_z(math.atan2(-across, back))), _about_x(math.acos(at_shoulder)))
    hand = hold[HAND], hold[HAND + 1], hold[HAND + 2], hold[HAND + 3]
    return shrug, upper, _about_x(-math.acos(at_shoulder) - math.acos(at_wrist)), hold[TWIST], hand


@inline
def _bend(arm: _Arm) -> float:
    return -2 * math.atan(arm[2][1] / arm[2][0])


@inner
def _between(one: _Arm, other: _Arm, way: float, detour: Floats, side: int) -> _Arm:
    early, late, sign = 6.75 * way * (1 - way) ** 2, 6.75 * way**2 * (1 - way), 1 - 2 * side
    flex, lift = early * detour[0] + late * detour[4], early * detour[1] + late * detour[5]
    twist, bend = early * detour[2] + late * detour[6], early * detour[3] + late * detour[7]
    # An elbow folds before the shoulder turns, and unfolds after, which keeps the hand near the body.
    lead = min(max(1.5 * (_bend(other) - _bend(one)) / math.pi, -1.0), 1.0) * way * (1 - way)
    upper = product(nlerped(one[1], other[1], way - 0.8 * lead), _about_z(sign * twist))
    upper = product(normalised((1.0, -flex / 2, -sign * lift / 2, 0.0)), upper)
    elbow = product(_about_x(-bend), nlerped(one[2], other[2], way + 0.6 * lead))
    collar, hand = nlerped(one[0], other[0], way), nlerped(one[4], other[4], way)
    return collar, upper, elbow, one[3] + way * (other[3] - one[3]), hand


@in_place
def move_arm(joints: Floats, rotations: Floats, points: Floats, side: int, moves: Floats, times: Floats) -> None:
    """Pose one arm in place, in (frames, joints, 4) rotations whose joints are at `points`, at rising `times`.

    `moves` do not overlap, and the first only says where the arm starts.
    """
    move, collar = 0, _FIRST_COLLAR + 4 * side
    for frame in range(len(times)):
        while move + 1 < len(moves) and moves[move + 1, START] < times[frame]:
            move += 1
        done = (times[frame] - moves[move, START]) / moves[move, SECONDS] if move else 1.0
        if done >= 1 and moves[move, ANCHORS] == FREE:
            continue
        arm = _arm(joints, rotations, points, frame, side, moves[move])
        if done < 1:
            before = _arm(joints, rotations, points, frame, side, moves[move - 1])
            arm = _between(before, arm, eased(done), moves[move, DETOUR:], side)
        chest = rotation_at(rotations, frame, CHEST)
        upper = product(chest, arm[1])
        lower = product(upper, product(arm[2], _about_z(arm[3])))
        put_rotation(rotations, frame, collar, product(chest, arm[0]))
        put_rotation(rotations, frame, collar + 1, upper)
        put_rotation(rotations, frame, collar + 2, lower)
        put_rotation(rotations, frame, collar + 3, product(lower, arm[4]))


@inner
def _depth(girth: Girth, points: Floats, point: Vector) -> float:
    """How far a point is inside an upright trunk and its thighs, which a sitter has before it."""
    x, y, z = point[0], point[1] - girth.axis, point[2]
    depth = min(radius_at(girth, z, math.atan2(x, -y)) - math.sqrt(x * x + y * y), girth.top - z)
    for joint in (_FIRST_HIP, _FIRST_HIP + 4):
        hip, knee = vector_at(points, 0, joint), vector_at(points, 0, joint + 1)
        if knee[1] < hip[1] - girth.thigh:
            run = knee[1] - hip[1], knee[2] - hip[2]
            along = min(max(((point[1] - hip[1]) * run[0] + (z - hip[2]) * run[1]) / distance(hip, knee) ** 2, 0), 1)
            depth = max(
                depth, girth.thigh - distance(point, (hip[0], hip[1] + along * run[0], hip[2] + along * run[1]))
            )
    return depth


@inner
def _depths(girth: Girth, joints: Floats, points: Floats, side: int, arm: _Arm) -> tuple[float, float]:
    """How deep in the body the arm is, and the hand."""
    collar = _FIRST_COLLAR + 4 * side
    shoulder = transformed(arm[0], vector_at(points, 0, collar), _bone(joints, collar, collar + 1))
    elbow = transformed(arm[1], shoulder, _bone(joints, collar + 1, collar + 2))
    lower, length = product(arm[1], product(arm[2], _about_z(arm[3]))), joints[collar + 3, 2] - joints[collar + 2, 2]
    wrist, hand = transformed(lower, elbow, (0.0, 0.0, length)), product(lower, arm[4])
    of_arm = of_hand = -math.inf
    for part in range(3):
        of_arm = max(of_arm, _depth(girth, points, transformed(lower, elbow, (0.0, 0.0, length * part / 3))))
        of_hand = max(of_hand, _depth(girth, points, transformed(hand, wrist, (0.0, 0.0, -0.45 * part * girth.hand))))
    return of_arm + girth.forearm, of_hand + 0.5 * girth.forearm


@in_place
def try_holds(
    girth: Girth, joints: Floats, rotations: Floats, points: Floats, side: int, holds: Floats, out: Floats
) -> None:
    """Fill a row for each hold: the depths of arm and hand in an upright body, and the shoulder and elbow."""
    for row in range(len(holds)):
        arm = _arm(joints, rotations, points, 0, side, holds[row])
        out[row, 0], out[row, 1] = _depths(girth, joints, points, side, arm)
        for part in range(4):
            out[row, 2 + part], out[row, 6 + part] = arm[1][part], arm[2][part]


@inner
def _cost(
    girth: Girth, joints: Floats, points: Floats, side: int, one: _Arm, other: _Arm, detour: Floats
) -> tuple[float, float]:
    """What a way costs, and the furthest that it goes into the body beyond what its ends do."""
    first, last = _depths(girth, joints, points, side, one), _depths(girth, joints, points, side, other)
    cost = worst = 0.0
    for part in range(8):
        cost += 0.025 * detour[part] ** 2
    for sample in range(1, _SAMPLES):
        way = sample / _SAMPLES
        arm = _between(one, other, way, detour, side)
        of_arm, of_hand = _depths(girth, joints, points, side, arm)
        astray = first[1] * (1 - way) + last[1] * way - of_hand - _NEAR * girth.hand
        cost += 0.1 * (max(astray, 0) / girth.hand) ** 2
        of_arm -= max(first[0], 0) * (1 - way) + max(last[0], 0) * way
        of_hand -= max(first[1], 0) * (1 - way) + max(last[1], 0) * way
        worst = max(worst, of_arm, of_hand)
        wanted = _CLEAR * girth.hand * 4 * way * (1 - way) * min(4 * abs(1 - abs(_cosine(one, other))) ** 0.5, 1)
        cost += (max(of_arm, 0) ** 2 + max(of_hand + wanted, 0) ** 2) / girth.hand**2
        cost += max(0.15 - _bend(arm), _bend(arm) - 2.58, 0) ** 2
    return cost, worst


@inline
def _cosine(one: _Arm, other: _Arm) -> float:
    """Of half the angle between two forearms."""
    return product(inverted(product(one[1], one[2])), product(other[1], other[2]))[0]


@in_place
def find_detour(
    girth: Girth, joints: Floats, rotations: Floats, points: Floats, side: int, holds: Floats, detour: Floats
) -> float:
    """Fill in the least detour from one hold to another that clears an upright body. Return how deep it still goes."""
    one, other = _arm(joints, rotations, points, 0, side, holds[0]), _arm(joints, rotations, points, 0, side, holds[1])
    # Swinging out and straightening the elbow clears most things. A search that started inside the body could take
    # the hand on through it, between two samples.
    best, worst = _cost(girth, joints, points, side, one, other, detour)
    for _ in range(6):
        if worst < 0.5 * girth.forearm:
            break
        for part in (1, 5):
            detour[part], detour[part + 2] = detour[part] + 0.07, detour[part + 2] - 0.05
        best, worst = _cost(girth, joints, points, side, one, other, detour)
    step = 0.14
    for _ in range(12):
        before = best
        for trial in range(16):
            part, change = trial // 2, step * (1 - 2 * (trial % 2))
            detour[part] += change
            cost, depth = _cost(girth, joints, points, side, one, other, detour)
            if cost < best:
                best, worst = cost, depth
            else:
                detour[part] -= change
        step *= 0.4 if best > 0.93 * before else 1
        if step < 0.03:
            break
    return worst
