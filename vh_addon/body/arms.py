"""Keeping long arms, and what they carry, out of the ground and from whipping about."""

import numpy as np

from ..arrays import Floats
from ..world.ground import Ground, drop_to_surface
from .curves import blur, cover, whipping
from .rig import Rig, Skin
from .rotations import compose, continuous, inverse, mix, rotate, unit
from .skeleton import CHEST, ELBOW, SHOULDER, WRIST, Body

_DIRECTIONS = np.array([way for way in np.ndindex(3, 3, 3) if way != (1, 1, 1)]) - 1.0
_NEAR_GROUND = 0.5  # metres; tips that hang higher than this never meet a stair or a slope
_CLEARANCE = 0.06
_RAISES = np.linspace(0, 2.0, 11)


def find_tips(rig: Rig, skin: Skin) -> Floats:
    """(2, n, 3): the outermost points that each hand carries, from its wrist in the neutral pose."""
    bones, tips = rig.bones, np.zeros((2, len(_DIRECTIONS), 3))
    for side in range(2):
        carrier = WRIST[side] if WRIST[side] in rig.joints[skin.bones] else ELBOW[side]
        held = rig.joints[skin.bones] == carrier
        if held.any():
            owners = skin.bones[held]
            to_neutral = compose(rig.neutral_turns, inverse(bones.turns))[owners]
            points = rotate(to_neutral, skin.points[held] - bones.heads[owners]) + rig.offsets[owners]
            points += rig.body.joints[carrier] - rig.body.joints[WRIST[side]]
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
            # One way to lift for the whole shot, towards where the load usually points, so that it cannot flip.
            load = rotate(inverse(trunk[:, CHEST]), held[:, np.linalg.norm(tips[side], axis=1).argmax()]).mean(axis=0)
            axes = rotate(trunk[:, CHEST], unit(np.cross(load - (0, 0.6 * np.linalg.norm(lower), 0), (0, 0, 1))))
            raised = cover(_raise_needed(ground, elbows, axes, held), 0.5 * rate)
            turns[:, 1:] = compose(_about_each(axes, raised)[:, None], turns[:, 1:])
        trunk[:, arm] = turns


def _about_each(axes: Floats, radians: Floats) -> Floats:
    return np.column_stack([np.cos(radians / 2), axes * np.sin(radians / 2)[:, None]])


def _raise_needed(ground: Ground, elbows: Floats, axes: Floats, held: Floats) -> Floats:
    """The least turn of the forearm that lifts all (samples, n, 3) held points clear, else the best there is."""
    needed, best = np.zeros(len(elbows)), np.full(len(elbows), -np.inf)
    for angle in _RAISES:
        low = np.flatnonzero(best < _CLEARANCE)
        points = elbows[low, None] + rotate(_about_each(axes[low], np.full(len(low), angle))[:, None], held[low])
        under = points.reshape(-1, 3) - (0, 0, _CLEARANCE)
        drop_to_surface(ground, 1.2, under)
        gaps = (points[..., 2] - under[:, 2].reshape(points.shape[:2])).min(axis=1) + 1e-9
        needed[low], best[low] = np.where(gaps > best[low], angle, needed[low]), np.maximum(gaps, best[low])
    return needed
