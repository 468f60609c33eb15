"""A body that is off its feet: one that kneels, crawls, sits on the ground or lies on it."""

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import (
    ANKLE,
    CHEST,
    ELBOW,
    HEAD,
    HIP,
    KNEE,
    PELVIS,
    RIBS,
    SHOULDER,
    TRUNK,
    WAIST,
    WRIST,
    Body,
    Poses,
    joint_positions,
)
from ...maths.filters import running_max, smooth, smoothstep
from ...maths.rotations import X, compose, from_axis_angle, nlerp, normalise, rotate, shortest_arc
from ..limbs import ARM_JOINTS, FOOT_JOINTS, LEG_JOINTS, UP, arm_length
from .foot_lock import posed_sole

# The flesh round joints, in fractions of a human's height.
_TRUNK = {PELVIS: 0.055, WAIST: 0.055, RIBS: 0.06, CHEST: 0.055, **dict.fromkeys(HIP.tolist(), 0.05)}
_TRUNK |= dict.fromkeys(SHOULDER.tolist(), 0.033)
_KNEE, _ELBOW, _WRIST, _FINGERS, _HAND = 0.033, 0.024, 0.018, 0.008, 0.1
_POINTED_FOOT, _POINTING = 0.075, 0.6  # from the ground up to the ankle of one who lies face down, and radians
_FLIGHT = 0.35  # seconds each way; a body that stays clear of the ground for longer is not flying, but badly fitted
_GRAZING = 0.06  # of the height
_SWEEP = 0.3  # seconds each way


def off_feet(hips: Floats, knees: Floats, ankles: Floats, leg: float) -> Floats:
    """Return 0 while the feet bear the body, up to 1 where they cannot, for (samples, 2) heights in `leg`'s units."""
    floor = ankles.min(axis=1)
    low, kneeling = (hips.mean(axis=1) - floor) / leg, (knees.min(axis=1) - floor) / leg
    return np.maximum(smoothstep((0.36 - low) / 0.14), smoothstep((0.14 - kneeling) / 0.1))


def how_far_down(joints: Floats, leg: float) -> Floats:
    """Return `off_feet` for (samples, JOINTS, 3) positions of any build. They and the `leg`'s length are metres."""
    heights = (joints[..., 2] - joints[:, ANKLE, 2].min(axis=1, keepdims=True)) / leg
    hips, shoulders = heights[:, HIP].mean(axis=1), heights[:, SHOULDER].mean(axis=1)
    low = off_feet(joints[:, HIP, 2], joints[:, KNEE, 2], joints[:, ANKLE, 2], leg)
    # A thick body lies with its hips well above its ankles, but no feet can bear a trunk that is low and far from them.
    trunk = joints[:, [*HIP, *SHOULDER], :2].mean(axis=1, keepdims=True)
    away = np.linalg.norm(joints[:, ANKLE, :2] - trunk, axis=2).min(axis=1) / leg
    return np.maximum(low, smoothstep((away - 0.55) / 0.2) * smoothstep((0.85 - np.maximum(hips, shoulders)) / 0.2))


def is_prone(body: Body, poses: Poses) -> bool:
    """Whether a body is off its feet, with its trunk nearer level than upright, for most of these poses."""
    joints = joint_positions(body.joints, poses)
    down = how_far_down(joints, body.leg_length)
    trunk = normalise(joints[:, SHOULDER].mean(axis=1) - joints[:, HIP].mean(axis=1))
    return bool(((down > 0.5) & (trunk[:, 2] < 0.4)).mean() > 0.7)


def body_spheres(body: Body, poses: Poses) -> tuple[Floats, Floats]:
    """Return spheres for the trunk, the head and then the knees: (samples, n, 3) centres, and (n,) radii."""
    joints = joint_positions(body.joints, poses)
    skull = (body.height - body.joints[HEAD, 2]) / 2
    head = joints[:, HEAD] + rotate(poses.rotations[:, HEAD], 0.8 * skull * UP)
    radii = np.array([*(body.height * fraction for fraction in _TRUNK.values()), skull, *[_KNEE * body.height] * 2])
    return np.concatenate([joints[:, list(_TRUNK)], head[:, None], joints[:, KNEE]], axis=1), radii


def clearance(body: Body, poses: Poses) -> Floats:
    """Return the (samples,) z, in metres, of whatever would bear the body: a limb does only while it is under it."""
    centres, radii = body_spheres(body, poses)
    joints = joint_positions(body.joints, poses)
    bottoms, heights = centres[..., 2] - radii, joints[..., 2]
    arm = arm_length(body, 0)
    hands = np.minimum(heights[:, WRIST] - _WRIST * body.height, heights[:, ELBOW] - _ELBOW * body.height)
    soles = [posed_sole(body, side, poses.rotations) for side in range(2)]
    tucked = np.linalg.norm((joints[:, ANKLE] - joints[:, HIP])[..., :2], axis=2) / body.leg_length
    props = [
        (bottoms[:, -2:], smoothstep(((heights[:, HIP] - bottoms[:, -2:]) / body.leg_length - 0.3) / 0.2)),
        (hands, smoothstep(((heights[:, SHOULDER] - hands) / arm - 0.3) / 0.2)),
        (heights[:, ANKLE] + np.array(soles)[..., 2].min(axis=2).T, smoothstep((0.5 - tucked) / 0.2)),
    ]
    lowest = bottoms[:, :-2].min(axis=1)
    for bottom, propping in props:
        lowest = lowest + (propping * np.minimum(bottom - lowest[:, None], 0)).min(axis=1)
    return np.asarray(lowest)


