"""Passing the body between the captures and the built-in model: the trunk slowly, and each foot while it is lifted."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats
from ...character.skeleton import ANKLE, BALL, Body, Poses, joint_positions
from ...maths.filters import derivative, smooth, smoothstep
from ...maths.rotations import nlerp, yaw_of
from ..clips.contacts import trace_foot
from ..clips.root_motion import from_root
from ..layers.foot_lock import posed_sole
from ..locomotion.feet import Foot
from .stances import STEP_HEIGHT, STEP_SECONDS

HAND_OVER = 1.1  # seconds for a person: a stride, in which each foot swings once
_BRIEFEST = 0.32  # seconds in which a foot changes hands
_LIFTED = 0.3  # m/s of a sole's stillest point


class Shares(NamedTuple):
    """Of the captures, from 0 to 1 at each sample."""

    trunk: Floats
    feet: Floats  # (2, samples)
    lifts: Floats  # (2, samples) metres: a step that neither source takes


def model_feet(body: Body, poses: Poses, yaws: Floats, rate: float) -> list[Foot]:
    """Return the feet of the model's poses, for a body that faces `yaws`. Their `swing` is 0.5 while they move."""
    ankles = joint_positions(body.joints, poses)[:, ANKLE]
    local, feet = from_root(poses, np.column_stack([poses.pelvis[:, :2], yaws])), []
    for side in range(2):
        sole = ankles[:, side, None] + posed_sole(body, side, poses.rotations)
        stillest = np.linalg.norm(derivative(sole[..., :2], 1 / rate), axis=2).min(axis=1)
        rotation, toes = poses.rotations[:, ANKLE[side]], poses.rotations[:, BALL[side]]
        knee = yaws + trace_foot(body, local, side, own=True).knee_yaw
        feet.append(Foot(ankles[:, side], rotation, toes, yaw_of(rotation), knee, 0.5 * (stillest > _LIFTED)))
    return feet


def shares_of(ours: list[Foot], theirs: list[Foot], ends: tuple[bool, bool], leg: float, rate: float) -> Shares:
    """Plan how a span of captures takes the body at its start and gives it back at its end, if it does at each.

    `rate` is samples to a person's second.
    """
    count, length = len(ours[0].swing), round(HAND_OVER * rate)
    shares = Shares(np.ones(count), np.ones((2, count)), np.zeros((2, count)))
    for rows, is_due in zip((np.arange(length), count - 1 - np.arange(length)), ends):
        if not is_due:
            continue
        shares.trunk[rows] *= smoothstep(np.arange(length) / (length - 1))
        lifted = np.array([[feet[side].swing[rows] > 0 for side in range(2)] for feet in (ours, theirs)])
        width = round((_BRIEFEST if lifted.all(axis=0).any() else STEP_SECONDS) * rate)
        for side, start in enumerate(_moments(lifted, width)):
            progress = np.clip((np.arange(length) - start + 1) / (width + 1), 0, 1)
            shares.feet[side, rows] *= smoothstep(progress)
            middle = rows[start + width // 2]
            apart = float(np.linalg.norm(ours[side].ankle[middle] - theirs[side].ankle[middle]))
            grounded = smooth(1.0 - lifted[:, side].all(axis=0), 0.1 * rate)
            shares.lifts[side, rows] += min(STEP_HEIGHT * leg, 0.01 + apart) * grounded * np.sin(np.pi * progress) ** 2
    return shares


def _moments(lifted: Flags, width: int) -> tuple[int, int]:
    """When each foot changes hands: while both sources swing it if they do, and never leaving no foot to stand on.

    `lifted` is (source, side, samples), and the first source takes over.
    """
    since = np.arange(lifted.shape[2]) - np.arange(lifted.shape[2] - width + 1)[:, None]
    changing = (since >= 0) & (since < width)
    left, right = (1.0 * (changing | np.where(since < 0, old, new)) for new, old in lifted.transpose(1, 0, 2))
    added = [changing @ (1.0 - lifted[:, side]).sum(axis=0) for side in range(2)]
    first, second = np.unravel_index((5 * left @ right.T + added[0][:, None] + added[1]).argmin(), (len(since),) * 2)
    return int(first), int(second)


def mixed_foot(ours: Foot, theirs: Foot, share: Floats, lift: Floats) -> Foot:
    """Return a foot that is `ours` where `share` is 1."""
    ankle = theirs.ankle + share[:, None] * (ours.ankle - theirs.ankle) + np.outer(lift, (0, 0, 1))
    rotation, toes = (nlerp(other, own, share) for own, other in zip(ours[1:3], theirs[1:3]))
    knee = theirs.knee_yaw + share * (ours.knee_yaw - theirs.knee_yaw)
    return Foot(ankle, rotation, toes, ours.yaw, knee, np.where(share > 0.5, ours.swing, 0))
