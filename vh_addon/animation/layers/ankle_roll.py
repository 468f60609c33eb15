"""A foot stays level only as far as its ankle bends. Past that it rolls onto an edge, or its heel rises."""

from collections.abc import Collection

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import clamped
from ...character.skeleton import ANKLE, HIP, JOINTS, KNEE, Body, Poses, joint_positions
from ...character.skin_extremes import ground_heights
from ...maths.filters import running_max, smoothstep
from ...maths.rotations import IDENTITY, compose, inverse, nlerp, rotate
from ...shot.joints import USUAL_LIMITS
from ...world.geometry.ground import Ground
from ..limbs import FOOT_JOINTS, LEG_JOINTS, knee_hinge, reach_leg
from .foot_lock import posed_sole

_LIMIT = USUAL_LIMITS[JOINTS[ANKLE[0]]]
_FREE = np.cos(np.radians(np.abs([_LIMIT.bend, _LIMIT.side, _LIMIT.twist]).min()) / 2)  # less bend reaches no limit
_EDGE = 0.004  # metres above the sole's lowest point within which others share the weight
_ROUNDS = 3  # a heel that rises tips the shin a little further
_PROBES = np.array([(0, 0, 0), (0.01, 0, 0), (0, 0.01, 0)])
_REACH, _STEEPEST = 0.4, 1.8  # metres, and a gradient
_HILLSIDE = 0.3  # the gradient on which a foot stays flat whatever it costs, as on its edge it would slip
_RUNNING = 2.7  # m/s
_LONGEST_FOOT = 0.45  # of the leg. A cartoon's is longer, and would be flung about by a roll


def roll_weights(path: Floats, fps: float) -> Floats:
    """Return how far feet may roll, 0 to 1, along a (frames, 3) path in metres. In a run, a roll would jolt."""
    speeds = np.hypot(*np.diff(path[:, :2], axis=0, prepend=path[:1, :2]).T) * fps
    return np.asarray(smoothstep((_RUNNING - running_max(speeds, 0.4 * fps)) / 0.5))


def roll_feet_into_range(
    ground: Ground, body: Body, scale: float, poses: Poses, weights: Floats, exempt: Collection[str]
) -> Poses:
    """Return the poses, from the world's origin, with the feet rolled to keep the ankles in range.

    They are for `body` at `scale`. `weights` is from `roll_weights`. `exempt` joints have limits of their own.
    """
    if np.ptp(body.soles[0].outline.reshape(8, 2)[:, 1]) > _LONGEST_FOOT * body.leg_length:
        return poses
    for side, (knee, ankle) in enumerate(zip(KNEE.tolist(), ANKLE.tolist())):
        for _ in range(0 if JOINTS[ankle] in exempt else _ROUNDS):
            is_bent = np.abs(np.einsum("fq,fq->f", poses.rotations[:, knee], poses.rotations[:, ankle])) < _FREE
            rows = np.flatnonzero(is_bent & (weights > 0))
            if not len(rows):
                break
            local = compose(inverse(poses.rotations[rows, knee]), poses.rotations[rows, ankle])
            held = nlerp(local, clamped(ankle, local, _LIMIT), weights[rows])
            if not (past := np.abs(np.einsum("fq,fq->f", held, local)) < 1 - 1e-9).any():
                break
            rows, rotations = rows[past], poses.rotations.copy()
            strained = Poses(poses.pelvis[rows], rotations[rows])
            rotations[rows] = _rolled(ground, body.scaled(scale), side, strained, held[past])
            poses = Poses(poses.pelvis, rotations)
    return poses


def _away_from(ground: Ground, ankles: Floats) -> Floats:
    """(n, 3): dotted with a shift, how much it rises above the slope that is under each. A stair's edge is no slope."""
    heights = ground_heights(ground, ankles[:, None] + _PROBES, _REACH)
    slopes = (heights[:, 1:] - heights[:, :1]) / _PROBES.max()
    return np.insert(-slopes * (np.abs(slopes) < _STEEPEST), 2, 1, axis=1)


def _rolled(ground: Ground, body: Body, side: int, poses: Poses, held: Floats) -> Floats:
    """The rotations that give the ankle the `held` one, with the foot pivoting on its lowest point."""
    leg, foot, rotations = LEG_JOINTS[side], FOOT_JOINTS[side], poses.rotations.copy()
    joints = joint_positions(body.joints, poses)
    away = _away_from(ground, joints[:, ANKLE[side]])
    weight = smoothstep((_HILLSIDE - np.hypot(*away[:, :2].T)) / (_HILLSIDE / 2))
    tip = compose(rotations[:, KNEE[side]], held, inverse(rotations[:, ANKLE[side]]))
    tip = nlerp(IDENTITY, tip, weight)
    before = posed_sole(body, side, rotations)
    after = rotate(tip[:, None], before)
    heights = np.einsum("fpi,fi->fp", after, away)
    bearing = np.exp((heights.min(axis=1, keepdims=True) - heights) / _EDGE)
    shift = np.einsum("fp,fpi->fi", bearing / bearing.sum(axis=1, keepdims=True), before - after)
    shift[:, 2] += np.einsum("fpi,fi->fp", before, away).min(axis=1) - heights.min(axis=1) - (shift * away).sum(axis=1)
    hip, ankle = joints[:, HIP[side]], joints[:, ANKLE[side]]
    hinge = knee_hinge(rotations, side)
    was, now = (reach_leg(body, side, target - hip, hinge) for target in (ankle, ankle + shift))
    rotations[:, leg] = compose(now, inverse(was), rotations[:, leg])
    rotations[:, foot] = compose(tip[:, None], rotations[:, foot])
    return rotations
