"""Keeping long arms, and what they carry, out of the ground and from whipping about."""

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import CHEST, SIDES, WRIST, Body
from ...character.skin_extremes import NEAR_GROUND, SkinExtremes, angle_needed
from ...maths.filters import overacceleration_weight, running_max, smooth
from ...maths.rotations import compose, continuous, from_axes_angles, nlerp, normalise, rotate
from ...world.geometry.ground import Ground
from ..limbs import ARM_JOINTS

_CLEARANCE = 0.03
_MOST_AT_WRIST, _MOST_AT_ELBOW, _MOST_AT_SHOULDER = 1.1, 2.0, 1.5  # radians
_LONG = 0.3  # metres
_SECONDS = 0.4
_HAND = 0.1  # of the height


def clear_arms(
    ground: Ground, body: Body, extremes: SkinExtremes, shoulders: Floats, trunk: Floats, calm: Floats, rate: float
) -> None:
    """Lift the arms off the ground and calm them, in place in `trunk`, a `Poses`' (samples, TRUNK, 4) rotations.

    `shoulders` is (samples, 2, 3), in metres from the world's origin. `calm` is each sample's most acceleration, in
    m/s², and `rate` is in samples a second.
    """
    for side, (arm, hand) in enumerate(zip(ARM_JOINTS, extremes.hands)):
        upper, lower = np.diff(body.joints[arm], axis=0)
        rotations = continuous(trunk[:, arm])
        held = rotate(rotations[:, 1:2], lower) + rotate(rotations[:, 2:], hand[::5])
        weight = overacceleration_weight(rotate(rotations[:, :1], upper) + held, calm, rate)
        rotations = nlerp(rotations, normalise(smooth(rotations, 0.12 * rate)), weight[:, None])
        # What is long enough to whip even then is carried steadier, for as long as that lasts.
        held = rotate(rotations[:, 1:2], lower) + rotate(rotations[:, 2:], hand[::2])
        held = shoulders[:, side, None] + rotate(rotations[:, :1], upper) + held
        weight = overacceleration_weight(held, 1.2 * calm, rate)
        rotations = _steadied(rotations, weight, rate)
        if body.joints[WRIST[side], 2] - np.linalg.norm(hand, axis=1).max() < NEAR_GROUND:
            # The wrist first, as that shows least; then the forearm forward, and the arm aside. Fixed ways cannot flip.
            front, aside = (rotate(trunk[:, CHEST], np.array(axis)) for axis in ((-1.0, 0, 0), (0, -SIDES[side], 0)))
            lifts = [(2, front, _MOST_AT_WRIST), (1, front, _MOST_AT_ELBOW), (0, aside, _MOST_AT_SHOULDER)]
            for joint, axes, most in lifts[not extremes.wrists :]:
                elbows = shoulders[:, side] + rotate(rotations[:, 0], upper)
                wrists = elbows + rotate(rotations[:, 1], lower)
                pivots = (shoulders[:, side], elbows, wrists)[joint]
                held = (wrists - pivots)[:, None] + rotate(rotations[:, 2:], hand)
                raised = running_max(angle_needed(ground, pivots, axes, held, most, _CLEARANCE), _SECONDS * rate)
                rotations[:, joint:] = compose(from_axes_angles(axes, raised)[:, None], rotations[:, joint:])
        trunk[:, arm] = rotations


def calm_bare_arms(body: Body, trunk: Floats, calm: Floats, rate: float) -> None:
    """Smooth the arms, in place, where a hand would whip, as when a run's swing meets a quick step of a walk."""
    for arm in ARM_JOINTS:
        bones = np.diff(body.joints[arm], axis=0, append=body.joints[arm[2:]] - (0, 0, _HAND * body.height))
        weight = overacceleration_weight(rotate(trunk[:, arm], bones).sum(axis=1), calm, rate)
        if weight.any():
            rotations = continuous(trunk[:, arm])
            trunk[:, arm] = nlerp(rotations, normalise(smooth(rotations, 0.14 * rate)), weight[:, None])


def steady_extras(extremes: SkinExtremes, extras: Floats, calm: Floats, rate: float) -> None:
    """Calm, in place, the (samples, bones, 4) quaternions of extra bones that swing something long, like a sword.

    `calm` is each sample's most acceleration, in m/s², and `rate` is in samples a second.
    """
    for bone in np.flatnonzero(extremes.levers > _LONG):
        rotations = continuous(extras[:, bone, None])
        weight = overacceleration_weight(2 * extremes.levers[bone] * rotations, 0.5 * calm, rate)
        extras[:, bone] = _steadied(rotations, weight, rate)[:, 0]


def _steadied(rotations: Floats, weight: Floats, rate: float) -> Floats:
    if not weight.any():
        return rotations
    return nlerp(rotations, normalise(smooth(rotations, 0.25 * rate)), running_max(weight, _SECONDS * rate)[:, None])
