"""Telling ordinary standing, walking and running from everything else that a folder of captures holds.

Each measure is a multiple of what ordinary people reach, in metres on the database's body, so 1 is the limit.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.arrays import Flags, Floats, Ints
from ...character.skeleton import ANKLE, CHEST, HEAD, NECK, PELVIS, SHOULDER, WRIST, Body, Poses, joint_positions
from ...maths.filters import derivative, running_max, smooth, smoothstep
from ...maths.rotations import normalise, rotate
from ..clips.root_motion import spans_of
from ..limbs import LEFT
from .takes import RATE, RootedFrames

STANDING, WALKING, RUNNING = range(3)
_STRIDE, _MOMENT = 0.8 * RATE, 0.2 * RATE
_NAMED_STYLES = re.compile(
    r"drunk|injur|bruis|wound|limp|zombie|stagger|stumbl|sneak|carry|with.?box|trolley|umbrella|danc", re.I
)


_NAMED_FIGHTS = re.compile(r"attack|melee|shoot|reload|punch|death|dying|scream|(?<![a-z])hit(?![a-z])", re.I)


class Selection(NamedTuple):
    kept: Flags
    reason: str  # for most of the frames that are not


def speeds_of(motion: RootedFrames) -> Floats:
    """Return the root's m/s on each frame."""
    return np.hypot(motion.moves[:, 0], motion.moves[:, 1]) * RATE


def gaits_of(motion: RootedFrames) -> Ints:
    """Return STANDING, WALKING or RUNNING for each frame."""
    speeds, flight = speeds_of(motion), smooth(1.0 - motion.contacts.any(axis=1), _STRIDE)
    return np.select([(speeds > 2.4) | ((speeds > 1.5) & (flight > 0.08)), speeds > 0.35], [RUNNING, WALKING], STANDING)


def _off_its_feet(body: Body, motion: RootedFrames) -> dict[str, Flags]:
    """What no style of getting about excuses."""
    joints = joint_positions(body.joints, Poses(motion.pelvis, motion.rotations))
    upright, speeds = normalise(joints[:, NECK] - joints[:, PELVIS])[:, 2], speeds_of(motion)
    lowest = np.interp(speeds, [0.2, 0.6], [0.72, 0.55]) * body.hip_height
    aloft = np.zeros(len(speeds), np.bool_)
    for start, stop in spans_of(~motion.contacts.any(axis=1)).tolist():
        aloft[start:stop] = stop - start > 0.4 * RATE
    aloft |= (smooth(1.0 - motion.contacts.any(axis=1), _STRIDE) > 0.25) & (running_max(speeds, _STRIDE) < 1.5)
    return {
        "sits, kneels or lies": (motion.pelvis[:, 2] < lowest) | (upright < 0.4),
        "leaves the ground, or its feet slide": aloft,
        "climbs": np.abs(motion.climbs) > 0.08 + 0.04 * speeds,
        "pops": motion.pops,
    }


