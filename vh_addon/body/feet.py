"""A foot's motion: it rolls on each footprint without slipping, and swings to the next clear of the ground."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..world.ground import Ground
from . import cycles, footing
from .curves import ease
from .cycles import look_up
from .footsteps import Footsteps
from .rotations import X, Z, about, angles, arc, compose, mix, rotate
from .sole import Sole

_UP = np.array([0.0, 0, 1])
_CLEARANCE = 0.025
_TOES_FIRST = np.radians(17)  # how a foot lands on the stair below


class Foot(NamedTuple):
    ankle: Floats  # (samples, 3)
    turn: Floats  # (samples, 4)
    toe_turn: Floats
    yaw: Floats
    knee_yaw: Floats
    level: Floats  # the height of the ground that it is on, or between
    swing: Floats  # the share of its swing; 0 on the ground


def move_foot(
    ground: Ground, sole: Sole, steps: Footsteps, foot: int, tables: Floats, times: Floats, blend: Floats
) -> Foot:
    """`tables` holds this foot's curves in each cycle; `blend` picks among the cycles at each of `times`."""
    own = steps.feet == foot
    lifts, lands, prints = np.append(steps.lifts[own], times[-1] + 1e3), steps.lands[own], steps.prints[own]
    last = np.searchsorted(lands, times, side="right") - 1
    following = np.minimum(last + 1, len(lands) - 1)
    swing = np.maximum(times - lifts[last + 1], 0) / np.abs(lands[following] - lifts[last + 1])
    curves = look_up(tables, blend, _stance_phase(times, lands, lifts, last) + np.minimum(swing, 1 - 1e-9))

    # How much each step climbs beyond what the slopes of its two footprints explain: stairs and kerbs.
    moves = np.diff(prints[:, :3], axis=0, prepend=prints[:1, :3])
    slopes = prints[:, footing.RISE_X :]
    sloped = (moves[:, :2] * (slopes + np.roll(slopes, 1, axis=0)) / 2).sum(axis=1)
    stairs = np.sign(moves[:, 2]) * ease((np.abs(moves[:, 2] - sloped) - 0.05) / 0.08)
    climb, descent = np.maximum(stairs, 0)[following], np.maximum(-stairs, 0)[following]
    progress = curves[:, cycles.PROGRESS]
    onward = progress + climb * (ease((swing - 0.08) / 0.92) - progress) + descent * (ease(swing / 0.92) - progress)
    upward = progress + climb * (ease(swing / 0.7) - progress) + descent * (ease((swing - 0.25) / 0.75) - progress)
    base = prints[last, :3] + moves[following] * np.stack([onward, onward, upward], axis=1)

    turned = ease(swing)
    yaw = prints[last, footing.YAW] + turned * (prints[following, footing.YAW] - prints[last, footing.YAW])
    tilts = arc(_UP, np.insert(-slopes, 2, 1, axis=1))
    plane = compose(mix(tilts[last], tilts[following], turned), about(Z, yaw))

    on_stairs = np.interp(times, lands, np.abs(stairs))
    pitch = curves[:, cycles.PITCH]
    pitch = pitch * np.where(pitch < 0, 1 - np.minimum(2 * on_stairs, 1), 1 - 0.3 * on_stairs)
    settling = 1 - ease((times - lands[last]) / 0.2)
    reaching = descent * ease(swing / 0.7) + np.maximum(-stairs, 0)[last] * settling
    pitch += reaching * np.maximum(_TOES_FIRST - pitch, 0)
    bend = curves[:, cycles.PITCH] - curves[:, cycles.TOE_PITCH]
    toe_pitch = sole.toe_pitch(pitch, np.minimum(pitch - bend, curves[:, cycles.TOE_PITCH]))

    offset = sole.ankle_at(pitch, toe_pitch)
    offset[:, 0] += curves[:, cycles.ASIDE]
    ankle = base + rotate(plane, offset)
    ankle[:, 2] += curves[:, cycles.LIFT]
    free = compose(plane, angles(roll=curves[:, cycles.ROLL], yaw=curves[:, cycles.YAW]))
    turn, toe_turn = compose(free, about(X, pitch)), compose(free, about(X, toe_pitch))

    tops = np.maximum(prints[last, 2], prints[following, 2]) + 0.36
    margins = _CLEARANCE * np.sin(np.pi * swing) ** 2 * (0.5 + 0.5 * on_stairs)
    ankle[:, 2] += footing.lift_needed(ground, _underside(sole, ankle, turn, toe_turn), tops, margins, swing)
    return Foot(ankle, turn, toe_turn, yaw, curves[:, cycles.KNEE_YAW], base[:, 2], swing)


def _stance_phase(times: Floats, lands: Floats, lifts: Floats, last: Ints) -> Floats:
    """0 to 1 from landing to lift-off. In a long stand the foot settles, waits flat, and peels off at the usual pace."""
    since, until, length = times - lands[last], np.maximum(lifts[last + 1] - times, 0), lifts[last + 1] - lands[last]
    usual, flat = np.minimum(length, 1.0), 0.35
    return np.minimum(since / usual, flat) + np.maximum(1 - flat - until / usual, 0)


def _underside(sole: Sole, ankle: Floats, turn: Floats, toe_turn: Floats) -> Floats:
    """(samples, 8, 3): the sole's outline, as posed."""
    outline = np.insert(sole.outline.reshape(8, 2), 2, 0, axis=1)
    ball, joint = np.array([0, *sole.ball]), np.array([0, 0, sole.ankle])
    on_toes = outline[:, 1] < ball[1]
    carried = rotate(turn[:, None], np.where(on_toes[:, None], ball, outline) - joint)
    return ankle[:, None] + carried + rotate(toe_turn[:, None], (outline - ball) * on_toes[:, None])
