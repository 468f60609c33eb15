"""A foot stays level only as far as its ankle bends. Past that it rolls onto an edge, or its heel rises."""

from collections.abc import Collection

import numpy as np

from ...base.arrays import Floats
from ...character.joint_limits import clamped
from ...character.skeleton import ANKLE, BALL, HIP, JOINTS, KNEE, Body, Poses, joint_positions
from ...maths.filters import running_max, smoothstep
from ...maths.rotations import IDENTITY, compose, inverse, nlerp, normalise, rotate
from ...shot.joints import USUAL_LIMITS
from ...world.geometry.ground import Ground, drop_to_surface
from .clip_layer import reach_leg
from .foot_lock import sole_points

_LIMIT = USUAL_LIMITS[JOINTS[ANKLE[0]]]
_FREE = np.cos(np.radians(np.abs([_LIMIT.bend, _LIMIT.side, _LIMIT.twist]).min()) / 2)  # no smaller turn reaches one
_EDGE = 0.004  # metres above the sole's lowest point within which others share the weight
_ROUNDS = 3  # a heel that rises tips the shin a little further
_PROBES = np.array([(0, 0, 0), (0.01, 0, 0), (0, 0.01, 0)])
_REACH, _STEEPEST = 0.4, 1.8  # metres, and a gradient
_HILLSIDE = 0.3  # the gradient on which a foot stays flat whatever it costs, as on its edge it would slip
_RUNNING = 2.7  # m/s
_LONGEST_FOOT = 0.45  # of the leg. A cartoon's is longer, and would be flung about by a roll
_LEFT = np.array([1.0, 0, 0])


def leisure_of(path: Floats, fps: float) -> Floats:
    """From 0 to 1 along a (frames, 3) path. In a run, a roll would come and go so fast as to jolt."""
    speeds = np.hypot(*np.diff(path[:, :2], axis=0, prepend=path[:1, :2]).T) * fps
    return np.asarray(smoothstep((_RUNNING - running_max(speeds, 0.4 * fps)) / 0.5))


def spare_ankles(
    ground: Ground, body: Body, scale: float, poses: Poses, leisure: Floats, exempt: Collection[str]
) -> Poses:
    """For the body at `scale`, as far as each frame has `leisure`. `exempt` names joints with limits of their own."""
    if np.ptp(body.soles[0].outline.reshape(8, 2)[:, 1]) > _LONGEST_FOOT * body.leg_length:
        return poses
    for side, (knee, ankle) in enumerate(zip(KNEE.tolist(), ANKLE.tolist())):
        for _ in range(0 if JOINTS[ankle] in exempt else _ROUNDS):
            is_bent = np.abs(np.einsum("fq,fq->f", poses.rotations[:, knee], poses.rotations[:, ankle])) < _FREE
            rows = np.flatnonzero(is_bent & (leisure > 0))
            if not len(rows):
                break
            local = compose(inverse(poses.rotations[rows, knee]), poses.rotations[rows, ankle])
            held = nlerp(local, clamped(ankle, local, _LIMIT), leisure[rows])
            if not (past := np.abs(np.einsum("fq,fq->f", held, local)) < 1 - 1e-9).any():
                break
            rows, turns = rows[past], poses.rotations.copy()
            turns[rows] = _rolled(ground, body.scaled(scale), side, Poses(poses.pelvis[rows], turns[rows]), held[past])
            poses = Poses(poses.pelvis, turns)
    return poses


def _away_from(ground: Ground, ankles: Floats) -> Floats:
    """(n, 3): dotted with a move, how much it rises above the slope that is under each. A stair's edge is no slope."""
    probes = (ankles[:, None] + _PROBES).reshape(-1, 3)
    drop_to_surface(ground, _REACH, probes)
    heights = probes[:, 2].reshape(-1, 3)
    slopes = (heights[:, 1:] - heights[:, :1]) / _PROBES.max()
    return np.insert(-slopes * (np.abs(slopes) < _STEEPEST), 2, 1, axis=1)


def _rolled(ground: Ground, body: Body, side: int, poses: Poses, held: Floats) -> Floats:
    """The turns that give the ankle the `held` one, with the foot pivoting on its lowest point."""
    leg, foot, turns = [HIP[side], KNEE[side]], [ANKLE[side], BALL[side]], poses.rotations.copy()
    joints = joint_positions(body.joints, Poses(poses.pelvis, turns[:, : len(JOINTS)]))
    away = _away_from(ground, joints[:, ANKLE[side]])
    share = smoothstep((_HILLSIDE - np.hypot(*away[:, :2].T)) / (_HILLSIDE / 2))
    tip = compose(turns[:, KNEE[side]], held, inverse(turns[:, ANKLE[side]]))
    tip = nlerp(np.broadcast_to(IDENTITY, tip.shape), tip, share)
    before = sole_points(body.soles[side], turns[:, ANKLE[side]], turns[:, BALL[side]])
    after = rotate(tip[:, None], before)
    heights = np.einsum("fpi,fi->fp", after, away)
    bearing = np.exp((heights.min(axis=1, keepdims=True) - heights) / _EDGE)
    move = np.einsum("fp,fpi->fi", bearing / bearing.sum(axis=1, keepdims=True), before - after)
    move[:, 2] += np.einsum("fpi,fi->fp", before, away).min(axis=1) - heights.min(axis=1) - (move * away).sum(axis=1)
    hip, ankle, hinge = (
        joints[:, HIP[side]],
        joints[:, ANKLE[side]],
        normalise(rotate(turns[:, leg], _LEFT).sum(axis=1)),
    )
    was, now = (reach_leg(body, side, hip, target, hinge) for target in (ankle, ankle + move))
    turns[:, leg], turns[:, foot] = compose(now, inverse(was), turns[:, leg]), compose(tip[:, None], turns[:, foot])
    return turns
