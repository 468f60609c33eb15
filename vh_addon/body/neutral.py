"""From a rig's rest pose, whether T, A or anything else, to the canonical neutral pose."""

import math

import numpy as np

from ..arrays import Floats, Ints
from .rig import Bones, Rig, Skin
from .rotations import IDENTITY, Z, about, arc, compose, frame, inverse, rotate, unit
from .skeleton import (
    ANKLE,
    BALL,
    CHEST,
    ELBOW,
    HIP,
    JOINTS,
    KNEE,
    PARENTS,
    PELVIS,
    SHOULDER,
    SIDES,
    WRIST,
    Body,
    Poses,
    joint_positions,
)
from .sole import Sole, measure_sole

_LEFT, _DOWN = np.array([1.0, 0, 0]), np.array([0.0, 0, -1])
_CLEARLY_BENT = math.radians(25)


def fit_rig(bones: Bones, mapped: Ints, skin: Skin) -> Rig:
    """`mapped` gives the bone of each canonical joint, or -1."""
    rest = np.zeros((len(JOINTS), 3))
    for joint, bone in enumerate(mapped):
        rest[joint] = bones.heads[bone] if bone >= 0 else rest[PARENTS[joint]]
    joint_of = {int(bone): joint for joint, bone in enumerate(mapped) if bone >= 0}
    carriers = np.array(
        [next((joint_of[up] for up in bones.lineage(bone) if up in joint_of), -1) for bone in range(len(bones.names))]
    )
    skin_joints = np.maximum(carriers[skin.bones], 0)

    turns = np.tile(IDENTITY, (len(JOINTS), 1))
    for side in range(2):
        _hang_arm(rest, side, turns)
        _straighten_leg(rest, side, skin.points[np.isin(skin_joints, [ANKLE[side], BALL[side]])], turns)
    joints = joint_positions(rest, Poses(rest[None, PELVIS], turns[None]))[0]
    points = joints[skin_joints] + rotate(turns[skin_joints], skin.points - rest[skin_joints])
    on_feet = np.isin(skin_joints, [*ANKLE, *BALL])
    shift = np.append(joints[HIP, :2].mean(axis=0), points[on_feet, 2].min())
    joints, points = joints - shift, points - shift

    left, right = (_sole(joints, points, skin_joints, side) for side in range(2))
    body = Body(joints, (left, right), float(points[:, 2].max()), _arm_spread(joints, points, skin_joints))
    offsets = rotate(turns[carriers], bones.heads - rest[carriers])
    return Rig(bones, body, carriers, compose(turns[carriers], bones.turns), offsets)


def _hang(upper: Floats, lower: Floats, hinge_if_straight: Floats, bends_back: bool) -> tuple[Floats, Floats]:
    """The turns that make both parts of a limb point down, with its hinge along X."""
    upper, lower = unit(upper), unit(lower)
    hinge = hinge_if_straight
    if np.dot(upper, lower) < math.cos(_CLEARLY_BENT):
        hinge = np.cross(upper, lower) * (1 if bends_back else -1)
    return inverse(frame(-upper, hinge)), inverse(frame(-lower, hinge))


def _hang_arm(rest: Floats, side: int, turns: Floats) -> None:
    shoulder, elbow, wrist = SHOULDER[side], ELBOW[side], WRIST[side]
    upper, lower = rest[elbow] - rest[shoulder], rest[wrist] - rest[elbow]
    # An arm held out straight got there by the shortest way from hanging, so its palm faces down.
    hinge = rotate(compose(arc(rotate(inverse(turns[CHEST]), _DOWN), upper), inverse(turns[CHEST])), _LEFT)
    turns[shoulder], turns[elbow] = _hang(upper, lower, hinge, bends_back=False)
    turns[wrist] = turns[elbow]


def _straighten_leg(rest: Floats, side: int, foot: Floats, turns: Floats) -> None:
    hip, knee, ankle = HIP[side], KNEE[side], ANKLE[side]
    ahead = (foot[:, :2].min(axis=0) + foot[:, :2].max(axis=0)) / 2 - rest[ankle, :2]
    toe_out = math.atan2(ahead[0], -ahead[1]) if -ahead[1] > abs(ahead[0]) else 0.0
    turns[ankle] = turns[BALL[side]] = about(Z, -toe_out)
    hinge = rotate(about(Z, toe_out / 2), _LEFT)
    turns[hip], turns[knee] = _hang(rest[knee] - rest[hip], rest[ankle] - rest[knee], hinge, bends_back=True)


def _sole(joints: Floats, points: Floats, skin_joints: Ints, side: int) -> Sole:
    foot, toes = points[skin_joints == ANKLE[side]], points[skin_joints == BALL[side]]
    origin = np.append(joints[ANKLE[side], :2], np.concatenate([foot, toes])[:, 2].min())
    ankle = float(joints[ANKLE[side], 2] - origin[2])
    return measure_sole(foot - origin, toes - origin, ankle, joints[BALL[side]] - origin)


def _arm_spread(joints: Floats, points: Floats, skin_joints: Ints) -> float:
    """The least angle at which forearms and hands pass the hips."""
    trunk = points[(skin_joints <= CHEST) | np.isin(skin_joints, HIP)]
    arm = points[np.isin(skin_joints, [ELBOW[0], WRIST[0]])]
    shoulder = joints[SHOULDER[0]]
    if not len(arm):
        return math.radians(8)
    beside = trunk[(trunk[:, 2] < joints[ELBOW[0], 2]) & (trunk[:, 2] > arm[:, 2].min())]
    inner_side = shoulder[0] - np.percentile(arm[:, 0], 15)
    needed = np.arctan2(beside[:, 0] * SIDES[0] + inner_side - shoulder[0], shoulder[2] - beside[:, 2])
    return float(np.clip(needed.max(initial=0) + 0.03, math.radians(5), math.radians(35)))
