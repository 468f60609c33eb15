"""From a rig's rest pose, whether T, A or anything else, to the canonical neutral pose."""

import math

import numpy as np

from ..base.arrays import Flags, Floats, Ints
from ..maths.rotations import (
    IDENTITY,
    X,
    Z,
    compose,
    from_axis_angle,
    from_up_and_left,
    inverse,
    normalise,
    rotate,
    shortest_arc,
)
from .girth import measure_girth
from .rig import Bones, Rig, Skin
from .skeleton import (
    ANKLE,
    BALL,
    CHEST,
    COLLAR,
    ELBOW,
    HEAD,
    HIP,
    JOINTS,
    KNEE,
    NECK,
    PARENTS,
    PELVIS,
    RIBS,
    SHOULDER,
    SIDES,
    WAIST,
    WRIST,
    Body,
    Poses,
    joint_positions,
)
from .sole import Sole, level, measure_sole

_LEFT, _DOWN = np.array([1.0, 0, 0]), np.array([0.0, 0, -1])
_CLEARLY_BENT, _FOLDED = math.radians(25), math.radians(55)
_ASKEW, _STOOPED, _STANDING = math.radians(6), math.radians(22), math.radians(28)
_LEANS = {PELVIS: 0.03, WAIST: 0.0, RIBS: -0.05, CHEST: -0.12, NECK: 0.22}  # forward, in a spine at ease
_WIDEST_TOE_OUT, _WIDEST_SPREAD = math.radians(60), math.radians(50)


def fit_rig(bones: Bones, mapped: Ints, skin: Skin) -> Rig:
    """Fit the canonical skeleton to bones that face -Y, with Z about up. `mapped` gives each joint's bone, or -1."""
    rest = _rest_joints(bones, mapped, skin)
    carriers = _carriers(bones, mapped, rest, skin)
    skin_joints = carriers[skin.bones]

    rotations = np.tile(IDENTITY, (len(JOINTS), 1))
    if _posed(rest):
        _straighten_trunk(rest, skin.points[skin_joints == HEAD], rotations)
    feet = [_foot_skin(rest, side, skin.points, skin_joints) for side in range(2)]
    for side, foot in enumerate(feet):
        _hang_arm(rest, side, rotations)
        _straighten_leg(rest, side, skin.points[foot], rotations)
        skin_joints[foot & (skin_joints == KNEE[side])] = ANKLE[side]

    def neutral_skin(joints: Floats) -> Floats:
        return joints[skin_joints] + rotate(rotations[skin_joints], skin.points - rest[skin_joints])

    joints = joint_positions(rest, Poses(rest[None, PELVIS], rotations[None]))[0]
    heights = neutral_skin(joints)[:, 2]
    _stand(joints, np.array([heights[foot].min() for foot in feet]))
    points = neutral_skin(joints)

    left, right = (_sole(joints, points, skin_joints, side) for side in range(2))
    crown = skin_joints == HEAD if (skin_joints == HEAD).any() else skin_joints < HEAD  # not a wing or a spear
    height = points[crown, 2].max(initial=joints[:, 2].max())
    spread = max(_arm_spread(joints, points, skin_joints, side) for side in range(2))
    offsets = rotate(rotations[carriers], bones.heads - rest[carriers])
    foot_joints = sorted([*ANKLE, *BALL])
    treads = np.concatenate([_treads(points, np.flatnonzero(skin_joints == joint)) for joint in foot_joints])
    body = Body(joints, (left, right), float(height), spread, points[treads], skin_joints[treads])
    girth = measure_girth(joints, points, skin_joints, float(height))
    return Rig(bones, body, carriers, compose(rotations[carriers], bones.rotations), offsets, girth)


