"""A foot stays level only as far as its ankle bends. Past that it rolls onto an edge, or its heel rises."""

from collections.abc import Collection

import numpy as np

from ..shot.joints import USUAL_LIMITS
from .acting import reach_leg
from .limits import clamped
from .planting import sole_points
from .rotations import compose, inverse, rotate, unit
from .skeleton import ANKLE, BALL, HIP, JOINTS, KNEE, Body, Poses, joint_positions

_LIMIT = USUAL_LIMITS[JOINTS[ANKLE[0]]]
_FREE = np.cos(np.radians(np.abs([_LIMIT.bend, _LIMIT.side, _LIMIT.twist]).min()) / 2)  # no smaller turn reaches one
_EDGE = 0.004  # metres above the sole's lowest point within which others share the weight
_LEFT = np.array([1.0, 0, 0])


def spare_ankles(body: Body, scale: float, poses: Poses, exempt: Collection[str]) -> Poses:
    """For the body at `scale`. `exempt` names the joints that have limits of their own."""
    for side, (hip, knee, ankle, ball) in enumerate(zip(*(each.tolist() for each in (HIP, KNEE, ANKLE, BALL)))):
        rows = np.flatnonzero(np.abs(np.einsum("fq,fq->f", poses.turns[:, knee], poses.turns[:, ankle])) < _FREE)
        if not len(rows) or JOINTS[ankle] in exempt:
            continue
        local = compose(inverse(poses.turns[rows, knee]), poses.turns[rows, ankle])
        held = clamped(ankle, local, _LIMIT)
        if not (past := np.abs(np.einsum("fq,fq->f", held, local)) < 1 - 1e-9).any():
            continue
        sized, rows, turns = body.scaled(scale), rows[past], poses.turns.copy()
        old = turns[rows]
        tip = compose(old[:, knee], held[past], inverse(old[:, ankle]))
        before = sole_points(sized.soles[side], old[:, ankle], old[:, ball])
        after = rotate(tip[:, None], before)
        bearing = np.exp((after[..., 2].min(axis=1, keepdims=True) - after[..., 2]) / _EDGE)
        move = np.einsum("fp,fpi->fi", bearing / bearing.sum(axis=1, keepdims=True), before - after)
        move[:, 2] = before[..., 2].min(axis=1) - after[..., 2].min(axis=1)
        joints = joint_positions(sized.joints, Poses(poses.pelvis[rows], old[:, : len(JOINTS)]))
        hinge = unit(rotate(old[:, [hip, knee]], _LEFT).sum(axis=1))
        was, now = (reach_leg(sized, side, joints[:, hip], joints[:, ankle] + way, hinge) for way in (0, move))
        turns[rows[:, None], [hip, knee]] = compose(now, inverse(was), old[:, [hip, knee]])
        turns[rows[:, None], [ankle, ball]] = compose(tip[:, None], old[:, [ankle, ball]])
        poses = Poses(poses.pelvis, turns)
    return poses
