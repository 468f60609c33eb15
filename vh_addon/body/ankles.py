"""A foot stays level only as far as its ankle bends. Past that it rolls onto an edge, or its heel rises."""

from collections.abc import Collection

import numpy as np

from ..arrays import Floats
from ..shot.joints import USUAL_LIMITS
from .acting import reach_leg
from .limits import clamped
from .planting import sole_points
from .rotations import compose, inverse, rotate, unit
from .skeleton import ANKLE, BALL, HIP, JOINTS, KNEE, Body, Poses, joint_positions

_LIMIT = USUAL_LIMITS[JOINTS[ANKLE[0]]]
_FREE = np.cos(np.radians(np.abs([_LIMIT.bend, _LIMIT.side, _LIMIT.twist]).min()) / 2)  # no smaller turn reaches one
_EDGE = 0.004  # metres above the sole's lowest point within which others share the weight
_ROUNDS = 3  # a heel that rises tips the shin a little further
_LEFT = np.array([1.0, 0, 0])


def spare_ankles(body: Body, scale: float, poses: Poses, exempt: Collection[str]) -> Poses:
    """For the body at `scale`. `exempt` names the joints that have limits of their own."""
    for side, (knee, ankle) in enumerate(zip(KNEE.tolist(), ANKLE.tolist())):
        for _ in range(0 if JOINTS[ankle] in exempt else _ROUNDS):
            rows = np.flatnonzero(np.abs(np.einsum("fq,fq->f", poses.turns[:, knee], poses.turns[:, ankle])) < _FREE)
            if not len(rows):
                break
            local = compose(inverse(poses.turns[rows, knee]), poses.turns[rows, ankle])
            held = clamped(ankle, local, _LIMIT)
            if not (past := np.abs(np.einsum("fq,fq->f", held, local)) < 1 - 1e-9).any():
                break
            rows, turns = rows[past], poses.turns.copy()
            turns[rows] = _rolled(body.scaled(scale), side, Poses(poses.pelvis[rows], turns[rows]), held[past])
            poses = Poses(poses.pelvis, turns)
    return poses


def _rolled(body: Body, side: int, poses: Poses, held: Floats) -> Floats:
    """The turns that give the ankle the `held` one, with the foot pivoting on its lowest point."""
    leg, foot, turns = [HIP[side], KNEE[side]], [ANKLE[side], BALL[side]], poses.turns.copy()
    tip = compose(turns[:, KNEE[side]], held, inverse(turns[:, ANKLE[side]]))
    before = sole_points(body.soles[side], turns[:, ANKLE[side]], turns[:, BALL[side]])
    after = rotate(tip[:, None], before)
    bearing = np.exp((after[..., 2].min(axis=1, keepdims=True) - after[..., 2]) / _EDGE)
    move = np.einsum("fp,fpi->fi", bearing / bearing.sum(axis=1, keepdims=True), before - after)
    move[:, 2] = before[..., 2].min(axis=1) - after[..., 2].min(axis=1)
    joints = joint_positions(body.joints, Poses(poses.pelvis, turns[:, : len(JOINTS)]))
    hip, ankle, hinge = joints[:, HIP[side]], joints[:, ANKLE[side]], unit(rotate(turns[:, leg], _LEFT).sum(axis=1))
    was, now = (reach_leg(body, side, hip, target, hinge) for target in (ankle, ankle + move))
    turns[:, leg], turns[:, foot] = compose(now, inverse(was), turns[:, leg]), compose(tip[:, None], turns[:, foot])
    return turns