def _rest_joints(bones: Bones, mapped: Ints, skin: Skin) -> Floats:
    rest = bones.heads[mapped].astype(float)
    hips = rest[HIP].mean(axis=0)
    if np.linalg.norm(rest[PELVIS] - hips) > 0.7 * np.linalg.norm(rest[KNEE[0]] - rest[HIP[0]]):
        rest[PELVIS] = hips  # the bone that carries all may lie on the floor, but hips do not swing about that
    for joint in np.flatnonzero(mapped < 0):
        # A missing joint sits on the next one, so that its rotation cannot pull two bones apart.
        onward = range(joint, HEAD + 1 if joint > CHEST else CHEST + 1) if joint <= HEAD else []
        after = joint + 1 if joint in COLLAR else next((later for later in onward if mapped[later] >= 0), None)
        rest[joint] = rest[PARENTS[joint] if after is None else after]
    for shoulder, elbow, wrist in zip(SHOULDER, ELBOW, WRIST, strict=True):
        if mapped[wrist] < 0:
            rest[wrist] = rest[elbow] + _forearm(bones, skin, int(mapped[elbow]), rest[elbow] - rest[shoulder])
    return rest


def _forearm(bones: Bones, skin: Skin, bone: int, upper_arm: Floats) -> Floats:
    """From the elbow to where a wrist would be."""
    fingers, own = bones.heads[bones.parents == bone] - bones.heads[bone], skin.points[skin.bones == bone]
    reach = np.linalg.norm(fingers, axis=1)
    if reach.max(initial=0) > 0.6 * np.linalg.norm(upper_arm):
        return np.asarray(np.median(fingers[reach > 0.7 * reach.max()], axis=0))
    if len(own) < 4:
        return 0.9 * upper_arm
    along = normalise(own.mean(axis=0) - bones.heads[bone])
    return np.asarray(0.7 * ((own - bones.heads[bone]) @ along).max() * along)


def _carriers(bones: Bones, mapped: Ints, rest: Floats, skin: Skin) -> Ints:
    """The joint that each bone moves with: its nearest mapped ancestor's, as a rule."""
    joint_of = {int(bone): joint for joint, bone in enumerate(mapped) if bone >= 0}
    carriers = np.full(len(bones.names), -1)
    for bone, parent in enumerate(bones.parents):
        carriers[bone] = joint_of.get(bone, carriers[parent] if parent >= 0 else -1)
        if bone not in joint_of and len(own := skin.points[skin.bones == bone]):
            carriers[bone] = _along_limb(rest, bones.heads[bone], own.mean(axis=0), max(carriers[bone], PELVIS))
    return carriers


def _along_limb(rest: Floats, head: Floats, middle: Floats, otherwise: int) -> int:
    """Some rigs hang a twist bone beside its limb instead of under it."""
    for joint in (*SHOULDER, *ELBOW, *HIP, *KNEE):
        part = rest[joint + 1] - rest[joint]
        places = (np.array([head, middle]) - rest[joint]) / np.linalg.norm(part)
        along = places @ normalise(part)
        off_line = np.linalg.norm(places - np.outer(along, normalise(part)), axis=1)
        if -0.02 < along[0] < 0.9 and 0.1 < along[1] < 1 and off_line[0] < 0.03 and off_line[1] < 0.15:
            return int(joint)
    return int(otherwise)


def _posed(rest: Floats) -> bool:
    """A trunk that was modelled standing keeps its own curves."""
    sideways = normalise(rest[[HIP[0], SHOULDER[0]]] - rest[[HIP[1], SHOULDER[1]]])
    up = normalise(rest[SHOULDER].mean(axis=0) - rest[HIP].mean(axis=0))
    return bool(min(sideways[:, 0].min(), math.sqrt(1 - up[0] ** 2)) < math.cos(_ASKEW) or up[2] < math.cos(_STOOPED))


