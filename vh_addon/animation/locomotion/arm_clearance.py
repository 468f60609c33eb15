"""Keeping long arms, and what they carry, out of the ground and from whipping about."""

import numpy as np

from ...base.arrays import Floats
from ...character.skeleton import CHEST, ELBOW, SHOULDER, SIDES, WRIST, Body
from ...character.skin_extremes import NEAR_GROUND, SkinExtremes, turn_needed, turns_about
from ...maths.filters import overacceleration_weight, running_max, smooth
from ...maths.rotations import compose, continuous, nlerp, normalise, rotate
from ...world.geometry.ground import Ground

_CLEARANCE = 0.03
_MOST_AT_WRIST, _MOST_AT_ELBOW = 1.1, 2.0  # radians
_LONG = 0.3  # metres
_SECONDS = 0.4


def mind_arms(
    ground: Ground, body: Body, tips: SkinExtremes, shoulders: Floats, trunk: Floats, calm: Floats, rate: float
) -> None:
    """Change the arms in `trunk`. `shoulders` is (samples, 2, 3); `calm` is the acceleration allowed at each sample."""
    for side, hand in enumerate(tips.hands):
        arm = [SHOULDER[side], ELBOW[side], WRIST[side]]
        upper, lower = np.diff(body.joints[arm], axis=0)
        turns = continuous(trunk[:, arm])
        held = rotate(turns[:, 1:2], lower) + rotate(turns[:, 2:], hand[::5])
        share = overacceleration_weight(rotate(turns[:, :1], upper) + held, calm, rate)
        turns = nlerp(turns, normalise(smooth(turns, 0.12 * rate)), share[:, None])
        # What is long enough to whip even then is carried steadier, for as long as that lasts.
        held = rotate(turns[:, 1:2], lower) + rotate(turns[:, 2:], hand[::2])
        share = overacceleration_weight(shoulders[:, side, None] + rotate(turns[:, :1], upper) + held, 1.2 * calm, rate)
        turns = _steadied(turns, share, rate)
        if body.joints[WRIST[side], 2] - np.linalg.norm(hand, axis=1).max() < NEAR_GROUND:
            elbows = shoulders[:, side] + rotate(turns[:, 0], upper)
            # The wrist first, as that shows least; then the forearm to the front and the side. Fixed ways cannot flip.
            front, aside = (rotate(trunk[:, CHEST], np.array(axis)) for axis in ((-1.0, 0, 0), (0, -SIDES[side], 0)))
            lifts = [(2, front, _MOST_AT_WRIST), (1, front, _MOST_AT_ELBOW), (1, aside, _MOST_AT_ELBOW)]
            for joint, axes, most in lifts[not tips.wrists :]:
                wrists = elbows + rotate(turns[:, 1], lower)
                pivots = wrists if joint == 2 else elbows
                held = (wrists - pivots)[:, None] + rotate(turns[:, 2:], hand)
                raised = running_max(turn_needed(ground, pivots, axes, held, most, _CLEARANCE), _SECONDS * rate)
                turns[:, joint:] = compose(turns_about(axes, raised)[:, None], turns[:, joint:])
        trunk[:, arm] = turns


def steady_extras(tips: SkinExtremes, extras: Floats, calm: Floats, rate: float) -> None:
    """Calm those of the (samples, bones, 4) extra bones that swing something long, such as a sword."""
    for bone in np.flatnonzero(tips.levers > _LONG):
        turns = continuous(extras[:, bone, None])
        share = overacceleration_weight(2 * tips.levers[bone] * turns, 0.5 * calm, rate)
        extras[:, bone] = _steadied(turns, share, rate)[:, 0]


def _steadied(turns: Floats, share: Floats, rate: float) -> Floats:
    if not share.any():
        return turns
    return nlerp(turns, normalise(smooth(turns, 0.25 * rate)), running_max(share, _SECONDS * rate)[:, None])
