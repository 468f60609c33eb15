"""Keeping long arms, and what they carry, out of the ground and from whipping about."""

import numpy as np

from ..arrays import Floats
from ..world.ground import Ground, drop_to_surface
from .curves import blur, cover, whipping
from .rig import Rig, Skin
from .rotations import X, about, compose, continuous, inverse, mix, rotate, unit
from .skeleton import ELBOW, SHOULDER, WRIST, Body

_DIRECTIONS = np.array([way for way in np.ndindex(3, 3, 3) if way != (1, 1, 1)]) - 1.0
_NEAR_GROUND = 0.45  # metres; tips that hang higher than this never meet a stair or a slope
_CLEARANCE = 0.06
_RAISES = np.linspace(0, 1.6, 9)


def find_tips(rig: Rig, skin: Skin) -> Floats:
    """(2, n, 3): the outermost points that each hand carries, from its wrist in the neutral pose."""
    bones, tips = rig.bones, np.zeros((2, len(_DIRECTIONS), 3))
    for side in range(2):
        held = rig.joints[skin.bones] == WRIST[side]
        if held.any():
            owners = skin.bones[held]
            to_neutral = compose(rig.neutral_turns, inverse(bones.turns))[owners]
            points = rotate(to_neutral, skin.points[held] - bones.heads[owners]) + rig.offsets[owners]
            tips[side] = points[(points @ _DIRECTIONS.T).argmax(axis=0)]
    return tips


def mind_arms(
    ground: Ground, body: Body, tips: Floats, shoulders: Floats, trunk: Floats, calm: Floats, rate: float
) -> None:
    """Change the arms in `trunk`. `shoulders` is (samples, 2, 3); `calm` is the acceleration allowed at each sample."""
    for side in range(2):
        arm = [SHOULDER[side], ELBOW[side], WRIST[side]]
        upper, lower = np.diff(body.joints[arm], axis=0)
        turns = continuous(trunk[:, arm])
        held = rotate(turns[:, 1:2], lower) + rotate(turns[:, 2:], tips[side, ::5])
        share = whipping(rotate(turns[:, :1], upper) + held, calm, rate)
        turns = mix(turns, unit(blur(turns, 0.12 * rate)), share[:, None])
        if body.joints[WRIST[side], 2] - np.linalg.norm(tips[side], axis=1).max() < _NEAR_GROUND:
            elbows = shoulders[:, side] + rotate(turns[:, 0], upper)
            held = rotate(turns[:, 1:2], lower) + rotate(turns[:, 2:], tips[side])
            bend = blur(cover(_raise_needed(ground, elbows, turns[:, 0], held), 0.3 * rate), 0.1 * rate)
            turns[:, 1:] = compose(_at_elbow(turns[:, 0], bend)[:, None], turns[:, 1:])
        trunk[:, arm] = turns


def _at_elbow(upper_arm: Floats, bend: Floats | float) -> Floats:
    return compose(upper_arm, about(X, -np.asarray(bend)), inverse(upper_arm))


def _raise_needed(ground: Ground, elbows: Floats, upper_arm: Floats, held: Floats) -> Floats:
    """The least extra bend of the elbow that lifts all (samples, n, 3) held points clear, else the best there is."""
    needed, best = np.zeros(len(elbows)), np.full(len(elbows), -np.inf)
    for bend in _RAISES:
        low = np.flatnonzero(best < _CLEARANCE)
        points = elbows[low, None] + rotate(_at_elbow(upper_arm[low], bend)[:, None], held[low])
        under = points.reshape(-1, 3) - (0, 0, _CLEARANCE)
        drop_to_surface(ground, 0.6, under)
        gaps = (points[..., 2] - under[:, 2].reshape(points.shape[:2])).min(axis=1) + 1e-9
        needed[low], best[low] = np.where(gaps > best[low], bend, needed[low]), np.maximum(gaps, best[low])
    return needed
