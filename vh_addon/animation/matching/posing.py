"""A played span on the agent's own body and on the real ground."""

import math
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import within_limits
from ...character.skeleton import (
    CHEST,
    ELBOW,
    HEAD,
    HIP,
    JOINTS,
    PELVIS,
    SHOULDER,
    SIDES,
    TRUNK,
    WRIST,
    Body,
    Poses,
    joint_positions,
    to_local,
    to_world,
)
from ...maths.filters import clamp, derivative, overacceleration_weight, smooth, smoothstep
from ...maths.rotations import compose, from_axes_angles, from_euler, nlerp, normalise, rotate
from ...shot.joints import USUAL_LIMITS
from ..context import PoseContext
from ..limbs import ARM_JOINTS, BACK, FOOT_JOINTS, LEG_JOINTS
from ..locomotion.arm_clearance import clear_arms
from ..locomotion.foot_placement import YAW
from ..locomotion.footsteps import SPEED
from ..locomotion.gait import WITH_THE_SHOULDERS
from ..locomotion.leaning import lift_hem
from ..locomotion.legs import calm_leg, hip_positions, settle
from .database import reference_body
from .hand_over import mixed_foot, model_feet, shares_of
from .planting import plant
from .playback import Played

_INTO_A_HILL = (0.5, 0.8, 1, 1, 0.8, 0.4, *[1, 0, 0, 0] * 2)  # each trunk joint's part of the lean
# The hips stay with the captured legs, so the turn is spread up the spine: the waist alone cannot twist so far.
_WITH_THE_SHOULDERS = (0, 0.25, 0.62, *WITH_THE_SHOULDERS[CHEST:])
_FINGERTIPS = np.array([0, 0, -0.22])  # legs from the wrist
_ELBOWS = {JOINTS[joint]: USUAL_LIMITS[JOINTS[joint]] for joint in ELBOW}


class Span(NamedTuple):
    """Samples on which captures play."""

    played: Played
    path: Floats  # the root trajectory
    shoulders: Floats  # their yaw from the heading
    rate: float
    model: Poses  # the built-in model's, during each hand-over
    ends: tuple[bool, bool]  # whether there is one at the start, and at the end


def _hips_from_pelvis(body: Body) -> Floats:
    return body.joints[HIP].mean(axis=0) - body.joints[PELVIS]


def pose_span(context: PoseContext, span: Span) -> tuple[Poses, Floats]:
    """Return the poses from the world's origin, and the captures' share in each."""
    body, (played, path, shoulders, rate, model, ends), made_for = context.body, span, reference_body()
    size = body.leg_length / made_for.leg_length
    rotations = to_world(within_limits(to_local(played.poses.rotations), _ELBOWS, rate))  # a cut can fold one further
    lower = size * _hips_from_pelvis(made_for) - _hips_from_pelvis(body)
    local = Poses(size * played.poses.pelvis + rotate(rotations[:, PELVIS], lower), rotations)
    root = path[:, : YAW + 1] + np.insert(played.stray, 2, 0, axis=1) * (size, size, 0, 1)
    calm = 52 + 7 * np.square(np.minimum(path[:, SPEED], 3.0))
    feet, pelvis = plant(context.ground, body, local, root, played.contacts, rate, calm)
    yaws = root[:, YAW, None] + np.outer(shoulders, _WITH_THE_SHOULDERS)
    grade = derivative(smooth(path[:, 2], 0.4 * rate), 1 / rate) / (path[:, SPEED] + 0.2)
    trunk = compose(from_euler(np.outer(clamp(0.3 * grade, -0.02, 0.2), _INTO_A_HILL), 0, yaws), rotations[:, :TRUNK])
    _keep_clear(context, pelvis, trunk, root[:, YAW], calm, rate)

    share = ours = np.ones(len(path))
    if any(ends):
        theirs = model_feet(body, model, path[:, YAW], rate)
        share, *by_foot = shares_of(feet, theirs, ends, body.leg_length, rate * math.sqrt(size))
        feet, ours = list(map(mixed_foot, feet, theirs, *by_foot)), smoothstep(8 * np.maximum(share, by_foot[0].max(0)))
        pelvis = model.pelvis + share[:, None] * (pelvis - model.pelvis)
        trunk = nlerp(model.rotations[:, :TRUNK], trunk, share[:, None])

    hips, running = hip_positions(body, pelvis, trunk[:, PELVIS]), smoothstep(path[:, SPEED] / math.sqrt(size) - 1.8)
    dip, ankles = settle(body, hips, feet, rate, 0.12 + 0.1 * running, running)
    pelvis[:, 2] -= dip
    hips[..., 2] -= dip
    rotations = np.empty((len(path), len(JOINTS), 4))
    rotations[:, :TRUNK] = trunk
    for side, foot in enumerate(feet):
        leg = calm_leg(body, side, hips[side], ankles[side], foot.knee_yaw, foot.swing, calm, rate)
        rotations[:, [*LEG_JOINTS[side], *FOOT_JOINTS[side]]] = np.stack([*leg, foot.rotation, foot.toe_rotation], 1)
    if any(ends):
        pelvis = model.pelvis + ours[:, None] * (pelvis - model.pelvis)
        rotations = nlerp(model.rotations, rotations, ours[:, None])
    return Poses(pelvis, rotations), share


def _keep_clear(context: PoseContext, pelvis: Floats, trunk: Floats, yaws: Floats, calm: Floats, rate: float) -> None:
    """Calm what would jolt, and lift what would drag on the ground, in place in `trunk`."""
    body, extremes = context.body, context.asset.extremes

    def joints() -> Floats:
        any_legs = trunk[:, : len(JOINTS) - TRUNK]
        return joint_positions(body.joints, Poses(pelvis, np.concatenate([trunk, any_legs], axis=1)))[:, :TRUNK]

    if (wider := body.arm_spread - reference_body().arm_spread) > 0:  # or its arms would hang inside it
        back = rotate(trunk[:, CHEST], BACK)
        for arm, side in zip(ARM_JOINTS, SIDES):
            trunk[:, arm] = compose(from_axes_angles(back, np.full(len(back), -side * wider))[:, None], trunk[:, arm])
    points = joints()
    points[:, WRIST] += rotate(trunk[:, WRIST], _FINGERTIPS * body.leg_length)
    for part in (np.arange(HEAD + 1), *ARM_JOINTS):
        if (weight := overacceleration_weight(points[:, part], calm, rate)).any():
            trunk[:, part] = nlerp(trunk[:, part], normalise(smooth(trunk[:, part], 0.08 * rate)), weight[:, None])
    if extremes is not None:
        extremes = extremes.scaled(context.casting.style.scale)
        if len(extremes.hem):
            lift_hem(context.ground, body, extremes, joints(), np.zeros(pelvis.shape), yaws, trunk, rate)
        clear_arms(context.ground, body, extremes, joints()[:, SHOULDER], trunk, calm, rate)