def _straighten_trunk(rest: Floats, head_skin: Floats, rotations: Floats) -> None:
    trunk = rest[SHOULDER].mean(axis=0) - rest[HIP].mean(axis=0)
    short = 0.08 * np.linalg.norm(trunk)
    tops = COLLAR if np.linalg.norm(rest[COLLAR[0]] - rest[COLLAR[1]]) > short / 2 else SHOULDER
    low, high = normalise(rest[HIP[0]] - rest[HIP[1]]), normalise(rest[tops[0]] - rest[tops[1]])
    for joint, lean in _LEANS.items():
        up = rest[joint + 1] - rest[joint]
        if np.linalg.norm(up) < short:
            if joint != PELVIS:
                rotations[joint] = rotations[joint - 1]
                continue
            up = trunk
        left = low + (high - low) * min(joint / CHEST, 1)
        if joint in (PELVIS, CHEST):
            up = up - (up @ left) * left
        rotations[joint] = compose(from_axis_angle(X, lean), inverse(from_up_and_left(up, left)))
    rotations[HEAD] = rotations[NECK]
    if len(head_skin) > 20:
        # A head's plane of symmetry holds its joint, and is square to one of its principal axes.
        points = rotate(rotations[NECK], head_skin - rest[HEAD])
        spreads, axes = np.linalg.eigh(np.cov(points.T))
        nearest = np.abs(axes[0]).argmax()
        left, distinct = axes[:, nearest], np.sort(np.abs(spreads / spreads[nearest] - 1))[1] > 0.1
        if distinct and abs(normalise(points.mean(axis=0)) @ left) < 0.05:
            rotations[HEAD] = compose(shortest_arc(left * np.sign(left[0]), _LEFT), rotations[NECK])
    collars = rotate(rotations[CHEST], rest[SHOULDER] - rest[COLLAR])
    rotations[COLLAR] = rotations[CHEST]
    if np.linalg.norm(collars, axis=1).min() > short:
        rotations[COLLAR] = compose(shortest_arc(collars, collars + collars[::-1] * [-1, 1, 1]), rotations[CHEST])


def _hang(upper: Floats, lower: Floats, hinge_if_straight: Floats, bends_back: bool) -> tuple[Floats, Floats]:
    """The rotations that make both parts of a limb point down, with its hinge along X."""
    upper, lower = normalise(upper), normalise(lower)
    hinge = normalise(np.cross(upper, lower)) * (1 if bends_back else -1)
    straightness, agreement = upper @ lower, hinge @ normalise(hinge_if_straight)
    # A slight bend in an odd direction is the modeller's style, not the way that the joint works.
    if straightness > math.cos(_CLEARLY_BENT) or agreement < (-0.5 if straightness < math.cos(_FOLDED) else 0.5):
        hinge = hinge_if_straight
    return inverse(from_up_and_left(-upper, hinge)), inverse(from_up_and_left(-lower, hinge))


def _hang_arm(rest: Floats, side: int, rotations: Floats) -> None:
    shoulder, elbow, wrist = SHOULDER[side], ELBOW[side], WRIST[side]
    upper, lower = rest[elbow] - rest[shoulder], rest[wrist] - rest[elbow]
    # An arm held out straight got there by the shortest way from hanging, so its palm faces down.
    chest = inverse(rotations[CHEST])
    hinge = rotate(compose(shortest_arc(rotate(chest, _DOWN), upper), chest), _LEFT)
    rotations[shoulder], rotations[elbow] = _hang(upper, lower, hinge, bends_back=False)
    rotations[wrist] = rotations[elbow]


def _foot_skin(rest: Floats, side: int, points: Floats, skin_joints: Ints) -> Flags:
    """A boot may be weighted mostly to the shin, so whatever lies beyond the ankle counts."""
    beyond = (points - rest[ANKLE[side]]) @ (rest[ANKLE[side]] - rest[KNEE[side]]) > 0
    return np.asarray(np.isin(skin_joints, [ANKLE[side], BALL[side]]) | (beyond & (skin_joints == KNEE[side])))