def levelled(body: Body, poses: Poses, down: Floats) -> Poses:
    """Return the poses with a trunk that nearly lies laid flat, as a cartoon's would be but for its great head.

    `down` is each sample's weight, from `how_far_down`.
    """
    joints, rotations = joint_positions(body.joints, poses), poses.rotations.copy()
    trunk = normalise(joints[:, SHOULDER].mean(axis=1) - joints[:, HIP].mean(axis=1))
    weight = down * smoothstep((0.75 - abs(trunk[:, 2])) / 0.4)
    flattening = shortest_arc(trunk, normalise(trunk - np.outer(weight * trunk[:, 2], UP)))
    rotations[:, :TRUNK] = compose(flattening[:, None], rotations[:, :TRUNK])
    return Poses(poses.pelvis, rotations)


def lowest_finger(body: Body, poses: Poses) -> float:
    """Return the least z, in metres, that a wrist or a fingertip has in any of the poses."""
    wrists = joint_positions(body.joints, poses)[:, WRIST, 2]
    tips = wrists + _HAND * body.height * rotate(poses.rotations[:, WRIST], -UP)[..., 2]
    return float(np.minimum(wrists, tips).min())


def grounded(body: Body, poses: Poses, down: Floats, rate: float, rolls: bool = False) -> Poses:
    """Return another skeleton's poses resting on this body's own thickness: neither in the ground nor over it.

    The ground is z = 0. `down` is from `how_far_down`, and `rate` is in samples a second. A body that `rolls`
    along stays down, where one that falls might bounce.
    """
    gap = clearance(body, poses)
    hovering = down * np.clip(-running_max(-np.where(down < 0.5, gap.max(), gap), _FLIGHT * rate), 0, None)
    if rolls:
        grazing = smoothstep(2 - gap / (_GRAZING * body.height))
        hovering = np.maximum(hovering, -running_max(-down * grazing * gap.clip(0), 0.04 * rate))
    pelvis = poses.pelvis + np.outer(running_max(np.maximum(-gap, 0), 0.05 * rate) - hovering, UP)
    return Poses(pelvis, with_arms_clear(body, pelvis, poses.rotations, rate))


def with_arms_clear(body: Body, pelvis: Floats, rotations: Floats, rate: float) -> Floats:
    """Raise each part of an arm, from the shoulder on, until its far end is out of the ground."""
    rotations = rotations.copy()
    for arm in ARM_JOINTS.tolist():
        for joint, radius in zip(arm, (_ELBOW, _WRIST, _FINGERS)):
            rotations[:, joint] = _raised(body, Poses(pelvis, rotations), joint, radius, rate)
    return rotations


def with_legs_clear(body: Body, poses: Poses, down: Floats, rate: float) -> Floats:
    """Return the poses' rotations with legs that were made to hang from thicker hips raised clear of z = 0.

    A knee that points up can bend to spare its foot. `down` is from `how_far_down`; `rate` is in samples a second.
    """
    rotations = poses.rotations.copy()
    weight = down * smoothstep(0.5 + 2 * rotate(rotations[:, PELVIS], np.array([0.0, 1, 0]))[:, 2])
    weight = smooth(-running_max(-weight, 0.15 * rate), 0.15 * rate)  # they settle once it has landed
    for (hip, knee), foot in zip(LEG_JOINTS.tolist(), FOOT_JOINTS):
        for joint, radius in ((hip, _KNEE), (knee, _POINTED_FOOT)):
            raised = _raised(body, Poses(poses.pelvis, rotations), joint, radius, rate)
            rotations[:, joint] = nlerp(rotations[:, joint], raised, weight)
        pointed = compose(rotations[:, knee], from_axis_angle(X, _POINTING))
        rotations[:, foot] = nlerp(rotations[:, foot], pointed[:, None], weight[:, None])
    return rotations


def _raised(body: Body, poses: Poses, joint: int, radius: float, rate: float) -> Floats:
    length = _HAND * body.height if joint in WRIST else body.joints[joint, 2] - body.joints[joint + 1, 2]
    spare = joint_positions(body.joints, poses)[:, joint, 2] - radius * body.height
    way = rotate(poses.rotations[:, joint], -UP)
    rise = np.clip(-spare / length, way[:, 2], 1)
    # A part that swings through straight down would be flung from one side to the other, so it sweeps round.
    bearing = np.unwrap(np.arctan2(way[:, 1], way[:, 0]))
    steep = running_max(smoothstep((-way[:, 2] - 0.8) / 0.15), _SWEEP * rate) * smoothstep((rise - way[:, 2]) / 0.2)
    bearing += steep * (smooth(bearing, _SWEEP * rate) - bearing)
    level = np.sqrt(np.maximum(1 - rise**2, 0))
    lift = shortest_arc(way, np.column_stack([level * np.cos(bearing), level * np.sin(bearing), rise]))
    return compose(lift, poses.rotations[:, joint])


def tilt_of(centres: Floats, heights: Floats, fps: float) -> Floats:
    """Return the rotation that lays a body on the plane through the `heights` under its (frames, n, 3) centres."""
    across = centres[..., :2] - centres[..., :2].mean(axis=1, keepdims=True)
    spread = across.swapaxes(1, 2) @ across + 1e-3 * np.eye(2)
    slopes = np.linalg.solve(spread, across.swapaxes(1, 2) @ heights[..., None])[..., 0]
    return tilt_onto(slopes, 0.2 * fps)


def tilt_onto(slopes: Floats, half: float) -> Floats:
    """Return the rotation from level to (frames, 2) gradients along X and Y, smoothed over `half` frames each way."""
    return shortest_arc(UP, np.insert(-smooth(slopes.clip(-1, 1), half), 2, 1, axis=1))