def _hops(motion: RootedFrames) -> Floats:
    """2 round where a foot lands twice in a row with flight between, or where the body flies without speed."""
    flying, hops = ~motion.contacts.any(axis=1), np.zeros(len(motion.contacts))
    landings = np.argwhere(motion.contacts[1:] & ~motion.contacts[:-1]).tolist()
    for (before, foot), (frame, again) in pairwise(landings):
        if foot == again and frame - before < 0.85 * RATE and flying[before : frame + 1].sum() > 2:
            hops[max(before - RATE // 3, 0) : frame + RATE // 2] = 2
    return np.maximum(hops, smooth(flying * (speeds_of(motion) < 0.6), _MOMENT) / 0.45)


def step_widths(body: Body, motion: RootedFrames) -> Floats:
    """Return how far apart the feet are from side to side while it walks straight ahead, and elsewhere 0."""
    ankles = joint_positions(body.joints, Poses(motion.pelvis, motion.rotations))[:, ANKLE, 0]
    left, back, turn = smooth(motion.moves * RATE, _STRIDE).T
    is_straight = (gaits_of(motion) == WALKING) & (back < -0.7) & (np.abs(left) < -0.3 * back) & (np.abs(turn) < 0.3)
    return smooth(ankles[:, 0] - ankles[:, 1], _STRIDE) * (smooth(1.0 * is_straight, _STRIDE) > 0.95)


def _limp(body: Body, motion: RootedFrames, cycle: slice | None) -> float:
    """How unlike its own mirror image a cycle is, at best."""
    if cycle is None or (speed := speeds_of(motion).mean()) < 0.35:
        return 0.0
    own, mirrored = (
        joint_positions(body.joints, Poses(each.pelvis[cycle], each.rotations[cycle]))[:, [HEAD, WRIST[0], ANKLE[0]]]
        for each in (motion, motion.mirrored())
    )
    shifted = mirrored[(np.arange(len(own))[:, None] + np.arange(len(own))) % len(own)]
    apart = np.sqrt(np.square(shifted - own).sum(axis=3).mean(axis=1)) / (0.05, 0.13, 0.085)
    return float(apart.mean(axis=1).min() / (0.85 + 0.08 * speed))


def _oddness(body: Body, motion: RootedFrames, usual_width: float, cycle: slice | None) -> dict[str, Floats]:
    joints, speeds = joint_positions(body.joints, Poses(motion.pelvis, motion.rotations)), speeds_of(motion)
    pace, moving = running_max(speeds, 0.7 * RATE), smoothstep((speeds - 0.2) / 0.3)

    def held(values: Floats) -> Floats:
        """Over a stride, or over a moment while standing."""
        brief, long = smooth(values, _MOMENT), smooth(np.concatenate([values[::-1], values, values[::-1]]), _STRIDE)
        long = long[len(values) : 2 * len(values)]
        return brief + (moving * (long - brief).T).T

    trunk, hands = held(normalise(joints[:, NECK] - joints[:, PELVIS])), joints[:, WRIST] - joints[:, SHOULDER]
    stirring = smooth(np.linalg.norm(derivative(hands, 1 / RATE), axis=2).max(axis=1), _STRIDE)
    hands = held(hands)
    resting = (1 - moving) * smoothstep((0.2 - stirring) / 0.1) * (np.ptp(hands[..., 2], axis=1) < 0.12)  # as if folded
    highest = np.interp(pace, [0.3, 0.7, 1.3, 1.9, 2.3], [0.22, 0.12, 0.12, 0.26, 0.46]) + 0.11 * resting
    highest += 0.2 * moving * smoothstep((stirring - 1) / 0.6)  # they swing
    tilts = np.abs(smooth(rotate(motion.rotations[:, [CHEST, HEAD]], LEFT)[..., 2], _MOMENT) * (1.15, 0.8)).max(axis=1)
    ankles = joints[:, ANKLE, 2].max(axis=1) - body.joints[ANKLE[0], 2]
    return {
        "crouches": held(body.joints[PELVIS, 2] - motion.pelvis[:, 2])
        / np.interp(pace, [0.2, 1, 3], [0.07, 0.11, 0.2]),
        "bends over": np.hypot(trunk[:, 1] + 0.02, trunk[:, 0]) / np.interp(pace, [1.5, 2.8], [0.25, 0.5]),
        "bends to the side": tilts / np.interp(pace, [0.5, 2.5], [0.3, 0.6]),
        "gestures or carries something": np.maximum.reduce(
            [
                (hands[..., 2].max(axis=1) + 0.52) / highest,
                -hands[..., 1].max(axis=1) / np.interp(pace, [0.2, 0.7, 1.5, 2.5], [0.2, 0.16, 0.16, 0.22]),
                -hands[..., 1].min(axis=1) / 0.25,
                np.abs(hands[..., 0]).max(axis=1) / (0.22 + 0.03 * pace),
            ]
        ),
        "kicks": ankles / np.interp(pace, [0.3, 1.3, 2.5], [0.22, 0.36, 0.8]),
        "skips or jumps": _hops(motion),
        "limps or staggers": np.maximum(
            step_widths(body, motion) / max(1.5 * usual_width, 0.18), _limp(body, motion, cycle)
        ),
    }


def judge(
    body: Body,
    motions: Sequence[RootedFrames],
    names: Sequence[str],
    performers: Sequence[int],
    cycles: Sequence[slice | None],
) -> tuple[list[Selection], bool]:
    """Say which frames of a library's motions to move with, and whether all its walks are odd: that is its style."""
    widths = [step_widths(body, motion) for motion in motions]
    usual = {}
    for performer in set(performers):
        walks = [np.median(each[each > 0]) for each, who in zip(widths, performers) if who == performer and each.any()]
        usual[performer] = float(np.median(walks)) if walks else 1.0
    barred = [_off_its_feet(body, motion) for motion in motions]
    measures = [_oddness(body, *each) for each in zip(motions, map(usual.__getitem__, performers), cycles)]
    for name, measure, own in zip(names, measures, barred):
        own["is named as a fight"] = np.full(len(own["pops"]), bool(_NAMED_FIGHTS.search(name.rpartition("/")[2])))
        measure["is named as a special style"] = np.full(
            len(measure["kicks"]), 1.5 * bool(_NAMED_STYLES.search(name.rpartition("/")[2]))
        )
    sound = [~np.any([*own.values()], axis=0) for own in barred]
    worst = [np.max([*own.values()], axis=0) for own in measures]
    gaits = [gaits_of(motion) for motion in motions]
    plainest = [_plainest(worst, sound, gaits, gait) for gait in (WALKING, RUNNING, STANDING)]
    level = next((each for each in plainest if each), 1.0)
    moving = 1.0 if level <= 1 else 2 * level
    # A zombie's pack has its attacks too, which are odder than its idle.
    standing = float(np.clip(1.15 * (plainest[-1] or level), 1, moving))
    verdicts = []
    for own, measure, is_sound, odd, gait in zip(barred, measures, sound, worst, gaits):
        limit = standing if (gait == STANDING).all() else moving
        faults = own | {reason: is_sound & (values > limit) & (values == odd) for reason, values in measure.items()}
        reason = max(faults, key=lambda reason: faults[reason].sum())
        # What leads into something odd, and out of it, is odd too.
        near = running_max(1.0 * ((odd > limit) | ~(is_sound | own["pops"])), 0.15 * RATE) > 0
        verdicts.append(Selection(is_sound & ~near, reason if faults[reason].any() else "is too short"))
    return verdicts, moving > 1


def _plainest(oddness: list[Floats], sound: list[Flags], gaits: list[Ints], gait: int) -> float | None:
    """The oddness of the plainest take of a gait, if there is one."""
    rows = [is_sound & (own == gait) for is_sound, own in zip(sound, gaits)]
    levels = [np.percentile(odd[at], 75) for odd, at in zip(oddness, rows) if at.sum() > max(0.4 * len(at), RATE)]
    return float(min(levels)) if levels else None