def _straighten_leg(rest: Floats, side: int, foot: Floats, rotations: Floats) -> None:
    hip, knee, ankle = HIP[side], KNEE[side], ANKLE[side]
    thigh, shin = rest[knee] - rest[hip], rest[ankle] - rest[knee]
    hips_left = rotate(inverse(rotations[PELVIS]), _LEFT)
    standing = not _posed(rest) and -normalise(shin)[2] > math.cos(_STANDING)
    rotation = IDENTITY if standing else _hang(thigh, shin, hips_left, bends_back=True)[1]
    rotation = compose(level(rotate(rotation, foot - rest[ankle])), rotation)
    flat = rotate(rotation, foot - rest[ankle])[:, :2]
    ahead = (flat.min(axis=0) + flat.max(axis=0)) / 2
    toe_out = math.atan2(ahead[0], -ahead[1])
    if abs(toe_out) > _WIDEST_TOE_OUT or np.linalg.norm(ahead) < 0.08 * np.ptp(flat, axis=0).max():
        toe_out = 0.0
    rotations[ankle] = rotations[BALL[side]] = compose(from_axis_angle(Z, -toe_out), rotation)
    foot_left = rotate(inverse(rotations[ankle]), _LEFT)
    hinge = rotate(from_axis_angle(Z, toe_out / 2), _LEFT) if standing else hips_left + foot_left
    rotations[hip], rotations[knee] = _hang(thigh, shin, hinge, bends_back=True)


def _stand(joints: Floats, soles: Floats) -> None:
    """Put both soles on z = 0 under level hips, sharing any difference between the legs' lengths."""
    floor = soles.mean()
    hips_rise, ankles_rise = joints[HIP, 2].mean() - joints[HIP, 2], floor - soles
    for joint, rise in ((HIP, hips_rise), (KNEE, (hips_rise + ankles_rise) / 2), (ANKLE, ankles_rise)):
        joints[joint, 2] += rise
    joints[BALL, 2] += ankles_rise
    joints -= np.append(joints[HIP, :2].mean(axis=0), floor)


def _sole(joints: Floats, points: Floats, skin_joints: Ints, side: int) -> Sole:
    foot, toes = points[skin_joints == ANKLE[side]], points[skin_joints == BALL[side]]
    origin = np.append(joints[ANKLE[side], :2], np.concatenate([foot, toes])[:, 2].min())
    ankle = float(joints[ANKLE[side], 2] - origin[2])
    return measure_sole(foot - origin, toes - origin, ankle, joints[BALL[side]] - origin)


def _treads(points: Floats, foot: Ints) -> Ints:
    """Those of a foot's points that are lowest as it pitches, or rolls a little to either side."""
    pitches = np.radians([-40, -25, -12, -3, 3, 12, 25, 45, 70, -4, 4, -4, 4])
    ups = np.stack([np.repeat([0, 0.15, -0.15], [9, 2, 2]), np.sin(pitches), np.cos(pitches)])
    return foot[np.unique((points[foot] @ ups).argmin(axis=0))] if len(foot) else foot


def _arm_spread(joints: Floats, points: Floats, skin_joints: Ints, side: int) -> float:
    """The least angle at which a forearm and hand pass the hips."""
    points, shoulder = points * [SIDES[side], 1, 1], joints[SHOULDER[side]] * [SIDES[side], 1, 1]
    elbow, wrist = joints[[ELBOW[side], WRIST[side]], 2]
    trunk = points[(skin_joints <= CHEST) | np.isin(skin_joints, HIP)]
    arm = points[np.isin(skin_joints, [ELBOW[side], WRIST[side]])]
    arm = arm[np.linalg.norm(arm - joints[WRIST[side]] * [SIDES[side], 1, 1], axis=1) < 1.3 * (elbow - wrist)]
    if not len(arm):
        return math.radians(8)
    beside = trunk[(trunk[:, 2] < elbow) & (trunk[:, 2] > arm[:, 2].min())]
    inner_side = shoulder[0] - np.percentile(arm[:, 0], 15)
    needed = np.arctan2(beside[:, 0] + inner_side - shoulder[0], shoulder[2] - beside[:, 2])
    return float(np.clip(needed.max(initial=0) + 0.03, math.radians(5), _WIDEST_SPREAD))
