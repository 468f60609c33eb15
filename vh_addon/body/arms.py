"""Keeping long arms, and what they carry, out of the ground and from whipping about."""

import numpy as np

from ..arrays import Floats
from ..world.ground import Ground, drop_to_surface
from .curves import blur, cover, whipping
from .rig import Recording, Rig, Skin
from .rotations import compose, continuous, inverse, mix, rotate, unit
from .skeleton import CHEST, ELBOW, SHOULDER, SIDES, WRIST, Body

_DIRECTIONS = np.array([way for way in np.ndindex(3, 3, 3) if way != (1, 1, 1)]) - 1.0
_NEAR_GROUND = 0.5  # metres; tips that hang higher than this never meet a stair or a slope
_CLEARANCE = 0.1
_RAISES = np.linspace(0, 2.0, 11)


def find_tips(rig: Rig, skin: Skin, own: list[Recording]) -> Floats:
    """(2, n, 3): the outermost points that each hand carries, from its wrist in the neutral pose.

    Its own clips may hold things another way, so their first poses count too.
    """
    bones, tips = rig.bones, np.zeros((2, len(_DIRECTIONS), 3))
    poses = [(rig.neutral_turns, rig.body.joints[rig.joints] + rig.offsets), *((c.turns[0], c.heads[0]) for c in own)]
    for side in range(2):
        carrier = WRIST[side] if WRIST[side] in rig.joints[skin.bones] else ELBOW[side]
        held = rig.joints[skin.bones] == carrier
        if not held.any():
            continue
        owners, hand, clouds = skin.bones[held], int(np.argmax(rig.joints == carrier)), []
        for turns, heads in poses:
            points = heads[owners] + rotate(
                compose(turns, inverse(bones.turns))[owners], skin.points[held] - bones.heads[owners]
            )
            clouds.append(rotate(compose(rig.neutral_turns[hand], inverse(turns[hand])), points - heads[hand]))
        points = np.concatenate(clouds) + rig.body.joints[carrier] - rig.body.joints[WRIST[side]]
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
            # Lift to the front, then, where that was not enough, to the side. Fixed ways cannot flip.
            for way in ((0.0, -1, 0), (SIDES[side], 0, 0)):
                held = rotate(turns[:, 1:2], lower) + rotate(turns[:, 2:], tips[side])
                axes = rotate(trunk[:, CHEST], np.cross(way, (0, 0, 1)))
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
